//! Writes the guard: for each check in the loop, conditions under which it passes every time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::Pattern;
use super::shape::Shape;
use super::short_circuits;
use crate::mir::passes::ranges::Range;
use crate::mir::{
    Access, BlockId, Body, Edge, Element, End, Heat, Op, Overflow, Purity, Scalar, Symbol, Value, Writer,
};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::Number;

/// How many values may be looked at for the sake of one check.
const FUEL: usize = 100;

/// Fewer passes than this take the slow path sooner than a kernel.
const FEWEST_PASSES_OF_KERNEL: i128 = 12;

/// What the fast path is to be compiled for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vectors {
    Baseline,
    Avx2,
}

pub struct Guard<'a> {
    pub shape: &'a Shape<'a>,
    pub mir: Writer<'a>,
    pub slow_path: Edge,
    /// What the header's phis start with.
    first_values: Vec<Value>,
    /// How many passes are to be proved, if they are a chunk of the loop. Arithmetic may then wrap.
    pub passes: Option<Value>,
    /// What the guard has computed, so that it does so once.
    computed: FxHashMap<(Op, Scalar), Value>,
    /// What stands in the guard for the loop's invariant values.
    hoisted: FxHashMap<Value, Value>,
    /// What must all be true for the fast path.
    required: Vec<Value>,
    pub heat: Heat,
    /// The block of the check being proved.
    pub block: BlockId,
    /// Data, such as an element, is taken to be anywhere in its range if that is no further than this from zero.
    /// With a wider range the guard would seldom pass.
    pub tolerance: i128,
    pub fuel: usize,
}

/// What holds on the fast path.
pub struct Proof {
    /// The checks that pass, and the arithmetic that does not overflow.
    pub safe: Vec<Value>,
    /// The loads that the guard has made, each with its result.
    pub loads: Vec<(Value, Value)>,
    /// The elements of local arrays that are no further on than one that the guard names.
    pub announced: Vec<Value>,
    /// The blocks whose code can run on every pass, each with where.
    pub moves: Vec<(BlockId, BlockId)>,
    pub heat: Heat,
    /// Whether no check and no call is left.
    pub is_clear: bool,
}

impl<'a> Guard<'a> {
    pub fn new(body: &'a mut Body, shape: &'a Shape<'a>, first: BlockId, slow_path: Edge) -> Self {
        let block = shape.natural.header;
        let mut mir = Writer::new(body, shape.body[block].exit_site);
        mir.start(first);
        Self {
            shape,
            mir,
            first_values: slow_path.arguments.clone(),
            slow_path,
            passes: None,
            computed: FxHashMap::default(),
            hoisted: FxHashMap::default(),
            required: Vec::new(),
            heat: Heat::Hot,
            block,
            tolerance: 0,
            fuel: FUEL,
        }
    }

    /// Adds the guard's blocks to the end of the body's order. Gives `None` if a fast path would not pay.
    pub fn write(
        mut self,
        pattern: Option<&Pattern>,
        vectors: Vectors,
        lazy_arrays: &FxHashSet<Value>,
    ) -> Option<Proof> {
        let (shape, counting) = (self.shape, counting_arithmetic(self.shape));
        let safe: Vec<_> = shape.code().filter(|&value| self.try_to_prove(value, &counting)).collect();
        let announced: Vec<_> = shape.code().filter(|&value| self.announce(value, lazy_arrays)).collect();
        let (is_clear, mut moves) = (is_clear(shape, &safe), Vec::new());
        if let Some(pattern) = pattern.filter(|_| is_clear) {
            moves = short_circuits::prove(&mut self, pattern, &safe);
        }
        if vectors == Vectors::Avx2 && is_clear && self.attempt(Self::require_long_run).is_some() {
            self.require_avx2();
        } else if !pays(shape, &safe) && announced.is_empty() && moves.is_empty() {
            return None;
        }
        self.finish(shape.entry.clone());
        let loads = shape.code().filter(|&value| matches!(shape.body[value].op, Op::Load(..)));
        let loads = loads.filter_map(|load| Some((load, *self.hoisted.get(&load)?))).collect();
        Some(Proof { safe, loads, announced, moves, heat: self.heat, is_clear })
    }

