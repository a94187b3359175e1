//! Toy: a lexer, a filter for line breaks, and `grammar/toy.lalrpop`.

mod actions;
mod lexer;
mod line_breaks;
mod literal;
pub mod refusal;
mod specifiers;

pub use lexer::Token;
use logos::Logos;

use super::ast::StmtId;
use super::{Builder, GaveUp, Start};
use crate::source::{SourceFile, Span};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/toy.rs"
);

/// Everything that the lexer finds, comments and line ends too.
pub fn raw_tokens(file: &SourceFile) -> impl Iterator<Item = (Token, Span)> {
    Token::lexer(&file.text).spanned().map(|(token, range)| (token.unwrap_or(Token::Unknown), file.span_of(range)))
}

/// The tokens as the grammar sees them.
pub fn tokens(file: &SourceFile) -> impl Iterator<Item = (Token, Span)> {
    line_breaks::LineBreaks::new(file, raw_tokens(file))
}

pub(super) fn parse(builder: &mut Builder, start: Start) -> Vec<StmtId> {
    let marker = match start {
        Start::Program => Token::StartProgram,
        Start::Statement => Token::StartStatement,
        Start::Expression => Token::StartExpression,
    };
    let file = builder.file;
    let tokens = std::iter::once((marker, file.span().before())).chain(tokens(file)).map(|(token, span)| match token {
        Token::TooDeep => Err(GaveUp::TooDeep(span)),
        _ => Ok((span.start, token, span.end)),
    });
    grammar::EntryParser::new().parse(builder, tokens).unwrap_or_else(|error| vec![builder.abandon(error)])
}
