//! A compiler for Toy and Kaleidoscope.

pub mod diagnostic;
pub mod operator;
pub mod source;
mod stack;
pub mod syntax;
