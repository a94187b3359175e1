//! Working out a generic's type arguments from the arguments of a call.

use super::BodyChecker;
use crate::check::items::{ItemId, Pattern};
use crate::check::scopes::Resolution;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, Name, TypeName};
use crate::typed::*;

/// The order in which arguments decide the types. Once a type is decided, later arguments are converted to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    /// An array, a list, a map, a generic struct or a writable reference, which is never converted.
    Exact,
    View,
    Function,
    Copy,
}

fn priority(parameter: &ast::Variable) -> Priority {
    match parameter.specifiers.ty {
        TypeName::Function(_) => Priority::Function,
        TypeName::Instance(_) => Priority::Exact,
        _ if !parameter.dimensions.is_empty() || (parameter.is_reference && !parameter.specifiers.is_const) => {
            Priority::Exact
        }
        _ if parameter.is_reference => Priority::View,
        _ => Priority::Copy,
    }
}

/// What is decided so far for each type parameter.
struct Inference<'a> {
    parameters: &'a [Name],
    decided: Vec<Option<Type>>,
}

impl<'a> Inference<'a> {
    fn new(pattern: &Pattern<'a>) -> Self {
        Self { parameters: pattern.type_parameters, decided: vec![None; pattern.type_parameters.len()] }
    }

    fn undecided(&self, name: Name) -> Option<usize> {
        let position = self.parameters.iter().position(|parameter| parameter.symbol == name.symbol)?;
        self.decided[position].is_none().then_some(position)
    }

    /// What a type parameter on its own stands for.
    fn decision(&self, written: TypeName) -> Option<Type> {
        let TypeName::Named(None, name) = written else { return None };
        self.decided[self.parameters.iter().position(|parameter| parameter.symbol == name.symbol)?]
    }

    /// Whether a written type names a parameter that is undecided.
    fn is_open(&self, ast: &ast::Ast, written: TypeName) -> bool {
        with_room(|| match written {
            TypeName::Named(None, name) => self.undecided(name).is_some(),
            TypeName::Instance(id) => ast[id].arguments.iter().any(|argument| self.is_open(ast, argument.ty)),
            TypeName::Function(id) => {
                self.is_open(ast, ast[id].result.ty)
                    || ast[id].parameters.iter().any(|&it| self.is_open(ast, ast[it].specifiers.ty))
            }
            _ => false,
        })
    }
}

