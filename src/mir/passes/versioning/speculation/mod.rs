//! Runs a loop that has checks on its data with none, a chunk at a time, and asks afterwards whether that was right.
//!
//! ```text
//! for (; i < n; i++)          while (at least 8 passes are left, and the next chunk's indices are in bounds)
//!     a[i] += b[i]                save the chunk of a
//!                                 the fast path: a[i] += b[i], wrapping, while noting how large a[i] and b[i] are
//!                                 if (the largest could overflow) { put the chunk of a back; break }
//!                             the slow path: what is left of the loop, as it was
//! ```
//!
//! The fast path has no way out but its end, so LLVM can use vectors and conditional moves. Once a value has
//! wrapped, what `ranges` found no longer holds. So the guard proves every address again, from the counters alone.

mod checkpoint;
mod magnitudes;

use checkpoint::Checkpoint;
use magnitudes::Magnitudes;
use rustc_hash::FxHashSet;

use super::guard::{Guard, Vectors};
use super::pattern::{self, Pattern};
use super::shape::Shape;
use crate::mir::passes::Knowledge;
use crate::mir::passes::copy::Copies;
use crate::mir::passes::ranges::Analysis;
use crate::mir::{BlockId, Body, Edge, Element, End, Exit, Heat, Op, Overflow, Scalar, Value, Writer};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::{Number, Runtime};

/// A chunk's passes are a multiple of this, so that LLVM needs no loop for what its vectors leave over.
const FEWEST_PASSES: i64 = 8;
/// A sum is judged as if each pass added the most, so a longer chunk would fail more often.
const MOST_PASSES: i64 = 1024;
const MOST_ARRAYS_WRITTEN: usize = 4;

/// Adds the new blocks to the end of the body's order. The first takes the place of the loop's header.
pub fn write(body: &mut Body, shape: &Shape, pattern: &Pattern, vectors: Vectors, knowledge: &Knowledge) -> Option<()> {
    let most_arrays = if knowledge.has_one_thread { MOST_ARRAYS_WRITTEN } else { 0 };
    if pattern.written.len() > most_arrays {
        return None;
    }
    let (natural, no_ranges) = (shape.natural, Analysis::default());
    let wary = Shape::new(shape.body, shape.cfg, natural, &no_ranges, &knowledge.effects);
    let [chunk, fast, first, verify, undo] =
        ["chunk", "loop", "loop.body", "verify", "undo"].map(|it| body.new_block(it));
    let mut phis_like_header = |block| -> Vec<_> {
        shape.body[natural.header].phis.iter().map(|&phi| body.new_phi(block, shape.body.type_of(phi))).collect()
    };
    let (before, after) = (phis_like_header(chunk), phis_like_header(fast));
    let slow_path = Edge { to: natural.header, arguments: before.clone() };

    let mut guard = Guard::new(body, &wary, chunk, slow_path.clone());
    let most_passes = checkpoint::most_passes(pattern).min(MOST_PASSES);
    let passes = count_passes(&mut guard, most_passes)?;
    let proved = prove_safe(&mut guard, pattern)?;
    let checkpoint = Checkpoint::plan(&mut guard, pattern, &knowledge.effects)?;
    if vectors == Vectors::Avx2 {
        guard.require_avx2();
    }
    let (start, heat) = (guard.mir.new_block("save"), guard.heat);
    guard.finish(start.into());
    guard.mir.start(start);
    checkpoint.save(&mut guard.mir);

    let (pass, zero) = (guard.mir.new_phi(fast, Scalar::LONG), guard.mir.long(0));
    guard.mir.jump(fast, before.into_iter().chain([zero]));
    guard.mir.start(fast);
    let (goes_on, one) = (guard.mir.compare(Comparison::Less, pass, passes), guard.mir.long(1));
    let next_pass = guard.mir.arithmetic(Arithmetic::Add, Overflow::Impossible, pass, one);
    guard.mir.branch(goes_on, Edge { to: first, arguments: after.clone() }, verify);
    let place_of_copy = guard.mir.order.len();

    guard.mir.start(verify);
    guard.slow_path = undo.into();
    let after = after_chunk(&mut guard, pattern, &proved, after, passes);
    let observations = Magnitudes::require_no_fault(&mut guard, shape, pattern, &proved, passes)?;
    let may_need_more = shape.most_passes() > most_passes.into();
    guard.finish(Edge { to: if may_need_more { chunk } else { natural.header }, arguments: after });
    guard.mir.start(undo);
    checkpoint.restore(&mut guard.mir);
    guard.mir.end(Exit::Jump(slow_path));

    let mut copies = Copies::default();
    copies.blocks.insert(natural.header, first);
    let blocks = copies.copy(shape.body, &natural.blocks, &mut guard.mir, |site| site);
    for (&original, &block) in natural.blocks.iter().zip(&blocks) {
        remove_checks(&mut guard, original, &copies, &proved);
        redirect(&mut guard.mir, block, &blocks, fast, next_pass);
    }
    observations.write(&mut guard.mir, shape, &copies, start);
    body.order.splice(place_of_copy..place_of_copy, blocks);
    (body[fast].heat, body[undo].heat, body[natural.header].heat) = (heat, Heat::Cold, Heat::Remainder);
    Some(())
}

