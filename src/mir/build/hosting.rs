//! Calls between Toy and a Rust program: the library's host, or the REPL.
//!
//! Whatever its signature, a function is entered as `void enter(long words[], void take(words, context), context)`.
//! A number or a reference is one word, a string or a list is its address and its length, and an array is its address
//! and then each of its lengths. The result replaces the first words, and `take` reads it before it is dropped.
//! Toy calls the host with such words too. Each side copies the strings and lists that it is given.

use super::builder::{Builder, Operand, View};
use super::strings::Piece;
use crate::mir::{Access, External, Indirect, Instance, Op, Scalar, Value};
use crate::operator::Comparison;
use crate::typed::*;

/// The fewest words that a call has: enough for any result.
pub const RESULT_WORDS: usize = 2;

impl Builder<'_> {
    pub fn build_host_entry(&mut self, id: FunctionId) {
        let (function, words) = (&self.program[id], self.mir.parameters[0]);
        let ty = function.signature.result;
        self.pinned_span = Some(function.span);
        self.at(function.span);
        let call = |builder: &mut Self| {
            builder.scoped(|builder| {
                let destination = builder.types.owns_memory(ty).then(|| builder.new_temporary(ty, function.span));
                let result = builder.call_from_words(id, words, destination);
                let result =
                    destination.map_or(result, |address| Operand::Array(builder.view(&Operand::Memory(address), ty)));
                builder.write_words(&result, ty, words);
                let [words, take, context] = [0, 1, 2].map(|index| builder.mir.parameters[index]);
                let [words, context] = [words, context].map(|address| builder.mir.convert(address, Number::Long));
                builder.call(Instance::Indirect(Indirect::Words), vec![take, words, context, context]);
            })
        };
        self.guarded(function.span, call, |builder| builder.leave(None));
        self.leave(None);
    }

    fn load_word(&mut self, ty: Scalar, words: Value, index: usize) -> Value {
        let address = self.mir.offset(words, index as u64 * 8);
        self.mir.load(address, ty, Access::Untyped)
    }

    fn call_from_words(&mut self, id: FunctionId, words: Value, destination: Option<Value>) -> Operand {
        let function = &self.program[id];
        if function.origin == Origin::TopLevel {
            // It takes nothing, or `argc` and `argv`.
            let parameters = self.context.signature(Instance::Source(id)).parameters.into_iter().enumerate();
            let arguments = parameters.map(|(index, it)| self.load_word(it.scalar(), words, index)).collect();
            return Operand::Number(self.call(Instance::Source(id), arguments));
        }
        let (mut operands, mut first) = (Vec::new(), 0);
        for parameter in &function.signature.parameters {
            operands.push(self.read_words(parameter, words, first));
            first += word_count(parameter);
        }
        self.offer_all(id, &mut operands);
        self.call_function(id, &mut operands, [].into(), destination)
    }

    fn read_words(&mut self, parameter: &Parameter, words: Value, first: usize) -> Operand {
        if parameter.ty.is_array() {
            let start = self.load_word(Scalar::Address, words, first);
            let ranks = 1..=parameter.dimensions.len();
            Operand::Array(View::new(start, ranks.map(|rank| self.load_word(Scalar::LONG, words, first + rank))))
        } else if self.types.owns_memory(parameter.ty) {
            let (copy, address) =
                (self.new_temporary(parameter.ty, self.mir.site.span), self.mir.offset(words, first as u64 * 8));
            self.copy_from_words(copy, address, parameter.ty);
            Operand::Memory(copy)
        } else if parameter.is_reference {
            Operand::Memory(self.load_word(Scalar::Address, words, first))
        } else {
            let address = self.mir.offset(words, first as u64 * 8);
            self.load(address, parameter.ty, Access::Untyped)
        }
    }

    /// Makes a string or a list of the host's. The elements of a list of those are two words each.
    fn copy_from_words(&mut self, to: Value, words: Value, ty: Type) {
        let source = View::new(self.load_word(Scalar::Address, words, 0), [self.load_word(Scalar::LONG, words, 1)]);
        let element = self.element_of(ty);
        if ty == Type::String {
            return self.new_string(to, &[Piece::Bytes { start: source.start, length: source.lengths[0] }]);
        }
        if !self.types.owns_memory(element) {
            return self.copy_elements(to, &source, ty);
        }
        let copy = self.new_list(to, source.lengths[0], ty);
        self.count_up_to(source.lengths[0], |builder, index| {
            let (to, from) =
                (builder.element_address(&copy, index, element), builder.element_address(&source, index, Type::String));
            builder.copy_from_words(to, from, element);
        });
    }

    /// Calls the host's function with this index.
    pub fn call_host(
        &mut self,
        index: usize,
        signature: &Signature,
        operands: &[Operand],
        destination: Option<Value>,
    ) -> Operand {
        let count = signature.parameters.iter().map(word_count).sum::<usize>().max(RESULT_WORDS);
        let words = self.mir.new_value(Op::Slot(Type::LONG, count as u32), Scalar::Address);
        let mut first = 0;
        for (parameter, operand) in signature.parameters.iter().zip(operands) {
            let address = self.mir.offset(words, first as u64 * 8);
            match *operand {
                _ if self.types.owns_memory(parameter.ty) => {
                    let view = Operand::Array(self.view(operand, parameter.ty));
                    self.write_words(&view, parameter.ty, address);
                }
                Operand::Memory(place) if parameter.is_reference => self.store_words(address, &[place]),
                _ => self.write_words(operand, parameter.ty, address),
            }
            first += word_count(parameter);
        }
        let index = self.mir.long(index as i64);
        let status = self.call_external(External::HostCall, vec![index, words]);
        let succeeded = self.mir.compare_to_zero(Comparison::Equal, status);
        let complaint = [self.load_word(Scalar::Address, words, 0), self.load_word(Scalar::LONG, words, 1)];
        self.require(succeeded, Runtime::Fail, &complaint, self.mir.site.span);
        let Some(destination) = destination else { return self.load(words, signature.result, Access::Untyped) };
        self.copy_from_words(destination, words, signature.result);
        Operand::Nothing
    }

    fn write_words(&mut self, operand: &Operand, ty: Type, words: Value) {
        match operand {
            Operand::Array(_) => self.store_words(words, &self.view_values(operand)),
            _ => self.store(words, operand, ty, Access::Untyped),
        }
    }
}

fn word_count(parameter: &Parameter) -> usize {
    if matches!(parameter.ty, Type::String | Type::List(_)) { 2 } else { 1 + parameter.dimensions.len() }
}
