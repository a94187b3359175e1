//! Arithmetic when compiling. It gives what the generated code would, or the fault it would stop with.

use std::ops::{Bound, RangeBounds};

use super::{Number, TextId, UnaryOp};
use crate::operator::{Arithmetic, Comparison};

/// Which faults stop a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Checks {
    /// Every fault.
    #[default]
    All,
    /// All but signed overflow, which wraps.
    Wrap,
    /// Only a failed `assert`. Signed overflow wraps.
    Unchecked,
}

/// A value whose type is kept beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// The bits, extended to 64 as the type's sign says.
    Integer(i64),
    /// A `float` too, which a `double` holds exactly.
    Floating(f64),
    Text(TextId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Overflow,
    DivisionByZero,
    ShiftCount,
    FloatRange,
}

impl Fault {
    pub fn message(self) -> &'static str {
        match self {
            Self::Overflow => "signed integer overflow",
            Self::DivisionByZero => "division by zero",
            Self::ShiftCount => "the shift count is out of range",
            Self::FloatRange => "the floating value does not fit the integer type",
        }
    }
}

/// The floating values that convert to an integer type: those whose whole part fits.
pub fn convertible_range(from: Number, to: Number) -> (Bound<f64>, Bound<f64>) {
    let (low, high) = (*to.range().start(), *to.range().end());
    let below = round(from, (low - 1) as f64);
    // Where `low - 1` rounds to `low`, there is no value between the two.
    let start = if below == low as f64 { Bound::Included(below) } else { Bound::Excluded(below) };
    (start, Bound::Excluded((high + 1) as f64))
}

fn round(ty: Number, value: f64) -> f64 {
    if ty == Number::Float { f64::from(value as f32) } else { value }
}

impl Constant {
    /// The value of an integer type that has the low bits of `value`.
    pub fn wrapping(ty: Number, value: i128) -> Self {
        let unused = 128 - ty.bits();
        let shifted = value << unused;
        Self::Integer(if ty.is_signed_integer() {
            (shifted >> unused) as i64
        } else {
            (shifted as u128 >> unused) as i64
        })
    }

    pub fn zero(ty: Number) -> Self {
        if ty.is_floating() { Self::Floating(0.0) } else { Self::Integer(0) }
    }

    pub fn integer(self, ty: Number) -> i128 {
        match self {
            Self::Integer(bits) if ty == Number::UnsignedLong => (bits as u64).into(),
            Self::Integer(value) => value.into(),
            _ => unreachable!("the constant is an integer"),
        }
    }

    pub fn is_true(self) -> bool {
        self != Self::Integer(0) && self != Self::Floating(0.0)
    }

    pub fn convert(self, from: Number, to: Number) -> Result<Self, Fault> {
        Ok(match (self, to) {
            (_, Number::Bool) => Self::Integer(self.is_true().into()),
            (Self::Floating(value), Number::Float | Number::Double) => Self::Floating(round(to, value)),
            (Self::Floating(value), _) if convertible_range(from, to).contains(&value) => {
                Self::wrapping(to, value as i128)
            }
            (Self::Floating(_), _) => return Err(Fault::FloatRange),
            (_, Number::Float) => Self::Floating((self.integer(from) as f32).into()),
            (_, Number::Double) => Self::Floating(self.integer(from) as f64),
            _ => Self::wrapping(to, self.integer(from)),
        })
    }

    pub fn unary(self, op: UnaryOp, ty: Number, checks: Checks) -> Result<Self, Fault> {
        match (op, self) {
            (UnaryOp::Not, _) => Ok(Self::Integer((!self.is_true()).into())),
            (UnaryOp::Negate, Self::Floating(value)) => Ok(Self::Floating(-value)),
            (UnaryOp::Abs, Self::Floating(value)) => Ok(Self::Floating(value.abs())),
            (UnaryOp::Negate, _) => Self::exactly(ty, -self.integer(ty), checks),
            (UnaryOp::Abs, _) => Self::exactly(ty, self.integer(ty).abs(), checks),
            (UnaryOp::Complement, _) => Ok(Self::wrapping(ty, !self.integer(ty))),
            (UnaryOp::IsOrderedNonZero, _) => {
                Ok(Self::Integer(matches!(self, Self::Floating(value) if value.abs() > 0.0).into()))
            }
        }
    }

    /// `self op right`, in the type `ty`.
    pub fn arithmetic(self, op: Arithmetic, right: Self, ty: Number, checks: Checks) -> Result<Self, Fault> {
        if let (Self::Floating(left), Self::Floating(right)) = (self, right) {
            // Rounding twice is harmless for these four, since a `double` has over twice a `float`'s digits.
            return Ok(Self::Floating(round(ty, floating(op, left, right))));
        }
        if let Some(fault) = right.fault_as_right_operand(op, ty) {
            return Err(fault);
        }
        let (left, right) = (self.integer(ty), right.integer(ty));
        let exact = match op {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left.wrapping_mul(right),
            Arithmetic::Divide => left / right,
            Arithmetic::Remainder => left % right,
            Arithmetic::ShiftLeft => return Ok(Self::wrapping(ty, left << right)),
            Arithmetic::ShiftRight => left >> right,
            Arithmetic::BitAnd => left & right,
            Arithmetic::BitOr => left | right,
            Arithmetic::BitXor => left ^ right,
        };
        Self::exactly(ty, exact, checks)
    }

    /// The fault that `x op self` has for any `x` of type `ty`.
    pub fn fault_as_right_operand(self, op: Arithmetic, ty: Number) -> Option<Fault> {
        match (op, self) {
            (Arithmetic::Divide | Arithmetic::Remainder, Self::Integer(0)) => Some(Fault::DivisionByZero),
            (_, Self::Integer(count)) if op.is_shift() && count as u64 >= ty.bits().into() => Some(Fault::ShiftCount),
            _ => None,
        }
    }

    pub fn compare(self, op: Comparison, right: Self, ty: Number) -> bool {
        match (self, right) {
            (Self::Floating(left), Self::Floating(right)) => op.holds(left, right),
            _ => op.holds(self.integer(ty), right.integer(ty)),
        }
    }

    fn exactly(ty: Number, value: i128, checks: Checks) -> Result<Self, Fault> {
        let overflows = ty.is_signed_integer() && !ty.range().contains(&value);
        if overflows && checks == Checks::All { Err(Fault::Overflow) } else { Ok(Self::wrapping(ty, value)) }
    }
}

fn floating(op: Arithmetic, left: f64, right: f64) -> f64 {
    match op {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide => left / right,
        _ => unreachable!("only four operators take floats"),
    }
}
