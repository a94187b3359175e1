//! The `printf` family. A format is read when compiling, so that C's own function is safe to call.

use std::ops::Range;

use super::BodyChecker;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast;
use crate::typed::*;

/// One `%-8.3lf`, as ranges of its format.
struct Conversion {
    start: usize,
    has_star_width: bool,
    /// From its `.`, and empty if there is none.
    precision: Range<usize>,
    /// The length modifier and the letter.
    kind: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Wants {
    Int,
    Long,
    Double,
    Text,
}

impl Wants {
    fn of_kind(kind: &[u8]) -> Option<Self> {
        let (letter, modifier) = kind.split_last()?;
        match (modifier, letter) {
            (b"" | b"h" | b"hh", b'd' | b'i' | b'o' | b'u' | b'x' | b'X') | (b"", b'c') => Some(Self::Int),
            (b"l" | b"ll" | b"z" | b"j" | b"t", b'd' | b'i' | b'o' | b'u' | b'x' | b'X') => Some(Self::Long),
            (b"" | b"l", b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A') => Some(Self::Double),
            (b"", b's') => Some(Self::Text),
            _ => None,
        }
    }

    fn of_type(ty: Type, types: &Types) -> Option<Self> {
        match ty.number() {
            Some(number) if number.is_floating() => Some(Self::Double),
            Some(number) => Some(if number.size() == 8 { Self::Long } else { Self::Int }),
            None => (ty == Type::String || types.is_char_array(ty)).then_some(Self::Text),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Int => "an `int`",
            Self::Long => "a `long`",
            Self::Double => "a `double`",
            Self::Text => "text",
        }
    }
}

/// The conversions that take arguments, which leaves out `%%`.
fn conversions(format: &[u8]) -> Vec<Conversion> {
    let skip = |from: usize, set: &[u8]| from + format[from..].iter().take_while(|byte| set.contains(byte)).count();
    let skip_count = |from: usize| if format.get(from) == Some(&b'*') { from + 1 } else { skip(from, b"0123456789") };
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(start) = format[next..].iter().position(|&byte| byte == b'%').map(|distance| next + distance) {
        let width = skip(start + 1, b"-+ #0'");
        let dot = skip_count(width);
        let modifier = if format.get(dot) == Some(&b'.') { skip_count(dot + 1) } else { dot };
        next = (skip(modifier, b"hlzjtL") + 1).min(format.len());
        if &format[start..next] != b"%%" {
            let has_star_width = format.get(width) == Some(&b'*');
            found.push(Conversion { start, has_star_width, precision: dot..modifier, kind: modifier..next });
        }
    }
    found
}

/// The modifier and letter that print a value of some type.
fn kind_for(ty: Type) -> &'static str {
    match ty.number() {
        Some(Number::Char) => "c",
        Some(Number::UnsignedInt) if !matches!(ty, Type::Enum(..)) => "u",
        Some(Number::Long) => "ld",
        Some(Number::UnsignedLong) => "lu",
        Some(Number::Float | Number::Double) => "f",
        Some(_) => "d",
        None => "s",
    }
}

/// An error after which the rest of a format cannot be matched.
struct Reported;

/// A format, up to any 0 in it, and where it is written.
#[derive(Clone, Copy)]
pub struct Format<'a> {
    pub text: &'a [u8],
    pub literal: Span,
}

impl Format<'_> {
    pub fn part(&self, range: Range<usize>) -> String {
        String::from_utf8_lossy(&self.text[range]).escape_debug().collect()
    }
}

/// An argument, with where it is written.
type Argument = (ExprId, Span);

/// A format being matched with its arguments.
struct Matching<'a> {
    format: Format<'a>,
    /// Whether there are as many arguments as the format takes.
    has_right_count: bool,
    remaining: std::slice::Iter<'a, Argument>,
    /// The format for C, as far as `copied`.
    rewritten: Vec<u8>,
    copied: usize,
    arguments: Vec<PrintArgument>,
}

impl Matching<'_> {
    fn replace(&mut self, part: Range<usize>, text: &[u8]) {
        self.rewritten.extend([&self.format.text[self.copied..part.start], text].concat());
        self.copied = part.end;
    }
}

