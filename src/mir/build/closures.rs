//! Functions as arguments, and the variables that nested functions capture.
//!
//! A function is passed as a thunk and an environment. The environment is in the caller's frame, and holds the
//! function's captures. The thunk takes the arguments as the parameter's type says, and passes them on.
//!
//! ```text
//! int k; int add(int x) { x + k }      add(x, &k)
//! apply(add)                           apply(thunk<add>, &{&k})
//!                                      thunk<add>(x, environment) { add(x, environment[0]) }
//! ```

use super::aliasing::Root;
use super::builder::{Builder, Operand};
use super::signatures::{Boundary, Passing, Shape};
use crate::mir::{Access, Indirect, Instance, Known, Op, Scalar, Symbol, Value};
use crate::options::Level;
use crate::typed::*;

impl Builder<'_> {
    /// What a function captures, from among this one's variables.
    pub fn captures_for(&mut self, function: FunctionId) -> Vec<Operand> {
        let Function { captures, body: Some(inner), .. } = &self.program[function] else { return Vec::new() };
        let capture = |&local: &LocalId| {
            let own = self.captured.get(&inner[local].span.start).expect("it is declared or captured here");
            self.as_reference(self.locals[*own].clone(), inner[local].ty)
        };
        captures.iter().map(capture).collect()
    }

    pub fn function_value(&mut self, function: FunctionId, ty: FunctionTypeId) -> Operand {
        let (shape, captures) = (self.captures_shape(function), self.captures_for(function));
        let words = self.pack(&shape, &captures);
        let mut environment = self.mir.zero(Scalar::Address);
        if !words.is_empty() {
            environment = self.mir.new_value(Op::Slot(Type::LONG, words.len() as u32), Scalar::Address);
            self.store_words(environment, &words);
        }
        let code = self.mir.symbol(Symbol::Function(Instance::Thunk(function, ty)));
        Operand::Function { code, environment, known: Some(function) }
    }

    fn captures_shape(&self, function: FunctionId) -> Shape {
        let mut shape = self.context.shape(function, Boundary::ToyToToy);
        shape.parameters.drain(..self.program[function].signature.parameters.len());
        shape
    }

    /// When optimising, a function gets a copy for the functions that it is given, in which it calls them directly.
    pub fn instance_for(&self, function: FunctionId, operands: &[Operand]) -> Instance {
        let mut known = Known::default();
        let given =
            operands.iter().filter_map(|it| if let Operand::Function { known, .. } = it { Some(*known) } else { None });
        for (slot, function) in known.iter_mut().zip(given) {
            *slot = function;
        }
        let is_worth_it = self.context.options.level != Level::O0 && self.program[function].body.is_some();
        if is_worth_it && known != Known::default() {
            Instance::Specialized(function, known)
        } else {
            Instance::Source(function)
        }
    }

    /// Calls a function that was passed as an argument.
    pub fn call_parameter(
        &mut self,
        callee: &Operand,
        ty: FunctionTypeId,
        operands: &mut [Operand],
        destination: Option<Value>,
    ) -> Operand {
        let &Operand::Function { code, environment, known } = callee else { unreachable!("it is a function") };
        let shape = self.context.shape_of_type(ty, Boundary::ToyToToy);
        for ((_, passing), operand) in shape.parameters.iter().zip(&mut *operands) {
            let (Passing::Array(dimensions), Operand::Array(view)) = (passing, operand) else { continue };
            for (rank, (&dimension, &length)) in dimensions.iter().zip(&view.lengths).enumerate() {
                if let Some(needed) = self.build_dimension(dimension, Boundary::ToyToToy) {
                    self.check_fit(rank, needed, length, self.mir.site.span);
                }
            }
        }
        let mut arguments = self.pack(&shape, operands);
        arguments.push(environment);
        let instance = match known {
            Some(function) => Instance::Thunk(function, ty),
            None => {
                arguments.insert(0, code);
                Instance::Indirect(Indirect::Thunk(ty))
            }
        };
        self.call_shaped(instance, &shape, arguments, [].into(), destination)
    }

    pub fn build_thunk(&mut self, function: FunctionId, ty: FunctionTypeId) {
        let shape = self.context.shape_of_type(ty, Boundary::ToyToToy);
        let environment = self.mir.parameters[self.mir.parameters.len() - 2];
        self.scoped(|builder| {
            let mut operands = builder.receive(&shape);
            operands = builder.adapt(operands, ty, function);
            let (captures, mut offset) = (builder.captures_shape(function), 0);
            let mut next_word = |builder: &mut Self, ty| {
                let address = builder.mir.offset(environment, offset);
                offset += 8;
                builder.mir.load(address, ty, Access::Untyped)
            };
            for (ty, passing) in &captures.parameters {
                operands.push(builder.unpack(*ty, passing, Boundary::ToyToToy, &mut next_word));
            }
            let result = builder.call_function(function, &mut operands, [].into(), builder.result_address());
            builder.leave_with(&result);
        });
    }

    /// Makes the arguments for a parameter's type suit the function that was given for it, where `T` and `const T&`
    /// stand for each other.
    pub fn adapt(&mut self, operands: Vec<Operand>, ty: FunctionTypeId, function: FunctionId) -> Vec<Operand> {
        let shape = self.context.shape(function, self.context.boundary(function));
        let can_write = |it: &FunctionParameter| it.is_writable() || matches!(it.ty, Type::Function(_));
        let is_any_writable = self.types[ty].parameters.iter().any(can_write);
        let mut adapted = Vec::new();
        for (operand, (ty, passing)) in operands.into_iter().zip(&shape.parameters) {
            let (ty, span) = (*ty, self.mir.site.span);
            let is_at_risk = matches!(operand, Operand::Memory(_))
                && self.types.owns_memory(ty)
                && (is_any_writable || self.function_may_change(function, Root::Outside(ty)));
            adapted.push(match (passing, operand) {
                (Passing::Array(_) | Passing::Function(_), operand)
                | (Passing::Offered, operand @ Operand::Offered { .. }) => operand,
                (Passing::Reference, operand) => Operand::Memory(self.in_memory(&operand, ty)),
                (Passing::Number(_) | Passing::Text, Operand::Memory(address)) if !is_at_risk => {
                    self.load(address, ty, Access::Untyped)
                }
                (Passing::Number(_) | Passing::Text, operand @ (Operand::Number(_) | Operand::String { .. })) => {
                    operand
                }
                (Passing::Offered, operand) if !is_at_risk => {
                    Operand::Offered { address: self.in_memory(&operand, ty), may_move: self.mir.bool(false) }
                }
                (_, operand) => {
                    let address = self.new_temporary(ty, span);
                    self.copy_value(address, &Operand::Memory(operand.address()), ty);
                    match passing {
                        Passing::Offered => Operand::Offered { address, may_move: self.mir.bool(true) },
                        _ => self.load(address, ty, Access::Untyped),
                    }
                }
            });
        }
        // A built-in that can fail takes a `Site` last.
        if let Some(parameter) = self.program[function].signature.parameters.get(adapted.len()) {
            adapted.push(self.site(parameter.ty, self.mir.site.span));
        }
        adapted
    }
}
