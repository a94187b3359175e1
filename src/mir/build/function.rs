//! A function of the source: its parameters, and its ways out.

use la_arena::{Idx, RawIdx};

use super::builder::{Builder, Operand, View};
use super::scopes::Target;
use super::signatures::Boundary;
use crate::mir::{Access, Scope, Value};
use crate::operator::Comparison;
use crate::stack::with_room;
use crate::typed::*;

pub fn parameter_local(index: usize) -> LocalId {
    Idx::from_raw(RawIdx::from_u32(index as u32))
}

impl<'a> Builder<'a> {
    pub fn build_function(&mut self, id: FunctionId) {
        let function = self.enter(id);
        if function.origin == Origin::TopLevel {
            return self.build_entry(id);
        }
        let parameters = self.receive(function, Boundary::ToyToToy);
        self.body = function.body.as_ref().expect("the function is defined");
        self.bind_parameters(&parameters);
        self.start_recovery(id, &parameters);
        self.build_body(function.signature.result);
    }

    /// Makes this the code of a function of the source, for its faults and for a debugger.
    pub fn enter(&mut self, id: FunctionId) -> &'a Function {
        let (function, own_scope) = (&self.program[id], self.mir.site.scope);
        (self.origin, self.body) = (function.origin, &function.signature.lengths);
        if function.origin == Origin::Prelude {
            self.checks = Checks::Unchecked;
        } else {
            self.mir[own_scope] = Scope::Function { function: id, call: None };
        }
        function
    }

    pub fn build_body(&mut self, result: Type) {
        let body = self.body;
        self.scoped(|builder| {
            builder.build_statements(&body.statements);
            if !builder.is_live() {
                return;
            }
            builder.at(body.end);
            if result == Type::Void {
                builder.leave(None);
            } else {
                builder.fail(Runtime::FailMissingValue, body.end);
            }
        });
    }

    /// The function's parameters, each array with all its lengths.
    pub fn receive(&mut self, function: &Function, boundary: Boundary) -> Vec<Operand> {
        let first = usize::from(self.signature.result_in_memory().is_some());
        let mut values = self.mir.parameters.clone().into_iter().skip(first);
        let mut operands = Vec::new();
        for (index, parameter) in function.signature.parameters.iter().enumerate() {
            let local = parameter_local(index);
            let mut next = |builder: &mut Self, suffix| {
                builder.name_after(values.next().expect("the signature has a value for each part"), local, suffix)
            };
            let value = next(self, "");
            let operand = match parameter.ty {
                Type::Array(_) => {
                    let mut view = View::new(value, []);
                    for &dimension in &parameter.dimensions {
                        let length = match self.build_dimension(dimension, boundary) {
                            Some(length) => length,
                            None => next(self, ".length"),
                        };
                        view.lengths.push(length);
                    }
                    Operand::Array(view)
                }
                _ if parameter.is_reference => Operand::Memory(value),
                Type::Struct(_) => Operand::Memory(value),
                Type::String if boundary == Boundary::CToToy => self.string_from_c(value),
                Type::String => Operand::String { start: value, length: next(self, ".length") },
                Type::Number(_) | Type::Enum(..) | Type::Handle(_) => Operand::Number(value),
                Type::List(_) | Type::Function(_) => todo!(),
                Type::Void | Type::Error => unreachable!("no parameter has this type"),
            };
            self.locals.insert(local, operand.clone());
            operands.push(operand);
        }
        operands
    }

    /// A parameter's length, unless it is an argument. The locals must be that function's parameters.
    pub fn build_dimension(&mut self, dimension: Dimension, boundary: Boundary) -> Option<Value> {
        match dimension {
            _ if boundary.passes(dimension) => None,
            Dimension::Open => None,
            Dimension::Fixed(length) => Some(self.mir.long(length as i64)),
            Dimension::Sized(length) => Some(self.build_number(length)),
        }
    }

    pub fn bind_parameters(&mut self, parameters: &[Operand]) {
        for (index, operand) in parameters.iter().enumerate() {
            let (local, mut operand) = (parameter_local(index), operand.clone());
            if matches!(operand, Operand::Number(_) | Operand::String { .. }) && self.needs_memory(local) {
                let ty = self.body[local].ty;
                let slot = self.new_slot(ty);
                self.name_after(slot, local, ".addr");
                self.store(slot, &operand, ty, Access::Variable);
                operand = Operand::Memory(slot);
            }
            // Debug information numbers parameters from 1, in 16 bits.
            self.bind(local, operand, u16::try_from(index + 1).ok().map(|number| number - 1));
        }
    }

    /// A number that never changes is just its value, and a counter is a phi. A debugger wants both in memory.
    pub fn needs_memory(&self, local: LocalId) -> bool {
        let Local { ty, changes, .. } = self.body[local];
        ty.is_aggregate() || changes == Changes::Freely || self.describes_variables()
    }

    pub fn build_return(&mut self, value: Option<ExprId>) {
        let Some(value) = value else { return self.leave(None) };
        if self.signature.result_in_memory().is_some() {
            self.build_into(value, self.mir.parameters[0]);
            return self.leave(None);
        }
        if self.origin == Origin::Kaleidoscope {
            return self.build_tail(value);
        }
        match self.build_value(value) {
            Operand::Number(result) => self.leave(Some(result)),
            Operand::Nothing => self.leave(None),
            Operand::String { .. } | Operand::Memory(_) | Operand::Array(_) => unreachable!("these go in memory"),
        }
    }

    /// Cleans up and returns. A result in memory is there already.
    pub fn leave(&mut self, mut result: Option<Value>) {
        // A `main` that stands in for the entry gives 0, unless it gives an `int`.
        if let Some(ty) = self.signature.value().filter(|&ty| result.is_none_or(|it| self.mir.type_of(it) != ty)) {
            result = Some(self.mir.zero(ty));
        }
        self.jump_to(Target::Return, result);
    }

    /// Returns a Kaleidoscope value. A call uses no stack only if the return follows it directly, so each branch
    /// of an `if` gets its own.
    fn build_tail(&mut self, expr: ExprId) {
        let Expr { ref kind, span, .. } = self.body[expr];
        self.at(span);
        with_room(|| match *kind {
            ExprKind::Conditional { test, then, otherwise } => {
                let blocks = [self.mir.new_block("then"), self.mir.new_block("else")];
                self.build_branch(test, blocks[0], blocks[1]);
                for (block, branch) in blocks.into_iter().zip([then, otherwise]) {
                    self.mir.start(block);
                    self.build_tail(branch);
                }
            }
            ExprKind::Let { local, value, body } => {
                self.with_variable(local, value, span, |builder| builder.build_tail(body));
            }
            _ => {
                let result = self.build_number(expr);
                self.leave(Some(result));
            }
        });
    }

    /// Stops the program if a length is negative, as the passes take it that none is.
    pub fn check_length(&mut self, length: Value, span: crate::source::Span) {
        let is_valid = self.mir.compare_to_zero(Comparison::GreaterOrEqual, length);
        self.check(is_valid, Runtime::FailLength, &[length], span);
    }
}
