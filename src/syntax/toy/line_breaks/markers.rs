//! Tells the `<`, `>`, `&` and `*` of a type from operators. The tokens around them decide, and not what the names
//! mean, so that a file parses by itself. Only a statement's first name and `(Name)(` need a look ahead.
//!
//! ```text
//! list<Point> corners         a < b && printf("less")
//! Totals& t = totals[key]     mask & bit
//! FILE *log                   width * height
//! ```

use super::super::Token::{self, *};
use super::{Inside, LineBreaks};
use crate::source::Span;
use crate::syntax::MAX_NESTING;

/// What a name can start, judging by the tokens before it.
#[derive(Clone, Copy)]
enum Starts {
    Declaration,
    /// A declaration or an expression.
    Statement,
    /// The type or the value in the parentheses of `sizeof`.
    SizeOf,
    /// A cast or an expression.
    Parentheses,
    Operand,
}

impl<I: Iterator<Item = (Token, Span)> + Clone> LineBreaks<'_, I> {
    /// Gives the marker that stands for an operator here, or else the operator.
    pub(super) fn mark(&mut self, operator: Token, span: Span) -> (Token, Span) {
        let inside = self.open.last().copied();
        let is_in_angles = matches!(inside, Some(Inside::Angles(_) | Inside::StructAngles));
        match (operator, self.recent[0]) {
            (Greater, _) if is_in_angles => (CloseAngle, span),
            (ShiftRight, _) if is_in_angles => {
                let middle = span.end.min(span.start + 1);
                self.held = Some((Greater, Span::new(middle, span.end)));
                (CloseAngle, Span::new(span.start, middle))
            }
            (Ampersand, OpenParen | Comma) if matches!(inside, Some(Inside::Arguments | Inside::FunctionName)) => {
                (Address, span)
            }
            (Less | Ampersand | Star, Name) => (self.mark_after_name(operator, span), span),
            _ => (operator, span),
        }
    }

    fn mark_after_name(&self, operator: Token, span: Span) -> Token {
        let ahead = || self.tokens.clone().map(|(token, _)| token);
        let is_in_for = self.open.last() == Some(&Inside::ForHeader);
        match (operator, self.name_starts()) {
            (Less, Starts::Declaration) => OpenAngle,
            (Less, _) if self.declared.is_some() => OpenAngle,
            (Less, Starts::Statement) if opens_type(ahead(), false) => OpenAngle,
            (Less, Starts::SizeOf) if opens_type(ahead(), true) => OpenAngle,
            (Ampersand, Starts::Declaration) if self.is_first_of_field() => Reference,
            (Ampersand, Starts::Statement) if is_bound_name(ahead(), is_in_for) => Reference,
            (Star, Starts::Declaration) => Pointer,
            (Star, Starts::Statement) if declares_handle(ahead(), self.is_lopsided(span), is_in_for) => Pointer,
            (Star, Starts::SizeOf | Starts::Parentheses)
                if self.text_after(span).trim_start().starts_with([')', '*']) =>
            {
                Pointer
            }
            _ => operator,
        }
    }

    /// Whether the `(Name)` that was just given out can only be a cast, with this token after it.
    pub(super) fn follows_cast(&self, token: Token) -> bool {
        token.starts_cast_operand() || (token == OpenParen && opens_cast(self.tokens.clone().map(|(token, _)| token)))
    }

    fn is_first_of_field(&self) -> bool {
        self.open.last() == Some(&Inside::Fields) && matches!(self.recent[1], Semicolon | LineBreak | OpenBrace)
    }

    /// Whether a token has white space on one side only. One that starts a line continues the line before.
    fn is_lopsided(&self, span: Span) -> bool {
        let before = &self.file.text[..self.file.range_of(span).start];
        before.ends_with(char::is_whitespace) != self.text_after(span).starts_with(char::is_whitespace)
            && !before.trim_end_matches([' ', '\t']).ends_with('\n')
    }

    /// What the name that was just given out is the start of.
    fn name_starts(&self) -> Starts {
        match (self.recent[1], self.open.last()) {
            (Const | Static | Extern | Hint | Typedef | Volatile, _) => Starts::Declaration,
            (OpenParen | Comma, Some(Inside::Parameters(_))) | (_, Some(Inside::Angles(_) | Inside::StructAngles)) => {
                Starts::Declaration
            }
            (Comma, Some(Inside::ForHeader)) if self.separator_precedes_type => Starts::Declaration,
            _ if self.is_first_of_field() => Starts::Declaration,
            (OpenParen, Some(Inside::ForHeader)) => Starts::Statement,
            (OpenParen, Some(Inside::Cast)) => Starts::SizeOf,
            (OpenParen, Some(Inside::Parentheses)) => Starts::Parentheses,
            (Semicolon | LineBreak | OpenBrace | CloseBrace, _) if self.is_among_statements() => Starts::Statement,
            (Colon, _) if self.is_among_statements() && self.separator_precedes_type => Starts::Statement,
            _ => Starts::Operand,
        }
    }
}

