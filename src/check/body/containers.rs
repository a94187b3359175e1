//! The braces of lists and maps, and the operations on them that the compiler provides.

use super::BodyChecker;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{self, ListItem};
use crate::typed::*;

impl BodyChecker<'_> {
    /// `{1, 2}` as a list, or `{{"a", 1}}` as a map.
    pub(super) fn check_container(&mut self, items: &[ListItem], ty: Type, span: Span) -> ExprId {
        if let Some(&name) = items.iter().flat_map(|item| &item.designators).next() {
            return self.refuse(self.no_field(ty, name).label("only a struct has fields"));
        }
        let errors = self.cx.diagnostics.error_count();
        // Once one item is wrong, the others are likely to be wrong in the same way.
        let unless_wrong =
            |checker: &Self, ty| if checker.cx.diagnostics.error_count() > errors { Type::Error } else { ty };
        let types = &self.cx.program.types;
        let kind = if let Some((key, value)) = types.key_and_value(ty) {
            let entries =
                items.iter().map(|item| self.check_entry(item.value, [key, value].map(|ty| unless_wrong(self, ty))));
            ExprKind::Map(entries.collect())
        } else {
            let element = types.element(ty).expect("it is a list");
            ExprKind::List(
                items.iter().map(|item| self.check_initializer(item.value, unless_wrong(self, element))).collect(),
            )
        };
        self.add(kind, ty, span)
    }

    fn check_entry(&mut self, written: ast::ExprId, [key, value]: [Type; 2]) -> [ExprId; 2] {
        if let ast::ExprKind::List(items) = &self.ast[written].kind
            && let [first, second] = &items[..]
            && items.iter().all(|item| item.designators.is_empty())
        {
            return [self.check_initializer(first.value, key), self.check_initializer(second.value, value)];
        }
        if key != Type::Error {
            let error =
                Diagnostic::new(Code::BadInitializer, self.ast[written].span, "each entry of a map is `{key, value}`");
            self.cx.report(error.help("a map is written as `{{\"a\", 1}, {\"b\", 2}}`"));
        }
        [self.check_initializer(written, Type::Error); 2]
    }

    /// The number of arguments is already checked for a program's call, and is trusted in the library.
    pub(super) fn check_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[ast::ExprId], span: Span) -> ExprId {
        let (first, rest) = arguments.split_first().expect("the library gives an argument");
        let subject = match intrinsic {
            Intrinsic::Take => self.check_writable(*first),
            _ if intrinsic.writes_first_operand() => self.check_writable_list(self.ast.without_address(*first)),
            Intrinsic::Stop => self.check_as(*first, Type::String),
            Intrinsic::Bytes => {
                let text = self.check_value(*first);
                self.characters(text).unwrap_or_else(|| self.bad_operands("string_of", &[text], span))
            }
            _ => self.check_value(*first),
        };
        let ty = self.type_of(subject);
        if ty == Type::Error {
            return self.skip_arguments(rest, span);
        }
        let element = self.cx.program.types.element(ty).unwrap_or(Type::Error);
        let (parameters, result): (&[_], _) = match intrinsic {
            Intrinsic::Push => (&[element], Type::Void),
            Intrinsic::Pop => (&[], element),
            Intrinsic::Insert => (&[Type::LONG, element], Type::Void),
            Intrinsic::RemoveAt => (&[Type::LONG], element),
            Intrinsic::Resize | Intrinsic::Reserve => (&[Type::LONG], Type::Void),
            Intrinsic::Show | Intrinsic::ShowExactly | Intrinsic::Bytes => (&[], Type::String),
            Intrinsic::PrintLine | Intrinsic::PrintErrorLine => (&[], Type::INT),
            Intrinsic::Hash => (&[], Type::SIZE),
            Intrinsic::Take => (&[], ty),
            Intrinsic::RequireUnused | Intrinsic::Stop => (&[], Type::Void),
        };
        let others = rest.iter().zip(parameters).map(|(&argument, &ty)| self.check_as(argument, ty));
        let operands = [subject].into_iter().chain(others).collect();
        self.add(ExprKind::Intrinsic(intrinsic, operands), result, span)
    }

    fn check_writable_list(&mut self, written: ast::ExprId) -> ExprId {
        let (list, span) = (self.check_expr(written), self.ast[written].span);
        let ty = self.type_of(list);
        if let Type::List(_) | Type::Error = ty {
            return self.take_for_writing(list, span).unwrap_or_else(|error| self.refuse(*error));
        }
        let error =
            Diagnostic::new(Code::BadArgument, span, format!("expected a list, found `{}`", self.cx.type_name(ty)));
        self.refuse(match ty {
            Type::Array(_) => error.help("an array keeps its length; a `list` can grow and shrink"),
            Type::String => error.help("`s += x` adds to a string, and `s[from:to]` gives part of it"),
            _ if self.cx.program.types.is_container(ty) => {
                error.help("`m[key] = value` adds to a map, and `erase` removes")
            }
            _ => error,
        })
    }
}
