//! Moves each fast path that is meant for AVX2 into a function of its own, since LLVM picks instructions by the function.
//!
//! ```text
//! if (has_avx2 && n >= 16)                 if (has_avx2 && n >= 16)
//!     for (int i = 0; i < n; i++)              sum = f.avx2.0(0, sum, n, a)
//!         sum ^= a[i]                      else
//! else                                         the slow path
//!     the slow path
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::copy::Copies;
use super::simplify;
use crate::mir::{
    Access, Body, Call, Cfg, Convention, Edge, Exit, Function, Heat, Instance, Known, Loop, Op, Parameter, Purity,
    Scalar, Signature, Value, Writer, verify,
};
use crate::stack::with_room;
use crate::typed::FunctionId;

/// What the kernels of a function are named after, if it can have any.
pub fn parent(function: Instance) -> Option<(FunctionId, Known)> {
    match function {
        Instance::Source(id) | Instance::LargeFrame(id) => Some((id, Known::default())),
        Instance::Specialized(id, known) => Some((id, known)),
        _ => None,
    }
}

pub fn run(function: Instance, body: &mut Body) -> Vec<Function> {
    let Some((id, known)) = parent(function) else { return Vec::new() };
    if !body.order.iter().any(|&block| body[block].heat == Heat::HotWithAvx2) {
        return Vec::new();
    }
    let mut loops = Cfg::of(body).loops(body);
    loops.retain(|natural| body[natural.header].heat == Heat::HotWithAvx2 && can_move(body, natural));
    let move_out = |(number, natural)| move_out(body, natural, Instance::Kernel(id, known, number));
    (0..=u8::MAX).zip(&loops).map(move_out).collect()
}

/// A kernel has one way out, and no place in a trace.
fn can_move(body: &Body, natural: &Loop) -> bool {
    let needs_frame = |value: Value| {
        body[value].op.purity() == Purity::MayFault || matches!(body[value].op, Op::Call(_) | Op::Site | Op::Frame)
    };
    ways_out(body, natural).count() == 1 && !natural.code(body).any(needs_frame)
}

fn ways_out<'a>(body: &'a Body, natural: &'a Loop) -> impl Iterator<Item = &'a Edge> {
    natural.blocks.iter().flat_map(|&block| body[block].exit.edges()).filter(|edge| !natural.contains(edge.to))
}

fn move_out(body: &mut Body, natural: &Loop, instance: Instance) -> Function {
    let way_out = ways_out(body, natural).next().expect("it has one").clone();
    let mut shadows = body[natural.header].code.clone();
    for &block in &natural.blocks {
        body.blocks[block].code.retain(|&value| !body.instructions[value].op.is_for_debugger());
    }
    let phis = natural.blocks.iter().flat_map(|&block| &body[block].phis).copied();
    let own: FxHashSet<_> = phis.chain(natural.code(body)).collect();
    let mut results = used_afterwards(body, natural, &way_out, &own);
    // A debugger is still told of the variables that the loop gives back.
    shadows.retain(
        |&it| matches!(body[it].op, Op::Store { value, access: Access::Shadow, .. } if results.contains(&value)),
    );
    let returned = results.pop();
    let Kernel { body: kernel, mut arguments, .. } = Kernel::of(body, natural, &own, returned, &results);

    // The header stays, to make the call. Its phis are new, since the old ones are results now.
    let (header, site) = (natural.header, body[natural.header].exit_site);
    body.order.retain(|&block| block == header || !natural.contains(block));
    let old_phis = std::mem::take(&mut body[header].phis);
    let firsts: FxHashMap<_, _> = old_phis.iter().map(|&phi| (phi, body.new_phi(header, body.type_of(phi)))).collect();
    arguments.iter_mut().for_each(|argument| *argument = firsts.get(argument).copied().unwrap_or(*argument));
    let slots: Vec<_> = results.iter().map(|&result| body.new_slot_for(result)).collect();
    arguments.extend(&slots);
    let parameters = arguments.iter().map(|&argument| Parameter::Scalar(body.type_of(argument))).collect();
    (body[header].code, body[header].heat) = (Vec::new(), Heat::Unknown);
    let mut mir = Writer::new(body, site);
    mir.block = Some(header);
    let call = Op::Call(Box::new(Call { callee: instance, arguments, extra: Box::default() }));
    if let Some(returned) = returned {
        (mir[returned].op, mir[returned].site) = (call, site);
        mir.keep(returned);
    } else {
        mir.push(call, None);
    }
    for (result, slot) in results.into_iter().zip(slots) {
        mir[result].op = Op::Load(slot, Access::Untyped);
        mir.keep(result);
    }
    for shadow in shadows {
        mir.keep(shadow);
    }
    mir.end(Exit::Jump(way_out));

    let result = returned.map(|returned| Parameter::Scalar(body.type_of(returned)));
    let signature =
        Signature { parameters, result, is_variadic: false, takes_site: false, convention: Convention::Toy };
    debug_assert_eq!(verify(&kernel, &signature), Ok(()), "{instance:?}");
    Function { instance, signature, body: Some(kernel) }
}

