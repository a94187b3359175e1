//! Handles: their types, `NULL`, and the few things that can be done with one.

use super::BodyChecker;
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::Comparison;
use crate::source::Span;
use crate::syntax::ast::{self, Name};
use crate::syntax::toy::pointers;
use crate::syntax::toy::refusal::no_pointers;
use crate::typed::*;

impl BodyChecker<'_> {
    pub(super) fn handle_type(&mut self, &ast::Pointer { pointee, star }: &ast::Pointer) -> Type {
        if let Some(pointee) = self.cx.opaque_struct(pointee.ty) {
            return Type::Handle(pointee);
        }
        match self.name_type(pointee.ty) {
            Type::Void => return Type::ANY_HANDLE,
            Type::Error => {}
            _ if self.cx.diagnostics.is_full() => {}
            ty @ Type::Struct(id) if self.cx.is_being_defined(id) => {
                let name = self.cx.type_name(ty);
                let help = format!("a struct can hold a `list<{name}>` of its own kind, or an `int` index into a list");
                self.cx.report(no_pointers(star).help(help));
            }
            _ => self.cx.report(pointers::pointer_type(self.cx.sources.file_of(star), pointee.span, star)),
        }
        Type::Error
    }

    /// Reports a struct with no definition that is used without a `*`.
    pub(super) fn refuse_opaque(&mut self, name: Name, pointee: Pointee) {
        let message = format!("`{}` is declared but never defined", self.cx.program.types.pointee_name(pointee));
        let help = format!("it can be used only through a handle, `{} *`", self.cx.text(name.symbol));
        self.cx.report(Diagnostic::new(Code::BadDeclaration, name.span, message).help(help));
    }

    /// Whether a value is `NULL`, which suits every handle.
    pub(super) fn is_null(&self, value: ExprId) -> bool {
        self.type_of(value) == Type::ANY_HANDLE && self.body.constant(value).is_some()
    }

    /// A value as some handle, if it is one that converts. As in C, a constant 0 stands for `NULL`.
    pub(super) fn as_handle(&mut self, value: ExprId, to: Type) -> Option<ExprId> {
        let Expr { ty: from, span, .. } = self.body[value];
        let is_zero = matches!(from, Type::INT | Type::LONG) && self.body.integer(value) == Some(0);
        if !to.is_handle() {
            None
        } else if from == to {
            Some(value)
        } else if is_zero || self.is_null(value) {
            Some(self.zero(to, span))
        } else if handle_converts(from, to) {
            Some(self.fold(self.body.constant(value).map(Ok), ExprKind::Convert(value), to, span))
        } else {
            None
        }
    }

    /// Gives two values one type of handle. As in C, `void *` wins, unless it is only `NULL`'s type.
    pub(super) fn balance_handles(&mut self, left: ExprId, right: ExprId) -> Option<(ExprId, ExprId)> {
        let (first, second) = (self.type_of(left), self.type_of(right));
        let is_second_nearer =
            second.is_handle() && (self.is_null(left) || (second == Type::ANY_HANDLE && !self.is_null(right)));
        let ty = if is_second_nearer || !first.is_handle() { second } else { first };
        Some((self.as_handle(left, ty)?, self.as_handle(right, ty)?))
    }

    pub(super) fn compare_handles(&mut self, op: Comparison, left: ExprId, right: ExprId, span: Span) -> ExprId {
        if !matches!(op, Comparison::Equal | Comparison::NotEqual) {
            let error = Diagnostic::new(Code::BadOperand, span, "handles have no order");
            return self.refuse(error.help("they are compared only with `==` and `!=`"));
        }
        let constants = self.body.constant(left).zip(self.body.constant(right));
        let outcome =
            constants.map(|(left, right)| Ok(Constant::Integer(left.compare(op, right, Number::Long).into())));
        self.fold(outcome, ExprKind::Compare(op, left, right), Type::BOOL, span)
    }

    /// Whether a handle is not `NULL`.
    pub(super) fn handle_truth(&mut self, handle: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.body[handle];
        let null = self.zero(ty, span);
        self.compare_handles(Comparison::NotEqual, handle, null, span)
    }

    /// What `printf(handle)` prints.
    pub(super) fn handle_text(&mut self, handle: ExprId, span: Span) -> ExprId {
        let test = self.handle_truth(handle);
        let (then, otherwise) = (self.string(b"<handle>", span), self.string(b"NULL", span));
        self.add(ExprKind::Conditional { test, then, otherwise }, Type::String, span)
    }
}

/// Any handle but a file converts to and from `void *`.
pub fn handle_converts(from: Type, to: Type) -> bool {
    use Pointee::*;
    matches!((from, to), (Type::Handle(Void), Type::Handle(Struct(_))) | (Type::Handle(Struct(_)), Type::Handle(Void)))
}

/// What to say when one type is found for another, and either is a handle.
pub fn handle_advice(found: Type, wanted: Type) -> &'static str {
    match (found, wanted) {
        (Type::FILE, Type::Handle(_)) | (Type::Handle(_), Type::FILE) => {
            "a `FILE *` is checked, so it converts to and from no other handle"
        }
        (Type::Handle(_), Type::Handle(_)) => "handles of different structs do not mix",
        (Type::Handle(_), _) => {
            "a handle is no number or text, and nothing can be read through it; for memory, use a `list` or an array"
        }
        _ => "a handle is `NULL`, or comes from a C function",
    }
}
