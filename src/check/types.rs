//! From written types to real ones: specifiers, array dimensions, structs and enums.

use rustc_hash::FxHashMap;

use super::items::Node;
use super::scopes::{Meaning, Namespace};
use super::{Checker, DefinitionKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{self, Declarator, Name, Primitive, TagKind, TypeName};
use crate::syntax::{MAX_NESTING, too_deep};
use crate::typed::*;

/// More than any machine's address space.
const MAX_TYPE_BYTES: u64 = 1 << 47;

impl Checker<'_> {
    pub(super) fn base_type(&mut self, ty: TypeName) -> Type {
        self.collect_types(ty);
        let meaning = match ty {
            TypeName::Error => Meaning::Invalid,
            TypeName::Primitive(primitive) => return primitive_type(primitive),
            TypeName::Named(None, name) => return self.short_type_name(name),
            TypeName::Named(Some(kind), name) => return self.tagged_type_name(kind, name),
            TypeName::Struct(id) => self.resolve_node(Node::Struct(id)),
            TypeName::Enum(id) => self.resolve_node(Node::Enum(id)),
        };
        if let Meaning::Type(ty) = meaning { ty } else { Type::Error }
    }

    fn short_type_name(&mut self, name: Name) -> Type {
        match self.lookup(name) {
            Some((Meaning::Type(ty), _)) => return ty,
            Some((Meaning::Invalid, _)) => {}
            Some(_) if self.ast.damaged_names.contains(&name.symbol) => {}
            Some((_, declared)) => {
                let error = Diagnostic::new(
                    Code::WrongKindOfName,
                    name.span,
                    format!("`{}` is not a type", self.text(name.symbol)),
                );
                self.report(if declared == name.span { error } else { error.also(declared, "it is declared here") });
            }
            None => self.unknown(name, "type"),
        }
        Type::Error
    }

    fn tagged_type_name(&mut self, kind: TagKind, name: Name) -> Type {
        let keyword = if kind == TagKind::Struct { "struct" } else { "enum" };
        match (self.find(Namespace::Tag, name), kind) {
            (Some((Meaning::Type(ty @ Type::Struct(_)), _)), TagKind::Struct) => return ty,
            (Some((Meaning::Type(ty @ Type::Enum(..)), _)), TagKind::Enum) => return ty,
            (Some((Meaning::Invalid | Meaning::Type(Type::Error), _)), _) => {}
            (Some((_, declared)), _) => {
                let message = format!("`{}` is not declared with `{keyword}`", self.text(name.symbol));
                self.report(
                    Diagnostic::new(Code::WrongKindOfName, name.span, message).also(declared, "it is declared here"),
                );
            }
            (None, _) => self.unknown(name, keyword),
        }
        Type::Error
    }

    /// The type of one element, field or variable, which must have values.
    pub(super) fn element_type(&mut self, variable: &ast::Variable) -> Type {
        let ty = self.base_type(variable.specifiers.ty);
        let end = variable.initializer.map_or(variable.span.end, |value| self.ast[value].span.start - 1);
        if self.ast.is_guessed(variable.specifiers.span) || self.ast.is_guessed(Span::new(variable.span.start, end)) {
            return Type::Error;
        }
        if ty == Type::Void {
            self.error(
                Code::BadDeclaration,
                variable.specifiers.span,
                "only a function can be `void`, since `void` has no values",
            );
            return Type::Error;
        }
        ty
    }

    /// An array's length, as a `long`. A constant one is not negative.
    pub(super) fn length(&mut self, written: ast::ExprId) -> ExprId {
        let length = self.integer(written, "an array's length");
        match self.frame.body.integer(length) {
            Some(value) if value < 0 || value > i64::MAX.into() => self.refuse(Diagnostic::new(
                Code::BadDeclaration,
                self.ast[written].span,
                format!("an array cannot have length {value}"),
            )),
            _ => self.convert(length, Type::LONG),
        }
    }

    /// Wraps a type in dimensions, which are given from the outermost in.
    pub(super) fn array_type(&mut self, element: Type, lengths: &[Option<u64>], span: Span) -> Type {
        if element == Type::Error || lengths.is_empty() {
            return element;
        }
        if lengths.len() > MAX_NESTING {
            self.report(too_deep(span));
            return Type::Error;
        }
        // Counting an empty dimension as 1 keeps every row within the limit too.
        let sizes =
            lengths.iter().flatten().copied().chain(self.program.types.fixed_layout(element).map(|layout| layout.size));
        if !self.is_within_size_limit(sizes.fold(1, |size, length| size.saturating_mul(length.max(1))), span) {
            return Type::Error;
        }
        lengths.iter().rev().fold(element, |element, &length| self.program.types.array(element, length))
    }

    fn is_within_size_limit(&mut self, size: u64, span: Span) -> bool {
        if size > MAX_TYPE_BYTES {
            self.error(Code::PastLimit, span, "this is bigger than any machine's memory");
        }
        size <= MAX_TYPE_BYTES
    }

    /// The type of a variable, and those of its lengths that are not constant. An open first
    /// dimension stays open, for an initialiser to fill.
    pub(super) fn variable_type(&mut self, variable: &ast::Variable) -> (Type, Vec<ExprId>) {
        let mut element = self.element_type(variable);
        if variable.is_reference {
            self.report(reference_variable(variable.span));
            element = Type::Error;
        }
        let (mut lengths, mut run_time) = (Vec::new(), Vec::new());
        for &written in &variable.dimensions {
            let length = written.map(|written| self.length(written));
            let fixed = length.and_then(|length| self.frame.body.integer(length));
            match length {
                Some(length) if self.type_of(length) == Type::Error => element = Type::Error,
                Some(length) if fixed.is_none() => run_time.push(length),
                None if !lengths.is_empty() && element != Type::Error => {
                    self.error(
                        Code::BadDeclaration,
                        variable.span,
                        "only the first length of a variable may be left out",
                    );
                    element = Type::Error;
                }
                _ => {}
            }
            lengths.push(fixed.map(|length| length as u64));
        }
        (self.array_type(element, &lengths, variable.span), run_time)
    }

    /// The type of a field or a `static` variable, whose size must be known now.
    pub(super) fn fixed_type(&mut self, variable: &ast::Variable, what: &str) -> Type {
        let (ty, run_time) = self.evaluated(super::Evaluation::Now, |checker| checker.variable_type(variable));
        if ty != Type::Error && !run_time.is_empty() {
            self.error(Code::NotConstant, variable.span, format!("the length of {what} must be a constant"));
            return Type::Error;
        }
        ty
    }

    /// Refuses an array whose first dimension nothing has filled.
    pub(super) fn require_length(&mut self, ty: Type, variable: &ast::Variable) -> Type {
        if ty != Type::Error && variable.dimensions.first() == Some(&None) {
            let error = Diagnostic::new(Code::BadDeclaration, variable.span, "this array needs a length");
            self.report(error.help("only a parameter, or a variable with an initialiser, can leave it out"));
            return Type::Error;
        }
        ty
    }

    pub(super) fn struct_type(&mut self, id: ast::StructId) -> Type {
        let written = &self.ast[id];
        let (mut fields, mut layout, mut seen) = (Vec::new(), Layout::EMPTY, FxHashMap::default());
        let span = written.name.map_or(written.span, |name| name.span);
        let mut is_whole = !self.ast.is_guessed(written.span);
        for &statement in &written.fields {
            let ast::StmtKind::Declaration(declaration) = &self.ast[statement].kind else { continue };
            for &declarator in &declaration.declarators {
                let Some((name, field)) = self.field(declarator, &mut layout) else { continue };
                is_whole = is_whole && self.is_within_size_limit(layout.size, span);
                layout.size = layout.size.min(MAX_TYPE_BYTES);
                match seen.insert(name.symbol, name.span) {
                    Some(first) => self.defined_twice(name.span, first),
                    None => fields.push(field),
                }
            }
        }
        if !is_whole {
            return Type::Error;
        }
        let spans: Vec<_> = fields.iter().map(|field| (field.span, field.ty)).collect();
        let name = written.name.map(|name| self.text(name.symbol).into());
        let id = self.program.types.structs.alloc(Struct { name, span, fields, layout: layout.padded() });
        spans.into_iter().for_each(|(span, ty)| self.note_definition(span, DefinitionKind::Field(id), ty, None));
        Type::Struct(id)
    }

    fn field(&mut self, declarator: Declarator, layout: &mut Layout) -> Option<(Name, Field)> {
        let variable = match declarator {
            Declarator::Variable(variable) => &self.ast[variable],
            Declarator::Prototype(function) => {
                self.error(Code::BadDeclaration, self.ast[function].name.span, "a struct cannot hold a function");
                return None;
            }
        };
        if let Some(value) = variable.initializer {
            self.error(
                Code::BadDeclaration,
                self.ast[value].span,
                "a field cannot have an initialiser; it starts at zero",
            );
        } else if variable.specifiers.storage.is_some() {
            self.error(Code::BadDeclaration, variable.specifiers.span, "a field cannot be `static` or `extern`");
        }
        let ty = self.fixed_type(variable, "a field");
        let (ty, name) = (self.require_length(ty, variable), variable.name?);
        let offset = layout.append(self.program.types.layout(ty));
        let is_const = variable.specifiers.is_const;
        Some((name, Field { name: self.text(name.symbol).into(), span: name.span, ty, is_const, offset }))
    }

    /// As with clang, an enum is unsigned unless it has a negative value.
    pub(super) fn enum_type(&mut self, id: ast::EnumId) -> Type {
        let written = &self.ast[id];
        let mut enumerators = Vec::new();
        for (index, ast::Enumerator { name, .. }) in written.enumerators.iter().enumerate() {
            if let Meaning::Enumerator(bits, number) = self.resolve_node(Node::Enumerator(id, index)) {
                let value = Constant::Integer(bits).integer(number);
                enumerators.push(Enumerator { name: self.text(name.symbol).into(), span: name.span, value });
            }
        }
        let holds_all =
            |number: &Number| enumerators.iter().all(|enumerator| number.range().contains(&enumerator.value));
        let number = [Number::UnsignedInt, Number::Int, Number::UnsignedLong]
            .into_iter()
            .find(holds_all)
            .unwrap_or(Number::Long);
        let (name, span) = (
            written.name.map(|name| self.text(name.symbol).into()),
            written.name.map_or(written.span, |name| name.span),
        );
        Type::Enum(self.program.types.enums.alloc(Enum { name, span, enumerators }), number)
    }

    pub(super) fn enumerator(&mut self, id: ast::EnumId, index: usize) -> Meaning {
        let written = &self.ast[id].enumerators[index];
        let value = match (written.value, index.checked_sub(1)) {
            (Some(value), _) => self.integer_constant(value, "an enumerator's value"),
            (None, None) => Some(0),
            (None, Some(previous)) => match self.resolve_node(Node::Enumerator(id, previous)) {
                Meaning::Enumerator(bits, number) => Some(Constant::Integer(bits).integer(number) + 1),
                _ => None,
            },
        };
        let Some(value) = value else { return Meaning::Invalid };
        let types = [Number::Int, Number::UnsignedInt, Number::Long, Number::UnsignedLong];
        let Some(number) = types.into_iter().find(|number| number.range().contains(&value)) else {
            self.error(Code::BadDeclaration, written.name.span, "this enumerator is too big for any integer type");
            return Meaning::Invalid;
        };
        Meaning::Enumerator(value as i64, number)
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
