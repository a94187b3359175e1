//! Elements, fields and slices, and whether a place can be written.

use super::names::suggest;
use super::{BodyChecker, Evaluation};
use crate::check::lints;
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

impl BodyChecker<'_> {
    pub(super) fn check_element(&mut self, written: ast::ExprId, written_index: ast::ExprId, span: Span) -> ExprId {
        let (array, index) = (self.check_value(written), self.check_position(written_index));
        let element = match self.type_of(array) {
            Type::Array(id) => self.cx.program.types[id].element,
            Type::String => Type::CHAR,
            _ => return self.not_an_array(array, self.ast[written].span),
        };
        if self.evaluation == Evaluation::Now
            && let Some(fault) = lints::index_fault(&self.cx.program.types, &self.body, array, index)
        {
            return self.refuse_fault(&fault, span);
        }
        let byte = match (self.body.constant(array), self.body.integer(index)) {
            (Some(Constant::Text(text)), Some(index)) => {
                usize::try_from(index).ok().and_then(|index| self.cx.program[text].get(index))
            }
            _ => None,
        };
        let outcome = byte.map(|&byte| Ok(Constant::wrapping(Number::Char, byte.into())));
        self.fold(outcome, ExprKind::Index(array, index), element, span)
    }

    /// An index or the end of a slice, as a `long` unless that would change its value.
    fn check_position(&mut self, written: ast::ExprId) -> ExprId {
        let index = self.check_integer(written, "an index");
        if self.type_of(index).number() == Some(Number::UnsignedLong) { index } else { self.convert(index, Type::LONG) }
    }

    fn not_an_array(&mut self, value: ExprId, span: Span) -> ExprId {
        match self.type_of(value) {
            Type::Error => value,
            ty => {
                let message = format!("`{}` is not an array", self.cx.type_name(ty));
                self.refuse(Diagnostic::new(Code::BadOperand, span, message))
            }
        }
    }

    /// An argument, which alone may be part of an array. It may be a place.
    pub(super) fn check_argument(&mut self, written: ast::ExprId) -> ExprId {
        let ast::Expr { kind: ast::ExprKind::Slice { array: whole, from, to }, span } =
            self.ast[self.ast.unparenthesized(written)]
        else {
            return self.check_expr(written);
        };
        let value = with_room(|| self.check_argument(whole));
        let array = self.characters(value).unwrap_or(value);
        let [from, to] = [from, to].map(|end| end.map(|end| self.check_position(end)));
        let Some(Array { element, .. }) = self.cx.program.types.as_array(self.type_of(array)) else {
            return self.not_an_array(array, self.ast[whole].span);
        };
        let ty = self.cx.program.types.array(element, None);
        self.add(ExprKind::Slice { array, from, to }, ty, span)
    }

    pub(super) fn check_argument_value(&mut self, written: ast::ExprId) -> ExprId {
        let argument = self.check_argument(written);
        self.read(argument)
    }

    pub(super) fn check_field_access(&mut self, written: ast::ExprId, name: Name, span: Span) -> ExprId {
        let whole = self.check_expr(written);
        match (self.field_index(self.type_of(whole), name), self.type_of(whole)) {
            (Some(index), Type::Struct(id)) => {
                self.add(ExprKind::Field(whole, index), self.cx.program.types[id].fields[index as usize].ty, span)
            }
            _ => self.invalid(span),
        }
    }

    pub(super) fn field_index(&mut self, ty: Type, name: Name) -> Option<u32> {
        let text = self.cx.text(name.symbol);
        let fields = if let Type::Struct(id) = ty { &self.cx.program.types[id].fields[..] } else { &[] };
        if let Type::Struct(id) = ty
            && let Some(index) = self.cx.items.field(id, name.symbol)
        {
            self.cx.record_use(name.span, fields[index as usize].span);
            return Some(index);
        }
        if self.cx.diagnostics.is_full() {
            // Looking for a near name among many fields is slow, and nobody would see it.
            return None;
        }
        let message = format!("`{}` has no field `{text}`", self.cx.type_name(ty));
        let error = Diagnostic::new(Code::UnknownField, name.span, message);
        let error = match ty {
            Type::Error => return None,
            Type::Struct(id) => suggest(
                error.also(self.cx.program.types[id].span, "defined here"),
                text,
                fields.iter().map(|field| &*field.name),
            ),
            Type::Array(_) | Type::String if ["length", "len", "size"].contains(&text) => {
                error.help("`len(x)` gives the length")
            }
            _ => error.label("only a struct has fields"),
        };
        self.cx.report(error);
        None
    }

    /// The target of an assignment.
    pub(super) fn check_writable(&mut self, written: ast::ExprId) -> ExprId {
        let (place, span) = (self.check_expr(written), self.ast[written].span);
        if self.type_of(place).is_array() {
            let error = Diagnostic::new(Code::ArrayMisuse, span, "an array cannot be assigned");
            let help = "copy the elements in a loop, use `strcpy` for text, or put the array in a struct";
            return self.refuse(error.help(help));
        }
        if let Some(field) = self.cx.items.const_field(self.type_of(place)) {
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
                self.record_write(place);
                Ok(place)
            }
            Some(ReadOnly::Const(declared)) => {
                Err(error(&format!("`{}` is `const`, so this cannot be changed", self.cx.sources.slice(declared)))
                    .also(declared, "declared here"))
            }
            Some(ReadOnly::String) => Err(error("a string cannot be changed").help("text is built in a `char` array")),
            Some(ReadOnly::NotAPlace) if self.cx.syntax() == Syntax::Kaleidoscope => {
                Err(error("only a variable can be assigned to").label("this is just a value"))
            }
            Some(ReadOnly::NotAPlace) => {
                Err(error("only a variable, an element or a field can be changed").label("this is just a value"))
            }
        }
        .map_err(Box::new)
    }

    pub(super) fn record_write(&mut self, place: ExprId) {
        if let ExprKind::Local(local) = self.body[self.body.root(place)].kind {
            self.body[local].changes = Changes::Freely;
            self.writes[local] += 1;
        }
    }

    fn read_only(&self, place: ExprId) -> Option<ReadOnly> {
        let body = &self.body;
        with_room(|| match body[place].kind {
            _ if body[place].ty == Type::Error => None,
            ExprKind::Local(local) => body[local].is_const.then_some(ReadOnly::Const(body[local].span)),
            ExprKind::Global(global) => {
                self.cx.program[global].is_const.then_some(ReadOnly::Const(self.cx.program[global].span))
            }
            ExprKind::Index(text, _) | ExprKind::Convert(text) if body[text].ty == Type::String => {
                Some(ReadOnly::String)
            }
            ExprKind::Index(whole, _) | ExprKind::Slice { array: whole, .. } => self.read_only(whole),
            ExprKind::Field(whole, index) => {
                let Type::Struct(id) = body[whole].ty else { return None };
                let field = &self.cx.program.types[id].fields[index as usize];
                field.is_const.then_some(ReadOnly::Const(field.span)).or_else(|| self.read_only(whole))
            }
            ExprKind::Conditional { then, otherwise, .. } if body[place].ty.is_array() => {
                self.read_only(then).or_else(|| self.read_only(otherwise))
            }
            _ => Some(ReadOnly::NotAPlace),
        })
    }
}
