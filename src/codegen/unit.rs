//! One LLVM module: its functions, declared when first named and defined in turn.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::alias::AliasClasses;
use super::checks::Failure;
use super::debug::DebugUnit;
use super::function;
use super::prototype::Prototype;
use crate::llvm::{self, Attribute, DebugInfo, Linkage, Module, Position, Value};
use crate::mir::{self, Body, Convention, Instance, Op};
use crate::options::{Level, Product};
use crate::plan::{Effort, Plan, Sites};
use crate::typed::{GlobalId, Runtime};

/// Writes one of a plan's units into an empty module.
pub fn translate(plan: &Plan, index: usize, sites: &Sites, module: &Module) {
    let (debug, traces_calls) = (DebugUnit::new(plan, index, module), plan.traces_calls());
    let mut unit = Unit {
        plan,
        index,
        module,
        callees: FxHashMap::default(),
        globals: FxHashMap::default(),
        texts: FxHashMap::default(),
        waiting: VecDeque::new(),
        alias: AliasClasses::new(plan.units[index].level, module),
        sites,
        first_site: None,
        relays: FxHashMap::default(),
        traces_calls,
        site_locations: (traces_calls && debug.is_none()).then(|| DebugInfo::unwritten(module)),
        debug,
        replaced_builtins: plan.replaced_builtins().iter().map(|name| format!("no-builtin-{name}")).collect(),
    };
    for &function in &plan.units[index].functions {
        let callee = unit.callee(function);
        unit.publish(function, callee.function);
    }
    if index == 0 {
        for &global in &plan.globals {
            unit.global(global);
        }
        for symbol in plan.runtime_variables() {
            unit.symbol(&symbol);
        }
    }
    while let Some(function) = unit.waiting.pop_front() {
        function::define(&mut unit, function);
    }
}

pub struct Unit<'m> {
    pub plan: &'m Plan<'m>,
    pub index: usize,
    pub module: &'m Module,
    callees: FxHashMap<Instance, Rc<Callee<'m>>>,
    pub globals: FxHashMap<GlobalId, Value<'m>>,
    pub texts: FxHashMap<Box<[u8]>, Value<'m>>,
    /// Declared, and to be defined here.
    waiting: VecDeque<Instance>,
    pub alias: AliasClasses<'m>,
    pub debug: Option<DebugUnit<'m>>,
    pub sites: &'m Sites,
    pub first_site: Option<Value<'m>>,
    pub relays: FxHashMap<Failure, Rc<(llvm::Function<'m>, llvm::Signature<'m>)>>,
    pub traces_calls: bool,
    /// Stands in for `debug`, to give calls their locations.
    pub site_locations: Option<DebugInfo<'m>>,
    replaced_builtins: Vec<String>,
}

pub struct Callee<'m> {
    pub function: llvm::Function<'m>,
    pub prototype: Prototype<'m>,
}

