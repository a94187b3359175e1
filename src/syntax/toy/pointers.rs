//! What to write instead of a pointer, and the fixes for a `*` or a cast that was read the wrong way.
//!
//! The checker reports some of these, as only it knows what a name stands for.

use std::ops::Range;
use std::string::String;

use logos::Logos;

use super::Token::{self, *};
use super::refusal::no_pointers;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};
use crate::syntax::vocabulary::Role;

/// How many tokens are read for one fix, so that the time stays linear.
const LONGEST_FIX: usize = 1500;

/// The tokens after some text, without comments, each with whether it starts a line.
struct Following<'a> {
    file: &'a SourceFile,
    tokens: Vec<(Token, Span, bool)>,
}

impl<'a> Following<'a> {
    fn new(file: &'a SourceFile, before: Span) -> Self {
        let (offset, mut tokens, mut starts_line) = (file.range_of(before).end, Vec::new(), false);
        for (token, range) in Token::lexer(&file.text[offset..]).spanned().take(LONGEST_FIX) {
            match token.unwrap_or(Unknown) {
                Newline => starts_line = true,
                Comment => {}
                token => tokens.push((
                    token,
                    file.span_of(offset + range.start..offset + range.end),
                    std::mem::take(&mut starts_line),
                )),
            }
        }
        Self { file, tokens }
    }

    fn token(&self, at: usize) -> Token {
        self.tokens.get(at).map_or(Unknown, |it| it.0)
    }

    fn span(&self, at: usize) -> Span {
        self.tokens[at].1
    }

    fn text(&self, at: usize) -> &'a str {
        self.file.slice(self.span(at))
    }

    /// The bracket that closes the one which is open at `from`.
    fn closer(&self, from: usize) -> Option<usize> {
        let mut depth = 1;
        (from..self.tokens.len()).find(|&at| {
            depth += i32::from(matches!(self.token(at), OpenParen | OpenBracket | OpenBrace));
            depth -= i32::from(matches!(self.token(at), CloseParen | CloseBracket | CloseBrace));
            depth == 0
        })
    }
}

/// The error for a pointer that is no handle, given the text of what it points to and of its stars.
pub fn pointer_type(file: &SourceFile, pointee: Span, stars: Span) -> Diagnostic {
    let error = no_pointers(stars);
    let is_text = file.slice(pointee).split_whitespace().rfind(|&word| word != "const") == Some("char")
        && !file.slice(pointee).contains("unsigned");
    let rest = &file.text[file.range_of(stars).end..];
    let is_double = file.slice(stars).matches('*').count() > 1;
    if is_text && (is_double || rest.trim_start().starts_with("argv")) {
        error.help("a list of texts is a `string` array; the program's arguments are `int main(string args[])`")
    } else if is_double {
        error.help(
            "take a handle by reference (`FILE *&file`), and a table as an array (`int grid[][]`) or a list of lists",
        )
    } else if let Some(Rewritten { parameter, span, text }) = without_pointers(file, pointee) {
        error.suggest(format!("write the function with `{parameter}`"), span, text)
    } else if is_text {
        let starts_with_name = rest.starts_with(|letter: char| letter.is_alphabetic() || letter == '_');
        let replacement = if starts_with_name { "string " } else { "string" };
        error.suggest("text is a `string`, or a `char` array if it changes", pointee.to(stars), replacement)
    } else {
        error.help("take one value by reference (`int& n`), and several as an array (`int a[]`) or a `list<int>`")
    }
}

/// A function from one of its parameters to its end, with references or arrays for pointers.
struct Rewritten {
    /// What that parameter has become.
    parameter: String,
    span: Span,
    text: String,
}

type Edit = (Span, String);

/// `None` unless `pointee` starts a parameter, and the body only reads and writes through the pointers.
fn without_pointers(file: &SourceFile, pointee: Span) -> Option<Rewritten> {
    let code = Following::new(file, pointee.before());
    let first = code.tokens.iter().position(|&(_, span, _)| span.start >= pointee.end)?;
    let close =
        code.closer(0).filter(|&close| code.token(close) == CloseParen && code.token(close + 1) == OpenBrace)?;
    let body = close + 2..code.closer(close + 2)?;
    if first == 0 || (first..close).any(|at| code.token(at) == Semicolon) {
        return None;
    }
    let mut edits = rewrite_parameter(&code, first, body.clone())?;
    let parameter = [file.slice(pointee), &edits[0].1].concat();
    // A later pointer to a number, or to the same type, is no handle either.
    for star in (first + 1..close).filter(|&at| code.token(at) == Star && code.token(at + 1) == Name) {
        if code.token(star - 1).is_number_word() || code.text(star - 1) == code.text(first - 1) {
            edits.extend(rewrite_parameter(&code, star, body.clone())?);
        }
    }
    edits.sort();
    let (span, mut text, mut copied) = (pointee.to(code.span(body.end)), String::new(), pointee.start);
    for (old, new) in edits {
        text.extend([file.slice(Span::new(copied, old.start.max(copied))), &new]);
        copied = old.end;
    }
    Some(Rewritten { parameter, span, text: text + file.slice(Span::new(copied, span.end)) })
}

