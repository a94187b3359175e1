//! What the actions of both grammars call to make nodes.

use super::ast::*;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{SourceFile, Span, Syntax};
use crate::syntax::vocabulary::is_in_name;

pub struct Builder<'a> {
    pub ast: &'a mut Ast,
    pub file: &'a SourceFile,
    pub diagnostics: &'a mut Diagnostics,
}

impl Builder<'_> {
    pub fn expr(&mut self, start: u32, kind: ExprKind, end: u32) -> ExprId {
        self.ast.exprs.alloc(Expr { kind, span: Span::new(start, end) })
    }

    pub fn stmt(&mut self, start: u32, kind: StmtKind, end: u32) -> StmtId {
        self.ast.stmts.alloc(Stmt { kind, span: Span::new(start, end) })
    }

    pub fn symbol(&mut self, start: u32, end: u32) -> Symbol {
        self.ast.symbols.get_or_intern(self.file.slice(Span::new(start, end)))
    }

    pub fn name(&mut self, start: u32, end: u32) -> Name {
        Name { symbol: self.symbol(start, end), span: Span::new(start, end) }
    }

    /// A name with no text is what `repair` puts in place of a missing value.
    pub fn name_expr(&mut self, start: u32, end: u32) -> ExprId {
        let kind = if start == end { ExprKind::Error } else { ExprKind::Name(self.symbol(start, end)) };
        self.expr(start, kind, end)
    }

    /// An expression as a statement with no `;`.
    pub fn value_stmt(&mut self, expr: ExprId) -> StmtId {
        let Span { start, end } = self.ast[expr].span;
        self.stmt(start, StmtKind::Expr(expr, Terminator::LineBreak), end)
    }

    pub fn binary(&mut self, left: ExprId, operator: Operator, right: ExprId) -> ExprId {
        let (start, end) = (self.ast[left].span.start, self.ast[right].span.end);
        self.expr(start, ExprKind::Binary(operator, left, right), end)
    }

    /// Adds `operator operand` to the right of a chain of binary operators.
    ///
    /// The grammars read such a chain flat, and precedence is applied here: the new operator sinks
    /// down the tree's right edge past each one that binds less tightly, so that `a + b` and `* c`
    /// become `a + (b * c)`.
    pub fn extend_chain(&mut self, chain: ExprId, operator: Operator, operand: ExprId) -> ExprId {
        self.sink(chain, operator, operand, 0)
    }

    /// Sinking stops at a depth that the checker refuses anyway, or `a = a = ..` would take quadratic time.
    fn sink(&mut self, chain: ExprId, operator: Operator, operand: ExprId, depth: usize) -> ExprId {
        match self.ast[chain].kind {
            ExprKind::Binary(outer, left, right) if binds_inside(operator, outer) && depth <= super::MAX_NESTING => {
                let right = self.sink(right, operator, operand, depth + 1);
                let span = self.ast[chain].span.to(self.ast[operand].span);
                self.ast.exprs[chain] = Expr { kind: ExprKind::Binary(outer, left, right), span };
                chain
            }
            _ => self.binary(chain, operator, operand),
        }
    }

    /// The node for a decoded literal, or for the reason that it has no value.
    pub fn literal(&mut self, span: Span, decoded: Result<ExprKind, Box<Diagnostic>>) -> ExprId {
        match decoded {
            Ok(kind) => self.expr(span.start, kind, span.end),
            Err(diagnostic) => self.refuse_expr(span, *diagnostic),
        }
    }

    pub fn refuse_expr(&mut self, span: Span, diagnostic: Diagnostic) -> ExprId {
        self.diagnostics.report(super::toy::refusal::power(self.file, span).unwrap_or(diagnostic));
        self.expr(span.start, ExprKind::Error, span.end)
    }

    /// A statement in place of text that did not parse.
    pub fn damaged_stmt(&mut self, span: Span) -> StmtId {
        self.mark_damaged(span);
        self.stmt(span.start, StmtKind::Error, span.end)
    }

    /// Notes the words in some text, so that using them elsewhere is not a second error.
    pub fn mark_damaged(&mut self, span: Span) {
        for word in self.file.slice(span).split(|letter| !is_in_name(letter)) {
            self.ast.damaged_names.insert(self.ast.symbols.get_or_intern(word));
        }
        if self.file.syntax == Syntax::Kaleidoscope {
            self.mark_operators_damaged(span);
        }
    }
}

/// Equal levels group to the left, but for `a = b = c`.
fn binds_inside(new: Operator, old: Operator) -> bool {
    new.level > old.level || (new.kind == BinaryOp::Assign && old.kind == BinaryOp::Assign)
}
