//! Applying the fixes that are certain.

use std::ops::Range;

use super::{Confidence, Diagnostic};
use crate::source::{FileId, Sources};

/// A fix can uncover another, and one round sees only so many errors. This bounds the rounds.
pub const MOST_ROUNDS: usize = 100;

/// A file's text with its certain fixes applied, and how many those were. Of two that touch, the
/// second is left out, since it was worked out for text that has changed.
pub fn apply(sources: &Sources, id: FileId, diagnostics: &[Diagnostic]) -> (String, usize) {
    let fixes = diagnostics.iter().filter_map(|diagnostic| diagnostic.fix.as_ref());
    let mut fixes: Vec<_> =
        fixes.filter(|fix| fix.confidence == Confidence::Certain && sources.file_id(fix.span) == id).collect();
    fixes.sort_by_key(|fix| fix.span);
    fixes.dedup_by(|second, first| second.span.start < first.span.end || second.span == first.span);
    let edits = fixes.iter().map(|fix| (sources[id].range_of(fix.span), &fix.replacement));
    (edited(&sources[id].text, edits), fixes.len())
}

/// A text with some of its ranges replaced. They must be in order, and must not overlap.
pub fn edited(text: &str, edits: impl Iterator<Item = (Range<usize>, impl AsRef<str>)>) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        result.extend([&text[copied..range.start], replacement.as_ref()]);
        copied = range.end;
    }
    result + &text[copied..]
}
