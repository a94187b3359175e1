//! From the syntax tree to the typed program: names, types, constants, control flow and warnings.
//!
//! Checking never stops at an error. What is wrong gets `Type::Error`, which suits every use, so
//! that one mistake is reported once.

mod builtins;
mod calls;
mod constants;
mod conversions;
mod entries;
mod expressions;
mod flow;
mod format;
mod frame;
mod functions;
mod hints;
mod index;
mod initializers;
mod items;
mod kaleidoscope;
mod names;
mod operators;
mod places;
mod scopes;
mod statements;
mod top_level;
mod types;
mod variables;

pub use builtins::Builtin;
pub use entries::Echo;
use frame::{Evaluation, Frame, Owner};
pub use index::{Definition, DefinitionKind, NameIndex, Use};
use items::Items;
use rustc_hash::FxHashSet;
use scopes::Scopes;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::load::ParsedFile;
use crate::source::{FileId, Sources, Span, Syntax};
use crate::stack::with_room;
use crate::syntax::ast::{self, Ast};
use crate::syntax::{MAX_NESTING, too_deep};
use crate::typed::{Checks, ExprId, ExprKind, Program, Type};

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
    purpose: Purpose,
    items: Items,
    scopes: Scopes,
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
        }
    }

    /// Checks a batch, in which the kept names of earlier batches are visible. Any other is forgotten.
    pub fn check(&mut self, sources: &Sources, ast: &mut Ast, files: &[ParsedFile], diagnostics: &mut Diagnostics) {
        let Some(first) = files.first() else { return };
        self.items.start_batch(ast, files, &mut self.program);
        let mut checker = Checker {
            sources,
            ast,
            diagnostics,
            program: &mut self.program,
            index: &mut self.index,
            purpose: self.purpose,
            items: &mut self.items,
            scopes: &mut self.scopes,
            file: first.id,
            frame: Frame::new(Owner::TopLevel, 0),
            suspended: Vec::new(),
            evaluation: Evaluation::AtRunTime,
            depth: 0,
            unknown_names: FxHashSet::default(),
            lost_names: ast.lost_names,
        };
        checker.files(files);
    }

    /// Makes the latest batch's names visible to later ones, in place of any earlier meanings.
    pub fn keep(&mut self) {
        self.items.keep_batch();
    }
}

struct Checker<'a> {
    sources: &'a Sources,
    ast: &'a Ast,
    diagnostics: &'a mut Diagnostics,
    program: &'a mut Program,
    index: &'a mut NameIndex,
    purpose: Purpose,
    items: &'a mut Items,
    scopes: &'a mut Scopes,
    file: FileId,
    /// The function being checked, and those that wait for it.
    frame: Frame,
    suspended: Vec<Frame>,
    evaluation: Evaluation,
    /// Nesting without brackets, as in `- - -x`. The lexers limit brackets.
    depth: usize,
    /// The unknown names that have had their error: a variable once in each function, any other once.
    unknown_names: FxHashSet<(ast::Symbol, Option<Owner>)>,
    /// How many more unknown names to put down to declarations that lack their name.
    lost_names: usize,
}

impl<'a> Checker<'a> {
    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.report(diagnostic);
    }

    fn error(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(code, span, message));
    }

    /// Reports an error, and gives an expression to stand in.
    fn refuse(&mut self, diagnostic: Diagnostic) -> ExprId {
        let span = diagnostic.span();
        self.report(diagnostic);
        self.invalid(span)
    }

    /// An expression to stand in for one whose error is already reported.
    fn invalid(&mut self, span: Span) -> ExprId {
        self.frame.is_damaged = true;
        self.add(ExprKind::Error, Type::Error, span)
    }

    fn text(&self, symbol: ast::Symbol) -> &'a str {
        self.ast.text(symbol)
    }

    fn type_name(&self, ty: Type) -> String {
        self.program.types.name(ty)
    }

    fn syntax(&self) -> Syntax {
        self.sources[self.file].syntax
    }

    fn is_in_prelude(&self) -> bool {
        self.file == FileId::PRELUDE
    }

    /// Checks something one level deeper, or reports the limit and gives `None`.
    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_NESTING {
            if !std::mem::replace(&mut self.frame.is_too_deep, true) {
                self.refuse(too_deep(span));
            }
            return None;
        }
        self.depth += 1;
        let result = with_room(|| check(self));
        self.depth -= 1;
        Some(result)
    }
}
