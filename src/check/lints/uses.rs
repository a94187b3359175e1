//! Where a body changes each variable, and where it has other effects.
//!
//! Expressions are numbered in the order of the source, so "in this loop" is a range, and each question is a
//! binary search.

use std::ops::Range;

use la_arena::{ArenaMap, IdxRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use super::callees::stops_program;
use super::subject::Variable;
use crate::typed::*;

#[derive(Clone, Copy)]
pub struct Write {
    pub variable: Variable,
    /// The assignment or the call.
    pub by: ExprId,
    /// The variable, or the part of it that changes.
    pub place: ExprId,
    /// The variable's name there, which is the place's first expression.
    pub start: ExprId,
}

/// Each list of expressions is in order.
#[derive(Default)]
pub struct Uses {
    /// In order of variable, and then of position.
    pub writes: Vec<Write>,
    /// The first value of each variable that a statement declares.
    pub declared: ArenaMap<LocalId, Option<ExprId>>,
    /// The first length of each array that has one only at run time.
    pub allocated: FxHashMap<Variable, ExprId>,
    /// The variables that a reference or an inner function can also reach.
    aliased: FxHashSet<Variable>,
    /// Calls that may change any global.
    pub opaque_calls: Vec<ExprId>,
    /// Calls that may end the program.
    pub exits: Vec<ExprId>,
    /// Calls of the function itself.
    pub recursions: Vec<ExprId>,
    /// Writes, and calls that may give another result each time.
    pub changes: Vec<ExprId>,
    reference_writes: Vec<ExprId>,
    global_writes: Vec<ExprId>,
    /// Whether it prints, asserts or makes a call with an effect.
    has_effect: bool,
}

pub fn range_of(exprs: &IdxRange<Expr>) -> Range<ExprId> {
    exprs.start()..exprs.end()
}

/// The part of an ordered list whose keys are in a range.
pub fn within<T, K: Ord>(all: &[T], range: Range<K>, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &all[all.partition_point(|it| key(it) < range.start)..];
    &rest[..rest.partition_point(|it| key(it) < range.end)]
}

pub fn any_in(all: &[ExprId], range: &Range<ExprId>) -> bool {
    !within(all, range.clone(), |&expr| expr).is_empty()
}

impl Uses {
    pub fn of(subject: Subject) -> Self {
        let (mut uses, body) = (Self::default(), subject.body);
        for (id, expr) in body.exprs.iter() {
            if !matches!(expr.kind, ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Arithmetic(..)) {
                uses.note_expr(subject, id);
            }
        }
        for statement in body.stmts.values() {
            uses.note_statement(subject, statement);
        }
        let captured = body.locals.iter().filter(|(_, local)| local.is_captured);
        uses.aliased.extend(captured.map(|(id, _)| Variable::Local(id)));
        uses.writes.sort_unstable_by_key(|write| (write.variable, write.by));
        uses
    }

    fn note_expr(&mut self, subject: Subject, id: ExprId) {
        let Subject { program, body, callees, .. } = subject;
        for place in program.written_places(body, id) {
            self.note_write(subject, id, place);
        }
        match body[id].kind {
            ExprKind::Call(callee, ref arguments) => {
                self.note_arrays(subject, id, arguments);
                if Some(callee) == subject.function {
                    self.recursions.push(id);
                    self.opaque_calls.push(id);
                    self.changes.push(id);
                } else if !callees.is_pure(program, callee) {
                    self.note_call(subject, id, callee, arguments);
                }
            }
            ExprKind::CallParameter(_, ref arguments) => {
                self.note_arrays(subject, id, arguments);
                self.has_effect = true;
                self.opaque_calls.push(id);
                self.changes.push(id);
            }
            ExprKind::Print(ref print) => {
                self.has_effect |= !matches!(print.sink, Sink::String);
                if let Sink::Buffer { array, .. } = print.sink {
                    self.note_write(subject, id, array);
                }
            }
            ExprKind::Intrinsic(intrinsic, _) => self.has_effect |= !intrinsic.writes_first_operand(),
            ExprKind::Assert(..) => self.has_effect = true,
            _ => {}
        }
    }

    fn note_call(&mut self, subject: Subject, call: ExprId, callee: FunctionId, arguments: &[ExprId]) {
        let Subject { program, body, callees, .. } = subject;
        self.has_effect = true;
        self.changes.push(call);
        let calls_back = arguments.iter().any(|&argument| matches!(body[argument].ty, Type::Function(_)));
        if calls_back || !matches!(program[callee].origin, Origin::Prelude | Origin::Library) {
            self.opaque_calls.push(call);
        }
        if stops_program(program, callee) || callees.summary(callee).is_some_and(|summary| summary.may_exit) {
            self.exits.push(call);
        }
    }

    fn note_arrays(&mut self, subject: Subject, call: ExprId, arguments: &[ExprId]) {
        for (index, &argument) in arguments.iter().enumerate() {
            let parameter = subject.program.parameter_of(subject.body, call, index);
            if subject.body[argument].ty.is_array() && parameter.is_none_or(FunctionParameter::is_writable) {
                self.note_write(subject, call, argument);
            }
        }
    }

    fn note_write(&mut self, subject: Subject, by: ExprId, place: ExprId) {
        self.changes.push(by);
        let root = subject.body.root(place);
        let Some(variable) = subject.variable(root) else {
            // As in `fill(c ? a : b)`.
            return self.aliased.extend(subject.parts(root).take(64).filter_map(|part| subject.variable(part)));
        };
        match variable {
            Variable::Global(_) => self.global_writes.push(by),
            Variable::Local(local) if subject.body[local].is_reference => self.reference_writes.push(by),
            Variable::Local(_) => {}
        }
        self.writes.push(Write { variable, by, place, start: root });
    }

    fn note_statement(&mut self, subject: Subject, statement: &Stmt) {
        let owner = |place| subject.variable(subject.body.root(place));
        match statement.kind {
            StmtKind::Declare(local, Some(place)) if subject.body[local].is_reference => {
                self.aliased.extend(owner(place))
            }
            StmtKind::Declare(local, value) => {
                self.declared.insert(local, value);
            }
            StmtKind::Allocate { variable, ref lengths } => {
                self.allocated.extend(owner(variable).zip(lengths.first().copied()));
            }
            StmtKind::ForEach(ref each) if each.is_writable => self.aliased.extend(owner(each.collection)),
            _ => {}
        }
    }

    pub fn writes_to(&self, variable: Variable) -> &[Write] {
        let rest = &self.writes[self.writes.partition_point(|write| write.variable < variable)..];
        &rest[..rest.partition_point(|write| write.variable == variable)]
    }

    pub fn writes_in(&self, variable: Variable, range: &Range<ExprId>) -> &[Write] {
        within(&self.writes, (variable, range.start)..(variable, range.end), |write| (write.variable, write.by))
    }

    pub fn is_aliased(&self, variable: Variable) -> bool {
        self.aliased.contains(&variable)
    }

    /// Whether some code may change a variable without naming it.
    pub fn may_change_unseen(&self, body: &Body, variable: Variable, range: &Range<ExprId>) -> bool {
        let from_outside = || any_in(&self.opaque_calls, range) || any_in(&self.reference_writes, range);
        match variable {
            Variable::Local(local) if body[local].is_reference => {
                let is_bound_here = !self.aliased.is_empty() && any_in(&self.changes, range);
                from_outside() || any_in(&self.global_writes, range) || is_bound_here
            }
            Variable::Local(_) => self.is_aliased(variable) && from_outside(),
            Variable::Global(_) => from_outside(),
        }
    }

    pub fn may_change(&self, body: &Body, variable: Variable, range: &Range<ExprId>) -> bool {
        !self.writes_in(variable, range).is_empty() || self.may_change_unseen(body, variable, range)
    }

    /// The value of a local that keeps its first one.
    pub fn only_value(&self, variable: Variable) -> Option<ExprId> {
        let Variable::Local(local) = variable else { return None };
        let value = (*self.declared.get(local)?)?;
        (self.writes_to(variable).is_empty() && !self.is_aliased(variable)).then_some(value)
    }

    /// Whether the body does nothing that its caller could notice, but for giving a value.
    pub fn is_pure(&self) -> bool {
        !self.has_effect && self.reference_writes.is_empty() && self.global_writes.is_empty()
    }
}
