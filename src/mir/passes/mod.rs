//! Passes from MIR to MIR. They take away what safety costs, and leave all other optimisation to LLVM.
//!
//! None changes which fault comes first, where it is, or the output and the memory before it.

mod copy;
mod counting;
mod early_loads;
mod effects;
mod if_conversion;
mod inline;
mod kernels;
mod loads;
mod promote;
mod pure_calls;
mod ranges;
mod scoped;
mod simplify;
mod summaries;
mod unroll;
mod versioning;
mod zeroing;

use rustc_hash::FxHashSet;
use summaries::Summary;
use versioning::Loops;

use super::{Body, External, Function, Instance, Program, Scalar, Signature, Value, verify};
use crate::options::{Level, Options, Product};
use crate::parallel;
use crate::typed::{self, Contents, Global, Origin};

/// The passes for loops leave a deeper nest alone.
const DEEPEST_NEST: usize = 32;
const MOST_LOAD_ROUNDS: usize = 3;

/// What the passes for loops know of the whole program.
struct Knowledge<'a> {
    source: &'a typed::Program,
    effects: effects::Effects<'a>,
    /// Whether no other thread can run the program's code, and C cannot see what it stores, even after a fault.
    has_one_thread: bool,
    with_long_loops: FxHashSet<Instance>,
    detects_avx2: bool,
}

/// `roots` are the functions that something outside may call.
pub fn optimize(program: &mut Program, source: &typed::Program, options: Options, roots: &[Instance]) {
    if options.level == Level::O0 {
        return for_each_function(program, |function| function.run("ranges", remove_checks_only));
    }
    for_each_function(program, |function| {
        function.tidy();
        while options.level >= Level::O2 && function.run("unroll", |body, _| unroll::run(body)) {
            function.run("simplify", |body, _| simplify::run(body));
        }
    });
    inline::run(program, source);
    if options.level < Level::O2 {
        return for_each_function(program, |function| _ = function.remove_checks());
    }
    let effects = effects::Effects::of(program, source);
    let first_round = map_functions(program, |function| function.summarize(&effects, source));
    let mut with_long_loops = FxHashSet::default();
    for (function, summary) in program.functions.iter().zip(&first_round) {
        if summary.as_ref().is_some_and(|it| it.has_long_loop) && !is_prelude(function.instance, source) {
            with_long_loops.insert(function.instance);
        }
    }
    let knowledge = Knowledge {
        source,
        effects,
        has_one_thread: has_one_thread(program, source, options.product),
        with_long_loops,
        detects_avx2: options.detects_avx2(),
    };
    // A host can call any function and write any global.
    if !options.product.is_hosted() && !knowledge.with_long_loops.is_empty() {
        summaries::run(program, first_round, &knowledge, options.product, roots);
    }
    let kernels = map_functions(program, |function| function.optimize_loops(&knowledge));
    let mut functions = Vec::new();
    for (function, kernels) in std::mem::take(&mut program.functions).into_iter().zip(kernels) {
        functions.push(function);
        functions.extend(kernels.into_iter().flatten());
    }
    *program = Program::new(functions);
}

fn is_prelude(function: Instance, source: &typed::Program) -> bool {
    function.source().is_some_and(|id| source[id].origin == Origin::Prelude)
}

/// A guess, which decides only what is worth trying.
fn runs_once(function: Instance, source: &typed::Program) -> bool {
    function.source().is_some_and(|id| Some(id) == source.entry || &*source[id].name == "main")
}

/// C could start a thread with any function that it is given, or keep any array. It always sees its own variables.
fn has_one_thread(program: &Program, source: &typed::Program, product: Product) -> bool {
    let is_from_c =
        |it: &Function| it.body.is_none() && it.instance.source().is_some() && !is_prelude(it.instance, source);
    let takes_address = |it: &Function| it.signature.arguments().any(|it| it.scalar() == Scalar::Address);
    let is_c_variable = |it: &Global| matches!(it.contents, Contents::External) && !it.is_const;
    matches!(product, Product::Executable | Product::Run)
        && !source.globals.values().any(is_c_variable)
        && !program.functions.iter().any(|it| is_from_c(it) && takes_address(it))
}

