//! What a lint is given, and the questions that several ask of it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Callees;
use crate::diagnostic::Diagnostic;
use crate::operator::{Arithmetic, Comparison, Logical};
use crate::source::{Sources, Span, Syntax};
use crate::typed::*;

/// How far a lint looks into one expression. The limit keeps the time linear.
pub const DEEPEST: usize = 8;

/// A finished body, and what a lint may know beside it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub sources: &'a Sources,
    pub program: &'a Program,
    pub body: &'a Body,
    pub written: &'a Written,
    pub callees: &'a Callees,
    /// `None` for top-level code.
    pub function: Option<FunctionId>,
    pub syntax: Syntax,
    /// Whether some of the body is missing through an error.
    pub is_damaged: bool,
    /// Whether it is part of the prelude or the library.
    pub is_built_in: bool,
    /// Whether it is an instance of a generic, where what is odd for one type may be needed for another.
    pub is_generic: bool,
    /// The variables that an inner body names, by where they are declared.
    pub named_from_inside: &'a FxHashSet<Span>,
}

/// What the source says and the typed body does not.
#[derive(Default)]
pub struct Written {
    /// The operation that each worked-out constant stands for, in order.
    pub folded: Vec<(ExprId, ExprKind)>,
    /// The declarations that would be assignments without their type, by where the name is.
    pub hiding: FxHashMap<Span, Hiding>,
}

#[derive(Clone, Copy)]
pub struct Hiding {
    pub specifiers: Span,
    /// The outer variable of the same name.
    pub hidden: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    Local(LocalId),
    Global(GlobalId),
}

/// A comparison, with its operands as they were before any conversion.
#[derive(Clone, Copy)]
pub struct Relation {
    pub left: ExprId,
    pub op: Comparison,
    pub right: ExprId,
    pub expr: ExprId,
}

impl Relation {
    pub fn both_ways(self) -> [Self; 2] {
        [self, Self { left: self.right, op: self.op.mirrored(), right: self.left, ..self }]
    }
}

