//! From the repair that works to the words that say what is wrong.

use super::candidates::closer_of;
use super::repair::{Kind, Piece};
use super::{Lexeme, Repair, Scene};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};
use crate::syntax::Stuck;

pub fn describe(scene: &Scene, repair: &Repair, wants_value: bool) -> Diagnostic {
    let at = repair.range.start;
    match repair.kind {
        Kind::Known(ref error) => (**error).clone(),
        Kind::Insert(closer @ (")" | "]" | "}")) => {
            unclosed(scene, scene.open_brackets(at).next().unwrap_or(at), at, closer)
        }
        Kind::Insert("") => missing(scene, repair, if wants_value { "a value" } else { "a name" }),
        Kind::Insert("int") => missing(scene, repair, "a type"),
        Kind::Insert(text) => missing_token(scene, repair, text),
        Kind::Delete => stray(scene, at),
        Kind::Swap => swapped(scene, at),
        Kind::Replace(text) => mistaken(scene, at, text),
        Kind::Skip => match scene.open_groups(scene.at).first() {
            Some(&open) if repair.range.end == scene.at => {
                Diagnostic { fix: None, ..unclosed(scene, open, scene.at, closer_of(scene.text(open))) }
            }
            _ => unexpected(scene.file, scene.stuck),
        },
    }
}

/// All that can be said without a repair.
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
pub fn unclosed(scene: &Scene, open: usize, end: usize, closer: &str) -> Diagnostic {
    let gap = scene.gap_before(end);
    let error = Diagnostic::new(
        Code::UnclosedBracket,
        scene.span(open),
        format!("this `{}` is never closed", scene.text(open)),
    );
    let first = &scene.lexemes[scene.line_start(open)];
    if closer == "}" && scene.line_end(open) < end {
        let line_end = super::lines_around(scene.file, gap);
        let line = scene.file.slice(line_end);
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

pub fn unopened(scene: &Scene, at: usize) -> Diagnostic {
    let message = format!("this `{}` has nothing to close", scene.text(at));
    Diagnostic::new(Code::UnclosedBracket, scene.span(at), message).suggest("remove it", scene.span(at), "")
}

fn missing(scene: &Scene, repair: &Repair, what: &str) -> Diagnostic {
    let at = repair.range.start;
    let (span, side, neighbour) = match repair.pieces[..] {
        [Piece::Leading(_)] => (scene.span(at), "before", scene.text(at)),
        _ => (scene.gap_before(at), "after", scene.text_before(at, 1)),
    };
    let place = if neighbour.is_empty() { "here".into() } else { format!("{side} `{neighbour}`") };
    Diagnostic::new(Code::UnexpectedToken, span, format!("expected {what} {place}"))
}

fn missing_token(scene: &Scene, repair: &Repair, text: &str) -> Diagnostic {
    let error = missing(scene, repair, &format!("`{text}`"));
    let spaced = match (repair.pieces[0], text) {
        (Piece::Leading(_), _) => format!("{text} "),
        (_, "," | ";" | ":" | "(" | "[" | ".") => text.into(),
        _ => format!(" {text}"),
    };
    let gap = error.span().before();
    error.suggest(format!("add the `{text}`"), gap, spaced)
}

fn stray(scene: &Scene, at: usize) -> Diagnostic {
    let (span, text) = (scene.span(at), scene.text(at));
    let error = match text {
        ")" | "]" | "}" if at == scene.at => return unopened(scene, at),
        "(" | "[" | "{" if at < scene.at => {
            Diagnostic::new(Code::UnclosedBracket, span, format!("this `{text}` is never closed"))
        }
        _ if scene.text_before(at, 1) == text => {
            Diagnostic::new(Code::UnexpectedToken, span, format!("`{text}` is written twice"))
        }
        _ => unexpected(scene.file, Stuck::At(span)),
    };
    error.suggest("remove it", span, "")
}

fn swapped(scene: &Scene, at: usize) -> Diagnostic {
    let (first, second, span) = (scene.text(at), scene.text(at + 1), scene.span(at).to(scene.span(at + 1)));
    let between = scene.file.slice(Span::new(scene.span(at).end, scene.span(at + 1).start));
    Diagnostic::new(Code::UnexpectedToken, span, format!("`{first}` and `{second}` are the wrong way round")).suggest(
        "exchange them",
        span,
        format!("{second}{between}{first}"),
    )
}

fn mistaken(scene: &Scene, at: usize, meant: &str) -> Diagnostic {
    let (span, written) = (scene.span(at), scene.text(at));
    let error = |message| Diagnostic::new(Code::UnexpectedToken, span, message);
    if meant.is_empty() {
        return error(format!("`{written}` is a keyword, so it cannot be a name or a value"));
    }
    if scene.is(at, Lexeme::is_name) {
        let error = error(format!("`{written}` is not a keyword"));
        return error.suggest(format!("did you mean `{meant}`?"), span, meant);
    }
    let error =
        error(format!("expected `{meant}`, found `{written}`")).suggest(format!("write `{meant}`"), span, meant);
    match scene.open_brackets(at).next().filter(|_| matches!(meant, ")" | "]" | "}")) {
        Some(open) => error.also(scene.span(open), "to close this"),
        None => error,
    }
}
