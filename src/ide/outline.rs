//! What a file declares, as a tree. It needs only the parser.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::describe::one_line;
use super::{Kind, Workspace};
use crate::diagnostic::Diagnostics;
use crate::load::Loader;
use crate::source::{SourceFile, Span};
use crate::stack::with_room;
use crate::syntax::Start;
use crate::syntax::ast::{self, Ast, Declarator, Name, StmtId, StmtKind, TypeName};

pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// A function's header.
    pub detail: Option<String>,
    pub whole: Range<usize>,
    pub name_range: Range<usize>,
    pub children: Vec<Symbol>,
}

impl Symbol {
    /// Each symbol of a tree, with the name of the one that holds it.
    pub fn flatten(tree: &[Symbol]) -> Vec<(&Symbol, Option<&str>)> {
        let mut all = Vec::new();
        let mut waiting: Vec<_> = tree.iter().rev().map(|symbol| (symbol, None)).collect();
        while let Some((symbol, parent)) = waiting.pop() {
            waiting.extend(symbol.children.iter().rev().map(|child| (child, Some(&*symbol.name))));
            all.push((symbol, parent));
        }
        all
    }

    /// Whether the name has the letters of a query in order, in either case.
    pub fn matches(&self, query: &str) -> bool {
        let mut letters = self.name.chars();
        query.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
    }
}

impl Workspace {
    pub fn outline(&self, path: &Path) -> Option<Vec<Symbol>> {
        let mut loader = Loader::default();
        let (file, statements) = loader.parse(self.input(path, self)?, Start::Program, &mut Diagnostics::default());
        let outliner = Outliner { ast: &loader.parser.ast, file: &loader.sources[file] };
        Some(outliner.statements(&statements, Some(Kind::Variable)))
    }

    pub fn outlines(&self) -> impl Iterator<Item = (PathBuf, Vec<Symbol>)> {
        self.files().into_iter().filter_map(|path| self.outline(&path).map(|outline| (path, outline)))
    }
}

struct Outliner<'a> {
    ast: &'a Ast,
    file: &'a SourceFile,
}

impl Outliner<'_> {
    /// `variables` is what a variable counts as here. A function's own are left out.
    fn statements(&self, statements: &[StmtId], variables: Option<Kind>) -> Vec<Symbol> {
        let symbols = statements.iter().flat_map(|&statement| match &self.ast[statement].kind {
            StmtKind::Function(function) => vec![self.function(&self.ast[*function])],
            StmtKind::Declaration(declaration) => self.declaration(declaration, variables),
            StmtKind::Block(statements) => self.statements(statements, None),
            _ => Vec::new(),
        });
        // The parser makes up a name where one is missing.
        with_room(|| symbols.filter(|symbol| !symbol.name_range.is_empty()).collect())
    }

    fn declaration(&self, declaration: &ast::Declaration, variables: Option<Kind>) -> Vec<Symbol> {
        let is_constant = declaration.specifiers.is_const && variables == Some(Kind::Variable);
        let kind = match declaration.specifiers.storage {
            Some(ast::Storage::Typedef) => Some(Kind::Alias),
            _ if is_constant => Some(Kind::Constant),
            _ => variables,
        };
        let declared = declaration.declarators.iter().filter_map(|&declarator| match declarator {
            Declarator::Prototype(function) => Some(self.function(&self.ast[function])),
            Declarator::Variable(id) => Some(self.symbol(self.ast[id].name?, kind?, self.ast[id].span)),
        });
        self.defined_type(declaration.specifiers.ty).into_iter().chain(declared).collect()
    }

    /// A type with no name leaves only its members.
    fn defined_type(&self, ty: TypeName) -> Vec<Symbol> {
        let ast = self.ast;
        let (name, kind, span, children) = match ty {
            TypeName::Struct(id) => {
                (ast[id].name, Kind::Struct, ast[id].span, self.statements(&ast[id].fields, Some(Kind::Field)))
            }
            TypeName::Enum(id) => {
                let symbol = |it: &ast::Enumerator| self.symbol(it.name, Kind::Enumerator, ast.enumerator_span(it));
                (ast[id].name, Kind::Enum, ast[id].span, ast[id].enumerators.iter().map(symbol).collect())
            }
            _ => return Vec::new(),
        };
        match name {
            Some(name) => vec![Symbol { children, ..self.symbol(name, kind, span) }],
            None => children,
        }
    }

    fn function(&self, function: &ast::Function) -> Symbol {
        Symbol {
            detail: Some(one_line(self.file.slice(function.header))),
            children: self.statements(function.body.as_slice(), None),
            ..self.symbol(function.name, Kind::Function, self.ast.function_span(function))
        }
    }

    fn symbol(&self, name: Name, kind: Kind, whole: Span) -> Symbol {
        let (whole, name_range) = (self.file.range_of(whole), self.file.range_of(name.span));
        Symbol { name: self.ast.text(name.symbol).into(), kind, detail: None, whole, name_range, children: Vec::new() }
    }
}
