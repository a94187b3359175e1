//! Whether a statement that starts with a name is a declaration. The tokens after the name decide, and not what
//! the name means, so that a file parses by itself.
//!
//! ```text
//! list<Point> corners         a < b && printf("less")
//! Totals& t = totals[key]     mask & bit
//! ```

use super::Token::{self, *};
use crate::syntax::MAX_NESTING;

/// Whether the tokens after `Name<` are the arguments of a type, and then a declarator, or in `sizeof` the `)`.
pub fn opens_type(mut ahead: impl Iterator<Item = Token>, is_in_sizeof: bool) -> bool {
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

/// Whether the tokens after `Name&` are those of a reference: a name and `=`, or the rest of a for-each's variables.
pub fn starts_reference(mut ahead: impl Iterator<Item = Token>, is_in_for: bool) -> bool {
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
