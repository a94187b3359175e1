//! The loops that only their checks keep from vectors.
//!
//! ```text
//! for (int i = 0; i < n; i++)        `i` and `2 * i + 1` have strides, and so have the addresses
//!     sum += a[2 * i + 1] * b[i]     `sum` is carried from pass to pass, and only added to
//! ```

use rustc_hash::FxHashMap;

use super::shape::Shape;
use crate::mir::{Access, Body, Element, Exit, Op, Overflow, Scalar, Value};
use crate::operator::Arithmetic;
use crate::typed::{Number, Runtime, Types};

/// With more bytes than this between one pass and the next, filling a vector costs more than any sum saves.
const LONGEST_STRIDE: i64 = 16;

#[derive(Default)]
pub struct Pattern {
    /// How far each integer and address moves from one pass to the next, where that is a constant.
    strides: FxHashMap<Value, i64>,
    /// The phis with no stride and the values made from them, each with such a phi.
    pub carried: FxHashMap<Value, Value>,
    /// The elements that are written, array by array.
    pub written: Vec<Vec<Value>>,
    /// The longest stride among them.
    pub written_stride: i64,
    /// Whether a load has a longer stride, as one down a column has.
    gathers: bool,
}

impl Pattern {
    pub fn of(shape: &Shape, types: &Types) -> Option<Self> {
        Self::without(shape, &[], types)
    }

    /// What the loop would be without some of its stores.
    pub fn without(shape: &Shape, stores: &[Value], types: &Types) -> Option<Self> {
        let counts = |value: Value| !shape.body[value].op.is_for_debugger() && !stores.contains(&value);
        let (body, mut pattern) = (shape.body, Self::default());
        let (counter, test) = shape.first_counter()?;
        if !shape.natural.exits(body).eq(shape.cfg.predecessors(test.block).iter().copied()) {
            return None;
        }
        for &phi in &body[shape.natural.header].phis {
            body.integer_type(phi)?;
            match constant_step(shape, phi) {
                Some(step) => _ = pattern.strides.insert(phi, step),
                None => _ = pattern.carried.insert(phi, phi),
            }
        }
        pattern.strides.get(&counter).filter(|&&step| step != 0)?;
        for &block in &shape.natural.blocks {
            for &phi in body[block].phis.iter().filter(|&&phi| !shape.is_header_phi(phi)) {
                let source = shape.arguments(phi).iter().find_map(|it| pattern.carried.get(it).copied());
                pattern.carried.extend(source.map(|source| (phi, source)));
            }
            let mut previous = None;
            for &value in body[block].code.iter().filter(|&&value| counts(value)) {
                pattern.add(shape, value, previous, types)?;
                previous = Some(value);
            }
        }
        let is_product = |value: Value| {
            matches!(body[value].op, Op::Arithmetic(Arithmetic::Multiply, ..)) && pattern.stride(shape, value).is_none()
        };
        let is_worth_filling = !pattern.gathers || shape.code().any(is_product);
        (is_worth_filling && stores_alike_on_all_paths(shape, counts) && !pattern.reads_earlier_pass(shape))
            .then_some(pattern)
    }

    /// Whether it does more than copy and fill, which LLVM leaves to C's library.
    pub fn computes(&self, shape: &Shape) -> bool {
        let is_work = |value: Value| {
            matches!(
                shape.body[value].op,
                Op::Unary(..) | Op::Arithmetic(..) | Op::Convert(_) | Op::Math(..) | Op::Select(..)
            ) && self.stride(shape, value).is_none()
        };
        !self.carried.is_empty() || shape.code().any(is_work)
    }

    pub fn stride(&self, shape: &Shape, value: Value) -> Option<i64> {
        if shape.is_invariant(value) { Some(0) } else { self.strides.get(&value).copied() }
    }

