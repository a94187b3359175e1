//! The checker's index of names, sorted for lookup and completed from the tree.

use rustc_hash::FxHashMap;

use super::lexemes::{Bracket, Class, Lexemes};
use crate::analysis::Analysis;
use crate::check::{Definition, DefinitionKind, Use};
use crate::library;
use crate::source::{SourceFile, Sources, Span, Syntax};
use crate::syntax::ast::{self, Ast};
use crate::typed::Linkage;

/// The node that declares a name.
#[derive(Clone, Copy, Debug)]
pub enum Node {
    Function(ast::FunctionId),
    Variable(ast::VariableId),
    Struct(ast::StructId),
    /// The `T` of a generic, with the generic's name.
    TypeParameter(Span),
    /// An enum or an enumerator, with its whole text.
    Other(Span),
}

pub struct Names {
    /// In order. The `scope` of each is the part of the viewed file that can name it.
    pub definitions: Vec<Definition>,
    /// Every name that is resolved, in order. A definition mentions itself.
    pub mentions: Vec<Use>,
    /// By the span of the name.
    pub nodes: FxHashMap<Span, Node>,
    /// The names in the viewed file that an error kept the checker from resolving.
    pub lost: Vec<Span>,
    /// The whole text of each generic function and struct, in order.
    generics: Vec<Span>,
}

impl Names {
    pub fn new(analysis: &Analysis, file: &SourceFile, lexemes: &Lexemes) -> Self {
        let (definitions, mentions) = (analysis.names().definitions.clone(), analysis.names().uses.clone());
        let (nodes, generics) = (nodes(analysis.ast()), generics(analysis.ast()));
        let mut names = Self { definitions, mentions, nodes, lost: Vec::new(), generics };
        // The parser makes up a name where one is missing.
        names.definitions.retain(|definition| definition.span.start < definition.span.end);
        names.sort();
        names.follow_declarations_in_blocks(analysis);
        names.sort();
        names.add_prototypes(analysis);
        names.sort();
        match file.syntax {
            Syntax::Toy => names.scope_top_level(analysis, file),
            Syntax::Kaleidoscope => names.scope_functions(analysis, file),
        }
        if analysis.has_errors() {
            names.guess_the_rest(analysis, file, lexemes);
        }
        names
    }

    fn sort(&mut self) {
        self.definitions.sort_by_key(|definition| definition.span);
        self.definitions.dedup_by_key(|definition| definition.span);
        self.mentions.extend(self.definitions.iter().map(|it| Use { span: it.span, definition: it.span }));
        self.mentions.sort_by_key(|mention| mention.span);
        self.mentions.dedup_by_key(|mention| mention.span);
    }

    pub fn add_uses(&mut self, uses: Vec<Use>) {
        if !uses.is_empty() {
            self.mentions.extend(uses);
            self.sort();
            self.lost = self.lost.iter().copied().filter(|&name| self.resolve(name).is_none()).collect();
        }
    }

    pub fn is_in_generic(&self, span: Span) -> bool {
        let before = &self.generics[..self.generics.partition_point(|generic| generic.start <= span.start)];
        before.last().is_some_and(|generic| span.start < generic.end)
    }

    /// The mention that a cursor is in, or at either end of.
    pub fn mention_at(&self, offset: u32) -> Option<Use> {
        let before = &self.mentions[..self.mentions.partition_point(|mention| mention.span.start <= offset)];
        before.last().filter(|mention| mention.span.touches(offset)).copied()
    }

    pub fn mentions_of(&self, definition: Span) -> impl Iterator<Item = Span> {
        self.mentions.iter().filter(move |mention| mention.definition == definition).map(|mention| mention.span)
    }

    /// The definition of the name that starts a span.
    pub fn resolve(&self, name: Span) -> Option<&Definition> {
        Some(&self.definitions[self.index_of_definition(name)?])
    }

    fn index_of_definition(&self, name: Span) -> Option<usize> {
        let mention = self.mention_at(name.start).filter(|mention| mention.span.start == name.start)?;
        self.definitions.binary_search_by_key(&mention.definition, |definition| definition.span).ok()
    }

