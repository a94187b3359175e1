//! From written types to real ones: specifiers, array dimensions and fields.

use super::{BodyChecker, Evaluation};
use crate::check::items::Node;
use crate::check::scopes::{Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{self, Declarator, Name, Primitive, TagKind, TypeName};
use crate::typed::*;

impl BodyChecker<'_> {
    pub(super) fn check_base_type(&mut self, ty: TypeName) -> Type {
        self.cx.collect_types(ty);
        let resolution = match ty {
            TypeName::Error => Resolution::Invalid,
            TypeName::Instance(_) | TypeName::Function(_) => Resolution::Invalid,
            TypeName::Primitive(primitive) => return primitive_type(primitive),
            TypeName::Named(None, name) => return self.short_type_name(name),
            TypeName::Named(Some(kind), name) => return self.tagged_type_name(kind, name),
            TypeName::Struct(id) => self.cx.resolve_node(Node::Struct(id)),
            TypeName::Enum(id) => self.cx.resolve_node(Node::Enum(id)),
        };
        if let Resolution::Type(ty) = resolution { ty } else { Type::Error }
    }

    fn short_type_name(&mut self, name: Name) -> Type {
        match self.cx.lookup(name) {
            Some((Resolution::Type(ty), _)) => return ty,
            Some((Resolution::Invalid, _)) => {}
            Some(_) if self.ast.damaged_names.contains(&name.symbol) => {}
            Some((_, declared)) => {
                let message = format!("`{}` is not a type", self.cx.text(name.symbol));
                let error = Diagnostic::new(Code::WrongKindOfName, name.span, message);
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
        let ty = self.check_base_type(variable.specifiers.ty);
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
        let mut element = self.check_element_type(variable);
        if variable.is_reference {
            self.cx.report(reference_variable(variable.span));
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
        let is_const = variable.specifiers.is_const;
        Some((name, Field { name: self.cx.text(name.symbol).into(), span: name.span, ty, is_const, offset }))
    }
}

pub fn reference_variable(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadDeclaration, span, "only a parameter can be a reference")
        .help("that way none can outlive its variable; use the variable itself, or an index")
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
