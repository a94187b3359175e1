//! `for (T x : collection)`.

use super::BodyChecker;
use super::statements::Position;
use crate::check::scopes::Namespace;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::*;

/// What one of a loop's variables visits.
#[derive(Clone, Copy)]
struct Items {
    collection: ExprId,
    /// Where the collection is written.
    span: Span,
    ty: Type,
    are_keys: bool,
}

impl BodyChecker<'_> {
    pub(super) fn check_for_each(
        &mut self,
        (first, second): (ast::VariableId, Option<ast::VariableId>),
        written: ast::ExprId,
        body: ast::StmtId,
        whole: Span,
    ) -> StmtKind {
        let (collection, span) = (self.check_value(written), self.ast[written].span);
        let (key, element) = self.item_types(self.type_of(collection), second, span);
        let items = |ty, are_keys| Items { collection, span, ty, are_keys };
        let first_expr = self.body.exprs.len();
        self.scoped(whole, |checker| {
            let mut code = Vec::new();
            let key = key.map(|ty| checker.check_loop_variable(first, items(ty, true), &mut code));
            let element = match if key.is_some() { second } else { Some(first) } {
                Some(variable) => checker.check_loop_variable(variable, items(element, false), &mut code),
                None => checker.add_reference(span, element, true),
            };
            checker.loops += 1;
            code.push(checker.check_nested_branch(body, Position::Inner));
            checker.loops -= 1;
            let body = checker.add_stmt(StmtKind::Block(code.into()), checker.ast[body].span);
            let (is_writable, exprs) = (!checker.body[element].is_const, checker.body.exprs_since(first_expr));
            StmtKind::ForEach(Box::new(ForEach { collection, key, element, is_writable, body, exprs }))
        })
    }

    /// The type of a collection's keys, if it has any, and of its elements.
    fn item_types(&mut self, ty: Type, second: Option<ast::VariableId>, span: Span) -> (Option<Type>, Type) {
        if let Some((key, value)) = self.cx.program.types.key_and_value(ty) {
            return (Some(key), value);
        }
        let error = match (self.cx.program.types.element(ty), second) {
            (Some(element), None) => return (None, element),
            (Some(_), Some(second)) => {
                Diagnostic::new(Code::BadOperand, self.ast[second].span, "only a map gives a `for` two variables")
                    .also(span, format!("this is `{}`", self.cx.type_name(ty)))
                    .help("for the index, count: `for (long i = 0; i < len(a); i++)`")
            }
            (None, _) => {
                Diagnostic::new(Code::BadOperand, span, format!("`for` cannot visit `{}`", self.cx.type_name(ty))).help(
                    "it visits an array, a list, a string or a map; to count, write `for (int i = 0; i < n; i++)`",
                )
            }
        };
        if ty != Type::Error {
            self.cx.report(error);
        }
        self.is_damaged = true;
        (second.map(|_| Type::Error), Type::Error)
    }

    /// Declares a variable, and gives the reference that the loop binds. A copy is made from that, in `code`.
    fn check_loop_variable(&mut self, id: ast::VariableId, items: Items, code: &mut Vec<StmtId>) -> LocalId {
        let variable = &self.ast[id];
        let (span, is_auto) = (variable.name.map_or(variable.span, |name| name.span), self.is_auto(variable));
        if variable.specifiers.storage.is_some() {
            self.cx.error(
                Code::BadDeclaration,
                variable.specifiers.span,
                "a loop's variable cannot be `static` or `extern`",
            );
        }
        let ty = match (is_auto, variable.is_reference) {
            (true, true) => items.ty,
            (true, false) => self.require_copyable(items.ty, variable, span),
            (false, _) => self.check_element_type(variable),
        };
        let is_read_only = items.are_keys || items.is_string(&self.body) || self.read_only(items.collection).is_some();
        let is_const = self.cx.is_const(variable.specifiers) || (is_auto && variable.is_reference && is_read_only);
        let is_writable = variable.is_reference && !is_const;
        if is_writable && let Err(error) = self.lend_for_writing(items, ty, variable.span) {
            self.refuse(*error);
        }
        let is_direct = is_writable || (variable.is_reference && ty == items.ty);
        let bound = self.add_reference(span, if is_direct { ty } else { items.ty }, !is_writable);
        let mut named = bound;
        if !is_direct {
            named = self.add_variable(span, ty, is_const);
            self.body[named].is_reference = variable.is_reference;
            let item = self.add(ExprKind::Local(bound), items.ty, span);
            let value = self
                .try_coerce(item, ty, variable.span)
                .unwrap_or_else(|error| self.refuse(with_advice(*error, items, variable)));
            code.push(self.add_stmt(StmtKind::Declare(named, Some(value)), variable.span));
        }
        if let Some(name) = variable.name {
            self.bind(Namespace::Value, name, self.resolution_of(named));
            self.cx.record_resolution(name.span, self.resolution_of(named), self.scope_from(name));
        }
        bound
    }

    fn lend_for_writing(&mut self, items: Items, ty: Type, variable: Span) -> Result<(), Box<Diagnostic>> {
        let not_writable =
            |message| Diagnostic::new(Code::NotWritable, variable, message).help("leave out the `&`, or add `const`");
        match items {
            _ if ty == Type::Error || items.ty == Type::Error => Ok(()),
            Items { are_keys: true, .. } => Err(not_writable("a map's keys cannot be changed").into()),
            _ if items.is_string(&self.body) => Err(not_writable("a string cannot be changed").into()),
            _ if ty != items.ty => Err(self.wrong_argument(items.ty, ty, variable).into()),
            _ => self.take_for_writing(items.collection, items.span).map(drop),
        }
    }
}

impl Items {
    fn is_string(self, body: &Body) -> bool {
        body[self.collection].ty == Type::String
    }
}

fn with_advice(error: Diagnostic, items: Items, variable: &ast::Variable) -> Diagnostic {
    let error = error.also(items.span, "for the items of this");
    if items.ty.is_array() && !variable.is_reference {
        return error.suggest("each item is a row, so write `auto&`", variable.specifiers.span, "auto&");
    }
    error
}
