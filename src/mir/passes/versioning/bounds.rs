//! Interval arithmetic at run time. The guard computes, in `long`s, the least and greatest that a value can be in
//! any pass that gets to the check being proved. It requires that none of this overflows.

use super::guard::Guard;
use super::shape::Condition;
use crate::mir::passes::ranges::Range;
use crate::mir::{Op, Overflow, Scalar, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::{Number, UnaryOp};

/// If `low` is above `high`, no pass gets there.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: Value,
    pub high: Value,
}

impl Bounds {
    pub fn exactly(value: Value) -> Self {
        Self { low: value, high: value }
    }
}

impl Guard<'_> {
    pub fn bounds(&mut self, value: Value) -> Option<Bounds> {
        self.fuel = self.fuel.checked_sub(1)?;
        if self.shape.is_invariant(value) {
            return self.invariant(value).map(Bounds::exactly);
        }
        let mut bounds = self.attempt(|guard| guard.derived_bounds(value)).or_else(|| self.data_bounds(value))?;
        let shape = self.shape;
        for &condition in &shape.conditions {
            // A counter's bounds come from the test that ends the loop, so that would add nothing.
            let is_used =
                shape.is_header_phi(value) && shape.exit_test(value).is_some_and(|it| it.block == condition.block);
            if !is_used
                && shape.unconverted(condition.value) == value
                && shape.cfg.dominates(condition.block, self.block)
            {
                bounds = self.attempt(|guard| guard.refine(bounds, condition)).unwrap_or(bounds);
            }
        }
        Some(bounds)
    }

    /// An invariant integer, as a `long`.
    pub fn invariant(&mut self, value: Value) -> Option<Value> {
        if !self.shape.is_invariant(value) {
            return None;
        }
        let hoisted = self.hoist(value);
        let (long, zero) = (self.compute(Op::Convert(hoisted), Scalar::LONG), self.mir.long(0));
        if self.mir.number_of(value) == Number::UnsignedLong {
            self.require_that(long, Comparison::GreaterOrEqual, zero)?;
        }
        Some(long)
    }

    /// The bounds of a value of which only the range is known.
    pub fn data_bounds(&mut self, value: Value) -> Option<Bounds> {
        let range = self.shape.range(value);
        let is_narrow = range.is_within(-self.tolerance, self.tolerance);
        is_narrow.then(|| Bounds { low: self.mir.long(range.low as i64), high: self.mir.long(range.high as i64) })
    }

    fn derived_bounds(&mut self, value: Value) -> Option<Bounds> {
        let (body, number) = (self.shape.body, self.shape.body.number_of(value));
        let (bounds, may_wrap) = match body[value].op {
            Op::Phi if self.shape.is_header_phi(value) => return self.phi_bounds(value),
            Op::Phi => return self.inner_phi_bounds(value, self.shape.inner_loop_of(value)?),
            Op::Convert(from) if body.integer_type(from).is_some() => {
                let may_wrap = !self.shape.range(from).fits(number);
                // A conversion to a narrow type is probably meant to wrap.
                if may_wrap && number < Number::Int {
                    return None;
                }
                (self.bounds(from)?, may_wrap)
            }
            Op::Arithmetic(op, overflow, left, right) => {
                (self.exact_bounds(op, left, right)?, overflow == Overflow::Wraps || self.passes.is_some())
            }
            _ => return None,
        };
        if may_wrap {
            self.require_fit(bounds, number)?;
        }
        Some(bounds)
    }

    /// The bounds of a result before it wraps.
    pub fn exact_bounds(&mut self, op: Arithmetic, left: Value, right: Value) -> Option<Bounds> {
        let (zero, one) = (self.mir.long(0), self.mir.long(1));
        match op {
            Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply => {
                let (left, right) = (self.bounds(left)?, self.bounds(right)?);
                self.combine(op, left, right)
            }
            Arithmetic::ShiftLeft => {
                let count = self.mir.as_integer(right).filter(|count| (0..31).contains(count))?;
                let (left, factor) = (self.bounds(left)?, self.mir.long(1 << count));
                self.combine(Arithmetic::Multiply, left, Bounds::exactly(factor))
            }
            // Unsigned values that are shifted down are mostly hashes, which wrap.
            Arithmetic::Divide | Arithmetic::ShiftRight if self.mir.number_of(left).is_signed_integer() => {
                let constant =
                    self.mir.as_integer(right).filter(|&it| it > 0 && (op == Arithmetic::Divide || it < 32))?;
                let (left, right) = (self.bounds(left)?, self.mir.long(constant as i64));
                Some(Bounds { low: self.wrapping(op, left.low, right), high: self.wrapping(op, left.high, right) })
            }
            Arithmetic::Remainder => {
                let divisor = self.invariant(right)?;
                if self.shape.range(left).low < 0 {
                    let dividend = self.bounds(left)?;
                    self.require_that(dividend.low, Comparison::GreaterOrEqual, zero)?;
                }
                self.require_that(divisor, Comparison::Greater, zero)?;
                Some(Bounds { low: zero, high: self.wrapping(Arithmetic::Subtract, divisor, one) })
            }
            Arithmetic::BitAnd => {
                let mask = self.invariant(if self.shape.is_invariant(right) { right } else { left })?;
                self.require_that(mask, Comparison::GreaterOrEqual, zero)?;
                Some(Bounds { low: zero, high: mask })
            }
            Arithmetic::Divide | Arithmetic::ShiftRight | Arithmetic::BitOr | Arithmetic::BitXor => None,
        }
    }

    /// A sum, a difference or a product.
    pub fn combine(&mut self, op: Arithmetic, left: Bounds, right: Bounds) -> Option<Bounds> {
        let is_natural = |bounds: Bounds| bounds.low == bounds.high && self.mir.as_integer(bounds.low) >= Some(0);
        if op == Arithmetic::Multiply && !is_natural(left) && !is_natural(right) {
            let mut product = Bounds::exactly(self.checked(op, left.low, right.low)?);
            for (left, right) in [(left.low, right.high), (left.high, right.low), (left.high, right.high)] {
                let corner = self.checked(op, left, right)?;
                product = self.union(product, Bounds::exactly(corner));
            }
            return Some(product);
        }
        let (for_low, for_high) =
            if op == Arithmetic::Subtract { (right.high, right.low) } else { (right.low, right.high) };
        Some(Bounds { low: self.checked(op, left.low, for_low)?, high: self.checked(op, left.high, for_high)? })
    }

    fn refine(&mut self, mut bounds: Bounds, Condition { op, limit, .. }: Condition) -> Option<Bounds> {
        let (limit, one) = (self.invariant(limit)?, self.mir.long(1));
        // A limit that wraps here leaves the bounds as they are.
        let below = self.wrapping(Arithmetic::Subtract, limit, one);
        let above = self.wrapping(Arithmetic::Add, limit, one);
        match op {
            Comparison::Less => bounds.high = self.min(bounds.high, below),
            Comparison::LessOrEqual => bounds.high = self.min(bounds.high, limit),
            Comparison::Greater => bounds.low = self.max(bounds.low, above),
            Comparison::GreaterOrEqual => bounds.low = self.max(bounds.low, limit),
            Comparison::Equal => {
                bounds = Bounds { low: self.max(bounds.low, limit), high: self.min(bounds.high, limit) }
            }
            Comparison::NotEqual => {
                bounds.low = self.choose(Comparison::Equal, [bounds.low, limit], above, bounds.low);
                bounds.high = self.choose(Comparison::Equal, [bounds.high, limit], below, bounds.high);
            }
        }
        Some(bounds)
    }

    pub fn require_fit(&mut self, bounds: Bounds, number: Number) -> Option<()> {
        let Range { low, high } = Range::of_type(number).intersection(Range::of_type(Number::Long));
        let (low, high) = (self.mir.long(low as i64), self.mir.long(high as i64));
        self.require_that(bounds.low, Comparison::GreaterOrEqual, low)?;
        self.require_that(bounds.high, Comparison::LessOrEqual, high)
    }

    pub fn checked(&mut self, op: Arithmetic, left: Value, right: Value) -> Option<Value> {
        let overflows = self.compute(Op::Overflows(op, left, right), Scalar::BOOL);
        let fits = self.compute(Op::Unary(UnaryOp::Not, overflows), Scalar::BOOL);
        self.require(fits)?;
        Some(self.wrapping(op, left, right))
    }

    pub fn wrapping(&mut self, op: Arithmetic, left: Value, right: Value) -> Value {
        self.compute(Op::Arithmetic(op, Overflow::Wraps, left, right), Scalar::LONG)
    }

    pub fn union(&mut self, first: Bounds, second: Bounds) -> Bounds {
        Bounds { low: self.min(first.low, second.low), high: self.max(first.high, second.high) }
    }

    pub fn min(&mut self, first: Value, second: Value) -> Value {
        self.choose(Comparison::Less, [first, second], first, second)
    }

    pub fn max(&mut self, first: Value, second: Value) -> Value {
        self.choose(Comparison::Greater, [first, second], first, second)
    }

    fn choose(&mut self, op: Comparison, [left, right]: [Value; 2], then: Value, otherwise: Value) -> Value {
        let test = self.compute(Op::Compare(op, left, right), Scalar::BOOL);
        self.compute(Op::Select(test, then, otherwise), Scalar::LONG)
    }
}
