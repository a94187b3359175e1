//! Adding instructions to a body, for the builder and for the passes.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashSet;

use super::{Access, BlockId, Body, Edge, Exit, Instruction, Op, Overflow, Scalar, Site, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::Number;

pub struct Writer<'b> {
    body: &'b mut Body,
    /// `None` where control cannot get.
    pub block: Option<BlockId>,
    pub site: Site,
    /// The blocks that an edge written here leads to.
    targeted: FxHashSet<BlockId>,
}

impl Deref for Writer<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        self.body
    }
}

impl DerefMut for Writer<'_> {
    fn deref_mut(&mut self) -> &mut Body {
        self.body
    }
}

impl<'b> Writer<'b> {
    pub fn new(body: &'b mut Body, site: Site) -> Self {
        Self { body, block: None, site, targeted: FxHashSet::default() }
    }

    /// Goes on in a new block, which comes next in the body's order.
    pub fn start(&mut self, block: BlockId) {
        self.body.order.push(block);
        self.block = Some(block);
    }

    /// Writes a body's blocks anew. `write` gets each instruction, and keeps it or adds code and blocks in its place.
    pub fn rewrite(body: &'b mut Body, mut write: impl FnMut(&mut Self, Value)) {
        let site = body.nowhere();
        let mut mir = Self::new(body, site);
        for block in std::mem::take(&mut mir.order) {
            let (exit, exit_site) = (std::mem::replace(&mut mir[block].exit, Exit::Unreachable), mir[block].exit_site);
            mir.start(block);
            for value in std::mem::take(&mut mir[block].code) {
                mir.site = mir[value].site;
                write(&mut mir, value);
            }
            mir.site = exit_site;
            mir.end(exit);
        }
    }

    /// Adds an instruction that exists already.
    pub fn keep(&mut self, value: Value) {
        self.body[self.block.expect("there is an open block")].code.push(value);
    }

    pub fn is_targeted(&self, block: BlockId) -> bool {
        self.targeted.contains(&block)
    }

    /// Goes on in a block, with control falling into it. If none can get there, it is left out.
    pub fn fall_into(&mut self, block: BlockId) {
        if self.block.is_some() {
            self.jump(block, []);
        }
        if self.is_targeted(block) {
            self.start(block);
        }
    }

    pub fn end(&mut self, exit: Exit) {
        self.targeted.extend(exit.edges().iter().map(|edge| edge.to));
        let block = &mut self.body[self.block.take().expect("there is an open block")];
        (block.exit, block.exit_site) = (exit, self.site);
    }

    pub fn jump(&mut self, to: BlockId, arguments: impl IntoIterator<Item = Value>) {
        self.end(Exit::Jump(Edge { to, arguments: arguments.into_iter().collect() }));
    }

    pub fn branch(&mut self, test: Value, then: impl Into<Edge>, otherwise: impl Into<Edge>) {
        self.end(Exit::Branch(test, [then.into(), otherwise.into()]));
    }

    /// Adds an instruction just as it is.
    pub fn push(&mut self, op: Op, ty: Option<Scalar>) -> Value {
        let value = self.body.instructions.alloc(Instruction { op, ty, site: self.site });
        self.keep(value);
        value
    }

    /// Adds an instruction, unless its result is known already.
    pub fn compute(&mut self, op: Op, ty: Scalar) -> Value {
        self.body.fold(&op, ty).unwrap_or_else(|| self.push(op, Some(ty)))
    }

    pub fn arithmetic(&mut self, op: Arithmetic, overflow: Overflow, left: Value, right: Value) -> Value {
        self.compute(Op::Arithmetic(op, overflow, left, right), self.type_of(left))
    }

    pub fn wrapping(&mut self, op: Arithmetic, left: Value, right: Value) -> Value {
        self.arithmetic(op, Overflow::Wraps, left, right)
    }

    pub fn overflows(&mut self, op: Arithmetic, left: Value, right: Value) -> Value {
        self.compute(Op::Overflows(op, left, right), Scalar::BOOL)
    }

    pub fn compare(&mut self, op: Comparison, left: Value, right: Value) -> Value {
        self.compute(Op::Compare(op, left, right), Scalar::BOOL)
    }

    /// Compares a value with the zero of its type.
    pub fn compare_to_zero(&mut self, op: Comparison, value: Value) -> Value {
        let zero = self.body.zero(self.body.type_of(value));
        self.compare(op, value, zero)
    }

    pub fn and(&mut self, left: Value, right: Value) -> Value {
        self.wrapping(Arithmetic::BitAnd, left, right)
    }

    pub fn select(&mut self, test: Value, then: Value, otherwise: Value) -> Value {
        self.compute(Op::Select(test, then, otherwise), self.type_of(then))
    }

    /// The lesser of two numbers with `Less`, and the greater with `Greater`. With a NaN, it is the first.
    pub fn min_max(&mut self, beats: Comparison, first: Value, second: Value) -> Value {
        let is_second = self.compare(beats, second, first);
        self.select(is_second, second, first)
    }

    pub fn convert(&mut self, value: Value, to: Number) -> Value {
        self.compute(Op::Convert(value), Scalar::Number(to))
    }

    pub fn offset(&mut self, address: Value, bytes: u64) -> Value {
        self.compute(Op::Offset(address, bytes as i64), Scalar::Address)
    }

    pub fn load(&mut self, address: Value, ty: Scalar, access: Access) -> Value {
        self.push(Op::Load(address, access), Some(ty))
    }

    pub fn store(&mut self, address: Value, value: Value, access: Access) {
        self.push(Op::Store { address, value, access }, None);
    }
}
