//! One file, checked with all that it imports, and what the name at a cursor means there.

use std::ops::Range;

use super::glossary::BuiltinType;
use super::lexemes::{Class, Lexemes};
use super::names::{self, Names, Node};
use super::{Kind, Place};
use crate::analysis::Analysis;
use crate::check::{Builtin, Definition, DefinitionKind};
use crate::source::{SourceFile, Span, Syntax};
use crate::syntax::ast::{self, StmtKind};
use crate::syntax::vocabulary::{Role, role};
use crate::typed::{EnumId, Type};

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
    BuiltinType(BuiltinType),
    Null,
}

impl View {
    pub(super) fn new(analysis: Analysis) -> Self {
        let file = &analysis.sources()[analysis.files[0].id];
        let lexemes = Lexemes::of(file);
        let names = Names::new(&analysis, file, &lexemes);
        let mut view = Self { names, lexemes, analysis, inserted: Span::default() };
        view.names.add_uses(view.field_uses_in_generics());
        view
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

    /// Whether another lexeme is before this one on its line.
    pub(super) fn follows_on_its_line(&self, lexeme: usize) -> bool {
        lexeme > 0 && self.is_on_line_of(lexeme - 1, self.lexemes.code[lexeme].span.start)
    }

    /// Whether no line ends between a lexeme and a later offset.
    pub(super) fn is_on_line_of(&self, lexeme: usize, offset: u32) -> bool {
        !self.file().slice(Span::new(self.lexemes.code[lexeme].span.start, offset)).contains('\n')
    }

    /// Where a span is in its file, as the editor has it.
    pub(super) fn range(&self, span: Span) -> Range<usize> {
        let range = self.analysis.sources().file_of(span).range_of(span);
        let is_moved = self.is_in_file(span) && span.start >= self.inserted.end;
        let shift = if is_moved { (self.inserted.end - self.inserted.start) as usize } else { 0 };
        range.start - shift..range.end - shift
    }

    /// `None` in the prelude and the library, which are not the user's to search or change.
    pub(super) fn place(&self, span: Span) -> Option<Place> {
        let path = self.analysis.sources().file_of(span).path.clone();
        (!self.is_built_in(span)).then(|| Place { path, range: self.range(span) })
    }

    /// The name at a cursor, and what it refers to.
    pub(super) fn target_at(&self, offset: usize) -> Option<(Span, Target<'_>)> {
        let cursor = self.cursor(offset);
        if let Some(mention) = self.names.mention_at(cursor)
            && let Some(definition) = self.names.resolve(mention.span)
        {
            return Some((mention.span, Target::Defined(definition)));
        }
        let word = self.lexemes.word_at(cursor)?;
        Some((self.lexemes.code[word].span, self.undeclared_target(word)?))
    }

    pub(super) fn definition_at(&self, offset: usize) -> Option<&Definition> {
        self.names.resolve(self.names.mention_at(self.cursor(offset))?.span)
    }

    /// What a lexeme refers to. If the checker never reached it, this is a guess from its spelling.
    pub(super) fn target_of(&self, lexeme: usize) -> Option<Target<'_>> {
        let name = self.lexemes.code.get(lexeme).filter(|lexeme| lexeme.class == Class::Name)?.span;
        let namesakes = self.names.definitions.iter().filter(|it| self.slice(it.span) == self.slice(name));
        let guess = || names::best_guess(namesakes, self.analysis.sources(), self.file(), &self.lexemes, lexeme);
        self.names.resolve(name).or_else(guess).map(Target::Defined).or_else(|| self.undeclared_target(lexeme))
    }

