//! Calls between Toy and a Rust program: the library's host, or the REPL.
//!
//! Whatever its signature, a function is entered as `void enter(long words[])`, and calls the host
//! the same way. A number or a reference is one word, a string is two, and an array is its address
//! and then each of its lengths. The result replaces the first words.

use super::builder::{Builder, Operand, View};
use crate::mir::{Access, External, Instance, Op, Scalar, Value};
use crate::operator::Comparison;
use crate::source::Span;
use crate::typed::*;

/// The fewest words that a call has: enough for any result.
pub const RESULT_WORDS: usize = 2;

impl Builder<'_> {
    pub fn build_host_entry(&mut self, id: FunctionId) {
        let (function, words) = (&self.program[id], self.mir.parameters[0]);
        let call = |builder: &mut Self| builder.scoped(|builder| builder.call_from_words(id, words));
        let result = self.guarded(function.span, call, |builder| builder.leave(None));
        self.store(words, &result, function.signature.result, Access::Untyped);
        self.leave(None);
    }

    fn load_word(&mut self, ty: Scalar, words: Value, index: usize) -> Value {
        let address = self.mir.offset(words, index as u64 * 8);
        self.mir.load(address, ty, Access::Untyped)
    }

    fn call_from_words(&mut self, id: FunctionId, words: Value) -> Operand {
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
        self.fit_lengths(&function.signature, &mut operands, function.span);
        self.invoke(id, &operands, [].into(), None)
    }

    fn read_words(&mut self, parameter: &Parameter, words: Value, first: usize) -> Operand {
        if parameter.ty.is_array() {
            let start = self.load_word(Scalar::Address, words, first);
            let ranks = 1..=parameter.dimensions.len();
            Operand::Array(View::new(start, ranks.map(|rank| self.load_word(Scalar::LONG, words, first + rank))))
        } else if parameter.is_reference {
            Operand::Memory(self.load_word(Scalar::Address, words, first))
        } else {
            let address = self.mir.offset(words, first as u64 * 8);
            self.load(address, parameter.ty, Access::Untyped)
        }
    }

    /// Calls the host's function with this index.
    pub fn call_host(&mut self, index: usize, signature: &Signature, operands: &[Operand], span: Span) -> Operand {
        let count = signature.parameters.iter().map(word_count).sum::<usize>().max(RESULT_WORDS);
        let words = self.mir.new_value(Op::Slot(Type::LONG, count as u32), Scalar::Address);
        let mut first = 0;
        for (parameter, operand) in signature.parameters.iter().zip(operands) {
            let address = self.mir.offset(words, first as u64 * 8);
            self.write_words(parameter, operand, address);
            first += word_count(parameter);
        }
        let index = self.mir.long(index as i64);
        let status = self.call_external(External::HostCall, vec![index, words]);
        let succeeded = self.mir.compare_to_zero(Comparison::Equal, status);
        let complaint = [self.load_word(Scalar::Address, words, 0), self.load_word(Scalar::LONG, words, 1)];
        self.require(succeeded, Runtime::Fail, &complaint, span);
        self.load(words, signature.result, Access::Untyped)
    }

    fn write_words(&mut self, parameter: &Parameter, operand: &Operand, words: Value) {
        match operand {
            Operand::Array(view) => {
                for (index, &word) in (0..).zip([view.start].iter().chain(&view.lengths)) {
                    let address = self.mir.offset(words, index * 8);
                    self.mir.store(address, word, Access::Untyped);
                }
            }
            &Operand::Memory(address) if parameter.is_reference => self.mir.store(words, address, Access::Untyped),
            _ => self.store(words, operand, parameter.ty, Access::Untyped),
        }
    }
}

fn word_count(parameter: &Parameter) -> usize {
    if parameter.ty == Type::String && !parameter.is_reference { 2 } else { 1 + parameter.dimensions.len() }
}
