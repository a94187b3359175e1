//! A program's text.
//!
//! Whatever stands between `«` and `»` is for clang alone: calls into `checks.h`, which make up the difference
//! between its sanitizers and Toy's checks.

use super::types::Scalar;

#[derive(Default)]
pub struct Source {
    text: String,
    depth: usize,
}

impl Source {
    /// Starts a program with the function that [`print`] calls.
    pub fn new() -> Self {
        let mut source = Self::default();
        source.add(
            r#"void print_floating(double value) {
                if (value != value) printf("nan\n"); else printf("%.17g\n", value);
            }"#,
        );
        source
    }

    /// Appends lines, indented by their braces.
    pub fn add(&mut self, lines: impl AsRef<str>) {
        for line in lines.as_ref().lines().map(str::trim) {
            self.depth -= usize::from(line.starts_with('}'));
            self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
            self.depth += usize::from(line.ends_with('{'));
        }
    }

    pub fn toy(&self) -> String {
        self.text.split(['«', '»']).step_by(2).collect()
    }

    pub fn checked_c(&self) -> String {
        self.text.replace(['«', '»'], "")
    }
}

pub fn element(array: &str, index: &str, length: &str) -> String {
    format!("{array}[«at(»{index}«, {length})»]")
}

/// The statement that prints a value.
pub fn print(value: &str, ty: Scalar) -> String {
    match ty.integer_format() {
        Some(format) => format!("printf(\"{format}\\n\", {value});"),
        None => format!("print_floating({value});"),
    }
}
