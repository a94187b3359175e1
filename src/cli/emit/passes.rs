//! The `--passes` option.
//!
//! LLVM trusts a pipeline: it aborts on `licm` in the wrong kind of loop manager, and has passes that
//! write files or crash on purpose. So the user names passes from a list, and the pipeline is made here.

/// Every supported version of LLVM knows these.
const NAMES: &str = "adce aggressive-instcombine always-inline argpromotion bdce break-crit-edges callsite-splitting \
    consthoist constmerge constraint-elimination correlated-propagation dce deadargelim default<O0> default<O1> \
    default<O2> default<O3> div-rem-pairs dse early-cse float2int function-attrs globaldce globalopt gvn gvn-hoist \
    indvars inferattrs inline instcombine instnamer instsimplify ipsccp irce jump-threading lcssa licm loop-deletion \
    loop-distribute loop-idiom loop-instsimplify loop-load-elim loop-reduce loop-rotate loop-simplify \
    loop-simplifycfg loop-sink loop-unroll loop-unroll-full loop-vectorize lower-expect mem2reg memcpyopt mergefunc \
    mergereturn mldst-motion newgvn reassociate reg2mem sccp simple-loop-unswitch simplifycfg sink slp-vectorizer \
    sroa strip-dead-prototypes tailcallelim vector-combine verify";

#[derive(clap::Args)]
pub struct Passes {
    /// Run just these LLVM passes, such as `mem2reg` or `sroa,instcombine`
    #[arg(long = "passes", value_name = "LIST", value_parser = pipeline)]
    pipeline: Option<String>,
}

impl Passes {
    /// In the syntax of `opt -passes`.
    pub fn pipeline(&self) -> Option<&str> {
        self.pipeline.as_deref()
    }
}

/// Directly inside `module(...)`, passes over modules, functions and loops can be mixed.
fn pipeline(list: &str) -> Result<String, String> {
    let steps: Vec<_> = list.split(',').map(|name| step(name.trim())).collect::<Result<_, _>>()?;
    Ok(format!("module({})", steps.join(",")))
}

fn step(name: &str) -> Result<&str, String> {
    match name {
        "licm" => Ok("function(loop-mssa(licm))"),
        // Since LLVM 18, the plain name aborts if a second round would have found more to do.
        "instcombine" if cfg!(llvm_18) => Ok("instcombine<no-verify-fixpoint>"),
        _ if NAMES.split_whitespace().any(|known| known == name) => Ok(name),
        _ => Err(unknown(name)),
    }
}

fn unknown(name: &str) -> String {
    let names: Vec<_> = NAMES.split_whitespace().collect();
    let nearest = names.iter().map(|known| (strsim::damerau_levenshtein(name, known), known)).min();
    match nearest {
        Some((distance, known)) if distance <= name.len() / 3 => {
            format!("unknown pass `{name}`; did you mean `{known}`?")
        }
        _ => format!("unknown pass `{name}`; choose from these, with commas between: {}", names.join(", ")),
    }
}
