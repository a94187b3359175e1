//! The values of number, character and string literals.

use logos::Logos;

use super::Token;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{ExprKind, IntegerLiteral, Primitive};

type Decoded<T> = Result<T, Box<Diagnostic>>;

fn bad(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::BadLiteral, span, message)
}

/// How the type of a literal is spelt. `None` unless the text is exactly one valid literal.
pub fn type_of(text: &str) -> Option<&'static str> {
    let (mut lexer, span) = (Token::lexer(text), Span::new(0, text.len() as u32));
    let token = lexer.next()?.ok().filter(|_| lexer.remainder().is_empty())?;
    match token {
        Token::True | Token::False => Some("bool"),
        Token::String => unescape(text, span).is_ok().then_some("string"),
        Token::Character => character(text, span).is_ok().then_some("char"),
        Token::Number => Some(match number(text, span).ok()? {
            ExprKind::Integer(literal) => match literal.ty() {
                Primitive::Int => "int",
                Primitive::UnsignedInt => "unsigned",
                Primitive::Long => "long",
                _ => "unsigned long",
            },
            ExprKind::Float(_) => "float",
            _ => "double",
        }),
        _ => None,
    }
}

pub fn number(text: &str, span: Span) -> Decoded<ExprKind> {
    // Nearly every literal is a plain decimal.
    if !text.starts_with('0')
        && let Ok(value) = text.parse()
    {
        return Ok(ExprKind::Integer(IntegerLiteral { value, is_decimal: true, is_unsigned: false, is_long: false }));
    }
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', _, ..] => (8, text),
        _ => (10, text),
    };
    let exponent = if radix == 16 { b'p' } else { b'e' };
    if digits.bytes().any(|byte| byte == b'.' || byte.to_ascii_lowercase() == exponent) {
        floating(text, radix, span)
    } else {
        integer(digits, radix, span).map(ExprKind::Integer)
    }
}

fn integer(text: &str, radix: u32, span: Span) -> Decoded<IntegerLiteral> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = &text[digits.len()..];
    let length = suffix.strip_prefix(['u', 'U']).or(suffix.strip_suffix(['u', 'U'])).unwrap_or(suffix);
    if !matches!(length, "" | "l" | "L" | "ll" | "LL") {
        return Err(bad(span, format!("`{suffix}` is not a suffix for an integer")).into());
    }
    let (is_unsigned, is_long) = (length != suffix, !length.is_empty());
    match u64::from_str_radix(digits, radix) {
        Ok(value) => Ok(IntegerLiteral { value, is_decimal: radix == 10, is_unsigned, is_long }),
        Err(_) => Err(why_not_an_integer(digits, radix, span).into()),
    }
}

fn why_not_an_integer(digits: &str, radix: u32, span: Span) -> Diagnostic {
    match digits.chars().find(|digit| !digit.is_digit(radix)) {
        None if digits.is_empty() => bad(span, "this number has no digits"),
        None => bad(span, "this integer is too big for any type").help(format!("the largest is {}", u64::MAX)),
        Some(digit @ ('8' | '9')) if radix == 8 => bad(span, format!("`{digit}` is not an octal digit"))
            .label("a leading 0 makes a number octal")
            .suggest("leave out the 0", span, digits.trim_start_matches('0')),
        Some(other) => bad(span, format!("`{other}` cannot be part of this number")),
    }
}

/// A `float` is rounded once, straight from the text, and never by way of a `double`.
fn floating(text: &str, radix: u32, span: Span) -> Decoded<ExprKind> {
    let single = text.strip_suffix(['f', 'F']);
    let value = match (radix, single) {
        (16, Some(text)) => {
            hexadecimal(text, f32::MANTISSA_DIGITS, f32::MIN_EXP).map(|value| ExprKind::Float(value as f32))
        }
        (16, None) => hexadecimal(text, f64::MANTISSA_DIGITS, f64::MIN_EXP).map(ExprKind::Double),
        (_, Some(text)) => text.parse().ok().map(ExprKind::Float),
        (_, None) => text.parse().ok().map(ExprKind::Double),
    };
    value.ok_or_else(|| {
        let malformed = bad(span, format!("`{text}` is not a well-formed number"));
        match text.strip_suffix(['l', 'L']) {
            Some(double) => malformed.suggest("Toy has no `long double`: leave out the `L`", span, double),
            None => malformed,
        }
        .into()
    })
}

