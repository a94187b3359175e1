//! Calls, parameters and results. A struct that travels in registers is taken apart and put together here.

use super::function::Translator;
use crate::abi::{Grouping, Passing};
use crate::llvm::{self, Access, Attribute, Cast, Position, Value};
use crate::mir::{self, Instance, Parameter};

/// The alignment that every piece of a struct has, if the struct has it.
const PIECE_ALIGNMENT: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallPosition {
    Inner,
    /// Its result is returned at once.
    Tail,
}

impl<'m> Translator<'m, '_> {
    /// Finds the value of each parameter.
    pub fn receive(&mut self) {
        let (prototype, signature) = (self.prototype, &self.function.signature);
        let incoming: Vec<_> = (0..prototype.signature.params.len() as u32).map(|it| self.builder.param(it)).collect();
        let mut incoming = incoming.into_iter();
        let result = signature.result_in_memory().map(|_| &prototype.call.result);
        let passings = result.into_iter().chain(&prototype.call.arguments);
        for (index, (parameter, passing)) in signature.arguments().zip(passings).enumerate() {
            let id = self.body.parameters[index];
            let value = match (passing, parameter) {
                (Passing::Nothing | Passing::Pieces(..), Parameter::Memory(ty)) => {
                    let slot = self.slot(ty, 1, self.name(id));
                    if index > 0 || result.is_none() {
                        self.unpack(passing, parameter, &mut incoming, slot);
                    }
                    slot
                }
                _ => incoming.next().expect("the signature has a value for it"),
            };
            self.define(id, value);
        }
    }

    pub fn call(&mut self, call: &mir::Call, position: CallPosition) -> Value<'m> {
        let written = &self.unit.plan.mir[call.callee].signature;
        let callee = (!matches!(call.callee, Instance::Indirect(_))).then(|| self.unit.callee(call.callee));
        let own = (callee.is_none() || !call.extra.is_empty()).then(|| self.unit.prototype(call.callee, &call.extra));
        let prototype =
            own.as_ref().or(callee.as_ref().map(|callee| &callee.prototype)).expect("there is one or the other");
        let given: Vec<_> = call.arguments.iter().map(|&argument| self.value(argument)).collect();
        let (destination, given) = given.split_at(written.result_in_memory().is_some().into());
        // An indirect call's first argument is not passed.
        let (address, skipped) = callee.as_ref().map_or_else(|| (given[0], 1), |callee| (callee.function.address(), 0));
        let mut arguments = if prototype.call.result == Passing::Copy { destination.to_vec() } else { Vec::new() };
        let parameters = written.parameters[skipped..].iter().chain(&call.extra);
        for ((&value, passing), &parameter) in given[skipped..].iter().zip(&prototype.call.arguments).zip(parameters) {
            self.pack(value, passing, parameter, &mut arguments);
        }
        let signature = &prototype.signature;
        let conventions = [signature.convention, self.prototype.signature.convention];
        if position == CallPosition::Tail && conventions == [llvm::Convention::Tail; 2] {
            return self.traced(|| self.builder.tail_call(address, signature, &arguments));
        }
        let result = self.traced(|| self.builder.call(address, signature, &arguments));
        if self.runs_seldom {
            result.add_call_attribute(Position::Function, Attribute::NoInline);
        }
        if let (passing @ Passing::Pieces(pieces, grouping), Some(parameter)) = (&prototype.call.result, written.result)
        {
            let mut parts = vec![result];
            if *grouping == Grouping::Separate && pieces.len() == 2 {
                parts = vec![self.builder.extract_value(result, 0), self.builder.extract_value(result, 1)];
            }
            self.unpack(passing, parameter, &mut parts.into_iter(), destination[0]);
        }
        result
    }

    pub fn leave(&mut self, result: Option<mir::Value>) {
        let (prototype, mut values) = (self.prototype, Vec::new());
        match (&prototype.call.result, self.function.signature.result) {
            (passing @ Passing::Pieces(..), Some(parameter)) => {
                let address = self.value(self.body.parameters[0]);
                self.pack(address, passing, parameter, &mut values);
            }
            _ => values.extend(result.map(|result| self.value(result))),
        }
        match values[..] {
            [] => self.builder.ret_void(),
            [only] => self.builder.ret(only),
            _ => self.builder.ret(self.bundle(prototype.signature.returns, &values)),
        }
    }

    /// Adds the LLVM values that carry one of MIR's.
    fn pack(&self, value: Value<'m>, passing: &Passing, parameter: Parameter, values: &mut Vec<Value<'m>>) {
        let (pieces, grouping) = match passing {
            Passing::Nothing => return,
            Passing::Scalar(_) | Passing::Stack | Passing::Copy => return values.push(value),
            Passing::Pieces(pieces, grouping) => (pieces, grouping),
        };
        let (builder, access) = (&self.builder, self.piece_access(parameter));
        let load = |piece| builder.load(self.unit.piece_type(piece), builder.byte_offset(value, piece.offset), access);
        if *grouping == Grouping::Separate {
            return values.extend(pieces.iter().map(load));
        }
        let register = self.unit.whole_register(&pieces[0]);
        let widened: Vec<_> = pieces.iter().map(|piece| self.resize(load(piece), register)).collect();
        values.push(self.bundle(self.unit.module.array_type(register, pieces.len() as u64), &widened));
    }

    /// Stores the pieces of a struct at an address.
    fn unpack(
        &self,
        passing: &Passing,
        parameter: Parameter,
        values: &mut dyn Iterator<Item = Value<'m>>,
        address: Value<'m>,
    ) {
        let Passing::Pieces(pieces, grouping) = passing else { return };
        let mut next = || values.next().expect("the signature has a value for each piece");
        let array = (*grouping == Grouping::Array).then(&mut next);
        for (index, piece) in (0..).zip(pieces) {
            let value = array.map_or_else(&mut next, |array| self.builder.extract_value(array, index));
            let value = self.resize(value, self.unit.piece_type(piece));
            self.builder.store(value, self.builder.byte_offset(address, piece.offset), self.piece_access(parameter));
        }
    }

    fn piece_access(&self, parameter: Parameter) -> Access<'m> {
        let Parameter::Memory(ty) = parameter else { unreachable!("only what is in memory has pieces") };
        Access::aligned(self.unit.plan.program.types.layout(ty).align.min(PIECE_ALIGNMENT) as u32)
    }

    fn resize(&self, value: Value<'m>, to: llvm::Type<'m>) -> Value<'m> {
        self.builder.cast(if value.ty().bits() < to.bits() { Cast::ZExt } else { Cast::Trunc }, value, to)
    }

    /// Several values as one struct or array.
    fn bundle(&self, ty: llvm::Type<'m>, values: &[Value<'m>]) -> Value<'m> {
        let mut bundle = self.unit.module.poison(ty);
        for (index, &value) in (0..).zip(values) {
            bundle = self.builder.insert_value(bundle, index, value);
        }
        bundle
    }
}
