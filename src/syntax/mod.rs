//! From text to tokens to the syntax tree, for both languages.

pub mod ast;
mod builder;
pub mod comment;
pub mod kaleidoscope;
pub mod outline;
pub(crate) mod repair;
pub mod toy;
pub mod unfinished;
pub mod vocabulary;

use ast::{Ast, StmtId};
use builder::Builder;
use kaleidoscope::Operators;
use lalrpop_util::ParseError;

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
#[derive(Clone, Default)]
pub struct Parser {
    pub ast: Ast,
    /// The operators that the Kaleidoscope read so far has declared.
    pub operators: Operators,
}

impl Parser {
    /// Gives the file's top-level statements. Where it has syntax errors, they are those of what was
    /// probably meant: a missing value is an `Error` node, and a missing name has no text.
    pub fn parse(&mut self, file: &SourceFile, start: Start, diagnostics: &mut Diagnostics) -> Vec<StmtId> {
        self.ast.reserve_for(&file.text);
        let (size, operators, mut found) = (self.ast.size(), self.operators.clone(), Diagnostics::default());
        match (Builder { ast: &mut self.ast, file, diagnostics: &mut found }).parse_text(start, &mut self.operators) {
            Ok(statements) => {
                diagnostics.absorb(found);
                statements
            }
            Err(stuck) => {
                self.ast.shrink_to(size);
                self.operators = operators;
                let mut builder = Builder { ast: &mut self.ast, file, diagnostics };
                repair::parse(&mut builder, start, &mut self.operators, stuck)
            }
        }
    }
}

impl Builder<'_> {
    /// Parses the file as it is written, up to its first syntax error.
    fn parse_text(&mut self, start: Start, operators: &mut Operators) -> Result<Vec<StmtId>, Stuck> {
        match self.file.syntax {
            Syntax::Toy => toy::parse(self, start, toy::raw_tokens(self.file)),
            Syntax::Kaleidoscope => kaleidoscope::parse(self, start, operators, kaleidoscope::code_tokens(self.file)),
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
            Self::Kaleidoscope(kaleidoscope::Token::Infix(_)) => formatter.write_str("Infix"),
            Self::Kaleidoscope(kaleidoscope::Token::Prefix(_)) => formatter.write_str("Prefix"),
            Self::Kaleidoscope(token) => write!(formatter, "{token:?}"),
        }
    }
}

/// The tokens of a file, without its comments.
pub fn tokens(file: &SourceFile) -> Vec<(Token, Span)> {
    match file.syntax {
        Syntax::Toy => toy::tokens(file).map(|(token, span)| (Token::Toy(token), span)).collect(),
        Syntax::Kaleidoscope => kaleidoscope::tokens(file, &mut Operators::default())
            .map(|(token, span)| (Token::Kaleidoscope(token), span))
            .collect(),
    }
}

/// Where a parser could not go on.
#[derive(Clone, Copy, Debug)]
pub enum Stuck {
    At(Span),
    AtEnd(Span),
    TooDeep(Span),
}

impl Stuck {
    fn from_parser<T>(error: ParseError<u32, T, Self>) -> Self {
        match error {
            ParseError::User { error } => error,
            ParseError::UnrecognizedEof { location, .. } | ParseError::InvalidToken { location } => {
                Self::AtEnd(Span::new(location, location))
            }
            ParseError::UnrecognizedToken { token: (start, _, end), .. }
            | ParseError::ExtraToken { token: (start, _, end) } => Self::At(Span::new(start, end)),
        }
    }
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(Code::PastLimit, span, format!("this is nested more than {MAX_NESTING} deep"))
        .help("move the inner part into a function or a variable")
}
