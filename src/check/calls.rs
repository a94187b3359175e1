//! Calls, and how each kind of parameter takes its argument.

use std::ops::RangeInclusive;

use super::flow::{Cause, Reach};
use super::frame::Owner;
use super::scopes::Meaning;
use super::{Checker, Evaluation, Purpose};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Syntax};
use crate::syntax::ast::{self, Name};
use crate::typed::*;

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: ast::ExprId, arguments: &[ast::ExprId], span: Span) -> ExprId {
        let callee = self.ast.unparenthesized(callee);
        let ast::Expr { kind: ast::ExprKind::Name(symbol), span: name_span } = self.ast[callee] else {
            return self.not_callable(callee, arguments, span);
        };
        let name = Name { symbol, span: name_span };
        if self.syntax() == Syntax::Kaleidoscope {
            return self.kaleidoscope_call(name, arguments, span);
        }
        match self.lookup(name) {
            Some((Meaning::Function(function), _)) => self.call_function(function, arguments, span),
            Some((Meaning::Builtin(builtin), _)) => self.call_builtin(builtin, arguments, span),
            Some((Meaning::Type(Type::Struct(id)), _)) => self.construct(id, arguments, span),
            Some((Meaning::Type(Type::Error), _)) => self.skip_arguments(arguments, span),
            Some(_) => self.not_callable(callee, arguments, span),
            None => {
                self.unknown(name, "function");
                self.skip_arguments(arguments, span)
            }
        }
    }

    fn not_callable(&mut self, callee: ast::ExprId, arguments: &[ast::ExprId], span: Span) -> ExprId {
        let value = self.value(callee);
        if self.type_of(value) != Type::Error {
            let error = Diagnostic::new(Code::BadOperand, self.ast[callee].span, "only a function can be called");
            self.report(error.label(format!("this is `{}`", self.type_name(self.type_of(value)))));
        }
        self.skip_arguments(arguments, span)
    }

    /// Finds the errors in the arguments of a call that is itself wrong.
    pub(super) fn skip_arguments(&mut self, arguments: &[ast::ExprId], span: Span) -> ExprId {
        arguments.iter().for_each(|&argument| _ = self.argument(argument));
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
        let error = Diagnostic::new(
            Code::ArgumentCount,
            span,
            format!("`{name}` takes {bound}{count} {noun}, not {}", given.len()),
        );
        self.report(self.with_declaration(error, declared, "declared here"));
        self.skip_arguments(given, span)
    }

    /// Points at a declaration too, unless it is the prelude's, which the user has never seen.
    fn with_declaration(&self, error: Diagnostic, declared: Option<Span>, text: &str) -> Diagnostic {
        match declared.filter(|&span| !self.sources.is_in_prelude(span)) {
            Some(span) => error.also(span, text),
            None => error,
        }
    }

    pub(super) fn call_function(&mut self, id: FunctionId, written: &[ast::ExprId], span: Span) -> ExprId {
        let function = &self.program[id];
        // Its header has an error, so the parameters may not be those that were meant.
        if function.signature.result == Type::Error {
            return self.skip_arguments(written, span);
        }
        let parameters =
            if self.is_in_prelude() { &function.signature.parameters } else { self.program.written_parameters(id) };
        let least = parameters.iter().rposition(|parameter| parameter.default.is_none()).map_or(0, |last| last + 1);
        let wanted = least..=if function.signature.is_variadic { usize::MAX } else { parameters.len() };
        if !wanted.contains(&written.len()) {
            return self.wrong_count(&function.name.clone(), wanted, written, span, Some(function.span));
        }
        let (count, result) = (function.signature.parameters.len(), function.signature.result);
        let arguments: Box<[_]> = (0..count.max(written.len()))
            .map(|index| match written.get(index) {
                Some(&argument) if index < count => self.pass(argument, id, index),
                Some(&argument) => self.pass_variadic(argument),
                None => self.left_out(id, index, span),
            })
            .collect();
        self.note_call(id, span);
        self.add(ExprKind::Call(id, arguments), result, span)
    }

    fn note_call(&mut self, callee: FunctionId, span: Span) {
        let function = &self.program[callee];
        if function.origin == Origin::Prelude && &*function.name == "exit" && self.evaluation == Evaluation::AtRunTime {
            self.frame.reach = self.frame.reach.max(Reach::Dead(Cause::NeverReturns(span)));
        }
        if let Owner::Function(caller) = self.frame.owner
            && (self.syntax() == Syntax::Kaleidoscope || self.purpose == Purpose::Interact)
            && caller != callee
        {
            self.items.callers.entry(callee).or_default().push(caller);
        }
    }

    fn left_out(&mut self, function: FunctionId, index: usize, span: Span) -> ExprId {
        let Parameter { ty, default, .. } = self.program[function].signature.parameters[index];
        let value = self.add(default.map_or(ExprKind::Site, ExprKind::Global), ty, span);
        self.read(value)
    }

    fn pass(&mut self, written: ast::ExprId, function: FunctionId, index: usize) -> ExprId {
        let Parameter { ty, is_const, is_reference, span: declared, .. } =
            self.program[function].signature.parameters[index];
        let (argument, span) = (self.argument(written), self.ast[written].span);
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
        let message = format!("expected `{}`, found `{}`", self.type_name(wanted), self.type_name(found));
        let error = Diagnostic::new(Code::BadArgument, span, message);
        match found {
            Type::CHAR if self.program.types.is_char_array(wanted) => error.help("text is written in double quotes"),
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
        let array = if self.program.types.is_char_array(wanted) {
            self.characters(argument).unwrap_or(argument)
        } else {
            argument
        };
        let types = &self.program.types;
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
        if let Some((given, needed)) = given[0].zip(needed[0]).filter(|(given, needed)| given < needed) {
            self.certain_fault(&format!("this array has length {given}, but its parameter needs {needed}"), span);
        }
        if is_const {
            return Ok(array);
        }
        self.take_for_writing(array, span)
            .map_err(|error| error.help("a parameter that is only read can be declared `const`").into())
    }

    fn pass_variadic(&mut self, written: ast::ExprId) -> ExprId {
        let argument = self.argument(written);
        let value = self.read(argument);
        if self.type_of(value) == Type::Void {
            return self.refuse(Diagnostic::new(
                Code::BadArgument,
                self.ast[written].span,
                "this gives no value to pass",
            ));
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