    fn short_stride(&self, shape: &Shape, address: Value) -> Option<i64> {
        self.stride(shape, address).map(i64::saturating_abs).filter(|&stride| stride <= LONGEST_STRIDE)
    }

    /// Gives `None` if the instruction rules vectors out.
    fn add(&mut self, shape: &Shape, value: Value, previous: Option<Value>, types: &Types) -> Option<()> {
        let (body, op) = (shape.body, &shape.body[value].op);
        self.strides.extend(self.derived_stride(shape, value, types).map(|stride| (value, stride)));
        let mut source = None;
        op.for_each_operand(|operand| source = source.or(self.carried.get(&operand).copied()));
        self.carried.extend(source.map(|source| (value, source)));
        let is_suitable = match *op {
            Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder, Overflow::Checked, ..) => false,
            _ if shape.is_invariant(value) => true,
            Op::Arithmetic(op, _, left, right) => match (op, body.integer_type(value)) {
                (Arithmetic::Add | Arithmetic::Subtract, Some(_)) => true,
                (Arithmetic::BitAnd | Arithmetic::BitOr | Arithmetic::BitXor, _) => true,
                _ if source.is_some() => false,
                (_, None) => true,
                (Arithmetic::ShiftLeft | Arithmetic::ShiftRight, _) => shape.is_invariant(right),
                (Arithmetic::Multiply, Some(number)) => {
                    let is_widened = |factor: Value| matches!(body[factor].op, Op::Convert(from) if body.integer_type(from).is_some_and(|it| it.bits() < 64));
                    number.bits() < 64
                        || body.as_integer(left).or(body.as_integer(right)).is_some()
                        || (is_widened(left) && is_widened(right))
                }
                (Arithmetic::Divide | Arithmetic::Remainder, Some(number)) => {
                    number.bits() < 64 && body.as_integer(right) > Some(0)
                }
            },
            Op::Convert(_) if truncates(body, value) => {
                matches!(&body[previous?].op, Op::Check(check) if check.failure == Runtime::FailConversion)
            }
            Op::Unary(..) | Op::Compare(..) | Op::InBounds(..) | Op::Convert(_) | Op::Math(..) => true,
            // A conversion of a constant is still checked only if it fails.
            Op::Check(ref check) => check.failure != Runtime::FailConversion || shape.homes.contains_key(&check.holds),
            Op::Select(..) => body.type_of(value) != Scalar::Address,
            Op::Offset(..) | Op::Element(_) => self.strides.contains_key(&value),
            Op::Load(address, access) => {
                self.gathers |= self.short_stride(shape, address).is_none();
                access != Access::Volatile
                    && body.type_of(value) != Scalar::Address
                    && self.stride(shape, address).is_some()
            }
            Op::Store { address, .. } if source.is_none() => {
                let stride = self.short_stride(shape, address).filter(|&stride| stride > 0)?;
                self.written_stride = self.written_stride.max(stride);
                return self.add_written(shape, address);
            }
            Op::Constant(_)
            | Op::Parameter(_)
            | Op::Slot(..)
            | Op::Symbol(_)
            | Op::Phi
            | Op::Overflows(..)
            | Op::Store { .. }
            | Op::Copy { .. }
            | Op::Zero { .. }
            | Op::Call(_)
            | Op::Site
            | Op::Frame
            | Op::Describe(_) => false,
        };
        is_suitable.then_some(())
    }

    fn derived_stride(&self, shape: &Shape, value: Value, types: &Types) -> Option<i64> {
        let (body, stride) = (shape.body, |value| self.stride(shape, value));
        let scaled = |value, factor| stride(value)?.checked_mul(body.as_integer(factor)?.try_into().ok()?);
        match body[value].op {
            Op::Offset(address, _) => stride(address),
            Op::Element(Element { array, index, length, element, count }) => {
                let items = if stride(index)? == 0 { 0 } else { scaled(index, count)? };
                let bytes = items.checked_mul(types.layout(element).size.try_into().ok()?)?;
                stride(array)?.checked_add(bytes).filter(|_| length.is_some_and(|it| shape.is_invariant(it)))
            }
            _ if body.integer_type(value).is_none_or(|number| number < Number::Int) => None,
            Op::Convert(from) => body.integer_type(from).and(stride(from)),
            Op::Arithmetic(Arithmetic::Add, _, left, right) => stride(left)?.checked_add(stride(right)?),
            Op::Arithmetic(Arithmetic::Subtract, _, left, right) => stride(left)?.checked_sub(stride(right)?),
            Op::Arithmetic(Arithmetic::Multiply, _, left, right) => scaled(left, right).or(scaled(right, left)),
            _ => None,
        }
    }

    fn add_written(&mut self, shape: &Shape, address: Value) -> Option<()> {
        let (element, Element { array, .. }) = element_of(shape.body, address)?;
        let is_same_array = |other: Value| element_of(shape.body, other).is_some_and(|(_, it)| it.array == array);
        match self.written.iter_mut().find(|elements| is_same_array(elements[0])) {
            Some(elements) => elements.push(element),
            None => self.written.push(vec![element]),
        }
        shape.is_invariant(array).then_some(())
    }

    /// As in `a[i] = a[i - 1] + 1`.
    fn reads_earlier_pass(&self, shape: &Shape) -> bool {
        let body = shape.body;
        let written: Vec<_> = self.written.iter().flatten().filter_map(|&it| Some(element_of(body, it)?.1)).collect();
        let read =
            |value: Value| if let Op::Load(address, _) = body[value].op { element_of(body, address) } else { None };
        let mut reads = shape.code().filter_map(read);
        reads.any(|(_, read)| written.iter().any(|it| it.array == read.array) && !written.contains(&read))
    }
}

