//! Loops that cannot end, or that step or await the wrong thing.

use std::ops::Range;

use super::bounds::past_the_end;
use super::subject::{DEEPEST, Relation, Variable};
use super::uses::{any_in, range_of};
use super::{Subject, Uses};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::operator::{Arithmetic, Comparison, Logical};
use crate::source::Span;
use crate::typed::*;

/// A loop whose body can run more than once, as `flow` found it.
pub struct Repetition<'a> {
    pub code: &'a Loop,
    pub span: Span,
    /// The statement before it, which for a `for` is the last of its start.
    pub previous: Option<StmtId>,
    /// Whether a `break` or a `return` leaves it.
    pub is_left: bool,
    /// The tests of the `if`s that are directly around a `break` or a `return`.
    pub exit_tests: Vec<ExprId>,
}

/// One loop, with all that is known of its body.
#[derive(Clone, Copy)]
pub struct Inspection<'a> {
    pub subject: Subject<'a>,
    pub uses: &'a Uses,
    pub repetition: &'a Repetition<'a>,
}

pub fn check_loops(subject: Subject, uses: &Uses, loops: &[Repetition], diagnostics: &mut Diagnostics) {
    for repetition in loops {
        let it = Inspection { subject, uses, repetition };
        let warning = it.wrong_counter().or_else(|| it.unchanged_test()).or_else(|| it.wrong_direction());
        if let Some(warning) = warning.or_else(|| it.awaited_float()).or_else(|| past_the_end(it)) {
            diagnostics.report(warning);
        }
    }
}

