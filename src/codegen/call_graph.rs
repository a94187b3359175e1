//! What can be reached from some functions.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::typed::*;

#[derive(Default)]
pub struct CallGraph {
    pub callees: FxHashMap<FunctionId, Vec<FunctionId>>,
    /// Callees before their callers, where there is no cycle to prevent it.
    pub bottom_up: Vec<FunctionId>,
    pub globals: Vec<GlobalId>,
    pub has_cycle: bool,
}

impl CallGraph {
    /// A depth-first search, on a stack of its own since a chain of calls can be long.
    pub fn from_roots(program: &Program, roots: Vec<FunctionId>, linked: &FxHashSet<FunctionId>) -> Self {
        enum Step {
            Enter(FunctionId),
            Leave(FunctionId),
        }
        let (mut graph, mut on_path) = (Self::default(), FxHashSet::default());
        let mut steps: Vec<_> = roots.into_iter().map(Step::Enter).collect();
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(function) => {
                    on_path.remove(&function);
                    graph.bottom_up.push(function);
                }
                Step::Enter(function) if linked.contains(&function) => {}
                Step::Enter(function) if graph.callees.contains_key(&function) => {
                    graph.has_cycle |= on_path.contains(&function)
                }
                Step::Enter(function) => {
                    let callees = graph.scan(&program[function]);
                    on_path.insert(function);
                    steps.push(Step::Leave(function));
                    steps.extend(callees.iter().copied().map(Step::Enter));
                    graph.callees.insert(function, callees);
                }
            }
        }
        graph
    }

    fn scan(&mut self, function: &Function) -> Vec<FunctionId> {
        let mut callees = Vec::new();
        for expr in function.body.iter().flat_map(|body| body.exprs.values()) {
            match expr.kind {
                ExprKind::Call(callee, _) => callees.push(callee),
                ExprKind::Global(global) => self.globals.push(global),
                _ => {}
            }
        }
        callees
    }
}
