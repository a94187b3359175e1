//! Variables that do not get the value that was meant.

use super::subject::Variable;
use super::uses::Write;
use super::{Subject, Uses};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::operator::Arithmetic;
use crate::source::Span;
use crate::typed::*;

/// `int sum = sum + i`. The checker makes that an assignment, which like its place has the declaration's span.
pub fn self_initialised(subject: Subject, diagnostics: &mut Diagnostics) {
    let body = subject.body;
    for statement in body.stmts.values() {
        if let StmtKind::Evaluate(assignment) = statement.kind
            && let ExprKind::Assign(place, value) = body[assignment].kind
            && body[place].span == body[assignment].span
            && let Some(variable) = subject.variable(place)
            && let Some(read) = first_read(subject, variable, value)
        {
            let message = format!("`{}` is read in its own initialiser", subject.name(variable));
            let warning = Diagnostic::new(Code::SelfInitialised, body[read].span, message)
                .label("this is the new variable, which is still zero");
            let advised = subject.advise_assignment(warning, subject.declaration(variable));
            diagnostics.report(advised.unwrap_or_else(|warning| warning.help("start it from another value")));
        }
    }
}

fn first_read(subject: Subject, variable: Variable, value: ExprId) -> Option<ExprId> {
    let writes =
        |part| subject.program.written_places(subject.body, part).any(|it| subject.variable(it) == Some(variable));
    let read = subject.parts(value).filter(|&part| subject.variable(part) == Some(variable)).min()?;
    (!subject.parts(value).any(writes)).then_some(read)
}

pub fn futile_assignments(subject: Subject, uses: &Uses, diagnostics: &mut Diagnostics) {
    for writes in uses.writes.chunk_by(|first, second| first.variable == second.variable) {
        let own_values = writes.iter().filter_map(|write| own_value(subject, write.by));
        for warning in own_values.chain(zero_product(subject, uses, writes)) {
            diagnostics.report(warning);
        }
    }
}

/// `n = n` and `n = n++`
fn own_value(subject: Subject, assignment: ExprId) -> Option<Diagnostic> {
    let body = subject.body;
    let ExprKind::Assign(place, value) = body[assignment].kind else { return None };
    let (value, span) = (subject.unconverted(value), body[assignment].span);
    let warning =
        || Diagnostic::new(Code::SelfAssignment, span, format!("this leaves `{}` as it was", subject.text(place)));
    match body[value].kind {
        _ if body[place].span == span => None,
        ExprKind::Update(Update { place: stepped, gives: Gives::OldValue, .. }) if subject.is_same(place, stepped) => {
            let warning = warning().also(body[value].span, "this gives the old value, which is then put back");
            Some(warning.suggest("the step is enough", body[place].span.to(body[value].span), subject.text(value)))
        }
        // Generated code copies an element onto itself when its indices happen to agree.
        ExprKind::Index(..) => None,
        _ => subject.is_same(place, value).then(|| warning().label("both sides are the same")),
    }
}

/// A variable that starts at zero, and is only ever multiplied.
fn zero_product(subject: Subject, uses: &Uses, writes: &[Write]) -> Option<Diagnostic> {
    let (body, variable) = (subject.body, writes[0].variable);
    let is_zero = |value| subject.number(value) == Some(0.0);
    let scales =
        |write: &&Write| matches!(subject.update(write.by), Some((Arithmetic::Multiply | Arithmetic::Divide, _)));
    let zeroes = |write: &Write| matches!(body[write.by].kind, ExprKind::Assign(_, value) if is_zero(value));
    if !writes.iter().all(|write| subject.variable(write.place).is_some() && (scales(&write) || zeroes(write))) {
        return None;
    }
    let (product, name) = (writes.iter().find(scales)?, subject.declaration(variable));
    let starts_at_zero = match variable {
        Variable::Local(local) => uses.declared.get(local)?.is_none_or(is_zero),
        // Only top-level code that has called nothing yet knows what a global holds.
        Variable::Global(global) => {
            subject.function.is_none()
                && subject.sources.file_id(name) == subject.sources.file_id(body[product.by].span)
                && uses.opaque_calls.first().is_none_or(|&call| call > writes[writes.len() - 1].by)
                && matches!(&subject.program[global].contents, Contents::Initial(data) if data.iter().all(Datum::is_zero))
        }
    };
    if !starts_at_zero || uses.is_aliased(variable) {
        return None;
    }
    let message = format!("`{}` starts at zero, so multiplying leaves it zero", subject.name(variable));
    let warning = Diagnostic::new(Code::ZeroProduct, body[product.by].span, message).also(name, "declared here");
    let (advice, file) = ("start a product at 1", subject.sources.file_of(name));
    let after = file.slice(name.after().to(file.span()));
    Some(match after.strip_prefix(" = 0") {
        _ if writes.iter().any(|write| zeroes(write) && body[write.by].span != body[write.place].span) => {
            warning.help(advice)
        }
        Some(rest) if !rest.starts_with(char::is_alphanumeric) => {
            warning.suggest(advice, Span::new(name.end + 3, name.end + 4), "1")
        }
        _ if after.trim_start().starts_with('=') => warning.help(advice),
        _ => warning.suggest(advice, name.after(), " = 1"),
    })
}
