//! The keywords and brackets of both languages, for code that reads tokens without a grammar.

use std::ops::Range;

use logos::Logos;

use super::{kaleidoscope, toy};
use crate::source::Syntax;

/// The part that a keyword plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Starts a construct that has a header and a body, as `while` does.
    Control,
    /// Leaves the normal order of statements, as `break` does.
    Jump,
    /// Starts one part of a larger construct, as `else` does.
    Clause,
    /// Is or starts an operand, as `true` does.
    Operand,
    /// Names a built-in type.
    Type,
    /// Is any other word of a declaration.
    Declaration,
}

/// When a misspelt word is equally near to two keywords, the earlier one is suggested.
#[rustfmt::skip]
fn table(syntax: Syntax) -> &'static [(&'static str, Role)] {
    use Role::*;
    match syntax {
        Syntax::Toy => toy::Token::KEYWORDS,
        Syntax::Kaleidoscope => &[
            ("def", Declaration), ("extern", Declaration), ("if", Control), ("then", Clause), ("else", Clause),
            ("for", Control), ("in", Clause), ("var", Control), ("binary", Declaration), ("unary", Declaration),
        ],
    }
}

/// Words that are special in Toy, but that a program may also use as names.
pub const SOFT_KEYWORDS: [&str; 2] = ["import", "string"];

pub fn keywords<'a>(syntax: Syntax) -> impl Iterator<Item = &'a str> {
    table(syntax).iter().map(|&(keyword, _)| keyword)
}

/// `None` if the word is not a keyword.
pub fn role(syntax: Syntax, word: &str) -> Option<Role> {
    table(syntax).iter().find(|(keyword, _)| *keyword == word).map(|&(_, role)| role)
}

/// Letters beyond ASCII count, so that a mistaken name such as `größe` is still one word.
pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn is_builtin_type(syntax: Syntax, word: &str) -> bool {
    role(syntax, word) == Some(Role::Type) || (syntax == Syntax::Toy && word == "string")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

/// What kind of token something is, in terms that both languages share.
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

impl Class {
    pub fn of_punctuation(text: &str) -> Self {
        match text {
            "(" => Self::Open(Bracket::Round),
            "[" => Self::Open(Bracket::Square),
            "{" => Self::Open(Bracket::Curly),
            ")" => Self::Close(Bracket::Round),
            "]" => Self::Close(Bracket::Square),
            "}" => Self::Close(Bracket::Curly),
            "." => Self::Dot,
            "," => Self::Comma,
            ";" => Self::Semicolon,
            _ => Self::Other,
        }
    }

    pub fn of_toy(token: toy::Token, text: &str) -> Self {
        use toy::Token::*;
        match token {
            Name => Self::Name,
            Number => Self::Number,
            String | Character | UnclosedQuote => Self::Text,
            Comment | UnclosedComment | ContinuedComment => Self::Comment,
            _ => Self::of_fixed_spelling(text),
        }
    }

    pub fn of_kaleidoscope(token: kaleidoscope::Token, text: &str) -> Self {
        use kaleidoscope::Token::*;
        match token {
            Name => Self::Name,
            Number => Self::Number,
            Comment => Self::Comment,
            // A program may declare `[` or `{` as an operator.
            Operator | Infix(_) | Prefix(_) | Unknown => Self::Other,
            _ => Self::of_fixed_spelling(text),
        }
    }

    fn of_fixed_spelling(text: &str) -> Self {
        let is_word = text.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_');
        if is_word { Self::Keyword } else { Self::of_punctuation(text) }
    }
}

/// The tokens and comments of any text, whether or not it parses.
pub fn classify(syntax: Syntax, text: &str) -> Vec<(Class, Range<usize>)> {
    match syntax {
        Syntax::Toy => toy::Token::lexer(text)
            .spanned()
            .filter(|(token, _)| *token != Ok(toy::Token::Newline))
            .map(|(token, at)| (token.map_or(Class::Other, |it| Class::of_toy(it, &text[at.clone()])), at))
            .collect(),
        Syntax::Kaleidoscope => kaleidoscope::Token::lexer(text)
            .spanned()
            .map(|(token, at)| (token.map_or(Class::Other, |it| Class::of_kaleidoscope(it, &text[at.clone()])), at))
            .collect(),
    }
}

/// Pairs brackets as they are read. Each open one is kept with a note of the caller's, such as its position.
#[derive(Clone, Default)]
pub struct OpenBrackets<Note>(Vec<(Bracket, Note)>);

impl<Note> OpenBrackets<Note> {
    /// Reads a token. If it closes a bracket, gives that bracket's note.
    pub fn read(&mut self, class: Class, note: Note) -> Option<Note> {
        match class {
            Class::Open(bracket) => self.0.push((bracket, note)),
            Class::Close(bracket) => {
                // A `}` also ends any `(` or `[` that was left open in its block.
                while bracket == Bracket::Curly && self.0.pop_if(|(open, _)| *open != bracket).is_some() {}
                return self.0.pop_if(|(open, _)| *open == bracket).map(|(_, note)| note);
            }
            _ => {}
        }
        None
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The notes of the `{`s that are open, from the outermost in.
    pub fn braces(&self) -> impl Iterator<Item = &Note> {
        self.0.iter().filter(|(bracket, _)| *bracket == Bracket::Curly).map(|(_, note)| note)
    }
}
