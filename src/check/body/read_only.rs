//! Which `char s[]` parameters could be `const`. C lets a literal be passed for one without, and Toy does not.

use rustc_hash::{FxHashMap, FxHashSet};

use super::BodyChecker;
use crate::check::Context;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::*;

/// A parameter is known by where its name is.
#[derive(Default)]
pub struct TextParameters {
    unchanged: FxHashMap<Span, Unchanged>,
    /// The errors for read-only arguments, each with its parameter. They wait until all bodies are checked.
    refusals: Vec<(Diagnostic, Span)>,
}

/// A parameter that its own function does not write to.
struct Unchanged {
    specifiers: Span,
    /// The parameters that it is passed on for, which may be written to.
    handed_to: Vec<Span>,
}

impl TextParameters {
    fn is_only_read(&self, parameter: Span) -> bool {
        let (mut waiting, mut seen) = (vec![parameter], FxHashSet::default());
        while let Some(parameter) = waiting.pop() {
            let Some(unchanged) = self.unchanged.get(&parameter) else { return false };
            waiting.extend(unchanged.handed_to.iter().filter(|&&next| seen.insert(next)));
        }
        true
    }
}

impl BodyChecker<'_> {
    /// Notes an argument for the writable `char` array parameter at `declared`.
    pub(super) fn note_handed_on(&mut self, argument: ExprId, declared: Span) {
        if let ExprKind::Local(local) = self.body[self.body.root(argument)].kind {
            self.handed_on.entry(local).or_default().push(declared);
        }
    }

    /// Refuses an argument that cannot be written, for the writable `char` array parameter at `declared`.
    pub(super) fn refuse_read_only_text(&mut self, error: Diagnostic, declared: Span) -> ExprId {
        if self.cx.instance.is_some() {
            return self.refuse(error);
        }
        let span = error.span();
        self.cx.items.text_parameters.refusals.push((error, declared));
        self.invalid(span)
    }

    /// Called when a function's body is checked.
    pub(super) fn note_unchanged_text(&mut self, written: &ast::Function) {
        if self.is_damaged {
            return;
        }
        for ((id, local), &parameter) in self.body.locals.iter().zip(&written.parameters) {
            let ast::Variable { specifiers, ref dimensions, .. } = self.ast[parameter];
            if local.is_const || **dimensions != [None] || !self.cx.program.types.is_char_array(local.ty) {
                continue;
            }
            let handed_to = self.handed_on.remove(&id).unwrap_or_default();
            if self.writes[id] as usize == handed_to.len() {
                let unchanged = Unchanged { specifiers: specifiers.span, handed_to };
                self.cx.items.text_parameters.unchanged.insert(local.span, unchanged);
            }
        }
    }
}

impl Context<'_> {
    pub fn report_read_only_text(&mut self) {
        let mut parameters = std::mem::take(&mut self.items.text_parameters);
        for (mut error, parameter) in std::mem::take(&mut parameters.refusals) {
            if !self.diagnostics.is_full() && parameters.is_only_read(parameter) {
                let place = parameters.unchanged[&parameter].specifiers.before();
                error.help = None;
                error = error.fix("the parameter is only read, so declare it `const`", place, "const ");
            }
            self.report(error);
        }
    }
}
