//! A function's control flow: its edges, and what travels along them.

use rustc_hash::FxHashMap;

use crate::llvm::{BlockListing, FunctionListing};

/// A way from one block to another. Blocks are named by their index.
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// When it is taken: `true`, `false`, `default` or a switch's values.
    conditions: Vec<String>,
    /// What the phis at its end become, as in `%i = 0`.
    values: Vec<String>,
}

impl Edge {
    /// The lines to write beside it.
    pub fn label(&self) -> Vec<String> {
        self.conditions.chunks(4).map(|some| some.join(", ")).chain(self.values.iter().cloned()).collect()
    }
}

/// One edge for each pair of blocks, however many cases of a switch take it.
pub fn edges(function: &FunctionListing) -> Vec<Edge> {
    let mut edges = FxHashMap::default();
    for (from, block) in function.blocks.iter().enumerate() {
        let mut conditions = conditions(block).into_iter();
        for &to in &block.successors {
            let new = || Edge { from, to, conditions: Vec::new(), values: Vec::new() };
            edges.entry((from, to)).or_insert_with(new).conditions.extend(conditions.next());
        }
    }
    for (to, block) in function.blocks.iter().enumerate() {
        for phi in &block.instructions {
            let name = phi.text.split(" = ").next().unwrap_or_default();
            for (value, from) in &phi.incoming {
                edges.entry((*from, to)).and_modify(|edge| edge.values.push(format!("{name} = {value}")));
            }
        }
    }
    let mut edges: Vec<_> = edges.into_values().collect();
    edges.iter_mut().for_each(|edge| edge.values.dedup());
    edges.sort_by_key(|edge| (edge.from, edge.to));
    edges
}

/// When each successor is taken, if there is a choice.
fn conditions(block: &BlockListing) -> Vec<String> {
    let last = block.instructions.last().map_or("", |last| &last.text);
    if last.starts_with("switch") {
        // A case is printed as `i32 7, label %case`.
        let values =
            last.lines().skip(1).filter_map(|case| case.split([' ', ',']).filter(|word| !word.is_empty()).nth(1));
        ["default"].into_iter().chain(values).map(str::to_owned).collect()
    } else if block.successors.len() == 2 {
        vec!["true".into(), "false".into()]
    } else {
        Vec::new()
    }
}

/// Each block's place in reverse postorder. An edge leads to an earlier place only if it closes a loop.
pub fn places(function: &FunctionListing) -> Vec<usize> {
    let blocks = &function.blocks;
    let (mut places, mut seen, mut next) = (vec![0; blocks.len()], vec![false; blocks.len()], blocks.len());
    let mut path = Vec::new();
    for start in 0..blocks.len() {
        if !std::mem::replace(&mut seen[start], true) {
            path.push((start, blocks[start].successors.iter()));
        }
        while let Some((block, successors)) = path.last_mut() {
            if let Some(&successor) = successors.rfind(|&&successor| !seen[successor]) {
                seen[successor] = true;
                path.push((successor, blocks[successor].successors.iter()));
            } else {
                next -= 1;
                places[*block] = next;
                path.pop();
            }
        }
    }
    places
}