/// `0x1.8p-1`. It is rounded once, to a type with so many bits of precision and that least exponent.
fn hexadecimal(text: &str, precision: u32, least_exponent: i32) -> Option<f64> {
    let (digits, exponent) = text[2..].split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = None;
    for digit in whole.chars().chain(fraction.chars()) {
        let (so_far, digit) = (mantissa.unwrap_or(0u128), u128::from(digit.to_digit(16)?));
        let is_full = so_far >> 120 != 0;
        exponent += if is_full { 4 } else { 0 };
        mantissa = Some(if is_full { so_far | u128::from(digit != 0) } else { so_far << 4 | digit });
    }
    let mut mantissa = mantissa?;
    let surplus = i64::from(u128::BITS - mantissa.leading_zeros()).max(i64::from(least_exponent) - exponent);
    let dropped = (surplus - i64::from(precision)).clamp(0, 126);
    if dropped > 0 {
        // Adding just under a half, and the lowest bit that is kept, rounds a tie to even.
        mantissa = (mantissa + (1 << (dropped - 1)) - 1 + (mantissa >> dropped & 1)) >> dropped;
        exponent += dropped;
    }
    // In three steps, because the whole power of two may be out of range when the result is not.
    let exponent = exponent.clamp(-3000, 3000) as i32;
    let third = 2f64.powi(exponent / 3);
    Some(mantissa as f64 * third * third * 2f64.powi(exponent - exponent / 3 * 2))
}

pub fn character(text: &str, span: Span) -> Decoded<ExprKind> {
    let inner = &text[1..text.len() - 1];
    match unescape(text, span)?[..] {
        [byte] => Ok(ExprKind::Character(byte)),
        [] => Err(bad(span, "a character literal cannot be empty").help("the zero character is '\\0'").into()),
        _ => Err(bad(span, "a character literal holds exactly one byte")
            .suggest("for text, use double quotes", span, format!("\"{inner}\""))
            .into()),
    }
}

/// The bytes between the quotes of `text`.
pub fn unescape(text: &str, span: Span) -> Decoded<Vec<u8>> {
    let mut rest = &text[1..text.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let Some(length) = escape(escaped, &mut bytes) else {
            let start = span.end - (escaped.len() + "\\\"".len()) as u32;
            let end = start + 1 + escaped.chars().next().map_or(0, char::len_utf8) as u32;
            let error = bad(Span::new(start, end), "this is not a valid escape");
            return Err(error.help("a backslash itself is written `\\\\`").into());
        };
        rest = &escaped[length..];
    }
    bytes.extend(rest.as_bytes());
    Ok(bytes)
}

/// Decodes the escape that `text` starts with, after its backslash, and gives its length.
fn escape(text: &str, bytes: &mut Vec<u8>) -> Option<usize> {
    let digits = |from: usize, most: usize, radix: u32| {
        let count = text[from..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        Some((u32::from_str_radix(&text[from..from + count], radix).ok()?, from + count))
    };
    let (value, length) = match text.bytes().next()? {
        b'0'..=b'7' => digits(0, 3, 8)?,
        b'x' => digits(1, usize::MAX, 16)?,
        letter @ (b'u' | b'U') => {
            let count = if letter == b'u' { 4 } else { 8 };
            let (point, length) = digits(1, count, 16).filter(|&(_, length)| length == count + 1)?;
            bytes.extend(char::from_u32(point)?.encode_utf8(&mut [0; 4]).as_bytes());
            return Some(length);
        }
        // A backslash at the end of a line joins it to the next.
        b'\n' => return Some(1),
        b'\r' => return Some(2),
        letter => {
            let index = b"abefnrtv\\'\"?".iter().position(|&known| known == letter)?;
            (b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?"[index].into(), 1)
        }
    };
    bytes.push(u8::try_from(value).ok()?);
    Some(length)
}
