//! The code of a few functions, for people to read.

use super::{Compilation, Error};
use crate::analysis::Analysis;
use crate::mir::{self, Instance};
use crate::options::{Level, Options, Product};
use crate::plan::{Division, Plan};
use crate::typed::FunctionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    Ir,
    Assembly,
}

/// The MIR of a program's own functions. At `-O0` it is as it was built.
pub fn mir_listing(analysis: &Analysis, options: Options) -> String {
    let division = if options.level == Level::O0 { Division::AsBuilt } else { Division::Listing };
    let plan = Compilation::plan(analysis, options, division);
    let print = |&function: &Instance| mir::print::function(&plan.mir[function], plan.program, plan.sources);
    plan.units[0].functions.iter().map(print).collect::<Vec<_>>().join("\n")
}

/// The IR of one function as the compiler wrote it.
pub fn function_ir(analysis: &Analysis, function: FunctionId) -> Result<String, Error> {
    listing(analysis, &[function], Listing::Ir, Level::O0)
}

/// Some functions as they would be in an object for this processor, without what they call.
pub fn listing(analysis: &Analysis, functions: &[FunctionId], listing: Listing, level: Level) -> Result<String, Error> {
    let program = analysis.program();
    if let Some(&external) = functions.iter().find(|&&function| program[function].body.is_none()) {
        return Err(Error(format!("`{}` is a C function, so it has no code here", program[external].name)));
    }
    let options = Options::new(Product::Executable, level);
    let plan = Plan::from_roots(program, analysis.sources(), options, Division::ListingOfRoots, functions);
    let symbols: Vec<_> = functions.iter().map(|&function| plan.symbol(Instance::Source(function))).collect();
    let compilation = Compilation::of_plan(plan, Some("native")).expect("this processor is a known one");
    let module = compilation.readable(None)?;
    let texts: Vec<String> = match listing {
        Listing::Ir => {
            let find = |symbol: &String| module.functions().find(|defined| defined.name() == *symbol);
            symbols.iter().filter_map(find).map(|defined| defined.to_string()).collect()
        }
        Listing::Assembly => {
            let assembly = module.emit_assembly().map_err(Error)?;
            symbols.iter().map(|symbol| instructions_of(symbol, &assembly)).collect()
        }
    };
    Ok(texts.join("\n"))
}

/// From a function's label to its end, without the directives.
fn instructions_of(symbol: &str, assembly: &str) -> String {
    let labels = [format!("{symbol}:"), format!("{symbol:?}:")];
    let lines = assembly.lines().skip_while(|line| !labels.iter().any(|label| line.starts_with(label)));
    let lines = lines.take_while(|line| !line.starts_with(".Lfunc_end"));
    lines.filter(|line| !line.starts_with("\t.")).flat_map(|line| [line, "\n"]).collect()
}
