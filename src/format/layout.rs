//! What is decided about a file's white space, in terms that suit both syntaxes.

use std::cmp::Reverse;
use std::ops::Range;

use crate::source::{SourceFile, Span};
use crate::syntax::vocabulary::{Class, OpenBrackets};

/// What stands before a piece that does not start a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    None,
    Space,
    /// A space if the author left any, and otherwise none.
    AsWritten,
    /// Exactly what the author left, so that a column of comments stays one.
    Verbatim,
}

/// A token or a comment.
pub struct Piece {
    pub span: Span,
    pub class: Class,
    pub starts_line: bool,
    pub gap: Gap,
    /// An earlier piece. If this one starts a line, that is indented no further than the earlier one's.
    pub not_past: Option<usize>,
}

/// Where a line starts, measured from an earlier piece.
#[derive(Clone, Copy)]
pub enum Margin {
    Zero,
    /// So many columns past the indentation of that piece's line.
    Line(usize, usize),
    /// So many columns past that piece itself.
    Column(usize, usize),
}

pub struct Layout<'a> {
    pub file: &'a SourceFile,
    pub pieces: Vec<Piece>,
    /// The columns in one level of indentation.
    pub step: usize,
    /// Margins for the lines that start within a run of pieces. The innermost run decides.
    regions: Vec<(Range<usize>, Margin)>,
}

impl<'a> Layout<'a> {
    /// Starts with what both syntaxes share: a space between pieces, but for the inside of a bracket
    /// and before a separator.
    pub fn new(file: &'a SourceFile, step: usize, tokens: impl Iterator<Item = (Class, Span)>) -> Self {
        let mut layout = Self { file, pieces: Vec::new(), step, regions: Vec::new() };
        for (class, span) in tokens {
            let last = layout.pieces.last();
            let starts_line = last.is_none_or(|last| file.slice(Span::new(last.span.end, span.start)).contains('\n'));
            let is_tight = matches!(class, Class::Close(_) | Class::Comma | Class::Semicolon)
                || last.is_some_and(|last| matches!(last.class, Class::Open(_)));
            let gap = if is_tight { Gap::None } else { Gap::Space };
            layout.pieces.push(Piece { span, class, starts_line, gap, not_past: None });
        }
        layout
    }

    /// The first piece at or after an offset.
    pub fn at(&self, offset: u32) -> usize {
        self.pieces.partition_point(|piece| piece.span.start < offset)
    }

    /// The pieces of a node.
    pub fn within(&self, span: Span) -> Range<usize> {
        self.at(span.start)..self.at(span.end)
    }

    pub fn text(&self, piece: usize) -> &'a str {
        self.file.slice(self.pieces[piece].span)
    }

    /// The white space that the author left before a piece, or before the end of the file.
    pub fn space_before(&self, piece: usize) -> &'a str {
        let start = piece.checked_sub(1).map_or(self.file.span().start, |last| self.pieces[last].span.end);
        self.file.slice(Span::new(start, self.pieces.get(piece).map_or(self.file.span().end, |next| next.span.start)))
    }

    /// The first piece from this one on that is not a comment.
    pub fn code_from(&self, piece: usize) -> usize {
        piece + self.pieces[piece..].iter().take_while(|piece| piece.class == Class::Comment).count()
    }

    pub fn set_gap(&mut self, piece: usize, gap: Gap) {
        if let Some(piece) = self.pieces.get_mut(piece) {
            piece.gap = gap;
        }
    }

    pub fn indent(&mut self, pieces: Range<usize>, margin: Margin) {
        self.regions.push((pieces, margin));
    }

    /// Indents all but the first line of a construct by one level.
    pub fn hang(&mut self, pieces: Range<usize>) {
        self.indent(pieces.start + 1..pieces.end, Margin::Line(pieces.start, self.step));
    }

    /// What a bracket holds lines up after it, or goes one level in if the bracket ends its line.
    pub fn indent_brackets(&mut self) {
        let mut brackets = OpenBrackets::default();
        for piece in 0..self.pieces.len() {
            if let Some(opener) = brackets.read(self.pieces[piece].class, piece) {
                self.indent_bracket(opener, piece);
            }
        }
    }

    fn indent_bracket(&mut self, opener: usize, closer: usize) {
        let ends_line = self.pieces[opener + 1..=self.code_from(opener + 1)].iter().any(|piece| piece.starts_line);
        let inside = if ends_line { Margin::Line(opener, self.step) } else { Margin::Column(opener, 1) };
        self.indent(opener + 1..closer, inside);
        self.indent(closer..closer + 1, Margin::Line(opener, 0));
    }

    /// Leaves the space around comments to the author, but sets one that ends a line off from the code.
    pub fn space_comments(&mut self) {
        for piece in 0..self.pieces.len() {
            if self.pieces[piece].class == Class::Comment {
                let touches_code = self.space_before(piece).is_empty() && !self.text(piece).starts_with("/*");
                self.set_gap(piece, if touches_code { Gap::Space } else { Gap::Verbatim });
                self.set_gap(piece + 1, Gap::AsWritten);
            }
        }
    }

    /// The margin that each piece has if it starts a line.
    pub fn margins(&self) -> Vec<Margin> {
        let mut regions: Vec<_> = self.regions.iter().collect();
        regions.sort_by_key(|(pieces, _)| (pieces.start, Reverse(pieces.end)));
        let (mut ahead, mut open) = (regions.into_iter().peekable(), Vec::new());
        let mut margins = Vec::with_capacity(self.pieces.len());
        for piece in 0..self.pieces.len() {
            while let Some(region) = ahead.next_if(|(pieces, _)| pieces.start <= piece) {
                open.push(region);
            }
            while open.pop_if(|(pieces, _)| pieces.end <= piece).is_some() {}
            margins.push(open.last().map_or(Margin::Zero, |(_, margin)| *margin));
        }
        margins
    }
}
