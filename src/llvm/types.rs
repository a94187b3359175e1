//! Types. LLVM keeps one copy of each, so equal types are equal handles.

use std::fmt;

use super::Module;
use super::ffi::*;

handles! {
    /// The type of a value, or `void`.
    Type(LLVMTypeRef);
}

impl Module {
    pub(super) fn wrap_type(&self, raw: LLVMTypeRef) -> Type<'_> {
        Type { module: self, raw }
    }

    /// Unwraps a type that can be stored in memory.
    #[track_caller]
    pub(super) fn own_sized(&self, ty: Type) -> LLVMTypeRef {
        assert!(!ty.is_void(), "no value has the type void");
        self.own(ty)
    }

    pub fn void_type(&self) -> Type<'_> {
        // SAFETY: The context is live.
        self.wrap_type(unsafe { LLVMVoidTypeInContext(self.context) })
    }

    pub fn int_type(&self, bits: u32) -> Type<'_> {
        assert!((1..=1 << 23).contains(&bits), "there is no i{bits}");
        // SAFETY: The context is live, and the width is within LLVM's limits.
        self.wrap_type(unsafe { LLVMIntTypeInContext(self.context, bits) })
    }

    pub fn f32_type(&self) -> Type<'_> {
        // SAFETY: The context is live.
        self.wrap_type(unsafe { LLVMFloatTypeInContext(self.context) })
    }

    pub fn f64_type(&self) -> Type<'_> {
        // SAFETY: The context is live.
        self.wrap_type(unsafe { LLVMDoubleTypeInContext(self.context) })
    }

    pub fn ptr_type(&self) -> Type<'_> {
        self.wrap_type(self.pointer)
    }

    /// Before LLVM 17, the length must fit in 32 bits.
    pub fn array_type(&self, element: Type, length: u64) -> Type<'_> {
        let element = self.own_sized(element);
        #[cfg(llvm_17)]
        // SAFETY: The element type is sized.
        let raw = unsafe { LLVMArrayType2(element, length) };
        #[cfg(not(llvm_17))]
        // SAFETY: The element type is sized.
        let raw = unsafe { LLVMArrayType(element, length.try_into().expect("a 32-bit length")) };
        self.wrap_type(raw)
    }

    pub fn struct_type(&self, fields: &[Type]) -> Type<'_> {
        self.any_struct_type(fields, false)
    }

    /// A struct without padding.
    pub fn packed_struct_type(&self, fields: &[Type]) -> Type<'_> {
        self.any_struct_type(fields, true)
    }

    fn any_struct_type(&self, fields: &[Type], packed: bool) -> Type<'_> {
        let mut raw: Vec<_> = fields.iter().map(|&field| self.own_sized(field)).collect();
        // SAFETY: The fields are sized types of this context.
        self.wrap_type(unsafe { LLVMStructTypeInContext(self.context, raw.as_mut_ptr(), count(fields), packed.into()) })
    }

    pub fn vector_type(&self, element: Type, lanes: u32) -> Type<'_> {
        assert!(lanes > 0 && (element.is_int() || element.is_float()), "a vector holds numbers");
        // SAFETY: The element type and the length were just checked.
        self.wrap_type(unsafe { LLVMVectorType(self.own(element), lanes) })
    }
}

impl<'m> Type<'m> {
    fn kind(self) -> LLVMTypeKind {
        // SAFETY: The type is live.
        unsafe { LLVMGetTypeKind(self.raw) }
    }

    pub fn is_void(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMVoidTypeKind
    }

    pub fn is_int(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMIntegerTypeKind
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind(), LLVMTypeKind::LLVMFloatTypeKind | LLVMTypeKind::LLVMDoubleTypeKind)
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMPointerTypeKind
    }

    /// The width of an integer or floating-point type.
    pub fn bits(self) -> Option<u32> {
        match self.kind() {
            // SAFETY: The type is an integer type.
            LLVMTypeKind::LLVMIntegerTypeKind => Some(unsafe { LLVMGetIntTypeWidth(self.raw) }),
            LLVMTypeKind::LLVMFloatTypeKind => Some(32),
            LLVMTypeKind::LLVMDoubleTypeKind => Some(64),
            _ => None,
        }
    }

    /// The type of a struct's field.
    pub fn field(self, index: u32) -> Option<Type<'m>> {
        let is_struct = self.kind() == LLVMTypeKind::LLVMStructTypeKind;
        // SAFETY: Each call is made only if the test before it passed.
        unsafe {
            let exists = is_struct && index < LLVMCountStructElementTypes(self.raw);
            exists.then(|| Self { raw: LLVMStructGetTypeAtIndex(self.raw, index), ..self })
        }
    }

    /// The type of a struct's field or an array's element.
    pub(super) fn member(self, index: u32) -> Option<Type<'m>> {
        if self.kind() != LLVMTypeKind::LLVMArrayTypeKind {
            return self.field(index);
        }
        // SAFETY: The type is an array type.
        unsafe {
            let exists = index < LLVMGetArrayLength(self.raw);
            exists.then(|| Self { raw: LLVMGetElementType(self.raw), ..self })
        }
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: The type is live, and the text is ours to free.
        formatter.write_str(&unsafe { take_message(LLVMPrintTypeToString(self.raw)) })
    }
}
