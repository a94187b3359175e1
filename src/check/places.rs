//! Elements, fields and slices, and whether a place can be written.

use super::Checker;
use super::names::suggest;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Syntax};
use crate::stack::with_room;
use crate::syntax::ast::{self, Name};
use crate::typed::*;

/// Why something cannot be changed.
pub enum ReadOnly {
    /// It is declared `const` there.
    Const(Span),
    String,
    NotAPlace,
}

impl Checker<'_> {
    pub(super) fn element(&mut self, written: ast::ExprId, written_index: ast::ExprId, span: Span) -> ExprId {
        let (array, index) = (self.value(written), self.position(written_index));
        let (element, length) = match self.type_of(array) {
            Type::Array(id) => (self.program.types[id].element, self.program.types[id].length),
            Type::String => (Type::CHAR, None),
            _ => return self.not_an_array(array, self.ast[written].span),
        };
        if let Some(index) = self.frame.body.integer(index)
            && (index < 0 || length.is_some_and(|length| index >= length.into()))
        {
            let bounds = length.map_or(String::new(), |length| format!(" for length {length}"));
            if self.certain_fault(&format!("index {index} is out of bounds{bounds}"), span) {
                return self.invalid(span);
            }
        }
        let byte = match (self.frame.body.constant(array), self.frame.body.integer(index)) {
            (Some(Constant::Text(text)), Some(index)) => {
                usize::try_from(index).ok().and_then(|index| self.program[text].get(index))
            }
            _ => None,
        };
        self.fold(
            byte.map(|&byte| Ok(Constant::wrapping(Number::Char, byte.into()))),
            ExprKind::Index(array, index),
            element,
            span,
        )
    }

    /// An index or the end of a slice, as a `long` unless that would change its value.
    fn position(&mut self, written: ast::ExprId) -> ExprId {
        let index = self.integer(written, "an index");
        if self.type_of(index).number() == Some(Number::UnsignedLong) { index } else { self.convert(index, Type::LONG) }
    }

    fn not_an_array(&mut self, value: ExprId, span: Span) -> ExprId {
        match self.type_of(value) {
            Type::Error => value,
            ty => self.refuse(Diagnostic::new(
                Code::BadOperand,
                span,
                format!("`{}` is not an array", self.type_name(ty)),
            )),
        }
    }

    /// An argument, which alone may be part of an array. It may be a place.
    pub(super) fn argument(&mut self, written: ast::ExprId) -> ExprId {
        let ast::Expr { kind: ast::ExprKind::Slice { array: whole, from, to }, span } =
            self.ast[self.ast.unparenthesized(written)]
        else {
            return self.expr(written);
        };
        let value = with_room(|| self.argument(whole));
        let array = self.characters(value).unwrap_or(value);
        let [from, to] = [from, to].map(|end| end.map(|end| self.position(end)));
        let Some(Array { element, .. }) = self.program.types.as_array(self.type_of(array)) else {
            return self.not_an_array(array, self.ast[whole].span);
        };
        let ty = self.program.types.array(element, None);
        self.add(ExprKind::Slice { array, from, to }, ty, span)
    }

    pub(super) fn field_of(&mut self, written: ast::ExprId, name: Name, span: Span) -> ExprId {
        let whole = self.expr(written);
        match (self.field_index(self.type_of(whole), name), self.type_of(whole)) {
            (Some(index), Type::Struct(id)) => {
                self.add(ExprKind::Field(whole, index), self.program.types[id].fields[index as usize].ty, span)
            }
            _ => self.invalid(span),
        }
    }

    pub(super) fn field_index(&mut self, ty: Type, name: Name) -> Option<u32> {
        let text = self.text(name.symbol);
        let fields = if let Type::Struct(id) = ty { &self.program.types[id].fields[..] } else { &[] };
        if let Some(index) = fields.iter().position(|field| *field.name == *text) {
            self.note_use(name.span, fields[index].span);
            return Some(index as u32);
        }
        let error =
            Diagnostic::new(Code::UnknownField, name.span, format!("`{}` has no field `{text}`", self.type_name(ty)));
        let error = match ty {
            Type::Error => return None,
            Type::Struct(id) => suggest(
                error.also(self.program.types[id].span, "defined here"),
                text,
                fields.iter().map(|field| &*field.name),
            ),
            Type::Array(_) | Type::String if ["length", "len", "size"].contains(&text) => {
                error.help("`len(x)` gives the length")
            }
            _ => error.label("only a struct has fields"),
        };
        self.report(error);
        None
    }

    /// The target of an assignment.
    pub(super) fn writable(&mut self, written: ast::ExprId) -> ExprId {
        let (place, span) = (self.expr(written), self.ast[written].span);
        if self.type_of(place).is_array() {
            let error = Diagnostic::new(Code::ArrayMisuse, span, "an array cannot be assigned");
            return self.refuse(
                error.help("copy the elements in a loop, use `strcpy` for text, or put the array in a struct"),
            );
        }
        if let Some(field) = self.const_field_in(self.type_of(place)) {
            let error =
                Diagnostic::new(Code::NotWritable, span, "a struct with a `const` field cannot be assigned whole");
            return self.refuse(error.also(field, "this field is `const`"));
        }
        self.take_for_writing(place, span).unwrap_or_else(|error| self.refuse(*error))
    }

    /// Notes that a place is about to be changed, or says why it cannot be.
    pub(super) fn take_for_writing(&mut self, place: ExprId, span: Span) -> Result<ExprId, Box<Diagnostic>> {
        let error = |message: &str| Diagnostic::new(Code::NotWritable, span, message);
        match self.read_only(place) {
            None => {
                self.note_write(place);
                Ok(place)
            }
            Some(ReadOnly::Const(declared)) => {
                Err(error(&format!("`{}` is `const`, so this cannot be changed", self.sources.slice(declared)))
                    .also(declared, "declared here"))
            }
            Some(ReadOnly::String) => Err(error("a string cannot be changed").help("text is built in a `char` array")),
            Some(ReadOnly::NotAPlace) if self.syntax() == Syntax::Kaleidoscope => {
                Err(error("only a variable can be assigned to").label("this is just a value"))
            }
            Some(ReadOnly::NotAPlace) => {
                Err(error("only a variable, an element or a field can be changed").label("this is just a value"))
            }
        }
        .map_err(Box::new)
    }

    pub(super) fn note_write(&mut self, place: ExprId) {
        if let ExprKind::Local(local) = self.frame.body[self.frame.body.root(place)].kind {
            self.frame.body[local].changes = Changes::Freely;
            self.frame.usage[local].writes += 1;
        }
    }

    fn const_field_in(&self, ty: Type) -> Option<Span> {
        let Type::Struct(id) = ty else { return None };
        self.program.types[id].fields.iter().find(|field| field.is_const).map(|field| field.span)
    }

    fn read_only(&self, place: ExprId) -> Option<ReadOnly> {
        let body = &self.frame.body;
        with_room(|| match body[place].kind {
            _ if body[place].ty == Type::Error => None,
            ExprKind::Local(local) => body[local].is_const.then_some(ReadOnly::Const(body[local].span)),
            ExprKind::Global(global) => {
                self.program[global].is_const.then_some(ReadOnly::Const(self.program[global].span))
            }
            ExprKind::Index(text, _) | ExprKind::Convert(text) if body[text].ty == Type::String => {
                Some(ReadOnly::String)
            }
            ExprKind::Index(whole, _) | ExprKind::Slice { array: whole, .. } => self.read_only(whole),
            ExprKind::Field(whole, index) => {
                let Type::Struct(id) = body[whole].ty else { return None };
                let field = &self.program.types[id].fields[index as usize];
                field.is_const.then_some(ReadOnly::Const(field.span)).or_else(|| self.read_only(whole))
            }
            ExprKind::Conditional { then, otherwise, .. } if body[place].ty.is_array() => {
                self.read_only(then).or_else(|| self.read_only(otherwise))
            }
            _ => Some(ReadOnly::NotAPlace),
        })
    }
}
