//! Checking one body: the code of a function, a signature, an initialiser or a file's top level.
//!
//! Each gets a `BodyChecker` of its own. A body that needs an item asks its `Context`, which may check
//! other bodies before it answers, so any body can be checked on demand.

mod arguments;
mod builtins;
mod callbacks;
mod calls;
mod casts;
mod constants;
mod containers;
mod conversions;
mod expressions;
mod flow;
mod for_each;
mod format;
mod functions;
mod handles;
mod hints;
mod inference;
mod initializers;
mod kaleidoscope;
mod library_calls;
mod linting;
mod names;
mod nearest;
mod operators;
mod overrides;
mod places;
mod references;
mod scan;
mod statements;
mod strings;
mod top_level;
mod types;
mod variables;

use la_arena::{ArenaMap, IdxRange};
use rustc_hash::FxHashMap;
pub use top_level::{imported_code, second_start};
pub use variables::Initialization;

use super::{Context, lints};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, Ast};
use crate::syntax::{MAX_NESTING, too_deep};
use crate::typed::*;

/// What a body is the code of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    TopLevel,
    /// The lengths and defaults in a list of parameters.
    Signature,
    /// An enumerator's value, or the lengths of a field or a C variable. Only the result is kept.
    Constant,
    Function(FunctionId),
    /// Code that the checker writes itself.
    Generated,
}

/// When the expression being checked is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evaluation {
    AtRunTime,
    /// A constant is required, so a fault is an error.
    Now,
    /// As in `sizeof`, or after `0 &&`.
    Never,
}

pub struct BodyChecker<'a> {
    pub cx: Context<'a>,
    ast: &'a Ast,
    owner: Owner,
    body: Body,
    written: lints::Written,
    /// How many places in the code so far change each variable.
    writes: ArenaMap<LocalId, u32>,
    /// The local that stands for each captured variable, by where that is declared.
    captured: FxHashMap<Span, LocalId>,
    /// Expressions that were checked early, to learn their types, and have yet to be used.
    peeked: Vec<(ast::ExprId, ExprId)>,
    /// Where the latest chain of calls, indexes and fields starts that was searched for a cast.
    ungrouped_chain: Option<u32>,
    /// How many loops, and how many `switch`es, are around the code being checked.
    loops: usize,
    switches: usize,
    evaluation: Evaluation,
    /// Nesting without brackets, as in `- - -x`. The lexers limit brackets.
    depth: usize,
    /// Whether the limit on nesting has been reported.
    is_too_deep: bool,
    /// Whether some of the body is missing through an error, so that warnings about the whole would be guesses.
    is_damaged: bool,
}

impl<'a> BodyChecker<'a> {
    pub fn new(outer: &'a mut Context, owner: Owner) -> Self {
        let cx = Context { level: outer.level + 1, ..outer.in_file(outer.file) };
        Self {
            ast: cx.ast,
            cx,
            owner,
            body: Body::default(),
            written: lints::Written::default(),
            writes: ArenaMap::default(),
            captured: FxHashMap::default(),
            peeked: Vec::new(),
            ungrouped_chain: None,
            loops: 0,
            switches: 0,
            evaluation: Evaluation::AtRunTime,
            depth: 0,
            is_too_deep: false,
            is_damaged: false,
        }
    }

    fn add(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.body.exprs.alloc(Expr { kind, ty, span })
    }

    fn add_stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.body.stmts.alloc(Stmt { kind, span })
    }

    fn type_of(&self, expr: ExprId) -> Type {
        self.body[expr].ty
    }

    fn evaluated<T>(&mut self, evaluation: Evaluation, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.evaluation, evaluation);
        let result = check(self);
        self.evaluation = outer;
        result
    }

    /// Reports an error, and gives an expression to stand in.
    fn refuse(&mut self, diagnostic: Diagnostic) -> ExprId {
        let span = diagnostic.span();
        self.cx.report(diagnostic);
        self.invalid(span)
    }

    /// An expression to stand in for one whose error is already reported.
    fn invalid(&mut self, span: Span) -> ExprId {
        self.is_damaged = true;
        self.add(ExprKind::Error, Type::Error, span)
    }

    fn add_local(&mut self, local: Local) -> LocalId {
        let id = self.body.locals.alloc(local);
        self.writes.insert(id, 0);
        id
    }

    fn add_variable(&mut self, span: Span, ty: Type, is_const: bool) -> LocalId {
        self.add_local(Local { span, ty, is_const, is_reference: false, is_captured: false, changes: Changes::Never })
    }

    /// Blanks expressions that are never evaluated, so that no later stage finds a call or a global in them.
    /// The variables stay, since naming one counts as using it.
    fn discard(&mut self, exprs: IdxRange<Expr>) {
        for expr in exprs {
            let Expr { kind, ty, .. } = &mut self.body[expr];
            if !matches!(kind, ExprKind::Local(_) | ExprKind::Constant(_)) {
                (*kind, *ty) = (ExprKind::Constant(Constant::Integer(0)), Type::INT);
            }
        }
    }

    /// Checks something one level deeper, or reports the limit and gives `None`.
    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_NESTING {
            if !self.is_too_deep {
                self.is_too_deep = true;
                self.refuse(too_deep(span));
            }
            return None;
        }
        self.depth += 1;
        let result = with_room(|| check(self));
        self.depth -= 1;
        Some(result)
    }
}
