//! What is compiled, and how it is shared out among units that compile in parallel.
//!
//! The plan depends only on the program and the options, never on the number of threads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::call_graph::CallGraph;
use super::effort::{self, Effort};
use super::hosting::Hosting;
use super::symbols::{self, Symbols};
use super::{Level, Options};
use crate::source::{Sources, Span};
use crate::typed::*;

/// What the code is for, which decides who else can call it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// For linking with other code, so every public name is exported.
    Object,
    /// A whole program, of which only `main` is seen from outside.
    Executable,
    /// A whole program to run in this process.
    Jit,
}

/// The expressions in a unit. Optimising is so slow that more and smaller units balance better.
fn unit_size(level: Level) -> usize {
    if level == Level::O0 { 10_000 } else { 3_000 }
}

/// A function this small that calls nothing is copied into each unit that calls it, to be inlined.
const SMALL_FUNCTION: usize = 60;

/// The JIT would touch every page of a zeroed global, so one past this size is mapped apart.
const MAPPED_GLOBAL: u64 = 1 << 20;

pub struct Plan<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub options: Options,
    /// The functions that each unit defines. The first unit also has the globals.
    pub units: Vec<Vec<FunctionId>>,
    /// Everything that is reached, C's functions and variables too, in the order of the source.
    pub functions: Vec<FunctionId>,
    pub globals: Vec<GlobalId>,
    pub symbols: Symbols,
    /// The functions that a unit other than their own refers to.
    shared: FxHashSet<FunctionId>,
    owners: FxHashMap<FunctionId, usize>,
    efforts: FxHashMap<FunctionId, Effort>,
    /// Whether the program could run out of stack, and so needs a handler for that.
    pub may_overflow_stack: bool,
    /// Whether anything that is reached may write to standard output.
    pub may_print: bool,
    /// For code that runs inside a Rust program.
    pub hosting: Option<&'a Hosting>,
}

impl<'a> Plan<'a> {
    pub fn new(program: &'a Program, sources: &'a Sources, options: Options) -> Self {
        let is_open = options.product == Product::Object;
        let exported =
            program.functions.iter().map(|(id, _)| id).filter(|&id| is_open && symbols::is_exported(program, id));
        Self::from_roots(program, sources, options, exported.chain(program.entry).collect())
    }

    /// A plan for some functions, and all that they reach.
    pub fn from_roots(program: &'a Program, sources: &'a Sources, options: Options, roots: Vec<FunctionId>) -> Self {
        Self::from_calls(program, sources, options, CallGraph::from_roots(program, roots, &FxHashSet::default()))
    }

    /// A plan for a host's entry points, and all that they reach which is not linked yet.
    pub fn hosted(program: &'a Program, sources: &'a Sources, options: Options, hosting: &'a Hosting) -> Self {
        let mut calls = CallGraph::from_roots(program, hosting.entry_points.clone(), &hosting.linked_functions);
        calls.globals.retain(|global| !hosting.linked_globals.contains(global));
        // Later objects may call these functions from any depth.
        calls.has_cycle |= hosting.is_interruptible;
        let may_print = calls.callees.keys().any(|id| !hosting.provided.contains_key(id) && may_print(&program[*id]));
        Self { hosting: Some(hosting), may_print, ..Self::from_calls(program, sources, options, calls) }
    }

    fn from_calls(program: &'a Program, sources: &'a Sources, options: Options, calls: CallGraph) -> Self {
        let is_open = options.product == Product::Object;
        let efforts = if options.level == Level::O0 { FxHashMap::default() } else { effort::assess(program, &calls) };
        let mut globals = calls.globals;
        globals.extend(
            program
                .globals
                .iter()
                .map(|(id, _)| id)
                .filter(|&id| is_open && symbols::is_exported_global(program, sources, id)),
        );
        globals.sort();
        globals.dedup();
        let mut functions: Vec<_> = calls.callees.keys().copied().collect();
        functions.sort_by_key(|&id| (program[id].span.start, id));
        let (unoptimized, usual): (Vec<_>, Vec<_>) =
            functions.iter().partition(|id| efforts.get(id) == Some(&Effort::Unoptimized));
        let mut units = split(program, &usual, unit_size(options.level));
        units.extend(unoptimized.into_iter().map(|id| vec![id]));
        let owners: FxHashMap<_, _> =
            units.iter().enumerate().flat_map(|(unit, ids)| ids.iter().map(move |&id| (id, unit))).collect();
        let from_afar = |(caller, callees): (&FunctionId, &Vec<FunctionId>)| {
            callees.iter().copied().filter(|callee| owners.get(callee) != owners.get(caller)).collect::<Vec<_>>()
        };
        let shared = calls.callees.iter().flat_map(from_afar).collect();
        // Without recursion, only a long chain of big frames could fill the stack.
        let may_overflow_stack = calls.has_cycle || owners.len() > 32;
        let may_print = functions.iter().any(|&id| may_print(&program[id]));
        let symbols = Symbols::new(program, &functions, &globals);
        Self {
            program,
            sources,
            options,
            units,
            functions,
            globals,
            symbols,
            shared,
            owners,
            efforts,
            may_overflow_stack,
            may_print,
            hosting: None,
        }
    }

