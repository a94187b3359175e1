//! The built-in functions that the compiler provides itself.

use super::builder::{Builder, Operand};
use super::paths::{Loans, MissingKey};
use super::strings::Piece;
use crate::mir::{Access, Glue, Scalar, Symbol, Value};
use crate::typed::*;

impl Builder<'_> {
    /// A result that is no number is written to `destination`.
    pub fn build_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[ExprId],
        result: Type,
        destination: Option<Value>,
    ) -> Operand {
        let (subject, ty, span) = (operands[0], self.body[operands[0]].ty, self.mir.site.span);
        let target = || destination.expect("the result is in memory");
        match intrinsic {
            Intrinsic::Push | Intrinsic::Insert | Intrinsic::Resize | Intrinsic::Reserve => {
                self.build_list_change(intrinsic, operands, None);
            }
            Intrinsic::Pop | Intrinsic::RemoveAt | Intrinsic::Take => {
                let address = destination.unwrap_or_else(|| self.new_temporary(result, span));
                if intrinsic == Intrinsic::Take {
                    let place = self.build_place(subject, MissingKey::Make, Loans::None).address();
                    self.require_unused(place, ty);
                    self.move_value(address, place, ty);
                } else {
                    self.build_list_change(intrinsic, operands, Some(address));
                }
                if destination.is_none() {
                    return self.load(address, result, Access::Untyped);
                }
            }
            Intrinsic::Show | Intrinsic::ShowExactly => {
                let operand = self.build_value(subject);
                self.store_zero(target(), Type::String);
                self.show(
                    target(),
                    &operand,
                    ty,
                    if intrinsic == Intrinsic::Show { Glue::Show } else { Glue::ShowExactly },
                );
            }
            Intrinsic::PrintLine | Intrinsic::PrintErrorLine => {
                let view = self.build_view(subject);
                let stream =
                    if intrinsic == Intrinsic::PrintLine { Symbol::StandardOutput } else { Symbol::StandardError };
                let stream = self.mir.symbol(stream);
                let stream = self.mir.load(stream, Scalar::Address, Access::Untyped);
                return Operand::Number(
                    self.call_runtime_with(Runtime::PrintLine, &[view.start, view.lengths[0], stream]),
                );
            }
            Intrinsic::Hash => {
                let (operand, seed) = (self.build_value(subject), self.mir.zero(Scalar::Number(Number::UnsignedLong)));
                let hash = self.hash(&operand, ty, seed);
                return Operand::Number(self.mix(hash, seed));
            }
            Intrinsic::RequireUnused => {
                let place = self.build_place(subject, MissingKey::Fail, Loans::None);
                self.require_unused(place.address(), ty);
            }
            Intrinsic::Stop => {
                let (message, never) = (self.build_value(subject), self.mir.bool(false));
                self.require(never, Runtime::Fail, &self.view_values(&message), span);
            }
            Intrinsic::Bytes => {
                let view = self.build_view(subject);
                self.new_string(target(), &[Piece::Bytes { start: view.start, length: view.lengths[0] }]);
            }
        }
        Operand::Nothing
    }
}
