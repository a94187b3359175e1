//! Handing code to the lints, and their warnings to the context.

use super::{BodyChecker, Owner};
use crate::check::Purpose;
use crate::check::lints::{self, Hiding, Pending, Subject};
use crate::check::scopes::{Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::{Span, Syntax};
use crate::syntax::ast::{self, Name};
use crate::typed::*;

impl BodyChecker<'_> {
    fn subject(&self) -> Subject<'_> {
        Subject {
            sources: self.cx.sources,
            program: self.cx.program,
            body: &self.body,
            written: &self.written,
            callees: self.cx.callees,
            function: if let Owner::Function(function) = self.owner { Some(function) } else { None },
            syntax: self.cx.syntax(),
            is_damaged: self.is_damaged,
            is_built_in: self.is_built_in(),
            is_generic: self.cx.instance.is_some(),
            named_from_inside: &self.cx.scopes.named_from_inside,
        }
    }

    pub(super) fn is_built_in(&self) -> bool {
        self.cx.is_in_prelude() || self.cx.is_in_library()
    }

    /// Runs some passes. Their warnings go through the context, which knows about instances.
    fn with_subject<T>(&mut self, passes: impl FnOnce(Subject, &mut Diagnostics) -> T) -> T {
        let is_direct = self.cx.instance.is_none() && !self.cx.is_in_library();
        // A `×` that was repaired to `*` has a span of one byte, which a lint could not slice. So the lints stay quiet.
        let has_odd_characters = self.cx.diagnostics.has_reported(Code::UnexpectedCharacter);
        let mut warnings = if is_direct { std::mem::take(self.cx.diagnostics) } else { Diagnostics::default() };
        let result =
            passes(Subject { is_damaged: self.is_damaged || has_odd_characters, ..self.subject() }, &mut warnings);
        if is_direct {
            *self.cx.diagnostics = warnings;
        } else {
            for warning in warnings.into_sorted() {
                self.cx.report(warning);
            }
        }
        result
    }

    /// Lints the finished body, and tells whether control can reach its end.
    pub(super) fn run_lints(&mut self) -> bool {
        let mut findings = self.with_subject(lints::run);
        match self.owner {
            Owner::Function(function) if !self.cx.lacks_arguments() => {
                self.cx.callees.summaries.insert(function, findings.summary);
            }
            // The REPL shows the result.
            Owner::TopLevel if self.cx.purpose == Purpose::Interact => {
                findings.pending.retain(|pending| !matches!(pending, Pending::DroppedResult(..)));
            }
            _ => {}
        }
        self.cx.callees.pending.append(&mut findings.pending);
        findings.reaches_end
    }

    pub(super) fn lint_initializer(&mut self) {
        self.with_subject(lints::run_on_expressions);
    }

    /// Waits for any function that is defined further down, and that may turn out never to return.
    pub(super) fn report_missing_value(&mut self, problem: Diagnostic) {
        let unchecked = lints::unchecked_before_end(self.subject());
        if unchecked.is_empty() || self.cx.instance.is_some() {
            self.cx.report(problem);
        } else {
            self.cx.callees.pending.push(Pending::IfAllReturn(unchecked, problem.into()));
        }
    }

    pub(super) fn lint_operation(&mut self, written: (ast::Operator, ast::ExprId, ast::ExprId), checked: ExprId) {
        if let Some(warning) = lints::misspelt_operation(self.cx.sources, self.ast, written, &self.body, checked)
            && self.cx.syntax() == Syntax::Toy
            && !self.is_built_in()
        {
            self.cx.report(warning);
        }
    }

    pub(super) fn warn_if_constant_is_cut(&mut self, value: ExprId, to: Number, span: Span) {
        if self.body.constant(value).is_some()
            && !self.is_built_in()
            && let Some(warning) = lints::oversized_constant(&self.body, value, to, span, self.cx.sources.slice(span))
        {
            self.cx.report(warning);
        }
    }

    /// Notes a declaration that would assign to an outer variable if it had no type.
    pub(super) fn note_hiding(&mut self, variable: &ast::Variable, name: Name) {
        let Some(value) = variable.initializer.filter(|_| variable.dimensions.is_empty()) else { return };
        let hidden = match self.cx.scopes.find((Namespace::Value, name.symbol)) {
            Some(outer) => matches!(outer.resolution, Resolution::Local(it) if !it.is_const).then_some(outer.span),
            None => self.cx.changeable_global(name.symbol),
        };
        let Some(hidden) = hidden else { return };
        let (file, specifiers) = (&self.cx.sources[self.cx.file], variable.specifiers.span);
        let is_first = specifiers.end <= name.span.start
            && file.slice(specifiers.after().to(name.span.before())).trim().is_empty();
        let is_last = !file.slice(self.ast[value].span.after().to(file.span())).trim_start().starts_with(',');
        if is_first && is_last {
            self.written.hiding.insert(name.span, Hiding { specifiers, hidden });
        }
    }
}
