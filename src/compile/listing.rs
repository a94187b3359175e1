//! The code of a few functions, for people to read.

use super::{Compilation, Error};
use crate::analysis::Analysis;
use crate::mir::{self, Instance};
use crate::options::{Level, Options, Product};
use crate::plan::{Division, Plan};
use crate::typed::FunctionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    Mir,
    Ir,
    Assembly,
}

/// The MIR of a program's own functions. At `-O0` it is as it was built.
pub fn mir_listing(analysis: &Analysis, options: Options) -> String {
    let division = if options.level == Level::O0 { Division::AsBuilt } else { Division::Listing };
    let plan = Compilation::plan(analysis, options, division);
    print_mir(&plan, plan.units[0].functions.iter().copied())
}

fn print_mir(plan: &Plan, functions: impl Iterator<Item = Instance>) -> String {
    let print = |function| mir::print::function(&plan.mir[function], plan.program, plan.sources);
    functions.map(print).collect::<Vec<_>>().join("\n")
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
    let options = Options { cpu: Some("native"), ..Options::new(Product::Executable, level) };
    let is_as_built = listing == Listing::Mir && level == Level::O0;
    let division = if is_as_built { Division::AsBuilt } else { Division::ListingOfRoots };
    let plan = Plan::from_roots(program, analysis.sources(), options, division, functions);
    let instances = functions.iter().map(|&function| Instance::Source(function));
    let symbols: Vec<_> = instances.clone().map(|function| plan.symbol(function)).collect();
    let compilation = Compilation::of_plan(plan).expect("this processor is a known one");
    let texts: Vec<String> = match listing {
        Listing::Mir => return Ok(print_mir(&compilation.plan, instances)),
        Listing::Ir => {
            let module = compilation.readable(None)?;
            let find = |symbol: &String| module.functions().find(|defined| defined.name() == *symbol);
            symbols.iter().filter_map(find).map(|defined| defined.to_string()).collect()
        }
        Listing::Assembly => {
            let assembly = compilation.readable(None)?.emit_assembly().map_err(Error)?;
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
