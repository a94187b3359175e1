//! The arithmetic types, and C's rules for which type an operation works in.

use std::ops::RangeInclusive;

use crate::operator::Arithmetic;

/// In order of rank: the usual conversions pick the later of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Number {
    Bool,
    Char,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    Float,
    Double,
}

use Number::*;

impl Number {
    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            Char => "char",
            UnsignedChar => "unsigned char",
            Short => "short",
            UnsignedShort => "unsigned short",
            Int => "int",
            UnsignedInt => "unsigned int",
            Long => "long",
            UnsignedLong => "unsigned long",
            Float => "float",
            Double => "double",
        }
    }

    /// In bytes, which is also the alignment.
    pub fn size(self) -> u64 {
        match self {
            Bool | Char | UnsignedChar => 1,
            Short | UnsignedShort => 2,
            Int | UnsignedInt | Float => 4,
            Long | UnsignedLong | Double => 8,
        }
    }

    pub fn bits(self) -> u32 {
        if self == Bool { 1 } else { self.size() as u32 * 8 }
    }

    pub fn is_floating(self) -> bool {
        self >= Float
    }

    /// `bool` is an integer too.
    pub fn is_integer(self) -> bool {
        !self.is_floating()
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    /// Whether a conversion keeps only a whole part, which may not fit.
    pub fn truncates_to(self, to: Self) -> bool {
        self.is_floating() && to.is_integer() && to != Bool
    }

    /// The values of an integer type.
    pub fn range(self) -> RangeInclusive<i128> {
        let count = 1i128 << self.bits();
        if self.is_signed_integer() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    /// Nothing is computed in a type narrower than `int`.
    pub fn promoted(self) -> Self {
        self.max(Int)
    }

    /// The type in which two operands meet.
    pub fn common(self, other: Self) -> Self {
        self.max(other).promoted()
    }

    /// The types that `left op right` converts its operands to, or `None` if it does not take them.
    /// The first is also the type of the result.
    pub fn operands(op: Arithmetic, left: Self, right: Self) -> Option<(Self, Self)> {
        let common = left.common(right);
        match op {
            _ if common.is_floating() && !op.takes_floats() => None,
            _ if op.is_shift() => Some((left.promoted(), right.promoted())),
            _ => Some((common, common)),
        }
    }
}
