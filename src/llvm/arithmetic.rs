//! Instructions that compute a value from values. Those for numbers also work on vectors.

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
    /// `Nsw` promises that there is no signed wrap, and `Nuw` no unsigned wrap.
    IntOp -> BuildBinary {
        Add = LLVMBuildAdd, AddNsw = LLVMBuildNSWAdd, AddNuw = LLVMBuildNUWAdd,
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
        Bit = LLVMOpcode::LLVMBitCast,
    }
}

impl Cast {
    fn is_valid(self, source: Type, target: Type) -> bool {
        let (from, to) = (source.scalar(), target.scalar());
        let (ints, floats) = (from.is_int() && to.is_int(), from.is_float() && to.is_float());
        let total_bits = |ty: Type| Some(u64::from(ty.scalar().bits()?) * u64::from(ty.lanes().unwrap_or(1)));
        let scalars_fit = match self {
            Self::Trunc => ints && from.bits() > to.bits(),
            Self::ZExt | Self::SExt => ints && from.bits() < to.bits(),
            Self::FpTrunc => floats && from.bits() > to.bits(),
            Self::FpExt => floats && from.bits() < to.bits(),
            Self::FpToSi | Self::FpToUi => from.is_float() && to.is_int(),
            Self::SiToFp | Self::UiToFp => from.is_int() && to.is_float(),
            Self::PtrToInt => from.is_pointer() && to.is_int(),
            Self::Bit => return from.bits().is_some() && total_bits(source) == total_bits(target),
        };
        scalars_fit && source.lanes() == target.lanes()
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
        let (ty, lanes) = (condition.ty(), condition.ty().lanes());
        let shapes_fit = lanes.is_none() || lanes == then.ty().lanes();
        assert!(ty.scalar() == self.module.int_type(1) && shapes_fit, "cannot select on {ty:?}");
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

    pub fn insert_element(&self, vector: Value, lane: u32, value: Value) -> Value<'m> {
        assert_eq!(vector.ty().scalar(), value.ty(), "the element's type differs");
        let (lane, vector, value) = (self.lane(vector, lane), self.module.own(vector), value.raw);
        // SAFETY: The lane exists, and has the value's type.
        self.module.wrap(unsafe { LLVMBuildInsertElement(self.raw, vector, value, lane, UNNAMED) })
    }

    /// A vector with `value` in every lane.
    pub fn splat(&self, value: Value, lanes: u32) -> Value<'m> {
        let module = self.module;
        let empty = module.poison(module.vector_type(value.ty(), lanes));
        let first = self.insert_element(empty, 0, value);
        let mask = module.const_zero(module.vector_type(module.int_type(32), lanes));
        // SAFETY: The vectors have one type, and the mask is a constant that picks lane 0.
        module.wrap(unsafe { LLVMBuildShuffleVector(self.raw, first.raw, empty.raw, mask.raw, UNNAMED) })
    }

    #[track_caller]
    fn lane(&self, vector: Value, lane: u32) -> LLVMValueRef {
        assert!(Some(lane) < vector.ty().lanes(), "{vector:?} has no lane {lane}");
        self.module.const_int(self.module.int_type(32), lane.into()).raw
    }

    /// Unwraps two operands of one type, whose scalars `accepts` approves of.
    #[track_caller]
    fn operands(
        &self,
        left: Value<'m>,
        right: Value<'m>,
        accepts: impl Fn(Type<'m>) -> bool,
    ) -> (LLVMValueRef, LLVMValueRef) {
        let ty = left.ty();
        assert!(ty == right.ty() && accepts(ty.scalar()), "bad operands: {left:?} and {right:?}");
        (self.module.own(left), self.module.own(right))
    }
}
