//! The `scanf` family. A format is read when compiling, and becomes calls of the functions in `std/scan.toy`.

use std::ops::Range;

use super::BodyChecker;
use super::format::Format;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::*;

/// One step of a format.
enum Directive {
    Space,
    Literal(Vec<u8>),
    Conversion(Conversion),
}

/// One `%*8lf`.
struct Conversion {
    text: Range<usize>,
    /// The length modifier and the letter.
    kind: Range<usize>,
    is_skipped: bool,
    width: Option<i64>,
    reads: Reads,
}

enum Reads {
    /// With a size in bytes and a base, which is 0 if a prefix decides it.
    Integer(u64, i64),
    /// `%n`, with a size in bytes.
    Count(u64),
    Floating(Number),
    Characters,
    /// A run of the bytes for which the text has a `1`.
    Run(Vec<u8>),
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'\x0b'
}

fn byte_set(has: impl Fn(u8) -> bool) -> Vec<u8> {
    (0..=u8::MAX).map(|byte| if has(byte) { b'1' } else { b'0' }).collect()
}

/// Fails with the range of a conversion that does not exist.
fn directives(format: &[u8]) -> Result<Vec<Directive>, Range<usize>> {
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(&byte) = format.get(next) {
        if format[next..].starts_with(b"%%") {
            found.extend([Directive::Space, Directive::Literal(b"%".into())]);
            next += 2;
        } else if byte == b'%' {
            let conversion = conversion_at(format, next)?;
            if matches!(format[conversion.kind.start], b's')
                || matches!(conversion.reads, Reads::Integer(..) | Reads::Floating(_))
            {
                found.push(Directive::Space);
            }
            next = conversion.text.end;
            found.push(Directive::Conversion(conversion));
        } else {
            match found.last_mut() {
                _ if is_space(byte) => found.push(Directive::Space),
                Some(Directive::Literal(text)) => text.push(byte),
                _ => found.push(Directive::Literal(vec![byte])),
            }
            next += 1;
        }
    }
    found.dedup_by(|second, first| matches!((first, second), (Directive::Space, Directive::Space)));
    Ok(found)
}

fn conversion_at(format: &[u8], start: usize) -> Result<Conversion, Range<usize>> {
    let skip = |from: usize, set: &[u8]| from + format[from..].iter().take_while(|byte| set.contains(byte)).count();
    let is_skipped = format.get(start + 1) == Some(&b'*');
    let digits = start + 1 + usize::from(is_skipped);
    let modifier = skip(digits, b"0123456789");
    let letter = skip(modifier, b"hlzjtL");
    let mut end = (letter + 1).min(format.len());
    let width =
        (digits < modifier).then(|| String::from_utf8_lossy(&format[digits..modifier]).parse().unwrap_or(i64::MAX));
    let size = match &format[modifier..letter] {
        b"hh" => Some(1),
        b"h" => Some(2),
        b"" => Some(4),
        b"l" | b"ll" | b"z" | b"j" | b"t" => Some(8),
        _ => None,
    };
    let reads = match (&format[modifier..end], size) {
        _ if width == Some(0) => return Err(start..end),
        ([.., b'd' | b'u'], Some(size)) => Reads::Integer(size, 10),
        ([.., b'i'], Some(size)) => Reads::Integer(size, 0),
        ([.., b'o'], Some(size)) => Reads::Integer(size, 8),
        ([.., b'x' | b'X'], Some(size)) => Reads::Integer(size, 16),
        ([.., b'n'], Some(size)) if modifier == start + 1 => Reads::Count(size),
        ([letter], _) if b"aefgAEFG".contains(letter) => Reads::Floating(Number::Float),
        ([b'l', letter], _) if b"aefgAEFG".contains(letter) => Reads::Floating(Number::Double),
        (b"c", _) => Reads::Characters,
        (b"s", _) => Reads::Run(byte_set(|byte| !is_space(byte))),
        (b"[", _) => {
            let (set, length) = bracketed_set(&format[end..]).ok_or(start..format.len())?;
            end += length;
            Reads::Run(set)
        }
        _ => return Err(start..end),
    };
    Ok(Conversion { text: start..end, kind: modifier..end, is_skipped, width, reads })
}

