//! Kaleidoscope: a lexer, a filter for declared operators, and `grammar/kaleidoscope.lalrpop`.

mod actions;
mod lexer;
mod mistakes;
mod operators;

pub use lexer::{OperatorOrigin, Token};
use logos::Logos;
pub use mistakes::unknown_operator;
pub(super) use mistakes::{DIALECT, distinctive_word};
pub use operators::{Operators, PAIRS};

use super::ast::StmtId;
use super::{Builder, Start, Stuck};
use crate::source::{SourceFile, Span};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/kaleidoscope.rs"
);

/// What the lexer finds, but for comments.
pub(super) fn code_tokens(file: &SourceFile) -> impl Iterator<Item = (Token, Span)> {
    let tokens = Token::lexer(&file.text).spanned().filter(|(token, _)| *token != Ok(Token::Comment));
    tokens.map(|(token, range)| (token.unwrap_or(Token::Unknown), file.span_of(range)))
}

/// The tokens as the grammar sees them. Reading them adds the file's operators to `operators`.
pub fn tokens<'a>(file: &'a SourceFile, operators: &'a mut Operators) -> impl Iterator<Item = (Token, Span)> + 'a {
    operators::Classifier::new(file, operators, code_tokens(file))
}

pub(super) fn parse(
    builder: &mut Builder,
    start: Start,
    operators: &mut Operators,
    raw: impl Iterator<Item = (Token, Span)>,
) -> Result<Vec<StmtId>, Stuck> {
    let marker = match start {
        Start::Program => Token::StartProgram,
        Start::Statement => Token::StartStatement,
        Start::Expression => Token::StartExpression,
    };
    let file = builder.file;
    let tokens =
        std::iter::once((marker, file.span().before())).chain(operators::Classifier::new(file, operators, raw));
    let tokens = tokens.map(|(token, span)| match token {
        Token::TooDeep => Err(Stuck::TooDeep(span)),
        _ => Ok((span.start, token, span.end)),
    });
    grammar::EntryParser::new().parse(builder, tokens).map_err(Stuck::from_parser)
}
