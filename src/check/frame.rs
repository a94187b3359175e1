//! The state of the function being checked.

use la_arena::ArenaMap;

use super::Checker;
use super::flow::{JumpTarget, Reach};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::typed::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    TopLevel,
    /// The lengths and defaults in a list of parameters.
    Signature,
    Function(FunctionId),
}

/// When the expression being checked is worked out, which decides what a certain fault in it means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evaluation {
    AtRunTime,
    /// A constant is required.
    Now,
    /// As in `sizeof`, or after `0 &&`.
    Never,
}

pub struct Frame {
    pub owner: Owner,
    /// How many frames are around it, which tells its variables from theirs.
    pub level: usize,
    pub body: Body,
    pub usage: ArenaMap<LocalId, Usage>,
    pub reach: Reach,
    pub targets: Vec<JumpTarget>,
    pub gives_value: bool,
    /// Whether some of it is missing through an error, so that warnings about the whole would be guesses.
    pub is_damaged: bool,
    /// Whether the limit on nesting has been reported.
    pub is_too_deep: bool,
}

/// How often the code so far names a variable.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub mentions: u32,
    pub writes: u32,
    /// The writes that are a plain `x = ..`, and so do not look at the old value.
    pub overwrites: u32,
    pub deserves_use: bool,
}

impl Frame {
    pub fn new(owner: Owner, level: usize) -> Self {
        let (body, usage) = Default::default();
        Self {
            owner,
            level,
            body,
            usage,
            reach: Reach::Live,
            targets: Vec::new(),
            gives_value: false,
            is_damaged: false,
            is_too_deep: false,
        }
    }
}

impl Checker<'_> {
    pub(super) fn add(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.frame.body.exprs.alloc(Expr { kind, ty, span })
    }

    pub(super) fn add_stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.frame.body.stmts.alloc(Stmt { kind, span })
    }

    pub(super) fn add_local(&mut self, local: Local) -> LocalId {
        let id = self.frame.body.locals.alloc(local);
        self.frame.usage.insert(id, Usage::default());
        id
    }

    pub(super) fn type_of(&self, expr: ExprId) -> Type {
        self.frame.body[expr].ty
    }

    /// Checks something in a frame of its own, and gives that frame back.
    pub(super) fn in_new_frame<T>(&mut self, owner: Owner, check: impl FnOnce(&mut Self) -> T) -> (T, Frame) {
        let frame = Frame::new(owner, self.suspended.len() + 1);
        self.suspended.push(std::mem::replace(&mut self.frame, frame));
        let result = self.evaluated(Evaluation::AtRunTime, check);
        let outer = self.suspended.pop().expect("it was pushed above");
        (result, std::mem::replace(&mut self.frame, outer))
    }

    /// Checks something as part of the top-level code, whichever frame needed it first.
    pub(super) fn in_top_level_frame<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let parked = self.suspended.iter().position(|frame| frame.owner == Owner::TopLevel);
        let exchange =
            |checker: &mut Self| parked.map(|index| std::mem::swap(&mut checker.frame, &mut checker.suspended[index]));
        exchange(self);
        let outer = std::mem::replace(&mut self.evaluation, Evaluation::AtRunTime);
        let result = check(self);
        self.evaluation = outer;
        exchange(self);
        result
    }

    pub(super) fn evaluated<T>(&mut self, evaluation: Evaluation, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.evaluation, evaluation);
        let result = check(self);
        self.evaluation = outer;
        result
    }

    pub(super) fn warn_of_unused_variables(&mut self, frame: &Frame) {
        for (local, usage) in frame.usage.iter() {
            if !usage.deserves_use || usage.mentions > usage.overwrites || frame.is_damaged {
                continue;
            }
            let span = frame.body[local].span;
            let name = self.sources.slice(span);
            if !name.starts_with('_') {
                let problem = if usage.mentions == 0 { "is never used" } else { "is assigned but never read" };
                let warning = Diagnostic::new(Code::UnusedVariable, span, format!("`{name}` {problem}"));
                self.report(warning.help(format!("remove it, or call it `_{name}` if that is meant")));
            }
        }
    }
}
