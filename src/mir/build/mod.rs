//! From the typed program to MIR, with a check wherever C would be undefined.
//!
//! A construct of the source goes no further than this folder. A `Builder` writes one function.

mod aliasing;
mod arguments;
mod arithmetic;
mod assertion;
mod assignments;
mod builder;
mod calls;
mod choices;
mod closures;
mod entry;
mod expressions;
mod for_each;
mod foreign;
mod function;
mod globals;
mod glue;
pub mod hosting;
mod intrinsics;
mod lists;
mod loops;
mod memory;
mod moves;
mod ownership;
mod paths;
mod places;
mod print;
mod readiness;
mod recovery;
mod scopes;
mod signatures;
mod stack;
mod statements;
mod strings;

use std::sync::OnceLock;

use aliasing::GlobalUses;
use builder::Builder;
use entry::Ends;
pub use globals::is_sparse;
use readiness::EarlyUses;
use rustc_hash::FxHashSet;
pub use strings::STRING_HEADER;

use super::{Body, External, Function, Instance, Known, Program, Symbol};
use crate::options::{Level, Options, Product};
use crate::parallel;
use crate::source::Sources;
use crate::typed::{self, GlobalId, Origin, Runtime};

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
    exported_names: FxHashSet<&'a str>,
    global_uses: OnceLock<GlobalUses>,
    early_uses: OnceLock<EarlyUses>,
    is_single_threaded: OnceLock<bool>,
}

pub struct Built {
    /// In the order of the source.
    pub program: Program,
    pub globals: Vec<GlobalId>,
    pub may_print: bool,
}

impl<'a> Context<'a> {
    pub fn new(
        program: &'a typed::Program,
        sources: &'a Sources,
        options: Options<'a>,
        names: Names,
        exported_names: FxHashSet<&'a str>,
    ) -> Self {
        Self {
            program,
            sources,
            options,
            names,
            exported_names,
            global_uses: OnceLock::new(),
            early_uses: OnceLock::new(),
            is_single_threaded: OnceLock::new(),
        }
    }

    pub fn exports_name(&self, name: &str) -> bool {
        self.exported_names.contains(name)
    }

    /// Builds some functions and all that they reach. `globals` count as reached.
    pub fn build(&self, roots: Vec<Instance>, globals: Vec<GlobalId>) -> Built {
        let mut reach = Reach { context: self, functions: Vec::new(), seen: FxHashSet::default(), globals };
        reach.add(roots);
        let globals = reach.globals();
        let opens_files = reach.functions.iter().any(|function| self.opens_files(function));
        reach.add_function(globals::constructor(self, &globals, opens_files));
        let allocates = reach.seen.contains(&Instance::runtime(self.program, Runtime::TakeBlock));
        let has_destructor = reach.add_function(globals::destructor(self, &globals, allocates));
        let may_print = reach.functions.iter().any(|function| self.may_print(function));
        let product = self.options.product;
        if product.is_hosted() {
            // The host does the rest, as each of its calls ends.
            let find_lost_output = self.program.runtime_function(Runtime::FindLostOutput);
            if opens_files && !product.has_linked_function(find_lost_output) {
                reach.add(vec![Instance::HostEntry(find_lost_output)]);
            }
        } else {
            if has_destructor {
                reach.call_at_end(Instance::Destructor, Ends::Returns);
            }
            if may_print {
                reach.call_at_end(Instance::runtime(self.program, Runtime::FinishOutput), Ends::ReturnsAndExits);
            }
            if opens_files {
                reach.call_at_end(Instance::runtime(self.program, Runtime::FinishFiles), Ends::ReturnsAndExits);
            }
        }
        if let Some(needed) = stack::install_handler(self, &mut reach.functions) {
            reach.add(needed);
        }
        let globals = reach.globals();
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
        body.is_none()
            && (matches!(origin, Origin::Toy | Origin::Kaleidoscope)
                || matches!(&**name, "putchar" | "fputc" | "fwrite"))
    }

    fn opens_files(&self, function: &Function) -> bool {
        let source = function.instance.source().map(|id| &self.program[id]);
        source.is_some_and(|function| function.origin == Origin::Library && &*function.name == "fopen")
    }

