//! A function of the source: its parameters, and its ways out.

use la_arena::{Idx, RawIdx};

use super::aliasing::Root;
use super::builder::{Builder, Operand, View};
use super::memory::Lifetime;
use super::moves::Event;
use super::scopes::Target;
use super::signatures::{Boundary, Passing, Shape};
use crate::mir::{Access, Instance, Known, Scalar, Scope, Symbol, Value};
use crate::operator::Comparison;
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

pub fn parameter_local(index: usize) -> LocalId {
    Idx::from_raw(RawIdx::from_u32(index as u32))
}

impl<'a> Builder<'a> {
    pub fn build_function(&mut self, id: FunctionId, known: Known) {
        let function = self.enter(id);
        if function.origin == Origin::TopLevel {
            return self.build_entry(id);
        }
        let (mut operands, mut known) = (self.receive(&self.context.shape(id, Boundary::ToyToToy)), known.into_iter());
        for operand in &mut operands {
            if let Operand::Function { known: function, .. } = operand {
                *function = known.next().flatten();
            }
        }
        self.body = function.body.as_ref().expect("the function is defined");
        let (parameters, captures) = operands.split_at(function.signature.parameters.len());
        self.scoped(|builder| {
            for (index, operand) in parameters.iter().enumerate() {
                builder.bind_parameter(index, operand.clone());
            }
            for (&local, operand) in function.captures.iter().zip(captures) {
                builder.bind(local, operand.clone(), None);
            }
            builder.start_recovery(id, parameters);
            builder.build_body(function.signature.result);
        });
    }

