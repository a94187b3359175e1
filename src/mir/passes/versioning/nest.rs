//! One guard before a nest, where the inner loops are too brief to pay for a guard each time that they start.
//!
//! ```text
//! for (int y = 0; y < h; y++)              `x` takes at most 15 steps, so it is in 0..=15
//!     for (int x = 0; x < 16; x++)         `sum` moves by at most 16 * 255 for each `y`
//!         sum += bytes[y * w + x]
//! ```

use std::ops::RangeInclusive;

use super::bounds::Bounds;
use super::guard::Guard;
use super::shape::Shape;
use crate::mir::passes::counting::CountingLoop;
use crate::mir::passes::ranges::Range;
use crate::mir::{BlockId, Body, Heat, Loop, Op, Overflow, Value};
use crate::operator::{Arithmetic, Comparison};

/// The most passes of a brief loop.
const BRIEF: i128 = 64;
/// LLVM writes out a loop with fewer passes by itself, and one with more fills its vectors as it is.
const WORTH_UNROLLING: RangeInclusive<i64> = 11..=32;
const MOST_UNROLLED_INSTRUCTIONS: usize = 1000;

pub struct InnerLoop<'a> {
    pub natural: &'a Loop,
    counter: Value,
    inside: BlockId,
    /// It never has more.
    passes: i64,
    always_has_as_many: bool,
}

impl<'a> Shape<'a> {
    /// Adds the loops inside this one, if each is brief and starts on every pass of the loop around it.
    pub fn with_inner_loops(mut self, all: &'a [Loop]) -> Option<Self> {
        let outer = self.natural;
        for natural in all.iter().filter(|it| it.header != outer.header && outer.contains(it.header)) {
            let counting @ CountingLoop { counter, first, limit, inside, .. } =
                CountingLoop::of(self.body, self.cfg, natural)?;
            let passes = self.count_passes(&counting).filter(|passes| (1..=BRIEF).contains(passes))?;
            if !self.runs_on_every_pass(natural.header) || self.cfg.predecessors(inside).len() > 1 {
                return None;
            }
            let always_has_as_many = split(self.body, first).0 == split(self.body, limit).0;
            self.inner_loops.push(InnerLoop { natural, counter, inside, passes: passes as i64, always_has_as_many });
        }
        outer.exits(self.body).eq([outer.header]).then_some(self)
    }

    /// A guard that covered anything else might fail though no check would.
    pub fn runs_on_every_pass(&self, block: BlockId) -> bool {
        let around = self.inner_loops.iter().map(|it| it.natural).rfind(|it| it.contains(block));
        around.unwrap_or(self.natural).latches.iter().all(|&latch| self.cfg.dominates(block, latch))
    }

    /// How often the innermost code can run in one pass of the outer loop.
    pub fn inner_passes(&self) -> i128 {
        let passes_around = |inner: &InnerLoop| {
            let around = self.inner_loops.iter().filter(|it| it.natural.contains(inner.natural.header));
            around.fold(1, |product: i128, it| product.saturating_mul(it.passes.into()))
        };
        self.inner_loops.iter().map(passes_around).max().unwrap_or(1)
    }

