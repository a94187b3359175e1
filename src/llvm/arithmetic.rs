//! Instructions that compute a value from values.

use super::ffi::*;
use super::{Builder, Type, Value};

/// Declares an enum whose variants each stand for something of LLVM's.
macro_rules! table {
    ($(#[$doc:meta])* $name:ident -> $raw:ty { $($variant:ident = $value:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            fn raw(self) -> $raw {
                match self {
                    $(Self::$variant => $value,)*
                }
            }
        }
    };
}

type BuildBinary =
    unsafe extern "C" fn(LLVMBuilderRef, LLVMValueRef, LLVMValueRef, *const std::ffi::c_char) -> LLVMValueRef;

table! {
    /// `Nsw` promises that there is no signed wrap.
    IntOp -> BuildBinary {
        Add = LLVMBuildAdd, AddNsw = LLVMBuildNSWAdd,
        Sub = LLVMBuildSub, SubNsw = LLVMBuildNSWSub,
        Mul = LLVMBuildMul, MulNsw = LLVMBuildNSWMul,
        SDiv = LLVMBuildSDiv, UDiv = LLVMBuildUDiv, SRem = LLVMBuildSRem, URem = LLVMBuildURem,
        Shl = LLVMBuildShl, AShr = LLVMBuildAShr, LShr = LLVMBuildLShr,
        And = LLVMBuildAnd, Or = LLVMBuildOr, Xor = LLVMBuildXor,
    }
}

table! {
    FloatOp -> BuildBinary {
        Add = LLVMBuildFAdd, Sub = LLVMBuildFSub, Mul = LLVMBuildFMul,
        Div = LLVMBuildFDiv,
    }
}

table! {
    /// `S` compares as signed, and `U` as unsigned.
    IntPredicate -> LLVMIntPredicate {
        Eq = LLVMIntEQ, Ne = LLVMIntNE,
        Slt = LLVMIntSLT, Sle = LLVMIntSLE, Sgt = LLVMIntSGT, Sge = LLVMIntSGE,
        Ult = LLVMIntULT, Ule = LLVMIntULE, Ugt = LLVMIntUGT, Uge = LLVMIntUGE,
    }
}

table! {
    /// With a NaN operand, the `O` (ordered) ones are false and the `U` (unordered) ones true.
    FloatPredicate -> LLVMRealPredicate {
        Oeq = LLVMRealOEQ, One = LLVMRealONE,
        Olt = LLVMRealOLT, Ole = LLVMRealOLE, Ogt = LLVMRealOGT, Oge = LLVMRealOGE,
        Une = LLVMRealUNE,
    }
}

table! {
    Cast -> LLVMOpcode {
        Trunc = LLVMOpcode::LLVMTrunc,
        ZExt = LLVMOpcode::LLVMZExt,
        SExt = LLVMOpcode::LLVMSExt,
        FpTrunc = LLVMOpcode::LLVMFPTrunc,
        FpExt = LLVMOpcode::LLVMFPExt,
        FpToSi = LLVMOpcode::LLVMFPToSI,
        FpToUi = LLVMOpcode::LLVMFPToUI,
        SiToFp = LLVMOpcode::LLVMSIToFP,
        UiToFp = LLVMOpcode::LLVMUIToFP,
        PtrToInt = LLVMOpcode::LLVMPtrToInt,
        IntToPtr = LLVMOpcode::LLVMIntToPtr,
    }
}

impl Cast {
    fn is_valid(self, from: Type, to: Type) -> bool {
        let (ints, floats) = (from.is_int() && to.is_int(), from.is_float() && to.is_float());
        match self {
            Self::Trunc => ints && from.bits() > to.bits(),
            Self::ZExt | Self::SExt => ints && from.bits() < to.bits(),
            Self::FpTrunc => floats && from.bits() > to.bits(),
            Self::FpExt => floats && from.bits() < to.bits(),
            Self::FpToSi | Self::FpToUi => from.is_float() && to.is_int(),
            Self::SiToFp | Self::UiToFp => from.is_int() && to.is_float(),
            Self::IntToPtr => from.is_int() && to.is_pointer(),
            Self::PtrToInt => from.is_pointer() && to.is_int(),
        }
    }
}

