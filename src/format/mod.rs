//! The formatter. It rewrites only the white space within lines, so comments and line breaks stay.
//!
//! `toy` and `kaleidoscope` read the tree to decide on a `Layout`, and `print` writes that out.

mod kaleidoscope;
mod layout;
mod print;
mod toy;

use std::fmt;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::load::{self, Input, Loader};
use crate::source::{FileId, Sources, Syntax};
use crate::syntax::ast::StmtId;
use crate::syntax::{Start, outline, toy::refuse_ambiguities};

/// Why a file is left as it is.
pub enum Refusal {
    /// The file does not parse.
    SyntaxErrors(Sources, Vec<Diagnostic>),
    /// The result would parse to another tree, which is a bug in the formatter.
    WouldChangeMeaning,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::SyntaxErrors(..) => "the file has syntax errors",
            Self::WouldChangeMeaning => "formatting would change the file's meaning, which is a bug in toyc",
        })
    }
}

impl fmt::Debug for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Refusal {}

/// Fixes the indentation and spacing of a program's text.
pub fn format(text: &str, syntax: Syntax) -> Result<String, Refusal> {
    let bytes = format_file(&Input { path: "<text>".into(), syntax, bytes: text.into() })?;
    Ok(String::from_utf8(bytes).expect("the encoding is kept"))
}

/// Gives a file's new bytes, in the encoding and with the line ends that it had.
pub fn format_file(input: &Input) -> Result<Vec<u8>, Refusal> {
    let tree = Tree::parse(input.clone())?;
    let bytes = load::encode_like(&input.bytes, &tree.print());
    let is_same = |formatted: Tree| formatted.outline() == tree.outline();
    if bytes == input.bytes || Tree::parse(Input { bytes: bytes.clone(), ..input.clone() }).is_ok_and(is_same) {
        Ok(bytes)
    } else {
        Err(Refusal::WouldChangeMeaning)
    }
}

/// One file, parsed with no errors.
struct Tree {
    loader: Loader,
    file: FileId,
    statements: Vec<StmtId>,
}

impl Tree {
    fn parse(input: Input) -> Result<Self, Refusal> {
        let (mut loader, mut diagnostics) = (Loader::default(), Diagnostics::default());
        let (file, statements) = loader.parse(input, Start::Program, &mut diagnostics);
        // Formatting an ambiguous line break would lose the indentation that tells what the author meant.
        refuse_ambiguities(&mut loader.parser.ast, &[(&loader.sources[file], &statements)], &mut diagnostics);
        if diagnostics.error_count() > 0 {
            return Err(Refusal::SyntaxErrors(loader.sources, diagnostics.into_sorted()));
        }
        Ok(Self { loader, file, statements })
    }

    fn print(&self) -> String {
        let (file, ast) = (&self.loader.sources[self.file], &self.loader.parser.ast);
        print::print(&match file.syntax {
            Syntax::Toy => toy::layout(file, ast),
            Syntax::Kaleidoscope => kaleidoscope::layout(file, ast, &self.statements),
        })
    }

    fn outline(&self) -> String {
        let file = &self.loader.sources[self.file];
        outline::s_expression(&outline::events(&self.loader.parser.ast, file, &self.statements))
    }
}
