//! Which of LLVM's passes run.

use crate::llvm::{CodegenLevel, PassOptions, VerifiedModule};
use crate::options::Level;

/// LLVM's `default<O2>` without its repeats, and without what only C++ or pointers need. The passes'
/// names are those of LLVM 19 and later.
const LEAN: &str = concat!(
    "inferattrs,function(lower-expect,simplifycfg,sroa,early-cse),ipsccp,globalopt,",
    "require<globals-aa>,function(invalidate<aa>),require<profile-summary>,",
    // Callees are simplified first, so that the inliner sees what they really cost.
    "cgscc(inline,function(",
    "sroa,instcombine<no-verify-fixpoint>,correlated-propagation,simplifycfg,tailcallelim,reassociate,constraint-elimination,",
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),",
    "sroa,gvn,jump-threading,memcpyopt,dse,loop-mssa(licm),instcombine<no-verify-fixpoint>,",
    "simplifycfg<hoist-common-insts;sink-common-insts>",
    "),function-attrs),",
    "deadargelim,globalopt,globaldce,elim-avail-extern,recompute-globalsaa,",
    "function(loop(loop-rotate),loop-vectorize,simplifycfg<switch-to-lookup;no-keep-loops>,slp-vectorizer,vector-combine,",
    "loop-unroll<O2>,instcombine<no-verify-fixpoint>,loop-mssa(licm),div-rem-pairs,simplifycfg),",
    "globaldce",
);

/// For older LLVMs. Counters are widened first: `reassociate` forgets that their sums cannot overflow, and an
/// unrolled loop's loads would then not be known as neighbours.
const BEFORE_LLVM_19: &str = "function(sroa,early-cse,loop(loop-rotate,indvars)),default<O2>";

/// Passes that take linear time. `sroa` is not one: it would place the phis that MIR found to be too many.
/// Without `loop-rotate`, the code generator studies each loop in the light of all the tests before it.
pub const MINIMAL: &str = "function(lower-expect,early-cse,simplifycfg,loop(loop-rotate))";

pub fn optimize(module: &mut VerifiedModule, level: Level) -> Result<(), String> {
    match level {
        Level::O0 => Ok(()),
        Level::O1 => module.run_passes("default<O1>", PassOptions::default()),
        Level::O2 => run(module, if cfg!(llvm_19) { LEAN } else { BEFORE_LLVM_19 }),
        Level::O3 => run(module, "default<O3>"),
    }
}

pub fn codegen_level(level: Level) -> CodegenLevel {
    match level {
        Level::O0 => CodegenLevel::None,
        Level::O1 => CodegenLevel::Less,
        Level::O2 => CodegenLevel::Default,
        Level::O3 => CodegenLevel::Aggressive,
    }
}

/// Runs a pipeline in the syntax of `opt -passes`.
pub fn run(module: &mut VerifiedModule, passes: &str) -> Result<(), String> {
    let options =
        PassOptions { vectorize_loops: true, vectorize_slp: true, unroll_loops: true, interleave_loops: true };
    module.run_passes(passes, options)
}
