//! From a checked program to an object: its units are lowered, optimised and emitted on all cores,
//! and then merged. `run` and `build` both come this way.

mod listing;
pub mod merge;
mod passes;

pub use listing::{Listing, function_ir, listing};
use rayon::prelude::*;

use crate::analysis::Analysis;
use crate::codegen::{self, Level, Plan, Product};
use crate::llvm::{Architecture, Module, Target, ValueNames, VerifiedModule};
use crate::timings::measure;
use crate::typed::FunctionId;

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
}

/// The options for a product on this kind of machine.
pub fn host_options(product: Product, level: Level) -> codegen::Options {
    codegen::Options {
        on_fault: codegen::OnFault::Exit,
        product,
        level,
        architecture: Architecture::HOST,
        debug_info: codegen::DebugInfo::None,
    }
}

impl<'a> Compilation<'a> {
    /// Gives `None` if the architecture has no such CPU. The default is its baseline, or for the JIT this one.
    pub fn new(analysis: &'a Analysis, options: codegen::Options, cpu: Option<&str>) -> Option<Self> {
        assert!(!analysis.has_errors(), "only a program with no errors can be compiled");
        Self::of_plan(measure("plan", || Plan::new(analysis.program(), analysis.sources(), options)), cpu)
    }

    pub fn of_plan(plan: Plan<'a>, cpu: Option<&str>) -> Option<Self> {
        let options = &plan.options;
        let baseline = Target::new(options.architecture, passes::codegen_level(options.level));
        let target = match cpu.or((options.product == Product::Jit).then_some("native")) {
            Some(cpu) => baseline.with_cpu(cpu)?,
            None => baseline,
        };
        Some(Self { plan, target })
    }

    /// One relocatable object. Its bytes do not depend on the number of threads.
    pub fn object(&self) -> Result<Vec<u8>, Error> {
        let unit = |index| {
            let level = self.plan.level(index);
            let target = self.target.clone().with_level(passes::codegen_level(level));
            let mut module = lower(&self.plan, index, &target, ValueNames::Discard)?;
            measure("optimize", || passes::optimize(&mut module, level)).map_err(Error)?;
            if self.plan.options.product == Product::Object {
                module.separate_sections();
            }
            measure("emit", || module.emit_object()).map_err(Error)
        };
        let unit = |index| stacker::grow(LLVM_STACK, || unit(index));
        let objects = match self.plan.units.len() {
            1 => vec![unit(0)?],
            count => (0..count).into_par_iter().with_max_len(1).map(unit).collect::<Result<_, _>>()?,
        };
        Ok(measure("merge", || merge::merge(&objects)))
    }

    /// The whole program as one module with the source's names, after the given passes or else the level's.
    pub fn readable(self, passes: Option<&str>) -> Result<VerifiedModule, Error> {
        self.readable_keeping(&[], passes)
    }

    /// The optimiser leaves `kept` in the module, even those that nothing calls.
    fn readable_keeping(self, kept: &[FunctionId], passes: Option<&str>) -> Result<VerifiedModule, Error> {
        let plan = self.plan.in_one_unit().sharing(kept);
        let mut module = lower(&plan, 0, &self.target, ValueNames::Keep)?;
        measure("optimize", || match passes {
            Some(passes) => passes::run(&mut module, passes),
            None => passes::optimize(&mut module, plan.options.level),
        })
        .map_err(Error)?;
        Ok(module)
    }
}

fn lower(plan: &Plan, unit: usize, target: &Target, names: ValueNames) -> Result<VerifiedModule, Error> {
    let module = Module::new("toy", target, names);
    measure("lower", || codegen::lower(plan, unit, &module));
    measure("verify", || module.verify())
        .map_err(|problem| Error(format!("toyc has a bug: it wrote invalid IR\n{problem}")))
}
