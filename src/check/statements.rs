//! Statements, blocks, and the final value of a function.

use super::Checker;
use super::flow::LoopSyntax;
use super::frame::Owner;
use super::items::Node;
use super::scopes::{Meaning, Namespace};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, Declarator, Terminator};
use crate::syntax::repair::is_slip_for;
use crate::typed::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Inner,
    /// Nothing in the function comes after it, so with no `;` it is the function's value.
    Last,
}

impl Checker<'_> {
    /// Checks the statements of a scope that the caller has opened.
    pub(super) fn statements(&mut self, statements: &[ast::StmtId], position: Position) -> Vec<StmtId> {
        self.collect_functions(statements);
        let last = statements.iter().rposition(|&statement| !matches!(self.ast[statement].kind, ast::StmtKind::Empty));
        let mut code = Vec::with_capacity(statements.len());
        for (index, &statement) in statements.iter().enumerate() {
            self.statement(statement, if Some(index) == last { position } else { Position::Inner }, &mut code);
        }
        code
    }

    /// Inner functions can be called before they are reached.
    pub(super) fn collect_functions(&mut self, statements: &[ast::StmtId]) {
        for &statement in statements {
            if let ast::StmtKind::Function(function) = self.ast[statement].kind {
                self.collect_node(Node::Function(function));
            }
        }
    }

    /// The body of an `if` or a loop, as one statement in a scope of its own.
    pub(super) fn branch(&mut self, statement: ast::StmtId, position: Position) -> StmtId {
        let span = self.ast[statement].span;
        let code = with_room(|| self.scoped(span, |checker| checker.statements(&[statement], position)));
        match code[..] {
            [only] if !matches!(self.frame.body[only].kind, StmtKind::Declare(..) | StmtKind::Allocate { .. }) => only,
            _ => self.add_stmt(StmtKind::Block(code.into()), span),
        }
    }

    /// A branch that counts as nesting, which the `if` after an `else` does not.
    pub(super) fn nested_branch(&mut self, statement: ast::StmtId, position: Position) -> StmtId {
        let span = self.ast[statement].span;
        let branch = self.nested(span, |checker| checker.branch(statement, position));
        branch.unwrap_or_else(|| self.add_stmt(StmtKind::Block([].into()), span))
    }

    pub(super) fn statement(&mut self, id: ast::StmtId, position: Position, code: &mut Vec<StmtId>) {
        let statement @ &ast::Stmt { span, .. } = &self.ast[id];
        self.warn_if_unreachable(statement);
        let simple_loop =
            |tests_first, test, body| LoopSyntax { tests_first, test: Some(test), step: None, body, span };
        let kind = match statement.kind {
            ast::StmtKind::Empty => return,
            ast::StmtKind::Error => return self.frame.is_damaged = true,
            ast::StmtKind::Function(function) => return with_room(|| self.define_function(function)),
            ast::StmtKind::Declaration(ref declaration) => return self.declaration(declaration, position, span, code),
            ast::StmtKind::Expr(expr, _) if self.refuse_indirect_declaration(expr) => return,
            ast::StmtKind::Expr(expr, terminator) if self.is_final_value(position, terminator) => {
                self.final_value(expr, span)
            }
            ast::StmtKind::Expr(expr, _) => StmtKind::Evaluate(self.effect(expr)),
            ast::StmtKind::Block(ref body) => {
                StmtKind::Block(with_room(|| self.scoped(span, |checker| checker.statements(body, position))).into())
            }
            ast::StmtKind::If { test, then, otherwise } => self.if_statement(test, then, otherwise, position),
            ast::StmtKind::While { test, body } => {
                StmtKind::Loop(self.loop_statement(simple_loop(true, test, body)).into())
            }
            ast::StmtKind::DoWhile { body, test } => {
                StmtKind::Loop(self.loop_statement(simple_loop(false, test, body)).into())
            }
            ast::StmtKind::For { start, test, step, body } => {
                self.for_statement(start, LoopSyntax { tests_first: true, test, step, body, span })
            }
            ast::StmtKind::Switch { value, body } => with_room(|| self.switch_statement(value, body)),
            ast::StmtKind::Break => self.jump(StmtKind::Break, span),
            ast::StmtKind::Continue => self.jump(StmtKind::Continue, span),
            ast::StmtKind::Return(value) => self.return_statement(value, span),
            ast::StmtKind::Case(_) | ast::StmtKind::Default => {
                return self.error(Code::BadCase, span, "a label must stand directly in the block of a `switch`");
            }
            ast::StmtKind::Import(_) => {
                return self.error(Code::BadImport, span, "`import` must stand at the top level of a file");
            }
        };
        code.push(self.add_stmt(kind, span));
    }

    pub(super) fn is_final_value(&self, position: Position, terminator: Terminator) -> bool {
        let owes_value = matches!(self.frame.owner, Owner::Function(function) if self.program[function].signature.result != Type::Void);
        position == Position::Last && terminator == Terminator::LineBreak && owes_value
    }

    fn final_value(&mut self, written: ast::ExprId, span: Span) -> StmtKind {
        let value = self.value(written);
        let is_main = matches!(self.frame.owner, Owner::Function(function) if self.is_main(function));
        if self.type_of(value) == Type::Void || (is_main && self.only_prints(value)) {
            return StmtKind::Evaluate(value);
        }
        self.give(value, self.ast[written].span, span)
    }

    /// Nobody who ends `main` with `printf(..)` means its count to be the exit status.
    pub(super) fn only_prints(&self, value: ExprId) -> bool {
        match self.frame.body[value].kind {
            ExprKind::Print(_) => true,
            ExprKind::Call(function, _) => {
                let function = &self.program[function];
                let is_c = function.origin == Origin::Prelude || self.is_only_declared(function);
                is_c && ["puts", "putchar", "printf"].contains(&&*function.name)
            }
            _ => false,
        }
    }

    fn is_only_declared(&self, function: &Function) -> bool {
        let symbol = self.ast.symbols.get(&function.name);
        let item = symbol.and_then(|symbol| self.items.batch.public.get(&(Namespace::Value, symbol)));
        item.is_some_and(|&item| !self.is_definition(self.items.all[item].site.node))
    }

    /// An expression whose value is thrown away.
    pub(super) fn effect(&mut self, written: ast::ExprId) -> ExprId {
        let value = self.value(written);
        self.warn_if_useless(value, written);
        value
    }

    pub(super) fn warn_if_useless(&mut self, value: ExprId, written: ast::ExprId) {
        if self.has_effect(value) {
            return;
        }
        let warning =
            Diagnostic::new(Code::UnusedValue, self.ast[written].span, "this value is worked out and never used");
        self.report(match self.frame.body[value] {
            Expr { kind: ExprKind::Compare(crate::operator::Comparison::Equal, ..), span, .. } => {
                warning.suggest("to assign, write `=`", span, "=")
            }
            _ => warning,
        });
    }

    /// Whether the last thing that an expression does is more than to work out a value.
    pub(super) fn has_effect(&self, expr: ExprId) -> bool {
        let Expr { ref kind, ty, .. } = self.frame.body[expr];
        match *kind {
            ExprKind::Assign(..) | ExprKind::Update(_) | ExprKind::Call(..) | ExprKind::Print(_) => true,
            _ if matches!(ty, Type::Void | Type::Error) => true,
            ExprKind::Convert(last) | ExprKind::Comma(_, last) | ExprKind::Logical(_, _, last) => {
                with_room(|| self.has_effect(last))
            }
            ExprKind::Conditional { then, otherwise, .. } => {
                with_room(|| self.has_effect(then) || self.has_effect(otherwise))
            }
            _ => false,
        }
    }

    fn declaration(&mut self, declaration: &ast::Declaration, position: Position, span: Span, code: &mut Vec<StmtId>) {
        if declaration.declarators.is_empty() && !matches!(declaration.specifiers.ty, ast::TypeName::Named(..)) {
            self.base_type(declaration.specifiers.ty);
        }
        if self.refuse_misspelt_return(declaration) {
            return;
        }
        for &declarator in &declaration.declarators {
            match declarator {
                Declarator::Variable(variable) => self.block_variable(variable, code),
                Declarator::Prototype(function) => self.local_prototype(function),
            }
        }
        // A final `int y = x + 1` gives `y`.
        if let Some(&Declarator::Variable(last)) = declaration.declarators.last()
            && let ast::Variable { name: Some(name), initializer: Some(_), .. } = self.ast[last]
            && self.is_final_value(position, declaration.terminator)
        {
            let variable = self.name(name);
            let value = self.read(variable);
            let kind = self.give(value, name.span, span);
            code.push(self.add_stmt(kind, span));
        }
    }

    /// `retrun x` reads as a declaration of `x`. Reports such a statement, if this is one.
    fn refuse_misspelt_return(&mut self, declaration: &ast::Declaration) -> bool {
        let ast::TypeName::Named(None, name) = declaration.specifiers.ty else { return false };
        let is_misspelt = is_slip_for(self.text(name.symbol), "return") && self.lookup(name).is_none();
        if is_misspelt {
            let message = format!("`{}` is not a keyword", self.text(name.symbol));
            let error = Diagnostic::new(Code::UnexpectedToken, name.span, message);
            self.refuse(error.suggest("did you mean `return`?", name.span, "return"));
        }
        is_misspelt
    }

    fn local_prototype(&mut self, id: ast::FunctionId) {
        let name = self.ast[id].name;
        let inner = self.scopes.find_in_innermost((Namespace::Value, name.symbol)).map(|binding| binding.meaning);
        let known = match inner {
            Some(Meaning::Item(item)) => Some(self.resolve(item, name.span)),
            _ => inner.or_else(|| self.linked(name)),
        };
        let function = if let Some(Meaning::Function(function)) = known {
            self.redeclare_function(id, function);
            function
        } else {
            let function = self.new_function(&self.ast[id], Linkage::Public);
            self.program.functions.alloc(function)
        };
        if inner.is_none() || known != Some(Meaning::Function(function)) {
            self.bind(Namespace::Value, name, Meaning::Function(function));
        }
    }
}
