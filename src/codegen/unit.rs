//! One LLVM module: its functions, declared when first named and defined in turn.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::alias::AliasClasses;
use super::debug::DebugUnit;
use super::effort::Effort;
use super::passing::Prototype;
use super::{Level, Plan, Product, entry, function, hosting};
use crate::abi::Convention;
use crate::llvm::{self, Attribute, Linkage, Module, Position, Value};
use crate::typed::{Body, ExprKind, FunctionId, GlobalId, Origin, StmtKind, Type};

/// Writes one of a plan's units into an empty module.
pub fn lower(plan: &Plan, index: usize, module: &Module) {
    let mut unit = Unit {
        plan,
        index,
        module,
        callees: FxHashMap::default(),
        globals: FxHashMap::default(),
        texts: FxHashMap::default(),
        waiting: VecDeque::new(),
        alias: AliasClasses::new(plan, module),
        debug: DebugUnit::new(plan, index, module),
        replaced_builtins: plan.replaced_builtins().into_iter().map(|name| format!("no-builtin-{name}")).collect(),
    };
    plan.units[index].iter().for_each(|&function| _ = unit.callee(function));
    if index == 0 {
        plan.globals.iter().for_each(|&global| _ = unit.global(global));
        if plan.is_split() {
            unit.runtime("toy_runtime_error");
        }
    }
    unit.define_waiting();
    plan.units[index]
        .iter()
        .filter(|&&function| plan.exports(function))
        .for_each(|&function| entry::export(&mut unit, function));
    hosting::define_entry_points(&mut unit);
    unit.export_error_function();
    unit.define_waiting();
}

pub struct Unit<'m> {
    pub plan: &'m Plan<'m>,
    pub index: usize,
    pub module: &'m Module,
    callees: FxHashMap<FunctionId, Rc<Callee<'m>>>,
    pub globals: FxHashMap<GlobalId, Value<'m>>,
    pub texts: FxHashMap<Box<[u8]>, Value<'m>>,
    /// Declared, and to be defined here.
    waiting: VecDeque<FunctionId>,
    pub alias: AliasClasses<'m>,
    pub debug: Option<DebugUnit<'m>>,
    replaced_builtins: Vec<String>,
}

pub struct Callee<'m> {
    pub function: llvm::Function<'m>,
    pub prototype: Prototype<'m>,
}

impl<'m> Unit<'m> {
    fn define_waiting(&mut self) {
        while let Some(function) = self.waiting.pop_front() {
            function::define(self, function);
        }
    }

