//! What is known of the integers at one point of a function.

use la_arena::ArenaMap;

use super::Range;
use crate::mir::passes::scoped::ScopedMap;
use crate::mir::{Access, BlockId, Body, Cfg, End, Op, Overflow, Parameter, Signature, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::{Number, UnaryOp};

/// How far into `!`, `&` and `|` a condition is read.
const MOST_DEPTH: usize = 4;

pub struct Facts<'b> {
    body: &'b Body,
    /// What each integer can be where it is computed.
    pub ranges: ArenaMap<Value, Range>,
    /// The values that are exactly another one, their base, plus a constant. A conversion that loses nothing adds 0.
    offsets: ArenaMap<Value, (Value, i128)>,
    /// What branches and checks have shown of a base, or of the difference of two.
    learnt: ScopedMap<(Value, Option<Value>), Range>,
}

impl<'b> Facts<'b> {
    pub fn new(body: &'b Body, signature: &Signature) -> Self {
        let mut ranges = ArenaMap::with_capacity(body.instructions.len());
        for (&value, parameter) in body.parameters.iter().zip(signature.arguments()) {
            if parameter == Parameter::Length {
                ranges.insert(value, Range::LENGTH);
            }
        }
        for (&value, limits) in &body.limits {
            ranges.insert(value, Range { low: *limits.start(), high: *limits.end() });
        }
        Self { body, ranges, offsets: ArenaMap::default(), learnt: ScopedMap::new() }
    }

    pub fn enter(&mut self, cfg: &Cfg, block: BlockId) {
        self.learnt.enter(cfg, block);
    }

    fn base(&self, value: Value) -> (Value, i128) {
        self.offsets.get(value).copied().unwrap_or((value, 0))
    }

    pub fn range(&self, value: Value) -> Range {
        if let Some(constant) = self.body.as_integer(value) {
            return Range::exactly(constant);
        }
        let range = self.ranges.get(value).copied().unwrap_or_else(|| Range::of_type(self.body.number_of(value)));
        let (base, offset) = self.base(value);
        self.learnt.get(&(base, None)).map_or(range, |learnt| range.intersection(learnt.plus(offset)))
    }

    /// The range of `left - right`, as it would be with no limit to a type.
    fn difference(&self, left: Value, right: Value) -> Range {
        let ((first, first_offset), (second, second_offset)) = (self.base(left), self.base(right));
        let range = self.range(left).arithmetic(Arithmetic::Subtract, self.range(right));
        let of_bases = if first == second { Some(Range::exactly(0)) } else { self.learnt.get(&(first, Some(second))) };
        of_bases.map_or(range, |of_bases| range.intersection(of_bases.plus(first_offset - second_offset)))
    }

    fn narrow(&mut self, value: Value, range: Range) {
        if range != self.range(value) {
            let (base, offset) = self.base(value);
            self.learnt.insert((base, None), self.range(base).intersection(range.plus(-offset)));
        }
    }

    /// Learns `left op right`, on the side of `left`.
    fn relate(&mut self, left: Value, op: Comparison, right: Value) {
        if self.body.as_integer(left).is_some() {
            return;
        }
        let difference = self.difference(left, right).given(op, Range::exactly(0));
        self.narrow(left, self.range(left).given(op, self.range(right)));
        if self.body.as_integer(right).is_none() {
            let ((first, first_offset), (second, second_offset)) = (self.base(left), self.base(right));
            self.learnt.insert((first, Some(second)), difference.plus(second_offset - first_offset));
        }
    }

    pub fn assume(&mut self, test: Value, outcome: bool) {
        self.assume_within(test, outcome, MOST_DEPTH);
    }

    fn assume_within(&mut self, test: Value, outcome: bool, depth: usize) {
        self.narrow(test, Range::exactly(outcome.into()));
        let (left, op, right) = match (&self.body[test].op, outcome) {
            (&Op::Compare(op, left, right), _) if self.body.integer_type(left).is_some() => {
                (left, if outcome { op } else { op.negated() }, right)
            }
            (&Op::InBounds(end, value, limit), true) => {
                self.narrow(value, self.range(value).intersection(Range::LENGTH));
                (value, end.comparison(), limit)
            }
            (&Op::Unary(UnaryOp::Not, inner), _) if depth > 0 => return self.assume_within(inner, !outcome, depth - 1),
            (&Op::Arithmetic(Arithmetic::BitAnd, _, left, right), true)
            | (&Op::Arithmetic(Arithmetic::BitOr, _, left, right), false)
                if depth > 0 =>
            {
                self.assume_within(left, outcome, depth - 1);
                return self.assume_within(right, outcome, depth - 1);
            }
            _ => return,
        };
        self.relate(left, op, right);
        self.relate(right, op.mirrored(), left);
    }