/// The edits to a parameter, and then to its uses.
fn rewrite_parameter(code: &Following, star: usize, body: Range<usize>) -> Option<Vec<Edit>> {
    if !matches!([0, 1, 2].map(|offset| code.token(star + offset)), [Star, Name, Comma | CloseParen]) {
        return None;
    }
    let name = code.text(star + 1);
    let uses: Vec<_> = body.filter(|&at| code.text(at) == name && !matches!(code.token(at - 1), Dot | Arrow)).collect();
    let is_text = code.token(star - 1) == Char && uses.iter().all(|&at| code.token(at - 1) != Star);
    let is_array = is_text || uses.iter().any(|&at| code.token(at + 1) == OpenBracket);
    let (declarator, value) =
        if is_array { (format!(" {name}[]"), format!("{name}[0]")) } else { (format!("& {name}"), name.into()) };
    let mut edits = vec![(code.span(star - 1).after().to(code.span(star + 1)), declarator)];
    for at in uses {
        let is_call = |open: usize| {
            code.token(open) == OpenParen && code.token(open - 1) == Name && code.text(open - 1) != "free"
        };
        match (code.token(at - 1), code.token(at + 1)) {
            (Star, Increment | Decrement | OpenBracket | Arrow) => return None,
            (Star, CloseParen)
                if code.token(at - 2) == OpenParen
                    && matches!(code.token(at + 2), Dot | Increment | Decrement)
                    && code.token(at - 3) != Name
                    && code.token(at - 3).role() != Some(Role::Control) =>
            {
                edits.push((code.span(at - 2).to(code.span(at + 1)), value.clone()));
            }
            (Star, _) => edits.push((code.span(at - 1).to(code.span(at)), value.clone())),
            (_, Arrow) => edits.push((code.span(at).to(code.span(at + 1)), format!("{value}."))),
            (_, OpenBracket) | (Comma, Comma | CloseParen) => {}
            (_, Comma | CloseParen) if is_call(at - 1) => {}
            _ => return None,
        }
    }
    Some(edits)
}

/// The error for `(Name)-x` and its like, given the `(Name)` of a type. `None` if no such operator follows.
pub fn cast_before_operator(file: &SourceFile, cast: Span) -> Option<Diagnostic> {
    let code = Following::new(file, cast);
    if !matches!(code.token(0), Minus | Plus | Star | Ampersand | Increment | Decrement) {
        return None;
    }
    let message = format!("after `{}`, this `{}` reads as arithmetic on the type", file.slice(cast), code.text(0));
    let error = Diagnostic::new(Code::UnexpectedToken, code.span(0), message);
    let advice = "put what is cast in parentheses";
    let Some(end) = operand_end(&code) else { return Some(error.help(advice)) };
    let operand = code.span(0).to(code.span(end - 1));
    // In `(A)-(B)-x`, the operand goes on if `B` is a type too.
    let may_go_on = matches!([3, 2, 1].map(|back| code.token(end.saturating_sub(back))), [OpenParen, Name, CloseParen])
        && code.token(end.saturating_sub(4)) != Name
        && matches!(code.token(end), Minus | Plus | Star | Ampersand);
    Some(error.fix(advice, operand, format!("({})", file.slice(operand))).certain_only_if(!may_go_on))
}

/// The token after the operand that starts some code.
fn operand_end(code: &Following) -> Option<usize> {
    let mut at = 0;
    loop {
        match code.token(at) {
            Minus | Plus | Star | Ampersand | Increment | Decrement | Bang | Tilde | SizeOf => at += 1,
            Name | Number | Character | Token::String | True | False => break,
            OpenParen => {
                let close = code.closer(at + 1)?;
                let is_named_cast =
                    close == at + 2 && code.token(close + 1).starts_cast_operand() && !code.tokens[close + 1].2;
                let is_cast = code.token(at + 1).is_type_keyword() && code.token(at - 1) != SizeOf;
                at = close;
                if !is_cast && !is_named_cast {
                    break;
                }
                at += 1;
            }
            _ => return None,
        }
    }
    loop {
        let is_on_same_line = code.tokens.get(at + 1).is_some_and(|next| !next.2);
        at = match code.token(at + 1) {
            Dot | Arrow if code.token(at + 2) == Name => at + 2,
            OpenBracket => code.closer(at + 2)?,
            OpenParen if is_on_same_line => code.closer(at + 2)?,
            Increment | Decrement if is_on_same_line => at + 1,
            _ => return Some(at + 1),
        }
    }
}

/// The error for `a *b`, where a product was meant.
pub fn spaced_as_handle(file: &SourceFile, star: Span) -> Diagnostic {
    Diagnostic::new(Code::BadDeclaration, star, "with a space on one side only, this `*` declares a handle").suggest(
        "to multiply, put a space on each side",
        with_spaces(file, star),
        " * ",
    )
}

/// The error for `Tag * t`, where a handle was meant.
pub fn spaced_as_product(file: &SourceFile, star: Span) -> Diagnostic {
    Diagnostic::new(Code::BadDeclaration, star, "with the same spacing on both sides, this `*` multiplies").suggest(
        "to declare a handle, put a space on one side only",
        with_spaces(file, star),
        " *",
    )
}

/// A token with the white space around it.
fn with_spaces(file: &SourceFile, token: Span) -> Span {
    let range = file.range_of(token);
    // Joining a line to the one before could put it in a comment.
    let start = file.text[..range.start].trim_end_matches([' ', '\t']).len();
    file.span_of(start..file.text.len() - file.text[range.end..].trim_start().len())
}
