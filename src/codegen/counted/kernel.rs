//! Recognising a loop body that can run on many elements at once.

use super::change::Change;
use super::shape::{Counted, Motion};
use crate::codegen::ranges::Ranges;
use crate::operator::Arithmetic;
use crate::typed::*;

/// Each store or total is tested against every other place before the loop.
const MOST_EFFECTS: u32 = 4;

/// A body that only stores to elements in a row and adds to totals, and whose only fault is overflow.
pub struct Kernel {
    pub actions: Vec<Action>,
    /// The places that might overlap, in the order in which a pass uses them.
    pub touches: Vec<(ExprId, Touch)>,
    /// How many actions add to a total. They may all add to the same one.
    pub totals: u32,
}

pub enum Action {
    Declare(LocalId, ExprId),
    /// `element = value`, or `element op= value` in some type.
    Store {
        element: ExprId,
        update: Option<(Arithmetic, Number)>,
        value: ExprId,
    },
    Total(Change),
    /// Its branches have no stores, since a vector would also write the elements that the test leaves alone.
    If {
        test: ExprId,
        then: Vec<Action>,
        otherwise: Vec<Action>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Read,
    Store,
    Total,
}

impl Kernel {
    /// Gives `None` also when nothing in the body could overflow, since LLVM can then do this itself.
    pub fn recognize(body: &Body, counted: &Counted, ranges: &Ranges) -> Option<Self> {
        if body.integer(counted.step.amount) != Some(1) {
            return None;
        }
        let mut scan = Scan { body, counted, ranges, touches: Vec::new(), effects: 0, totals: 0, may_overflow: false };
        let actions = scan.statements(counted.statements, Runs::Always)?;
        (scan.may_overflow && scan.effects <= MOST_EFFECTS).then_some(Self {
            actions,
            touches: scan.touches,
            totals: scan.totals,
        })
    }
}

/// Whether an operation is one that stops the program on overflow.
pub fn is_checked(op: Arithmetic, number: Number) -> bool {
    number.is_signed_integer() && matches!(op, Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Runs {
    Always,
    Sometimes,
}

struct Scan<'a> {
    body: &'a Body,
    counted: &'a Counted<'a>,
    ranges: &'a Ranges,
    touches: Vec<(ExprId, Touch)>,
    effects: u32,
    totals: u32,
    may_overflow: bool,
}

impl Scan<'_> {
    fn statements(&mut self, statements: &[StmtId], runs: Runs) -> Option<Vec<Action>> {
        let mut actions = Vec::new();
        for &statement in statements {
            match self.body[statement].kind {
                StmtKind::Block(ref inner) => actions.extend(self.statements(inner, runs)?),
                StmtKind::Declare(local, Some(value)) if self.body[local].changes == Changes::Never => {
                    self.value(value)?;
                    actions.push(Action::Declare(local, value));
                }
                StmtKind::If { test, then, otherwise } => {
                    self.value(test)?;
                    let then = self.statements(&[then], Runs::Sometimes)?;
                    let otherwise = self.statements(otherwise.as_slice(), Runs::Sometimes)?;
                    actions.push(Action::If { test, then, otherwise });
                }
                StmtKind::Evaluate(effect) => {
                    self.effects += 1;
                    let total = Change::recognize(self.body, effect).filter(|it| self.counted.is_fixed_place(it.place));
                    actions.push(match (total, runs) {
                        (Some(total), _) => self.total(total)?,
                        (None, Runs::Always) => self.store(effect)?,
                        (None, Runs::Sometimes) => return None,
                    });
                }
                _ => return None,
            }
        }
        Some(actions)
    }

    fn total(&mut self, total: Change) -> Option<Action> {
        self.value(total.amount)?;
        self.totals += 1;
        self.may_overflow |= total.number.is_signed_integer();
        if self.body.own_variable(total.place).is_none() {
            self.touches.push((total.place, Touch::Total));
        }
        Some(Action::Total(total))
    }

    fn store(&mut self, effect: ExprId) -> Option<Action> {
        let (element, update, value) = match self.body[effect].kind {
            ExprKind::Assign(element, value) => (element, None, value),
            ExprKind::Update(Update { place, op, value, operation, .. }) => (place, Some((op, operation)), value),
            _ => return None,
        };
        let number = self.body[element].ty.number().filter(|&number| number != Number::Bool)?;
        self.value(value).filter(|()| self.element(element) == Some(Motion::Linear))?;
        if let Some((op, operation)) = update {
            self.value(element)
                .and(self.conversion(operation, number))
                .and(self.operation(op, operation, element, value))?;
        }
        self.touches.push((element, Touch::Store));
        Some(Action::Store { element, update, value })
    }

    fn value(&mut self, expr: ExprId) -> Option<()> {
        let number = self.body[expr].ty.number()?;
        match self.body[expr].kind {
            ExprKind::Constant(_) => Some(()),
            ExprKind::Local(local) if local == self.counted.counter || self.counted.inner.contains_key(&local) => {
                Some(())
            }
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Field(..) => {
                self.counted.is_unchanged(expr).then_some(())
            }
            ExprKind::Index(..) => self.element(expr).map(|_| self.touches.push((expr, Touch::Read))),
            ExprKind::Convert(value) => self.value(value).and(self.conversion(self.body[value].ty.number()?, number)),
            ExprKind::Arithmetic(op, left, right) => {
                self.value(left).and(self.value(right)).and(self.operation(op, number, left, right))
            }
            ExprKind::Unary(UnaryOp::Negate | UnaryOp::Abs, value) if number.is_signed_integer() => {
                self.may_overflow |= self.ranges.of_expr(value, number).contains(*number.range().start());
                self.value(value)
            }
            ExprKind::Unary(_, value) => self.value(value),
            ExprKind::Compare(_, left, right)
            | ExprKind::Logical(_, left, right)
            | ExprKind::Extreme(_, left, right) => self.value(left).and(self.value(right)),
            ExprKind::Conditional { test, then, otherwise } => {
                [test, then, otherwise].into_iter().try_for_each(|part| self.value(part))
            }
            _ => None,
        }
    }

    fn conversion(&self, from: Number, to: Number) -> Option<()> {
        (!from.truncates_to(to)).then_some(())
    }

    fn operation(&mut self, op: Arithmetic, number: Number, left: ExprId, right: ExprId) -> Option<()> {
        if number.is_floating() {
            return Some(());
        }
        let range = |expr: ExprId| Some(self.ranges.of_expr(expr, self.body[expr].ty.integer()?));
        self.may_overflow |= is_checked(op, number) && !range(left)?.arithmetic(op, range(right)?).fits(number);
        match op {
            Arithmetic::Divide | Arithmetic::Remainder => (self.body.integer(right)? > 0).then_some(()),
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => {
                (0..number.bits().into()).contains(&self.body.integer(right)?).then_some(())
            }
            _ => Some(()),
        }
    }

    /// An element that needs no check, and is either the same on each pass or the next one along.
    fn element(&self, expr: ExprId) -> Option<Motion> {
        let ExprKind::Index(array, index) = self.body[expr].kind else { return None };
        // An index is worked out once for many passes, so it cannot use the body's own variables.
        let is_in_one_row = self.counted.is_fixed_place(array) && !self.counted.uses_inner(index);
        let motion = self.counted.element_motion(expr).filter(|_| is_in_one_row)?;
        (motion == Motion::Fixed || self.is_counter_plus_offset(index)).then_some(motion)
    }

    fn is_counter_plus_offset(&self, index: ExprId) -> bool {
        let is_fixed = |expr| self.counted.motion(expr) == Some(Motion::Fixed);
        match self.body[index].kind {
            ExprKind::Local(local) => local == self.counted.counter,
            ExprKind::Convert(value) => self.is_counter_plus_offset(value),
            ExprKind::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, left, right) if is_fixed(right) => {
                self.is_counter_plus_offset(left)
            }
            ExprKind::Arithmetic(Arithmetic::Add, left, right) => is_fixed(left) && self.is_counter_plus_offset(right),
            _ => false,
        }
    }
}
