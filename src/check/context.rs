//! What the checking of every item and every body shares.

use rustc_hash::FxHashSet;

use super::body::Owner;
use super::captures::Captures;
use super::items::{InstanceId, Items};
use super::lints::Callees;
use super::scopes::{Namespace, Resolution, Scopes};
use super::{NameIndex, Purpose};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::{FileId, Sources, Span, Syntax};
use crate::syntax::ast::{self, Ast, Name};
use crate::typed::{FunctionId, Program, Type};

/// The program so far, as seen from one file. The questions that it answers about items are in `items`.
pub struct Context<'a> {
    pub sources: &'a Sources,
    pub ast: &'a Ast,
    pub diagnostics: &'a mut Diagnostics,
    pub program: &'a mut Program,
    pub index: &'a mut NameIndex,
    pub items: &'a mut Items,
    pub scopes: &'a mut Scopes,
    pub unknown_names: &'a mut UnknownNames,
    pub captures: &'a mut Captures,
    pub callees: &'a mut Callees,
    pub purpose: Purpose,
    pub file: FileId,
    /// The instance of a generic that the code being checked is part of.
    pub instance: Option<InstanceId>,
    /// How many bodies are being checked, each waiting for the next. It tells their variables apart.
    pub level: u32,
    /// The top-level function that the code being checked is in.
    pub outermost_function: Option<FunctionId>,
}

pub struct UnknownNames {
    /// A variable is reported once in each function, and any other name once in all.
    pub reported: FxHashSet<(ast::Symbol, Option<Owner>)>,
    /// How many more unknown names go unreported. Each declaration whose name was lost to a syntax error excuses one.
    pub excuses: usize,
}

impl<'a> Context<'a> {
    /// Lends the context to the checking of something in `file`.
    pub fn in_file(&mut self, file: FileId) -> Context<'_> {
        Context {
            diagnostics: self.diagnostics,
            program: self.program,
            index: self.index,
            items: self.items,
            scopes: self.scopes,
            unknown_names: self.unknown_names,
            captures: self.captures,
            callees: self.callees,
            file,
            ..*self
        }
    }

    pub fn in_instance(&mut self, file: FileId, instance: Option<InstanceId>) -> Context<'_> {
        Context { instance, ..self.in_file(file) }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        // Without its arguments a generic is only partly known, so a warning would be a guess.
        if !diagnostic.is_error() && (self.is_in_library() || self.lacks_arguments()) {
            return;
        }
        match self.instance {
            Some(instance) => self.report_in_instance(diagnostic, instance),
            None => self.diagnostics.report(diagnostic),
        }
    }

    pub fn error(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(code, span, message));
    }

    pub fn text(&self, symbol: ast::Symbol) -> &'a str {
        self.ast.text(symbol)
    }

    pub fn type_name(&self, ty: Type) -> String {
        self.program.types.name(ty)
    }

    pub fn syntax(&self) -> Syntax {
        self.sources[self.file].syntax
    }

    pub fn is_in_prelude(&self) -> bool {
        self.file == FileId::PRELUDE
    }

    pub fn is_in_library(&self) -> bool {
        self.sources[self.file].is_library
    }

    /// Declares a name in the innermost scope, and tells whether it is new there, as it must be.
    pub fn bind(&mut self, namespace: Namespace, name: Name, resolution: Resolution) -> bool {
        let first = self.scopes.find_in_innermost((namespace, name.symbol)).map(|binding| binding.span);
        if let Some(first) = first {
            self.report_defined_twice(name.span, first);
        }
        self.scopes.bind((namespace, name.symbol), resolution, name.span);
        first.is_none()
    }

    pub fn report_defined_twice(&mut self, second: Span, first: Span) {
        if self.diagnostics.is_muted(first) {
            return self.diagnostics.withdraw_guess(second);
        }
        let message = format!("`{}` is defined twice", self.sources.slice(second));
        self.report(
            Diagnostic::new(Code::DefinedTwice, second, message)
                .label("defined again here")
                .also(first, "first defined here"),
        );
    }
}
