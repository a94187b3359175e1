//! Making an item of each declaration, before any is resolved.

use super::{Declaration, Item, ItemId, Node, State};
use crate::check::Context;
use crate::check::scopes::{Key, Namespace, Resolution};
use crate::stack::with_room;
use crate::syntax::ast::{self, Declarator, Name, StmtKind, Storage, TypeName};
use crate::typed::Linkage;

/// How much a declaration settles. The strongest of a name's declarations is the one that counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Declaration,
    /// `int cells[];`
    TentativeWithoutLength,
    /// `int total;`, which its own file may repeat.
    Tentative,
    Definition,
}

impl Context<'_> {
    /// Makes items of what a top-level statement declares.
    pub(super) fn collect(&mut self, statement: ast::StmtId) {
        match &self.ast[statement].kind {
            StmtKind::Function(function) => self.collect_node(Node::Function(*function)),
            StmtKind::Declaration(declaration) if self.misread_product(declaration).is_some() => {}
            StmtKind::Declaration(declaration) => {
                self.collect_types(declaration.specifiers.ty);
                self.note_declared_struct(declaration);
                for &declarator in &declaration.declarators {
                    self.collect_node(match declarator {
                        Declarator::Variable(variable) if declaration.is_typedef() => Node::Alias(variable),
                        Declarator::Variable(variable) => Node::Variable(variable),
                        Declarator::Prototype(function) => Node::Function(function),
                    });
                }
            }
            _ => {}
        }
    }

    /// Makes items of a struct or enum definition. As in C, those inside it belong to the scope around it.
    pub fn collect_types(&mut self, ty: TypeName) {
        match ty {
            TypeName::Struct(id) if !self.items.by_node.contains_key(&(Node::Struct(id), self.instance)) => {
                self.collect_node(Node::Struct(id));
                // What a generic defines inside itself belongs to each instance.
                if !self.ast[id].type_parameters.is_empty() {
                    return;
                }
                for &field in &self.ast[id].fields {
                    if let StmtKind::Declaration(declaration) = &self.ast[field].kind {
                        with_room(|| self.collect_types(declaration.specifiers.ty));
                    }
                }
            }
            TypeName::Enum(id) if !self.items.by_node.contains_key(&(Node::Enum(id), self.instance)) => {
                for index in 0..self.ast[id].enumerators.len() {
                    self.collect_node(Node::Enumerator(id, index));
                }
                self.collect_node(Node::Enum(id));
            }
            TypeName::Pointer(id) => self.collect_types(self.ast[id].pointee.ty),
            _ => {}
        }
    }

    /// Makes an item, and gives it its name in the current scope.
    pub fn collect_node(&mut self, node: Node) {
        if let Node::Function(function) = node {
            self.collect_types(self.ast[function].specifiers.ty);
        }
        let (namespace, Some(name)) = self.name_of(node) else {
            self.new_item(node, Linkage::Private);
            return;
        };
        if self.scopes.depth() == 0 && self.is_in_library() {
            let is_static = self.storage_of(node) == Some(Storage::Static);
            let is_hidden = is_static || (namespace == Namespace::Tag && self.text(name.symbol) != "map");
            let item = self.new_item(node, if is_hidden { Linkage::Private } else { Linkage::Public });
            return self.items.library.entry((namespace, name.symbol)).or_default().push(item);
        }
        if self.scopes.depth() == 0 {
            return self.declare_in_file(node, (namespace, name.symbol));
        }
        let item = self.new_item(node, Linkage::Private);
        self.bind(namespace, name, Resolution::Item(item));
    }

    pub(super) fn new_item(&mut self, node: Node, linkage: Linkage) -> ItemId {
        let item = Item {
            primary: self.declaration(node),
            others: Vec::new(),
            linkage,
            depth: self.scopes.depth(),
            instance: self.instance,
            state: State::Waiting,
        };
        let id = self.items.all.alloc(item);
        self.items.by_node.insert((node, self.instance), id);
        id
    }

    fn declaration(&self, node: Node) -> Declaration {
        let span = match (self.name_of(node).1, node) {
            (Some(name), _) => name.span,
            (None, Node::Struct(id)) => self.ast[id].span,
            (None, Node::Enum(id)) => self.ast[id].span,
            (None, _) => unreachable!("only types may lack a name"),
        };
        Declaration { node, file: self.file, span }
    }

    pub(super) fn name_of(&self, node: Node) -> (Namespace, Option<Name>) {
        match node {
            Node::Function(id) => (Namespace::Value, Some(self.ast[id].name)),
            Node::Variable(id) | Node::Alias(id) => (Namespace::Value, self.ast[id].name),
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

    fn strength(&self, node: Node) -> Strength {
        match node {
            Node::Alias(_) => Strength::Declaration,
            _ if !self.is_definition(node) => Strength::Declaration,
            Node::Variable(id) if self.ast[id].initializer.is_none() => match self.ast[id].dimensions.first() {
                Some(None) => Strength::TentativeWithoutLength,
                _ => Strength::Tentative,
            },
            _ => Strength::Definition,
        }
    }

    fn declare_in_file(&mut self, node: Node, key: Key) {
        let is_for_prelude_only = self.is_in_prelude() && key.0 == Namespace::Tag;
        let is_displaced = self.is_displaced_main(node, key);
        if is_displaced {
            self.items.batch.displaced_mains.insert(self.declaration(node).span);
        }
        let is_private = self.storage_of(node) == Some(Storage::Static) || is_for_prelude_only || is_displaced;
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

    /// An imported file's `main` gives way to that of a file which was read before it, as its importer was.
    fn is_displaced_main(&self, node: Node, key: Key) -> bool {
        let (batch, all) = (&self.items.batch, &self.items.all);
        matches!(node, Node::Function(_))
            && self.text(key.1) == "main"
            && batch.imported.contains(&self.file)
            && batch.public.get(&key).is_some_and(|&other| all[other].primary.file != self.file)
    }

    fn redeclare(&mut self, item: ItemId, node: Node) -> ItemId {
        let (first, mut primary) = (self.items.all[item].primary, self.declaration(node));
        let is_same_kind = matches!(
            (first.node, node),
            (Node::Function(_), Node::Function(_))
                | (Node::Variable(_), Node::Variable(_))
                | (Node::Alias(_), Node::Alias(_))
        );
        let has_generic = [first.node, node].iter().any(|&it| !self.type_parameters(it).is_empty());
        let (old, new) = (self.strength(first.node), self.strength(node));
        let weakest_clash =
            if first.file == self.file { Strength::Definition } else { Strength::TentativeWithoutLength };
        if !is_same_kind || has_generic || old.min(new) >= weakest_clash {
            self.report_defined_twice(primary.span, first.span);
            return self.new_item(node, Linkage::Private);
        }
        if self.storage_of(node) == Some(Storage::Static) && self.items.all[item].linkage == Linkage::Public {
            self.report_late_static(primary.span, first.span);
        }
        if new > old {
            std::mem::swap(&mut self.items.all[item].primary, &mut primary);
        }
        self.items.all[item].others.push(primary);
        self.items.by_node.insert((node, self.instance), item);
        item
    }
}
