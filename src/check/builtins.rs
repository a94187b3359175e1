//! The built-in functions that take more than one type. The others are in `prelude.toy`.

use super::Checker;
use super::flow::{Cause, Reach};
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::Comparison;
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Printf,
    Eprintf,
    Snprintf,
    Len,
    Min,
    Max,
    Abs,
    Labs,
    Llabs,
    IsNormal,
    FpClassify,
    Swap,
    Assert,
}

impl Builtin {
    pub const ALL: [Self; 13] = [
        Self::Printf,
        Self::Eprintf,
        Self::Snprintf,
        Self::Len,
        Self::Min,
        Self::Max,
        Self::Abs,
        Self::Labs,
        Self::Llabs,
        Self::IsNormal,
        Self::FpClassify,
        Self::Swap,
        Self::Assert,
    ];

    /// How it would be declared if Toy could say so, and what it does.
    pub fn description(self) -> (&'static str, &'static str) {
        match self {
            Self::Printf => {
                ("int printf(string format, ...)", "Prints by a checked format, or prints one value and a newline.")
            }
            Self::Eprintf => ("int eprintf(string format, ...)", "Like `printf`, to standard error."),
            Self::Snprintf => (
                "int snprintf(char buffer[], long size, string format, ...)",
                "Like `printf`, into an array and never past its end.",
            ),
            Self::Len => ("long len(T array[])", "The first dimension of an array, or the bytes in a string."),
            Self::Min => ("T min(T a, T b)", "The smaller of two numbers."),
            Self::Max => ("T max(T a, T b)", "The larger of two numbers."),
            Self::Abs => ("T abs(T value)", "The magnitude of a signed or floating number."),
            Self::Labs => ("long labs(long value)", "The magnitude of a `long`."),
            Self::Llabs => ("long llabs(long value)", "The magnitude of a `long`."),
            Self::IsNormal => ("int isnormal(T value)", "Whether a number is finite, and neither zero nor subnormal."),
            Self::FpClassify => {
                ("int fpclassify(T value)", "`FP_NAN`, `FP_INFINITE`, `FP_ZERO`, `FP_SUBNORMAL` or `FP_NORMAL`.")
            }
            Self::Swap => ("void swap(T& a, T& b)", "Exchanges two variables, elements or fields."),
            Self::Assert => ("void assert(bool test)", "Stops the program if the test is false."),
        }
    }

    pub fn name(self) -> &'static str {
        self.description().0.split([' ', '(']).nth(1).expect("a result comes before the name")
    }
}

