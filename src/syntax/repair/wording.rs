//! The error message for each kind of repair.

use super::candidates::closer_of;
use super::edit::{Kind, Piece};
use super::{Context, Lexeme, Repair};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};
use crate::syntax::Stuck;

pub fn describe(context: &Context, repair: &Repair, wants_value: bool) -> Diagnostic {
    let at = repair.range.start;
    match repair.kind {
        Kind::Known(ref error) => (**error).clone(),
        Kind::Insert(closer @ (")" | "]" | "}")) => {
            unclosed(context, context.open_brackets(at).next().unwrap_or(at), at, closer)
        }
        Kind::Insert("") => missing(context, repair, if wants_value { "a value" } else { "a name" }),
        Kind::Insert("int") => missing(context, repair, "a type"),
        Kind::Insert(text) => missing_token(context, repair, text),
        Kind::Delete => stray(context, at),
        Kind::Swap => swapped(context, at),
        Kind::Replace(text) => mistaken(context, at, text),
        Kind::Skip => match context.open_groups(context.at).first() {
            Some(&open) if repair.range.end == context.at => {
                Diagnostic { fix: None, ..unclosed(context, open, context.at, closer_of(context.text(open))) }
            }
            _ => unexpected(context.file, context.stuck),
        },
    }
}

/// What to say instead of a searched repair's error, should the repaired text not check.
pub fn without_advice(context: &Context, repair: &Repair, error: &Diagnostic) -> Option<Diagnostic> {
    let misspelt = matches!(repair.kind, Kind::Replace(_)) && context.is(repair.range.start, Lexeme::is_name);
    if error.fix.is_none() || misspelt || matches!(repair.kind, Kind::Known(_)) {
        return None;
    }
    let plain = unexpected(context.file, context.stuck);
    let line = |error: &Diagnostic| context.file.position(error.span().start).line;
    let is_alike = plain.code == error.code && line(&plain) == line(error);
    Some(if is_alike { plain } else { Diagnostic { fix: None, ..error.clone() } })
}

/// The message for an error that no repair explains.
pub fn unexpected(file: &SourceFile, stuck: Stuck) -> Diagnostic {
    let (span, message) = match stuck {
        Stuck::AtEnd(span) => (span, "the file ends in the middle of this".into()),
        Stuck::At(span) | Stuck::TooDeep(span) => match file.slice(span).lines().next() {
            Some(text) => (span, format!("`{text}` is not expected here")),
            None => (span, "this statement is not finished".into()),
        },
    };
    Diagnostic::new(Code::UnexpectedToken, span, message)
}

/// The bracket at `open` should have been closed before token `end`.
pub fn unclosed(context: &Context, open: usize, end: usize, closer: &str) -> Diagnostic {
    let gap = context.gap_before(end);
    let error = Diagnostic::new(
        Code::UnclosedBracket,
        context.span(open),
        format!("this `{}` is never closed", context.text(open)),
    );
    let first = &context.lexemes[context.line_start(open)];
    if closer == "}" && context.line_end(open) < end {
        let line_end = super::lines_around(context.file, gap);
        let line = context.file.slice(line_end);
        let after_comment = Span::new(line_end.start, line_end.start + line.trim_end().len() as u32).after();
        let own_line = format!("\n{}}}", " ".repeat(first.indent.unwrap_or(0) as usize));
        return error.also(gap, "its block seems to end here").suggest(
            "add a `}` after that line",
            after_comment,
            own_line,
        );
    }
    error.also(gap, format!("expected `{closer}` here")).suggest(format!("add the `{closer}`"), gap, closer)
}

pub fn unopened(context: &Context, at: usize) -> Diagnostic {
    let message = format!("this `{}` has nothing to close", context.text(at));
    Diagnostic::new(Code::UnclosedBracket, context.span(at), message).suggest("remove it", context.span(at), "")
}

fn missing(context: &Context, repair: &Repair, what: &str) -> Diagnostic {
    let at = repair.range.start;
    let (span, side, neighbour) = match repair.pieces[..] {
        [Piece::Leading(_)] => (context.span(at), "before", context.text(at)),
        _ => (context.gap_before(at), "after", context.text_before(at, 1)),
    };
    let place = if neighbour.is_empty() { "here".into() } else { format!("{side} `{neighbour}`") };
    Diagnostic::new(Code::UnexpectedToken, span, format!("expected {what} {place}"))
}

fn missing_token(context: &Context, repair: &Repair, text: &str) -> Diagnostic {
    let error = missing(context, repair, &format!("`{text}`"));
    let spaced = match (repair.pieces[0], text) {
        (Piece::Leading(_), _) => format!("{text} "),
        (_, "," | ";" | ":" | "(" | "[" | ".") => text.into(),
        _ => format!(" {text}"),
    };
    let gap = error.span().before();
    error.suggest(format!("add the `{text}`"), gap, spaced)
}

fn stray(context: &Context, at: usize) -> Diagnostic {
    let (span, text) = (context.span(at), context.text(at));
    let error = match text {
        ")" | "]" | "}" if at == context.at => return unopened(context, at),
        "(" | "[" | "{" if at < context.at => {
            Diagnostic::new(Code::UnclosedBracket, span, format!("this `{text}` is never closed"))
        }
        _ if context.text_before(at, 1) == text => {
            Diagnostic::new(Code::UnexpectedToken, span, format!("`{text}` is written twice"))
        }
        _ => unexpected(context.file, Stuck::At(span)),
    };
    error.suggest("remove it", span, "")
}

fn swapped(context: &Context, at: usize) -> Diagnostic {
    let (first, second, span) = (context.text(at), context.text(at + 1), context.span(at).to(context.span(at + 1)));
    let between = context.file.slice(Span::new(context.span(at).end, context.span(at + 1).start));
    Diagnostic::new(Code::UnexpectedToken, span, format!("`{first}` and `{second}` are the wrong way round")).suggest(
        "exchange them",
        span,
        format!("{second}{between}{first}"),
    )
}

fn mistaken(context: &Context, at: usize, meant: &str) -> Diagnostic {
    let (span, written) = (context.span(at), context.text(at));
    let error = |message| Diagnostic::new(Code::UnexpectedToken, span, message);
    if meant.is_empty() {
        return error(format!("`{written}` is a keyword, so it cannot be a name or a value"));
    }
    if context.is(at, Lexeme::is_name) {
        let error = error(format!("`{written}` is not a keyword"));
        return error.suggest(format!("did you mean `{meant}`?"), span, meant);
    }
    let error =
        error(format!("expected `{meant}`, found `{written}`")).suggest(format!("write `{meant}`"), span, meant);
    match context.open_brackets(at).next().filter(|_| matches!(meant, ")" | "]" | "}")) {
        Some(open) => error.also(context.span(open), "to close this"),
        None => error,
    }
}
