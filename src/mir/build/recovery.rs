//! Code that survives a run-time error. The prelude's *Surviving* section is the other half.
//!
//! Each way in from outside sets up a guard. An error jumps straight back to the innermost one, so
//! it crosses only Toy's frames, and the guard frees the heap arrays that those frames owned.
//!
//! ```text
//! int f(int x) {
//!     Guard guard
//!     if (_setjmp(enter_guard(thread, guard))) { leave_guard(thread, guard); return 0 }
//!     int result = toy.f(x)
//!     finish_guard(thread, guard)
//!     return result
//! }
//! ```

use super::builder::{Builder, Operand};
use crate::mir::{External, Op, Scalar, Symbol, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::options::Product;
use crate::source::Span;
use crate::typed::*;

/// The two links that put a heap array on its guard's list. They come just before its elements.
pub const ARRAY_HEADER: usize = 16;

impl Builder<'_> {
    fn recovers(&self) -> bool {
        self.context.options.product.recovers()
    }

    /// The address of this thread's `Thread`.
    pub fn thread(&mut self) -> Value {
        match self.context.options.product {
            Product::Embedded(_) => self.call_external(External::HostThread, Vec::new()),
            _ => self.mir.symbol(Symbol::Thread),
        }
    }

    /// Calls one of the prelude's functions that take the `Thread` first.
    fn call_with_thread(&mut self, function: Runtime, rest: &[Operand]) -> Operand {
        let operands = [&[Operand::Memory(self.thread())], rest].concat();
        self.call_runtime(function, &operands)
    }

    /// Builds `call` under a guard, and gives what it gives. After an error, `on_fault` must return instead.
    pub fn guarded<T>(&mut self, span: Span, call: impl FnOnce(&mut Self) -> T, on_fault: impl FnOnce(&mut Self)) -> T {
        let address = self.new_slot(self.program.runtime_parameter(Runtime::EnterGuard, 1));
        let guard = [Operand::Memory(address), Operand::Number(self.mir.convert(address, Number::Long))];
        let Operand::Number(landing) = self.call_with_thread(Runtime::EnterGuard, &guard) else {
            unreachable!("it gives an address")
        };
        let jumped = self.call_external(External::Setjmp, vec![landing]);
        let has_failed = self.mir.compare_to_zero(Comparison::NotEqual, jumped);
        let (failed, run) = (self.mir.new_block("failed"), self.mir.new_block("run"));
        self.mir.branch(has_failed, failed, run);
        self.mir.start(failed);
        self.call_with_thread(Runtime::LeaveGuard, &guard[..1]);
        on_fault(self);
        self.mir.start(run);
        self.check_stack(0, span);
        let result = call(self);
        self.call_with_thread(Runtime::FinishGuard, &guard[..1]);
        result
    }

    /// `const char *NAME_error(void)`, which is null if the latest call succeeded.
    pub fn build_error_report(&mut self) {
        let Operand::Number(length) = self.call_with_thread(Runtime::WriteReport, &[]) else {
            unreachable!("it gives a length")
        };
        let Type::Struct(state) = self.program.runtime_parameter(Runtime::WriteReport, 0) else {
            unreachable!("it takes a `Thread`")
        };
        let (thread, field) = (self.thread(), self.types[state].fields.last().expect("the report is the last field"));
        let (report, null) = (self.mir.offset(thread, field.offset), self.mir.zero(Scalar::Address));
        let is_empty = self.mir.compare_to_zero(Comparison::Equal, length);
        let result = self.mir.select(is_empty, null, report);
        self.leave(Some(result));
    }

    /// What a function does first: `toy_runtime_error` goes back to the guard, and a caller tests the stack.
    pub fn start_recovery(&mut self, id: FunctionId, parameters: &[Operand]) {
        if !self.recovers() {
            return;
        }
        let program = self.program;
        let goes_deeper =
            |expr: &Expr| matches!(expr.kind, ExprKind::Call(it, _) if program[it].origin != Origin::Prelude);
        if program.as_runtime(id) == Some(Runtime::Stop) {
            self.call_with_thread(Runtime::Recover, parameters);
        } else if self.origin != Origin::Prelude && self.body.exprs.values().any(goes_deeper) {
            self.check_stack(0, program[id].span);
        }
    }

    /// Before a call of C's `exit`, which would end the host too.
    pub fn intercept_exit(&mut self, function: FunctionId, operands: &[Operand], span: Span) {
        if self.recovers() && self.program.is_exit(function) {
            let status = match *operands {
                [Operand::Number(status)] if self.mir.type_of(status) == Scalar::INT => status,
                _ => self.mir.zero(Scalar::INT),
            };
            let site = self.site(self.program.runtime_parameter(Runtime::RecoverFromExit, 2), span);
            self.call_with_thread(Runtime::RecoverFromExit, &[Operand::Number(status), site]);
        }
    }

    /// The bytes to ask the heap for.
    pub fn with_header(&mut self, size: Value) -> Value {
        let header = if self.recovers() { ARRAY_HEADER as i64 } else { 0 };
        let header = self.mir.long(header);
        self.mir.wrapping(Arithmetic::Add, size, header)
    }

    /// Puts a block from the heap on the guard's list, and gives the array in it.
    pub fn track(&mut self, block: Value) -> Value {
        if !self.recovers() {
            return block;
        }
        let address = self.mir.convert(block, Number::Long);
        self.call_with_thread(Runtime::TrackArray, &[Operand::Number(address)]);
        self.mir.offset(block, ARRAY_HEADER as u64)
    }

    /// Takes an array off the guard's list, and gives the block that it is in.
    pub fn untrack(&mut self, array: Value) -> Value {
        if !self.recovers() {
            return array;
        }
        let block = self.mir.compute(Op::Offset(array, -(ARRAY_HEADER as i64)), Scalar::Address);
        self.call_external(External::Remque, vec![block]);
        block
    }
}
