//! Statements that are laid out as if they were nested otherwise.

use logos::Logos;

use super::comments::Divisors;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::{SourceFile, Span};
use crate::stack::with_room;
use crate::syntax::ast::*;
use crate::syntax::repair::lines_around;
use crate::syntax::toy::Token;

pub fn check_file(ast: &Ast, file: &SourceFile, statements: &[StmtId], diagnostics: &mut Diagnostics) {
    let divisors = Divisors::new(ast, file);
    Walk { ast, file, diagnostics, divisors, function_start: file.span().start }.sequence(statements);
}

struct Walk<'a> {
    ast: &'a Ast,
    file: &'a SourceFile,
    diagnostics: &'a mut Diagnostics,
    divisors: Divisors<'a>,
    function_start: u32,
}

/// The last body of an `if`, an `else` or a loop, when it has no braces.
#[derive(Clone, Copy)]
struct Guarded {
    keyword: &'static str,
    guard: StmtId,
    body: StmtId,
}

impl<'a> Walk<'a> {
    fn sequence(&mut self, statements: &[StmtId]) {
        for (index, &statement) in statements.iter().enumerate() {
            if let Some(outermost) = self.guarded(statement) {
                self.check_ending(statement, outermost, statements.get(index + 1).copied());
            }
            self.visit(statement, &mut Vec::new());
        }
    }

    /// `open_ifs` are the `if`s around the statement that have neither braces nor an `else`.
    fn visit(&mut self, statement: StmtId, open_ifs: &mut Vec<Span>) {
        let Stmt { ref kind, span } = self.ast[statement];
        match *kind {
            StmtKind::Block(ref statements) => with_room(|| self.sequence(statements)),
            StmtKind::Function(function) => {
                let outer = std::mem::replace(&mut self.function_start, span.start);
                self.sequence(self.ast[function].body.as_slice());
                self.function_start = outer;
            }
            StmtKind::If { then, otherwise: None, .. } => {
                open_ifs.push(Span::new(span.start, span.start + 2));
                with_room(|| self.visit(then, open_ifs));
            }
            StmtKind::If { then, otherwise: Some(otherwise), .. } => {
                self.check_else(span, Span::new(self.ast[then].span.end, self.ast[otherwise].span.start), open_ifs);
                with_room(|| self.visit(then, &mut Vec::new()));
                with_room(|| self.visit(otherwise, open_ifs));
            }
            StmtKind::While { body, .. }
            | StmtKind::DoWhile { body, .. }
            | StmtKind::For { body, .. }
            | StmtKind::ForEach { body, .. }
            | StmtKind::Switch { body, .. } => with_room(|| self.visit(body, open_ifs)),
            _ => {
                if let Some(warning) = self.divisors.floor_division(statement, self.function_start) {
                    self.diagnostics.report(warning);
                }
            }
        }
    }

    fn guarded(&self, mut guard: StmtId) -> Option<Guarded> {
        let (keyword, body) = loop {
            match self.ast[guard].kind {
                StmtKind::If { otherwise: Some(next), .. } if matches!(self.ast[next].kind, StmtKind::If { .. }) => {
                    guard = next;
                }
                StmtKind::If { otherwise: Some(body), .. } => break ("else", body),
                StmtKind::If { then, .. } => break ("if", then),
                StmtKind::While { body, .. } => break ("while", body),
                StmtKind::For { body, .. } | StmtKind::ForEach { body, .. } => break ("for", body),
                _ => return None,
            }
        };
        (!matches!(self.ast[body].kind, StmtKind::Block(_))).then_some(Guarded { keyword, guard, body })
    }

    /// Checks a statement that ends in a body with no braces, against the statement after it.
    fn check_ending(&mut self, statement: StmtId, outermost: Guarded, next: Option<StmtId>) {
        let nest: Vec<_> = std::iter::successors(Some(outermost), |outer| self.guarded(outer.body)).collect();
        let innermost = nest[nest.len() - 1];
        let is_code =
            |&next: &StmtId| !matches!(self.ast[next].kind, StmtKind::Empty | StmtKind::Case(_) | StmtKind::Default);
        let next = next.filter(is_code);
        let warning = match self.ast[innermost.body].kind {
            StmtKind::Empty => self.empty_body(statement, innermost, next),
            _ => next.and_then(|next| self.misleading_indentation(statement, &nest, next)),
        };
        if let Some(warning) = warning {
            self.diagnostics.report(warning);
        }
    }

    fn empty_body(&self, statement: StmtId, guarded: Guarded, next: Option<StmtId>) -> Option<Diagnostic> {
        let Guarded { keyword, body, .. } = guarded;
        let looks_like_body = |next: StmtId| match (&self.ast[next].kind, self.margin(statement), self.margin(next)) {
            (StmtKind::Block(_), ..) => true,
            (_, Some(outer), Some(own)) => is_deeper(own, outer),
            (kind, outer, None) => outer.is_some() && !matches!(kind, StmtKind::Return(_)),
            (_, None, Some(_)) => false,
        };
        // A loop may do all its work in its header, and so may `if (a() && b());`.
        let works_in_header = match self.ast[guarded.guard].kind {
            StmtKind::If { test, .. } => matches!(self.ast[test].kind,
                ExprKind::Binary(Operator { kind: BinaryOp::Logical(_), .. }, _, last) if self.ast.is_action(last)),
            _ => true,
        };
        // A `;` on a line of its own is meant.
        if self.margin(body).is_some() || (works_in_header && !next.is_some_and(looks_like_body)) {
            return None;
        }
        let span = self.ast[body].span;
        let mut warning =
            Diagnostic::new(Code::EmptyBody, span, format!("this `;` is the whole body of the `{keyword}`"));
        if let Some(next) = next {
            warning = warning.also(self.ast[next].span.before(), "so this is not part of it");
        }
        Some(warning.suggest("remove it; for an empty body, write `{}`", span, ""))
    }

