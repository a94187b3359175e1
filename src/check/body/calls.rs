//! Calls: what a name calls, and with how many arguments.

use std::ops::RangeInclusive;

use super::{BodyChecker, hints};
use crate::check::items::{ItemId, Pattern};
use crate::check::scopes::{LocalVariable, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::library;
use crate::source::{Span, Syntax};
use crate::syntax::ast::{self, Name};
use crate::typed::*;

impl BodyChecker<'_> {
    pub(super) fn check_call(
        &mut self,
        callee: ast::ExprId,
        arguments: &[ast::ExprId],
        expected: Option<Type>,
        span: Span,
    ) -> ExprId {
        let Some(name) = self.as_name(callee) else {
            return self.not_callable(self.ast.unparenthesized(callee), arguments, span);
        };
        if self.cx.syntax() == Syntax::Kaleidoscope {
            return self.check_kaleidoscope_call(name, arguments, span);
        }
        let Some(found) = self.cx.lookup_callee(name) else {
            self.refuse_unknown(name, "function");
            return self.skip_arguments(arguments, span);
        };
        let Some(found) = self.own_or_built_in(name, found, arguments, span) else {
            return self.skip_arguments(arguments, span);
        };
        match self.cx.overload(found, name, arguments.len()) {
            (Resolution::Function(function), _) => self.check_function_call(function, arguments, span),
            (Resolution::Builtin(builtin), _) => self.check_builtin_call(builtin, arguments, span),
            (Resolution::Intrinsic(intrinsic), _) => self.check_intrinsic(intrinsic, arguments, span),
            (Resolution::Generic(generic), _) if !self.cx.is_map(generic) => {
                self.check_generic_call(generic, arguments, expected, span)
            }
            (Resolution::Local(local @ LocalVariable { ty: Type::Function(id), .. }), declared) => {
                let callee = self.name_variable(name, local, declared);
                self.check_parameter_call(callee, id, declared, arguments, span)
            }
            (Resolution::Type(ty @ Type::Struct(id)), _) if !self.cx.program.types.is_container(ty) => {
                match self.cx.complete(ty, name.span) {
                    Type::Error => self.skip_arguments(arguments, span),
                    _ => self.check_constructor(id, arguments, span),
                }
            }
            (Resolution::Type(Type::Error), _) => self.skip_arguments(arguments, span),
            _ => self.not_callable(callee, arguments, span),
        }
    }

    /// A call on a list or a map that does not fit the program's own function goes to the built-in one.
    /// `None` if an argument has an error, and so might be either's.
    fn own_or_built_in(
        &mut self,
        name: Name,
        own: (Resolution, Span),
        arguments: &[ast::ExprId],
        span: Span,
    ) -> Option<(Resolution, Span)> {
        if self.ast.instances.is_empty()
            || !matches!(own.0, Resolution::Function(_) | Resolution::Generic(_))
            || !self.cx.has_built_in(name)
            || self.cx.sources.is_built_in(own.1)
        {
            return Some(own);
        }
        let mut types = Vec::new();
        for &argument in arguments {
            let has_type = !self.is_braces(argument) && !self.names_function(argument);
            types.push(has_type.then(|| self.peek(argument)));
        }
        if types.contains(&Some(Type::Error)) {
            return None;
        }
        let is_on_container = self
            .peeked
            .iter()
            .any(|&(written, value)| arguments.contains(&written) && self.is_container_or_slice(value));
        if is_on_container && !self.fits(own.0, arguments, &types, span) {
            self.cx.find_built_in(name)
        } else {
            Some(own)
        }
    }

    /// `types` are those of the arguments that have one.
    fn fits(&mut self, callee: Resolution, arguments: &[ast::ExprId], types: &[Option<Type>], span: Span) -> bool {
        let callee = match callee {
            Resolution::Generic(generic) => {
                self.infer_from_call(generic, arguments, None, span).unwrap_or(Resolution::Invalid)
            }
            _ => callee,
        };
        let Resolution::Function(function) = callee else { return matches!(callee, Resolution::Type(_)) };
        let mut pairs = types.iter().zip(&self.cx.program[function].signature.parameters);
        self.argument_counts(function).contains(&arguments.len())
            && pairs.all(|(ty, parameter)| ty.is_none_or(|ty| self.suits(ty, parameter.passing())))
    }

    fn is_container_or_slice(&self, value: ExprId) -> bool {
        let whole = if let ExprKind::Slice { array, .. } = self.body[value].kind { array } else { value };
        self.cx.program.types.is_container(self.type_of(whole))
    }

    fn check_generic_call(
        &mut self,
        generic: ItemId,
        arguments: &[ast::ExprId],
        expected: Option<Type>,
        span: Span,
    ) -> ExprId {
        let Pattern { name, variables, .. } = self.cx.pattern(generic);
        let least = variables.iter().rposition(|it| it.initializer.is_none()).map_or(0, |last| last + 1);
        if !(least..=variables.len()).contains(&arguments.len()) {
            return self.wrong_count(
                self.cx.text(name.symbol),
                least..=variables.len(),
                arguments,
                span,
                Some(name.span),
            );
        }
        match self.infer_from_call(generic, arguments, expected, span) {
            Ok(Resolution::Function(function)) => return self.check_function_call(function, arguments, span),
            Ok(Resolution::Type(ty)) => {
                if let Type::Struct(id) = self.cx.complete(ty, span) {
                    return self.check_constructor(id, arguments, span);
                }
            }
            Err(Some(error)) => self.cx.report(*error),
            Ok(_) | Err(None) => {}
        }
        self.skip_arguments(arguments, span)
    }

    fn check_parameter_call(
        &mut self,
        callee: ExprId,
        id: FunctionTypeId,
        declared: Span,
        written: &[ast::ExprId],
        span: Span,
    ) -> ExprId {
        let FunctionType { parameters, result } = self.cx.program.types[id].clone();
        if written.len() != parameters.len() {
            let wanted = parameters.len()..=parameters.len();
            return self.wrong_count(self.cx.sources.slice(declared), wanted, written, span, Some(declared));
        }
        let arguments = written
            .iter()
            .zip(parameters)
            .map(|(&it, parameter)| self.pass_argument(it, parameter, None, false))
            .collect();
        self.add(ExprKind::CallParameter(callee, arguments), result, span)
    }

    /// `a.push(1)`, as other languages write it.
    fn refuse_method(&mut self, receiver: ast::ExprId, method: Name, arguments: &[ast::ExprId], span: Span) -> bool {
        let ty = self.peek(receiver);
        let is_field = matches!(ty, Type::Struct(id) if self.cx.items.field(id, method.symbol).is_some());
        if ty == Type::Error || (is_field && !self.is_sequence_or_map(ty)) {
            return false;
        }
        let (sources, ast) = (self.cx.sources, self.ast);
        let source = |written: ast::ExprId| sources.slice(ast[written].span);
        let (name, written): (_, Vec<_>) =
            (self.cx.text(method.symbol), arguments.iter().map(|&it| source(it)).collect());
        let error = Diagnostic::new(
            Code::UnknownField,
            method.span,
            format!("`{}` has no method `{name}`", self.cx.type_name(ty)),
        );
        let error = error.label("Toy has no methods");
        let known = hints::method_as_call(ty, &self.cx.program.types, source(receiver), name, &written);
        let is_own = self.cx.lookup_callee(method).is_some() || library::is_public(name);
        let plain = format!("{name}({})", [&[source(receiver)], &written[..]].concat().join(", "));
        self.refuse(match known {
            Some((call, is_certain)) => error.fix(format!("write `{call}`"), span, call).certain_only_if(is_certain),
            None if is_own => error.suggest(format!("write `{plain}`"), span, plain),
            None => error.help("a function takes the value as its first argument"),
        });
        true
    }

    fn not_callable(&mut self, callee: ast::ExprId, arguments: &[ast::ExprId], span: Span) -> ExprId {
        if let ast::ExprKind::Field(receiver, method) = self.ast[callee].kind
            && self.refuse_method(receiver, method, arguments, span)
        {
            return self.skip_arguments(arguments, span);
        }
        let value = self.check_value(callee);
        if self.type_of(value) != Type::Error {
            let error = Diagnostic::new(Code::BadOperand, self.ast[callee].span, "only a function can be called");
            self.cx.report(error.label(format!("this is `{}`", self.cx.type_name(self.type_of(value)))));
        }
        self.skip_arguments(arguments, span)
    }

    /// Finds the errors in the arguments of a call that is itself wrong.
    pub(super) fn skip_arguments(&mut self, arguments: &[ast::ExprId], span: Span) -> ExprId {
        for &argument in arguments {
            self.check_expected(argument, Type::Error);
        }
        self.invalid(span)
    }

    pub(super) fn wrong_count(
        &mut self,
        name: &str,
        wanted: RangeInclusive<usize>,
        given: &[ast::ExprId],
        span: Span,
        declared: Option<Span>,
    ) -> ExprId {
        let (bound, count) = match wanted.into_inner() {
            (least, most) if least == most => ("", least),
            (least, _) if given.len() < least => ("at least ", least),
            (_, most) => ("at most ", most),
        };
        let noun = if count == 1 { "argument" } else { "arguments" };
        let message = format!("`{name}` takes {bound}{count} {noun}, not {}", given.len());
        let error = Diagnostic::new(Code::ArgumentCount, span, message);
        self.cx.report(self.with_declaration(error, declared, "declared here"));
        self.skip_arguments(given, span)
    }

    /// Points at a declaration too, unless it is built in, which the user has never seen.
    pub(super) fn with_declaration(&self, error: Diagnostic, declared: Option<Span>, text: &str) -> Diagnostic {
        match declared.filter(|&span| !self.cx.sources.is_built_in(span)) {
            Some(span) => error.also(span, text),
            None => error,
        }
    }

    fn argument_counts(&self, id: FunctionId) -> RangeInclusive<usize> {
        let signature = &self.cx.program[id].signature;
        let parameters =
            if self.cx.is_in_prelude() { &signature.parameters } else { self.cx.program.written_parameters(id) };
        let least = parameters.iter().rposition(|parameter| parameter.default.is_none()).map_or(0, |last| last + 1);
        least..=if signature.is_variadic { usize::MAX } else { parameters.len() }
    }

    pub(super) fn check_function_call(&mut self, id: FunctionId, written: &[ast::ExprId], span: Span) -> ExprId {
        let function = &self.cx.program[id];
        // Its header has an error, so the parameters may not be those that were meant.
        if function.signature.result == Type::Error {
            return self.skip_arguments(written, span);
        }
        let wanted = self.argument_counts(id);
        if !wanted.contains(&written.len()) {
            return self.wrong_count(&function.name.clone(), wanted, written, span, Some(function.span));
        }
        let (count, result) = (function.signature.parameters.len(), function.signature.result);
        if let Some(call) = self.check_library_call(id, written, span) {
            return call;
        }
        let is_for_c = self.cx.items.is_c_function(id);
        let mut arguments = Vec::with_capacity(count.max(written.len()));
        for index in 0..count.max(written.len()) {
            let parameter = self.cx.program[id].signature.parameters.get(index);
            arguments.push(match (written.get(index), parameter) {
                (Some(&argument), Some(parameter)) => {
                    self.pass_argument(argument, parameter.passing(), Some(parameter.span), is_for_c)
                }
                (Some(&argument), None) => self.pass_variadic(argument),
                (None, _) => self.default_argument(id, index, span),
            });
        }
        self.use_function(id, span, false);
        self.add(ExprKind::Call(id, arguments.into()), result, span)
    }

    fn default_argument(&mut self, callee: FunctionId, index: usize, span: Span) -> ExprId {
        let Parameter { ty, default, .. } = self.cx.program[callee].signature.parameters[index];
        let kind = match default {
            Some(DefaultArgument::Constant(global)) => ExprKind::Global(global),
            Some(DefaultArgument::Function(function)) => {
                self.use_function(function, span, self.cx.items.is_c_function(callee));
                ExprKind::Function(function)
            }
            None => ExprKind::Site,
        };
        let value = self.add(kind, ty, span);
        self.read(value)
    }
}
