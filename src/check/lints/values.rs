//! Operations that are certain to fail, and conversions that lose something.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::typed::*;

/// The functions of `<math.h>` whose results have no fraction to drop.
const WHOLE_RESULTS: [&str; 6] = ["floor", "ceil", "round", "trunc", "rint", "nearbyint"];

/// The warning for a conversion with no cast, if it may drop a fraction.
pub fn dropped_fraction(program: &Program, value: &Expr, to: Number, span: Span) -> Option<Diagnostic> {
    let from = value.ty.number().filter(|from| from.truncates_to(to))?;
    let is_whole = match value.kind {
        ExprKind::Constant(Constant::Floating(value)) => value.fract() == 0.0 || !value.is_finite(),
        ExprKind::Call(function, _) => WHOLE_RESULTS.contains(&program[function].name.trim_end_matches('f')),
        _ => false,
    };
    if is_whole {
        return None;
    }
    let message = format!("converting `{}` to `{}` drops the fraction", from.name(), to.name());
    let help = format!("if that is meant, write a cast: `({})`", to.name());
    Some(Diagnostic::new(Code::DroppedFraction, span, message).help(help))
}

/// The warning for a constant that a conversion with no cast changes. `written` is its text.
pub fn oversized_constant(body: &Body, value: ExprId, to: Number, span: Span, written: &str) -> Option<Diagnostic> {
    let (constant, from) = (body.constant(value)?, body[value].ty.number()?);
    let (before, after) = match (constant, constant.convert(from, to).ok()?) {
        (Constant::Floating(before), Constant::Floating(after)) if before.is_finite() && after.is_infinite() => {
            (format!("{before:e}"), "infinity".into())
        }
        (Constant::Integer(_), after @ Constant::Integer(_)) if to != Number::Bool => {
            let (before, after) = (constant.integer(from), after.integer(to));
            // A pattern of bits may fill the sign bit, and -1 is the usual way to set them all.
            let keeps_bits = (-(1 << to.bits())..1 << to.bits()).contains(&before);
            let is_decimal = written.trim_start_matches('-').starts_with(|first| matches!(first, '1'..='9'));
            let is_pattern = before == -1 || !is_decimal || written.contains(['<', '|', 'u', 'U']);
            if before == after || (keeps_bits && is_pattern) {
                return None;
            }
            (before.to_string(), after.to_string())
        }
        _ => return None,
    };
    let warning = Diagnostic::new(Code::ConstantTooBig, span, format!("{before} does not fit `{}`", to.name()));
    let help = format!("use a type that holds it, or write a cast if that is meant: `({})`", to.name());
    Some(warning.label(format!("it becomes {after}")).help(help))
}

/// Reports each fault that an operation has whenever it runs, whatever its variables hold.
pub fn certain_faults(program: &Program, body: &Body, expr: &Expr, mut report: impl FnMut(&str, Span)) {
    if let ExprKind::Index(array, index) = expr.kind {
        if let Some(fault) = index_fault(&program.types, body, array, index) {
            report(&fault, expr.span);
        }
    } else if let ExprKind::Call(function, ref arguments) = expr.kind {
        let length = |ty| program.types.as_array(ty)?.length;
        for (&argument, parameter) in arguments.iter().zip(&program[function].signature.parameters) {
            if let (Some(given), Some(needed)) = (length(body[argument].ty), length(parameter.ty))
                && given < needed
            {
                report(
                    &format!("this array has length {given}, but its parameter needs {needed}"),
                    body[argument].span,
                );
            }
        }
    } else if let Some(fault) = arithmetic_fault(body, expr, program.checks) {
        report(fault.message(), expr.span);
    }
}

fn arithmetic_fault(body: &Body, expr: &Expr, checks: Checks) -> Option<Fault> {
    match expr.kind {
        ExprKind::Convert(value) => body.constant(value)?.convert(body[value].ty.number()?, expr.ty.number()?).err(),
        ExprKind::Unary(op, value) => body.constant(value)?.unary(op, expr.ty.number()?, checks).err(),
        ExprKind::Update(Update { op, value, operation, .. }) => {
            body.constant(value)?.fault_as_right_operand(op, operation)
        }
        ExprKind::Arithmetic(op, left, right) => {
            let (right, number) = (body.constant(right)?, expr.ty.number()?);
            match body.constant(left) {
                Some(left) => left.arithmetic(op, right, number, checks).err(),
                None => right.fault_as_right_operand(op, number),
            }
        }
        _ => None,
    }
}

/// What is wrong with a constant index, if anything is.
pub fn index_fault(types: &Types, body: &Body, array: ExprId, index: ExprId) -> Option<String> {
    let index = body.integer(index)?;
    match types.as_array(body[array].ty).and_then(|array| array.length) {
        Some(length) if index < 0 || index >= length.into() => {
            Some(format!("index {index} is out of bounds for length {length}"))
        }
        None if index < 0 => Some(format!("index {index} is out of bounds")),
        _ => None,
    }
}