    /// The built-in that a lexeme names, unless the program declares that name.
    pub(super) fn undeclared_target(&self, lexeme: usize) -> Option<Target<'_>> {
        if self.file().syntax != Syntax::Toy || self.lexemes.class_before(lexeme) == Some(Class::Dot) {
            return None;
        }
        if self.spelling(lexeme) == "NULL" {
            return Some(Target::Null);
        }
        let is_type_keyword = |&index: &usize| role(Syntax::Toy, self.spelling(index)) == Some(Role::Type);
        let mut words = vec![self.spelling(lexeme)];
        if is_type_keyword(&lexeme) {
            // No type has more words than `unsigned long long int`.
            let before = (0..lexeme).rev().take(3).take_while(is_type_keyword);
            let after = (lexeme + 1..self.lexemes.code.len()).take(3).take_while(is_type_keyword);
            words.extend(before.chain(after).map(|index| self.spelling(index)));
        }
        let function = || Builtin::ALL.iter().copied().find(|builtin| builtin.name() == words[0]);
        BuiltinType::of(&words).map(Target::BuiltinType).or_else(|| function().map(Target::Builtin))
    }

    pub(super) fn kind(&self, definition: &Definition) -> Kind {
        match (definition.kind, definition.ty) {
            (DefinitionKind::Global(global), _) if self.analysis.program()[global].is_const => Kind::Constant,
            (DefinitionKind::Local | DefinitionKind::Global(_), _) => Kind::Variable,
            (DefinitionKind::Parameter, _) => Kind::Parameter,
            (DefinitionKind::Enumerator(_), _) => Kind::Enumerator,
            (DefinitionKind::Function(_), _) => Kind::Function,
            _ if matches!(self.names.nodes.get(&definition.span), Some(Node::TypeParameter(_))) => Kind::TypeParameter,
            (DefinitionKind::Type, Type::Enum(..)) => Kind::Enum,
            (DefinitionKind::Type, Type::Struct(_)) => Kind::Struct,
            (DefinitionKind::Type, _) => Kind::Alias,
            (DefinitionKind::Field, _) => Kind::Field,
        }
    }

    /// Where the name at a cursor is defined, or the file that the `import` there names.
    /// For a name from the prelude, that is the program's own declaration of it.
    pub fn definition(&self, offset: usize) -> Option<Place> {
        let Some(&Definition { span, .. }) = self.definition_at(offset) else { return self.imported_file(offset) };
        if !self.analysis.sources().is_in_prelude(span) {
            return Some(Place { path: self.analysis.sources().file_of(span).path.clone(), range: self.range(span) });
        }
        let mut declarations = self.names.mentions_of(span).filter(|name| self.names.nodes.contains_key(name));
        declarations.find_map(|name| self.place(name))
    }

    fn imported_file(&self, offset: usize) -> Option<Place> {
        let mut statements = self.analysis.files[0].statements.iter().map(|&it| &self.analysis.ast()[it]);
        let path = statements.find_map(|stmt| match &stmt.kind {
            StmtKind::Import(path) if stmt.span.touches(self.cursor(offset)) => Some(path),
            _ => None,
        })?;
        Some(Place { path: self.file().path.parent()?.join(&**path), range: 0..0 })
    }

    /// Where the struct or enum of the name at a cursor is defined, or that of its elements.
    pub fn type_definition(&self, offset: usize) -> Option<Place> {
        let (definition, types) = (self.definition_at(offset)?, &self.analysis.program().types);
        let written = || self.type_ending_at(self.lexemes.word_at(self.cursor(offset))?);
        match self.innermost_element(definition.ty).filter(|&ty| ty != Type::Error).or_else(written)? {
            Type::Struct(id) => self.place(types[id].span),
            Type::Enum(id, _) => self.place(types[id].span),
            _ => self.place(types[self.enum_of(definition)?].span),
        }
    }

    /// The enum that declares an enumerator, whose own type is an integer's.
    pub(super) fn enum_of(&self, enumerator: &Definition) -> Option<EnumId> {
        let mut enums = self.analysis.program().types.enums.iter();
        Some(enums.find(|(_, it)| it.enumerators.iter().any(|it| it.span == enumerator.span))?.0)
    }

    /// The innermost function with a body that a cursor is in.
    pub(super) fn function_around(&self, cursor: u32) -> Option<&ast::Function> {
        let ast = self.analysis.ast();
        let defined = ast.functions.values().filter(|function| function.body.is_some());
        defined.filter(|function| ast.function_span(function).touches(cursor)).max_by_key(|it| it.header.start)
    }

    /// Where the program starts: its `main`, or else its first top-level statement.
    pub fn entry(&self) -> Option<Range<usize>> {
        let ast = self.analysis.ast();
        let mut statements = self.analysis.files[0].statements.iter().map(|&statement| &ast[statement]);
        let main = statements.clone().find_map(|stmt| match stmt.kind {
            StmtKind::Function(id) if self.slice(ast[id].name.span) == "main" => Some(ast[id].name.span),
            _ => None,
        });
        let runs = |stmt: &&ast::Stmt| {
            !matches!(
                stmt.kind,
                StmtKind::Function(_) | StmtKind::Declaration(_) | StmtKind::Import(_) | StmtKind::Empty
            )
        };
        Some(self.range(main.or_else(|| Some(statements.find(runs)?.span.before()))?))
    }

    /// The name of the function to compile for a cursor, and where it is. A generic has no code of its own.
    pub fn function_at(&self, offset: usize) -> Option<(&str, Range<usize>)> {
        let name = self.function_around(self.cursor(offset))?.name.span;
        (!self.names.is_in_generic(name)).then(|| (self.slice(name), self.range(name)))
    }
}