/// The set that `^a-z]` stands for, and how long that is. A `]` that comes first is a member.
fn bracketed_set(text: &[u8]) -> Option<(Vec<u8>, usize)> {
    let is_negated = text.first() == Some(&b'^');
    let first = usize::from(is_negated);
    let close = first + 1 + text.get(first + 1..)?.iter().position(|&byte| byte == b']')?;
    let (members, mut has) = (&text[first..close], [false; 256]);
    for (index, &member) in members.iter().enumerate() {
        match members.get(index.wrapping_sub(1)).zip(members.get(index + 1)) {
            Some((&low, &high)) if member == b'-' && low <= high => has[low.into()..=high.into()].fill(true),
            _ => has[usize::from(member)] = true,
        }
    }
    Some((byte_set(|byte| has[usize::from(byte)] != is_negated), close + 1))
}

impl Conversion {
    fn suits(&self, ty: Type, types: &Types) -> bool {
        let is_integer = |ty: Type, size| ty.integer().is_some_and(|it| it != Number::Bool && it.size() == size);
        let is_text = ty == Type::String || types.as_array(ty).is_some_and(|array| is_integer(array.element, 1));
        match self.reads {
            Reads::Integer(size, _) | Reads::Count(size) => is_integer(ty, size),
            Reads::Floating(number) => ty.number() == Some(number),
            Reads::Characters => is_text || (is_integer(ty, 1) && self.width.is_none_or(|width| width == 1)),
            Reads::Run(_) => is_text,
        }
    }

    fn description(&self) -> &'static str {
        match self.reads {
            Reads::Integer(8, _) | Reads::Count(8) => "a `long`",
            Reads::Integer(4, _) | Reads::Count(4) => "an `int`",
            Reads::Integer(2, _) | Reads::Count(2) => "a `short`",
            Reads::Floating(Number::Float) => "a `float`",
            Reads::Floating(_) => "a `double`",
            Reads::Characters if self.width.is_none() => "a `char`",
            Reads::Integer(..) | Reads::Count(_) => "a `char`",
            Reads::Characters | Reads::Run(_) => "a `char` array or a `string`",
        }
    }
}

/// The modifier and letter that read a value of some type.
fn kind_for(ty: Type, types: &Types) -> Option<&'static str> {
    Some(match ty.number() {
        None if types.element(ty) == Some(Type::CHAR) => "s",
        None | Some(Number::Bool) => return None,
        Some(Number::Char) => "c",
        Some(Number::Float) => "f",
        Some(Number::Double) => "lf",
        Some(number) => {
            let kinds = if number.is_signed_integer() { ["hhd", "hd", "d", "ld"] } else { ["hhu", "hu", "u", "lu"] };
            kinds[number.size().ilog2() as usize]
        }
    })
}

