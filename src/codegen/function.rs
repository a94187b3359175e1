//! Lowering one function: its state, its parameters and its ways out.

use la_arena::{ArenaMap, Idx, RawIdx};
use rustc_hash::FxHashMap;

use super::debug::DebugFunction;
use super::loops::JumpTarget;
use super::passing::Prototype;
use super::ranges::Ranges;
use super::unit::Unit;
use crate::abi::Passing;
use crate::llvm::{self, Block, Builder, Value};
use crate::typed::*;

/// What an expression gives, and also what a variable is.
#[derive(Clone, Copy)]
pub enum Operand<'m> {
    Nothing,
    Number(Value<'m>),
    String {
        start: Value<'m>,
        length: Value<'m>,
    },
    /// A struct, or a variable that lives in memory, by its address.
    Memory(Value<'m>),
    Array(View<'m>),
}

/// An array, or a row or slice of one.
#[derive(Clone, Copy)]
pub struct View<'m> {
    pub start: Value<'m>,
    /// Where its dimensions begin in `Lowering::lengths`. A row's begin one further on.
    pub lengths: usize,
}

pub struct Lowering<'m, 'u> {
    pub unit: &'u mut Unit<'m>,
    pub builder: Builder<'m>,
    pub source: &'m Function,
    pub prototype: &'u Prototype<'m>,
    pub types: &'m Types,
    pub body: &'m Body,
    pub checks: Checks,
    pub ranges: Ranges,
    pub locals: ArenaMap<LocalId, Operand<'m>>,
    /// The memory of variables that a `switch` has made ahead of their declarations.
    pub bypassed: FxHashMap<LocalId, Value<'m>>,
    pub lengths: Vec<Value<'m>>,
    /// The heap memory that the open scopes own, the innermost last.
    pub owned: Vec<Value<'m>>,
    /// The bytes of structs and arrays in this frame so far.
    pub stack_used: u64,
    pub targets: Vec<JumpTarget<'m>>,
    /// The blocks that report faults. They go last, out of the reader's and the processor's way.
    pub cold: Vec<Block<'m>>,
    pub debug: Option<DebugFunction<'m>>,
}

pub fn define(unit: &mut Unit, id: FunctionId) {
    let callee = unit.callee(id);
    let mut lowering = Lowering::new(unit, id, callee.function, &callee.prototype);
    let body = lowering.source.body.as_ref().expect("only functions with bodies are defined");
    lowering.describe_function();
    let parameters = lowering.receive();
    (lowering.body, lowering.ranges) = (body, Ranges::of(body, lowering.unit.plan.program, lowering.checks));
    for (local, operand) in body.locals.iter().map(|(local, _)| local).zip(parameters.iter().copied()) {
        lowering.bind_parameter(local, operand);
    }
    lowering.start_entry();
    lowering.start_recovery(&parameters);
    lowering.statements(&body.statements);
    lowering.reach_end();
    lowering.cold.iter().for_each(|block| block.move_to_end());
}

pub fn parameter_local(index: usize) -> LocalId {
    Idx::from_raw(RawIdx::from_u32(index as u32))
}

impl<'m, 'u> Lowering<'m, 'u> {
    pub fn new(
        unit: &'u mut Unit<'m>,
        id: FunctionId,
        function: llvm::Function<'m>,
        prototype: &'u Prototype<'m>,
    ) -> Self {
        let program = unit.plan.program;
        let source = &program[id];
        Self {
            unit,
            builder: Builder::new(function.append_block("entry")),
            source,
            prototype,
            types: &program.types,
            body: &source.signature.lengths,
            checks: if source.origin == Origin::Prelude { Checks::Unchecked } else { program.checks },
            ranges: Ranges::default(),
            locals: ArenaMap::default(),
            bypassed: FxHashMap::default(),
            lengths: Vec::new(),
            owned: Vec::new(),
            stack_used: 0,
            targets: Vec::new(),
            cold: Vec::new(),
            debug: None,
        }
    }

    pub fn block(&self, name: &str) -> Block<'m> {
        self.builder.function().append_block(name)
    }

    /// Whether control can get to where the builder is.
    pub fn is_live(&self) -> bool {
        !self.builder.block().is_terminated()
    }

    pub fn name_of(&self, local: LocalId) -> &'m str {
        self.unit.plan.sources.slice(self.body[local].span)
    }

    /// The function's parameters, each array with all its lengths.
    pub fn receive(&mut self) -> Vec<Operand<'m>> {
        let (signature, prototype) = (&self.source.signature, self.prototype);
        let first = u32::from(prototype.call.result == Passing::Copy);
        let values: Vec<_> =
            (first..prototype.signature.params.len() as u32).map(|index| self.builder.param(index)).collect();
        let mut values = values.into_iter();
        let mut operands = Vec::new();
        for (index, (parameter, passing)) in signature.parameters.iter().zip(&prototype.call.arguments).enumerate() {
            let name = self.name_of(parameter_local(index));
            let operand = match self.unpack(passing, parameter.ty, &mut values.by_ref().map(|value| value.named(name)))
            {
                Operand::Memory(start) if parameter.ty.is_array() => {
                    let mut open =
                        || values.next().expect("each open dimension has a length").named(&format!("{name}.length"));
                    let lengths: Vec<_> = parameter
                        .dimensions
                        .iter()
                        .map(|&dimension| self.dimension(dimension).unwrap_or_else(&mut open))
                        .collect();
                    Operand::Array(self.view(start, lengths))
                }
                operand => operand,
            };
            self.locals.insert(parameter_local(index), operand);
            operands.push(operand);
        }
        operands
    }

    /// A parameter's length, unless it is the argument's own. The locals must be that function's parameters.
    pub fn dimension(&mut self, dimension: Dimension) -> Option<Value<'m>> {
        match dimension {
            Dimension::Open => None,
            Dimension::Fixed(length) => Some(self.unit.long(length as i64)),
            Dimension::Sized(length) => Some(self.number(length)),
        }
    }

    pub fn view(&mut self, start: Value<'m>, lengths: impl IntoIterator<Item = Value<'m>>) -> View<'m> {
        let first = self.lengths.len();
        self.lengths.extend(lengths);
        View { start, lengths: first }
    }

    pub fn bind_parameter(&mut self, local: LocalId, operand: Operand<'m>) {
        match operand {
            Operand::Number(_) | Operand::String { .. } if self.needs_memory(local) => {
                let ty = self.body[local].ty;
                let address = self.stack_slot(ty, &format!("{}.addr", self.name_of(local)));
                self.store(address, operand, ty, None);
                self.bind(local, Operand::Memory(address));
            }
            _ => self.bind(local, operand),
        }
    }

    pub fn bind(&mut self, local: LocalId, operand: Operand<'m>) {
        self.locals.insert(local, operand);
        self.describe_local(local, operand);
    }

    /// A number that never changes is just its value, and a counter is a phi. A debugger wants both in memory.
    pub fn needs_memory(&self, local: LocalId) -> bool {
        let Local { ty, changes, .. } = self.body[local];
        ty.is_aggregate() || changes == Changes::Freely || self.describes_variables()
    }

    fn reach_end(&mut self) {
        if !self.is_live() {
            return;
        }
        self.at(self.body.end);
        match self.source.signature.result {
            Type::Void => self.leave(Operand::Nothing),
            _ => self.fail("fail_missing_value", &[], self.body.end),
        }
    }

    pub fn return_statement(&mut self, value: Option<ExprId>) {
        let operand = match value {
            Some(value) if self.source.origin == Origin::Kaleidoscope => return self.return_in_tail_position(value),
            Some(value) if self.prototype.call.result == Passing::Copy => {
                self.write(value, self.builder.param(0));
                Operand::Nothing
            }
            Some(value) => self.value(value),
            None => Operand::Nothing,
        };
        self.leave(operand);
    }

    /// Returns. A result that goes in the caller's memory is there already.
    pub fn leave(&mut self, result: Operand<'m>) {
        let (prototype, mut values) = (self.prototype, Vec::new());
        if prototype.call.result != Passing::Copy {
            self.pack(result, &prototype.call.result, self.source.signature.result, &mut values);
        }
        self.release_from(0);
        if self.source.origin == Origin::TopLevel {
            self.finish_output();
        }
        match values[..] {
            [] => self.builder.ret_void(),
            [only] => self.builder.ret(only),
            _ => self.builder.ret(self.bundle(prototype.signature.returns, &values)),
        }
    }
}
