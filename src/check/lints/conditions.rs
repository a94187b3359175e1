//! Conditions whose answer is always the same, and comparisons that lose a sign.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::subject::{Relation, Variable};
use super::{Subject, Uses};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::operator::{Arithmetic, Comparison, Logical};
use crate::typed::*;

pub fn constant_conditions(subject: Subject, diagnostics: &mut Diagnostics) {
    // In `c >= 0 && c < 128` one half may be needless, and still say what is meant.
    let mut range_checks = FxHashSet::default();
    for (id, expr) in subject.body.exprs.iter().rev() {
        let warning = match expr.kind {
            ExprKind::Logical(op, left, right) => {
                bare_constant(subject, op, left, right).or_else(|| contradiction(subject, op, id, &mut range_checks))
            }
            ExprKind::Compare(..) if !subject.is_generic && !range_checks.contains(&id) => {
                subject.relation(id).and_then(|it| with_itself(subject, it).or_else(|| out_of_range(subject, it)))
            }
            _ => None,
        };
        if let Some(warning) = warning {
            diagnostics.report(warning);
        }
    }
}

fn always(subject: Subject, expr: ExprId, answer: bool) -> Diagnostic {
    Diagnostic::new(Code::ConstantCondition, subject.body[expr].span, format!("this condition is always {answer}"))
}

/// A test as a comparison with a constant on its right.
fn with_constant(subject: Subject, test: ExprId) -> Option<Relation> {
    let is_constant = |expr| subject.body.constant(expr).is_some();
    subject.relation(test)?.both_ways().into_iter().find(|it| is_constant(it.right) && !is_constant(it.left))
}

/// `c == 'y' || 'Y'`
fn bare_constant(subject: Subject, op: Logical, left: ExprId, right: ExprId) -> Option<Diagnostic> {
    subject.body.constant(right)?;
    let (compared, constant) = (subject.relation(subject.chain(op, left).next()?)?, subject.unconverted(right));
    let (text, ty) = (subject.text(constant), subject.body[compared.left].ty);
    let is_enumerator =
        matches!(ty, Type::Enum(id, _) if subject.program.types[id].enumerators.iter().any(|it| *it.name == *text));
    let is_equality = matches!(compared.op, Comparison::Equal | Comparison::NotEqual);
    let is_value = match text.bytes().next()? {
        // `assert(s != "" && "why")` is an idiom.
        b'"' => op == Logical::Or && ty == Type::String,
        b'\'' => true,
        b'0'..=b'9' if is_equality && subject.body.constant(compared.right).is_some() => true,
        // A constant that is 0 or 1 may be a setting.
        _ => is_enumerator || subject.number(constant).is_some_and(|value| value != 0.0 && value != 1.0),
    };
    if !is_value || !matches!(subject.operation(constant), ExprKind::Constant(_)) {
        return None;
    }
    let (span, answer) = (subject.body[constant].span, subject.body.constant(right)?.is_true());
    let warning = Diagnostic::new(Code::ConstantCondition, span, format!("`{text}` by itself is always {answer}"));
    let advice = format!("each side of `{}` needs its own comparison", op.text());
    Some(match subject.variable(compared.left).filter(|_| is_equality) {
        Some(variable) => {
            warning.suggest(advice, span, format!("{} {} {text}", subject.name(variable), compared.op.text()))
        }
        None => warning.help(advice),
    })
}

/// `c != 'y' || c != 'n'` and `n < 0 && n > 9`
fn contradiction(
    subject: Subject,
    op: Logical,
    chain: ExprId,
    range_checks: &mut FxHashSet<ExprId>,
) -> Option<Diagnostic> {
    let mut operands = subject.chain(op, chain);
    let last = subject.relation(operands.next()?)?;
    let is_pure = |it: &Relation| subject.is_same(it.left, it.left) && subject.is_same(it.right, it.right);
    let mut earliest = None;
    for earlier in operands.map_while(|operand| subject.relation(operand)).take_while(is_pure) {
        for (first, second) in earlier.both_ways().into_iter().flat_map(|it| last.both_ways().map(|other| (it, other)))
        {
            if subject.body.constant(first.left).is_none() && subject.is_same(first.left, second.left) {
                range_checks.extend([first.expr, second.expr]);
                earliest = is_settled(subject, op, first, second).then_some(first).or(earliest);
            }
        }
    }
    let (first, operator) = (earliest?, subject.body[chain].span);
    let (other, reason) = match op {
        Logical::Or => (Logical::And, "every value passes this test or the other"),
        Logical::And => (Logical::Or, "no value passes both this test and the other"),
    };
    let warning =
        always(subject, first.expr, op.settled_by()).label(reason).also(subject.body[last.expr].span, "the other");
    Some(warning.suggest(format!("did you mean `{}`?", other.text()), operator, other.text()))
}