    /// The checker resolves a name only as far as a prototype or an `extern` in a block. This goes on to
    /// the top-level definition, or makes that declaration the definition if there is none.
    fn follow_declarations_in_blocks(&mut self, analysis: &Analysis) {
        let program = analysis.program();
        let functions =
            program.functions.iter().map(|(id, it)| (it.span, DefinitionKind::Function(id), it.signature.result));
        let globals = program.globals.iter().map(|(id, it)| (it.span, DefinitionKind::Global(id), it.ty));
        let is_missing = |span: Span| self.nodes.contains_key(&span) && self.mention_at(span.start).is_none();
        let missing = functions.chain(globals).filter(|&(span, ..)| is_missing(span));
        let missing: Vec<_> =
            missing.map(|(span, kind, ty)| Definition { span, kind, ty, scope: Some(span) }).collect();
        self.definitions.extend(missing);
        for index in 0..self.mentions.len() {
            if let Some(declaration) = self.mention_at(self.mentions[index].definition.start) {
                self.mentions[index].definition = declaration.definition;
            }
        }
    }

    /// Adds what the checker does not record: a prototype's parameters, and the name in `extern sin(x)`.
    fn add_prototypes(&mut self, analysis: &Analysis) {
        let (ast, program) = (analysis.ast(), analysis.program());
        let (mut definitions, mut mentions) = (Vec::new(), Vec::new());
        for prototype in ast.functions.values().filter(|function| function.body.is_none()) {
            let function = match self.resolve(prototype.name.span).map(|definition| definition.kind) {
                Some(DefinitionKind::Function(function)) => Some(function),
                _ => program.runtime.get(ast.text(prototype.name.symbol)).copied(),
            };
            let Some(function) = function.map(|function| &program[function]) else { continue };
            mentions.push(Use { span: prototype.name.span, definition: function.span });
            for (&written, parameter) in prototype.parameters.iter().zip(&function.signature.parameters) {
                let (kind, ty, scope) = (DefinitionKind::Parameter, parameter.ty, Some(prototype.header));
                definitions.extend(ast[written].name.map(|name| Definition { span: name.span, kind, ty, scope }));
            }
        }
        self.definitions.append(&mut definitions);
        self.mentions.append(&mut mentions);
    }

    /// In Toy, the whole file sees its own top-level names, and the public ones of other files.
    fn scope_top_level(&mut self, analysis: &Analysis, file: &SourceFile) {
        let (ast, program, sources) = (analysis.ast(), analysis.program(), analysis.sources());
        let library: Vec<_> = library::names().filter(|name| name.is_public).map(|name| name.text).collect();
        for definition in self.definitions.iter_mut().filter(|definition| definition.scope.is_none()) {
            let is_public = match (definition.kind, self.nodes.get(&definition.span)) {
                (DefinitionKind::Field, _) => continue,
                // A generic's instances are private, even if it is not.
                (_, Some(&Node::Function(id))) if !ast[id].type_parameters.is_empty() => {
                    ast[id].specifiers.storage != Some(ast::Storage::Static)
                }
                _ if sources.file_of(definition.span).is_library => library.contains(&sources.slice(definition.span)),
                (DefinitionKind::Function(function), _) => program[function].linkage == Linkage::Public,
                (DefinitionKind::Global(global), _) => program[global].linkage == Linkage::Public,
                (DefinitionKind::Type, Some(Node::Variable(_))) => true,
                _ => !sources.is_built_in(definition.span),
            };
            definition.scope = (is_public || file.span().touches(definition.span.start)).then(|| file.span());
        }
    }

    /// In Kaleidoscope, a function is known from its first `def` or `extern` on.
    fn scope_functions(&mut self, analysis: &Analysis, file: &SourceFile) {
        let program = analysis.program();
        let own = analysis.ast().functions.values().filter(|function| file.span().touches(function.header.start));
        let declared = own.map(|function| (function.name.span, function.header.to(file.span())));
        let printers = ["putchard", "printd"].map(|name| (program[program.runtime[name]].span, file.span()));
        for (name, scope) in printers.into_iter().chain(declared) {
            if let Some(index) = self.index_of_definition(name) {
                self.definitions[index].scope.get_or_insert(scope);
            }
        }
    }