/// How many passes the chunk has. The loop's own test holds in each of them.
fn count_passes(guard: &mut Guard, most: i64) -> Option<Value> {
    let left = guard.most_jumps_back()?;
    let [fewest, most, mask] = [FEWEST_PASSES, most, -FEWEST_PASSES].map(|constant| guard.mir.long(constant));
    guard.branch_on(Op::Compare(Comparison::GreaterOrEqual, left, fewest));
    let passes = guard.min(left, most);
    guard.passes = Some(guard.wrapping(Arithmetic::BitAnd, passes, mask));
    guard.passes
}

/// The header's phis once the chunk has run. Counters are worked out, as LLVM vectorises better if none leaves its loop.
fn after_chunk(
    guard: &mut Guard,
    pattern: &Pattern,
    proved: &FxHashSet<Value>,
    mut phis: Vec<Value>,
    passes: Value,
) -> Vec<Value> {
    let shape = guard.shape;
    for (&original, phi) in shape.body[shape.natural.header].phis.iter().zip(&mut phis) {
        let Some(stride) = pattern.stride(shape, original).and_then(|stride| i16::try_from(stride).ok()) else {
            continue;
        };
        let (stride, first) = (guard.mir.long(stride.into()), guard.first_value(original));
        let distance = guard.wrapping(Arithmetic::Multiply, passes, stride);
        let distance = guard.mir.convert(distance, shape.body.number_of(original));
        let is_exact = proved.contains(&shape.arguments(original)[1]) && shape.body.number_of(original) >= Number::Int;
        *phi = guard.mir.arithmetic(
            Arithmetic::Add,
            if is_exact { Overflow::Impossible } else { Overflow::Wraps },
            first,
            distance,
        );
    }
    phis
}

/// Requires what makes the chunk safe to run on any data. Gives the checks and the arithmetic that cannot fail.
fn prove_safe(guard: &mut Guard, pattern: &Pattern) -> Option<FxHashSet<Value>> {
    let (shape, mut proved) = (guard.shape, FxHashSet::default());
    for value in shape.code() {
        guard.turn_to(value);
        if shape.is_invariant(value) {
            guard.hoist(value);
        }
        match shape.body[value].op {
            Op::Check(ref check) if check.failure != Runtime::FailConversion => {
                guard.prove(check.holds)?;
                proved.insert(value);
            }
            Op::Element(Element { index, length, .. }) if !shape.is_invariant(value) => {
                guard.prove_in_bounds(End::Excluded, index, length?)?;
            }
            Op::Arithmetic(op, _, _, count) if op.is_shift() => {
                let width = guard.mir.long(shape.body.number_of(value).bits().into());
                guard.prove_in_bounds(End::Excluded, count, width)?;
            }
            Op::Arithmetic(
                op @ (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply),
                Overflow::Checked | Overflow::Impossible,
                left,
                right,
            ) if pattern.stride(shape, value).is_some() => {
                let exact = guard.exact_bounds(op, left, right)?;
                guard.require_fit(exact, shape.body.number_of(value))?;
                proved.insert(value);
            }
            _ => {}
        }
    }
    Some(proved)
}

/// Makes each instruction in the copy of a block give some value, whatever its operands are.
fn remove_checks(guard: &mut Guard, original: BlockId, copies: &Copies, proved: &FxHashSet<Value>) {
    let (shape, block) = (guard.shape, copies.blocks[&original]);
    guard.mir[block].code.clear();
    guard.mir.block = Some(block);
    let mut fits = None;
    for &value in &shape.body[original].code {
        let copy = copies.value(value);
        match guard.mir[copy].op {
            ref op if op.is_for_debugger() => continue,
            _ if shape.is_invariant(value) => {
                let hoisted = guard.hoist(value);
                guard.mir.make_alias(copy, hoisted);
            }
            Op::Check(ref check) => {
                fits = Some(check.holds);
                continue;
            }
            Op::Convert(from) if pattern::truncates(shape.body, value) => {
                let zero = guard.mir.type_of(from);
                let zero = guard.mir.zero(zero);
                guard.mir[copy].op = Op::Convert(guard.mir.select(fits.expect("its check comes first"), from, zero));
            }
            Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply, ref mut overflow, ..) => {
                *overflow = if proved.contains(&value) { Overflow::Impossible } else { Overflow::Wraps };
            }
            _ => {}
        }
        guard.mir.keep(copy);
    }
}

/// Takes the way out of the loop from one of its copied blocks, and sends the jump back to the new header.
fn redirect(mir: &mut Writer, block: BlockId, blocks: &[BlockId], header: BlockId, next_pass: Value) {
    let exit = &mut mir[block].exit;
    if exit.edges().iter().any(|edge| !blocks.contains(&edge.to)) {
        *exit =
            Exit::Jump(exit.edges().iter().find(|edge| blocks.contains(&edge.to)).expect("it is in the loop").clone());
    }
    for edge in exit.edges_mut().iter_mut().filter(|edge| edge.to == blocks[0]) {
        edge.to = header;
        edge.arguments.push(next_pass);
    }
}
