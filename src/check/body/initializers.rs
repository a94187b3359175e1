//! Initialisers: braces, left-out braces, designators, and `Point(3, 4)`.

use super::BodyChecker;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, ListItem};
use crate::typed::*;

/// A struct or array being filled. Left-out braces make a stack of these.
struct Level {
    ty: Type,
    offset: u64,
    /// The field or element that comes next.
    next: u64,
}

impl BodyChecker<'_> {
    /// The value that initialises a variable of type `ty`. Its own type has any open length filled in.
    pub(super) fn check_initializer(&mut self, written: ast::ExprId, ty: Type) -> ExprId {
        let span = self.ast[written].span;
        let ast::ExprKind::List(items) = &self.ast[written].kind else {
            let value = self.check_expected_value(written, ty);
            return self.whole_value(value, ty, span);
        };
        let is_text = |item: &ListItem| matches!(self.ast[item.value].kind, ast::ExprKind::String(_));
        match &items[..] {
            _ if ty == Type::Error => {
                for item in items {
                    with_room(|| self.check_initializer(item.value, ty));
                }
                self.invalid(span)
            }
            _ if self.cx.program.types.is_container(ty) => with_room(|| self.check_container(items, ty, span)),
            [only] if self.is_universal_zero(only, ty) => self.add(ExprKind::Aggregate([].into()), ty, span),
            [only]
                if only.designators.is_empty()
                    && (!ty.is_aggregate() || (self.cx.program.types.is_char_array(ty) && is_text(only))) =>
            {
                with_room(|| self.check_initializer(only.value, ty))
            }
            [] if !ty.is_aggregate() => self.zero(ty, span),
            _ if !ty.is_aggregate() => {
                let message = format!("`{}` holds just one value", self.cx.type_name(ty));
                self.refuse(Diagnostic::new(Code::BadInitializer, span, message))
            }
            _ => with_room(|| self.check_list(items, ty, span)),
        }
    }

    /// `{0}` zeroes any struct, or array with a length, even if it does not start with a number.
    fn is_universal_zero(&self, item: &ListItem, ty: Type) -> bool {
        let types = &self.cx.program.types;
        let is_zero = matches!(self.ast[item.value].kind, ast::ExprKind::Integer(literal) if literal.value == 0);
        is_zero
            && item.designators.is_empty()
            && ty.is_aggregate()
            && types.owns_memory(ty)
            && types.fixed_layout(ty).is_some()
    }

    /// An initialiser that is not in braces.
    pub(super) fn whole_value(&mut self, value: ExprId, ty: Type, span: Span) -> ExprId {
        let Some(array) = self.cx.program.types.as_array(ty) else { return self.coerce(value, ty, span) };
        match self.body.constant(value) {
            Some(text @ Constant::Text(id)) if is_byte(array.element) => {
                let needed = self.cx.program[id].len() as u64;
                let length = array.length.unwrap_or(needed + 1);
                if needed > length {
                    let message = format!("this text has {needed} bytes, and the array only {length}");
                    return self.refuse(Diagnostic::new(Code::BadInitializer, span, message));
                }
                let ty = self.cx.program.types.array(array.element, Some(length));
                self.add(ExprKind::Constant(text), ty, span)
            }
            _ if self.type_of(value) == Type::Error => value,
            _ => {
                let error = Diagnostic::new(Code::BadInitializer, span, "an array is initialised by a list in braces");
                self.refuse(error.help("arrays are never copied whole: use a `list`, a loop, or `strcpy` for text"))
            }
        }
    }

    fn check_list(&mut self, items: &[ListItem], ty: Type, span: Span) -> ExprId {
        let mut levels = vec![Level { ty, offset: 0, next: 0 }];
        let (mut parts, lacks_arguments) = (Vec::new(), self.cx.lacks_arguments());
        for (index, item) in items.iter().enumerate() {
            let Some(part) = self.check_list_item(item, &mut levels) else {
                // In a generic with no arguments, the remaining values are still searched for unknown names.
                for item in items[index + 1..].iter().filter(|_| lacks_arguments) {
                    self.check_initializer(item.value, Type::Error);
                }
                return self.invalid(span);
            };
            parts.push(part);
        }
        if items.iter().any(|item| !item.designators.is_empty()) {
            parts = self.apply_overrides(parts);
        }
        let ty = match self.cx.program.types.as_array(ty) {
            Some(Array { element, length: None }) => self.cx.array_type(element, &[Some(levels[0].next)], span),
            _ => ty,
        };
        self.add(ExprKind::Aggregate(parts.into()), ty, span)
    }

    fn check_list_item(&mut self, item: &ListItem, levels: &mut Vec<Level>) -> Option<Part> {
        let span = self.ast[item.value].span;
        for (depth, &name) in item.designators.iter().enumerate() {
            if depth == 0 {
                levels.truncate(1);
            } else {
                let (ty, offset) = self.next_member(levels, name.span)?;
                levels.push(Level { ty, offset, next: 0 });
            }
            levels[depth].next = self.field_index(levels[depth].ty, name)?.into();
        }
        let (mut ty, mut offset) = self.next_member(levels, span)?;
        if let ast::ExprKind::List(_) = self.ast[item.value].kind {
            return Some(Part { offset, value: self.check_initializer(item.value, ty) });
        }
        let value = self.check_expected_value(item.value, ty);
        if self.type_of(value) == Type::Error {
            return None;
        }
        // With its braces left out, a member takes as many of the following values as it holds.
        while ty.is_aggregate() && !self.fills(value, ty) {
            levels.push(Level { ty, offset, next: 0 });
            (ty, offset) = self.next_member(levels, span)?;
        }
        let value = self.whole_value(value, ty, span);
        // After a list whose braces were left out, the other values would only seem to be too many.
        let is_lost = self.type_of(value) == Type::Error && self.cx.program.types.is_container(ty);
        (!is_lost).then_some(Part { offset, value })
    }

    fn fills(&self, value: ExprId, ty: Type) -> bool {
        match self.cx.program.types.as_array(ty) {
            Some(array) => is_byte(array.element) && self.type_of(value) == Type::String,
            None => self.type_of(value) == ty || self.cx.program.types.is_container(ty),
        }
    }

    /// The type and offset of the next member with room, which is then taken.
    fn next_member(&mut self, levels: &mut Vec<Level>, span: Span) -> Option<(Type, u64)> {
        let whole = levels[0].ty;
        while let Some(level) = levels.last_mut() {
            if let Some((ty, offset)) = member(&self.cx.program.types, level.ty, level.next) {
                level.next += 1;
                return Some((ty, level.offset + offset));
            }
            // No value would ever fit inside an empty member, however many of them follow.
            if levels.pop().is_some_and(|level| level.next == 0) {
                break;
            }
        }
        let message = format!("there are too many values for `{}`", self.cx.type_name(whole));
        self.cx.error(Code::BadInitializer, span, message);
        None
    }

    /// `Point(3, 4)`.
    pub(super) fn check_constructor(&mut self, id: StructId, arguments: &[ast::ExprId], span: Span) -> ExprId {
        let definition = &self.cx.program.types[id];
        let (wanted, declared) = (definition.fields.len(), definition.span);
        if arguments.len() != wanted {
            let name = self.cx.type_name(Type::Struct(id));
            return self.wrong_count(&name, wanted..=wanted, arguments, span, Some(declared));
        }
        let mut parts = Vec::new();
        for (index, &argument) in arguments.iter().enumerate() {
            let Field { ty, offset, .. } = self.cx.program.types[id].fields[index];
            parts.push(Part { offset, value: self.check_initializer(argument, ty) });
        }
        self.add(ExprKind::Aggregate(parts.into()), Type::Struct(id), span)
    }
}

fn is_byte(ty: Type) -> bool {
    matches!(ty, Type::Number(Number::Char | Number::UnsignedChar))
}

/// The type and offset of a field or an element, if there are that many.
pub fn member(types: &Types, ty: Type, index: u64) -> Option<(Type, u64)> {
    match ty {
        Type::Struct(id) => types[id].fields.get(index as usize).map(|field| (field.ty, field.offset)),
        Type::Array(id) => {
            let Array { element, length } = types[id];
            length
                .is_none_or(|length| index < length)
                .then(|| (element, index.saturating_mul(types.layout(element).size)))
        }
        _ => None,
    }
}
