//! From a name to what it refers to, resolving its item if this is the first use.

use super::{Declaration, Item, ItemId, Node, State};
use crate::check::Context;
use crate::check::scopes::{Key, Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::Name;

impl Context<'_> {
    /// What a name refers to in one namespace, and where it was declared.
    pub fn find(&mut self, namespace: Namespace, name: Name) -> Option<(Resolution, Span)> {
        let key = (namespace, name.symbol);
        let (resolution, span) = match self.scopes.find(key) {
            Some(binding) => (binding.resolution, binding.span),
            None => (self.items.find(self.file, key)?, name.span),
        };
        let (resolution, span) = match resolution {
            Resolution::Item(item) => (self.resolve(item, name.span), self.items.all[item].primary.span),
            _ => (resolution, span),
        };
        self.record_use(name.span, span);
        Some((resolution, span))
    }

    /// What a name refers to with no keyword before it. A struct's or enum's name counts, unless something hides it.
    pub fn lookup(&mut self, name: Name) -> Option<(Resolution, Span)> {
        let value = (Namespace::Value, name.symbol);
        let is_tag_nearer =
            self.scopes.find(value).is_none() && !self.is_own(value) && self.is_own((Namespace::Tag, name.symbol));
        let first = if is_tag_nearer { None } else { self.find(Namespace::Value, name) };
        first
            .or_else(|| self.find(Namespace::Tag, name))
            .or_else(|| Some((*self.items.builtins.get(&name.symbol)?, name.span)))
    }

    /// Whether the program itself declares a name, and not the prelude or an earlier entry.
    fn is_own(&self, key: Key) -> bool {
        let batch = &self.items.batch;
        self.scopes.find(key).is_some() || batch.own.contains_key(&(self.file, key)) || batch.public.contains_key(&key)
    }

    pub fn resolve_node(&mut self, node: Node) -> Resolution {
        let item = self.items.batch.by_node[&node];
        self.resolve(item, self.items.all[item].primary.span)
    }

    /// Resolves an item in the scope where it was declared, or gives what it resolved to before.
    pub fn resolve(&mut self, item: ItemId, needed_at: Span) -> Resolution {
        let Item { primary, depth, state, .. } = self.items.all[item];
        match state {
            State::Done(resolution) => return resolution,
            State::InProgress => return self.depends_on_itself(primary, needed_at),
            State::Waiting => self.items.all[item].state = State::InProgress,
        }
        self.scopes.hide_beyond(depth);
        let resolution = with_room(|| self.in_file(primary.file).check_item(item));
        self.scopes.reveal();
        self.items.all[item].state = State::Done(resolution);
        if self.name_of(primary.node).1.is_some() {
            self.record_resolution(primary.span, resolution, self.scopes.span_at(depth));
        }
        resolution
    }

    fn check_item(&mut self, item: ItemId) -> Resolution {
        match self.items.all[item].primary.node {
            Node::Function(function) => Resolution::Function(self.declare_function(item, function)),
            Node::Variable(variable) => Resolution::Global(self.declare_global(item, variable)),
            Node::Struct(id) => Resolution::Type(self.check_struct(id)),
            Node::Enum(id) => Resolution::Type(self.check_enum(id)),
            Node::Enumerator(id, index) => self.check_enumerator(id, index),
        }
    }

    fn depends_on_itself(&mut self, primary: Declaration, needed_at: Span) -> Resolution {
        let name = self.sources.slice(primary.span);
        let error =
            Diagnostic::new(Code::DependsOnItself, needed_at, format!("`{name}` is defined in terms of itself"));
        let error = error.also(primary.span, "its definition starts here");
        self.report(match primary.node {
            Node::Struct(_) => {
                error.help("a struct cannot hold itself: keep the nodes in an array, and link them by index")
            }
            _ => error,
        });
        Resolution::Invalid
    }
}
