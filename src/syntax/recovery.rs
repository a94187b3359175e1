//! What the parsers say, and leave in the tree, where text does not parse.

use lalrpop_util::{ErrorRecovery, ParseError};

use super::ast::StmtId;
use super::{Builder, GaveUp, too_deep};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

type Error<Token> = ParseError<u32, Token, GaveUp>;

impl Builder<'_> {
    /// Reports an error that the parser got past by skipping the text from `start` to `end`.
    pub fn recover<T>(
        &mut self,
        start: u32,
        recovery: ErrorRecovery<u32, T, GaveUp>,
        end: u32,
    ) -> Result<StmtId, Error<T>> {
        self.report_syntax_error(recovery.error);
        if self.diagnostics.is_full() {
            return Err(ParseError::User { error: GaveUp::TooManyErrors });
        }
        Ok(self.damaged_stmt(Span::new(start, end.max(start))))
    }

    /// Reports an error that ended the parse, and gives a statement in place of the whole file.
    pub fn abandon<T>(&mut self, error: Error<T>) -> StmtId {
        self.report_syntax_error(error);
        self.damaged_stmt(self.file.span())
    }

    fn report_syntax_error<T>(&mut self, error: Error<T>) {
        let diagnostic = match error {
            ParseError::User { error: GaveUp::TooManyErrors } => return,
            ParseError::User { error: GaveUp::TooDeep(span) } => too_deep(span),
            ParseError::UnrecognizedEof { location, .. } | ParseError::InvalidToken { location } => {
                Diagnostic::new(Code::UnexpectedToken, Span::new(location, location), "the file ends too soon")
            }
            ParseError::UnrecognizedToken { token: (start, _, end), .. }
            | ParseError::ExtraToken { token: (start, _, end) } => {
                let span = Span::new(start, end);
                match self.file.slice(span).lines().next() {
                    Some(text) => {
                        Diagnostic::new(Code::UnexpectedToken, span, format!("`{text}` is not expected here"))
                    }
                    None => Diagnostic::new(Code::UnexpectedToken, span, "this statement ends too soon"),
                }
            }
        };
        self.diagnostics.report(diagnostic);
    }
}
