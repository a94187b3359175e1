//! Toy: a lexer, a filter for line breaks, and `grammar/toy.lalrpop`.

mod actions;
mod ambiguity;
mod declarations;
mod directives;
mod habits;
mod lexer;
mod line_breaks;
mod literal;
mod macros;
mod mistakes;
pub mod pointers;
pub mod refusal;
mod semicolons;
mod slips;
mod specifiers;

pub use ambiguity::refuse_ambiguities;
pub use directives::confirm_fixes;
pub use lexer::Token;
pub(super) use literal::type_of as type_of_literal;
use logos::Logos;
pub(super) use mistakes::{DIALECT, distinctive_word};

use super::ast::StmtId;
use super::{Builder, Start, Stuck};
use crate::source::{SourceFile, Span};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/toy.rs"
);

/// Everything that the lexer finds, comments and line ends too.
pub fn raw_tokens(file: &SourceFile) -> impl Iterator<Item = (Token, Span)> + Clone {
    Token::lexer(&file.text).spanned().map(|(token, range)| (token.unwrap_or(Token::Unknown), file.span_of(range)))
}

/// The same, without comments and line ends.
pub(super) fn code_tokens(file: &SourceFile) -> impl Iterator<Item = (Token, Span)> {
    raw_tokens(file).filter(|(token, _)| !matches!(token, Token::Newline | Token::Comment))
}

/// The tokens as the grammar sees them.
pub fn tokens(file: &SourceFile) -> impl Iterator<Item = (Token, Span)> {
    line_breaks::LineBreaks::new(file, Start::Program, raw_tokens(file))
}

pub(super) fn parse(
    builder: &mut Builder,
    start: Start,
    raw: impl Iterator<Item = (Token, Span)> + Clone,
) -> Result<Vec<StmtId>, Stuck> {
    let marker = match start {
        Start::Program => Token::StartProgram,
        Start::Statement => Token::StartStatement,
        Start::Expression => Token::StartExpression,
    };
    let file = builder.file;
    let tokens = line_breaks::LineBreaks::new(file, start, raw);
    let tokens = std::iter::once((marker, file.span().before())).chain(tokens).map(|(token, span)| match token {
        Token::TooDeep => Err(Stuck::TooDeep(span)),
        _ => Ok((span.start, token, span.end)),
    });
    grammar::EntryParser::new().parse(builder, tokens).map_err(Stuck::from_parser)
}
