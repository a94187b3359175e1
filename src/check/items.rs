//! Declarations that can be used before they are reached.
//!
//! They are all collected first. Each is then worked out when something first needs it, so their
//! order does not matter, and one that needs itself is found out.

use la_arena::{Arena, Idx};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::{Key, Meaning, Namespace};
use super::variables::Setup;
use super::{Builtin, Checker, Echo};
use crate::diagnostic::{Code, Diagnostic};
use crate::load::{ParsedFile, Role};
use crate::source::{FileId, Span};
use crate::stack::with_room;
use crate::syntax::ast::{self, Ast, Declarator, Name, StmtKind, Storage, Symbol, TypeName};
use crate::typed::{FunctionId, Linkage, Program, Type};

pub type ItemId = Idx<Item>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Function(ast::FunctionId),
    Variable(ast::VariableId),
    Struct(ast::StructId),
    Enum(ast::EnumId),
    Enumerator(ast::EnumId, usize),
}

/// One place where an item is declared.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub node: Node,
    pub file: FileId,
    /// The name, if there is one.
    pub span: Span,
}

#[derive(Debug)]
pub struct Item {
    /// The definition, or else the first declaration.
    pub site: Site,
    /// Prototypes and `extern` declarations of the same thing.
    pub others: Vec<Site>,
    pub linkage: Linkage,
    /// How many blocks are around it.
    pub depth: usize,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Waiting,
    InProgress,
    Done(Meaning),
}

#[derive(Default)]
pub struct Items {
    pub all: Arena<Item>,
    /// What earlier batches left: the prelude's names, and those of earlier entries.
    pub earlier: FxHashMap<Key, Meaning>,
    /// The type names and functions that are not written in any language.
    pub builtins: FxHashMap<Symbol, Meaning>,
    /// Who calls each function that a later definition could replace.
    pub callers: FxHashMap<FunctionId, Vec<FunctionId>>,
    /// The function that prints each type in the REPL.
    pub printers: FxHashMap<Type, FunctionId>,
    pub echo: Echo,
    pub batch: Batch,
}

/// What is known about the files being checked.
#[derive(Default)]
pub struct Batch {
    pub by_node: FxHashMap<Node, ItemId>,
    /// Every top-level name that a file itself declares.
    pub own: FxHashMap<(FileId, Key), ItemId>,
    pub public: FxHashMap<Key, ItemId>,
    /// The files whose public names each file sees.
    pub sees: FxHashMap<FileId, FxHashSet<FileId>>,
    pub lacks_import: bool,
    /// The code that top-level variables need to run, until their declarations are reached.
    pub setups: FxHashMap<ast::VariableId, Setup>,
    /// The functions that Kaleidoscope code can call so far.
    pub callable: FxHashMap<Symbol, FunctionId>,
    /// Functions that an earlier entry declared and this one defines.
    pub completed: Vec<FunctionId>,
    pub global_bytes: u64,
    /// The type of the last top-level expression, in the REPL.
    pub shown_type: Option<Type>,
}

impl Items {
    pub fn start_batch(&mut self, ast: &mut Ast, files: &[ParsedFile], program: &mut Program) {
        if self.builtins.is_empty() {
            let functions = Builtin::ALL.iter().map(|&builtin| (builtin.name(), Meaning::Builtin(builtin)));
            let named = functions.chain([("string", Meaning::Type(Type::String))]);
            self.builtins = named.map(|(name, meaning)| (ast.symbols.get_or_intern(name), meaning)).collect();
        }
        self.forget_batch(program);
        let sees = files.iter().map(|file| (file.id, visible_from(file, files))).collect();
        self.batch = Batch { sees, lacks_import: files.iter().any(|file| file.lacks_import), ..Batch::default() };
    }

    pub fn forget_batch(&mut self, program: &mut Program) {
        std::mem::take(&mut self.batch).completed.into_iter().for_each(|forgotten| program[forgotten].body = None);
    }

    /// Takes from the batch each variable that has the name of something earlier.
    pub fn drop_replacing_variables(&mut self) {
        let stays = |key: &Key, item: ItemId| {
            !matches!(self.all[item].site.node, Node::Variable(_)) || !self.earlier.contains_key(key)
        };
        self.batch.own.retain(|(_, key), item| stays(key, *item));
        self.batch.public.retain(|key, item| stays(key, *item));
    }

    /// What a meaning has turned out to be, if it is an item that has been worked out.
    pub fn settled(&self, meaning: Meaning) -> Meaning {
        let Meaning::Item(item) = meaning else { return meaning };
        if let State::Done(settled) = self.all[item].state { settled } else { meaning }
    }

    /// What an `extern` in an earlier entry of Kaleidoscope has named. It may be built in.
    pub fn earlier_extern(&self, name: Symbol) -> Option<FunctionId> {
        if let Meaning::Function(function) = *self.earlier.get(&(Namespace::Value, name))? {
            Some(function)
        } else {
            None
        }
    }

