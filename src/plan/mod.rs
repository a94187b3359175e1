//! What is compiled: the MIR of all that is reached, its symbols, and how it is shared out among units.
//!
//! The plan depends only on the program and the options, never on the number of threads.

mod apart;
mod effort;
mod seldom;
mod sites;
mod symbols;
mod units;

pub use effort::Effort;
use rustc_hash::{FxHashMap, FxHashSet};
pub use sites::{HEADER_BYTES, SITE_BYTES, SITES_SYMBOL, SiteTable, Sites};
pub use symbols::{JIT_ATEXIT, THREAD_VARIABLE, host_entry_symbol, reserved_exports};
pub use units::{Division, Layout, Unit};

use crate::mir::build::{Context, Names};
use crate::mir::{self, Body, Instance, Symbol};
use crate::options::{Options, Product};
use crate::source::{Sources, Span};
use crate::timings::measure;
use crate::typed::*;

/// The JIT would touch every page of a zeroed global, so one past this size is mapped apart.
const MAPPED_GLOBAL: u64 = 1 << 20;

pub struct Plan<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub options: Options<'a>,
    pub mir: mir::Program,
    /// Everything of the source that is reached, at any level, and C's too. The functions are in the source's order.
    pub functions: Vec<FunctionId>,
    pub globals: Vec<GlobalId>,
    /// Whether any of that may write to standard output.
    pub may_print: bool,
    /// The first also has the globals.
    pub units: Vec<Unit>,
    pub layout: Layout,
    division: Division,
    /// The unit of each function that has one. Each unit has its own copy of the others.
    owners: FxHashMap<Instance, usize>,
    /// The functions that something outside their own unit refers to.
    shared: FxHashSet<Instance>,
    efforts: FxHashMap<Instance, Effort>,
    seldom_run: FxHashSet<Instance>,
    symbols: symbols::Symbols<'a>,
}

impl<'a> Plan<'a> {
    /// A plan for all that the product needs.
    pub fn new(program: &'a Program, sources: &'a Sources, options: Options<'a>, division: Division) -> Self {
        let mut roots = Vec::from_iter(program.entry);
        if options.product.exports() {
            roots.extend(program.functions.iter().map(|(id, _)| id).filter(|&id| symbols::is_public(program, id)));
        }
        if let Product::Embedded(host) = options.product {
            roots.extend(&host.called);
        }
        Self::from_roots(program, sources, options, division, &roots)
    }

    /// A plan for some functions, and all that they reach.
    pub fn from_roots(
        program: &'a Program,
        sources: &'a Sources,
        options: Options<'a>,
        division: Division,
        roots: &[FunctionId],
    ) -> Self {
        let names = if division == Division::Parallel { Names::Discard } else { Names::Keep };
        let exported_names = symbols::public_names(program, sources, options.product);
        let context = Context::new(program, sources, options, names, exported_names);
        let mut roots = ways_in(&context, roots);
        let public =
            program.globals.iter().map(|(id, _)| id).filter(|&id| symbols::is_public_global(program, sources, id));
        let public = if options.product.exports() { public.collect() } else { Vec::new() };
        let mut built = measure("mir", || context.build(roots.clone(), public));

        let reached = built.program.functions.iter().map(|function| function.instance);
        let mut functions: Vec<_> = reached.filter_map(Instance::source).collect();
        functions.dedup();
        let symbols = symbols::Symbols::new(&context, &functions, &built.globals);
        roots.retain(|&root| !matches!(root, Instance::Export(id) if symbols.is_reserved(&program[id].name)));
        let find_lost_output = Instance::HostEntry(program.runtime_function(Runtime::FindLostOutput));
        roots.extend(
            [Instance::Constructor, Instance::Destructor, find_lost_output]
                .into_iter()
                .filter(|&it| built.program.index_of(it).is_some()),
        );
        if division != Division::AsBuilt {
            measure("passes", || mir::passes::optimize(&mut built.program, program, options, &roots));
        }

        let mut plan = Self {
            program,
            sources,
            options,
            mir: built.program,
            functions,
            globals: built.globals,
            may_print: built.may_print,
            units: Vec::new(),
            layout: Layout::Whole,
            division,
            owners: FxHashMap::default(),
            shared: FxHashSet::default(),
            efforts: FxHashMap::default(),
            seldom_run: FxHashSet::default(),
            symbols,
        };
        measure("plan", || plan.divide(&roots));
        plan
    }

    /// The C functions that the program itself declares and reaches.
    pub fn c_functions(&self) -> impl Iterator<Item = &'a Function> {
        let functions = self.functions.iter().map(|&id| &self.program[id]);
        functions
            .filter(|function| function.body.is_none() && matches!(function.origin, Origin::Toy | Origin::Kaleidoscope))
    }

    /// The variables that the program declares and leaves to C.
    pub fn c_variables(&self) -> impl Iterator<Item = &'a Global> {
        let globals = self.globals.iter().map(|&id| &self.program[id]);
        globals.filter(|it| matches!(it.contents, Contents::External) && !self.sources.is_in_prelude(it.span))
    }

    /// The name and the declaration of each of those functions and variables.
    pub fn externals(&self) -> impl Iterator<Item = (&'a str, Span)> {
        self.c_functions().map(|it| (&*it.name, it.span)).chain(self.c_variables().map(|it| (&*it.name, it.span)))
    }

    /// The variables in use that the source does not declare, and that the first unit defines for all.
    pub fn runtime_variables(&self) -> Vec<Symbol> {
        let all = [Symbol::Thread, Symbol::KeptResult, Symbol::HasAvx2];
        let used = self.mir.functions.iter().flat_map(|function| &function.body).flat_map(Body::symbols);
        let used: FxHashSet<_> = used.filter(|symbol| all.contains(symbol)).collect();
        all.into_iter().filter(|symbol| used.contains(symbol)).collect()
    }

    /// Whether the JIT, and not the object, provides a global's memory.
    pub fn is_mapped(&self, global: GlobalId) -> bool {
        let layout = self.program.types.fixed_layout(self.program[global].ty);
        let is_big = layout.is_some_and(|layout| layout.size > MAPPED_GLOBAL);
        self.options.product.is_for_jit() && is_big && mir::build::is_sparse(self.program, global)
    }
}

/// The functions through which the outside reaches some of the source's.
fn ways_in(context: &Context, functions: &[FunctionId]) -> Vec<Instance> {
    let (product, mut roots) = (context.options.product, Vec::new());
    for &id in functions {
        roots.push(if product.is_hosted() { Instance::HostEntry(id) } else { Instance::Source(id) });
        if product.exports() && symbols::is_public(context.program, id) && !symbols::suits_c(context, id) {
            roots.push(Instance::Export(id));
        }
    }
    roots.extend(product.error_function().map(|_| Instance::ErrorReport));
    roots
}
