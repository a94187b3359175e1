//! Statements, blocks, and the final value of a function.

use super::flow::LoopSyntax;
use super::places::slice_as_value;
use super::{BodyChecker, Owner};
use crate::check::items::Node;
use crate::check::lints;
use crate::check::scopes::{Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, Declarator, Terminator};
use crate::syntax::repair::is_slip_for;
use crate::syntax::toy::pointers;
use crate::typed::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Inner,
    /// Nothing in the function comes after it, so with no `;` it is the function's value.
    Last,
}

impl BodyChecker<'_> {
    /// Checks the statements of a scope that the caller has opened.
    pub(super) fn check_statements(&mut self, statements: &[ast::StmtId], position: Position) -> Vec<StmtId> {
        self.collect_functions(statements);
        let last = statements.iter().rposition(|&statement| !matches!(self.ast[statement].kind, ast::StmtKind::Empty));
        let mut code = Vec::with_capacity(statements.len());
        for (index, &statement) in statements.iter().enumerate() {
            let position = if Some(index) == last { position } else { Position::Inner };
            self.collect_forward_struct(statement, &statements[index + 1..]);
            self.check_statement(statement, position, &mut code);
        }
        code
    }

    /// `struct Node;` and `typedef struct Node Node;` may name a struct that their block defines later.
    fn collect_forward_struct(&mut self, statement: ast::StmtId, later: &[ast::StmtId]) {
        let ast = self.ast;
        let ast::StmtKind::Declaration(declaration) = &ast[statement].kind else { return };
        let ast::TypeName::Named(Some(ast::TagKind::Struct), name) = declaration.specifiers.ty else { return };
        let declares_it = declaration.declarators.is_empty()
            || (declaration.is_typedef() && self.cx.find(Namespace::Tag, name).is_none());
        if !declares_it {
            return;
        }
        self.cx.note_declared_struct(declaration);
        for &statement in later {
            if let ast::StmtKind::Declaration(definition) = &ast[statement].kind
                && let ast::TypeName::Struct(id) = definition.specifiers.ty
                && ast[id].name.is_some_and(|it| it.symbol == name.symbol)
            {
                return self.cx.collect_types(definition.specifiers.ty);
            }
        }
    }

    /// Inner functions can be called before they are reached.
    pub(super) fn collect_functions(&mut self, statements: &[ast::StmtId]) {
        for &statement in statements {
            if let ast::StmtKind::Function(function) = self.ast[statement].kind {
                self.cx.collect_node(Node::Function(function));
            }
        }
    }

    /// The body of an `if` or a loop, as one statement in a scope of its own.
    pub(super) fn check_branch(&mut self, statement: ast::StmtId, position: Position) -> StmtId {
        let span = self.ast[statement].span;
        let code = with_room(|| self.scoped(span, |checker| checker.check_statements(&[statement], position)));
        match code[..] {
            [only] if !matches!(self.body[only].kind, StmtKind::Declare(..) | StmtKind::Allocate { .. }) => only,
            _ => self.add_stmt(StmtKind::Block(code.into()), span),
        }
    }

    /// A branch that counts as nesting, which the `if` after an `else` does not.
    pub(super) fn check_nested_branch(&mut self, statement: ast::StmtId, position: Position) -> StmtId {
        let span = self.ast[statement].span;
        let branch = self.nested(span, |checker| checker.check_branch(statement, position));
        branch.unwrap_or_else(|| self.add_stmt(StmtKind::Block([].into()), span))
    }

    pub(super) fn check_statement(&mut self, id: ast::StmtId, position: Position, code: &mut Vec<StmtId>) {
        let (statement, span) = (&self.ast[id], self.ast[id].span);
        let simple_loop =
            |tests_first, test, body| LoopSyntax { tests_first, test: Some(test), step: None, body, span };
        let kind = match statement.kind {
            ast::StmtKind::Empty => return,
            ast::StmtKind::Error => {
                self.is_damaged = true;
                return;
            }
            ast::StmtKind::Function(function) => {
                return self.with_captures(|checker| checker.cx.define_function(function));
            }
            ast::StmtKind::Declaration(ref declaration) => {
                return self.check_declaration(declaration, position, span, code);
            }
            ast::StmtKind::Expr(expr, _) if self.refuse_indirect_declaration(expr) => return,
            ast::StmtKind::Expr(expr, terminator) if self.is_final_value(position, terminator) => {
                self.check_final_value(expr)
            }
            ast::StmtKind::Expr(expr, _) => StmtKind::Evaluate(self.check_effect(expr)),
            ast::StmtKind::Block(ref body) => StmtKind::Block(
                with_room(|| self.scoped(span, |checker| checker.check_statements(body, position))).into(),
            ),
            ast::StmtKind::If { test, then, otherwise } => self.check_if(test, then, otherwise, position),
            ast::StmtKind::While { test, body } => {
                StmtKind::Loop(self.check_loop(simple_loop(true, test, body)).into())
            }
            ast::StmtKind::DoWhile { body, test } => {
                StmtKind::Loop(self.check_loop(simple_loop(false, test, body)).into())
            }
            ast::StmtKind::ForEach { first, second, collection, body } => {
                self.check_for_each((first, second), collection, body, span)
            }
            ast::StmtKind::For { start, test, step, body } => {
                self.check_for(start, LoopSyntax { tests_first: true, test, step, body, span })
            }
            ast::StmtKind::Switch { value, body } => with_room(|| self.check_switch(value, body)),
            ast::StmtKind::Break => self.check_jump(StmtKind::Break, span),
            ast::StmtKind::Continue => self.check_jump(StmtKind::Continue, span),
            ast::StmtKind::Return(value) => self.check_return(value, span),
            ast::StmtKind::Case(_) | ast::StmtKind::Default => {
                return self.cx.error(Code::BadCase, span, "a label must stand directly in the block of a `switch`");
            }
            ast::StmtKind::Import(_) => {
                return self.cx.error(Code::BadImport, span, "`import` must stand at the top level of a file");
            }
        };
        code.push(self.add_stmt(kind, span));
    }

    fn is_final_value(&self, position: Position, terminator: Terminator) -> bool {
        let owes_value =
            matches!(self.owner, Owner::Function(function) if self.cx.program[function].signature.result != Type::Void);
        position == Position::Last && terminator == Terminator::LineBreak && owes_value
    }

    fn check_final_value(&mut self, written: ast::ExprId) -> StmtKind {
        let value = self.check_result(written);
        let is_main = matches!(self.owner, Owner::Function(function) if self.cx.is_main(function));
        if self.type_of(value) == Type::Void || (is_main && self.cx.only_prints(&self.body[value])) {
            return StmtKind::Evaluate(value);
        }
        self.return_value(value, self.ast[written].span)
    }

    /// An expression whose value is thrown away.
    pub(super) fn check_effect(&mut self, written: ast::ExprId) -> ExprId {
        let value = self.check_value(written);
        self.warn_if_useless(value, written);
        value
    }

    pub(super) fn warn_if_useless(&mut self, value: ExprId, written: ast::ExprId) {
        if let Expr { kind: ExprKind::Slice { .. }, ty: Type::Array(_), span } = self.body[value] {
            self.refuse(slice_as_value(span));
        } else if let Some(warning) = lints::unused_value(&self.body, value, self.ast[written].span) {
            self.cx.report(warning);
        }
    }

    fn check_declaration(
        &mut self,
        declaration: &ast::Declaration,
        position: Position,
        span: Span,
        code: &mut Vec<StmtId>,
    ) {
        if declaration.declarators.is_empty() && !matches!(declaration.specifiers.ty, ast::TypeName::Named(..)) {
            self.check_type_definition(declaration.specifiers);
        }
        if self.refuse_misspelt_return(declaration) || self.refuse_misread_product(declaration) {
            return;
        }
        for &declarator in &declaration.declarators {
            match declarator {
                Declarator::Variable(variable) => self.check_block_variable(variable, code),
                Declarator::Prototype(function) => self.check_local_prototype(function),
            }
        }
        if declaration.is_typedef() && matches!(declaration.specifiers.ty, ast::TypeName::Struct(_)) {
            self.check_type_definition(declaration.specifiers);
        }
        // A final `int y = x + 1` gives `y`.
        if let Some(&Declarator::Variable(last)) = declaration.declarators.last()
            && let ast::Variable { name: Some(name), initializer: Some(_), .. } = self.ast[last]
            && self.is_final_value(position, declaration.terminator)
        {
            let variable = self.check_name(name);
            let value = self.read(variable);
            let kind = self.return_value(value, name.span);
            code.push(self.add_stmt(kind, span));
        }
    }

    /// `a *b` reads as a declaration of `b`. Reports such a statement, if this is one.
    pub(super) fn refuse_misread_product(&mut self, declaration: &ast::Declaration) -> bool {
        let Some(star) = self.cx.misread_product(declaration) else { return false };
        self.refuse(pointers::spaced_as_handle(self.cx.sources.file_of(star), star));
        true
    }

    /// `retrun x` reads as a declaration of `x`. Reports such a statement, if this is one.
    fn refuse_misspelt_return(&mut self, declaration: &ast::Declaration) -> bool {
        let ast::TypeName::Named(None, name) = declaration.specifiers.ty else { return false };
        let is_misspelt = is_slip_for(self.cx.text(name.symbol), "return") && self.cx.lookup(name).is_none();
        if is_misspelt {
            let message = format!("`{}` is not a keyword", self.cx.text(name.symbol));
            let error = Diagnostic::new(Code::UnexpectedToken, name.span, message);
            self.refuse(error.suggest("did you mean `return`?", name.span, "return"));
        }
        is_misspelt
    }

    fn check_local_prototype(&mut self, id: ast::FunctionId) {
        let name = self.ast[id].name;
        let inner = self.cx.scopes.find_in_innermost((Namespace::Value, name.symbol)).map(|binding| binding.resolution);
        let known = match inner {
            Some(Resolution::Item(item)) => Some(self.cx.resolve(item, name.span)),
            _ => inner.or_else(|| self.cx.find_linked(name)),
        };
        // Any other declaration of the name in this scope makes it defined twice, which `bind` reports.
        let is_repeated = inner.is_some() && matches!(known, Some(Resolution::Function(_)));
        let resolution =
            if inner.is_none() || is_repeated { self.cx.link_prototype(id, known) } else { Resolution::Invalid };
        if !is_repeated {
            self.bind(Namespace::Value, name, resolution);
        }
    }
}
