//! The page: three columns of panes, with the style sheet and the script inside it.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::inlining::Owners;
use super::lines::{Lines, MOST_BYTES, MOST_LINES};
use super::marks::{self, Mark};
use super::rows::left_out;
use super::{Stages, drawing, rows};
use crate::analysis::Analysis;
use crate::diagnostic::render::printable;
use crate::llvm::FunctionListing;
use crate::options::Level;

/// One line of source can make any amount of code.
const MOST_ROWS: usize = 30_000;

/// The page loads nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

struct Pane {
    id: &'static str,
    /// The key that shows or hides it.
    key: char,
    title: &'static str,
    /// What a newcomer should know about it.
    about: String,
    rows: Vec<Markup>,
    is_open: bool,
}

fn pane(id: &'static str, key: char, title: &'static str, about: &str, rows: Vec<Markup>) -> Pane {
    Pane { id, key, title, about: about.into(), rows, is_open: true }
}

/// `stages` is `None` for a program with errors.
pub fn page(analysis: &Analysis, stages: Option<&Stages>) -> String {
    let lines = Lines::of(analysis);
    let owners = stages.map(|stages| Owners::new(&stages.built_mir)).unwrap_or_default();
    let mut columns = vec![syntax_panes(analysis, stages, &lines, &owners)];
    let about = if stages.is_some() { "" } else { "errors stop the compiler before it writes any code" };
    let diagnostics = pane("diagnostics", 'd', "Diagnostics", about, rows::diagnostics(analysis, &lines));
    match stages {
        Some(stages) => {
            if !diagnostics.rows.is_empty() {
                columns[0].insert(1, diagnostics);
            }
            columns.extend(code_columns(stages, &lines, &owners));
        }
        None => columns.push(vec![diagnostics]),
    }
    document(&printable(&lines.files[0].file.name()), &columns, lines.is_whole()).into_string()
}

fn syntax_panes(analysis: &Analysis, stages: Option<&Stages>, lines: &Lines, owners: &Owners) -> Vec<Pane> {
    let diagnostics: Vec<_> = analysis.diagnostics.iter().map(marks::of_diagnostic).collect();
    let mut marks = FxHashMap::<_, Vec<&Mark>>::default();
    for mark in diagnostics.iter().chain(stages.iter().flat_map(|stages| &stages.checks)) {
        marks.entry(lines.at(mark.span)).or_default().push(mark);
    }
    let (mut source, mut tokens, mut tree) = (Vec::new(), Vec::new(), Vec::new());
    for shown in &lines.files {
        if lines.files.len() > 1 {
            let heading = html! { p.heading { (printable(&shown.file.name())) } };
            [&mut source, &mut tokens, &mut tree].into_iter().for_each(|rows| rows.push(heading.clone()));
        }
        for line in rows::source_lines(shown) {
            source.push(rows::source(&line, &marks.remove(&line.line).unwrap_or_default(), owners));
            tokens.extend(rows::tokens(&line));
        }
        tree.extend(rows::tree(analysis, shown));
    }
    let about = stages.map(|stages| format!("with the checks that toyc's passes leave at -{:?}", stages.level));
    vec![
        pane("source", '1', "Source", &about.unwrap_or_default(), source),
        pane("tokens", '2', "Tokens", "the words that the lexer found", tokens),
        pane("tree", '3', "Tree", "how the parser grouped them", tree),
    ]
}

