//! Which of LLVM's passes run.

use crate::codegen::Level;
use crate::llvm::{PassOptions, VerifiedModule};

pub fn optimize(module: &mut VerifiedModule, level: Level) -> Result<(), String> {
    match level {
        Level::O0 => Ok(()),
        Level::O1 => module.run_passes("default<O1>", PassOptions::default()),
        Level::O2 => run(module, "default<O2>"),
        Level::O3 => run(module, "default<O3>"),
    }
}

/// Runs a pipeline in the syntax of `opt -passes`.
pub fn run(module: &mut VerifiedModule, passes: &str) -> Result<(), String> {
    let options =
        PassOptions { vectorize_loops: true, vectorize_slp: true, unroll_loops: true, interleave_loops: true };
    module.run_passes(passes, options)
}