impl<'a> BodyChecker<'a> {
    pub(super) fn check_print(&mut self, sink: Sink, first: ast::ExprId, rest: &[ast::ExprId], span: Span) -> ExprId {
        if !rest.is_empty() || self.is_format(first) {
            return self.check_print_format(sink, first, rest, span);
        }
        let value = self.check_value(first);
        self.print_value(sink, value, span)
    }

    /// Prints any value in the form that suits its type, and a newline.
    pub(super) fn print_value(&mut self, sink: Sink, mut value: ExprId, span: Span) -> ExprId {
        match self.type_of(value) {
            Type::Error | Type::Void => return self.bad_operands("printf", &[value], span),
            Type::String => return self.print_line(sink, value, span),
            Type::Handle(_) => value = self.handle_text(value, span),
            ty if self.is_text(ty) => value = self.list_as_array(value),
            ty if ty.is_aggregate() => {
                let shown = self.add(ExprKind::Intrinsic(Intrinsic::Show, [value].into()), Type::String, span);
                return self.print_line(sink, shown, span);
            }
            _ => {}
        }
        if self.type_of(value) == Type::BOOL {
            let (then, otherwise) = (self.string(b"true", span), self.string(b"false", span));
            value = self.add(ExprKind::Conditional { test: value, then, otherwise }, Type::String, span);
        }
        let ty = self.type_of(value);
        let (precision, argument) = if ty.is_array() {
            let precision = self.constant(Constant::Integer(-1), Type::INT, span);
            (".*", PrintArgument::Characters { precision, array: value })
        } else {
            ("", PrintArgument::Value(self.promote(value)))
        };
        let format = self.string(format!("%{precision}{}\n", kind_for(ty)).as_bytes(), span);
        self.add(ExprKind::Print(Box::new(Print { sink, format, arguments: vec![argument] })), Type::INT, span)
    }

    pub(super) fn print_line(&mut self, sink: Sink, text: ExprId, span: Span) -> ExprId {
        let intrinsic = if matches!(sink, Sink::Error) { Intrinsic::PrintErrorLine } else { Intrinsic::PrintLine };
        self.add(ExprKind::Intrinsic(intrinsic, [text].into()), Type::INT, span)
    }

    pub(super) fn check_print_format(
        &mut self,
        sink: Sink,
        written: ast::ExprId,
        rest: &[ast::ExprId],
        span: Span,
    ) -> ExprId {
        if !self.is_format(written) {
            self.refuse_format(written, "that is how it can be checked; to print text as it is, use \"%s\"");
            return self.skip_arguments(rest, span);
        }
        let mut literals = Vec::new();
        let format = self.check_choice_of_formats(written, &mut literals);
        let is_choice = literals.len() > 1;
        let values: Vec<_> = rest.iter().map(|&it| (self.check_printed(it, is_choice), self.ast[it].span)).collect();
        // As in C, a format may leave out the arguments that only another choice has a place for.
        let mut arguments = Vec::new();
        let mut fewest_spare = values.len();
        for &(constant, literal) in &literals {
            let Ok(matching) = self.match_format(literal, &values) else { return self.invalid(span) };
            let text = self.add_text(&[&matching.rewritten, &literal.text[matching.copied..]].concat());
            self.body[constant].kind = ExprKind::Constant(Constant::Text(text));
            if matching.remaining.len() <= fewest_spare {
                (fewest_spare, arguments) = (matching.remaining.len(), matching.arguments);
            }
        }
        if fewest_spare > 0 {
            self.refuse_spare_argument(literals[0].1, rest[rest.len() - fewest_spare]);
            return self.invalid(span);
        }
        let ty = if matches!(sink, Sink::String) { Type::String } else { Type::INT };
        self.add(ExprKind::Print(Box::new(Print { sink, format, arguments })), ty, span)
    }

    fn is_format(&self, written: ast::ExprId) -> bool {
        self.is_choice_of(written, |kind| matches!(kind, ast::ExprKind::String(_)))
    }

