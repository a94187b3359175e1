//! Instructions that address, read and write memory, and the casts that typed pointers need.

use std::ptr;

use super::ffi::*;
use super::{AliasClass, Builder, Type, Value};

const TYPED_POINTERS: bool = !cfg!(llvm_15);

/// How a load or a store reaches memory.
#[derive(Clone, Copy)]
pub struct Access<'m> {
    pub alignment: u32,
    pub class: Option<AliasClass<'m>>,
    pub volatile: bool,
}

impl Access<'_> {
    /// An ordinary access, which may alias any other.
    pub fn aligned(alignment: u32) -> Self {
        Self { alignment, class: None, volatile: false }
    }
}

#[track_caller]
pub(super) fn checked_alignment(bytes: u32) -> u32 {
    assert!(bytes.is_power_of_two(), "{bytes} is not an alignment");
    bytes
}

impl<'m> Builder<'m> {
    /// Adds a stack slot after the others at the top of the entry block, wherever the builder is.
    pub fn alloca(&self, ty: Type, alignment: u32, name: &str) -> Value<'m> {
        let (ty, alignment) = (self.module.own_sized(ty), checked_alignment(alignment));
        let (block, location) = (self.block(), self.location());
        self.position_after_slots();
        self.set_location(None);
        // SAFETY: The type is sized, and the alignment is valid.
        let slot = unsafe {
            let slot = LLVMBuildAlloca(self.raw, ty, UNNAMED);
            LLVMSetAlignment(slot, alignment);
            self.module.wrap(slot).named(name)
        };
        let address = self.erase_pointee(slot.raw);
        self.last_slot.set(address.raw);
        self.position_at_end(block);
        self.set_location(location);
        address
    }

    fn position_after_slots(&self) {
        let last = self.last_slot.get();
        // SAFETY: The function has a block, and `next` is in `entry`, or null to mean its end.
        unsafe {
            let (entry, next) = if last.is_null() {
                let entry = LLVMGetEntryBasicBlock(self.function().raw);
                (entry, LLVMGetFirstInstruction(entry))
            } else {
                (LLVMGetInstructionParent(last), LLVMGetNextInstruction(last))
            };
            LLVMPositionBuilder(self.raw, entry, next);
        }
    }

    pub fn load(&self, ty: Type, address: Value, access: Access) -> Value<'m> {
        let ty = self.module.own_sized(ty);
        // SAFETY: The address points to the type, which is sized.
        let load = unsafe { LLVMBuildLoad2(self.raw, ty, self.pointer_to(ty, address), UNNAMED) };
        self.describe_access(load, access)
    }

    pub fn store(&self, value: Value, address: Value, access: Access) {
        let address = self.pointer_to(self.module.own_sized(value.ty()), address);
        // SAFETY: The address points to the value's type, which is sized.
        self.describe_access(unsafe { LLVMBuildStore(self.raw, value.raw, address) }, access);
    }

    fn describe_access(&self, instruction: LLVMValueRef, access: Access) -> Value<'m> {
        // SAFETY: The callers pass a load or a store, and the alignment is checked.
        unsafe {
            LLVMSetAlignment(instruction, checked_alignment(access.alignment));
            LLVMSetVolatile(instruction, access.volatile.into());
        }
        let instruction = self.module.wrap(instruction);
        if let Some(class) = access.class {
            self.module.attach(instruction, "tbaa", class.tag());
        }
        instruction
    }

    /// The address of `base[index]`, which must be within the same object as `base`.
    pub fn gep(&self, element: Type, base: Value, index: Value) -> Value<'m> {
        assert!(index.ty().is_int(), "cannot index with {index:?}");
        let (element, mut index) = (self.module.own_sized(element), self.module.own(index));
        let base = self.pointer_to(element, base);
        // SAFETY: The base points to the element type, and there is one integer index.
        self.erase_pointee(unsafe { LLVMBuildInBoundsGEP2(self.raw, element, base, &mut index, 1, UNNAMED) })
    }

    /// The address `bytes` after `base`, within the same object.
    pub fn byte_offset(&self, base: Value<'m>, bytes: u64) -> Value<'m> {
        if bytes == 0 {
            return base;
        }
        let module = self.module;
        self.gep(module.int_type(8), base, module.const_int(module.int_type(64), bytes as i64))
    }

    /// Copies between regions that are the same or disjoint. Both have the alignment.
    pub fn memcpy(&self, to: Value, from: Value, size: Value, alignment: u32) {
        let (to, from, size) = (self.own_pointer(to), self.own_pointer(from), self.own_size(size));
        let alignment = checked_alignment(alignment);
        // SAFETY: The operands are two pointers and an integer.
        unsafe { LLVMBuildMemCpy(self.raw, to, alignment, from, alignment, size) };
    }

    pub fn memset(&self, to: Value, byte: u8, size: Value, alignment: u32) {
        let byte = self.module.const_int(self.module.int_type(8), byte.into()).raw;
        let (to, size) = (self.own_pointer(to), self.own_size(size));
        // SAFETY: The operands are a pointer, a byte and an integer.
        unsafe { LLVMBuildMemSet(self.raw, to, byte, size, checked_alignment(alignment)) };
    }

    #[track_caller]
    fn own_size(&self, size: Value) -> LLVMValueRef {
        assert!(size.ty().is_int(), "{size:?} is not a size");
        self.module.own(size)
    }

    #[track_caller]
    fn own_pointer(&self, pointer: Value) -> LLVMValueRef {
        assert!(ptr::eq(pointer.ty().raw, self.module.pointer), "{pointer:?} is not a pointer");
        pointer.raw
    }

    /// Unwraps an address as a pointer to `pointee`.
    #[track_caller]
    pub(super) fn pointer_to(&self, pointee: LLVMTypeRef, address: Value) -> LLVMValueRef {
        let raw = self.own_pointer(address);
        if !TYPED_POINTERS {
            return raw;
        }
        let source = address.without_pointer_cast();
        // SAFETY: The callers pass a sized or function type, and the source is a pointer.
        unsafe { LLVMBuildPointerCast(self.raw, source, LLVMPointerType(pointee, 0), UNNAMED) }
    }

    /// Wraps a value, giving it the one pointer type if it is a pointer.
    pub(super) fn erase_pointee(&self, raw: LLVMValueRef) -> Value<'m> {
        let module = self.module;
        if !TYPED_POINTERS || !module.wrap(raw).ty().is_pointer() {
            return module.wrap(raw);
        }
        // SAFETY: The value is a pointer.
        module.wrap(unsafe { LLVMBuildPointerCast(self.raw, raw, module.pointer, UNNAMED) })
    }
}

impl Value<'_> {
    /// Undoes [`Builder::erase_pointee`].
    pub(super) fn without_pointer_cast(self) -> LLVMValueRef {
        // SAFETY: The operand is read only if the value is a cast, which has one.
        unsafe {
            let is_cast = self.ty().is_pointer() && !LLVMIsABitCastInst(self.raw).is_null();
            if is_cast { LLVMGetOperand(self.raw, 0) } else { self.raw }
        }
    }
}