impl<'a> Subject<'a> {
    pub fn text(self, expr: ExprId) -> &'a str {
        self.sources.slice(self.body[expr].span)
    }

    /// What an expression does, even if its value has been worked out.
    pub fn operation(self, expr: ExprId) -> &'a ExprKind {
        let (kind, folded) = (&self.body[expr].kind, &self.written.folded);
        let ExprKind::Constant(_) = kind else { return kind };
        folded.binary_search_by_key(&expr, |&(constant, _)| constant).map_or(kind, |at| &folded[at].1)
    }

    /// An expression without the conversions that the checker added. Unlike a cast, one has its operand's span.
    pub fn unconverted(self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Convert(inner) = *self.operation(expr)
            && self.body[inner].span == self.body[expr].span
        {
            expr = inner;
        }
        expr
    }

    pub fn variable(self, expr: ExprId) -> Option<Variable> {
        match self.body[self.unconverted(expr)].kind {
            ExprKind::Local(local) => Some(Variable::Local(local)),
            ExprKind::Global(global) => Some(Variable::Global(global)),
            _ => None,
        }
    }

    /// Where a variable's name is declared.
    pub fn declaration(self, variable: Variable) -> Span {
        match variable {
            Variable::Local(local) => self.body[local].span,
            Variable::Global(global) => self.program[global].span,
        }
    }

    pub fn name(self, variable: Variable) -> &'a str {
        self.sources.slice(self.declaration(variable))
    }

    /// The value of a constant of any number type, perhaps rounded.
    pub fn number(self, expr: ExprId) -> Option<f64> {
        match self.body.constant(expr)? {
            Constant::Floating(value) => Some(value),
            _ => self.body.integer(expr).map(|value| value as f64),
        }
    }

    /// A test as a comparison. `!(a < b)` is `a >= b`.
    pub fn relation(self, test: ExprId) -> Option<Relation> {
        let (expr, is_negated) = match self.body[test].kind {
            ExprKind::Unary(UnaryOp::Not, inner) => (inner, true),
            _ => (test, false),
        };
        let ExprKind::Compare(op, left, right) = self.body[expr].kind else { return None };
        let op = if is_negated { op.negated() } else { op };
        Some(Relation { left: self.unconverted(left), op, right: self.unconverted(right), expr })
    }

    /// The last few operands of a chain of `&&` or of `||`, from the right.
    pub fn chain(self, op: Logical, test: ExprId) -> impl Iterator<Item = ExprId> {
        let mut rest = Some(test);
        let operands = std::iter::from_fn(move || {
            let next = rest.take()?;
            match self.body[next].kind {
                ExprKind::Logical(own, left, right) if own == op => {
                    rest = Some(left);
                    Some(right)
                }
                _ => Some(next),
            }
        });
        operands.take(DEEPEST)
    }

    /// The operator and the other operand of `x op= y`, `x = x op y` or `x++`.
    pub fn update(self, expr: ExprId) -> Option<(Arithmetic, ExprId)> {
        match self.body[expr].kind {
            ExprKind::Update(Update { op, value, .. }) => Some((op, value)),
            ExprKind::Assign(place, value) => match self.body[self.unconverted(value)].kind {
                ExprKind::Arithmetic(op, left, right) if self.is_same(place, left) => Some((op, right)),
                ExprKind::Arithmetic(op @ (Arithmetic::Add | Arithmetic::Multiply), left, right) => {
                    self.is_same(place, right).then_some((op, left))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether two expressions have no effect, and are written alike.
    pub fn is_same(self, first: ExprId, second: ExprId) -> bool {
        self.is_same_within(first, second, DEEPEST)
    }

    fn is_same_within(self, first: ExprId, second: ExprId, depth: usize) -> bool {
        use ExprKind::*;
        let same = |first, second| depth > 0 && self.is_same_within(first, second, depth - 1);
        let (first, second) = (&self.body[self.unconverted(first)], &self.body[self.unconverted(second)]);
        match (&first.kind, &second.kind) {
            _ if first.ty != second.ty => false,
            (Constant(a), Constant(b)) => a == b,
            (Local(a), Local(b)) => a == b,
            (Global(a), Global(b)) => a == b,
            (&Field(a, field), &Field(b, other)) => field == other && same(a, b),
            (&Length(a), &Length(b)) | (&Convert(a), &Convert(b)) => same(a, b),
            (&Index(a, i), &Index(b, j)) | (&Lookup(a, i), &Lookup(b, j)) => same(a, b) && same(i, j),
            (&Arithmetic(op, a, i), &Arithmetic(other, b, j)) => op == other && same(a, b) && same(i, j),
            (Call(callee, these), Call(other, those)) if callee == other => {
                self.callees.is_pure(self.program, *callee) && these.iter().zip(those).all(|(&a, &b)| same(a, b))
            }
            _ => false,
        }
    }

    /// An expression and all that is in it.
    pub fn parts(self, whole: ExprId) -> impl Iterator<Item = ExprId> {
        let mut waiting = vec![whole];
        std::iter::from_fn(move || {
            let next = waiting.pop()?;
            self.body[next].kind.for_each_operand(|operand| waiting.push(operand));
            Some(next)
        })
    }

    /// The keyword that a statement starts with.
    pub fn first_word(self, span: Span) -> Span {
        let length = self.sources.slice(span).bytes().take_while(u8::is_ascii_alphabetic).count();
        Span::new(span.start, span.start + length as u32)
    }

    /// Advises dropping the type of a declaration that hides a variable, or gives the warning back.
    pub fn advise_assignment(self, warning: Diagnostic, name: Span) -> Result<Diagnostic, Box<Diagnostic>> {
        let Some(&Hiding { specifiers, hidden }) = self.written.hiding.get(&name) else { return Err(warning.into()) };
        let advice =
            format!("to set the outer `{}`, drop `{}`", self.sources.slice(name), self.sources.slice(specifiers));
        Ok(warning.also(hidden, "it hides this variable").suggest(advice, specifiers.to(name.before()), ""))
    }
}
