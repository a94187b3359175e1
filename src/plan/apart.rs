//! The library's large functions, which another core can optimise while one works on a small program's own code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use crate::mir::{Body, Instance, Symbol};
use crate::typed::{GlobalId, Origin};

/// A call costs nothing beside a function of this size with a loop in it.
const LARGE: usize = 100;

#[derive(Default)]
pub struct Apart {
    pub functions: Vec<Instance>,
    /// All that they reach. Each unit that needs one of these gets its own, so that LLVM can still inline it.
    pub helpers: FxHashSet<Instance>,
}

pub fn find(plan: &Plan, own: &[Instance], references: &FxHashMap<Instance, Vec<Instance>>) -> Apart {
    let mut apart = Apart::default();
    for &function in own.iter().filter(|&&function| is_large_in_library(plan, function)) {
        let reached = reached_from(function, references);
        // LLVM does more with a global if it sees every use.
        if !reached.iter().flat_map(|&it| &plan.mir[it].body).any(|body| uses_global(plan, body)) {
            apart.functions.push(function);
            apart.helpers.extend(reached);
        }
    }
    apart
}

fn is_large_in_library(plan: &Plan, function: Instance) -> bool {
    let (Instance::Source(id) | Instance::Specialized(id, _)) = function else { return false };
    let is_large = |body: &Body| body.size() >= LARGE && body.loop_depth() > 0;
    plan.program[id].origin == Origin::Library && plan.mir[function].body.as_ref().is_some_and(is_large)
}

fn reached_from(function: Instance, references: &FxHashMap<Instance, Vec<Instance>>) -> FxHashSet<Instance> {
    let (mut reached, mut waiting) = (FxHashSet::default(), vec![function]);
    while let Some(function) = waiting.pop() {
        if reached.insert(function) {
            waiting.extend(&references[&function]);
        }
    }
    reached
}

/// The prelude's do not count, as units share them anyway.
fn uses_global(plan: &Plan, body: &Body) -> bool {
    let is_own = |id: GlobalId| !plan.sources.is_in_prelude(plan.program.globals[id].span);
    body.symbols().any(|symbol| matches!(*symbol, Symbol::Global(id) if is_own(id)))
}
