//! What can go wrong, as plain data that borrows nothing from the compiler.

use std::fmt;
use std::ops::Range;

use thiserror::Error;

use crate::diagnostic::{self, Severity, render};
use crate::source::{Sources, Span};

/// A place in the source. Lines and columns count from 1, in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// An error or a warning. It displays as `toyc check` prints it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// What `toyc explain` takes, such as `E0502`.
    pub code: &'static str,
    pub message: String,
    pub location: Location,
    /// The bytes that it is about, in the file of its location.
    pub range: Range<usize>,
    pub help: Option<String>,
    rendered: String,
}

/// Why a text could not be compiled.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum CompileError {
    /// The program has errors. Its warnings are here too.
    #[error("{}", .0.iter().map(|it| &*it.rendered).collect::<Vec<_>>().join("\n\n"))]
    Invalid(Vec<Diagnostic>),
    /// LLVM or the system refused something.
    #[error("{0}")]
    Failed(String),
}

/// Why a function could not be had.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum LookupError {
    /// The program defines no such function, or it is `static`.
    #[error("there is no function `{name}`, or it is `static`")]
    Missing { name: String },
    /// It has another signature. Both are written as Rust would.
    #[error("`{name}` is `{actual}`, not `{wanted}`")]
    Mismatch { name: String, actual: String, wanted: String },
    /// It takes or gives something that Rust cannot pass, such as a struct.
    #[error("`{name}` takes or gives more than numbers, strings and arrays of numbers")]
    Unsupported { name: String },
    /// The program's top-level code sets variables, and [`Program::run`](crate::Program::run) has not been called.
    #[error("`{name}` may need what top-level code sets: call `run` first")]
    NotRun { name: String },
}

/// Why a call did not return. It displays as `FILE:LINE:COLUMN: runtime error: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{location}: runtime error: {message}")]
pub struct RuntimeError {
    pub kind: RuntimeErrorKind,
    pub message: String,
    /// For a stack overflow, the name of the function that had no room.
    pub location: Location,
    pub(super) trace: Box<str>,
}

impl RuntimeError {
    /// The calls that led to a fault, innermost first and one to a line, as `toyc run` prints them. It is empty if
    /// the fault is in the function that Rust called.
    ///
    /// ```
    /// let program = toyc::compile("int inverse(int x) { 1 / x }\nint f(int x) { inverse(x) }")?;
    /// let error = program.function::<(i32,), i32>("f")?.call((0,)).unwrap_err();
    /// assert_eq!(error.trace(), "  in inverse, called at <input>:2:16");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn trace(&self) -> &str {
        &self.trace
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RuntimeErrorKind {
    /// A check failed, the stack ran out, output was lost, or a host function failed or panicked.
    Fault,
    /// The program called `exit` with this status.
    Exit(i32),
    /// Ctrl-C, in the REPL.
    #[doc(hidden)]
    Interrupted,
}

impl Location {
    pub(super) fn of(sources: &Sources, span: Span) -> Self {
        let file = sources.file_of(span);
        let position = file.position(span.start);
        Self { file: file.name().into(), line: position.line, column: position.column }
    }
}

impl Diagnostic {
    pub(crate) fn all(sources: &Sources, diagnostics: &[diagnostic::Diagnostic]) -> Vec<Self> {
        diagnostics.iter().map(|diagnostic| Self::new(sources, diagnostic)).collect()
    }

    fn new(sources: &Sources, diagnostic: &diagnostic::Diagnostic) -> Self {
        let file = sources.file_of(diagnostic.span());
        Self {
            severity: diagnostic.code.severity(),
            code: diagnostic.code.text(),
            message: diagnostic.message.clone(),
            location: Location::of(sources, diagnostic.span()),
            range: file.range_of(diagnostic.span()),
            help: diagnostic.help.clone().or_else(|| diagnostic.fix.as_ref().map(|fix| fix.message.clone())),
            rendered: render::plain(sources, diagnostic).trim_end().into(),
        }
    }
}

impl CompileError {
    /// The errors and warnings, in the order of the source.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        if let Self::Invalid(diagnostics) = self { diagnostics } else { &[] }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.rendered)
    }
}
