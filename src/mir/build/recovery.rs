//! Code that survives a run-time error. The prelude's *Surviving* section is the other half.
//!
//! Each way in from outside sets up a guard. An error jumps straight back to the innermost one, so
//! it crosses only Toy's frames, whose clean-ups are on the thread's list and are run first.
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
use super::scopes::Action;
use crate::mir::{Access, External, Glue, Instance, Op, Scalar, Symbol, Value};
use crate::operator::Comparison;
use crate::options::Product;
use crate::source::Span;
use crate::typed::*;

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

    fn thread_field(&mut self, name: &str) -> Value {
        let Type::Struct(state) = self.program.runtime_parameter(Runtime::EnterGuard, 0) else {
            unreachable!("it takes a `Thread`")
        };
        let (thread, field) = (self.thread(), self.types[state].fields.iter().find(|field| &*field.name == name));
        self.mir.offset(thread, field.expect("`Thread` has the field").offset)
    }

    /// Calls one of the prelude's functions that take the `Thread` first.
    fn call_with_thread(&mut self, function: Runtime, rest: &[Operand]) -> Operand {
        let mut operands = [&[Operand::Memory(self.thread())], rest].concat();
        self.call_function(self.program.runtime_function(function), &mut operands, [].into(), None)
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
        let (report, null) = (self.thread_field("report"), self.mir.zero(Scalar::Address));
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
        let goes_deeper = |expr: &Expr| match expr.kind {
            ExprKind::Call(callee, _) => program[callee].origin != Origin::Prelude,
            ref kind => matches!(kind, ExprKind::CallParameter(..)),
        };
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

    /// Builds code that C calls back. An error cannot jump over C's frames, so it ends the process.
    pub fn without_guard<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        if !self.recovers() {
            return build(self);
        }
        let (field, none) = (self.thread_field("guard"), self.mir.long(0));
        let guard = self.mir.load(field, Scalar::LONG, Access::Untyped);
        self.mir.store(field, none, Access::Untyped);
        let result = build(self);
        self.mir.store(field, guard, Access::Untyped);
        result
    }

    /// Puts a clean-up on the thread's list, as the one before, a function, an address and a count.
    pub fn record_cleanup(&mut self, action: Action, address: Value) -> Option<Value> {
        if !self.recovers() {
            return None;
        }
        let (function, count) = match action {
            Action::Free => (Instance::External(External::Free), None),
            Action::Drop(ty) => (Instance::Glue(Glue::Drop, ty), None),
            Action::DropElements(ty, count) => (Instance::Glue(Glue::DropElements, ty), Some(count)),
            Action::EndLoan => (Instance::Glue(Glue::EndLoan, Type::Void), None),
            Action::Nothing => return None,
        };
        let (record, latest) =
            (self.mir.new_value(Op::Slot(Type::LONG, 4), Scalar::Address), self.thread_field("cleanups"));
        let (earlier, function) =
            (self.mir.load(latest, Scalar::Address, Access::Untyped), self.mir.symbol(Symbol::Function(function)));
        let count = count.unwrap_or_else(|| self.mir.long(0));
        self.store_words(record, &[earlier, function, address, count]);
        self.mir.store(latest, record, Access::Untyped);
        Some(record)
    }

    /// Takes the latest clean-up off that list.
    pub fn forget_cleanup(&mut self, record: Value) {
        let (earlier, latest) =
            (self.mir.load(record, Scalar::Address, Access::Untyped), self.thread_field("cleanups"));
        self.mir.store(latest, earlier, Access::Untyped);
    }
}
