//! A function's signature, and its body.

use super::statements::Position;
use super::variables::Setup;
use super::{BodyChecker, Evaluation, Owner};
use crate::check::scopes::Namespace;
use crate::check::{DefinitionKind, lints};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Syntax};
use crate::syntax::ast;
use crate::typed::*;

impl BodyChecker<'_> {
    pub fn check_signature(mut self, written: &ast::Function) -> Signature {
        let result = self.check_result_type(written.specifiers);
        let result = if self.ast.is_guessed(written.header) { Type::Error } else { result };
        if written.is_variadic && written.body.is_some() {
            let error = Diagnostic::new(Code::BadDeclaration, written.name.span, "only a C function can take `...`");
            self.cx.report(error.help("take an array instead"));
        }
        let parameters = self.scoped(written.header, |checker| {
            written.parameters.iter().map(|&id| checker.check_parameter(&checker.ast[id])).collect()
        });
        Signature { parameters, result, is_variadic: written.is_variadic, lengths: Box::new(self.body) }
    }

    fn check_result_type(&mut self, written: ast::Specifiers) -> Type {
        let (what, help) = match self.check_base_type(written) {
            Type::Array(_) => ("an array", "return a `list`, or a struct that holds the array"),
            Type::Function(_) => ("a function", "only a parameter can be a function, so that none outlives its scope"),
            ty => return ty,
        };
        let error = Diagnostic::new(Code::BadDeclaration, written.span, format!("a function cannot return {what}"));
        self.cx.report(error.help(help));
        Type::Error
    }

    /// The type of the parameter `double f(double)`.
    pub(super) fn check_function_type(&mut self, written: &ast::FunctionType) -> Type {
        let result = self.check_result_type(written.result);
        let mut checker = BodyChecker::new(&mut self.cx, Owner::Signature);
        let parameters: Vec<_> = checker.scoped(written.span, |checker| {
            written.parameters.iter().map(|&id| checker.check_parameter(&checker.ast[id])).collect()
        });
        if written.is_variadic || parameters.iter().any(|parameter| parameter.default.is_some()) {
            self.cx.error(
                Code::BadDeclaration,
                written.span,
                "a function that is a parameter takes no `...` and no defaults",
            );
            return Type::Error;
        }
        self.function_type(parameters.iter().map(Parameter::passing).collect(), result)
    }

    pub(super) fn function_type(&mut self, parameters: Box<[FunctionParameter]>, result: Type) -> Type {
        if result == Type::Error || parameters.iter().any(|parameter| parameter.ty == Type::Error) {
            return Type::Error;
        }
        self.cx.program.types.function(FunctionType { parameters, result })
    }

    /// A private function that the checker writes itself.
    pub(super) fn add_function(&mut self, name: Box<str>, span: Span, signature: Signature) -> FunctionId {
        let origin = if self.cx.is_in_library() { Origin::Library } else { Origin::Toy };
        let (linkage, captures) = (Linkage::Private, Vec::new());
        self.cx.program.functions.alloc(Function { name, span, linkage, origin, signature, body: None, captures })
    }

    fn check_parameter(&mut self, written: &ast::Variable) -> Parameter {
        let mut element = self.check_element_type(written);
        if written.specifiers.storage.is_some() {
            self.cx.error(Code::BadDeclaration, written.specifiers.span, "a parameter cannot be `static` or `extern`");
        }
        if written.is_reference && (!written.dimensions.is_empty() || element.is_array()) {
            let message = "an array is always passed by reference, so it takes no `&`";
            self.cx.error(Code::BadDeclaration, written.span, message);
        }
        if matches!(element, Type::Function(_)) && (written.is_reference || !written.dimensions.is_empty()) {
            self.cx.error(
                Code::BadDeclaration,
                written.span,
                "there are no references to functions, nor arrays of them",
            );
            element = Type::Error;
        }
        let dimensions: Option<Box<[_]>> =
            written.dimensions.iter().map(|&length| self.check_dimension(length)).collect();
        element = if dimensions.is_some() { element } else { Type::Error };
        let dimensions = dimensions.unwrap_or_default();
        let lengths: Vec<_> = dimensions
            .iter()
            .map(|&dimension| if let Dimension::Fixed(length) = dimension { Some(length) } else { None })
            .collect();
        let ty = self.cx.array_type(element, &lengths, written.span);
        // An alias of an array brings dimensions of its own.
        let of_alias = self.cx.program.types.dimensions(element).filter_map(|array| array.length);
        let dimensions = dimensions.into_iter().chain(of_alias.map(Dimension::Fixed)).collect();
        let (span, is_const) =
            (written.name.map_or(written.span, |name| name.span), self.cx.is_const(written.specifiers));
        let parameter = Parameter {
            span,
            ty,
            is_const,
            is_reference: written.is_reference,
            dimensions,
            default: self.check_default(written, ty),
        };
        let local = self.add_local(local_for(&parameter));
        if let Some(name) = written.name {
            self.bind(Namespace::Value, name, self.resolution_of(local));
        }
        parameter
    }

    fn check_dimension(&mut self, written: Option<ast::ExprId>) -> Option<Dimension> {
        let Some(written) = written else { return Some(Dimension::Open) };
        let first_new = self.body.exprs.len();
        let length = self.check_length(written);
        if let Some(fixed) = self.body.integer(length) {
            return Some(Dimension::Fixed(fixed as u64));
        }
        // The caller and the callee both evaluate the length, and must get the same result.
        let body = &self.body;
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
            let error = Diagnostic::new(Code::NotConstant, self.ast[written].span, message);
            self.cx.report(error.help("with `[]` it takes its argument's length"));
            return None;
        }
        Some(Dimension::Sized(length))
    }

    fn check_default(&mut self, parameter: &ast::Variable, ty: Type) -> Option<DefaultArgument> {
        let written = parameter.initializer?;
        if let Type::Function(id) = ty
            && let Some(function) = self.check_default_function(written, id)
        {
            return Some(DefaultArgument::Function(function));
        }
        let is_refused = matches!(ty, Type::Function(_));
        let (global, span) = (self.cx.add_global(parameter, ty, Linkage::Private), self.ast[written].span);
        self.cx.program[global].is_const = true;
        let default = Some(DefaultArgument::Constant(global));
        if is_refused {
            return default;
        }
        if ty.is_array() || (parameter.is_reference && !self.cx.is_const(parameter.specifiers)) {
            self.cx.error(Code::BadDeclaration, span, "an array or a writable reference cannot have a default");
            return default;
        }
        let value = self.evaluated(Evaluation::Now, |checker| checker.check_initializer(written, ty));
        if !self.initialize_statically(global, &Setup::Value(value)) {
            self.cx.error(Code::NotConstant, span, "a default must be a constant");
        }
        default
    }

    pub fn check_function(mut self, function: FunctionId, written: &ast::Function, block: ast::StmtId) -> Body {
        let span = self.ast[block].span;
        self.cx.outermost_function.get_or_insert(function);
        self.is_damaged = self.cx.diagnostics.is_muted(written.header.to(span));
        crate::arena::reserve(&mut self.body.exprs, (span.end - span.start) as usize / 4);
        crate::arena::reserve(&mut self.body.stmts, (span.end - span.start) as usize / 20);
        let statements =
            if let ast::StmtKind::Block(statements) = &self.ast[block].kind { statements } else { &[block][..] };
        self.body.statements = self.scoped(written.header.to(span), |checker| {
            checker.bind_parameters(written, function);
            checker.check_statements(statements, Position::Last)
        });
        let end = if self.cx.syntax() == Syntax::Toy { Span::new(span.end - 1, span.end) } else { span.after() };
        self.body.end = end;
        let reaches_end = self.run_lints();
        // Code with an error may write to a parameter unseen, so `--fix` must not make it `const`. An error about
        // read-only text is the one kind that hides no write.
        if self.is_damaged && self.cx.diagnostics.has_error_besides(Code::NotWritable, span) {
            self.keep_parameters_writable(function);
        }
        if self.cx.is_main(function) {
            if self.cx.program[function].signature.result == Type::INT {
                let zero = self.zero(Type::INT, end);
                let last = self.add_stmt(StmtKind::Return(Some(zero)), end);
                self.body.statements.push(last);
            }
        } else if reaches_end
            && !self.is_damaged
            && let Some(problem) =
                lints::missing_value(self.cx.program, function, &self.body, self.final_semicolon(block))
        {
            self.report_missing_value(problem);
        }
        self.body
    }

    fn bind_parameters(&mut self, written: &ast::Function, function: FunctionId) {
        for (index, &parameter) in written.parameters.iter().enumerate() {
            let local = self.add_local(local_for(&self.cx.program[function].signature.parameters[index]));
            if let Some(name) = self.ast[parameter].name {
                self.cx.scopes.bind((Namespace::Value, name.symbol), self.resolution_of(local), name.span);
                let scope = self.scope_from(name);
                self.cx.record_definition(name.span, DefinitionKind::Parameter, self.body[local].ty, scope);
            }
        }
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
}

pub fn local_for(parameter: &Parameter) -> Local {
    let Parameter { span, ty, is_const, is_reference, .. } = *parameter;
    Local {
        span,
        ty,
        is_const,
        is_reference: is_reference || ty.is_array(),
        is_captured: false,
        changes: Changes::Never,
    }
}
