//! Lists and maps that are certain to be in use when they are changed.

use super::callees::plain_name;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::typed::*;

/// A place that a `for` visits, or that a reference is bound to.
#[derive(Clone, Copy)]
pub struct Loan {
    pub place: ExprId,
    pub span: Span,
    pub user: User,
}

#[derive(Clone, Copy, PartialEq)]
pub enum User {
    /// It uses only what holds the place.
    Reference,
    /// It also uses the place itself. A loop over a map has a key.
    Loop(Option<LocalId>),
}

/// What an expression does that a loan forbids.
pub enum Change {
    Length(ExprId),
    Replacement(ExprId),
    /// A map and a key. Erasing changes nothing unless the map has the key.
    Erasure(ExprId, ExprId),
}

pub fn change(program: &Program, expr: &Expr) -> Option<Change> {
    use Intrinsic::{Insert, Pop, Push, RemoveAt};
    match expr.kind {
        ExprKind::Intrinsic(Push | Pop | Insert | RemoveAt, ref operands) => Some(Change::Length(operands[0])),
        ExprKind::Assign(place, _) if program.types.holds_container(expr.ty) => Some(Change::Replacement(place)),
        ExprKind::Call(callee, ref arguments) if program[callee].origin == Origin::Library => {
            match plain_name(&program[callee]) {
                "heap_push" | "heap_pop" => Some(Change::Length(arguments[0])),
                "erase" => Some(Change::Erasure(arguments[0], arguments[1])),
                _ => None,
            }
        }
        _ => None,
    }
}

pub fn change_in_use(program: &Program, body: &Body, expr: &Expr, loans: &[Loan]) -> Option<Diagnostic> {
    let change = change(program, expr)?;
    let path = |place| std::iter::successors(Some(place), |&part| body.whole(part));
    let is_same = |first, second| body.is_same_place(first, second, false);
    loans.iter().find_map(|loan| {
        let lent = path(loan.place).skip(usize::from(loan.user == User::Reference));
        let container = lent.filter(|&it| program.types.is_container(body[it].ty)).find(|&it| match change {
            Change::Length(list) => is_same(list, it),
            Change::Replacement(place) => path(it).any(|holder| is_same(place, holder)),
            Change::Erasure(map, key) => it == loan.place && is_same(map, it) && is_current_key(body, key, loan),
        })?;
        let kind = if matches!(body[container].ty, Type::List(_)) { "list" } else { "map" };
        let (user, help) = match loan.user {
            User::Loop(_) if kind == "map" => ("this loop runs over it", "loop over `keys(m)`, which is a copy"),
            User::Loop(_) => ("this loop runs over it", "loop over the indices, or over a copy"),
            User::Reference => {
                ("this points into it to the end of its scope", "put braces around the reference and its uses")
            }
        };
        let warning = Diagnostic::new(Code::InUse, expr.span, format!("this {kind} is in use"));
        Some(warning.label("this fails whenever it runs").also(loan.span, user).help(help))
    })
}

/// A copy of the key has the span of the loop's own reference to it.
fn is_current_key(body: &Body, key: ExprId, loan: &Loan) -> bool {
    let (ExprKind::Local(local), User::Loop(Some(current))) = (&body[key].kind, loan.user) else { return false };
    body[*local].span == body[current].span && body[*local].changes == Changes::Never
}
