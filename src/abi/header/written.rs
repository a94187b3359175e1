//! What the header needs from the source that the checked program has dropped: comments, and nesting.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Analysis;
use crate::load::Role;
use crate::source::{FileId, Span};
use crate::syntax::ast::{Ast, StmtKind};
use crate::syntax::comment::comment_on;

pub struct Written<'a> {
    pub analysis: &'a Analysis,
    /// The top-level declarations without functions' bodies, in order.
    top_level: Vec<Span>,
    /// The whole of each declaration, by its name.
    declarations: FxHashMap<Span, Span>,
    imported: FxHashSet<FileId>,
}

impl<'a> Written<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let (ast, files) = (analysis.ast(), analysis.files.iter());
        let statements = files.clone().flat_map(|file| &file.statements).map(|&statement| &ast[statement]);
        let top_level = statements.filter_map(|statement| match statement.kind {
            StmtKind::Declaration(_) => Some(statement.span),
            StmtKind::Function(function) => Some(ast[function].header),
            _ => None,
        });
        let imported = files.filter(|file| file.role == Role::Imported).map(|file| file.id).collect();
        Self { analysis, top_level: top_level.collect(), declarations: declarations(ast), imported }
    }

    pub fn is_top_level(&self, span: Span) -> bool {
        let after = self.top_level.partition_point(|declaration| declaration.start <= span.start);
        self.top_level[..after].last().is_some_and(|declaration| span.end <= declaration.end)
    }

    pub fn is_imported(&self, span: Span) -> bool {
        self.imported.contains(&self.analysis.sources().file_id(span))
    }

    /// `None` for a parameter that has only a type.
    pub fn name(&self, span: Span) -> Option<&str> {
        self.declarations.contains_key(&span).then(|| self.analysis.sources().slice(span))
    }

    /// The comment on a name's declaration, as whole lines of C.
    pub fn comment(&self, name: Span, indent: &str) -> String {
        let declaration = self.declarations.get(&name).copied().unwrap_or(name);
        let words = comment_on(self.analysis.sources().file_of(name), declaration);
        let lines: Vec<_> = words.lines().map(harmless).collect();
        let text = format!("{indent}/* {} */", lines.join(&format!("\n{indent} * ")));
        if lines.is_empty() {
            String::new()
        } else {
            text.lines().map(|line| format!("{}\n", line.trim_end())).collect()
        }
    }
}

fn declarations(ast: &Ast) -> FxHashMap<Span, Span> {
    let functions = ast.functions.values().map(|it| (Some(it.name), it.header));
    let variables = ast.variables.values().map(|it| (it.name, it.specifiers.span.to(it.span)));
    let structs = ast.structs.values().map(|it| (it.name, it.span));
    let enums = ast.enums.values().map(|it| (it.name, it.span));
    let enumerators = ast.enums.values().flat_map(|it| &it.enumerators);
    let enumerators = enumerators.map(|it| (Some(it.name), ast.enumerator_span(it)));
    let all = functions.chain(variables).chain(structs).chain(enums).chain(enumerators);
    all.filter_map(|(name, whole)| Some((name?.span, whole))).collect()
}

/// A line that can neither end a comment, nor draw a warning for a trigraph or an invisible character.
fn harmless(line: &str) -> String {
    let is_invisible =
        |letter: char| letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    line.replace(is_invisible, " ").replace("*/", "* /").replace("/*", "/ *").replace("??/", "?? /")
}
