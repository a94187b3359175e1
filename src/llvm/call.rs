//! Calls to functions and to LLVM's intrinsics.

use std::ptr;

use super::ffi::*;
use super::module::RawList;
use super::{Attribute, Builder, Function, Module, Position, Signature, Type, Value};

/// LLVM reads as many overload types as an intrinsic has, and its C API cannot say how many that
/// is. So each is listed with its count, which must be the same on every supported version.
macro_rules! intrinsics {
    ($($overloads:literal => { $($variant:ident = $name:literal,)* })*) => {
        /// An operation that LLVM spells as a call.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($(#[doc = concat!("`llvm.", $name, "`; overload types: ", $overloads)] $variant,)*)*
        }

        impl Intrinsic {
            fn name_and_overloads(self) -> (&'static str, usize) {
                match self {
                    $($(Self::$variant => (concat!("llvm.", $name), $overloads),)*)*
                }
            }
        }
    };
}

intrinsics! {
    1 => {
        SAddWithOverflow = "sadd.with.overflow", SSubWithOverflow = "ssub.with.overflow",
        SMulWithOverflow = "smul.with.overflow", FrameAddress = "frameaddress",
        Sqrt = "sqrt", Fabs = "fabs", Floor = "floor", Ceil = "ceil", Trunc = "trunc", Round = "round",
        Rint = "rint", NearbyInt = "nearbyint", CopySign = "copysign", Fma = "fma",
    }
}

impl Module {
    fn intrinsic(&self, intrinsic: Intrinsic, overloads: &[Type]) -> Function<'_> {
        let mut cache = self.intrinsics.borrow_mut();
        let raw = *cache.entry((intrinsic, self.own_all(overloads))).or_insert_with(|| {
            let (name, expected) = intrinsic.name_and_overloads();
            assert_eq!(overloads.len(), expected, "the number of overload types of {name}");
            let mut types: RawList<_> = overloads.iter().map(|&ty| self.own_sized(ty)).collect();
            // SAFETY: The intrinsic exists, and is given as many types as it reads.
            unsafe {
                let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
                assert!(id != 0, "LLVM has no {name}");
                LLVMGetIntrinsicDeclaration(self.raw, id, types.as_mut_ptr(), types.len())
            }
        });
        Function { module: self, raw }
    }
}

impl<'m> Builder<'m> {
    /// Calls an address, whatever it was declared as. The attributes go on the call.
    pub fn call(&self, callee: Value, signature: &Signature, arguments: &[Value]) -> Value<'m> {
        let ty = signature.function_type(self.module);
        let call = self.build_call(ty, self.pointer_to(ty, callee), arguments);
        // SAFETY: The instruction is a call, and the positions are checked to exist.
        unsafe {
            LLVMSetInstructionCallConv(call.raw, signature.convention as u32);
            for &(position, attribute) in &signature.attributes {
                let index = position.index(count(arguments));
                LLVMAddCallSiteAttribute(call.raw, index, attribute.create(self.module));
            }
        }
        call
    }

    /// A call that does not use this function's stack slots. If both functions have the tail
    /// convention and a `ret` of the result follows, it becomes a jump.
    pub fn tail_call(&self, callee: Value, signature: &Signature, args: &[Value]) -> Value<'m> {
        let call = self.call(callee, signature, args);
        // SAFETY: The instruction is a call.
        unsafe { LLVMSetTailCall(call.raw, true.into()) };
        call
    }

    /// Calls a function as it was declared, without repeating its attributes on the call.
    pub fn call_function(&self, function: Function, arguments: &[Value]) -> Value<'m> {
        let function = self.module.own(function);
        // SAFETY: The function is live, and the instruction is a call.
        unsafe {
            let call = self.build_call(LLVMGlobalGetValueType(function), function, arguments);
            LLVMSetInstructionCallConv(call.raw, LLVMGetFunctionCallConv(function));
            call
        }
    }

    pub fn intrinsic(&self, intrinsic: Intrinsic, overloads: &[Type], args: &[Value]) -> Value<'m> {
        self.call_function(self.module.intrinsic(intrinsic, overloads), args)
    }

    /// x86-64 assembly with no inputs, which leaves an `i32` in `esi`. It may change the flags and `eax` to `edx`.
    pub fn x86_assembly(&self, text: &str) -> Value<'m> {
        let constraints = "=&{esi},~{eax},~{ebx},~{ecx},~{edx},~{flags}";
        let ty = Signature::new(self.module.int_type(32), &[]).function_type(self.module);
        let (dialect, has_effects, no) = (LLVMInlineAsmDialect::LLVMInlineAsmDialectATT, true.into(), false.into());
        let [(text, text_length), (constraints, length)] = [text, constraints].map(|it| (it.as_ptr().cast(), it.len()));
        // SAFETY: LLVM copies the strings, and the constraints go with the type. It reports a mistake in the text.
        let code =
            unsafe { LLVMGetInlineAsm(ty, text, text_length, constraints, length, has_effects, no, dialect, no) };
        self.build_call(ty, code, &[])
    }

    fn build_call(&self, ty: LLVMTypeRef, callee: LLVMValueRef, arguments: &[Value]) -> Value<'m> {
        let (params, variadic) = parameters(ty);
        let (expected, given) = (params.len(), arguments.len());
        assert!(given == expected || variadic && given > expected, "expected {expected} arguments");
        let mut raw = self.module.own_all(arguments);
        for (argument, &param) in raw.iter_mut().zip(&params) {
            *argument = self.pass(self.module.wrap(*argument), self.module.wrap_type(param));
        }
        // SAFETY: The callee points to the function type, and the arguments match it.
        self.module.wrap(unsafe { LLVMBuildCall2(self.raw, ty, callee, raw.as_mut_ptr(), count(arguments), UNNAMED) })
    }

    /// On LLVM 14, `byval` and `sret` parameters have pointer types of their own.
    fn pass(&self, argument: Value, param: Type) -> LLVMValueRef {
        if argument.ty() == param {
            return argument.raw;
        }
        assert!(argument.ty().is_pointer() && param.is_pointer(), "{argument:?} is no {param:?}");
        // SAFETY: Both types are pointer types.
        unsafe { LLVMBuildPointerCast(self.raw, argument.without_pointer_cast(), param.raw, UNNAMED) }
    }
}

impl Value<'_> {
    pub fn add_call_attribute(self, position: Position, attribute: Attribute) {
        // SAFETY: The value is checked to be a call, and the position to exist.
        unsafe {
            assert!(!LLVMIsACallInst(self.raw).is_null(), "{self:?} is not a call");
            let index = position.index(LLVMGetNumOperands(self.raw) as u32 - 1);
            LLVMAddCallSiteAttribute(self.raw, index, attribute.create(self.module));
        }
    }
}

/// The parameter types of a function type, and whether more may follow.
fn parameters(ty: LLVMTypeRef) -> (RawList<LLVMTypeRef>, bool) {
    // SAFETY: The one caller passes a function type, and the list has room for its parameters.
    unsafe {
        let mut params = RawList::from_elem(ptr::null_mut(), LLVMCountParamTypes(ty) as usize);
        LLVMGetParamTypes(ty, params.as_mut_ptr());
        (params, LLVMIsFunctionVarArg(ty) != 0)
    }
}
