//! Which uses of a variable are its last, so that its value can be moved and need not be copied.
//!
//! The builder cannot know that yet when it meets a use. So it branches on a placeholder, and notes each use and
//! overwrite. Once the graph is whole, a liveness analysis makes each placeholder true or false.
//!
//! ```text
//! b = a            copied, since `a` is used again
//! a = grown(a)     moved, since `a` is overwritten before its next use
//! ```

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::aliasing::Root;
use super::builder::Builder;
use crate::mir::{BlockId, Cfg, Op, Scalar, Value};
use crate::typed::{ExprId, ExprKind, Holds, LocalId, Origin};

/// What the builder knows of the variables of the body that it is reading.
#[derive(Default)]
pub struct Variables {
    /// What each local reference, or variable that stands in for an element, is part of.
    pub aliases: FxHashMap<LocalId, Root>,
    /// The locals that may be moved from, each with whether the function owns it. A caller decides that for a parameter.
    pub owned: FxHashMap<LocalId, Value>,
    /// The roots that something still points into, the latest last.
    pub borrowed: Vec<Root>,
    /// The places that a writable reference or `for` is bound to.
    pub bound_writably: OnceCell<FxHashSet<ExprId>>,
    events: FxHashMap<Root, Vec<(BlockId, Event)>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Use,
    /// A use, and the placeholder for whether it is the last.
    MaybeLast(Value),
    Overwrite,
}

impl Builder<'_> {
    /// The variable that a place is part of, and whether it is owned, if it may ever be moved from.
    fn movable(&mut self, place: ExprId) -> Option<(Root, Value)> {
        match self.body[self.body.root(place)].kind {
            ExprKind::Local(local) => Some((Root::Local(local), *self.variables.owned.get(&local)?)),
            // A top-level variable counts as a local if nothing else can ever name it.
            ExprKind::Global(global) if self.origin == Origin::TopLevel => {
                let (source, product) = (&self.program[global], self.context.options.product);
                let is_hidden = match self.types.holds(source.ty) {
                    Holds::Numbers => false,
                    Holds::Strings | Holds::Containers => !product.is_hosted() && !source.is_const,
                };
                let is_local = is_hidden && !self.context.global_uses().shared.contains(&global);
                is_local.then(|| (Root::Global(global), self.mir.bool(true)))
            }
            _ => None,
        }
    }

    /// Notes an event for the variable that a place is part of.
    pub fn note(&mut self, place: ExprId, event: Event) {
        if let Some((root, _)) = self.movable(place) {
            self.note_root(root, event);
        }
    }

    pub fn note_root(&mut self, root: Root, event: Event) {
        let block = self.mir.block.expect("there is an open block");
        self.variables.events.entry(root).or_default().push((block, event));
    }

    /// Keeps a place's variable from being moved, until the innermost scope ends.
    pub fn borrow(&mut self, place: ExprId) {
        let root = self.root_of(place);
        self.variables.borrowed.push(root);
    }

    /// Whether the value at a place may be taken now. `own_borrows` of its root are this use's own.
    pub fn may_move(&mut self, place: ExprId, own_borrows: usize) -> Value {
        if self.root_of(place) == Root::Temporary
            && !matches!(self.body[self.body.root(place)].kind, ExprKind::Local(_))
        {
            return self.mir.bool(true);
        }
        let Some((root, is_owned)) = self.movable(place) else { return self.mir.bool(false) };
        let borrows = self.variables.borrowed.iter().filter(|&&it| it == root || it == Root::Unknown);
        if borrows.count() > own_borrows {
            self.note_root(root, Event::Use);
            return self.mir.bool(false);
        }
        let is_last = self.mir.new_value(Op::Phi, Scalar::BOOL);
        self.note_root(root, Event::MaybeLast(is_last));
        self.mir.and(is_last, is_owned)
    }

    /// Settles the placeholders.
    pub fn find_last_uses(&mut self) {
        let mut variables: Vec<_> = std::mem::take(&mut self.variables.events).into_values().collect();
        variables.retain(|events| events.iter().any(|(_, event)| matches!(event, Event::MaybeLast(_))));
        if variables.is_empty() {
            return;
        }
        let cfg = Cfg::of(&self.mir);
        for events in variables {
            let mut live = live_at_end(&cfg, &events);
            for &(block, event) in events.iter().rev() {
                if let Event::MaybeLast(placeholder) = event {
                    self.mir[placeholder].op = Op::Constant((!live.contains(&block)).into());
                }
                if event == Event::Overwrite {
                    live.remove(&block);
                } else {
                    live.insert(block);
                }
            }
        }
    }
}

/// The blocks after which a variable's value may still be used, given its events in order.
fn live_at_end(cfg: &Cfg, events: &[(BlockId, Event)]) -> FxHashSet<BlockId> {
    let first_events: FxHashMap<_, _> = events.iter().rev().copied().collect();
    let used_first = first_events.iter().filter(|(_, event)| **event != Event::Overwrite);
    let (mut live, mut live_at_start): (FxHashSet<_>, Vec<_>) =
        (FxHashSet::default(), used_first.map(|it| *it.0).collect());
    while let Some(block) = live_at_start.pop() {
        for &earlier in cfg.predecessors(block) {
            if live.insert(earlier) && !first_events.contains_key(&earlier) {
                live_at_start.push(earlier);
            }
        }
    }
    live
}