    /// One of the prelude's functions.
    pub fn runtime(&mut self, name: &str) -> Rc<Callee<'m>> {
        self.callee(self.plan.program.runtime[name])
    }

    pub fn callee(&mut self, id: FunctionId) -> Rc<Callee<'m>> {
        if let Some(callee) = self.callees.get(&id) {
            return callee.clone();
        }
        let callee = Rc::new(if self.plan.program[id].body.is_some() {
            self.declare_own(id)
        } else {
            self.declare_external(id)
        });
        self.callees.insert(id, callee.clone());
        callee
    }

    fn declare_external(&mut self, id: FunctionId) -> Callee<'m> {
        let source = &self.plan.program[id];
        let mut prototype = self.prototype(id, Convention::External, &[]);
        let is_floating = |ty: Type| ty.number().is_some_and(|number| number.is_floating());
        if source.origin == Origin::Prelude
            && source.signature.parameters.first().is_some_and(|first| is_floating(first.ty))
        {
            // Toy cannot see `errno`, so the maths functions do nothing but give a value.
            let pure = [Attribute::NoMemory, Attribute::WillReturn, Attribute::NoUnwind];
            prototype.signature.attributes.extend(pure.map(|attribute| (Position::Function, attribute)));
        }
        Callee { function: self.c_function(&source.name, &prototype.signature), prototype }
    }

    /// A program and the run-time may both declare one C function, each in its own way, so what a
    /// declaration says goes on the calls.
    pub fn c_function(&self, name: &str, signature: &llvm::Signature<'m>) -> llvm::Function<'m> {
        self.module.function(name).unwrap_or_else(|| {
            let mut plain = signature.clone();
            plain.attributes.retain(|(position, _)| *position != Position::Function);
            self.module.add_function(name, &plain)
        })
    }

    fn declare_own(&mut self, id: FunctionId) -> Callee<'m> {
        let (plan, source) = (self.plan, &self.plan.program[id]);
        let prototype = self.prototype(id, Convention::Toy, &[]);
        let function = self.module.add_function(&plan.function_symbol(id), &prototype.signature);
        // There is one of this in all the units, so that a debugger has one place to break on.
        let is_single = source.origin == Origin::Prelude && plan.is_split() && &*source.name == "toy_runtime_error";
        let (owner, is_shared) = if is_single { (Some(0), true) } else { (plan.owner(id), plan.is_shared(id)) };
        let is_here = owner.is_none_or(|owner| owner == self.index);
        match source.origin {
            Origin::TopLevel => {}
            Origin::Toy | Origin::Kaleidoscope if plan.hosting.is_some() => {}
            _ if is_here && (owner.is_none() || !is_shared) => function.set_linkage(Linkage::Internal),
            _ => function.set_hidden(),
        }
        let is_copy = !is_here && !is_single && plan.is_worth_copying(id);
        if is_copy {
            function.set_linkage(Linkage::AvailableExternally);
        }
        if is_here || is_copy {
            self.waiting.push_back(id);
            self.prepare_definition(function);
        }
        self.set_temperature(id, function);
        Callee { function, prototype }
    }

    pub fn prepare_definition(&self, function: llvm::Function<'m>) {
        let add = |attribute| function.add_attribute(Position::Function, attribute);
        add(Attribute::NoUnwind);
        // A big frame must touch each of its pages, or it could step over the end of the stack.
        add(Attribute::String("probe-stack", "inline-asm"));
        match self.plan.options.product {
            // Tuning for this processor makes LLVM slower, and the code no faster. Its instructions are still used.
            Product::Jit => add(Attribute::String("tune-cpu", "generic")),
            Product::Object | Product::Executable => add(Attribute::UnwindTable),
        }
        self.replaced_builtins.iter().for_each(|name| add(Attribute::String(name, "")));
    }

    /// Spares the optimiser the code that runs at most once, and the code that it would choke on.
    fn set_temperature(&self, id: FunctionId, function: llvm::Function<'m>) {
        let source = &self.plan.program[id];
        let add = |attribute| function.add_attribute(Position::Function, attribute);
        let is_runtime = |prefixes: &[&str]| {
            source.origin == Origin::Prelude && prefixes.iter().any(|prefix| source.name.starts_with(prefix))
        };
        let stops = is_runtime(&["fail", "toy_runtime_error"]);
        if stops {
            [Attribute::NoReturn, Attribute::Cold, Attribute::NoUnwind].into_iter().for_each(add);
        }
        if self.plan.effort(id) == Effort::NotInlined {
            add(Attribute::NoInline);
        }
        // Turned into a loop, a function that always calls itself would hang instead of overflowing the stack.
        if source.origin == Origin::Toy && source.body.as_ref().is_some_and(|body| always_calls(body, id)) {
            add(Attribute::String("disable-tail-calls", "true"));
        }
        let is_huge = self.plan.effort(id) == Effort::Unoptimized;
        if self.plan.options.level != Level::O0
            && (stops || is_huge || is_runtime(&["guard_stack", "on_segmentation_fault", "recover", "find_stack"]))
        {
            [Attribute::NoInline, Attribute::OptNone].into_iter().for_each(add);
        }
    }
}

/// Whether a body calls a function, and has no branch that could avoid it.
fn always_calls(body: &Body, function: FunctionId) -> bool {
    let has = |is_wanted: &dyn Fn(&ExprKind) -> bool| body.exprs.values().any(|expr| is_wanted(&expr.kind));
    !body.stmts.values().any(|stmt| matches!(stmt.kind, StmtKind::If { .. } | StmtKind::Loop(_) | StmtKind::Switch(_)))
        && !has(&|kind| matches!(kind, ExprKind::Conditional { .. } | ExprKind::Logical(..)))
        && has(&|kind| matches!(kind, ExprKind::Call(callee, _) if *callee == function))
}
