//! Whether some text could go on, for a reader that gets it a line at a time.

use logos::Logos;

use super::ast::Ast;
use super::{Builder, Operators, Start, Stuck, kaleidoscope, toy};
use crate::diagnostic::Diagnostics;
use crate::source::{SourceFile, Sources, Syntax};

/// Lines that are being gathered into one piece of a program.
#[derive(Clone)]
pub struct Draft {
    pub text: String,
    syntax: Syntax,
    /// How many braces are open in the text as far as `counted`, which stops at a comment that is open.
    braces: isize,
    counted: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Unfinished,
    Complete,
    /// It has an error that no more text could mend.
    Wrong,
}

impl Draft {
    pub fn new(syntax: Syntax) -> Self {
        Self { text: String::new(), syntax, braces: 0, counted: 0 }
    }

    pub fn push(&mut self, lines: &str) {
        self.text.extend([if self.text.is_empty() { "" } else { "\n" }, lines.trim_end_matches(['\r', '\n'])]);
        if self.syntax == Syntax::Kaleidoscope {
            return self.counted = self.text.len();
        }
        let start = self.counted;
        for (token, range) in toy::Token::lexer(&self.text[start..]).spanned() {
            match token {
                Ok(toy::Token::OpenBrace) => self.braces += 1,
                Ok(toy::Token::CloseBrace) => self.braces -= 1,
                Ok(toy::Token::UnclosedComment) => return self.counted = start + range.start,
                _ => {}
            }
        }
        self.counted = self.text.len();
    }

    fn is_in_comment(&self) -> bool {
        self.counted < self.text.len()
    }

    /// Whether it has only comments and white space.
    pub fn is_blank(&self) -> bool {
        let is_trivia =
            |token| matches!(token, Ok(toy::Token::Comment | toy::Token::UnclosedComment | toy::Token::Newline));
        match self.syntax {
            Syntax::Toy => toy::Token::lexer(&self.text).all(is_trivia),
            Syntax::Kaleidoscope => {
                kaleidoscope::Token::lexer(&self.text).all(|it| it == Ok(kaleidoscope::Token::Comment))
            }
        }
    }

    /// An open brace outweighs an error, so that the rest of a bad function is not taken for top-level code.
    pub fn progress(&self, operators: &Operators) -> Progress {
        if self.braces > 0 || self.is_in_comment() {
            return Progress::Unfinished;
        }
        self.as_file(|file| {
            let mut builder = Builder { ast: &mut Ast::default(), file, diagnostics: &mut Diagnostics::default() };
            match builder.parse_text(Start::Program, &mut operators.clone()) {
                Ok(_) => Progress::Complete,
                Err(Stuck::AtEnd(_)) => Progress::Unfinished,
                // The break that the end of the text brings.
                Err(Stuck::At(span)) if file.text[span.start as usize..].trim().is_empty() => Progress::Unfinished,
                Err(_) => Progress::Wrong,
            }
        })
    }

    /// This and `next` together, if in a file `next` would continue it, as an `else` does.
    pub fn continued_by(&self, next: &Self, operators: &Operators) -> Option<Self> {
        let (mut both, end) = (self.clone(), self.text.len() as u32);
        both.push(&next.text);
        let continues = both.as_file(|file| match self.syntax {
            Syntax::Toy => toy_continues(file, end),
            Syntax::Kaleidoscope => kaleidoscope_continues(file, end, operators),
        });
        (continues && both.progress(operators) != Progress::Wrong).then_some(both)
    }

    fn as_file<T>(&self, read: impl FnOnce(&SourceFile) -> T) -> T {
        let mut sources = Sources::default();
        let file = sources.add(Default::default(), self.text.clone(), self.syntax);
        read(&sources[file])
    }
}

fn toy_continues(file: &SourceFile, end: u32) -> bool {
    use toy::Token::*;
    let (mut last, mut has_break) = (Semicolon, false);
    for (token, span) in toy::tokens(file) {
        match token {
            LineBreak => has_break = true,
            _ if span.start < end => (last, has_break) = (token, false),
            Else => return true,
            OpenBrace => return matches!(last, CloseParen | Name),
            _ => return !has_break && !matches!(last, Semicolon | CloseBrace),
        }
    }
    false
}

fn kaleidoscope_continues(file: &SourceFile, end: u32, operators: &Operators) -> bool {
    let next = kaleidoscope::tokens(file, &mut operators.clone()).find(|(_, span)| span.start >= end);
    matches!(next, Some((kaleidoscope::Token::Infix(_) | kaleidoscope::Token::OpenCall, _)))
}