    fn require_long_run(&mut self) -> Option<()> {
        (self.block, self.tolerance, self.fuel) = (self.shape.natural.header, 0, FUEL);
        let fewest = FEWEST_PASSES_OF_KERNEL / self.shape.inner_passes();
        let (passes, fewest) = (self.most_jumps_back()?, self.mir.long(fewest as i64));
        self.require_that(passes, Comparison::GreaterOrEqual, fewest)
    }

    pub fn require_avx2(&mut self) {
        let flag = self.mir.symbol(Symbol::HasAvx2);
        self.required.push(self.mir.load(flag, Scalar::BOOL, Access::Variable));
        self.heat = Heat::HotWithAvx2;
    }

    /// Ends the block by going on if all that has been required holds, and otherwise to the slow path.
    pub fn finish(&mut self, onward: Edge) {
        let (mut passes, mut seen) = (self.mir.bool(true), FxHashSet::default());
        for condition in self.required.drain(..).filter(|&condition| seen.insert(condition)) {
            passes = self.mir.and(passes, condition);
        }
        self.mir.branch(passes, onward, self.slow_path.clone());
    }

    /// Names the last element of a local array that an instruction gets to, for `zeroing` to find.
    fn announce(&mut self, value: Value, lazy_arrays: &FxHashSet<Value>) -> bool {
        let Op::Element(element) = self.shape.body[value].op else { return false };
        if !lazy_arrays.contains(&element.array) {
            return false;
        }
        self.turn_to(value);
        let Some(bounds) = self.attempt(|guard| guard.bounds(element.index)) else { return false };
        let count = self.hoist(element.count);
        self.compute(Op::Element(Element { index: bounds.high, length: None, count, ..element }), Scalar::Address);
        true
    }

    /// Starts on the proof for one of the loop's instructions.
    pub fn turn_to(&mut self, value: Value) {
        (self.block, self.tolerance, self.fuel) = (self.shape.homes[&value], 0, FUEL);
    }

    pub fn first_value(&self, phi: Value) -> Value {
        let phis = &self.shape.body[self.shape.natural.header].phis;
        self.first_values[phis.iter().position(|&it| it == phi).expect("it is a phi of the header")]
    }

    fn try_to_prove(&mut self, value: Value, counting: &FxHashSet<Value>) -> bool {
        self.turn_to(value);
        let is_conditional = !self.shape.inner_loops.is_empty() && !self.shape.runs_on_every_pass(self.block);
        let proved = self.attempt(|guard| match guard.shape.body[value].op {
            Op::Check(_) if is_conditional => None,
            Op::Check(ref check) => guard.prove(check.holds),
            Op::Arithmetic(
                op @ (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply),
                overflow,
                left,
                right,
            ) => {
                let number = guard.shape.body.number_of(value);
                match overflow {
                    Overflow::Checked => guard.tolerance = tolerance(guard.shape, op, number),
                    Overflow::Wraps if number.is_signed_integer() && counting.contains(&value) => {}
                    Overflow::Wraps | Overflow::Impossible => return None,
                }
                let exact = guard.exact_bounds(op, left, right)?;
                guard.require_fit(exact, number)
            }
            _ => None,
        });
        proved.is_some()
    }

    pub fn prove(&mut self, holds: Value) -> Option<()> {
        match self.shape.body[holds].op {
            _ if self.shape.is_invariant(holds) => {
                let holds = self.hoist(holds);
                self.require(holds)
            }
            Op::InBounds(end, value, limit) => self.prove_in_bounds(end, value, limit),
            _ => None,
        }
    }

    pub fn prove_in_bounds(&mut self, end: End, value: Value, limit: Value) -> Option<()> {
        let (limit, bounds, zero) = (self.invariant(limit)?, self.bounds(value)?, self.mir.long(0));
        self.require_that(bounds.low, Comparison::GreaterOrEqual, zero)?;
        self.require_that(bounds.high, end.comparison(), limit)
    }

    /// Takes back what was required on the way to a failure.
    pub fn attempt<T>(&mut self, prove: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.required.len();
        let result = prove(self);
        if result.is_none() {
            self.required.truncate(before);
        }
        result
    }

    /// Gives `None` if the condition is never true.
    pub fn require(&mut self, condition: Value) -> Option<()> {
        self.required.push(condition);
        (self.mir.as_integer(condition) != Some(0)).then_some(())
    }

    pub fn require_that(&mut self, left: Value, op: Comparison, right: Value) -> Option<()> {
        let condition = self.compute(Op::Compare(op, left, right), Scalar::BOOL);
        self.require(condition)
    }

