//! Whether some text could go on, for a reader that gets it a line at a time.

use super::ast::Ast;
use super::vocabulary::{self, Class, OpenBrackets};
use super::{Builder, Operators, Start, Stuck, kaleidoscope, toy};
use crate::diagnostic::Diagnostics;
use crate::source::{SourceFile, Sources, Syntax};

/// Parsing a draft after every line takes quadratic time. Once this many bytes and a few times the draft's length
/// have been parsed, its brackets and its last token decide whether it goes on.
const PARSING_ALLOWANCE: usize = 64 << 10;

/// Lines that are being gathered into one piece of a program.
#[derive(Clone)]
pub struct Draft {
    pub text: String,
    syntax: Syntax,
    /// How much of the text has been split into tokens. That stops at a comment that is open.
    lexed: usize,
    /// Each is noted with whether it opens the header of an `if` or a `for`.
    brackets: OpenBrackets<bool>,
    /// Empty while there are only comments.
    last_token: String,
    /// Whether the last token is one that must have something after it.
    ends_open: bool,
    /// The lines that declare Kaleidoscope operators, which decide how later lines are read.
    operator_lines: String,
    bytes_parsed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Unfinished,
    Complete,
    /// It has an error that no more text could put right.
    Wrong,
}

impl Draft {
    pub fn new(syntax: Syntax) -> Self {
        let (text, last_token, operator_lines, brackets) = Default::default();
        Self { text, syntax, lexed: 0, brackets, last_token, ends_open: false, operator_lines, bytes_parsed: 0 }
    }

    pub fn push(&mut self, lines: &str) {
        let stays_in_comment = self.is_in_comment() && !lines.contains("*/");
        self.text.extend([if self.text.is_empty() { "" } else { "\n" }, lines.trim_end_matches(['\r', '\n'])]);
        if stays_in_comment {
            return;
        }
        let new = &self.text[self.lexed..];
        self.lexed = self.text.len();
        if self.syntax == Syntax::Kaleidoscope && new.contains("binary") {
            self.operator_lines.extend([new, "\n;"]);
        }
        for (class, range) in vocabulary::classify(self.syntax, new) {
            let token = &new[range];
            if class != Class::Comment {
                let follows_keyword = self.syntax == Syntax::Toy && matches!(&*self.last_token, "if" | "for");
                let closes_header = self.brackets.read(class, follows_keyword) == Some(true);
                self.ends_open = closes_header || !can_end_statement(class, token);
                token.clone_into(&mut self.last_token);
            } else if token.strip_prefix("/*").is_some_and(|rest| !rest.ends_with("*/")) {
                self.lexed -= token.len();
            }
        }
    }

    fn is_in_comment(&self) -> bool {
        self.lexed < self.text.len()
    }

    /// An open brace outweighs an error, so that the rest of a bad function is not taken for top-level code.
    fn is_in_block_or_comment(&self) -> bool {
        self.brackets.braces().next().is_some() || self.is_in_comment()
    }

    /// Whether it has only comments and white space.
    pub fn is_blank(&self) -> bool {
        self.last_token.is_empty()
    }

    pub fn progress(&self, operators: &Operators) -> Progress {
        if self.is_in_block_or_comment() {
            return Progress::Unfinished;
        }
        with_file(self.text.clone(), self.syntax, |file| {
            let mut builder = Builder { ast: &mut Ast::default(), file, diagnostics: &mut Diagnostics::default() };
            match builder.parse_text(Start::Program, &mut operators.clone()) {
                Ok(_) => Progress::Complete,
                Err(Stuck::AtEnd(_)) => Progress::Unfinished,
                // The parser is stuck at the line break that is added at the end of the text.
                Err(Stuck::At(span)) if file.text[span.start as usize..].trim().is_empty() => Progress::Unfinished,
                Err(_) => Progress::Wrong,
            }
        })
    }

    /// A test that is cheap enough to make after every line. For a long draft, only `progress` can confirm a no.
    pub fn needs_more(&mut self, operators: &Operators) -> bool {
        if self.is_in_block_or_comment() {
            true
        } else if self.charge_for_parsing() {
            self.progress(operators) == Progress::Unfinished
        } else {
            self.ends_open || !self.brackets.is_empty()
        }
    }

    /// Adds `next` if in a file it would continue this, as an `else` does. Tells whether it did.
    pub fn continue_with(&mut self, next: &Self, operators: &Operators) -> bool {
        // The `x` gives a final `++` its operand.
        let operand = if matches!(&*self.last_token, "++" | "--") { "x" } else { "" };
        let ending = format!("{}{operand}{}\n", self.operator_lines, self.last_token);
        let end = ending.len() as u32;
        let continues = with_file(ending + &next.text, self.syntax, |file| match self.syntax {
            Syntax::Toy => toy_continues(file, end),
            Syntax::Kaleidoscope => kaleidoscope_continues(file, end, operators),
        });
        if !continues {
            return false;
        }
        if self.charge_for_parsing() {
            let mut both = self.clone();
            both.push(&next.text);
            if both.progress(operators) == Progress::Wrong {
                return false;
            }
        }
        self.push(&next.text);
        true
    }

    /// Takes one more parse out of the allowance, if there is enough left.
    fn charge_for_parsing(&mut self) -> bool {
        let is_affordable = self.bytes_parsed <= PARSING_ALLOWANCE + 4 * self.text.len();
        if is_affordable {
            self.bytes_parsed += self.text.len();
        }
        is_affordable
    }
}

fn can_end_statement(class: Class, token: &str) -> bool {
    match class {
        Class::Name | Class::Number | Class::Text | Class::Close(_) | Class::Semicolon => true,
        _ => matches!(token, "++" | "--" | "true" | "false" | "break" | "continue" | "return"),
    }
}

fn with_file<T>(text: String, syntax: Syntax, read: impl FnOnce(&SourceFile) -> T) -> T {
    let mut sources = Sources::default();
    let file = sources.add(Default::default(), text, syntax);
    read(&sources[file])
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
    use kaleidoscope::Token::*;
    let next = kaleidoscope::tokens(file, &mut operators.clone()).find(|(_, span)| span.start >= end);
    matches!(next, Some((Infix(_) | OpenCall | Then | Else | In | Comma, _)))
}
