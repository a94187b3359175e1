//! Keeps a total that is in memory in a variable while a loop adds to it, so that it is a sum like any other.
//!
//! ```text
//! for (int j = 0; j < n; j++)          if (i is in bounds, and y[i] is no part of x) {
//!     y[i] += x[j]                         int total = y[i]
//!                                          for (int j = 0; j < n; j++) total += x[j]
//!                                          y[i] = total
//!                                      } else the loop as it was
//! ```
//!
//! After a fault the memory is out of date, so this is only for programs in which nothing can see it then.

use super::guard::Guard;
use super::pattern::Pattern;
use super::shape::Shape;
use crate::mir::passes::Knowledge;
use crate::mir::{Access, BlockId, Body, Edge, Element, Exit, Op, Scalar, Value, Writer};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::Number;

/// The guard tests each total against each other use of memory.
const MOST_TESTS: usize = 200;

/// A load or a store.
#[derive(Clone, Copy)]
struct Use {
    instruction: Value,
    address: Value,
    access: Access,
    ty: Scalar,
}

pub struct Accumulators {
    /// Each total, at its address in the guard, with the slot of its variable.
    totals: Vec<(Use, Value)>,
    /// The loop's loads and stores of them, each with that slot.
    replaced: Vec<(Value, Value)>,
}

impl Accumulators {
    /// Writes the guard, which loads them.
    pub fn of(mut guard: Guard, knowledge: &Knowledge) -> Option<Self> {
        let (shape, effects) = (guard.shape, &knowledge.effects);
        let uses: Vec<_> = shape.code().filter_map(|value| Use::of(shape.body, value)).collect();
        let is_store = |it: &Use| matches!(shape.body[it.instruction].op, Op::Store { .. });
        let stores: Vec<_> = uses.iter().copied().filter(|it| is_store(it) && shape.is_invariant(it.address)).collect();
        let is_signed = |it: &Use| matches!(it.ty, Scalar::Number(number) if number.is_signed_integer());
        if !stores.iter().any(is_signed)
            || !stores.iter().all(Use::is_of_integer)
            || stores.len() * uses.len() > MOST_TESTS
        {
            return None;
        }
        Pattern::without(shape, &Vec::from_iter(stores.iter().map(|it| it.instruction)), &knowledge.source.types)?;
        way_out(shape)?;

        let (mut totals, mut replaced) = (Vec::<(Use, Value)>::new(), Vec::new());
        for store in stores {
            let total = Use { address: guard.hoist(store.address), ..store };
            if totals.iter().any(|(other, _)| other.address == total.address) {
                continue;
            }
            let variable = guard.mir.new_slot(total.number());
            let region = |it: &Use| effects.region(shape.body, it.address, it.access, it.ty);
            for other in uses.iter().filter(|other| region(other).may_overlap(region(&store))) {
                if shape.is_invariant(other.address) && guard.hoist(other.address) == total.address {
                    (other.ty == total.ty).then_some(())?;
                    replaced.push((other.instruction, variable));
                } else {
                    require_apart(&mut guard, total, other)?;
                }
            }
            let first = guard.mir.load(total.address, total.ty, total.access);
            guard.mir.store(variable, first, Access::Variable);
            totals.push((total, variable));
        }
        // The next round needs a block that leads only to the loop.
        let preheader = guard.mir.new_block("totals");
        guard.finish(preheader.into());
        guard.mir.start(preheader);
        guard.mir.end(Exit::Jump(shape.entry.clone()));
        Some(Self { totals, replaced })
    }

