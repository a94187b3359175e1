//! The names declared in the blocks around the code being checked.

use std::ops::Range;

use rustc_hash::FxHashSet;
use string_interner::Symbol as _;

use super::Builtin;
use super::items::ItemId;
use crate::source::Span;
use crate::syntax::ast::Symbol;
use crate::typed::{FunctionId, GlobalId, Intrinsic, LocalId, Number, Pointee, Type};

/// As in C, `struct Point` and a variable `Point` do not clash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Value,
    Tag,
}

pub type Key = (Namespace, Symbol);

/// A variable of one of the bodies being checked. The bodies inside that one know only this much of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalVariable {
    pub id: LocalId,
    /// The `Context::level` of its body.
    pub level: u32,
    pub ty: Type,
    pub is_reference: bool,
    pub is_const: bool,
    /// The end of its declaration, with any initialiser.
    pub ready_at: u32,
}

/// What a name refers to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolution {
    /// Its error is already reported.
    Invalid,
    Local(LocalVariable),
    Global(GlobalId),
    Enumerator(i64, Number),
    Function(FunctionId),
    Type(Type),
    /// A struct that is never defined, which can be used only through a handle.
    Opaque(Pointee),
    Null,
    /// A generic function or struct.
    Generic(ItemId),
    /// The built-in `list`, which needs its type of element.
    List,
    Builtin(Builtin),
    /// An operation that only the library can name.
    Intrinsic(Intrinsic),
    /// A declaration, which resolves to one of the above when first needed.
    Item(ItemId),
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub key: Key,
    pub resolution: Resolution,
    pub span: Span,
    /// The latest binding of the same name before this one.
    previous: Option<u32>,
    /// The one that was visible, which differs while scopes are hidden.
    shadows: Option<u32>,
}

struct Scope {
    first_binding: usize,
    span: Span,
}

/// One stack of bindings, with each name's latest at hand, so that a lookup costs no hashing.
#[derive(Default)]
pub struct Scopes {
    bindings: Vec<Binding>,
    latest: Vec<Option<u32>>,
    open: Vec<Scope>,
    /// Bindings that lookups pass over while something declared further out is resolved.
    hidden: Vec<Range<usize>>,
    /// The variables that an inner body has named, by where they are declared.
    pub named_from_inside: FxHashSet<Span>,
}

fn slot((namespace, symbol): Key) -> usize {
    symbol.to_usize() * 2 + namespace as usize
}

impl Scopes {
    pub fn enter(&mut self, span: Span) {
        self.open.push(Scope { first_binding: self.bindings.len(), span });
    }

    pub fn leave(&mut self) {
        let scope = self.open.pop().expect("a scope is open");
        for binding in self.bindings.drain(scope.first_binding..).rev() {
            self.latest[slot(binding.key)] = binding.previous;
        }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// The text of the scope at some depth. The file itself, at depth 0, has none.
    pub fn span_at(&self, depth: usize) -> Option<Span> {
        Some(self.open.get(depth.checked_sub(1)?)?.span)
    }

    pub fn bind(&mut self, key: Key, resolution: Resolution, span: Span) {
        if self.latest.len() <= slot(key) {
            self.latest.resize(slot(key) + 1, None);
        }
        let shadows = self.position(key).map(|index| index as u32);
        let previous = self.latest[slot(key)].replace(self.bindings.len() as u32);
        self.bindings.push(Binding { key, resolution, span, previous, shadows });
    }

    fn position(&self, key: Key) -> Option<usize> {
        let mut index = (*self.latest.get(slot(key))?)? as usize;
        while self.hidden.iter().rev().take_while(|range| range.end > index).any(|range| range.start <= index) {
            index = self.bindings[index].shadows? as usize;
        }
        Some(index)
    }

    pub fn find(&self, key: Key) -> Option<&Binding> {
        self.position(key).map(|index| &self.bindings[index])
    }

    /// The visible binding, and then each that it hides.
    pub fn find_all(&self, key: Key) -> impl Iterator<Item = &Binding> {
        std::iter::successors(self.find(key), |binding| Some(&self.bindings[binding.shadows? as usize]))
    }

    pub fn find_in_innermost(&self, key: Key) -> Option<&Binding> {
        let first = self.open.last()?.first_binding;
        self.position(key).filter(|&index| index >= first).map(|index| &self.bindings[index])
    }

    /// Hides all but the outermost `depth` scopes, until `reveal`.
    pub fn hide_beyond(&mut self, depth: usize) {
        let first = self.open.get(depth).map_or(self.bindings.len(), |scope| scope.first_binding);
        self.hidden.push(first..self.bindings.len());
    }

    pub fn reveal(&mut self) {
        self.hidden.pop();
    }

    /// The innermost first.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.bindings.iter().rev().map(|binding| binding.key)
    }
}
