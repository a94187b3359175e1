//! What the REPL asks about earlier entries, and how a later definition completes or replaces theirs.

use crate::check::scopes::{Namespace, Resolution};
use crate::check::{Context, Purpose, Session};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Syntax;
use crate::syntax::ast::{self, Symbol};
use crate::typed::*;

/// Whether the value of each top-level expression is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Echo {
    #[default]
    Values,
    Nothing,
}

impl Session {
    pub fn set_echo(&mut self, echo: Echo) {
        self.items.echo = echo;
    }

    /// Keeps a batch that was stopped while it ran. Its variables may not be set, so they replace nothing.
    pub fn keep_unfinished(&mut self) {
        self.items.drop_replacing_variables();
        self.keep();
    }

    /// Undoes what a batch that is not kept has done to earlier ones.
    pub fn forget(&mut self) {
        self.items.forget_batch(&mut self.program);
    }

    /// The type of the latest batch's last top-level expression.
    pub fn shown_type(&self) -> Option<Type> {
        self.items.shown_type
    }

    /// The functions that the latest batch defines at top level, in the order of the source.
    pub fn defined_functions(&self) -> Vec<FunctionId> {
        let resolutions = self.items.batch.own.values().map(|&item| self.items.resolved(Resolution::Item(item)));
        let mut functions: Vec<_> =
            resolutions.filter_map(as_function).filter(|&id| self.program[id].body.is_some()).collect();
        functions.sort_by_key(|&id| self.program[id].span);
        functions
    }

    /// The function that a name refers to in the next entry.
    pub fn kept_function(&self, name: Symbol) -> Option<FunctionId> {
        as_function(self.items.resolved(*self.items.earlier.get(&(Namespace::Value, name))?))
    }

    /// Whether the prelude or an earlier entry has declared a value with this name.
    pub fn keeps(&self, name: Symbol) -> bool {
        self.items.earlier.contains_key(&(Namespace::Value, name))
    }

    /// Every name that the next entry can use, some of them twice.
    pub fn kept_names(&self) -> impl Iterator<Item = Symbol> {
        self.items.earlier.keys().map(|&(_, symbol)| symbol).chain(self.items.builtins.keys().copied())
    }
}

fn as_function(resolution: Resolution) -> Option<FunctionId> {
    if let Resolution::Function(function) = resolution { Some(function) } else { None }
}

impl Context<'_> {
    /// The prototype that a definition completes, which is how the functions of two entries call each other.
    pub(super) fn prototype_from_earlier_entry(
        &mut self,
        written: &ast::Function,
        function: &Function,
    ) -> Option<FunctionId> {
        let earlier = self.earlier_function(written.name.symbol).filter(|_| written.body.is_some())?;
        let Function { body, signature, span, .. } = &self.program[earlier];
        if body.is_some() {
            self.warn_of_replacement(written.name, earlier);
            return None;
        }
        // The earlier callers are not checked again, so they must be able to rely on all that they were told.
        let length = |parameter: &Parameter| self.program.types.as_array(parameter.ty)?.length;
        let needs_no_more = |(old, new)| length(old).is_none() || length(new) <= length(old);
        let mut parameters = signature.parameters.iter().zip(&function.signature.parameters);
        if self.signatures_agree(signature, &function.signature) && parameters.all(needs_no_more) {
            return (!self.items.batch.completed.contains_key(&earlier)).then_some(earlier);
        }
        if self.syntax() == Syntax::Toy && !self.remaining_callers(earlier).is_empty() {
            let message = format!("`{}` differs from the prototype that earlier code calls", function.name);
            let error = Diagnostic::new(Code::ConflictingDeclaration, written.name.span, message);
            self.report(
                error
                    .also(*span, "the prototype")
                    .help("to change it, enter the new prototype, and then its callers again"),
            );
        }
        None
    }

    /// The function that an earlier entry left under a name.
    pub(super) fn earlier_function(&self, name: Symbol) -> Option<FunctionId> {
        let function = as_function(self.items.resolved(*self.items.earlier.get(&(Namespace::Value, name))?))?;
        (self.purpose == Purpose::Interact && self.program[function].origin != Origin::Prelude).then_some(function)
    }

    /// Records a call, if a later definition could replace the callee.
    pub fn record_call(&mut self, callee: FunctionId) {
        if (self.purpose == Purpose::Interact || self.syntax() == Syntax::Kaleidoscope)
            && let Some(caller) = self.outermost_function
            && caller != callee
        {
            self.items.batch.callers.entry(callee).or_default().push(caller);
        }
    }

    /// The callers of a function, without those of earlier entries that are replaced themselves.
    fn remaining_callers(&self, callee: FunctionId) -> Vec<FunctionId> {
        let is_current = |&&caller: &&FunctionId| {
            let Some(name) = self.ast.symbols.get(&self.program[caller].name) else { return false };
            let (key, batch) = ((Namespace::Value, name), &self.items.batch);
            let is_redefined = batch.own.contains_key(&(self.file, key)) || batch.public.contains_key(&key);
            !is_redefined && self.earlier_function(name) == Some(caller)
        };
        let earlier = self.items.callers.get(&callee).into_iter().flatten().filter(is_current);
        let mut callers: Vec<_> =
            earlier.chain(self.items.batch.callers.get(&callee).into_iter().flatten()).copied().collect();
        callers.dedup();
        callers
    }

    pub(super) fn warn_of_replacement(&mut self, name: ast::Name, replaced: FunctionId) {
        const MOST_CALLERS_SHOWN: usize = 5;
        let callers = self.remaining_callers(replaced);
        let mut message = format!("this replaces `{}` from here on", self.text(name.symbol));
        if !callers.is_empty() {
            let shown = callers.iter().take(MOST_CALLERS_SHOWN);
            let names: Vec<_> = shown.map(|&caller| format!("`{}`", self.program[caller].name)).collect();
            let more = if callers.len() > MOST_CALLERS_SHOWN { " and others" } else { "" };
            message += &format!("; {}{more} will go on calling the old one", names.join(", "));
        } else if self.purpose == Purpose::Interact {
            return;
        }
        let warning = Diagnostic::new(Code::Redefinition, name.span, message);
        self.report(warning.also(self.program[replaced].span, "the old one"));
    }
}
