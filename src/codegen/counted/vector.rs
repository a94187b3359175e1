//! Running a kernel on 16 elements at a time, although its arithmetic is checked.
//!
//! LLVM will not vectorise a loop that can stop on overflow. But small operands cannot overflow, and
//! whether they are small is cheap to test for a whole chunk, before anything is stored:
//!
//! ```text
//! c[j] += k * b[j]        while 16 passes are left, and k and b[j..] fit 15 bits, and c[j..] 31:
//!                             c[j..] += k * b[j..]
//!                         go on from there one pass at a time, with every check
//! ```

use super::change::Change;
use super::kernel::{Action, Kernel, Touch};
use super::lanes::{ANY, Chunk};
use super::shape::{Counted, Motion};
use crate::codegen::arithmetic::wrapping;
use crate::codegen::function::{Lowering, Operand};
use crate::llvm::{IntOp, IntPredicate, Intrinsic, LoopHint, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::*;

/// The passes that share one test.
const CHUNK: u32 = 16;

/// What a chunk does once its test has passed.
struct Effects<'m> {
    /// An element, with the address and the new values of one vector of it.
    stores: Vec<(ExprId, Value<'m>, Value<'m>)>,
    /// A total, with the sums of its terms in each lane.
    totals: Vec<(Change, Value<'m>)>,
    /// The bits by which the sum of a chunk's terms can outgrow one term.
    growth: u32,
}

impl<'m> Lowering<'m, '_> {
    /// Runs whole chunks from `first` towards `last`, and leaves the counter at the first pass not done.
    pub(super) fn vector_prefix(&mut self, counted: &Counted, kernel: &Kernel, [first, last]: [Value<'m>; 2]) {
        let (Change { place, op, number, .. }, variable) = (counted.step, self.locals[counted.counter]);
        let (module, counts_up) = (self.unit.module, op == Arithmetic::Add);
        let ahead = |lowering: &Self, counter, passes: u32| {
            lowering.builder.int_op(wrapping(op, number), counter, module.const_int(first.ty(), passes.into()))
        };
        // The counter is never more than a step beyond `last`, so as a signed `long` this tells how many passes are left.
        let has_room = |lowering: &Self, counter| {
            let [low, high] =
                counted.ascending([counter, last]).map(|it| lowering.resize_integer(it, number, Number::Long));
            let left = lowering.builder.int_op(IntOp::Sub, high, low);
            lowering.builder.icmp(IntPredicate::Sge, left, lowering.unit.long(i64::from(CHUNK) - 1))
        };
        let [start, top, commit, rest] = ["chunks", "chunk", "chunk.store", "chunks.end"].map(|name| self.block(name));
        let [low, high] = counted.ascending([first, last]);
        let is_ordered = self.compare(Comparison::LessOrEqual, low, high, number);
        let before = self.builder.block();
        self.builder.cond_br(self.builder.int_op(IntOp::And, is_ordered, has_room(self, first)), start, rest);
        self.builder.continue_in(start);
        let is_independent = self.passes_are_independent(counted, kernel, [low, high]);
        self.builder.cond_br(is_independent, top, rest);

        self.builder.continue_in(top);
        let counter = self.builder.phi(first.ty());
        let lowest = if counts_up { counter.value() } else { ahead(self, counter.value(), CHUNK - 1) };
        let (effects, is_small) = self.chunk(counted, kernel, lowest);
        self.builder.cond_br_expecting(is_small, true, commit, rest);
        self.builder.continue_in(commit);
        self.commit(effects);
        let (next, again) = (ahead(self, counter.value(), CHUNK), self.block("chunk.next"));
        self.builder.cond_br(has_room(self, next), again, rest);
        self.builder.continue_in(again);
        self.builder.br_with_hints(top, &[LoopHint::NoUnroll]);
        counter.add_incoming(first, start);
        counter.add_incoming(next, again);

        self.builder.continue_in(rest);
        let resumed = self.builder.phi(first.ty());
        for (value, block) in [(first, before), (first, start), (counter.value(), top), (next, commit)] {
            resumed.add_incoming(value, block);
        }
        self.locals.insert(counted.counter, variable);
        self.put(variable, place, Operand::Number(resumed.value()));
    }

    /// Whether no pass uses what another writes. Arguments may alias, so only the addresses can tell.
    fn passes_are_independent(&mut self, counted: &Counted, kernel: &Kernel, ends: [Value<'m>; 2]) -> Value<'m> {
        let mut extent = |&(place, touch): &(ExprId, Touch)| {
            let [low, high] = ends.map(|counter| {
                self.locals.insert(counted.counter, Operand::Number(counter));
                self.address(place)
            });
            (place, touch, low, self.builder.byte_offset(high, self.types.layout(self.body[place].ty).size))
        };
        let extents: Vec<_> = kernel.touches.iter().map(&mut extent).collect();
        let (builder, mut holds) = (&self.builder, self.unit.module.const_bool(true));
        for (position, &(place, touch, low, high)) in extents.iter().enumerate() {
            for &(later_place, later, later_low, later_high) in &extents[position + 1..] {
                if place == later_place || (touch == later && touch != Touch::Store) {
                    continue;
                }
                let [is_below, is_above] = [(high, later_low), (later_high, low)]
                    .map(|(end, start)| builder.icmp(IntPredicate::Ule, end, start));
                let mut is_safe = builder.int_op(IntOp::Or, is_below, is_above);
                // A chunk reads before it stores, so a pass may store to the element that it has just used.
                if later == Touch::Store && counted.element_motion(place) == Some(Motion::Linear) {
                    let [starts, ends] = [(low, later_low), (high, later_high)]
                        .map(|(it, other)| builder.icmp(IntPredicate::Eq, it, other));
                    is_safe = builder.int_op(IntOp::Or, is_safe, builder.int_op(IntOp::And, starts, ends));
                }
                holds = builder.int_op(IntOp::And, holds, is_safe);
            }
        }
        holds
    }

    /// What the passes from `lowest` up would do, and whether everything was small enough for that to be right.
    fn chunk(&mut self, counted: &Counted, kernel: &Kernel, lowest: Value<'m>) -> (Effects<'m>, Value<'m>) {
        let growth = (CHUNK * kernel.totals).next_power_of_two().ilog2();
        let (mut chunk, mut effects) =
            (Chunk::new(counted), Effects { stores: Vec::new(), totals: Vec::new(), growth });
        let add = if counted.step.number.is_signed_integer() { IntOp::AddNsw } else { IntOp::AddNuw };
        for offset in (0..CHUNK).step_by(self.lane_count() as usize) {
            let start = self.builder.int_op(add, lowest, self.unit.module.const_int(lowest.ty(), offset.into()));
            self.locals.insert(counted.counter, Operand::Number(start));
            let all = self.builder.splat(self.unit.module.const_bool(true), self.lane_count());
            self.act(&mut chunk, &kernel.actions, all, &mut effects);
        }
        // With a total in half its range and the terms sharing the other half, no partial sum overflows.
        for (total, _) in effects.totals.iter().filter(|(total, _)| total.number.is_signed_integer()) {
            let value = self.number(total.place);
            self.demand(&mut chunk, value, total.number.bits() - 1);
        }
        (effects, self.meets_demands(&chunk))
    }

    /// Works out one vector of passes. Only the lanes in `mask` get as far as these actions.
    fn act(&mut self, chunk: &mut Chunk<'m, '_>, actions: &[Action], mask: Value<'m>, effects: &mut Effects<'m>) {
        for action in actions {
            match *action {
                Action::Declare(local, value) => {
                    let lanes = self.lanes(chunk, value, ANY);
                    chunk.inner.insert(local, lanes);
                }
                Action::Store { element, update: None, value } => {
                    effects.stores.push((element, self.address(element), self.lanes(chunk, value, ANY)))
                }
                Action::Store { element, update: Some((op, operation)), value } => {
                    let result = self.lane_operation(chunk, op, operation, [element, value], ANY);
                    let values = self.cast(result, operation, self.number_of(element));
                    effects.stores.push((element, self.address(element), values));
                }
                Action::Total(total) => {
                    let is_signed = total.number.is_signed_integer();
                    let bits = if is_signed { total.number.bits() - 1 - effects.growth } else { ANY };
                    let terms = self.lanes(chunk, total.amount, bits);
                    let terms = self.builder.select(mask, terms, self.unit.module.const_zero(terms.ty()));
                    match effects.totals.iter_mut().find(|(other, _)| other.place == total.place) {
                        Some((_, sums)) => *sums = self.builder.int_op(IntOp::Add, *sums, terms),
                        None => effects.totals.push((total, terms)),
                    }
                }
                Action::If { test, ref then, ref otherwise } => {
                    let holds = self.lanes(chunk, test, ANY);
                    for (branch, taken) in [(then, holds), (otherwise, self.builder.not(holds))] {
                        self.act(chunk, branch, self.builder.int_op(IntOp::And, mask, taken), effects);
                    }
                }
            }
        }
    }

    fn commit(&mut self, effects: Effects<'m>) {
        for (element, address, values) in effects.stores {
            let access = self.lane_access(element);
            self.builder.store(values, address, access);
        }
        for (Change { place, op, number, .. }, sums) in effects.totals {
            let (total, old) = (self.place(place), self.number(place));
            let sum = self.builder.intrinsic(Intrinsic::VectorReduceAdd, &[sums.ty()], &[sums]);
            self.put(total, place, Operand::Number(self.builder.int_op(wrapping(op, number), old, sum)));
        }
    }
}
