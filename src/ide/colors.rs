//! What each piece of a file is, for an editor to colour it by.

use std::ops::Range;

use super::lexemes::{Class, Lexeme};
use super::view::Target;
use super::{Kind, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    Word(Kind),
    Number,
    Text,
    Comment,
}

pub struct Colored {
    /// Never more than one line.
    pub range: Range<usize>,
    pub color: Color,
    pub is_declaration: bool,
    pub is_built_in: bool,
}

impl View {
    /// In order. Punctuation and unknown names are left out.
    pub fn colors(&self) -> Vec<Colored> {
        let code = (0..self.lexemes.code.len()).filter_map(|index| self.colored(index));
        let comments = self.lexemes.comments.iter().map(|comment| self.plainly(comment, Color::Comment));
        let mut pieces: Vec<_> = code.chain(comments).flat_map(|piece| self.line_by_line(piece)).collect();
        pieces.sort_by_key(|piece| piece.range.start);
        pieces
    }

    fn plainly(&self, lexeme: &Lexeme, color: Color) -> Colored {
        Colored { range: self.range(lexeme.span), color, is_declaration: false, is_built_in: false }
    }

    fn colored(&self, index: usize) -> Option<Colored> {
        let lexeme = &self.lexemes.code[index];
        let word = |kind, is_built_in| Colored { is_built_in, ..self.plainly(lexeme, Color::Word(kind)) };
        if let Some(definition) = self.names.resolve(lexeme.span).filter(|_| lexeme.class == Class::Name) {
            let is_declaration = self.names.nodes.contains_key(&lexeme.span);
            return Some(Colored { is_declaration, ..word(self.kind(definition), self.is_built_in(definition.span)) });
        }
        match lexeme.class {
            Class::Name | Class::Keyword => match self.undeclared_target(index) {
                Some(Target::BuiltinType(_)) => Some(word(Kind::BuiltinType, true)),
                Some(Target::Null) => Some(word(Kind::Constant, true)),
                Some(_) => Some(word(Kind::Function, true)),
                None => (lexeme.class == Class::Keyword).then(|| word(Kind::Keyword, false)),
            },
            Class::Number => Some(self.plainly(lexeme, Color::Number)),
            Class::Text => Some(self.plainly(lexeme, Color::Text)),
            _ => None,
        }
    }

    fn line_by_line(&self, piece: Colored) -> impl Iterator<Item = Colored> {
        let mut next = piece.range.start;
        self.file().text[piece.range.clone()].split(['\r', '\n']).filter_map(move |line| {
            let range = next..next + line.len();
            next = range.end + 1;
            (!line.is_empty()).then_some(Colored { range, ..piece })
        })
    }
}
