//! What to write instead of the parts of C that Toy leaves out.

use super::Token;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};

fn missing(span: Span, feature: &str, instead: &str) -> Diagnostic {
    Diagnostic::new(Code::MissingCFeature, span, format!("Toy has no {feature}")).help(instead)
}

pub fn no_pointers(span: Span) -> Diagnostic {
    Diagnostic::new(Code::Pointer, span, "Toy has no pointers")
}

pub fn function_pointer(star: Span) -> Diagnostic {
    no_pointers(star)
        .help("only a parameter can be a function; to keep a choice of functions, store an enum and `switch` on it")
}

/// How Toy spells a type that other languages name.
pub fn own_spelling(name: &str) -> Option<&'static str> {
    Some(match name {
        "byte" => "unsigned char",
        "i32" | "integer" => "int",
        "uint" | "u32" => "unsigned",
        "i64" => "long",
        "u64" => "unsigned long",
        "boolean" => "bool",
        "str" => "string",
        _ => return None,
    })
}

pub fn address_of(ampersand: Span) -> Diagnostic {
    no_pointers(ampersand).suggest(
        "`&` can only start a whole argument; to give a place another name, write `int& n = place`",
        ampersand,
        "",
    )
}

pub fn dereference(star: Span) -> Diagnostic {
    no_pointers(star).suggest("a reference parameter (`int& n`) is used like any variable", star, "")
}

/// `2**10` parses as `2 * *10`. This is the error for the second operand, if that is what it is.
pub fn power(file: &SourceFile, operand: Span) -> Option<Diagnostic> {
    let base = file.slice(file.span().before().to(operand.before())).strip_suffix('*')?.trim_end_matches(' ');
    let follows_value = base.ends_with(|last: char| last.is_alphanumeric() || matches!(last, ')' | ']' | '_'));
    (follows_value && file.slice(operand).starts_with('*')).then(|| {
        Diagnostic::new(Code::Pointer, Span::new(operand.start - 1, operand.start + 1), "Toy has no `**`")
            .help("for a power, multiply, or call `pow(base, exponent)`, which gives a `double`")
    })
}

pub fn arrow(span: Span) -> Diagnostic {
    no_pointers(span).suggest("a field is reached with `.`, also through a reference (`Point& p`)", span, ".")
}

pub const LAMBDA_ADVICE: &str = "define a function above this, and pass its name; it can use the variables around it";

pub fn lambda(span: Span) -> Diagnostic {
    Diagnostic::new(Code::WrongLanguage, span, "Toy has no lambdas")
}

pub fn keyword(word: Token, span: Span) -> Diagnostic {
    match word {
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
