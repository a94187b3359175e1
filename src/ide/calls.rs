//! The signature of the call at a cursor, and hints of what the text leaves unsaid.

use std::ops::Range;

use super::lexemes::{Bracket, Class};
use super::view::Target;
use super::{Description, View};
use crate::check::{Definition, DefinitionKind};
use crate::source::Span;
use crate::syntax::ast::{self, ExprId, ExprKind};
use crate::typed::Type;

pub struct Call {
    /// Several, if the library has functions of that name for different numbers of arguments.
    pub signatures: Vec<Description>,
    /// The first that has a parameter for the cursor's argument.
    pub active: usize,
    /// The parameter that the cursor is at.
    pub parameter: usize,
}

pub struct Hint {
    pub offset: usize,
    pub text: String,
    pub kind: HintKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    /// Before an argument.
    Parameter,
    /// Inside the `[]` of an array that its initialiser sizes.
    Length,
    /// After an enumerator.
    Value,
    /// After the name of an `auto` variable.
    Type,
}

impl View {
    /// The innermost call whose parentheses a cursor is in.
    pub fn call_at(&self, offset: usize) -> Option<Call> {
        let (name, commas) = self.call_around(self.lexemes.count_before(self.cursor(offset)))?;
        let overloads = self.overloads(self.callee(name)?);
        let signatures: Vec<_> = overloads.iter().map(|&it| self.describe_callee(it)).collect::<Option<_>>()?;
        let active = signatures.iter().position(|it| commas < it.parameters.len()).unwrap_or(signatures.len() - 1);
        let Description { code, parameters, .. } = &signatures[active];
        let last = if code.ends_with("...)") { parameters.len() - 1 } else { usize::MAX };
        Some(Call { signatures, active, parameter: commas.min(last) })
    }

    /// The name before the innermost `(` of a call that a lexeme is in, and how many arguments come before it.
    pub(super) fn call_around(&self, inside: usize) -> Option<(usize, usize)> {
        let mut commas = 0;
        for (index, lexeme) in self.lexemes.outwards(inside) {
            match lexeme.class {
                Class::Comma => commas += 1,
                Class::Open(Bracket::Round) if self.lexemes.class_before(index) == Some(Class::Name) => {
                    return Some((index - 1, commas));
                }
                // Braces can be an argument.
                Class::Open(Bracket::Curly) if !matches!(self.spelling_before(index), "(" | ",") => break,
                Class::Semicolon => break,
                Class::Open(_) => commas = 0,
                _ => {}
            }
        }
        None
    }

    /// What a name before a `(` calls, unless it is being declared.
    pub(super) fn callee(&self, name: usize) -> Option<Target<'_>> {
        self.target_of(name).filter(|_| !self.names.nodes.contains_key(&self.lexemes.code[name].span))
    }

    fn overloads<'a>(&'a self, callee: Target<'a>) -> Vec<Target<'a>> {
        let is_library_function = |it: &Definition| {
            matches!(it.kind, DefinitionKind::Function(_)) && self.analysis.sources().file_of(it.span).is_library
        };
        match callee {
            Target::Defined(called) if is_library_function(called) => {
                let namesakes =
                    self.names.definitions.iter().filter(|it| self.slice(it.span) == self.slice(called.span));
                namesakes.filter(|it| is_library_function(it)).map(Target::Defined).collect()
            }
            _ => vec![callee],
        }
    }

    /// The hints for part of the file, in order.
    pub fn hints(&self, range: Range<usize>) -> Vec<Hint> {
        let (ast, wanted) = (self.analysis.ast(), Span::new(self.cursor(range.start), self.cursor(range.end)));
        let arguments = ast.exprs.values().flat_map(|expr| match &expr.kind {
            ExprKind::Call(callee, arguments) if self.is_in_file(expr.span) => self.argument_hints(*callee, arguments),
            _ => Vec::new(),
        });
        let lengths = ast.variables.values().filter_map(|variable| self.length_hint(variable));
        let values = ast.enums.values().flat_map(|it| &it.enumerators).filter_map(|it| self.value_hint(it));
        let types = ast.variables.values().filter_map(|variable| self.type_hint(variable));
        let all = arguments.chain(lengths).chain(values).chain(types).filter(|(at, ..)| wanted.touches(at.start));
        let mut hints: Vec<_> = all.map(|(at, text, kind)| Hint { offset: self.range(at).start, text, kind }).collect();
        hints.sort_by_key(|hint| hint.offset);
        hints
    }

    fn argument_hints(&self, callee: ExprId, arguments: &[ExprId]) -> Vec<(Span, String, HintKind)> {
        let ast = self.analysis.ast();
        let names = self.parameter_names(ast[callee].span).unwrap_or_default();
        let hints = arguments.iter().zip(names).filter_map(|(&argument, name)| {
            let (argument, name) = (ast[argument].span, self.slice(name));
            let says_it_already = self.slice(argument).rsplit('.').next() == Some(name);
            (!says_it_already).then(|| (argument.before(), format!("{name}:"), HintKind::Parameter))
        });
        hints.collect()
    }

    /// Built-ins have none worth showing: everyone knows what `sqrt` takes.
    fn parameter_names(&self, callee: Span) -> Option<Vec<Span>> {
        let program = self.analysis.program();
        let callee = self.names.resolve(callee).filter(|callee| !self.is_built_in(callee.span))?;
        match (callee.kind, callee.ty) {
            (DefinitionKind::Function(function), _) => {
                let spans = program[function].signature.parameters.iter().map(|parameter| parameter.span);
                Some(spans.take_while(|span| self.names.nodes.contains_key(span)).collect())
            }
            (DefinitionKind::Type, Type::Struct(id)) => {
                Some(program.types[id].fields.iter().map(|it| it.span).collect())
            }
            _ => None,
        }
    }

    fn length_hint(&self, variable: &ast::Variable) -> Option<(Span, String, HintKind)> {
        let name = variable.name.filter(|_| variable.dimensions.first() == Some(&None))?.span;
        let length = self.analysis.program().types.as_array(self.names.resolve(name)?.ty)?.length?;
        let bracket = self.lexemes.code.get(self.lexemes.count_before(name.end)).filter(|_| self.is_in_file(name))?;
        Some((bracket.span.after(), length.to_string(), HintKind::Length))
    }

    /// A generic's variables have none, as each instance has its own.
    fn type_hint(&self, variable: &ast::Variable) -> Option<(Span, String, HintKind)> {
        let name = variable.name.filter(|name| self.is_auto(variable) && !self.names.is_in_generic(name.span))?.span;
        let ty = Some(self.names.resolve(name)?.ty).filter(|&ty| ty != Type::Error)?;
        Some((name.after(), format!(": {}", self.analysis.program().types.name(ty)), HintKind::Type))
    }

    fn value_hint(&self, enumerator: &ast::Enumerator) -> Option<(Span, String, HintKind)> {
        let definition = self.names.resolve(enumerator.name.span).filter(|_| enumerator.value.is_none())?;
        let DefinitionKind::Enumerator(value) = definition.kind else { return None };
        Some((definition.span.after(), format!("= {}", self.value(value, definition.ty)), HintKind::Value))
    }
}
