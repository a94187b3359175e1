//! Which functions can run only a few times. Outside their loops, the optimiser's work would never be paid back.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use crate::mir::{Body, Instance, Op, Symbol};
use crate::parallel;

/// Compiling an instruction well takes about as long as running it ten thousand times.
const OFTEN: u32 = 100;

/// `bottom_up` has all that the roots reach, with callees before their callers except in recursion.
pub fn find(plan: &Plan, roots: &[Instance], bottom_up: &[Instance]) -> FxHashSet<Instance> {
    let entry = plan.program.entry.map(Instance::Source);
    let positions: FxHashMap<_, _> = bottom_up.iter().zip(0..).collect();
    // The calls that are made at most once in each run of their caller, from the top down.
    let mut calls = Vec::new();
    let mut runs: FxHashMap<_, _> = roots.iter().map(|&it| (it, if Some(it) == entry { 1 } else { OFTEN })).collect();
    let calls_of = |&caller: &Instance| plan.mir[caller].body.as_ref().map_or_else(Vec::new, calls_in);
    for (&caller, own_calls) in bottom_up.iter().zip(parallel::map(bottom_up, calls_of)).rev() {
        for (callee, times) in own_calls {
            if times == Times::Often || positions[&callee] >= positions[&caller] {
                runs.insert(callee, OFTEN);
            } else {
                calls.push((caller, callee));
            }
        }
    }
    for (caller, callee) in calls {
        let of_caller = runs.get(&caller).copied().unwrap_or(0);
        let of_callee = runs.entry(callee).or_default();
        *of_callee = OFTEN.min(*of_callee + of_caller);
    }
    runs.into_iter().filter(|&(_, runs)| runs < OFTEN).map(|(function, _)| function).collect()
}

#[derive(PartialEq, Eq)]
enum Times {
    AtMostOnce,
    Often,
}

/// A function that is only named may be called any number of times.
fn calls_in(body: &Body) -> Vec<(Instance, Times)> {
    let (in_loops, mut calls) = (body.blocks_in_loops(), Vec::new());
    for &block in &body.order {
        for &value in &body[block].code {
            if let Op::Call(call) = &body[value].op {
                calls.push((call.callee, if in_loops.contains(&block) { Times::Often } else { Times::AtMostOnce }));
            }
        }
    }
    for symbol in body.symbols() {
        if let &Symbol::Function(function) = symbol {
            calls.push((function, Times::Often));
        }
    }
    calls
}
