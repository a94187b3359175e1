//! Operations on numbers, with their checks. `typed::Constant` does the same when compiling.
//!
//! Each is reported at the builder's current site.

use std::ops::Bound;

use super::builder::Builder;
use crate::mir::{End, Op, Overflow, Scalar, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::*;

impl Builder<'_> {
    pub fn arithmetic(&mut self, op: Arithmetic, left: Value, right: Value) -> Value {
        let number = self.mir.number_of(left);
        let can_stop = number.is_signed_integer() && self.checks == Checks::All;
        let overflow = if can_stop { Overflow::Checked } else { Overflow::Wraps };
        match op {
            _ if number.is_floating() => self.mir.wrapping(op, left, right),
            Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply => {
                self.mir.arithmetic(op, overflow, left, right)
            }
            Arithmetic::Divide => self.divide(op, overflow, left, right),
            // `INT_MIN % -1` is 0.
            Arithmetic::Remainder => self.divide(op, Overflow::Wraps, left, right),
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => self.shift(op, left, right),
            Arithmetic::BitAnd | Arithmetic::BitOr | Arithmetic::BitXor => self.mir.wrapping(op, left, right),
        }
    }

    fn divide(&mut self, op: Arithmetic, mut overflow: Overflow, left: Value, right: Value) -> Value {
        if self.checks != Checks::Unchecked {
            let is_not_zero = self.mir.compare_to_zero(Comparison::NotEqual, right);
            self.check(is_not_zero, Runtime::FailDivision, &[], self.mir.site.span);
        }
        if self.mir.number_of(left).is_signed_integer() && self.mir.as_integer(right).is_some_and(|it| it != -1) {
            overflow = Overflow::Impossible;
        }
        self.mir.arithmetic(op, overflow, left, right)
    }

    fn shift(&mut self, op: Arithmetic, left: Value, count: Value) -> Value {
        let number = self.mir.number_of(left);
        let mut amount = self.mir.convert(count, number);
        if self.checks == Checks::Unchecked {
            let mask = self.mir.integer(i128::from(number.bits()) - 1, number);
            amount = self.mir.and(amount, mask);
        } else {
            let (count, width) = (self.mir.convert(count, Number::Long), self.mir.long(number.bits().into()));
            let is_in_range = self.mir.compute(Op::InBounds(End::Excluded, count, width), Scalar::BOOL);
            self.check(is_in_range, Runtime::FailShift, &[count, width], self.mir.site.span);
        }
        self.mir.wrapping(op, left, amount)
    }

    pub fn build_unary(&mut self, op: UnaryOp, operand: ExprId) -> Value {
        let value = self.build_number(operand);
        let ty = self.mir.type_of(value);
        match op {
            UnaryOp::Not | UnaryOp::IsOrderedNonZero => self.mir.compute(Op::Unary(op, value), Scalar::BOOL),
            UnaryOp::Complement => self.mir.compute(Op::Unary(op, value), ty),
            UnaryOp::Negate | UnaryOp::Abs if self.mir.number_of(value).is_floating() => {
                self.mir.compute(Op::Unary(op, value), ty)
            }
            UnaryOp::Negate => self.negate(value),
            UnaryOp::Abs => {
                let negated = self.negate(value);
                self.mir.min_max(Comparison::Greater, value, negated)
            }
        }
    }

    fn negate(&mut self, value: Value) -> Value {
        let ty = self.mir.type_of(value);
        let zero = self.mir.zero(ty);
        self.arithmetic(Arithmetic::Subtract, zero, value)
    }

    /// `min` with `Less`, and `max` with `Greater`. If just one operand is NaN, it gives the other.
    pub fn min_max(&mut self, beats: Comparison, left: Value, right: Value) -> Value {
        let best = self.mir.min_max(beats, left, right);
        if self.mir.number_of(left).is_integer() {
            return best;
        }
        let is_nan = self.mir.compare(Comparison::NotEqual, left, left);
        self.mir.select(is_nan, right, best)
    }

    pub fn convert(&mut self, value: Value, to: Number) -> Value {
        let from = self.mir.number_of(value);
        if to == Number::Bool && from != to {
            return self.mir.compare_to_zero(Comparison::NotEqual, value);
        }
        if from.truncates_to(to) && self.checks != Checks::Unchecked {
            let (low, high) = convertible_range(from, to);
            let is_above = self.is_within(value, low, [Comparison::GreaterOrEqual, Comparison::Greater]);
            let is_below = self.is_within(value, high, [Comparison::LessOrEqual, Comparison::Less]);
            let (fits, shown) = (self.mir.and(is_above, is_below), self.mir.convert(value, Number::Double));
            self.check(fits, Runtime::FailConversion, &[shown], self.mir.site.span);
        }
        self.mir.convert(value, to)
    }

    fn is_within(&mut self, value: Value, bound: Bound<f64>, [including, excluding]: [Comparison; 2]) -> Value {
        let (op, limit) = match bound {
            Bound::Included(limit) => (including, limit),
            Bound::Excluded(limit) => (excluding, limit),
            Bound::Unbounded => unreachable!("every integer type has ends"),
        };
        let number = self.mir.number_of(value);
        let limit = self.mir.constant(Constant::Floating(limit), number);
        self.mir.compare(op, value, limit)
    }
}
