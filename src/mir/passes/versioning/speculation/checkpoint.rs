//! Saves the elements that a chunk may write, so that it can be undone.
//!
//! ```text
//! a[2 * i] = x; a[2 * i + 1] = y       copy a[2 * first] to a[2 * last + 1] into the scratch memory
//! ```
//!
//! An array that the loop does not read needs no saving. The slow path writes the same again, or ends the program.

use crate::mir::passes::effects::Effects;
use crate::mir::passes::versioning::guard::Guard;
use crate::mir::passes::versioning::pattern::{Pattern, element_of};
use crate::mir::passes::versioning::shape::Shape;
use crate::mir::{Element, Op, SCRATCH_SIZE, Scalar, Symbol, Value, Writer};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::Number;

/// Room for stores that are some way apart, as `a[i]` and `a[i + 3]` are.
const SPARE_BYTES: i64 = 64;

pub struct Checkpoint(Vec<Stretch>);

struct Stretch {
    start: Value,
    size: Value,
    copy: Value,
}

/// The bytes of the scratch memory for each array.
fn share(pattern: &Pattern) -> i64 {
    SCRATCH_SIZE as i64 / pattern.written.len().max(1) as i64 / SPARE_BYTES * SPARE_BYTES
}

pub fn most_passes(pattern: &Pattern) -> i64 {
    (share(pattern) - SPARE_BYTES) / pattern.written_stride.max(1)
}

/// Whether a load may see what is stored in these elements.
fn is_read(shape: &Shape, elements: &[Value], effects: &Effects) -> bool {
    let (body, mut written, mut read) = (shape.body, Vec::new(), Vec::new());
    for value in shape.code() {
        match body[value].op {
            Op::Load(address, access) => read.push(effects.region(body, address, access, body.type_of(value))),
            Op::Store { address, .. } if element_of(body, address).is_some_and(|(it, _)| elements.contains(&it)) => {
                written.extend(effects.written_by(body, value));
            }
            _ => {}
        }
    }
    read.iter().any(|read| written.iter().any(|&written| read.may_overlap(written)))
}

impl Checkpoint {
    /// The indices must have been required to be in bounds.
    pub fn plan(guard: &mut Guard, pattern: &Pattern, effects: &Effects) -> Option<Self> {
        let (body, mut stretches) = (guard.shape.body, Vec::new());
        for (place, elements) in (0..).zip(&pattern.written) {
            if !is_read(guard.shape, elements, effects) {
                continue;
            }
            let mut all = None;
            for &element in elements {
                guard.turn_to(element);
                let bounds = guard.bounds(element_of(body, element)?.1.index)?;
                all = Some(all.map_or(bounds, |all| guard.union(all, bounds)));
            }
            let (bounds, (_, element)) = (all?, element_of(body, elements[0])?);
            guard.require_that(bounds.low, Comparison::LessOrEqual, bounds.high)?;
            let (array, count, one) = (guard.hoist(element.array), guard.hoist(element.count), guard.mir.long(1));
            let [start, end] = [bounds.low, guard.wrapping(Arithmetic::Add, bounds.high, one)].map(|index| {
                guard.compute(Op::Element(Element { array, index, length: None, count, ..element }), Scalar::Address)
            });
            stretches.push((start, end, place * share(pattern)));
        }
        // The addresses mean nothing unless the indices are in bounds.
        let valid = guard.mir.new_block("guard");
        guard.finish(valid.into());
        guard.mir.start(valid);
        let mut saved = Vec::new();
        for (start, end, offset) in stretches {
            let [first, last] = [start, end].map(|address| guard.mir.convert(address, Number::Long));
            let (size, room) = (guard.wrapping(Arithmetic::Subtract, last, first), guard.mir.long(share(pattern)));
            guard.require_that(size, Comparison::LessOrEqual, room)?;
            let scratch = guard.mir.symbol(Symbol::Scratch);
            saved.push(Stretch { start, size, copy: guard.mir.offset(scratch, offset as u64) });
        }
        Some(Self(saved))
    }

    pub fn save(&self, mir: &mut Writer) {
        for &Stretch { start, size, copy } in &self.0 {
            mir.push(Op::Copy { to: copy, from: start, size, align: 1 }, None);
        }
    }

    pub fn restore(&self, mir: &mut Writer) {
        for &Stretch { start, size, copy } in &self.0 {
            mir.push(Op::Copy { to: start, from: copy, size, align: 1 }, None);
        }
    }
}
