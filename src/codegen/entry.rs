//! The ways in from C: `main`, and exported functions.

use super::function::{Lowering, Operand};
use super::unit::Unit;
use crate::abi::{Convention, Passing};
use crate::llvm::{Access, Cast, IntOp, IntPredicate, Intrinsic};
use crate::source::Span;
use crate::typed::{FunctionId, Number, Origin, Type};

/// Gives a function its C name. Where C would pass things another way, or is to survive an error,
/// that name is a small function that passes them on.
pub fn export(unit: &mut Unit, id: FunctionId) {
    let (callee, name) = (unit.callee(id), &unit.plan.program[id].name);
    let prototype = unit.prototype(id, Convention::Exported, &[]);
    if !unit.plan.recovers()
        && prototype.call == callee.prototype.call
        && prototype.signature.convention == callee.prototype.signature.convention
    {
        unit.module.add_alias(name, callee.function);
        return;
    }
    let function = unit.module.add_function(name, &prototype.signature);
    unit.prepare_definition(function);
    let mut lowering = Lowering::new(unit, id, function, &prototype);
    let operands = lowering.receive();
    lowering.describe_wrapper(&operands);
    let destination = (prototype.call.result == Passing::Copy).then(|| lowering.builder.param(0));
    let result = match lowering.unit.plan.recovers() {
        true => lowering.guarded(|it| it.invoke(id, &operands, &[], destination), |it| it.leave_with_zero(destination)),
        false => lowering.invoke(id, &operands, &[], destination),
    };
    lowering.leave(result);
}

impl<'m> Lowering<'m, '_> {
    /// In `main`, sets up the report of a stack overflow.
    pub fn start_entry(&mut self) {
        let plan = self.unit.plan;
        if self.source.origin != Origin::TopLevel || !plan.may_overflow_stack || plan.hosting.is_some() {
            return;
        }
        let module = self.unit.module;
        let frame = self.builder.intrinsic(
            Intrinsic::FrameAddress,
            &[module.ptr_type()],
            &[module.const_zero(module.int_type(32))],
        );
        let handler = self.unit.runtime("on_segmentation_fault").function.address();
        let addresses = [frame, handler].map(|address| self.builder.cast(Cast::PtrToInt, address, module.int_type(64)));
        self.builder.call_function(self.unit.runtime("guard_stack").function, &addresses);
    }

    /// Before the program ends, stops with an error if some of its output was lost. A host checks that itself.
    pub fn finish_output(&mut self) {
        if self.unit.plan.hosting.is_none() && self.unit.plan.may_print {
            self.builder.call_function(self.unit.runtime("finish_output").function, &[]);
        }
    }

    /// `argv` without the program's name, as an array of strings.
    pub fn program_arguments(&mut self, span: Span) -> Operand<'m> {
        let (module, one) = (self.unit.module, self.unit.long(1));
        let count = self.resize_integer(self.builder.param(0), Number::Int, Number::Long);
        let strings = self.allocate(self.builder.int_op(IntOp::Mul, count, self.unit.long(16)), span);
        self.owned.push(strings);
        let (before, test, body, end) =
            (self.builder.block(), self.block("arguments"), self.block("argument"), self.block("arguments.end"));
        self.builder.br(test);
        self.builder.continue_in(test);
        let done = self.builder.phi(one.ty());
        let next = self.builder.int_op(IntOp::Add, done.value(), one);
        self.builder.cond_br(self.builder.icmp(IntPredicate::Slt, next, count), body, end);
        self.builder.continue_in(body);
        let pointer = self.builder.load(
            module.ptr_type(),
            self.builder.gep(module.ptr_type(), self.builder.param(1), next),
            Access::aligned(8),
        );
        let string = self.string_from_c(pointer);
        self.store(
            self.builder.gep(self.unit.memory_type(Type::String), strings, done.value()),
            string,
            Type::String,
            None,
        );
        self.builder.br(test);
        done.add_incoming(self.unit.long(0), before);
        done.add_incoming(next, body);
        self.builder.continue_in(end);
        Operand::Array(self.view(strings, [done.value()]))
    }
}
