//! The mistakes that people make in Kaleidoscope, for the search in `recovery`.

use super::Token;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};
use crate::syntax::recovery::{Dialect, Lexeme, Repair, Scene};

pub const KEYWORDS: &[&str] = &["def", "extern", "if", "then", "else", "for", "in", "var", "binary", "unary"];

#[rustfmt::skip]
pub const DIALECT: Dialect = Dialect {
    keywords: KEYWORDS,
    omissions: &[
        (")", 8), ("then", 9), ("in", 9), ("else", 9), ("", 10), (",", 11), ("(", 13), ("if", 16), ("def", 16),
        ("for", 17), ("var", 17),
    ],
    confusions: &[(";", ",")],
    idioms,
};

/// The first word that shows a text to be Kaleidoscope.
pub fn telltale(file: &SourceFile) -> Option<Span> {
    let is_foreign = |span: Span| matches!(file.slice(span), "{" | ":") && !file.text.contains("binary");
    let mut tokens = super::code_tokens(file);
    let (_, span) = tokens.find(|(token, _)| matches!(token, Token::Def | Token::Then | Token::In))?;
    tokens.all(|(_, span)| !is_foreign(span)).then_some(span)
}

fn idioms(scene: &Scene) -> Vec<Repair> {
    [missing_else, missing_start, foreign_comment, early_semicolon, braces, text, do_for_in]
        .iter()
        .filter_map(|idiom| idiom(scene))
        .collect()
}

/// The nearest `keyword` before the error, in the same item, that no `partner` has answered.
fn unanswered(scene: &Scene, keyword: &str, partner: &str) -> Option<usize> {
    let mut answers = 0;
    (0..scene.at).rev().take_while(|&at| !matches!(scene.text(at), ";" | "def")).find(|&at| {
        answers += i32::from(scene.text(at) == partner) - i32::from(scene.text(at) == keyword);
        answers < 0
    })
}

fn missing_else(scene: &Scene) -> Option<Repair> {
    let (keyword, gap) = (unanswered(scene, "if", "else")?, scene.gap_before(scene.at));
    let error = Diagnostic::new(Code::UnexpectedToken, scene.span(keyword), "this `if` has no `else`")
        .also(gap, "expected `else` here")
        .suggest("an `if` is an expression, so it needs a value either way", gap, " else 0");
    let starts_item = scene.is(scene.at, |next| next.indent == Some(0));
    Some(Repair::append_all(scene.at, &["else", ""], error).costing(if starts_item { 7 } else { 10 }))
}

/// `for i, i < n in`
fn missing_start(scene: &Scene) -> Option<Repair> {
    let error = Diagnostic::new(
        Code::UnexpectedToken,
        scene.gap_before(scene.at),
        "the counter of a `for` needs a first value",
    )
    .help("a loop reads `for i = 0, i < 10 in ..`");
    let end = (scene.at..scene.line_end(scene.at)).find(|&at| scene.text(at) == "in")?;
    (scene.text_before(scene.at, 2) == "for").then(|| Repair::known(scene.at - 2..end + 1, &[], error).costing(12))
}

/// `// like this`
fn foreign_comment(scene: &Scene) -> Option<Repair> {
    let is_comment = |&at: &usize| {
        scene.text(at) == "/" && scene.text(at + 1) == "/" && scene.span(at).end == scene.span(at + 1).start
    };
    let start = (scene.at.saturating_sub(1)..=scene.at).find(is_comment)?;
    let slashes = scene.span(start).to(scene.span(start + 1));
    let error = Diagnostic::new(Code::WrongLanguage, slashes, "a Kaleidoscope comment starts with `#`");
    Some(Repair::known(start..scene.line_end(start), &[], error.suggest("write `#`", slashes, "#")))
}

/// `if x then 1; else 2`
fn early_semicolon(scene: &Scene) -> Option<Repair> {
    let span = scene.span(scene.at);
    let error = Diagnostic::new(Code::UnexpectedToken, span, "this `;` ends the item before it is complete").suggest(
        "remove it",
        span,
        "",
    );
    let continues = matches!(scene.text(scene.at + 1), "then" | "else" | "in")
        || scene.is(scene.at + 1, |next: &Lexeme| next.indent.is_some_and(|indent| indent > 0));
    (scene.text(scene.at) == ";" && continues).then(|| Repair::known(scene.at..scene.at + 1, &[], error).costing(7))
}

/// `def f(x) { x + 1 }`. Any punctuation could be an operator, so the parser is stuck only after the `}`.
fn braces(scene: &Scene) -> Option<Repair> {
    let close = scene.at.checked_sub(1).filter(|&close| scene.text(close) == "}")?;
    let open = scene.open_brackets(close).next().filter(|&open| scene.text(open) == "{")?;
    let error = Diagnostic::new(Code::WrongLanguage, scene.span(open), "Kaleidoscope has no braces")
        .help("a body is one expression; `( )` groups");
    Some(Repair::known(open..scene.at, &[""], error))
}

/// `printd("hello")`
fn text(scene: &Scene) -> Option<Repair> {
    let is_quote = |&at: &usize| matches!(scene.text(at), "\"" | "'");
    let open = (scene.line_start(scene.at)..=scene.at).find(is_quote)?;
    let close = (open + 1..scene.line_end(open)).find(is_quote)?;
    let error = Diagnostic::new(
        Code::WrongLanguage,
        scene.span(open).to(scene.span(close)),
        "Kaleidoscope has no text, only numbers",
    )
    .help("`putchard(72)` prints the character with that code");
    Some(Repair::known(open..close + 1, &[""], error))
}

/// `for i = 0, i < n do`
fn do_for_in(scene: &Scene) -> Option<Repair> {
    let span = scene.span(scene.at);
    let error =
        Diagnostic::new(Code::UnexpectedToken, span, "expected `in`, found `do`").suggest("write `in`", span, "in");
    (scene.text(scene.at) == "do").then(|| Repair::known(scene.at..scene.at + 1, &["in"], error))
}
