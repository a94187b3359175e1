//! The diagnostics to show in one file. This runs at every keystroke, so it builds no index.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::workspace::real_path;
use super::{Place, QuickFix, Workspace};
use crate::analysis::Analysis;
use crate::diagnostic::{Code, Diagnostic};
use crate::load::FileReader;
use crate::source::{FileId, SourceFile, Span};
use crate::syntax::ast::StmtKind;

pub struct Problem {
    pub code: Code,
    pub range: Range<usize>,
    pub message: String,
    pub related: Vec<(Place, String)>,
    pub fix: Option<QuickFix>,
}

#[derive(Default)]
pub struct Report {
    pub problems: Vec<Problem>,
    /// Every file that was read or found missing, by its real path.
    files: FxHashSet<PathBuf>,
}

impl Report {
    /// Whether a change to a file, or to a folder with all that is in it, may change the report.
    pub fn depends_on(&self, path: &Path) -> bool {
        let changed = real_path(path);
        self.files.iter().any(|file| file.starts_with(&changed))
    }

    pub fn has_imports(&self) -> bool {
        self.files.len() > 1
    }
}

struct RecordingReader<'a> {
    workspace: &'a Workspace,
    files: RefCell<FxHashSet<PathBuf>>,
}

impl FileReader for RecordingReader<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.borrow_mut().insert(real_path(path));
        self.workspace.read(path)
    }
}

impl Workspace {
    pub fn report(&self, path: &Path) -> Option<Report> {
        let reader = RecordingReader { workspace: self, files: RefCell::default() };
        let analysis = self.diagnose(self.input(path, &reader)?, &reader);
        Some(Report { problems: problems(&analysis), files: reader.files.into_inner() })
    }
}

/// The file's own, and at each `import` the first error that it brings in.
fn problems(analysis: &Analysis) -> Vec<Problem> {
    let file = &analysis.sources()[analysis.files[0].id];
    let (own, foreign): (Vec<_>, _) = analysis.diagnostics.iter().partition(|it| file.span().touches(it.span().start));
    let mut imports = FxHashSet::default();
    let foreign = foreign.into_iter().filter(|it| it.is_error()).map(|it| imported_problem(analysis, file, it));
    let foreign = foreign.filter(|problem| imports.insert(problem.range.start));
    foreign.chain(own.into_iter().map(|it| own_problem(analysis, file, it))).collect()
}

fn own_problem(analysis: &Analysis, file: &SourceFile, diagnostic: &Diagnostic) -> Problem {
    let label = Some(&diagnostic.primary.text).filter(|text| !text.is_empty()).map(|text| format!("\n{text}"));
    let help = diagnostic.help.as_ref().or(diagnostic.fix.as_ref().map(|fix| &fix.message));
    let message = [Some(diagnostic.message.clone()), label, help.map(|help| format!("\nhelp: {help}"))];
    let fix = diagnostic.fix.as_ref().and_then(|fix| QuickFix::of(fix, analysis.sources()));
    Problem {
        code: diagnostic.code,
        range: file.range_of(diagnostic.span()),
        message: message.into_iter().flatten().collect(),
        related: diagnostic.secondary.iter().filter_map(|label| related(analysis, label.span, &label.text)).collect(),
        fix,
    }
}

fn imported_problem(analysis: &Analysis, file: &SourceFile, diagnostic: &Diagnostic) -> Problem {
    let (sources, span) = (analysis.sources(), diagnostic.span());
    let name = sources.file_of(span).path.file_name().unwrap_or_default().to_string_lossy();
    let others = diagnostic.secondary.iter().filter_map(|label| related(analysis, label.span, &label.text));
    Problem {
        code: diagnostic.code,
        range: file.range_of(import_of(analysis, sources.file_id(span)).unwrap_or(file.span().before())),
        message: format!("in `{name}`: {}", diagnostic.message),
        related: related(analysis, span, "the error is here").into_iter().chain(others).collect(),
        fix: None,
    }
}

fn related(analysis: &Analysis, span: Span, text: &str) -> Option<(Place, String)> {
    let file = Some(analysis.sources().file_of(span)).filter(|_| !analysis.sources().is_built_in(span))?;
    Some((Place { path: file.path.clone(), range: file.range_of(span) }, text.into()))
}

/// The first file's `import` that leads to another file, directly or not.
fn import_of(analysis: &Analysis, imported: FileId) -> Option<Span> {
    let (root, sources) = (&analysis.files[0], analysis.sources());
    // A file is loaded after the first one that imports it, so this walk ends.
    let importer = |file: &FileId| Some(analysis.files.iter().find(|it| it.imports.contains(file))?.id);
    let direct = std::iter::successors(Some(imported), importer).find(|file| root.imports.contains(file))?;
    let folder = sources[root.id].path.parent()?;
    let mut statements = root.statements.iter().map(|&statement| &analysis.ast()[statement]);
    let is_wanted = |path: &str| folder.join(path) == sources[direct].path;
    statements.find(|stmt| matches!(&stmt.kind, StmtKind::Import(path) if is_wanted(path))).map(|stmt| stmt.span)
}
