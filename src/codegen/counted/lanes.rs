//! A kernel's expressions as vectors, with demands on their operands in place of checks for overflow.
//!
//! Both sides of a choice are worked out. Nothing here can trap or give poison, so a lane that is not
//! chosen may hold anything.

use rustc_hash::FxHashMap;

use super::kernel::is_checked;
use super::shape::{Counted, Motion};
use crate::codegen::arithmetic::{Term, float_op, wrapping};
use crate::codegen::function::{Lowering, Operand};
use crate::codegen::ranges::Range;
use crate::llvm::{self, Access, Cast, IntOp, IntPredicate, Intrinsic, Value};
use crate::operator::{Arithmetic, Comparison, Logical};
use crate::typed::*;

/// A demand that every value meets.
pub const ANY: u32 = 65;

/// One chunk, as it is being built.
pub struct Chunk<'m, 'k> {
    counted: &'k Counted<'k>,
    pub inner: FxHashMap<LocalId, Value<'m>>,
    /// The values that must fit so many bits, each shifted up to start at 0 and all joined with `|`.
    demands: Vec<(u32, Value<'m>)>,
}

impl<'k> Chunk<'_, 'k> {
    pub fn new(counted: &'k Counted<'k>) -> Self {
        Self { counted, inner: FxHashMap::default(), demands: Vec::new() }
    }
}

