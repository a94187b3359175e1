//! Passes from MIR to MIR. They remove the checks that cannot fail, and leave all other optimisation to LLVM.
//!
//! None changes which fault comes first, where it is, or the output and the memory before it.

mod copy;
mod effects;
mod inline;
mod promote;
mod ranges;
mod scoped;
mod simplify;
mod versioning;

use rayon::prelude::*;

use super::{Body, External, Function, Instance, Op, Program, Signature, verify};
use crate::options::{Level, Options};
use crate::typed::{self, Origin};

/// Fewer functions than this are done sooner than threads can be woken.
const WORTH_THREADS: usize = 32;

pub fn optimize(program: &mut Program, source: &typed::Program, options: Options) {
    if options.level == Level::O0 {
        return for_each_function(program, |function| function.run("ranges", remove_checks_only));
    }
    for_each_function(program, |function| function.tidy());
    inline::run(program, source);
    for_each_function(program, |function| function.remove_checks());
    if options.level < Level::O2 {
        return;
    }
    let effects = effects::Effects::of(program, source);
    for_each_function(program, |function| {
        let is_prelude = function.instance.source().is_some_and(|id| source[id].origin == Origin::Prelude);
        if !is_prelude && function.run("versioning", |body, signature| versioning::run(body, signature, &effects)) {
            function.tidy();
            function.remove_checks();
        }
    });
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

    fn remove_checks(&mut self) {
        self.run("ranges", ranges::run);
        self.run("simplify", |body, _| simplify::run(body));
    }
}

fn for_each_function(program: &mut Program, visit: impl Fn(&mut Subject) + Sync) {
    let visit = |Function { instance, signature, body }: &mut Function| {
        // A second return from `setjmp` is an edge that the graph does not show.
        let returns_twice = |body: &Body| callees(body).any(|it| it == Instance::External(External::Setjmp));
        if let Some(body) = body.as_mut().filter(|body| !returns_twice(body)) {
            visit(&mut Subject { instance: *instance, signature, body });
        }
    };
    if program.functions.len() < WORTH_THREADS {
        program.functions.iter_mut().for_each(visit);
    } else {
        program.functions.par_iter_mut().for_each(visit);
    }
}

fn callees(body: &Body) -> impl Iterator<Item = Instance> {
    body.code().filter_map(|value| if let Op::Call(call) = &body[value].op { Some(call.callee) } else { None })
}
