//! The integers and the addresses that go into a function and out of it.
//!
//! ```text
//! int f(int a[], int i) { count = a[i]; g(a) }      in: `i`, an `int` of `a`, and the result of `g`
//!                                                   out: an `int` of `count`, and the result of `f`
//! ```

use rustc_hash::FxHashSet;

use super::objects::Object;
use crate::mir::{Access, Body, Exit, External, Function, Instance, Op, Scalar, Value};
use crate::typed::Number;

/// Where an integer waits between one instruction and another. The program sees memory as only one type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell {
    Memory(Object, Number),
    Parameter(Instance, u32),
    Result(Instance),
}

pub struct Output {
    pub value: Value,
    pub number: Number,
    pub cell: Cell,
}

#[derive(Default)]
pub struct Flows {
    pub inputs: Vec<(Value, Cell)>,
    pub joined: Vec<(Object, Object)>,
    pub callees: Vec<Instance>,
}

impl Flows {
    pub fn of(Function { instance, signature, body }: &Function, open: &FxHashSet<Instance>) -> Self {
        let (function, mut flows) = (*instance, Self::default());
        for (index, parameter) in (0..).zip(signature.arguments()) {
            let is_open = open.contains(&function);
            if is_open && parameter.scalar() == Scalar::Address {
                flows.joined.push((Object::Parameter(function, index), Object::Unknown));
            } else if let Some(body) = body.as_ref().filter(|_| !is_open) {
                flows.take(body, body.parameters[index as usize], |_| Cell::Parameter(function, index));
            }
        }
        let Some(body) = body else { return flows };
        for &block in &body.order {
            body[block].code.iter().for_each(|&value| flows.add(function, body, value));
            body[block].exit.for_each_operand(|operand| flows.join(function, body, operand, Object::Unknown));
        }
        flows
    }

    fn add(&mut self, function: Instance, body: &Body, value: Value) {
        let object = |address| Object::at(function, body, address);
        match body[value].op {
            // The run-time support may read an address as a number, and write bytes a word at a time.
            Op::Load(_, Access::Untyped | Access::Volatile | Access::Unaligned | Access::Length) => {}
            Op::Store { address, value, access: Access::Unaligned } => {
                self.joined.push((object(address), Object::Unknown));
                self.join(function, body, value, Object::Unknown);
            }
            Op::Load(address, _) => self.take(body, value, |number| Cell::Memory(object(address), number)),
            Op::Store { value, .. } => self.join(function, body, value, Object::Unknown),
            Op::Copy { to, from, .. } => self.joined.push((object(to), object(from))),
            Op::Call(ref call) if call.callee == Instance::External(External::Free) => {}
            Op::Call(ref call) => {
                self.callees.push(call.callee);
                self.take(body, value, |_| Cell::Result(call.callee));
                let named = call.arguments.len() - call.extra.len();
                for (index, &argument) in call.arguments.iter().enumerate() {
                    let parameter =
                        if index < named { Object::Parameter(call.callee, index as u32) } else { Object::Unknown };
                    self.join(function, body, argument, parameter);
                }
            }
            Op::Offset(..) | Op::Element(_) | Op::Compare(..) | Op::Zero { .. } => {}
            // Any other use of an address loses track of it.
            ref other => other.for_each_operand(|operand| self.join(function, body, operand, Object::Unknown)),
        }
    }

    fn take(&mut self, body: &Body, value: Value, cell: impl FnOnce(Number) -> Cell) {
        self.inputs.extend(body.integer_type(value).map(|number| (value, cell(number))));
    }

    fn join(&mut self, function: Instance, body: &Body, value: Value, other: Object) {
        if body.type_of(value) == Scalar::Address {
            self.joined.push((Object::at(function, body, value), other));
        }
    }
}

/// The integers that a function stores, passes and returns.
pub fn outputs(function: Instance, body: &Body) -> Vec<Output> {
    let mut outputs = Vec::new();
    let mut give = |value, cell: &dyn Fn(Number) -> Cell| {
        outputs.extend(body.integer_type(value).map(|number| Output { value, number, cell: cell(number) }));
    };
    for &block in &body.order {
        for &value in &body[block].code {
            match body[value].op {
                Op::Store { address, value, .. } => {
                    give(value, &|it| Cell::Memory(Object::at(function, body, address), it))
                }
                Op::Call(ref call) => {
                    for (index, &argument) in (0..).zip(&call.arguments) {
                        give(argument, &|_| Cell::Parameter(call.callee, index));
                    }
                }
                Op::Constant(_)
                | Op::Parameter(_)
                | Op::Slot(..)
                | Op::Symbol(_)
                | Op::Phi
                | Op::Unary(..)
                | Op::Arithmetic(..)
                | Op::Overflows(..)
                | Op::Compare(..)
                | Op::InBounds(..)
                | Op::Select(..)
                | Op::Convert(_)
                | Op::Math(..)
                | Op::Offset(..)
                | Op::Element(_)
                | Op::Load(..)
                | Op::Copy { .. }
                | Op::Zero { .. }
                | Op::Check(_)
                | Op::Site
                | Op::Frame
                | Op::Describe(_) => {}
            }
        }
        if let Exit::Return(Some(result)) = body[block].exit {
            give(result, &|_| Cell::Result(function));
        }
    }
    outputs
}