    pub fn inner_loop_of(&self, phi: Value) -> Option<&InnerLoop<'a>> {
        self.inner_loops.iter().find(|it| self.homes.get(&phi) == Some(&it.natural.header))
    }

    /// Tells LLVM what to do with the loops of a fast path that has no check left.
    pub fn set_heat_in_nest(&self, body: &mut Body) {
        let unrolled: Vec<_> = self.inner_loops.iter().filter(|it| self.is_worth_unrolling(it)).collect();
        for natural in self.inner_loops.iter().map(|it| it.natural).chain([self.natural]) {
            let inside = unrolled.iter().map(|it| it.natural.header).find(|&header| natural.contains(header));
            let heat = &mut body[natural.header].heat;
            *heat = match (inside, *heat) {
                (_, Heat::HotWithAvx2 | Heat::HotWithoutVectors) => *heat,
                (Some(header), _) if header == natural.header => Heat::HotAndUnrolled,
                (Some(_), _) => Heat::HotWithoutVectors,
                (None, _) => Heat::Hot,
            };
        }
    }

    /// In a loop, a sum goes into a vector and out again each time. Stores might overlap, which only a loop can test.
    fn is_worth_unrolling(&self, inner: &InnerLoop) -> bool {
        let is_store = |op: &Op| matches!(op, Op::Store { .. }) && !op.is_for_debugger();
        inner.always_has_as_many
            && WORTH_UNROLLING.contains(&inner.passes)
            && inner.natural.is_innermost(self.cfg)
            && inner.natural.size(self.body) * inner.passes as usize <= MOST_UNROLLED_INSTRUCTIONS
            && !inner.natural.code(self.body).any(|value| is_store(&self.body[value].op))
    }

    fn count_passes(&self, &CountingLoop { first, op, limit, step, overflow, .. }: &CountingLoop) -> Option<i128> {
        let ((first_base, first_offset), (limit_base, limit_offset)) =
            (split(self.body, first), split(self.body, limit));
        // With a limit that moves, bounds that were not exact might make the guard fail.
        let distance = if first_base == limit_base {
            Range::exactly(limit_offset - first_offset)
        } else if self.is_invariant(limit) {
            let (first, limit) = (self.range(first), self.range(limit));
            Range { low: limit.low - first.high, high: limit.high - first.low }
        } else {
            return None;
        };
        let (room, includes_limit) = match op {
            Comparison::Less | Comparison::LessOrEqual if step > 0 => (distance.high, op == Comparison::LessOrEqual),
            Comparison::Greater | Comparison::GreaterOrEqual if step < 0 => {
                (-distance.low, op == Comparison::GreaterOrEqual)
            }
            Comparison::NotEqual if step == 1 && distance.low >= 0 => (distance.high, false),
            Comparison::NotEqual if step == -1 && distance.high <= 0 => (-distance.low, false),
            _ => return None,
        };
        let may_wrap = overflow == Overflow::Wraps && (step.abs() > 1 || includes_limit);
        (!may_wrap).then(|| (room + i128::from(includes_limit) + step.abs() - 1) / step.abs())
    }
}

/// Takes a value as exactly another one, or 0, plus a constant.
fn split(body: &Body, value: Value) -> (Option<Value>, i128) {
    let sum = match body[value].op {
        Op::Arithmetic(_, Overflow::Wraps, ..) => None,
        Op::Arithmetic(Arithmetic::Add, _, left, right) => {
            body.as_integer(right).map(|offset| (left, offset)).or(body.as_integer(left).map(|offset| (right, offset)))
        }
        Op::Arithmetic(Arithmetic::Subtract, _, left, right) => body.as_integer(right).map(|offset| (left, -offset)),
        _ => None,
    };
    match (body.as_integer(value), sum) {
        (Some(constant), _) => (None, constant),
        (None, Some((base, offset))) => (Some(base), offset),
        (None, None) => (Some(value), 0),
    }
}

impl Guard<'_> {
    /// The bounds of a phi of an inner loop's header.
    pub fn inner_phi_bounds(&mut self, phi: Value, inner: &InnerLoop) -> Option<Bounds> {
        // The loop may have fewer passes. Its test tells that of the counter, but of no other index.
        if phi != inner.counter && self.tolerance == 0 {
            return None;
        }
        let steps = inner.passes - i64::from(self.shape.cfg.dominates(inner.inside, self.block));
        let first = self.bounds(self.shape.arguments(phi)[0])?;
        let step = self.step_of(phi)?;
        let steps = self.mir.long(steps);
        self.bounds_after(phi, first, step, steps)
    }

    /// The bounds of `inner_phi - phi`, as `offset_from` gives them.
    pub fn offset_through(&mut self, phi: Value, inner_phi: Value, inner: &InnerLoop) -> Option<Bounds> {
        let first = self.offset_from(phi, self.shape.arguments(inner_phi)[0])?;
        let (step, steps) = (self.step_of(inner_phi)?, self.mir.long(inner.passes));
        self.moved_by(first, step, steps)
    }
}
