//! What each code means, taken from the manual.

use super::Code;

const MANUAL: &str = include_str!("../../docs/errors.md");

/// The manual's section on a code, in Markdown. Its first line is the code and a title.
pub fn explanation(code: Code) -> Option<&'static str> {
    MANUAL.split("\n## ").find(|section| section.starts_with(code.text())).map(str::trim_end)
}
