//! From text to tokens to the syntax tree, for both languages.

pub mod ast;
mod builder;
pub mod kaleidoscope;
pub mod outline;
mod recovery;
pub mod toy;

use ast::{Ast, StmtId};
use builder::Builder;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::{SourceFile, Span, Syntax};

/// How deep brackets, blocks and operators may nest.
pub const MAX_NESTING: usize = 1000;

/// What a piece of text is expected to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Program,
    Statement,
    Expression,
}

/// Parses files one after another into one tree.
#[derive(Default)]
pub struct Parser {
    pub ast: Ast,
    /// The operators that the Kaleidoscope read so far has declared.
    pub operators: kaleidoscope::Operators,
}

impl Parser {
    /// Gives the file's top-level statements. Text that does not parse becomes `Error` nodes.
    pub fn parse(&mut self, file: &SourceFile, start: Start, diagnostics: &mut Diagnostics) -> Vec<StmtId> {
        let mut builder = Builder { ast: &mut self.ast, file, diagnostics };
        match file.syntax {
            Syntax::Toy => toy::parse(&mut builder, start),
            Syntax::Kaleidoscope => kaleidoscope::parse(&mut builder, start, &mut self.operators),
        }
    }
}

/// A token of either language, as the parser receives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Toy(toy::Token),
    Kaleidoscope(kaleidoscope::Token),
}

impl std::fmt::Display for Token {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Toy(token) => write!(formatter, "{token:?}"),
            Self::Kaleidoscope(token) => write!(formatter, "{token:?}"),
        }
    }
}

/// The tokens of a file, without its comments.
pub fn tokens(file: &SourceFile) -> Vec<(Token, Span)> {
    match file.syntax {
        Syntax::Toy => toy::tokens(file).map(|(token, span)| (Token::Toy(token), span)).collect(),
        Syntax::Kaleidoscope => kaleidoscope::tokens(file, &mut kaleidoscope::Operators::default())
            .map(|(token, span)| (Token::Kaleidoscope(token), span))
            .collect(),
    }
}

/// Why a parser stopped before the end of its file.
#[derive(Clone, Copy, Debug)]
pub enum GaveUp {
    TooManyErrors,
    TooDeep(Span),
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(Code::PastLimit, span, format!("this is nested more than {MAX_NESTING} deep"))
        .help("move the inner part into a function or a variable")
}
