//! Which lines of source are on the page, and their numbers there.

use crate::analysis::Analysis;
use crate::llvm::FunctionListing;
use crate::load::ParsedFile;
use crate::mir::{Body, Scope, Site};
use crate::source::{SourceFile, Span};

/// Every line becomes dozens of rows, and a browser is slow with more than these make.
pub const MOST_LINES: usize = 2000;
pub const MOST_BYTES: usize = 100_000;

/// A line on the page. The numbers run on from one file to the next, from 1.
pub type Line = u32;

pub struct Lines<'a> {
    pub files: Vec<Shown<'a>>,
    is_whole: bool,
}

/// As much of one file as is on the page.
pub struct Shown<'a> {
    pub file: &'a SourceFile,
    pub parsed: &'a ParsedFile,
    pub text: &'a str,
    earlier_lines: u32,
    line_count: u32,
}

impl<'a> Lines<'a> {
    pub fn of(analysis: &'a Analysis) -> Self {
        let (mut files, mut lines, mut bytes) = (Vec::new(), 0, 0);
        for parsed in &analysis.files {
            let file = &analysis.sources()[parsed.id];
            let text = start_of(&file.text, MOST_LINES - lines, MOST_BYTES - bytes);
            let line_count = text.lines().count();
            files.push(Shown { file, parsed, text, earlier_lines: lines as u32, line_count: line_count as u32 });
            if text.len() < file.text.len() {
                return Self { files, is_whole: false };
            }
            (lines, bytes) = (lines + line_count, bytes + text.len());
        }
        Self { files, is_whole: true }
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Where a span starts.
    pub fn at(&self, span: Span) -> Option<Line> {
        self.files.iter().find_map(|shown| shown.at(span))
    }

    /// The place of some MIR on the page. What was inlined from the library goes with the call.
    pub fn shown_span(&self, body: &Body, mut site: Site) -> Option<Span> {
        loop {
            site = match body[site.scope] {
                Scope::Hidden => return None,
                _ if site.span != Span::default() && self.at(site.span).is_some() => return Some(site.span),
                Scope::Function { call, .. } => call?,
                Scope::Block(outer) => outer,
            };
        }
    }

    /// A place as debug information names it.
    pub fn named(&self, file: &str, line: Option<u32>) -> Option<Line> {
        self.files.iter().find(|shown| shown.file.name() == file)?.line(line?)
    }

    pub fn of_function(&self, function: &FunctionListing) -> Option<Line> {
        self.named(&function.source_file, function.source_line)
    }
}

impl Shown<'_> {
    /// The page's number for this file's line.
    pub fn line(&self, number: u32) -> Option<Line> {
        (1..=self.line_count).contains(&number).then(|| self.earlier_lines + number)
    }

    /// The very end of a file counts as its last line.
    pub fn at(&self, span: Span) -> Option<Line> {
        let is_here = self.file.span_of(0..self.text.len()).touches(span.start);
        let offset = is_here.then(|| self.file.range_of(span).start)?;
        if offset == self.text.len() && offset < self.file.text.len() {
            return None;
        }
        self.line((self.file.lines().line_col((offset as u32).into()).line + 1).min(self.line_count))
    }
}

fn start_of(text: &str, lines: usize, bytes: usize) -> &str {
    let length = text.split_inclusive('\n').take(lines).map(str::len).sum::<usize>().min(bytes);
    (0..=length).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}
