//! Shows, after a chunk has run, that nothing in it overflowed.
//!
//! ```text
//! sum += a[i] * k        in each pass:   seen |= a[i] ^ (a[i] >> 31)
//!                        afterwards:     |first sum| + passes * (seen + 1) * |k| <= INT_MAX
//! ```
//!
//! A magnitude is at least the absolute value of an integer in every pass. It is a `double`, which cannot wrap.
//! Up to the first overflow all values are right, so that one would show in the magnitudes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::mir::passes::copy::Copies;
use crate::mir::passes::versioning::guard::Guard;
use crate::mir::passes::versioning::pattern::Pattern;
use crate::mir::passes::versioning::shape::Shape;
use crate::mir::{Access, BlockId, Body, Element, Op, Overflow, Scalar, Value, Writer};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::{Constant, Number, Type, UnaryOp};

const DOUBLE: Scalar = Scalar::Number(Number::Double);
/// A value that is known to be within this needs no watching, nor does a product with such a constant need care.
const SMALL: i128 = 1 << 10;

/// How a value is folded into a word, with `|`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Watch {
    /// `x ^ (x >> 31)`, for a factor.
    Closely,
    /// `x + bias`, which is an instruction less. Its magnitude is never below the bias, and is huge if `x < -bias`.
    Loosely,
    /// `!x`, for what a check tests.
    ForFalse,
}

/// The values that the fast path must watch, each with the slot of its word.
pub struct Observations(Vec<(Value, Watch, Value)>);

pub struct Magnitudes<'g, 'a> {
    guard: &'g mut Guard<'a>,
    shape: &'g Shape<'g>,
    pattern: &'g Pattern,
    passes: Value,
    factors: FxHashSet<Value>,
    /// By the arguments of `beyond`. It is `None` while being worked out, so that a cycle fails.
    known: FxHashMap<(Value, Option<Value>), Option<Value>>,
    /// The elements of one array share a word.
    words: FxHashMap<(Value, Watch, Number), Value>,
    observations: Observations,
}

impl<'g, 'a> Magnitudes<'g, 'a> {
    /// Requires that no check failed, of those that the guard has not proved.
    pub fn require_no_fault(
        guard: &'g mut Guard<'a>,
        shape: &'g Shape<'g>,
        pattern: &'g Pattern,
        proved: &FxHashSet<Value>,
        passes: Value,
    ) -> Option<Observations> {
        let (passes, factors) = (guard.compute(Op::Convert(passes), DOUBLE), factors(shape));
        let (known, words, observations) = (FxHashMap::default(), FxHashMap::default(), Observations(Vec::new()));
        let mut this = Self { guard, shape, pattern, passes, factors, known, words, observations };
        for value in shape.code().filter(|value| !proved.contains(value)) {
            match shape.body[value].op {
                Op::Arithmetic(op, Overflow::Checked, left, right) => {
                    // A `long` has a margin for rounding.
                    let limit = this.constant((*shape.body.number_of(value).range().end()).min(1 << 62));
                    let magnitude = this.arithmetic(op, left, right, None)?;
                    this.guard.require_that(magnitude, Comparison::LessOrEqual, limit)?;
                }
                Op::Check(ref check) => {
                    let word = this.watch(check.holds, Watch::ForFalse, Number::UnsignedLong);
                    let zero = this.guard.mir.integer(0, Number::UnsignedLong);
                    this.guard.require_that(word, Comparison::Equal, zero)?;
                }
                _ => {}
            }
        }
        Some(this.observations)
    }

    fn of(&mut self, value: Value) -> Option<Value> {
        self.beyond(value, None)
    }

    /// With a phi, how much larger than that phi the value can be in the same pass.
    fn beyond(&mut self, value: Value, phi: Option<Value>) -> Option<Value> {
        if phi == Some(value) {
            return Some(self.constant(0));
        }
        let phi = phi.filter(|_| self.pattern.carried.contains_key(&value));
        if let Some(&known) = self.known.get(&(value, phi)) {
            return known;
        }
        self.known.insert((value, phi), None);
        let magnitude = self.derive(value, phi);
        self.known.insert((value, phi), magnitude);
        magnitude
    }

