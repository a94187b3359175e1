//! Control-flow graphs in Graphviz's language.

use super::flow;
use super::stages::{own_functions, source_name};
use crate::llvm::{FunctionListing, VerifiedModule};
use crate::plan::Plan;

/// Graphviz refuses a longer string than about 16,000 bytes, but joins strings with `+`.
const LONGEST_STRING: usize = 2000;

/// One graph, with a box around each of the user's functions.
pub fn graphviz(module: &VerifiedModule, plan: &Plan) -> String {
    let functions = module.listings();
    let clusters: String = own_functions(&functions, plan).map(|index| cluster(index, &functions[index])).collect();
    let style = r#"  graph [fontname="monospace"];
  node [fontname="monospace", fontsize=10, shape=box];
  edge [fontname="monospace", fontsize=10];"#;
    format!("digraph cfg {{\n{style}\n{clusters}}}\n")
}

fn cluster(number: usize, function: &FunctionListing) -> String {
    let mut text = format!("  subgraph cluster_{number} {{\n    label={};\n", quoted(&source_name(&function.name)));
    for (index, block) in function.blocks.iter().enumerate() {
        let lines = block.instructions.iter().flat_map(|instruction| instruction.text.lines());
        let body: String = lines.map(|line| format!("  {line}\n")).collect();
        text += &format!("    f{number}_{index} [label={}];\n", quoted(&format!("{}:\n{body}", block.label)));
    }
    for edge in flow::edges(function) {
        let label: String = edge.label().iter().map(|line| format!(" {line}\n")).collect();
        text += &format!("    f{number}_{} -> f{number}_{} [label={}];\n", edge.from, edge.to, quoted(&label));
    }
    text + "  }\n"
}

/// A string that is drawn as it is, with its lines set to the left.
fn quoted(text: &str) -> String {
    let escaped = |piece: &[char]| {
        String::from_iter(piece).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', r"\l")
    };
    let pieces: Vec<_> = Vec::from_iter(text.chars()).chunks(LONGEST_STRING).map(escaped).collect();
    format!("\"{}\"", pieces.join("\" + \""))
}
