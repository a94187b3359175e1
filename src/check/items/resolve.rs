//! From a name to what it refers to, resolving its item if this is the first use.

use super::{Item, ItemId, Node, State};
use crate::check::Context;
use crate::check::builtins::library_intrinsic;
use crate::check::scopes::{Key, Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{FileId, Span};
use crate::stack::with_room;
use crate::syntax::ast::{Name, Symbol};
use crate::typed::{Linkage, Type};

impl Context<'_> {
    /// What a name refers to in one namespace, and where it was declared.
    pub fn find(&mut self, namespace: Namespace, name: Name) -> Option<(Resolution, Span)> {
        let key = (namespace, name.symbol);
        let (resolution, span) = match self.scopes.find(key) {
            Some(binding) => (binding.resolution, binding.span),
            None => (self.find_at_top_level(key)?, name.span),
        };
        Some(self.refer_to(resolution, span, name))
    }

    /// The library never sees a program's names.
    pub(super) fn find_at_top_level(&self, key: Key) -> Option<Resolution> {
        if !self.is_in_library() {
            return self.items.find(self.file, key);
        }
        let own = self.items.library.get(&key).map(|items| &items[0]);
        // The prelude has private functions with names such as `reserve`, which must not hide the built-in ones.
        let is_built_in = self.items.builtins.contains_key(&key.1) || library_intrinsic(self.text(key.1)).is_some();
        own.or_else(|| self.items.prelude.get(&(FileId::PRELUDE, key)).filter(|_| !is_built_in))
            .map(|&item| Resolution::Item(item))
    }

    /// Resolves what a name was found to mean, and records the use.
    pub(super) fn refer_to(&mut self, resolution: Resolution, declared: Span, name: Name) -> (Resolution, Span) {
        let (resolution, declared) = match resolution {
            Resolution::Item(item) => (self.resolve(item, name.span), self.items.all[item].primary.span),
            _ => (resolution, declared),
        };
        self.record_use(name.span, declared);
        (resolution, declared)
    }

    /// What a name refers to with no keyword before it. A struct's or enum's name counts, unless something hides it.
    pub fn lookup(&mut self, name: Name) -> Option<(Resolution, Span)> {
        let value = (Namespace::Value, name.symbol);
        let is_tag_nearer =
            self.scopes.find(value).is_none() && !self.is_own(value) && self.is_own((Namespace::Tag, name.symbol));
        let first = if is_tag_nearer { None } else { self.find(Namespace::Value, name) };
        first
            .or_else(|| self.find(Namespace::Tag, name))
            .or_else(|| self.find_built_in(name))
            .or_else(|| self.find_declared_struct(name))
    }

    /// What the compiler or the library means by a name, whatever the program does.
    pub fn find_built_in(&mut self, name: Name) -> Option<(Resolution, Span)> {
        let intrinsic = || library_intrinsic(self.text(name.symbol)).filter(|_| self.is_in_library());
        if let Some(builtin) =
            self.items.builtins.get(&name.symbol).copied().or_else(|| intrinsic().map(Resolution::Intrinsic))
        {
            return Some((builtin, name.span));
        }
        let item = self.public_in_library(name)?;
        Some(self.refer_to(Resolution::Item(item), name.span, name))
    }

    /// Where this file declares a top-level variable of some name that is not `const`.
    pub fn changeable_global(&self, name: Symbol) -> Option<Span> {
        let primary = self.items.all[*self.items.batch.own.get(&(self.file, (Namespace::Value, name)))?].primary;
        matches!(primary.node, Node::Variable(id) if !self.ast[id].specifiers.is_const).then_some(primary.span)
    }

    pub fn has_built_in(&self, name: Name) -> bool {
        self.items.builtins.contains_key(&name.symbol) || self.public_in_library(name).is_some()
    }

    fn public_in_library(&self, name: Name) -> Option<ItemId> {
        let items =
            [Namespace::Value, Namespace::Tag].map(|namespace| self.items.library.get(&(namespace, name.symbol)));
        items.into_iter().flatten().map(|items| items[0]).find(|&item| self.items.all[item].linkage == Linkage::Public)
    }

    /// The same as `lookup`, but it looks past variables, as in `list<string> keys = keys(m)`.
    pub fn lookup_callee(&mut self, name: Name) -> Option<(Resolution, Span)> {
        let key = (Namespace::Value, name.symbol);
        let in_blocks = self.scopes.find_all(key).map(|binding| (binding.resolution, binding.span));
        let outside = std::iter::once_with(|| self.find_at_top_level(key))
            .chain(std::iter::once_with(|| self.items.public_in_prelude(key)));
        let mut meanings = in_blocks.chain(outside.flatten().map(|resolution| (resolution, name.span)));
        let is_hidden = meanings.next().is_some_and(|(nearest, _)| self.is_variable(nearest));
        let further = if is_hidden { meanings.find(|&(resolution, _)| !self.is_variable(resolution)) } else { None };
        drop(meanings);
        match further {
            Some((resolution, declared)) => Some(self.refer_to(resolution, declared, name)),
            None if is_hidden => {
                self.find(Namespace::Tag, name).or_else(|| self.find_built_in(name)).or_else(|| self.lookup(name))
            }
            None => self.lookup(name),
        }
    }

    /// Whether it is a value that is certainly no function.
    pub fn is_variable(&self, resolution: Resolution) -> bool {
        match resolution {
            Resolution::Local(local) => !matches!(local.ty, Type::Function(_) | Type::Error),
            Resolution::Global(_) | Resolution::Enumerator(..) => true,
            Resolution::Item(item) => {
                matches!(self.items.all[item].primary.node, Node::Variable(_) | Node::Enumerator(..))
            }
            _ => false,
        }
    }

    /// Whether the program itself declares a name, and not the prelude or an earlier entry.
    fn is_own(&self, key: Key) -> bool {
        let batch = &self.items.batch;
        let is_public = || batch.public.contains_key(&key) && batch.visibility.has(self.file);
        self.scopes.find(key).is_some() || batch.own.contains_key(&(self.file, key)) || is_public()
    }

    pub fn resolve_node(&mut self, node: Node) -> Resolution {
        let item = self.items.by_node[&(node, self.instance)];
        self.resolve(item, self.items.all[item].primary.span)
    }

    /// Resolves an item in the scope where it was declared, or gives what it resolved to before.
    pub fn resolve(&mut self, item: ItemId, needed_at: Span) -> Resolution {
        let Item { primary, depth, instance, state, .. } = self.items.all[item];
        match state {
            State::Done(resolution) => return resolution,
            State::InProgress => {
                let error = self.depends_on_itself(primary.span, needed_at);
                self.report(error);
                return Resolution::Invalid;
            }
            State::Waiting => self.items.all[item].state = State::InProgress,
        }
        self.scopes.hide_beyond(depth);
        let resolution = with_room(|| self.in_instance(primary.file, instance).check_item(item));
        self.scopes.reveal();
        self.items.all[item].state = State::Done(resolution);
        if self.name_of(primary.node).1.is_some() {
            self.record_resolution(primary.span, resolution, self.scopes.span_at(depth));
        }
        resolution
    }

    fn check_item(&mut self, item: ItemId) -> Resolution {
        match self.items.all[item].primary.node {
            node if !self.type_parameters(node).is_empty() => self.declare_generic(item),
            Node::Function(function) => Resolution::Function(self.declare_function(item, function)),
            Node::Variable(variable) => Resolution::Global(self.declare_global(item, variable)),
            Node::Alias(alias) => self.check_alias(alias),
            Node::Struct(id) => Resolution::Type(self.declare_struct(item, id)),
            Node::Enum(id) => Resolution::Type(self.check_enum(id)),
            Node::Enumerator(id, index) => self.check_enumerator(id, index),
        }
    }

    pub(super) fn depends_on_itself(&self, declared: Span, needed_at: Span) -> Diagnostic {
        let message = format!("`{}` is defined in terms of itself", self.sources.slice(declared));
        Diagnostic::new(Code::DependsOnItself, needed_at, message).also(declared, "its definition starts here")
    }
}