impl BodyChecker<'_> {
    /// The instance that a call asks for. The error is `None` if it is already reported.
    pub(super) fn infer_from_call(
        &mut self,
        generic: ItemId,
        arguments: &[ast::ExprId],
        expected: Option<Type>,
        span: Span,
    ) -> Result<Resolution, Option<Box<Diagnostic>>> {
        let pattern = self.cx.pattern(generic);
        let mut inference = Inference::new(&pattern);
        let mut pairs: Vec<_> = pattern.variables.iter().copied().zip(arguments.iter().copied()).collect();
        pairs.sort_by_key(|(parameter, _)| priority(parameter));
        let (exact, others) =
            pairs.split_at(pairs.partition_point(|(parameter, _)| priority(parameter) == Priority::Exact));
        let mut misfit = None;
        self.infer_from_arguments(exact, &mut inference, &mut misfit)?;
        // `list<long> a = filled(n, 0)` makes `long`s.
        if let Some((result, expected)) = pattern.result.zip(expected)
            && self.cx.sources.is_built_in(pattern.name.span)
        {
            self.unify_type(result, expected, &mut inference);
        }
        self.infer_from_arguments(others, &mut inference, &mut misfit)?;
        for &(parameter, argument) in others {
            if let TypeName::Function(id) = parameter.specifiers.ty {
                self.infer_result(&self.ast[id], argument, &mut inference);
            }
        }
        self.instantiate(generic, inference, span).map_err(|undecided| Some(misfit.unwrap_or(undecided)))
    }

    /// Notes in `misfit` the first argument that should have decided something, and did not.
    fn infer_from_arguments(
        &mut self,
        pairs: &[(&ast::Variable, ast::ExprId)],
        inference: &mut Inference,
        misfit: &mut Option<Box<Diagnostic>>,
    ) -> Result<(), Option<Box<Diagnostic>>> {
        for &(parameter, argument) in pairs {
            if !inference.is_open(self.ast, parameter.specifiers.ty) || self.is_braces(argument) {
                continue;
            }
            let found = match priority(parameter) {
                Priority::Function if self.names_function(argument) => self.type_of_function(argument),
                _ => Some(self.peek(argument)),
            };
            let Some(found) = found else { continue };
            if found == Type::Error {
                return Err(None);
            }
            self.unify_variable(parameter, found, inference);
            if misfit.is_none() && inference.is_open(self.ast, parameter.specifiers.ty) {
                *misfit = Some(self.misfit(parameter, found, self.ast[argument].span).into());
            }
        }
        Ok(())
    }

    /// For `U f(T)`, once `T` is decided, a generic argument decides `U`.
    fn infer_result(&mut self, parameter: &ast::FunctionType, argument: ast::ExprId, outer: &mut Inference) {
        if !outer.is_open(self.ast, parameter.result.ty) {
            return;
        }
        let Some((name, Resolution::Generic(generic), _)) = self.named_function(argument) else { return };
        let pattern = self.cx.pattern(generic);
        let mut inner = Inference::new(&pattern);
        for (variable, &given) in pattern.variables.iter().zip(&parameter.parameters) {
            if let Some(ty) = outer.decision(self.ast[given].specifiers.ty) {
                self.unify_type(variable.specifiers.ty, ty, &mut inner);
            }
        }
        if let Ok(Resolution::Function(function)) = self.instantiate(generic, inner, name.span) {
            self.unify_type(parameter.result.ty, self.cx.program[function].signature.result, outer);
        }
    }

    fn misfit(&self, parameter: &ast::Variable, found: Type, span: Span) -> Diagnostic {
        let written = match parameter.specifiers.ty {
            TypeName::Instance(id) => self.ast[id].span,
            TypeName::Function(id) => self.ast[id].span,
            TypeName::Named(_, name) => name.span,
            _ => parameter.specifiers.span,
        };
        let wanted = format!("{}{}", self.cx.sources.slice(written), "[]".repeat(parameter.dimensions.len()));
        let mut error = Diagnostic::new(
            Code::BadArgument,
            span,
            format!("expected `{wanted}`, found `{}`", self.cx.type_name(found)),
        );
        if found.is_array() && matches!(parameter.specifiers.ty, TypeName::Named(..)) {
            error = error.help("a type argument cannot be an array: use a `list`");
        }
        self.with_declaration(error, Some(parameter.span), "for this parameter")
    }

    /// The instance of a generic function that is passed for a parameter.
    pub(super) fn infer_from_signature(&mut self, generic: ItemId, wanted: FunctionTypeId, name: Name) -> Resolution {
        let pattern = self.cx.pattern(generic);
        let mut inference = Inference::new(&pattern);
        self.unify_signature(&pattern.variables, pattern.result.expect("it is a function"), wanted, &mut inference);
        self.instantiate(generic, inference, name.span).unwrap_or_else(|error| {
            self.cx.report(error.help(format!("it is passed as `{}`", self.cx.type_name(Type::Function(wanted)))));
            Resolution::Invalid
        })
    }

    fn instantiate(
        &mut self,
        generic: ItemId,
        inference: Inference,
        span: Span,
    ) -> Result<Resolution, Box<Diagnostic>> {
        if let Some(&open) = inference.parameters.iter().find(|&&name| inference.undecided(name).is_some()) {
            let generic = self.cx.text(self.cx.pattern(generic).name.symbol);
            let message = format!("nothing here tells what `{}` is in `{generic}`", self.cx.text(open.symbol));
            let error = Diagnostic::new(Code::BadTypeArguments, span, message)
                .help("type arguments come from the types of the arguments; braces have no type of their own");
            return Err(self.with_declaration(error, Some(open.span), "declared here").into());
        }
        let arguments = inference.decided.into_iter().map(|ty| ty.unwrap_or(Type::Error)).collect();
        Ok(self.cx.instantiate(generic, arguments, span))
    }

    fn unify_variable(&self, variable: &ast::Variable, found: Type, inference: &mut Inference) {
        let types = &self.cx.program.types;
        if let Some(element) = variable.dimensions.iter().try_fold(found, |ty, _| types.element(ty)) {
            self.unify_type(variable.specifiers.ty, element, inference);
        }
    }

    fn unify_signature(
        &self,
        parameters: &[&ast::Variable],
        result: TypeName,
        found: FunctionTypeId,
        inference: &mut Inference,
    ) {
        let found = &self.cx.program.types[found];
        for (parameter, other) in parameters.iter().zip(&found.parameters) {
            self.unify_variable(parameter, other.ty, inference);
        }
        self.unify_type(result, found.result, inference);
    }

    /// Decides what it can. Where the shapes differ it decides nothing, and the call is refused later.
    fn unify_type(&self, written: TypeName, found: Type, inference: &mut Inference) {
        let types = &self.cx.program.types;
        with_room(|| match (written, found) {
            (TypeName::Named(None, name), _) => {
                let found = if types.is_char_array(found) { Type::String } else { found };
                if let Some(position) = inference.undecided(name)
                    && !matches!(found, Type::Void | Type::Array(_) | Type::Function(_))
                {
                    inference.decided[position] = Some(found);
                }
            }
            (TypeName::Instance(written), Type::Struct(id)) => {
                let written = &self.ast[written];
                let same = self.cx.type_arguments(id).filter(|(name, _)| name.symbol == written.name.symbol);
                for (argument, &found) in written.arguments.iter().zip(same.map_or(&[][..], |(_, arguments)| arguments))
                {
                    self.unify_type(argument.ty, found, inference);
                }
            }
            (TypeName::Instance(written), _) if self.cx.text(self.ast[written].name.symbol) == "list" => {
                if let Some(element) = types.element(found) {
                    self.unify_type(self.ast[written].arguments[0].ty, element, inference);
                }
            }
            (TypeName::Function(written), Type::Function(id)) => {
                let parameters: Vec<_> = self.ast[written].parameters.iter().map(|&it| &self.ast[it]).collect();
                self.unify_signature(&parameters, self.ast[written].result.ty, id, inference);
            }
            _ => {}
        })
    }

    pub(super) fn is_braces(&self, written: ast::ExprId) -> bool {
        matches!(self.ast[written].kind, ast::ExprKind::List(_))
    }
}
