//! Which values each integer expression can have, so that checks that cannot fail are left out.
//!
//! One pass over a function, in the order it runs. It follows local variables only, learns from
//! assignments and tests, and at a loop forgets whatever the loop could change.
//!
//! ```text
//! for (int i = 0; i < 64; i++)    // i only grows and is below 64, so `i++` cannot overflow
//!     a[i] = x % 100 * 3          // nor can the product, and `i` is in bounds if len(a) is 64
//! ```

mod interval;

pub use interval::Range;
use la_arena::{ArenaMap, IdxRange};
use rustc_hash::FxHashSet;

use crate::operator::{Arithmetic, Comparison, Logical};
use crate::stack::with_room;
use crate::typed::*;

/// Only the latest facts are kept, so that a branch costs the same in a function of any size.
const MOST_FACTS: usize = 16;

#[derive(Default)]
pub struct Ranges {
    /// For the target of `+=` and its like, the value before.
    known: ArenaMap<ExprId, Range>,
    /// Operations that a test before their loop has shown to be safe.
    pub proven: FxHashSet<ExprId>,
}

impl Ranges {
    pub fn of(body: &Body, program: &Program, checks: Checks) -> Self {
        let known = ArenaMap::with_capacity(body.exprs.len());
        let mut walk = Walk {
            body,
            program,
            checks,
            known,
            settled: ArenaMap::default(),
            facts: Some(Vec::new()),
            writes: 0,
            entries: Vec::new(),
        };
        body.statements.iter().for_each(|&statement| walk.statement(statement));
        Self { known: walk.known, proven: FxHashSet::default() }
    }

    pub fn of_expr(&self, expr: ExprId, number: Number) -> Range {
        self.known.get(expr).copied().unwrap_or_else(|| Range::of_type(number))
    }

    pub fn is_proven(&self, expr: ExprId) -> bool {
        !self.proven.is_empty() && self.proven.contains(&expr)
    }
}

/// What is known of some variables at one point, or `None` where control cannot get.
type Facts = Option<Vec<(LocalId, Range)>>;

fn join(first: Facts, second: Facts) -> Facts {
    let (mut first, second) = match (first, second) {
        (Some(first), Some(second)) => (first, second),
        (first, second) => return first.or(second),
    };
    first.retain_mut(|(local, range)| {
        second.iter().find(|(other, _)| other == local).map(|(_, other)| *range = range.union(*other)).is_some()
    });
    Some(first)
}

struct Walk<'a> {
    body: &'a Body,
    program: &'a Program,
    checks: Checks,
    known: ArenaMap<ExprId, Range>,
    /// The variables that never change.
    settled: ArenaMap<LocalId, Range>,
    facts: Facts,
    /// Counts changes to variables, to tell whether a test has made any.
    writes: usize,
    /// The facts at the labels of each open `switch`.
    entries: Vec<Facts>,
}

