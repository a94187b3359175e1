//! Errors and warnings as data. Every stage makes them; only `render` decides how they look.

mod code;
pub mod render;

pub use code::Code;

use crate::source::Span;

/// The most errors that one run shows.
pub const MAX_ERRORS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub message: String,
    /// Where the problem is.
    pub primary: Label,
    /// Other places that matter, such as a first definition.
    pub secondary: Vec<Label>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// A change to the source that would answer a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub message: String,
    pub span: Span,
    pub replacement: String,
    pub confidence: Confidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confidence {
    /// Safe to apply without asking.
    Certain,
    /// Probably what the author meant.
    Guess,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let primary = Label { span, text: String::new() };
        Self { code, message: message.into(), primary, secondary: Vec::new(), help: None, fix: None }
    }

    /// Words to show at the primary place.
    pub fn label(mut self, text: impl Into<String>) -> Self {
        self.primary.text = text.into();
        self
    }

    /// Points at another place too.
    pub fn also(mut self, span: Span, text: impl Into<String>) -> Self {
        self.secondary.push(Label { span, text: text.into() });
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    /// Adds a fix that is certain.
    pub fn fix(self, message: impl Into<String>, span: Span, replacement: impl Into<String>) -> Self {
        self.with_fix(message.into(), span, replacement.into(), Confidence::Certain)
    }

    /// Adds a fix that the author should look at first.
    pub fn suggest(self, message: impl Into<String>, span: Span, replacement: impl Into<String>) -> Self {
        self.with_fix(message.into(), span, replacement.into(), Confidence::Guess)
    }

    fn with_fix(mut self, message: String, span: Span, replacement: String, confidence: Confidence) -> Self {
        self.fix = Some(Fix { message, span, replacement, confidence });
        self
    }

    pub fn span(&self) -> Span {
        self.primary.span
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}

/// Collects the diagnostics of a run.
#[derive(Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
}

impl Diagnostics {
    /// Keeps a diagnostic, unless as many of its severity as anyone will read are kept already.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        let kept = if diagnostic.is_error() { self.errors } else { self.list.len() - self.errors.min(MAX_ERRORS) };
        self.errors += usize::from(diagnostic.is_error());
        if kept < MAX_ERRORS {
            self.list.push(diagnostic);
        }
    }

    /// How many errors were reported, kept or not.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn is_full(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    /// The diagnostics in the order of the source.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.list.sort_by_key(|diagnostic| diagnostic.span().start);
        self.list
    }
}
