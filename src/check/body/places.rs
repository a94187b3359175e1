//! Elements, fields and slices, and whether a place can be written.

use super::nearest::suggest;
use super::{BodyChecker, Evaluation, hints};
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
        let array = self.check_value(written);
        if let Some((key, value)) = self.cx.program.types.key_and_value(self.type_of(array)) {
            let key = self.check_as(written_index, key);
            return self.add(ExprKind::Lookup(array, key), value, span);
        }
        let Some(element) = self.cx.program.types.element(self.type_of(array)) else {
            self.check_expected(written_index, Type::Error);
            return self.not_an_array(array, self.ast[written].span);
        };
        if let Some(warning) = hints::indices_with_comma(self.cx.sources, self.ast, written_index, span) {
            self.cx.report(warning);
        }
        let index = self.check_position(written_index);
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

    /// Part of a string is a new string, and part of an array or a list is a view of it.
    pub(super) fn check_slice(&mut self, whole: ast::ExprId, ends: [Option<ast::ExprId>; 2], span: Span) -> ExprId {
        let array = self.check_value(whole);
        let [from, to] = ends.map(|end| end.map(|end| self.check_position(end)));
        let ty = match (self.type_of(array), self.cx.program.types.element(self.type_of(array))) {
            (Type::String, _) => Type::String,
            (_, Some(element)) => self.cx.program.types.array(element, None),
            (_, None) => return self.not_an_array(array, self.ast[whole].span),
        };
        self.add(ExprKind::Slice { array, from, to }, ty, span)
    }

    pub(super) fn check_field_access(&mut self, written: ast::ExprId, name: Name, span: Span) -> ExprId {
        let whole = self.check_expr(written);
        if self.is_sequence_or_map(self.type_of(whole))
            && let Some(call) =
                hints::property_as_call(self.cx.text(name.symbol), self.cx.sources.slice(self.ast[written].span))
        {
            let error = self.no_field(self.type_of(whole), name);
            return self.refuse(error.fix(format!("write `{call}`"), span, call));
        }
        match (self.field_index(self.type_of(whole), name), self.type_of(whole)) {
            (Some(index), Type::Struct(id)) => {
                self.add(ExprKind::Field(whole, index), self.cx.program.types[id].fields[index as usize].ty, span)
            }
            _ => self.invalid(span),
        }
    }

    pub(super) fn field_index(&mut self, ty: Type, name: Name) -> Option<u32> {
        let text = self.cx.text(name.symbol);
        // A map's fields are the library's business.
        let is_hidden = self.cx.program.types.is_container(ty) && !self.cx.is_in_library();
        let fields = if let Type::Struct(id) = ty { &self.cx.program.types[id].fields[..] } else { &[] };
        if let Type::Struct(id) = ty
            && !is_hidden
            && let Some(index) = self.cx.items.field(id, name.symbol)
            && let Some(&Field { span: declared, .. }) = fields.get(index as usize)
        {
            self.cx.record_use(name.span, declared);
            return Some(index);
        }
        if self.cx.diagnostics.is_full() {
            // Looking for a near name among many fields is slow, and nobody would see it.
            return None;
        }
        let error = self.no_field(ty, name);
        let error = match ty {
            Type::Error => return None,
            Type::Struct(id) if !is_hidden => suggest(
                error.also(self.cx.program.types[id].span, "defined here"),
                text,
                fields.iter().map(|field| &*field.name),
            ),
            Type::Struct(_) => error.help("`m[key]` is a map's value for a key"),
            _ => error.label("only a struct has fields"),
        };
        self.cx.report(error);
        None
    }

    pub(super) fn no_field(&self, ty: Type, name: Name) -> Diagnostic {
        let message = format!("`{}` has no field `{}`", self.cx.type_name(ty), self.cx.text(name.symbol));
        Diagnostic::new(Code::UnknownField, name.span, message)
    }

    pub(super) fn is_sequence_or_map(&self, ty: Type) -> bool {
        self.cx.program.types.element(ty).is_some() || self.cx.program.types.is_container(ty)
    }

    /// The target of an assignment.
    pub(super) fn check_writable(&mut self, written: ast::ExprId) -> ExprId {
        let (place, span) = (self.check_expr(written), self.ast[written].span);
        if self.type_of(place).is_array() {
            let error = Diagnostic::new(Code::ArrayMisuse, span, "an array cannot be assigned");
            let help = "use a `list`, which can be; or copy the elements in a loop, or text with `strcpy`";
            return self.refuse(error.help(help));
        }
        if let Some(field) = self.cx.items.const_field(self.type_of(place)).filter(|_| !self.cx.is_in_library()) {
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
            Some(ReadOnly::String) => Err(error("a string cannot be changed")
                .help("make a new one with `+` and slices, or change a `list<char>`")),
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
            if self.is_text_parameter(local) {
                self.cx.items.text_parameters.note_write(self.body[local].span);
            }
        }
    }

    pub(super) fn read_only(&self, place: ExprId) -> Option<ReadOnly> {
        let body = &self.body;
        with_room(|| match body[place].kind {
            _ if body[place].ty == Type::Error => None,
            ExprKind::Local(local) => body[local].is_const.then_some(ReadOnly::Const(body[local].span)),
            ExprKind::Global(global) => {
                self.cx.program[global].is_const.then_some(ReadOnly::Const(self.cx.program[global].span))
            }
            ExprKind::Index(text, _) | ExprKind::Convert(text) | ExprKind::Slice { array: text, .. }
                if body[text].ty == Type::String =>
            {
                Some(ReadOnly::String)
            }
            ExprKind::Field(whole, index) => {
                let Type::Struct(id) = body[whole].ty else { return None };
                let field = &self.cx.program.types[id].fields[index as usize];
                field.is_const.then_some(ReadOnly::Const(field.span)).or_else(|| self.read_only(whole))
            }
            ExprKind::Conditional { then, otherwise, .. } if body[place].ty.is_array() => {
                self.read_only(then).or_else(|| self.read_only(otherwise))
            }
            _ => body.whole(place).map_or(Some(ReadOnly::NotAPlace), |whole| self.read_only(whole)),
        })
    }
}

pub fn slice_as_value(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ArrayMisuse, span, "part of an array is not a value of its own")
        .help("pass it to a function, loop over it, or copy it into a `list`")
}
