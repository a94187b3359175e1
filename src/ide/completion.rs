//! What could be written at a cursor.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::lexemes::{Bracket, Class};
use super::names::{is_visible, nearness};
use super::view::Target;
use super::{Description, Kind, View};
use crate::check::{Builtin, Definition, DefinitionKind};
use crate::source::Syntax;
use crate::stack::with_room;
use crate::syntax::vocabulary::{SOFT_KEYWORDS, keywords};
use crate::typed::{Field, Type};

pub struct Completion {
    pub name: String,
    pub kind: Kind,
    pub description: Option<Description>,
}

impl View {
    /// The nearest first. The editor narrows them down by what has been typed.
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        let cursor = self.cursor(offset);
        let word = self.lexemes.word_at(cursor).unwrap_or(self.lexemes.count_before(cursor));
        if self.is_in_prose_or_number(cursor) {
            Vec::new()
        } else if self.lexemes.class_before(word) == Some(Class::Dot) {
            let fields = self.fields_after(word - 1).iter().filter_map(|field| self.names.resolve(field.span));
            fields.map(|field| self.completion(field)).collect()
        } else {
            self.words_in_scope(cursor)
        }
    }

    fn is_in_prose_or_number(&self, cursor: u32) -> bool {
        let mut around = self.lexemes.comments.iter().chain(&self.lexemes.code);
        around.any(|lexeme| {
            let is_inside = lexeme.span.start < cursor && cursor <= lexeme.span.end;
            let is_past = || cursor == lexeme.span.end && self.slice(lexeme.span).ends_with("*/");
            is_inside && matches!(lexeme.class, Class::Comment | Class::Text | Class::Number) && !is_past()
        })
    }

    fn completion(&self, definition: &Definition) -> Completion {
        let description = Some(self.describe(Target::Defined(definition)));
        Completion { name: self.slice(definition.span).into(), kind: self.kind(definition), description }
    }

    fn words_in_scope(&self, cursor: u32) -> Vec<Completion> {
        let is_toy = self.file().syntax == Syntax::Toy;
        let builtins = Builtin::ALL.into_iter().filter(|_| is_toy).map(|builtin| {
            let description = Some(self.describe(Target::Builtin(builtin)));
            Completion { name: builtin.name().into(), kind: Kind::Function, description }
        });
        let keywords = keywords(self.file().syntax).chain(SOFT_KEYWORDS.into_iter().filter(|_| is_toy));
        let keywords = keywords.map(|word| Completion { name: word.into(), kind: Kind::Keyword, description: None });
        let defined = self.usable_definitions(cursor).into_iter().map(|definition| self.completion(definition));
        // In Kaleidoscope a variable does not hide a function.
        let mut seen = FxHashSet::default();
        let is_new = |it: &Completion| seen.insert((it.name.clone(), !is_toy && it.kind == Kind::Function));
        defined.chain(builtins).chain(keywords).filter(is_new).collect()
    }

    fn usable_definitions(&self, cursor: u32) -> Vec<&Definition> {
        let function_start = self.function_around(cursor).map_or(0, |function| function.header.start);
        let is_usable = |definition: &&Definition| {
            let is_variable = matches!(definition.kind, DefinitionKind::Local | DefinitionKind::Parameter);
            let is_outer_variable = is_variable && definition.span.start < function_start;
            let is_being_written = definition.span.touches(cursor) || self.inserted.touches(definition.span.start);
            !is_outer_variable && !is_being_written && !self.is_operator(definition)
        };
        let visible = self.names.definitions.iter().filter(|definition| is_visible(definition, cursor));
        let mut usable: Vec<_> = visible.filter(is_usable).collect();
        usable.sort_by_key(|definition| Reverse(nearness(definition, self.file())));
        usable
    }

    pub(super) fn is_operator(&self, definition: &Definition) -> bool {
        !self.slice(definition.span).ends_with(|letter: char| letter.is_alphanumeric() || letter == '_')
    }

    /// The fields that can follow a `.`, in an expression or as a designator.
    fn fields_after(&self, dot: usize) -> &[Field] {
        let ty = with_room(|| match self.lexemes.class_before(dot)? {
            Class::Open(Bracket::Curly) | Class::Comma => self.initialized_type(dot),
            _ => self.type_ending_at(dot - 1),
        });
        if let Some(Type::Struct(id)) = ty { &self.analysis.program().types[id].fields } else { &[] }
    }

    /// The type of an expression like `shapes[i].corner`, read backwards, since its statement may not parse.
    fn type_ending_at(&self, last: usize) -> Option<Type> {
        let lexeme = self.lexemes.code[last];
        let before_bracket = lexeme.partner.and_then(|open| open.checked_sub(1));
        with_room(|| match lexeme.class {
            Class::Name if self.lexemes.class_before(last) == Some(Class::Dot) => {
                Some(self.fields_after(last - 1).iter().find(|field| *field.name == *self.spelling(last))?.ty)
            }
            Class::Name => match self.target_of(last)? {
                Target::Defined(definition) => Some(definition.ty),
                Target::Builtin(_) => None,
            },
            Class::Close(Bracket::Square) => {
                Some(self.analysis.program().types.as_array(self.type_ending_at(before_bracket?)?)?.element)
            }
            Class::Close(Bracket::Round) => {
                let callee = before_bracket.filter(|&before| self.lexemes.class(before) == Some(Class::Name));
                self.type_ending_at(callee.unwrap_or(last.checked_sub(1)?))
            }
            _ => None,
        })
    }

    /// The struct that the braces around a lexeme fill: `Point` in `Point corners[2] = {{`.
    fn initialized_type(&self, inside: usize) -> Option<Type> {
        let is_first_brace = |index, class| class == Class::Open(Bracket::Curly) && self.spelling_before(index) == "=";
        let mut outwards = self.lexemes.outwards(inside);
        outwards.find(|&(index, lexeme)| is_first_brace(index, lexeme.class))?;
        let (name, _) = outwards.find(|(_, lexeme)| lexeme.class == Class::Name)?;
        let has_type_before = self.lexemes.class_before(name) == Some(Class::Name);
        let ty = self.type_ending_at(if has_type_before { name - 1 } else { name })?;
        Some(self.analysis.program().types.innermost(ty))
    }
}