    /// An error can keep names from the checker. Each is then resolved by its spelling and its place.
    fn guess_the_rest(&mut self, analysis: &Analysis, file: &SourceFile, lexemes: &Lexemes) {
        let is_unknown = |name| self.resolve(name).is_none() && !self.nodes.contains_key(&name);
        let unknown: Vec<_> = (0..lexemes.code.len())
            .filter(|&index| lexemes.class(index) == Some(Class::Name) && is_unknown(lexemes.code[index].span))
            .collect();
        let mut by_spelling = FxHashMap::<_, Vec<_>>::default();
        for definition in &self.definitions {
            by_spelling.entry(analysis.sources().slice(definition.span)).or_default().push(definition);
        }
        for index in unknown {
            let span = lexemes.code[index].span;
            let namesakes = by_spelling.get(file.slice(span)).into_iter().flatten().copied();
            match best_guess(namesakes, analysis.sources(), file, lexemes, index) {
                Some(definition) => self.mentions.push(Use { span, definition: definition.span }),
                None => self.lost.push(span),
            }
        }
        self.sort();
    }
}

/// Which of some definitions with its spelling a name most likely means.
pub fn best_guess<'a>(
    namesakes: impl Iterator<Item = &'a Definition>,
    sources: &Sources,
    file: &SourceFile,
    lexemes: &Lexemes,
    index: usize,
) -> Option<&'a Definition> {
    let is_call = lexemes.class(index + 1) == Some(Class::Open(Bracket::Round));
    let suits = |definition: &&Definition| match file.syntax {
        Syntax::Toy => lexemes.class_before(index) != Some(Class::Dot),
        Syntax::Kaleidoscope => is_call == matches!(definition.kind, DefinitionKind::Function(_)),
    };
    let offset = lexemes.code[index].span.start;
    let visible = namesakes.filter(suits).filter(|definition| is_visible(definition, offset));
    visible.max_by_key(|definition| nearness(definition, file, sources))
}

pub fn is_visible(definition: &Definition, offset: u32) -> bool {
    definition.scope.is_some_and(|scope| scope.touches(offset))
}

/// Of two visible definitions of one name, the greater hides the other.
pub fn nearness(definition: &Definition, file: &SourceFile, sources: &Sources) -> impl Ord + use<> {
    let start = definition.span.start;
    (
        definition.scope.map(|scope| scope.start),
        file.span().touches(start),
        !sources.is_built_in(definition.span),
        start,
    )
}

fn nodes(ast: &Ast) -> FxHashMap<Span, Node> {
    let functions = ast.functions.iter().map(|(id, function)| (Some(function.name), Node::Function(id)));
    let variables = ast.variables.iter().map(|(id, variable)| (variable.name, Node::Variable(id)));
    let structs = ast.structs.iter().map(|(id, it)| (it.name, Node::Struct(id)));
    let of_functions = ast.functions.values().map(|it| (it.name.span, &it.type_parameters));
    let of_structs = ast.structs.values().filter_map(|it| Some((it.name?.span, &it.type_parameters)));
    let type_parameters = of_functions
        .chain(of_structs)
        .flat_map(|(generic, names)| names.iter().map(move |&name| (Some(name), Node::TypeParameter(generic))));
    let enums = ast.enums.values().map(|it| (it.name, Node::Other(it.span)));
    let enumerators = ast.enums.values().flat_map(|it| &it.enumerators);
    let enumerators = enumerators.map(|it| (Some(it.name), Node::Other(ast.enumerator_span(it))));
    let all = functions.chain(variables).chain(structs).chain(type_parameters).chain(enums).chain(enumerators);
    all.filter_map(|(name, node)| Some((name?.span, node))).collect()
}

fn generics(ast: &Ast) -> Vec<Span> {
    let functions = ast.functions.values().filter(|it| !it.type_parameters.is_empty());
    let structs = ast.structs.values().filter(|it| !it.type_parameters.is_empty());
    let mut spans: Vec<_> = functions.map(|it| ast.function_span(it)).chain(structs.map(|it| it.span)).collect();
    spans.sort();
    spans
}