    /// Adds each literal to `literals`, with the constant that awaits its text.
    fn check_choice_of_formats(&mut self, written: ast::ExprId, literals: &mut Vec<(ExprId, Format<'a>)>) -> ExprId {
        let ast::Expr { ref kind, span } = self.ast[self.ast.unparenthesized(written)];
        let &ast::ExprKind::Conditional { test, then, otherwise } = kind else {
            let constant = self.add(ExprKind::Error, Type::String, span);
            literals.extend(self.literal_format(written).map(|format| (constant, format)));
            return constant;
        };
        let test = self.check_condition(test);
        let [then, otherwise] = [then, otherwise].map(|it| with_room(|| self.check_choice_of_formats(it, literals)));
        self.add(ExprKind::Conditional { test, then, otherwise }, Type::String, span)
    }

    pub(super) fn literal_format(&self, written: ast::ExprId) -> Option<Format<'a>> {
        let ast::Expr { kind: ast::ExprKind::String(text), span } = &self.ast[self.ast.unparenthesized(written)] else {
            return None;
        };
        Some(Format { text: text.split(|&byte| byte == 0).next().unwrap_or_default(), literal: *span })
    }

    /// With a choice of formats an array is copied to a string, since each format would give it another precision.
    fn check_printed(&mut self, written: ast::ExprId, is_for_choice: bool) -> ExprId {
        let value = self.check_value(written);
        match self.is_text(self.type_of(value)) {
            true if is_for_choice => self.coerce(value, Type::String, self.ast[written].span),
            true => self.list_as_array(value),
            false => value,
        }
    }

    fn match_format<'m>(&mut self, format: Format<'m>, values: &'m [Argument]) -> Result<Matching<'m>, Reported> {
        let conversions = conversions(format.text);
        let stars =
            conversions.iter().flat_map(|it| &format.text[it.start..it.kind.start]).filter(|&&byte| byte == b'*');
        let mut matching = Matching {
            has_right_count: conversions.len() + stars.count() == values.len(),
            format,
            remaining: values.iter(),
            rewritten: Vec::new(),
            copied: 0,
            arguments: Vec::new(),
        };
        for conversion in &conversions {
            self.check_conversion(conversion, &mut matching)?;
        }
        Ok(matching)
    }

    pub(super) fn refuse_format(&mut self, written: ast::ExprId, help: &str) {
        let format = self.check_value(written);
        if self.type_of(format) != Type::Error {
            let error = Diagnostic::new(Code::BadFormat, self.ast[written].span, "a format must be a string literal");
            self.cx.report(error.help(help));
        }
    }

    pub(super) fn refuse_conversion(&mut self, format: Format, text: Range<usize>, help: &str) {
        let place = self.span_in_format(format, text.clone()).unwrap_or(format.literal);
        let message =
            format!("`{}` is not a conversion that Toy has", String::from_utf8_lossy(&format.text[text]).trim_end());
        self.cx.report(Diagnostic::new(Code::BadFormat, place, message).help(help));
    }

    pub(super) fn refuse_missing_argument(&mut self, format: Format, conversion: Range<usize>, text: &str) {
        let place = self.span_in_format(format, conversion).unwrap_or(format.literal);
        self.cx.error(Code::BadFormat, place, format!("there is no argument for `{text}`"));
    }

    pub(super) fn refuse_spare_argument(&mut self, format: Format, written: ast::ExprId) {
        let error =
            Diagnostic::new(Code::BadFormat, self.ast[written].span, "the format has no place for this argument");
        self.cx.report(error.also(format.literal, "the format"));
    }

