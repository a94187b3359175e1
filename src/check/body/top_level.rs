//! The code at the top level of a file.

use super::BodyChecker;
use super::statements::Position;
use crate::check::items::{FirstDefinitions, Node};
use crate::check::{Echo, Purpose};
use crate::load::ParsedFile;
use crate::source::Span;
use crate::syntax::ast::{self, Declarator};
use crate::typed::*;

impl BodyChecker<'_> {
    pub fn check_kaleidoscope_text(mut self, files: &[&ParsedFile], first: &FirstDefinitions) -> Body {
        let mut code = Vec::new();
        for file in files {
            self.cx.file = file.id;
            for &statement in &file.statements {
                self.check_kaleidoscope_item(statement, first, &mut code);
            }
        }
        self.finish_top_level(code)
    }

    fn finish_top_level(mut self, code: Vec<StmtId>) -> Body {
        self.body.statements = code;
        self.run_lints();
        self.body
    }

    /// Ends top-level code, which is not empty if there is no `main`, with the call of `main` and `return 0`.
    pub fn finish_start(mut self, code: Body, main: Option<FunctionId>) -> Body {
        self.body = code;
        if let Some(main) = main {
            let call = self.call_main(main);
            self.body.statements.push(call);
        }
        let end = self.body[*self.body.statements.last().expect("there is code or a `main`")].span;
        let zero = self.zero(Type::INT, end);
        let last = self.add_stmt(StmtKind::Return(Some(zero)), end);
        self.body.statements.push(last);
        Body { end, ..self.body }
    }

    pub fn check_toy_file(mut self, file: &ParsedFile, lacks_main: bool) -> Body {
        self.cx.file = file.id;
        let is_code = |statement: &ast::StmtId| match &self.ast[*statement].kind {
            ast::StmtKind::Declaration(declaration) => {
                !declaration.is_typedef()
                    && declaration.declarators.iter().any(|it| matches!(it, Declarator::Variable(_)))
            }
            kind => !matches!(kind, ast::StmtKind::Empty | ast::StmtKind::Function(_) | ast::StmtKind::Import(_)),
        };
        let last = file.statements.iter().rposition(is_code);
        let mut code = Vec::new();
        for (index, &statement) in file.statements.iter().enumerate() {
            match self.ast[statement].kind {
                ast::StmtKind::Import(_) => {}
                ast::StmtKind::Function(function) => self.cx.define_function(function),
                ast::StmtKind::Declaration(ref declaration) => self.check_top_level_declaration(declaration, &mut code),
                ast::StmtKind::Expr(expr, _)
                    if self.cx.purpose == Purpose::Interact || (lacks_main && Some(index) == last) =>
                {
                    if !self.refuse_indirect_declaration(expr) {
                        let kind = self.check_observed_value(expr);
                        code.push(self.add_stmt(kind, self.ast[statement].span));
                    }
                }
                _ => self.check_statement(statement, Position::Inner, &mut code),
            }
        }
        self.finish_top_level(code)
    }

    fn check_top_level_declaration(&mut self, declaration: &ast::Declaration, code: &mut Vec<StmtId>) {
        if self.refuse_misread_product(declaration) {
            return;
        }
        if let ast::TypeName::Struct(_) | ast::TypeName::Enum(_) = declaration.specifiers.ty {
            self.check_type_definition(declaration.specifiers);
        }
        for &declarator in &declaration.declarators {
            match declarator {
                Declarator::Variable(alias) if declaration.is_typedef() => self.cx.reach_alias(alias),
                Declarator::Variable(variable) => self.reach_top_level_variable(variable, code),
                Declarator::Prototype(function) => {
                    self.cx.resolve_node(Node::Function(function));
                }
            }
        }
    }

    /// An expression that the REPL prints, or that may be the program's exit status.
    fn check_observed_value(&mut self, written: ast::ExprId) -> StmtKind {
        let value = self.check_value(written);
        if self.cx.purpose == Purpose::Interact {
            return StmtKind::Evaluate(self.echo(value, self.ast[written].span));
        }
        if self.ast.is_action(written) || self.type_of(value).integer().is_none() {
            self.warn_if_useless(value, written);
            return StmtKind::Evaluate(value);
        }
        StmtKind::Return(Some(self.convert(value, Type::INT)))
    }

    /// Prints a value in the REPL: as `printf` would, but with floating numbers that read back exactly.
    fn echo(&mut self, value: ExprId, span: Span) -> ExprId {
        let ty = self.type_of(value);
        self.cx.items.shown_type = Some(ty);
        if self.cx.items.echo == Echo::Nothing
            || self.cx.only_prints(&self.body[value])
            || matches!(ty, Type::Void | Type::Error)
        {
            return value;
        }
        if ty.integer().is_some() || ty.is_handle() || self.is_text(ty) {
            return self.print_value(Sink::Output, value, span);
        }
        let shown = self.add(ExprKind::Intrinsic(Intrinsic::ShowExactly, [value].into()), Type::String, span);
        self.print_line(Sink::Output, shown, span)
    }

    fn call_main(&mut self, main: FunctionId) -> StmtId {
        let Function { span, signature: Signature { ref parameters, result, .. }, .. } = self.cx.program[main];
        let arguments =
            parameters.first().map(|parameter| parameter.ty).map(|ty| self.add(ExprKind::ProgramArguments, ty, span));
        let call = self.add(ExprKind::Call(main, arguments.into_iter().collect()), result, span);
        self.add_stmt(if result == Type::INT { StmtKind::Return(Some(call)) } else { StmtKind::Evaluate(call) }, span)
    }
}
