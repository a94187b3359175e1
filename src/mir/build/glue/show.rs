//! Any value as text, such as `{name = "Ada", marks = {70, 80}}`. The text is added to the string `out`.
//!
//! `style` is `Glue::Show` or `Glue::ShowExactly`, which differ only in floating numbers.

use crate::mir::build::builder::{Builder, Operand, View};
use crate::mir::{Access, Edge, Exit, Glue, Scalar, Value};
use crate::operator::Comparison;
use crate::stack::with_room;
use crate::typed::*;

impl Builder<'_> {
    pub fn show(&mut self, out: Value, operand: &Operand, ty: Type, style: Glue) {
        match (operand, ty) {
            (&Operand::Number(value), Type::Enum(id, _)) => self.show_enumerator(out, value, &self.types[id]),
            (&Operand::Number(value), Type::Handle(_)) => {
                let is_null = self.mir.compare_to_zero(Comparison::Equal, value);
                let say = |word| move |builder: &mut Self| builder.show_literal(out, word);
                self.either(is_null, ["null", "handle"], say("NULL"), say("<handle>"));
            }
            (&Operand::Number(value), _) => self.show_number(out, value, style),
            _ if self.is_text(ty) => {
                let ([start, length], quote) = (self.text(operand, ty), self.mir.integer(b'"'.into(), Number::Char));
                self.call_runtime_with(Runtime::ShowText, &[out, start, length, quote]);
            }
            (Operand::Array(view), _) => with_room(|| self.show_elements(out, view, ty, style)),
            _ => _ = self.call_glue(style, ty, &[out, operand.address()]),
        }
    }

    fn show_literal(&mut self, out: Value, text: &str) {
        let [start, length] = self.bytes(text.as_bytes());
        self.call_runtime_with(Runtime::AppendBytes, &[out, start, length]);
    }

    fn show_number(&mut self, out: Value, value: Value, style: Glue) {
        let number = self.mir.number_of(value);
        let (function, detail, wide) = match number {
            Number::Bool => {
                let say = |word| move |builder: &mut Self| builder.show_literal(out, word);
                return self.either(value, ["true", "false"], say("true"), say("false"));
            }
            Number::Char => (Runtime::ShowCharacter, None, number),
            Number::Float | Number::Double if style == Glue::Show => (Runtime::ShowFloating, None, Number::Double),
            Number::Float | Number::Double => (Runtime::ShowExactly, Some(number == Number::Float), Number::Double),
            _ => (Runtime::ShowInteger, Some(number.is_signed_integer()), Number::Long),
        };
        let mut arguments = vec![out, self.mir.convert(value, wide)];
        arguments.extend(detail.map(|detail| self.mir.bool(detail)));
        self.call_runtime_with(function, &arguments);
    }

    /// Its first matching name, or else its number.
    fn show_enumerator(&mut self, out: Value, value: Value, source: &Enum) {
        let mut named: Vec<_> = source.enumerators.iter().collect();
        named.sort_by_key(|enumerator| enumerator.value);
        named.dedup_by_key(|enumerator| enumerator.value);
        let blocks: Vec<_> = (0..=named.len()).map(|_| self.mir.new_block("case")).collect();
        let (labels, end) = (named.iter().map(|it| it.value as i64).collect(), self.mir.new_block("switch.end"));
        self.mir.end(Exit::Switch(value, labels, blocks.iter().copied().map(Edge::from).collect()));
        for (index, block) in blocks.into_iter().enumerate() {
            self.mir.start(block);
            match named.get(index) {
                Some(enumerator) => self.show_literal(out, &enumerator.name),
                None => self.show_number(out, value, Glue::Show),
            }
            self.mir.jump(end, []);
        }
        self.mir.start(end);
    }

    fn show_at(&mut self, out: Value, address: Value, ty: Type, style: Glue) {
        let operand = self.load(address, ty, Access::Untyped);
        self.show(out, &operand, ty, style);
    }

    pub(super) fn show_parts(&mut self, out: Value, address: Value, ty: Type, style: Glue) {
        match (ty, self.types.key_and_value(ty)) {
            (_, Some(types)) => self.show_entries(out, address, ty, types, style),
            (Type::Struct(id), None) => {
                self.show_literal(out, "{");
                for (index, field) in self.types[id].fields.iter().enumerate() {
                    self.show_literal(out, &format!("{}{} = ", if index > 0 { ", " } else { "" }, field.name));
                    let part = self.mir.offset(address, field.offset);
                    self.show_at(out, part, field.ty, style);
                }
                self.show_literal(out, "}");
            }
            (Type::List(_), None) if !self.is_text(ty) => {
                let view = self.list_view(address);
                self.show_elements(out, &view, ty, style);
            }
            _ => self.show_at(out, address, ty, style),
        }
    }

    fn show_elements(&mut self, out: Value, view: &View, ty: Type, style: Glue) {
        let element = self.element_of(ty);
        self.show_literal(out, "{");
        self.count_up_to(view.lengths[0], |builder, index| {
            let is_later = builder.mir.compare_to_zero(Comparison::Greater, index);
            builder.when(is_later, "comma", |builder| builder.show_literal(out, ", "));
            match builder.element(view, index, element) {
                Operand::Memory(address) => builder.show_at(out, address, element, style),
                row => builder.show(out, &row, element, style),
            }
        });
        self.show_literal(out, "}");
    }

    fn show_entries(&mut self, out: Value, map: Value, ty: Type, (key, value): (Type, Type), style: Glue) {
        let (is_later, no, yes) = (self.new_slot(Type::BOOL), self.mir.bool(false), self.mir.bool(true));
        self.mir.store(is_later, no, Access::Variable);
        self.show_literal(out, "{");
        self.for_each_entry(map, ty, |builder, entry| {
            let needs_comma = builder.mir.load(is_later, Scalar::BOOL, Access::Variable);
            builder.when(needs_comma, "comma", |builder| builder.show_literal(out, ", "));
            builder.mir.store(is_later, yes, Access::Variable);
            builder.show_at(out, entry.key, key, style);
            builder.show_literal(out, ": ");
            builder.show_at(out, entry.value, value, style);
        });
        self.show_literal(out, "}");
    }
}
