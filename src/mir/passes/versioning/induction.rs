//! The bounds of induction variables: the header's phis that move by a bounded step on each pass.
//!
//! A counter is one that a test compares with a limit before each jump back, which bounds it and the number of
//! passes. The others get their bounds from that number.

use super::bounds::Bounds;
use super::guard::Guard;
use super::shape::{Condition, Shape};
use crate::mir::passes::ranges::Range;
use crate::mir::{Heat, Op, Value};
use crate::operator::{Arithmetic, Comparison};

struct Counter {
    /// Its bounds anywhere in the loop, and where it has passed its test.
    anywhere: Bounds,
    tested: Bounds,
    /// How far it can get from its first value and still pass, and its shortest step.
    distance: Value,
    stride: Value,
}

impl Shape<'_> {
    /// The range of the counter that has the least room.
    fn narrowest_counter(&self) -> Option<Range> {
        let moves = |phi| self.arguments(phi)[1..].iter().all(|&next| next != phi && self.is_shifted(next, phi));
        let phis = self.body[self.natural.header].phis.iter();
        let counters = phis.filter(|&&phi| self.body.integer_type(phi).is_some() && moves(phi));
        counters.map(|&counter| self.range(counter)).min_by_key(|range| range.high - range.low)
    }

    pub fn is_short(&self) -> bool {
        self.inner_loops.is_empty() && self.narrowest_counter().is_some_and(Range::is_short)
    }

    /// An estimate, which decides only what is tried.
    pub fn most_passes(&self) -> i128 {
        let own = self.narrowest_counter().map_or(i128::MAX, |range| (range.high - range.low).max(1));
        own.saturating_mul(self.inner_passes())
    }

    /// A test of a phi, or of the phi plus an invariant, that must hold for the loop to go round again.
    pub fn exit_test(&self, phi: Value) -> Option<Condition> {
        let tests = self.conditions.iter().copied().filter(|condition| {
            condition.op != Comparison::Equal
                && self.natural.latches.iter().all(|&latch| self.cfg.dominates(condition.block, latch))
                && self.is_shifted(condition.value, phi)
        });
        // In `i != stop && i < n`, the second is the surer limit.
        tests.min_by_key(|condition| condition.op == Comparison::NotEqual)
    }

    /// The first counter's test decides the number of passes.
    pub fn first_counter(&self) -> Option<(Value, Condition)> {
        let counters = self.body[self.natural.header].phis.iter().filter_map(|&phi| Some((phi, self.exit_test(phi)?)));
        counters.min_by_key(|(_, test)| self.cfg.position(test.block))
    }

    fn is_shifted(&self, mut value: Value, phi: Value) -> bool {
        while value != phi {
            value = match self.body[value].op {
                _ if self.is_invariant(value) => return false,
                Op::Convert(from) if self.body.integer_type(from).is_some() => from,
                Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, _, left, right) if self.is_invariant(right) => {
                    left
                }
                Op::Arithmetic(Arithmetic::Add, _, left, right) if self.is_invariant(left) => right,
                _ => return false,
            };
        }
        true
    }
}

