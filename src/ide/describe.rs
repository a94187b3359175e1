//! A definition in words: how it is declared, its value if it is a constant, and its comment.

use std::ops::Range;

use super::glossary;
use super::names::Node;
use super::view::Target;
use super::{Kind, View};
use crate::check::{Builtin, Definition, DefinitionKind};
use crate::source::{Span, Syntax};
use crate::syntax::ast;
use crate::syntax::comment::comment_on;
use crate::typed::{Constant, Contents, FunctionId, GlobalId, Number, StructId, Type};

/// The most fields or enumerators that a type's description lists.
const MOST_MEMBERS_SHOWN: usize = 20;

#[derive(Debug, Default)]
pub struct Description {
    pub code: String,
    pub syntax: Syntax,
    /// Where each parameter is in `code`.
    pub parameters: Vec<Range<usize>>,
    pub comment: String,
}

impl Description {
    fn of(code: String) -> Self {
        Self { code, ..Self::default() }
    }

    /// The declaration without its members.
    pub fn summary(&self) -> &str {
        self.code.split(" {\n").next().unwrap_or_default()
    }

    fn callable(head: &str, parameters: impl Iterator<Item = String>, separator: &str) -> Self {
        let mut description = Self::of(format!("{head}("));
        for (index, parameter) in parameters.enumerate() {
            description.code += if index > 0 { separator } else { "" };
            description.parameters.push(description.code.len()..description.code.len() + parameter.len());
            description.code += &parameter;
        }
        description.code += ")";
        description
    }

    fn builtin(builtin: Builtin) -> Self {
        let (declaration, comment) = builtin.description();
        let (head, parameters) = declaration.trim_end_matches(')').split_once('(').expect("it is a function");
        Self { comment: comment.into(), ..Self::callable(head, parameters.split(", ").map(String::from), ", ") }
    }
}

impl View {
    /// The name at a cursor, and what there is to say about it.
    pub fn hover(&self, offset: usize) -> Option<(Range<usize>, Description)> {
        let (name, target) = self.target_at(offset)?;
        Some((self.range(name), self.describe(target)))
    }

    pub(super) fn describe(&self, target: Target) -> Description {
        let definition = match target {
            Target::Defined(definition) => definition,
            Target::Builtin(builtin) => return Description::builtin(builtin),
            Target::Null => {
                let comment = glossary::meaning("NULL").unwrap_or_default().into();
                return Description { comment, ..Description::of("NULL".into()) };
            }
            Target::BuiltinType(ty) => {
                let (name, comment) = ty.description();
                return Description { comment, ..Description::of(name.into()) };
            }
        };
        let syntax = self.analysis.sources().file_of(definition.span).syntax;
        Description { syntax, comment: self.comment(definition).unwrap_or_default(), ..self.declaration(definition) }
    }

    fn comment(&self, definition: &Definition) -> Option<String> {
        let (ast, sources) = (self.analysis.ast(), self.analysis.sources());
        if sources.is_in_prelude(definition.span)
            && let Some(meaning) = glossary::meaning(self.slice(definition.span))
        {
            return Some(meaning.into());
        }
        let declaration = match *self.names.nodes.get(&definition.span)? {
            Node::Function(function) => ast.function_span(&ast[function]),
            Node::Variable(variable) => ast[variable].specifiers.span.to(ast[variable].span),
            Node::Struct(id) => ast[id].span,
            Node::TypeParameter(generic) => return Some(format!("A type parameter of `{}`.", self.slice(generic))),
            Node::Other(span) => span,
        };
        Some(comment_on(sources.file_of(declaration), declaration))
    }

