//! Operations whose results are plain from their operands, such as `2 + 3` and `x * 1`.

use super::{Body, End, Op, Overflow, Scalar, Value};
use crate::operator::Arithmetic;
use crate::typed::{Checks, Number, UnaryOp};

impl Body {
    /// A value that an operation can be replaced with. One that would fault is left to do so.
    pub fn fold(&mut self, op: &Op, ty: Scalar) -> Option<Value> {
        match *op {
            Op::Unary(op, value) => self.fold_unary(op, value, ty),
            Op::Arithmetic(op, overflow, left, right) => self.fold_arithmetic(op, overflow, left, right),
            Op::Overflows(op, left, right) => {
                let (first, second) = self.as_constant(left).zip(self.as_constant(right))?;
                let result = first.arithmetic(op, second, self.number_of(left), Checks::All);
                Some(self.bool(result.is_err()))
            }
            Op::Compare(op, left, right) => {
                let (first, second) = self.as_constant(left).zip(self.as_constant(right))?;
                Some(self.bool(first.compare(op, second, self.number_of(left))))
            }
            Op::InBounds(end, value, limit) => {
                let (value, limit) = self.as_integer(value).zip(self.as_integer(limit))?;
                Some(self.bool(0 <= value && (value < limit || (value == limit && end == End::Included))))
            }
            Op::Select(_, then, otherwise) if then == otherwise => Some(then),
            Op::Select(test, then, otherwise) => Some(if self.as_constant(test)?.is_true() { then } else { otherwise }),
            Op::Convert(value) => self.fold_conversion(value, ty),
            Op::Offset(address, bytes) => (bytes == 0).then_some(address),
            Op::Constant(_)
            | Op::Parameter(_)
            | Op::Slot(..)
            | Op::Symbol(_)
            | Op::Phi
            | Op::Math(..)
            | Op::Element(_)
            | Op::Load(..)
            | Op::Store { .. }
            | Op::Copy { .. }
            | Op::Zero { .. }
            | Op::Call(_)
            | Op::Check(_)
            | Op::Site
            | Op::Frame
            | Op::Describe(_) => None,
        }
    }

    fn fold_unary(&mut self, op: UnaryOp, value: Value, ty: Scalar) -> Option<Value> {
        if let (UnaryOp::Not, &Op::Unary(UnaryOp::Not, inner)) = (op, &self[value].op) {
            return Some(inner);
        }
        let result = self.as_constant(value)?.unary(op, self.number_of(value), Checks::Wrap).ok()?;
        let Scalar::Number(number) = ty else { unreachable!("the result is a number") };
        Some(self.constant(result, number))
    }

    fn fold_arithmetic(&mut self, op: Arithmetic, overflow: Overflow, left: Value, right: Value) -> Option<Value> {
        let number = self.number_of(left);
        if let (Some(first), Some(second)) = (self.as_constant(left), self.as_constant(right)) {
            let checks = if overflow == Overflow::Checked { Checks::All } else { Checks::Wrap };
            let result = first.arithmetic(op, second, number, checks).ok()?;
            return Some(self.constant(result, number));
        }
        let is_bool = number == Number::Bool;
        match (op, self.as_integer(left), self.as_integer(right)) {
            (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::BitOr | Arithmetic::BitXor, _, Some(0))
            | (Arithmetic::ShiftLeft | Arithmetic::ShiftRight, _, Some(0))
            | (Arithmetic::Multiply | Arithmetic::Divide, _, Some(1))
            | (Arithmetic::Multiply | Arithmetic::BitAnd, Some(0), _) => Some(left),
            (Arithmetic::Add | Arithmetic::BitOr | Arithmetic::BitXor, Some(0), _)
            | (Arithmetic::Multiply, Some(1), _)
            | (Arithmetic::Multiply | Arithmetic::BitAnd, _, Some(0)) => Some(right),
            (Arithmetic::BitAnd, _, Some(1)) if is_bool => Some(left),
            (Arithmetic::BitAnd, Some(1), _) if is_bool => Some(right),
            _ => None,
        }
    }

    fn fold_conversion(&mut self, value: Value, to: Scalar) -> Option<Value> {
        if self.type_of(value) == to {
            return Some(value);
        }
        let Scalar::Number(to) = to else { return None };
        // There and back again, as from `bool` to `int` to `bool`.
        if let Op::Convert(inner) = self[value].op
            && self.integer_type(inner) == Some(to)
            && self.integer_type(value).is_some_and(|between| between.bits() >= to.bits())
        {
            return Some(inner);
        }
        let result = self.as_constant(value)?.convert(self.number_of(value), to).ok()?;
        Some(self.constant(result, to))
    }
}