    /// Leaves for the slow path at once unless the condition holds, since what comes next would not be safe.
    pub fn branch_on(&mut self, condition: Op) {
        let (condition, next) = (self.compute(condition, Scalar::BOOL), self.mir.new_block("guard"));
        self.mir.branch(condition, next, self.slow_path.clone());
        self.mir.start(next);
    }

    pub fn compute(&mut self, op: Op, ty: Scalar) -> Value {
        *self.computed.entry((op, ty)).or_insert_with_key(|(op, _)| self.mir.compute(op.clone(), ty))
    }

    /// Computes an invariant value before the loop. The loop may never get to it, so this must not fault.
    pub fn hoist(&mut self, value: Value) -> Value {
        if !self.shape.homes.contains_key(&value) {
            return value;
        }
        if let Some(&hoisted) = self.hoisted.get(&value) {
            return hoisted;
        }
        let (mut op, ty) = (self.shape.body[value].op.clone(), self.shape.body.type_of(value));
        op.map_operands(|operand| self.hoist(operand));
        if let Op::Element(Element { index, length: Some(length), .. }) = op {
            self.branch_on(Op::InBounds(End::Excluded, index, length));
        }
        if let Op::Arithmetic(op, ref mut overflow, _, right) = op
            && let Some(number) = self.mir.integer_type(right)
        {
            // Where this wraps, the loop's own instruction stops the program before its value is used.
            *overflow = Overflow::Wraps;
            if op.is_shift() {
                let (count, width) =
                    (self.compute(Op::Convert(right), Scalar::LONG), self.mir.long(number.bits().into()));
                self.branch_on(Op::InBounds(End::Excluded, count, width));
            } else if matches!(op, Arithmetic::Divide | Arithmetic::Remainder) {
                let zero = self.mir.zero(ty);
                self.branch_on(Op::Compare(Comparison::NotEqual, right, zero));
            }
        }
        let hoisted = self.compute(op, ty);
        self.hoisted.insert(value, hoisted);
        hoisted
    }
}

/// For the operands of checked arithmetic. A sum has room for larger terms if there are few of them.
fn tolerance(shape: &Shape, op: Arithmetic, number: Number) -> i128 {
    let usual = if number == Number::Long { 1 << 32 } else { 1 << 10 };
    if op == Arithmetic::Multiply { usual } else { usual.max(Range::of_type(number).high / 4 / shape.most_passes()) }
}

/// The steps of counters, and what indices are made from. Other arithmetic that may wrap is probably meant to.
fn counting_arithmetic(shape: &Shape) -> FxHashSet<Value> {
    let (body, mut counting) = (shape.body, FxHashSet::default());
    for value in shape.code().rev() {
        match &body[value].op {
            Op::Element(element) => _ = counting.insert(element.index),
            op @ (Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply, ..)
            | Op::Convert(_))
                if counting.contains(&value) =>
            {
                op.for_each_operand(|operand| _ = counting.insert(operand));
            }
            _ => {}
        }
    }
    for &phi in &body[shape.natural.header].phis {
        if counting.contains(&phi) {
            counting.extend(shape.arguments(phi));
        }
    }
    counting
}

/// A second copy pays if it loses the check of a moving index, or if nothing is left that keeps it from vectors.
fn pays(shape: &Shape, safe: &[Value]) -> bool {
    let is_clear = is_clear(shape, safe);
    if !shape.inner_loops.is_empty() {
        // Otherwise the inner loops would still want guards of their own.
        let is_check = |value: &Value| matches!(shape.body[*value].op, Op::Check(_));
        let mut checks = shape.inner_loops.iter().flat_map(|it| it.natural.code(shape.body)).filter(is_check);
        if !checks.all(|check| safe.contains(&check)) {
            return false;
        }
    }
    safe.iter().any(|&value| match &shape.body[value].op {
        Op::Check(check) => !shape.is_invariant(check.holds),
        _ => is_clear && !shape.is_invariant(value),
    })
}

/// Whether the fast path has no check and no call.
fn is_clear(shape: &Shape, safe: &[Value]) -> bool {
    let is_obstacle = |op: &Op| op.purity() == Purity::MayFault || matches!(op, Op::Call(_));
    shape.code().all(|value| !is_obstacle(&shape.body[value].op) || safe.contains(&value))
}