/// Whether the tokens after `Name<` are the arguments of a type, and then a declarator, or in `sizeof` the `)`.
fn opens_type(mut ahead: impl Iterator<Item = Token>, is_in_sizeof: bool) -> bool {
    let (mut depth, mut wants_type) = (1, true);
    while depth > 0 {
        let Some(token) = next_code(&mut ahead) else { return false };
        match (token, wants_type) {
            (Name, true) => wants_type = false,
            (_, true) => return token.is_type_keyword(),
            // The filter will refuse this as too deep.
            (Less, false) if depth >= MAX_NESTING => return true,
            (Less, false) => (depth, wants_type) = (depth + 1, true),
            (Comma, false) => wants_type = true,
            (Star | Const, false) => {}
            (Greater, false) => depth -= 1,
            (ShiftRight, false) if depth > 1 => depth -= 2,
            (_, false) => return false,
        }
    }
    match next_code(&mut ahead) {
        next if is_in_sizeof => next == Some(CloseParen),
        Some(Name) => can_follow_declared_name(ahead),
        next => matches!(next, Some(Ampersand | Star | Const)),
    }
}

/// Whether some tokens are a name and `=`, or the rest of a for-each's variables. After `a &` or `a *`, those can
/// only be a declaration.
fn is_bound_name(mut ahead: impl Iterator<Item = Token>, is_in_for: bool) -> bool {
    if next_code(&mut ahead) != Some(Name) {
        return false;
    }
    match next_code(&mut ahead) {
        Some(Assign) => true,
        Some(Colon) => is_in_for,
        Some(Comma) if is_in_for => {
            ahead.find(|it| matches!(it, Colon | Question | Semicolon | OpenParen | CloseParen)) == Some(Colon)
        }
        _ => false,
    }
}

/// Whether the tokens after `Name*` declare something.
fn declares_handle(mut ahead: impl Iterator<Item = Token> + Clone, is_lopsided: bool, is_in_for: bool) -> bool {
    match next_code(&mut ahead.clone()) {
        Some(Const | Ampersand | Star) => true,
        Some(Name) if is_lopsided => {
            next_code(&mut ahead);
            can_follow_declared_name(ahead.clone()) || next_code(&mut ahead) == Some(Assign)
        }
        _ => is_bound_name(ahead, is_in_for),
    }
}

/// Whether the tokens after a `(` are those of a cast, as the second is in `(size_t)(unsigned char)c`.
fn opens_cast(ahead: impl Iterator<Item = Token>) -> bool {
    // A limit keeps the time linear in `(a)(b)(c)..`.
    const LONGEST_CHAIN: usize = 64;
    let ahead: Vec<_> = ahead.filter(|&token| token != Comment).take(LONGEST_CHAIN).collect();
    let mut rest = &ahead[..];
    while let [Name, CloseParen, OpenParen, after @ ..] = rest {
        rest = after;
    }
    match *rest {
        [Name, CloseParen, next, ..] => next.starts_cast_operand(),
        [Name, Star, CloseParen, ..] => true,
        _ => rest.first().is_some_and(|first| first.is_type_keyword()),
    }
}

/// With any other token, as in `a < b > c && done()`, the statement can only be an expression.
fn can_follow_declared_name(mut ahead: impl Iterator<Item = Token>) -> bool {
    ahead.find(|&token| token != Comment).is_none_or(|token| {
        matches!(token, Newline | Semicolon | CloseBrace | Comma | Colon | Assign | Less | Name)
            || matches!(token, OpenParen | OpenBracket | OpenBrace)
    })
}

fn next_code(ahead: &mut impl Iterator<Item = Token>) -> Option<Token> {
    ahead.find(|token| !matches!(token, Newline | Comment))
}
