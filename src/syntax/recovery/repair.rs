//! An edit to the tokens, and the place that it is meant to mend.

use std::ops::Range;

use super::{Dialect, Lexeme};
use crate::diagnostic::{Confidence, Diagnostic};
use crate::source::{SourceFile, Span, Syntax};
use crate::syntax::{Stuck, kaleidoscope, toy};

/// How far to look for the ends of a statement. Lines can be very long.
const LONGEST_STATEMENT: usize = 200;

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
        matches!(&self.kind, Kind::Known(error) if error.fix.as_ref().is_some_and(|fix| fix.confidence == Confidence::Certain))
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

/// Where the parser is stuck.
pub struct Scene<'a> {
    pub file: &'a SourceFile,
    pub lexemes: &'a [Lexeme<'a>],
    /// The token that it cannot take, or the one after the line end that it cannot.
    pub at: usize,
    pub stuck: Stuck,
    /// How many more `{` than `}` the file has.
    pub open_braces: isize,
}

impl<'a> Scene<'a> {
    pub fn new(file: &'a SourceFile, lexemes: &'a [Lexeme<'a>], at: usize, stuck: Stuck) -> Self {
        let mut scene = Self { file, lexemes, at, stuck, open_braces: 0 };
        scene.open_braces = scene.braces_opened_by(lexemes);
        scene
    }

    pub fn dialect(&self) -> &'static Dialect {
        match self.file.syntax {
            Syntax::Toy => &toy::DIALECT,
            Syntax::Kaleidoscope => &kaleidoscope::DIALECT,
        }
    }

    pub fn braces_opened_by(&self, lexemes: &[Lexeme]) -> isize {
        let opened = |lexeme: &Lexeme| match lexeme.token {
            crate::syntax::Token::Toy(toy::Token::OpenBrace) => 1,
            crate::syntax::Token::Toy(toy::Token::CloseBrace) => -1,
            _ => 0,
        };
        lexemes.iter().map(opened).sum()
    }

    /// The text of a token, or none if there is no such token.
    pub fn text(&self, index: usize) -> &'a str {
        self.lexemes.get(index).map_or("", |lexeme| lexeme.text)
    }

    /// The text of the token `count` before `index`.
    pub fn text_before(&self, index: usize, count: usize) -> &'a str {
        index.checked_sub(count).map_or("", |index| self.text(index))
    }

    pub fn is(&self, index: usize, test: impl Fn(&Lexeme<'a>) -> bool) -> bool {
        self.lexemes.get(index).is_some_and(test)
    }

    pub fn span(&self, index: usize) -> Span {
        self.lexemes.get(index).map_or_else(|| self.gap_before(self.lexemes.len()), |lexeme| lexeme.span)
    }

    /// The empty span at the end of the token before `index`.
    pub fn gap_before(&self, index: usize) -> Span {
        index.checked_sub(1).map_or(self.file.span().before(), |before| self.lexemes[before].span.after())
    }

    /// The first token of the line that `index` is on.
    pub fn line_start(&self, index: usize) -> usize {
        self.search_back(index, |at| self.is(at, Lexeme::starts_line))
    }

    /// The first token of the next line.
    pub fn line_end(&self, index: usize) -> usize {
        self.search_on(index + 1, |at| self.lexemes[at].starts_line())
    }

    /// Like `line_start`, but stops at a `;` or a brace too.
    pub fn statement_start(&self, index: usize) -> usize {
        self.search_back(index, |at| self.is(at, Lexeme::starts_line) || matches!(self.text(at - 1), ";" | "{" | "}"))
    }

    /// The first `;`, brace or new line from `index` on.
    pub fn statement_end(&self, index: usize) -> usize {
        self.search_on(index, |at| {
            matches!(self.text(at), ";" | "{" | "}") || (at > index && self.lexemes[at].starts_line())
        })
    }

    fn search_back(&self, from: usize, is_found: impl Fn(usize) -> bool) -> usize {
        let limit = from.saturating_sub(LONGEST_STATEMENT);
        (limit + 1..=from).rev().find(|&at| is_found(at)).unwrap_or(limit)
    }

    fn search_on(&self, from: usize, is_found: impl Fn(usize) -> bool) -> usize {
        let limit = self.lexemes.len().min(from + LONGEST_STATEMENT);
        (from..limit).find(|&at| is_found(at)).unwrap_or(limit)
    }

    /// The brackets that are open before token `index`, from the innermost out.
    pub fn open_brackets(&self, index: usize) -> impl Iterator<Item = usize> {
        let mut closed = 0;
        (0..index).rev().filter(move |&at| {
            let step = match self.text(at) {
                ")" | "]" | "}" => 1,
                "(" | "[" | "{" if closed == 0 => return true,
                "(" | "[" | "{" => -1,
                _ => 0,
            };
            closed += step;
            false
        })
    }

    /// The `(` and `[` that are open in the statement at `index`, from the innermost out.
    pub fn open_groups(&self, index: usize) -> Vec<usize> {
        const DEEPEST: usize = 8;
        self.open_brackets(index).take_while(|&at| self.text(at) != "{").take(DEEPEST).collect()
    }

    /// The text whose meaning a repair may have changed: what it edits, and the tokens beside that on the line.
    pub fn surroundings(&self, repair: &Repair) -> Option<Span> {
        let Range { start, end } = repair.range;
        let is_trailing = matches!(repair.pieces[..], [Piece::Trailing(_), ..]);
        let joins_previous = start > 0 && (is_trailing || self.is(start, |first| !first.starts_line()));
        let joins_next = self.is(end, |next| !next.starts_line() || (start == end && !is_trailing));
        let first = self.span(start - usize::from(joins_previous));
        let last = if joins_next { self.span(end) } else { self.gap_before(end) };
        let closes_block = matches!(repair.pieces[..], [Piece::Trailing("}")]) && !joins_next;
        (!repair.is_certain() && !closes_block).then(|| Span::new(first.start, last.end.max(first.end)))
    }
}
