//! Copies small functions into their callers, so that the other passes see through helpers and accessors.
//!
//! ```text
//! %0 = call twice(%i)                        jump entry.1
//! return %0                     entry.1:     %1 = checked %i * 2
//!                                            jump return(%1)
//!                               return(%0):  return %0
//! ```
//!
//! LLVM inlines too, but only after the checks are settled, and it counts them in a function's size.

use la_arena::Idx;
use rustc_hash::{FxHashMap, FxHashSet};

use super::copy::Copies;
use super::{Subject, for_each_function, simplify};
use crate::mir::{
    BlockId, Body, Convention, Edge, Element, Exit, Function, Instance, Op, Program, Scalar, Scope, Site, Value,
};
use crate::parallel;
use crate::typed::{self, Dimension, Origin, Runtime, Type};

/// The most that a callee may have of the instructions that `is_work` counts, and of bytes in slots.
const MOST_WORK: usize = 40;
const MOST_SLOT_BYTES: u64 = 256;
/// How much one caller may grow.
const INSTRUCTION_BUDGET: usize = 1500;
const SLOT_BUDGET: u64 = 1024;
/// The longest chain of calls that is inlined.
const MOST_DEPTH: usize = 4;

struct Callee {
    body: Body,
    /// The constants, symbols and slots that it uses.
    floating: Vec<Value>,
    size: usize,
    slot_bytes: u64,
    /// Whether a parameter, such as `int a[n]`, may see only the start of its argument.
    shortens_arrays: bool,
}

pub fn run(program: &mut Program, source: &typed::Program) {
    let mut callees_ready = FxHashMap::default();
    let suitable = parallel::map(&program.functions, |it| is_suitable(it, source).then_some(it.instance));
    let mut waiting: FxHashSet<_> = suitable.into_iter().flatten().collect();
    // A function waits for those that it calls, so a recursive one waits for ever.
    for _ in 0..MOST_DEPTH {
        let must_wait =
            |it: Instance| program[it].body.iter().flat_map(Body::callees).any(|callee| waiting.contains(&callee));
        let next: FxHashSet<_> = waiting.iter().copied().filter(|&function| !must_wait(function)).collect();
        for_each_function(program, |function| {
            if next.contains(&function.instance) {
                let all = function.body.order.iter().copied().collect();
                inline_calls(function, &callees_ready, &all);
            }
        });
        for &instance in &next {
            waiting.remove(&instance);
            callees_ready.extend(Callee::new(&program[instance], source).map(|callee| (instance, callee)));
        }
    }
    // Most calls of a function that calls itself twice end at once, so one copy of it in itself saves most calls.
    let forks =
        |it: &Function| it.body.iter().flat_map(Body::callees).filter(|&callee| callee == it.instance).count() > 1;
    let forking = waiting.iter().map(|&instance| &program[instance]).filter(|function| forks(function));
    let mut forking: FxHashMap<_, _> = forking.filter_map(|it| Some((it.instance, Callee::new(it, source)?))).collect();
    forking.retain(|_, callee| callee.slot_bytes == 0);
    for_each_function(program, |function| {
        if forking.contains_key(&function.instance) {
            let all = function.body.order.iter().copied().collect();
            inline_calls(function, &forking, &all);
        }
    });
    // With no loop around it, a call saves too little to be worth the code.
    for_each_function(program, |function| {
        let in_loops = function.body.blocks_in_loops();
        inline_calls(function, &callees_ready, &in_loops);
    });
}

/// Checks, and what they and addresses are made of, do not count.
fn is_work(op: &Op) -> bool {
    !matches!(op, Op::Check(_) | Op::InBounds(..) | Op::Convert(_) | Op::Offset(..) | Op::Element(_))
        && !op.is_for_debugger()
}

fn is_suitable(function: &Function, source: &typed::Program) -> bool {
    let (Instance::Source(id), Some(body)) = (function.instance, &function.body) else { return false };
    // The prelude's code takes the site of the call, which would move a fault of its own.
    let has_position = |value: Value| matches!(body[value].op, Op::Check(_) | Op::Site);
    function.signature.convention == Convention::Toy
        && body.order.len() + body.code().filter(|&value| is_work(&body[value].op)).count() <= MOST_WORK
        && body.loop_depth() == 0
        && !source.as_runtime(id).is_some_and(Runtime::runs_once)
        && !body.callees().any(|callee| matches!(callee, Instance::LargeFrame(_)))
        && !(source[id].origin == Origin::Prelude && body.code().any(has_position))
}

