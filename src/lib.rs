//! A compiler for Toy and Kaleidoscope.

pub mod analysis;
mod arena;
pub mod check;
pub mod diagnostic;
pub mod load;
pub mod operator;
pub mod source;
mod stack;
pub mod syntax;
pub mod timings;
pub mod typed;
