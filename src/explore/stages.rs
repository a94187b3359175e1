//! Compiling a program twice, as it is written and optimised, and keeping what is the user's.

use rustc_hash::FxHashSet;

use super::assembly::{self, AssemblyLine};
use super::lines::Lines;
use crate::analysis::Analysis;
use crate::compile::{Compilation, Error};
use crate::llvm::FunctionListing;
use crate::options::{DebugInfo, Level, Options};
use crate::plan::{Division, Plan};
use crate::typed::{FunctionId, Origin};

/// The stages that only a program without errors reaches.
pub struct Stages {
    pub(super) written: Vec<FunctionListing>,
    pub(super) optimised: Vec<FunctionListing>,
    /// For each of `optimised`.
    pub(super) assembly: Vec<Vec<AssemblyLine>>,
    /// The option that did the optimising.
    pub(super) option: String,
}

impl Stages {
    /// A plan for the functions on the page.
    pub fn plan<'a>(analysis: &'a Analysis, options: Options<'a>) -> Plan<'a> {
        let (options, shown) =
            (Options { debug_info: DebugInfo::Lines, ..options }, shown_functions(analysis, &Lines::of(analysis)));
        Plan::from_roots(analysis.program(), analysis.sources(), options, Division::Listing, &shown)
    }

    /// `compilation` is of such a plan.
    pub fn of(analysis: &Analysis, compilation: &Compilation, passes: Option<&str>) -> Result<Self, Error> {
        let (lines, options) = (Lines::of(analysis), compilation.plan.options);
        let plain = Self::plan(analysis, Options { level: Level::O0, ..options });
        let plain = Compilation::of_plan(plain, None).expect("there is a baseline CPU");
        let (written, module) =
            rayon::join(|| plain.readable(None).map(|module| module.listings()), || compilation.readable(passes));
        let (written, module) = (written?, module?);
        let optimised = module.listings();
        let assembly = assembly::functions(&module.emit_assembly().map_err(Error)?, &lines);
        let [shown_written, shown_optimised] = [&written, &optimised].map(|functions| shown_indices(functions, &lines));
        Ok(Self {
            written: keep(written, &shown_written),
            optimised: keep(optimised, &shown_optimised),
            assembly: keep(assembly, &shown_optimised),
            option: if passes.is_some() { "--passes".into() } else { format!("-{:?}", options.level) },
        })
    }
}

fn shown_functions(analysis: &Analysis, lines: &Lines) -> Vec<FunctionId> {
    let defined = analysis.program().functions.iter().filter(|(_, function)| function.body.is_some());
    let own = defined.filter(|(_, function)| function.origin != Origin::Prelude);
    own.filter(|(_, function)| lines.is_whole() || lines.at(function.span).is_some()).map(|(id, _)| id).collect()
}

/// The functions that are the user's and start on the page.
fn shown_indices(functions: &[FunctionListing], lines: &Lines) -> FxHashSet<usize> {
    let is_shown = |&index: &usize| lines.is_whole() || lines.of_function(&functions[index]).is_some();
    own_functions(functions).filter(is_shown).collect()
}

fn keep<T>(items: Vec<T>, shown: &FxHashSet<usize>) -> Vec<T> {
    items.into_iter().enumerate().filter(|(index, _)| shown.contains(index)).map(|(_, item)| item).collect()
}

/// The indices of the user's functions.
///
/// The `f` that C calls only passes its arguments on to `toy.f`. It counts once that has been merged into it.
pub(super) fn own_functions(functions: &[FunctionListing]) -> impl Iterator<Item = usize> {
    let bodies: FxHashSet<_> = functions.iter().filter_map(|function| function.name.strip_prefix("toy.")).collect();
    (0..functions.len()).filter(move |&index| {
        let name = functions[index].name.as_str();
        let is_runtime = name.starts_with("toy_runtime_") || is_runtime_support(name);
        !is_runtime && (name == "main" || !bodies.contains(name))
    })
}

/// A user's second function with the name `runtime` is `toy.runtime.7`.
fn is_runtime_support(name: &str) -> bool {
    name.strip_prefix("toy.runtime.").is_some_and(|rest| !rest.starts_with(|first: char| first.is_ascii_digit()))
}

/// What to call a function in a heading.
pub(super) fn source_name(function: &FunctionListing) -> &str {
    match function.name.as_str() {
        "main" => "main (top level)",
        name => name.strip_prefix("toy.").unwrap_or(name),
    }
}
