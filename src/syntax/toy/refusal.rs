//! What to write instead of the parts of C that Toy leaves out.

use super::Token;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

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
pub fn directive(line: &str, span: Span) -> Diagnostic {
    let refusal = Diagnostic::new(Code::Preprocessor, span, "Toy has no preprocessor");
    let words = line[1..].trim();
    if let Some(header) = words.strip_prefix("include").map(str::trim) {
        return match header.starts_with('<') {
            true => refusal.fix("remove this line: the usual C functions are built in", span, ""),
            false => refusal.suggest("use `import`", span, format!("import {header}")),
        };
    }
    match words.strip_prefix("define").and_then(constant_for) {
        Some(constant) => refusal.fix(format!("use a constant: `{constant}`"), span, constant),
        None => refusal.help("use a `const` for a value, a function for a macro, and `if` for a choice"),
    }
}

/// The declaration that does the job of `#define NAME literal`.
fn constant_for(definition: &str) -> Option<String> {
    let (name, value) = definition.trim().split_once([' ', '\t'])?;
    let value = value.trim();
    let digits = value.trim_start_matches('-');
    let ty = match () {
        _ if name.contains('(') => return None,
        _ if digits.parse::<i32>().is_ok() => "int",
        _ if digits.parse::<i64>().is_ok() => "long",
        _ if digits.parse::<f64>().is_ok() => "double",
        _ if value.starts_with('"') && value.ends_with('"') => "string",
        _ => return None,
    };
    Some(format!("const {ty} {name} = {value};"))
}
