//! Makes a pure call only once, in a loop that changes neither its arguments nor what it reads.
//!
//! ```text
//! for (int i = 0; i < n; i++)          for (int i = 0; i < n; i++) {
//!     if (a[i] > mean(a)) count++          if (!is_known) { known = mean(a); is_known = true }
//!                                          if (a[i] > known) count++
//!                                      }
//! ```
//!
//! The call stays where it is, since it may fault, and the loop may never get to it.

use rustc_hash::FxHashMap;

use super::DEEPEST_NEST;
use super::effects::Effects;
use super::ranges::Analysis;
use super::versioning::shape::Shape;
use crate::mir::{Access, Body, Cfg, Edge, Op, Scalar, Value, Writer};
use crate::typed::Number;

/// Tells whether it has changed anything. If so, there are new slots to promote.
pub fn run(body: &mut Body, effects: &Effects) -> bool {
    let pure_call = |value: Value| match &body[value].op {
        Op::Call(call) if effects.is_pure(call.callee) && matches!(body[value].ty, Some(Scalar::Number(_))) => {
            Some(call)
        }
        _ => None,
    };
    if !body.code().any(|value| pure_call(value).is_some()) || !(1..=DEEPEST_NEST).contains(&body.loop_depth()) {
        return false;
    }
    // Each call has the preheader of the outermost loop that keeps it the same.
    let (cfg, no_ranges, mut found) = (Cfg::of(body), Analysis::default(), Vec::new());
    for natural in cfg.loops(body).iter().filter(|it| it.preheader(body, &cfg).is_some()) {
        let mut shape = None;
        for (value, call) in natural.code(body).filter_map(|value| Some((value, pure_call(value)?))) {
            let shape = shape.get_or_insert_with(|| Shape::new(body, &cfg, natural, &no_ranges, effects));
            if call.arguments.iter().all(|&argument| shape.is_invariant(argument))
                && !effects.read_by_call(body, call).into_iter().flatten().any(|read| shape.may_write(read))
            {
                found.push((value, shape.preheader));
            }
        }
    }
    if found.is_empty() {
        return false;
    }
    let (site, mut flags) = (body.nowhere(), FxHashMap::default());
    let mut mir = Writer::new(body, site);
    for (call, preheader) in found {
        flags.entry(call).or_insert_with(|| {
            let (flag, no) = (mir.new_slot(Number::Bool), mir.bool(false));
            mir.block = Some(preheader);
            mir.store(flag, no, Access::Variable);
            flag
        });
    }
    Writer::rewrite(body, |mir, value| match flags.get(&value) {
        Some(&flag) => call_once(mir, value, flag),
        None => mir.keep(value),
    });
    true
}

/// The call's value becomes a phi.
fn call_once(mir: &mut Writer, call: Value, flag: Value) {
    let (number, [first, after]) = (mir.number_of(call), ["call", "called"].map(|name| mir.new_block(name)));
    let (slot, ty) = (mir.new_slot(number), Scalar::Number(number));
    let (is_known, known) = (mir.load(flag, Scalar::BOOL, Access::Variable), mir.load(slot, ty, Access::Variable));
    mir.branch(is_known, Edge { to: after, arguments: vec![known] }, first);
    mir.start(first);
    let op = std::mem::replace(&mut mir[call].op, Op::Phi);
    let (result, yes) = (mir.push(op, Some(ty)), mir.bool(true));
    mir.store(slot, result, Access::Variable);
    mir.store(flag, yes, Access::Variable);
    mir.jump(after, [result]);
    mir.start(after);
    mir[after].phis.push(call);
}
