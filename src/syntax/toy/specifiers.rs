//! The words that start a declaration. C takes them in any order: `long const unsigned long`.

use logos::Logos;

use super::{Token, refusal};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{Hint, Primitive, Specifiers, Storage, TypeName};
use crate::syntax::builder::Builder;

/// The words that have been read so far.
#[derive(Clone, Copy, Default)]
pub struct Words {
    /// `void`, `bool`, `char`, `int`, `float` or `double`.
    base: Option<Token>,
    /// `signed` or `unsigned`.
    sign: Option<Token>,
    shorts: u8,
    longs: u8,
    storage: Option<Storage>,
    is_const: bool,
    has_hint: bool,
    is_contradictory: bool,
    is_volatile: bool,
}

impl Words {
    pub fn with(mut self, word: Token) -> Self {
        match word {
            Token::Short => self.shorts = self.shorts.saturating_add(1),
            Token::Long => self.longs = self.longs.saturating_add(1),
            Token::Signed | Token::Unsigned => self.is_contradictory |= self.sign.replace(word).is_some(),
            Token::Static => self.is_contradictory |= self.storage.replace(Storage::Static).is_some(),
            Token::Extern => self.is_contradictory |= self.storage.replace(Storage::Extern).is_some(),
            Token::Const => self.is_const = true,
            Token::Hint => self.has_hint = true,
            Token::Typedef => self.is_contradictory |= self.storage.replace(Storage::Typedef).is_some(),
            Token::Volatile => self.is_volatile = true,
            _ => self.is_contradictory |= self.base.replace(word).is_some(),
        }
        self
    }

    pub fn with_all(self, words: Vec<Token>) -> Self {
        words.into_iter().fold(self, Self::with)
    }

    fn primitive(self) -> Option<Primitive> {
        use Primitive::*;
        let by_sign = |signed, unsigned| Some(if self.sign == Some(Token::Unsigned) { unsigned } else { signed });
        match (self.base.unwrap_or(Token::Int), self.shorts, self.longs, self.sign) {
            (Token::Char, 0, 0, _) => by_sign(Char, UnsignedChar),
            (Token::Int, 1, 0, _) => by_sign(Short, UnsignedShort),
            (Token::Int, 0, 0, _) => by_sign(Int, UnsignedInt),
            (Token::Int, 0, 1 | 2, _) => by_sign(Long, UnsignedLong),
            (Token::Void, 0, 0, None) => Some(Void),
            (Token::Bool, 0, 0, None) => Some(Bool),
            (Token::Float, 0, 0, None) => Some(Float),
            (Token::Double, 0, 0, None) => Some(Double),
            _ => None,
        }
    }
}

fn hint_in(specifiers: &str) -> Option<Hint> {
    let (_, word) = Token::lexer(specifiers).spanned().find(|(token, _)| *token == Ok(Token::Hint))?;
    Some(if &specifiers[word] == "inline" { Hint::Inline } else { Hint::Register })
}

impl Builder<'_> {
    /// Puts the words together, with the type's name if they do not spell the type themselves.
    pub fn specifiers(&mut self, start: u32, mut words: Words, named: Option<TypeName>, end: u32) -> Specifiers {
        let span = Span::new(start, end);
        let hint = if words.has_hint { hint_in(self.file.slice(span)) } else { None };
        words.is_contradictory |= hint == Some(Hint::Register) && words.storage.is_some();
        let ty = match named.or(words.primitive().map(TypeName::Primitive)) {
            Some(ty) if !words.is_contradictory && !words.is_volatile => ty,
            _ => {
                self.diagnostics.report(self.bad_words(words, span));
                self.mark_damaged(span);
                TypeName::Error
            }
        };
        Specifiers { ty, is_const: words.is_const, storage: words.storage, hint, span }
    }

    fn bad_words(&self, words: Words, span: Span) -> Diagnostic {
        if words.is_volatile {
            return refusal::keyword(Token::Volatile, span);
        }
        if words.base == Some(Token::Double) && words.longs == 1 {
            return Diagnostic::new(Code::MissingCFeature, span, "Toy has no `long double`").help("use `double`");
        }
        Diagnostic::new(Code::BadSpecifiers, span, "these words do not make one type")
    }
}
