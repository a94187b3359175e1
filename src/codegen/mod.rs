//! From the typed program to LLVM's IR, with a check wherever C would be undefined.
//!
//! A `Plan` says what is compiled and in which unit. A `Unit` is one LLVM module, and a `Lowering`
//! writes one function of it.

mod alias;
mod arithmetic;
mod call_graph;
mod calls;
mod counted;
mod data;
mod debug;
mod effort;
mod entry;
mod expressions;
mod faults;
mod function;
pub mod hosting;
mod loops;
mod memory;
mod passing;
mod places;
mod plan;
mod print;
mod ranges;
mod recovery;
mod statements;
mod symbols;
mod unit;

pub use effort::loop_depth;
pub use plan::{Plan, Product};
pub use recovery::ARRAY_HEADER;
pub use symbols::reserved_exports;
pub use unit::lower;

use crate::llvm::Architecture;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    O0,
    O1,
    #[default]
    O2,
    O3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugInfo {
    None,
    /// Where each instruction comes from. The code is the same as with none.
    Lines,
    /// Variables and types too.
    Full,
}

/// What a run-time error does, and a call of `exit`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum OnFault {
    /// It ends the process.
    #[default]
    Exit,
    /// The exported function that C called gives zero, and `LIBRARY_error()` then gives the message.
    ReturnToC { library: Box<str> },
    /// The entry point that a Rust host called returns. This is for `Plan::hosted`.
    ReturnToHost,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub on_fault: OnFault,
    pub product: Product,
    pub level: Level,
    pub architecture: Architecture,
    pub debug_info: DebugInfo,
}
