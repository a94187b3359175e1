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
//!     leave_guard(thread, guard)
//!     return result
//! }
//! ```

use super::function::{Lowering, Operand};
use super::unit::Unit;
use super::{OnFault, Plan};
use crate::llvm::{self, Access, Attribute, Cast, IntOp, IntPredicate, Intrinsic, Linkage, Position, Value};
use crate::source::Span;
use crate::typed::*;

/// The two links that put a heap array on its guard's list. They come just before its elements.
pub const ARRAY_HEADER: usize = 16;

/// What this code needs from C, besides what all code does.
const NEEDED: [&str; 11] = [
    "sprintf",
    "strnlen",
    "_setjmp",
    "_longjmp",
    "insque",
    "remque",
    "pthread_self",
    "pthread_getattr_np",
    "pthread_attr_getstack",
    "pthread_attr_destroy",
    "__tls_get_addr",
];

impl Plan<'_> {
    pub(super) fn recovers(&self) -> bool {
        self.options.on_fault != OnFault::Exit
    }

    /// The name of the function that gives C the latest call's error.
    pub fn error_function(&self) -> Option<String> {
        if let OnFault::ReturnToC { library } = &self.options.on_fault {
            Some(format!("{library}_error"))
        } else {
            None
        }
    }

    pub(super) fn is_reserved_for_recovery(&self, name: &str) -> bool {
        self.recovers() && (NEEDED.contains(&name) || self.error_function().is_some_and(|own| own == name))
    }
}

impl<'m> Unit<'m> {
    /// The type of a parameter of one of the prelude's functions.
    fn runtime_type(&self, function: &str, parameter: usize) -> Type {
        let program = self.plan.program;
        program[program.runtime[function]].signature.parameters[parameter].ty
    }

    /// Each object has a `Thread` of its own for each thread.
    fn thread_local_state(&self) -> Value<'m> {
        const NAME: &str = "toy.runtime.thread";
        let declare = || {
            let ty = self.memory_type(self.runtime_type("enter_guard", 0));
            let global = self.module.add_global(NAME, ty);
            global.set_thread_local();
            global.set_alignment(8);
            if self.index == 0 {
                global.set_initializer(self.module.const_zero(ty));
            }
            if self.plan.is_split() {
                global.set_hidden()
            } else {
                global.set_linkage(Linkage::Internal)
            }
            global
        };
        self.module.global(NAME).unwrap_or_else(declare).address()
    }

    /// Defines `const char *NAME_error(void)`, if this unit is the one to have it.
    pub fn export_error_function(&mut self) {
        let Some(name) = self.plan.error_function().filter(|_| self.index == 0) else { return };
        let pointer = self.module.ptr_type();
        let function = self.module.add_function(&name, &llvm::Signature::new(pointer, &[]));
        self.prepare_definition(function);
        let (builder, thread) = (llvm::Builder::new(function.append_block("entry")), self.thread_local_state());
        let length = builder.call_function(self.runtime("write_report").function, &[thread]);
        let is_empty = builder.icmp(IntPredicate::Eq, length, self.module.const_zero(length.ty()));
        let Type::Struct(state) = self.runtime_type("enter_guard", 0) else { unreachable!("it is a `Thread`") };
        let report = self.plan.program.types[state].fields.last().expect("the report is the last field");
        builder.ret(builder.select(
            is_empty,
            self.module.const_zero(pointer),
            builder.byte_offset(thread, report.offset),
        ));
    }
}

