//! The ways to write that a number changes by an amount, as a counter or a total does.

use crate::operator::Arithmetic;
use crate::typed::*;

/// `place += amount`, `place--`, `variable = variable + amount` and their like, all in one integer type.
#[derive(Clone, Copy)]
pub struct Change {
    pub place: ExprId,
    /// An addition or a subtraction.
    pub op: Arithmetic,
    pub amount: ExprId,
    pub number: Number,
    /// The expression that could overflow.
    pub operation: ExprId,
}

impl Change {
    pub fn recognize(body: &Body, expr: ExprId) -> Option<Self> {
        let (place, op, amount, operation) = match body[expr].kind {
            ExprKind::Update(Update { place, op, value, .. }) => (place, op, value, expr),
            ExprKind::Assign(place, value) => match body[value].kind {
                ExprKind::Arithmetic(op, old, amount) if is_same_variable(body, place, old) => {
                    (place, op, amount, value)
                }
                _ => return None,
            },
            _ => return None,
        };
        let number = body[place].ty.integer().filter(|&number| body[amount].ty.integer() == Some(number))?;
        matches!(op, Arithmetic::Add | Arithmetic::Subtract).then_some(Self { place, op, amount, number, operation })
    }
}

fn is_same_variable(body: &Body, first: ExprId, second: ExprId) -> bool {
    match (&body[first].kind, &body[second].kind) {
        (ExprKind::Local(first), ExprKind::Local(second)) => first == second,
        (ExprKind::Global(first), ExprKind::Global(second)) => first == second,
        _ => false,
    }
}