impl<'m> Lowering<'m, '_> {
    /// An expression for one vector of passes. If the chunk's demands are met, they are right and fit `bits` bits with a sign.
    pub(super) fn lanes(&mut self, chunk: &mut Chunk<'m, '_>, expr: ExprId, bits: u32) -> Value<'m> {
        let number = self.number_of(expr);
        let bits = if fits(self.ranges.of_expr(expr, number), bits) { ANY } else { bits };
        let lanes = match self.body[expr].kind {
            // Below a byte, there are too few bits to share between two operands.
            ExprKind::Arithmetic(op, left, right) if is_checked(op, number) && bits > 8 => {
                return self.lane_operation(chunk, op, number, [left, right], bits);
            }
            ExprKind::Arithmetic(op, left, right) => self.lane_operation(chunk, op, number, [left, right], ANY),
            ExprKind::Unary(op, value) => self.lane_unary(chunk, op, value),
            ExprKind::Convert(value) => {
                let lanes = self.lanes(chunk, value, ANY);
                self.cast(lanes, self.number_of(value), number)
            }
            ExprKind::Compare(op, left, right) => {
                let [first, second] = [left, right].map(|side| self.lanes(chunk, side, ANY));
                self.compare(op, first, second, self.number_of(left))
            }
            ExprKind::Extreme(beats, left, right) => {
                let [left, right] = [left, right].map(|side| self.lanes(chunk, side, ANY));
                self.extreme(beats, left, right, number)
            }
            ExprKind::Logical(op, left, right) => {
                let [left, right] = [left, right].map(|side| self.lanes(chunk, side, ANY));
                self.builder.int_op(if op == Logical::And { IntOp::And } else { IntOp::Or }, left, right)
            }
            ExprKind::Conditional { test, then, otherwise } => {
                let [test, then, otherwise] = [test, then, otherwise].map(|part| self.lanes(chunk, part, ANY));
                self.builder.select(test, then, otherwise)
            }
            _ => self.lane_operand(chunk, expr),
        };
        if bits < number.bits() {
            self.demand(chunk, lanes, bits);
        }
        lanes
    }

    fn lane_operand(&mut self, chunk: &Chunk<'m, '_>, expr: ExprId) -> Value<'m> {
        let (module, count) = (self.unit.module, self.lane_count());
        match self.body[expr].kind {
            ExprKind::Local(local) if chunk.inner.contains_key(&local) => chunk.inner[&local],
            ExprKind::Local(local) if local == chunk.counted.counter => {
                let counter = self.number(expr);
                let step =
                    |steps, lane| self.builder.insert_element(steps, lane, module.const_int(counter.ty(), lane.into()));
                let steps = (0..count).fold(module.const_zero(module.vector_type(counter.ty(), count)), step);
                self.builder.int_op(IntOp::Add, self.builder.splat(counter, count), steps)
            }
            _ if chunk.counted.element_motion(expr) == Some(Motion::Linear) => {
                let (address, access) = (self.address(expr), self.lane_access(expr));
                let stored = module.vector_type(self.unit.memory_type(self.body[expr].ty), count);
                let lanes = self.builder.load(stored, address, access);
                // A `bool` is a byte in memory. Any other lanes have their type already.
                self.builder.cast(Cast::Trunc, lanes, self.shaped_like(lanes, self.number_of(expr)))
            }
            _ => {
                let value = self.number(expr);
                self.builder.splat(value, count)
            }
        }
    }

    fn lane_unary(&mut self, chunk: &mut Chunk<'m, '_>, op: UnaryOp, operand: ExprId) -> Value<'m> {
        let number = self.number_of(operand);
        if number.is_floating() || !matches!(op, UnaryOp::Negate | UnaryOp::Abs) {
            let value = self.lanes(chunk, operand, ANY);
            return self.unary(op, Term { value, number, range: Range::of_type(number) }, self.body[operand].span);
        }
        let value = self.lanes(chunk, operand, if number.is_signed_integer() { number.bits() - 1 } else { ANY });
        let negated = self.builder.int_op(IntOp::Sub, self.unit.module.const_zero(value.ty()), value);
        if op == UnaryOp::Abs { self.extreme(Comparison::Greater, value, negated, number) } else { negated }
    }

    pub(super) fn lane_operation(
        &mut self,
        chunk: &mut Chunk<'m, '_>,
        op: Arithmetic,
        number: Number,
        operands: [ExprId; 2],
        bits: u32,
    ) -> Value<'m> {
        let [left, right] =
            operands.map(|operand| self.ranges.of_expr(operand, self.number_of(operand)).converted(number));
        let bits = bits.min(number.bits());
        let needed = |range: Range| (1..bits / 2).find(|&bits| fits(range, bits));
        let demands = match (op, needed(left), needed(right)) {
            _ if !is_checked(op, number) || fits(left.arithmetic(op, right), bits) => [ANY; 2],
            (Arithmetic::Multiply, Some(left), _) => [ANY, bits - left],
            (Arithmetic::Multiply, _, Some(right)) => [bits - right, ANY],
            (Arithmetic::Multiply, ..) => [bits / 2; 2],
            _ => [bits - 1; 2],
        };
        let are_halves =
            [(left, demands[0]), (right, demands[1])].iter().all(|&(range, demand)| demand <= 16 || fits(range, 16));
        let [left, right] = [0, 1].map(|side| {
            let lanes = self.lanes(chunk, operands[side], demands[side]);
            self.cast(lanes, self.number_of(operands[side]), number)
        });
        if number.is_floating() {
            return self.builder.float_op(float_op(op), left, right);
        }
        if op == Arithmetic::Multiply && number == Number::Int && are_halves && self.is_baseline_x86() {
            return self.multiply_halves(left, right);
        }
        self.builder.int_op(wrapping(op, number), left, right)
    }

    /// The first x86-64s take five instructions to multiply four `int`s, but one if they all fit a `short`.
    fn multiply_halves(&self, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let halves = self.unit.module.vector_type(self.unit.number_type(Number::Short), 8);
        let low_halves = self.builder.int_op(IntOp::And, left, self.each(left.ty(), 0xffff));
        self.builder.intrinsic(
            Intrinsic::X86MultiplyHalves,
            &[],
            &[low_halves, right].map(|lanes| self.builder.cast(Cast::Bit, lanes, halves)),
        )
    }

    /// Asks that an integer, or each of a vector's, fit `bits` bits with a sign.
    pub(super) fn demand(&self, chunk: &mut Chunk<'m, '_>, value: Value<'m>, bits: u32) {
        let shifted = self.builder.int_op(IntOp::Add, value, self.each(value.ty(), 1 << (bits - 1)));
        match chunk.demands.iter_mut().find(|(other, joined)| *other == bits && joined.ty() == value.ty()) {
            Some((_, joined)) => *joined = self.builder.int_op(IntOp::Or, *joined, shifted),
            None => chunk.demands.push((bits, shifted)),
        }
    }

    pub(super) fn meets_demands(&self, chunk: &Chunk<'m, '_>) -> Value<'m> {
        let (builder, module) = (&self.builder, self.unit.module);
        let mut excesses: Vec<Value> = Vec::new();
        for &(bits, joined) in &chunk.demands {
            let excess = builder.int_op(IntOp::And, joined, self.each(joined.ty(), -1 << bits));
            match excesses.iter_mut().find(|other| other.ty() == excess.ty()) {
                Some(other) => *other = builder.int_op(IntOp::Or, *other, excess),
                None => excesses.push(excess),
            }
        }
        excesses.into_iter().fold(module.const_bool(true), |are_met, excess| {
            let any = match excess.ty().lanes() {
                Some(_) => builder.intrinsic(Intrinsic::VectorReduceOr, &[excess.ty()], &[excess]),
                None => excess,
            };
            builder.int_op(IntOp::And, are_met, builder.icmp(IntPredicate::Eq, any, module.const_zero(any.ty())))
        })
    }

    pub(super) fn address(&mut self, place: ExprId) -> Value<'m> {
        let Operand::Memory(address) = self.place(place) else { unreachable!("it is in memory") };
        address
    }

    pub(super) fn lane_access(&mut self, place: ExprId) -> Access<'m> {
        Access {
            class: self.unit.alias.of_place(self.body, place),
            ..Access::aligned(self.number_of(place).size() as u32)
        }
    }

    /// A constant of an integer type, or in each lane of a vector.
    fn each(&self, ty: llvm::Type<'m>, value: i64) -> Value<'m> {
        let constant = self.unit.module.const_int(ty.scalar(), value);
        ty.lanes().map_or(constant, |count| self.builder.splat(constant, count))
    }

    fn is_baseline_x86(&self) -> bool {
        self.unit.module.target().cpu() == "x86-64"
    }

    pub(super) fn lane_count(&self) -> u32 {
        if self.is_baseline_x86() { 4 } else { 8 }
    }
}

fn fits(range: Range, bits: u32) -> bool {
    range.is_within(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
}