    /// The same code as one module, for people to read.
    pub fn in_one_unit(mut self) -> Self {
        self.units = vec![self.units.concat()];
        self.owners.values_mut().for_each(|owner| *owner = 0);
        self.shared.clear();
        self
    }

    pub(super) fn effort(&self, function: FunctionId) -> Effort {
        self.efforts.get(&function).copied().unwrap_or(Effort::Full)
    }

    /// A function that is too long to optimise has a unit to itself.
    pub fn level(&self, unit: usize) -> Level {
        match self.units[unit][..] {
            [only] if self.effort(only) == Effort::Unoptimized => Level::O0,
            _ => self.options.level,
        }
    }

    /// Treats some functions as if another unit called them.
    pub fn sharing(mut self, functions: &[FunctionId]) -> Self {
        self.shared.extend(functions);
        self
    }

    /// The C functions that the program itself declares and reaches, but for those that a host provides.
    pub fn c_functions(&self) -> impl Iterator<Item = &'a Function> {
        let is_provided = |id: &FunctionId| self.hosting.is_some_and(|hosting| hosting.provided.contains_key(id));
        let functions = self.functions.iter().filter(move |id| !is_provided(id)).map(|&id| &self.program[id]);
        functions.filter(|function| function.body.is_none() && function.origin != Origin::Prelude)
    }

    /// The name and the declaration of each of those functions, and of each variable like them.
    pub fn externals(&self) -> impl Iterator<Item = (&'a str, Span)> {
        self.c_functions().map(|it| (&*it.name, it.span)).chain(self.c_variables().map(|it| (&*it.name, it.span)))
    }

    /// The variables that the program declares and leaves to C.
    pub fn c_variables(&self) -> impl Iterator<Item = &'a Global> {
        let globals = self.globals.iter().map(|&id| &self.program[id]);
        globals.filter(|it| matches!(it.contents, Contents::External) && !self.sources.is_in_prelude(it.span))
    }

    pub fn is_split(&self) -> bool {
        self.units.len() > 1
    }

    /// `None` for a C function, and for the prelude's, which each unit has its own copy of.
    pub(super) fn owner(&self, function: FunctionId) -> Option<usize> {
        const EARLIER_OBJECT: usize = usize::MAX;
        let is_linked = self.hosting.is_some_and(|hosting| hosting.linked_functions.contains(&function));
        if is_linked { Some(EARLIER_OBJECT) } else { self.owners.get(&function).copied() }
    }

    pub(super) fn is_shared(&self, function: FunctionId) -> bool {
        self.shared.contains(&function)
    }

    pub(super) fn is_worth_copying(&self, function: FunctionId) -> bool {
        let Some(body) = self.program[function].body.as_ref().filter(|body| body.exprs.len() <= SMALL_FUNCTION) else {
            return false;
        };
        let is_own = |function: &Function| function.body.is_some() && function.origin != Origin::Prelude;
        let is_own_call = |expr: &Expr| matches!(expr.kind, ExprKind::Call(callee, _) if is_own(&self.program[callee]));
        self.options.level != Level::O0 && !body.exprs.values().any(is_own_call)
    }

    /// Whether the JIT, and not the object, provides a global's memory.
    pub fn is_mapped(&self, global: GlobalId) -> bool {
        let Global { ty, contents, .. } = &self.program[global];
        let is_zero = matches!(contents, Contents::Initial(data) if data.iter().all(|datum| datum.is_zero()));
        let is_big = self.program.types.fixed_layout(*ty).is_some_and(|layout| layout.size > MAPPED_GLOBAL);
        self.options.product == Product::Jit && is_big && is_zero
    }
}

fn may_print(function: &Function) -> bool {
    let Some(body) = &function.body else { return function.origin != Origin::Prelude || &*function.name == "putchar" };
    body.exprs.values().any(|expr| matches!(&expr.kind, ExprKind::Print(print) if matches!(print.sink, Sink::Output)))
}

/// Cuts the functions, in order, into runs of about equal size. Neighbours tend to call each other.
fn split(program: &Program, functions: &[FunctionId], unit_size: usize) -> Vec<Vec<FunctionId>> {
    let own = functions.iter().filter(|&&id| program[id].origin != Origin::Prelude);
    let sized: Vec<_> = own.filter_map(|&id| Some((id, effort::operations(program[id].body.as_ref()?) + 10))).collect();
    let total: usize = sized.iter().map(|(_, size)| size).sum();
    // An even count keeps two cores busy to the end.
    let count = if total < unit_size { 1 } else { (total / unit_size).next_multiple_of(2) };
    let (mut units, mut placed) = (vec![Vec::new(); count], 0);
    for (id, size) in sized {
        units[(placed + size / 2) * count / total].push(id);
        placed += size;
    }
    units.retain(|unit| !unit.is_empty());
    units.resize(units.len().max(1), Vec::new());
    units
}
