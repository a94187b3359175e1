//! What to write instead of the parts of C that Toy leaves out.

use logos::Logos;

use super::{Token, literal};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};
use crate::syntax::ast::{ExprKind, Primitive};

fn missing(span: Span, feature: &str, instead: &str) -> Diagnostic {
    Diagnostic::new(Code::MissingCFeature, span, format!("Toy has no {feature}")).help(instead)
}

fn no_pointers(span: Span) -> Diagnostic {
    Diagnostic::new(Code::Pointer, span, "Toy has no pointers")
}

pub fn pointer_type(span: Span) -> Diagnostic {
    no_pointers(span)
        .help("take one value by reference (`int& n`), several as an array (`int a[]`), and text as a `string`")
}

/// `char *name`, and `char **argv` or `char *argv[]`.
pub fn text_pointer(file: &SourceFile, specifiers: Span, stars: Span) -> Diagnostic {
    let rest = file.slice(Span::new(stars.end, file.span().end));
    if file.slice(stars).matches('*').count() > 1 || rest.trim_start().starts_with("argv") {
        return no_pointers(stars)
            .help("a list of texts is a `string` array; the program's arguments are `int main(string args[])`");
    }
    let replacement =
        if rest.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') { "string " } else { "string" };
    no_pointers(stars).suggest("text is a `string`, or a `char` array if it changes", specifiers.to(stars), replacement)
}

pub fn function_pointer(star: Span) -> Diagnostic {
    no_pointers(star).help("to choose a function at run time, pass an enum and `switch` on it")
}

/// `(Colour)x`
pub fn named_cast(name: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::new(Code::MissingCFeature, span, "only a built-in type can stand alone in a cast");
    match own_spelling(name) {
        Some(ty) => error.suggest(format!("write `({ty})`"), span, format!("({ty})")),
        None => error.help(format!("for an enum write `(enum {name})`, or nothing; to multiply, write `*`")),
    }
}

/// How Toy spells a type that C's headers or other languages name.
pub fn own_spelling(name: &str) -> Option<&'static str> {
    Some(match name {
        "int8_t" => "char",
        "uint8_t" | "byte" => "unsigned char",
        "int16_t" => "short",
        "uint16_t" => "unsigned short",
        "int32_t" | "i32" | "integer" => "int",
        "uint32_t" | "uint" | "u32" => "unsigned",
        "int64_t" | "ssize_t" | "ptrdiff_t" | "intptr_t" | "time_t" | "clock_t" | "i64" => "long",
        "size_t" | "uint64_t" | "uintptr_t" | "u64" => "unsigned long",
        "boolean" => "bool",
        "str" => "string",
        _ => return None,
    })
}

pub fn address_of(ampersand: Span) -> Diagnostic {
    no_pointers(ampersand).suggest("a reference parameter (`int& n`) takes the variable itself", ampersand, "")
}

pub fn dereference(star: Span) -> Diagnostic {
    no_pointers(star).suggest("a reference parameter (`int& n`) is used like any variable", star, "")
}

pub fn arrow(span: Span) -> Diagnostic {
    no_pointers(span).suggest("a field is reached with `.`, also through a reference", span, ".")
}

pub fn keyword(word: Token, span: Span) -> Diagnostic {
    match word {
        Token::Typedef => {
            missing(span, "`typedef`", "a struct or enum goes by its own name: `struct Point { .. }`, then `Point p`")
        }
        Token::Union => {
            missing(span, "unions", "use a struct, with an enum field that says which of the others is in use")
        }
        Token::Volatile => missing(span, "`volatile`", "leave it out"),
        _ => missing(span, "`goto` or labels", "use a loop with `break` or `continue`, or `return` from a function"),
    }
}

pub fn bit_field(span: Span) -> Diagnostic {
    missing(span, "bit-fields", "use a `bool` or a small integer, or pack the bits with `<<` and `&`")
}

