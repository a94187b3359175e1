//! Warnings about likely mistakes. They read the typed program and change nothing.
//!
//! Most are passes over a finished body. `unused_value` and `dropped_fraction` are asked about one
//! expression as it is checked, because a typed body keeps neither its full span nor whether a cast was written.

mod flow;
mod loans;
mod unused;
mod values;

pub use flow::missing_value;
use rustc_hash::FxHashSet;
pub use unused::unused_value;
pub use values::{dropped_fraction, index_fault};

use crate::diagnostic::Diagnostics;
use crate::source::{Sources, Span};
use crate::typed::{Body, Program};

/// A finished body, and what a lint may know beside it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub sources: &'a Sources,
    pub program: &'a Program,
    pub body: &'a Body,
    /// Whether some of the body is missing through an error.
    pub is_damaged: bool,
    /// The variables that an inner body names, by where they are declared.
    pub named_from_inside: &'a FxHashSet<Span>,
}

/// Runs every pass, and tells whether control can reach the end of the body.
pub fn run(subject: Subject, diagnostics: &mut Diagnostics) -> bool {
    if !subject.is_damaged {
        unused::unused_variables(subject, diagnostics);
    }
    flow::follow_control(subject, diagnostics)
}
