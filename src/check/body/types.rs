//! From written types to real ones: specifiers, array dimensions and fields.

use super::references::misplaced_reference;
use super::{BodyChecker, Evaluation};
use crate::check::items::Node;
use crate::check::scopes::{Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, Declarator, Name, Primitive, TagKind, TypeName};
use crate::typed::*;

impl BodyChecker<'_> {
    /// A type whose size is known.
    pub(super) fn check_base_type(&mut self, written: ast::Specifiers) -> Type {
        let ty = self.name_type(written.ty);
        let span = if let TypeName::Named(_, name) = written.ty { name.span } else { written.span };
        if matches!(ty, Type::Struct(_) | Type::List(_)) { self.cx.complete(ty, span) } else { ty }
    }

    /// A declaration that may be there only for the struct or enum that it defines.
    pub(super) fn check_type_definition(&mut self, written: ast::Specifiers) {
        if let TypeName::Struct(id) = written.ty
            && !self.ast[id].type_parameters.is_empty()
        {
            self.cx.collect_types(written.ty);
            if let Resolution::Generic(generic) = self.cx.resolve_node(Node::Struct(id)) {
                self.cx.check_generic(generic);
            }
        } else {
            self.check_base_type(written);
        }
    }

    /// A type that may be a struct with no fields yet.
    pub(super) fn name_type(&mut self, ty: TypeName) -> Type {
        self.cx.collect_types(ty);
        let resolution = match ty {
            TypeName::Error => Resolution::Invalid,
            TypeName::Primitive(primitive) => return primitive_type(primitive),
            TypeName::Named(None, name) => return self.short_type_name(name),
            TypeName::Named(Some(kind), name) => return self.tagged_type_name(kind, name),
            TypeName::Instance(id) => return with_room(|| self.instance_type(&self.ast[id])),
            TypeName::Function(id) => return with_room(|| self.check_function_type(&self.ast[id])),
            TypeName::Struct(id) => self.cx.resolve_node(Node::Struct(id)),
            TypeName::Enum(id) => self.cx.resolve_node(Node::Enum(id)),
            TypeName::Pointer(id) => return self.handle_type(&self.ast[id]),
        };
        match resolution {
            Resolution::Type(ty) => ty,
            Resolution::Generic(generic) => self.refuse_argument_count(self.cx.pattern(generic).name, resolution, 0),
            _ => Type::Error,
        }
    }

    /// `list<int>` or `Pair<A, B>`. No variable hides such a name.
    fn instance_type(&mut self, &ast::Instance { name, ref arguments, span }: &ast::Instance) -> Type {
        let types: Box<[_]> = arguments.iter().map(|&argument| self.check_type_argument(argument)).collect();
        let own = self.cx.find(Namespace::Tag, name);
        let is_generic = |found: &(Resolution, Span)| match found.0 {
            Resolution::Generic(generic) => self.cx.pattern(generic).result.is_none(),
            other => matches!(other, Resolution::List | Resolution::Invalid),
        };
        let found = if own.as_ref().is_some_and(is_generic) { own } else { self.cx.find_built_in(name).or(own) };
        let Some((generic, _)) = found.or_else(|| self.cx.lookup(name)) else {
            self.refuse_unknown(name, "type");
            return Type::Error;
        };
        match generic {
            Resolution::Invalid => Type::Error,
            _ if self.type_parameter_count(generic) != types.len() => {
                self.refuse_argument_count(name, generic, types.len())
            }
            _ if types.contains(&Type::Error) => Type::Error,
            Resolution::Generic(generic) => {
                // The library gets its maps from the program, which has been told.
                if self.cx.is_map(generic)
                    && !self.cx.is_in_library()
                    && !self.cx.require_key(types[0], arguments[0].span)
                {
                    return Type::Error;
                }
                if let Resolution::Type(ty) = self.cx.instantiate(generic, types, span) { ty } else { Type::Error }
            }
            _ => self.cx.list_type(types[0], span),
        }
    }

    fn check_type_argument(&mut self, written: ast::Specifiers) -> Type {
        let ty = self.name_type(written.ty);
        let message = match ty {
            Type::Void => "`void` has no values, so it cannot be a type argument",
            Type::Array(_) => "a type argument cannot be an array; use a `list`, or a struct that holds the array",
            Type::Function(_) => "a type argument cannot be a function",
            _ if self.cx.is_const(written) => {
                "a type argument cannot be `const`; the variable can, and that reaches all the way in"
            }
            _ => return self.cx.complete_if_possible(ty, written.span),
        };
        self.cx.error(Code::BadTypeArguments, written.span, message);
        Type::Error
    }

    fn type_parameter_count(&self, resolution: Resolution) -> usize {
        match resolution {
            Resolution::List => 1,
            Resolution::Generic(generic) if self.cx.pattern(generic).result.is_none() => {
                self.cx.pattern(generic).type_parameters.len()
            }
            _ => 0,
        }
    }

    pub(super) fn refuse_argument_count(&mut self, name: Name, generic: Resolution, given: usize) -> Type {
        let (text, wanted) = (self.cx.text(name.symbol), self.type_parameter_count(generic));
        let error = |message| Diagnostic::new(Code::BadTypeArguments, name.span, message);
        let parameters = match generic {
            _ if wanted == 0 => {
                self.cx.report(error(format!("`{text}` is not a generic type")));
                return Type::Error;
            }
            Resolution::Generic(generic) => {
                self.cx.pattern(generic).type_parameters.iter().map(|it| self.cx.text(it.symbol)).collect()
            }
            _ => vec!["T"],
        };
        let noun = if wanted == 1 { "type argument" } else { "type arguments" };
        let error = error(format!("`{text}` takes {wanted} {noun}, not {given}"));
        self.cx.report(error.help(format!("it is written `{text}<{}>`", parameters.join(", "))));
        Type::Error
    }

    fn short_type_name(&mut self, name: Name) -> Type {
        match self.cx.lookup(name) {
            Some((Resolution::Type(ty), _)) => return ty,
            Some((Resolution::Invalid, _)) => {}
            Some((Resolution::Opaque(pointee), _)) => self.refuse_opaque(name, pointee),
            Some((generic, _)) if self.type_parameter_count(generic) > 0 => {
                return self.refuse_argument_count(name, generic, 0);
            }
            Some(_) if self.ast.damaged_names.contains(&name.symbol) => {}
            Some((other, declared)) => {
                let message = format!("`{}` is not a type", self.cx.text(name.symbol));
                let mut error = Diagnostic::new(Code::WrongKindOfName, name.span, message);
                if self.cx.is_variable(other) {
                    error = error.help("it is a value; is an operator missing after it?");
                }
                self.cx.report(if declared == name.span { error } else { error.also(declared, "it is declared here") });
            }
            None => self.refuse_unknown(name, "type"),
        }
        Type::Error
    }

    fn tagged_type_name(&mut self, kind: TagKind, name: Name) -> Type {
        let keyword = if kind == TagKind::Struct { "struct" } else { "enum" };
        match (self.cx.find(Namespace::Tag, name), kind) {
            (Some((Resolution::Type(ty @ Type::Struct(_)), _)), TagKind::Struct) => return ty,
            (Some((Resolution::Type(ty @ Type::Enum(..)), _)), TagKind::Enum) => return ty,
            (Some((Resolution::Invalid | Resolution::Type(Type::Error), _)), _) => {}
            (Some((generic @ Resolution::Generic(_), _)), _) => return self.refuse_argument_count(name, generic, 0),
            (Some((_, declared)), _) => {
                let message = format!("`{}` is not declared with `{keyword}`", self.cx.text(name.symbol));
                let error = Diagnostic::new(Code::WrongKindOfName, name.span, message);
                self.cx.report(error.also(declared, "it is declared here"));
            }
            (None, _) => self.refuse_unknown(name, keyword),
        }
        Type::Error
    }

    /// The type of one element, field or variable, which must have values.
    pub(super) fn check_element_type(&mut self, variable: &ast::Variable) -> Type {
        let ty = self.check_base_type(variable.specifiers);
        let end = variable.initializer.map_or(variable.span.end, |value| self.ast[value].span.start - 1);
        if self.ast.is_guessed(variable.specifiers.span) || self.ast.is_guessed(Span::new(variable.span.start, end)) {
            return Type::Error;
        }
        if ty == Type::Void {
            let message = "only a function can be `void`, since `void` has no values";
            self.cx.error(Code::BadDeclaration, variable.specifiers.span, message);
            return Type::Error;
        }
        ty
    }

    /// An array's length, as a `long`. A constant one is not negative.
    pub(super) fn check_length(&mut self, written: ast::ExprId) -> ExprId {
        let length = self.check_integer(written, "an array's length");
        match self.body.integer(length) {
            Some(value) if value < 0 || value > i64::MAX.into() => {
                let message = format!("an array cannot have length {value}");
                self.refuse(Diagnostic::new(Code::BadDeclaration, self.ast[written].span, message))
            }
            _ => self.convert(length, Type::LONG),
        }
    }

    /// The type of a variable, and those of its lengths that are not constant. An open first
    /// dimension stays open, for an initialiser to fill.
    pub fn check_variable_type(&mut self, variable: &ast::Variable) -> (Type, Vec<ExprId>) {
        let mut element =
            if self.is_auto(variable) { self.deduce_type(variable) } else { self.check_element_type(variable) };
        if let Type::Function(_) = element {
            let error = Diagnostic::new(Code::BadDeclaration, variable.span, "only a parameter can be a function");
            self.cx.report(error.help("that way no function outlives its scope"));
            element = Type::Error;
        } else if variable.is_reference {
            self.cx.report(misplaced_reference(variable.span));
            element = Type::Error;
        }
        let (mut lengths, mut run_time) = (Vec::new(), Vec::new());
        for &written in &variable.dimensions {
            let length = written.map(|written| self.check_length(written));
            let fixed = length.and_then(|length| self.body.integer(length));
            match length {
                Some(length) if self.type_of(length) == Type::Error => element = Type::Error,
                Some(length) if fixed.is_none() => run_time.push(length),
                None if !lengths.is_empty() && element != Type::Error => {
                    let message = "only the first length of a variable may be left out";
                    self.cx.error(Code::BadDeclaration, variable.span, message);
                    element = Type::Error;
                }
                _ => {}
            }
            lengths.push(fixed.map(|length| length as u64));
        }
        (self.cx.array_type(element, &lengths, variable.span), run_time)
    }

    /// The type of a field or a `static` variable, whose size must be known now.
    pub(super) fn check_fixed_type(&mut self, variable: &ast::Variable, what: &str) -> Type {
        let (ty, run_time) = self.evaluated(Evaluation::Now, |checker| checker.check_variable_type(variable));
        if ty != Type::Error && !run_time.is_empty() {
            self.cx.error(Code::NotConstant, variable.span, format!("the length of {what} must be a constant"));
            return Type::Error;
        }
        ty
    }

    /// The type that a `typedef` names. If it is a struct, that may have no fields yet.
    pub fn check_aliased_type(&mut self, alias: &ast::Variable) -> Type {
        if alias.dimensions.is_empty() {
            return self.name_type(alias.specifiers.ty);
        }
        let ty = self.check_fixed_type(alias, "an array in a `typedef`");
        self.require_length(ty, alias)
    }

    /// Refuses an array whose first dimension nothing has filled.
    pub(super) fn require_length(&mut self, ty: Type, variable: &ast::Variable) -> Type {
        if ty != Type::Error && variable.dimensions.first() == Some(&None) {
            let error = Diagnostic::new(Code::BadDeclaration, variable.span, "this array needs a length");
            self.cx.report(error.help("only a parameter, or a variable with an initialiser, can leave it out"));
            return Type::Error;
        }
        ty
    }

    pub fn check_field(&mut self, declarator: Declarator, layout: &mut Layout) -> Option<(Name, Field)> {
        let variable = match declarator {
            Declarator::Variable(variable) => &self.ast[variable],
            Declarator::Prototype(function) => {
                self.cx.error(Code::BadDeclaration, self.ast[function].name.span, "a struct cannot hold a function");
                return None;
            }
        };
        if let Some(value) = variable.initializer {
            let message = "a field cannot have an initialiser; it starts at zero";
            self.cx.error(Code::BadDeclaration, self.ast[value].span, message);
        } else if variable.specifiers.storage.is_some() {
            self.cx.error(Code::BadDeclaration, variable.specifiers.span, "a field cannot be `static` or `extern`");
        }
        let ty = self.check_fixed_type(variable, "a field");
        let (ty, name) = (self.require_length(ty, variable), variable.name?);
        let offset = layout.append(self.cx.program.types.layout(ty));
        let is_const = self.cx.is_const(variable.specifiers);
        Some((name, Field { name: self.cx.text(name.symbol).into(), span: name.span, ty, is_const, offset }))
    }
}

pub fn primitive_type(primitive: Primitive) -> Type {
    Type::Number(match primitive {
        Primitive::Void => return Type::Void,
        Primitive::Bool => Number::Bool,
        Primitive::Char => Number::Char,
        Primitive::UnsignedChar => Number::UnsignedChar,
        Primitive::Short => Number::Short,
        Primitive::UnsignedShort => Number::UnsignedShort,
        Primitive::Int => Number::Int,
        Primitive::UnsignedInt => Number::UnsignedInt,
        Primitive::Long => Number::Long,
        Primitive::UnsignedLong => Number::UnsignedLong,
        Primitive::Float => Number::Float,
        Primitive::Double => Number::Double,
    })
}
