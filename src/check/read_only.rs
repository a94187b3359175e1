//! Which `char s[]` parameters are only read, so that `--fix` can add the `const` that C does not ask for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use crate::source::Span;
use crate::syntax::ast;

/// Each array is known by where its name is declared.
#[derive(Default)]
pub struct TextParameters {
    /// How many places may change each one, other than those that only pass it on.
    pub writes: FxHashMap<Span, i32>,
    /// The arrays that are passed to each parameter.
    pub arguments: FxHashMap<Span, Vec<Span>>,
    /// The first error about read-only text that each parameter has caused.
    pub refusals: FxHashMap<Span, Span>,
}

impl TextParameters {
    pub fn note_write(&mut self, array: Span) {
        *self.writes.entry(array).or_default() += 1;
    }

    /// Passing an array on was counted as a write. It is one only if the parameter that receives it is written.
    pub fn note_passed_on(&mut self, array: Span, parameter: Span) {
        *self.writes.entry(array).or_default() -= 1;
        self.arguments.entry(parameter).or_default().push(array);
    }

    fn written(&self) -> FxHashSet<Span> {
        let mut waiting: Vec<_> =
            self.writes.iter().filter(|&(_, &count)| count > 0).map(|(&array, _)| array).collect();
        let mut written = FxHashSet::default();
        while let Some(array) = waiting.pop() {
            if written.insert(array) {
                waiting.extend(self.arguments.get(&array).into_iter().flatten());
            }
        }
        written
    }
}

impl Context<'_> {
    /// Gives the errors their fixes, once every body is checked.
    pub fn offer_const_parameters(&mut self) {
        let parameters = std::mem::take(&mut self.items.text_parameters);
        if parameters.refusals.is_empty() {
            return;
        }
        let written = parameters.written();
        for variable in self.ast.variables.values() {
            let Some(name) = variable.name.filter(|name| !written.contains(&name.span)) else { continue };
            if let Some(&error) = parameters.refusals.get(&name.span) {
                self.offer_const(error, variable);
            }
        }
    }

    /// Adds a fix to the error at some place.
    pub fn offer_const(&mut self, error: Span, parameter: &ast::Variable) {
        let message = "the text is only read, so add `const`";
        self.diagnostics.amend(error, |error| error.fix(message, parameter.specifiers.span.before(), "const "));
    }
}
