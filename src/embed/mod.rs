//! The interface for Rust programs, and the calls between Rust and compiled code that it and the REPL need.

#![allow(unsafe_code)]

mod call_index;
mod errors;
mod imports;
mod interactive;
mod program;
mod runtime;
mod shape;
mod thread;
mod values;

use std::path::{Path, PathBuf};

pub use errors::{CompileError, Diagnostic, Location, LookupError, RuntimeError, RuntimeErrorKind};
pub(crate) use interactive::Interactive;
pub use program::{Function, Program};
use runtime::Host;
pub use values::{Argument, Arguments, Element, FromToy, HostFunction, HostResult, Item, Scalar};

use crate::analysis::Analysis;
use crate::cache::Cache;
use crate::check::{self, Purpose};
use crate::compile::Compilation;
use crate::diagnostic::{self, Diagnostics};
use crate::jit::RunError;
use crate::load::{Disk, Input, Loader};
use crate::options::{Level, Options, Product};
use crate::plan::reserved_exports;
use crate::source::{FileId, SourceFile, Span, Syntax};
use crate::syntax::ast::{Ast, StmtId};
use crate::syntax::{self, Start, Token};
use crate::typed::Checks;

/// Compiles Toy text into this process, with the default settings.
pub fn compile(text: &str) -> Result<Program, CompileError> {
    Compiler::new().compile(text)
}

/// Settings and host functions, for any number of texts.
#[derive(Clone, Default)]
#[must_use]
pub struct Compiler {
    name: Option<PathBuf>,
    syntax: Option<Syntax>,
    level: Level,
    checks: Checks,
    hosts: Vec<Host>,
    cache: Option<Cache>,
    /// Only an `unsafe` call sets this.
    allows_c: bool,
    allows_files: bool,
}

/// An ELF object for this kind of machine, as `toyc build -c` makes it.
#[derive(Clone, Debug)]
pub struct Object {
    pub bytes: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
}

/// A text's tokens and syntax tree. A text with errors has them too.
pub struct SyntaxTree {
    loader: Loader,
    file: FileId,
    /// The top-level statements, which index [`ast`](Self::ast).
    pub statements: Vec<StmtId>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Compiler {
    pub fn new() -> Self {
        Self::default()
    }

    /// What messages call the text; `<input>` by default. An `import` is read from disk, relative to this path.
    pub fn name(self, name: impl Into<PathBuf>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// By default the name's extension decides, and otherwise it is Toy.
    pub fn syntax(self, syntax: Syntax) -> Self {
        Self { syntax: Some(syntax), ..self }
    }

    /// How hard to optimise; `O2` by default.
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Makes signed overflow wrap, instead of being an error.
    pub fn wrapping(self) -> Self {
        Self { checks: Checks::Wrap, ..self }
    }

    /// Keeps compiled code in a folder, and compiles only what is not there yet. By default nothing is kept.
    pub fn cache(self, folder: impl AsRef<Path>) -> Self {
        Self { cache: Cache::at(folder.as_ref()), ..self }
    }

    /// Supplies a function, for a program to declare with no body. The two signatures must agree.
    ///
    /// An `Err` or a panic in it ends the program's call with a [`RuntimeError`].
    ///
    /// ```
    /// let compiler = toyc::Compiler::new().host("parse", |text: String| text.parse::<i32>());
    /// let program = compiler.compile("int parse(string text)\nint twice(string text) { 2 * parse(text) }")?;
    /// let twice = program.function::<&str, i32>("twice")?;
    /// assert_eq!(twice.call("21"), Ok(42));
    /// assert_eq!(twice.call("x").unwrap_err().message, "`parse` failed: invalid digit found in string");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn host<Parameters>(mut self, name: &str, function: impl HostFunction<Parameters>) -> Self {
        self.hosts.push(Host::new(name, function));
        self
    }

    /// Lets programs open, write and remove any file that this process can. Otherwise they have only the standard
    /// streams, and one that calls `fopen`, `remove`, `read_file` or `write_file` does not compile.
    ///
    /// ```
    /// let text = "long size(string path) { len(read_file(path)) }";
    /// assert!(toyc::compile(text).is_err());
    /// let program = toyc::Compiler::new().allow_files().compile(text)?;
    /// assert_eq!(program.function::<&str, i64>("size")?.call("/dev/null"), Ok(0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn allow_files(self) -> Self {
        Self { allows_files: true, ..self }
    }

