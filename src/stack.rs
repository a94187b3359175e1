//! Recursion that cannot overflow.

/// Runs one level of a recursive walk, on more stack if little is left.
///
/// A sum of 100,000 terms is flat to its author but is a tree 100,000 deep.
#[inline]
pub fn with_room<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}