/// Whether it converts a floating value to an integer.
pub fn truncates(body: &Body, value: Value) -> bool {
    let Op::Convert(from) = body[value].op else { return false };
    matches!([from, value].map(|it| body.type_of(it)), [Scalar::Number(from), Scalar::Number(to)] if from.truncates_to(to))
}

/// The innermost element that an address is in.
pub fn element_of(body: &Body, mut address: Value) -> Option<(Value, Element)> {
    while let Op::Offset(whole, _) = body[address].op {
        address = whole;
    }
    if let Op::Element(element) = body[address].op { Some((address, element)) } else { None }
}

fn constant_step(shape: &Shape, phi: Value) -> Option<i64> {
    let (body, arguments) = (shape.body, shape.arguments(phi));
    let &[_, mut value] = &arguments[..] else { return None };
    let mut step = 0;
    while value != phi {
        (value, step) = match body[value].op {
            _ if shape.is_invariant(value) => return None,
            Op::Arithmetic(Arithmetic::Add, _, left, right) => match body.as_integer(left) {
                Some(constant) => (right, step + constant),
                None => (left, step + body.as_integer(right)?),
            },
            Op::Arithmetic(Arithmetic::Subtract, _, left, right) => (left, step - body.as_integer(right)?),
            _ => return None,
        };
    }
    step.try_into().ok()
}

/// A store that only some passes make keeps a loop from vectors. One in each arm of an `if` does not.
fn stores_alike_on_all_paths(shape: &Shape, counts: impl Fn(Value) -> bool) -> bool {
    let (body, mut before) = (shape.body, FxHashMap::default());
    shape.natural.blocks.iter().all(|&block| {
        let is_store = |value: Value| matches!(body[value].op, Op::Store { .. }) && counts(value);
        let own = body[block].code.iter().filter(|&&value| is_store(value)).count();
        let (stores, exit) = (before.get(&block).unwrap_or(&0) + own, &body[block].exit);
        !matches!(exit, Exit::Switch(..))
            && exit.edges().iter().all(|edge| *before.entry(edge.to).or_insert(stores) == stores)
    })
}
