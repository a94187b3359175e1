//! What to write instead of the parts of C that Toy leaves out.

use super::Token;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};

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
    no_pointers(star)
        .help("only a parameter can be a function; to keep a choice of functions, store an enum and `switch` on it")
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
