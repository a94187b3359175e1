//! MIR, the middle stage: each function as a control-flow graph of simple operations.
//!
//! It knows neither syntax. Every check, call and clean-up is written out, and each has a site in the source.
//! A value is a number or an address, and is assigned once. All else is in memory: a slot, a global or the heap.
//!
//! ```text
//! int at(int a[], int i) { a[i] + 1 }      entry:
//!                                              %0 = long convert %i
//!                                              %1 = bool 0 <= %0 < %a.length
//!                                              check %1 else fail_index(%0, %a.length)    at 1:26
//!                                              %2 = address element int %a[%0 of %a.length]
//!                                              %3 = int load %2 as element
//!                                              %4 = int checked %3 + 1    at 1:31
//!                                              return %4
//! ```

mod body;
pub mod build;
mod cfg;
mod data;
mod fold;
mod function;
mod op;
pub mod passes;
pub mod print;
mod verify;
mod writer;

pub use body::*;
pub use cfg::{Cfg, Loop};
pub use data::{Data, Piece};
pub use function::*;
pub use op::*;
pub use verify::verify;
pub use writer::Writer;
