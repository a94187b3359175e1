//! The front end in one step: load, then check.

use crate::check::{self, NameIndex};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::load::{Disk, FileReader, Input, Loader, ParsedFile, Wanted};
use crate::source::{Sources, Syntax};
use crate::syntax::ast::Ast;
use crate::timings;
use crate::typed::Program;

/// The built-in names and the run-time support, in Toy.
const PRELUDE: &str = concat!(
    include_str!("prelude.toy"),
    include_str!("runtime/memory.toy"),
    include_str!("runtime/strings.toy"),
    include_str!("runtime/show.toy"),
    include_str!("runtime/trace.toy")
);
pub const PRELUDE_NAME: &str = "<prelude>";

/// The built-in code, parsed. An editor keeps one, and copies it for each edit.
#[derive(Clone)]
pub struct BuiltIns {
    loader: Loader,
    prelude: Vec<ParsedFile>,
    library: Vec<ParsedFile>,
}

impl BuiltIns {
    pub fn prelude() -> Self {
        let (mut loader, mut diagnostics) = (Loader::default(), Diagnostics::default());
        let input = Input { path: PRELUDE_NAME.into(), syntax: Syntax::Toy, bytes: PRELUDE.into() };
        let prelude = timings::measure("parse", || loader.load(vec![input], &Disk, &mut diagnostics));
        debug_assert_eq!(diagnostics.into_sorted(), []);
        Self { loader, prelude, library: Vec::new() }
    }

    /// Adds all of the library, whether or not a program names it.
    pub fn with_library(mut self) -> Self {
        self.library = self.loader.load_library(Wanted::All, &mut Diagnostics::default());
        self
    }
}

/// A program as far as it has been read. The REPL goes on adding to one.
pub struct Analysis {
    pub loader: Loader,
    pub checker: check::Session,
    /// The files of the latest addition.
    pub files: Vec<ParsedFile>,
    /// What is wrong with them, in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
    /// The files of the library that are parsed, and that the checker has yet to see.
    library: Vec<ParsedFile>,
}

impl Analysis {
    /// Starts with only the prelude.
    pub fn new(options: check::Options) -> Self {
        Self::with(BuiltIns::prelude(), options)
    }

    pub fn with(BuiltIns { loader, prelude, library }: BuiltIns, options: check::Options) -> Self {
        let checker = check::Session::new(options);
        let mut analysis = Self { loader, checker, files: prelude, diagnostics: Vec::new(), library: Vec::new() };
        analysis.check(Diagnostics::default());
        debug_assert_eq!(analysis.diagnostics, []);
        analysis.checker.keep();
        Self { library, ..analysis }
    }

    pub fn of(inputs: Vec<Input>, reader: &dyn FileReader, options: check::Options) -> Self {
        let mut analysis = Self::new(options);
        analysis.add(inputs, reader);
        analysis
    }

    /// Loads and checks more files. They see what earlier additions have kept.
    pub fn add(&mut self, inputs: Vec<Input>, reader: &dyn FileReader) {
        let mut diagnostics = Diagnostics::default();
        let first_expr = self.ast().exprs.len();
        self.files = timings::measure("parse", || self.loader.load(inputs, reader, &mut diagnostics));
        if !self.files.is_empty() {
            self.library.extend(self.loader.load_library(Wanted::NamedIn(&self.files, first_expr), &mut diagnostics));
        }
        self.check(diagnostics);
    }

    fn check(&mut self, mut diagnostics: Diagnostics) {
        let library = std::mem::take(&mut self.library);
        let (sources, ast) = (&self.loader.sources, &mut self.loader.parser.ast);
        timings::measure("check", || self.checker.check(sources, ast, &self.files, &library, &mut diagnostics));
        self.diagnostics = diagnostics.into_sorted();
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn sources(&self) -> &Sources {
        &self.loader.sources
    }

    pub fn ast(&self) -> &Ast {
        &self.loader.parser.ast
    }

    pub fn program(&self) -> &Program {
        &self.checker.program
    }

    /// Empty unless the options asked for it.
    pub fn names(&self) -> &NameIndex {
        &self.checker.index
    }
}
