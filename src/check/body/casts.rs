//! Casts, also those that parse as something else because they name an alias or an enum.

use super::BodyChecker;
use super::handles::handle_advice;
use crate::check::scopes::Resolution;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Syntax};
use crate::syntax::ast::{self, Fixity};
use crate::typed::*;

impl BodyChecker<'_> {
    pub(super) fn check_cast(&mut self, written_type: ast::VariableId, written: ast::ExprId, span: Span) -> ExprId {
        let target = &self.ast[written_type];
        let to = if target.dimensions.is_empty() {
            self.check_base_type(target.specifiers)
        } else {
            self.check_variable_type(target).0
        };
        let value = self.check_operand(written);
        self.cast(value, to, span)
    }

    fn cast(&mut self, mut value: ExprId, to: Type, span: Span) -> ExprId {
        if to == Type::BOOL && self.type_of(value).is_handle() {
            value = self.handle_truth(value);
        }
        value = self.as_handle(value, to).unwrap_or(value);
        let from = self.type_of(value);
        match to {
            _ if from == Type::Error || to == Type::Error => self.invalid(span),
            Type::Void => self.add(ExprKind::Convert(value), to, span),
            // A `FILE *` is held in a `long`, and only built-in code may cast between the two.
            _ if matches!((from, to), (Type::FILE, Type::LONG) | (Type::LONG, Type::FILE)) && self.is_built_in() => {
                self.add(ExprKind::Convert(value), to, span)
            }
            Type::Handle(_) if from == to => self.not_a_place(value),
            _ if from.number().is_some() && to.number().is_some() => {
                let outcome = self.body.constant(value).zip(from.number()).zip(to.number());
                let outcome = outcome.map(|((constant, from), to)| constant.convert(from, to));
                self.fold(outcome, ExprKind::Convert(value), to, span)
            }
            _ => {
                let message = format!("cannot cast `{}` to `{}`", self.cx.type_name(from), self.cx.type_name(to));
                let has_handle = from.is_handle() || to.is_handle();
                let help = if has_handle { handle_advice(from, to) } else { "casts are between numbers" };
                self.refuse(Diagnostic::new(Code::TypeMismatch, span, message).help(help))
            }
        }
    }

    /// `(T)(a)[i]` parses as an element of a call of `T`, and means `(T)((a)[i])`. `None` if this is no such thing.
    pub(super) fn check_cast_read_as_call(&mut self, written: ast::ExprId) -> Option<ExprId> {
        let (ast, span) = (self.ast, self.ast[written].span);
        postfix_operand(ast, written)?;
        // The operators of a chain start at one place, and only the outermost looks down it.
        if self.ungrouped_chain == Some(span.start) || self.cx.syntax() != Syntax::Toy {
            return None;
        }
        self.ungrouped_chain = Some(span.start);
        let chain = || std::iter::successors(Some(written), |&it| postfix_operand(ast, it));
        let ast::ExprKind::Parenthesized(mut operand) = ast[chain().last()?].kind else { return None };
        let mut outer: Vec<_> = chain().collect();
        let mut done = outer.pop()?;
        let (mut types, mut before) = (Vec::new(), &[][..]);
        while let Some(&next) = outer.last()
            && let ast::ExprKind::Call(_, arguments) = &ast[next].kind
            && let ([], Some((&last, others))) = (before, arguments.split_last())
            && let Some(ty) = self.cast_type(operand)
        {
            types.push(ty);
            (operand, before, done) = (last, others, outer.pop()?);
        }
        if types.is_empty() {
            return None;
        }
        let effects: Vec<_> = before.iter().map(|&it| self.check_effect(it)).collect();
        let mut value = match outer.last().map(|&next| (next, &ast[next])) {
            Some((next, ast::Expr { kind: ast::ExprKind::Call(_, arguments), span })) => {
                done = next;
                self.check_call(operand, arguments, None, *span)
            }
            _ => self.check_expr(operand),
        };
        for effect in effects.into_iter().rev() {
            value = self.add(ExprKind::Comma(effect, value), self.type_of(value), span);
        }
        self.peeked.push((done, value));
        self.ungrouped_chain = Some(span.start);
        let value = self.check_value(written);
        Some(types.into_iter().rev().fold(value, |value, ty| self.cast(value, ty, span)))
    }

    /// The type that a name stands for, unless it is a struct, whose `(Point)(1, 2)` is a constructor.
    fn cast_type(&mut self, written: ast::ExprId) -> Option<Type> {
        let ast::Expr { kind: ast::ExprKind::Name(symbol), span } = self.ast[written] else { return None };
        match self.cx.lookup(ast::Name { symbol, span })?.0 {
            Resolution::Type(ty) if !matches!(ty, Type::Struct(_)) => Some(ty),
            _ => None,
        }
    }
}

/// What a call, an index, a field or a `++` after its operand applies to.
fn postfix_operand(ast: &ast::Ast, written: ast::ExprId) -> Option<ast::ExprId> {
    use ast::ExprKind::*;
    match ast[written].kind {
        Call(inner, _) | Index(inner, _) | Field(inner, _) | Slice { array: inner, .. } => Some(inner),
        Increment(_, Fixity::Postfix, inner) => Some(inner),
        _ => None,
    }
}
