//! Python's `//`, which here starts a comment and can leave a whole statement before it.

use std::cell::OnceCell;

use logos::Logos;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::operator::Arithmetic;
use crate::source::{SourceFile, Span};
use crate::syntax::ast::*;
use crate::syntax::toy::Token;

/// Tells a divisor from a comment.
pub struct Divisors<'a> {
    ast: &'a Ast,
    file: &'a SourceFile,
    /// Where the file declares a variable of each name, in order.
    declarations: OnceCell<FxHashMap<&'a str, Vec<u32>>>,
}

impl<'a> Divisors<'a> {
    pub fn new(ast: &'a Ast, file: &'a SourceFile) -> Self {
        Self { ast, file, declarations: OnceCell::new() }
    }

    pub fn floor_division(&self, statement: StmtId, function_start: u32) -> Option<Diagnostic> {
        let value = self.ast[statement].span;
        let (dividend, target) = self.final_value(statement)?;
        let end = self.ast[dividend].span.end;
        let after = self.file.slice(Span::new(end, self.file.span().end));
        // A comment that is set off by several spaces is meant as one.
        let comment = after.strip_prefix(' ').unwrap_or(after).strip_prefix("//")?;
        let start = end + (after.len() - comment.len()) as u32 - 2;
        let divisor = comment.lines().next()?.split("//").next()?.trim().trim_end_matches(';');
        let (is_update, divisor) = divisor.strip_prefix('=').map_or((false, divisor), |rest| (true, rest.trim()));
        let is_number = divisor.parse::<u64>().is_ok();
        let is_dividend = match self.ast[dividend].kind {
            ExprKind::Name(_) | ExprKind::Index(..) | ExprKind::Field(..) => !is_update || target.is_none(),
            _ if is_update => false,
            ExprKind::Parenthesized(_) => true,
            ExprKind::Binary(
                Operator { kind: BinaryOp::Arithmetic(Arithmetic::Multiply | Arithmetic::Remainder), .. },
                left,
                right,
            ) => ![left, right].iter().all(|&it| matches!(self.ast[it].kind, ExprKind::Integer(_))),
            // After most calls, a number says what the result is.
            ExprKind::Call(callee, _) => {
                self.file.slice(self.ast[callee].span) == "len" || (target.is_some() && !is_number)
            }
            _ => false,
        };
        let echoes_code = !is_number && self.file.slice(value).contains(divisor) && divisor.len() > 1;
        let is_divisor = || self.is_divisor(divisor, Span::new(function_start, value.start));
        if !is_dividend || echoes_code || Some(divisor) == target || !is_divisor() {
            return None;
        }
        let slashes = Span::new(start, start + 2);
        let warning = Diagnostic::new(Code::CommentAsDivision, slashes, "`//` starts a comment, and does not divide");
        Some(warning.suggest("between integers, `/` drops the fraction", slashes, "/"))
    }

    /// The value that a statement ends with, and the text of what receives it.
    fn final_value(&self, statement: StmtId) -> Option<(ExprId, Option<&'a str>)> {
        match self.ast[statement].kind {
            StmtKind::Return(value) => Some((value?, Some("return"))),
            StmtKind::Expr(value, Terminator::LineBreak) => Some(match self.ast[value].kind {
                ExprKind::Binary(Operator { kind: BinaryOp::Assign | BinaryOp::Update(_), .. }, place, value) => {
                    (value, Some(self.file.slice(self.ast[place].span)))
                }
                _ => (value, None),
            }),
            StmtKind::Declaration(ref declaration) if declaration.terminator == Terminator::LineBreak => {
                let &Declarator::Variable(last) = declaration.declarators.last()? else { return None };
                Some((self.ast[last].initializer?, Some(self.ast.text(self.ast[last].name?.symbol))))
            }
            _ => None,
        }
    }

    /// Whether some text is arithmetic on whole numbers, and on variables that are declared in `scope`.
    fn is_divisor(&self, text: &str, scope: Span) -> bool {
        let (mut tokens, mut wants_operand) = (Token::lexer(text), true);
        while let Some(token) = tokens.next() {
            let word = tokens.slice();
            wants_operand = match (token, wants_operand) {
                (Ok(Token::Number), true) if word.parse::<u64>().is_ok() => false,
                (Ok(Token::Name), true) if word == "len" => true,
                (Ok(Token::Name), true) if self.is_declared(word, scope) => false,
                (Ok(Token::OpenParen), true) => true,
                (Ok(Token::CloseParen), false) => false,
                (Ok(Token::Plus | Token::Minus | Token::Star | Token::Percent), false) => true,
                _ => return false,
            };
        }
        !wants_operand && !matches!(text, "0" | "1")
    }

    fn is_declared(&self, name: &str, scope: Span) -> bool {
        let declarations = self.declarations.get_or_init(|| {
            let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for name in self.ast.variables.values().filter_map(|variable| variable.name) {
                all.entry(self.ast.text(name.symbol)).or_default().push(name.span.start);
            }
            all.values_mut().for_each(|offsets| offsets.sort_unstable());
            all
        });
        let Some(offsets) = declarations.get(name) else { return false };
        let is_constant = !name.contains(char::is_lowercase);
        is_constant || !super::uses::within(offsets, scope.start..scope.end, |&offset| offset).is_empty()
    }
}
