//! Following control through a body: code that cannot run, faults in code that can, and a missing value.

use super::callees::stops_program;
use super::loans::{self, Loan, User};
use super::loops::Repetition;
use super::values::certain_faults;
use super::{Pending, Subject, switches};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

/// Whether control can get to some code. Where paths meet, the variant that comes first here applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Live,
    /// A constant test rules the code out, as is often meant; or it has had its warning.
    RuledOut,
    /// It follows `exit`, or a loop with no way out.
    AfterNoReturn(Span),
    AfterJump(Span),
}

/// A loop or `switch` around the code being visited, and how jumps reach its ends.
struct JumpTarget {
    is_loop: bool,
    by_break: Option<Reach>,
    by_continue: Option<Reach>,
    exit_tests: Vec<ExprId>,
}

struct Flow<'a, 'b> {
    subject: Subject<'a>,
    is_dead_end: &'b dyn Fn(FunctionId) -> bool,
    diagnostics: &'b mut Diagnostics,
    reach: Reach,
    targets: Vec<JumpTarget>,
    loans: Vec<Loan>,
    /// Expressions are visited only if one of them faults, stops the program or changes a container, which is rare.
    visits_exprs: bool,
    /// The statement before the one being visited, in the same block.
    previous: Option<StmtId>,
    /// The test of the innermost `if` whose first branch is being visited.
    guard: Option<ExprId>,
    /// How many `return`s control has reached.
    returns: usize,
    loops: Vec<Repetition<'a>>,
    pending: Vec<Pending>,
}

pub struct Outcome<'a> {
    pub reaches_end: bool,
    /// Whether control can reach a `return`.
    pub returns: bool,
    pub loops: Vec<Repetition<'a>>,
    pub pending: Vec<Pending>,
}

pub fn follow_control<'a>(subject: Subject<'a>, diagnostics: &mut Diagnostics) -> Outcome<'a> {
    follow(subject, &|callee| subject.callees.never_returns(callee), diagnostics)
}

/// Whether a function could end if calls of some others never came back.
pub fn can_end_without(subject: Subject, is_dead_end: &dyn Fn(FunctionId) -> bool) -> bool {
    let outcome = follow(subject, is_dead_end, &mut Diagnostics::default());
    outcome.reaches_end || outcome.returns
}

/// The functions that are yet to be checked, if the end is reached only by way of them.
pub fn unchecked_before_end(subject: Subject) -> Vec<FunctionId> {
    let is_unchecked = |callee: FunctionId| {
        let Function { origin, body, signature, .. } = &subject.program[callee];
        *origin == Origin::Toy && body.is_none() && signature.result == Type::Void
    };
    let is_dead_end = |callee| is_unchecked(callee) || subject.callees.never_returns(callee);
    if follow(subject, &is_dead_end, &mut Diagnostics::default()).reaches_end {
        return Vec::new();
    }
    let callee = |expr: &Expr| if let ExprKind::Call(callee, _) = expr.kind { Some(callee) } else { None };
    subject.body.exprs.values().filter_map(callee).filter(|&callee| is_unchecked(callee)).collect()
}

fn follow<'a>(
    subject: Subject<'a>,
    is_dead_end: &dyn Fn(FunctionId) -> bool,
    diagnostics: &mut Diagnostics,
) -> Outcome<'a> {
    let mut visits_exprs = false;
    for expr in subject.body.exprs.values() {
        visits_exprs |=
            reach_after(subject, is_dead_end, expr) != Reach::Live || loans::change(subject.program, expr).is_some();
        certain_faults(subject.program, subject.body, expr, |_, _| visits_exprs = true);
    }
    let mut flow = Flow {
        subject,
        is_dead_end,
        diagnostics,
        reach: Reach::Live,
        targets: Vec::new(),
        loans: Vec::new(),
        visits_exprs,
        previous: None,
        guard: None,
        returns: 0,
        loops: Vec::new(),
        pending: Vec::new(),
    };
    flow.visit_all(&subject.body.statements);
    Outcome {
        reaches_end: flow.reach == Reach::Live,
        returns: flow.returns > 0,
        loops: flow.loops,
        pending: flow.pending,
    }
}

