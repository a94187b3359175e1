//! Running out of stack, which is a run-time error.
//!
//! A program that owns `main` has a signal handler, if it could need one. Code that survives its errors tests the
//! stack as it goes: each caller makes sure of room for one more ordinary frame, and for C.

use rustc_hash::FxHashMap;

use super::Context;
use super::builder::Builder;
use crate::mir::{Access, Body, Call, Function, Instance, Op, Parameter, Scalar, Symbol, Writer};
use crate::operator::{Arithmetic, Comparison};
use crate::parallel;
use crate::source::Span;
use crate::typed::{Number, Origin, Runtime};

/// Every thread has this much.
const SURE_STACK: u64 = 96 << 10;
/// The room that a test of the stack leaves holds a frame of this size.
const ORDINARY_FRAME: u64 = 8 << 10;

/// Makes the entry start by setting up the handler, if the stack could overflow. Gives the functions for that.
pub fn install_handler(context: &Context, functions: &mut Vec<Function>) -> Option<Vec<Instance>> {
    let id = context.program.entry.filter(|_| !context.options.product.is_hosted())?;
    let entry = Instance::Source(id);
    let frames = parallel::map(functions, |it| Some((it.instance, Frame::of(context, it.body.as_ref()?))));
    let frames: FxHashMap<_, _> = frames.into_iter().flatten().collect();
    if deepest(&frames, &mut FxHashMap::default(), entry, 0) < SURE_STACK {
        return None;
    }
    // A struct for C is part of the frame of its caller, or of wherever that is inlined, and may outgrow the stack.
    // Then the handler must be there before the entry's frame is.
    let has_front = functions.iter().any(|function| function.instance == Instance::LargeFrame(id));
    if !has_front && frames.values().any(|frame| frame.copied_for_c >= SURE_STACK) {
        functions.iter_mut().find(|function| function.instance == entry)?.instance = Instance::LargeFrame(id);
        functions.push(context.write(entry, |builder| builder.forward_to(Instance::LargeFrame(id))));
    }
    let body = functions.iter_mut().find(|function| function.instance == entry)?.body.as_mut()?;
    let [install, handler] =
        [Runtime::GuardStack, Runtime::OnSegmentationFault].map(|it| Instance::runtime(context.program, it));
    let (first, site) = (body.order[0], body.nowhere());
    let rest = std::mem::take(&mut body[first].code);
    let mut writer = Writer::new(body, site);
    writer.block = Some(first);
    let addresses = [writer.push(Op::Frame, Some(Scalar::Address)), writer.symbol(Symbol::Function(handler))];
    let arguments = addresses.map(|address| writer.convert(address, Number::Long)).into();
    writer.push(Op::Call(Call { callee: install, arguments, extra: [].into() }.into()), None);
    body[first].code.extend(rest);
    Some(vec![install, handler])
}

/// What one function takes of the stack.
struct Frame {
    size: u64,
    /// The part of that which is structs on their way to C.
    copied_for_c: u64,
    callees: Vec<Instance>,
}

impl Frame {
    fn of(context: &Context, body: &Body) -> Self {
        let copied_for_c = most_copied_for_c(context, body);
        let size = body.frame_size(&context.program.types) + copied_for_c;
        Self { size, copied_for_c, callees: body.references(context.program) }
    }
}

/// How much stack a function needs with all that it calls. Recursion counts as `SURE_STACK`, and the search gives up
/// at that depth, so that it cannot overflow itself.
fn deepest(
    frames: &FxHashMap<Instance, Frame>,
    known: &mut FxHashMap<Instance, u64>,
    function: Instance,
    above: u64,
) -> u64 {
    let Some(frame) = frames.get(&function) else { return 0 };
    if let Some(&depth) = known.get(&function) {
        return depth;
    }
    known.insert(function, SURE_STACK);
    let own = frame.size + 256;
    let mut depth = own;
    for &callee in &frame.callees {
        if above + depth < SURE_STACK {
            depth = depth.max(own + deepest(frames, known, callee, above + own));
        }
    }
    known.insert(function, depth);
    depth
}

/// The most bytes of structs that one of a function's calls copies onto the stack.
fn most_copied_for_c(context: &Context, body: &Body) -> u64 {
    let (types, mut most_copied) = (&context.program.types, 0);
    let size = |parameter: &Parameter| if let &Parameter::Memory(ty) = parameter { types.layout(ty).size } else { 0 };
    for value in body.code() {
        if let Op::Call(call) = &body[value].op
            && call.callee.source().is_some_and(|id| context.program[id].body.is_none())
        {
            let parameters = context.signature(call.callee).parameters;
            most_copied = most_copied.max(parameters.iter().chain(&call.extra).map(size).sum());
        }
    }
    most_copied
}

/// A function touches its whole frame before any of its code runs. So in code that tests the stack, a large one
/// gets a small function in front, which makes sure of the room.
pub fn split_large_frame(context: &Context, function: Function) -> Vec<Function> {
    let (Instance::Source(id), Some(body)) = (function.instance, &function.body) else { return vec![function] };
    let source = &context.program[id];
    if !context.options.product.recovers() || source.origin == Origin::Prelude {
        return vec![function];
    }
    let size = Frame::of(context, body).size;
    if size <= ORDINARY_FRAME {
        return vec![function];
    }
    let front = context.write(function.instance, |builder| {
        builder.check_stack(size, source.span);
        builder.forward_to(Instance::LargeFrame(id));
    });
    vec![front, Function { instance: Instance::LargeFrame(id), ..function }]
}

/// A copy with a large frame just calls the function itself, which has such a front.
pub fn unless_large_frame(context: &Context, function: Function) -> Function {
    let (Some(id), Some(body)) = (function.instance.source(), &function.body) else { return function };
    if !context.options.product.recovers() || body.frame_size(&context.program.types) <= ORDINARY_FRAME {
        return function;
    }
    context.write(function.instance, |builder| builder.forward_to(Instance::Source(id)))
}

impl Builder<'_> {
    fn forward_to(&mut self, callee: Instance) {
        let result = self.call(callee, self.mir.parameters.clone());
        self.leave(self.signature.value().map(|_| result));
    }

    /// Stops unless there are so many bytes between the frame and the thread's floor.
    pub fn check_stack(&mut self, bytes: u64, span: Span) {
        let thread = self.thread();
        let access = if self.context.is_interruptible() { Access::Volatile } else { Access::Untyped };
        let floor = self.mir.load(thread, Scalar::Number(Number::UnsignedLong), access);
        let frame = self.mir.push(Op::Frame, Some(Scalar::Address));
        let frame = self.mir.convert(frame, Number::UnsignedLong);
        let bytes = self.mir.integer(bytes.into(), Number::UnsignedLong);
        let lowest = self.mir.wrapping(Arithmetic::Subtract, frame, bytes);
        let has_room = self.mir.compare(Comparison::Greater, lowest, floor);
        self.require(has_room, Runtime::FailStack, &[thread], span);
    }

    /// At the top of a loop. Ctrl-C raises the floor above every frame.
    pub fn look_for_interrupt(&mut self) {
        if self.context.is_interruptible() && !matches!(self.origin, Origin::Prelude | Origin::Library) {
            self.check_stack(0, self.mir.site.span);
        }
    }
}
