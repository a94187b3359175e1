//! Keeping the optimiser's time in proportion to the size of the program.

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use super::call_graph::CallGraph;
use crate::typed::*;

/// LLVM's optimiser takes far more than linear time on one long function. With no loop in it, such
/// a function has little to gain anyway.
const MOST_OPERATIONS_WITHOUT_LOOP: usize = 6_000;
const MOST_OPERATIONS: usize = 40_000;
const DEEPEST_LOOPS: usize = 32;

/// A call costs nothing beside this much code, and inlining it up a chain of callers would be quadratic.
const MOST_OPERATIONS_INLINED: usize = 600;
const MOST_CALLS_INLINED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Full,
    NotInlined,
    Unoptimized,
}

/// The functions that get less than full effort.
pub fn assess(program: &Program, calls: &CallGraph) -> FxHashMap<FunctionId, Effort> {
    let (mut efforts, mut inlinable) = (FxHashMap::default(), FxHashMap::<_, (usize, usize)>::default());
    for &function in &calls.bottom_up {
        let Some(body) = &program[function].body else { continue };
        let (own, loops) = (operations(body), loop_depth(body));
        let callees = calls.callees[&function].iter().filter_map(|callee| inlinable.get(callee));
        let (size, height) =
            callees.fold((own, 1), |(size, height), callee| (size + callee.0, height.max(callee.1 + 1)));
        if own > (if loops == 0 { MOST_OPERATIONS_WITHOUT_LOOP } else { MOST_OPERATIONS }) || loops > DEEPEST_LOOPS {
            efforts.insert(function, Effort::Unoptimized);
        } else if size > MOST_OPERATIONS_INLINED || height > MOST_CALLS_INLINED {
            efforts.insert(function, Effort::NotInlined);
        } else {
            inlinable.insert(function, (size, height));
        }
    }
    efforts
}

/// Constants do not count, since a long table of them is only data.
pub fn operations(body: &Body) -> usize {
    let is_data = |expr: &&Expr| matches!(expr.kind, ExprKind::Constant(_) | ExprKind::Aggregate(_));
    body.exprs.len() - body.exprs.values().filter(is_data).count()
}

/// How deep loops nest. A node comes after its children in an arena, so one pass over each will do.
pub fn loop_depth(body: &Body) -> usize {
    let (mut in_stmts, mut in_exprs) = (ArenaMap::<StmtId, usize>::default(), ArenaMap::<ExprId, usize>::default());
    for (id, stmt) in body.stmts.iter() {
        let deepest = |children: &[StmtId]| children.iter().map(|&child| in_stmts[child]).max().unwrap_or(0);
        let depth = match &stmt.kind {
            StmtKind::Block(children) => deepest(children),
            StmtKind::Switch(switch) => deepest(&switch.body),
            &StmtKind::If { then, otherwise, .. } => deepest(&[then, otherwise.unwrap_or(then)]),
            StmtKind::Loop(repeated) => 1 + deepest(&[repeated.body]),
            _ => 0,
        };
        in_stmts.insert(id, depth);
    }
    for (id, expr) in body.exprs.iter() {
        let mut depth = 0;
        expr.kind.for_each_operand(|operand| depth = in_exprs[operand].max(depth));
        in_exprs.insert(id, depth + usize::from(matches!(expr.kind, ExprKind::Repeat { .. })));
    }
    in_stmts.values().chain(in_exprs.values()).copied().max().unwrap_or(0)
}
