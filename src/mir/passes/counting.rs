//! Recognises a loop that counts: only its header leaves it, by a test of a phi that moves by a constant.

use crate::mir::{BlockId, Body, Cfg, Exit, Loop, Op, Overflow, Value};
use crate::operator::{Arithmetic, Comparison};

/// `for (counter = first; counter op limit; counter += step)`
pub struct CountingLoop {
    pub counter: Value,
    pub first: Value,
    pub op: Comparison,
    pub limit: Value,
    pub step: i128,
    pub overflow: Overflow,
    /// Where the header goes while the test holds.
    pub inside: BlockId,
}

impl CountingLoop {
    pub fn of(body: &Body, cfg: &Cfg, natural: &Loop) -> Option<Self> {
        let (header, &[latch]) = (&body[natural.header], &natural.latches[..]) else { return None };
        let (Exit::Branch(test, [then, otherwise]), Exit::Jump(back)) = (&header.exit, &body[latch].exit) else {
            return None;
        };
        let Op::Compare(op, left, right) = body[*test].op else { return None };
        let (counter, op, limit) =
            if header.phis.contains(&left) { (left, op, right) } else { (right, op.mirrored(), left) };
        let index = header.phis.iter().position(|&phi| phi == counter)?;
        let first = body[natural.preheader(body, cfg)?].exit.edges()[0].arguments[index];
        let Op::Arithmetic(direction, overflow, left, right) = body[back.arguments[index]].op else { return None };
        let step = match direction {
            Arithmetic::Add if left == counter => body.as_integer(right)?,
            Arithmetic::Add if right == counter => body.as_integer(left)?,
            Arithmetic::Subtract if left == counter => -body.as_integer(right)?,
            _ => return None,
        };
        let (op, inside) = if natural.contains(then.to) { (op, then.to) } else { (op.negated(), otherwise.to) };
        natural.exits(body).eq([natural.header]).then_some(Self { counter, first, op, limit, step, overflow, inside })
    }
}
