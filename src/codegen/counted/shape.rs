//! Recognising a counted loop, and the expressions in it that move in step with its counter.

use rustc_hash::FxHashMap;

use super::change::Change;
use super::writes::Writes;
use crate::codegen::Plan;
use crate::codegen::alias::Sight;
use crate::operator::{Arithmetic, Comparison};
use crate::typed::*;

/// A longer loop spends little of its time on checks, and would be costly to write twice.
const MOST_EXPRS: usize = 300;

/// How an integer changes from one pass to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Motion {
    Fixed,
    /// By a fixed amount, so that it is least and greatest on the first and last passes.
    Linear,
}

/// An innermost loop that tests a counter against a limit, and ends each pass with a step towards it.
pub struct Counted<'a> {
    body: &'a Body,
    types: &'a Types,
    pub counter: LocalId,
    pub test: Comparison,
    /// The counter as the test sees it, which may be widened.
    pub tested: ExprId,
    pub limit: ExprId,
    /// What a pass does before its step.
    pub statements: &'a [StmtId],
    pub step: Change,
    /// The variables that the body declares, each with its value if it keeps that.
    pub inner: FxHashMap<LocalId, Option<ExprId>>,
    writes: Writes<'a>,
}

impl<'a> Counted<'a> {
    pub fn recognize(plan: &Plan<'a>, body: &'a Body, repeated: &'a Loop) -> Option<Self> {
        let test = repeated.test.filter(|_| repeated.tests_first && repeated.exprs.len() <= MOST_EXPRS)?;
        let ExprKind::Compare(test, tested, limit) = body[test].kind else { return None };
        let (statements, step) = split_pass(body, repeated)?;
        let step = Change::recognize(body, step)?;
        let counter = body.own_variable(step.place)?;
        let is_towards_limit = matches!(
            (step.op, test),
            (Arithmetic::Add, Comparison::Less | Comparison::LessOrEqual)
                | (Arithmetic::Subtract, Comparison::Greater | Comparison::GreaterOrEqual)
        );
        if !is_towards_limit || body.own_variable(unwidened(body, tested)) != Some(counter) {
            return None;
        }
        let writes = Writes::of(&repeated.exprs, body, plan.program, Sight::of(plan));
        let (types, inner) = (&plan.program.types, FxHashMap::default());
        let mut counted = Self { body, types, counter, test, tested, limit, statements, step, inner, writes };
        counted.scan_statement(repeated.body, 0)?;
        let is_steady = !counted.writes.may_change(step.place, Some(step.place))
            && [limit, step.amount].into_iter().all(|expr| counted.motion(expr) == Some(Motion::Fixed));
        is_steady.then_some(counted)
    }

    /// Notes the declarations. Gives `None` if there is another loop inside.
    fn scan_statement(&mut self, id: StmtId, depth: usize) -> Option<()> {
        let body = self.body;
        let mut scan = |statement: &StmtId| self.scan_statement(*statement, depth + 1);
        match body[id].kind {
            _ if depth > MOST_EXPRS => return None,
            StmtKind::Loop(_) | StmtKind::Allocate { .. } => return None,
            StmtKind::Block(ref statements) => statements.iter().try_for_each(scan)?,
            StmtKind::Switch(ref switch) => switch.body.iter().try_for_each(scan)?,
            StmtKind::If { then, otherwise, .. } => [then].iter().chain(&otherwise).try_for_each(&mut scan)?,
            StmtKind::Declare(local, value) => {
                _ = self.inner.insert(local, value.filter(|_| body[local].changes == Changes::Never))
            }
            _ => {}
        }
        Some(())
    }

