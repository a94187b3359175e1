//! The grammar's actions for generics, function types, references and for-each.

use super::actions::Shape;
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
        let Parameters { variables: parameters, is_variadic, end: type_end } = parameters;
        let span = Span::new(result.span.start, type_end);
        let ty = self.ast.function_types.alloc(FunctionType { result, parameters, is_variadic, span });
        self.lone_variable(Specifiers { ty: TypeName::Function(ty), is_const: false, ..result }, false, shape, end)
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
        let Declared { specifiers, declarators } = declared;
        let span_of = |declarator| match declarator {
            Declarator::Variable(variable) => self.ast[variable].span,
            Declarator::Prototype(function) => self.ast[function].header,
        };
        let error = |span, message| Diagnostic::new(Code::BadDeclaration, span, message);
        let error = match declarators[..] {
            [Declarator::Variable(first)] if self.ast[first].name.is_some_and(|it| it.span == self.ast[first].span) => {
                self.specify(specifiers, Declarator::Variable(first));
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
