//! Getting a value of the type that its use needs.

use super::BodyChecker;
use super::handles::handle_advice;
use super::places::slice_as_value;
use crate::check::lints;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Syntax};
use crate::stack::with_room;
use crate::syntax::ast;
use crate::typed::*;

impl BodyChecker<'_> {
    /// Converts a number to another number type. Anything with an error stays as it is.
    pub(super) fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        let Expr { ty: from, span, .. } = self.body[value];
        let (Some(source), Some(target)) = (from.number(), to.number()) else { return value };
        if from == to {
            return value;
        }
        let outcome = self.body.constant(value).map(|constant| constant.convert(source, target));
        self.fold(outcome, ExprKind::Convert(value), to, span)
    }

    /// Converts as assignment does, or reports that it cannot.
    pub(super) fn coerce(&mut self, value: ExprId, to: Type, span: Span) -> ExprId {
        self.try_coerce(value, to, span).unwrap_or_else(|mismatch| self.refuse(*mismatch))
    }

    pub(super) fn try_coerce(&mut self, value: ExprId, to: Type, span: Span) -> Result<ExprId, Box<Diagnostic>> {
        let from = self.type_of(value);
        match (from.number(), to.number()) {
            _ if from == to && !to.is_array() => Ok(value),
            (Some(_), Some(target)) => {
                self.warn_if_fraction_is_dropped(value, target, span);
                self.warn_if_constant_is_cut(value, target, span);
                Ok(self.convert(value, to))
            }
            _ if from == Type::Error || to == Type::Error => Ok(self.invalid(span)),
            _ if from.is_handle() && to == Type::BOOL => Ok(self.handle_truth(value)),
            _ => self.as_handle(value, to).or_else(|| self.copy_as(value, to)).ok_or_else(|| {
                match self.body[value].kind {
                    ExprKind::Slice { .. } if from.is_array() && !matches!(to, Type::List(_)) => {
                        slice_as_value(span).into()
                    }
                    _ => self.mismatch(from, to, span).into(),
                }
            }),
        }
    }

    /// Whether a value that is no number is copied into another type: text into a string, or elements into a list.
    pub(super) fn is_copied_as(&self, from: Type, to: Type) -> bool {
        let element = self.cx.program.types.element(from);
        matches!(to, Type::String | Type::List(_)) && element == self.cx.program.types.element(to)
    }

    fn copy_as(&mut self, value: ExprId, to: Type) -> Option<ExprId> {
        if !self.is_copied_as(self.type_of(value), to) {
            return None;
        }
        let value = self.list_as_array(value);
        Some(self.add(ExprKind::Convert(value), to, self.body[value].span))
    }

    /// A list as an array, with no copy. Anything else stays as it is.
    pub(super) fn list_as_array(&mut self, value: ExprId) -> ExprId {
        let Expr { ty: Type::List(id), span, .. } = self.body[value] else { return value };
        let ty = self.cx.program.types.array(self.cx.program.types[id].element, None);
        self.add(ExprKind::Convert(value), ty, span)
    }

    pub(super) fn mismatch(&self, found: Type, wanted: Type, span: Span) -> Diagnostic {
        let (found_name, wanted_name) = (self.cx.type_name(found), self.cx.type_name(wanted));
        let error =
            Diagnostic::new(Code::TypeMismatch, span, format!("expected `{wanted_name}`, found `{found_name}`"));
        match (found, wanted) {
            _ if found_name == wanted_name => super::hints::namesakes(error, &self.cx.program.types, found, wanted),
            (Type::Void, _) => error.label("this gives no value"),
            (Type::Handle(_), _) | (_, Type::Handle(_)) => error.help(handle_advice(found, wanted)),
            (Type::String, Type::CHAR) => error.help("a character is written in single quotes, as in 'a'"),
            (Type::String, Type::Number(_)) => error.help("`atoi`, `atol` and `atof` read a number from text"),
            (Type::Number(_), Type::String) => error.help("`format` makes a string of a number or a character"),
            (_, Type::List(id)) if found == self.cx.program.types[id].element || found.number().is_some() => {
                error.help("a list is written in braces, which are never left out")
            }
            (Type::List(_) | Type::Array(_), Type::List(_)) => {
                error.help("the elements are not converted: push them one by one")
            }
            _ => error,
        }
    }

    pub(super) fn warn_if_fraction_is_dropped(&mut self, value: ExprId, to: Number, span: Span) {
        if let Some(warning) = lints::dropped_fraction(self.cx.program, &self.body[value], to, span) {
            self.cx.report(warning);
        }
    }

    /// A value that must be an integer. `what` names its use.
    pub(super) fn check_integer(&mut self, written: ast::ExprId, what: &str) -> ExprId {
        let value = self.check_value(written);
        match self.type_of(value) {
            ty if ty == Type::Error || ty.integer().is_some() => value,
            ty => {
                let error =
                    Diagnostic::new(Code::TypeMismatch, self.ast[written].span, format!("{what} must be an integer"));
                self.refuse(error.label(format!("this is `{}`", self.cx.type_name(ty))))
            }
        }
    }

    /// The test of an `if`, a loop or `?:`.
    pub(super) fn check_condition(&mut self, written: ast::ExprId) -> ExprId {
        if let ast::ExprKind::Binary(operator @ ast::Operator { kind: ast::BinaryOp::Assign, .. }, ..) =
            self.ast[written].kind
            && self.cx.syntax() == Syntax::Toy
        {
            let span = operator.span(self.ast);
            let warning =
                Diagnostic::new(Code::AssignmentAsCondition, span, "this condition assigns, and does not compare");
            self.cx.report(warning.suggest("to compare, write `==`; to assign, add parentheses around it", span, "=="));
        }
        self.check_truth(written)
    }

    /// Whether a number is not zero, as a `bool`.
    pub(super) fn check_truth(&mut self, written: ast::ExprId) -> ExprId {
        let (value, span) = (self.check_value(written), self.ast[written].span);
        match self.type_of(value) {
            Type::Error | Type::BOOL => value,
            _ if self.cx.syntax() == Syntax::Kaleidoscope => self.kaleidoscope_truth(value, span),
            ty if ty.number().is_some() => self.convert(value, Type::BOOL),
            Type::Handle(_) => self.handle_truth(value),
            // As in C's `assert(n > 0 && "why")`.
            _ if matches!(self.ast[self.ast.unparenthesized(written)].kind, ast::ExprKind::String(_)) => {
                self.constant(Constant::Integer(1), Type::BOOL, span)
            }
            ty => {
                let message = format!("`{}` is neither true nor false", self.cx.type_name(ty));
                let error = Diagnostic::new(Code::TypeMismatch, span, message);
                self.refuse(match ty {
                    Type::String => error.help("to test for empty text, compare it with \"\""),
                    _ if self.cx.program.types.is_container(ty) => error.help("to test whether it is empty, use `len`"),
                    _ => error,
                })
            }
        }
    }

    /// Any text as a `char` array. A string's includes its final 0, and a slice of a string becomes a view of it.
    pub(super) fn characters(&mut self, value: ExprId) -> Option<ExprId> {
        let Expr { ty, span, .. } = self.body[value];
        if !self.is_text(ty) {
            return None;
        }
        if ty != Type::String {
            return Some(self.list_as_array(value));
        }
        let array = self.cx.program.types.array(Type::CHAR, None);
        let ExprKind::Slice { array: whole, from, to } = self.body[value].kind else {
            return Some(self.add(ExprKind::Convert(value), array, span));
        };
        let whole = with_room(|| self.characters(whole))?;
        self.body[value] = Expr { kind: ExprKind::Slice { array: whole, from, to }, ty: array, span };
        Some(value)
    }

    /// Whether it is a string, a `char` array or a `list<char>`.
    pub(super) fn is_text(&self, ty: Type) -> bool {
        self.cx.program.types.element(ty) == Some(Type::CHAR)
    }
}
