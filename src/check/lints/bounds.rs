//! Loops whose counter goes past the end of what it indexes.

use super::Subject;
use super::callees::plain_name;
use super::loops::Inspection;
use super::subject::{DEEPEST, Relation, Variable};
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::{Arithmetic, Comparison, Logical};
use crate::typed::*;

/// How many of a loop's expressions are looked at. The limit keeps the time linear when loops are nested.
const MOST_EXAMINED: usize = 1000;

/// A number, as some base and a constant.
#[derive(Clone, Copy)]
struct Term {
    base: Base,
    offset: i128,
}

#[derive(Clone, Copy)]
enum Base {
    Zero,
    Variable(Variable),
    LengthOf(ExprId),
}

/// `x + 1` as `x` and 1.
fn split_offset(subject: Subject, value: ExprId) -> (ExprId, i128) {
    let value = subject.unconverted(value);
    let ExprKind::Arithmetic(op, left, right) = subject.body[value].kind else { return (value, 0) };
    match (op, subject.body.integer(right)) {
        (Arithmetic::Add, Some(offset)) => (subject.unconverted(left), offset),
        (Arithmetic::Subtract, Some(offset)) => (subject.unconverted(left), -offset),
        _ => (value, 0),
    }
}

pub fn past_the_end(it: Inspection) -> Option<Diagnostic> {
    let tests = it.subject.chain(Logical::And, it.repetition.code.test?).filter_map(|test| it.subject.relation(test));
    tests.flat_map(Relation::both_ways).find_map(|test| check_counter(it, test))
}

fn check_counter(it: Inspection, test: Relation) -> Option<Diagnostic> {
    let (subject, code) = (it.subject, it.repetition.code);
    let counter = subject.variable(test.left)?;
    let (step, amount) = it.step_of(counter)?;
    let (limit, last_offset) = match test.op {
        Comparison::LessOrEqual if amount == 1.0 => (test.right, 0),
        Comparison::Less | Comparison::NotEqual if amount == 1.0 => (test.right, -1),
        Comparison::Greater | Comparison::GreaterOrEqual if amount < 0.0 => {
            (it.start().filter(|&(started, _)| started == counter)?.1, 0)
        }
        _ => return None,
    };
    let bound = term(it, limit)?;
    // Another condition may always end the loop first, so then only the typical slip counts.
    let is_alone = !it.repetition.is_left && code.test == Some(test.expr);
    let examined = || code.exprs.clone().take(MOST_EXAMINED);
    let (element, array, offset) = examined().take_while(|&expr| expr < step).find_map(|element| {
        let ExprKind::Index(array, index) = subject.body[element].kind else { return None };
        let (base, offset) = split_offset(subject, index);
        if subject.variable(base) != Some(counter) {
            return None;
        }
        let excess = excess(it, Term { offset: bound.offset + last_offset + offset, ..bound }, array)?;
        let is_slip = excess == 0 && (offset == 0 || !matches!(bound.base, Base::Zero));
        (is_slip || (excess >= 0 && is_alone)).then_some((element, array, offset))
    })?;
    // Any other test of the counter may keep the index in bounds.
    if examined().any(|expr| expr != test.expr && is_test_of(subject, expr, counter)) {
        return None;
    }
    let (span, pass) =
        if amount < 0.0 { (subject.body[limit].span, "first") } else { (subject.body[test.expr].span, "last") };
    let warning =
        Diagnostic::new(Code::PastTheEnd, span, format!("this loop goes past the end of `{}`", subject.text(array)))
            .also(subject.body[element].span, format!("this is out of bounds on the {pass} pass"));
    let advice = "the last index is one less than the length";
    Some(match subject.sources.slice(span) {
        operator @ ("<=" | ">=") if offset == 0 && excess(it, bound, array) == Some(0) => {
            warning.suggest(advice, span, &operator[..1])
        }
        _ => warning.help(advice),
    })
}

fn is_test_of(subject: Subject, expr: ExprId, counter: Variable) -> bool {
    let is_in = |operand| depends_on(subject, operand, counter, DEEPEST / 2);
    match subject.body[expr].kind {
        ExprKind::Compare(_, left, right) => is_in(left) || is_in(right),
        ExprKind::Convert(value) => subject.body[expr].ty == Type::BOOL && is_in(value),
        _ => false,
    }
}

