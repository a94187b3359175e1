//! Optional semicolons: the filter between the lexer and the grammar that decides which line
//! breaks end a statement.
//!
//! A `LineBreak` token is added where the line can end a statement and the next can start one,
//! outside `( )` and `[ ]`; and likewise before a `}`, an `else` and the end of the file.
//!
//! ```text
//! int total = first       // no break: `+ ` cannot start a statement
//!     + second            // break
//! if (total) x = 1 else   // a break before `else`, and none after it
//!     x = 2
//! ```
//!
//! Since it knows where statements start, it is also where `markers` tells types from operators.

mod markers;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::Token::{self, *};
use crate::source::{SourceFile, Span};
use crate::syntax::vocabulary::Role;
use crate::syntax::{MAX_NESTING, Start};

/// What an open bracket holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inside {
    /// `[ ]`, or the `( )` after `if`, `while` or `switch`.
    Group,
    /// The `( )` of a call of a name.
    Arguments,
    /// Any other `( )` in an expression.
    Parentheses,
    /// `(Name)`, once it is closed. It is a cast if an operand follows.
    LoneName,
    /// The `( )` after `for`, the only one that may hold a `;`.
    ForHeader,
    /// The `( )` of a cast or `sizeof`. Braces after it are C's compound literal, which the grammar explains.
    Cast,
    Parameters(Returns),
    /// The `(*f)` before the parameters of a function type.
    FunctionName,
    /// The `< >` after the name of a type, or of a function that returns this.
    Angles(Returns),
    /// The `< >` after `struct` and a name.
    StructAngles,
    /// The braces of a value or an enum.
    List,
    Fields,
    Block(Returns),
}

/// Whether the function around a `return` gives a value, which decides if the `return` can end a line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Returns {
    Nothing,
    Value,
}

pub struct LineBreaks<'a, I> {
    file: &'a SourceFile,
    tokens: I,
    /// The token held back while the break or the `Cast` before it is given out, or the second half of a `>>`.
    held: Option<(Token, Span)>,
    /// The last two tokens given out, the latest first.
    recent: [Token; 2],
    last_span: Span,
    can_end: bool,
    open: Vec<Inside>,
    /// What the latest closing bracket closed.
    closed: Inside,
    /// What a function would return whose name came next, or just came. `None` if no type came before.
    declared: Option<Returns>,
    /// How many `?` outside brackets still lack their `:`.
    open_conditionals: usize,
    /// Whether the latest `:` ended a `case`, or the latest `,` a for-each's first variable.
    separator_precedes_type: bool,
    /// A statement does not end after a line that holds only a type's name. The names are found on first need.
    type_names: OnceCell<FxHashSet<&'a str>>,
}

impl<'a, I: Iterator<Item = (Token, Span)> + Clone> LineBreaks<'a, I> {
    pub fn new(file: &'a SourceFile, start: Start, tokens: I) -> Self {
        Self {
            file,
            tokens,
            held: None,
            recent: [if start == Start::Expression { StartExpression } else { Semicolon }; 2],
            last_span: file.span().before(),
            can_end: false,
            open: Vec::new(),
            closed: Inside::Group,
            declared: None,
            open_conditionals: 0,
            separator_precedes_type: false,
            type_names: OnceCell::new(),
        }
    }

    fn breaks_before(&mut self, token: Token, span: Span, starts_line: bool) -> bool {
        let is_closer = matches!(token, CloseBrace | Else);
        if !starts_line && !is_closer {
            return false;
        }
        self.abandon_groups_at(token);
        if !self.is_among_statements() {
            return false;
        }
        if is_closer {
            return self.can_end || self.recent[0] == Return;
        }
        self.can_end && self.can_start(token, span)
    }

    fn is_among_statements(&self) -> bool {
        matches!(self.open.last(), None | Some(Inside::Block(_) | Inside::Fields))
    }

    fn can_start(&self, token: Token, span: Span) -> bool {
        match token {
            String => self.recent[0] != String,
            Name | Const => !self.is_after_type_name(),
            OpenBrace if self.recent[0] == CloseParen => !matches!(self.closed, Inside::Parameters(_)),
            OpenBrace => self.recent[0] == Return || matches!(self.brace_holds(), Inside::Block(_)),
            Plus | Minus => !self.text_after(span).starts_with(char::is_whitespace),
            Number | Character | True | False | SizeOf | OpenParen | Bang | Tilde | Increment | Decrement => true,
            Void | Struct | Enum | Static | Extern | Hint | Import | Typedef | Union | Volatile | Directive => true,
            Unknown | UnclosedQuote | UnclosedComment | ContinuedComment => true,
            _ => token.is_number_word() || is_statement_keyword(token),
        }
    }

