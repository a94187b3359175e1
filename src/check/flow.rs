//! Control flow: branches, loops, `switch` and jumps, and which code can be reached.

use rustc_hash::FxHashMap;

use super::Checker;
use super::frame::Owner;
use super::statements::Position;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::*;

/// Whether control can get to the code being checked. Where paths meet, the least wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Live,
    Dead(Cause),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// A constant test rules the code out, as is often meant; or it has had its warning.
    Quiet,
    /// `exit`, or a loop with no way out.
    NeverReturns(Span),
    Jump(Span),
}

const NOT_REACHED: Reach = Reach::Dead(Cause::Quiet);

/// A loop or `switch` that the code being checked is in, and how its ends are reached by jumps.
pub struct JumpTarget {
    is_loop: bool,
    by_break: Option<Reach>,
    by_continue: Option<Reach>,
}

/// The parts of `while`, `do` and `for` alike.
pub struct LoopSyntax {
    pub tests_first: bool,
    pub test: Option<ast::ExprId>,
    pub step: Option<ast::ExprId>,
    pub body: ast::StmtId,
    pub span: Span,
}

fn meet(reach: Reach, other: Option<Reach>) -> Reach {
    other.map_or(reach, |other| reach.min(other))
}

impl Checker<'_> {
    pub(super) fn warn_if_unreachable(&mut self, statement: &ast::Stmt) {
        let Reach::Dead(cause) = self.frame.reach else { return };
        // C programmers write these for safety, and they do no harm.
        let stop = match (cause, &statement.kind) {
            (Cause::Quiet, _)
            | (_, ast::StmtKind::Break | ast::StmtKind::Empty | ast::StmtKind::Function(_) | ast::StmtKind::Error) => {
                return;
            }
            (Cause::NeverReturns(_), ast::StmtKind::Return(_)) => return,
            (_, ast::StmtKind::Declaration(declaration)) if declaration.declarators.is_empty() => return,
            (Cause::NeverReturns(span) | Cause::Jump(span), _) => span,
        };
        let is_final_value = matches!(statement.kind, ast::StmtKind::Expr(value, _) if matches!(self.ast[value].kind, ast::ExprKind::Integer(_)));
        if !is_final_value && !self.frame.is_damaged {
            let warning = Diagnostic::new(Code::Unreachable, statement.span, "this code can never run");
            self.report(warning.also(stop, "nothing gets past this"));
        }
        self.frame.reach = NOT_REACHED;
    }

    /// Control after a test that has given `outcome`.
    fn reach_when(&self, test: Option<ExprId>, outcome: bool) -> Reach {
        let known = test.map_or(Some(true), |test| self.known_truth(test));
        if known == Some(!outcome) { NOT_REACHED } else { self.frame.reach }
    }

    pub(super) fn if_statement(
        &mut self,
        test: ast::ExprId,
        then: ast::StmtId,
        otherwise: Option<ast::StmtId>,
        position: Position,
    ) -> StmtKind {
        let test = self.condition(test);
        let when_false = self.reach_when(Some(test), false);
        self.frame.reach = self.reach_when(Some(test), true);
        let then = self.nested_branch(then, position);
        let after_then = std::mem::replace(&mut self.frame.reach, when_false);
        let otherwise = otherwise.map(|otherwise| self.branch(otherwise, position));
        self.frame.reach = self.frame.reach.min(after_then);
        StmtKind::If { test, then, otherwise }
    }

    pub(super) fn for_statement(&mut self, start: Option<ast::StmtId>, syntax: LoopSyntax) -> StmtKind {
        let (span, first_own) = (syntax.span, self.frame.body.locals.len());
        self.scoped(span, |checker| {
            let mut code = checker.statements(start.as_slice(), Position::Inner);
            let mut checked = checker.loop_statement(syntax);
            checked.counters = checker.counters(checked.step, first_own);
            code.push(checker.add_stmt(StmtKind::Loop(Box::new(checked)), span));
            StmtKind::Block(code.into())
        })
    }

    pub(super) fn loop_statement(&mut self, syntax: LoopSyntax) -> Loop {
        let LoopSyntax { tests_first, test: written_test, step, body, span } = syntax;
        let first_expr = self.frame.body.exprs.len();
        let mut test = written_test.filter(|_| tests_first).map(|test| self.condition(test));
        let mut by_test = self.reach_when(test, false);
        self.frame.reach = self.reach_when(test, true);
        let (body, jumps) = self.with_target(true, |checker| checker.nested_branch(body, Position::Inner));
        self.frame.reach = meet(self.frame.reach, jumps.by_continue);
        let step = step.map(|step| self.effect(step));
        if !tests_first {
            test = written_test.map(|test| self.condition(test));
            by_test = self.reach_when(test, false);
        }
        let is_endless = test.is_none_or(|test| self.known_truth(test) == Some(true)) && jumps.by_break.is_none();
        let keyword = Span::new(
            span.start,
            span.start + self.sources.slice(span).bytes().take_while(u8::is_ascii_alphabetic).count() as u32,
        );
        self.frame.reach =
            if is_endless { Reach::Dead(Cause::NeverReturns(keyword)) } else { meet(by_test, jumps.by_break) };
        Loop { tests_first, test, body, step, counters: Vec::new(), exprs: self.frame.body.exprs_since(first_expr) }
    }

    /// The loop's own variables that change only in its step, and there on every pass.
    fn counters(&mut self, step: Option<ExprId>, first_own: usize) -> Vec<LocalId> {
        let (mut waiting, mut writes) = (Vec::from_iter(step), Vec::new());
        let body = &mut self.frame.body;
        while let Some(expr) = waiting.pop() {
            match body[expr].kind {
                ExprKind::Comma(first, second) => waiting.extend([second, first]),
                ExprKind::Assign(place, _) | ExprKind::Update(Update { place, .. }) => {
                    writes.extend(if let ExprKind::Local(local) = body[place].kind { Some(local) } else { None });
                }
                _ => {}
            }
        }
        writes.sort();
        let only_here =
            writes.chunk_by(LocalId::eq).filter(|same| self.frame.usage[same[0]].writes as usize == same.len());
        let is_own_number =
            |local: &LocalId| local.into_raw().into_u32() as usize >= first_own && body[*local].ty.number().is_some();
        let counters: Vec<_> = only_here.map(|same| same[0]).filter(is_own_number).collect();
        counters.iter().for_each(|&counter| body[counter].changes = Changes::AsCounter);
        counters
    }

    fn with_target<T>(&mut self, is_loop: bool, check: impl FnOnce(&mut Self) -> T) -> (T, JumpTarget) {
        self.frame.targets.push(JumpTarget { is_loop, by_break: None, by_continue: None });
        let result = check(self);
        (result, self.frame.targets.pop().expect("it was pushed above"))
    }

    pub(super) fn jump(&mut self, kind: StmtKind, span: Span) -> StmtKind {
        let (is_break, reach) = (matches!(kind, StmtKind::Break), self.frame.reach);
        match self.frame.targets.iter_mut().rev().find(|target| is_break || target.is_loop) {
            Some(target) => {
                let way = if is_break { &mut target.by_break } else { &mut target.by_continue };
                *way = Some(meet(reach, *way));
                self.leave_by_jump(span);
            }
            None if self.diagnostics.is_muted(self.scopes.span_at(1).unwrap_or(span)) => {}
            None if is_break => self.error(Code::MisplacedJump, span, "`break` must be inside a loop or a `switch`"),
            None => self.error(Code::MisplacedJump, span, "`continue` must be inside a loop"),
        }
        kind
    }

    fn leave_by_jump(&mut self, span: Span) {
        if self.frame.reach == Reach::Live {
            self.frame.reach = Reach::Dead(Cause::Jump(span));
        }
    }

    pub(super) fn return_statement(&mut self, written: Option<ast::ExprId>, span: Span) -> StmtKind {
        let value = written.map(|written| (self.value(written), self.ast[written].span));
        let Owner::Function(function) = self.frame.owner else {
            let error = Diagnostic::new(Code::MisplacedJump, span, "`return` must be inside a function");
            // A syntax error may have cost the function its header or a brace.
            if !self.diagnostics.is_muted(self.sources[self.file].span()) {
                self.report(error.help("`exit(status)` ends the program"));
            }
            return StmtKind::Return(None);
        };
        let Function { ref name, span: declared, signature: Signature { result, .. }, .. } = self.program[function];
        let (span, problem) = match (value, result) {
            (_, Type::Error) | (None, Type::Void) => (span, None),
            (Some((value, _)), Type::Void) if matches!(self.type_of(value), Type::Void | Type::Error) => (span, None),
            (Some((_, span)), Type::Void) => (span, Some(format!("`{name}` is `void`, so it cannot return a value"))),
            (None, _) => (span, Some(format!("`{name}` must return `{}`", self.type_name(result)))),
            (Some((value, value_span)), _) => return self.give(value, value_span, span),
        };
        if let Some(problem) = problem {
            self.refuse(Diagnostic::new(Code::BadReturn, span, problem).also(declared, "declared here"));
        }
        self.leave_by_jump(span);
        StmtKind::Return(value.map(|(value, _)| value))
    }

    /// Returns a value from the function, with or without the keyword.
    pub(super) fn give(&mut self, value: ExprId, value_span: Span, span: Span) -> StmtKind {
        let Owner::Function(function) = self.frame.owner else { unreachable!("only a function has a value") };
        let Function { span: declared, signature: Signature { result, .. }, .. } = self.program[function];
        let value = self
            .try_coerce(value, result, value_span)
            .unwrap_or_else(|error| self.refuse(error.also(declared, "the result of this function")));
        self.frame.gives_value = true;
        self.leave_by_jump(span);
        StmtKind::Return(Some(value))
    }

    pub(super) fn switch_statement(&mut self, written: ast::ExprId, block: ast::StmtId) -> StmtKind {
        let value = self.integer(written, "the value of a `switch`");
        let value = self.promote(value);
        let ast::Stmt { kind: ast::StmtKind::Block(statements), span } = &self.ast[block] else {
            unreachable!("the grammar asks for a block")
        };
        let first_expr = self.frame.body.exprs.len();
        let exprs = self.frame.body.exprs_since(first_expr);
        let mut switch = Switch { value, body: Vec::new(), bypassed: Vec::new(), exprs };
        let mut labels = FxHashMap::default();
        let entry = self.frame.reach;
        self.frame.reach = NOT_REACHED;
        let ((), jumps) = self.with_target(false, |checker| {
            checker.scoped(*span, |checker| {
                checker.collect_functions(statements);
                let mut unlabelled = 0;
                for &statement in statements {
                    let label = &checker.ast[statement];
                    if !matches!(label.kind, ast::StmtKind::Case(_) | ast::StmtKind::Default) {
                        checker.statement(statement, Position::Inner, &mut switch.body);
                        continue;
                    }
                    checker.bypass(&mut switch, unlabelled, label.span);
                    checker.label(label, &mut switch, &mut labels);
                    checker.frame.reach = checker.frame.reach.min(entry);
                    unlabelled = switch.body.len();
                }
            });
        });
        let by_no_label = (!labels.contains_key(&None)).then_some(entry);
        self.frame.reach = meet(meet(self.frame.reach, jumps.by_break), by_no_label);
        switch.exprs = self.frame.body.exprs_since(first_expr);
        StmtKind::Switch(Box::new(switch))
    }

    /// Notes the declarations since the last label, which this one jumps past.
    fn bypass(&mut self, switch: &mut Switch, from: usize, label: Span) {
        for &statement in &switch.body[from..] {
            match self.frame.body[statement] {
                Stmt { kind: StmtKind::Declare(local, _), .. } => {
                    self.frame.body[local].changes = Changes::Freely;
                    switch.bypassed.push(local);
                }
                Stmt { kind: StmtKind::Allocate { .. }, span } => {
                    let error =
                        Diagnostic::new(Code::BadCase, label, "this label jumps past an array with a run-time length");
                    self.report(
                        error.also(span, "declared here").help("put braces around the array and the code that uses it"),
                    );
                }
                _ => {}
            }
        }
    }

    fn label(&mut self, label: &ast::Stmt, switch: &mut Switch, seen: &mut FxHashMap<Option<i64>, Span>) {
        let value = match (&label.kind, self.type_of(switch.value).number()) {
            (&ast::StmtKind::Case(written), number) => {
                let value = self.integer_constant(written, "a `case` label").zip(number);
                let Some(Constant::Integer(bits)) = value.map(|(value, number)| Constant::wrapping(number, value))
                else {
                    return;
                };
                Some(bits)
            }
            _ => None,
        };
        if let Some(first) = seen.insert(value, label.span) {
            self.report(
                Diagnostic::new(Code::BadCase, label.span, "this `switch` already has the same label")
                    .also(first, "first used here"),
            );
        }
        switch.body.push(self.add_stmt(StmtKind::Case(value), label.span));
    }
}