fn code_columns(stages: &Stages, lines: &Lines, owners: &Owners) -> [Vec<Pane>; 2] {
    let notes = |code| -> Vec<_> { owners.vanished(&stages.built_mir, code).iter().map(rows::vanished).collect() };
    // The notes come last, or a few small functions would push all the code out of a pane.
    let listing = |code| [rows::code(code, MOST_ROWS), notes(code)].concat();
    let toyc_passes = match stages.level {
        Level::O0 => "at -O0 toyc only removes checks that cannot fail".into(),
        Level::O1 => "toyc's -O1: inlined, with fewer checks".into(),
        level => format!("toyc's -{level:?}: inlined, fewer checks, fast and slow loops"),
    };
    let llvm_passes = match stages.level {
        _ if stages.has_own_passes => "the optimised MIR, then the LLVM passes that you named".into(),
        Level::O0 => "the optimised MIR; at -O0 LLVM runs no pass".into(),
        level => format!("the optimised MIR, then LLVM's -{level:?}"),
    };
    let optimised_graphs = [figures(&stages.optimised.graphs, lines), notes(&stages.optimised.code)].concat();
    let optimised_graph =
        pane("optimised-graph", '0', "Optimised graph", "the optimised IR's blocks", optimised_graphs);
    let first = vec![
        pane("mir", '4', "MIR", "toyc's own form, as built, with every check", listing(&stages.built_mir)),
        pane("optimised-mir", '5', "Optimised MIR", &toyc_passes, listing(&stages.optimised_mir)),
        pane("ir", '6', "IR", "what toyc gives LLVM at -O0", listing(&stages.written.code)),
    ];
    let second = vec![
        pane("optimised", '7', "Optimised IR", &llvm_passes, listing(&stages.optimised.code)),
        pane("assembly", '8', "Assembly", "made from the optimised IR", listing(&stages.assembly)),
        pane(
            "graph",
            '9',
            "Graph",
            "the IR's blocks; edges say what each phi becomes",
            figures(&stages.written.graphs, lines),
        ),
        Pane { is_open: false, ..optimised_graph },
    ];
    [first, second]
}

fn figures(functions: &[FunctionListing], lines: &Lines) -> Vec<Markup> {
    let mut rows = 0;
    let fits = |function: &&FunctionListing| {
        rows += function.blocks.iter().map(|block| block.instructions.len()).sum::<usize>();
        rows <= MOST_ROWS
    };
    let count = functions.iter().take_while(fits).count();
    let mut figures: Vec<_> = functions[..count].par_iter().map(|it| drawing::figure(it, lines)).collect();
    figures.extend((count < functions.len()).then(left_out));
    figures
}

fn document(name: &str, columns: &[Vec<Pane>], is_whole: bool) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (name) " · toyc explore" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (header(name, columns))
                main { @for column in columns { div.column { @for pane in column { (section(pane)) } } } }
                (footer(is_whole))
                // The arrowhead of every edge.
                svg #shapes aria-hidden="true" {
                    marker #arrow viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto-start-reverse" {
                        polygon points="0,0 8,4 0,8" {}
                    }
                }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    }
}

fn header(name: &str, columns: &[Vec<Pane>]) -> Markup {
    html! {
        header {
            h1 { (name) }
            nav aria-label="Panes" {
                // Each button has a key, so that `Tab` can go from pane to pane.
                @for pane in columns.iter().flatten() {
                    button tabindex="-1" aria-controls=(pane.id) aria-pressed=(pane.is_open) aria-keyshortcuts=(pane.key) {
                        kbd { (pane.key) } " " (pane.title)
                    }
                }
            }
            button #theme tabindex="-1" aria-keyshortcuts="t" { kbd { "t" } " Light / dark" }
        }
    }
}

fn section(pane: &Pane) -> Markup {
    html! {
        section id=(pane.id) hidden[!pane.is_open] {
            h2 {
                (pane.title) " " span.count {}
                @if pane.id.ends_with("graph") {
                    button tabindex="-1" data-zoom="0.8" title="Zoom out (-)" { "−" }
                    button tabindex="-1" data-zoom="1.25" title="Zoom in (+)" { "+" }
                }
                @if pane.id != "source" { button.enlarge tabindex="-1" title="Enlarge, or go back (f)" { "⤢" } }
            }
            small { (pane.about) }
            div.rows tabindex="0" role="group" aria-label=(pane.title) {
                @for row in pane.rows.iter().take(MOST_ROWS) { (row) }
                @if pane.rows.len() > MOST_ROWS { (left_out()) }
                @if pane.rows.is_empty() { p.note { "Nothing." } }
            }
        }
    }
}

fn footer(is_whole: bool) -> Markup {
    html! {
        footer {
            span {
                "Point at any row to see all that came from its line, and click to hold it. "
                kbd { "Tab" } " picks a pane, " kbd { "↑" } kbd { "↓" } " a row, " kbd { "f" } " enlarges, and "
                kbd { "Esc" } " lets go. Drag a graph to move it."
            }
            @if !is_whole {
                strong { "Only the start of this program is shown: at most " (MOST_LINES) " lines or " (MOST_BYTES / 1000) " kB." }
            }
            output {}
        }
    }
}