impl BodyChecker<'_> {
    /// `input` is a file or a string.
    pub(super) fn check_scan(
        &mut self,
        input: ExprId,
        format: ast::ExprId,
        rest: &[ast::ExprId],
        span: Span,
    ) -> ExprId {
        let places: Vec<_> = rest.iter().map(|&written| self.ast.without_address(written)).collect();
        let Some(format) = self.literal_format(format) else {
            self.refuse_format(format, "that is how it can be checked against the variables");
            return self.skip_arguments(&places, span);
        };
        let directives = match directives(format.text) {
            Ok(directives) => directives,
            Err(text) => {
                self.refuse_conversion(format, text, "the usual ones are `%d`, `%ld`, `%lf`, `%c`, `%s` and `%[^\\n]`");
                return self.skip_arguments(&places, span);
            }
        };
        let input_type = self.type_of(input);
        let mut arguments = vec![(input, FunctionParameter { ty: input_type, is_reference: false, is_const: false })];
        let mut remaining = places.iter();
        for directive in &directives {
            let Directive::Conversion(conversion @ Conversion { is_skipped: false, .. }) = directive else { continue };
            let Some(&written) = remaining.next() else {
                self.refuse_missing_argument(format, conversion.text.clone(), &format.part(conversion.text.clone()));
                return self.invalid(span);
            };
            let place = self.check_scanned_place(written, conversion, format);
            arguments.push((place, self.by_reference(self.type_of(place), false)));
        }
        if let spare @ [first, ..] = remaining.as_slice() {
            self.refuse_spare_argument(format, *first);
            return self.skip_arguments(spare, span);
        }
        self.call_made_up("scanf", arguments, Type::INT, span, |checker, parameters| {
            checker.write_scan(&directives, parameters, span)
        })
    }

    fn check_scanned_place(&mut self, written: ast::ExprId, conversion: &Conversion, format: Format) -> ExprId {
        let (place, span) = (self.check_expr(written), self.ast[written].span);
        let (found, place) = (self.type_of(place), self.list_as_array(place));
        let place = self.take_for_writing(place, span).unwrap_or_else(|error| self.refuse(*error));
        let (ty, types) = (self.type_of(place), &self.cx.program.types);
        if ty == Type::Error || conversion.suits(ty, types) {
            return place;
        }
        let (text, name) = (format.part(conversion.text.clone()), self.cx.type_name(found));
        let message = format!("`{text}` reads {}, but this is `{name}`", conversion.description());
        let error = Diagnostic::new(Code::BadFormat, span, message)
            .also(self.span_in_format(format, conversion.text.clone()).unwrap_or(format.literal), "the conversion");
        self.refuse(match kind_for(ty, types).zip(self.span_in_format(format, conversion.kind.clone())) {
            Some((kind, at)) if kind != format.part(conversion.kind.clone()) => {
                error.suggest(format!("use `%{kind}`"), at, kind)
            }
            _ => error,
        })
    }

    fn write_scan(&mut self, directives: &[Directive], parameters: &[ExprId], span: Span) -> ExprId {
        let (&input, places) = parameters.split_first().expect("the input comes first");
        let start = if self.type_of(input) == Type::FILE { "scan_file" } else { "scan_text" };
        let start = self.call_library(start, &[], vec![input], span);
        let ty = self.type_of(start);
        let scan = self.add_variable(span, ty, false);
        self.body[scan].changes = Changes::Freely;
        self.add_generated(StmtKind::Declare(scan, Some(start)), span);
        let mut places = places.iter().copied();
        for directive in directives {
            let scan = self.add(ExprKind::Local(scan), ty, span);
            let call = match directive {
                Directive::Space => self.call_library("scan_space", &[], vec![scan], span),
                Directive::Literal(text) => {
                    let text = self.string(text, span);
                    self.call_library("scan_literal", &[], vec![scan, text], span)
                }
                Directive::Conversion(conversion) => {
                    let place = if conversion.is_skipped { None } else { places.next() };
                    self.write_conversion(conversion, scan, place, span)
                }
            };
            self.add_generated(StmtKind::Evaluate(call), span);
        }
        let scan = self.add(ExprKind::Local(scan), ty, span);
        self.call_library("finish_scan", &[], vec![scan], span)
    }

    fn write_conversion(&mut self, conversion: &Conversion, scan: ExprId, place: Option<ExprId>, span: Span) -> ExprId {
        let is_run = !matches!(conversion.reads, Reads::Characters);
        let width = conversion.width.unwrap_or(if is_run { i64::MAX } else { 1 });
        let width = self.constant(Constant::Integer(width), Type::LONG, span);
        let ty = place.map(|place| self.type_of(place));
        let (mut name, mut rest) = match &conversion.reads {
            &Reads::Integer(_, base) => {
                let base = self.constant(Constant::Integer(base), Type::INT, span);
                (if ty.is_some() { "scan_integer" } else { "skip_integer" }, vec![width, base])
            }
            Reads::Count(_) => ("scan_count", Vec::new()),
            Reads::Floating(_) => (if ty.is_some() { "scan_floating" } else { "skip_floating" }, vec![width]),
            Reads::Characters if ty.is_some_and(|ty| ty.number().is_some()) => ("scan_character", Vec::new()),
            Reads::Characters => ("skip_text", vec![width, self.string(&byte_set(|_| true), span)]),
            Reads::Run(set) => ("skip_text", vec![width, self.string(set, span)]),
        };
        if ty == Some(Type::String) {
            name = "scan_into_string";
        } else if ty.is_some_and(Type::is_array) {
            name = "scan_into_array";
            rest.push(self.constant(Constant::Integer(is_run.into()), Type::BOOL, span));
        }
        let element = ty.filter(|&ty| ty != Type::String).map(|ty| self.cx.program.types.innermost(ty));
        self.call_library(name, element.as_slice(), [scan].into_iter().chain(place).chain(rest).collect(), span)
    }
}