    pub fn keep_batch(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        // The prelude's `static` names are for itself. An entry's are for later entries too.
        let own =
            batch.own.into_iter().filter(|((file, _), _)| *file != FileId::PRELUDE).map(|((_, key), item)| (key, item));
        let callable =
            batch.callable.into_iter().map(|(name, function)| ((Namespace::Value, name), Meaning::Function(function)));
        self.earlier.extend(callable);
        self.earlier.extend(own.chain(batch.public).map(|(key, item)| (key, Meaning::Item(item))));
    }

    /// The top-level meaning of a name in some file.
    pub fn find(&self, file: FileId, key: Key) -> Option<Meaning> {
        let is_visible = |item: &&ItemId| {
            let Item { site, others, .. } = &self.all[**item];
            [site].into_iter().chain(others).any(|site| self.batch.sees[&file].contains(&site.file))
        };
        let item = self.batch.own.get(&(file, key)).or_else(|| self.batch.public.get(&key).filter(is_visible));
        item.map(|&item| Meaning::Item(item)).or_else(|| self.earlier.get(&key).copied())
    }
}

/// Imports are passed on, and the inputs are as if each imported the others.
fn visible_from(file: &ParsedFile, files: &[ParsedFile]) -> FxHashSet<FileId> {
    let mut seen = FxHashSet::default();
    let mut waiting = vec![file.id];
    let mut inputs = Some(files.iter().filter(|file| file.role == Role::Input).map(|file| file.id));
    while let Some(id) = waiting.pop() {
        let file = &files[id.index() - files[0].id.index()];
        if seen.insert(id) {
            waiting.extend(&file.imports);
            waiting.extend(inputs.take_if(|_| file.role == Role::Input).into_iter().flatten());
        }
    }
    seen
}

