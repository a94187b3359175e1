//! What could be written at a cursor.

use std::cmp::Reverse;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::edits::escape_path;
use super::expectation::Expectation;
use super::lexemes::{Class, Lexeme};
use super::names::{Node, is_visible, nearness};
use super::view::Target;
use super::{Description, Kind, View, Workspace};
use crate::check::{Builtin, Definition, DefinitionKind};
use crate::source::{Span, Syntax};
use crate::syntax::ast::{StmtKind, VariableId};
use crate::syntax::vocabulary::{Role, SOFT_KEYWORDS, is_builtin_type, is_in_name, keywords, role};
use crate::typed::Type;

/// Names that are special only where a type is.
const TYPE_WORDS: [&str; 3] = ["list", "auto", "FILE"];

/// What starts a statement, by its label. One that is no keyword is offered only as a snippet.
#[rustfmt::skip]
fn snippets(syntax: Syntax) -> &'static [(&'static str, &'static str)] {
    match syntax {
        Syntax::Toy => &[
            ("if", "if (${1:test}) {\n\t$0\n}"),
            ("while", "while (${1:test}) {\n\t$0\n}"),
            ("do", "do {\n\t$0\n} while (${1:test})"),
            ("for", "for (int ${1:i} = 0; $1 < ${2:count}; $1++) {\n\t$0\n}"),
            ("for each", "for (auto ${1:item} : ${2:items}) {\n\t$0\n}"),
            ("switch", "switch (${1:value}) {\ncase $2:\n\t$0\n\tbreak\n}"),
            ("import", "import \"$1\""),
            ("struct definition", "struct ${1:Name} {\n\t$0\n}"),
            ("main function", "int main() {\n\t$0\n}"),
        ],
        Syntax::Kaleidoscope => &[
            ("def", "def ${1:name}(${2:x}) $0"),
            ("if", "if ${1:test} then $2 else $0"),
            ("for", "for ${1:i} = 1, $1 < ${2:count} in $0"),
            ("var", "var ${1:x} = $2 in $0"),
        ],
    }
}

pub struct Completion {
    pub name: String,
    pub kind: Kind,
    pub description: Option<Description>,
    /// More than the name, with `$1`, `${2:default}` and `$0` where the cursor stops.
    pub snippet: Option<String>,
    /// Where the text that it replaces starts, if that is not a word.
    pub start: Option<usize>,
}

impl Completion {
    fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.into(), kind, description: None, snippet: None, start: None }
    }
}

impl Workspace {
    /// The likeliest first. The editor narrows them down by what has been typed.
    pub fn completions(&self, path: &Path, offset: usize) -> Option<Vec<Completion>> {
        let view = self.view(path)?;
        if view.literal_or_comment_at(view.cursor(offset)).is_some() {
            return self.import_completions(path, offset);
        }
        Some(self.view_for_typing(path, offset)?.completions(offset))
    }

    /// What could continue the path of an `import`. Anywhere else there is nothing.
    pub fn import_completions(&self, path: &Path, offset: usize) -> Option<Vec<Completion>> {
        let view = self.view(path)?;
        let Some(typed) = view.import_path_before(offset) else { return Some(Vec::new()) };
        let (folder, name) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
        let others = self.entries(&path.parent()?.join(folder)).into_iter().filter(|it| self.usual_path(it) != path);
        let completions = others.filter_map(|entry| {
            let written = escape_path(entry.file_name()?.to_str()?);
            let (written, kind) = if entry.is_dir() { (written + "/", Kind::Folder) } else { (written, Kind::File) };
            Some(Completion { start: Some(offset - name.len()), ..Completion::new(&written, kind) })
        });
        Some(completions.collect())
    }
}

impl View {
    fn literal_or_comment_at(&self, cursor: u32) -> Option<&Lexeme> {
        self.lexemes.comments.iter().chain(&self.lexemes.code).find(|lexeme| {
            let is_inside = lexeme.span.start < cursor && cursor <= lexeme.span.end;
            let is_past = || cursor == lexeme.span.end && self.slice(lexeme.span).ends_with("*/");
            is_inside && matches!(lexeme.class, Class::Comment | Class::Text | Class::Number) && !is_past()
        })
    }