impl<'m> Lowering<'m, '_> {
    /// The address of this thread's `Thread`.
    fn thread(&mut self) -> Value<'m> {
        match self.unit.plan.hosting {
            Some(hosting) => self.hosts_thread(hosting),
            None => self.builder.byte_offset(self.unit.thread_local_state(), 0),
        }
    }

    /// Calls one of the prelude's functions that take the `Thread` first.
    fn call_with_thread(&mut self, name: &str, rest: &[Operand<'m>]) -> Operand<'m> {
        let operands = [&[Operand::Memory(self.thread())], rest].concat();
        self.invoke(self.unit.plan.program.runtime[name], &operands, &[], None)
    }

    fn address_as_long(&self, address: Value<'m>) -> Value<'m> {
        self.builder.cast(Cast::PtrToInt, address, self.unit.module.int_type(64))
    }

    /// Runs `call` under a guard, and gives what it gives. After an error, `on_fault` must return instead.
    pub fn guarded<T>(&mut self, call: impl FnOnce(&mut Self) -> T, on_fault: impl FnOnce(&mut Self)) -> T {
        // Nothing may be inlined here, or be kept in a register over the jump.
        for attribute in [Attribute::NoInline, Attribute::OptNone] {
            self.builder.function().add_attribute(Position::Function, attribute);
        }
        let address = self.stack_slot(self.unit.runtime_type("enter_guard", 1), "guard");
        let guard = [Operand::Memory(address), Operand::Number(self.address_as_long(address))];
        let Operand::Number(landing) = self.call_with_thread("enter_guard", &guard) else {
            unreachable!("it gives an address")
        };
        let (failed, run) = (self.block("failed"), self.block("run"));
        self.builder.cond_br(self.has_landed(landing), failed, run);
        self.builder.continue_in(failed);
        self.call_with_thread("leave_guard", &guard[..1]);
        on_fault(self);
        self.builder.continue_in(run);
        self.check_stack();
        let result = call(self);
        self.call_with_thread("finish_guard", &guard[..1]);
        result
    }

    /// False at first, and true when an error has jumped back here.
    fn has_landed(&self, landing: Value<'m>) -> Value<'m> {
        let int = self.unit.module.int_type(32);
        let mut signature = llvm::Signature::new(int, &[landing.ty()]);
        signature.attributes.push((Position::Function, Attribute::ReturnsTwice));
        let jumped = self.builder.call(self.unit.c_function("_setjmp", &signature).address(), &signature, &[landing]);
        self.builder.icmp(IntPredicate::Ne, jumped, self.unit.module.const_zero(int))
    }

    /// Returns the zero of the function's type. A big struct goes to `destination`.
    pub fn leave_with_zero(&mut self, destination: Option<Value<'m>>) {
        let ty = self.source.signature.result;
        if ty == Type::Void {
            return self.leave(Operand::Nothing);
        }
        let address = destination.unwrap_or_else(|| self.stack_slot(ty, "zero"));
        self.zero(address, ty);
        let zero = self.load(address, ty, None);
        self.leave(zero);
    }

    /// What a function does first: `toy_runtime_error` goes back to the guard, and one that may recurse tests the stack.
    pub fn start_recovery(&mut self, parameters: &[Operand<'m>]) {
        let plan = self.unit.plan;
        let goes_deeper = |expr: &Expr| matches!(expr.kind, ExprKind::Call(callee, _) if plan.program[callee].origin != Origin::Prelude);
        match self.source.origin {
            _ if !plan.recovers() => {}
            Origin::Prelude if &*self.source.name == "toy_runtime_error" => {
                self.call_with_thread("recover", parameters);
            }
            Origin::Prelude => {}
            _ if plan.may_overflow_stack && self.body.exprs.values().any(goes_deeper) => self.check_stack(),
            _ => {}
        }
    }

    /// Stops if the frame is below the thread's floor. Ctrl-C raises the floor above every frame.
    pub fn check_stack(&mut self) {
        let (module, thread) = (self.unit.module, self.thread());
        let level = module.const_zero(module.int_type(32));
        let frame = self.builder.intrinsic(Intrinsic::FrameAddress, &[module.ptr_type()], &[level]);
        let access = Access { volatile: self.unit.plan.is_interruptible(), ..Access::aligned(8) };
        let floor = self.builder.load(module.int_type(64), thread, access);
        let has_room = self.builder.icmp(IntPredicate::Ugt, self.address_as_long(frame), floor);
        self.require(has_room, "fail_stack", &[thread], self.source.span);
    }

    /// Before a call of C's `exit`, which would end the host too.
    pub fn intercept_exit(&mut self, function: FunctionId, operands: &[Operand<'m>], span: Span) {
        let Function { name, body, .. } = &self.unit.plan.program[function];
        if self.unit.plan.recovers() && &**name == "exit" && body.is_none() {
            let int = self.unit.module.int_type(32);
            let status = match *operands {
                [Operand::Number(status)] if status.ty() == int => status,
                _ => self.unit.module.const_zero(int),
            };
            let site = self.site_value(self.unit.runtime_type("recover_from_exit", 2), span);
            self.call_with_thread("recover_from_exit", &[Operand::Number(status), site]);
        }
    }

    /// The bytes to ask the heap for.
    pub fn with_header(&self, size: Value<'m>) -> Value<'m> {
        match self.unit.plan.recovers() {
            true => self.builder.int_op(IntOp::Add, size, self.unit.long(ARRAY_HEADER as i64)),
            false => size,
        }
    }

    /// Puts a block from the heap on the guard's list, and gives the array in it.
    pub fn track(&mut self, block: Value<'m>) -> Value<'m> {
        if !self.unit.plan.recovers() {
            return block;
        }
        self.call_with_thread("track_array", &[Operand::Number(self.address_as_long(block))]);
        self.builder.byte_offset(block, ARRAY_HEADER as u64)
    }

    /// Takes an array off the guard's list, and gives the block that it is in.
    pub fn untrack(&mut self, array: Value<'m>) -> Value<'m> {
        if !self.unit.plan.recovers() {
            return array;
        }
        let block = self.builder.gep(self.unit.module.int_type(8), array, self.unit.long(-(ARRAY_HEADER as i64)));
        self.call_c("remque", self.unit.module.void_type(), &[block]);
        block
    }
}
