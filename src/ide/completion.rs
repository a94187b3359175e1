//! What could be written at a cursor.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::lexemes::Class;
use super::names::{is_visible, nearness};
use super::view::Target;
use super::{Description, Kind, View};
use crate::check::{Builtin, Definition};
use crate::source::Syntax;
use crate::syntax::vocabulary::{SOFT_KEYWORDS, keywords};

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
        let keywords =
            keywords(self.file().syntax).chain(SOFT_KEYWORDS.into_iter().chain(["list", "auto"]).filter(|_| is_toy));
        let keywords = keywords.map(|word| Completion { name: word.into(), kind: Kind::Keyword, description: None });
        let defined = self.usable_definitions(cursor).into_iter().map(|definition| self.completion(definition));
        // In Kaleidoscope a variable does not hide a function.
        let mut seen = FxHashSet::default();
        let is_new = |it: &Completion| seen.insert((it.name.clone(), !is_toy && it.kind == Kind::Function));
        defined.chain(builtins).chain(keywords).filter(is_new).collect()
    }

    fn usable_definitions(&self, cursor: u32) -> Vec<&Definition> {
        let is_usable = |definition: &&Definition| {
            let is_being_written = definition.span.touches(cursor) || self.inserted.touches(definition.span.start);
            !is_being_written && !self.is_operator(definition)
        };
        let visible = self.names.definitions.iter().filter(|definition| is_visible(definition, cursor));
        let mut usable: Vec<_> = visible.filter(is_usable).collect();
        usable.sort_by_key(|definition| Reverse(nearness(definition, self.file(), self.analysis.sources())));
        usable
    }

    pub(super) fn is_operator(&self, definition: &Definition) -> bool {
        !self.slice(definition.span).ends_with(|letter: char| letter.is_alphanumeric() || letter == '_')
    }
}
