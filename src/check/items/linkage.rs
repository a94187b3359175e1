//! Declarations that refer to something defined elsewhere. All those of one name must agree.

use super::{Item, ItemId, Node};
use crate::check::scopes::{Namespace, Resolution};
use crate::check::{Context, Purpose};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{self, Name};
use crate::typed::{FunctionId, Linkage, Obstacle};

impl Context<'_> {
    /// The function or variable that a prototype or an `extern` in a block refers to, if one is known.
    pub fn find_linked(&mut self, name: Name) -> Option<Resolution> {
        let (key, batch) = ((Namespace::Value, name.symbol), &self.items.batch);
        let candidates = [batch.own.get(&(self.file, key)), batch.public.get(&key)].into_iter().flatten();
        let has_linkage =
            |&item: &ItemId| matches!(self.items.all[item].primary.node, Node::Function(_) | Node::Variable(_));
        let Some(item) = candidates.copied().find(has_linkage) else {
            return batch.externals.get(&name.symbol).copied();
        };
        let Item { primary, ref others, linkage, .. } = self.items.all[item];
        if linkage == Linkage::Private
            && name.span < primary.span
            && others.first().is_none_or(|first| name.span < first.span)
        {
            self.report_late_static(primary.span, name.span);
        }
        Some(self.resolve(item, name.span))
    }

    /// Records the first declaration of a C function or variable that has no item.
    pub fn add_external(&mut self, name: Name, resolution: Resolution) {
        self.items.batch.externals.insert(name.symbol, resolution);
    }

    /// Checks a prototype in a block, given what its name already refers to.
    pub fn link_prototype(&mut self, id: ast::FunctionId, known: Option<Resolution>) -> Resolution {
        let written = &self.ast[id];
        match known {
            Some(Resolution::Function(function)) => {
                self.redeclare_function(id, function);
                Resolution::Function(function)
            }
            Some(other) => self.refuse_other_kind(written.name, other),
            None => {
                let function = self.new_function(written, Linkage::Public);
                let function = self.program.functions.alloc(function);
                self.leave_to_c(function, written);
                self.add_external(written.name, Resolution::Function(function));
                Resolution::Function(function)
            }
        }
    }

    /// Takes a prototype with no definition for a C function, and checks that C could define it.
    pub(super) fn leave_to_c(&mut self, function: FunctionId, written: &ast::Function) {
        // A later entry may yet define it.
        if self.purpose == Purpose::Interact && written.specifiers.storage != Some(ast::Storage::Extern) {
            return;
        }
        self.items.c_functions.insert(function);
        let Some(obstacle) = self.program.obstacle(function) else { return };
        if self.ast.damaged_names.contains(&written.name.symbol) {
            return;
        }
        let (types, signature) = (&self.program.types, &self.program[function].signature);
        let unfit = signature.parameters.iter().find(|parameter| !types.crosses_to_c(parameter.passing()));
        let (span, ty) = unfit.map_or((written.specifiers.span, signature.result), |it| (it.span, it.ty));
        let (message, help) = match obstacle {
            Obstacle::File => {
                ("a `FILE *` crosses to C only as an argument or a result".into(), "pass the file on its own, by value")
            }
            Obstacle::WritableString => {
                ("C cannot be given strings to change".into(), "pass it by value or as `const`, or use a `char` array")
            }
            Obstacle::Container => {
                (format!("`{}` cannot cross to C", self.type_name(ty)), "C has no lists or maps: take an array instead")
            }
        };
        let error = Diagnostic::new(Code::CannotCrossToC, span, message).help(help);
        self.report(error.also(written.name.span, "this has no body, so it is a C function"));
    }

    /// Reports a name that is declared both as a function and as a variable.
    pub fn refuse_other_kind(&mut self, name: Name, other: Resolution) -> Resolution {
        match other {
            Resolution::Function(function) => self.report_conflict(name.span, self.program[function].span),
            Resolution::Global(global) => self.report_conflict(name.span, self.program[global].span),
            Resolution::Generic(item) => self.report_conflict(name.span, self.items.all[item].primary.span),
            _ => {}
        }
        Resolution::Invalid
    }

    pub fn report_conflict(&mut self, here: Span, there: Span) {
        let message = format!("`{}` is declared with two different types", self.sources.slice(here));
        self.report(Diagnostic::new(Code::ConflictingDeclaration, here, message).also(there, "the other declaration"));
    }

    pub(super) fn report_late_static(&mut self, here: Span, first: Span) {
        let message = format!("`{}` is `static`, but an earlier declaration is not", self.sources.slice(here));
        let error = Diagnostic::new(Code::ConflictingDeclaration, here, message).also(first, "the earlier declaration");
        self.report(error.help("make the first declaration a `static` one at top level, or remove it"));
    }
}
