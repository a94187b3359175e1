//! The formatter. It rewrites only the white space within lines, so comments and line breaks stay.
//!
//! `toy` and `kaleidoscope` read the tree to decide on a `Layout`, and `print` writes that out.

mod kaleidoscope;
mod layout;
mod print;
mod toy;

use std::path::Path;
use std::{fmt, io};

use crate::analysis::Analysis;
use crate::check::{Options, Purpose};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::load::{self, FileReader, Input, Loader};
use crate::source::{FileId, Sources, Syntax};
use crate::syntax::ast::StmtId;
use crate::syntax::{Start, outline};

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
    refuse_ambiguous_breaks(input)?;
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

/// Only the checker can tell that a line break has two readings. Formatting would show one of them,
/// and lose the indentation that tells which the author meant.
fn refuse_ambiguous_breaks(input: &Input) -> Result<(), Refusal> {
    let options = Options { purpose: Purpose::Diagnose, ..Options::default() };
    let Analysis { loader, mut diagnostics, .. } = Analysis::of(vec![input.clone()], &NoImports, options);
    diagnostics.retain(|diagnostic| diagnostic.code == Code::AmbiguousLineBreak);
    if diagnostics.is_empty() { Ok(()) } else { Err(Refusal::SyntaxErrors(loader.sources, diagnostics)) }
}

struct NoImports;

impl FileReader for NoImports {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}
