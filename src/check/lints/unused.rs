//! Variables that are never read, and values that are thrown away.

use rustc_hash::FxHashSet;

use super::callees::plain_name;
use super::{Pending, Subject};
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

pub fn unused_variables(subject: Subject, diagnostics: &mut Diagnostics) {
    let Subject { sources, body, named_from_inside, .. } = subject;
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
            let help = format!("remove it, or call it `_{name}` if that is meant");
            diagnostics.report(subject.advise_assignment(warning, span).unwrap_or_else(|warning| warning.help(help)));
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

/// The calls whose result is thrown away. That is a mistake if the function turns out to do nothing else.
pub fn dropped_results(Subject { body, is_generic, .. }: Subject<'_>) -> impl Iterator<Item = Pending> {
    body.stmts.values().filter_map(move |statement| {
        let StmtKind::Evaluate(value) = statement.kind else { return None };
        let Expr { kind: ExprKind::Call(callee, _), ty, span } = body[value] else { return None };
        (ty != Type::Void && !is_generic).then_some(Pending::DroppedResult(callee, span))
    })
}

pub fn dropped_result(callee: &Function, span: Span) -> Diagnostic {
    Diagnostic::new(Code::UnusedValue, span, format!("the result of `{}` is never used", plain_name(callee)))
        .label("this changes nothing")
        .help("assign the result to a variable; to drop it on purpose, write `(void)` before the call")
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
