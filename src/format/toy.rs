//! Toy's style: four spaces a level, `case` level with its `switch`, and C's usual spacing.

use logos::Logos;

use super::layout::{Gap, Layout, Margin};
use crate::source::{SourceFile, Span};
use crate::syntax::ast::*;
use crate::syntax::toy::{self, Token};
use crate::syntax::vocabulary::Class;

const STEP: usize = 4;

struct Style<'a> {
    layout: Layout<'a>,
    ast: &'a Ast,
    /// One for each piece.
    tokens: Vec<Token>,
}

pub fn layout<'a>(file: &'a SourceFile, ast: &'a Ast) -> Layout<'a> {
    let (tokens, spans): (Vec<_>, Vec<_>) = toy::raw_tokens(file).filter(|&(token, _)| token != Token::Newline).unzip();
    let pieces = tokens.iter().zip(spans).map(|(&token, span)| (Class::of_toy(token, file.slice(span)), span));
    let layout = Layout::new(file, STEP, pieces);
    let mut style = Style { layout, ast, tokens };
    style.layout.indent_brackets();
    for piece in 1..style.tokens.len() {
        style.punctuation(piece);
    }
    for expr in ast.exprs.values() {
        style.expression(expr);
    }
    for function in ast.functions.values() {
        style.header(function);
    }
    for variable in ast.variables.values().filter(|variable| variable.is_reference) {
        style.reference(variable);
    }
    for instance in ast.instances.values() {
        style.angles(instance.name, style.layout.at(instance.span.end) - 1);
    }
    for pointer in ast.pointers.values() {
        style.pointer(pointer);
    }
    for ty in ast.function_types.values() {
        style.function_type(ty);
    }
    for definition in ast.structs.values() {
        if let Some(name) = definition.name {
            style.type_parameters(name, &definition.type_parameters);
        }
        style.definition(definition.span);
    }
    for definition in ast.enums.values() {
        style.definition(definition.span);
    }
    // Inner statements come first in the arena, so an `if` overrides the margins of its own blocks.
    for statement in ast.stmts.values() {
        style.statement(statement);
    }
    style.layout.space_comments();
    for piece in 1..style.tokens.len() {
        style.keep_meaning(piece);
    }
    for statement in ast.stmts.values() {
        style.keep_star_spacing(statement);
    }
    style.layout
}

