//! Calls of the built-in functions that take more than one type.

use super::BodyChecker;
use crate::check::Builtin;
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::Comparison;
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::*;

impl BodyChecker<'_> {
    pub(super) fn check_builtin_call(&mut self, builtin: Builtin, arguments: &[ast::ExprId], span: Span) -> ExprId {
        match (builtin, arguments) {
            (Builtin::Printf, &[first, ref rest @ ..]) => self.check_print(Sink::Output, first, rest, span),
            (Builtin::Eprintf, &[first, ref rest @ ..]) => self.check_print(Sink::Error, first, rest, span),
            (Builtin::Snprintf, &[buffer, size, format, ref rest @ ..]) => {
                let sink = self.check_buffer(buffer, size);
                self.check_print_format(sink, format, rest, span)
            }
            (Builtin::Format, &[format, ref rest @ ..]) => self.check_print_format(Sink::String, format, rest, span),
            (Builtin::Push, [_, _]) => self.check_intrinsic(Intrinsic::Push, arguments, span),
            (Builtin::Pop, [_]) => self.check_intrinsic(Intrinsic::Pop, arguments, span),
            (Builtin::Insert, [_, _, _]) => self.check_intrinsic(Intrinsic::Insert, arguments, span),
            (Builtin::RemoveAt, [_, _]) => self.check_intrinsic(Intrinsic::RemoveAt, arguments, span),
            (Builtin::Resize, [_, _]) => self.check_intrinsic(Intrinsic::Resize, arguments, span),
            (Builtin::Len, &[array]) => self.check_len(array, span),
            (Builtin::Min, &[left, right]) => self.check_min_max(builtin, Comparison::Less, left, right, span),
            (Builtin::Max, &[left, right]) => self.check_min_max(builtin, Comparison::Greater, left, right, span),
            (Builtin::Abs, &[value]) => self.check_abs(value, span),
            (Builtin::Labs | Builtin::Llabs, &[written]) => {
                let value = self.check_value(written);
                let value = self.coerce(value, Type::LONG, self.ast[written].span);
                self.apply_unary(UnaryOp::Abs, value, span)
            }
            (Builtin::IsNormal, &[value]) => self.check_classify("is_normal_from", value, span),
            (Builtin::FpClassify, &[value]) => self.check_classify("classify_from", value, span),
            (Builtin::Swap, &[left, right]) => self.check_swap(left, right, span),
            (Builtin::Assert, &[test]) => self.check_assert(test, span),
            _ => {
                let wanted = match builtin {
                    Builtin::Printf | Builtin::Eprintf | Builtin::Format => 1..=usize::MAX,
                    Builtin::Snprintf => 3..=usize::MAX,
                    Builtin::Len | Builtin::Abs | Builtin::Labs | Builtin::Llabs => 1..=1,
                    Builtin::IsNormal | Builtin::FpClassify | Builtin::Assert | Builtin::Pop => 1..=1,
                    Builtin::Min | Builtin::Max | Builtin::Swap => 2..=2,
                    Builtin::Push | Builtin::RemoveAt | Builtin::Resize => 2..=2,
                    Builtin::Insert => 3..=3,
                };
                self.wrong_count(builtin.name(), wanted, arguments, span, None)
            }
        }
    }

    fn check_buffer(&mut self, buffer: ast::ExprId, size: ast::ExprId) -> Sink {
        let (mut array, wanted) = (self.check_expr(buffer), self.cx.program.types.array(Type::CHAR, None));
        if self.type_of(array) != Type::Error {
            array = self
                .pass_array(array, wanted, false, self.ast[buffer].span)
                .unwrap_or_else(|error| self.refuse(*error));
        }
        let size = self.check_integer(size, "a buffer's size");
        Sink::Buffer { array, size: self.convert(size, Type::SIZE) }
    }

    fn check_len(&mut self, written: ast::ExprId, span: Span) -> ExprId {
        let first = self.body.exprs.len();
        let value = self.check_value(written);
        let known = match (self.type_of(value), self.body.constant(value)) {
            (Type::String, Some(Constant::Text(text))) => Some(self.cx.program[text].len() as u64),
            (Type::String, _) => None,
            (ty, _) if self.cx.program.types.is_container(ty) => None,
            (Type::Array(id), _) => self.cx.program.types[id].length.filter(|_| self.is_plain_path(value)),
            _ => return self.bad_operands("len", &[value], span),
        };
        if known.is_some() {
            self.discard(self.body.exprs_since(first));
        }
        self.fold(known.map(|length| Ok(Constant::Integer(length as i64))), ExprKind::Length(value), Type::LONG, span)
    }

    /// Whether finding a place has no effect and cannot fail.
    fn is_plain_path(&self, mut place: ExprId) -> bool {
        let body = &self.body;
        loop {
            place = match body[place].kind {
                ExprKind::Local(_) | ExprKind::Global(_) => return true,
                ExprKind::Field(whole, _) => whole,
                ExprKind::Index(whole, index) => {
                    let length = self.cx.program.types.as_array(body[whole].ty).and_then(|array| array.length);
                    let (Some(index), Some(length)) = (body.integer(index), length) else { return false };
                    if !(0..length.into()).contains(&index) {
                        return false;
                    }
                    whole
                }
                _ => return false,
            }
        }
    }

    fn check_min_max(
        &mut self,
        builtin: Builtin,
        beats: Comparison,
        left: ast::ExprId,
        right: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let (left, right) = (self.check_value(left), self.check_value(right));
        let Some((left, right, number)) = self.balance(left, right) else {
            return self.bad_operands(builtin.name(), &[left, right], span);
        };
        let outcome = self.body.constant(left).zip(self.body.constant(right)).map(|(left, right)| {
            let is_nan = left.compare(Comparison::NotEqual, left, number);
            Ok(if is_nan || right.compare(beats, left, number) { right } else { left })
        });
        self.fold(outcome, ExprKind::Extreme(beats, left, right), Type::Number(number), span)
    }

    fn check_abs(&mut self, written: ast::ExprId, span: Span) -> ExprId {
        let value = self.check_value(written);
        match self.type_of(value).number().map(Number::promoted) {
            Some(number) if number.is_floating() || number.is_signed_integer() => {
                let value = self.convert(value, Type::Number(number));
                self.apply_unary(UnaryOp::Abs, value, span)
            }
            Some(number) => {
                let message = format!("`{}` is never negative, so `abs` does not take it", number.name());
                self.refuse(Diagnostic::new(Code::BadOperand, span, message))
            }
            None => self.bad_operands("abs", &[value], span),
        }
    }

    /// A subnormal `float` is a normal `double`, so the prelude's function is also given the type's least normal number.
    fn check_classify(&mut self, function: &str, written: ast::ExprId, span: Span) -> ExprId {
        let value = self.check_value(written);
        let is_float = self.type_of(value).number() == Some(Number::Float);
        let least = if is_float { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        let value = self.coerce(value, Type::DOUBLE, self.ast[written].span);
        let least = self.constant(Constant::Floating(least), Type::DOUBLE, span);
        self.add(ExprKind::Call(self.cx.program.runtime[function], [value, least].into()), Type::INT, span)
    }

    fn check_swap(&mut self, left: ast::ExprId, right: ast::ExprId, span: Span) -> ExprId {
        let (left, right) =
            (self.check_writable(self.ast.without_address(left)), self.check_writable(self.ast.without_address(right)));
        if self.type_of(left) != self.type_of(right) {
            return self.bad_operands("swap", &[left, right], span);
        }
        self.add(ExprKind::Swap(left, right), Type::Void, span)
    }

    fn check_assert(&mut self, written: ast::ExprId, span: Span) -> ExprId {
        let test = self.check_condition(written);
        let words: Vec<_> = self.cx.sources.slice(self.ast[written].span).lines().map(str::trim).collect();
        let text = self.add_text(words.join(" ").as_bytes());
        self.add(ExprKind::Assert(test, text), Type::Void, span)
    }
}
