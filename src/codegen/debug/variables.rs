//! Where a debugger finds each variable.

use rustc_hash::FxHashSet;

use super::DebugUnit;
use crate::codegen::function::{Lowering, Operand};
use crate::codegen::unit::Unit;
use crate::codegen::{DebugInfo, Plan};
use crate::llvm::{self, Access, Count, DebugType, DebugVariable, Step, Value};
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

    fn within(&self, plan: &Plan, function: &Function) -> Vec<GlobalId> {
        // Top-level code has the whole file between its statements.
        let is_scattered = function.origin == Origin::TopLevel && plan.sources.slice(function.span) != "main";
        let Some(body) = function.body.as_ref().filter(|_| !is_scattered) else { return Vec::new() };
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
        let local = plan.program.functions.values().flat_map(|function| self.globals.within(plan, function));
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

impl<'m> Lowering<'m, '_> {
    pub fn describes_variables(&self) -> bool {
        self.debug.is_some() && self.unit.plan.options.debug_info == DebugInfo::Full
    }

    pub fn describe_local(&mut self, local: LocalId, operand: Operand<'m>) {
        if !self.describes_variables() {
            return;
        }
        let (Local { span, ty, .. }, index) = (&self.body[local], local.into_raw().into_u32() as usize);
        let (described, address) = match operand {
            Operand::Array(view) => {
                let lengths = self.lengths[view.lengths..][..self.types.dimensions(*ty).count()].to_vec();
                let count = |(rank, length): (usize, Value<'m>)| match length.as_const_int() {
                    Some(length) => Count::Fixed(length as u64),
                    None => self.hidden_length(*span, rank, Place(self.spill(length), Vec::new())),
                };
                let counts: Vec<_> = lengths.into_iter().enumerate().map(count).collect();
                (self.array_type(*ty, &counts), view.start)
            }
            Operand::Memory(address) => (self.variable_type(*ty), address),
            _ => return,
        };
        let role = match u16::try_from(index + 1) {
            Ok(number) if index < self.source.signature.parameters.len() => Role::Parameter(number - 1),
            _ => Role::Local,
        };
        self.describe_variable(self.name_of(local), *span, described, role, self.place_at(address));
    }

    /// For the function that C calls in front of the real one. A breakpoint on their name stops there
    /// too, and code that is inlined into an undescribed function loses its lines.
    pub fn describe_wrapper(&mut self, parameters: &[Operand<'m>]) {
        self.describe_function();
        if self.describes_variables() {
            let locals = self.body.locals.iter().map(|(local, _)| local);
            locals.zip(parameters).for_each(|(local, &operand)| self.bind_parameter(local, operand));
        }
        self.at(self.source.span);
    }

    /// Shows as the function's variables its own globals, whose names others may have too, and the
    /// arrays of run-time size that it uses, since only a variable in a frame can have such a type.
    pub(super) fn describe_globals_within(&mut self) {
        let (plan, source) = (self.unit.plan, self.source);
        self.debug_unit().globals.within(plan, source).into_iter().for_each(|id| self.describe_own_global(id));
        let exprs = source.body.iter().flat_map(|body| body.exprs.values());
        let used = exprs.filter_map(|expr| if let ExprKind::Global(id) = expr.kind { Some(id) } else { None });
        let mut arrays: Vec<_> = used.filter(|&id| self.types.fixed_layout(plan.program[id].ty).is_none()).collect();
        arrays.sort();
        arrays.dedup();
        arrays.into_iter().for_each(|id| self.describe_allocated_global(id));
    }

    fn describe_own_global(&mut self, id: GlobalId) {
        let (plan, global) = (self.unit.plan, &self.unit.plan.program[id]);
        let address = match constant_of(plan, global) {
            Some((value, number)) => {
                let slot = self.stack_slot(global.ty, &global.name);
                self.store(slot, Operand::Number(self.unit.number(value, number)), global.ty, None);
                slot
            }
            None if plan.globals.binary_search(&id).is_ok() => self.unit.global(id),
            None => return,
        };
        let ty = self.variable_type(global.ty);
        self.describe_variable(&global.name, global.span, ty, Role::Local, self.place_at(address));
    }

    /// The global holds a pointer and then the lengths.
    fn describe_allocated_global(&mut self, id: GlobalId) {
        let (Global { name, span, ty, .. }, address) = (&self.unit.plan.program[id], self.unit.global(id));
        let ranks = 0..self.types.dimensions(*ty).count();
        let count = |rank| {
            let steps = vec![Step::Follow, Step::Add(8 * (rank as u64 + 1))];
            self.hidden_length(*span, rank, Place(self.spill(address), steps))
        };
        let counts: Vec<_> = ranks.map(count).collect();
        let ty = self.array_type(*ty, &counts);
        self.describe_variable(name, *span, ty, Role::Local, Place(self.spill(address), vec![Step::Follow; 2]));
    }

    fn hidden_length(&mut self, array: Span, rank: usize, place: Place<'m>) -> Count<'m> {
        let name = format!("__{}_length{rank}", self.unit.plan.sources.slice(array));
        let long = self.variable_type(Type::LONG);
        Count::HeldIn(self.describe_variable(&name, array, long, Role::Hidden, place))
    }

    fn array_type(&mut self, ty: Type, counts: &[Count<'m>]) -> DebugType<'m> {
        let (plan, element, debug) = (self.unit.plan, self.types.innermost(ty), self.debug_unit());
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
    ) -> DebugVariable<'m> {
        let (plan, function) = (self.unit.plan, self.debug.as_ref().expect("the function is described"));
        let (info, scope) = (function.info, function.scopes[function.scopes.len() - 1]);
        let declaration = self.debug_unit().declaration(plan, name, span);
        let variable = match role {
            Role::Parameter(index) => info.parameter(scope, declaration, ty, index),
            Role::Local => info.local(scope, declaration, ty),
            Role::Hidden => info.artificial_local(scope, declaration, ty),
        };
        info.declare_through(&self.builder, variable, slot, &steps, info.location(scope, declaration.line, 0));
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
