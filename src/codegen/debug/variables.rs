//! Where a debugger finds each variable.

use rustc_hash::FxHashSet;

use super::{DebugScope, DebugUnit};
use crate::codegen::function::Translator;
use crate::codegen::unit::Unit;
use crate::llvm::{self, Access, Cast, Count, DebugType, DebugVariable, Step, Value};
use crate::mir::{self, Scalar, Site, Symbol};
use crate::plan::Plan;
use crate::source::Span;
use crate::typed::*;

/// A slot in the frame, and the way from there to a variable.
struct Place<'m>(Value<'m>, Vec<Step>);

#[derive(Clone, Copy)]
enum Role {
    Parameter(u16),
    Local,
    /// An array's length, which the source does not name.
    Hidden,
}

/// The globals by their positions. Those inside a function are its `static` variables and its constants.
pub(super) struct GlobalsInOrder(Vec<(u32, GlobalId)>);

impl GlobalsInOrder {
    pub fn new(program: &Program) -> Self {
        let mut globals: Vec<_> = program.globals.iter().map(|(id, global)| (global.span.start, id)).collect();
        globals.sort();
        Self(globals)
    }

    fn within(&self, function: &Function) -> Vec<GlobalId> {
        // Top-level code has the whole file between its statements.
        let Some(body) = function.body.as_ref().filter(|_| function.origin != Origin::TopLevel) else {
            return Vec::new();
        };
        let from = self.0.partition_point(|&(start, _)| start < function.span.start);
        self.0[from..].iter().take_while(|&&(start, _)| start < body.end.start).map(|&(_, id)| id).collect()
    }
}

/// The value of a named number that never changes. Its uses are folded, so it may have no memory.
fn constant_of(plan: &Plan, global: &Global) -> Option<(Constant, Number)> {
    let (Contents::Constant(data), number) = (&global.contents, global.ty.number()?) else { return None };
    let is_named = !plan.sources.is_in_prelude(global.span) && plan.sources.slice(global.span) == &*global.name;
    is_named.then(|| (data.last().map_or(Constant::zero(number), |datum| datum.value), number))
}

impl DebugUnit<'_> {
    pub(super) fn describe_folded_constants(&mut self, plan: &Plan) {
        let local = plan.program.functions.values().flat_map(|function| self.globals.within(function));
        let elsewhere: FxHashSet<_> = local.chain(plan.globals.iter().copied()).collect();
        for (_, global) in plan.program.globals.iter().filter(|(id, _)| !elsewhere.contains(id)) {
            let bits = match constant_of(plan, global) {
                Some((Constant::Integer(bits), _)) => bits as u64,
                Some((Constant::Floating(value), Number::Float)) => (value as f32).to_bits().into(),
                Some((Constant::Floating(value), _)) => value.to_bits(),
                _ => continue,
            };
            self.info.constant(self.declaration(plan, &global.name, global.span), self.ty(plan, global.ty), bits);
        }
    }
}

impl<'m> Unit<'m> {
    pub fn describe_global(&mut self, id: GlobalId, global: llvm::Global<'m>) {
        let (plan, Some(debug)) = (self.plan, &mut self.debug) else { return };
        let Global { ref name, span, ty, linkage, .. } = plan.program[id];
        if !plan.sources.is_in_prelude(span) {
            let (declaration, ty) = (debug.declaration(plan, name, span), debug.variable_type(plan, ty));
            debug.info.global(global, declaration, ty, linkage == Linkage::Private);
        }
    }
}

