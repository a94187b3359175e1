//! From the syntax tree to the typed program: names, types, constants, control flow and warnings.
//!
//! `items` is the table of declarations, each resolved when first needed. `body` checks the code of
//! one function, signature or initialiser. `lints` looks for likely mistakes in a finished body.
//!
//! Checking never stops at an error. What is wrong gets `Type::Error`, which suits every use, so
//! that one mistake is reported once.

mod body;
mod builtins;
mod captures;
mod context;
mod index;
mod items;
mod lints;
mod read_only;
mod scopes;

pub use builtins::Builtin;
use captures::Captures;
use context::{Context, UnknownNames};
pub use index::{Definition, DefinitionKind, NameIndex, Use};
pub use items::Echo;
use items::Items;
use scopes::Scopes;

use crate::diagnostic::Diagnostics;
use crate::load::ParsedFile;
use crate::source::Sources;
use crate::syntax::ast::Ast;
use crate::typed::{Checks, Program};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub checks: Checks,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Compile,
    /// Only the diagnostics are wanted, so each body is dropped once it is checked.
    Diagnose,
    /// Also fills the `NameIndex`.
    Edit,
    /// The value of each top-level expression is printed, and `main` is a function like any other.
    Interact,
}

/// What lasts from one batch of files to the next. The prelude is the first batch, a program is the
/// second, and each entry in the REPL is one more.
pub struct Session {
    pub program: Program,
    pub index: NameIndex,
    pub purpose: Purpose,
    items: Items,
    scopes: Scopes,
    callees: lints::Callees,
}

impl Session {
    pub fn new(options: Options) -> Self {
        let program = Program { checks: options.checks, ..Program::default() };
        Self {
            program,
            index: NameIndex::default(),
            purpose: options.purpose,
            items: Items::default(),
            scopes: Scopes::default(),
            callees: lints::Callees::default(),
        }
    }

    /// Checks a batch, in which the kept names of earlier batches are visible. Any other is forgotten.
    /// `library` has the files of the library that no earlier batch has needed.
    pub fn check(
        &mut self,
        sources: &Sources,
        ast: &mut Ast,
        files: &[ParsedFile],
        library: &[ParsedFile],
        diagnostics: &mut Diagnostics,
    ) {
        let Some(first) = files.first() else { return };
        self.items.start_batch(ast, files, &mut self.program);
        lints::run_on_files(sources, ast, files, diagnostics);
        let mut cx = Context {
            sources,
            ast,
            diagnostics,
            program: &mut self.program,
            index: &mut self.index,
            purpose: self.purpose,
            items: &mut self.items,
            scopes: &mut self.scopes,
            file: first.id,
            unknown_names: &mut UnknownNames { reported: Default::default(), excuses: ast.lost_names },
            captures: &mut Captures::default(),
            callees: &mut self.callees,
            instance: None,
            level: 0,
            outermost_function: None,
        };
        cx.collect_library(library);
        cx.check_files(files);
        cx.check_reached_bodies();
        cx.close_captures();
        cx.offer_const_parameters();
        cx.index_each_name_once();
        self.callees.report_pending(&self.program, diagnostics);
    }

    /// Makes the latest batch's names visible to later ones, in place of any earlier ones.
    pub fn keep(&mut self) {
        self.items.keep_batch();
    }
}
