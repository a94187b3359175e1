//! Comments that silence a warning by naming its code.

use logos::Logos;

use crate::diagnostic::{Code, Diagnostics, Severity};
use crate::source::{SourceFile, Span, Syntax};
use crate::syntax::repair::lines_around;
use crate::syntax::{kaleidoscope, toy};

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Code,
    Comment,
}

/// A comment before all code speaks for the file, one after code for its line, and any other for the next line of code.
pub fn read_comments(file: &SourceFile, diagnostics: &mut Diagnostics) {
    if !file.text.contains("W0") {
        return;
    }
    let (mut line, mut waiting): (Option<Span>, _) = (None, Vec::new());
    for (piece, span) in pieces(file) {
        let own_line = line.filter(|line| span.start <= line.end);
        if piece == Piece::Comment {
            waiting.extend(codes_in(file.slice(span)));
        } else if own_line.is_none() {
            line = Some(lines_around(file, span));
        }
        let scope = match (piece, line) {
            (_, None) => Some(file.span()),
            (Piece::Comment, _) => own_line,
            (Piece::Code, _) => line,
        };
        if let Some(scope) = scope {
            for code in waiting.drain(..) {
                diagnostics.allow(code, scope);
            }
        }
    }
}

fn pieces(file: &SourceFile) -> Vec<(Piece, Span)> {
    let piece = |is_comment| if is_comment { Piece::Comment } else { Piece::Code };
    match file.syntax {
        Syntax::Toy => toy::raw_tokens(file)
            .filter(|&(token, _)| token != toy::Token::Newline)
            .map(|(token, span)| (piece(token == toy::Token::Comment), span))
            .collect(),
        Syntax::Kaleidoscope => kaleidoscope::Token::lexer(&file.text)
            .spanned()
            .map(|(token, range)| (piece(token == Ok(kaleidoscope::Token::Comment)), file.span_of(range)))
            .collect(),
    }
}

fn codes_in(comment: &str) -> impl Iterator<Item = Code> {
    // A test's mark, such as `//~ warning W0001`, expects the warning.
    let is_mark = comment.trim_start_matches(['/', '#']).starts_with('~');
    let words = comment.split(|letter: char| !letter.is_alphanumeric()).filter(move |_| !is_mark);
    words
        .filter_map(|word| Code::ALL.iter().copied().find(|it| it.text() == word && it.severity() == Severity::Warning))
}