/// Whether, for every value, one of two comparisons with constants settles `op`.
fn is_settled(subject: Subject, op: Logical, first: Relation, second: Relation) -> bool {
    let constants = [first.right, second.right].map(|it| subject.body.constant(it));
    let (a, b) = match constants {
        [Some(Constant::Text(a)), Some(Constant::Text(b))] => {
            let settles = if op == Logical::Or { Comparison::NotEqual } else { Comparison::Equal };
            return first.op == settles && second.op == settles && subject.program[a] != subject.program[b];
        }
        _ => match subject.number(first.right).zip(subject.number(second.right)) {
            Some(numbers) => numbers,
            None => return false,
        },
    };
    let Some(number) = subject.body[first.left].ty.number() else { return false };
    // `x < 0 || x >= 0` is false for NaN, huge numbers are rounded here, and a negative one may turn unsigned.
    let is_doubtful = if number.is_floating() { a == b } else { !number.is_signed_integer() && a.min(b) < 0.0 };
    let between = if number.is_floating() { a.midpoint(b) } else { a.midpoint(b).floor() };
    let settles = |x: f64| first.op.holds(x, a) == op.settled_by() || second.op.holds(x, b) == op.settled_by();
    !is_doubtful
        && a.abs().max(b.abs()) < 1e15
        && [a - 1.0, a, a + 1.0, between, b - 1.0, b, b + 1.0].into_iter().all(settles)
}

/// `a[i] < a[i]`. With floating values that is a test for NaN.
fn with_itself(subject: Subject, Relation { left, op, right, expr }: Relation) -> Option<Diagnostic> {
    let is_place = subject.variable(subject.body.root(left)).is_some();
    (is_place && subject.body[left].ty.integer().is_some() && subject.is_same(left, right))
        .then(|| always(subject, expr, op.holds(0, 0)).label("both sides are the same"))
}

/// `count >= 0`, for an unsigned `count`.
fn out_of_range(subject: Subject, relation: Relation) -> Option<Diagnostic> {
    let Relation { left, op, right, expr } = with_constant(subject, relation.expr)?;
    let ExprKind::Compare(_, converted, _) = subject.body[expr].kind else { return None };
    let (range, limit, common) =
        (range_of(subject, left)?, subject.body.integer(right)?, subject.body[converted].ty.integer()?);
    let (&low, &high) = (range.start(), range.end());
    let answer = op.holds(low, limit);
    let is_settled = [high, limit.clamp(low, high)].iter().all(|&value| op.holds(value, limit) == answer);
    if !is_settled || low.min(limit) < *common.range().start() {
        return None;
    }
    let warning = always(subject, expr, answer);
    let (name, span) = (subject.program.types.name(subject.body[left].ty), subject.body[left].span);
    Some(match subject.body[left].ty.integer()? {
        number if number.range() != range => warning.also(span, format!("this is from {low} to {high}")),
        number if !number.is_signed_integer() && number != Number::Bool && limit <= 0 => warning
            .also(span, format!("this is `{name}`, so it is never negative"))
            .help("use a signed type, such as `long`"),
        _ => warning.also(span, format!("this is `{name}`, which goes from {low} to {high}")),
    })
}

