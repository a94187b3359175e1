//! Counted loops test their indices once, before they start, so that LLVM can vectorise them.
//!
//! ```text
//! for (int i = lo; i < hi; i++)     if (lo + 1 and hi are inside a)
//!     a[i + 1] = 0                      the loop, with no check on a[i + 1]
//!                                   else
//!                                       the loop as written, which finds the fault if there is one
//! ```

mod change;
mod kernel;
mod lanes;
mod shape;
mod vector;
mod writes;

use change::Change;
use kernel::Kernel;
use shape::{Counted, Motion};

use super::Level;
use super::arithmetic::wrapping;
use super::function::Lowering;
use super::loops::Label;
use crate::llvm::{Block, IntOp, IntPredicate, Intrinsic, LoopHint, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::*;

const RARELY_RUN: &[LoopHint] = &[LoopHint::NoUnroll, LoopHint::NoVectorize];

/// A short loop that straddles two cache lines can take twice as long.
const ALIGNED: LoopHint = LoopHint::Align(32);

/// The test before a loop, as it is being built. What it shows to be safe goes into `Ranges::proven`.
struct Trial<'m> {
    passes: Value<'m>,
    /// Where to go if it fails.
    careful: Block<'m>,
}

impl<'m> Lowering<'m, '_> {
    /// Lowers a loop in two versions if that would pay, and tells whether it has.
    pub fn counted_loop(&mut self, repeated: &Loop, end: &mut Label<'m>) -> bool {
        let plan = self.unit.plan;
        // `--unchecked` gains too, since the trial shows that the counter does not wrap.
        if plan.level(self.unit.index) < Level::O2 || self.source.origin == Origin::Prelude {
            return false;
        }
        let Some(counted) = Counted::recognize(plan, self.body, repeated) else { return false };
        let elements: Vec<_> =
            repeated.exprs.clone().filter_map(|expr| Some((expr, counted.element_motion(expr)?))).collect();
        let kernel = Kernel::recognize(self.body, &counted, &self.ranges).filter(|_| self.checks == Checks::All);
        let is_unproven = |&(element, motion): &(ExprId, Motion)| motion == Motion::Linear && self.needs_check(element);
        if kernel.is_none() && !elements.iter().any(is_unproven) {
            return false;
        }
        let (variable, first) = (self.locals[counted.counter], self.number(counted.step.place));
        let mut trial = Trial { passes: self.unit.module.const_bool(true), careful: self.block("loop.careful") };
        let last = self.last_value(&counted, first, &mut trial);
        for (element, motion) in elements {
            let ends = if motion == Motion::Linear { &[Some(first), Some(last)][..] } else { &[None] };
            ends.iter().for_each(|&counter| self.try_element(&counted, element, counter, &mut trial));
        }
        self.go_on_if_passed(&mut trial, "loop.quick");
        kernel.iter().for_each(|kernel| self.vector_prefix(&counted, kernel, [first, last]));
        let hints = match (kernel, self.body.integer(counted.step.amount)) {
            (Some(_), _) => RARELY_RUN,
            (None, Some(_)) => &[ALIGNED],
            // With an unknown stride, vectors would be gathered and scattered, which is slower than the plain loop.
            (None, None) => &[ALIGNED, LoopHint::NoVectorize, LoopHint::NoUnroll],
        };
        self.plain_loop(repeated, end, hints);

        self.ranges.proven.clear();
        self.builder.continue_in(trial.careful);
        self.locals.insert(counted.counter, variable);
        self.plain_loop(repeated, end, RARELY_RUN);
        true
    }

    fn go_on_if_passed(&mut self, trial: &mut Trial<'m>, name: &str) {
        let (passes, next) =
            (std::mem::replace(&mut trial.passes, self.unit.module.const_bool(true)), self.block(name));
        self.builder.cond_br_expecting(passes, true, next, trial.careful);
        self.builder.continue_in(next);
    }

    fn needs_check(&self, element: ExprId) -> bool {
        let ExprKind::Index(array, index) = self.body[element].kind else { unreachable!("it is an element") };
        let (range, array) = (self.ranges.of_expr(index, Number::Long), self.types.as_array(self.body[array].ty));
        !array.and_then(|array| array.length).is_some_and(|length| range.is_within(0, i128::from(length) - 1))
    }

    /// The furthest that the counter can be on any pass. The trial shows that a step from there does not overflow.
    fn last_value(&mut self, counted: &Counted, first: Value<'m>, trial: &mut Trial<'m>) -> Value<'m> {
        let Change { op, amount, number, operation, .. } = counted.step;
        let wide = self.number_of(counted.tested);
        let [limit, stride] = [counted.limit, amount].map(|expr| self.try_value(counted, expr, None, trial));
        let backwards = if op == Arithmetic::Add { Arithmetic::Subtract } else { Arithmetic::Add };
        let is_excluded = matches!(counted.test, Comparison::Less | Comparison::Greater);
        let gap = self.unit.module.const_int(limit.ty(), is_excluded.into());
        let furthest = self.try_operation(backwards, wide, limit, gap, trial);
        let mut last = self.resize_integer(furthest, wide, number);
        self.insist(self.compare(Comparison::Equal, self.resize_integer(last, number, wide), furthest, wide), trial);
        // A long stride may stop short of the limit. Dividing by a variable would cost more than knowing that saves.
        if self.body.integer(amount).is_some_and(|amount| amount > 1) {
            let [low, high] = counted.ascending([first, last]);
            let spare = self.builder.int_op(IntOp::URem, self.builder.int_op(IntOp::Sub, high, low), stride);
            last = self.builder.int_op(wrapping(backwards, number), last, spare);
        }
        let zero = self.unit.module.const_zero(stride.ty());
        self.insist(self.compare(Comparison::GreaterOrEqual, stride, zero, number), trial);
        self.try_operation(op, number, last, stride, trial);
        self.ranges.proven.insert(operation);
        last
    }

    fn try_element(&mut self, counted: &Counted, element: ExprId, counter: Option<Value<'m>>, trial: &mut Trial<'m>) {
        let ExprKind::Index(array, index) = self.body[element].kind else { unreachable!("it is an element") };
        let length = match self.types.as_array(self.body[array].ty).and_then(|array| array.length) {
            Some(length) => self.unit.long(length as i64),
            None => {
                let (whole, rank) = counted.outer_array(array).expect("its length is known");
                let view = self.array(whole);
                self.lengths[view.lengths + rank]
            }
        };
        let position = self.try_value(counted, index, counter, trial);
        self.insist(self.builder.icmp(IntPredicate::Ult, position, length), trial);
        self.ranges.proven.insert(element);
    }

    /// Reads a place that is the same on each pass, once its indices have passed.
    fn try_read(&mut self, counted: &Counted, place: ExprId, trial: &mut Trial<'m>) -> Value<'m> {
        let mut part = place;
        while let ExprKind::Index(whole, _) | ExprKind::Field(whole, _) = self.body[part].kind {
            if let ExprKind::Index(..) = self.body[part].kind {
                self.try_element(counted, part, None, trial);
                self.go_on_if_passed(trial, "loop.trial");
            }
            part = whole;
        }
        self.number(place)
    }

    /// What an expression would be for some value of the counter. An overflow fails the trial, and nothing else.
    fn try_value(
        &mut self,
        counted: &Counted,
        expr: ExprId,
        counter: Option<Value<'m>>,
        trial: &mut Trial<'m>,
    ) -> Value<'m> {
        let (body, number) = (self.body, self.number_of(expr));
        match body[expr].kind {
            ExprKind::Local(local) if local == counted.counter => {
                counter.expect("what is fixed does not depend on the counter")
            }
            ExprKind::Local(local) if counted.inner.contains_key(&local) => {
                self.try_value(counted, counted.inner[&local].expect("it has a motion"), counter, trial)
            }
            ExprKind::Convert(value) => {
                let narrow = self.try_value(counted, value, counter, trial);
                self.resize_integer(narrow, self.number_of(value), number)
            }
            ExprKind::Arithmetic(op, left, right) => {
                let [left, right] = [left, right].map(|operand| self.try_value(counted, operand, counter, trial));
                self.ranges.proven.insert(expr);
                self.try_operation(op, number, left, right, trial)
            }
            _ => self.try_read(counted, expr, trial),
        }
    }

    fn try_operation(
        &self,
        op: Arithmetic,
        number: Number,
        left: Value<'m>,
        right: Value<'m>,
        trial: &mut Trial<'m>,
    ) -> Value<'m> {
        let by_sign = |signed, unsigned| if number.is_signed_integer() { signed } else { unsigned };
        let operation = match op {
            Arithmetic::Add => by_sign(Intrinsic::SAddWithOverflow, Intrinsic::UAddWithOverflow),
            Arithmetic::Subtract => by_sign(Intrinsic::SSubWithOverflow, Intrinsic::USubWithOverflow),
            Arithmetic::Multiply => by_sign(Intrinsic::SMulWithOverflow, Intrinsic::UMulWithOverflow),
            _ => {
                let constant =
                    self.unit.module.const_int(left.ty(), right.as_const_int().expect("it is a divisor or a count"));
                return self.builder.int_op(wrapping(op, number), left, constant);
            }
        };
        let (result, overflows) = self.with_overflow(operation, left, right);
        self.insist(self.builder.not(overflows), trial);
        result
    }

    fn insist(&self, holds: Value<'m>, trial: &mut Trial<'m>) {
        trial.passes = self.builder.int_op(IntOp::And, holds, trial.passes);
    }
}
