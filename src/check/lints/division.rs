//! Integer divisions whose lost fraction was wanted.

use rustc_hash::FxHashSet;

use super::Subject;
use super::subject::DEEPEST;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::operator::Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
use crate::typed::*;

#[derive(Clone, Copy)]
struct Quotient {
    expr: ExprId,
    dividend: ExprId,
    divisor: ExprId,
}

pub fn lost_fractions(subject: Subject, diagnostics: &mut Diagnostics) {
    let Subject { body, program, .. } = subject;
    let mut found = Vec::new();
    // The conversions whose use shows that a whole number is wanted.
    let mut meant = FxHashSet::default();
    for (id, expr) in body.exprs.iter().rev() {
        let is_floating = expr.ty.number().is_some_and(Number::is_floating);
        match expr.kind {
            ExprKind::Call(callee, ref arguments) if is_floating => match program[callee].name.trim_end_matches('f') {
                "floor" | "trunc" => meant.extend(arguments.first().copied()),
                "pow" => meant.extend(arguments.last().copied().filter(|&it| body.constant(it).is_none())),
                _ => {}
            },
            ExprKind::Arithmetic(Multiply, left, right) if !is_floating => {
                let factors = [left, right].into_iter().filter(|&factor| body.integer(factor) == Some(0));
                let is_literal = |it: &Quotient| subject.text(it.dividend).starts_with(|it: char| it.is_ascii_digit());
                found.extend(factors.filter_map(|factor| inexact_quotient(subject, factor, 0)).filter(is_literal));
            }
            _ if is_floating && !meant.contains(&id) && !subject.is_generic => {
                if let ExprKind::Convert(value) = *subject.operation(id) {
                    found.extend(inexact_quotient(subject, value, DEEPEST / 2));
                }
            }
            _ => {}
        }
    }
    if found.is_empty() {
        return;
    }
    let with_remainder: FxHashSet<_> = body.exprs.values().filter_map(|expr| remainder_of(subject, expr)).collect();
    for quotient in found {
        if !with_remainder.contains(&(subject.text(quotient.dividend), subject.text(quotient.divisor))) {
            diagnostics.report(warning(subject, quotient));
        }
    }
}

/// Code that also takes the remainder, as in `i / width` and `i % width`, loses nothing.
fn remainder_of<'a>(subject: Subject<'a>, expr: &Expr) -> Option<(&'a str, &'a str)> {
    let ExprKind::Arithmetic(Remainder, dividend, divisor) = expr.kind else { return None };
    Some((subject.text(dividend), subject.text(divisor)))
}

/// The division that an integer value is, or is a multiple of, if it may have a remainder.
fn inexact_quotient(subject: Subject, value: ExprId, depth: usize) -> Option<Quotient> {
    let (body, expr) = (subject.body, subject.unconverted(value));
    body[expr].ty.integer()?;
    let inside = |operand| inexact_quotient(subject, operand, depth.checked_sub(1)?);
    match *subject.operation(expr) {
        ExprKind::Arithmetic(Divide, dividend, divisor) => {
            let is_exact = match (body.integer(dividend), body.integer(divisor)) {
                (_, Some(0 | 1)) => true,
                (Some(dividend), Some(divisor)) => dividend % divisor == 0,
                (None, Some(2)) => is_product_of_neighbours(subject, dividend),
                _ => subject.text(dividend).starts_with("sizeof"),
            };
            (!is_exact).then_some(Quotient { expr, dividend, divisor })
        }
        // `n / 10 * 10` rounds on purpose.
        ExprKind::Arithmetic(Multiply, left, right) => [(left, right), (right, left)]
            .into_iter()
            .find_map(|(factor, other)| inside(factor).filter(|it| !subject.is_same(it.divisor, other))),
        ExprKind::Arithmetic(Add | Subtract, left, right) => {
            [left, right].into_iter().filter_map(inside).find(|it| body.constant(it.expr).is_some())
        }
        ExprKind::Unary(UnaryOp::Negate, operand) => inside(operand),
        _ => None,
    }
}

/// `n * (n + 1)` is even.
fn is_product_of_neighbours(subject: Subject, value: ExprId) -> bool {
    let ExprKind::Arithmetic(Multiply, left, right) = subject.body[value].kind else { return false };
    [(left, right), (right, left)].into_iter().any(|(one, next)| {
        matches!(subject.body[subject.unconverted(next)].kind, ExprKind::Arithmetic(Add | Subtract, base, step)
            if subject.body.integer(step) == Some(1) && subject.is_same(one, base))
    })
}

fn warning(subject: Subject, Quotient { expr, divisor, .. }: Quotient) -> Diagnostic {
    let span = subject.body[expr].span;
    let label = match subject.body.integer(expr) {
        Some(value) => format!("this gives {value}"),
        None => "this gives a whole number, which is converted only afterwards".into(),
    };
    let warning =
        Diagnostic::new(Code::IntegerDivision, span, "a division of two integers drops the fraction").label(label);
    let advice = "to keep it, make one side floating; to drop it, write `(int)(a / b)`";
    if subject.text(divisor).parse::<u64>().is_ok() && !subject.text(divisor).starts_with('0') {
        return warning.suggest(advice, subject.body[divisor].span.after(), ".0");
    }
    let rest = subject.sources.slice(span.after().to(subject.body[divisor].span));
    let start = span.end + (rest.len() - rest.trim_start().len()) as u32;
    warning.suggest(advice, crate::source::Span::new(start, start), "(double)")
}
