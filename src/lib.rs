//! A compiler for Toy and Kaleidoscope.

pub mod abi;
pub mod analysis;
mod arena;
pub mod check;
pub mod cli;
pub mod codegen;
pub mod compile;
pub mod diagnostic;
mod embed;
mod explore;
pub mod format;
mod ide;
pub mod jit;
mod link;
pub mod llvm;
pub mod load;
mod lsp;
pub mod operator;
mod repl;
pub mod source;
mod stack;
pub mod syntax;
pub mod testing;
pub mod timings;
pub mod typed;

pub use codegen::Level;
pub use diagnostic::Severity;
pub use embed::{
    CompileError, Compiler, Diagnostic, Location, LookupError, Object, RuntimeError, RuntimeErrorKind, SyntaxTree,
    compile,
};
pub use jit::{Argument, Arguments, Element, FromToy, Function, HostFunction, HostResult, Program, Scalar};
pub use source::Syntax;
