//! Applying the fixes that are certain.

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
    let (file, mut text, mut done) = (&sources[id], String::new(), 0);
    for fix in &fixes {
        let range = file.range_of(fix.span);
        text.extend([&file.text[done..range.start], &fix.replacement]);
        done = range.end;
    }
    (text + &file.text[done..], fixes.len())
}