fn range_of(subject: Subject, value: ExprId) -> Option<RangeInclusive<i128>> {
    let own = subject.body[value].ty.integer()?.range();
    let operand = |expr| subject.body.integer(expr).filter(|&value| value > 0);
    Some(match subject.body[value].kind {
        ExprKind::Length(_) => 0..=*own.end(),
        ExprKind::Arithmetic(Arithmetic::Remainder, _, by) => {
            operand(by).map_or(own.clone(), |by| (1 - by).max(*own.start())..=by - 1)
        }
        ExprKind::Arithmetic(Arithmetic::BitAnd, _, mask) => operand(mask).map_or(own, |mask| 0..=mask),
        _ => own,
    })
}

/// Warns only where the signed side is seen to go below zero, since `i < strlen(s)` is right.
pub fn signed_against_unsigned(subject: Subject, uses: &Uses, diagnostics: &mut Diagnostics) {
    let mut negatives = None;
    for (id, expr) in subject.body.exprs.iter() {
        let ExprKind::Compare(op, left, right) = *subject.operation(id) else { continue };
        let Some(common @ (Number::UnsignedInt | Number::UnsignedLong)) = subject.body[left].ty.number() else {
            continue;
        };
        if matches!(op, Comparison::Equal | Comparison::NotEqual) {
            continue;
        }
        for operand in [left, right].map(|it| subject.unconverted(it)) {
            let is_signed = subject.body[operand].ty.integer().is_some_and(Number::is_signed_integer);
            if is_signed
                && is_negative(subject, negatives.get_or_insert_with(|| negative_variables(subject, uses)), operand)
            {
                let message = "a negative number is compared with an unsigned one";
                let warning = Diagnostic::new(Code::SignedComparison, expr.span, message).also(
                    subject.body[operand].span,
                    format!("below zero, this turns into a huge `{}`", common.name()),
                );
                diagnostics.report(warning.help("cast the unsigned side to `long`"));
            }
        }
    }
}

/// Whether a value is negated, or is a negative constant or one of some variables.
fn is_negative(subject: Subject, negatives: &FxHashSet<Variable>, value: ExprId) -> bool {
    let value = subject.unconverted(value);
    match subject.body[value].kind {
        ExprKind::Constant(_) => subject.number(value).is_some_and(|value| value < 0.0),
        ExprKind::Unary(UnaryOp::Negate, _) => true,
        _ => subject.variable(value).is_some_and(|variable| negatives.contains(&variable)),
    }
}

/// The variables that are given a negative value or a difference, and whose sign is never tested.
fn negative_variables(subject: Subject, uses: &Uses) -> FxHashSet<Variable> {
    let none = FxHashSet::default();
    let goes_below = |value: ExprId| match subject.body[subject.unconverted(value)].kind {
        // `n - 1` is most often a last index.
        ExprKind::Arithmetic(Arithmetic::Subtract, _, right) => subject.number(right) != Some(1.0),
        _ => is_negative(subject, &none, value),
    };
    let declared = uses.declared.iter().filter(|(_, value)| value.is_some_and(goes_below));
    let mut found: FxHashSet<_> = declared.map(|(local, _)| Variable::Local(local)).collect();
    let whole_writes = || uses.writes.iter().filter(|write| subject.variable(write.place).is_some());
    let assigned =
        whole_writes().filter(|it| matches!(subject.body[it.by].kind, ExprKind::Assign(_, value) if goes_below(value)));
    found.extend(assigned.map(|write| write.variable));
    for (id, expr) in subject.body.exprs.iter() {
        if let ExprKind::Global(global) = expr.kind
            && let (Contents::Initial(data), Some(_)) = (&subject.program[global].contents, expr.ty.integer())
            && matches!(data[..], [Datum { value: Constant::Integer(..0), .. }])
        {
            found.extend(subject.variable(id));
        }
    }
    // An index that starts at -1 is stepped before it is used.
    for write in whole_writes().filter(|it| matches!(subject.update(it.by), Some((Arithmetic::Add, _)))) {
        found.remove(&write.variable);
    }
    for (id, _) in subject.body.exprs.iter() {
        if let Some(test) = with_constant(subject, id).filter(|it| subject.number(it.right).is_some_and(|it| it <= 0.0))
            && let Some(variable) = subject.variable(test.left)
        {
            found.remove(&variable);
        }
    }
    found
}
