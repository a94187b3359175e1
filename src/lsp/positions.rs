//! Between `ide`'s byte offsets and the protocol's lines and columns.

use std::borrow::Cow;
use std::ops::Range;

use gen_lsp_types as lsp;
use line_index::{LineIndex, WideEncoding, WideLineCol};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

pub struct Positions<'a> {
    text: Cow<'a, str>,
    lines: LineIndex,
    encoding: Encoding,
    /// The bytes of a byte-order mark. If the editor sent one it has a column, but `ide` does not count it.
    mark: usize,
}

impl<'a> Positions<'a> {
    pub fn new(text: Cow<'a, str>, encoding: Encoding) -> Self {
        // A lone carriage return ends a line too.
        let lines = match text.contains('\r') {
            true => LineIndex::new(&text.replace("\r\n", " \n").replace('\r', "\n")),
            false => LineIndex::new(&text),
        };
        let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 };
        Self { text, lines, encoding, mark }
    }

    /// The text that `ide`'s offsets are into.
    pub fn text(&self) -> &str {
        &self.text[self.mark..]
    }

    /// Where a position is in the editor's own text. One past the end of a line or the file is at that end.
    pub fn index(&self, lsp::Position { line, character }: lsp::Position) -> usize {
        let Some(range) = self.lines.line(line) else { return self.text.len() };
        let text = self.text[range].trim_end_matches(['\r', '\n']);
        let column = match self.encoding {
            Encoding::Utf8 => Some(character),
            Encoding::Utf16 => {
                self.lines.to_utf8(WideEncoding::Utf16, WideLineCol { line, col: character }).map(|it| it.col)
            }
        };
        let column = column.map_or(text.len(), |column| text.len().min(column as usize));
        usize::from(range.start()) + floor_to_character(text, column)
    }

    pub fn offset(&self, position: lsp::Position) -> usize {
        self.index(position).saturating_sub(self.mark)
    }

    pub fn offsets(&self, range: lsp::Range) -> Range<usize> {
        self.offset(range.start)..self.offset(range.end)
    }

    pub fn position(&self, offset: usize) -> lsp::Position {
        let index = floor_to_character(&self.text, self.text.len().min(offset + self.mark));
        let bytes = self.lines.line_col((index as u32).into());
        let wide = self.lines.to_wide(WideEncoding::Utf16, bytes).filter(|_| self.encoding == Encoding::Utf16);
        lsp::Position::new(bytes.line, wide.map_or(bytes.col, |wide| wide.col))
    }

    pub fn range(&self, range: &Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(range.start), self.position(range.end))
    }
}

fn floor_to_character(text: &str, index: usize) -> usize {
    (0..=index).rfind(|&index| text.is_char_boundary(index)).unwrap_or(0)
}