    /// Like `describe`, but a struct is the function that builds it.
    pub(super) fn describe_callee(&self, target: Target) -> Option<Description> {
        match target {
            Target::Defined(&Definition { kind: DefinitionKind::Type, ty: ty @ Type::Struct(id), span, .. })
                if !self.analysis.program().types.is_container(ty) && !self.is_built_in(span) =>
            {
                let comment = self.describe(target).comment;
                Some(Description { comment, ..Description::callable(self.slice(span), self.fields(id), ", ") })
            }
            Target::Defined(Definition { kind: DefinitionKind::Function(_), .. }) | Target::Builtin(_) => {
                Some(self.describe(target))
            }
            Target::Defined(definition) => self.function_parameter(definition.span),
            Target::BuiltinType(_) | Target::Null => None,
        }
    }

    fn declaration(&self, definition: &Definition) -> Description {
        let (ast, name) = (self.analysis.ast(), self.slice(definition.span));
        Description::of(match (definition.kind, self.names.nodes.get(&definition.span)) {
            (DefinitionKind::Function(id), Some(&Node::Function(written))) => return self.function(id, &ast[written]),
            (DefinitionKind::Enumerator(value), _) => format!("{name} = {}", self.value(value, definition.ty)),
            (_, Some(Node::TypeParameter(_))) => name.into(),
            (_, Some(&Node::Struct(id))) => {
                self.type_with_members(&self.with_type_parameters(name, &ast[id].type_parameters), definition.ty)
            }
            (DefinitionKind::Type, Some(Node::Variable(_))) if self.kind(definition) == Kind::Alias => {
                format!("typedef {}", self.variable(definition.span, definition.ty))
            }
            (DefinitionKind::Type, _) => self.type_with_members(name, definition.ty),
            (DefinitionKind::Global(global), _) => {
                let value = self.scalar_constant(global).map(|value| format!(" = {value}"));
                self.variable(definition.span, definition.ty) + &value.unwrap_or_default()
            }
            _ => self.variable(definition.span, definition.ty),
        })
    }

    fn function(&self, id: FunctionId, written: &ast::Function) -> Description {
        let (ast, program) = (self.analysis.ast(), self.analysis.program());
        let parameters = written.parameters.iter().take(program.written_parameters(id).len());
        let parameters = parameters.map(|&parameter| one_line(self.slice(ast[parameter].span)));
        if self.analysis.sources().file_of(written.header).syntax == Syntax::Kaleidoscope {
            let head = self.slice(written.header).split('(').next().unwrap_or_default();
            let gap = if head.ends_with(' ') { " " } else { "" };
            return Description::callable(&(one_line(head) + gap), parameters, " ");
        }
        let result = self.base_type(&written.specifiers, program[id].signature.result);
        let head = format!("{result} {}", self.with_type_parameters(&program[id].name, &written.type_parameters));
        Description::callable(&head, parameters.chain(written.is_variadic.then(|| "...".into())), ", ")
    }

    fn with_type_parameters(&self, name: &str, parameters: &[ast::Name]) -> String {
        let names: Vec<_> = parameters.iter().map(|parameter| self.slice(parameter.span)).collect();
        if names.is_empty() { name.into() } else { format!("{name}<{}>", names.join(", ")) }
    }

    /// A parameter such as `double f(double)`.
    fn function_parameter(&self, name: Span) -> Option<Description> {
        let ast = self.analysis.ast();
        let &Node::Variable(id) = self.names.nodes.get(&name)? else { return None };
        let ast::TypeName::Function(ty) = ast[id].specifiers.ty else { return None };
        let head = format!("{} {}", self.written_type(&ast[ty].result), self.slice(name));
        let parameters = ast[ty].parameters.iter().map(|&parameter| one_line(self.slice(ast[parameter].span)));
        Some(Description::callable(&head, parameters, ", "))
    }

    fn written_type(&self, written: &ast::Specifiers) -> String {
        let is_of_type = |word: &&str| !matches!(*word, "static" | "extern" | "typedef" | "inline" | "register");
        self.slice(written.span).split_whitespace().filter(is_of_type).collect::<Vec<_>>().join(" ")
    }

