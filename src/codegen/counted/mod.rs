//! Counted loops test their indices once, before they start, so that LLVM can vectorise them.
//!
//! ```text
//! for (int i = lo; i < hi; i++)     if (lo + 1 and hi are inside a)
//!     a[i + 1] = 0                      the loop, with no check on a[i + 1]
//!                                   else
//!                                       the loop as written, which finds the fault if there is one
//! ```

mod kernel;
mod shape;
mod vector;

use kernel::Kernel;
use shape::{Counted, Motion};

use super::Level;
use super::arithmetic::wrapping;
use super::function::{Lowering, Operand};
use super::loops::Label;
use crate::llvm::{IntOp, IntPredicate, Intrinsic, LoopHint, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::*;

const RARELY_RUN: &[LoopHint] = &[LoopHint::NoUnroll, LoopHint::NoVectorize];

/// The test before a loop, as it is being built.
struct Trial<'m> {
    passes: Value<'m>,
    /// The operations that cannot fail if it passes.
    proven: Vec<ExprId>,
}

impl<'m> Lowering<'m, '_> {
    /// Lowers a loop in two versions if that would pay, and tells whether it has.
    pub fn counted_loop(&mut self, repeated: &Loop, end: &mut Label<'m>) -> bool {
        let plan = self.unit.plan;
        if plan.level(self.unit.index) < Level::O2 || self.checks == Checks::Unchecked {
            return false;
        }
        let Some(counted) = Counted::recognize(plan.program, self.body, repeated) else { return false };
        let Operand::Number(first) = self.locals[counted.counter] else { return false };
        let elements: Vec<_> =
            repeated.exprs.clone().filter_map(|expr| self.testable_element(&counted, expr)).collect();
        self.ranges.proven.extend(elements.iter().map(|&(element, _)| element));
        let kernel =
            Kernel::recognize(self.body, &counted, &self.ranges, repeated.body).filter(|_| self.checks == Checks::All);
        self.ranges.proven.clear();
        let is_unproven = |&(element, index): &(ExprId, ExprId)| {
            counted.motion(index) == Some(Motion::Linear) && self.needs_check(element)
        };
        if kernel.is_none() && !elements.iter().any(is_unproven) {
            return false;
        }
        let mut trial = Trial { passes: self.unit.module.const_bool(true), proven: vec![counted.step] };
        let last = self.last_value(&counted, &mut trial);
        elements.into_iter().for_each(|element| self.try_element(&counted, element, [first, last], &mut trial));

        let (quick, careful) = (self.block("loop.quick"), self.block("loop.careful"));
        self.builder.cond_br_expecting(trial.passes, true, quick, careful);
        self.builder.continue_in(quick);
        self.ranges.proven.extend(trial.proven);
        kernel.iter().for_each(|kernel| self.vector_prefix(&counted, kernel, [first, last]));
        self.plain_loop(repeated, end, if kernel.is_some() { RARELY_RUN } else { &[] });
        self.ranges.proven.clear();
        self.builder.continue_in(careful);
        self.locals.insert(counted.counter, Operand::Number(first));
        self.plain_loop(repeated, end, RARELY_RUN);
        true
    }

    /// An element, with its index, if its check can be made before the loop.
    fn testable_element(&self, counted: &Counted, expr: ExprId) -> Option<(ExprId, ExprId)> {
        let ExprKind::Index(array, index) = self.body[expr].kind else { return None };
        let length = self.types.as_array(self.body[array].ty)?.length;
        let has_known_length = length.is_some() || counted.outer_array(array).is_some();
        (has_known_length && counted.motion(index).is_some()).then_some((expr, index))
    }

    fn needs_check(&self, element: ExprId) -> bool {
        let ExprKind::Index(array, index) = self.body[element].kind else { unreachable!("it is an element") };
        let (range, array) = (self.ranges.of_expr(index, Number::Long), self.types.as_array(self.body[array].ty));
        !array.and_then(|array| array.length).is_some_and(|length| range.is_within(0, i128::from(length) - 1))
    }

    /// The furthest that the counter can be on any pass. The trial shows that a step from there does not overflow.
    fn last_value(&mut self, counted: &Counted, trial: &mut Trial<'m>) -> Value<'m> {
        let [number, wide] = [self.body[counted.counter].ty, self.body[counted.tested].ty]
            .map(|ty| ty.number().expect("it is a counter"));
        let limit = self.try_value(counted, counted.limit, None, trial);
        let towards_start = if counted.stride > 0 { Arithmetic::Subtract } else { Arithmetic::Add };
        let is_excluded = matches!(counted.test, Comparison::Less | Comparison::Greater);
        let last = self.try_operation(
            towards_start,
            wide,
            limit,
            self.unit.module.const_int(limit.ty(), is_excluded.into()),
            trial,
        );
        let (least, greatest) = number.range().into_inner();
        for (op, bound) in [
            (Comparison::GreaterOrEqual, least - counted.stride.min(0)),
            (Comparison::LessOrEqual, greatest - counted.stride.max(0)),
        ] {
            self.insist(self.compare(op, last, self.unit.module.const_int(last.ty(), bound as i64), wide), trial);
        }
        self.resize_integer(last, wide, number)
    }

    fn try_element(
        &mut self,
        counted: &Counted,
        (element, index): (ExprId, ExprId),
        ends: [Value<'m>; 2],
        trial: &mut Trial<'m>,
    ) {
        let ExprKind::Index(array, _) = self.body[element].kind else { unreachable!("it is an element") };
        let length =
            match (self.types.as_array(self.body[array].ty).and_then(|array| array.length), counted.outer_array(array))
            {
                (Some(length), _) => self.unit.long(length as i64),
                (None, outer) => {
                    let (whole, rank) = outer.expect("its length is known");
                    let view = self.array(whole);
                    self.lengths[view.lengths + rank]
                }
            };
        for &counter in &ends[..if counted.motion(index) == Some(Motion::Linear) { 2 } else { 1 }] {
            let position = self.try_value(counted, index, Some(counter), trial);
            self.insist(self.builder.icmp(IntPredicate::Ult, position, length), trial);
        }
        trial.proven.push(element);
    }

    /// What an expression would be for some value of the counter. An overflow fails the trial, and nothing else.
    fn try_value(
        &mut self,
        counted: &Counted,
        expr: ExprId,
        counter: Option<Value<'m>>,
        trial: &mut Trial<'m>,
    ) -> Value<'m> {
        let (body, number) = (self.body, self.body[expr].ty.number().expect("only integers have a motion"));
        match body[expr].kind {
            ExprKind::Local(local) if local == counted.counter => {
                counter.expect("a limit does not depend on the counter")
            }
            ExprKind::Local(local) if counted.inner.contains_key(&local) => {
                self.try_value(counted, counted.inner[&local].expect("it has a motion"), counter, trial)
            }
            ExprKind::Convert(value) => {
                let narrow = self.try_value(counted, value, counter, trial);
                self.resize_integer(narrow, body[value].ty.number().expect("it is an integer"), number)
            }
            ExprKind::Arithmetic(op, left, right) => {
                let [left, right] = [left, right].map(|operand| self.try_value(counted, operand, counter, trial));
                trial.proven.push(expr);
                self.try_operation(op, number, left, right, trial)
            }
            _ => self.number(expr),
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
