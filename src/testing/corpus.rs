//! Grammar corpora: files of named snippets, each with the tree or the errors that it must give.
//!
//! ```text
//! ==========
//! A product binds tighter than a sum
//! :expression
//! ==========
//! a + b * c
//! ---
//! (+ a (* b c))
//! ```

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Blessing, Mismatch};
use crate::analysis::Analysis;
use crate::check;
use crate::diagnostic::{Diagnostic, Diagnostics, render};
use crate::load::{Disk, Input, Loader};
use crate::source::{FileId, Sources, Syntax};
use crate::syntax::ast::{StmtId, StmtKind};
use crate::syntax::{Start, outline};

pub struct CorpusFile {
    pub(super) path: PathBuf,
    pub(super) bytes: Vec<u8>,
    pub(super) text: String,
}

pub struct Case {
    pub name: String,
    pub start: Start,
    mode: Mode,
    pins_warnings: bool,
    file: Arc<CorpusFile>,
    /// The line of the name.
    line: usize,
    source: Range<usize>,
    /// From the end of the divider's dashes to the last character before the next case.
    expected: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// Expects the errors, or the tree if there are none.
    Parse,
    /// Expects the errors and the tree.
    Recover,
    /// As `Parse`, with the checker's errors too.
    Check,
}

/// A case's snippet, parsed.
pub struct Parsed {
    pub loader: Loader,
    pub file: FileId,
    statements: Vec<StmtId>,
    diagnostics: Vec<Diagnostic>,
}

struct Line<'a> {
    number: usize,
    start: usize,
    /// Without white space at its end.
    text: &'a str,
}

impl Line<'_> {
    fn is_rule(&self, mark: char) -> bool {
        self.text.len() >= 3 && self.text.chars().all(|character| character == mark)
    }

    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn problem(&self, message: &str) -> String {
        format!("line {}: {message}", self.number)
    }
}

/// Whatever stands before the first case is a comment.
pub fn read(path: &Path) -> Result<Vec<Case>, String> {
    let bytes = super::read(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err("this file is not valid UTF-8".into());
    }
    let file = Arc::new(CorpusFile { path: path.into(), text: text.into_owned(), bytes });
    let lines = lines(&file.text);
    let rules: Vec<_> = (0..lines.len()).filter(|&index| lines[index].is_rule('=')).chain([lines.len()]).collect();
    match rules.len() {
        1 => Err("this corpus has no case: one starts with its name between two lines of `===`".into()),
        count if count % 2 == 0 => Err(lines[rules[count - 2]].problem("the lines of `===` do not pair up")),
        _ => rules.windows(3).step_by(2).map(|at| case(&file, &lines[at[0]..at[1]], &lines[at[1]..at[2]])).collect(),
    }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut end = 0;
    let line = |(text, number): (_, usize)| {
        let start = end;
        end += str::len(text);
        Line { number, start, text: str::trim_end(text) }
    };
    text.split_inclusive('\n').zip(1..).map(line).collect()
}

/// `header` and `body` each start with their line of `===`.
fn case(file: &Arc<CorpusFile>, header: &[Line], body: &[Line]) -> Result<Case, String> {
    let Some(name) = header.get(1).filter(|name| !name.text.is_empty() && !name.text.starts_with(':')) else {
        return Err(header[0].problem("this case has no name"));
    };
    let Attributes { start, mode, pins_warnings } = attributes(&header[2..])?;
    let divider = body.iter().rfind(|line| line.is_rule('-'));
    let divider = divider.ok_or_else(|| name.problem("this case has no line of `---` after its snippet"))?;
    let last = body.iter().rfind(|line| !line.text.is_empty()).unwrap_or(divider);
    let (source, expected) = (body[1].start..divider.start, divider.end()..last.end());
    Ok(Case {
        name: name.text.into(),
        start,
        mode,
        pins_warnings,
        file: file.clone(),
        line: name.number,
        source,
        expected,
    })
}

struct Attributes {
    start: Start,
    mode: Mode,
    pins_warnings: bool,
}