pub fn compound_literal(span: Span) -> Diagnostic {
    missing(span, "compound literals", "a struct's name builds one: `Point(3, 4)`")
}

pub fn index_designator(span: Span) -> Diagnostic {
    missing(span, "`[i] =` designators", "list the elements in order, or assign this one afterwards")
}

/// For a whole line that starts with `#`.
pub fn directive(file: &SourceFile, span: Span) -> Diagnostic {
    let refusal = Diagnostic::new(Code::Preprocessor, span, "Toy has no preprocessor");
    let words = file.slice(span)[1..].trim();
    let (word, rest) = words.split_at(words.find(|letter: char| !letter.is_alphabetic()).unwrap_or(words.len()));
    match (word, rest.trim()) {
        ("include", header) if header.starts_with('<') => {
            refusal.fix("remove this line: the usual C functions are built in", whole_line(file, span), "")
        }
        ("include", header) => {
            refusal.suggest("use `import`", span, format!("import {}", header.replace(".h\"", ".toy\"")))
        }
        ("define", definition) => match constant_for(definition) {
            Some(constant) => refusal.fix("use a constant", span, constant),
            None => refusal.help("use a `const` for a value, and a function for a macro"),
        },
        ("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" | "undef" | "pragma" | "error", _) => {
            refusal.help("use `if` for a choice; a file needs no guard, since it is imported only once")
        }
        _ => refusal.suggest("a comment starts with `//`", Span::new(span.start, span.start + 1), "//"),
    }
}

/// A directive with its line end, if it has the line to itself.
fn whole_line(file: &SourceFile, span: Span) -> Span {
    let range = file.range_of(span);
    let before = file.text[..range.start].trim_end_matches([' ', '\t']);
    let line_end = file.text[range.end..].find('\n').map_or(0, |at| at + 1);
    if before.is_empty() || before.ends_with('\n') { file.span_of(before.len()..range.end + line_end) } else { span }
}

/// The declaration that does the job of `#define NAME literal`, with any comment that follows it.
fn constant_for(definition: &str) -> Option<String> {
    let mut tokens: Vec<_> =
        Token::lexer(definition).spanned().map(|(token, range)| Some((token.ok()?, range))).collect::<Option<_>>()?;
    while tokens.pop_if(|(token, _)| *token == Token::Comment).is_some() {}
    let [(Token::Name, name), value @ ..] = &tokens[..] else { return None };
    let (start, end) = (value.first()?.1.start, value.last()?.1.end);
    let kinds: Vec<_> = value.iter().map(|(token, _)| *token).collect();
    let (_, literal) = value.get(literal_position(&kinds).filter(|_| start > name.end)?)?;
    let ty = type_of_literal(&definition[literal.clone()])?;
    Some(format!("const {ty} {} = {};{}", &definition[name.clone()], &definition[start..end], &definition[end..]))
}

/// Where the literal is, if these tokens are just one, perhaps with a sign and in parentheses.
fn literal_position(tokens: &[Token]) -> Option<usize> {
    use Token::*;
    let opened = tokens.iter().take_while(|token| **token == OpenParen).count();
    let closed = tokens.iter().rev().take_while(|token| **token == CloseParen).count();
    match tokens.get(opened..tokens.len() - closed).filter(|_| opened == closed)? {
        [Number | Character | String | True | False] => Some(opened),
        [Plus | Minus, Number] => Some(opened + 1),
        _ => None,
    }
}

fn type_of_literal(text: &str) -> Option<&'static str> {
    Some(match text.as_bytes()[0] {
        b'"' => "string",
        b'\'' => "char",
        b't' | b'f' => "bool",
        _ => match literal::number(text, Span::default()).ok()? {
            ExprKind::Integer(literal) => match literal.ty() {
                Primitive::Int => "int",
                Primitive::UnsignedInt => "unsigned",
                Primitive::Long => "long",
                _ => "unsigned long",
            },
            ExprKind::Float(_) => "float",
            _ => "double",
        },
    })
}
