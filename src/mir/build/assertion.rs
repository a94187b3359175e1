//! `assert`, which shows both sides of a comparison of numbers that fails.

use super::builder::{Builder, Operand};
use crate::source::Span;
use crate::typed::*;

impl Builder<'_> {
    pub fn build_assertion(&mut self, test: ExprId, text: TextId, span: Span) -> Operand {
        let mut details = Vec::from(self.bytes(&self.program[text]));
        let (holds, failure) = match self.body[test].kind {
            ExprKind::Compare(op, left, right) if self.body[left].ty.number().is_some() => {
                let (left, right) = self.build_pair(left, right);
                let number = self.mir.number_of(left);
                let (failure, wide, flag) = if number.is_floating() {
                    (Runtime::FailFloatingAssertion, Number::Double, number == Number::Float)
                } else {
                    (Runtime::FailIntegerAssertion, Number::Long, number.is_signed_integer())
                };
                details.extend(self.bytes(op.text().as_bytes()));
                details.extend([self.mir.convert(left, wide), self.mir.convert(right, wide), self.mir.bool(flag)]);
                (self.mir.compare(op, left, right), failure)
            }
            _ => (self.build_number(test), Runtime::FailAssertion),
        };
        self.require(holds, failure, &details, span);
        Operand::Nothing
    }
}