    fn check_conversion(&mut self, conversion: &Conversion, matching: &mut Matching) -> Result<(), Reported> {
        let (Conversion { start, has_star_width, precision, kind }, format) = (conversion, matching.format);
        let text = String::from_utf8_lossy(&format.text[*start..kind.end]).into_owned();
        let Some(mut wants) = Wants::of_kind(&format.text[kind.clone()]) else {
            let help = "the usual ones are `%d`, `%ld`, `%f`, `%c` and `%s`; a percent sign is `%%`";
            self.refuse_conversion(format, *start..kind.end, help);
            return Err(Reported);
        };
        if *has_star_width {
            let width = self.check_format_argument(Wants::Int, "*", conversion, matching)?;
            matching.arguments.push(PrintArgument::Value(width));
        }
        let digits = &format.text[precision.clone()];
        let star_precision = if digits == b".*" {
            Some(self.check_format_argument(Wants::Int, "*", conversion, matching)?)
        } else {
            None
        };
        // A 64-bit integer prints its true value.
        if let (b"d" | b"i" | b"u", [(next, _), ..]) = (&format.text[kind.clone()], matching.remaining.as_slice())
            && let Some(number @ (Number::Long | Number::UnsignedLong)) = self.type_of(*next).number()
        {
            matching.replace(kind.clone(), kind_for(Type::Number(number)).as_bytes());
            wants = Wants::Long;
        }
        let value = self.check_format_argument(wants, &text, conversion, matching)?;
        if !self.type_of(value).is_array() {
            matching.arguments.extend(star_precision.into_iter().chain([value]).map(PrintArgument::Value));
            return Ok(());
        }
        // An array need not hold a 0, so `%s` becomes `%.*s`. A negative precision counts as none.
        let written = digits
            .get(1..)
            .map_or(-1, |digits| String::from_utf8_lossy(&[b"0", digits].concat()).parse().unwrap_or(i32::MAX));
        let limit = star_precision
            .unwrap_or_else(|| self.constant(Constant::Integer(written.into()), Type::INT, format.literal));
        matching.replace(precision.clone(), b".*");
        matching.arguments.push(PrintArgument::Characters { precision: limit, array: value });
        Ok(())
    }

    fn check_format_argument(
        &mut self,
        wants: Wants,
        text: &str,
        conversion: &Conversion,
        matching: &mut Matching,
    ) -> Result<ExprId, Reported> {
        let (format, whole) = (matching.format, conversion.start..conversion.kind.end);
        let Some(&(value, span)) = matching.remaining.next() else {
            self.refuse_missing_argument(format, whole, text);
            return Err(Reported);
        };
        let (ty, suits) = (self.type_of(value), Wants::of_type(self.type_of(value), &self.cx.program.types));
        if suits != Some(wants) && ty != Type::Error && !self.cx.diagnostics.is_full() {
            let message = format!("`{text}` takes {}, but this is `{}`", wants.description(), self.cx.type_name(ty));
            let mut error = Diagnostic::new(Code::BadFormat, span, message)
                .also(self.span_in_format(format, whole).unwrap_or(format.literal), "the conversion");
            let kind = self.span_in_format(format, conversion.kind.clone()).filter(|_| text != "*");
            if let Some((suits, kind)) = suits.zip(kind) {
                let (replacement, is_width_alone) = self.suitable_kind(kind, wants, suits, ty);
                let message = format!("use `%{replacement}`");
                // Otherwise the format may well be right, and the arguments wrong.
                error =
                    error.fix(message, kind, replacement).certain_only_if(is_width_alone && matching.has_right_count);
            } else if ty.is_aggregate() && suits.is_none() {
                error = error.help("`printf(value)`, with no format, prints any value");
            }
            self.cx.report(error);
        }
        Ok(self.promote(value))
    }

    /// The edit that makes a conversion suit its argument, and whether it changes only the width, as `%x` to `%lx` does.
    fn suitable_kind(&self, kind: Span, wants: Wants, suits: Wants, ty: Type) -> (String, bool) {
        let letter = self.cx.sources.slice(kind).trim_start_matches(['h', 'l', 'z', 'j', 't']);
        match (wants, suits) {
            (Wants::Int, Wants::Long) if letter != "c" => (format!("l{letter}"), true),
            (Wants::Long, Wants::Int) => (letter.into(), true),
            _ => (kind_for(ty).into(), false),
        }
    }

    /// Where part of a conversion was written. Escapes and joins shift it, so this goes by counting `%` signs.
    pub(super) fn span_in_format(&self, format: Format, part: Range<usize>) -> Option<Span> {
        let percent = format.text[..=part.start].iter().rposition(|&byte| byte == b'%')?;
        let earlier = format.text[..percent].iter().filter(|&&byte| byte == b'%').count();
        let source = self.cx.sources.slice(format.literal);
        let (found, _) = source.match_indices('%').nth(earlier)?;
        let start = format.literal.start + (found + part.start - percent) as u32;
        let is_as_written = source.as_bytes()[found..].starts_with(&format.text[percent..part.end]);
        (is_as_written && format.text[part.clone()].is_ascii()).then(|| Span::new(start, start + part.len() as u32))
    }
}