fn depends_on(subject: Subject, value: ExprId, counter: Variable, depth: usize) -> bool {
    let is_in = |operand| depth > 0 && depends_on(subject, operand, counter, depth - 1);
    match subject.body[value].kind {
        ExprKind::Arithmetic(_, left, right) => is_in(left) || is_in(right),
        ExprKind::Convert(operand) => is_in(operand),
        _ => subject.variable(value) == Some(counter),
    }
}

fn term(it: Inspection, value: ExprId) -> Option<Term> {
    let (Inspection { subject, uses, .. }, (value, offset)) = (it, split_offset(it.subject, value));
    let known = |value: ExprId, offset| match subject.body[value].kind {
        ExprKind::Length(array) => Some(Term { base: Base::LengthOf(array), offset }),
        _ => subject.body.integer(value).map(|value| Term { base: Base::Zero, offset: value + offset }),
    };
    let Some(variable) = subject.variable(value) else { return known(value, offset) };
    // A length that was noted earlier is still the length only if nothing can have changed it.
    let is_current = |term: &Term| match term.base {
        Base::LengthOf(array) => {
            subject.variable(array).is_some_and(|it| subject.body[array].ty.is_array() || uses.writes_to(it).is_empty())
        }
        _ => true,
    };
    let first = uses.only_value(variable).map(|first| split_offset(subject, first));
    let resolved = first.and_then(|(first, more)| known(first, offset + more)).filter(is_current);
    Some(resolved.unwrap_or(Term { base: Base::Variable(variable), offset }))
}

/// The `n` of the parameter `int a[n]`.
fn sizing_parameter(subject: Subject, array: Variable) -> Option<Variable> {
    let (Variable::Local(local), signature) = (array, &subject.program[subject.function?].signature) else {
        return None;
    };
    let parameter = signature.parameters.get(local.into_raw().into_u32() as usize)?;
    let &Dimension::Sized(length) = parameter.dimensions.first()? else { return None };
    let lengths = Subject { body: &signature.lengths, written: &Default::default(), ..subject };
    lengths.variable(length)
}

/// The `n` of `list<int> a = filled(n, 0)`, if only the list's elements are written.
fn filled_length(Inspection { subject, uses, .. }: Inspection, list: Variable) -> Option<ExprId> {
    let Variable::Local(local) = list else { return None };
    let ExprKind::Call(callee, ref arguments) = subject.body[(*uses.declared.get(local)?)?].kind else { return None };
    let is_filled =
        subject.program[callee].origin == Origin::Library && plain_name(&subject.program[callee]) == "filled";
    let writes = uses.writes_to(list);
    let keeps_length = writes.len() <= MOST_EXAMINED && writes.iter().all(|write| write.place != write.start);
    (is_filled && keeps_length && !uses.is_aliased(list)).then(|| arguments[0])
}

/// How far an index is past the first that is out of bounds, if that can be told.
fn excess(it: Inspection, index: Term, array: ExprId) -> Option<i128> {
    let Inspection { subject, uses, .. } = it;
    let length = match (index.base, subject.program.types.as_array(subject.body[array].ty)) {
        (Base::LengthOf(measured), _) => return subject.is_same(measured, array).then_some(index.offset),
        (_, Some(Array { length: Some(length), .. })) => Term { base: Base::Zero, offset: length.into() },
        _ => {
            let variable = subject.variable(array)?;
            if let Some(length) = sizing_parameter(subject, variable) {
                let is_its_length = matches!(index.base, Base::Variable(base) if base == length);
                return (is_its_length && uses.writes_to(length).is_empty()).then_some(index.offset);
            }
            let length = uses.allocated.get(&variable).copied().or_else(|| filled_length(it, variable))?;
            let is_current = |it: Variable| uses.writes_to(it).last().is_none_or(|write| write.by < length);
            term(it, length).filter(|term| !matches!(term.base, Base::Variable(it) if !is_current(it)))?
        }
    };
    match (index.base, length.base) {
        (Base::Zero, Base::Zero) => Some(index.offset - length.offset),
        (Base::Variable(first), Base::Variable(second)) if first == second => Some(index.offset - length.offset),
        _ => None,
    }
}