    /// Looks at what would be known if a test had some outcome.
    pub fn supposing<T>(&mut self, test: Value, outcome: bool, look: impl FnOnce(&Self) -> T) -> T {
        let mark = self.learnt.mark();
        self.assume(test, outcome);
        let result = look(self);
        self.learnt.forget_since(mark);
        result
    }

    /// The outcome of a test, if it is known here. More may be known than where it was computed.
    pub fn decide(&self, test: Value) -> Option<bool> {
        let range = self.range(test);
        match self.body[test].op {
            _ if range.low == range.high => Some(range.low != 0),
            Op::Compare(op, left, right) if self.body.integer_type(left).is_some() => self.compare(left, op, right),
            Op::InBounds(end, value, limit) => {
                (self.range(value).low >= 0 && self.compare(value, end.comparison(), limit)?).then_some(true)
            }
            Op::Overflows(op, left, right) => {
                self.exact(op, left, right).fits(self.body.number_of(left)).then_some(false)
            }
            _ => None,
        }
    }

    fn compare(&self, left: Value, op: Comparison, right: Value) -> Option<bool> {
        let Range { low, high } = self.difference(left, right);
        let outcome = op.holds(low, 0);
        (op.holds(high, 0) == outcome && op.holds(0.max(low).min(high), 0) == outcome).then_some(outcome)
    }

    fn exact(&self, op: Arithmetic, left: Value, right: Value) -> Range {
        match op {
            Arithmetic::Subtract => self.difference(left, right),
            _ => self.range(left).arithmetic(op, self.range(right)),
        }
    }

    /// Learns from an instruction. Tells whether it has a check or a case of overflow that it does not need.
    pub fn run(&mut self, value: Value) -> bool {
        let body = self.body;
        if let Op::Check(check) = &body[value].op {
            let passes = self.decide(check.holds) == Some(true);
            self.assume(check.holds, true);
            return passes;
        }
        let Some(number) = body.integer_type(value) else { return false };
        let range = match body[value].op {
            Op::Arithmetic(op, overflow, left, right) => {
                return self.run_arithmetic(value, op, overflow, [left, right]);
            }
            Op::Convert(from) if body.integer_type(from).is_some() && self.range(from).fits(number) => {
                self.offsets.insert(value, self.base(from));
                self.range(from)
            }
            Op::Select(test, then, otherwise) => match self.decide(test) {
                Some(outcome) => self.range(if outcome { then } else { otherwise }),
                None => {
                    let then = self.supposing(test, true, |facts| facts.range(then));
                    then.union(self.supposing(test, false, |facts| facts.range(otherwise)))
                }
            },
            Op::Unary(UnaryOp::Not, inner) => Range::exactly(1).arithmetic(Arithmetic::Subtract, self.range(inner)),
            Op::Load(_, Access::Length) => Range::LENGTH,
            _ if number == Number::Bool => {
                self.decide(value).map_or(Range::of_type(number), |it| Range::exactly(it.into()))
            }
            _ => return false,
        };
        self.ranges.insert(value, range);
        false
    }

    fn run_arithmetic(&mut self, value: Value, op: Arithmetic, overflow: Overflow, [left, right]: [Value; 2]) -> bool {
        let number = self.body.number_of(value);
        let (exact, all) = (self.exact(op, left, right), Range::of_type(number));
        let is_exact = exact.fits(number) || overflow != Overflow::Wraps;
        self.ranges.insert(value, if is_exact { all.intersection(exact) } else { all });
        let offset = match (op, self.body.as_integer(left), self.body.as_integer(right)) {
            (Arithmetic::Add, _, Some(constant)) => Some((left, constant)),
            (Arithmetic::Add, Some(constant), _) => Some((right, constant)),
            (Arithmetic::Subtract, _, Some(constant)) => Some((left, -constant)),
            _ => None,
        };
        if let Some((from, constant)) = offset.filter(|_| is_exact) {
            let (base, offset) = self.base(from);
            self.offsets.insert(value, (base, offset + constant));
        }
        let is_safe = match op {
            Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply => exact.fits(number),
            Arithmetic::Divide | Arithmetic::Remainder => {
                !self.range(left).contains(all.low) || !self.range(right).contains(-1)
            }
            Arithmetic::ShiftLeft
            | Arithmetic::ShiftRight
            | Arithmetic::BitAnd
            | Arithmetic::BitOr
            | Arithmetic::BitXor => false,
        };
        is_safe && number.is_signed_integer() && overflow != Overflow::Impossible
    }
}

impl End {
    /// How a value in bounds compares with the limit.
    pub fn comparison(self) -> Comparison {
        match self {
            Self::Excluded => Comparison::Less,
            Self::Included => Comparison::LessOrEqual,
        }
    }
}
