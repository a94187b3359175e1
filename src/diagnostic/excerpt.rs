//! The few pieces of a file that one diagnostic shows, presented to codespan as if they were the file.
//!
//! This is where long lines are cut short, and where text is made safe for a terminal.

use std::ops::Range;

use codespan_reporting::files::{Error, Files};

use super::render::{is_unprintable, printable};
use crate::source::{SourceFile, Span};

/// A line of more bytes than this is cut short.
const LONGEST_LINE: usize = 160;
const SHOWN_BEFORE: usize = 40;
const CUT: &str = "...";

/// A line of a file, or as much of a long one as is shown.
#[derive(Clone)]
pub struct Row {
    pub line: u32,
    pub range: Range<usize>,
    whole: Range<usize>,
}

impl Row {
    /// The row that shows an offset.
    pub fn at(file: &SourceFile, offset: u32) -> Self {
        let at = file.range_of(Span::new(offset, offset)).start;
        let position = file.lines().line_col((at as u32).into());
        let start = at - position.col as usize;
        let whole = start..start + file.text[start..].lines().next().map_or(0, str::len);
        let boundary = |at: usize| (at..).find(|&at| file.text.is_char_boundary(at)).unwrap_or(at);
        let first = at.saturating_sub(SHOWN_BEFORE).min(whole.end.saturating_sub(LONGEST_LINE)).max(start);
        let range = boundary(first)..boundary(whole.end.min(first + LONGEST_LINE));
        Self { line: position.line + 1, range, whole }
    }

    /// What is shown of the line up to an offset.
    pub fn before(&self, file: &SourceFile, offset: usize) -> String {
        [self.opening(), &file.text[self.range.start..self.clamp(offset)]].concat()
    }

    /// What is shown of the line from an offset on.
    pub fn after(&self, file: &SourceFile, offset: usize) -> String {
        [&file.text[self.clamp(offset)..self.range.end], self.closing()].concat()
    }

    fn clamp(&self, offset: usize) -> usize {
        offset.clamp(self.range.start, self.range.end)
    }

    fn opening(&self) -> &'static str {
        if self.range.start > self.whole.start { CUT } else { "" }
    }

    fn closing(&self) -> &'static str {
        if self.range.end < self.whole.end { CUT } else { "" }
    }

    fn shows(&self, offset: usize) -> bool {
        offset >= self.range.start
            && (offset < self.range.end || self.closing().is_empty() && offset <= self.whole.end + 1)
    }
}

pub struct Excerpt<'a> {
    file: &'a SourceFile,
    /// Each row and where it is in `text`. Two empty ones stand for any lines that are left out.
    rows: Vec<(Option<Row>, Range<usize>)>,
    text: String,
    /// The column that the heading names.
    column: u32,
}

impl<'a> Excerpt<'a> {
    /// Shows the line on which each span starts. The first span is the one that the heading names.
    pub fn new(file: &'a SourceFile, spans: &[Span]) -> Self {
        let mut wanted: Vec<Row> = Vec::new();
        for &span in spans {
            let row = Row::at(file, span.start);
            if !wanted.iter().any(|other| other.line == row.line && other.shows(file.range_of(span).start)) {
                wanted.push(row);
            }
        }
        wanted.sort_by_key(|row| row.range.start);
        let mut excerpt =
            Self { file, rows: Vec::new(), text: String::new(), column: file.position(spans[0].start).column };
        for (index, row) in wanted.iter().enumerate() {
            if index > 0 && row.line > wanted[index - 1].line + 1 {
                excerpt.push(None);
                excerpt.push(None);
            }
            excerpt.push(Some(row.clone()));
        }
        excerpt
    }

    fn push(&mut self, row: Option<Row>) {
        let start = self.text.len();
        if let Some(row) = &row {
            self.text.extend([row.opening(), &printable(&self.file.text[row.range.clone()]), row.closing()]);
        }
        self.text.push('\n');
        self.rows.push((row, start..self.text.len()));
    }

    /// Where one of the spans is in this excerpt, as far as its first row goes.
    pub fn range_of(&self, span: Span) -> Range<usize> {
        let (range, line) = (self.file.range_of(span), Row::at(self.file, span.start).line);
        let mut rows = self.rows.iter().filter_map(|(row, place)| Some((row.as_ref()?, place.start)));
        let (row, start) =
            rows.find(|(row, _)| row.line == line && row.shows(range.start)).expect("each span has a row");
        let place = |offset: usize| {
            let before = self.file.text[row.range.start..]
                .char_indices()
                .take_while(|(at, _)| row.range.start + at < row.clamp(offset));
            let width =
                |(_, letter): (_, char)| if is_unprintable(letter) { '\u{fffd}'.len_utf8() } else { letter.len_utf8() };
            start + row.opening().len() + before.map(width).sum::<usize>()
        };
        place(range.start)..place(range.end)
    }
}

/// The excerpts of one diagnostic, which are its files as codespan sees them.
pub struct Excerpts<'a>(pub Vec<Excerpt<'a>>);

impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = usize;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<String, Error> {
        Ok(printable(&self.0[id].file.name()).into_owned())
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.0[id].text)
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.0[id].rows.partition_point(|(_, place)| place.end <= offset))
    }

    fn line_number(&'a self, id: usize, index: usize) -> Result<usize, Error> {
        Ok(self.0[id].rows.get(index).and_then(|(row, _)| row.as_ref()).map_or(0, |row| row.line as usize))
    }

    fn column_number(&'a self, id: usize, _: usize, _: usize) -> Result<usize, Error> {
        Ok(self.0[id].column as usize)
    }

    fn line_range(&'a self, id: usize, index: usize) -> Result<Range<usize>, Error> {
        let rows = &self.0[id].rows;
        Ok(rows.get(index).ok_or(Error::LineTooLarge { given: index, max: rows.len() })?.1.clone())
    }
}