impl Guard<'_> {
    pub fn phi_bounds(&mut self, phi: Value) -> Option<Bounds> {
        if let Some(test) = self.shape.exit_test(phi).filter(|_| self.passes.is_none()) {
            let counter = self.counter(phi, test)?;
            let is_tested = self.shape.cfg.dominates(test.block, self.block);
            return Some(if is_tested { counter.tested } else { counter.anywhere });
        }
        let (first, step) = self.first_and_step(phi)?;
        let (mut steps, one) = (self.passes.or_else(|| self.most_jumps_back())?, self.mir.long(1));
        if self.passes.is_some() || self.is_past_first_test() {
            steps = self.wrapping(Arithmetic::Subtract, steps, one);
        }
        self.bounds_after(phi, Bounds::exactly(first), step, steps)
    }

    /// The bounds of a phi that has taken at most so many steps.
    pub fn bounds_after(&mut self, phi: Value, first: Bounds, step: Bounds, steps: Value) -> Option<Bounds> {
        // An index that moves only sometimes seldom has room to move every time.
        if self.tolerance == 0 && step.low != step.high {
            return None;
        }
        let bounds = self.moved_by(first, step, steps)?;
        self.require_fit(bounds, self.mir.number_of(phi))?;
        Some(bounds)
    }

    pub fn moved_by(&mut self, first: Bounds, step: Bounds, most_steps: Value) -> Option<Bounds> {
        let zero = self.mir.long(0);
        let step = self.union(step, Bounds::exactly(zero));
        let low = self.checked(Arithmetic::Multiply, step.low, most_steps)?;
        let high = self.checked(Arithmetic::Multiply, step.high, most_steps)?;
        self.combine(Arithmetic::Add, first, Bounds { low, high })
    }

    fn is_past_first_test(&self) -> bool {
        self.shape.first_counter().is_some_and(|(_, test)| self.shape.cfg.dominates(test.block, self.block))
    }

    /// How many times the first counter can pass its test.
    pub fn most_jumps_back(&mut self) -> Option<Value> {
        let (phi, test) = self.shape.first_counter()?;
        let Counter { distance, stride, .. } = self.counter(phi, test)?;
        let (zero, one) = (self.mir.long(0), self.mir.long(1));
        self.require_that(stride, Comparison::Greater, zero)?;
        // The division runs whether or not that holds.
        let (distance, stride) = (self.checked(Arithmetic::Add, distance, stride)?, self.max(stride, one));
        let passes = self.wrapping(Arithmetic::Divide, distance, stride);
        Some(self.max(passes, zero))
    }

    fn counter(&mut self, phi: Value, test: Condition) -> Option<Counter> {
        let (first, step) = self.first_and_step(phi)?;
        let (limit, offset) = (self.invariant(test.limit)?, self.offset_from(phi, test.value)?);
        let constant_step = self.mir.as_integer(step.low).filter(|_| step.low == step.high);
        let goes_up = match (test.op, constant_step) {
            (Comparison::Less | Comparison::LessOrEqual, _) | (Comparison::NotEqual, Some(1)) => true,
            (Comparison::Greater | Comparison::GreaterOrEqual, _) | (Comparison::NotEqual, Some(-1)) => false,
            (Comparison::Equal | Comparison::NotEqual, _) => return None,
        };
        // A counter that goes down is negated, so that all below can take it to go up.
        let (zero, one) = (self.mir.long(0), self.mir.long(1));
        let orient = |guard: &mut Self, bounds| {
            if goes_up { Some(bounds) } else { guard.combine(Arithmetic::Subtract, Bounds::exactly(zero), bounds) }
        };
        let limit = self.checked(Arithmetic::Subtract, limit, offset.low)?;
        let (first, limit) = (orient(self, Bounds::exactly(first))?.low, orient(self, Bounds::exactly(limit))?.low);
        let step = orient(self, step)?;
        self.require_that(step.low, Comparison::GreaterOrEqual, zero)?;
        if test.op == Comparison::NotEqual {
            self.require_that(first, Comparison::LessOrEqual, limit)?;
        }
        let includes_limit = matches!(test.op, Comparison::LessOrEqual | Comparison::GreaterOrEqual);
        let mut last = if includes_limit { limit } else { self.checked(Arithmetic::Subtract, limit, one)? };
        let distance = self.checked(Arithmetic::Subtract, last, first)?;
        // A long stride may stop short of the limit. To divide by a variable would cost more than it saves.
        if constant_step.is_some_and(|step| step.abs() > 1) {
            let spare = self.wrapping(Arithmetic::Remainder, distance, step.low);
            last = self.wrapping(Arithmetic::Subtract, last, spare);
        } else if constant_step.is_none() && step.low == step.high {
            self.heat = Heat::HotWithoutVectors;
        }
        let beyond = self.checked(Arithmetic::Add, last, step.high)?;
        let high = self.max(first, beyond);
        let anywhere = orient(self, Bounds { low: first, high })?;
        self.require_no_wrapping(phi, anywhere, test.value)?;
        Some(Counter { anywhere, tested: orient(self, Bounds { low: first, high: last })?, distance, stride: step.low })
    }

    /// Requires that a phi with these bounds fits its type, and that nothing wraps on the way from it to `value`.
    fn require_no_wrapping(&mut self, phi: Value, bounds: Bounds, mut value: Value) -> Option<()> {
        loop {
            let offset = self.offset_from(phi, value)?;
            let shifted = self.combine(Arithmetic::Add, bounds, offset)?;
            self.require_fit(shifted, self.mir.number_of(value))?;
            value = match self.shape.body[value].op {
                Op::Convert(from) => from,
                Op::Arithmetic(_, _, left, right) if self.shape.is_invariant(left) => right,
                Op::Arithmetic(_, _, left, _) => left,
                _ => return Some(()),
            };
        }
    }

    fn first_and_step(&mut self, phi: Value) -> Option<(Value, Bounds)> {
        let step = self.step_of(phi)?;
        Some((self.invariant(self.first_value(phi))?, step))
    }

    pub fn step_of(&mut self, phi: Value) -> Option<Bounds> {
        self.offset_of_any(phi, &self.shape.arguments(phi)[1..])
    }

    /// The bounds of `value - phi`, but for multiples of the size of the phi's type.
    pub fn offset_from(&mut self, phi: Value, value: Value) -> Option<Bounds> {
        self.fuel = self.fuel.checked_sub(1)?;
        let body = self.shape.body;
        if self.shape.is_invariant(value) || body.integer_type(value)?.bits() < body.number_of(phi).bits() {
            return None;
        }
        match body[value].op {
            _ if value == phi => Some(Bounds::exactly(self.mir.long(0))),
            Op::Convert(from) => self.offset_from(phi, from),
            Op::Arithmetic(Arithmetic::Add, _, left, right) => {
                let in_order = self.attempt(|guard| guard.moved(phi, left, Arithmetic::Add, right));
                in_order.or_else(|| self.moved(phi, right, Arithmetic::Add, left))
            }
            Op::Arithmetic(Arithmetic::Subtract, _, left, right) => self.moved(phi, left, Arithmetic::Subtract, right),
            Op::Select(_, then, otherwise) => self.offset_of_any(phi, &[then, otherwise]),
            Op::Phi if !self.shape.is_header_phi(value) => match self.shape.inner_loop_of(value) {
                Some(inner) => self.offset_through(phi, value, inner),
                None => self.offset_of_any(phi, &self.shape.arguments(value)),
            },
            _ => None,
        }
    }

    fn moved(&mut self, phi: Value, from: Value, op: Arithmetic, amount: Value) -> Option<Bounds> {
        let offset = self.offset_from(phi, from)?;
        let amount = self.invariant(amount).map(Bounds::exactly).or_else(|| self.data_bounds(amount))?;
        self.combine(op, offset, amount)
    }

    fn offset_of_any(&mut self, phi: Value, values: &[Value]) -> Option<Bounds> {
        let mut all = self.offset_from(phi, values[0])?;
        for &value in &values[1..] {
            let offset = self.offset_from(phi, value)?;
            all = self.union(all, offset);
        }
        Some(all)
    }
}
