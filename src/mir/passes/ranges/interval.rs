//! Arithmetic on intervals of integers.

use crate::operator::{Arithmetic, Comparison};
use crate::typed::Number;

/// The least and greatest value that an integer can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

/// Wider than any type, so it fits none.
const ANYTHING: Range = Range { low: -(1 << 64), high: 1 << 64 };

impl Range {
    pub const LENGTH: Self = Self { low: 0, high: i64::MAX as i128 };

    pub fn of_type(number: Number) -> Self {
        let (low, high) = number.range().into_inner();
        Self { low, high }
    }

    pub fn exactly(value: i128) -> Self {
        Self { low: value, high: value }
    }

    pub fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn is_within(self, low: i128, high: i128) -> bool {
        low <= self.low && self.high <= high
    }

    /// A loop whose counter has no more room than this saves little more than a guard would cost.
    pub fn is_short(self) -> bool {
        self.high - self.low <= 10
    }

    pub fn fits(self, number: Number) -> bool {
        let all = Self::of_type(number);
        self.is_within(all.low, all.high)
    }

    pub fn plus(self, offset: i128) -> Self {
        Self { low: self.low + offset, high: self.high + offset }
    }

    /// Moves each end that `more` goes past out to that of `all`.
    pub fn widened(self, more: Self, all: Self) -> Self {
        let low = if more.low < self.low { all.low } else { self.low };
        Self { low, high: if more.high > self.high { all.high } else { self.high } }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Where nothing is left, the code cannot run, and any range will do.
    pub fn intersection(self, other: Self) -> Self {
        let both = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        if both.low <= both.high { both } else { self }
    }

    /// What is left of this range where `self op other` holds.
    pub fn given(self, op: Comparison, other: Self) -> Self {
        self.intersection(match op {
            Comparison::Equal => other,
            Comparison::Less => Self { high: other.high - 1, ..ANYTHING },
            Comparison::LessOrEqual => Self { high: other.high, ..ANYTHING },
            Comparison::Greater => Self { low: other.low + 1, ..ANYTHING },
            Comparison::GreaterOrEqual => Self { low: other.low, ..ANYTHING },
            Comparison::NotEqual if other == Self::exactly(self.low) => Self { low: self.low + 1, ..self },
            Comparison::NotEqual if other == Self::exactly(self.high) => Self { high: self.high - 1, ..self },
            Comparison::NotEqual => self,
        })
    }

    /// The exact results of the operation, before any wrapping, where it has one.
    pub fn arithmetic(self, op: Arithmetic, right: Self) -> Self {
        let corners = |apply: fn(i128, i128) -> i128| {
            let results = [
                apply(self.low, right.low),
                apply(self.low, right.high),
                apply(self.high, right.low),
                apply(self.high, right.high),
            ];
            results.map(Self::exactly).into_iter().fold(Self::exactly(results[0]), Self::union)
        };
        match op {
            Arithmetic::Add => Self { low: self.low + right.low, high: self.high + right.high },
            Arithmetic::Subtract => Self { low: self.low - right.high, high: self.high - right.low },
            Arithmetic::Multiply => corners(i128::saturating_mul),
            Arithmetic::Divide if !right.contains(0) => corners(|left, right| left / right),
            Arithmetic::Divide if self.low >= 0 && right.low >= 0 => Self { low: 0, ..self },
            Arithmetic::Remainder => {
                let most = (right.low.abs().max(right.high.abs()) - 1).max(0);
                Self { low: self.low.clamp(-most, 0), high: self.high.clamp(0, most) }
            }
            Arithmetic::ShiftLeft if right.is_within(0, 62) => corners(|left, right| left << right),
            Arithmetic::ShiftRight if right.is_within(0, 63) => corners(|left, right| left >> right),
            Arithmetic::ShiftRight => self.union(Self::exactly(0)),
            Arithmetic::BitAnd => [self, right]
                .into_iter()
                .filter(|side| side.low >= 0)
                .map(|side| side.high)
                .min()
                .map_or(ANYTHING, |high| Self { low: 0, high }),
            Arithmetic::BitOr | Arithmetic::BitXor if self.low >= 0 && right.low >= 0 => {
                Self { low: 0, high: (self.high.max(right.high) as u128 + 1).next_power_of_two() as i128 - 1 }
            }
            _ => ANYTHING,
        }
    }
}
