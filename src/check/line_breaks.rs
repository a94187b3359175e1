//! Line breaks that C would read another way. They are errors, so that no C changes meaning silently.

use super::Checker;
use super::frame::Owner;
use super::statements::Position;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{self, BinaryOp, ExprKind, StmtKind, Terminator};

impl Checker<'_> {
    /// Reports a statement that C would take as the rest of the one before, and tells if this is one.
    pub(super) fn refuse_ambiguous_break(
        &mut self,
        previous: ast::StmtId,
        statement: ast::StmtId,
        position: Position,
    ) -> bool {
        let (previous, statement) = (&self.ast[previous], &self.ast[statement]);
        let StmtKind::Expr(expr, terminator) = statement.kind else {
            return self.refuse_detached_body(previous, statement);
        };
        let error = if self.splits_sum(previous, statement) && !self.is_final_value(position, terminator) {
            let sign = Span::new(statement.span.start, statement.span.start + 1);
            Diagnostic::new(
                Code::AmbiguousLineBreak,
                sign,
                "this sign could continue the line before, or start a statement",
            )
            .also(previous.span.after(), "to start a statement, put a `;` here")
            .suggest("to continue the line before, put a space after the sign", sign.after(), " ")
        } else if is_bare_type(previous) && terminator == Terminator::Semicolon && self.looks_like_declarator(expr) {
            Diagnostic::new(
                Code::AmbiguousLineBreak,
                statement.span,
                "in C, this would declare something of the type before it",
            )
            .help("to declare it, move it up to the line of the `}`")
            .suggest(
                "if it is a statement of its own, put a `;` after the `}`",
                previous.span.after(),
                ";",
            )
        } else {
            return false;
        };
        self.refuse(error);
        true
    }

    /// `int main(); { return 0; }`. At the top level, a block that returns must have been meant as a body.
    fn refuse_detached_body(&mut self, previous: &ast::Stmt, statement: &ast::Stmt) -> bool {
        let (StmtKind::Declaration(declaration), StmtKind::Block(body)) = (&previous.kind, &statement.kind) else {
            return false;
        };
        let is_detached = self.frame.owner == Owner::TopLevel
            && declaration.terminator == Terminator::Semicolon
            && matches!(declaration.declarators[..], [ast::Declarator::Prototype(_)])
            && body.iter().any(|&inner| matches!(self.ast[inner].kind, StmtKind::Return(_)));
        if is_detached {
            let semicolon = Span::new(previous.span.end - 1, previous.span.end);
            let error =
                Diagnostic::new(Code::UnexpectedToken, semicolon, "this `;` cuts the function off from its body");
            self.refuse(error.suggest("remove it", semicolon, ""));
        }
        is_detached
    }

    fn splits_sum(&self, previous: &ast::Stmt, statement: &ast::Stmt) -> bool {
        let file = &self.sources[self.file];
        let text = file.slice(statement.span);
        let starts_with_sign = text.starts_with(['+', '-']) && !text.starts_with("++") && !text.starts_with("--");
        let ends_block = file.slice(previous.span).ends_with('}') && !matches!(previous.kind, StmtKind::Declaration(_));
        starts_with_sign
            && !ends_block
            && !file.slice(previous.span).ends_with([';', ':'])
            && !matches!(previous.kind, StmtKind::Error)
    }

    /// `p`, `p = q`, `p[2]`, `p()` or a list of them.
    fn looks_like_declarator(&self, mut expr: ast::ExprId) -> bool {
        loop {
            expr = match self.ast[expr].kind {
                ExprKind::Name(_) => return true,
                ExprKind::Binary(ast::Operator { kind: BinaryOp::Assign | BinaryOp::Comma, .. }, first, _) => first,
                ExprKind::Index(inner, _) | ExprKind::Parenthesized(inner) => inner,
                ExprKind::Call(inner, ref arguments) if arguments.is_empty() => inner,
                _ => return false,
            }
        }
    }
}

/// `struct P { .. }` with no `;`.
fn is_bare_type(statement: &ast::Stmt) -> bool {
    matches!(&statement.kind, StmtKind::Declaration(declaration)
        if declaration.declarators.is_empty() && declaration.terminator == Terminator::LineBreak)
}