fn attributes(lines: &[Line]) -> Result<Attributes, String> {
    const EXPECTED: &str = "expected `:program`, `:statement`, `:expression`, `:recover`, `:check` or `:warnings`";
    let (mut start, mut mode, mut pins_warnings) = (Start::Program, Mode::Parse, false);
    for line in lines {
        match line.text {
            ":program" => start = Start::Program,
            ":statement" => start = Start::Statement,
            ":expression" => start = Start::Expression,
            ":recover" => mode = Mode::Recover,
            ":check" => mode = Mode::Check,
            ":warnings" => pins_warnings = true,
            _ => return Err(line.problem(EXPECTED)),
        }
        if mode == Mode::Check && start != Start::Program {
            return Err(line.problem("`:check` needs a whole program"));
        }
    }
    Ok(Attributes { start, mode, pins_warnings })
}

impl Case {
    /// `loops.ks.corpus` is in Kaleidoscope; `loops.toy.corpus` and `loops.corpus` are in Toy.
    pub fn input(&self) -> Input {
        let syntax = Syntax::of_path(&self.file.path.with_extension("")).unwrap_or_default();
        let source = self.file.text[self.source.clone()].trim_matches(['\r', '\n']);
        Input { path: self.file.path.with_file_name("snippet"), syntax, bytes: source.into() }
    }

    pub fn parse(&self) -> Parsed {
        if self.mode == Mode::Check {
            let analysis = Analysis::of(vec![self.input()], &Disk, check::Options::default());
            let Analysis { loader, mut files, diagnostics, .. } = analysis;
            let snippet = files.swap_remove(0);
            return Parsed { loader, file: snippet.id, statements: snippet.statements, diagnostics };
        }
        let (mut loader, mut diagnostics) = (Loader::default(), Diagnostics::default());
        let (file, statements) = loader.parse(self.input(), self.start, &mut diagnostics);
        Parsed { loader, file, statements, diagnostics: diagnostics.into_sorted() }
    }

    pub(super) fn run(&self) -> Result<(), Mismatch> {
        let parsed = self.parse();
        let (expected, found) = (&self.file.text[self.expected.clone()], parsed.result(self));
        if unwrapped(expected) == unwrapped(&found) {
            return Ok(());
        }
        let as_lines = |text: &str| text.trim().lines().flat_map(|line| [line, "\n"]).collect::<String>();
        let mut message = format!("line {}:\n{}", self.line, super::diff(&as_lines(expected), &as_lines(&found)));
        message.extend(parsed.pinned(self).map(|it| format!("\n{}", render::short(&parsed.loader.sources, it))));
        let replacement = format!("\n{found}").trim_end().into();
        let blessing = Blessing::Expectation(self.file.clone(), self.expected.clone(), replacement);
        Err(Mismatch { message, blessing: Some(blessing) })
    }
}

impl Parsed {
    /// The diagnostics that the case must list.
    fn pinned(&self, case: &Case) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error() || case.pins_warnings)
    }

    fn result(&self, case: &Case) -> String {
        let mut parts: Vec<_> = self.pinned(case).map(|it| summary(&self.loader.sources, it)).collect();
        if !self.diagnostics.iter().any(Diagnostic::is_error) || case.mode == Mode::Recover {
            parts.push(self.tree(case.start));
        }
        parts.join("\n")
    }

    fn tree(&self, start: Start) -> String {
        let (ast, file) = (&self.loader.parser.ast, &self.loader.sources[self.file]);
        outline::s_expression(&match (start, self.statements.first().map(|&first| &ast[first].kind)) {
            (Start::Expression, Some(&StmtKind::Expr(expr, _))) => outline::expression_events(ast, file, expr),
            _ => outline::events(ast, file, &self.statements),
        })
    }
}

/// Only the code and the line are expected, so that a message can be reworded.
fn summary(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let line = sources.file_of(diagnostic.span()).position(diagnostic.span().start).line;
    format!("{} {} on line {line}", diagnostic.code.severity().name(), diagnostic.code.text())
}

/// An expectation may be wrapped and indented in any way.
fn unwrapped(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