/// Control does not get past `exit(..)`, `assert(false)` or a function that always ends in one.
fn reach_after(Subject { program, body, .. }: Subject, is_dead_end: &dyn Fn(FunctionId) -> bool, expr: &Expr) -> Reach {
    match expr.kind {
        ExprKind::Call(callee, _) if stops_program(program, callee) => {
            if program[callee].origin == Origin::Prelude {
                Reach::AfterNoReturn(expr.span)
            } else {
                Reach::RuledOut
            }
        }
        ExprKind::Call(callee, _) if is_dead_end(callee) => Reach::RuledOut,
        ExprKind::Intrinsic(Intrinsic::Stop, _) => Reach::AfterNoReturn(expr.span),
        ExprKind::Assert(test, _) if body.constant(test).is_some_and(|test| !test.is_true()) => Reach::RuledOut,
        _ => Reach::Live,
    }
}

fn meet(reach: Reach, other: Option<Reach>) -> Reach {
    other.map_or(reach, |other| reach.min(other))
}

impl<'a> Flow<'a, '_> {
    fn visit_all(&mut self, statements: &[StmtId]) {
        let outer_loans = self.loans.len();
        for (index, &statement) in statements.iter().enumerate() {
            self.previous = statements[..index].last().copied();
            self.visit(statement);
        }
        self.loans.truncate(outer_loans);
    }

    fn visit(&mut self, statement: StmtId) {
        let (statement, previous) = (&self.subject.body[statement], self.previous.take());
        self.warn_if_unreachable(statement);
        match statement.kind {
            StmtKind::Evaluate(value) => self.visit_exprs([value]),
            StmtKind::Declare(local, Some(place)) if self.subject.body[local].is_reference => {
                self.visit_exprs([place]);
                self.loans.push(Loan { place, span: self.subject.body[local].span, user: User::Reference });
            }
            StmtKind::Declare(_, value) => self.visit_exprs(value),
            StmtKind::Allocate { ref lengths, .. } => self.visit_exprs(lengths.iter().copied()),
            StmtKind::Block(ref statements) => with_room(|| self.visit_all(statements)),
            StmtKind::If { test, then, otherwise } => with_room(|| self.visit_if(test, then, otherwise)),
            StmtKind::Loop(ref repeated) => with_room(|| self.visit_loop(repeated, statement.span, previous)),
            StmtKind::ForEach(ref each) => with_room(|| self.visit_for_each(each, statement.span)),
            StmtKind::Switch(ref switch) => with_room(|| self.visit_switch(switch, statement.span)),
            StmtKind::Case(_) => {}
            StmtKind::Break | StmtKind::Continue => {
                let is_break = matches!(statement.kind, StmtKind::Break);
                if let Some(target) = self.targets.iter_mut().rfind(|target| is_break || target.is_loop) {
                    let way = if is_break { &mut target.by_break } else { &mut target.by_continue };
                    *way = Some(meet(self.reach, *way));
                    target.exit_tests.extend(self.guard.filter(|_| is_break));
                    self.leave_by_jump(statement.span);
                }
            }
            StmtKind::Return(value) => {
                self.visit_exprs(value);
                self.returns += usize::from(self.reach == Reach::Live);
                if let Some(target) = self.targets.last_mut() {
                    target.exit_tests.extend(self.guard);
                }
                self.leave_by_jump(statement.span);
            }
        }
    }

    fn visit_if(&mut self, test: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        self.visit_exprs([test]);
        let when_false = self.reach_when(Some(test), false);
        self.reach = self.reach_when(Some(test), true);
        let outer_guard = self.guard.replace(test);
        self.visit(then);
        self.guard = outer_guard;
        let after_then = self.reach;
        self.reach = when_false;
        self.visit_all(otherwise.as_slice());
        self.reach = self.reach.min(after_then);
    }

    fn visit_loop(&mut self, code: &'a Loop, span: Span, previous: Option<StmtId>) {
        let (&Loop { tests_first, test, body, step, .. }, earlier_returns) = (code, self.returns);
        let mut by_test = self.reach;
        if tests_first {
            self.visit_exprs(test);
            by_test = self.reach_when(test, false);
            self.reach = self.reach_when(test, true);
        }
        let jumps = self.within_target(true, |flow| flow.visit(body));
        self.reach = meet(self.reach, jumps.by_continue);
        self.visit_exprs(step);
        if !tests_first {
            self.visit_exprs(test);
            by_test = self.reach_when(test, false);
        }
        if self.reach == Reach::Live {
            let is_left = jumps.by_break == Some(Reach::Live) || self.returns > earlier_returns;
            self.loops.push(Repetition { code, span, previous, is_left, exit_tests: jumps.exit_tests });
        }
        let is_endless = self.known_truth(test) == Some(true) && jumps.by_break.is_none();
        self.reach = if is_endless {
            Reach::AfterNoReturn(self.subject.first_word(span))
        } else {
            meet(by_test, jumps.by_break)
        };
    }

    fn visit_for_each(&mut self, each: &ForEach, span: Span) {
        self.visit_exprs([each.collection]);
        let when_empty = self.reach;
        self.loans.push(Loan {
            place: each.collection,
            span: self.subject.first_word(span),
            user: User::Loop(each.key),
        });
        self.within_target(true, |flow| flow.visit(each.body));
        self.loans.pop();
        self.reach = when_empty;
    }

    fn visit_switch(&mut self, switch: &Switch, span: Span) {
        self.visit_exprs([switch.value]);
        let (before, outer_loans) = (self.reach, self.loans.len());
        let mut by_no_label = Some(before);
        self.reach = Reach::RuledOut;
        let jumps = self.within_target(false, |flow| {
            for (index, &statement) in switch.body.iter().enumerate() {
                if let StmtKind::Case(value) = flow.subject.body[statement].kind {
                    flow.warn_if_fallen_into(&switch.body, index);
                    flow.reach = flow.reach.min(before);
                    by_no_label = by_no_label.filter(|_| value.is_some());
                } else {
                    flow.visit(statement);
                }
            }
        });
        if by_no_label.is_some() {
            match switches::missing_enumerators(self.subject, switch).as_deref() {
                Some([]) => by_no_label = Some(Reach::RuledOut),
                Some(missing) if !self.subject.is_damaged => {
                    self.diagnostics.report(switches::incomplete(self.subject, span, missing));
                }
                _ => {}
            }
        }
        self.loans.truncate(outer_loans);
        // In `case 1: return x; break`, the `break` is a habit. So is a `return` after that `switch`, which gets no warning.
        let by_break = jumps.by_break.map(|reach| reach.min(Reach::RuledOut));
        self.reach = meet(meet(self.reach, by_break), by_no_label);
    }

    fn warn_if_fallen_into(&mut self, statements: &[StmtId], label: usize) {
        let (subject, before) = (self.subject, &statements[..label]);
        if self.reach != Reach::Live || subject.is_damaged || subject.is_built_in {
            return;
        }
        let Some(warning) = switches::fall_through(subject, before, statements[label], &statements[label + 1..]) else {
            return;
        };
        if let StmtKind::Evaluate(last) = subject.body[before[label - 1]].kind
            && let ExprKind::Call(callee, _) = subject.body[last].kind
            && !subject.is_generic
        {
            self.pending.push(Pending::IfAllReturn(vec![callee], warning.into()));
        } else {
            self.diagnostics.report(warning);
        }
    }

    fn visit_exprs(&mut self, exprs: impl IntoIterator<Item = ExprId>) {
        if self.visits_exprs {
            for expr in exprs {
                with_room(|| self.visit_expr(expr));
            }
        }
    }

    fn visit_expr(&mut self, expr: ExprId) {
        let Subject { program, body, .. } = self.subject;
        match body[expr].kind {
            ExprKind::SizeOf(_) => {}
            ExprKind::Logical(_, test, right) => self.visit_branches(test, &[(right, None)]),
            ExprKind::Conditional { test, then, otherwise } => {
                self.visit_branches(test, &[(then, Some(true)), (otherwise, Some(false))])
            }
            ref kind => kind.for_each_operand(|operand| self.visit_exprs([operand])),
        }
        if self.reach == Reach::Live {
            certain_faults(program, body, &body[expr], |fault, span| {
                let warning = Diagnostic::new(Code::CertainFault, span, fault);
                self.diagnostics.report(warning.label("this fails whenever it runs"));
            });
            if let Some(warning) = loans::change_in_use(program, body, &body[expr], &self.loans) {
                self.diagnostics.report(warning);
            }
        }
        self.reach = self.reach.max(reach_after(self.subject, self.is_dead_end, &body[expr]));
    }

    /// Visits operands that may not run, each with the outcome of the test that it needs, if that matters.
    fn visit_branches(&mut self, test: ExprId, branches: &[(ExprId, Option<bool>)]) {
        self.visit_exprs([test]);
        let after_test = self.reach;
        // The right side of `&&` can be skipped, but one side of `?:` always runs.
        let mut goes_on = branches.len() == 1;
        for &(branch, outcome) in branches {
            self.reach = outcome.map_or(after_test, |outcome| self.reach_when(Some(test), outcome));
            self.visit_exprs([branch]);
            goes_on |= self.reach == Reach::Live;
            self.reach = after_test;
        }
        self.reach = if goes_on { after_test } else { after_test.max(Reach::RuledOut) };
    }

    fn within_target(&mut self, is_loop: bool, visit: impl FnOnce(&mut Self)) -> JumpTarget {
        self.targets.push(JumpTarget { is_loop, by_break: None, by_continue: None, exit_tests: Vec::new() });
        visit(self);
        self.targets.pop().expect("it was pushed above")
    }

    fn leave_by_jump(&mut self, span: Span) {
        if self.reach == Reach::Live {
            self.reach = Reach::AfterJump(span);
        }
    }

    /// A missing test, as in `for (;;)`, is true.
    fn known_truth(&self, test: Option<ExprId>) -> Option<bool> {
        test.map_or(Some(true), |test| self.subject.body.constant(test).map(Constant::is_true))
    }

    /// Control after a test that has given `outcome`.
    fn reach_when(&self, test: Option<ExprId>, outcome: bool) -> Reach {
        if self.known_truth(test) == Some(!outcome) { Reach::RuledOut } else { self.reach }
    }

    fn warn_if_unreachable(&mut self, statement: &Stmt) {
        let (Reach::AfterNoReturn(stop) | Reach::AfterJump(stop)) = self.reach else { return };
        // C programmers write `break`, and `return` after `exit`, for safety. They do no harm, nor does a final `0`.
        let is_return = self.subject.sources.slice(self.subject.first_word(statement.span)) == "return";
        if matches!(statement.kind, StmtKind::Break) || (is_return && self.reach == Reach::AfterNoReturn(stop)) {
            return;
        }
        let is_number = self.subject.sources.slice(statement.span).trim_end_matches(';').parse::<u64>().is_ok();
        if !is_number && !self.subject.is_damaged {
            let warning = Diagnostic::new(Code::Unreachable, statement.span, "this code can never run");
            self.diagnostics.report(warning.also(stop, "nothing gets past this"));
        }
        self.reach = Reach::RuledOut;
    }
}

/// What to say of a function whose end can be reached. `semicolon` is one that throws away its last value.
pub fn missing_value(
    program: &Program,
    function: FunctionId,
    body: &Body,
    semicolon: Option<Span>,
) -> Option<Diagnostic> {
    let Function { ref name, span, signature: Signature { result, .. }, .. } = program[function];
    if matches!(result, Type::Void | Type::Error) {
        return None;
    }
    let result = program.types.name(result);
    let problem = if body.stmts.values().any(|statement| matches!(statement.kind, StmtKind::Return(Some(_)))) {
        Diagnostic::new(Code::MissingValue, body.end, format!("`{name}` can reach its end without a value"))
            .label("that would stop the program")
            .also(span, format!("it must give `{result}`"))
    } else {
        Diagnostic::new(Code::NeverGivesValue, span, format!("`{name}` never gives the `{result}` that it owes"))
            .also(body.end, "it ends here")
    };
    Some(match semicolon {
        Some(span) => problem.suggest("to give the last value, remove its `;`", span, ""),
        None => problem.help("end it with `return`, or with an expression that has no `;`"),
    })
}
