//! Source files, and positions in them.

use std::ops::{Index, Range};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use line_index::{LineIndex, WideEncoding};

/// The most source text that one program may have.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;

/// Which language a file is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Syntax {
    /// The C-like language.
    #[default]
    Toy,
    /// The language of LLVM's tutorial.
    Kaleidoscope,
}

impl Syntax {
    /// The syntax that a file's extension names, if it names one.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "toy" => Some(Self::Toy),
            "ks" | "kal" | "k" | "kl" | "kls" => Some(Self::Kaleidoscope),
            _ => None,
        }
    }
}

/// A range of bytes. All files of a program share one run of offsets, so a span also tells its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self::new(self.start, last.end)
    }

    /// The empty span just before this one.
    pub fn before(self) -> Self {
        Self::new(self.start, self.start)
    }

    /// The empty span just after this one.
    pub fn after(self) -> Self {
        Self::new(self.end, self.end)
    }

    /// Whether a cursor at `offset` is inside the span or at either end.
    pub fn touches(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }
}

/// A line and a column as people count them: from 1, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

impl FileId {
    /// The built-in names come first in every program.
    pub(crate) const PRELUDE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone)]
pub struct SourceFile {
    /// The path as the user wrote it, which is how messages name the file.
    pub path: PathBuf,
    pub text: String,
    pub syntax: Syntax,
    /// Whether it is part of Toy's library.
    pub is_library: bool,
    start: u32,
    lines: OnceLock<LineIndex>,
}

impl SourceFile {
    pub fn name(&self) -> std::borrow::Cow<'_, str> {
        self.path.to_string_lossy()
    }

    /// The whole file.
    pub fn span(&self) -> Span {
        self.span_of(0..self.text.len())
    }

    /// The span of a range of this file's text.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        Span::new(self.start + range.start as u32, self.start + range.end as u32)
    }

    /// Where a span lies in this file's text.
    pub fn range_of(&self, span: Span) -> Range<usize> {
        (span.start - self.start) as usize..(span.end - self.start) as usize
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[self.range_of(span)]
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    pub fn position(&self, offset: u32) -> Position {
        let in_bytes = self.lines().line_col((offset - self.start).into());
        let in_characters = self.lines().to_wide(WideEncoding::Utf32, in_bytes);
        Position { line: in_bytes.line + 1, column: in_characters.map_or(in_bytes.col, |wide| wide.col) + 1 }
    }
}

/// Every file of one program.
#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    pub fn add(&mut self, path: PathBuf, text: String, syntax: Syntax) -> FileId {
        // The gap of one byte keeps a file's end apart from the next file's start.
        let start = self.files.last().map_or(0, |last| last.span().end + 1);
        let text = end_lines_at_lone_returns(text);
        self.files.push(SourceFile { path, text, syntax, is_library: false, start, lines: OnceLock::new() });
        FileId(self.files.len() as u32 - 1)
    }

    pub(crate) fn add_library(&mut self, path: &str, text: &str) -> FileId {
        let id = self.add(path.into(), text.into(), Syntax::Toy);
        self.files[id.index()].is_library = true;
        id
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.files)
    }

    pub fn total_bytes(&self) -> usize {
        self.files.last().map_or(0, |last| last.span().end as usize)
    }

    pub fn file_id(&self, span: Span) -> FileId {
        FileId(self.files.partition_point(|file| file.start <= span.start) as u32 - 1)
    }

    pub(crate) fn is_in_prelude(&self, span: Span) -> bool {
        self.file_id(span) == FileId::PRELUDE
    }

    /// Whether it is in the prelude or the library, which the user has never seen.
    pub(crate) fn is_built_in(&self, span: Span) -> bool {
        self.is_in_prelude(span) || self.file_of(span).is_library
    }

    pub fn file_of(&self, span: Span) -> &SourceFile {
        &self[self.file_id(span)]
    }

    pub fn slice(&self, span: Span) -> &str {
        self.file_of(span).slice(span)
    }
}

impl Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, file: FileId) -> &SourceFile {
        &self.files[file.index()]
    }
}

/// Editors show a lone carriage return as a line end, so it becomes one here. No offset changes.
fn end_lines_at_lone_returns(text: String) -> String {
    if !text.contains('\r') {
        return text;
    }
    text.split("\r\n").map(|line| line.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}