    fn derive(&mut self, value: Value, phi: Option<Value>) -> Option<Value> {
        let (shape, body) = (self.shape, self.shape.body);
        let (number, range) = (body.number_of(value), shape.range(value));
        if shape.is_invariant(value) {
            let hoisted = self.guard.hoist(value);
            return Some(self.absolute(hoisted));
        }
        if range.is_within(-SMALL, SMALL) {
            return Some(self.constant(range.high.max(-range.low)));
        }
        let keeps_sign = |from: Value| body.integer_type(from).is_some_and(|it| it.promoted().is_signed_integer());
        match body[value].op {
            // Wrapping brings a signed value no further from zero.
            _ if !number.is_signed_integer() => self.observed(value),
            Op::Convert(from) if keeps_sign(from) => self.beyond(from, phi),
            Op::Arithmetic(op @ (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply), _, left, right) => {
                self.arithmetic(op, left, right, phi)
            }
            Op::Arithmetic(op @ (Arithmetic::Divide | Arithmetic::ShiftRight), _, left, right) => {
                let by = body
                    .as_integer(right)
                    .map_or(1, |by| if op == Arithmetic::Divide { by } else { 1 << by.clamp(0, 63) });
                let (left, by, one) = (self.of(left)?, self.constant(by), self.constant(1));
                let quotient = self.compute(Arithmetic::Divide, left, by);
                Some(self.compute(Arithmetic::Add, quotient, one))
            }
            Op::Phi if shape.is_header_phi(value) => self.accumulated(value),
            Op::Select(_, then, otherwise) => self.largest(&[then, otherwise], phi),
            Op::Phi => self.largest(&shape.arguments(value), phi),
            _ => self.observed(value),
        }
    }

    fn arithmetic(&mut self, op: Arithmetic, mut left: Value, mut right: Value, phi: Option<Value>) -> Option<Value> {
        if op == Arithmetic::Multiply {
            let (left, right) = (self.of(left)?, self.of(right)?);
            return Some(self.compute(op, left, right));
        }
        if phi.is_some() && self.pattern.carried.get(&right).copied() == phi {
            (left, right) = (right, left);
        }
        let (left, right) = (self.beyond(left, phi)?, self.of(right)?);
        Some(self.compute(Arithmetic::Add, left, right))
    }

    /// A phi of the header, which grows by no more than some amount in each pass.
    fn accumulated(&mut self, phi: Value) -> Option<Value> {
        let growth = match self.pattern.stride(self.shape, phi) {
            Some(stride) => self.constant(i128::from(stride).abs()),
            None => self.largest(&self.shape.arguments(phi)[1..], Some(phi))?,
        };
        let (first, growth) =
            (self.absolute(self.guard.first_value(phi)), self.compute(Arithmetic::Multiply, growth, self.passes));
        Some(self.compute(Arithmetic::Add, first, growth))
    }

    fn largest(&mut self, values: &[Value], phi: Option<Value>) -> Option<Value> {
        let mut largest = self.beyond(values[0], phi)?;
        for &value in &values[1..] {
            let other = self.beyond(value, phi)?;
            largest = self.guard.mir.min_max(Comparison::Greater, largest, other);
        }
        Some(largest)
    }

    fn observed(&mut self, value: Value) -> Option<Value> {
        // To watch a running total would keep the loop from vectors.
        if self.pattern.carried.contains_key(&value) {
            return None;
        }
        let (range, number) = (self.shape.range(value), unsigned(self.shape.body.number_of(value)));
        let (watch, harmless) = match self.factors.contains(&value) {
            true => (Watch::Closely, self.harmless_factor()),
            false => (Watch::Loosely, bias(number)),
        };
        if range.is_within(-harmless, harmless) {
            return Some(self.constant(range.high.max(-range.low)));
        }
        let word = self.watch(value, watch, number);
        let (word, least) =
            (self.absolute(word), self.constant(if watch == Watch::Closely { 1 } else { bias(number) }));
        Some(self.compute(Arithmetic::Add, word, least))
    }

    /// Products of factors within this fit an `int`, and so does their sum if the loop has one.
    fn harmless_factor(&self) -> i128 {
        let terms = if self.pattern.carried.is_empty() { 1 } else { self.shape.most_passes() };
        SMALL.max(((1 << 28) / terms).isqrt())
    }

