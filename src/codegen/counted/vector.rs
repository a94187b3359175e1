//! Running a kernel on 16 elements at a time, although its arithmetic is checked.
//!
//! LLVM will not vectorise a loop that can stop on overflow. But small operands cannot overflow, and
//! whether they are small is cheap to test for a whole chunk, before anything is stored:
//!
//! ```text
//! c[j] += k * b[j]        while 16 passes are left, and k and b[j..] fit 15 bits, and c[j..] 31:
//!                             c[j..] += k * b[j..]
//!                         go on from there one pass at a time, with every check
//! ```

use rustc_hash::FxHashMap;

use super::kernel::{Kernel, is_checked};
use super::shape::{Counted, Motion};
use crate::codegen::arithmetic::wrapping;
use crate::codegen::function::{Lowering, Operand};
use crate::codegen::ranges::Range;
use crate::llvm::{self, Access, Cast, IntOp, IntPredicate, Intrinsic, LoopHint, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::*;

/// The passes that share one test.
const CHUNK: u32 = 16;

/// A demand that every value meets.
const ANY: u32 = 65;

/// One chunk, as it is being built.
struct Chunk<'m, 'k> {
    counted: &'k Counted<'k>,
    kernel: &'k Kernel,
    inner: FxHashMap<LocalId, Value<'m>>,
    /// The values that must fit so many bits, each shifted up to start at 0 and all joined with `|`.
    tested: Vec<(u32, Value<'m>)>,
}

impl<'m> Lowering<'m, '_> {
    /// Runs whole chunks from `first` towards `last`, and leaves the counter at the first pass not done.
    pub(super) fn vector_prefix(&mut self, counted: &Counted, kernel: &Kernel, [first, last]: [Value<'m>; 2]) {
        let number = self.body[counted.step.counter].ty.number().expect("it is a counter");
        let variable = self.locals[counted.step.counter];
        let constant = |value: u32| self.unit.module.const_int(first.ty(), value.into());
        let (chunk_size, almost_chunk) = (constant(CHUNK), constant(CHUNK - 1));
        // The counter never passes `last + 1`, so as a signed `long` this tells how many passes are left.
        let has_room = |lowering: &Self, counter| {
            let [counter, last, almost] =
                [counter, last, almost_chunk].map(|value| lowering.resize_integer(value, number, Number::Long));
            lowering.builder.icmp(IntPredicate::Sge, lowering.builder.int_op(IntOp::Sub, last, counter), almost)
        };
        let [start, top, commit, rest] = ["chunks", "chunk", "chunk.store", "chunks.end"].map(|name| self.block(name));
        let is_ordered = self.compare(Comparison::LessOrEqual, first, last, number);
        let before = self.builder.block();
        self.builder.cond_br(self.builder.int_op(IntOp::And, is_ordered, has_room(self, first)), start, rest);
        self.builder.continue_in(start);
        let is_independent = self.passes_are_independent(counted, kernel, [first, last]);
        self.builder.cond_br(is_independent, top, rest);

        self.builder.continue_in(top);
        let counter = self.builder.phi(first.ty());
        let (results, is_small) = self.chunk(counted, kernel, counter.value());
        self.builder.cond_br_expecting(is_small, true, commit, rest);
        self.builder.continue_in(commit);
        self.commit(kernel, results);
        let next = self.builder.int_op(IntOp::Add, counter.value(), chunk_size);
        let again = self.block("chunk.next");
        self.builder.cond_br(has_room(self, next), again, rest);
        self.builder.continue_in(again);
        self.builder.br_with_hints(top, &[LoopHint::NoUnroll]);
        counter.add_incoming(first, start);
        counter.add_incoming(next, again);

        self.builder.continue_in(rest);
        let resumed = self.builder.phi(first.ty());
        for (value, block) in [(first, before), (first, start), (counter.value(), top), (next, commit)] {
            resumed.add_incoming(value, block);
        }
        self.locals.insert(counted.step.counter, variable);
        self.put(variable, counted.step.place, Operand::Number(resumed.value()));
    }

    fn address_at(&mut self, counted: &Counted, element: ExprId, counter: Value<'m>) -> Value<'m> {
        self.locals.insert(counted.step.counter, Operand::Number(counter));
        self.address(element)
    }

    fn address(&mut self, element: ExprId) -> Value<'m> {
        let Operand::Memory(address) = self.place(element) else { unreachable!("it is in memory") };
        address
    }

    /// Whether no pass reads what another writes. Arguments may alias, so only the addresses can tell.
    fn passes_are_independent(&mut self, counted: &Counted, kernel: &Kernel, ends: [Value<'m>; 2]) -> Value<'m> {
        let mut holds = self.unit.module.const_bool(true);
        if let ExprKind::Local(_) = self.body[kernel.target].kind {
            return holds;
        }
        let mut extent = |element: ExprId| {
            let [low, high] = ends.map(|counter| self.address_at(counted, element, counter));
            (low, self.builder.byte_offset(high, self.types.layout(self.body[element].ty).size))
        };
        let (written, read): (_, Vec<_>) =
            (extent(kernel.target), kernel.reads.iter().map(|&(element, _)| extent(element)).collect());
        for (low, high) in read {
            let compare = |predicate, left, right| self.builder.icmp(predicate, left, right);
            let is_apart = self.builder.int_op(
                IntOp::Or,
                compare(IntPredicate::Ule, high, written.0),
                compare(IntPredicate::Ule, written.1, low),
            );
            let is_same = self.builder.int_op(
                IntOp::And,
                compare(IntPredicate::Eq, low, written.0),
                compare(IntPredicate::Eq, high, written.1),
            );
            holds = self.builder.int_op(IntOp::And, holds, self.builder.int_op(IntOp::Or, is_apart, is_same));
        }
        holds
    }

    /// Each vector's address and new values, and whether everything was small enough for them to be right.
    fn chunk(
        &mut self,
        counted: &Counted,
        kernel: &Kernel,
        counter: Value<'m>,
    ) -> (Vec<(Value<'m>, Value<'m>)>, Value<'m>) {
        let mut chunk = Chunk { counted, kernel, inner: FxHashMap::default(), tested: Vec::new() };
        let mut results = Vec::new();
        for offset in (0..CHUNK).step_by(self.lane_count() as usize) {
            let is_signed = self.body[counted.step.counter].ty.number().is_some_and(Number::is_signed_integer);
            let start = self.builder.int_op(
                if is_signed { IntOp::AddNsw } else { IntOp::AddNuw },
                counter,
                self.unit.module.const_int(counter.ty(), offset.into()),
            );
            let address = self.address_at(counted, kernel.target, start);
            for &(local, value) in &kernel.declarations {
                let lanes = self.lanes(&mut chunk, value, ANY);
                chunk.inner.insert(local, lanes);
            }
            results.push((address, self.new_values(&mut chunk)));
        }
        let mut is_small = self.unit.module.const_bool(true);
        for width in [8, 16, 32, 64] {
            let excess = chunk.tested.iter().filter(|(_, joined)| joined.ty().scalar().bits() == Some(width));
            let excess = excess
                .map(|&(bits, joined)| self.builder.int_op(IntOp::And, joined, self.each(joined.ty(), -1 << bits)));
            if let Some(excess) = excess.reduce(|first, second| self.builder.int_op(IntOp::Or, first, second)) {
                let any = self.builder.intrinsic(Intrinsic::VectorReduceOr, &[excess.ty()], &[excess]);
                is_small = self.builder.int_op(
                    IntOp::And,
                    is_small,
                    self.builder.icmp(IntPredicate::Eq, any, self.unit.module.const_zero(any.ty())),
                );
            }
        }
        (results, is_small)
    }

    /// What the target's elements become, or the terms that are added to a total.
    fn new_values(&mut self, chunk: &mut Chunk<'m, '_>) -> Value<'m> {
        let Kernel { target, update, value, .. } = *chunk.kernel;
        let number = self.number_of(target);
        match update {
            None => self.lanes(chunk, value, ANY),
            // With the total in half its range and the terms sharing the other half, no partial sum overflows.
            Some(_) if matches!(self.body[target].kind, ExprKind::Local(_)) => {
                self.lanes(chunk, target, number.bits() - 1);
                self.lanes(chunk, value, number.bits() - 1 - CHUNK.ilog2())
            }
            Some((op, operation)) => {
                let result = self.lane_operation(chunk, op, operation, [target, value], ANY);
                self.resize_lanes(result, operation, number)
            }
        }
    }

    fn commit(&mut self, kernel: &Kernel, results: Vec<(Value<'m>, Value<'m>)>) {
        let access = self.lane_access(kernel.target);
        if !matches!(self.body[kernel.target].kind, ExprKind::Local(_)) {
            return results.into_iter().for_each(|(address, values)| self.builder.store(values, address, access));
        }
        let terms = results
            .iter()
            .map(|&(_, terms)| terms)
            .reduce(|first, second| self.builder.int_op(IntOp::Add, first, second));
        let terms = terms.expect("a chunk has vectors");
        let (total, sum) =
            (self.number(kernel.target), self.builder.intrinsic(Intrinsic::VectorReduceAdd, &[terms.ty()], &[terms]));
        self.builder.store(self.builder.int_op(IntOp::AddNsw, total, sum), results[0].0, access);
    }

    fn lane_access(&mut self, place: ExprId) -> Access<'m> {
        Access {
            class: self.unit.alias.of_place(self.body, place),
            ..Access::aligned(self.number_of(place).size() as u32)
        }
    }

    fn number_of(&self, expr: ExprId) -> Number {
        self.body[expr].ty.number().expect("a kernel has only integers")
    }

    fn each(&self, vector: llvm::Type<'m>, value: i64) -> Value<'m> {
        self.builder.splat(self.unit.module.const_int(vector.scalar(), value), self.lane_count())
    }

    fn resize_lanes(&self, lanes: Value<'m>, from: Number, to: Number) -> Value<'m> {
        let cast = if to.bits() < from.bits() {
            Cast::Trunc
        } else if from.is_signed_integer() {
            Cast::SExt
        } else {
            Cast::ZExt
        };
        if to.bits() == from.bits() {
            lanes
        } else {
            self.builder.cast(cast, lanes, self.unit.module.vector_type(self.unit.number_type(to), self.lane_count()))
        }
    }

    fn known_to_fit(&self, expr: ExprId, bits: u32) -> bool {
        fits(self.ranges.of_expr(expr, self.number_of(expr)), bits)
    }

    /// An expression for one vector of passes. Unless the chunk's test fails, they are right and fit `bits` bits with a sign.
    fn lanes(&mut self, chunk: &mut Chunk<'m, '_>, expr: ExprId, bits: u32) -> Value<'m> {
        let (number, bits) = (self.number_of(expr), if self.known_to_fit(expr, bits) { ANY } else { bits });
        let vector = self.unit.module.vector_type(self.unit.number_type(number), self.lane_count());
        let lanes = match self.body[expr].kind {
            // Below a byte, there are too few bits to share between two operands.
            ExprKind::Arithmetic(op, left, right) if is_checked(op, number) && bits > 8 => {
                return self.lane_operation(chunk, op, number, [left, right], bits);
            }
            ExprKind::Arithmetic(op, left, right) => self.lane_operation(chunk, op, number, [left, right], ANY),
            ExprKind::Convert(value) => {
                let narrow = self.lanes(chunk, value, ANY);
                self.resize_lanes(narrow, self.number_of(value), number)
            }
            ExprKind::Local(local) if chunk.inner.contains_key(&local) => chunk.inner[&local],
            ExprKind::Local(local) if local == chunk.counted.step.counter => {
                let step = |steps, lane| {
                    self.builder.insert_element(steps, lane, self.unit.module.const_int(vector.scalar(), lane.into()))
                };
                let (steps, counter) = ((0..self.lane_count()).fold(self.each(vector, 0), step), self.number(expr));
                self.builder.int_op(IntOp::Add, self.builder.splat(counter, self.lane_count()), steps)
            }
            ExprKind::Index(..) if !chunk.kernel.reads.contains(&(expr, Motion::Fixed)) => {
                let (address, access) = (self.address(expr), self.lane_access(expr));
                self.builder.load(vector, address, access)
            }
            _ => {
                let value = self.number(expr);
                self.builder.splat(value, self.lane_count())
            }
        };
        if bits < number.bits() {
            let shifted = self.builder.int_op(IntOp::Add, lanes, self.each(vector, 1 << (bits - 1)));
            match chunk.tested.iter_mut().find(|(other, joined)| *other == bits && joined.ty() == vector) {
                Some((_, joined)) => *joined = self.builder.int_op(IntOp::Or, *joined, shifted),
                None => chunk.tested.push((bits, shifted)),
            }
        }
        lanes
    }

    fn lane_operation(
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
            self.resize_lanes(lanes, self.number_of(operands[side]), number)
        });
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

    fn is_baseline_x86(&self) -> bool {
        self.unit.module.target().cpu() == "x86-64"
    }

    fn lane_count(&self) -> u32 {
        if self.is_baseline_x86() { 4 } else { 8 }
    }
}

fn fits(range: Range, bits: u32) -> bool {
    range.is_within(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
}
