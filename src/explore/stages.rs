//! Compiling a program twice, as it is written and optimised, and keeping what is the user's.

use rustc_hash::FxHashSet;

use super::assembly;
use super::code::{self, Code};
use super::data::{self, Datum};
use super::lines::Lines;
use super::marks::{self, Mark};
use crate::analysis::Analysis;
use crate::compile::{Compilation, Error};
use crate::llvm::FunctionListing;
use crate::mir::Instance;
use crate::options::{DebugInfo, Level, Options};
use crate::plan::{Division, Plan};
use crate::typed::{FunctionId, Origin};

/// The stages that only a program without errors reaches.
pub struct Stages {
    pub(super) built_mir: Code,
    pub(super) optimised_mir: Code,
    pub(super) written: Ir,
    pub(super) optimised: Ir,
    pub(super) assembly: Code,
    /// Those that are left in `optimised_mir`.
    pub(super) checks: Vec<Mark>,
    pub(super) level: Level,
    /// Whether the user named LLVM's passes.
    pub(super) has_own_passes: bool,
}

pub(super) struct Ir {
    pub code: Code,
    pub graphs: Vec<FunctionListing>,
}

impl Stages {
    /// A plan for the functions on the page. When optimising it is an object's own, since the passes do more to a
    /// function whose callers are all known.
    pub fn plan<'a>(analysis: &'a Analysis, options: Options<'a>) -> Plan<'a> {
        // With one processor in mind, each loop stays in its function.
        let cpu = options.cpu.or(options.architecture.cpus().next());
        let options = Options { debug_info: DebugInfo::Lines, cpu, ..options };
        if options.level != Level::O0 && Lines::of(analysis).is_whole() {
            Compilation::plan(analysis, options, Division::Listing)
        } else {
            plan_for_page(analysis, options, Division::Listing)
        }
    }

    /// `compilation` is of such a plan.
    pub fn of(analysis: &Analysis, compilation: &Compilation, passes: Option<&str>) -> Result<Self, Error> {
        let (lines, plan) = (Lines::of(analysis), &compilation.plan);
        let unoptimised = |division| plan_for_page(analysis, Options { level: Level::O0, ..plan.options }, division);
        let plain = Compilation::of_plan(unoptimised(Division::Listing)).expect("the plan has this processor too");
        let (written, module) = rayon::join(
            || plain.readable(None).map(|module| (module.listings(), data::of_ir(&module.to_string()))),
            || compilation.readable(passes),
        );
        let ((written, written_data), module) = (written?, module?);
        let (optimised, optimised_data) = (module.listings(), data::of_ir(&module.to_string()));
        let assembly = module.emit_assembly().map_err(Error)?;
        Ok(Self {
            built_mir: code::mir(&unoptimised(Division::AsBuilt), &lines),
            optimised_mir: code::mir(plan, &lines),
            written: Ir::new(written, written_data, &plain.plan, &lines),
            assembly: assembly_code(&assembly, &optimised, plan, &lines),
            optimised: Ir::new(optimised, optimised_data, plan, &lines),
            checks: marks::checks(plan, &lines),
            level: plan.options.level,
            has_own_passes: passes.is_some(),
        })
    }
}

impl Ir {
    fn new(functions: Vec<FunctionListing>, data: Vec<Datum>, plan: &Plan, lines: &Lines) -> Self {
        let shown = shown_indices(&functions, plan, lines);
        let graphs = keep(functions, &shown);
        Self { code: with_data(graphs.iter().map(|it| code::ir(it, lines)).collect(), data, plan, lines), graphs }
    }
}

/// `listings` is the IR that the assembly was made from.
fn assembly_code(text: &str, listings: &[FunctionListing], plan: &Plan, lines: &Lines) -> Code {
    let bodies = assembly::functions(text, listings.iter().map(|it| lines.of_function(it)), lines);
    let named = listings.iter().zip(bodies).map(|(it, rows)| code::Function { name: source_name(&it.name), rows });
    with_data(keep(named.collect(), &shown_indices(listings, plan, lines)), assembly::data(text), plan, lines)
}

fn with_data(functions: Vec<code::Function>, data: Vec<Datum>, plan: &Plan, lines: &Lines) -> Code {
    Code { data: data::rows(data, &data::declared(plan, lines), &functions), functions }
}

fn plan_for_page<'a>(analysis: &'a Analysis, options: Options<'a>, division: Division) -> Plan<'a> {
    let shown = shown_functions(analysis, &Lines::of(analysis));
    Plan::from_roots(analysis.program(), analysis.sources(), options, division, &shown)
}

fn shown_functions(analysis: &Analysis, lines: &Lines) -> Vec<FunctionId> {
    let defined = analysis.program().functions.iter().filter(|(_, function)| function.body.is_some());
    let own = defined.filter(|(_, function)| !matches!(function.origin, Origin::Prelude | Origin::Library));
    own.filter(|(_, function)| lines.is_whole() || lines.at(function.span).is_some()).map(|(id, _)| id).collect()
}

/// The functions that are the user's and start on the page.
fn shown_indices(functions: &[FunctionListing], plan: &Plan, lines: &Lines) -> FxHashSet<usize> {
    let is_shown = |&index: &usize| lines.is_whole() || lines.of_function(&functions[index]).is_some();
    own_functions(functions, plan).filter(is_shown).collect()
}

fn keep<T>(items: Vec<T>, shown: &FxHashSet<usize>) -> Vec<T> {
    items.into_iter().enumerate().filter(|(index, _)| shown.contains(index)).map(|(_, item)| item).collect()
}

/// The indices of the user's functions.
///
/// The `f` that C calls only passes its arguments on to `toy.f`. It counts once that has been merged into it.
pub(super) fn own_functions(functions: &[FunctionListing], plan: &Plan) -> impl Iterator<Item = usize> {
    let instances = plan.mir.functions.iter().map(|function| function.instance);
    let library: FxHashSet<_> = instances.filter(|&it| is_from_library(it, plan)).map(|it| plan.symbol(it)).collect();
    let bodies: FxHashSet<_> = functions.iter().filter_map(|function| function.name.strip_prefix("toy.")).collect();
    (0..functions.len()).filter(move |&index| {
        let name = functions[index].name.as_str();
        let is_runtime = name.starts_with("toy_runtime_") || is_runtime_support(name);
        !is_runtime && !library.contains(name) && (name == "main" || !bodies.contains(name))
    })
}

pub(super) fn is_from_library(function: Instance, plan: &Plan) -> bool {
    function.source().is_some_and(|id| plan.program[id].origin == Origin::Library)
}

/// A user's second function with the name `runtime` is `toy.runtime.7`.
pub(super) fn is_runtime_support(name: &str) -> bool {
    name.strip_prefix("toy.runtime.").is_some_and(|rest| !rest.starts_with(|first: char| first.is_ascii_digit()))
}

/// What to call a function in a heading. The copy of `apply` that is given `twice` is `apply(twice)`.
pub(super) fn source_name(symbol: &str) -> String {
    if symbol == "main" {
        return "main (top level)".into();
    }
    symbol.strip_prefix("toy.").unwrap_or(symbol).replace("(toy.", "(").replace(",toy.", ", ").replace(",_)", ")")
}
