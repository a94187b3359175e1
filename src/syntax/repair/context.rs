//! The place where the parser is stuck, and questions about the tokens around it.

use std::ops::Range;

use super::edit::Piece;
use super::{Dialect, Lexeme, Repair};
use crate::source::{SourceFile, Span, Syntax};
use crate::syntax::vocabulary::{self, Class, Role};
use crate::syntax::{Stuck, kaleidoscope, toy};

/// How far to look for the ends of a statement. Lines can be very long.
const LONGEST_STATEMENT: usize = 200;

pub struct Context<'a> {
    pub file: &'a SourceFile,
    pub lexemes: &'a [Lexeme<'a>],
    /// The token that it cannot take, or the one after the line end that it cannot.
    pub at: usize,
    pub stuck: Stuck,
    /// How many more `{` than `}` the file has.
    pub open_braces: isize,
}

impl<'a> Context<'a> {
    pub fn new(file: &'a SourceFile, lexemes: &'a [Lexeme<'a>], at: usize, stuck: Stuck) -> Self {
        let mut context = Self { file, lexemes, at, stuck, open_braces: 0 };
        context.open_braces = context.braces_opened_by(lexemes);
        context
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

    pub fn role(&self, index: usize) -> Option<Role> {
        vocabulary::role(self.file.syntax, self.text(index))
    }

    pub fn is(&self, index: usize, test: impl Fn(&Lexeme<'a>) -> bool) -> bool {
        self.lexemes.get(index).is_some_and(test)
    }

    pub fn span(&self, index: usize) -> Span {
        self.lexemes.get(index).map_or_else(|| self.gap_before(self.lexemes.len()), |lexeme| lexeme.span)
    }

    /// From the first of some tokens to the last.
    pub fn span_of(&self, tokens: Range<usize>) -> Span {
        let first = self.span(tokens.start);
        if tokens.is_empty() { first.before() } else { first.to(self.span(tokens.end - 1)) }
    }

    /// Some tokens as they are written, with what is between them.
    pub fn source(&self, tokens: Range<usize>) -> &'a str {
        self.file.slice(self.span_of(tokens))
    }

    /// The end of the argument or initialiser that goes on from `index`.
    pub fn argument_end(&self, index: usize) -> usize {
        let mut depth = 0;
        self.search_on(index, |at| {
            let class = Class::of_punctuation(self.text(at));
            let is_separator = matches!(class, Class::Close(_) | Class::Comma | Class::Semicolon);
            let is_end =
                depth == 0 && (is_separator || (at > index && self.lexemes[at].starts_line() && self.text(at) != "{"));
            depth += i32::from(matches!(class, Class::Open(_))) - i32::from(matches!(class, Class::Close(_)));
            is_end
        })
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

    fn search_on(&self, from: usize, mut is_found: impl FnMut(usize) -> bool) -> usize {
        let limit = self.lexemes.len().min(from + LONGEST_STATEMENT);
        (from..limit).find(|&at| is_found(at)).unwrap_or(limit)
    }

    /// The brackets that are open before token `index`, from the innermost out.
    pub fn open_brackets(&self, index: usize) -> impl Iterator<Item = usize> {
        let mut closed = 0;
        (0..index).rev().filter(move |&at| {
            match Class::of_punctuation(self.text(at)) {
                Class::Open(_) if closed == 0 => return true,
                Class::Open(_) => closed -= 1,
                Class::Close(_) => closed += 1,
                _ => {}
            }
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