    /// Makes this the code of a function of the source, for its faults and for a debugger.
    pub fn enter(&mut self, id: FunctionId) -> &'a Function {
        let (function, own_scope) = (&self.program[id], self.mir.site.scope);
        (self.origin, self.body) = (function.origin, &function.signature.lengths);
        if function.origin == Origin::Prelude {
            self.checks = Checks::Unchecked;
        } else if function.origin != Origin::Library {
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
                builder.fail(Runtime::FailMissingValue, &[], body.end);
            }
        });
    }

    /// The function's parameters, each array with all its lengths.
    pub fn receive(&mut self, shape: &Shape) -> Vec<Operand> {
        let first = usize::from(self.signature.result_in_memory().is_some());
        let mut values = self.mir.parameters.clone().into_iter().skip(first);
        let mut operands = Vec::with_capacity(shape.parameters.len());
        for (index, (ty, passing)) in shape.parameters.iter().enumerate() {
            let (local, mut suffix) = (parameter_local(index), "");
            let mut next = |builder: &mut Self, _| {
                let value = values.next().expect("the signature has a value for each part");
                if index < builder.body.locals.len() {
                    builder.name_after(value, local, suffix);
                }
                suffix = match passing {
                    Passing::Offered => ".may_move",
                    Passing::Function(_) => ".environment",
                    _ => ".length",
                };
                value
            };
            let operand = self.unpack(*ty, passing, shape.boundary, &mut next);
            // Later parameters' lengths may be written in terms of this one.
            self.locals.insert(local, operand.clone());
            operands.push(operand);
        }
        operands
    }

    /// Makes one operand of the values that carry it.
    pub fn unpack(
        &mut self,
        ty: Type,
        passing: &Passing,
        boundary: Boundary,
        next: &mut dyn FnMut(&mut Self, Scalar) -> Value,
    ) -> Operand {
        let first =
            next(self, if let &Passing::Number(number) = passing { Scalar::Number(number) } else { Scalar::Address });
        match *passing {
            Passing::Number(_) => Operand::Number(first),
            Passing::Reference | Passing::Struct => Operand::Memory(first),
            Passing::Array(ref dimensions) => {
                let mut view = View::new(first, []);
                for &dimension in dimensions {
                    let length = self.build_dimension(dimension, boundary).unwrap_or_else(|| next(self, Scalar::LONG));
                    view.lengths.push(length);
                }
                Operand::Array(view)
            }
            Passing::Text if boundary == Boundary::CToToy => {
                let copy = self.new_temporary(ty, self.mir.site.span);
                self.string_from_c(copy, first);
                Operand::Memory(copy)
            }
            Passing::Text => Operand::String { start: first, length: next(self, Scalar::LONG) },
            Passing::Offered => Operand::Offered { address: first, may_move: next(self, Scalar::BOOL) },
            Passing::Function(id) if boundary == Boundary::CToToy => {
                let code = self.mir.symbol(Symbol::Function(Instance::ThunkForC(id)));
                Operand::Function { code, environment: first, known: None }
            }
            Passing::Function(_) => {
                Operand::Function { code: first, environment: next(self, Scalar::Address), known: None }
            }
        }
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

    fn bind_parameter(&mut self, index: usize, mut operand: Operand) {
        let local = parameter_local(index);
        let Local { ty, changes, span, .. } = self.body[local];
        match operand {
            Operand::Number(_) | Operand::String { .. } if self.needs_memory(local) => {
                let slot = self.new_slot(ty);
                self.name_after(slot, local, ".addr");
                self.store(slot, &operand, ty, self.number_access(Access::Variable, ty));
                operand = Operand::Memory(slot);
            }
            Operand::Offered { address, may_move } if changes == Changes::Never => {
                self.declare_owner(local, may_move);
                operand = Operand::Memory(address);
            }
            Operand::Offered { address, may_move } => {
                let ((own, _), yes) = (self.reserve(ty, Lifetime::Variable, span), self.mir.bool(true));
                self.name_after(own, local, ".addr");
                self.drop_later(own, ty);
                self.located(span, |builder| builder.move_or_copy(own, address, ty, may_move));
                self.declare_owner(local, yes);
                operand = Operand::Memory(own);
            }
            _ => {}
        }
        self.bind(local, operand, debug_number(index));
    }

    /// Says that a variable has just been given a value, which it may give away if `is_owned`.
    pub fn declare_owner(&mut self, local: LocalId, is_owned: Value) {
        if !self.body[local].is_captured {
            self.variables.owned.insert(local, is_owned);
            self.note_root(Root::Local(local), Event::Overwrite);
        }
    }

    /// Tells a debugger of a stub's parameters.
    pub fn describe_parameters(&mut self, operands: &[Operand]) {
        if self.describes_variables() {
            for (index, operand) in operands.iter().enumerate() {
                let place = self.as_reference(operand.clone(), self.body[parameter_local(index)].ty);
                self.describe(parameter_local(index), &place, debug_number(index));
            }
        }
    }

    /// A number that never changes is just its value, and a counter is a phi. A debugger wants both in memory.
    pub fn needs_memory(&self, local: LocalId) -> bool {
        let Local { ty, changes, .. } = self.body[local];
        ty.is_aggregate() || changes == Changes::Freely || self.describes_variables()
    }

    pub fn build_return(&mut self, value: Option<ExprId>) {
        let Some(value) = value else { return self.leave(None) };
        if let Some(address) = self.result_address() {
            // After an error, only what this function has registered is dropped.
            if self.owns(value) && self.context.options.product.recovers() {
                let result = self.build_temporary(value);
                self.move_temporary(address, result, self.body[value].ty);
            } else {
                self.build_into(value, address);
            }
            return self.leave(None);
        }
        if self.origin == Origin::Kaleidoscope {
            return self.build_tail(value);
        }
        let result = self.build_value(value);
        self.leave_with(&result);
    }

    /// Where the result goes, if it is in memory.
    pub fn result_address(&self) -> Option<Value> {
        self.signature.result_in_memory().map(|_| self.mir.parameters[0])
    }

    pub fn leave_with(&mut self, result: &Operand) {
        self.leave(if let &Operand::Number(number) = result { Some(number) } else { None });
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
    pub fn check_length(&mut self, length: Value, span: Span) {
        let is_valid = self.mir.compare_to_zero(Comparison::GreaterOrEqual, length);
        self.check(is_valid, Runtime::FailLength, &[length], span);
    }
}

/// Debug information numbers parameters from 1, in 16 bits.
fn debug_number(index: usize) -> Option<u16> {
    u16::try_from(index + 1).ok().map(|number| number - 1)
}
