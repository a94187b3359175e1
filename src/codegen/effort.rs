//! Keeping the optimiser's time in proportion to the size of the program.

use rustc_hash::FxHashMap;

use super::call_graph::CallGraph;
use crate::typed::*;

/// LLVM's optimiser takes far more than linear time on one long function. With no loop in it, such
/// a function has little to gain anyway.
const MOST_OPERATIONS_WITHOUT_LOOP: usize = 6_000;
const MOST_OPERATIONS: usize = 40_000;

/// A call costs nothing beside this much code, and inlining it up a chain of callers would be quadratic.
const MOST_OPERATIONS_INLINED: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Full,
    NotInlined,
    Unoptimized,
}

/// The functions that get less than full effort.
pub fn assess(program: &Program, calls: &CallGraph) -> FxHashMap<FunctionId, Effort> {
    let (mut efforts, mut inlined_sizes) = (FxHashMap::default(), FxHashMap::default());
    for &function in &calls.bottom_up {
        let Some(body) = &program[function].body else { continue };
        let own = operations(body);
        let inlined =
            own + calls.callees[&function].iter().filter_map(|callee| inlined_sizes.get(callee)).sum::<usize>();
        if own > MOST_OPERATIONS || (own > MOST_OPERATIONS_WITHOUT_LOOP && !has_loop(body)) {
            efforts.insert(function, Effort::Unoptimized);
        } else if inlined > MOST_OPERATIONS_INLINED {
            efforts.insert(function, Effort::NotInlined);
        } else {
            inlined_sizes.insert(function, inlined);
        }
    }
    efforts
}

/// Constants do not count, since a long table of them is only data.
pub fn operations(body: &Body) -> usize {
    let is_data = |expr: &&Expr| matches!(expr.kind, ExprKind::Constant(_) | ExprKind::Aggregate(_));
    body.exprs.len() - body.exprs.values().filter(is_data).count()
}

pub fn has_loop(body: &Body) -> bool {
    body.stmts.values().any(|stmt| matches!(stmt.kind, StmtKind::Loop(_)))
        || body.exprs.values().any(|expr| matches!(expr.kind, ExprKind::Repeat { .. }))
}