impl Inspection<'_> {
    pub fn exprs(self) -> Range<ExprId> {
        range_of(&self.repetition.code.exprs)
    }

    fn may_change(self, variable: Variable) -> bool {
        self.uses.may_change(self.subject.body, variable, &self.exprs())
    }

    fn has_other_exit(self) -> bool {
        self.repetition.is_left || any_in(&self.uses.exits, &self.exprs())
    }

    /// Whether an expression has the same value on every pass.
    pub fn is_invariant(self, value: ExprId) -> bool {
        let Subject { body, program, callees, .. } = self.subject;
        self.subject.parts(value).all(|part| match body[part].kind {
            ExprKind::Local(_) | ExprKind::Global(_) => {
                self.subject.variable(part).is_some_and(|it| !self.may_change(it))
            }
            // A pure function may still read a global.
            ExprKind::Call(callee, _) => {
                super::callees::is_pure_built_in(&program[callee])
                    || (callees.is_pure(program, callee) && !any_in(&self.uses.changes, &self.exprs()))
            }
            ExprKind::Constant(_)
            | ExprKind::Index(..)
            | ExprKind::Lookup(..)
            | ExprKind::Field(..)
            | ExprKind::Convert(_)
            | ExprKind::Unary(..)
            | ExprKind::Arithmetic(..)
            | ExprKind::Compare(..)
            | ExprKind::Logical(..)
            | ExprKind::Extreme(..)
            | ExprKind::Length(_)
            | ExprKind::Site => true,
            _ => false,
        })
    }

    /// The variable that the statement before the loop sets, and its value.
    pub fn start(self) -> Option<(Variable, ExprId)> {
        let body = self.subject.body;
        match body[self.repetition.previous?].kind {
            StmtKind::Declare(local, value) => Some((Variable::Local(local), value?)),
            StmtKind::Evaluate(expr) => match body[expr].kind {
                ExprKind::Assign(place, value) => Some((self.subject.variable(place)?, value)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The constant that a write adds.
    fn amount(self, write: ExprId) -> Option<f64> {
        let (op, amount) = self.subject.update(write)?;
        let known = self.subject.variable(amount).and_then(|it| self.uses.only_value(it));
        let amount = self.subject.number(known.unwrap_or(amount))?;
        match op {
            Arithmetic::Add => Some(amount),
            Arithmetic::Subtract => Some(-amount),
            _ => None,
        }
    }

    /// The one write to a variable in the loop, and the constant that it adds.
    pub fn step_of(self, counter: Variable) -> Option<(ExprId, f64)> {
        let [write] = self.uses.writes_in(counter, &self.exprs()) else { return None };
        let is_certain = !self.uses.may_change_unseen(self.subject.body, counter, &self.exprs());
        self.amount(write.by).filter(|_| is_certain).map(|amount| (write.by, amount))
    }

    /// `for (int j = 0; j < n; i++)`
    fn wrong_counter(self) -> Option<Diagnostic> {
        let Self { subject, repetition: &Repetition { code, previous, span, .. }, .. } = self;
        let (place, (counter, _)) = (subject.program.written_places(subject.body, code.step?).next()?, self.start()?);
        let tested = subject
            .relation(code.test?)?
            .both_ways()
            .into_iter()
            .find(|it| subject.variable(it.left) == Some(counter))?;
        let (stepped, name) = (subject.variable(place)?, subject.name(counter));
        let is_own = |offset: u32| offset > span.start;
        if !is_own(subject.body[previous?].span.start)
            || is_own(subject.declaration(stepped).start)
            || !self.is_invariant(code.test?)
        {
            return None;
        }
        let message = format!("this loop tests `{name}`, but steps `{}`", subject.name(stepped));
        let warning = Diagnostic::new(Code::WrongCounter, subject.body[place].span, message)
            .also(subject.body[tested.left].span, "nothing in the loop changes this");
        Some(match subject.body[code.step?].kind {
            ExprKind::Update(_) => warning.suggest(format!("step `{name}`"), subject.body[place].span, name),
            _ => warning,
        })
    }

    /// `while (i < 10) printf(i)`
    fn unchanged_test(self) -> Option<Diagnostic> {
        let Self { subject, uses, repetition: &Repetition { code, .. } } = self;
        let test = code.test.filter(|&test| subject.body.constant(test).is_none())?;
        // If nothing at all changes, a way out that is not taken at once is never taken.
        let can_leave = self.has_other_exit() && any_in(&uses.changes, &self.exprs());
        // `while (running)` may be `while (true)`, and end in a function that is yet to be checked.
        let is_flag = subject.variable(test).is_some() && any_in(&uses.opaque_calls, &self.exprs());
        if can_leave || is_flag || !self.is_invariant(test) {
            return None;
        }
        let first = subject.parts(test).filter(|&part| subject.variable(part).is_some()).min()?;
        // A stray `;` may have had a warning of its own, and then this one is dropped.
        let body = subject.body[code.body].span;
        let span = if subject.sources.slice(body) == ";" { body } else { subject.body[test].span };
        let warning = Diagnostic::new(Code::EndlessLoop, span, "nothing in this loop changes its condition");
        Some(warning.help(format!("once it repeats, it never ends: change `{}` in it", subject.text(first))))
    }

    /// `for (int i = 0; i < n; i--)`. An unsigned counter may be meant to wrap.
    fn wrong_direction(self) -> Option<Diagnostic> {
        let subject = self.subject;
        let test = subject.relation(self.repetition.code.test?).filter(|_| !self.has_other_exit())?;
        test.both_ways().into_iter().find_map(|Relation { left, op, right, expr }| {
            let counter = subject.variable(left)?;
            let (step, amount) = self.step_of(counter)?;
            let goes_away = match op {
                Comparison::Less | Comparison::LessOrEqual => amount < 0.0,
                Comparison::Greater | Comparison::GreaterOrEqual => amount > 0.0,
                Comparison::Equal | Comparison::NotEqual => false,
            };
            let ExprKind::Compare(_, converted, _) = subject.body[expr].kind else { return None };
            let cannot_wrap = |it: ExprId| {
                matches!(
                    subject.body[it].ty.number(),
                    Some(Number::Int | Number::Long | Number::Float | Number::Double)
                )
            };
            (goes_away && cannot_wrap(left) && cannot_wrap(converted) && self.is_invariant(right)).then(|| {
                let message = format!("this loop steps `{}` away from its limit", subject.name(counter));
                Diagnostic::new(Code::EndlessLoop, subject.body[expr].span, message)
                    .also(subject.body[step].span, if amount < 0.0 { "this counts down" } else { "this counts up" })
                    .help("turn the step or the comparison round")
            })
        })
    }

    /// `for (double x = 0; x != 1; x += 0.1)`
    fn awaited_float(self) -> Option<Diagnostic> {
        let Self { subject, repetition, .. } = self;
        let tests = repetition.code.test.into_iter().flat_map(|test| subject.chain(Logical::And, test));
        // Where the loop has a test of its own, an exit on equality is not all that ends it.
        let is_open = repetition.code.test.is_none_or(|test| subject.body.constant(test).is_some());
        let exits = repetition.exit_tests.iter().filter(|_| is_open);
        let staying = tests.map(|test| (test, Comparison::NotEqual));
        staying.chain(exits.map(|&test| (test, Comparison::Equal))).find_map(|(test, op)| {
            let relation = subject.relation(test).filter(|it| it.op == op)?;
            relation.both_ways().into_iter().find_map(|it| self.inexact_step(it, relation.op))
        })
    }

    fn inexact_step(self, Relation { left, right, expr, .. }: Relation, op: Comparison) -> Option<Diagnostic> {
        let subject = self.subject;
        let counter =
            subject.variable(left).filter(|_| subject.body[left].ty.number().is_some_and(Number::is_floating))?;
        let writes = self.uses.writes_in(counter, &self.exprs()).iter().take(DEEPEST);
        let (step, amount) =
            writes.filter_map(|write| Some((write.by, self.amount(write.by)?))).find(|&(_, it)| !is_exact(it))?;
        let span = subject.body[expr].span;
        let warning = Diagnostic::new(Code::AwaitedFloat, span, "this loop waits for an exact floating value")
            .also(subject.body[step].span, "this step is rounded, so the value may be missed");
        let staying = if (amount > 0.0) == (left < right) { Comparison::Less } else { Comparison::Greater };
        let order = if op == Comparison::Equal { staying.negated() } else { staying };
        Some(match subject.text(expr) == op.text() {
            true => warning.suggest("compare by order, or count with an integer", span, order.text()),
            false => warning.help("compare by order, or count with an integer"),
        })
        .filter(|_| self.is_invariant(right))
    }
}

/// Whether a number has few enough binary digits that sums of it are exact.
fn is_exact(number: f64) -> bool {
    number.fract() == 0.0 || number.to_bits().trailing_zeros() >= 40
}
