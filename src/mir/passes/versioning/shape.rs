//! What a loop keeps the same, and what its branches test.

use rustc_hash::{FxHashMap, FxHashSet};

use super::nest::InnerLoop;
use crate::mir::passes::effects::{Effects, Region};
use crate::mir::passes::ranges::{Analysis, Range};
use crate::mir::{Access, BlockId, Body, Cfg, Edge, Element, Loop, Op, Value};
use crate::operator::Comparison;
use crate::typed::{Number, UnaryOp};

pub struct Shape<'a> {
    pub body: &'a Body,
    pub cfg: &'a Cfg,
    pub natural: &'a Loop,
    analysis: &'a Analysis,
    pub preheader: BlockId,
    pub entry: &'a Edge,
    /// The block of each of the loop's instructions and phis.
    pub homes: FxHashMap<Value, BlockId>,
    /// Those that may differ from pass to pass, or cannot be computed before the loop.
    varying: FxHashSet<Value>,
    pub conditions: Vec<Condition>,
    writes: Vec<Region>,
    /// Each before those inside it.
    pub inner_loops: Vec<InnerLoop<'a>>,
}

/// `value op limit`, where only the limit is invariant. It holds in the blocks that `block` dominates.
#[derive(Clone, Copy)]
pub struct Condition {
    pub block: BlockId,
    pub value: Value,
    pub op: Comparison,
    pub limit: Value,
}

impl<'a> Shape<'a> {
    pub fn new(body: &'a Body, cfg: &'a Cfg, natural: &'a Loop, analysis: &'a Analysis, effects: &Effects) -> Self {
        let preheader = cfg.predecessors(natural.header)[0];
        let entry = &body[preheader].exit.edges()[0];
        let (homes, varying, conditions, inner_loops) = Default::default();
        let writes = natural.code(body).flat_map(|value| effects.written_by(body, value)).collect();
        let mut shape =
            Self { body, cfg, natural, analysis, preheader, entry, homes, varying, conditions, writes, inner_loops };
        for &block in &natural.blocks {
            for &value in body[block].phis.iter().chain(&body[block].code) {
                shape.homes.insert(value, block);
                let mut is_invariant = shape.can_move(value, effects);
                body[value].op.for_each_operand(|operand| is_invariant &= shape.is_invariant(operand));
                if !is_invariant {
                    shape.varying.insert(value);
                }
            }
            shape.conditions.extend(shape.condition(block));
        }
        shape
    }

    pub fn of_inner_loop(&self, inner: &'a Loop, effects: &Effects) -> Self {
        Self::new(self.body, self.cfg, inner, self.analysis, effects)
    }

    pub fn code(&self) -> impl DoubleEndedIterator<Item = Value> + use<'a> {
        self.natural.code(self.body)
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        !self.varying.contains(&value)
    }

    pub fn may_write(&self, region: Region) -> bool {
        self.writes.iter().any(|written| written.may_overlap(region))
    }

    pub fn range(&self, integer: Value) -> Range {
        self.analysis.range(self.body, integer)
    }

    /// Whether the guard can compute an instruction, given its operands.
    fn can_move(&self, value: Value, effects: &Effects) -> bool {
        let body = self.body;
        match body[value].op {
            Op::Unary(..)
            | Op::Arithmetic(..)
            | Op::Overflows(..)
            | Op::Compare(..)
            | Op::InBounds(..)
            | Op::Select(..)
            | Op::Offset(..) => true,
            // A floating value may not fit.
            Op::Convert(from) => body.integer_type(from).is_some(),
            Op::Element(_) => !self.is_in_slice(value),
            Op::Load(address, access) => {
                let read = effects.region(body, address, access, body.type_of(value));
                access != Access::Volatile && !self.may_write(read)
            }
            Op::Constant(_)
            | Op::Parameter(_)
            | Op::Slot(..)
            | Op::Symbol(_)
            | Op::Phi
            | Op::Math(..)
            | Op::Store { .. }
            | Op::Copy { .. }
            | Op::Zero { .. }
            | Op::Call(_)
            | Op::Check(_)
            | Op::Site
            | Op::Frame
            | Op::Describe(_) => false,
        }
    }

    /// A slice's length means nothing before the slice has been checked.
    fn is_in_slice(&self, mut address: Value) -> bool {
        loop {
            match self.body[address].op {
                Op::Element(Element { length: None, .. }) => return true,
                Op::Element(Element { array: whole, .. }) | Op::Offset(whole, _) => address = whole,
                _ => return false,
            }
        }
    }

    fn condition(&self, block: BlockId) -> Option<Condition> {
        let (mut test, mut outcome) = self.cfg.entry_condition(self.body, block)?;
        while let Op::Unary(UnaryOp::Not, inner) = self.body[test].op {
            (test, outcome) = (inner, !outcome);
        }
        let Op::Compare(op, left, right) = self.body[test].op else { return None };
        self.body.integer_type(left)?;
        let op = if outcome { op } else { op.negated() };
        match (self.is_invariant(left), self.is_invariant(right)) {
            (false, true) => Some(Condition { block, value: left, op, limit: right }),
            (true, false) => Some(Condition { block, value: right, op: op.mirrored(), limit: left }),
            (true, true) | (false, false) => None,
        }
    }

    /// Looks through the conversions that lose nothing.
    pub fn unconverted(&self, mut value: Value) -> Value {
        let fits = |from: Value, to: Number| self.body.integer_type(from).is_some() && self.range(from).fits(to);
        while let Op::Convert(from) = self.body[value].op
            && fits(from, self.body.number_of(value))
        {
            value = from;
        }
        value
    }

    /// What a phi of the loop is given: from outside first, if it is the header's.
    pub fn arguments(&self, phi: Value) -> Vec<Value> {
        let block = self.homes[&phi];
        let index = self.body[block].phis.iter().position(|&it| it == phi).expect("it is a phi");
        self.cfg.incoming(self.body, block, index).map(|(_, argument)| argument).collect()
    }

    pub fn is_header_phi(&self, value: Value) -> bool {
        self.body[value].op == Op::Phi && self.homes.get(&value) == Some(&self.natural.header)
    }
}
