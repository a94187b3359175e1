//! What only Kaleidoscope has: its calls and operators, its own idea of truth, `for` and `var`.
//! Everything else is checked as Toy is.

use super::{BodyChecker, Owner};
use crate::check::items::FirstDefinitions;
use crate::check::scopes::{Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::Comparison;
use crate::source::{Span, Syntax};
use crate::syntax::ast::{self, Name, Symbol};
use crate::syntax::kaleidoscope::unknown_operator;
use crate::syntax::repair::paragraph_around;
use crate::syntax::vocabulary::is_in_name;
use crate::typed::*;

impl BodyChecker<'_> {
    pub(super) fn check_kaleidoscope_item(
        &mut self,
        statement: ast::StmtId,
        first: &FirstDefinitions,
        code: &mut Vec<StmtId>,
    ) {
        let ast::Stmt { ref kind, span } = self.ast[statement];
        match *kind {
            ast::StmtKind::Function(function) => self.cx.check_def(function),
            ast::StmtKind::Declaration(ref declaration) => {
                let [ast::Declarator::Prototype(function)] = declaration.declarators[..] else {
                    unreachable!("it is an `extern`")
                };
                self.cx.check_extern(function, first);
            }
            ast::StmtKind::Expr(expr, _) => {
                let arguments = vec![PrintArgument::Value(self.check_value(expr))];
                let print = Print { sink: Sink::Output, format: self.string(b"Evaluated to %f\n", span), arguments };
                let print = self.add(ExprKind::Print(Box::new(print)), Type::INT, span);
                code.push(self.add_stmt(StmtKind::Evaluate(print), span));
            }
            _ => self.is_damaged = true,
        }
    }

    pub(super) fn check_kaleidoscope_call(&mut self, name: Name, arguments: &[ast::ExprId], span: Span) -> ExprId {
        let text = self.cx.text(name.symbol);
        let builtin = ["putchard", "printd"].contains(&text).then(|| self.cx.program.runtime[text]);
        let is_operator = !text.ends_with(is_in_name);
        match self.cx.callable(name.symbol).or(builtin) {
            Some(_) if is_operator && self.ast.damaged_names.contains(&name.symbol) => {}
            Some(function) => {
                self.cx.record_use(name.span, self.cx.program[function].span);
                return self.check_function_call(function, arguments, span);
            }
            None => self.unknown_function(name, is_operator),
        }
        self.skip_arguments(arguments, span)
    }

    fn unknown_function(&mut self, name: Name, is_operator: bool) {
        let text = self.cx.text(name.symbol);
        let error = |message| Diagnostic::new(Code::UnknownName, name.span, message);
        if is_operator {
            // Each misplaced operator is a mistake of its own.
            self.cx.unknown_names.reported.remove(&(name.symbol, None));
        }
        if !self.should_report_unknown(name, false) {
            if is_operator && self.owner == Owner::TopLevel && self.cx.diagnostics.can_mute() {
                self.cx.diagnostics.mute(paragraph_around(&self.cx.sources[self.cx.file], name.span));
            }
            return;
        }
        if let Some(later) = self.cx.find_def(name.symbol) {
            let error = error(format!("`{text}` is used before it is declared")).also(later, "defined here");
            self.cx.report(error.help("move its `def` up, or declare it first with `extern`"));
        } else if is_operator {
            self.report_in_item(unknown_operator(&self.cx.sources[self.cx.file], name.span));
        } else if self
            .cx
            .program
            .runtime
            .get(text)
            .is_some_and(|&builtin| self.cx.program[builtin].signature.result == Type::DOUBLE)
        {
            self.cx.report(
                error(format!("`{text}` is not declared")).help(format!("to use C's, write `extern {text}(..)` first")),
            );
        } else {
            self.report_unknown(name, "function");
        }
    }

    /// An item ends at the first token that cannot continue it, so a mistake can cut a `def` in two.
    /// Its second half is then top-level code, in which none of its variables is known.
    pub(super) fn report_in_item(&mut self, error: Diagnostic) {
        if self.cx.syntax() != Syntax::Kaleidoscope || self.owner != Owner::TopLevel {
            return self.cx.report(error);
        }
        let file = &self.cx.sources[self.cx.file];
        let paragraph = paragraph_around(file, error.span());
        let before = file.slice(Span::new(paragraph.start, error.span().start));
        let is_cut = before.starts_with("def ") && !before.contains(';');
        let help = "the `def` has ended before this: is an operator missing?";
        let is_operator = !file.slice(error.span()).starts_with(|letter: char| letter.is_alphabetic() || letter == '_');
        if !is_cut || !self.cx.diagnostics.has_error_in(paragraph) {
            self.cx.report(if is_cut && error.help.is_none() && error.fix.is_none() {
                error.help(help)
            } else {
                error
            });
        }
        if is_cut || is_operator {
            self.cx.diagnostics.mute(paragraph);
        }
    }

    /// Functions have names of their own, and there are no globals.
    pub(super) fn kaleidoscope_variable(&mut self, name: Name) -> Option<(Resolution, Span)> {
        self.cx.scopes.find((Namespace::Value, name.symbol))?;
        self.cx.find(Namespace::Value, name)
    }

    pub(super) fn check_prefix_operator(&mut self, symbol: Symbol, operand: ast::ExprId, span: Span) -> ExprId {
        let length = ast::UnaryOp::Defined(symbol).text(self.ast).len() as u32;
        let name = Name { symbol, span: Span::new(span.start, span.start + length) };
        self.nested(span, |checker| checker.check_kaleidoscope_call(name, &[operand], span))
            .unwrap_or_else(|| self.invalid(span))
    }

    /// `a < b` is `!(a >= b)`, which holds for NaN.
    pub(super) fn check_unordered(
        &mut self,
        op: Comparison,
        left: ast::ExprId,
        right: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let (left, right) = (self.check_value(left), self.check_value(right));
        let opposite = self.compare(op.negated(), left, right, span);
        let holds = self.apply_unary(UnaryOp::Not, opposite, span);
        self.convert(holds, Type::DOUBLE)
    }

    pub(super) fn kaleidoscope_truth(&mut self, value: ExprId, span: Span) -> ExprId {
        match self.body[value].kind {
            ExprKind::Convert(comparison) if self.type_of(comparison) == Type::BOOL => comparison,
            _ => self.apply_unary(UnaryOp::IsOrderedNonZero, value, span),
        }
    }

    /// Checks a variable's initialiser, where its name still refers to any outer one, and then declares it.
    fn declare_variable(&mut self, id: ast::VariableId) -> (LocalId, ExprId) {
        let ast::Variable { name, initializer, span, .. } = self.ast[id];
        let name = name.expect("the grammar gives it a name");
        let value = match initializer {
            Some(written) => self.check_operand(written),
            None => self.zero(Type::DOUBLE, span),
        };
        let local = self.add_variable(name.span, Type::DOUBLE, false);
        let resolution = self.resolution_of(local);
        self.cx.scopes.bind((Namespace::Value, name.symbol), resolution, name.span);
        self.cx.record_resolution(name.span, resolution, self.scope_from(name));
        (local, value)
    }

    pub(super) fn check_for_in(
        &mut self,
        counter: ast::VariableId,
        test: ast::ExprId,
        step: Option<ast::ExprId>,
        body: ast::ExprId,
        span: Span,
    ) -> ExprId {
        self.scoped(span, |checker| {
            let (counter, start) = checker.declare_variable(counter);
            let test = checker.check_nested(test, Self::check_condition);
            let step = match step {
                Some(step) => checker.check_operand(step),
                None => checker.constant(Constant::Floating(1.0), Type::DOUBLE, span),
            };
            let body = checker.check_operand(body);
            if checker.body[counter].changes == Changes::Never {
                checker.body[counter].changes = Changes::AsCounter;
            }
            checker.add(ExprKind::Repeat { counter, start, body, step, test }, Type::DOUBLE, span)
        })
    }

    pub(super) fn check_var_in(&mut self, variables: &[ast::VariableId], body: ast::ExprId, span: Span) -> ExprId {
        self.scoped(span, |checker| {
            let locals: Vec<_> = variables.iter().map(|&variable| checker.declare_variable(variable)).collect();
            let body = checker.check_operand(body);
            locals.into_iter().rev().fold(body, |body, (local, value)| {
                checker.add(ExprKind::Let { local, value, body }, Type::DOUBLE, span)
            })
        })
    }
}
