//! The signature of the call at a cursor, and hints of what the text leaves unsaid.

use std::ops::Range;

use super::lexemes::{Bracket, Class};
use super::{Description, View};
use crate::check::DefinitionKind;
use crate::source::Span;
use crate::syntax::ast::{self, ExprId, ExprKind};
use crate::typed::Type;

pub struct Call {
    pub callee: Description,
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
}

impl View {
    /// The innermost call whose parentheses a cursor is in.
    pub fn call_at(&self, offset: usize) -> Option<Call> {
        let mut commas = 0;
        for (index, lexeme) in self.lexemes.outwards(self.lexemes.count_before(self.cursor(offset))) {
            match lexeme.class {
                Class::Comma => commas += 1,
                Class::Open(Bracket::Round) if self.lexemes.class_before(index) == Some(Class::Name) => {
                    return self.call(index - 1, commas);
                }
                Class::Open(Bracket::Curly) | Class::Semicolon => break,
                Class::Open(_) => commas = 0,
                _ => {}
            }
        }
        None
    }

    fn call(&self, name: usize, commas: usize) -> Option<Call> {
        let is_declaration = self.names.nodes.contains_key(&self.lexemes.code[name].span);
        let callee = self.describe_callee(self.target_of(name).filter(|_| !is_declaration)?)?;
        let last = if callee.code.ends_with("...)") { callee.parameters.len() - 1 } else { usize::MAX };
        Some(Call { callee, parameter: commas.min(last) })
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
        let all = arguments.chain(lengths).chain(values).filter(|(at, ..)| wanted.touches(at.start));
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

    fn value_hint(&self, enumerator: &ast::Enumerator) -> Option<(Span, String, HintKind)> {
        let definition = self.names.resolve(enumerator.name.span).filter(|_| enumerator.value.is_none())?;
        let DefinitionKind::Enumerator(value) = definition.kind else { return None };
        Some((definition.span.after(), format!("= {}", self.value(value, definition.ty)), HintKind::Value))
    }
}