    /// Gives the word as it is after the chunk.
    fn watch(&mut self, value: Value, watch: Watch, number: Number) -> Value {
        let mir = &mut self.guard.mir;
        let word = *self.words.entry((origin(self.shape.body, value), watch, number)).or_insert_with(|| {
            let slot = mir.new_slot(number);
            mir.load(slot, Scalar::Number(number), Access::Variable)
        });
        let Op::Load(slot, _) = mir[word].op else { unreachable!("it was loaded just above") };
        self.observations.0.push((value, watch, slot));
        word
    }

    fn absolute(&mut self, integer: Value) -> Value {
        let value = self.guard.compute(Op::Convert(integer), DOUBLE);
        self.guard.compute(Op::Unary(UnaryOp::Abs, value), DOUBLE)
    }

    fn constant(&mut self, value: i128) -> Value {
        self.guard.mir.constant(Constant::Floating(value as f64), Number::Double)
    }

    fn compute(&mut self, op: Arithmetic, left: Value, right: Value) -> Value {
        self.guard.compute(Op::Arithmetic(op, Overflow::Wraps, left, right), DOUBLE)
    }
}

impl Observations {
    /// Clears the words in the block `start`, and adds to them in the copy of the loop.
    pub fn write(self, mir: &mut Writer, shape: &Shape, copies: &Copies, start: BlockId) {
        for (value, watch, slot) in self.0 {
            let Op::Slot(Type::Number(number), _) = mir[slot].op else { unreachable!("a word is a number") };
            let zero = mir.integer(0, number);
            mir.block = Some(start);
            mir.store(slot, zero, Access::Variable);
            mir.block = Some(copies.blocks[&shape.homes[&value]]);
            let bits = bits(mir, copies.value(value), watch, number);
            let word = mir.load(slot, Scalar::Number(number), Access::Variable);
            let word = mir.wrapping(Arithmetic::BitOr, word, bits);
            mir.store(slot, word, Access::Variable);
        }
    }
}

fn bits(mir: &mut Writer, value: Value, watch: Watch, number: Number) -> Value {
    let bits = match watch {
        Watch::ForFalse => mir.compute(Op::Unary(UnaryOp::Not, value), Scalar::BOOL),
        Watch::Loosely => {
            let (value, bias) = (mir.convert(value, number), mir.integer(bias(number), number));
            mir.wrapping(Arithmetic::Add, value, bias)
        }
        Watch::Closely => {
            let signed = if number == Number::UnsignedInt { Number::Int } else { Number::Long };
            let (value, top) = (mir.convert(value, signed), mir.integer((signed.bits() - 1).into(), signed));
            let sign = mir.wrapping(Arithmetic::ShiftRight, value, top);
            mir.wrapping(Arithmetic::BitXor, value, sign)
        }
    };
    mir.convert(bits, number)
}

fn unsigned(number: Number) -> Number {
    if number.bits() == 64 { Number::UnsignedLong } else { Number::UnsignedInt }
}

fn bias(word: Number) -> i128 {
    if word == Number::UnsignedLong { 1 << 40 } else { 1 << 17 }
}

/// The outermost array that a value is loaded from, or else the value itself.
fn origin(body: &Body, mut value: Value) -> Value {
    if let Op::Load(address, _) = body[value].op {
        value = address;
        while let Op::Element(Element { array, .. }) = body[value].op {
            value = array;
        }
    }
    value
}

/// The values that go into a product with anything but a small constant.
fn factors(shape: &Shape) -> FxHashSet<Value> {
    let (body, mut factors) = (shape.body, FxHashSet::default());
    let is_small = |value| body.as_integer(value).is_some_and(|it| it.abs() <= SMALL);
    for &block in shape.natural.blocks.iter().rev() {
        for &value in body[block].phis.iter().chain(&body[block].code).rev() {
            match body[value].op {
                Op::Arithmetic(Arithmetic::Multiply, _, left, right) if !is_small(left) && !is_small(right) => {
                    factors.extend([left, right]);
                }
                Op::Phi if factors.contains(&value) => factors.extend(shape.arguments(value)),
                ref op if factors.contains(&value) => op.for_each_operand(|operand| _ = factors.insert(operand)),
                _ => {}
            }
        }
    }
    factors
}
