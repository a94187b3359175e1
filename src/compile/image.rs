//! A compiled program for the JIT, which needs nothing more of its source.

use serde::{Deserialize, Serialize};

use super::{Compilation, Error};
use crate::llvm::Architecture;
use crate::mir::Instance;
use crate::typed::GlobalId;

/// An object that LLVM made for this machine, with no thread-local variables, and how to load it.
#[derive(Serialize, Deserialize)]
pub struct Image {
    object: Vec<u8>,
    /// The symbol and the size of each global whose memory the JIT provides.
    pub mapped_globals: Vec<(String, u64)>,
    constructor: Option<String>,
    /// What the program itself declares, and C must define.
    pub externals: Vec<String>,
}

impl Image {
    pub fn object(&self) -> &[u8] {
        &self.object
    }

    /// The symbol of a function that must run before any other.
    pub fn constructor(&self) -> Option<&str> {
        self.constructor.as_deref()
    }
}

impl Compilation<'_> {
    pub fn image(&self) -> Result<Image, Error> {
        let plan = &self.plan;
        assert!(plan.options.product.is_for_jit() && plan.options.architecture == Architecture::HOST);
        let mapped = plan.globals.iter().filter(|&&global| plan.is_mapped(global));
        let size = |global: GlobalId| plan.program.types.layout(plan.program[global].ty).size;
        Ok(Image {
            object: self.object()?,
            mapped_globals: mapped.map(|&global| (plan.global_symbol(global), size(global))).collect(),
            constructor: plan.mir.index_of(Instance::Constructor).map(|_| plan.symbol(Instance::Constructor)),
            externals: plan.externals().map(|(name, _)| name.into()).collect(),
        })
    }
}