    /// Builds a function, and any other that it needs beside it.
    fn functions(&self, instance: Instance) -> Vec<Function> {
        let product = self.options.product;
        let function = match instance {
            Instance::Source(id) if self.program[id].body.is_some() && !product.has_linked_function(id) => {
                return stack::split_large_frame(
                    self,
                    self.write(instance, |builder| builder.build_function(id, Known::default())),
                );
            }
            Instance::Source(_) | Instance::External(_) | Instance::Indirect(_) => {
                Function { instance, signature: self.signature(instance), body: None }
            }
            Instance::Specialized(id, known) => {
                let function = self.write(instance, |builder| builder.build_function(id, known));
                stack::unless_large_frame(self, function)
            }
            Instance::Thunk(id, ty) => self.write(instance, |builder| builder.build_thunk(id, ty)),
            Instance::ThunkForC(ty) => self.write(instance, |builder| builder.build_thunk_for_c(ty)),
            Instance::Callback(id, ty) => self.write(instance, |builder| builder.build_callback(id, ty)),
            Instance::Glue(glue, ty) => self.write(instance, |builder| builder.build_glue(glue, ty)),
            Instance::Export(id) => self.write(instance, |builder| builder.build_export(id)),
            Instance::HostEntry(id) => self.write(instance, |builder| builder.build_host_entry(id)),
            Instance::ErrorReport => self.write(instance, |builder| builder.build_error_report()),
            // These are made along with what needs them.
            Instance::LargeFrame(_) | Instance::Kernel(..) | Instance::Constructor | Instance::Destructor => {
                return Vec::new();
            }
        };
        vec![function]
    }

    fn write(&self, instance: Instance, write: impl FnOnce(&mut Builder)) -> Function {
        let (signature, mut body, no_code) = (self.signature(instance), Body::default(), typed::Body::default());
        let mut builder = Builder::new(self, &signature, &no_code, &mut body);
        write(&mut builder);
        builder.find_last_uses();
        debug_assert_eq!(super::verify(&body, &signature), Ok(()), "{instance:?}");
        Function { instance, signature, body: Some(body) }
    }

    fn early_uses(&self) -> &EarlyUses {
        self.early_uses.get_or_init(|| EarlyUses::of(self.program, self.options.product))
    }

    fn global_uses(&self) -> &GlobalUses {
        self.global_uses.get_or_init(|| GlobalUses::of(self.program, self.options.product, !self.is_single_threaded()))
    }

    /// Whether only one thread can ever run the code: nothing is exported, and C is given no function to call.
    fn is_single_threaded(&self) -> bool {
        let takes_function = |function: &typed::Function| {
            function.body.is_none()
                && function.signature.parameters.iter().any(|it| matches!(it.ty, typed::Type::Function(_)))
        };
        let is_closed = matches!(self.options.product, Product::Executable | Product::Run);
        is_closed && *self.is_single_threaded.get_or_init(|| !self.program.functions.values().any(takes_function))
    }

    /// Whether freed blocks are kept for use again. At `-O0` they are not, so that tools can watch each one.
    fn keeps_spare_blocks(&self) -> bool {
        self.options.level != Level::O0 && self.is_single_threaded()
    }

    fn is_interruptible(&self) -> bool {
        matches!(self.options.product, Product::ReplEntry(_))
    }
}

struct Reach<'a> {
    context: &'a Context<'a>,
    functions: Vec<Function>,
    seen: FxHashSet<Instance>,
    globals: Vec<GlobalId>,
}

impl Reach<'_> {
    /// The globals that are reached, in order. That may reach more functions, which compute their values.
    fn globals(&mut self) -> Vec<GlobalId> {
        let (program, product) = (self.context.program, self.context.options.product);
        loop {
            for symbol in self.functions.iter().flat_map(|function| &function.body).flat_map(Body::symbols) {
                if let &Symbol::Global(global) = symbol {
                    self.globals.push(global);
                }
            }
            self.globals.retain(|&global| !product.has_linked_global(global));
            self.globals.sort();
            self.globals.dedup();
            let computer = |&global: &GlobalId| match program[global].contents {
                typed::Contents::Computed(function) => {
                    Some(Instance::Source(function)).filter(|it| !self.seen.contains(it))
                }
                _ => None,
            };
            let computers: Vec<_> = self.globals.iter().filter_map(computer).collect();
            if computers.is_empty() {
                return self.globals.clone();
            }
            self.add(computers);
        }
    }

    fn call_at_end(&mut self, callee: Instance, ends: Ends) {
        if entry::call_at_end(self.context, &mut self.functions, callee, ends) {
            self.add(vec![callee]);
        }
    }

    /// Adds a function that is built already. Tells whether there was one.
    fn add_function(&mut self, function: Option<Function>) -> bool {
        let Some(function) = function else { return false };
        self.add(function.body.iter().flat_map(|body| body.references(self.context.program)).collect());
        self.functions.push(function);
        true
    }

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
            let built = parallel::map(&waiting, build);
            waiting.clear();
            for (functions, references) in built {
                self.functions.extend(functions);
                waiting.extend(references);
            }
        }
    }
}
