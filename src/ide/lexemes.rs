//! A file's tokens in a form that both syntaxes share, with the brackets paired.
//!
//! They are there whether or not the text parses, so they tell what surrounds the cursor.

use logos::Logos;

use crate::source::{SourceFile, Span, Syntax};
use crate::syntax::{kaleidoscope, toy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    Keyword,
    Number,
    Text,
    Comment,
    Open(Bracket),
    Close(Bracket),
    Dot,
    Comma,
    Semicolon,
    Other,
}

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
        let lexeme = |class: Option<Class>, span| Lexeme {
            class: class.unwrap_or_else(|| class_by_spelling(file.slice(span))),
            span,
            partner: None,
        };
        let is_code = |lexeme: &Lexeme| lexeme.class != Class::Comment;
        let (mut code, comments): (Vec<_>, _) = match file.syntax {
            Syntax::Toy => toy::raw_tokens(file)
                .filter(|&(token, _)| token != toy::Token::Newline)
                .map(|(token, span)| lexeme(toy_class(token), span))
                .partition(is_code),
            Syntax::Kaleidoscope => kaleidoscope::Token::lexer(&file.text)
                .spanned()
                .map(|(token, range)| lexeme(kaleidoscope_class(token), file.span_of(range)))
                .partition(is_code),
        };
        pair_brackets(&mut code);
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

fn toy_class(token: toy::Token) -> Option<Class> {
    use toy::Token::*;
    match token {
        Name => Some(Class::Name),
        Number => Some(Class::Number),
        String | Character | UnclosedQuote => Some(Class::Text),
        Comment | UnclosedComment | ContinuedComment => Some(Class::Comment),
        _ => None,
    }
}

fn kaleidoscope_class(token: Result<kaleidoscope::Token, ()>) -> Option<Class> {
    use kaleidoscope::Token::*;
    match token.unwrap_or(Unknown) {
        Name => Some(Class::Name),
        Number => Some(Class::Number),
        Comment => Some(Class::Comment),
        Operator | Unknown => Some(Class::Other),
        _ => None,
    }
}

fn class_by_spelling(text: &str) -> Class {
    match text {
        "(" => Class::Open(Bracket::Round),
        "[" => Class::Open(Bracket::Square),
        "{" => Class::Open(Bracket::Curly),
        ")" => Class::Close(Bracket::Round),
        "]" => Class::Close(Bracket::Square),
        "}" => Class::Close(Bracket::Curly),
        "." => Class::Dot,
        "," => Class::Comma,
        ";" => Class::Semicolon,
        _ if text.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_') => Class::Keyword,
        _ => Class::Other,
    }
}

fn pair_brackets(code: &mut [Lexeme]) {
    let mut open = Vec::new();
    for index in 0..code.len() {
        let opener = match code[index].class {
            Class::Open(bracket) => {
                open.push((bracket, index));
                continue;
            }
            // A `}` gives up on whatever else is still open in its block.
            Class::Close(Bracket::Curly) => std::iter::from_fn(|| open.pop()).find(|open| open.0 == Bracket::Curly),
            Class::Close(bracket) => open.pop_if(|open| open.0 == bracket),
            _ => continue,
        };
        if let Some((_, opener)) = opener {
            (code[opener].partner, code[index].partner) = (Some(index), Some(opener));
        }
    }
}