    fn text_after(&self, span: Span) -> &'a str {
        &self.file.text[self.file.range_of(span).end..]
    }

    fn is_after_type_name(&self) -> bool {
        matches!(
            self.recent,
            [Name, Semicolon | LineBreak | OpenBrace | CloseBrace | Const | Static | Extern | Typedef]
        ) && self.declared.is_none()
            && self.type_names.get_or_init(|| type_names(self.file)).contains(self.file.slice(self.last_span))
    }

    /// Takes note of a token that is about to be given out.
    fn pass(&mut self, token: Token, span: Span) -> (Token, Span) {
        let (token, span) = if matches!(token, Less | Greater | ShiftRight | Ampersand | Star) {
            self.mark(token, span)
        } else {
            (token, span)
        };
        self.can_end = match token {
            Name if matches!(self.recent[0], Struct | Enum | Union) => false,
            Name | Number | Character | String | True | False | Unknown | UnclosedQuote => true,
            Increment | Decrement => self.can_end,
            OpenParen | OpenBracket | OpenBrace | OpenAngle => {
                self.enter(token);
                if self.open.len() > MAX_NESTING {
                    return (TooDeep, span);
                }
                false
            }
            CloseParen | CloseBracket | CloseBrace => self.leave(token),
            CloseAngle => {
                self.leave(token);
                false
            }
            Question | Colon | Comma => {
                self.follow_separator(token);
                false
            }
            _ => {
                self.abandon_groups_at(token);
                matches!(token, Break | Continue) || (token == Return && self.returns() == Returns::Nothing)
            }
        };
        self.follow_declaration(token);
        self.recent = [token, self.recent[0]];
        self.last_span = span;
        (token, span)
    }

    fn follow_separator(&mut self, token: Token) {
        match token {
            Comma => self.separator_precedes_type = self.declared.is_some(),
            _ if !self.is_among_statements() => {}
            Question => self.open_conditionals += 1,
            _ => {
                self.separator_precedes_type = self.open_conditionals == 0;
                self.open_conditionals = self.open_conditionals.saturating_sub(1);
            }
        }
    }

    /// Keeps track of whether the latest words are a type and then a name.
    fn follow_declaration(&mut self, token: Token) {
        self.declared = match token {
            Void => Some(Returns::Nothing),
            _ if token.is_number_word() || matches!(token, Struct | Enum) => {
                if self.recent[0] == OpenParen
                    && let Some(inside @ Inside::Parentheses) = self.open.last_mut()
                {
                    *inside = Inside::Cast;
                }
                Some(Returns::Value)
            }
            Star if self.recent[0] == OpenParen => {
                if let Some(inside @ (Inside::Arguments | Inside::Parentheses | Inside::Parameters(_))) =
                    self.open.last_mut()
                {
                    *inside = Inside::FunctionName;
                }
                None
            }
            CloseAngle if self.closed == Inside::Angles(Returns::Nothing) => Some(Returns::Nothing),
            Star => self.declared.map(|_| Returns::Value),
            CloseAngle | Reference | Pointer => Some(Returns::Value),
            Ampersand => self.declared.or((self.recent == [Name, Const]).then_some(Returns::Value)),
            CloseBrace if self.can_end => Some(Returns::Value),
            Const | Static | Extern | Hint | Typedef if self.recent[0] != Name => self.declared,
            Const | Static | Extern | Hint | Typedef => Some(Returns::Value),
            Name if self.recent[0] == Name => Some(Returns::Value),
            Name => self.declared,
            _ => None,
        };
    }

    fn enter(&mut self, bracket: Token) {
        let inside = match (bracket, self.recent) {
            (OpenBrace, _) => self.brace_holds(),
            (OpenParen, [SizeOf, _]) => Inside::Cast,
            (OpenParen, [For, _]) => Inside::ForHeader,
            (OpenAngle, [_, Struct]) => Inside::StructAngles,
            (OpenAngle, _) => Inside::Angles(self.declared.unwrap_or(Returns::Value)),
            (OpenParen, [CloseParen, _]) if self.closed == Inside::FunctionName => Inside::Parameters(Returns::Value),
            (OpenParen, [Name | CloseAngle, _]) => self.declared.map_or(Inside::Arguments, Inside::Parameters),
            (OpenParen, [last, _]) if last == CloseBracket || last.role() == Some(Role::Control) => Inside::Group,
            (OpenParen, _) => Inside::Parentheses,
            _ => Inside::Group,
        };
        if bracket == OpenBrace && matches!(inside, Inside::Block(_)) {
            self.abandon_groups();
        }
        self.open.push(inside);
    }

    /// Closes a bracket, and tells whether a statement can end there.
    fn leave(&mut self, bracket: Token) -> bool {
        if bracket == CloseBrace {
            self.abandon_groups();
        }
        let matches = |inside: &mut Inside| is_group(*inside) != (bracket == CloseBrace);
        self.closed = self.open.pop_if(matches).unwrap_or(Inside::Group);
        if self.closed == Inside::Parentheses && self.recent == [Name, OpenParen] {
            self.closed = Inside::LoneName;
        }
        !matches!(self.closed, Inside::Block(_))
    }

    /// What a `{` would open here.
    fn brace_holds(&self) -> Inside {
        match (self.recent, self.closed) {
            ([Struct | Union, _] | [Name, Struct | Union], _) => Inside::Fields,
            ([CloseAngle, _], Inside::StructAngles) => Inside::Fields,
            ([Enum | Assign | Return | OpenParen | OpenBracket | Comma, _] | [Name, Enum], _) => Inside::List,
            _ if self.open.last() == Some(&Inside::List) => Inside::List,
            ([CloseParen, _], Inside::Cast) => Inside::List,
            ([CloseParen, _], Inside::Parameters(returns)) => Inside::Block(returns),
            _ => Inside::Block(self.returns()),
        }
    }

    fn returns(&self) -> Returns {
        let of_block = |inside: &Inside| if let Inside::Block(returns) = inside { Some(*returns) } else { None };
        self.open.iter().rev().find_map(of_block).unwrap_or(Returns::Nothing)
    }

    /// A `(` that is never closed must not switch off line breaks for the rest of the file.
    fn abandon_groups_at(&mut self, token: Token) {
        let ends_statement = token == Semicolon && self.open.last() != Some(&Inside::ForHeader);
        if ends_statement || is_statement_keyword(token) || matches!(token, CloseBrace | Else) {
            self.abandon_groups();
        }
    }

    fn abandon_groups(&mut self) {
        while self.open.pop_if(|inside| is_group(*inside)).is_some() {}
    }

    fn line_break(&mut self) -> (Token, Span) {
        self.pass(LineBreak, self.last_span.after())
    }
}

