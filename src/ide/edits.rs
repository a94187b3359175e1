//! The changes that an editor can offer: a diagnostic's own fix, all that are certain, and a missing import.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use similar::{DiffTag, TextDiff};

use super::{Kind, Place, Problem, Symbol, Workspace};
use crate::analysis::Analysis;
use crate::diagnostic::{Code, Confidence, Fix, fixes};
use crate::load::Input;
use crate::source::{SourceFile, Sources, Syntax};
use crate::syntax::ast::StmtKind;

/// The most characters of code that a title quotes.
const LONGEST_QUOTE: usize = 40;

/// After this long, a comparison of two texts settles for larger edits.
const DIFF_PATIENCE: Duration = Duration::from_millis(200);

/// Each file that might supply a name costs a check of the program.
const MOST_IMPORTS_TRIED: usize = 8;

pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

#[derive(Clone)]
pub struct QuickFix {
    /// What choosing it does, such as "Insert `;`".
    pub title: String,
    pub place: Place,
    pub replacement: String,
    pub confidence: Confidence,
}

impl QuickFix {
    /// A fix's own message may be a question or a remark, so the title tells of the edit.
    pub(super) fn of(fix: &Fix, sources: &Sources) -> Option<Self> {
        let file = Some(sources.file_of(fix.span)).filter(|_| !sources.is_built_in(fix.span))?;
        let title = match (file.slice(fix.span), &*fix.replacement) {
            ("", new) => format!("Insert {}", quote(new)),
            (old, "") => format!("Remove {}", quote(old)),
            (old, new) => format!("Replace {} with {}", quote(old), quote(new)),
        };
        let place = Place { path: file.path.clone(), range: file.range_of(fix.span) };
        Some(Self { title, place, replacement: fix.replacement.clone(), confidence: fix.confidence })
    }

    /// Inserts some lines, with the line ends that the file has.
    pub(super) fn insertion(title: String, file: &SourceFile, offset: usize, lines: &str) -> Self {
        let replacement = if file.text.contains("\r\n") { lines.replace('\n', "\r\n") } else { lines.into() };
        let place = Place { path: file.path.clone(), range: offset..offset };
        Self { title, place, replacement, confidence: Confidence::Guess }
    }
}

fn quote(code: &str) -> String {
    let words = code.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    if words.is_empty() {
        return if code.contains('\n') { "a line break" } else { "a space" }.into();
    }
    let visibly =
        |letter: char| if letter.is_ascii_graphic() { letter.into() } else { letter.escape_debug().to_string() };
    let shown: String = words.chars().take(LONGEST_QUOTE).map(visibly).collect();
    format!("`{shown}{}`", if words.chars().count() > LONGEST_QUOTE { "…" } else { "" })
}

/// The edits that turn one text into another. They leave equal lines alone, so that cursors and breakpoints stay.
pub fn changed_lines(old: &str, new: &str) -> Vec<Edit> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_slices(&old, &new);
    let (mut edits, mut start) = (Vec::new(), 0);
    for operation in diff.ops() {
        let end = start + old[operation.old_range()].iter().map(|line| line.len()).sum::<usize>();
        if operation.tag() != DiffTag::Equal {
            edits.push(Edit { range: start..end, text: new[operation.new_range()].concat() });
        }
        start = end;
    }
    edits
}

impl Workspace {
    /// A file's text as `toyc check --fix` would leave it.
    pub fn with_certain_fixes(&self, path: &Path) -> Option<String> {
        let mut text = self.text(path)?.trim_start_matches('\u{feff}').to_owned();
        for _ in 0..fixes::MOST_ROUNDS {
            let analysis = self.diagnose_text(path, &text);
            let (fixed, count) = fixes::apply(analysis.sources(), analysis.files[0].id, &analysis.diagnostics);
            if count == 0 {
                break;
            }
            text = String::from_utf8(crate::load::encode_like(text.as_bytes(), &fixed)).ok()?;
        }
        Some(text)
    }

    fn diagnose_text(&self, path: &Path, text: &str) -> Analysis {
        self.diagnose(Input { path: path.into(), syntax: self.syntax(path), bytes: text.into() }, self)
    }

    /// The errors that a program would have after a fix, less those that it has now.
    pub(super) fn change_in_errors(&self, before: &Analysis, fix: &QuickFix) -> isize {
        let mut text = before.sources()[before.files[0].id].text.clone();
        text.replace_range(fix.place.range.clone(), &fix.replacement);
        let errors = |analysis: &Analysis| analysis.diagnostics.iter().filter(|it| it.is_error()).count() as isize;
        errors(&self.diagnose_text(&fix.place.path, &text)) - errors(before)
    }

    /// An `import` of each file that supplies an unknown name. Each is tried, as the name may be private there.
    pub fn missing_imports(&self, path: &Path, problem: &Problem) -> Vec<QuickFix> {
        let is_wanted = problem.code == Code::UnknownName && self.syntax(path) == Syntax::Toy;
        let Some(view) = is_wanted.then(|| self.view(path)).flatten() else { return Vec::new() };
        let name = view.file().text.get(problem.range.clone()).unwrap_or_default();
        let suppliers = self.files().into_iter().filter(|other| other != path && self.declares(other, name));
        let relative = suppliers.filter_map(|other| pathdiff::diff_paths(other, path.parent()?));
        let mut paths: Vec<_> = relative.filter(|path| path.is_relative()).collect();
        paths.sort_by_key(|path| path.components().count());
        let (offset, is_first) = place_for_import(&view.analysis);
        let imports = paths.iter().take(MOST_IMPORTS_TRIED).filter_map(|path| {
            let import = format!("import \"{}\"", escape_path(path.to_str()?));
            let lines = if is_first { format!("{import}\n\n") } else { format!("\n{import}") };
            Some(QuickFix::insertion(format!("Add `{import}`"), view.file(), offset, &lines))
        });
        imports.filter(|fix| self.change_in_errors(&view.analysis, fix) < 0).collect()
    }

    fn declares(&self, path: &Path, name: &str) -> bool {
        let is_it = |symbol: &Symbol| symbol.name == name && symbol.kind != Kind::Field;
        self.text(path).is_some_and(|text| text.contains(name))
            && self.outline(path).is_some_and(|outline| Symbol::flatten(&outline).iter().any(|(it, _)| is_it(it)))
    }
}

/// A path as it is written between the quotes of an `import`.
pub(super) fn escape_path(path: &str) -> String {
    path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r")
}

/// Where an `import` goes, and whether it is the first: at the end of the last one's line, or else below any
/// `#!` line and any comment about the whole file.
fn place_for_import(analysis: &Analysis) -> (usize, bool) {
    let file = &analysis.sources()[analysis.files[0].id];
    let mut statements = analysis.files[0].statements.iter().map(|&statement| &analysis.ast()[statement]);
    if let Some(last) = statements.rfind(|stmt| matches!(stmt.kind, StmtKind::Import(_))) {
        let end = file.range_of(last.span).end;
        let rest = file.text[end..].lines().next().unwrap_or_default();
        let is_alone = rest.trim().is_empty() || rest.trim_start().starts_with("//");
        return if is_alone { (end + rest.len(), false) } else { (file.range_of(last.span).start, true) };
    }
    let (mut place, mut end) = (0, 0);
    for line in file.text.split_inclusive('\n') {
        end += line.len();
        if line.trim().is_empty() || line.starts_with("#!") {
            place = end;
        } else if !line.starts_with("//") {
            break;
        }
    }
    (place, true)
}