impl Callee {
    fn new(function: &Function, source: &typed::Program) -> Option<Self> {
        let mut body = function.body.as_ref().filter(|_| is_suitable(function, source))?.clone();
        // The caller has tested the stack already.
        let tests_stack = |op: &Op| matches!(op, Op::Check(check) if check.failure == Runtime::FailStack);
        body.blocks[body.order[0]].code.retain(|&value| !tests_stack(&body.instructions[value].op));
        let mut floating = Vec::new();
        body.for_each_use(|value| floating.extend(body[value].op.is_floating().then_some(value)));
        floating.sort();
        floating.dedup();
        let slot_bytes = floating.iter().map(|&value| body[value].op.slot_bytes(&source.types)).sum();
        let parameters = &source[function.instance.source()?].signature.parameters;
        let shortens_arrays = parameters.iter().flat_map(|it| &it.dimensions).any(|&it| it != Dimension::Open);
        let size = body.code().filter(|&value| !body[value].op.is_for_debugger()).count() + body.order.len();
        (slot_bytes <= MOST_SLOT_BYTES).then_some(Self { body, floating, size, slot_bytes, shortens_arrays })
    }
}

fn inline_calls(function: &mut Subject, ready: &FxHashMap<Instance, Callee>, blocks: &FxHashSet<BlockId>) {
    if blocks.is_empty() || !function.body.callees().any(|callee| ready.contains_key(&callee)) {
        return;
    }
    function.run("inline", |body, _| {
        let (mut size, mut slot_bytes) = (0, 0);
        for mut block in std::mem::take(&mut body.order) {
            body.order.push(block);
            if !blocks.contains(&block) {
                continue;
            }
            for value in std::mem::take(&mut body[block].code) {
                if let Op::Call(call) = &body[value].op
                    && let Some(callee) = ready.get(&call.callee)
                    && size + callee.size <= INSTRUCTION_BUDGET
                    && slot_bytes + callee.slot_bytes <= SLOT_BUDGET
                {
                    size += callee.size;
                    slot_bytes += callee.slot_bytes;
                    block = inline_call(body, block, value, callee);
                } else {
                    body[block].code.push(value);
                }
            }
        }
        // The callee may never return.
        simplify::remove_unreachable_blocks(body);
    });
    function.tidy();
}

/// Ends `block` with a copy of the callee, and gives the block that it returns to. The call becomes that block's phi.
fn inline_call(body: &mut Body, block: BlockId, call: Value, callee: &Callee) -> BlockId {
    let Op::Call(replaced) = std::mem::replace(&mut body[call].op, Op::Phi) else { unreachable!("it is a call") };
    let (from, mut copies) = (&callee.body, Copies::default());
    let site = copy_scopes(from, body, body[call].site);
    for &value in &callee.floating {
        let copy = match from[value].op {
            Op::Parameter(index) => pass_argument(body, block, replaced.arguments[index as usize], callee),
            Op::Slot(..) => copies.copy_value(from, value, body, &site),
            ref constant => body.intern(constant.clone(), from.type_of(value)),
        };
        copies.values.insert(value, copy);
    }
    let blocks = copies.copy(from, &from.order, body, &site);
    let after = body.new_block("return");
    for &copy in &blocks {
        if let Exit::Return(result) = body[copy].exit {
            body[copy].exit = Exit::Jump(Edge { to: after, arguments: result.into_iter().collect() });
        }
    }
    if body[call].ty.is_some() {
        body[after].phis.push(call);
    }
    body[after].exit = std::mem::replace(&mut body[block].exit, Exit::Jump(blocks[0].into()));
    body[after].exit_site = body[block].exit_site;
    body[block].exit_site = body[call].site;
    body.order.extend(blocks);
    body.order.push(after);
    after
}

/// The length of a shortened array is right only once the caller has checked it. So it is passed as a slice, whose
/// elements no pass reads ahead of time.
fn pass_argument(body: &mut Body, block: BlockId, argument: Value, callee: &Callee) -> Value {
    if !callee.shortens_arrays || body.type_of(argument) != Scalar::Address {
        return argument;
    }
    let start =
        Element { array: argument, index: body.long(0), length: None, element: Type::LONG, count: body.long(1) };
    let slice = body.new_value(Op::Element(start), Scalar::Address);
    body[block].code.push(slice);
    slice
}

/// Adds the callee's scopes to the caller's, and gives what each of its sites becomes.
fn copy_scopes(from: &Body, to: &mut Body, call: Site) -> impl Fn(Site) -> Site + use<> {
    let (first, is_hidden) = (to.scopes.len() as u32, matches!(from[from.nowhere().scope], Scope::Hidden));
    let moved = move |Site { span, scope }| {
        if is_hidden { call } else { Site { span, scope: Idx::from_raw((first + scope.into_raw().into_u32()).into()) } }
    };
    for &scope in from.scopes.values() {
        to.scopes.alloc(match scope {
            Scope::Hidden => Scope::Hidden,
            Scope::Function { function, call: inner } => {
                Scope::Function { function, call: Some(inner.map_or(call, moved)) }
            }
            Scope::Block(site) => Scope::Block(moved(site)),
        });
    }
    moved
}
