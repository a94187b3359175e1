//! The library: maps, text, sorting, the heap, files and input, written in Toy. A program loads only the files that it names.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::Span;
use crate::syntax::ast::{Ast, ExprKind, StmtId, StmtKind, Symbol};

pub struct LibraryFile {
    pub path: &'static str,
    pub text: &'static str,
}

macro_rules! files {
    ($($name:literal),*) => {
        &[$(LibraryFile { path: concat!("<std>/", $name), text: include_str!(concat!("std/", $name)) }),*]
    };
}

pub const FILES: &[LibraryFile] = files![
    "list.toy",
    "map.toy",
    "text.toy",
    "sort.toy",
    "heap.toy",
    "buffer.toy",
    "time.toy",
    "reader.toy",
    "input.toy",
    "scan.toy",
    "file.toy",
    "whole_file.toy"
];

/// A name that the library declares.
#[derive(Clone, Copy)]
pub struct LibraryName {
    pub text: &'static str,
    /// A position in `FILES`.
    pub file: usize,
    /// Whether programs can use it. What is `static` is for the library alone.
    pub is_public: bool,
}

/// Finds the names without parsing: each declaration starts a line, and nothing else that does starts with a letter.
pub fn names() -> impl Iterator<Item = LibraryName> {
    static NAMES: LazyLock<Vec<LibraryName>> = LazyLock::new(|| FILES.iter().enumerate().flat_map(names_in).collect());
    NAMES.iter().copied()
}

fn names_in((file, LibraryFile { text, .. }): (usize, &LibraryFile)) -> impl Iterator<Item = LibraryName> {
    let headers = text.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_alphabetic()));
    headers.map(move |line| LibraryName { text: name_in(line), file, is_public: !line.starts_with("static ") })
}

pub fn is_public(text: &str) -> bool {
    names().any(|name| name.is_public && name.text == text)
}

/// The `keys` of `list<K> keys<K, V>(const map<K, V>& m) {`.
fn name_in(header: &str) -> &str {
    let mut start = header.split(['(', '{', '=', '[']).next().unwrap_or_default().trim_end();
    if let Some((before, _)) = start.rsplit_once('<').filter(|_| start.ends_with('>')) {
        start = before;
    }
    start.rsplit([' ', '*']).next().unwrap_or_default()
}

/// The files that some code may need. `first_expr` is where that code starts in the tree, and `files` has the span
/// and the top-level statements of each of a program's files in it. Any other code is the library's own.
pub fn files_named(ast: &Ast, first_expr: usize, files: &[(Span, &[StmtId])]) -> Vec<usize> {
    let mut names: FxHashMap<Symbol, LibraryName> =
        names().filter_map(|name| Some((ast.symbols.get(name.text)?, name))).collect();
    let files: Vec<_> = files.iter().map(|&(span, statements)| (span, defined_functions(ast, statements))).collect();
    let mut needed = Vec::new();
    let mut mention = |symbol: Symbol, span: Span| {
        let Some(name) = names.get(&symbol) else { return };
        let is_library_meant = match files.iter().find(|(file, _)| file.touches(span.start)) {
            // A call reaches past the program's own function only with a list or a map.
            Some((_, own)) => name.is_public && (!ast.instances.is_empty() || !own.contains(&symbol)),
            None => true,
        };
        if is_library_meant {
            needed.push(name.file);
            names.remove(&symbol);
        }
    };
    let start = files.first().map_or(0, |(file, _)| file.start);
    for instance in ast.instances.values().rev().take_while(|instance| instance.span.start >= start) {
        mention(instance.name.symbol, instance.span);
    }
    // A name that is not called can be a function only as an argument.
    let is_any_name_enough = !ast.function_types.is_empty();
    for expr in ast.exprs.values().skip(first_expr) {
        let named = match expr.kind {
            ExprKind::Call(callee, _) => &ast[ast.unparenthesized(callee)],
            _ if is_any_name_enough => expr,
            _ => continue,
        };
        if let ExprKind::Name(symbol) = named.kind {
            mention(symbol, named.span);
        }
    }
    needed
}

fn defined_functions(ast: &Ast, statements: &[StmtId]) -> FxHashSet<Symbol> {
    let name = |&statement: &StmtId| match ast[statement].kind {
        StmtKind::Function(function) => Some(ast[function].name.symbol),
        _ => None,
    };
    statements.iter().filter_map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Diagnostics;
    use crate::load::{Loader, Wanted};
    use crate::syntax::ast::{Declarator, Storage, TypeName};

    /// The first name of a declaration, and whether it is public.
    fn declared(ast: &Ast, statement: StmtId) -> Option<(&str, bool)> {
        let (name, specifiers) = match &ast[statement].kind {
            &StmtKind::Function(id) => (ast[id].name, ast[id].specifiers),
            StmtKind::Declaration(declaration) => match (declaration.declarators.first(), declaration.specifiers.ty) {
                (Some(&Declarator::Prototype(id)), _) => (ast[id].name, declaration.specifiers),
                (Some(&Declarator::Variable(id)), _) => (ast[id].name?, declaration.specifiers),
                (None, TypeName::Struct(id)) => (ast[id].name?, declaration.specifiers),
                (None, _) => return None,
            },
            _ => return None,
        };
        Some((ast.text(name.symbol), specifiers.storage != Some(Storage::Static)))
    }

    #[test]
    fn the_scan_finds_the_names_that_the_parser_does() {
        let mut loader = Loader::default();
        let files = loader.load_library(Wanted::All, &mut Diagnostics::default());
        let statements = files.iter().flat_map(|file| &file.statements);
        let parsed: Vec<_> = statements.filter_map(|&statement| declared(&loader.parser.ast, statement)).collect();
        assert_eq!(names().map(|name| (name.text, name.is_public)).collect::<Vec<_>>(), parsed);
    }

    #[test]
    fn every_file_is_listed() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/std")).unwrap();
        assert_eq!(folder.count(), FILES.len());
    }

    #[test]
    fn a_program_loads_only_the_files_that_it_may_need() {
        let loaded = |program: &str| {
            let input = crate::load::Input { path: "a.toy".into(), syntax: Default::default(), bytes: program.into() };
            let analysis = crate::analysis::Analysis::of(vec![input], &crate::load::Disk, Default::default());
            assert_eq!(analysis.diagnostics, []);
            let files = analysis.sources().iter().filter(|(_, file)| file.is_library);
            files.map(|(_, file)| file.name().into_owned()).collect::<Vec<_>>()
        };
        assert!(loaded("void sort(int a[]) { a[0] = 1 }\nint values[2]\nsort(values)").is_empty());
        assert_eq!(loaded("printf(trim(\" a\"))"), ["<std>/text.toy"]);
    }
}
