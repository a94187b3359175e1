//! Kaleidoscope: a lexer, a filter for declared operators, and `grammar/kaleidoscope.lalrpop`.

mod actions;
mod lexer;
mod operators;

pub use lexer::{Meaning, Token};
pub use operators::Operators;

use super::ast::StmtId;
use super::{Builder, GaveUp, Start};
use crate::source::{SourceFile, Span};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/kaleidoscope.rs"
);

/// The tokens as the grammar sees them. Reading them adds the file's operators to `operators`.
pub fn tokens<'a>(file: &'a SourceFile, operators: &'a mut Operators) -> impl Iterator<Item = (Token, Span)> + 'a {
    operators::Classifier::new(file, operators)
}

pub(super) fn parse(builder: &mut Builder, start: Start, operators: &mut Operators) -> Vec<StmtId> {
    let marker = match start {
        Start::Program => Token::StartProgram,
        Start::Statement => Token::StartStatement,
        Start::Expression => Token::StartExpression,
    };
    let file = builder.file;
    let tokens = std::iter::once((marker, file.span().before())).chain(tokens(file, operators));
    let tokens = tokens.map(|(token, span)| match token {
        Token::TooDeep => Err(GaveUp::TooDeep(span)),
        _ => Ok((span.start, token, span.end)),
    });
    grammar::EntryParser::new().parse(builder, tokens).unwrap_or_else(|error| vec![builder.abandon(error)])
}
