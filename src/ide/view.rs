//! One file, checked with all that it imports, and what the name at a cursor means there.

use std::ops::Range;

use super::lexemes::{Class, Lexemes};
use super::names::{self, Names};
use super::{Kind, Place};
use crate::analysis::Analysis;
use crate::check::{self, Builtin, Definition, DefinitionKind, Purpose};
use crate::load::{FileReader, Input};
use crate::source::{SourceFile, Span, Syntax};
use crate::syntax::ast;
use crate::typed::{FunctionId, Type};

pub struct View {
    pub analysis: Analysis,
    pub(super) lexemes: Lexemes,
    pub(super) names: Names,
    /// The text that a repair put in, which the editor does not have.
    pub(super) inserted: Span,
}

/// What a name refers to.
#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    Defined(&'a Definition),
    Builtin(Builtin),
}

impl View {
    pub(super) fn new(input: Input, reader: &dyn FileReader) -> Self {
        let options = check::Options { purpose: Purpose::Edit, ..Default::default() };
        let analysis = Analysis::of(vec![input], reader, options);
        let file = &analysis.sources()[analysis.files[0].id];
        let lexemes = Lexemes::of(file);
        Self { names: Names::new(&analysis, file, &lexemes), lexemes, analysis, inserted: Span::default() }
    }

    pub(super) fn file(&self) -> &SourceFile {
        &self.analysis.sources()[self.analysis.files[0].id]
    }

    /// From an offset in the file to one in the program.
    pub(super) fn cursor(&self, offset: usize) -> u32 {
        self.file().span_of(0..offset.min(self.file().text.len())).end
    }

    pub(super) fn is_in_file(&self, span: Span) -> bool {
        self.file().span().touches(span.start)
    }

    pub(super) fn is_built_in(&self, span: Span) -> bool {
        self.analysis.sources().is_built_in(span)
    }

    pub(super) fn slice(&self, span: Span) -> &str {
        self.analysis.sources().slice(span)
    }

    pub(super) fn spelling(&self, lexeme: usize) -> &str {
        self.file().slice(self.lexemes.code[lexeme].span)
    }

    pub(super) fn spelling_before(&self, lexeme: usize) -> &str {
        lexeme.checked_sub(1).map_or("", |previous| self.spelling(previous))
    }

    /// Where a span is in its file, as the editor has it.
    pub(super) fn range(&self, span: Span) -> Range<usize> {
        let range = self.analysis.sources().file_of(span).range_of(span);
        let is_moved = self.is_in_file(span) && span.start >= self.inserted.end;
        let shift = if is_moved { (self.inserted.end - self.inserted.start) as usize } else { 0 };
        range.start - shift..range.end - shift
    }

    /// `None` in the prelude, which is no file that an editor could open.
    pub(super) fn place(&self, span: Span) -> Option<Place> {
        let path = self.analysis.sources().file_of(span).path.clone();
        (!self.is_built_in(span)).then(|| Place { path, range: self.range(span) })
    }

    /// The name at a cursor, and what it refers to.
    pub(super) fn target_at(&self, offset: usize) -> Option<(Span, Target<'_>)> {
        let cursor = self.cursor(offset);
        if let Some(mention) = self.names.mention_at(cursor) {
            return Some((mention.span, Target::Defined(self.names.resolve(mention.span)?)));
        }
        let word = self.lexemes.word_at(cursor)?;
        Some((self.lexemes.code[word].span, Target::Builtin(self.builtin(word)?)))
    }

    pub(super) fn definition_at(&self, offset: usize) -> Option<&Definition> {
        self.names.resolve(self.names.mention_at(self.cursor(offset))?.span)
    }

    /// What a lexeme refers to. If the checker never reached it, this is a guess from its spelling.
    pub(super) fn target_of(&self, lexeme: usize) -> Option<Target<'_>> {
        let name = self.lexemes.code.get(lexeme).filter(|lexeme| lexeme.class == Class::Name)?.span;
        let namesakes = self.names.definitions.iter().filter(|it| self.slice(it.span) == self.slice(name));
        let guess = || names::best_guess(namesakes, self.file(), &self.lexemes, lexeme);
        self.names.resolve(name).or_else(guess).map(Target::Defined).or(self.builtin(lexeme).map(Target::Builtin))
    }

    /// The built-in function that a lexeme names, unless the program declares that name.
    pub(super) fn builtin(&self, lexeme: usize) -> Option<Builtin> {
        let can_be = self.file().syntax == Syntax::Toy && self.lexemes.class_before(lexeme) != Some(Class::Dot);
        Builtin::ALL.into_iter().find(|builtin| can_be && builtin.name() == self.spelling(lexeme))
    }

    pub(super) fn kind(&self, definition: &Definition) -> Kind {
        match (definition.kind, definition.ty) {
            (DefinitionKind::Global(global), _) if self.analysis.program()[global].is_const => Kind::Constant,
            (DefinitionKind::Local | DefinitionKind::Global(_), _) => Kind::Variable,
            (DefinitionKind::Parameter, _) => Kind::Parameter,
            (DefinitionKind::Enumerator(_), _) => Kind::Enumerator,
            (DefinitionKind::Function(_), _) => Kind::Function,
            (DefinitionKind::Type, Type::Enum(..)) => Kind::Enum,
            (DefinitionKind::Type, _) => Kind::Struct,
            (DefinitionKind::Field(_), _) => Kind::Field,
        }
    }

    /// Where the name at a cursor is defined. For a built-in, that is the program's own declaration of it.
    pub fn definition(&self, offset: usize) -> Option<Place> {
        let definition = self.definition_at(offset)?.span;
        let mut declarations = self.names.mentions_of(definition).filter(|name| self.names.nodes.contains_key(name));
        self.place(definition).or_else(|| declarations.find_map(|name| self.place(name)))
    }

    /// Where the struct or enum of the name at a cursor is defined.
    pub fn type_definition(&self, offset: usize) -> Option<Place> {
        let (definition, types) = (self.definition_at(offset)?, &self.analysis.program().types);
        match types.innermost(definition.ty) {
            Type::Struct(id) => self.place(types[id].span),
            Type::Enum(id, _) => self.place(types[id].span),
            _ => {
                let mut enums = types.enums.values();
                self.place(enums.find(|it| it.enumerators.iter().any(|it| it.span == definition.span))?.span)
            }
        }
    }

    /// The innermost function with a body that a cursor is in.
    pub(super) fn function_around(&self, cursor: u32) -> Option<&ast::Function> {
        let ast = self.analysis.ast();
        let defined = ast.functions.values().filter(|function| function.body.is_some());
        defined.filter(|function| names::function_span(ast, function).touches(cursor)).max_by_key(|it| it.header.start)
    }

    pub fn function_at(&self, offset: usize) -> Option<FunctionId> {
        let name = self.function_around(self.cursor(offset))?.name.span;
        if let DefinitionKind::Function(function) = self.names.resolve(name)?.kind { Some(function) } else { None }
    }
}
