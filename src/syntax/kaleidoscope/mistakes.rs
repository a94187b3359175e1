//! The mistakes that people make in Kaleidoscope, for the search in `repair`.

use super::{PAIRS, Token};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};
use crate::syntax::repair::{Context, Dialect, Lexeme, Repair};

#[rustfmt::skip]
pub const DIALECT: Dialect = Dialect {
    omissions: &[
        (")", 8), ("then", 9), ("in", 9), ("else", 9), ("", 10), (",", 11), ("(", 13), ("if", 16), ("def", 16),
        ("for", 17), ("var", 17),
    ],
    confusions: &[(";", ",")],
    idioms,
};

/// The first word that shows a text to be Kaleidoscope.
pub fn distinctive_word(file: &SourceFile) -> Option<Span> {
    let is_foreign = |span: Span| matches!(file.slice(span), "{" | ":") && !file.text.contains("binary");
    let mut tokens = super::code_tokens(file);
    let (_, span) = tokens.find(|(token, _)| matches!(token, Token::Def | Token::Then | Token::In))?;
    tokens.all(|(_, span)| !is_foreign(span)).then_some(span)
}

fn idioms(context: &Context) -> Vec<Repair> {
    [missing_else, missing_start, foreign_comment, early_semicolon, braces, text, do_for_in, undeclared_operator]
        .iter()
        .filter_map(|idiom| idiom(context))
        .collect()
}

/// The nearest `keyword` before the error, in the same item, that no `partner` has answered.
fn unanswered(context: &Context, keyword: &str, partner: &str) -> Option<usize> {
    let mut answers = 0;
    (0..context.at).rev().take_while(|&at| !matches!(context.text(at), ";" | "def")).find(|&at| {
        answers += i32::from(context.text(at) == partner) - i32::from(context.text(at) == keyword);
        answers < 0
    })
}

fn missing_else(context: &Context) -> Option<Repair> {
    let (keyword, gap) = (unanswered(context, "if", "else")?, context.gap_before(context.at));
    let error = Diagnostic::new(Code::UnexpectedToken, context.span(keyword), "this `if` has no `else`")
        .also(gap, "expected `else` here")
        .suggest("an `if` is an expression, so it needs a value either way", gap, " else 0");
    let starts_item = context.is(context.at, |next| next.indent == Some(0));
    Some(Repair::append_all(context.at, &["else", ""], error).costing(if starts_item { 7 } else { 10 }))
}

/// `for i, i < n in`
fn missing_start(context: &Context) -> Option<Repair> {
    let error = Diagnostic::new(
        Code::UnexpectedToken,
        context.gap_before(context.at),
        "the counter of a `for` needs a first value",
    )
    .help("a loop reads `for i = 0, i < 10 in ..`");
    let end = (context.at..context.line_end(context.at)).find(|&at| context.text(at) == "in")?;
    (context.text_before(context.at, 2) == "for")
        .then(|| Repair::known(context.at - 2..end + 1, &[], error).costing(12))
}

/// `// like this`
fn foreign_comment(context: &Context) -> Option<Repair> {
    let is_comment = |&at: &usize| {
        context.text(at) == "/" && context.text(at + 1) == "/" && context.span(at).end == context.span(at + 1).start
    };
    let start = (context.at.saturating_sub(1)..=context.at).find(is_comment)?;
    let slashes = context.span(start).to(context.span(start + 1));
    let error = Diagnostic::new(Code::WrongLanguage, slashes, "a Kaleidoscope comment starts with `#`");
    Some(Repair::known(start..context.line_end(start), &[], error.suggest("write `#`", slashes, "#")))
}

/// `if x then 1; else 2`
fn early_semicolon(context: &Context) -> Option<Repair> {
    let span = context.span(context.at);
    let error = Diagnostic::new(Code::UnexpectedToken, span, "this `;` ends the item before it is complete").suggest(
        "remove it",
        span,
        "",
    );
    let continues = matches!(context.text(context.at + 1), "then" | "else" | "in")
        || context.is(context.at + 1, |next: &Lexeme| next.indent.is_some_and(|indent| indent > 0));
    (context.text(context.at) == ";" && continues)
        .then(|| Repair::known(context.at..context.at + 1, &[], error).costing(7))
}

