//! Functions: their signatures, their bodies, and the agreement of their declarations.

use super::flow::Reach;
use super::frame::{Frame, Owner};
use super::items::{Item, ItemId, Node, State};
use super::scopes::{Meaning, Namespace};
use super::statements::Position;
use super::variables::Setup;
use super::{Checker, Evaluation, Purpose};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Syntax};
use crate::syntax::ast;
use crate::typed::*;

impl Checker<'_> {
    /// Works out a function's signature. Its body is checked when the text reaches it.
    pub(super) fn declare_function(&mut self, item: ItemId, id: ast::FunctionId) -> FunctionId {
        let Item { linkage, ref others, depth, .. } = self.items.all[item];
        let (others, written) = (others.clone(), &self.ast[id]);
        let function = self.new_function(written, linkage);
        let function = match self.awaited_by_earlier_entry(written, &function).filter(|_| depth == 0) {
            Some(earlier) => {
                self.items.batch.completed.push(earlier);
                self.program[earlier] = function;
                earlier
            }
            None => self.program.functions.alloc(function),
        };
        if self.is_in_prelude() {
            self.program.runtime.insert(self.program[function].name.clone(), function);
        }
        for other in others {
            let Node::Function(prototype) = other.node else { continue };
            let file = std::mem::replace(&mut self.file, other.file);
            self.redeclare_function(prototype, function);
            self.file = file;
        }
        function
    }

    pub(super) fn new_function(&mut self, written: &ast::Function, linkage: Linkage) -> Function {
        let origin = match self.syntax() {
            _ if self.is_in_prelude() => Origin::Prelude,
            Syntax::Toy => Origin::Toy,
            Syntax::Kaleidoscope => Origin::Kaleidoscope,
        };
        let (name, signature) = (self.text(written.name.symbol).into(), self.signature(written));
        Function { name, span: written.name.span, linkage, origin, signature, body: None }
    }

    /// In the REPL, a definition completes an earlier prototype, so that functions can call each other.
    fn awaited_by_earlier_entry(&mut self, written: &ast::Function, function: &Function) -> Option<FunctionId> {
        let earlier = self.earlier_function(written.name.symbol).filter(|_| written.body.is_some())?;
        let Function { body, signature, .. } = &self.program[earlier];
        if body.is_some() {
            self.warn_of_replacement(written.name, earlier);
            return None;
        }
        (self.agree(signature, &function.signature) && !self.items.batch.completed.contains(&earlier))
            .then_some(earlier)
    }

    /// The function that an earlier entry of the REPL left under a name.
    pub(super) fn earlier_function(&self, name: ast::Symbol) -> Option<FunctionId> {
        let meaning =
            match *self.items.earlier.get(&(Namespace::Value, name)).filter(|_| self.purpose == Purpose::Interact)? {
                Meaning::Item(item) => self.items.all[item].state,
                meaning => State::Done(meaning),
            };
        let State::Done(Meaning::Function(function)) = meaning else { return None };
        Some(function).filter(|&function| self.program[function].origin != Origin::Prelude)
    }

    pub(super) fn warn_of_replacement(&mut self, name: ast::Name, replaced: FunctionId) {
        const MOST_CALLERS_SHOWN: usize = 5;
        let mut callers = self.items.callers.remove(&replaced).unwrap_or_default();
        callers.dedup();
        if callers.is_empty() && self.purpose == Purpose::Interact {
            return;
        }
        let names: Vec<_> =
            callers.iter().take(MOST_CALLERS_SHOWN).map(|&caller| format!("`{}`", self.program[caller].name)).collect();
        let more = if callers.len() > MOST_CALLERS_SHOWN { " and others" } else { "" };
        let kept = if names.is_empty() {
            String::new()
        } else {
            format!("; {}{more} will go on calling the old one", names.join(", "))
        };
        let message = format!("this replaces `{}` from here on{kept}", self.text(name.symbol));
        self.report(
            Diagnostic::new(Code::Redefinition, name.span, message).also(self.program[replaced].span, "the old one"),
        );
    }

    /// Compares a prototype with the function that it names, which gains any defaults that only it has.
    pub(super) fn redeclare_function(&mut self, prototype: ast::FunctionId, function: FunctionId) {
        let written = &self.ast[prototype];
        let declared = self.signature(written);
        self.note_use(written.name.span, self.program[function].span);
        let actual = &self.program[function].signature;
        // In C, `int f();` says nothing about the parameters.
        let is_silent = declared.parameters.is_empty() && declared.result == actual.result;
        let is_damaged = declared.result == Type::Error || actual.result == Type::Error;
        if !is_silent && !is_damaged && !self.agree(&declared, actual) {
            return self.conflicting_declaration(written.name.span, self.program[function].span);
        }
        for (parameter, other) in self.program[function].signature.parameters.iter_mut().zip(declared.parameters) {
            parameter.default = parameter.default.or(other.default.filter(|_| other.ty == parameter.ty));
        }
    }

    pub(super) fn agree(&self, first: &Signature, second: &Signature) -> bool {
        let types = &self.program.types;
        let same = |first: Type, second: Type| match (types.as_array(first), types.as_array(second)) {
            (Some(first), Some(second)) => first.element == second.element,
            _ => first == second || first == Type::Error || second == Type::Error,
        };
        let same_parameter = |(first, second): (&Parameter, &Parameter)| {
            same(first.ty, second.ty) && first.is_reference == second.is_reference
        };
        same(first.result, second.result)
            && (first.is_variadic, first.parameters.len()) == (second.is_variadic, second.parameters.len())
            && first.parameters.iter().zip(&second.parameters).all(same_parameter)
    }

    fn signature(&mut self, written: &ast::Function) -> Signature {
        let result = self.base_type(written.specifiers.ty);
        let result = if self.ast.is_guessed(written.header) { Type::Error } else { result };
        if written.is_variadic && written.body.is_some() {
            let error = Diagnostic::new(Code::BadDeclaration, written.name.span, "only a C function can take `...`");
            self.report(error.help("take an array instead"));
        }
        let (parameters, frame) = self.in_new_frame(Owner::Signature, |checker| {
            checker.scoped(written.header, |checker| {
                written.parameters.iter().map(|&id| checker.parameter(&checker.ast[id])).collect()
            })
        });
        Signature { parameters, result, is_variadic: written.is_variadic, lengths: Box::new(frame.body) }
    }

    fn parameter(&mut self, written: &ast::Variable) -> Parameter {
        let mut element = self.element_type(written);
        if written.specifiers.storage.is_some() {
            self.error(Code::BadDeclaration, written.specifiers.span, "a parameter cannot be `static` or `extern`");
        }
        if written.is_reference && !written.dimensions.is_empty() {
            self.error(
                Code::BadDeclaration,
                written.span,
                "an array is always passed by reference, so it takes no `&`",
            );
        }
        let dimensions: Option<Box<[_]>> = written.dimensions.iter().map(|&length| self.dimension(length)).collect();
        element = if dimensions.is_some() { element } else { Type::Error };
        let dimensions = dimensions.unwrap_or_default();
        let lengths: Vec<_> = dimensions
            .iter()
            .map(|&dimension| if let Dimension::Fixed(length) = dimension { Some(length) } else { None })
            .collect();
        let ty = self.array_type(element, &lengths, written.span);
        let (span, is_const) = (written.name.map_or(written.span, |name| name.span), written.specifiers.is_const);
        let parameter = Parameter {
            span,
            ty,
            is_const,
            is_reference: written.is_reference,
            dimensions,
            default: self.default(written, ty),
        };
        let local = self.add_local(local_for(&parameter));
        if let Some(name) = written.name {
            self.bind(Namespace::Value, name, Meaning::Local(local, self.frame.level as u32));
        }
        parameter
    }

    fn dimension(&mut self, written: Option<ast::ExprId>) -> Option<Dimension> {
        let Some(written) = written else { return Some(Dimension::Open) };
        let first_new = self.frame.body.exprs.len();
        let length = self.length(written);
        if let Some(fixed) = self.frame.body.integer(length) {
            return Some(Dimension::Fixed(fixed as u64));
        }
        // Caller and callee both work it out, and must get the same.
        let body = &self.frame.body;
        let is_repeatable = |expr: &Expr| match expr.kind {
            ExprKind::Local(local) => !body[local].is_reference && expr.ty.number().is_some(),
            ExprKind::Constant(_)
            | ExprKind::Convert(_)
            | ExprKind::Unary(..)
            | ExprKind::Arithmetic(..)
            | ExprKind::Extreme(..) => true,
            _ => false,
        };
        if self.type_of(length) == Type::Error {
            return None;
        }
        if !body.exprs.values().skip(first_new).all(is_repeatable) {
            let message = "a parameter's length is made of constants and earlier number parameters";
            self.report(
                Diagnostic::new(Code::NotConstant, self.ast[written].span, message)
                    .help("with `[]` it takes its argument's length"),
            );
            return None;
        }
        Some(Dimension::Sized(length))
    }

    fn default(&mut self, parameter: &ast::Variable, ty: Type) -> Option<GlobalId> {
        let written = parameter.initializer?;
        let (global, span) = (self.add_global(parameter, ty, Linkage::Private), self.ast[written].span);
        self.program[global].is_const = true;
        if ty.is_array() || (parameter.is_reference && !parameter.specifiers.is_const) {
            self.error(Code::BadDeclaration, span, "an array or a writable reference cannot have a default");
            return Some(global);
        }
        let value = self.evaluated(Evaluation::Now, |checker| checker.initializer(written, ty));
        if !self.initialize_now(global, &Setup::Value(value)) {
            self.error(Code::NotConstant, span, "a default must be a constant");
        }
        Some(global)
    }

    /// Checks the body of a function that the text has reached.
    pub(super) fn define_function(&mut self, id: ast::FunctionId) {
        let written = &self.ast[id];
        let (Meaning::Function(function), Some(body)) = (self.resolve_node(Node::Function(id)), written.body) else {
            return;
        };
        let span = self.ast[body].span;
        let ((), mut frame) = self.in_new_frame(Owner::Function(function), |checker| {
            crate::arena::reserve(&mut checker.frame.body.exprs, (span.end - span.start) as usize / 4);
            crate::arena::reserve(&mut checker.frame.body.stmts, (span.end - span.start) as usize / 20);
            checker.scoped(written.header.to(span), |checker| {
                checker.frame.is_damaged = checker.diagnostics.is_muted(written.header.to(span));
                checker.bind_parameters(written, function);
                let statements = if let ast::StmtKind::Block(statements) = &checker.ast[body].kind {
                    statements
                } else {
                    &[body][..]
                };
                checker.frame.body.statements = checker.statements(statements, Position::Last);
            });
        });
        frame.body.end = if self.syntax() == Syntax::Toy { Span::new(span.end - 1, span.end) } else { span.after() };
        self.warn_of_unused_variables(&frame);
        self.finish_function(function, body, &mut frame);
        self.program[function].body =
            Some(if self.purpose == Purpose::Diagnose { Body::default() } else { frame.body });
    }

    fn bind_parameters(&mut self, written: &ast::Function, function: FunctionId) {
        for (index, &parameter) in written.parameters.iter().enumerate() {
            let local = self.add_local(local_for(&self.program[function].signature.parameters[index]));
            if let Some(name) = self.ast[parameter].name {
                let meaning = Meaning::Local(local, self.frame.level as u32);
                self.scopes.bind((Namespace::Value, name.symbol), meaning, name.span);
                self.note_variable(name, meaning);
            }
        }
    }

    /// Deals with reaching the closing brace.
    fn finish_function(&mut self, id: FunctionId, body: ast::StmtId, frame: &mut Frame) {
        let (function, end) = (&self.program[id], frame.body.end);
        if self.is_main(id) && function.signature.result == Type::INT {
            let zero = frame.body.exprs.alloc(Expr {
                kind: ExprKind::Constant(Constant::Integer(0)),
                ty: Type::INT,
                span: end,
            });
            let last = frame.body.stmts.alloc(Stmt { kind: StmtKind::Return(Some(zero)), span: end });
            return frame.body.statements.push(last);
        }
        if matches!(function.signature.result, Type::Void | Type::Error)
            || frame.reach != Reach::Live
            || frame.is_damaged
            || self.is_main(id)
        {
            return;
        }
        let (name, result) = (&function.name, self.type_name(function.signature.result));
        let help = "end it with `return`, or with an expression that has no `;`";
        let problem = match frame.gives_value {
            true => Diagnostic::new(Code::MissingValue, end, format!("`{name}` can reach its end without a value"))
                .label("that would stop the program")
                .also(function.span, format!("it must give `{result}`")),
            false => Diagnostic::new(
                Code::NeverGivesValue,
                function.span,
                format!("`{name}` never gives the `{result}` that it owes"),
            )
            .also(end, "it ends here"),
        };
        self.report(match self.final_semicolon(body) {
            Some(span) => problem.suggest("to give the last value, remove its `;`", span, ""),
            None => problem.help(help),
        });
    }

    /// The `;` that throws away what looks like a function's value.
    fn final_semicolon(&self, body: ast::StmtId) -> Option<Span> {
        let ast::StmtKind::Block(statements) = &self.ast[body].kind else { return None };
        let ast::Stmt { kind: ast::StmtKind::Expr(value, ast::Terminator::Semicolon), span } =
            self.ast[*statements.last()?]
        else {
            return None;
        };
        (!self.ast.is_action(value)).then(|| Span::new(span.end - 1, span.end))
    }

    pub(super) fn is_main(&self, id: FunctionId) -> bool {
        let function = &self.program[id];
        &*function.name == "main" && function.origin == Origin::Toy && function.linkage == Linkage::Public
    }
}

fn local_for(parameter: &Parameter) -> Local {
    let Parameter { span, ty, is_const, is_reference, .. } = *parameter;
    Local { span, ty, is_const, is_reference: is_reference || ty.is_array(), changes: Changes::Never }
}
