//! How each kind of parameter takes its argument.

use super::BodyChecker;
use super::handles::handle_converts;
use super::places::ReadOnly;
use crate::check::scopes::Resolution;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::*;

impl BodyChecker<'_> {
    /// `declared` is where the parameter is, if it has a place.
    pub(super) fn pass_argument(
        &mut self,
        written: ast::ExprId,
        parameter: FunctionParameter,
        declared: Option<Span>,
        is_for_c: bool,
    ) -> ExprId {
        let takes_handle = parameter.ty.is_handle() && !parameter.is_writable() && !is_for_c;
        let is_pointer_in_c =
            parameter.is_reference || matches!(parameter.ty, Type::Array(_) | Type::String | Type::Function(_));
        if is_pointer_in_c && !takes_handle && parameter.ty != Type::Error && self.names_null(written) {
            return self.pass_null(parameter, is_for_c, self.ast[written].span);
        }
        if let Type::Function(wanted) = parameter.ty {
            return self.pass_function(self.ast.without_address(written), wanted, is_for_c);
        }
        let argument = match self.ast[written].kind {
            ast::ExprKind::AddressOf(place) if parameter.is_reference => self.check_addressed(place, parameter.ty),
            _ => self.check_expected(written, parameter.ty),
        };
        let is_own = declared.is_some_and(|declared| !self.cx.sources.is_built_in(declared));
        let passed = self.pass(argument, parameter, self.ast[written].span);
        if let Some(declared) = declared.filter(|_| is_own && !is_for_c && parameter.is_writable()) {
            self.note_text_argument(parameter.ty, declared, passed.as_ref().copied().map_err(|error| &**error));
        }
        let passed = passed.map_err(|error| match error.code {
            Code::NotWritable if is_own && parameter.ty.is_array() => {
                error.help("a parameter that is only read can be declared `const`").into()
            }
            _ => error,
        });
        passed.unwrap_or_else(|error| self.refuse(self.with_declaration(*error, declared, "for this parameter")))
    }

    /// C takes a reference, an array, a string or a function as a pointer, so only its functions can be given `NULL`.
    fn pass_null(&mut self, parameter: FunctionParameter, is_for_c: bool, span: Span) -> ExprId {
        if is_for_c {
            return self.add(ExprKind::Null, Type::ANY_HANDLE, span);
        }
        let message = format!("expected `{}`, found `NULL`", self.cx.type_name(parameter.ty));
        let help =
            "only a C function, declared `extern`, takes `NULL` for a reference, an array, a string or a function";
        self.refuse(Diagnostic::new(Code::BadArgument, span, message).help(help))
    }

    fn names_null(&mut self, written: ast::ExprId) -> bool {
        let name = self.as_name(written).filter(|name| self.cx.text(name.symbol) == "NULL");
        matches!(name.and_then(|name| self.cx.lookup(name)), Some((Resolution::Null, _)))
    }

    fn note_text_argument(&mut self, ty: Type, parameter: Span, passed: Result<ExprId, &Diagnostic>) {
        if !self.cx.program.types.is_char_array(ty) {
            return;
        }
        match passed.map(|argument| &self.body[self.body.root(argument)].kind) {
            Ok(&ExprKind::Local(local)) if self.is_text_parameter(local) => {
                self.cx.items.text_parameters.note_passed_on(self.body[local].span, parameter);
            }
            Err(error) if error.code == Code::NotWritable => {
                self.cx.items.text_parameters.refusals.entry(parameter).or_insert(error.span());
            }
            _ => {}
        }
    }

    pub(super) fn is_text_parameter(&self, local: LocalId) -> bool {
        self.body[local].is_reference && self.cx.program.types.is_char_array(self.body[local].ty)
    }

    /// Keeps `--fix` from making any of a function's parameters `const`.
    pub(super) fn keep_parameters_writable(&mut self, function: FunctionId) {
        for parameter in &self.cx.program[function].signature.parameters {
            self.cx.items.text_parameters.note_write(parameter.span);
        }
    }

    /// The `x` of an argument `&x`, which is never converted.
    fn check_addressed(&mut self, written: ast::ExprId, wanted: Type) -> ExprId {
        let (place, span) = (self.check_expr(written), self.ast[written].span);
        let found = self.type_of(place);
        if let Some(ReadOnly::NotAPlace) = self.read_only(place) {
            let error = Diagnostic::new(Code::BadArgument, span, "`&` takes a variable, an element or a field");
            self.refuse(error.label("this is just a value"))
        } else if found != wanted && ![found, wanted].contains(&Type::Error) {
            self.refuse(self.wrong_argument(found, wanted, span))
        } else {
            place
        }
    }

    /// Reports an `&x` that stands where no reference is expected.
    pub(super) fn refuse_address(&mut self, written: ast::ExprId, span: Span) -> ExprId {
        let place = self.check_expected(written, Type::Error);
        if self.type_of(place) == Type::Error {
            return place;
        }
        let error = Diagnostic::new(Code::Pointer, span, "`&` stands only before an argument for a reference");
        let source = |written: ast::ExprId| self.cx.sources.slice(self.ast[written].span);
        self.refuse(match self.ast[written].kind {
            ast::ExprKind::Index(array, index) => {
                let slice = format!("{}[{}:]", source(array), source(index));
                error.suggest(format!("for the elements from there on, write `{slice}`"), span, slice)
            }
            _ => error.suggest("Toy has no addresses; pass the value itself", span, source(written)),
        })
    }

    pub(super) fn pass(
        &mut self,
        argument: ExprId,
        parameter: FunctionParameter,
        span: Span,
    ) -> Result<ExprId, Box<Diagnostic>> {
        let FunctionParameter { ty, is_const, is_reference } = parameter;
        match self.type_of(argument) {
            Type::Error => Ok(argument),
            _ if ty.is_array() => self.pass_array(argument, ty, is_const, span),
            // The prelude makes room in a string through the struct that has its layout.
            Type::String if self.cx.is_in_library() && is_reference && self.cx.is_string_layout(ty) => {
                self.take_for_writing(argument, span)
            }
            found if is_reference && found == ty && is_const => Ok(argument),
            found if is_reference && found == ty => self.take_for_writing(argument, span),
            found if is_reference && !is_const && ty != Type::Error => Err(self.wrong_argument(found, ty, span).into()),
            _ => {
                let value = self.read(argument);
                self.try_coerce(value, ty, span)
            }
        }
    }

    /// Whether `pass` would take a value of some type, if it could be written.
    pub(super) fn suits(&self, found: Type, parameter: FunctionParameter) -> bool {
        let (types, ty) = (&self.cx.program.types, parameter.ty);
        match ty {
            _ if found == ty || ty == Type::Error => true,
            Type::Array(_) => types.element(found).is_some_and(|it| types.innermost(it) == types.innermost(ty)),
            _ if parameter.is_writable() => false,
            Type::Handle(_) => found == Type::ANY_HANDLE || handle_converts(found, ty),
            _ => (found.number().is_some() && ty.number().is_some()) || self.is_copied_as(found, ty),
        }
    }

    pub(super) fn wrong_argument(&self, found: Type, wanted: Type, span: Span) -> Diagnostic {
        let message = format!("expected `{}`, found `{}`", self.cx.type_name(wanted), self.cx.type_name(found));
        let error = Diagnostic::new(Code::BadArgument, span, message);
        match found {
            _ if self.cx.type_name(found) == self.cx.type_name(wanted) => {
                super::hints::namesakes(error, &self.cx.program.types, found, wanted)
            }
            Type::CHAR if self.cx.program.types.is_char_array(wanted) => error.help("text is written in double quotes"),
            Type::Array(_) if matches!(wanted, Type::List(_)) => {
                error.help("the function may change its length, which an array's cannot")
            }
            Type::List(_) if wanted.is_array() => {
                error.help("the elements are not converted, so their type must match")
            }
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
            self.list_as_array(argument)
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
    }

    pub(super) fn pass_variadic(&mut self, written: ast::ExprId) -> ExprId {
        let value = self.check_value(written);
        if self.type_of(value) == Type::Void {
            let message = "this gives no value to pass";
            return self.refuse(Diagnostic::new(Code::BadArgument, self.ast[written].span, message));
        }
        let value = self.list_as_array(value);
        let (types, ty) = (&self.cx.program.types, self.type_of(value));
        if !types.crosses_to_c(FunctionParameter { ty, is_reference: false, is_const: false }) {
            let message = format!("`{}` cannot be passed to C's `...`", self.cx.type_name(ty));
            return self.refuse(Diagnostic::new(Code::CannotCrossToC, self.ast[written].span, message));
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