/// `def f(x) { x + 1 }`. Any punctuation could be an operator, so the parser is stuck only after the `}`.
fn braces(context: &Context) -> Option<Repair> {
    let close = context.at.checked_sub(1).filter(|&close| context.text(close) == "}")?;
    let open = context.open_brackets(close).next().filter(|&open| context.text(open) == "{")?;
    let error = Diagnostic::new(Code::WrongLanguage, context.span(open), "Kaleidoscope has no braces")
        .help("a body is one expression; `( )` groups");
    Some(Repair::known(open..context.at, &[""], error))
}

/// `printd("hello")`
fn text(context: &Context) -> Option<Repair> {
    let is_quote = |&at: &usize| matches!(context.text(at), "\"" | "'");
    let open = (context.line_start(context.at)..=context.at).find(is_quote)?;
    let close = (open + 1..context.line_end(open)).find(is_quote)?;
    let error = Diagnostic::new(
        Code::WrongLanguage,
        context.span(open).to(context.span(close)),
        "Kaleidoscope has no text, only numbers",
    )
    .help("`putchard(72)` prints the character with that code");
    Some(Repair::known(open..close + 1, &[""], error))
}

/// `for i = 0, i < n do`
fn do_for_in(context: &Context) -> Option<Repair> {
    let span = context.span(context.at);
    let error =
        Diagnostic::new(Code::UnexpectedToken, span, "expected `in`, found `do`").suggest("write `in`", span, "in");
    (context.text(context.at) == "do").then(|| Repair::known(context.at..context.at + 1, &["in"], error))
}

/// `if n > 9 | n < 0 then`. Outside brackets and conditions, the operator starts a new item, and the checker reports it.
fn undeclared_operator(context: &Context) -> Option<Repair> {
    let (at, text) = (context.at, context.text(context.at));
    let is_operator = |lexeme: &Lexeme| lexeme.token == crate::syntax::Token::Kaleidoscope(Token::Operator);
    let follows_value = context.is(at.checked_sub(1)?, Lexeme::is_operand) || context.text(at - 1) == ")";
    let is_declared = || context.lexemes.windows(2).any(|pair| pair[0].text == "binary" && pair[1].text == text);
    if !follows_value || !context.is(at, is_operator) || "=<>+-*/{}[]'\"".contains(text) || is_declared() {
        return None;
    }
    // The operator and its operand are left out, since no token can stand for an operator.
    let operand = (at..context.line_end(at)).find(|&next| !context.is(next, is_operator)).unwrap_or(at);
    let mut end = operand + usize::from(context.is(operand, Lexeme::is_operand));
    if context.text(end) == "(" {
        end = context.argument_end(end + 1);
        while context.text(end) == "," {
            end = context.argument_end(end + 1);
        }
        end += 1;
    }
    let error = Diagnostic { code: Code::UnexpectedToken, ..unknown_operator(context.file, context.span(at)) };
    (end > operand && end <= context.lexemes.len()).then(|| Repair::known(at..end, &[], error).costing(6))
}

/// Until it is declared, an operator such as `<=` is read as two.
pub fn unknown_operator(file: &SourceFile, span: Span) -> Diagnostic {
    let (op, at) = (file.slice(span), file.range_of(span).start);
    let is_written = |pair: &&str| [at.saturating_sub(1), at].iter().any(|&at| file.text.get(at..at + 2) == Some(pair));
    let (message, help) = match PAIRS.into_iter().find(is_written) {
        Some(pair) => (format!("there is no operator `{pair}`"), format!("`def binary{pair} 9 (a b) ..`")),
        None if "=<>+*/".contains(op) => {
            return Diagnostic::new(Code::UnknownName, span, format!("`{op}` needs a value on its left"));
        }
        None => (
            format!("`{op}` is not an operator that can stand here"),
            format!("`def unary{op}(a) ..` or `def binary{op} 30 (a b) ..`"),
        ),
    };
    Diagnostic::new(Code::UnknownName, span, message)
        .help(format!("only `= < > + - * /` are built in; define any other first, with {help}"))
}
