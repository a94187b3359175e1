//! Repairs for slips and for rare C, where the general search would find an edit that parses but misleads.

use super::mistakes::error;
use super::semicolons::after_brackets;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::repair::{Context, Lexeme, Repair, lines_around};
use crate::syntax::vocabulary::Role;

pub const SLIPS: [fn(&Context) -> Option<Repair>; 10] = [
    half_conditional,
    colon_for_brace,
    wide_literal,
    digit_first,
    updated_declaration,
    split_operator,
    switch_without_value,
    switch_without_braces,
    type_before_parenthesis,
    floor_division,
];

/// `n ? 2`
fn half_conditional(context: &Context) -> Option<Repair> {
    let at = context.at;
    let mut answers = 0;
    let question = (context.statement_start(at.checked_sub(1)?)..at).rev().find(|&token| {
        answers += i32::from(context.text(token) == ":") - i32::from(context.text(token) == "?");
        answers < 0
    })?;
    let error = error(context.gap_before(at), "expected `:` and a second value")
        .also(context.span(question), "this chooses between two")
        .help("to do something only sometimes, use `if`");
    (question + 1 < at).then(|| Repair::append_all(at, &[":", ""], error).costing(13))
}

/// `if a > 1:` at the end of a line, as in Python.
fn colon_for_brace(context: &Context) -> Option<Repair> {
    let start = context.line_start(context.at.checked_sub(1)?);
    let colon = context.line_end(start) - 1;
    let keyword = start + usize::from([context.text(start), context.text(start + 1)] == ["else", "if"]);
    if context.text(colon) != ":" || !matches!(context.text(keyword), "if" | "while" | "for" | "else") {
        return None;
    }
    let error = error(context.span(colon), "a body goes in braces, not after a `:`")
        .help("write `if (a > 1) {`, and end the body with `}`; indentation means nothing");
    if keyword + 1 == colon || (context.text(keyword + 1) == "(" && after_brackets(context, keyword + 1) == colon) {
        return Some(Repair::known(colon..colon + 1, &[], error));
    }
    Some(Repair { range: keyword + 1..colon + 1, ..Repair::wrap(keyword + 1..colon, ["(", ")"], error) }.costing(1))
}

/// `L'x'` and `u8"text"`
fn wide_literal(context: &Context) -> Option<Repair> {
    let (prefix, at) = (context.at.checked_sub(1)?, context.at);
    let is_wide = matches!(context.text(prefix), "L" | "u" | "U" | "u8")
        && context.text(at).starts_with(['\'', '"'])
        && context.span(prefix).end == context.span(at).start;
    let error = Diagnostic::new(Code::UnexpectedToken, context.span(prefix), "Toy has no wide characters or strings")
        .suggest("text is UTF-8, so leave the prefix out", context.span(prefix), "");
    is_wide.then(|| Repair::known(prefix..at, &[], error))
}

/// `int 2nd`
fn digit_first(context: &Context) -> Option<Repair> {
    let (at, text) = (context.at, context.text(context.at));
    let follows_type = context.role(at.checked_sub(1)?) == Some(Role::Type) || context.text(at - 1) == "string";
    let is_name = text.starts_with(|first: char| first.is_ascii_digit()) && text.contains(char::is_alphabetic);
    let error = error(context.span(at), "a name cannot start with a digit");
    (follows_type && is_name).then(|| Repair::known(at..at + 1, &[""], error))
}

/// `int n += 1`
fn updated_declaration(context: &Context) -> Option<Repair> {
    let (at, operator) = (context.at, context.text(context.at));
    let follows_type = context.role(at.checked_sub(2)?) == Some(Role::Type) || context.text(at - 2) == "string";
    let error = error(context.span(at), format!("a new variable has no value for `{operator}` to change"))
        .help("give it its first value with `=`; one that exists already is changed without naming its type");
    (follows_type && matches!(operator, "+=" | "-=" | "*=" | "/=" | "%="))
        .then(|| Repair::known(at..at + 1, &["="], error))
}

/// `n ! = 2`
fn split_operator(context: &Context) -> Option<Repair> {
    const JOINED: [&str; 10] = ["!=", "==", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "||"];
    (context.at.saturating_sub(1)..=context.at).find_map(|first| {
        let halves = (context.text(first), context.text(first + 1));
        let meant = JOINED.into_iter().find(|joined| joined.split_at(1) == halves)?;
        let span = context.span_of(first..first + 2);
        let error = error(span, format!("`{meant}` is written without a space")).suggest("join the two", span, meant);
        (!context.is(first + 1, Lexeme::starts_line))
            .then(|| Repair::known(first..first + 2, &[meant], error).costing(6))
    })
}

