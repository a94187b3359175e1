//! Whole files, in order, and the entry function that runs their top-level code and then `main`.

use super::frame::{Frame, Owner};
use super::items::Node;
use super::kaleidoscope::FirstDefinitions;
use super::scopes::{Meaning, Namespace};
use super::statements::Position;
use super::{Checker, Purpose};
use crate::diagnostic::{Code, Diagnostic};
use crate::load::{ParsedFile, Role};
use crate::source::{Span, Syntax};
use crate::syntax::ast::{self, Declarator};
use crate::typed::*;

impl Checker<'_> {
    pub(super) fn files(&mut self, files: &[ParsedFile]) {
        let (toy, kaleidoscope): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| self.sources[file.id].syntax == Syntax::Toy);
        for file in &toy {
            self.file = file.id;
            file.statements.iter().for_each(|&statement| self.collect(statement));
        }
        // Kaleidoscope inputs are read as one text, and each imported file alone.
        let texts = kaleidoscope.chunk_by(|first, second| first.role == Role::Input && second.role == Role::Input);
        let texts: Vec<_> = texts.map(|text| (text, self.collect_definitions(text))).collect();
        let main = self.main();
        let mut entry = Vec::new();
        for (text, first) in texts.iter().rev() {
            self.items.batch.callable.clear();
            let code = self.kaleidoscope_text(text, first);
            self.add_to_entry(&mut entry, code, text[0].role);
        }
        for file in toy {
            let code = self.toy_file(file, main.is_none());
            self.add_to_entry(&mut entry, code, file.role);
        }
        self.finish_entry(entry, main, self.sources[files[0].id].span().before());
    }

    fn kaleidoscope_text(&mut self, files: &[&ParsedFile], first: &FirstDefinitions) -> Vec<StmtId> {
        let mut code = Vec::new();
        for file in files {
            self.file = file.id;
            file.statements.iter().for_each(|&statement| self.kaleidoscope_item(statement, first, &mut code));
        }
        code
    }

    fn toy_file(&mut self, file: &ParsedFile, lacks_main: bool) -> Vec<StmtId> {
        self.file = file.id;
        let is_code = |statement: &ast::StmtId| match &self.ast[*statement].kind {
            ast::StmtKind::Declaration(declaration) => {
                declaration.declarators.iter().any(|it| matches!(it, Declarator::Variable(_)))
            }
            kind => !matches!(kind, ast::StmtKind::Empty | ast::StmtKind::Function(_) | ast::StmtKind::Import(_)),
        };
        let last = file.statements.iter().rposition(is_code);
        let mut code = Vec::new();
        for (index, &statement) in file.statements.iter().enumerate() {
            match self.ast[statement].kind {
                ast::StmtKind::Import(_) => {}
                ast::StmtKind::Function(function) => self.define_function(function),
                ast::StmtKind::Declaration(ref declaration) => self.top_level_declaration(declaration, &mut code),
                ast::StmtKind::Expr(expr, _)
                    if self.purpose == Purpose::Interact || (lacks_main && Some(index) == last) =>
                {
                    if !self.refuse_indirect_declaration(expr) {
                        let kind = self.observed_value(expr);
                        code.push(self.add_stmt(kind, self.ast[statement].span));
                    }
                }
                _ => self.statement(statement, Position::Inner, &mut code),
            }
        }
        code
    }

    fn top_level_declaration(&mut self, declaration: &ast::Declaration, code: &mut Vec<StmtId>) {
        if let ast::TypeName::Struct(_) | ast::TypeName::Enum(_) = declaration.specifiers.ty {
            self.base_type(declaration.specifiers.ty);
        }
        for &declarator in &declaration.declarators {
            match declarator {
                Declarator::Variable(variable) => self.reach_top_level_variable(variable, code),
                Declarator::Prototype(function) => _ = self.resolve_node(Node::Function(function)),
            }
        }
    }

    /// An expression that the REPL prints, or that may be the program's exit status.
    fn observed_value(&mut self, written: ast::ExprId) -> StmtKind {
        let value = self.value(written);
        if self.purpose == Purpose::Interact {
            return self.shown(value, self.ast[written].span);
        }
        if self.ast.is_action(written) || self.type_of(value).integer().is_none() {
            self.warn_if_useless(value, written);
            return StmtKind::Evaluate(value);
        }
        StmtKind::Return(Some(self.convert(value, Type::INT)))
    }

    fn add_to_entry(&mut self, entry: &mut Vec<StmtId>, code: Vec<StmtId>, role: Role) {
        let Some(span) = code.first().map(|&first| self.frame.body[first].span) else { return };
        let error = |message| {
            Diagnostic::new(Code::MisplacedTopLevelCode, span, message).label("this would run when the program starts")
        };
        match entry.first() {
            _ if role == Role::Imported => {
                let help =
                    "an imported file has only declarations, with constant initialisers: move this into a function";
                self.report(error("an imported file cannot have top-level code").help(help));
            }
            Some(&first) => self.report(
                error("only one file may have top-level code")
                    .also(self.frame.body[first].span, "another file has some"),
            ),
            None => *entry = code,
        }
    }

    fn main(&mut self) -> Option<FunctionId> {
        let symbol = self.ast.symbols.get("main").filter(|_| self.purpose != Purpose::Interact)?;
        let batch = &self.items.batch;
        let key = (Namespace::Value, symbol);
        let private = || batch.sees.keys().filter_map(|&file| batch.own.get(&(file, key))).min();
        let item = *batch.public.get(&key).or_else(private)?;
        let site = self.items.all[item].site;
        let (true, Meaning::Function(main)) = (self.is_definition(site.node), self.resolve(item, site.span)) else {
            return None;
        };
        let Function { signature: Signature { ref parameters, result, .. }, origin, linkage, .. } = self.program[main];
        if origin == Origin::Kaleidoscope {
            return parameters.is_empty().then_some(main);
        }
        let takes_arguments = match &parameters[..] {
            [only] => *only.dimensions == [Dimension::Open] && self.program.types.innermost(only.ty) == Type::String,
            _ => parameters.is_empty(),
        };
        let is_damaged = result == Type::Error || parameters.iter().any(|parameter| parameter.ty == Type::Error);
        let is_proper = takes_arguments && matches!(result, Type::INT | Type::Void) && linkage == Linkage::Public;
        if !is_proper && !is_damaged {
            let error =
                Diagnostic::new(Code::BadMain, site.span, "`main` is not declared as a program's `main` must be");
            self.report(error.help("write `int main()` or `int main(string args[])`; `void` will do for `int`"));
        }
        Some(main)
    }

    fn finish_entry(&mut self, mut code: Vec<StmtId>, main: Option<FunctionId>, start: Span) {
        // Kaleidoscope's `main` is an ordinary function if there is anything else to run.
        let main = main.filter(|&main| self.program[main].origin != Origin::Kaleidoscope || code.is_empty());
        let first = code.first().map(|&first| self.frame.body[first].span);
        let span = first.or(main.map(|main| self.program[main].span));
        if let Some(main) = main {
            let call = self.call_main(main);
            code.push(call);
        }
        let end = code.last().map_or(start, |&last| self.frame.body[last].span);
        let zero = self.zero(Type::INT, end);
        code.push(self.add_stmt(StmtKind::Return(Some(zero)), end));
        let mut frame = std::mem::replace(&mut self.frame, Frame::new(Owner::TopLevel, 0));
        self.warn_of_unused_variables(&frame);
        (frame.body.statements, frame.body.end) = (code, end);
        self.program.entry = span.map(|span| {
            let signature =
                Signature { parameters: Vec::new(), result: Type::INT, is_variadic: false, lengths: Box::default() };
            let (name, body) = ("main".into(), Some(frame.body));
            self.program.functions.alloc(Function {
                name,
                span,
                linkage: Linkage::Private,
                origin: Origin::TopLevel,
                signature,
                body,
            })
        });
    }

    fn call_main(&mut self, main: FunctionId) -> StmtId {
        let Function { span, signature: Signature { ref parameters, result, .. }, .. } = self.program[main];
        let arguments =
            parameters.first().map(|parameter| parameter.ty).map(|ty| self.add(ExprKind::ProgramArguments, ty, span));
        let call = self.add(ExprKind::Call(main, arguments.into_iter().collect()), result, span);
        self.add_stmt(if result == Type::INT { StmtKind::Return(Some(call)) } else { StmtKind::Evaluate(call) }, span)
    }
}
