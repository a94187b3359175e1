//! Variables that are never read, and values that are thrown away.

use rustc_hash::FxHashSet;

use super::Subject;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::operator::Comparison;
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

#[derive(Clone, Copy, Default)]
struct Usage {
    /// A parameter, or the counter of Kaleidoscope's `for`, is not declared by code and may go unused.
    is_declared: bool,
    mentions: u32,
    /// The mentions that are a plain `x = ..`, and so do not look at the old value.
    overwrites: u32,
}

pub fn unused_variables(Subject { sources, body, named_from_inside, .. }: Subject, diagnostics: &mut Diagnostics) {
    let mut usages = vec![Usage::default(); body.locals.len()];
    let slot = |local: LocalId| local.into_raw().into_u32() as usize;
    for expr in body.exprs.values() {
        match expr.kind {
            ExprKind::Local(local) => usages[slot(local)].mentions += 1,
            ExprKind::Let { local, .. } => usages[slot(local)].is_declared = true,
            ExprKind::Assign(place, _) => {
                if let Some(local) = body.own_variable(place) {
                    usages[slot(local)].overwrites += 1;
                }
            }
            _ => {}
        }
    }
    for stmt in body.stmts.values() {
        if let StmtKind::Declare(local, _) = stmt.kind {
            usages[slot(local)].is_declared = true;
        } else if let StmtKind::Allocate { variable, .. } = stmt.kind
            && let Some(local) = body.own_variable(variable)
        {
            usages[slot(local)].is_declared = true;
            usages[slot(local)].mentions -= 1;
        }
    }
    // A `for` needs its variable, used or not.
    let mut required = FxHashSet::default();
    for stmt in body.stmts.values() {
        if let StmtKind::ForEach(each) = &stmt.kind {
            required.extend(each.key.into_iter().chain([each.element]).map(|local| body[local].span));
        }
    }
    for (&Local { span, ty, .. }, usage) in body.locals.values().zip(usages) {
        if !usage.is_declared || usage.mentions > usage.overwrites || ty == Type::Error {
            continue;
        }
        let name = sources.slice(span);
        if !name.starts_with('_') && !named_from_inside.contains(&span) && !required.contains(&span) {
            let problem = if usage.mentions == 0 { "is never used" } else { "is assigned but never read" };
            let warning = Diagnostic::new(Code::UnusedVariable, span, format!("`{name}` {problem}"));
            diagnostics.report(warning.help(format!("remove it, or call it `_{name}` if that is meant")));
        }
    }
}

/// The warning for an expression whose value is thrown away, if it has no effect either.
pub fn unused_value(body: &Body, value: ExprId, written: Span) -> Option<Diagnostic> {
    if has_effect(body, value) {
        return None;
    }
    let warning = Diagnostic::new(Code::UnusedValue, written, "this value is worked out and never used");
    Some(match body[value].kind {
        ExprKind::Compare(Comparison::Equal, ..) => warning.suggest("to assign, write `=`", body[value].span, "="),
        _ => warning,
    })
}

/// Whether the last thing that an expression does is more than to compute a value.
fn has_effect(body: &Body, expr: ExprId) -> bool {
    let Expr { ref kind, ty, .. } = body[expr];
    match *kind {
        ExprKind::Assign(..) | ExprKind::Update(_) | ExprKind::Append(..) => true,
        ExprKind::Call(..) | ExprKind::CallParameter(..) | ExprKind::Intrinsic(..) => true,
        ExprKind::Print(ref print) => !matches!(print.sink, Sink::String),
        _ if matches!(ty, Type::Void | Type::Error) => true,
        ExprKind::Convert(last) | ExprKind::Comma(_, last) | ExprKind::Logical(_, _, last) => {
            with_room(|| has_effect(body, last))
        }
        ExprKind::Conditional { then, otherwise, .. } => {
            with_room(|| has_effect(body, then) || has_effect(body, otherwise))
        }
        _ => false,
    }
}
