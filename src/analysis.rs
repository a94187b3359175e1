//! The front end in one step: load, then check.

use crate::check::{self, NameIndex};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::load::{Disk, FileReader, Input, Loader, ParsedFile, Wanted};
use crate::source::{FileId, Sources, Syntax};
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

/// A program as far as it has been read. The REPL goes on adding to one.
pub struct Analysis {
    pub loader: Loader,
    pub checker: check::Session,
    /// The files of the latest addition.
    pub files: Vec<ParsedFile>,
    /// What is wrong with them, in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
}

impl Analysis {
    /// Starts with only the prelude.
    pub fn new(options: check::Options) -> Self {
        let checker = check::Session::new(options);
        let mut analysis = Self { loader: Loader::default(), checker, files: Vec::new(), diagnostics: Vec::new() };
        analysis.add(vec![Input { path: PRELUDE_NAME.into(), syntax: Syntax::Toy, bytes: PRELUDE.into() }], &Disk);
        debug_assert_eq!(analysis.diagnostics, []);
        analysis.checker.keep();
        analysis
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
        let library = self.load_library(first_expr, &mut diagnostics);
        let (sources, ast) = (&self.loader.sources, &mut self.loader.parser.ast);
        timings::measure("check", || self.checker.check(sources, ast, &self.files, &library, &mut diagnostics));
        self.diagnostics = diagnostics.into_sorted();
    }

    fn load_library(&mut self, first_expr: usize, diagnostics: &mut Diagnostics) -> Vec<ParsedFile> {
        let wanted = match self.files.first() {
            Some(first) if first.id == FileId::PRELUDE => return Vec::new(),
            // An editor offers every name.
            Some(_) if self.checker.purpose == check::Purpose::Edit => Wanted::All,
            Some(_) => Wanted::NamedIn(&self.files, first_expr),
            None => return Vec::new(),
        };
        self.loader.load_library(wanted, diagnostics)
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