impl<'m> Builder<'m> {
    pub fn int_op(&self, op: IntOp, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let (left, right) = self.operands(left, right, Type::is_int);
        // SAFETY: The operands are integers of one type.
        self.module.wrap(unsafe { op.raw()(self.raw, left, right, UNNAMED) })
    }

    pub fn float_op(&self, op: FloatOp, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let (left, right) = self.operands(left, right, Type::is_float);
        // SAFETY: The operands are floating-point numbers of one type.
        self.module.wrap(unsafe { op.raw()(self.raw, left, right, UNNAMED) })
    }

    pub fn not(&self, value: Value<'m>) -> Value<'m> {
        let (value, _) = self.operands(value, value, Type::is_int);
        // SAFETY: The operand is an integer.
        self.module.wrap(unsafe { LLVMBuildNot(self.raw, value, UNNAMED) })
    }

    pub fn fneg(&self, value: Value<'m>) -> Value<'m> {
        let (value, _) = self.operands(value, value, Type::is_float);
        // SAFETY: The operand is a floating-point number.
        self.module.wrap(unsafe { LLVMBuildFNeg(self.raw, value, UNNAMED) })
    }

    pub fn icmp(&self, predicate: IntPredicate, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let (left, right) = self.operands(left, right, |ty| ty.is_int() || ty.is_pointer());
        // SAFETY: The operands are integers or pointers of one type.
        self.module.wrap(unsafe { LLVMBuildICmp(self.raw, predicate.raw(), left, right, UNNAMED) })
    }

    pub fn fcmp(&self, predicate: FloatPredicate, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let (left, right) = self.operands(left, right, Type::is_float);
        // SAFETY: The operands are floating-point numbers of one type.
        self.module.wrap(unsafe { LLVMBuildFCmp(self.raw, predicate.raw(), left, right, UNNAMED) })
    }

    /// A value that has the type already is returned as it is.
    pub fn cast(&self, cast: Cast, value: Value<'m>, to: Type) -> Value<'m> {
        if value.ty() == to {
            return value;
        }
        assert!(cast.is_valid(value.ty(), to), "cannot {cast:?} {value:?} to {to:?}");
        let (value, to) = (self.module.own(value), self.module.own(to));
        // SAFETY: The cast is valid for these types.
        self.module.wrap(unsafe { LLVMBuildCast(self.raw, cast.raw(), value, to, UNNAMED) })
    }

    pub fn select(&self, condition: Value, then: Value<'m>, otherwise: Value<'m>) -> Value<'m> {
        assert_eq!(condition.ty(), self.module.int_type(1), "a condition is an i1");
        let (then, otherwise) = self.operands(then, otherwise, |ty| !ty.is_void());
        // SAFETY: The condition fits the choices, which have one type.
        self.module.wrap(unsafe { LLVMBuildSelect(self.raw, condition.raw, then, otherwise, UNNAMED) })
    }

    pub fn extract_value(&self, aggregate: Value, index: u32) -> Value<'m> {
        assert!(aggregate.ty().member(index).is_some(), "{aggregate:?} has no member {index}");
        let aggregate = self.module.own(aggregate);
        // SAFETY: The member exists.
        self.module.wrap(unsafe { LLVMBuildExtractValue(self.raw, aggregate, index, UNNAMED) })
    }

    pub fn insert_value(&self, aggregate: Value, index: u32, value: Value) -> Value<'m> {
        assert_eq!(aggregate.ty().member(index), Some(value.ty()), "the member's type differs");
        let (aggregate, value) = (self.module.own(aggregate), value.raw);
        // SAFETY: The member exists, and has the value's type.
        self.module.wrap(unsafe { LLVMBuildInsertValue(self.raw, aggregate, value, index, UNNAMED) })
    }

    /// Unwraps two operands of one type, which `accepts` approves of.
    #[track_caller]
    fn operands(
        &self,
        left: Value<'m>,
        right: Value<'m>,
        accepts: impl Fn(Type<'m>) -> bool,
    ) -> (LLVMValueRef, LLVMValueRef) {
        let ty = left.ty();
        assert!(ty == right.ty() && accepts(ty), "bad operands: {left:?} and {right:?}");
        (self.module.own(left), self.module.own(right))
    }
}
