//! Calls, and how each kind of parameter takes its argument.

use std::ops::RangeInclusive;

use super::BodyChecker;
use crate::check::scopes::Resolution;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Syntax};
use crate::syntax::ast::{self, Name};
use crate::typed::*;

impl BodyChecker<'_> {
    pub(super) fn check_call(&mut self, callee: ast::ExprId, arguments: &[ast::ExprId], span: Span) -> ExprId {
        let callee = self.ast.unparenthesized(callee);
        let ast::Expr { kind: ast::ExprKind::Name(symbol), span: name_span } = self.ast[callee] else {
            return self.not_callable(callee, arguments, span);
        };
        let name = Name { symbol, span: name_span };
        if self.cx.syntax() == Syntax::Kaleidoscope {
            return self.check_kaleidoscope_call(name, arguments, span);
        }
        match self.cx.lookup(name) {
            Some((Resolution::Function(function), _)) => self.check_function_call(function, arguments, span),
            Some((Resolution::Builtin(builtin), _)) => self.check_builtin_call(builtin, arguments, span),
            Some((Resolution::Type(Type::Struct(id)), _)) => self.check_constructor(id, arguments, span),
            Some((Resolution::Type(Type::Error), _)) => self.skip_arguments(arguments, span),
            Some(_) => self.not_callable(callee, arguments, span),
            None => {
                self.refuse_unknown(name, "function");
                self.skip_arguments(arguments, span)
            }
        }
    }

    fn not_callable(&mut self, callee: ast::ExprId, arguments: &[ast::ExprId], span: Span) -> ExprId {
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
            self.check_argument(argument);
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

    /// Points at a declaration too, unless it is the prelude's, which the user has never seen.
    fn with_declaration(&self, error: Diagnostic, declared: Option<Span>, text: &str) -> Diagnostic {
        match declared.filter(|&span| !self.cx.sources.is_in_prelude(span)) {
            Some(span) => error.also(span, text),
            None => error,
        }
    }

    pub(super) fn check_function_call(&mut self, id: FunctionId, written: &[ast::ExprId], span: Span) -> ExprId {
        let function = &self.cx.program[id];
        // Its header has an error, so the parameters may not be those that were meant.
        if function.signature.result == Type::Error {
            return self.skip_arguments(written, span);
        }
        let parameters = if self.cx.is_in_prelude() {
            &function.signature.parameters
        } else {
            self.cx.program.written_parameters(id)
        };
        let least = parameters.iter().rposition(|parameter| parameter.default.is_none()).map_or(0, |last| last + 1);
        let wanted = least..=if function.signature.is_variadic { usize::MAX } else { parameters.len() };
        if !wanted.contains(&written.len()) {
            return self.wrong_count(&function.name.clone(), wanted, written, span, Some(function.span));
        }
        let (count, result) = (function.signature.parameters.len(), function.signature.result);
        let arguments: Box<[_]> = (0..count.max(written.len()))
            .map(|index| match written.get(index) {
                Some(&argument) if index < count => self.pass_argument(argument, id, index),
                Some(&argument) => self.pass_variadic(argument),
                None => self.default_argument(id, index, span),
            })
            .collect();
        self.cx.record_call(id);
        self.add(ExprKind::Call(id, arguments), result, span)
    }

    fn default_argument(&mut self, function: FunctionId, index: usize, span: Span) -> ExprId {
        let Parameter { ty, default, .. } = self.cx.program[function].signature.parameters[index];
        let kind = match default {
            Some(DefaultArgument::Constant(global)) => ExprKind::Global(global),
            Some(DefaultArgument::Function(function)) => ExprKind::Function(function),
            None => ExprKind::Site,
        };
        let value = self.add(kind, ty, span);
        self.read(value)
    }

    fn pass_argument(&mut self, written: ast::ExprId, function: FunctionId, index: usize) -> ExprId {
        let Parameter { ty, is_const, is_reference, span: declared, .. } =
            self.cx.program[function].signature.parameters[index];
        let (argument, span) = (self.check_argument(written), self.ast[written].span);
        let passed = match self.type_of(argument) {
            Type::Error => Ok(argument),
            _ if ty.is_array() => self.pass_array(argument, ty, is_const, span),
            found if is_reference && found == ty && is_const => Ok(argument),
            found if is_reference && found == ty => self.take_for_writing(argument, span),
            found if is_reference && !is_const && ty != Type::Error => Err(self.wrong_argument(found, ty, span).into()),
            _ => {
                let value = self.read(argument);
                self.try_coerce(value, ty, span)
            }
        };
        passed.unwrap_or_else(|error| self.refuse(self.with_declaration(*error, Some(declared), "for this parameter")))
    }

    fn wrong_argument(&self, found: Type, wanted: Type, span: Span) -> Diagnostic {
        let message = format!("expected `{}`, found `{}`", self.cx.type_name(wanted), self.cx.type_name(found));
        let error = Diagnostic::new(Code::BadArgument, span, message);
        match found {
            Type::CHAR if self.cx.program.types.is_char_array(wanted) => error.help("text is written in double quotes"),
            _ if found.is_array() != wanted.is_array() => error,
            _ => error.help("what is passed by reference is not converted, so its type must match"),
        }
    }

    /// Lengths that are not both known now are compared when the call runs.
    pub(super) fn pass_array(
        &mut self,
        argument: ExprId,
        wanted: Type,
        is_const: bool,
        span: Span,
    ) -> Result<ExprId, Box<Diagnostic>> {
        let found = self.type_of(argument);
        let argument = self.read(argument);
        let array = if self.cx.program.types.is_char_array(wanted) {
            self.characters(argument).unwrap_or(argument)
        } else {
            argument
        };
        let types = &self.cx.program.types;
        let lengths = |ty| types.dimensions(ty).map(|array| array.length).collect::<Vec<_>>();
        let (given, needed) = (lengths(self.type_of(array)), lengths(wanted));
        let differ = |(given, needed): (&Option<u64>, &Option<u64>)| {
            given.zip(*needed).is_some_and(|(given, needed)| given != needed)
        };
        if types.innermost(self.type_of(array)) != types.innermost(wanted)
            || given.len() != needed.len()
            || given.iter().zip(&needed).skip(1).any(differ)
        {
            return Err(self.wrong_argument(found, wanted, span).into());
        }
        if is_const {
            return Ok(array);
        }
        self.take_for_writing(array, span)
            .map_err(|error| error.help("a parameter that is only read can be declared `const`").into())
    }

    fn pass_variadic(&mut self, written: ast::ExprId) -> ExprId {
        let value = self.check_argument_value(written);
        if self.type_of(value) == Type::Void {
            let message = "this gives no value to pass";
            return self.refuse(Diagnostic::new(Code::BadArgument, self.ast[written].span, message));
        }
        self.promote(value)
    }

    /// C's `...` takes nothing narrower than `int` or `double`.
    pub(super) fn promote(&mut self, value: ExprId) -> ExprId {
        match self.type_of(value).number() {
            Some(Number::Float) => self.convert(value, Type::DOUBLE),
            Some(number) => self.convert(value, Type::Number(number.promoted())),
            None => value,
        }
    }
}
