//! From a checked program to an object: its units are translated, optimised and emitted on all cores,
//! and then merged. `run` and `build` both come this way.

mod calls;
mod image;
mod listing;
pub mod merge;
mod passes;

pub use image::Image;
pub use listing::{Listing, function_ir, listing, mir_listing};
use rayon::prelude::*;

use crate::analysis::Analysis;
use crate::cache::{self, Cache, Key};
use crate::codegen;
use crate::llvm::{Module, Target, ValueNames, VerifiedModule};
use crate::options::{DebugInfo, Options};
use crate::plan::{Division, Plan, Sites};
use crate::timings::{self, measure};

/// Some of LLVM's analyses recurse as deep as an expression is long. Only what they touch costs memory.
const LLVM_STACK: usize = 64 << 20;

/// LLVM refused something. Unless the user chose the passes, that is a bug in this compiler.
#[derive(Debug)]
pub struct Error(pub String);

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.0.trim_end())
    }
}

/// A program with no errors, and how it is to be compiled.
pub struct Compilation<'a> {
    pub plan: Plan<'a>,
    target: Target,
    cache: Option<Cache>,
}

impl<'a> Compilation<'a> {
    /// # Panics
    /// If the options name a processor that the architecture does not have.
    pub fn new(analysis: &'a Analysis, options: Options<'a>) -> Self {
        Self::of_plan(Self::plan(analysis, options, Division::Parallel)).expect("that processor is a known one")
    }

    pub fn plan(analysis: &'a Analysis, options: Options<'a>, division: Division) -> Plan<'a> {
        assert!(!analysis.has_errors(), "only a program with no errors can be compiled");
        Plan::new(analysis.program(), analysis.sources(), options, division)
    }

    /// Gives `None` if the architecture has no such processor.
    pub fn of_plan(plan: Plan<'a>) -> Option<Self> {
        Some(Self { target: target(plan.options)?, plan, cache: None })
    }

    pub(crate) fn with_cache(self, cache: Option<Cache>) -> Self {
        Self { cache, ..self }
    }

    /// One relocatable object. Its bytes do not depend on the number of threads.
    pub fn object(&self) -> Result<Vec<u8>, Error> {
        let shared_key = |cache| (cache, cache::unit::shared_key(cache, &self.plan, &self.target));
        let cache = self.cache.as_ref().map(shared_key);
        let unit = |index: usize| {
            let sites = measure("sites", || self.plan.sites(&self.plan.units[index]));
            let object = match cache {
                Some((cache, shared_key)) => self.cached_unit_object(cache, shared_key, index, &sites)?,
                None => self.unit_object(index, &sites)?,
            };
            Ok((object, sites))
        };
        let units = match self.plan.units.len() {
            1 => vec![unit(0)?],
            count => (0..count).into_par_iter().with_max_len(1).map(unit).collect::<Result<_, _>>()?,
        };
        Ok(measure("merge", || merge::merge(&self.plan, &units)))
    }

    fn cached_unit_object(&self, cache: &Cache, shared: Key, index: usize, sites: &Sites) -> Result<Vec<u8>, Error> {
        let key = measure("hash", || cache::unit::key(shared, &self.plan, index, sites));
        if let Some(object) = measure("read", || cache.read(key)) {
            timings::count_hit();
            return Ok(object);
        }
        timings::count_miss();
        let object = self.unit_object(index, sites)?;
        measure("write", || cache.write(key, &object));
        Ok(object)
    }

    fn unit_object(&self, index: usize, sites: &Sites) -> Result<Vec<u8>, Error> {
        stacker::grow(LLVM_STACK, || self.run_llvm(index, sites))
    }

    fn run_llvm(&self, index: usize, sites: &Sites) -> Result<Vec<u8>, Error> {
        let level = self.plan.units[index].level;
        let target = self.target.clone().with_level(passes::codegen_level(level));
        let mut module = translate(&self.plan, index, sites, &target, ValueNames::Discard)?;
        measure("optimize", || {
            if self.plan.gets_minimal_effort(index) {
                passes::run(&mut module, passes::MINIMAL)
            } else {
                passes::optimize(&mut module, level)
            }
        })
        .map_err(Error)?;
        measure("sites", || calls::label_calls(&mut module, &self.plan, sites));
        if self.plan.options.debug_info == DebugInfo::None {
            // The sites' locations have done their work, and would slow the code generator.
            module.strip_debug_info();
        }
        if self.plan.options.product.exports() {
            module.separate_sections();
        }
        measure("emit", || module.emit_object()).map_err(Error)
    }

    /// The one unit of a listing, with the source's names, after the given passes or else the level's.
    pub fn readable(&self, passes: Option<&str>) -> Result<VerifiedModule, Error> {
        let sites = self.plan.sites(&self.plan.units[0]);
        let mut module = translate(&self.plan, 0, &sites, &self.target, ValueNames::Keep)?;
        measure("optimize", || match passes {
            Some(passes) => passes::run(&mut module, passes),
            None => passes::optimize(&mut module, self.plan.options.level),
        })
        .map_err(Error)?;
        Ok(module)
    }
}

/// Gives `None` if the architecture has no such processor.
pub(crate) fn target(options: Options) -> Option<Target> {
    let baseline = Target::new(options.architecture, passes::codegen_level(options.level));
    match options.cpu.or(options.product.is_for_jit().then_some("native")) {
        Some(cpu) => baseline.with_cpu(cpu),
        None => Some(baseline),
    }
}

fn translate(
    plan: &Plan,
    unit: usize,
    sites: &Sites,
    target: &Target,
    names: ValueNames,
) -> Result<VerifiedModule, Error> {
    let module = Module::new("toy", target, names);
    measure("translate", || codegen::translate(plan, unit, sites, &module));
    measure("verify", || module.verify())
        .map_err(|problem| Error(format!("toyc has a bug: it wrote invalid IR\n{problem}")))
}
