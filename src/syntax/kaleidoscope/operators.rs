//! The filter between the lexer and the grammar that keeps up with a program's own operators.
//!
//! Whether `!` in `f() !x` continues the item or starts the next depends on whether the text before
//! it has declared `binary!`. An LR grammar cannot know that, but the stream of tokens can.

use logos::Logos;
use rustc_hash::{FxHashMap, FxHashSet};

use super::OperatorOrigin;
use super::Token::{self, *};
use crate::source::{SourceFile, Span};
use crate::syntax::MAX_NESTING;

/// The operators whose meaning a definition cannot change.
pub const FIXED: [&str; 5] = ["=", "<", "+", "-", "*"];

/// The only operators longer than a character. Each is two operators until a program declares it.
pub const PAIRS: [&str; 6] = ["==", "!=", "<=", ">=", "&&", "||"];

const DEFAULT_LEVEL: u8 = 30;

/// The level that a number declares, if it is in range.
pub fn level(number: &str) -> Option<u8> {
    number.parse().ok().filter(|level| (1.0..=100.0).contains(level)).map(|level: f64| level as u8)
}

/// The operators in force at some point of a program.
#[derive(Clone)]
pub struct Operators {
    binary: FxHashMap<Box<str>, (OperatorOrigin, u8)>,
    unary: FxHashSet<Box<str>>,
}

impl Default for Operators {
    fn default() -> Self {
        let builtin = [("=", 2), ("<", 10), (">", 10), ("+", 20), ("-", 20), ("*", 40), ("/", 40)];
        let binary = builtin.into_iter().map(|(text, level)| (text.into(), (OperatorOrigin::Builtin, level))).collect();
        Self { binary, unary: FxHashSet::default() }
    }
}

pub struct Classifier<'a, I> {
    file: &'a SourceFile,
    tokens: I,
    operators: &'a mut Operators,
    /// The last two tokens given out, the latest first.
    recent: [Token; 2],
    /// The constructs that are open, by their first token: `(`, or a `for` or `var` before its `in`.
    open: Vec<Token>,
    /// Whether the latest `)` closed a prototype, so that no operand has ended there.
    in_prototype: bool,
    after_operand: bool,
}

impl<'a, I: Iterator<Item = (Token, Span)>> Classifier<'a, I> {
    pub fn new(file: &'a SourceFile, operators: &'a mut Operators, tokens: I) -> Self {
        Self {
            file,
            tokens,
            operators,
            recent: [Semicolon; 2],
            open: Vec::new(),
            in_prototype: false,
            after_operand: false,
        }
    }

    fn operator(&mut self, span: &mut Span) -> Token {
        let is_declaration = matches!(self.recent[0], Binary | Unary);
        self.join_pair(span, is_declaration);
        let text = self.file.slice(*span);
        if is_declaration {
            self.declare(text, self.text_from(span.end));
            return Operator;
        }
        match self.operators.binary.get(text) {
            _ if text == "=" && self.is_after_new_variable() => Initialize,
            // It is meant as a comment, and reading its words as code would only confuse.
            _ if self.text_from(span.start).starts_with("//") && !self.operators.unary.contains("/") => Unknown,
            Some(&infix) if self.after_operand => Infix(infix),
            _ if text == "-" && !self.operators.unary.contains(text) => Prefix(OperatorOrigin::Builtin),
            _ => Prefix(OperatorOrigin::Defined),
        }
    }

    fn text_from(&self, offset: u32) -> &'a str {
        self.file.slice(Span::new(offset, self.file.span().end))
    }

    fn join_pair(&mut self, span: &mut Span, is_declaration: bool) {
        let rest = self.text_from(span.start);
        let is_known = |pair: &str| self.operators.binary.contains_key(pair) || self.operators.unary.contains(pair);
        if PAIRS.iter().any(|pair| rest.starts_with(pair) && (is_declaration || is_known(pair))) {
            span.end += 1;
            self.tokens.next();
        }
    }

    /// An operator is in force from its own header on, so its body can use it.
    fn declare(&mut self, text: &str, rest: &str) {
        if self.recent[0] == Unary {
            self.operators.unary.insert(text.into());
            return;
        }
        let mut ahead = Token::lexer(rest);
        let has_level = ahead.find(|token| *token != Ok(Comment)) == Some(Ok(Number));
        let level = has_level.then(|| level(ahead.slice())).flatten().unwrap_or(DEFAULT_LEVEL);
        let origin = if FIXED.contains(&text) { OperatorOrigin::Builtin } else { OperatorOrigin::Defined };
        self.operators.binary.insert(text.into(), (origin, level));
    }

    fn is_after_new_variable(&self) -> bool {
        matches!(self.recent, [Name, For | Var]) || (self.recent == [Name, Comma] && self.open.last() == Some(&Var))
    }

    fn track(&mut self, token: Token) {
        self.after_operand = matches!(token, Name | Number | CloseParen) && !self.in_prototype;
        match token {
            OpenParen | OpenCall | For | Var => self.open.push(token),
            CloseParen | In => {
                self.open.pop();
                self.in_prototype = false;
            }
            Def | Extern | Semicolon => {
                self.open.clear();
                self.in_prototype = token != Semicolon;
            }
            _ => {}
        }
        self.recent = [token, self.recent[0]];
    }
}

impl<I: Iterator<Item = (Token, Span)>> Iterator for Classifier<'_, I> {
    type Item = (Token, Span);

    fn next(&mut self) -> Option<Self::Item> {
        let (token, mut span) = self.tokens.next()?;
        let token = match token {
            Operator => self.operator(&mut span),
            OpenParen if self.recent[0] == Name => OpenCall,
            token => token,
        };
        self.track(token);
        Some((if self.open.len() > MAX_NESTING { TooDeep } else { token }, span))
    }
}
