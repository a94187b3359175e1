//! Values, and the constants among them.

use std::fmt;

use super::ffi::*;
use super::module::RawList;
use super::{Module, Type, ValueNames};

handles! {
    /// A constant, a parameter or the result of an instruction.
    Value(LLVMValueRef);
}

impl<'m> Value<'m> {
    pub fn ty(self) -> Type<'m> {
        // SAFETY: The value is live.
        self.module.wrap_type(unsafe { LLVMTypeOf(self.raw) })
    }

    pub fn is_constant(self) -> bool {
        // SAFETY: The value is live.
        unsafe { LLVMIsConstant(self.raw) != 0 }
    }

    /// The value of an integer constant, sign-extended: `true` is -1.
    pub fn as_const_int(self) -> Option<i64> {
        // SAFETY: The value is read only if it is an integer constant that fits.
        unsafe {
            let fits = || self.ty().bits().is_some_and(|bits| bits <= 64);
            (!LLVMIsAConstantInt(self.raw).is_null() && fits()).then(|| LLVMConstIntGetSExtValue(self.raw))
        }
    }

    /// The constant address that is so many bytes after this one, in the same object.
    pub fn const_offset(self, bytes: u64) -> Self {
        let module = self.module;
        assert!(self.ty() == module.ptr_type(), "{self:?} is not an address");
        let mut index = module.const_int(module.int_type(64), bytes as i64).raw;
        // SAFETY: The base is a constant pointer to bytes, and there is one constant index.
        module.wrap(unsafe { LLVMConstInBoundsGEP2(module.int_type(8).raw, module.own_constant(self), &mut index, 1) })
    }

    /// Names the value in the printed IR, unless it is a constant or already has a name.
    pub fn named(self, name: &str) -> Self {
        if self.module.names == ValueNames::Keep && !self.is_constant() && !self.ty().is_void() {
            let mut length = 0;
            // SAFETY: The value is live.
            unsafe { LLVMGetValueName2(self.raw, &mut length) };
            if length == 0 {
                self.set_name(name);
            }
        }
        self
    }

    pub(super) fn set_name(self, name: &str) {
        assert!(!name.contains('\0'), "a name cannot contain NUL");
        // SAFETY: The value is live, and LLVM copies the name.
        unsafe { LLVMSetValueName2(self.raw, name.as_ptr().cast(), name.len()) }
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: The value is live, and the text is ours to free.
        formatter.write_str(&unsafe { take_message(LLVMPrintValueToString(self.raw)) })
    }
}

impl Module {
    pub(super) fn wrap(&self, raw: LLVMValueRef) -> Value<'_> {
        Value { module: self, raw }
    }

    #[track_caller]
    pub(super) fn own_constant(&self, value: Value) -> LLVMValueRef {
        assert!(value.is_constant(), "{value:?} is not a constant");
        self.own(value)
    }

    /// The value is truncated or sign-extended to fit the type.
    pub fn const_int(&self, ty: Type, value: i64) -> Value<'_> {
        let bits = ty.bits().filter(|_| ty.is_int()).expect("an integer type");
        let unused = 64u32.saturating_sub(bits);
        let value = value << unused >> unused;
        // SAFETY: The type is an integer type, and the value fits it.
        self.wrap(unsafe { LLVMConstInt(self.own(ty), value as u64, true.into()) })
    }

    /// An address in this process.
    pub fn const_address(&self, address: usize) -> Value<'_> {
        let number = self.const_int(self.int_type(64), address as i64);
        // SAFETY: It makes a pointer of an integer constant.
        self.wrap(unsafe { LLVMConstIntToPtr(number.raw, self.ptr_type().raw) })
    }

    pub fn const_float(&self, ty: Type, value: f64) -> Value<'_> {
        assert!(ty.is_float(), "{ty:?} is not a floating-point type");
        // SAFETY: The type was just checked.
        self.wrap(unsafe { LLVMConstReal(self.own(ty), value) })
    }

    /// Zero, a null pointer, or an aggregate of those.
    pub fn const_zero(&self, ty: Type) -> Value<'_> {
        // SAFETY: Every sized type has a zero.
        self.wrap(unsafe { LLVMConstNull(self.own_sized(ty)) })
    }

    pub fn poison(&self, ty: Type) -> Value<'_> {
        // SAFETY: Every sized type has a poison value.
        self.wrap(unsafe { LLVMGetPoison(self.own_sized(ty)) })
    }

    /// An array of exactly these bytes: no NUL is added.
    pub fn const_bytes(&self, bytes: &[u8]) -> Value<'_> {
        // SAFETY: LLVM copies the bytes.
        self.wrap(unsafe { LLVMConstStringInContext(self.context, bytes.as_ptr().cast(), count(bytes), true.into()) })
    }

    pub fn const_packed_struct(&self, fields: &[Value]) -> Value<'_> {
        let mut raw = self.own_constants(fields);
        // SAFETY: The fields are constants of this context.
        self.wrap(unsafe { LLVMConstStructInContext(self.context, raw.as_mut_ptr(), count(fields), true.into()) })
    }

    fn own_constants(&self, values: &[Value]) -> RawList<LLVMValueRef> {
        values.iter().map(|&value| self.own_constant(value)).collect()
    }
}
