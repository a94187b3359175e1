//! From the typed program to LLVM's IR, with a check wherever C would be undefined.
//!
//! A `Plan` says what is compiled and in which unit. A `Unit` is one LLVM module, and a `Lowering`
//! writes one function of it.

mod alias;
mod arithmetic;
mod calls;
mod data;
mod debug;
mod entry;
mod expressions;
mod faults;
mod function;
mod loops;
mod memory;
mod passing;
mod places;
mod plan;
mod print;
mod ranges;
mod statements;
mod symbols;
mod unit;

pub use plan::{Plan, Product};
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

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub product: Product,
    pub level: Level,
    pub architecture: Architecture,
    pub debug_info: DebugInfo,
}