    /// The type before a name. In a generic it is as written, since each instance has its own.
    fn base_type(&self, written: &ast::Specifiers, ty: Type) -> String {
        let types = &self.analysis.program().types;
        match types.innermost(ty) {
            base if base == Type::Error || self.names.is_in_generic(written.span) => self.written_type(written),
            base if written.is_const => format!("const {}", types.name(base)),
            base => types.name(base),
        }
    }

    /// A variable, parameter or field, with each length that is known filled in.
    fn variable(&self, name: Span, ty: Type) -> String {
        let (ast, types) = (self.analysis.ast(), &self.analysis.program().types);
        let Some(&Node::Variable(id)) = self.names.nodes.get(&name) else { return self.slice(name).into() };
        if let Some(function) = self.function_parameter(name) {
            return function.code;
        }
        let written = &ast[id];
        let base = self.base_type(&written.specifiers, ty);
        let mut known = types.dimensions(ty).map(|array| array.length);
        let lengths = written.dimensions.iter().map(|length| match known.next().flatten() {
            Some(length) => format!("[{length}]"),
            None => format!("[{}]", length.map_or(String::new(), |length| one_line(self.slice(ast[length].span)))),
        });
        let mut lengths: String = lengths.collect();
        // `auto& row` has dimensions that are not written.
        lengths.extend(known.map(|length| format!("[{}]", length.map_or(String::new(), |it| it.to_string()))));
        let reference = if written.is_reference { "&" } else { "" };
        let gap = if base.ends_with('*') { "" } else { " " };
        format!("{base}{reference}{gap}{}{lengths}", self.slice(name))
    }

    fn fields(&self, id: StructId) -> impl Iterator<Item = String> {
        self.analysis.program().types[id].fields.iter().map(|field| self.variable(field.span, field.ty))
    }

    fn type_with_members(&self, name: &str, ty: Type) -> String {
        let (keyword, mut members): (_, Vec<_>) = match ty {
            Type::Struct(id) if self.is_built_in(self.analysis.program().types[id].span) => return name.into(),
            Type::Struct(id) => ("struct", self.fields(id).collect()),
            Type::Enum(id, _) => {
                let enumerators = self.analysis.program().types[id].enumerators.iter();
                ("enum", enumerators.map(|it| format!("{} = {},", it.name, it.value)).collect())
            }
            _ => return format!("struct {name}"),
        };
        if members.len() > MOST_MEMBERS_SHOWN {
            members.splice(MOST_MEMBERS_SHOWN.., ["...".into()]);
        }
        format!("{keyword} {name} {{\n    {}\n}}", members.join("\n    "))
    }

    fn scalar_constant(&self, global: GlobalId) -> Option<String> {
        let global = &self.analysis.program()[global];
        let Contents::Constant(data) = &global.contents else { return None };
        match (global.ty, data.first()) {
            (ty, _) if ty.is_aggregate() => None,
            (ty, Some(datum)) => Some(self.value(datum.value, ty)),
            (Type::String, None) => Some("\"\"".into()),
            (ty, None) => Some(self.value(Constant::zero(ty.number()?), ty)),
        }
    }

    /// A constant as a program would write it.
    pub(super) fn value(&self, value: Constant, ty: Type) -> String {
        match (value, ty.number()) {
            (Constant::Text(text), _) => format!("{:?}", String::from_utf8_lossy(&self.analysis.program()[text])),
            (Constant::Floating(value), Some(Number::Float)) => format!("{:?}", value as f32),
            (Constant::Floating(value), _) => format!("{value:?}"),
            (Constant::Integer(_), Some(Number::Bool)) => value.is_true().to_string(),
            (Constant::Integer(code), Some(Number::Char)) => format!("'{}'", (code as u8).escape_ascii()),
            (Constant::Integer(_), number) => value.integer(number.unwrap_or(Number::Long)).to_string(),
        }
    }
}

pub(super) fn one_line(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}