    fn import_path_before(&self, offset: usize) -> Option<&str> {
        let text = self.literal_or_comment_at(self.cursor(offset))?.span;
        let typed = self.file().text[self.range(text).start..offset].strip_prefix('"')?;
        (self.spelling_before(self.lexemes.count_before(text.start)) == "import" && !typed.contains('"'))
            .then_some(typed)
    }

    fn completions(&self, offset: usize) -> Vec<Completion> {
        let cursor = self.cursor(offset);
        let typed = self.lexemes.word_at(cursor);
        let word = typed.unwrap_or(self.lexemes.count_before(cursor));
        let expectation = self.expectation(word, cursor);
        let mut completions = match expectation {
            Expectation::NewName => Vec::new(),
            Expectation::Field(dot) => self.named(self.fields_after(dot).iter().map(|field| field.span)),
            Expectation::Label => match self.switch_around(word).and_then(|body| self.missing_cases(body)) {
                Some(missing) => self.named(missing.iter().map(|enumerator| enumerator.span)),
                None => self.words_in_scope(cursor, expectation),
            },
            _ => self.words_in_scope(cursor, expectation),
        };
        let has_parentheses =
            typed.is_some() && self.lexemes.code.get(word + 1).is_some_and(|it| self.slice(it.span) == "(");
        if has_parentheses || matches!(expectation, Expectation::Value(Some(Type::Function(_)))) {
            for completion in &mut completions {
                completion.snippet = None;
            }
        }
        completions
    }

    fn named(&self, names: impl Iterator<Item = Span>) -> Vec<Completion> {
        names.filter_map(|name| self.names.resolve(name)).map(|definition| self.defined(definition)).collect()
    }

    fn defined(&self, definition: &Definition) -> Completion {
        self.described(self.slice(definition.span), self.kind(definition), Target::Defined(definition))
    }

    fn described(&self, name: &str, kind: Kind, target: Target) -> Completion {
        let description = self.describe(target);
        let stop = if description.parameters.is_empty() { "" } else { "$1" };
        let snippet = (kind == Kind::Function).then(|| format!("{name}({stop})"));
        Completion { description: Some(description), snippet, ..Completion::new(name, kind) }
    }

    fn words_in_scope(&self, cursor: u32, expectation: Expectation) -> Vec<Completion> {
        let is_toy = self.file().syntax == Syntax::Toy;
        let wanted = if let Expectation::Value(ty) = expectation { ty } else { None };
        let usable = self.usable_definitions(cursor).into_iter().filter(|it| can_stand(self.kind(it), expectation));
        let (likely, others): (Vec<_>, _) = usable.partition(|it| wanted.is_some_and(|ty| self.is_likely(it, ty)));
        let takes_calls = is_toy && can_stand(Kind::Function, expectation);
        let builtins = Builtin::ALL.iter().copied().filter(|_| takes_calls);
        let builtins = builtins.map(|builtin| self.described(builtin.name(), Kind::Function, Target::Builtin(builtin)));
        let builtins = builtins.chain(takes_calls.then(|| self.described("NULL", Kind::Constant, Target::Null)));
        let is_likely_keyword = |it: &Completion| wanted == Some(Type::BOOL) && matches!(&*it.name, "true" | "false");
        let (truths, keywords): (Vec<_>, _) = self.keywords(expectation).into_iter().partition(is_likely_keyword);
        let [likely, others] = [likely, others].map(|all| all.into_iter().map(|definition| self.defined(definition)));
        // In Kaleidoscope a variable does not hide a function.
        let mut seen = FxHashSet::default();
        let is_new = |it: &Completion| seen.insert((it.name.clone(), !is_toy && it.kind == Kind::Function));
        likely.chain(truths).chain(others).chain(builtins).chain(keywords).filter(is_new).collect()
    }

