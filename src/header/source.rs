//! The names and comments that the header copies from the source.

use crate::declarations::DeclarationSpans;
use crate::source::{Sources, Span};
use crate::syntax::comment::comment_on;
use crate::typed::Program;

/// The program that a header is written for.
pub struct Source<'a> {
    pub program: &'a Program,
    pub files: &'a Sources,
    pub declarations: DeclarationSpans,
}

impl Source<'_> {
    /// `None` for a parameter that has only a type.
    pub fn name(&self, span: Span) -> Option<&str> {
        self.declarations.by_name.contains_key(&span).then(|| self.files.slice(span))
    }

    /// The comment on a name's declaration, as whole lines of C.
    pub fn comment(&self, name: Span, indent: &str) -> String {
        let declaration = self.declarations.by_name.get(&name).copied().unwrap_or(name);
        let words = comment_on(self.files.file_of(name), declaration);
        let lines: Vec<_> = words.lines().map(sanitized).collect();
        let text = format!("{indent}/* {} */", lines.join(&format!("\n{indent} * ")));
        if lines.is_empty() {
            String::new()
        } else {
            text.lines().map(|line| format!("{}\n", line.trim_end())).collect()
        }
    }
}

/// A line that can neither end a comment, nor draw a warning for a trigraph or an invisible character.
fn sanitized(line: &str) -> String {
    let is_invisible =
        |letter: char| letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    line.replace(is_invisible, " ").replace("*/", "* /").replace("/*", "/ *").replace("??/", "?? /")
}
