//! Where declarations are in the source. The checked program has only their names.

use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::source::Span;
use crate::syntax::ast::{Ast, StmtKind};

pub struct DeclarationSpans {
    /// The top-level declarations without functions' bodies, in order.
    top_level: Vec<Span>,
    /// The whole of each declaration, by the span of its name.
    pub by_name: FxHashMap<Span, Span>,
}

impl DeclarationSpans {
    pub fn of(analysis: &Analysis) -> Self {
        let ast = analysis.ast();
        let statements = analysis.files.iter().flat_map(|file| &file.statements).map(|&statement| &ast[statement]);
        let top_level = statements.filter_map(|statement| match statement.kind {
            StmtKind::Declaration(_) => Some(statement.span),
            StmtKind::Function(function) => Some(ast[function].header),
            _ => None,
        });
        Self { top_level: top_level.collect(), by_name: by_name(ast) }
    }

    pub fn is_top_level(&self, span: Span) -> bool {
        let after = self.top_level.partition_point(|declaration| declaration.start <= span.start);
        self.top_level[..after].last().is_some_and(|declaration| span.end <= declaration.end)
    }
}

fn by_name(ast: &Ast) -> FxHashMap<Span, Span> {
    let functions = ast.functions.values().map(|it| (Some(it.name), it.header));
    let variables = ast.variables.values().map(|it| (it.name, it.specifiers.span.to(it.span)));
    let structs = ast.structs.values().map(|it| (it.name, it.span));
    let enums = ast.enums.values().map(|it| (it.name, it.span));
    let enumerators = ast.enums.values().flat_map(|it| &it.enumerators);
    let enumerators = enumerators.map(|it| (Some(it.name), ast.enumerator_span(it)));
    let all = functions.chain(variables).chain(structs).chain(enums).chain(enumerators);
    all.filter_map(|(name, whole)| Some((name?.span, whole))).collect()
}
