//! From MIR to LLVM's IR, one operation at a time.
//!
//! A `Unit` is one LLVM module, and a `Translator` writes one function of it.

mod alias;
mod avx2;
mod calls;
mod checks;
mod data;
mod debug;
mod function;
mod operations;
mod prototype;
mod unit;

pub use unit::translate;
