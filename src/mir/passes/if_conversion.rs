//! Takes the branch out of a small `if` in a loop, where only a check for overflow keeps LLVM from doing so.
//!
//! ```text
//! if (x > limit)            total = total + (x > limit ? x : 0)
//!     total += x
//! ```
//!
//! The check is made on every pass, on an operand that cannot overflow unless the arm would have run.

use rustc_hash::FxHashSet;

use super::DEEPEST_NEST;
use crate::mir::{BlockId, Body, Cfg, Edge, Exit, Heat, Op, Overflow, Value, Writer};
use crate::operator::Arithmetic;

/// The most that both arms may compute, which is about what LLVM itself would do on every pass.
const MOST_WORK: usize = 6;

/// One way from a branch to where the two meet, through at most one block.
struct Arm {
    code: Vec<Value>,
    onward: Edge,
}

impl Arm {
    fn has_check(&self, body: &Body) -> bool {
        self.code.iter().any(|&value| matches!(body[value].op, Op::Arithmetic(_, Overflow::Checked, ..)))
    }
}

/// Tells whether it has changed anything.
pub fn run(body: &mut Body) -> bool {
    if !(1..=DEEPEST_NEST).contains(&body.loop_depth()) {
        return false;
    }
    let (cfg, mut has_changed) = (Cfg::of(body), false);
    let slow_loops =
        cfg.loops(body).into_iter().filter(|it| matches!(body[it.header].heat, Heat::Cold | Heat::Remainder));
    let (slow, in_loops): (FxHashSet<_>, _) = (slow_loops.flat_map(|it| it.blocks).collect(), body.blocks_in_loops());
    // Backwards, so that an inner `if` is gone before the one around it is looked at.
    for block in body.order.clone().into_iter().rev().filter(|it| in_loops.contains(it) && !slow.contains(it)) {
        let Exit::Branch(test, edges) = &body[block].exit else { continue };
        let (test, arms) = (*test, edges.each_ref().map(|edge| arm(body, &cfg, edge)));
        let work = arms.iter().flat_map(|arm| &arm.code).filter(|&&value| !matches!(body[value].op, Op::Convert(_)));
        if arms[0].onward.to == arms[1].onward.to
            && arms.iter().any(|arm| arm.has_check(body))
            && work.count() <= MOST_WORK
        {
            convert(body, block, test, arms);
            has_changed = true;
        }
    }
    if has_changed {
        super::simplify::remove_unreachable_blocks(body);
    }
    has_changed
}

fn arm(body: &Body, cfg: &Cfg, edge: &Edge) -> Arm {
    let block = &body[edge.to];
    let is_only_arm = cfg.predecessors(edge.to).len() == 1 && block.phis.is_empty();
    let code = block.code.iter().copied().filter(|&value| !body[value].op.is_for_debugger());
    match &block.exit {
        Exit::Jump(onward) if is_only_arm && code.clone().all(|value| can_always_run(body, value)) => {
            Arm { code: code.collect(), onward: onward.clone() }
        }
        _ => Arm { code: Vec::new(), onward: edge.clone() },
    }
}

/// Whether an instruction is cheap, and gives some value whatever its operands are.
fn can_always_run(body: &Body, value: Value) -> bool {
    let is_integer = |value| body.integer_type(value).is_some();
    match body[value].op {
        Op::Arithmetic(op, _, _, right) if is_integer(value) => match op {
            Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply => true,
            Arithmetic::BitAnd | Arithmetic::BitOr | Arithmetic::BitXor => true,
            Arithmetic::Divide | Arithmetic::Remainder => false,
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => {
                body.as_integer(right).is_some_and(|it| (0..32).contains(&it))
            }
        },
        Op::Convert(from) | Op::Unary(_, from) | Op::Compare(_, from, _) | Op::Select(_, from, _) => is_integer(from),
        _ => false,
    }
}

fn convert(body: &mut Body, block: BlockId, test: Value, arms: [Arm; 2]) {
    let site = body[block].exit_site;
    let mut mir = Writer::new(body, site);
    mir.block = Some(block);
    let [then, otherwise] = arms.each_ref().map(|arm| arm.onward.arguments.clone());
    let mut sums = Vec::new();
    for (arm, outcome) in arms.iter().zip([true, false]) {
        for &value in &arm.code {
            sums.extend(hoist(&mut mir, value, test, outcome).map(|unchanged| (value, unchanged, outcome)));
        }
    }
    let mut arguments = Vec::new();
    for (then, otherwise) in then.into_iter().zip(otherwise) {
        arguments.push(if sums.contains(&(then, otherwise, true)) {
            then
        } else if sums.contains(&(otherwise, then, false)) {
            otherwise
        } else {
            mir.select(test, then, otherwise)
        });
    }
    mir.jump(arms[0].onward.to, arguments);
}

/// Moves an instruction out of the arm that runs if `test` has this outcome. For a checked sum or difference, it gives
/// the operand that the result equals when the arm does not run.
fn hoist(mir: &mut Writer, value: Value, test: Value, outcome: bool) -> Option<Value> {
    let Op::Arithmetic(op, overflow, left, right) = mir[value].op else {
        mir.keep(value);
        return None;
    };
    // What was shown not to overflow inside the arm may do so outside it.
    mir[value].op = Op::Arithmetic(op, Overflow::Wraps, left, right);
    let mut unchanged = None;
    if overflow == Overflow::Checked && matches!(op, Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply) {
        let ty = mir.type_of(value);
        let zero = mir.zero(ty);
        let harmless = if outcome { mir.select(test, right, zero) } else { mir.select(test, zero, right) };
        let checked = Op::Arithmetic(op, Overflow::Checked, left, harmless);
        if op == Arithmetic::Multiply {
            // The result need not wait for the test, and a constant factor stays one.
            let check = mir.push(checked, Some(ty));
            mir[check].site = mir[value].site;
        } else {
            (mir[value].op, unchanged) = (checked, Some(left));
        }
    }
    mir.keep(value);
    unchanged
}