impl Checker<'_> {
    pub(super) fn call_builtin(&mut self, builtin: Builtin, arguments: &[ast::ExprId], span: Span) -> ExprId {
        match (builtin, arguments) {
            (Builtin::Printf, &[first, ref rest @ ..]) => self.print(Sink::Output, first, rest, span),
            (Builtin::Eprintf, &[first, ref rest @ ..]) => self.print(Sink::Error, first, rest, span),
            (Builtin::Snprintf, &[buffer, size, format, ref rest @ ..]) => {
                let sink = self.buffer(buffer, size);
                self.print_format(sink, format, rest, span)
            }
            (Builtin::Len, &[array]) => self.len(array, span),
            (Builtin::Min, &[left, right]) => self.extreme(builtin, Comparison::Less, left, right, span),
            (Builtin::Max, &[left, right]) => self.extreme(builtin, Comparison::Greater, left, right, span),
            (Builtin::Abs, &[value]) => self.abs(value, span),
            (Builtin::Labs | Builtin::Llabs, &[written]) => {
                let value = self.value(written);
                let value = self.coerce(value, Type::LONG, self.ast[written].span);
                self.apply_unary(UnaryOp::Abs, value, span)
            }
            (Builtin::IsNormal, &[value]) => self.classify("is_normal_from", value, span),
            (Builtin::FpClassify, &[value]) => self.classify("classify_from", value, span),
            (Builtin::Swap, &[left, right]) => self.swap(left, right, span),
            (Builtin::Assert, &[test]) => self.assert(test, span),
            _ => {
                let wanted = match builtin {
                    Builtin::Printf | Builtin::Eprintf => 1..=usize::MAX,
                    Builtin::Snprintf => 3..=usize::MAX,
                    Builtin::Len | Builtin::Abs | Builtin::Labs | Builtin::Llabs => 1..=1,
                    Builtin::IsNormal | Builtin::FpClassify | Builtin::Assert => 1..=1,
                    Builtin::Min | Builtin::Max | Builtin::Swap => 2..=2,
                };
                self.wrong_count(builtin.name(), wanted, arguments, span, None)
            }
        }
    }

    fn buffer(&mut self, buffer: ast::ExprId, size: ast::ExprId) -> Sink {
        let (mut array, wanted) = (self.argument(buffer), self.program.types.array(Type::CHAR, None));
        if self.type_of(array) != Type::Error {
            array = self
                .pass_array(array, wanted, false, self.ast[buffer].span)
                .unwrap_or_else(|error| self.refuse(*error));
        }
        let size = self.integer(size, "a buffer's size");
        Sink::Buffer { array, size: self.convert(size, Type::SIZE) }
    }

    fn len(&mut self, written: ast::ExprId, span: Span) -> ExprId {
        let argument = self.argument(written);
        let value = self.read(argument);
        let known = match (self.type_of(value), self.frame.body.constant(value)) {
            (Type::String, Some(Constant::Text(text))) => Some(self.program[text].len() as u64),
            (Type::String, _) => None,
            (Type::Array(id), _) => self.program.types[id].length.filter(|_| self.is_plain_path(value)),
            _ => return self.bad_operands("len", &[value], span),
        };
        self.fold(known.map(|length| Ok(Constant::Integer(length as i64))), ExprKind::Length(value), Type::LONG, span)
    }

    /// Whether finding a place has no effect and cannot fail.
    fn is_plain_path(&self, mut place: ExprId) -> bool {
        let body = &self.frame.body;
        loop {
            place = match body[place].kind {
                ExprKind::Local(_) | ExprKind::Global(_) => return true,
                ExprKind::Field(whole, _) => whole,
                ExprKind::Index(whole, index) => {
                    let length = self.program.types.as_array(body[whole].ty).and_then(|array| array.length);
                    if !body
                        .integer(index)
                        .zip(length)
                        .is_some_and(|(index, length)| (0..length.into()).contains(&index))
                    {
                        return false;
                    }
                    whole
                }
                _ => return false,
            }
        }
    }

    fn extreme(
        &mut self,
        builtin: Builtin,
        beats: Comparison,
        left: ast::ExprId,
        right: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let (left, right) = (self.value(left), self.value(right));
        let Some((left, right, number)) = self.balance(left, right) else {
            return self.bad_operands(builtin.name(), &[left, right], span);
        };
        let outcome = self.frame.body.constant(left).zip(self.frame.body.constant(right)).map(|(left, right)| {
            let is_nan = left.compare(Comparison::NotEqual, left, number);
            Ok(if is_nan || right.compare(beats, left, number) { right } else { left })
        });
        self.fold(outcome, ExprKind::Extreme(beats, left, right), Type::Number(number), span)
    }

    fn abs(&mut self, written: ast::ExprId, span: Span) -> ExprId {
        let value = self.value(written);
        match self.type_of(value).number().map(Number::promoted) {
            Some(number) if number.is_floating() || number.is_signed_integer() => {
                let value = self.convert(value, Type::Number(number));
                self.apply_unary(UnaryOp::Abs, value, span)
            }
            Some(number) => self.refuse(Diagnostic::new(
                Code::BadOperand,
                span,
                format!("`{}` is never negative, so `abs` does not take it", number.name()),
            )),
            None => self.bad_operands("abs", &[value], span),
        }
    }

    /// A subnormal `float` is a normal `double`, so the prelude's function is also given the type's least normal number.
    fn classify(&mut self, function: &str, written: ast::ExprId, span: Span) -> ExprId {
        let value = self.value(written);
        let is_float = self.type_of(value).number() == Some(Number::Float);
        let least = if is_float { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        let value = self.coerce(value, Type::DOUBLE, self.ast[written].span);
        let least = self.constant(Constant::Floating(least), Type::DOUBLE, span);
        self.add(ExprKind::Call(self.program.runtime[function], [value, least].into()), Type::INT, span)
    }

    fn swap(&mut self, left: ast::ExprId, right: ast::ExprId, span: Span) -> ExprId {
        let (left, right) = (self.writable(left), self.writable(right));
        if self.type_of(left) != self.type_of(right) {
            return self.bad_operands("swap", &[left, right], span);
        }
        self.add(ExprKind::Swap(left, right), Type::Void, span)
    }

    fn assert(&mut self, written: ast::ExprId, span: Span) -> ExprId {
        let test = self.condition(written);
        if self.known_truth(test) == Some(false) {
            self.frame.reach = self.frame.reach.max(Reach::Dead(Cause::Quiet));
        }
        let words: Vec<_> = self.sources.slice(self.ast[written].span).lines().map(str::trim).collect();
        let text = self.add_text(words.join(" ").as_bytes());
        self.add(ExprKind::Assert(test, text), Type::Void, span)
    }
}