    /// `None` for an expression that moves any other way, or has an effect.
    pub fn motion(&self, expr: ExprId) -> Option<Motion> {
        let (body, number) = (self.body, self.body[expr].ty.integer()?);
        match body[expr].kind {
            ExprKind::Constant(_) => Some(Motion::Fixed),
            ExprKind::Local(local) if local == self.counter => Some(Motion::Linear),
            // A definition in terms of other inner variables could be exponentially long.
            ExprKind::Local(local) if self.inner.contains_key(&local) => {
                self.inner[&local].filter(|&value| self.is_small(value)).and_then(|value| self.motion(value))
            }
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Field(..) | ExprKind::Index(..) => {
                self.is_unchanged(expr).then_some(Motion::Fixed)
            }
            ExprKind::Length(array) => self.outer_array(array).filter(|&(_, rank)| rank == 0).map(|_| Motion::Fixed),
            ExprKind::Convert(value) if unwidened(body, expr) != expr => self.motion(value),
            ExprKind::Arithmetic(op, left, right) => match (op, self.motion(left)?, self.motion(right)?) {
                (Arithmetic::Multiply, Motion::Linear, Motion::Linear) => None,
                (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply, left, right) => Some(left.max(right)),
                (Arithmetic::Divide | Arithmetic::ShiftRight, Motion::Fixed, _) => {
                    let limit = if op == Arithmetic::Divide { i128::MAX } else { number.bits().into() };
                    body.integer(right).filter(|right| (1..limit).contains(right)).map(|_| Motion::Fixed)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a place holds the same number on each pass.
    pub fn is_unchanged(&self, place: ExprId) -> bool {
        self.is_fixed_place(place) && !self.writes.may_change(place, None)
    }

    /// Whether a place is the same one on each pass, and can be found before the loop.
    pub fn is_fixed_place(&self, mut place: ExprId) -> bool {
        if !self.is_small(place) || self.uses_inner(place) {
            return false;
        }
        loop {
            place = match self.body[place].kind {
                ExprKind::Field(whole, _) => whole,
                ExprKind::Index(array, _) if self.element_motion(place) == Some(Motion::Fixed) => array,
                ref kind => return matches!(kind, ExprKind::Local(_) | ExprKind::Global(_)),
            }
        }
    }

    /// Two values of the counter, given in the order of their passes, from lower to higher.
    pub fn ascending<T>(&self, [earlier, later]: [T; 2]) -> [T; 2] {
        if self.step.op == Arithmetic::Add { [earlier, later] } else { [later, earlier] }
    }

    /// How an element's index moves, if its check can be made before the loop.
    pub fn element_motion(&self, expr: ExprId) -> Option<Motion> {
        let ExprKind::Index(array, index) = self.body[expr].kind else { return None };
        let has_known_length =
            self.types.as_array(self.body[array].ty)?.length.is_some() || self.outer_array(array).is_some();
        self.motion(index).filter(|_| has_known_length)
    }

    pub fn uses_inner(&self, expr: ExprId) -> bool {
        let mut found = matches!(self.body[expr].kind, ExprKind::Local(local) if self.inner.contains_key(&local));
        self.body[expr].kind.for_each_operand(|operand| found |= self.uses_inner(operand));
        found
    }

    /// Whether an expression has under 30 nodes, with inner variables written out.
    fn is_small(&self, expr: ExprId) -> bool {
        let (mut size, mut waiting) = (0, vec![expr]);
        while let Some(expr) = waiting.pop().filter(|_| size < 30) {
            size += 1;
            match self.body[expr].kind {
                ExprKind::Local(local) => waiting.extend(self.inner.get(&local).copied().flatten()),
                ref kind => kind.for_each_operand(|operand| waiting.push(operand)),
            }
        }
        size < 30
    }

    /// For an array or a row of one, the variable or field from outside the loop that it is part of, and how many
    /// dimensions in it lies.
    pub fn outer_array(&self, mut array: ExprId) -> Option<(ExprId, usize)> {
        let mut rank = 0;
        while let ExprKind::Index(whole, _) = self.body[array].kind {
            (array, rank) = (whole, rank + 1);
        }
        let mut variable = array;
        while let ExprKind::Field(whole, _) = self.body[variable].kind {
            variable = whole;
        }
        let is_outer = match self.body[variable].kind {
            ExprKind::Local(local) => !self.inner.contains_key(&local),
            ref kind => matches!(kind, ExprKind::Global(_)),
        };
        (is_outer && self.body[array].ty.is_array()).then_some((array, rank))
    }
}

/// A pass as its statements and its step. A `while` has its step as its last statement.
fn split_pass<'a>(body: &'a Body, repeated: &'a Loop) -> Option<(&'a [StmtId], ExprId)> {
    let statements = match &body[repeated.body].kind {
        StmtKind::Block(statements) => statements,
        _ => std::slice::from_ref(&repeated.body),
    };
    if let Some(step) = repeated.step {
        return Some((statements, step));
    }
    let (&last, earlier) = statements.split_last()?;
    if let StmtKind::Evaluate(step) = body[last].kind { Some((earlier, step)) } else { None }
}

/// Looks through a conversion that keeps every value.
fn unwidened(body: &Body, expr: ExprId) -> ExprId {
    let ExprKind::Convert(value) = body[expr].kind else { return expr };
    let keeps_all = |(from, to): (Number, Number)| {
        to.range().contains(from.range().start()) && to.range().contains(from.range().end())
    };
    if body[value].ty.integer().zip(body[expr].ty.integer()).is_some_and(keeps_all) { value } else { expr }
}