impl<'m> Translator<'m, '_> {
    pub fn describe_local(&mut self, variable: &mir::Variable, site: Site) {
        let Some(scope) = self.debug_scope(site.scope) else { return };
        let mir::Variable { name, ty, parameter, address, ref lengths } = *variable;
        let (address, role) = (self.value(address), parameter.map_or(Role::Local, Role::Parameter));
        let mut counts = Vec::new();
        for (rank, &length) in lengths.iter().enumerate() {
            let length = self.value(length);
            counts.push(match length.as_const_int() {
                Some(length) => Count::Fixed(length as u64),
                None => self.hidden_length(name, rank, Place(self.spill(length), Vec::new()), scope),
            });
        }
        let text = self.unit.plan.sources.slice(name);
        if counts.is_empty() {
            self.describe_value(text, name, ty, role, address, scope);
        } else {
            let ty = self.array_type(self.unit.plan.program.types.innermost(ty), &counts);
            self.describe_variable(text, name, ty, role, self.place_at(address), scope);
        }
    }

    /// A list starts as a global array of run-time size does, and is shown as one. A map starts with its list of entries.
    fn describe_value(
        &mut self,
        name: &str,
        span: Span,
        ty: Type,
        role: Role,
        address: Value<'m>,
        scope: DebugScope<'m>,
    ) {
        let types = &self.unit.plan.program.types;
        let (element, rank) = match ty {
            Type::List(id) => (types[id].element, 1),
            Type::Struct(id) if types.is_container(ty) => {
                return self.describe_value(name, span, types[id].fields[0].ty, role, address, scope);
            }
            Type::Array(_) if types.fixed_layout(ty).is_none() => (types.innermost(ty), types.dimensions(ty).count()),
            _ => {
                let ty = self.variable_type(ty);
                self.describe_variable(name, span, ty, role, self.place_at(address), scope);
                return;
            }
        };
        let count = |rank| {
            let steps = vec![Step::Follow, Step::Add(8 * (rank as u64 + 1))];
            self.hidden_length(span, rank, Place(self.spill(address), steps), scope)
        };
        let counts: Vec<_> = (0..rank).map(count).collect();
        let ty = self.array_type(element, &counts);
        self.describe_variable(name, span, ty, role, Place(self.spill(address), vec![Step::Follow; 2]), scope);
    }

    /// Shows as the function's variables its own globals, whose names others may have too, and the
    /// lists and arrays of run-time size that it uses, since only a variable in a frame can have such a type.
    pub(super) fn describe_globals_within(&mut self, function: FunctionId, scope: DebugScope<'m>) {
        let program = self.unit.plan.program;
        let own = self.debug_unit().globals.within(&program[function]);
        for &id in &own {
            self.describe_own_global(id, scope);
        }
        let used = self.body.symbols().filter_map(|it| if let &Symbol::Global(id) = it { Some(id) } else { None });
        let has_own_length = |ty| program.types.fixed_layout(ty).is_none() || program.types.is_container(ty);
        let mut arrays: Vec<_> = used.filter(|id| has_own_length(program[*id].ty) && !own.contains(id)).collect();
        arrays.sort();
        for id in arrays {
            self.describe_own_global(id, scope);
        }
    }

    fn describe_own_global(&mut self, id: GlobalId, scope: DebugScope<'m>) {
        let (plan, global) = (self.unit.plan, &self.unit.plan.program[id]);
        let address = match constant_of(plan, global) {
            Some((value, number)) => {
                let stored = self.unit.stored_type(Scalar::Number(number));
                self.spill(self.builder.cast(Cast::ZExt, self.unit.number(value, number), stored))
            }
            None if plan.globals.binary_search(&id).is_ok() => self.unit.global(id),
            None => return,
        };
        self.describe_value(&global.name, global.span, global.ty, Role::Local, address, scope);
    }

    fn hidden_length(&mut self, array: Span, rank: usize, place: Place<'m>, scope: DebugScope<'m>) -> Count<'m> {
        let name = format!("__{}_length{rank}", self.unit.plan.sources.slice(array));
        let long = self.variable_type(Type::LONG);
        Count::HeldIn(self.describe_variable(&name, array, long, Role::Hidden, place, scope))
    }

    fn array_type(&mut self, element: Type, counts: &[Count<'m>]) -> DebugType<'m> {
        let (plan, debug) = (self.unit.plan, self.debug_unit());
        debug.info.array_type(debug.ty(plan, element), 0, counts)
    }

    fn variable_type(&mut self, ty: Type) -> DebugType<'m> {
        let plan = self.unit.plan;
        self.debug_unit().variable_type(plan, ty)
    }

    fn describe_variable(
        &mut self,
        name: &str,
        span: Span,
        ty: DebugType<'m>,
        role: Role,
        Place(slot, steps): Place<'m>,
        DebugScope { scope, call }: DebugScope<'m>,
    ) -> DebugVariable<'m> {
        let (plan, info) = (self.unit.plan, self.debug_unit().info);
        let declaration = self.debug_unit().declaration(plan, name, span);
        let variable = match role {
            Role::Parameter(index) => info.parameter(scope, declaration, ty, index),
            Role::Local => info.local(scope, declaration, ty),
            Role::Hidden => info.artificial_local(scope, declaration, ty),
        };
        info.declare_through(&self.builder, variable, slot, &steps, info.location(scope, declaration.line, 0, call));
        variable
    }

    fn debug_unit(&mut self) -> &mut DebugUnit<'m> {
        self.unit.debug.as_mut().expect("the function is described")
    }

    /// What is not in this frame is reached through a pointer that is.
    fn place_at(&self, address: Value<'m>) -> Place<'m> {
        if address.is_stack_slot() {
            Place(address, Vec::new())
        } else {
            Place(self.spill(address), vec![Step::Follow])
        }
    }

    fn spill(&self, value: Value<'m>) -> Value<'m> {
        let address = self.builder.alloca(value.ty(), 8, "debug");
        self.builder.store(value, address, Access::aligned(8));
        address
    }
}