impl Checker<'_> {
    /// Makes items of what a top-level statement declares.
    pub(super) fn collect(&mut self, statement: ast::StmtId) {
        match &self.ast[statement].kind {
            StmtKind::Function(function) => self.collect_node(Node::Function(*function)),
            StmtKind::Declaration(declaration) => {
                self.collect_types(declaration.specifiers.ty);
                for &declarator in &declaration.declarators {
                    self.collect_node(match declarator {
                        Declarator::Variable(variable) => Node::Variable(variable),
                        Declarator::Prototype(function) => Node::Function(function),
                    });
                }
            }
            _ => {}
        }
    }

    /// Makes items of a struct or enum definition. As in C, those inside it belong to the scope around it.
    pub(super) fn collect_types(&mut self, ty: TypeName) {
        match ty {
            TypeName::Struct(id) if !self.items.batch.by_node.contains_key(&Node::Struct(id)) => {
                self.collect_node(Node::Struct(id));
                for &field in &self.ast[id].fields {
                    if let StmtKind::Declaration(declaration) = &self.ast[field].kind {
                        with_room(|| self.collect_types(declaration.specifiers.ty));
                    }
                }
            }
            TypeName::Enum(id) if !self.items.batch.by_node.contains_key(&Node::Enum(id)) => {
                (0..self.ast[id].enumerators.len()).for_each(|index| self.collect_node(Node::Enumerator(id, index)));
                self.collect_node(Node::Enum(id));
            }
            _ => {}
        }
    }

    /// Makes an item, and gives it its name in the current scope.
    pub(super) fn collect_node(&mut self, node: Node) {
        if let Node::Function(function) = node {
            self.collect_types(self.ast[function].specifiers.ty);
        }
        let (namespace, Some(name)) = self.name_of(node) else {
            self.new_item(node, Linkage::Private);
            return;
        };
        if self.scopes.depth() == 0 {
            return self.declare_in_file(node, (namespace, name.symbol));
        }
        let item = self.new_item(node, Linkage::Private);
        self.bind(namespace, name, Meaning::Item(item));
    }

    pub(super) fn new_item(&mut self, node: Node, linkage: Linkage) -> ItemId {
        let item = Item {
            site: self.site(node),
            others: Vec::new(),
            linkage,
            depth: self.scopes.depth(),
            state: State::Waiting,
        };
        let id = self.items.all.alloc(item);
        self.items.batch.by_node.insert(node, id);
        id
    }

    pub(super) fn site(&self, node: Node) -> Site {
        let span = match (self.name_of(node).1, node) {
            (Some(name), _) => name.span,
            (None, Node::Struct(id)) => self.ast[id].span,
            (None, Node::Enum(id)) => self.ast[id].span,
            (None, _) => unreachable!("only types may lack a name"),
        };
        Site { node, file: self.file, span }
    }

    fn name_of(&self, node: Node) -> (Namespace, Option<Name>) {
        match node {
            Node::Function(id) => (Namespace::Value, Some(self.ast[id].name)),
            Node::Variable(id) => (Namespace::Value, self.ast[id].name),
            Node::Enumerator(id, index) => (Namespace::Value, Some(self.ast[id].enumerators[index].name)),
            Node::Struct(id) => (Namespace::Tag, self.ast[id].name),
            Node::Enum(id) => (Namespace::Tag, self.ast[id].name),
        }
    }

    fn storage_of(&self, node: Node) -> Option<Storage> {
        match node {
            Node::Function(id) => self.ast[id].specifiers.storage,
            Node::Variable(id) => self.ast[id].specifiers.storage,
            _ => None,
        }
    }

    pub(super) fn is_definition(&self, node: Node) -> bool {
        match node {
            Node::Function(id) => self.ast[id].body.is_some(),
            Node::Variable(id) => self.storage_of(node) != Some(Storage::Extern) || self.ast[id].initializer.is_some(),
            _ => true,
        }
    }

    fn declare_in_file(&mut self, node: Node, key: Key) {
        let is_for_prelude_only =
            self.is_in_prelude() && (key.0 == Namespace::Tag || self.storage_of(node) == Some(Storage::Extern));
        let is_private = self.storage_of(node) == Some(Storage::Static) || is_for_prelude_only;
        let linkage = if is_private { Linkage::Private } else { Linkage::Public };
        let batch = &self.items.batch;
        let same = batch.own.get(&(self.file, key)).or(batch.public.get(&key).filter(|_| linkage == Linkage::Public));
        let item = match same {
            Some(&item) => self.redeclare(item, node),
            None => self.new_item(node, linkage),
        };
        self.items.batch.own.entry((self.file, key)).or_insert(item);
        if self.items.all[item].linkage == Linkage::Public {
            self.items.batch.public.entry(key).or_insert(item);
        }
    }

    fn redeclare(&mut self, item: ItemId, node: Node) -> ItemId {
        let (first, mut site) = (self.items.all[item].site, self.site(node));
        let is_same_kind = matches!(
            (first.node, node),
            (Node::Function(_), Node::Function(_)) | (Node::Variable(_), Node::Variable(_))
        );
        if !is_same_kind || (self.is_definition(first.node) && self.is_definition(node)) {
            self.defined_twice(site.span, first.span);
            return self.new_item(node, Linkage::Private);
        }
        if self.is_definition(node) {
            std::mem::swap(&mut self.items.all[item].site, &mut site);
        }
        self.items.all[item].others.push(site);
        self.items.batch.by_node.insert(node, item);
        item
    }

    pub(super) fn resolve_node(&mut self, node: Node) -> Meaning {
        let item = self.items.batch.by_node[&node];
        self.resolve(item, self.items.all[item].site.span)
    }

    /// What an item means, worked out in the scope where it was declared.
    pub(super) fn resolve(&mut self, item: ItemId, needed_at: Span) -> Meaning {
        let Item { site, depth, state, .. } = self.items.all[item];
        match state {
            State::Done(meaning) => return meaning,
            State::InProgress => return self.depends_on_itself(site, needed_at),
            State::Waiting => self.items.all[item].state = State::InProgress,
        }
        let outer = (std::mem::replace(&mut self.file, site.file), std::mem::take(&mut self.depth));
        self.scopes.hide_beyond(depth);
        let meaning = with_room(|| {
            if depth == 0 { self.in_top_level_frame(|checker| checker.work_out(item)) } else { self.work_out(item) }
        });
        self.scopes.reveal();
        (self.file, self.depth) = outer;
        self.items.all[item].state = State::Done(meaning);
        if self.name_of(site.node).1.is_some() {
            self.note_meaning(site.span, meaning, self.scopes.span_at(depth));
        }
        meaning
    }

    fn work_out(&mut self, item: ItemId) -> Meaning {
        match self.items.all[item].site.node {
            Node::Function(function) => Meaning::Function(self.declare_function(item, function)),
            Node::Variable(variable) => Meaning::Global(self.top_level_variable(item, variable)),
            Node::Struct(id) => Meaning::Type(self.struct_type(id)),
            Node::Enum(id) => Meaning::Type(self.enum_type(id)),
            Node::Enumerator(id, index) => self.enumerator(id, index),
        }
    }

    fn depends_on_itself(&mut self, site: Site, needed_at: Span) -> Meaning {
        let name = self.sources.slice(site.span);
        let error =
            Diagnostic::new(Code::DependsOnItself, needed_at, format!("`{name}` is defined in terms of itself"));
        let error = error.also(site.span, "its definition starts here");
        self.report(match site.node {
            Node::Struct(_) => {
                error.help("a struct cannot hold itself: keep the nodes in an array, and link them by index")
            }
            _ => error,
        });
        Meaning::Invalid
    }
}
