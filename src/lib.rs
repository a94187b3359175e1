//! A compiler for Toy, a small C-like language with no undefined behaviour, and for Kaleidoscope.
//!
//! This is the interface for Rust programs. It compiles text to functions in this process, or to an object file.
//!
//! ```
//! let program = toyc::compile("int divide(int a, int b) { a / b }")?;
//! let divide = program.function::<(i32, i32), i32>("divide")?;
//! assert_eq!(divide.call((42, 6)), Ok(7));
//!
//! let error = divide.call((1, 0)).unwrap_err();
//! assert_eq!(error.to_string(), "<input>:1:30: runtime error: division by zero");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start at [`Compiler`], which holds the settings and the host's own functions. [`Program::function`] checks
//! a signature, in the types that [`Arguments`] and [`FromToy`] list. For tools, [`Compiler::parse`] gives the
//! tokens and the tree of [`syntax`], with the spans of [`source`].

pub mod operator;
pub mod source;
pub mod syntax;

// The `toyc` command and the tests use these. They may change in any release.
#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod compile;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod load;
#[doc(hidden)]
pub mod options;
mod parallel;
#[doc(hidden)]
pub mod plan;
#[doc(hidden)]
pub mod testing;

mod abi;
mod arena;
mod cache;
mod codegen;
mod declarations;
mod embed;
mod explore;
mod header;
mod ide;
mod jit;
mod library;
mod link;
mod llvm;
mod lsp;
mod mir;
mod repl;
mod stack;
mod temporary;
mod timings;
mod typed;

#[doc(inline)]
pub use diagnostic::Severity;
pub use embed::{
    Argument, Arguments, CompileError, Compiler, Diagnostic, Element, FromToy, Function, HostFunction, HostResult,
    Item, Location, LookupError, Object, Program, RuntimeError, RuntimeErrorKind, Scalar, SyntaxTree, compile,
};
#[doc(inline)]
pub use options::Level;
pub use source::Syntax;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Guide;
