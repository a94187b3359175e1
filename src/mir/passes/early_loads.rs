//! Moves checked arithmetic down past the loads that do not need it.
//!
//! ```text
//! %0 = checked %x + %y                 %1 = load a[i - 1]
//! %1 = load a[i - 1]                   %0 = checked %x + %y
//! %2 = checked %0 + %1                 %2 = checked %0 + %1
//! store %2 to a[i]                     store %2 to a[i]
//! ```
//!
//! LLVM replaces a load with what the pass before has stored only if no way out of the loop comes first.

use rustc_hash::FxHashSet;

use crate::mir::{Body, Op, Overflow, Purity};

pub fn run(body: &mut Body) {
    for &block in &body.order {
        let (code, instructions) = (&mut body.blocks[block].code, &body.instructions);
        if !code.iter().any(|&value| matches!(instructions[value].op, Op::Store { .. })) {
            continue;
        }
        let (mut delayed, mut is_delayed) = (Vec::new(), FxHashSet::default());
        for value in std::mem::take(code) {
            let op = &instructions[value].op;
            let mut must_wait = matches!(op, Op::Arithmetic(_, Overflow::Checked, ..));
            op.for_each_operand(|operand| must_wait |= is_delayed.contains(&operand));
            if op.purity() == Purity::Acts || matches!(op, Op::Check(_)) {
                is_delayed.clear();
                code.append(&mut delayed);
                code.push(value);
            } else if must_wait {
                is_delayed.insert(value);
                delayed.push(value);
            } else {
                code.push(value);
            }
        }
        code.append(&mut delayed);
    }
}