impl Walk<'_> {
    /// The variable that an expression names, if it is one that is followed.
    fn variable(&self, expr: ExprId) -> Option<LocalId> {
        self.body.own_variable(expr).filter(|&local| self.body[local].ty.integer().is_some())
    }

    fn current(&self, local: LocalId) -> Option<Range> {
        let fact = self.facts.iter().flatten().find(|(known, _)| *known == local);
        fact.map(|&(_, range)| range)
            .or_else(|| self.settled.get(local).copied())
            .or_else(|| self.body[local].ty.integer().map(Range::of_type))
    }

    fn learn(&mut self, local: LocalId, range: Option<Range>) {
        let Some(facts) = &mut self.facts else { return };
        facts.retain(|(known, _)| *known != local);
        if facts.len() == MOST_FACTS {
            facts.remove(0);
        }
        facts.extend(range.map(|range| (local, range)));
    }

    fn assign(&mut self, place: ExprId, range: Option<Range>) {
        if let Some(local) = self.variable(place) {
            self.writes += 1;
            self.learn(local, range);
        }
    }

    /// Keeps only what holds however often, and in whatever order, some expressions run.
    fn allow_for(&mut self, exprs: &IdxRange<Expr>) {
        for expr in exprs.clone() {
            match self.body[expr].kind {
                ExprKind::Update(update) => {
                    let kept = self.variable(update.place).and_then(|local| self.end_kept_by(update, local));
                    self.assign(update.place, kept);
                }
                ExprKind::Assign(place, value) => {
                    let now = self.variable(place).and_then(|local| self.current(local));
                    self.assign(place, now.map(|now| now.union(self.range_anywhere(value, 0))));
                }
                _ => self.program.written_places(self.body, expr).for_each(|place| self.assign(place, None)),
            }
        }
    }

    /// What an integer can be whatever the variables in it are, as `x % 10` is below 10.
    fn range_anywhere(&self, expr: ExprId, depth: usize) -> Range {
        let Expr { ref kind, ty, .. } = self.body[expr];
        let number = ty.number().expect("it is assigned to an integer, or is an operand");
        let inner = |operand| self.range_anywhere(operand, depth + 1);
        match *kind {
            ExprKind::Constant(constant) => Range::exactly(constant.integer(number)),
            ExprKind::Arithmetic(op, left, right) if depth < 2 => {
                inner(left).arithmetic(op, inner(right)).converted(number)
            }
            _ => Range::of_type(number),
        }
    }

    /// `i += 2` leaves the least value of `i` as it is, provided that overflow stops the program.
    fn end_kept_by(&self, Update { op, value, operation, .. }: Update, local: LocalId) -> Option<Range> {
        let cannot_wrap = self.checks == Checks::All
            && operation.is_signed_integer()
            && self.body[local].ty.number() == Some(operation);
        let (now, all) = (self.current(local)?, Range::of_type(operation));
        match op {
            _ if !cannot_wrap || self.body.integer(value)? < 0 => None,
            Arithmetic::Add => Some(Range { high: all.high, ..now }),
            Arithmetic::Subtract => Some(Range { low: all.low, ..now }),
            _ => None,
        }
    }

    fn statement(&mut self, id: StmtId) {
        with_room(|| match self.body[id].kind {
            StmtKind::ForEach(_) => todo!(),
            StmtKind::Evaluate(expr) => _ = self.expr(expr),
            StmtKind::Declare(local, value) => {
                let range = value.map_or(Some(Range::exactly(0)), |value| self.expr(value));
                match range.filter(|_| self.body[local].ty.integer().is_some()) {
                    Some(range) if self.body[local].changes == Changes::Never => _ = self.settled.insert(local, range),
                    range => self.learn(local, range),
                }
            }
            StmtKind::Allocate { ref lengths, .. } => lengths.iter().for_each(|&length| _ = self.expr(length)),
            StmtKind::Block(ref statements) => statements.iter().for_each(|&statement| self.statement(statement)),
            StmtKind::If { test, then, otherwise } => {
                let when_false = self.test(test);
                self.statement(then);
                let after_then = std::mem::replace(&mut self.facts, when_false);
                otherwise.into_iter().for_each(|otherwise| self.statement(otherwise));
                self.facts = join(after_then, self.facts.take());
            }
            StmtKind::Loop(ref repeated) => self.repeat(repeated),
            StmtKind::Switch(ref switch) => {
                self.expr(switch.value);
                self.allow_for(&switch.exprs);
                self.entries.push(self.facts.clone());
                switch.body.iter().for_each(|&statement| self.statement(statement));
                self.facts = self.entries.pop().flatten();
            }
            StmtKind::Case(_) => self.facts = self.entries.last().cloned().flatten(),
            StmtKind::Break | StmtKind::Continue => self.facts = None,
            StmtKind::Return(value) => {
                value.into_iter().for_each(|value| _ = self.expr(value));
                self.facts = None;
            }
        });
    }

    fn repeat(&mut self, repeated: &Loop) {
        self.allow_for(&repeated.exprs);
        let on_every_pass = self.facts.clone();
        repeated.test.filter(|_| repeated.tests_first).into_iter().for_each(|test| _ = self.test(test));
        // The body leaves counters alone, so what the test says of them still holds at the step.
        let counters: Vec<_> = repeated.counters.iter().map(|&counter| (counter, self.current(counter))).collect();
        self.statement(repeated.body);
        self.facts = on_every_pass.clone();
        counters.into_iter().for_each(|(counter, range)| self.learn(counter, range));
        repeated
            .step
            .into_iter()
            .chain(repeated.test.filter(|_| !repeated.tests_first))
            .for_each(|expr| _ = self.expr(expr));
        self.facts = on_every_pass;
    }

    /// Goes on as if a test were true, and gives the facts for where it is false.
    fn test(&mut self, test: ExprId) -> Facts {
        with_room(|| match self.body[test].kind {
            ExprKind::Unary(UnaryOp::Not, inner) => {
                let when_true = self.test(inner);
                std::mem::replace(&mut self.facts, when_true)
            }
            ExprKind::Logical(Logical::And, left, right) => join(self.test(left), self.test(right)),
            ExprKind::Logical(Logical::Or, left, right) => {
                let when_false = self.test(left);
                let settled = std::mem::replace(&mut self.facts, when_false);
                let when_false = self.test(right);
                self.facts = join(settled, self.facts.take());
                when_false
            }
            ExprKind::Compare(op, left, right) => self.comparison(op, left, right),
            _ => {
                self.expr(test);
                self.facts.clone()
            }
        })
    }

    fn comparison(&mut self, op: Comparison, left: ExprId, right: ExprId) -> Facts {
        let writes = self.writes;
        let ranges = self.expr(left).zip(self.expr(right));
        let before = self.facts.clone();
        let Some((left_range, right_range)) = ranges.filter(|_| self.writes == writes) else { return before };
        let assume = |walk: &mut Self, op: Comparison| {
            walk.narrow(left, left_range.given(op, right_range));
            walk.narrow(right, right_range.given(op.mirrored(), left_range));
        };
        assume(self, op.negated());
        let when_false = std::mem::replace(&mut self.facts, before);
        assume(self, op);
        when_false
    }

    fn narrow(&mut self, expr: ExprId, range: Range) {
        match self.body[expr].kind {
            ExprKind::Convert(inner)
                if self
                    .known
                    .get(inner)
                    .zip(self.body[expr].ty.integer())
                    .is_some_and(|(inner, to)| inner.fits(to)) =>
            {
                self.narrow(inner, range)
            }
            _ => self.variable(expr).into_iter().for_each(|local| self.learn(local, Some(range))),
        }
    }

    /// The range of an expression, if it is an integer.
    fn expr(&mut self, id: ExprId) -> Option<Range> {
        let number = self.body[id].ty.integer();
        let found = match self.body[id].kind {
            ExprKind::Constant(constant) => number.map(|number| Range::exactly(constant.integer(number))),
            ExprKind::Local(_) => self.variable(id).and_then(|local| self.current(local)),
            _ => with_room(|| self.compound(id)),
        };
        let range = number.map(|number| found.map_or(Range::of_type(number), |range| range.converted(number)))?;
        self.known.insert(id, range);
        Some(range)
    }

    /// If overflow stops the program, no result outside the type gets past.
    fn surviving(&self, exact: Range, op: Arithmetic, number: Number) -> Range {
        let stops = self.checks == Checks::All && number.is_signed_integer() && op.takes_floats();
        if stops { Range::of_type(number).intersection(exact) } else { exact.converted(number) }
    }

    /// Past `x * 50`, which would have stopped the program otherwise, `x` is small.
    fn learn_from_product(&mut self, op: Arithmetic, left: ExprId, right: ExprId, number: Number) {
        let is_checked = op == Arithmetic::Multiply && self.checks == Checks::All && number.is_signed_integer();
        if let (true, Some(local), Some(factor @ 2..)) = (is_checked, self.variable(left), self.body.integer(right)) {
            let Range { low, high } = Range::of_type(number);
            self.learn(
                local,
                self.current(local).map(|now| now.intersection(Range { low: low / factor, high: high / factor })),
            );
        }
    }

    fn compound(&mut self, id: ExprId) -> Option<Range> {
        let Expr { ref kind, ty, .. } = self.body[id];
        match *kind {
            ExprKind::Convert(value) => self.expr(value).filter(|_| ty != Type::BOOL),
            ExprKind::Arithmetic(op, left, right) => {
                let (left_range, right_range) = self.expr(left).zip(self.expr(right))?;
                self.learn_from_product(op, left, right, ty.integer()?);
                Some(self.surviving(left_range.arithmetic(op, right_range), op, ty.integer()?))
            }
            ExprKind::Unary(UnaryOp::Negate, value) => {
                Some(Range::exactly(0).arithmetic(Arithmetic::Subtract, self.expr(value)?))
            }
            ExprKind::Extreme(beats, left, right) => {
                let (left, right) = self.expr(left).zip(self.expr(right))?;
                let pick = if beats == Comparison::Less { i128::min } else { i128::max };
                Some(Range { low: pick(left.low, right.low), high: pick(left.high, right.high) })
            }
            ExprKind::Logical(..) => {
                let when_false = self.test(id);
                self.facts = join(self.facts.take(), when_false);
                None
            }
            ExprKind::Conditional { test, then, otherwise } => {
                let when_false = self.test(test);
                let first = self.expr(then);
                let after_then = std::mem::replace(&mut self.facts, when_false);
                let second = self.expr(otherwise);
                self.facts = join(after_then, self.facts.take());
                Some(first?.union(second?))
            }
            ExprKind::Assign(place, value) => {
                let (_, range) = (self.expr(place), self.expr(value));
                self.assign(place, range);
                range
            }
            ExprKind::Update(Update { place, op, value, operation, gives }) => {
                let (old, right) = (self.expr(place), self.expr(value));
                let result = old
                    .zip(right)
                    .map(|(old, right)| self.surviving(old.converted(operation).arithmetic(op, right), op, operation));
                let new = result.zip(ty.integer()).map(|(result, number)| result.converted(number));
                self.assign(place, new);
                if gives == Gives::OldValue { old } else { new }
            }
            ExprKind::Length(array) => {
                self.expr(array);
                Some(Range { low: 0, high: i64::MAX.into() })
            }
            // Kaleidoscope has no integers.
            ExprKind::Let { .. } | ExprKind::Repeat { .. } => None,
            _ => {
                kind.for_each_operand(|operand| _ = self.expr(operand));
                self.program.written_places(self.body, id).for_each(|place| self.assign(place, None));
                None
            }
        }
    }
}
