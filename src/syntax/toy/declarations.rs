//! The grammar's actions for declarators, generics, pointers, function types and for-each.

use logos::Logos;

use super::actions::{NOT_YET_KNOWN, Shape};
use super::{Token, pointers, refusal};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::builder::Builder;

/// A declaration without its end.
pub struct Declared {
    pub specifiers: Specifiers,
    pub declarators: Vec<Declarator>,
}

/// What stands between a function's parentheses.
pub struct Parameters {
    pub variables: Box<[VariableId]>,
    pub is_variadic: bool,
    /// The offset after the `)`.
    pub end: u32,
}

impl Builder<'_> {
    pub fn first_declarator(&mut self, specifiers: Specifiers, declarator: Declarator) -> Declared {
        let declarators = vec![self.declare(specifiers, declarator)];
        // In `T *a, b` the `*` is only `a`'s.
        let TypeName::Pointer(pointer) = specifiers.ty else { return Declared { specifiers, declarators } };
        let shared = Specifiers { storage: specifiers.storage, hint: specifiers.hint, ..self.ast[pointer].pointee };
        Declared { specifiers: shared, declarators }
    }

    pub fn next_declarator(&mut self, mut declared: Declared, stars: Option<Span>, declarator: Declarator) -> Declared {
        let shared = declared.specifiers;
        let own = stars.map_or(shared, |stars| Specifiers { span: shared.span, ..self.pointer(shared, stars) });
        declared.declarators.push(self.declare(own, declarator));
        declared
    }

    /// Gives a declarator its specifiers.
    fn declare(&mut self, mut specifiers: Specifiers, mut declarator: Declarator) -> Declarator {
        let is_alias = specifiers.storage == Some(Storage::Typedef);
        if let (true, Declarator::Prototype(function)) = (is_alias, declarator) {
            let Function { name, ref parameters, is_variadic, header, .. } = self.ast[function];
            let parameters = Parameters { variables: parameters.clone(), is_variadic, end: header.end };
            self.refuse_generic_alias(function);
            declarator = self.function_pointer(header.start, parameters, Shape::named(name), header.end);
        }
        if let Declarator::Variable(id) = declarator {
            let Variable { specifiers: own, name, is_reference, initializer, span, .. } = self.ast[id];
            if is_alias && (is_reference || initializer.is_some()) {
                let message = "a `typedef` only names a type, so it has no `&` and no value";
                self.diagnostics.report(Diagnostic::new(Code::BadDeclaration, span, message));
                (self.ast.variables[id].is_reference, self.ast.variables[id].initializer) = (false, None);
            }
            if let TypeName::Function(ty) = own.ty {
                self.ast.function_types[ty].result = Specifiers { storage: None, hint: None, ..specifiers };
                (specifiers.ty, specifiers.is_const) = (if is_alias { own.ty } else { TypeName::Error }, false);
                if !is_alias {
                    self.diagnostics.report(refusal::function_pointer(span));
                }
            }
            // The name may have been meant as a type.
            if specifiers.ty == TypeName::Error {
                self.ast.damaged_names.extend(name.map(|name| name.symbol));
            }
        }
        self.specify(specifiers, declarator);
        declarator
    }

    fn refuse_generic_alias(&mut self, function: FunctionId) {
        if let Some(first) = self.ast[function].type_parameters.first() {
            self.diagnostics.report(Diagnostic::new(Code::BadDeclaration, first.span, "a `typedef` cannot be generic"));
        }
    }

    /// `(*name)(parameters)`, whose result is known once the declarator has its specifiers.
    pub fn function_pointer(&mut self, start: u32, parameters: Parameters, shape: Shape, end: u32) -> Declarator {
        let ty = self.function_type(start, NOT_YET_KNOWN, parameters);
        let variable = self.variable(start, shape, end);
        self.ast.variables[variable].specifiers.ty = ty;
        Declarator::Variable(variable)
    }

    fn function_type(&mut self, start: u32, result: Specifiers, parameters: Parameters) -> TypeName {
        let Parameters { variables: parameters, is_variadic, end } = parameters;
        TypeName::Function(self.ast.function_types.alloc(FunctionType {
            result,
            parameters,
            is_variadic,
            span: Span::new(start, end),
        }))
    }

    /// Refuses a pointer that can be no handle, whatever the names stand for.
    pub fn pointer(&mut self, pointee: Specifiers, stars: Span) -> Specifiers {
        let words = || Token::lexer(self.file.slice(stars)).flatten();
        let (is_const, is_double) =
            (words().any(|it| it == Token::Const), words().filter(|&it| it == Token::Star).count() > 1);
        let is_refused = match pointee.ty {
            TypeName::Primitive(primitive) => primitive != Primitive::Void,
            ty => ty == TypeName::Error,
        };
        let ty = if is_refused || is_double {
            if !self.diagnostics.is_full() {
                self.diagnostics.report(pointers::pointer_type(self.file, pointee.span, stars));
            }
            TypeName::Error
        } else {
            let star = Span::new(stars.start, stars.end.min(stars.start + 1));
            let pointee = Specifiers { storage: None, hint: None, ..pointee };
            TypeName::Pointer(self.ast.pointers.alloc(Pointer { pointee, star }))
        };
        Specifiers { ty, is_const, span: pointee.span.to(stars), ..pointee }
    }

    pub fn instance(&mut self, name: Name, arguments: Vec<Specifiers>, end: u32) -> TypeName {
        let span = Span::new(name.span.start, end);
        TypeName::Instance(self.ast.instances.alloc(Instance { name, arguments: arguments.into(), span }))
    }

    pub fn type_argument(&mut self, specifiers: Specifiers, dimensions: Option<Span>) -> Specifiers {
        let error = |span, message| Diagnostic::new(Code::BadSpecifiers, span, message);
        let error = if let Some(dimensions) = dimensions {
            error(dimensions, "a type argument cannot be an array")
                .help("use a `list`, or a struct that holds the array")
        } else if specifiers.storage.is_some() || specifiers.hint.is_some() {
            error(specifiers.span, "only a declaration can be `static`, `extern`, `inline` or `register`")
        } else if let TypeName::Struct(_) | TypeName::Enum(_) = specifiers.ty {
            error(specifiers.span, "a type cannot be defined between `<` and `>`").help("define it above, with a name")
        } else {
            return specifiers;
        };
        self.diagnostics.report(error);
        Specifiers { ty: TypeName::Error, storage: None, hint: None, ..specifiers }
    }

    /// The grammar reads these as type arguments, since only what follows `struct Pair<A, B>` tells the two apart.
    pub fn type_parameters(&mut self, written: Vec<Specifiers>) -> Box<[Name]> {
        let mut names = Vec::new();
        for Specifiers { ty, is_const, span, .. } in written {
            match ty {
                TypeName::Named(None, name) if !is_const => names.push(name),
                TypeName::Error => {}
                _ => self.diagnostics.report(
                    Diagnostic::new(Code::UnexpectedToken, span, "a type parameter is only a name, such as `T`")
                        .help("a generic is written once, for all types"),
                ),
            }
        }
        names.into()
    }

    /// `(void)` stands for no parameters.
    pub fn parameters(&mut self, mut variables: Vec<VariableId>, is_variadic: bool, end: u32) -> Parameters {
        if let [only] = variables[..]
            && let Variable { specifiers, name: None, dimensions, .. } = &self.ast[only]
            && specifiers.ty == TypeName::Primitive(Primitive::Void)
            && !specifiers.is_const
            && specifiers.storage.is_none()
            && dimensions.is_empty()
        {
            variables.clear();
        }
        Parameters { variables: variables.into(), is_variadic, end }
    }

    pub fn function_parameter(
        &mut self,
        result: Specifiers,
        parameters: Parameters,
        shape: Shape,
        end: u32,
    ) -> VariableId {
        let ty = self.function_type(result.span.start, result, parameters);
        self.lone_variable(Specifiers { ty, is_const: false, ..result }, false, shape, end)
    }

    /// A declarator that has a `&` before it.
    pub fn reference(&mut self, ampersand: Span, declarator: Declarator) -> Declarator {
        match declarator {
            Declarator::Variable(variable) => self.ast.variables[variable].is_reference = true,
            Declarator::Prototype(function) => self.diagnostics.report(
                Diagnostic::new(Code::BadDeclaration, ampersand, "a function cannot return a reference").suggest(
                    "return a copy, or else the index or key of the element",
                    ampersand.to(self.ast[function].name.span.before()),
                    " ",
                ),
            ),
        }
        declarator
    }

    /// Until its `:`, a for-each reads like a `for` that declares something.
    pub fn for_each(
        &mut self,
        declared: Declared,
        second: Option<VariableId>,
        collection: ExprId,
        body: StmtId,
    ) -> StmtKind {
        let declarators = declared.declarators;
        let span_of = |declarator| match declarator {
            Declarator::Variable(variable) => self.ast[variable].span,
            Declarator::Prototype(function) => self.ast[function].header,
        };
        let error = |span, message| Diagnostic::new(Code::BadDeclaration, span, message);
        let error = match declarators[..] {
            [Declarator::Variable(first)] if self.ast[first].name.is_some_and(|it| it.span == self.ast[first].span) => {
                self.ast.variables[first].specifiers = self.without_typedef(self.ast[first].specifiers);
                return StmtKind::ForEach { first, second, collection, body };
            }
            [_, untyped, ..] => error(span_of(untyped), "each variable of this loop needs a type of its own").suggest(
                "add one",
                span_of(untyped).before(),
                "auto ",
            ),
            _ => error(span_of(declarators[0]), "the variable of this loop is only a type and a name")
                .help("write `for (int x : values)`, or for the rows of an array `for (auto& row : grid)`"),
        };
        self.refuse_stmt(error)
    }
}
