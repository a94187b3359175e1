//! Operations on numbers. `typed::Constant` does the same when compiling.

use std::ops::Bound;

use super::function::Lowering;
use super::ranges::Range;
use crate::llvm::{self, Cast, FloatOp, FloatPredicate, IntOp, IntPredicate, Intrinsic, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::source::Span;
use crate::typed::*;

/// A number, and what is known of it.
#[derive(Clone, Copy)]
pub struct Term<'m> {
    pub value: Value<'m>,
    pub number: Number,
    pub range: Range,
}

impl<'m> Lowering<'m, '_> {
    pub fn number_of(&self, expr: ExprId) -> Number {
        self.body[expr].ty.number().expect("the checker converted it to a number")
    }

    pub fn term(&mut self, expr: ExprId) -> Term<'m> {
        let number = self.number_of(expr);
        Term { value: self.number(expr), number, range: self.ranges.of_expr(expr, number) }
    }

    /// `id` is the expression that asks for the operation.
    pub fn arithmetic(&mut self, op: Arithmetic, left: Term<'m>, right: Term<'m>, id: ExprId) -> Value<'m> {
        let span = self.body[id].span;
        match op {
            _ if left.number.is_floating() => self.builder.float_op(float_op(op), left.value, right.value),
            Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply => {
                let is_safe = self.ranges.is_proven(id) || left.range.arithmetic(op, right.range).fits(left.number);
                self.may_overflow(op, left, right.value, is_safe, span)
            }
            Arithmetic::Divide | Arithmetic::Remainder => self.divide(op, left, right, span),
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => self.shift(op, left, right, span),
            _ => self.builder.int_op(wrapping(op, left.number), left.value, right.value),
        }
    }

    fn may_overflow(
        &mut self,
        op: Arithmetic,
        left: Term<'m>,
        right: Value<'m>,
        is_safe: bool,
        span: Span,
    ) -> Value<'m> {
        let (exact, checked) = match op {
            Arithmetic::Add => (IntOp::AddNsw, Intrinsic::SAddWithOverflow),
            Arithmetic::Subtract => (IntOp::SubNsw, Intrinsic::SSubWithOverflow),
            _ => (IntOp::MulNsw, Intrinsic::SMulWithOverflow),
        };
        if left.number.is_signed_integer() && is_safe {
            return self.builder.int_op(exact, left.value, right);
        }
        if !left.number.is_signed_integer() || self.checks != Checks::All {
            return self.builder.int_op(wrapping(op, left.number), left.value, right);
        }
        let (result, overflows) = self.with_overflow(checked, left.value, right);
        self.fail_if(overflows, true, "fail_overflow", &[], span);
        result
    }

    /// The wrapped result, and whether it overflowed.
    pub fn with_overflow(&self, operation: Intrinsic, left: Value<'m>, right: Value<'m>) -> (Value<'m>, Value<'m>) {
        let pair = self.builder.intrinsic(operation, &[left.ty()], &[left, right]);
        (self.builder.extract_value(pair, 0), self.builder.extract_value(pair, 1))
    }

    fn divide(&mut self, op: Arithmetic, left: Term<'m>, right: Term<'m>, span: Span) -> Value<'m> {
        let (module, ty) = (self.unit.module, left.value.ty());
        if right.range.contains(0) {
            self.check(
                self.builder.icmp(IntPredicate::Ne, right.value, module.const_zero(ty)),
                "fail_division",
                &[],
                span,
            );
        }
        let least = *left.number.range().start();
        let mut divisor = right.value;
        if least < 0 && left.range.contains(least) && right.range.contains(-1) {
            let is = |value, constant: i128| {
                self.builder.icmp(IntPredicate::Eq, value, module.const_int(ty, constant as i64))
            };
            let overflows = self.builder.int_op(IntOp::And, is(left.value, least), is(right.value, -1));
            if op == Arithmetic::Divide && self.checks == Checks::All {
                self.fail_if(overflows, true, "fail_overflow", &[], span);
            } else {
                // The processor would trap. Dividing by 1 gives the wrapped quotient, and the remainder 0.
                divisor = self.builder.select(overflows, module.const_int(ty, 1), divisor);
            }
        }
        self.builder.int_op(wrapping(op, left.number), left.value, divisor)
    }

    fn shift(&mut self, op: Arithmetic, left: Term<'m>, count: Term<'m>, span: Span) -> Value<'m> {
        let (module, width) = (self.unit.module, i64::from(left.number.bits()));
        let mut amount = self.resize_integer(count.value, count.number, left.number);
        if !count.range.is_within(0, i128::from(width) - 1) {
            let is_in_range =
                self.builder.icmp(IntPredicate::Ult, count.value, module.const_int(count.value.ty(), width));
            let details = [self.resize_integer(count.value, count.number, Number::Long), self.unit.long(width)];
            self.check(is_in_range, "fail_shift", &details, span);
            if self.checks == Checks::Unchecked {
                amount = self.builder.int_op(IntOp::And, amount, module.const_int(amount.ty(), width - 1));
            }
        }
        self.builder.int_op(wrapping(op, left.number), left.value, amount)
    }

    pub fn unary(&mut self, op: UnaryOp, term: Term<'m>, span: Span) -> Value<'m> {
        let (value, zero) = (term.value, self.unit.module.const_zero(term.value.ty()));
        match (op, term.number.is_floating()) {
            (UnaryOp::Not | UnaryOp::Complement, _) => self.builder.not(value),
            (UnaryOp::IsOrderedNonZero, _) => self.builder.fcmp(FloatPredicate::One, value, zero),
            (UnaryOp::Negate, true) => self.builder.fneg(value),
            (UnaryOp::Abs, true) => self.builder.intrinsic(Intrinsic::Fabs, &[value.ty()], &[value]),
            (UnaryOp::Negate | UnaryOp::Abs, false) => {
                let is_safe = !term.range.contains(*term.number.range().start());
                let negated =
                    self.may_overflow(Arithmetic::Subtract, Term { value: zero, ..term }, value, is_safe, span);
                if op == UnaryOp::Negate {
                    return negated;
                }
                self.builder.select(self.builder.icmp(IntPredicate::Slt, value, zero), negated, value)
            }
        }
    }

    pub fn compare(&self, op: Comparison, left: Value<'m>, right: Value<'m>, number: Number) -> Value<'m> {
        let (signed, unsigned, floating) = match op {
            Comparison::Equal => (IntPredicate::Eq, IntPredicate::Eq, FloatPredicate::Oeq),
            Comparison::NotEqual => (IntPredicate::Ne, IntPredicate::Ne, FloatPredicate::Une),
            Comparison::Less => (IntPredicate::Slt, IntPredicate::Ult, FloatPredicate::Olt),
            Comparison::LessOrEqual => (IntPredicate::Sle, IntPredicate::Ule, FloatPredicate::Ole),
            Comparison::Greater => (IntPredicate::Sgt, IntPredicate::Ugt, FloatPredicate::Ogt),
            Comparison::GreaterOrEqual => (IntPredicate::Sge, IntPredicate::Uge, FloatPredicate::Oge),
        };
        match number.is_floating() {
            true => self.builder.fcmp(floating, left, right),
            false => self.builder.icmp(if number.is_signed_integer() { signed } else { unsigned }, left, right),
        }
    }

    pub fn extreme(&self, beats: Comparison, left: Value<'m>, right: Value<'m>, number: Number) -> Value<'m> {
        let best = self.builder.select(self.compare(beats, right, left, number), right, left);
        if number.is_integer() {
            return best;
        }
        self.builder.select(self.compare(Comparison::NotEqual, left, left, number), right, best)
    }

    pub fn convert(&mut self, value: Value<'m>, from: Number, to: Number, span: Span) -> Value<'m> {
        if from.truncates_to(to) {
            self.check_convertible(value, from, to, span);
        }
        self.cast(value, from, to)
    }

    /// Converts a number, or a vector of them, with no check.
    pub fn cast(&self, value: Value<'m>, from: Number, to: Number) -> Value<'m> {
        let cast = match (from.is_floating(), to.is_floating()) {
            _ if from == to => return value,
            _ if to == Number::Bool => {
                return self.compare(Comparison::NotEqual, value, self.unit.module.const_zero(value.ty()), from);
            }
            (false, false) => return self.resize_integer(value, from, to),
            (false, true) => {
                if from.is_signed_integer() {
                    Cast::SiToFp
                } else {
                    Cast::UiToFp
                }
            }
            (true, true) => {
                if from < to {
                    Cast::FpExt
                } else {
                    Cast::FpTrunc
                }
            }
            (true, false) => {
                if to.is_signed_integer() {
                    Cast::FpToSi
                } else {
                    Cast::FpToUi
                }
            }
        };
        self.builder.cast(cast, value, self.shaped_like(value, to))
    }

    /// A number's type, or a vector of them if `value` is a vector.
    pub fn shaped_like(&self, value: Value<'m>, number: Number) -> llvm::Type<'m> {
        let ty = self.unit.number_type(number);
        value.ty().lanes().map_or(ty, |count| self.unit.module.vector_type(ty, count))
    }

    fn check_convertible(&mut self, value: Value<'m>, from: Number, to: Number, span: Span) {
        let side = |bound, including, excluding| {
            let (Bound::Included(limit) | Bound::Excluded(limit)) = bound else {
                unreachable!("every integer type has ends")
            };
            let op = if matches!(bound, Bound::Included(_)) { including } else { excluding };
            self.compare(op, value, self.unit.number(Constant::Floating(limit), from), from)
        };
        let (low, high) = convertible_range(from, to);
        let (is_above, is_below) = (
            side(low, Comparison::GreaterOrEqual, Comparison::Greater),
            side(high, Comparison::LessOrEqual, Comparison::Less),
        );
        let (fits, shown) =
            (self.builder.int_op(IntOp::And, is_above, is_below), self.cast(value, from, Number::Double));
        self.check(fits, "fail_conversion", &[shown], span);
    }

    pub fn resize_integer(&self, value: Value<'m>, from: Number, to: Number) -> Value<'m> {
        let cast = match from.bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Greater => Cast::Trunc,
            std::cmp::Ordering::Less if from.is_signed_integer() => Cast::SExt,
            std::cmp::Ordering::Less => Cast::ZExt,
        };
        self.builder.cast(cast, value, self.shaped_like(value, to))
    }
}

/// The instruction for an operation on integers, with no check and no promise.
pub fn wrapping(op: Arithmetic, number: Number) -> IntOp {
    let by_sign = |signed, unsigned| if number.is_signed_integer() { signed } else { unsigned };
    match op {
        Arithmetic::Add => IntOp::Add,
        Arithmetic::Subtract => IntOp::Sub,
        Arithmetic::Multiply => IntOp::Mul,
        Arithmetic::Divide => by_sign(IntOp::SDiv, IntOp::UDiv),
        Arithmetic::Remainder => by_sign(IntOp::SRem, IntOp::URem),
        Arithmetic::ShiftLeft => IntOp::Shl,
        Arithmetic::ShiftRight => by_sign(IntOp::AShr, IntOp::LShr),
        Arithmetic::BitAnd => IntOp::And,
        Arithmetic::BitOr => IntOp::Or,
        Arithmetic::BitXor => IntOp::Xor,
    }
}

pub fn float_op(op: Arithmetic) -> FloatOp {
    match op {
        Arithmetic::Add => FloatOp::Add,
        Arithmetic::Subtract => FloatOp::Sub,
        Arithmetic::Multiply => FloatOp::Mul,
        Arithmetic::Divide => FloatOp::Div,
        _ => unreachable!("only four operators take floats"),
    }
}