    fn misleading_indentation(&self, statement: StmtId, nest: &[Guarded], next: StmtId) -> Option<Diagnostic> {
        let (outer, innermost) = (self.margin(statement)?, nest[nest.len() - 1]);
        let guarded = match self.margin(next) {
            Some(own) if !is_deeper(own, outer) => return None,
            Some(own) if nest.iter().any(|it| self.margin(it.body).is_some()) => {
                *nest.iter().find(|it| self.margin(it.body) == Some(own))?
            }
            // One space too many is mere carelessness.
            Some(own) => Some(innermost).filter(|_| &own[outer.len()..] != " ")?,
            None => {
                // Dense code has `if (a) return; f();` and `if (a) f(); if (b) g();`, and means them.
                let is_plain = |it: StmtId| matches!(self.ast[it].kind, StmtKind::Expr(..));
                let has_own_line = self.margin(innermost.body).is_some();
                let is_exit = matches!(self.ast[next].kind, StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue);
                let is_misleading = is_plain(next) && (has_own_line || matches!(innermost.keyword, "if" | "else"));
                Some(innermost).filter(|_| is_plain(innermost.body) && (is_misleading || is_exit))?
            }
        };
        let (span, guard) = (self.ast[next].span, self.ast[guarded.guard].span);
        let message = format!("this is laid out as part of the `{}`, but is not", guarded.keyword);
        let warning = Diagnostic::new(Code::MisleadingIndentation, span, message)
            .also(self.ast[guarded.body].span, "without braces, only this is");
        let header = self.file.slice(guard.before().to(self.ast[guarded.body].span.before())).trim_end();
        if header.contains("//") {
            return Some(warning.help("put braces around both, or move it out"));
        }
        let both = Span::new(guard.start + header.len() as u32, span.end);
        let closer = match self.margin(guarded.guard) {
            Some(margin) if self.file.slice(both).contains('\n') => format!("\n{margin}}}"),
            _ => " }".into(),
        };
        Some(warning.suggest("to make it so, add braces", both, format!(" {{{}{closer}", self.file.slice(both))))
    }

    /// `gap` is the text between the two branches of the `if` at `inner`.
    fn check_else(&mut self, inner: Span, gap: Span, open_ifs: &[Span]) {
        if open_ifs.is_empty() {
            return;
        }
        let mut tokens = Token::lexer(self.file.slice(gap)).spanned();
        let Some((_, range)) = tokens.find(|(token, _)| *token == Ok(Token::Else)) else { return };
        let keyword = Span::new(gap.start + range.start as u32, gap.start + range.end as u32);
        let after_brace = || self.margin_at(gap.start - 1).filter(|_| self.file.slice(gap).starts_with(" else"));
        let Some(own) = self.margin_at(keyword.start).or_else(after_brace) else { return };
        let is_aligned = |span: Span| {
            let line = self.file.slice(lines_around(self.file, span.before()));
            line.strip_prefix(own).is_some_and(|rest| !rest.starts_with([' ', '\t']))
        };
        let inner = Span::new(inner.start, inner.start + 2);
        // Its own `if` may be the second half of an `else if`.
        let before = self.file.slice(self.file.span().before().to(inner.before())).trim_end_matches(' ');
        if is_aligned(inner) && (self.margin_at(inner.start).is_some() || before.ends_with("else")) {
            return;
        }
        if let Some(&outer) = open_ifs.iter().rev().take(8).find(|&&outer| is_aligned(outer)) {
            let warning = Diagnostic::new(Code::DanglingElse, keyword, "this `else` is lined up with the wrong `if`")
                .also(inner, "it belongs to this one, the nearest")
                .also(outer, "not to this one");
            self.diagnostics.report(warning.help("put braces around the body of the outer `if`"));
        }
    }

    /// The blanks before a statement, if it starts its line.
    fn margin(&self, statement: StmtId) -> Option<&'a str> {
        self.margin_at(self.ast[statement].span.start)
    }

    fn margin_at(&self, offset: u32) -> Option<&'a str> {
        let before = self.file.slice(Span::new(self.file.span().start, offset));
        let rest = before.trim_end_matches([' ', '\t']);
        (rest.is_empty() || rest.ends_with('\n')).then(|| &before[rest.len()..])
    }
}

/// Margins that mix tabs and spaces differently cannot be compared.
fn is_deeper(margin: &str, than: &str) -> bool {
    margin.len() > than.len() && margin.starts_with(than)
}