/// At `-O0` the code stays as it was built, so the proofs are found in a copy, whose values have the same indices.
fn remove_checks_only(body: &mut Body, signature: &Signature) {
    if body.code().any(|value| body[value].op.purity() == super::Purity::MayFault) {
        let mut promoted = body.clone();
        promote::run(&mut promoted);
        ranges::analyze_in_one_walk(&promoted, signature).remove_checks(body);
    }
}

/// A function that the passes may change.
struct Subject<'f> {
    instance: Instance,
    signature: &'f Signature,
    body: &'f mut Body,
}

impl Subject<'_> {
    fn run<T>(&mut self, name: &str, pass: impl FnOnce(&mut Body, &Signature) -> T) -> T {
        let result = pass(self.body, self.signature);
        debug_assert_eq!(verify(self.body, self.signature), Ok(()), "{:?} after {name}", self.instance);
        result
    }

    fn tidy(&mut self) {
        self.run("promote", |body, _| promote::run(body));
        self.run("simplify", |body, _| simplify::run(body));
    }

    fn remove_checks(&mut self) -> ranges::Findings {
        let findings = self.run("ranges", ranges::run);
        self.run("simplify", |body, _| simplify::run(body));
        findings
    }

    fn summarize(&mut self, effects: &effects::Effects, source: &typed::Program) -> Summary {
        let summary = Summary::after_removing_checks(self);
        if !summary.has_long_loop || is_prelude(self.instance, source) {
            return summary;
        }
        // In a list of lists, each round gets one level further in.
        let mut rounds = 0;
        while rounds < MOST_LOAD_ROUNDS && self.run("loads", |body, _| loads::run(body, effects)) {
            self.run("simplify", |body, _| simplify::run(body));
            rounds += 1;
        }
        if rounds == 0 { summary } else { Summary::after_removing_checks(self) }
    }

    /// If it changes anything, it gives the elements that guards have announced.
    fn version_loops(&mut self, knowledge: &Knowledge) -> Option<FxHashSet<Value>> {
        let (instance, mut announced) = (self.instance, None);
        for loops in [Loops::Nests, Loops::WithAccumulators, Loops::Innermost] {
            if loops == Loops::WithAccumulators && !knowledge.has_one_thread {
                continue;
            }
            let round = |body: &mut _, signature: &_| versioning::run(instance, body, signature, loops, knowledge);
            let Some(of_round) = self.run("versioning", round) else { continue };
            if loops != Loops::Innermost {
                self.tidy();
            }
            announced = Some(of_round);
        }
        announced
    }

    /// Gives the kernels that it has taken out of the function.
    fn optimize_loops(&mut self, knowledge: &Knowledge) -> Vec<Function> {
        let (source, instance) = (knowledge.source, self.instance);
        if is_prelude(instance, source) {
            return Vec::new();
        }
        if self.run("pure calls", |body, _| pure_calls::run(body, &knowledge.effects)) {
            self.tidy();
        }
        let has_long_loop = knowledge.with_long_loops.contains(&instance);
        let announced = if has_long_loop { self.version_loops(knowledge) } else { None };
        let (is_versioned, announced) = (announced.is_some(), announced.unwrap_or_default());
        let is_lazy = !runs_once(instance, source)
            && self.run("zeroing", |body, _| zeroing::run(body, &announced, &source.types));
        if is_versioned || is_lazy {
            self.tidy();
            self.remove_checks();
        }
        if has_long_loop {
            while self.run("if-conversion", |body, _| if_conversion::run(body)) {
                self.run("simplify", |body, _| simplify::run(body));
            }
            self.run("early loads", |body, _| early_loads::run(body));
        }
        if is_versioned { self.run("kernels", |body, _| kernels::run(instance, body)) } else { Vec::new() }
    }
}

fn for_each_function(program: &mut Program, visit: impl Fn(&mut Subject) + Sync) {
    map_functions(program, visit);
}

/// Gives a result for each function in order, or `None` for one that the passes leave alone.
fn map_functions<T: Send>(program: &mut Program, visit: impl Fn(&mut Subject) -> T + Sync) -> Vec<Option<T>> {
    let visit = |Function { instance, signature, body }: &mut Function| {
        // A second return from `setjmp` is an edge that the graph does not show.
        let returns_twice = |body: &Body| body.callees().any(|it| it == Instance::External(External::Setjmp));
        let body = body.as_mut().filter(|body| !returns_twice(body))?;
        Some(visit(&mut Subject { instance: *instance, signature, body }))
    };
    parallel::map_mut(&mut program.functions, visit)
}
