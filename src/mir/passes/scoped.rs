//! A map for a walk of the dominator tree. What is learnt in a block holds in the blocks that it dominates.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::mir::{BlockId, Cfg};

pub struct ScopedMap<K, V> {
    entries: FxHashMap<K, V>,
    /// What each insertion replaced.
    undo: Vec<(K, Option<V>)>,
    /// The open scopes, each with the length that `undo` had at its start.
    scopes: Vec<(BlockId, usize)>,
}

impl<K: Clone + Eq + Hash, V: Copy> ScopedMap<K, V> {
    pub fn new() -> Self {
        Self { entries: FxHashMap::default(), undo: Vec::new(), scopes: Vec::new() }
    }

    /// Moves to the next block of `Cfg::preorder`.
    pub fn enter(&mut self, cfg: &Cfg, block: BlockId) {
        while let Some((_, mark)) = self.scopes.pop_if(|(open, _)| !cfg.dominates(*open, block)) {
            self.forget_since(mark);
        }
        self.scopes.push((block, self.mark()));
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.entries.get(key).copied()
    }

    pub fn insert(&mut self, key: K, value: V) {
        let replaced = self.entries.insert(key.clone(), value);
        self.undo.push((key, replaced));
    }

    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for (key, replaced) in self.undo.drain(mark..).rev() {
            match replaced {
                Some(value) => self.entries.insert(key, value),
                None => self.entries.remove(&key),
            };
        }
    }
}
