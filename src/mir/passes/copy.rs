//! Copying blocks, for inlining, unrolling and loop versioning.

use rustc_hash::FxHashMap;

use crate::mir::{Block, BlockId, Body, Instruction, Site, Value};

/// What stands for each value and block in a copy. Those that are not here stand for themselves.
#[derive(Default)]
pub struct Copies {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<BlockId, BlockId>,
}

impl Copies {
    /// Copies blocks, which must be in order, and gives the copies. It does not add them to `to`'s order.
    pub fn copy(
        &mut self,
        from: &Body,
        blocks: &[BlockId],
        to: &mut Body,
        site: impl Fn(Site) -> Site,
    ) -> Vec<BlockId> {
        let copy_of = |&block: &BlockId| *self.blocks.entry(block).or_insert_with(|| to.new_block(from[block].name));
        let copies: Vec<_> = blocks.iter().map(copy_of).collect();
        for (&block, &copy) in blocks.iter().zip(&copies) {
            let Block { name, ref phis, ref code, ref exit, exit_site, heat } = from[block];
            let phis = phis.iter().map(|&phi| self.copy_value(from, phi, to, &site)).collect();
            let code = code.iter().map(|&value| self.copy_value(from, value, to, &site)).collect();
            let mut exit = exit.clone();
            exit.map_operands(|operand| self.value(operand));
            for edge in exit.edges_mut() {
                edge.to = self.blocks.get(&edge.to).copied().unwrap_or(edge.to);
            }
            to[copy] = Block { name, phis, code, exit, exit_site: site(exit_site), heat };
        }
        copies
    }

    pub fn copy_value(&mut self, from: &Body, value: Value, to: &mut Body, site: impl Fn(Site) -> Site) -> Value {
        let mut instruction = Instruction { site: site(from[value].site), ..from[value].clone() };
        instruction.op.map_operands(|operand| self.value(operand));
        let copy = to.instructions.alloc(instruction);
        if let Some(name) = from.names.get(&value) {
            to.names.insert(copy, name.clone());
        }
        self.values.insert(value, copy);
        copy
    }

    pub fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }
}
