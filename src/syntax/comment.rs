//! The comment that documents a declaration.

use std::ops::Range;

use crate::source::{SourceFile, Span, Syntax};

/// The comment directly above a declaration that starts its line, or else the one that ends its line.
pub fn comment_on(file: &SourceFile, declaration: Span) -> String {
    let marker = if file.syntax == Syntax::Toy { "//" } else { "#" };
    let Range { start, end } = file.range_of(declaration);
    let above = file.text[..start].trim_end_matches([' ', '\t']).strip_suffix('\n').unwrap_or_default();
    let after = file.text[end..].trim_start_matches([' ', '\t', ';', ',']);
    let mut lines = block_comment_ending(above).unwrap_or_else(|| line_comments_ending(above, marker));
    if lines.is_empty() && after.starts_with(marker) {
        lines.extend(after.lines().next());
    }
    let is_decoration = |letter: char| marker.contains(letter) || letter == '*';
    let words = lines.iter().map(|line| line.trim().trim_start_matches(is_decoration).trim());
    words.collect::<Vec<_>>().join("\n").trim().into()
}

fn line_comments_ending<'a>(text: &'a str, marker: &str) -> Vec<&'a str> {
    let is_comment = |line: &&str| line.trim_start().starts_with(marker) && !line.starts_with("#!");
    let mut lines: Vec<_> = text.rsplit('\n').take_while(is_comment).collect();
    lines.reverse();
    lines
}

fn block_comment_ending(text: &str) -> Option<Vec<&str>> {
    let (before, inside) = text.trim_end_matches([' ', '\t', '\r']).strip_suffix("*/")?.rsplit_once("/*")?;
    before.rsplit('\n').next()?.trim().is_empty().then(|| inside.lines().collect())
}
