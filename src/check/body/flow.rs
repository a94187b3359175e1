//! Control flow: branches, loops, `switch` and jumps.

use rustc_hash::FxHashMap;

use super::statements::Position;
use super::{BodyChecker, Owner};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::*;

/// The parts of `while`, `do` and `for` alike.
pub struct LoopSyntax {
    pub tests_first: bool,
    pub test: Option<ast::ExprId>,
    pub step: Option<ast::ExprId>,
    pub body: ast::StmtId,
    pub span: Span,
}

impl BodyChecker<'_> {
    pub(super) fn check_if(
        &mut self,
        test: ast::ExprId,
        then: ast::StmtId,
        otherwise: Option<ast::StmtId>,
        position: Position,
    ) -> StmtKind {
        let test = self.check_condition(test);
        let then = self.check_nested_branch(then, position);
        let otherwise = otherwise.map(|otherwise| self.check_branch(otherwise, position));
        StmtKind::If { test, then, otherwise }
    }

    pub(super) fn check_for(&mut self, start: Option<ast::StmtId>, syntax: LoopSyntax) -> StmtKind {
        let (span, first_own) = (syntax.span, self.body.locals.len());
        self.scoped(span, |checker| {
            let mut code = checker.check_statements(start.as_slice(), Position::Inner);
            let mut checked = checker.check_loop(syntax);
            checked.counters = checker.find_counters(checked.step, first_own);
            code.push(checker.add_stmt(StmtKind::Loop(Box::new(checked)), span));
            StmtKind::Block(code.into())
        })
    }

    pub(super) fn check_loop(&mut self, syntax: LoopSyntax) -> Loop {
        let LoopSyntax { tests_first, test: written_test, step, body, .. } = syntax;
        let first_expr = self.body.exprs.len();
        let mut test = written_test.filter(|_| tests_first).map(|test| self.check_condition(test));
        self.loops += 1;
        let body = self.check_nested_branch(body, Position::Inner);
        self.loops -= 1;
        let step = step.map(|step| self.check_effect(step));
        if !tests_first {
            test = written_test.map(|test| self.check_condition(test));
        }
        Loop { tests_first, test, body, step, counters: Vec::new(), exprs: self.body.exprs_since(first_expr) }
    }

    /// The loop's own variables that change only in its step, and there on every pass.
    fn find_counters(&mut self, step: Option<ExprId>, first_own: usize) -> Vec<LocalId> {
        let (mut waiting, mut writes) = (Vec::from_iter(step), Vec::new());
        let body = &mut self.body;
        while let Some(expr) = waiting.pop() {
            match body[expr].kind {
                ExprKind::Comma(first, second) => waiting.extend([second, first]),
                ExprKind::Assign(place, _) | ExprKind::Update(Update { place, .. }) => {
                    if let ExprKind::Local(local) = body[place].kind {
                        writes.push(local);
                    }
                }
                _ => {}
            }
        }
        writes.sort();
        let only_here = writes.chunk_by(LocalId::eq).filter(|same| self.writes[same[0]] as usize == same.len());
        let is_own_number =
            |local: &LocalId| local.into_raw().into_u32() as usize >= first_own && body[*local].ty.number().is_some();
        let counters: Vec<_> = only_here.map(|same| same[0]).filter(is_own_number).collect();
        for &counter in &counters {
            body[counter].changes = Changes::AsCounter;
        }
        counters
    }

    pub(super) fn check_jump(&mut self, kind: StmtKind, span: Span) -> StmtKind {
        let (targets, message) = match kind {
            StmtKind::Break => (self.loops + self.switches, "`break` must be inside a loop or a `switch`"),
            _ => (self.loops, "`continue` must be inside a loop"),
        };
        if targets == 0 && !self.cx.diagnostics.is_muted(self.cx.scopes.span_at(1).unwrap_or(span)) {
            self.cx.error(Code::MisplacedJump, span, message);
        }
        kind
    }

    pub(super) fn check_return(&mut self, written: Option<ast::ExprId>, span: Span) -> StmtKind {
        let value = written.map(|written| (self.check_result(written), self.ast[written].span));
        let Owner::Function(function) = self.owner else {
            let error = Diagnostic::new(Code::MisplacedJump, span, "`return` must be inside a function");
            // A syntax error may have cost the function its header or a brace.
            if !self.cx.diagnostics.is_muted(self.cx.sources[self.cx.file].span()) {
                self.cx.report(error.help("`exit(status)` ends the program"));
            }
            self.is_damaged = true;
            return StmtKind::Return(None);
        };
        let Function { ref name, span: declared, signature: Signature { result, .. }, .. } = self.cx.program[function];
        let (span, problem) = match (value, result) {
            (_, Type::Error) | (None, Type::Void) => (span, None),
            (Some((value, _)), Type::Void) if matches!(self.type_of(value), Type::Void | Type::Error) => (span, None),
            (Some((_, span)), Type::Void) => (span, Some(format!("`{name}` is `void`, so it cannot return a value"))),
            (None, _) => (span, Some(format!("`{name}` must return `{}`", self.cx.type_name(result)))),
            (Some((value, value_span)), _) => return self.return_value(value, value_span),
        };
        if let Some(problem) = problem {
            self.refuse(Diagnostic::new(Code::BadReturn, span, problem).also(declared, "declared here"));
        }
        StmtKind::Return(value.map(|(value, _)| value))
    }

    /// A value that the function is to give, not yet converted.
    pub(super) fn check_result(&mut self, written: ast::ExprId) -> ExprId {
        let Owner::Function(function) = self.owner else { return self.check_expected_value(written, Type::Error) };
        self.check_expected_value(written, self.cx.program[function].signature.result)
    }

    /// Returns a value from the function, with or without the keyword.
    pub(super) fn return_value(&mut self, value: ExprId, value_span: Span) -> StmtKind {
        let Owner::Function(function) = self.owner else { unreachable!("only a function has a value") };
        let Function { span: declared, signature: Signature { result, .. }, .. } = self.cx.program[function];
        let value = self
            .try_coerce(value, result, value_span)
            .unwrap_or_else(|error| self.refuse(error.also(declared, "the result of this function")));
        StmtKind::Return(Some(value))
    }

    pub(super) fn check_switch(&mut self, written: ast::ExprId, block: ast::StmtId) -> StmtKind {
        let value = self.check_integer(written, "the value of a `switch`");
        let value = self.promote(value);
        let ast::Stmt { kind: ast::StmtKind::Block(statements), span } = &self.ast[block] else {
            unreachable!("the grammar asks for a block")
        };
        let first_expr = self.body.exprs.len();
        let exprs = self.body.exprs_since(first_expr);
        let mut switch = Switch { value, body: Vec::new(), bypassed: Vec::new(), exprs };
        let mut labels = FxHashMap::default();
        self.switches += 1;
        self.scoped(*span, |checker| {
            checker.collect_functions(statements);
            let mut unlabelled = 0;
            for &statement in statements {
                let label = &checker.ast[statement];
                if matches!(label.kind, ast::StmtKind::Case(_) | ast::StmtKind::Default) {
                    checker.bypass(&mut switch, unlabelled, label.span);
                    checker.check_label(label, &mut switch, &mut labels);
                    unlabelled = switch.body.len();
                } else {
                    checker.check_statement(statement, Position::Inner, &mut switch.body);
                }
            }
        });
        self.switches -= 1;
        switch.exprs = self.body.exprs_since(first_expr);
        StmtKind::Switch(Box::new(switch))
    }

    /// Notes the declarations since the last label, which this one jumps past.
    fn bypass(&mut self, switch: &mut Switch, from: usize, label: Span) {
        for &statement in &switch.body[from..] {
            match self.body[statement] {
                Stmt { kind: StmtKind::Declare(local, _), span } if self.body[local].is_reference => {
                    let error = Diagnostic::new(Code::BadCase, label, "this label jumps past a reference");
                    let help = "put braces around the reference and the code that uses it";
                    self.cx.report(error.also(span, "bound here").help(help));
                }
                Stmt { kind: StmtKind::Declare(local, _), .. } => {
                    self.body[local].changes = Changes::Freely;
                    switch.bypassed.push(local);
                }
                Stmt { kind: StmtKind::Allocate { .. }, span } => {
                    let error =
                        Diagnostic::new(Code::BadCase, label, "this label jumps past an array with a run-time length");
                    let help = "put braces around the array and the code that uses it";
                    self.cx.report(error.also(span, "declared here").help(help));
                }
                _ => {}
            }
        }
    }

    fn check_label(&mut self, label: &ast::Stmt, switch: &mut Switch, seen: &mut FxHashMap<Option<i64>, Span>) {
        let value = match (&label.kind, self.type_of(switch.value).number()) {
            (&ast::StmtKind::Case(written), number) => {
                let value = self.check_integer_constant(written, "a `case` label").zip(number);
                let Some(Constant::Integer(bits)) = value.map(|(value, number)| Constant::wrapping(number, value))
                else {
                    return;
                };
                Some(bits)
            }
            _ => None,
        };
        if let Some(first) = seen.insert(value, label.span) {
            let error = Diagnostic::new(Code::BadCase, label.span, "this `switch` already has the same label");
            self.cx.report(error.also(first, "first used here"));
        }
        switch.body.push(self.add_stmt(StmtKind::Case(value), label.span));
    }
}