    /// Lets programs use the C functions and variables that they declare, which are looked for in this process.
    ///
    /// # Safety
    /// Every program that is compiled must declare them rightly and use them soundly, from every thread that
    /// calls it. C must not keep a pointer to a program's data once the program is dropped.
    pub unsafe fn allow_c(self) -> Self {
        Self { allows_c: true, ..self }
    }

    /// Compiles a text into this process, for this processor. None of it runs yet.
    pub fn compile(&self, text: &str) -> Result<Program, CompileError> {
        let analysis = self.checked(text)?;
        Program::link(&analysis, self).map_err(|error| match error {
            RunError::Undefined(errors) => invalid(&analysis, &errors),
            RunError::Failed(message) => CompileError::Failed(message),
        })
    }

    /// Compiles a text to an object file. What it declares with no body is left to the linker.
    pub fn object(&self, text: &str) -> Result<Object, CompileError> {
        let analysis = self.checked(text)?;
        let compilation =
            Compilation::new(&analysis, Options::new(Product::Object, self.level)).with_cache(self.cache.clone());
        let reserved = reserved_exports(&compilation.plan);
        if !reserved.is_empty() {
            return Err(invalid(&analysis, &reserved));
        }
        let bytes = compilation.object().map_err(|error| CompileError::Failed(error.to_string()))?;
        Ok(Object { bytes, warnings: Diagnostic::all(analysis.sources(), &analysis.diagnostics) })
    }

    /// A text's errors and warnings, with no code made.
    ///
    /// ```
    /// let found = toyc::Compiler::new().check("int size = 1\nprintf(sise)");
    /// assert_eq!(found[0].location.to_string(), "<input>:2:8");
    /// assert_eq!(found[0].help.as_deref(), Some("did you mean `size`?"));
    /// ```
    pub fn check(&self, text: &str) -> Vec<Diagnostic> {
        let analysis = self.analyze(text, Purpose::Diagnose);
        Diagnostic::all(analysis.sources(), &analysis.diagnostics)
    }

    /// Only parses a text.
    ///
    /// ```
    /// let tree = toyc::Compiler::new().parse("int x = 1; x + 2");
    /// assert_eq!(tree.file().slice(tree.ast()[tree.statements[1]].span), "x + 2");
    /// assert_eq!(tree.file().slice(tree.tokens()[0].1), "int");
    /// ```
    pub fn parse(&self, text: &str) -> SyntaxTree {
        let (mut loader, mut diagnostics) = (Loader::default(), Diagnostics::default());
        let (file, statements) = loader.parse(self.input(text), Start::Program, &mut diagnostics);
        let diagnostics = Diagnostic::all(&loader.sources, &diagnostics.into_sorted());
        SyntaxTree { loader, file, statements, diagnostics }
    }

    fn input(&self, text: &str) -> Input {
        let path = self.name.clone().unwrap_or_else(|| "<input>".into());
        Input { syntax: self.syntax.or(Syntax::of_path(&path)).unwrap_or_default(), path, bytes: text.into() }
    }

    fn analyze(&self, text: &str, purpose: Purpose) -> Analysis {
        Analysis::of(vec![self.input(text)], &Disk, check::Options { checks: self.checks, purpose })
    }

    fn checked(&self, text: &str) -> Result<Analysis, CompileError> {
        let analysis = self.analyze(text, Purpose::Compile);
        if analysis.has_errors() { Err(invalid(&analysis, &analysis.diagnostics)) } else { Ok(analysis) }
    }
}

fn invalid(analysis: &Analysis, diagnostics: &[diagnostic::Diagnostic]) -> CompileError {
    CompileError::Invalid(Diagnostic::all(analysis.sources(), diagnostics))
}

impl SyntaxTree {
    /// The text, which turns a span into its words or its position.
    pub fn file(&self) -> &SourceFile {
        &self.loader.sources[self.file]
    }

    pub fn ast(&self) -> &Ast {
        &self.loader.parser.ast
    }

    /// The tokens that the parser is given, without comments.
    pub fn tokens(&self) -> Vec<(Token, Span)> {
        syntax::tokens(self.file())
    }
}
