//! The code at the top level of a file.

use rustc_hash::FxHashMap;

use super::BodyChecker;
use super::statements::Position;
use crate::check::items::{FirstDefinitions, Node};
use crate::check::{Echo, Purpose};
use crate::diagnostic::{Code, Diagnostic};
use crate::load::{ParsedFile, Role};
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

    /// The files come in the order in which their variables are initialised.
    pub fn check_toy_files(mut self, files: &[&ParsedFile], lacks_main: bool) -> Body {
        let (mut code, mut first_of_input) = (Vec::new(), None);
        for file in files {
            let initialized = self.body.initializations.len();
            let own = self.check_toy_file(file, lacks_main);
            let Some(start) = own.first().map(|&first| self.body[first].span) else { continue };
            if file.role == Role::Imported {
                self.refuse_imported_statements(&own, initialized);
            } else if let Some(earlier) = first_of_input.replace(start) {
                self.cx.report(second_start(start, earlier));
            }
            code.extend(own);
        }
        self.refuse_early_uses();
        self.finish_top_level(code)
    }

    /// `initialized` is how many initialisations came before the file's own.
    fn refuse_imported_statements(&mut self, code: &[StmtId], initialized: usize) {
        let mut allowed = self.body.initializations[initialized..].iter().map(|it| it.statement);
        if let Some(&other) = code.iter().find(|&&statement| allowed.next() != Some(statement)) {
            self.cx.report(imported_code(self.body[other].span));
        }
    }

    /// Reports each global that top-level code uses before the declaration that gives it its value.
    fn refuse_early_uses(&mut self) {
        let mut waiting: FxHashMap<_, _> = self.body.initializations.iter().map(|it| (it.global, it.place)).collect();
        for (id, expr) in self.body.exprs.iter() {
            if let ExprKind::Global(global) = expr.kind
                && waiting.remove(&global).is_some_and(|place| place != id)
            {
                let Global { name, span, .. } = &self.cx.program[global];
                let message = format!("`{name}` is used before its declaration has run");
                let error = Diagnostic::new(Code::UsedTooEarly, expr.span, message).also(*span, "it is declared here");
                self.cx.report(
                    error.help("only a variable with a constant initialiser, or none, is ready from the start"),
                );
            }
        }
    }

    fn check_toy_file(&mut self, file: &ParsedFile, lacks_main: bool) -> Vec<StmtId> {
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
        code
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

fn misplaced_code(span: Span, message: &str) -> Diagnostic {
    Diagnostic::new(Code::MisplacedTopLevelCode, span, message).label("this would run when the program starts")
}

pub fn imported_code(span: Span) -> Diagnostic {
    misplaced_code(span, "an imported file cannot have top-level code")
        .help("an imported file has only declarations: move this into a function")
}

pub fn second_start(span: Span, earlier: Span) -> Diagnostic {
    misplaced_code(span, "only one file may have top-level code").also(earlier, "another file has some")
}