impl<I: Iterator<Item = (Token, Span)> + Clone> Iterator for LineBreaks<'_, I> {
    type Item = (Token, Span);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if let Some((token, span)) = self.held.take() {
            return Some(self.pass(token, span));
        }
        let mut starts_line = false;
        while let Some((token, span)) = self.tokens.next() {
            match token {
                Newline => starts_line = true,
                Comment => starts_line |= self.file.slice(span).contains('\n'),
                _ if self.breaks_before(token, span, starts_line) => {
                    self.held = Some((token, span));
                    return Some(self.line_break());
                }
                _ if self.recent[0] == CloseParen && self.closed == Inside::LoneName && self.follows_cast(token) => {
                    self.held = Some((token, span));
                    return Some(self.pass(Cast, self.last_span.after()));
                }
                _ => return Some(self.pass(token, span)),
            }
        }
        self.can_end.then(|| self.line_break())
    }
}

/// The names of a file's structs, enums and aliases, but for those that it also gives to a number.
fn type_names(file: &SourceFile) -> FxHashSet<&str> {
    let tokens: Vec<_> = super::code_tokens(file).collect();
    let names_after = |is_wanted: fn(Token) -> bool| -> FxHashSet<_> {
        tokens
            .windows(2)
            .filter(|pair| is_wanted(pair[0].0) && pair[1].0 == Name)
            .map(|pair| file.slice(pair[1].1))
            .collect()
    };
    let mut tags = names_after(|token| matches!(token, Struct | Enum));
    tags.insert("string");
    tags.extend(BUILT_IN_ALIASES.split_whitespace());
    &(&tags - &names_after(Token::is_number_word)) | &aliases(file)
}

/// Those that the prelude declares.
const BUILT_IN_ALIASES: &str = "int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t \
    size_t ssize_t ptrdiff_t intptr_t uintptr_t time_t clock_t";

/// The names that end a `typedef`.
fn aliases(file: &SourceFile) -> FxHashSet<&str> {
    let (mut names, mut open_braces, mut last) = (FxHashSet::default(), None, None);
    for (token, span) in super::raw_tokens(file) {
        match (token, open_braces) {
            (Typedef, _) => (open_braces, last) = (Some(0), None),
            (OpenBrace, Some(open)) => open_braces = Some(open + 1),
            (CloseBrace, Some(open @ 1..)) => open_braces = Some(open - 1),
            (Semicolon | Newline, Some(0)) if last.is_some() => {
                names.extend(last);
                open_braces = None;
            }
            _ => {}
        }
        if token != Comment {
            last = (token == Name).then(|| file.slice(span));
        }
    }
    names
}

fn is_group(inside: Inside) -> bool {
    !matches!(inside, Inside::List | Inside::Fields | Inside::Block(_))
}

fn is_statement_keyword(token: Token) -> bool {
    token == Goto || (token != Else && matches!(token.role(), Some(Role::Control | Role::Jump | Role::Clause)))
}
