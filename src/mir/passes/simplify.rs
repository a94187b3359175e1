//! Tidies up after the other passes: folds constants, computes each value once, and drops what is dead.
//!
//! ```text
//!          %0 = checked %a + %b                    %0 = checked %a + %b
//!          branch true, then, end(0)               return %0
//! then:    %1 = checked %a + %b
//!          jump end(%1)
//! end(%2): return %2
//! ```

use la_arena::ArenaMap;

use super::scoped::ScopedMap;
use crate::mir::{BlockId, Body, Cfg, Edge, Exit, External, Instance, Op, Overflow, Purity, Value};

/// A branch that is folded can make a phi trivial, and so another branch constant. LLVM finishes a longer chain.
const MOST_ROUNDS: usize = 4;

pub fn run(body: &mut Body) {
    for _ in 0..MOST_ROUNDS {
        if !number_values(body) {
            break;
        }
        remove_unreachable_blocks(body);
    }
    remove_dead_code(body);
    merge_blocks(body);
}

/// Replaces each value that is known already. Tells whether a branch was folded.
fn number_values(body: &mut Body) -> bool {
    let (cfg, sole_arguments) = (Cfg::of(body), sole_arguments(body));
    let (mut available, mut replacements) = (ScopedMap::new(), ArenaMap::<Value, Value>::default());
    let replaced = |replacements: &ArenaMap<Value, Value>, value| replacements.get(value).copied().unwrap_or(value);
    let mut has_folded = false;
    for &block in &cfg.preorder {
        available.enter(&cfg, block);
        for &phi in &body[block].phis {
            if let Some(&Some(argument)) = sole_arguments.get(phi) {
                replacements.insert(phi, replaced(&replacements, argument));
            }
        }
        let mut code = std::mem::take(&mut body[block].code);
        code.retain(|&value| {
            body[value].op.map_operands(|operand| replaced(&replacements, operand));
            let (Some(ty), Purity::Pure | Purity::MayFault) = (body[value].ty, body[value].op.purity()) else {
                return !matches!(&body[value].op, Op::Check(check) if body.as_integer(check.holds) == Some(1));
            };
            let mut op = body[value].op.clone();
            let folded = body.fold(&op, ty);
            // Once either of these has run, the result is known to fit.
            if let Op::Arithmetic(_, overflow @ Overflow::Checked, ..) = &mut op {
                *overflow = Overflow::Impossible;
            }
            let key = (op, ty);
            let known = folded.or_else(|| available.get(&key));
            match known {
                Some(known) => _ = replacements.insert(value, known),
                None => available.insert(key, value),
            }
            known.is_none()
        });
        body[block].code = code;
        body[block].exit.map_operands(|operand| replaced(&replacements, operand));
        if let Some(edge) = only_edge_taken(body, &body[block].exit) {
            body[block].exit = Exit::Jump(edge.clone());
            has_folded = true;
        }
    }
    has_folded
}

/// For each phi, the one value other than itself that it is given, or `None` if there are several.
fn sole_arguments(body: &Body) -> ArenaMap<Value, Option<Value>> {
    let mut sole = ArenaMap::default();
    for edge in body.order.iter().flat_map(|&block| body[block].exit.edges()) {
        for (&phi, &argument) in body[edge.to].phis.iter().zip(&edge.arguments) {
            if argument != phi {
                sole.entry(phi).or_insert(Some(argument)).take_if(|earlier| *earlier != argument);
            }
        }
    }
    sole
}

fn only_edge_taken<'e>(body: &Body, exit: &'e Exit) -> Option<&'e Edge> {
    match exit {
        Exit::Branch(test, [then, otherwise]) => Some(if body.as_integer(*test)? != 0 { then } else { otherwise }),
        Exit::Switch(value, labels, edges) => {
            let bits = body.as_integer(*value)? as i64;
            Some(&edges[labels.iter().position(|&label| label == bits).unwrap_or(labels.len())])
        }
        Exit::Jump(_) | Exit::Return(_) | Exit::Unreachable => None,
    }
}

pub fn remove_unreachable_blocks(body: &mut Body) {
    let mut reached = ArenaMap::<BlockId, ()>::from_iter([(body.order[0], ())]);
    body.order.retain(|&block| {
        let is_reached = reached.contains_idx(block);
        if is_reached {
            reached.extend(body.blocks[block].exit.edges().iter().map(|edge| (edge.to, ())));
        }
        is_reached
    });
}

fn must_run(op: &Op) -> bool {
    match op.purity() {
        Purity::Pure | Purity::Reads => false,
        Purity::MayFault => true,
        Purity::Acts => !matches!(op, Op::Call(call) if call.callee == Instance::External(External::HostThread)),
    }
}

/// What must run, and all that it needs.
pub fn live_values(body: &Body) -> ArenaMap<Value, ()> {
    let mut waiting: Vec<_> = body.code().filter(|&value| must_run(&body[value].op)).collect();
    let mut arguments = ArenaMap::<Value, Vec<Value>>::default();
    for &block in &body.order {
        waiting.extend(body[block].exit.operand());
        for edge in body[block].exit.edges() {
            for (&phi, &argument) in body[edge.to].phis.iter().zip(&edge.arguments) {
                arguments.entry(phi).or_default().push(argument);
            }
        }
    }
    let mut live = ArenaMap::with_capacity(body.instructions.len());
    while let Some(value) = waiting.pop() {
        if live.insert(value, ()).is_none() {
            body[value].op.for_each_operand(|operand| waiting.push(operand));
            waiting.extend(arguments.get(value).into_iter().flatten());
        }
    }
    live
}

fn remove_dead_code(body: &mut Body) {
    let live = live_values(body);
    for &block in &body.order {
        let mut exit = std::mem::replace(&mut body.blocks[block].exit, Exit::Unreachable);
        for edge in exit.edges_mut() {
            let mut phis = body.blocks[edge.to].phis.iter();
            edge.arguments.retain(|_| phis.next().is_some_and(|&phi| live.contains_idx(phi)));
        }
        body.blocks[block].exit = exit;
    }
    for &block in &body.order {
        body.blocks[block].phis.retain(|&phi| live.contains_idx(phi));
        body.blocks[block].code.retain(|&value| live.contains_idx(value));
    }
}

/// Joins a block to the one before it, if that is the only way out of the one and into the other.
fn merge_blocks(body: &mut Body) {
    let mut edges_into = ArenaMap::<BlockId, usize>::default();
    for edge in body.order.iter().flat_map(|&block| body[block].exit.edges()) {
        *edges_into.entry(edge.to).or_default() += 1;
    }
    for &block in &body.order {
        while let Exit::Jump(Edge { to, ref arguments }) = body.blocks[block].exit
            && arguments.is_empty()
            && edges_into[to] == 1
        {
            let next = &mut body.blocks[to];
            let (code, exit_site) = (std::mem::take(&mut next.code), next.exit_site);
            let exit = std::mem::replace(&mut next.exit, Exit::Unreachable);
            let merged = &mut body.blocks[block];
            merged.code.extend(code);
            (merged.exit, merged.exit_site) = (exit, exit_site);
        }
    }
    remove_unreachable_blocks(body);
}
