//! Recognising a counted loop, and the expressions in it that move in step with its counter.

use rustc_hash::{FxHashMap, FxHashSet};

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

/// An innermost `for (..; counter test limit; counter += stride)`, up or down.
pub struct Counted<'a> {
    body: &'a Body,
    pub counter: LocalId,
    pub test: Comparison,
    /// The counter as the test sees it, which may be widened.
    pub tested: ExprId,
    pub limit: ExprId,
    pub step: ExprId,
    pub stride: i128,
    /// The variables that the body declares, each with its value if it keeps that.
    pub inner: FxHashMap<LocalId, Option<ExprId>>,
    changed_locals: FxHashSet<LocalId>,
    changed_globals: FxHashSet<GlobalId>,
    /// Whether a call, or a store through a reference, might change any global.
    changes_any_global: bool,
}

impl<'a> Counted<'a> {
    pub fn recognize(program: &Program, body: &'a Body, repeated: &Loop) -> Option<Self> {
        let (&[counter], step, true) = (&repeated.counters[..], repeated.step?, repeated.exprs.len() <= MOST_EXPRS)
        else {
            return None;
        };
        let (&ExprKind::Compare(test, tested, limit), &ExprKind::Update(update)) =
            (&body[repeated.test?].kind, &body[step].kind)
        else {
            return None;
        };
        let amount = body.integer(update.value).filter(|amount| (1..1 << 30).contains(amount))?;
        let stride = match (update.op, test) {
            (Arithmetic::Add, Comparison::Less | Comparison::LessOrEqual) => amount,
            (Arithmetic::Subtract, Comparison::Greater | Comparison::GreaterOrEqual) => -amount,
            _ => return None,
        };
        let (inner, changed_locals, changed_globals) = Default::default();
        let mut counted = Self {
            body,
            counter,
            test,
            tested,
            limit,
            step,
            stride,
            inner,
            changed_locals,
            changed_globals,
            changes_any_global: false,
        };
        counted.scan_statement(repeated.body, 0)?;
        repeated.exprs.clone().for_each(|expr| counted.scan_expr(program, expr));
        let is_counter = matches!(body[unwidened(body, tested)].kind, ExprKind::Local(local) if local == counter);
        let is_plain =
            body[counter].ty.number() == Some(update.operation) && counted.motion(limit) == Some(Motion::Fixed);
        (is_counter && is_plain).then_some(counted)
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

    fn scan_expr(&mut self, program: &Program, expr: ExprId) {
        if let ExprKind::Call(function, _) = self.body[expr].kind {
            self.changes_any_global |= program[function].origin != Origin::Prelude;
        }
        for place in program.written_places(self.body, expr) {
            match self.body[place].kind {
                ExprKind::Local(local) if self.body[local].is_reference => self.changes_any_global = true,
                ExprKind::Local(local) => _ = self.changed_locals.insert(local),
                ExprKind::Global(global) => _ = self.changed_globals.insert(global),
                _ => {}
            }
        }
    }

    /// `None` for an expression that moves any other way, has an effect, or reads an element.
    pub fn motion(&self, expr: ExprId) -> Option<Motion> {
        let (body, number) = (self.body, self.body[expr].ty.integer()?);
        match body[expr].kind {
            ExprKind::Constant(_) => Some(Motion::Fixed),
            ExprKind::Local(local) if local == self.counter => Some(Motion::Linear),
            // A definition in terms of other inner variables could be exponentially long.
            ExprKind::Local(local) if self.inner.contains_key(&local) => {
                self.inner[&local].filter(|&value| self.size(value) < 30).and_then(|value| self.motion(value))
            }
            ExprKind::Local(local) => {
                (!body[local].is_reference && !self.changed_locals.contains(&local)).then_some(Motion::Fixed)
            }
            ExprKind::Global(global) => {
                (!self.changes_any_global && !self.changed_globals.contains(&global)).then_some(Motion::Fixed)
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

    /// The nodes in an expression, with inner variables written out. It stops counting at 30 or so.
    fn size(&self, expr: ExprId) -> usize {
        let (mut size, mut waiting) = (0, vec![expr]);
        while let Some(expr) = waiting.pop().filter(|_| size < 30) {
            size += 1;
            match self.body[expr].kind {
                ExprKind::Local(local) => waiting.extend(self.inner.get(&local).copied().flatten()),
                ref kind => kind.for_each_operand(|operand| waiting.push(operand)),
            }
        }
        size
    }

    /// For an array or a row of one, the variable from outside the loop that it is part of, and how many
    /// dimensions in it lies.
    pub fn outer_array(&self, mut array: ExprId) -> Option<(ExprId, usize)> {
        let mut rank = 0;
        while let ExprKind::Index(whole, _) = self.body[array].kind {
            (array, rank) = (whole, rank + 1);
        }
        let is_outer = match self.body[array].kind {
            ExprKind::Local(local) => !self.inner.contains_key(&local),
            ref kind => matches!(kind, ExprKind::Global(_)),
        };
        (is_outer && self.body[array].ty.is_array()).then_some((array, rank))
    }
}

/// Looks through a conversion that keeps every value.
fn unwidened(body: &Body, expr: ExprId) -> ExprId {
    let ExprKind::Convert(value) = body[expr].kind else { return expr };
    let keeps_all = |(from, to): (Number, Number)| {
        to.range().contains(from.range().start()) && to.range().contains(from.range().end())
    };
    if body[value].ty.integer().zip(body[expr].ty.integer()).is_some_and(keeps_all) { value } else { expr }
}