impl Style<'_> {
    fn close_up(&mut self, piece: usize) {
        self.layout.set_gap(piece, Gap::None);
    }

    fn close_up_after(&mut self, node: Span) {
        self.close_up(self.layout.at(node.end));
    }

    fn close_up_first(&mut self, token: Token, node: Span) {
        if let Some(piece) = self.find(token, node) {
            self.close_up(piece);
        }
    }

    /// The first such token of a node.
    fn find(&self, token: Token, node: Span) -> Option<usize> {
        self.layout.within(node).find(|&piece| self.tokens[piece] == token)
    }

    /// The spacing that tokens alone decide.
    fn punctuation(&mut self, piece: usize) {
        use Token::*;
        if let (_, OpenBracket) | (Dot, _) | (Name, Dot) | (SizeOf, OpenParen) =
            (self.tokens[piece - 1], self.tokens[piece])
        {
            self.close_up(piece);
        }
    }

    fn expression(&mut self, expr: &Expr) {
        use ExprKind::*;
        let span_of = |part: ExprId| self.ast[part].span;
        match expr.kind {
            Unary(_, operand) | AddressOf(operand) | Increment(_, Fixity::Prefix, operand) | Cast(_, operand) => {
                self.close_up(self.layout.at(span_of(operand).start))
            }
            Increment(_, Fixity::Postfix, first) | Call(first, _) | Field(first, _) => {
                self.close_up_after(span_of(first))
            }
            Slice { array, from, .. } => {
                let before_colon = span_of(from.unwrap_or(array));
                if let Some(colon) = self.find(Token::Colon, before_colon.after().to(expr.span)) {
                    self.close_up(colon);
                    self.close_up(colon + 1);
                }
            }
            Error | Integer(_) | Float(_) | Double(_) | Bool(_) | Character(_) | String(_) | Name(_) => {}
            // Their tokens alone decide the spacing of these.
            Parenthesized(_) | Binary(..) | Conditional { .. } | Index(..) | SizeOfType(_) | SizeOf(_) | List(_) => {}
            ForIn { .. } | VarIn(..) => unreachable!("only Kaleidoscope has these"),
        }
    }

    /// A name on the line after its result type is not indented.
    fn header(&mut self, function: &Function) {
        let specifiers = self.layout.within(function.specifiers.span);
        self.layout.indent(specifiers.start + 1..specifiers.end + 1, Margin::Line(specifiers.start, 0));
        self.type_parameters(function.name, &function.type_parameters);
        self.close_up_first(Token::OpenParen, function.name.span.to(function.header));
    }

    fn type_parameters(&mut self, name: Name, parameters: &[Name]) {
        if let Some(last) = parameters.last() {
            self.angles(name, self.layout.code_from(self.layout.at(last.span.end)));
        }
    }

    /// `map<int, int>`.
    fn angles(&mut self, name: Name, closer: usize) {
        let opener = self.layout.code_from(self.layout.at(name.span.end));
        for piece in [opener, opener + 1, closer] {
            self.close_up(piece);
        }
    }

    /// `double f(double)` and `double (*f)(double)`.
    fn function_type(&mut self, ty: &FunctionType) {
        let rest = Span::new(ty.result.span.end.max(ty.span.start), ty.span.end);
        let first = self.layout.code_from(self.layout.at(rest.start));
        let second = self.layout.code_from(first + 1);
        if self.tokens[first] == Token::Name {
            self.close_up(second);
        } else if self.tokens[second] == Token::Star {
            self.close_up(second + 1);
            self.close_up_first(Token::OpenParen, self.layout.pieces[second].span.to(rest));
        }
    }

    /// `FILE *file`.
    fn pointer(&mut self, pointer: &Pointer) {
        self.close_up_after(pointer.star);
    }

    /// `int& a = x, &b = y`, and `FILE *&file`.
    fn reference(&mut self, variable: &Variable) {
        let name = variable.name.map_or(0, |name| self.layout.at(name.span.start));
        if let [.., Token::Comma | Token::Star, Token::Ampersand] = self.tokens[..name] {
            self.close_up(name);
        } else {
            self.close_up_after(variable.specifiers.span);
        }
    }

    fn definition(&mut self, span: Span) {
        if let Some(opener) = self.find(Token::OpenBrace, span) {
            self.braces(self.layout.at(span.start), opener, self.layout.at(span.end) - 1);
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let pieces = self.layout.within(statement.span);
        let first = pieces.start;
        self.layout.hang(pieces.clone());
        match statement.kind {
            StmtKind::Block(_) => self.body(first, statement),
            StmtKind::Function(id) => {
                if let Some(body) = self.ast[id].body {
                    self.body(first, &self.ast[body]);
                }
            }
            StmtKind::While { body, .. }
            | StmtKind::For { body, .. }
            | StmtKind::ForEach { body, .. }
            | StmtKind::Switch { body, .. } => self.body(first, &self.ast[body]),
            StmtKind::If { then, otherwise, .. } => self.branches(first, then, otherwise),
            StmtKind::DoWhile { body, .. } => self.first_body(first, &self.ast[body]),
            StmtKind::Case(_) | StmtKind::Default => self.close_up(pieces.end - 1),
            StmtKind::Return(None) if pieces.len() == 1 => self.bare_return(first),
            StmtKind::Expr(..) | StmtKind::Declaration(_) | StmtKind::Import(_) | StmtKind::Return(_) => {}
            StmtKind::Error | StmtKind::Empty | StmtKind::Break | StmtKind::Continue => {}
        }
    }

    /// A line that is indented under a `return` with no `;` would read as its value.
    fn bare_return(&mut self, keyword: usize) {
        let next = self.layout.code_from(keyword + 1);
        if let Some(next) = self.layout.pieces.get_mut(next) {
            next.not_past = Some(keyword);
        }
    }

    fn branches(&mut self, owner: usize, then: StmtId, otherwise: Option<StmtId>) {
        let Some(otherwise) = otherwise.map(|id| &self.ast[id]) else { return self.body(owner, &self.ast[then]) };
        self.first_body(owner, &self.ast[then]);
        self.body(owner, otherwise);
        if let StmtKind::If { .. } = otherwise.kind {
            self.line_up(self.layout.at(otherwise.span.start), owner);
        }
    }

    /// A body that an `else` or a `while` follows.
    fn first_body(&mut self, owner: usize, body: &Stmt) {
        self.body(owner, body);
        self.line_up(self.layout.code_from(self.layout.at(body.span.end)), owner);
    }

    /// Measures a block from the statement that owns it, whose header may take several lines.
    fn body(&mut self, owner: usize, body: &Stmt) {
        let StmtKind::Block(statements) = &body.kind else { return };
        let pieces = self.layout.within(body.span);
        self.braces(owner, pieces.start, pieces.end - 1);
        for statement in statements.iter().map(|&id| &self.ast[id]) {
            if let StmtKind::Case(_) | StmtKind::Default = statement.kind {
                self.line_up(self.layout.at(statement.span.start), owner);
            }
        }
    }

    /// The braces of a block or a type. Those of an initialiser are like any other bracket.
    fn braces(&mut self, owner: usize, opener: usize, closer: usize) {
        if opener != owner {
            self.line_up(opener, owner);
        }
        self.layout.indent(opener + 1..closer, Margin::Line(owner, STEP));
        self.line_up(closer, owner);
        if opener + 1 < closer {
            self.layout.set_gap(opener + 1, Gap::Space);
            self.layout.set_gap(closer, Gap::Space);
        }
    }

    fn line_up(&mut self, piece: usize, owner: usize) {
        self.layout.indent(piece..piece + 1, Margin::Line(owner, 0));
    }

    /// Leaves alone a gap that matters: the one in `- -x`, and the one that tells whether a sign
    /// at the start of a line is binary, where the tree does not already say so.
    fn keep_meaning(&mut self, piece: usize) {
        let (left, right) = (piece - 1, piece);
        let is_sign = matches!(self.tokens[left], Token::Plus | Token::Minus);
        let decides_break = || match self.tokens[right] {
            Token::Comment => self.layout.space_before(right).is_empty(),
            _ => self.is_on_line_after_return(left),
        };
        if (is_sign && decides_break()) || self.would_merge(left, right) {
            self.layout.set_gap(right, Gap::AsWritten);
        }
    }

    /// The spacing of `a *b` tells a declaration from a product. Beside a comment or a line break, only one side
    /// could be changed, so neither is.
    fn keep_star_spacing(&mut self, statement: &Stmt) {
        let first = self.layout.at(statement.span.start);
        let star = self.layout.code_from(first + 1);
        if self.tokens[first] != Token::Name || self.tokens.get(star) != Some(&Token::Star) {
            return;
        }
        let is_beside_comment = [star - 1, star + 1].iter().any(|&piece| self.tokens[piece] == Token::Comment);
        if is_beside_comment || self.layout.pieces[star + 1].starts_line {
            self.layout.set_gap(star, Gap::AsWritten);
            self.layout.set_gap(star + 1, Gap::AsWritten);
        }
    }

    fn is_on_line_after_return(&self, piece: usize) -> bool {
        let code = (0..piece).rfind(|&before| self.tokens[before] != Token::Comment);
        code.filter(|&code| self.tokens[code] == Token::Return).is_some_and(|code| {
            self.layout.file.slice(self.layout.pieces[code].span.to(self.layout.pieces[piece].span)).contains('\n')
        })
    }

    fn would_merge(&self, left: usize, right: usize) -> bool {
        if self.layout.pieces[right].gap != Gap::None || self.layout.space_before(right).is_empty() {
            return false;
        }
        // Only the `>` of a type is closed up, and `>>` closes two.
        if self.tokens[left] == Token::Greater && matches!(self.tokens[right], Token::Greater | Token::ShiftRight) {
            return false;
        }
        let joined = [self.layout.text(left), self.layout.text(right)].concat();
        Token::lexer(&joined).spanned().next().is_some_and(|(_, first)| first.len() > self.layout.text(left).len())
    }
}
