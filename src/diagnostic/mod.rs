//! Errors and warnings as data. Every stage makes them; only `render` decides how they look.

mod code;
mod excerpt;
pub mod explain;
pub mod fixes;
pub mod json;
pub mod render;

use std::collections::BTreeMap;

pub use code::Code;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::Span;

/// The most errors that one run shows.
pub const MAX_ERRORS: usize = 100;

/// Each diagnostic is compared with every muted span, so there must not be many.
const MOST_MUTED: usize = 5 * MAX_ERRORS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        if self == Self::Error { "error" } else { "warning" }
    }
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

    /// Makes the fix a mere suggestion, unless `is_certain`.
    pub fn certain_only_if(mut self, is_certain: bool) -> Self {
        if !is_certain && let Some(fix) = &mut self.fix {
            fix.confidence = Confidence::Guess;
        }
        self
    }

    pub fn has_certain_fix(&self) -> bool {
        self.fix.as_ref().is_some_and(|fix| fix.confidence == Confidence::Certain)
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
    /// Text whose error is reported, and in which anything else that seems wrong probably follows from it.
    muted: Vec<Span>,
    guesses: Vec<Guess>,
    /// The text in which a comment silences each warning, as starts and ends that do not overlap.
    allowed: FxHashMap<Code, BTreeMap<u32, u32>>,
    /// One mistake may trip several lints, so only the first warning at a place is kept.
    warned: FxHashSet<Span>,
}

/// A syntax error whose advice stands only if the repaired text has no error of its own.
#[derive(Debug)]
struct Guess {
    advised: Diagnostic,
    repaired: Span,
    plain: Diagnostic,
}

impl Diagnostics {
    /// Keeps a diagnostic, unless the limit for its severity has been reached.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.is_muted(diagnostic.span().before()) {
            if diagnostic.is_error() {
                self.withdraw_guess(diagnostic.span());
            }
            return;
        }
        if !diagnostic.is_error()
            && (!self.warned.insert(diagnostic.span()) || self.is_allowed(diagnostic.code, diagnostic.span()))
        {
            return;
        }
        let kept = if diagnostic.is_error() { self.errors } else { self.list.len() - self.errors.min(MAX_ERRORS) };
        self.errors += usize::from(diagnostic.is_error());
        if kept < MAX_ERRORS {
            self.list.push(diagnostic);
        }
    }

    /// Reports an error, which becomes `plain` if anything turns out to be wrong in the `repaired` text.
    pub fn report_guess(&mut self, advised: Diagnostic, repaired: Span, plain: Diagnostic) {
        self.report(advised.clone());
        if !self.is_full() {
            self.guesses.push(Guess { advised, repaired, plain });
        }
    }

    /// Takes note of a fault that is not reported, as it may come from a wrong guess.
    pub fn withdraw_guess(&mut self, fault: Span) {
        for Guess { advised, plain, .. } in self.guesses.extract_if(.., |guess| guess.repaired.touches(fault.start)) {
            if let Some(error) = self.list.iter_mut().find(|error| **error == advised) {
                *error = plain;
            }
        }
    }

    /// Silences a warning in a line or a file. A file comes before its lines.
    pub fn allow(&mut self, code: Code, span: Span) {
        if !self.is_allowed(code, span) {
            self.allowed.entry(code).or_default().insert(span.start, span.end);
            self.list.retain(|earlier| earlier.code != code || !span.touches(earlier.span().start));
        }
    }

    fn is_allowed(&self, code: Code, span: Span) -> bool {
        let nearest = self.allowed.get(&code).and_then(|spans| spans.range(..=span.start).next_back());
        nearest.is_some_and(|(_, &end)| span.start <= end)
    }

    pub fn absorb(&mut self, other: Self) {
        for diagnostic in other.list {
            self.report(diagnostic);
        }
        self.muted.extend(other.muted);
        self.guesses.extend(other.guesses);
    }

    /// Marks as certain the fix that was suggested for the error at exactly this span.
    pub fn confirm_fix(&mut self, span: Span) {
        if let Some(Diagnostic { fix: Some(fix), .. }) = self.list.iter_mut().find(|it| it.span() == span) {
            fix.confidence = Confidence::Certain;
        }
    }

    pub fn has_reported(&self, code: Code) -> bool {
        self.list.iter().any(|diagnostic| diagnostic.code == code)
    }

    /// Changes the diagnostic at some place, if it was kept.
    pub fn amend(&mut self, span: Span, change: impl FnOnce(Diagnostic) -> Diagnostic) {
        if let Some(diagnostic) = self.list.iter_mut().find(|it| it.span() == span) {
            *diagnostic = change(diagnostic.clone());
        }
    }

    pub fn has_error_besides(&self, code: Code, span: Span) -> bool {
        self.is_full() || self.list.iter().any(|it| it.is_error() && it.code != code && span.touches(it.span().start))
    }

    pub fn has_error_in(&self, span: Span) -> bool {
        self.list.iter().any(|diagnostic| diagnostic.is_error() && span.touches(diagnostic.span().start))
    }

    /// Drops what is reported from now on in some text, which must have an error already.
    pub fn mute(&mut self, span: Span) {
        if self.can_mute() {
            self.muted.push(span);
        }
    }

    pub fn can_mute(&self) -> bool {
        self.errors > 0 && self.muted.len() < MOST_MUTED
    }

    /// Whether any of some text is muted.
    pub fn is_muted(&self, span: Span) -> bool {
        self.muted.iter().any(|muted| muted.start <= span.end && span.start <= muted.end)
    }

    /// Whether all of some text is muted.
    pub fn covers(&self, span: Span) -> bool {
        self.muted.iter().any(|muted| muted.start <= span.start && span.end <= muted.end)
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
        self.list.dedup();
        self.list
    }
}
