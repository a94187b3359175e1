//! An edit to the tokens.

use std::ops::Range;

use super::Lexeme;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::SourceFile;

/// How unlikely a mistake is. Of two repairs that work equally well, the cheaper is kept.
pub type Cost = usize;

pub struct Repair {
    /// The tokens that are taken out.
    pub range: Range<usize>,
    /// What is put in their place.
    pub pieces: Vec<Piece>,
    pub cost: Cost,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Piece {
    /// A new token, on the line of the one before it.
    Trailing(&'static str),
    /// A new token, on the line of the one after it.
    Leading(&'static str),
    /// A token of the file, by its index, in its own place.
    Kept(usize),
    /// A token of the file, somewhere else.
    Moved(usize),
}

pub enum Kind {
    Insert(&'static str),
    Delete,
    Swap,
    Replace(&'static str),
    /// Nothing small would do, so some text is left out.
    Skip,
    Known(Box<Diagnostic>),
}

impl Repair {
    /// A mistake that has a message of its own.
    pub fn known(range: Range<usize>, replacement: &[&'static str], error: Diagnostic) -> Self {
        let pieces = replacement.iter().copied().map(Piece::Leading).collect();
        Self { range, pieces, cost: 2, kind: Kind::Known(error.into()) }
    }

    /// Leaves some tokens of a range out.
    pub fn omit(range: Range<usize>, is_omitted: impl Fn(usize) -> bool, error: Diagnostic) -> Self {
        Self {
            pieces: range.clone().filter(|&at| !is_omitted(at)).map(Piece::Kept).collect(),
            ..Self::known(range, &[], error)
        }
    }

    /// Puts brackets around some tokens.
    pub fn wrap(range: Range<usize>, [open, close]: [&'static str; 2], error: Diagnostic) -> Self {
        let kept = range.clone().map(Piece::Kept);
        let pieces = [Piece::Trailing(open)].into_iter().chain(kept).chain([Piece::Trailing(close)]).collect();
        Self { pieces, ..Self::known(range, &[], error) }
    }

    /// Puts a token at the end of what comes before token `at`.
    pub fn append(at: usize, text: &'static str, error: Diagnostic) -> Self {
        Self::append_all(at, &[text], error)
    }

    pub fn append_all(at: usize, texts: &[&'static str], error: Diagnostic) -> Self {
        Self { pieces: texts.iter().copied().map(Piece::Trailing).collect(), ..Self::known(at..at, &[], error) }
    }

    pub fn costing(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    pub fn is_placeholder(&self) -> bool {
        matches!(self.kind, Kind::Insert(""))
    }

    pub fn is_certain(&self) -> bool {
        matches!(&self.kind, Kind::Known(error) if error.has_certain_fix())
    }

    pub fn separates_statements(&self) -> bool {
        matches!(&self.kind, Kind::Known(error) if error.code == Code::MissingSemicolon)
    }

    /// The tokens that stand in place of `range`, and then the one after it, whose place in its line may change.
    ///
    /// Spans stay in order, since those of the tree's nodes are made from them.
    pub fn replacement<'a>(&self, file: &SourceFile, lexemes: &[Lexeme<'a>]) -> Vec<Lexeme<'a>> {
        let Range { start, end } = self.range;
        let mut previous = start.checked_sub(1).map_or(file.span().before(), |before| lexemes[before].span.after());
        let mut indent = lexemes.get(start).and_then(|first| first.indent);
        let ahead = lexemes.get(start).map_or(previous, |first| first.span.before());
        let mut place = |piece: &Piece| {
            let lexeme = match *piece {
                Piece::Trailing(text) => Lexeme::new(file.syntax, text, previous),
                Piece::Leading(text) => Lexeme { indent: indent.take(), ..Lexeme::new(file.syntax, text, ahead) },
                Piece::Kept(index) => Lexeme { indent: indent.take().or(lexemes[index].indent), ..lexemes[index] },
                Piece::Moved(index) => Lexeme { span: previous, indent: indent.take(), ..lexemes[index] },
            };
            previous = lexeme.span.after();
            lexeme
        };
        let mut replacement: Vec<_> = self.pieces.iter().map(&mut place).collect();
        let own_indent = |next: &Lexeme| next.indent.filter(|_| start != end);
        replacement.extend(lexemes.get(end).map(|next| Lexeme { indent: own_indent(next).or(indent), ..*next }));
        replacement
    }

    pub fn applied_to<'a>(&self, file: &SourceFile, mut lexemes: Vec<Lexeme<'a>>) -> Vec<Lexeme<'a>> {
        let replacement = self.replacement(file, &lexemes);
        lexemes.splice(self.range.start..lexemes.len().min(self.range.end + 1), replacement);
        lexemes
    }
}
