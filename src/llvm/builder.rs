//! The instruction builder and control flow. `arithmetic`, `memory` and `call` add the rest.

use std::cell::Cell;
use std::ptr;

use super::ffi::*;
use super::{Block, Function, Location, Module, Type, Value};

handles! {
    /// A value that depends on which block control came from.
    Phi(LLVMValueRef);
}

/// Appends instructions to the blocks of one function. Constant operands are folded.
pub struct Builder<'m> {
    pub(super) module: &'m Module,
    pub(super) raw: LLVMBuilderRef,
    function: Function<'m>,
    /// Where the entry block's stack slots end; null while there are none.
    pub(super) last_slot: Cell<LLVMValueRef>,
}

impl<'m> Builder<'m> {
    /// A builder at the end of `block`.
    pub fn new(block: Block<'m>) -> Self {
        let module = block.module;
        // SAFETY: The context outlives the builder, which borrows its module.
        let raw = unsafe { LLVMCreateBuilderInContext(module.context) };
        let last_slot = Cell::new(ptr::null_mut());
        let builder = Self { module, raw, function: block.function(), last_slot };
        builder.position_at_end(block);
        builder
    }

    pub fn function(&self) -> Function<'m> {
        self.function
    }

    pub fn block(&self) -> Block<'m> {
        // SAFETY: The builder is live, and always has a position.
        Block { module: self.module, raw: unsafe { LLVMGetInsertBlock(self.raw) } }
    }

    pub fn position_at_end(&self, block: Block) {
        // SAFETY: The block is in this function.
        unsafe { LLVMPositionBuilderAtEnd(self.raw, self.own_block(block)) }
    }

    /// Moves `block` to the end of the function, and goes on there.
    pub fn continue_in(&self, block: Block) {
        block.move_to_end();
        self.position_at_end(block);
    }

    /// Sets the source position of the instructions that follow.
    pub fn set_location(&self, location: Option<Location>) {
        let location = location.map_or(ptr::null_mut(), |location| self.module.own(location));
        // SAFETY: The location is null or this module's.
        unsafe { LLVMSetCurrentDebugLocation2(self.raw, location) }
    }

    pub fn location(&self) -> Option<Location<'m>> {
        // SAFETY: The builder is live.
        let raw = unsafe { LLVMGetCurrentDebugLocation2(self.raw) };
        (!raw.is_null()).then_some(Location { module: self.module, raw })
    }

    /// A parameter of the function. On LLVM 14, a `byval` or `sret` one is cast at this position.
    pub fn param(&self, index: u32) -> Value<'m> {
        assert!(index < self.function.param_count(), "there is no parameter {index}");
        // SAFETY: The parameter exists.
        self.erase_pointee(unsafe { LLVMGetParam(self.function.raw, index) })
    }

    pub fn phi(&self, ty: Type) -> Phi<'m> {
        // SAFETY: The type is a sized type of this module.
        let raw = unsafe { LLVMBuildPhi(self.raw, self.module.own_sized(ty), UNNAMED) };
        Phi { module: self.module, raw }
    }

    pub fn br(&self, target: Block) {
        // SAFETY: The block is in this function.
        unsafe { LLVMBuildBr(self.raw, self.own_block(target)) };
    }

    pub fn cond_br(&self, condition: Value, then: Block, otherwise: Block) {
        self.build_cond_br(condition, then, otherwise);
    }

    /// A branch whose condition is nearly always `expected`.
    pub fn cond_br_expecting(&self, condition: Value, expected: bool, then: Block, other: Block) {
        let branch = self.build_cond_br(condition, then, other);
        self.module.attach(branch, "prof", self.module.branch_weights(expected));
    }

    fn build_cond_br(&self, condition: Value, then: Block, otherwise: Block) -> Value<'m> {
        assert_eq!(condition.ty(), self.module.int_type(1), "a condition is an i1");
        let (then, otherwise) = (self.own_block(then), self.own_block(otherwise));
        // SAFETY: The condition is an i1, and the blocks are in this function.
        self.module.wrap(unsafe { LLVMBuildCondBr(self.raw, condition.raw, then, otherwise) })
    }

    pub fn switch(&self, value: Value, default: Block, cases: &[(i64, Block)]) {
        assert!(value.ty().is_int(), "cannot switch on {value:?}");
        let (raw, default) = (self.module.own(value), self.own_block(default));
        // SAFETY: The value is an integer, and the block is in this function.
        let switch = unsafe { LLVMBuildSwitch(self.raw, raw, default, count(cases)) };
        for &(label, block) in cases {
            let label = self.module.const_int(value.ty(), label);
            // SAFETY: The label is a constant of the value's type.
            unsafe { LLVMAddCase(switch, label.raw, self.own_block(block)) };
        }
    }

    /// Returns `value`, which may be the "result" of a call to a void function.
    pub fn ret(&self, value: Value) {
        if value.ty().is_void() {
            return self.ret_void();
        }
        // SAFETY: The value is this module's.
        unsafe { LLVMBuildRet(self.raw, self.module.own(value)) };
    }

    pub fn ret_void(&self) {
        // SAFETY: The builder is live.
        unsafe { LLVMBuildRetVoid(self.raw) };
    }

    pub fn unreachable(&self) {
        // SAFETY: The builder is live.
        unsafe { LLVMBuildUnreachable(self.raw) };
    }

    #[track_caller]
    fn own_block(&self, block: Block) -> LLVMBasicBlockRef {
        assert!(block.function() == self.function, "the block is in another function");
        block.raw
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        // SAFETY: The builder is ours.
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}

impl<'m> Phi<'m> {
    pub fn value(self) -> Value<'m> {
        self.module.wrap(self.raw)
    }

    pub fn add_incoming(self, value: Value, from: Block) {
        assert_eq!(value.ty(), self.value().ty(), "the incoming value has the wrong type");
        let (mut value, mut from) = (self.module.own(value), self.module.own(from));
        // SAFETY: There is one value, of the phi's type, and one block.
        unsafe { LLVMAddIncoming(self.raw, &mut value, &mut from, 1) }
    }
}
