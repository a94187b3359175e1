//! A file's tokens in a form that both syntaxes share, with the brackets paired.
//!
//! They are there whether or not the text parses, so they tell what surrounds the cursor.

use crate::source::{SourceFile, Span};
pub use crate::syntax::vocabulary::{Bracket, Class};
use crate::syntax::vocabulary::{OpenBrackets, classify};

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub class: Class,
    pub span: Span,
    /// For a bracket, the index of the one that it pairs with.
    pub partner: Option<usize>,
}

pub struct Lexemes {
    pub code: Vec<Lexeme>,
    pub comments: Vec<Lexeme>,
}

impl Lexemes {
    pub fn of(file: &SourceFile) -> Self {
        let (mut code, mut comments, mut brackets) = (Vec::<Lexeme>::new(), Vec::new(), OpenBrackets::default());
        for (class, range) in classify(file.syntax, &file.text) {
            let partner = brackets.read(class, code.len());
            if let Some(opener) = partner {
                code[opener].partner = Some(code.len());
            }
            let list = if class == Class::Comment { &mut comments } else { &mut code };
            list.push(Lexeme { class, span: file.span_of(range), partner });
        }
        Self { code, comments }
    }

    pub fn class(&self, index: usize) -> Option<Class> {
        Some(self.code.get(index)?.class)
    }

    pub fn class_before(&self, index: usize) -> Option<Class> {
        self.class(index.checked_sub(1)?)
    }

    /// How many lexemes start before an offset.
    pub fn count_before(&self, offset: u32) -> usize {
        self.code.partition_point(|lexeme| lexeme.span.start < offset)
    }

    /// The name or keyword that a cursor is in, or at either end of.
    pub fn word_at(&self, offset: u32) -> Option<usize> {
        let is_word = |lexeme: Lexeme| matches!(lexeme.class, Class::Name | Class::Keyword);
        let mut nearest = (0..self.count_before(offset + 1)).rev().take(2);
        nearest.find(|&index| is_word(self.code[index]) && self.code[index].span.touches(offset))
    }

    /// Walks back from before a lexeme to the start of the file, passing over closed brackets and what they hold.
    pub fn outwards(&self, from: usize) -> impl Iterator<Item = (usize, Lexeme)> {
        let previous = |&(index, lexeme): &(usize, Lexeme)| {
            let index = lexeme.partner.unwrap_or(index).min(index).checked_sub(1)?;
            Some((index, self.code[index]))
        };
        std::iter::successors(from.checked_sub(1).map(|index| (index, self.code[index])), previous)
    }
}
