//! Recognising a loop body that can run on many elements at once.

use super::shape::{Counted, Motion};
use crate::codegen::ranges::Ranges;
use crate::operator::Arithmetic;
use crate::typed::*;

/// Some declarations, and then one `element op= value`, `element = value` or `total += value`, all on integers.
pub struct Kernel {
    pub declarations: Vec<(LocalId, ExprId)>,
    pub target: ExprId,
    pub update: Option<(Arithmetic, Number)>,
    pub value: ExprId,
    /// The elements that are read, and whether each moves with the counter.
    pub reads: Vec<(ExprId, Motion)>,
}

impl Kernel {
    /// Gives `None` also when nothing in the body could overflow, since LLVM can then do this itself.
    pub fn recognize(body: &Body, counted: &Counted, ranges: &Ranges) -> Option<Self> {
        let counts_up = counted.step.op == Arithmetic::Add && body.integer(counted.step.amount) == Some(1);
        let (&last, earlier) = counted.statements.split_last().filter(|_| counts_up)?;
        let StmtKind::Evaluate(effect) = body[last].kind else { return None };
        let (target, update, value) = match body[effect].kind {
            ExprKind::Assign(target, value) => (target, None, value),
            ExprKind::Update(Update { place, op, value, operation, .. }) => (place, Some((op, operation)), value),
            _ => return None,
        };
        let mut scan = Scan { body, counted, ranges, reads: Vec::new(), may_overflow: false };
        let declaration = |&statement: &StmtId| match body[statement].kind {
            StmtKind::Declare(local, Some(value)) if body[local].changes == Changes::Never => {
                scan.value(value).map(|()| (local, value))
            }
            _ => None,
        };
        let declarations = earlier.iter().map(declaration).collect::<Option<_>>()?;
        scan.value(value)?;
        scan.target(target, update, value)?;
        scan.may_overflow.then_some(Self { declarations, target, update, value, reads: scan.reads })
    }
}

/// Whether an operation is one that stops the program on overflow.
pub fn is_checked(op: Arithmetic, number: Number) -> bool {
    number.is_signed_integer() && matches!(op, Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply)
}

struct Scan<'a> {
    body: &'a Body,
    counted: &'a Counted<'a>,
    ranges: &'a Ranges,
    reads: Vec<(ExprId, Motion)>,
    may_overflow: bool,
}

impl Scan<'_> {
    fn number(&self, expr: ExprId) -> Option<Number> {
        self.body[expr].ty.integer().filter(|&number| number != Number::Bool)
    }

    fn target(&mut self, target: ExprId, update: Option<(Arithmetic, Number)>, value: ExprId) -> Option<()> {
        let number = self.number(target)?;
        if let Some((op, operation)) = update {
            self.operation(op, Some(operation).filter(|operation| operation.is_integer())?, target, value)?;
        }
        match (&self.body[target].kind, update) {
            (&ExprKind::Local(total), Some((Arithmetic::Add, operation))) => {
                (operation == number && number.is_signed_integer() && !self.body[total].is_reference).then_some(())
            }
            _ => (self.element(target)? == Motion::Linear).then_some(()),
        }
    }

    fn value(&mut self, expr: ExprId) -> Option<()> {
        let number = self.number(expr)?;
        match self.body[expr].kind {
            ExprKind::Local(local) if self.counted.inner.contains_key(&local) => Some(()),
            ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Field(..) => {
                self.counted.motion(expr).map(drop)
            }
            ExprKind::Index(..) => self.element(expr).map(|motion| self.reads.push((expr, motion))),
            ExprKind::Convert(value) => self.value(value),
            ExprKind::Arithmetic(op, left, right) => {
                self.value(left).and(self.value(right)).and(self.operation(op, number, left, right))
            }
            _ => None,
        }
    }

    /// Overflow is the only fault that a kernel may have.
    fn operation(&mut self, op: Arithmetic, number: Number, left: ExprId, right: ExprId) -> Option<()> {
        let range = |expr| Some(self.ranges.of_expr(expr, self.number(expr)?));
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
        let ExprKind::Index(mut array, index) = self.body[expr].kind else { return None };
        let (whole, _) = self.counted.outer_array(array).filter(|_| self.ranges.is_proven(expr))?;
        while let (false, &ExprKind::Index(outer, row)) = (array == whole, &self.body[array].kind) {
            (self.ranges.is_proven(array) && self.counted.motion(row)? == Motion::Fixed).then_some(())?;
            array = outer;
        }
        // An index is worked out once for many passes, so it cannot use the body's own variables.
        let motion = self.counted.motion(index).filter(|_| !self.counted.uses_inner(expr))?;
        (motion == Motion::Fixed || self.is_counter_plus_offset(index)).then_some(motion)
    }

    fn is_counter_plus_offset(&self, index: ExprId) -> bool {
        let is_fixed = |expr| self.counted.motion(expr) == Some(Motion::Fixed);
        match self.body[index].kind {
            ExprKind::Local(local) => local == self.counted.step.counter,
            ExprKind::Convert(value) => self.is_counter_plus_offset(value),
            ExprKind::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, left, right) if is_fixed(right) => {
                self.is_counter_plus_offset(left)
            }
            ExprKind::Arithmetic(Arithmetic::Add, left, right) => is_fixed(left) && self.is_counter_plus_offset(right),
            _ => false,
        }
    }
}
