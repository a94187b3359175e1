//! Kaleidoscope's functions, which are known from their `def` or `extern` onward and can be replaced.

use rustc_hash::FxHashMap;

use super::Node;
use crate::check::Context;
use crate::check::scopes::{Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::load::ParsedFile;
use crate::source::Span;
use crate::syntax::ast::{self, Symbol};
use crate::typed::*;

/// The first `def` of each name, which is what an `extern` before it means.
pub type FirstDefinitions = FxHashMap<Symbol, ast::FunctionId>;

impl Context<'_> {
    /// Makes an item of each `def` in files that are read as one text. The last of each name is public.
    pub(super) fn collect_definitions(&mut self, files: &[&ParsedFile]) -> FirstDefinitions {
        let mut first = FirstDefinitions::default();
        for file in files.iter().rev() {
            self.file = file.id;
            for &statement in file.statements.iter().rev() {
                let ast::StmtKind::Function(function) = self.ast[statement].kind else { continue };
                let is_replaced = first.insert(self.ast[function].name.symbol, function).is_some();
                if is_replaced {
                    self.new_item(Node::Function(function), Linkage::Private);
                } else {
                    self.collect_node(Node::Function(function));
                }
            }
        }
        first
    }

    pub fn check_def(&mut self, id: ast::FunctionId) {
        let (name, Resolution::Function(function)) = (self.ast[id].name, self.resolve_node(Node::Function(id))) else {
            return;
        };
        let replaced = self.items.batch.callable.insert(name.symbol, function);
        if let Some(replaced) =
            replaced.filter(|&replaced| replaced != function && self.program[replaced].origin != Origin::Prelude)
        {
            self.warn_of_replacement(name, replaced);
        }
        self.define_function(id);
    }

    /// An `extern` names a function already known, or the next `def`, or one in Toy, or else one in C.
    pub fn check_extern(&mut self, id: ast::FunctionId, first: &FirstDefinitions) {
        let written = &self.ast[id];
        let name = written.name;
        let declared = self.new_function(written, Linkage::Public);
        let known = self.callable(name.symbol).map(Resolution::Function);
        let known = known.or_else(|| first.get(&name.symbol).map(|&def| self.resolve_node(Node::Function(def))));
        let builtin = self.program.runtime.get(self.text(name.symbol)).copied();
        let builtin =
            builtin.filter(|&builtin| self.signatures_agree(&declared.signature, &self.program[builtin].signature));
        let function = match known.or_else(|| self.find_linked(name)) {
            Some(Resolution::Function(function)) => {
                self.record_use(name.span, self.program[function].span);
                if !self.signatures_agree(&declared.signature, &self.program[function].signature) {
                    let message = format!("`{}` is declared with two different lists of parameters", declared.name);
                    let error = Diagnostic::new(Code::ConflictingDeclaration, name.span, message);
                    self.report(error.also(self.program[function].span, "the other declaration"));
                }
                function
            }
            Some(other) => {
                self.refuse_other_kind(name, other);
                self.program.functions.alloc(declared)
            }
            None => builtin.unwrap_or_else(|| {
                let function = self.program.functions.alloc(declared);
                self.record_resolution(name.span, Resolution::Function(function), None);
                self.add_external(name, Resolution::Function(function));
                function
            }),
        };
        self.items.batch.callable.insert(name.symbol, function);
    }

    pub fn callable(&self, name: Symbol) -> Option<FunctionId> {
        if let Some(&function) = self.items.batch.callable.get(&name) {
            return Some(function);
        }
        match *self.items.earlier.get(&(Namespace::Value, name))? {
            // An `extern` in an earlier entry named it, so it may be the prelude's.
            Resolution::Function(function) => Some(function),
            _ => self.earlier_function(name),
        }
    }

    pub fn callable_names(&self) -> Vec<Symbol> {
        self.items.batch.callable.keys().copied().collect()
    }

    /// Where this file has a `def` of a name, whether or not it can be called yet.
    pub fn find_def(&self, name: Symbol) -> Option<Span> {
        Some(self.items.all[*self.items.batch.own.get(&(self.file, (Namespace::Value, name)))?].primary.span)
    }
}