    /// Gives the new block that stores them, and the block that it must come before.
    pub fn rewrite_loop(self, body: &mut Body, shape: &Shape) -> (BlockId, BlockId) {
        let Self { totals, replaced } = self;
        for (instruction, variable) in replaced {
            if let Op::Load(address, access) | Op::Store { address, access, .. } = &mut body[instruction].op {
                (*address, *access) = (variable, Access::Variable);
            }
        }
        let ((from, onward), block) = (way_out(shape).expect("the guard has found it"), body.new_block("totals"));
        let edges = body[from].exit.edges_mut();
        *edges.iter_mut().find(|edge| *edge == onward).expect("it leaves from there") = block.into();
        let mut mir = Writer::new(body, shape.body[from].exit_site);
        mir.block = Some(block);
        for (total, variable) in totals {
            let last = mir.load(variable, total.ty, Access::Variable);
            mir.store(total.address, last, total.access);
        }
        mir.end(Exit::Jump(onward.clone()));
        (block, onward.to)
    }
}

/// The loop's only one, if it leads forward.
fn way_out<'a>(shape: &Shape<'a>) -> Option<(BlockId, &'a Edge)> {
    let from = shape.natural.exits(shape.body).next()?;
    let edge = shape.body[from].exit.edges().iter().find(|edge| !shape.natural.contains(edge.to))?;
    (!shape.cfg.is_back_edge(from, edge.to)).then_some((from, edge))
}

fn require_apart(guard: &mut Guard, total: Use, other: &Use) -> Option<()> {
    let (start, end) = extent(guard, other)?;
    let mut whole = total.address;
    while let Op::Offset(outer, _) | Op::Element(Element { array: outer, .. }) = guard.mir[whole].op {
        whole = outer;
        // Such a guard would always fail.
        if whole == start && !guard.shape.is_invariant(other.address) {
            return None;
        }
    }
    let total_end = guard.compute(Op::Offset(total.address, total.number().size() as i64), Scalar::Address);
    let [start, end, total_start, total_end] =
        [start, end, total.address, total_end].map(|address| guard.compute(Op::Convert(address), Scalar::LONG));
    let [is_before, is_after] = [(total_end, start), (end, total_start)]
        .map(|(left, right)| guard.compute(Op::Compare(Comparison::LessOrEqual, left, right), Scalar::BOOL));
    let is_apart = guard.mir.wrapping(Arithmetic::BitOr, is_before, is_after);
    guard.require(is_apart)
}

/// The start and the end of all that a use can reach, in any pass.
fn extent(guard: &mut Guard, used: &Use) -> Option<(Value, Value)> {
    let (shape, mut address) = (guard.shape, used.address);
    if shape.is_invariant(address) {
        let (start, Scalar::Number(number)) = (guard.hoist(address), used.ty) else { return None };
        return Some((start, guard.compute(Op::Offset(start, number.size() as i64), Scalar::Address)));
    }
    loop {
        match shape.body[address].op {
            Op::Element(element @ Element { array, length: Some(length), count, .. }) if shape.is_invariant(array) => {
                (shape.is_invariant(length) && shape.is_invariant(count)).then_some(())?;
                let [array, index, count] = [array, length, count].map(|value| guard.hoist(value));
                let end = Element { array, index, length: None, count, ..element };
                return Some((array, guard.compute(Op::Element(end), Scalar::Address)));
            }
            Op::Offset(whole, _) | Op::Element(Element { array: whole, length: Some(_), .. }) => address = whole,
            _ => return None,
        }
    }
}

impl Use {
    fn of(body: &Body, instruction: Value) -> Option<Self> {
        match body[instruction].op {
            Op::Load(address, access) => Some(Self { instruction, address, access, ty: body.type_of(instruction) }),
            Op::Store { address, value, access } => {
                Some(Self { instruction, address, access, ty: body.type_of(value) })
            }
            _ => None,
        }
    }

    /// Of one that the program itself names, and no debugger.
    fn is_of_integer(&self) -> bool {
        matches!(self.access, Access::Reference | Access::Variable | Access::Element | Access::Field(..))
            && matches!(self.ty, Scalar::Number(number) if number.is_integer())
    }

    fn number(self) -> Number {
        let Scalar::Number(number) = self.ty else { unreachable!("a total is an integer") };
        number
    }
}
