//! Loops whose counter goes past the end of what it indexes.

use super::Subject;
use super::loops::Inspection;
use super::subject::{DEEPEST, Relation, Variable};
use super::uses::within;
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::{Arithmetic, Comparison, Logical};
use crate::typed::*;

/// How many of a loop's indexings are looked at.
const MOST_INDEXINGS: usize = 64;

/// Each list is in order of variable, and then of position.
pub struct Indexings {
    /// Each `a[i]` or `a[i + 1]`, by its `i`.
    elements: Vec<(Variable, ExprId)>,
    /// Each test of a variable, which may keep an index in bounds.
    guards: Vec<(Variable, ExprId)>,
}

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

impl Indexings {
    pub fn of(subject: Subject) -> Self {
        let (mut elements, mut guards) = (Vec::new(), Vec::new());
        for (id, expr) in subject.body.exprs.iter() {
            match expr.kind {
                ExprKind::Index(_, index) => {
                    elements.extend(subject.variable(split_offset(subject, index).0).map(|counter| (counter, id)));
                }
                ExprKind::Compare(_, left, right) => {
                    note_tested(subject, left, id, DEEPEST / 2, &mut guards);
                    note_tested(subject, right, id, DEEPEST / 2, &mut guards);
                }
                ExprKind::Convert(value) if expr.ty == Type::BOOL => {
                    note_tested(subject, value, id, DEEPEST / 2, &mut guards)
                }
                _ => {}
            }
        }
        elements.sort_unstable();
        guards.sort_unstable();
        Self { elements, guards }
    }

    pub fn past_the_end(&self, it: Inspection) -> Option<Diagnostic> {
        let (subject, code) = (it.subject, it.repetition.code);
        let tests = subject.chain(Logical::And, code.test?).filter_map(|test| subject.relation(test));
        tests.flat_map(Relation::both_ways).find_map(|test| self.check_counter(it, test))
    }

    fn check_counter(&self, it: Inspection, test: Relation) -> Option<Diagnostic> {
        let (subject, exprs) = (it.subject, it.exprs());
        let counter = subject.variable(test.left)?;
        let (step, amount) = it.step_of(counter)?;
        let (limit, inclusive) = match test.op {
            Comparison::LessOrEqual if amount == 1.0 => (test.right, 0),
            Comparison::Less | Comparison::NotEqual if amount == 1.0 => (test.right, -1),
            Comparison::Greater | Comparison::GreaterOrEqual if amount < 0.0 => {
                (it.start().filter(|&(started, _)| started == counter)?.1, 0)
            }
            _ => return None,
        };
        if within(&self.guards, (counter, exprs.start)..(counter, exprs.end), |&it| it).len() > 1 {
            return None;
        }
        let highest = term(it, limit)?;
        // Another condition may always end the loop first, so then only the typical slip counts.
        let is_alone = !it.repetition.is_left && it.repetition.code.test == Some(test.expr);
        let elements = within(&self.elements, (counter, exprs.start)..(counter, step), |&it| it);
        let (element, array) = elements.iter().take(MOST_INDEXINGS).find_map(|&(_, element)| {
            let ExprKind::Index(array, index) = subject.body[element].kind else { return None };
            let offset = split_offset(subject, index).1;
            let excess = excess(it, Term { offset: highest.offset + inclusive + offset, ..highest }, array)?;
            let is_slip = excess == 0 && (is_alone || !matches!(highest.base, Base::Zero) || offset == 0);
            (is_slip || (excess > 0 && is_alone)).then_some((element, array))
        })?;
        let message = format!("this loop goes past the end of `{}`", subject.text(array));
        let span = if amount < 0.0 { subject.body[limit].span } else { subject.body[test.expr].span };
        let warning = Diagnostic::new(Code::PastTheEnd, span, message).also(
            subject.body[element].span,
            format!("this is out of bounds on the {} pass", if amount < 0.0 { "first" } else { "last" }),
        );
        let advice = "the last index is one less than the length";
        let is_cured = excess(it, highest, array) == Some(0) && subject.variable(index_of(subject, element)?).is_some();
        Some(match subject.sources.slice(span) {
            operator @ ("<=" | ">=") if is_cured => warning.suggest(advice, span, &operator[..1]),
            _ => warning.help(advice),
        })
    }
}

fn index_of(subject: Subject, element: ExprId) -> Option<ExprId> {
    if let ExprKind::Index(_, index) = subject.body[element].kind { Some(index) } else { None }
}

fn note_tested(subject: Subject, value: ExprId, test: ExprId, depth: usize, guards: &mut Vec<(Variable, ExprId)>) {
    match subject.body[value].kind {
        ExprKind::Local(local) => guards.push((Variable::Local(local), test)),
        ExprKind::Global(global) => guards.push((Variable::Global(global), test)),
        ref kind @ (ExprKind::Arithmetic(..) | ExprKind::Convert(_)) if depth > 0 => {
            kind.for_each_operand(|operand| note_tested(subject, operand, test, depth - 1, guards));
        }
        _ => {}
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

/// How far an index is past the first that is out of bounds, if that can be told.
fn excess(it: Inspection, index: Term, array: ExprId) -> Option<i128> {
    let Inspection { subject, uses, .. } = it;
    let length = match (index.base, subject.program.types.as_array(subject.body[array].ty)) {
        (Base::LengthOf(measured), _) => return subject.is_same(measured, array).then_some(index.offset),
        (_, Some(Array { length: Some(length), .. })) => Term { base: Base::Zero, offset: length.into() },
        _ => {
            let length = *uses.allocated.get(&subject.variable(array)?)?;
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