    /// Whether a name gives a value of the wanted type. Too many built-ins give a number for that to count.
    fn is_likely(&self, definition: &Definition, wanted: Type) -> bool {
        let types = &self.analysis.program().types;
        match (definition.kind, wanted) {
            (_, Type::Error) => false,
            (_, Type::Number(_) | Type::Function(_)) if self.is_built_in(definition.span) => false,
            (DefinitionKind::Enumerator(_), Type::Enum(id, _)) => self.enum_of(definition) == Some(id),
            (DefinitionKind::Type, Type::Enum(..)) => false,
            (DefinitionKind::Function(id), Type::Function(ty)) => {
                definition.ty == types[ty].result
                    && self.analysis.program().written_parameters(id).len() == types[ty].parameters.len()
            }
            (_, Type::Array(id)) => types.element(definition.ty) == Some(types[id].element),
            _ => definition.ty == wanted,
        }
    }

    fn keywords(&self, expectation: Expectation) -> Vec<Completion> {
        let syntax = self.file().syntax;
        let soft = SOFT_KEYWORDS.into_iter().chain(TYPE_WORDS).filter(|_| syntax == Syntax::Toy);
        let is_type = |word| is_builtin_type(syntax, word) || TYPE_WORDS.contains(&word);
        let words = keywords(syntax).chain(soft).filter(|&word| match expectation {
            Expectation::Statement => true,
            Expectation::Type => is_type(word) || role(syntax, word) == Some(Role::Declaration),
            // A type can start a cast.
            Expectation::Value(_) => matches!(role(syntax, word), Some(Role::Operand | Role::Type)),
            Expectation::NewName | Expectation::Field(_) | Expectation::Label | Expectation::Tag => false,
        });
        let mut completions: Vec<_> = words.map(|word| Completion::new(word, Kind::Keyword)).collect();
        for &(label, snippet) in snippets(syntax).iter().filter(|_| expectation == Expectation::Statement) {
            let snippet = Some(snippet.into());
            match completions.iter_mut().find(|keyword| keyword.name == label) {
                Some(keyword) => keyword.snippet = snippet,
                None => completions.push(Completion { snippet, ..Completion::new(label, Kind::Snippet) }),
            }
        }
        completions
    }

    /// The nearest first, and none that a nearer one hides.
    fn usable_definitions(&self, cursor: u32) -> Vec<&Definition> {
        let is_usable = |definition: &&Definition| {
            let is_being_written = definition.span.touches(cursor) || self.inserted.touches(definition.span.start);
            is_visible(definition, cursor) && !is_being_written && !self.is_operator(definition)
        };
        let mut usable: Vec<_> = self.names.definitions.iter().filter(is_usable).collect();
        usable.sort_by_cached_key(|definition| Reverse(nearness(definition, self.file(), self.analysis.sources())));
        let mut variables = FxHashSet::default();
        let loop_variables = self.loop_variables_at(cursor);
        usable.retain(|definition| match self.names.nodes.get(&definition.span) {
            Some(&Node::Variable(id)) if loop_variables.contains(&Some(id)) => false,
            // The variable being declared has no value yet, but it already hides any other of its name.
            Some(&Node::Variable(id)) => {
                variables.insert(self.slice(definition.span)) && !self.analysis.ast()[id].span.touches(cursor)
            }
            _ => true,
        });
        usable
    }

    /// The variables of the for-each whose header a cursor is in.
    fn loop_variables_at(&self, cursor: u32) -> [Option<VariableId>; 2] {
        let ast = self.analysis.ast();
        let variables = ast.stmts.values().find_map(|stmt| match stmt.kind {
            StmtKind::ForEach { first, second, collection, .. }
                if stmt.span.to(ast[collection].span).touches(cursor) =>
            {
                Some([Some(first), second])
            }
            _ => None,
        });
        variables.unwrap_or_default()
    }

    pub(super) fn is_operator(&self, definition: &Definition) -> bool {
        !self.slice(definition.span).ends_with(is_in_name)
    }
}

fn can_stand(kind: Kind, expectation: Expectation) -> bool {
    match expectation {
        Expectation::Statement | Expectation::Value(_) => true,
        Expectation::Type => matches!(kind, Kind::Struct | Kind::Enum | Kind::Alias | Kind::TypeParameter),
        Expectation::Tag => matches!(kind, Kind::Struct | Kind::Enum),
        Expectation::Label => matches!(kind, Kind::Constant | Kind::Enumerator),
        Expectation::NewName | Expectation::Field(_) => false,
    }
}
