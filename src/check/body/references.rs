//! Local references, and `auto`.

use super::BodyChecker;
use crate::check::scopes::{Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{self, Name, TypeName};
use crate::typed::*;

impl BodyChecker<'_> {
    /// `auto` is no keyword, so a program may have a type of that name.
    pub(super) fn is_auto(&mut self, variable: &ast::Variable) -> bool {
        let TypeName::Named(None, name) = variable.specifiers.ty else { return false };
        self.cx.text(name.symbol) == "auto" && !matches!(self.cx.lookup(name), Some((Resolution::Type(_), _)))
    }

    /// The type of an `auto` variable that is no reference.
    pub(super) fn deduce_type(&mut self, variable: &ast::Variable) -> Type {
        let Some(written) = variable.initializer.filter(|_| variable.dimensions.is_empty()) else {
            let message = if variable.dimensions.is_empty() {
                "`auto` needs a value to take its type from"
            } else {
                "an array cannot be `auto`"
            };
            self.cx.report(Diagnostic::new(Code::BadDeclaration, variable.span, message).help("write the type"));
            return Type::Error;
        };
        match self.peek(written) {
            Type::BOOL | Type::CHAR if self.is_int_in_c(written) => Type::INT,
            ty => self.require_copyable(ty, variable, self.ast[written].span),
        }
    }

    /// Refuses a type that an `auto` variable cannot take.
    pub(super) fn require_copyable(&mut self, ty: Type, variable: &ast::Variable, value: Span) -> Type {
        let error = match ty {
            Type::Void => Diagnostic::new(Code::TypeMismatch, value, "this gives no value"),
            Type::Array(_) => Diagnostic::new(Code::ArrayMisuse, value, "an array is never copied whole")
                .help("a `list` can take a copy of its elements")
                .suggest("to refer to it, write `auto&`", variable.specifiers.span.after(), "&"),
            _ => return ty,
        };
        self.cx.report(error);
        Type::Error
    }

    pub(super) fn check_local_reference(
        &mut self,
        variable: &ast::Variable,
        name: Name,
        code: &mut Vec<StmtId>,
    ) -> Resolution {
        let declared = (!self.is_auto(variable)).then(|| self.check_element_type(variable));
        let (place, is_const) = match variable.initializer {
            Some(written) if variable.dimensions.is_empty() => {
                let is_const = self.cx.is_const(variable.specifiers);
                self.check_referent(written, declared, is_const)
            }
            _ => {
                let (message, help) = match variable.dimensions[..] {
                    [] => ("a reference is bound where it is declared", "write `= place` after its name"),
                    _ => ("there are no arrays of references", "`auto& row = grid[i]` refers to an array"),
                };
                (self.refuse(Diagnostic::new(Code::BadDeclaration, variable.span, message).help(help)), false)
            }
        };
        let local = self.add_reference(name.span, self.type_of(place), is_const);
        let resolution =
            self.resolution_from(local, variable.initializer.map_or(name.span, |it| self.ast[it].span).end);
        self.bind(Namespace::Value, name, resolution);
        code.push(self.add_stmt(StmtKind::Declare(local, Some(place)), variable.span));
        resolution
    }

    /// What a reference is bound to, and whether the reference is read-only, as `auto&` is for what cannot be changed.
    fn check_referent(&mut self, written: ast::ExprId, declared: Option<Type>, is_const: bool) -> (ExprId, bool) {
        let span = self.ast[written].span;
        let place = match declared {
            Some(ty) => self.check_expected(written, ty),
            None => self.check_expr(written),
        };
        let ty = declared.unwrap_or(self.type_of(place));
        let is_const = is_const || (declared.is_none() && self.read_only(place).is_some());
        let bound = match ty {
            Type::Void => Err(Diagnostic::new(Code::TypeMismatch, span, "this gives no value").into()),
            _ if ty.is_array() && ![ty, Type::Error].contains(&self.type_of(place)) => {
                Err(self.wrong_argument(self.type_of(place), ty, span).into())
            }
            _ if ty.is_array() && is_const => Ok(place),
            _ if ty.is_array() => self.take_for_writing(place, span),
            _ => self.pass(place, FunctionParameter { ty, is_reference: true, is_const }, span),
        };
        (bound.unwrap_or_else(|error| self.refuse(*error)), is_const)
    }

    pub(super) fn add_reference(&mut self, span: Span, ty: Type, is_const: bool) -> LocalId {
        self.add_local(Local { span, ty, is_const, is_reference: true, is_captured: false, changes: Changes::Never })
    }
}

pub fn misplaced_reference(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadDeclaration, span, "only a parameter or a local variable can be a reference")
        .help("that way none can outlive its variable; use the variable itself, or an index")
}