fn used_afterwards(body: &Body, natural: &Loop, way_out: &Edge, own: &FxHashSet<Value>) -> Vec<Value> {
    let mut used = way_out.arguments.clone();
    for &block in body.order.iter().filter(|&&block| !natural.contains(block)) {
        body[block].code.iter().for_each(|&value| body[value].op.for_each_operand(|operand| used.push(operand)));
        body[block].exit.for_each_operand(|operand| used.push(operand));
    }
    used.retain(|value| own.contains(value));
    used.sort();
    used.dedup();
    used
}

struct Kernel<'a> {
    from: &'a Body,
    body: Body,
    copies: Copies,
    /// What the function passes. A phi of the header stands for its first value. Addresses follow, for the results that are not returned.
    arguments: Vec<Value>,
}

impl<'a> Kernel<'a> {
    fn of(from: &'a Body, natural: &Loop, own: &FxHashSet<Value>, returned: Option<Value>, results: &[Value]) -> Self {
        let mut this = Self { from, body: Body::default(), copies: Copies::default(), arguments: Vec::new() };
        this.body.scopes = from.scopes.clone();
        let [entry, end] = ["entry", "loop.end"].map(|name| this.body.new_block(name));
        this.body.order.push(entry);
        let firsts = from[natural.header].phis.iter().map(|&phi| this.pass(phi)).collect();
        let mut used = Vec::new();
        for &block in &natural.blocks {
            from[block].code.iter().for_each(|&value| from[value].op.for_each_operand(|operand| used.push(operand)));
            from[block].exit.for_each_operand(|operand| used.push(operand));
        }
        used.into_iter().filter(|value| !own.contains(value)).for_each(|value| this.import(value));

        let way_out = ways_out(from, natural).next().expect("it has one");
        this.copies.blocks.insert(way_out.to, end);
        let blocks = this.copies.copy(from, &natural.blocks, &mut this.body, |site| site);
        for &block in &blocks {
            this.body[block].exit.edges_mut().iter_mut().filter(|it| it.to == end).for_each(|it| it.arguments.clear());
        }
        if blocks.iter().any(|&block| this.body[block].heat == Heat::HotAndUnrolled) {
            this.body[blocks[0]].heat = Heat::HotWithoutVectors;
        }
        this.body[entry].exit = Exit::Jump(Edge { to: blocks[0], arguments: firsts });
        this.body.order.extend(blocks);

        let addresses: Vec<_> = results.iter().map(|_| this.new_parameter(Scalar::Address)).collect();
        let mut mir = Writer::new(&mut this.body, from[natural.header].exit_site);
        mir.start(end);
        for (&result, address) in results.iter().zip(addresses) {
            mir.store(address, this.copies.value(result), Access::Untyped);
        }
        mir.end(Exit::Return(returned.map(|returned| this.copies.value(returned))));
        simplify::run(&mut this.body);
        this
    }

    /// Makes a value from outside the loop known in the kernel.
    fn import(&mut self, value: Value) {
        if self.copies.values.contains_key(&value) {
            return;
        }
        let from = self.from;
        let copy = match &from[value].op {
            op @ (Op::Constant(_) | Op::Symbol(_)) => self.body.intern(op.clone(), from.type_of(value)),
            // A row is found again, so that LLVM still sees which array it is in.
            op @ (Op::Offset(..) | Op::Element(_)) => {
                with_room(|| op.for_each_operand(|operand| self.import(operand)));
                let (copy, entry) =
                    (self.copies.copy_value(from, value, &mut self.body, |site| site), self.body.order[0]);
                self.body[entry].code.push(copy);
                copy
            }
            _ => self.pass(value),
        };
        self.copies.values.insert(value, copy);
    }

    fn pass(&mut self, value: Value) -> Value {
        self.arguments.push(value);
        let parameter = self.new_parameter(self.from.type_of(value));
        self.body.names.extend(self.from.names.get(&value).map(|name| (parameter, name.clone())));
        parameter
    }

    fn new_parameter(&mut self, ty: Scalar) -> Value {
        let parameter = self.body.new_value(Op::Parameter(self.body.parameters.len() as u32), ty);
        self.body.parameters.push(parameter);
        parameter
    }
}
