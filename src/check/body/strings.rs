//! Joining and comparing text.

use super::BodyChecker;
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::Comparison;
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast;
use crate::typed::*;

/// An operand, as it was written and as it was checked.
pub type Operand = (ast::ExprId, ExprId);

impl BodyChecker<'_> {
    /// `left + right`, where one is text. In C a literal or an array plus a number is a pointer, so that stays an error.
    pub(super) fn concatenate(&mut self, left: Operand, right: Operand, span: Span) -> ExprId {
        let (Some(first), Some(second)) = (self.joinable(left), self.joinable(right)) else {
            return self.bad_operands("+", &[left.1, right.1], span);
        };
        for (character, (written, text)) in [(first, right), (second, left)] {
            let is_literal = self.is_choice_of(written, |kind| matches!(kind, ast::ExprKind::String(_)));
            if self.type_of(character) == Type::CHAR && (is_literal || self.type_of(text) != Type::String) {
                let what = if is_literal { "a string literal" } else { "a `char` array" };
                let error = Diagnostic::new(Code::BadOperand, span, format!("`+` does not take {what} and a `char`"));
                let help = "put the text in a `string` variable first, or use `format(\"%s%c\", ..)`";
                return self.refuse(error.label("in C this moves a pointer").help(help));
            }
        }
        self.add(ExprKind::Concat(first, second), Type::String, span)
    }

    /// `place += value`, on a string.
    pub(super) fn append(&mut self, place: ExprId, value: Operand, span: Span) -> ExprId {
        match self.joinable(value) {
            Some(value) => self.add(ExprKind::Append(place, value), Type::String, span),
            None => self.bad_operands("+", &[place, value.1], span),
        }
    }

    /// An operand as a string, a `char` array or a `char`.
    fn joinable(&mut self, (written, value): Operand) -> Option<ExprId> {
        match self.type_of(value) {
            Type::CHAR => Some(value),
            Type::INT if self.is_choice_of(written, |kind| matches!(kind, ast::ExprKind::Character(_))) => {
                Some(self.convert(value, Type::CHAR))
            }
            ty => self.is_text(ty).then(|| self.list_as_array(value)),
        }
    }

    /// Whether an expression is some kind of literal, or a `?:` of such.
    pub(super) fn is_choice_of(&self, written: ast::ExprId, is_literal: fn(&ast::ExprKind) -> bool) -> bool {
        match self.ast[self.ast.unparenthesized(written)].kind {
            ast::ExprKind::Conditional { then, otherwise, .. } => {
                with_room(|| self.is_choice_of(then, is_literal) && self.is_choice_of(otherwise, is_literal))
            }
            ref kind => is_literal(kind),
        }
    }

    /// `s = s + x + y` is `s += x + y`, which takes time only in what is added. Gives the `x + y`, if this is such an
    /// assignment. `first` is how many expressions there were before the value.
    pub(super) fn appended_part(&mut self, place: ExprId, value: ExprId, first: usize) -> Option<ExprId> {
        let ExprKind::Concat(mut start, mut added) = self.body[value].kind else { return None };
        let (mut innermost, mut around) = (value, None);
        while let ExprKind::Concat(left, right) = self.body[start].kind {
            (around, innermost) = (Some(innermost), start);
            (start, added) = (left, right);
        }
        let program = &*self.cx.program;
        let is_pure = self.body.exprs_since(first).all(|expr| {
            !matches!(self.body[expr].kind, ExprKind::Call(..) | ExprKind::CallParameter(..))
                && program.written_places(&self.body, expr).next().is_none()
        });
        // Otherwise an index could change, or an array before it is copied.
        let keeps_meaning =
            is_pure || (!self.has_index(place) && (around.is_none() || !self.type_of(added).is_array()));
        if !keeps_meaning || !self.body.is_same_place(place, start, true) {
            return None;
        }
        let Some(around) = around else { return Some(added) };
        if let ExprKind::Concat(left, _) = &mut self.body[around].kind {
            *left = added;
        }
        Some(value)
    }

    fn has_index(&self, place: ExprId) -> bool {
        let mut path = std::iter::successors(Some(place), |&part| self.body.whole(part));
        path.any(|part| matches!(self.body[part].kind, ExprKind::Index(..)))
    }

    /// A string against other text is `strcmp(a, b) < 0`.
    pub(super) fn compare_text(&mut self, op: Comparison, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let types = [left, right].map(|operand| self.type_of(operand));
        if !types.contains(&Type::String) || !types.iter().all(|&ty| self.is_text(ty)) {
            return self.bad_operands(op.text(), &[left, right], span);
        }
        let operands = [left, right].into_iter().filter_map(|operand| self.characters(operand)).collect();
        let order = self.add(ExprKind::Call(self.cx.program.runtime["strcmp"], operands), Type::INT, span);
        let zero = self.zero(Type::INT, span);
        self.compare(op, order, zero, span)
    }
}
