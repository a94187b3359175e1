//! Comparing and hashing whole values. The first field or element that differs decides.

use crate::mir::build::builder::{Builder, Operand, View};
use crate::mir::{Access, Glue, Instance, Scalar, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::*;

/// An order is -1, 0 or 1, or this where a NaN decides. Where only equality is asked for, any but 0 is "unequal".
const UNORDERED: i128 = 2;

/// An odd number whose bits look random: 2^64 divided by the golden ratio.
const HASH_FACTOR: i128 = 0x9e37_79b9_7f4a_7c15;

impl Builder<'_> {
    /// `left op right` for two strings, structs, lists or maps.
    pub fn build_comparison(&mut self, op: Comparison, left: ExprId, right: ExprId) -> Value {
        let ty = self.body[left].ty;
        let is_at_risk = !self.owns(left) && self.has_effect(right);
        let first = if is_at_risk { Operand::Memory(self.build_temporary(left)) } else { self.build_for_reading(left) };
        let second = self.build_for_reading(right);
        let glue = if matches!(op, Comparison::Equal | Comparison::NotEqual) { Glue::Equal } else { Glue::Compare };
        let order = match ty {
            // On its own, a `list<char>` is no text.
            Type::List(_) => self.call_glue(glue, ty, &[first.address(), second.address()]),
            _ => self.order(glue, [&first, &second], ty),
        };
        let holds = self.mir.compare_to_zero(op, order);
        if !matches!(op, Comparison::Greater | Comparison::GreaterOrEqual) {
            return holds;
        }
        let unordered = self.mir.integer(UNORDERED, Number::Int);
        let is_ordered = self.mir.compare(Comparison::NotEqual, order, unordered);
        self.mir.and(holds, is_ordered)
    }

    pub(super) fn is_text(&self, ty: Type) -> bool {
        self.types.element(ty) == Some(Type::CHAR)
    }

    fn order(&mut self, glue: Glue, [first, second]: [&Operand; 2], ty: Type) -> Value {
        if let (&Operand::Number(first), &Operand::Number(second)) = (first, second) {
            return self.order_of_numbers(glue, first, second);
        }
        if self.is_text(ty) {
            let texts = [self.text(first, ty), self.text(second, ty)].concat();
            return self.call_runtime_with(
                if glue == Glue::Equal { Runtime::TextsDiffer } else { Runtime::CompareTexts },
                &texts,
            );
        }
        self.call_glue(glue, ty, &[first.address(), second.address()])
    }

    fn order_of_numbers(&mut self, glue: Glue, first: Value, second: Value) -> Value {
        let differs = self.mir.compare(Comparison::NotEqual, first, second);
        let mut order = self.mir.convert(differs, Number::Int);
        if glue == Glue::Equal {
            return order;
        }
        let is_less = self.mir.compare(Comparison::Less, first, second);
        if self.mir.number_of(first).is_floating() {
            let (is_ordered, unordered) =
                (self.mir.compare(Comparison::GreaterOrEqual, first, second), self.mir.integer(UNORDERED, Number::Int));
            order = self.mir.select(is_ordered, order, unordered);
        }
        let less = self.mir.integer(-1, Number::Int);
        self.mir.select(is_less, less, order)
    }

    /// Returns from the function, unless two parts are equal.
    fn decide_by(&mut self, glue: Glue, addresses: [Value; 2], ty: Type) {
        let [first, second] = addresses.map(|address| self.load(address, ty, Access::Untyped));
        let order = self.order(glue, [&first, &second], ty);
        self.return_unless_zero(order);
    }

    fn return_unless_zero(&mut self, order: Value) {
        let differs = self.mir.compare_to_zero(Comparison::NotEqual, order);
        self.when(differs, "differs", |builder| builder.leave(Some(order)));
    }

    pub(super) fn compare_parts(&mut self, glue: Glue, addresses: [Value; 2], ty: Type) -> Value {
        if let Some(map) = self.types.as_map(ty) {
            let is_equal = self.call(Instance::Source(map.equal), addresses.into());
            let differs = self.mir.compare_to_zero(Comparison::Equal, is_equal);
            return self.mir.convert(differs, Number::Int);
        }
        if let Type::Struct(id) = ty {
            for field in &self.types[id].fields {
                let parts = addresses.map(|whole| self.mir.offset(whole, field.offset));
                self.decide_by(glue, parts, field.ty);
            }
            return self.mir.zero(Scalar::INT);
        }
        let (element, views) = (self.element_of(ty), addresses.map(|it| self.view(&Operand::Memory(it), ty)));
        let [first, second] = views.each_ref().map(|view| view.lengths[0]);
        let by_length = self.order_of_numbers(glue, first, second);
        if glue == Glue::Equal {
            self.return_unless_zero(by_length);
        }
        let shorter = self.mir.min_max(Comparison::Less, first, second);
        self.count_up_to(shorter, |builder, index| {
            let parts = views.each_ref().map(|view| builder.element_address(view, index, element));
            builder.decide_by(glue, parts, element);
        });
        by_length
    }

    /// Stirs a number into a hash.
    pub fn mix(&mut self, hash: Value, number: Value) -> Value {
        let (factor, half) =
            (self.mir.integer(HASH_FACTOR, Number::UnsignedLong), self.mir.integer(32, Number::UnsignedLong));
        let number = self.mir.convert(number, Number::UnsignedLong);
        let joined = self.mir.wrapping(Arithmetic::BitXor, hash, number);
        let product = self.mir.wrapping(Arithmetic::Multiply, joined, factor);
        // A product's low bits depend only on its factors' low bits.
        let high = self.mir.wrapping(Arithmetic::ShiftRight, product, half);
        self.mir.wrapping(Arithmetic::BitXor, product, high)
    }

    pub fn hash(&mut self, operand: &Operand, ty: Type, seed: Value) -> Value {
        match *operand {
            Operand::Number(number) => self.mix(seed, number),
            Operand::String { start, length } => self.call_runtime_with(Runtime::HashString, &[start, length, seed]),
            _ if self.is_text(ty) => {
                let [start, length] = self.text(operand, ty);
                self.hash_elements(&View::new(start, [length]), Type::CHAR, seed)
            }
            _ => self.call_glue(Glue::Hash, ty, &[operand.address(), seed]),
        }
    }

    pub(super) fn hash_parts(&mut self, address: Value, ty: Type, mut hash: Value) -> Value {
        let Type::Struct(id) = ty else {
            let view = self.view(&Operand::Memory(address), ty);
            return self.hash_elements(&view, self.element_of(ty), hash);
        };
        for field in &self.types[id].fields {
            let part = self.mir.offset(address, field.offset);
            let part = self.load(part, field.ty, Access::Untyped);
            hash = self.hash(&part, field.ty, hash);
        }
        hash
    }

    fn hash_elements(&mut self, view: &View, element: Type, seed: Value) -> Value {
        let (slot, ty, first) = (self.new_slot(Type::SIZE), self.mir.type_of(seed), self.mix(seed, view.lengths[0]));
        self.mir.store(slot, first, Access::Variable);
        self.for_each_element(view, element, |builder, address| {
            let (part, hash) =
                (builder.load(address, element, Access::Untyped), builder.mir.load(slot, ty, Access::Variable));
            let hash = builder.hash(&part, element, hash);
            builder.mir.store(slot, hash, Access::Variable);
        });
        self.mir.load(slot, ty, Access::Variable)
    }
}