impl<'m> Unit<'m> {
    pub fn callee(&mut self, instance: Instance) -> Rc<Callee<'m>> {
        if let Some(callee) = self.callees.get(&instance) {
            return callee.clone();
        }
        let (name, prototype) = (self.plan.symbol(instance), self.prototype(instance, &[]));
        let function = match &self.plan.mir[instance].body {
            Some(body) => {
                let function = self.module.add_function(&name, &prototype.signature);
                self.declare_own(instance, body, function);
                function
            }
            None => self.declare_external(&name, &prototype.signature),
        };
        let callee = Rc::new(Callee { function, prototype });
        self.callees.insert(instance, callee.clone());
        callee
    }

    /// A program and the run-time may both declare one C function, each in its own way, so what a
    /// declaration says goes on the calls.
    fn declare_external(&self, name: &str, signature: &llvm::Signature<'m>) -> llvm::Function<'m> {
        self.module.function(name).unwrap_or_else(|| {
            let mut plain = signature.clone();
            plain.attributes.retain(|&(position, it)| position != Position::Function || it == Attribute::NoBuiltin);
            self.module.add_function(name, &plain)
        })
    }

    fn declare_own(&mut self, instance: Instance, body: &Body, function: llvm::Function<'m>) {
        let (plan, owner) = (self.plan, self.plan.owner(instance));
        let is_here = owner.is_none_or(|owner| owner == self.index);
        if !self.is_seen_from_outside(instance) {
            if is_here && (owner.is_none() || !plan.is_shared(instance)) {
                function.set_linkage(Linkage::Internal);
            }
            function.set_hidden();
        }
        let is_copy = !is_here && plan.is_worth_copying(instance);
        if is_copy {
            function.set_linkage(Linkage::AvailableExternally);
        }
        if is_here || is_copy {
            self.waiting.push_back(instance);
            self.prepare_definition(instance, function);
        }
        self.set_effort(instance, body, function);
    }

    fn is_seen_from_outside(&self, instance: Instance) -> bool {
        let product = self.plan.options.product;
        match instance {
            Instance::Source(_) if self.plan.owner(instance).is_none() => false,
            Instance::Source(_) if matches!(product, Product::ReplEntry(_)) => true,
            Instance::Source(id) => Some(id) == self.plan.program.entry && !product.is_hosted(),
            Instance::Constructor | Instance::Destructor => product.is_for_jit(),
            Instance::LargeFrame(_)
            | Instance::Specialized(..)
            | Instance::Kernel(..)
            | Instance::Thunk(..)
            | Instance::ThunkForC(_)
            | Instance::Callback(..)
            | Instance::Glue(..)
            | Instance::Indirect(_) => false,
            Instance::Export(_) | Instance::HostEntry(_) | Instance::ErrorReport | Instance::External(_) => true,
        }
    }

    /// Gives a function its C name where that needs no stub, and has the loader run the constructor.
    fn publish(&self, instance: Instance, function: llvm::Function<'m>) {
        let plan = self.plan;
        match instance {
            Instance::Source(id) if plan.exports(id) && plan.mir.index_of(Instance::Export(id)).is_none() => {
                self.module.add_alias(&plan.program[id].name, function);
            }
            Instance::Constructor if !plan.options.product.is_for_jit() => self.module.run_at_load(function),
            _ => {}
        }
    }

    fn prepare_definition(&self, instance: Instance, function: llvm::Function<'m>) {
        let add = |attribute| function.add_attribute(Position::Function, attribute);
        add(Attribute::NoUnwind);
        add(Attribute::UnwindTable);
        // A big frame must touch each of its pages, or it could step over the end of the stack.
        add(Attribute::String("probe-stack", "inline-asm"));
        if self.plan.options.product.is_for_jit() {
            // Tuning for this processor makes LLVM slower, and the code no faster. Its instructions are still used.
            add(Attribute::String("tune-cpu", "generic"));
        }
        if let Instance::Kernel(..) = instance {
            add(Attribute::String("target-features", "+avx2"));
            add(Attribute::String("tune-cpu", "generic"));
        }
        for name in &self.replaced_builtins {
            add(Attribute::String(name, ""));
        }
    }

    /// Spares the optimiser the code that runs at most once, and the code that it would choke on or break.
    fn set_effort(&self, instance: Instance, body: &Body, function: llvm::Function<'m>) {
        let plan = self.plan;
        let add = |attribute| function.add_attribute(Position::Function, attribute);
        let runtime = instance.source().and_then(|id| plan.program.as_runtime(id));
        if runtime.is_some_and(Runtime::is_failure) {
            [Attribute::NoReturn, Attribute::Cold, Attribute::NoUnwind].into_iter().for_each(add);
        }
        let is_spared = plan.effort(instance) == Effort::Unoptimized
            || runtime.is_some_and(Runtime::runs_once)
            || (plan.runs_seldom(instance) && body.loop_depth() == 0);
        // Nothing may be inlined into a guard, or be kept in a register over the jump back to it.
        if (is_spared && plan.options.level != Level::O0) || instance.sets_guard(plan.options.product) {
            [Attribute::NoInline, Attribute::OptNone].into_iter().for_each(add);
        } else if plan.effort(instance) != Effort::Full
            || matches!(instance, Instance::LargeFrame(_))
            || runtime.is_some_and(Runtime::is_out_of_line)
        {
            add(Attribute::NoInline);
        }
        // Turned into a loop, a function that always calls itself would hang instead of overflowing the stack.
        let calls_itself = |value: mir::Value| matches!(&body[value].op, Op::Call(call) if call.callee == instance);
        if plan.mir[instance].signature.convention != Convention::Tail
            && body.order.len() == 1
            && body.code().any(calls_itself)
        {
            add(Attribute::String("disable-tail-calls", "true"));
        }
    }
}
