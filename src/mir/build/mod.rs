//! From the typed program to MIR, with a check wherever C would be undefined.
//!
//! A construct of the source goes no further than this folder. A `Builder` writes one function.

mod arithmetic;
mod assertion;
mod builder;
mod calls;
mod entry;
mod expressions;
mod function;
pub mod hosting;
mod loops;
mod memory;
mod places;
mod print;
mod recovery;
mod scopes;
mod signatures;
mod stack;
mod statements;

use builder::Builder;
pub use entry::is_sparse;
use rayon::prelude::*;
pub use recovery::ARRAY_HEADER;
use rustc_hash::FxHashSet;

use super::{Body, External, Function, Instance, Program, Symbol};
use crate::options::{Options, Product};
use crate::source::Sources;
use crate::typed::{self, GlobalId, Origin};

/// Fewer functions than this are built sooner than threads can be woken.
const WORTH_THREADS: usize = 32;

/// Whether values keep the names that the source gives them. Only people need those, and they cost time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    Keep,
    Discard,
}

/// What all the functions of a compilation are built from.
pub struct Context<'a> {
    pub program: &'a typed::Program,
    pub sources: &'a Sources,
    pub options: Options<'a>,
    pub names: Names,
    /// The names that the object gives to C.
    pub exported_names: FxHashSet<&'a str>,
}

pub struct Built {
    /// In the order of the source.
    pub program: Program,
    pub globals: Vec<GlobalId>,
    pub may_print: bool,
}

impl Context<'_> {
    /// Builds some functions and all that they reach. `globals` count as reached.
    pub fn build(&self, roots: Vec<Instance>, mut globals: Vec<GlobalId>) -> Built {
        let mut reach = Reach { context: self, functions: Vec::new(), seen: FxHashSet::default() };
        reach.add(roots);
        let may_print = reach.functions.iter().any(|function| self.may_print(function));
        if may_print && !self.options.product.is_hosted() {
            let needed = entry::finish_output(self, &mut reach.functions);
            reach.add(Vec::from_iter(needed));
        }
        if let Some(needed) = stack::install_handler(self, &mut reach.functions) {
            reach.add(needed);
        }
        for symbol in reach.functions.iter().flat_map(|function| &function.body).flat_map(Body::symbols) {
            if let &Symbol::Global(global) = symbol {
                globals.push(global);
            }
        }
        globals.retain(|&global| !self.options.product.has_linked_global(global));
        globals.sort();
        globals.dedup();
        reach.functions.extend(entry::constructor(self, &globals));
        let position = |instance: Instance| instance.source().map_or(u32::MAX, |id| self.program[id].span.start);
        reach.functions.sort_by_cached_key(|function| (position(function.instance), function.instance));
        Built { program: Program::new(reach.functions), globals, may_print }
    }

    /// Whether it is one of C's functions that may write to standard output.
    fn may_print(&self, function: &Function) -> bool {
        let Instance::Source(id) = function.instance else {
            return function.instance == Instance::External(External::Printf);
        };
        let typed::Function { name, origin, body, .. } = &self.program[id];
        body.is_none() && (*origin != Origin::Prelude || &**name == "putchar")
    }

    /// Builds a function, and any other that it needs beside it.
    fn functions(&self, instance: Instance) -> Vec<Function> {
        let product = self.options.product;
        let function = match instance {
            Instance::Source(id) if self.program[id].body.is_some() && !product.has_linked_function(id) => {
                return stack::split_large_frame(self, self.write(instance, |builder| builder.build_function(id)));
            }
            Instance::Source(_) | Instance::External(_) => {
                Function { instance, signature: self.signature(instance), body: None }
            }
            Instance::Export(id) => self.write(instance, |builder| builder.build_export(id)),
            Instance::HostEntry(id) => self.write(instance, |builder| builder.build_host_entry(id)),
            Instance::ErrorReport => self.write(instance, |builder| builder.build_error_report()),
            // These are made along with what needs them.
            Instance::LargeFrame(_) | Instance::Constructor => return Vec::new(),
        };
        vec![function]
    }

    fn write(&self, instance: Instance, write: impl FnOnce(&mut Builder)) -> Function {
        let (signature, mut body, no_code) = (self.signature(instance), Body::default(), typed::Body::default());
        write(&mut Builder::new(self, &signature, &no_code, &mut body));
        debug_assert_eq!(super::verify(&body, &signature), Ok(()), "{instance:?}");
        Function { instance, signature, body: Some(body) }
    }

    fn is_interruptible(&self) -> bool {
        matches!(self.options.product, Product::ReplEntry(_))
    }
}

struct Reach<'a> {
    context: &'a Context<'a>,
    functions: Vec<Function>,
    seen: FxHashSet<Instance>,
}

impl Reach<'_> {
    /// A breadth-first search, which builds all the functions at one distance in parallel.
    fn add(&mut self, mut waiting: Vec<Instance>) {
        let context = self.context;
        let build = |&instance: &Instance| {
            let functions = context.functions(instance);
            let bodies = functions.iter().flat_map(|function| &function.body);
            let references: Vec<_> = bodies.flat_map(|body| body.references(context.program)).collect();
            (functions, references)
        };
        while !waiting.is_empty() {
            waiting.retain(|&instance| self.seen.insert(instance));
            let built: Vec<_> = if waiting.len() < WORTH_THREADS {
                waiting.iter().map(build).collect()
            } else {
                waiting.par_iter().map(build).collect()
            };
            waiting.clear();
            for (functions, references) in built {
                self.functions.extend(functions);
                waiting.extend(references);
            }
        }
    }
}
