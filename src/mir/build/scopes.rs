//! Scopes, their clean-up, and the jumps that leave them.
//!
//! Each clean-up is written once for each place that jumps past it can be going to, however many jumps there are:
//!
//! ```text
//! int a[n]                             a = allocate
//! if (x) return 1                      if x: jump free_a(1)
//! int b[n]                             b = allocate
//! if (y) return 2                      if y: jump free_b(2)
//! return 3                             jump free_b(3)
//!                           free_b(r): free(b); jump free_a(r)
//!                           free_a(r): free(a); return r
//! ```

use super::builder::Builder;
use crate::mir::{BlockId, Exit, Glue, Scalar, Value};
use crate::operator::Comparison;
use crate::typed::Type;

#[derive(Default)]
pub struct Scopes {
    /// What the open scopes must do as they end, the innermost last.
    cleanups: Vec<Cleanup>,
    /// Where `break` and `continue` go, the innermost last.
    pub breaks: Vec<Target>,
    pub continues: Vec<Target>,
}

/// What is done to an address when its scope ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Frees an array on the heap.
    Free,
    Drop(Type),
    /// Drops so many values in a row.
    DropElements(Type, Value),
    EndLoan,
    /// The value has been moved away.
    Nothing,
}

pub struct Cleanup {
    action: Action,
    /// In code that survives errors, its place on the thread's list of clean-ups.
    record: Option<Value>,
    pub address: Value,
    /// Whether it was made in a branch that may not have run, in which case the address is null.
    pub is_conditional: bool,
    /// The blocks that do this on the way to each target.
    exits: Vec<(Target, BlockId)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Return,
    Block {
        block: BlockId,
        /// How many clean-ups lie outside it.
        depth: usize,
    },
}

impl Scopes {
    pub fn target(&self, block: BlockId) -> Target {
        Target::Block { block, depth: self.depth() }
    }

    pub fn depth(&self) -> usize {
        self.cleanups.len()
    }

    /// Takes away the clean-ups past some depth, which no jump has crossed, for `put_back`.
    pub fn take_from(&mut self, depth: usize) -> Vec<Cleanup> {
        self.cleanups.split_off(depth)
    }

    pub fn put_back(&mut self, cleanup: Cleanup) {
        self.cleanups.push(cleanup);
    }
}

impl Builder<'_> {
    /// Has the innermost scope do something as it ends, and an error that the program survives too.
    pub fn defer(&mut self, action: Action, address: Value) {
        let record = self.record_cleanup(action, address);
        self.scopes.cleanups.push(Cleanup { action, record, address, is_conditional: false, exits: Vec::new() });
    }

    /// Says that a temporary's bytes have been moved away.
    pub fn cancel_drop(&mut self, temporary: Value) {
        let is_its_drop = |it: &&mut Cleanup| it.address == temporary && matches!(it.action, Action::Drop(_));
        let cleanup = self.scopes.cleanups.iter_mut().rev().find(is_its_drop).expect("the temporary is alive");
        if let (Action::Drop(ty), Some(_)) = (std::mem::replace(&mut cleanup.action, Action::Nothing), cleanup.record) {
            self.store_zero(temporary, ty);
        }
    }

    /// Builds something, and then cleans up after it. Its temporaries' slots can then be used again.
    pub fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let (depth, temporaries) = (self.scopes.depth(), self.frame.temporaries());
        let borrowed = self.variables.borrowed.len();
        let result = build(self);
        self.variables.borrowed.truncate(borrowed);
        while self.scopes.depth() > depth {
            self.close_cleanup();
        }
        self.frame.release_temporaries(temporaries);
        result
    }

    fn close_cleanup(&mut self) {
        let cleanup = self.scopes.cleanups.pop().expect("a scope is open");
        if self.is_live() {
            self.clean_up(&cleanup);
        }
        let onward = self.mir.block;
        for &(target, block) in &cleanup.exits {
            self.mir.start(block);
            self.clean_up(&cleanup);
            self.jump_to(target, self.mir[block].phis.first().copied());
        }
        self.mir.block = onward;
    }

    fn clean_up(&mut self, cleanup: &Cleanup) {
        let (address, none) = (cleanup.address, self.mir.zero(Scalar::Address));
        let exists = if cleanup.is_conditional {
            self.mir.compare_to_zero(Comparison::NotEqual, address)
        } else {
            self.mir.bool(true)
        };
        self.when(exists, "cleanup", |builder| {
            if let Some(record) = cleanup.record {
                builder.forget_cleanup(record);
            }
            match cleanup.action {
                Action::Free => builder.free(address),
                Action::Drop(ty) => _ = builder.call_glue(Glue::Drop, ty, &[address, none]),
                Action::DropElements(ty, count) => {
                    _ = builder.call_glue(Glue::DropElements, ty, &[address, none, count])
                }
                Action::EndLoan => builder.count_loan(address, -1),
                Action::Nothing => {}
            }
        });
    }

    /// Jumps out of scopes. A return brings its value.
    pub fn jump_to(&mut self, target: Target, value: Option<Value>) {
        let innermost = match (target, self.scopes.depth()) {
            (Target::Return, 0) => return self.mir.end(Exit::Return(value)),
            (Target::Block { block, depth }, open) if depth == open => return self.mir.jump(block, []),
            (_, open) => &mut self.scopes.cleanups[open - 1],
        };
        let block = match innermost.exits.iter().find(|(known, _)| *known == target) {
            Some(&(_, block)) => block,
            None => {
                let block = self.mir.new_block("cleanup");
                if let Some(ty) = value.map(|value| self.mir.type_of(value)) {
                    self.mir.new_phi(block, ty);
                }
                innermost.exits.push((target, block));
                block
            }
        };
        self.mir.jump(block, value);
    }
}
