//! Two statements on one line, and whether a `;` between them is the only thing that could have been meant.
//!
//! ```text
//! a = 3 b = 4             certain
//! side = r sqrt(2)        a guess: a `*` may be missing
//! if (a) b = 1 c = 2      a guess: braces may be missing
//! ```

use super::mistakes::{enclosing_group, has_effect};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::repair::{Context, Lexeme, Repair};
use crate::syntax::vocabulary::{Class, OpenBrackets, Role, is_builtin_type};

/// The built-ins that are called for what they do, and not for a value.
const PROCEDURES: [&str; 10] =
    ["printf", "eprintf", "snprintf", "puts", "putchar", "strcpy", "swap", "srand", "assert", "exit"];

pub fn missing_semicolon(context: &Context) -> Option<Repair> {
    let (at, next) = (context.at, context.lexemes.get(context.at).filter(|next| !next.starts_line())?);
    let start = context.statement_start(at.checked_sub(1)?);
    let can_end = context.is(at - 1, Lexeme::is_operand)
        || context.role(at - 1) == Some(Role::Jump)
        || matches!(context.text(at - 1), ")" | "]" | "}" | "++" | "--");
    if !can_end || next.text == "else" || !look_like_statements(context, start) || enclosing_group(context).is_some() {
        return None;
    }
    let gap = context.gap_before(at);
    let error = Diagnostic::new(Code::MissingSemicolon, gap, "two statements on one line need a `;` between them")
        .also(next.span, "the next one starts here")
        .fix("add the `;`", gap, ";")
        .certain_only_if(first_must_end(context, start) && second_must_start(context, start));
    Some(Repair::append(at, ";", error).costing(6))
}

/// Whether the tokens from `start` to the error, and those after it, could each be a statement.
fn look_like_statements(context: &Context, start: usize) -> bool {
    let (at, end) = (context.at, context.statement_end(context.at));
    let is_whole = has_effect(context, start..at) || context.text(at - 1) == "}" || jumps(context, start);
    let is_declaration = start + 1 < at && starts_with_keyword_or_type(context, start);
    if starts_with_keyword_or_type(context, at) {
        is_whole || is_declaration
    } else if context.is(at, Lexeme::is_name) && has_effect(context, at + 1..end) {
        // In `int total count = 0`, a `,` is as likely.
        is_whole || (is_declaration && is_named_before(context, start))
    } else {
        is_whole && context.is(at, Lexeme::is_operand) && context.text(end) == "}"
    }
}

fn starts_with_keyword_or_type(context: &Context, at: usize) -> bool {
    (context.role(at).is_some() && !context.is(at, Lexeme::is_operand)) || are_two_names(context, at)
}

fn are_two_names(context: &Context, at: usize) -> bool {
    context.is(at, Lexeme::is_name) && context.is(at + 1, |name| name.is_name() && !name.starts_line())
}

fn jumps(context: &Context, start: usize) -> bool {
    (start..context.at).any(|at| context.role(at) == Some(Role::Jump))
}

fn is_named_before(context: &Context, start: usize) -> bool {
    (start..context.at).any(|at| context.text(at) == context.text(context.at))
}

/// Whether the first statement is complete, and ending it puts the second where it must belong.
fn first_must_end(context: &Context, start: usize) -> bool {
    let at = context.at;
    // The token before the `(` that a `)` closes.
    let before_parentheses = |close: usize| {
        if context.text(close) == ")" { context.open_brackets(close).next()?.checked_sub(1) } else { None }
    };
    let is_function_header = before_parentheses(at - 1).is_some_and(|name| {
        name > 0 && (context.role(name - 1) == Some(Role::Type) || are_two_names(context, name - 1))
    });
    let is_unfinished = context.text(at - 1) == "return" || matches!(context.text_before(at, 2), "struct" | "enum");
    // In `repeat(i, n) total += i`, what looks like a call may be a macro or a keyword of another language.
    let is_unknown_call = context.is(start, Lexeme::is_name)
        && context.text(start + 1) == "("
        && !PROCEDURES.contains(&context.text(start))
        && !follows(context, context.text(start), |word| is_builtin_type(context.file.syntax, word));
    let is_body = (start.saturating_sub(1)..at).any(|token| {
        matches!(context.text(token), "else" | "do")
            || before_parentheses(token).is_some_and(|keyword| context.role(keyword) == Some(Role::Control))
    });
    // After a jump the second would be dead code, unless the jump is conditional. After any other body without
    // braces, it may have been meant as more of that body.
    let has_one_place = matches!(context.text(at), "case" | "default") || is_body == jumps(context, start);
    !is_function_header && !is_unfinished && !is_unknown_call && has_one_place
}

/// Whether the tokens at the error could not be the rest of the first statement, with an operator or a `,` missing.
fn second_must_start(context: &Context, start: usize) -> bool {
    let (at, word) = (context.at, context.text(context.at));
    match context.role(at) {
        Some(Role::Operand) => return false,
        // `n++ while (n < 3);` lacks a `do`, and Perl has `n = 1 if (ready)`.
        Some(Role::Control) => {
            let body = after_brackets(context, at + 1);
            return context.text(body) == "{" || context.is(body, |first| !first.starts_line() && first.text != ";");
        }
        Some(_) => return true,
        None if are_two_names(context, at) => {
            return word == "string" || follows(context, word, |before| matches!(before, "struct" | "enum"));
        }
        None => {}
    }
    let is_procedure_call = |name: usize| {
        let word = context.text(name);
        context.text(name + 1) == "("
            && (PROCEDURES.contains(&word) || follows(context, word, |before| before == "void"))
    };
    let follows_procedure = || is_procedure_call(start) && after_brackets(context, start + 1) == at;
    let mut operator = at + 1;
    while matches!(context.text(operator), "." | "[") {
        operator = if context.text(operator) == "." { operator + 2 } else { after_brackets(context, operator) };
    }
    match context.text(operator) {
        "(" => is_procedure_call(at) || follows_procedure(),
        "++" | "--" => {
            let follows_constant = context.is(at - 1, |last| last.is_operand() && !last.is_name());
            let is_alone = context.statement_end(at) == operator + 1;
            is_alone && (follows_constant || matches!(context.text(at - 1), "++" | "--") || follows_procedure())
        }
        // `int a = 1 b = 2` may declare `b`.
        "=" => {
            let is_declaration = matches!(context.role(start), Some(Role::Type | Role::Declaration))
                || are_two_names(context, start)
                || context.text(at - 1) == "}";
            !is_declaration || is_named_before(context, start)
        }
        "==" | "!=" | "<=" | ">=" => false,
        other => other.ends_with('='),
    }
}

/// The token after the bracket that closes the one at `open`, or else the first of the next line.
pub fn after_brackets(context: &Context, open: usize) -> usize {
    let (end, mut brackets) = (context.line_end(open).max(open + 1), OpenBrackets::default());
    for at in open..end {
        brackets.read(Class::of_punctuation(context.text(at)), ());
        if brackets.is_empty() {
            return at + 1;
        }
    }
    end
}

/// Whether the file has a name right after a word of some kind.
fn follows(context: &Context, name: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
    context.lexemes.windows(2).any(|pair| pair[1].text == name && is_wanted(pair[0].text))
}