/// `switch {`
fn switch_without_value(context: &Context) -> Option<Repair> {
    let at = context.at;
    let error = error(context.gap_before(at), "`switch` needs a value in parentheses")
        .help("write `switch (n) {`; to choose by conditions, use `if` and `else if`");
    (context.text_before(at, 1) == "switch" && context.text(at) == "{")
        .then(|| Repair::append_all(at, &["(", "", ")"], error))
}

/// `switch (n) case 1: ..`, which C allows.
fn switch_without_braces(context: &Context) -> Option<Repair> {
    let at = context.at;
    let close = at.checked_sub(1).filter(|&close| context.text(close) == ")" && context.open_braces == 0)?;
    let keyword = context.open_brackets(close).next()?.checked_sub(1).filter(|&it| context.text(it) == "switch")?;
    let indent = context.lexemes[context.line_start(keyword)].indent;
    let mut depth = 0;
    let ends_body = |&token: &usize| {
        let Lexeme { text, indent: own, .. } = context.lexemes[token];
        depth += i32::from(text == "{") - i32::from(text == "}");
        depth < 0 || (depth == 0 && own.is_some() && own <= indent && !matches!(text, "case" | "default" | "}"))
    };
    let end = (at + 1..context.lexemes.len()).find(ends_body).unwrap_or(context.lexemes.len());
    let error = Diagnostic::new(Code::UnexpectedToken, context.span(keyword), "Toy has no `switch` without braces")
        .help("put `{` and `}` around its cases");
    matches!(context.text(at), "case" | "default").then(|| Repair::wrap(at..end, ["{", "}"], error))
}

/// `int (x) = 3`, which C allows, and the cast `int(x)` of C++ and Python.
fn type_before_parenthesis(context: &Context) -> Option<Repair> {
    let is_type = |&at: &usize| context.role(at) == Some(Role::Type) && context.text(at + 1) == "(";
    let ty = (context.at.saturating_sub(2)..=context.at).find(is_type)?;
    let (name, end) = (context.text(ty), after_brackets(context, ty + 1));
    if !context.is(ty + 2, Lexeme::is_operand) {
        return None;
    }
    let is_declaration =
        (context.statement_start(ty)..ty).all(|at| matches!(context.role(at), Some(Role::Type | Role::Declaration)));
    if is_declaration && end == ty + 4 && context.text(end) != "}" {
        let span = context.span(ty).after().to(context.span(ty + 3));
        let error = Diagnostic::new(
            Code::UnexpectedToken,
            context.span_of(ty + 1..end),
            "Toy has no parentheses around a declared name",
        )
        .suggest("leave them out", span, format!(" {}", context.text(ty + 2)));
        return Some(Repair::omit(ty + 1..end, |at| at != ty + 2, error));
    }
    let error = error(context.span(ty), "a cast has its type in parentheses");
    let error = error.suggest(format!("write `({name})`"), context.span(ty), format!("({name})"));
    Some(Repair::wrap(ty..ty + 1, ["(", ")"], error).costing(if is_declaration { 12 } else { 4 }))
}

/// `printf(n // 2)`, where the comment takes the closing bracket with it.
fn floor_division(context: &Context) -> Option<Repair> {
    let open = *context.open_groups(context.at).first()?;
    let end = context.line_end(open);
    let gap = context.gap_before(end);
    let rest = context.file.slice(gap.to(lines_around(context.file, gap)));
    let comment = rest.trim_start().strip_prefix("//")?;
    let (opener, closer) = if context.text(open) == "(" { ("(", ")") } else { ("[", "]") };
    let start = gap.end + (rest.len() - comment.len()) as u32 - 2;
    let slashes = Span::new(start, start + 2);
    let error = Diagnostic::new(Code::UnclosedBracket, slashes, "`//` starts a comment, and does not divide")
        .also(context.span(open), "so this is never closed")
        .suggest("between integers, `/` drops the fraction", slashes, "/");
    (comment.matches(closer).count() > comment.matches(opener).count()).then(|| Repair::append(end, closer, error))
}
