//! A compiler for Toy and Kaleidoscope.

pub mod abi;
pub mod analysis;
mod arena;
pub mod check;
pub mod cli;
pub mod codegen;
pub mod compile;
pub mod diagnostic;
mod explore;
pub mod format;
mod ide;
pub mod jit;
mod link;
pub mod llvm;
pub mod load;
mod lsp;
pub mod operator;
pub mod source;
mod stack;
pub mod syntax;
pub mod testing;
pub mod timings;
pub mod typed;
