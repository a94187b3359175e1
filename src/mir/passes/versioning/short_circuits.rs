//! Makes the narrow loads after `&&` and `||` on every pass of a fast path, where the guard can show them to be in bounds.
//!
//! ```text
//! if (s[i] != ' ' && s[i - 1] == ' ')          bool follows_space = s[i - 1] == ' '
//!     words++                                  if (s[i] != ' ' && follows_space) words++
//! ```
//!
//! LLVM does not know that such a load is safe, and a vector load cannot leave out anything narrower than an `int`.

use super::guard::Guard;
use super::pattern::Pattern;
use crate::mir::{BlockId, Body, Element, End, Op, Overflow, Value};
use crate::operator::Arithmetic;
use crate::typed::Number;

/// The blocks that can run on every pass, each with the block whose end its code can move to.
pub fn prove(guard: &mut Guard, pattern: &Pattern, safe: &[Value]) -> Vec<(BlockId, BlockId)> {
    let (shape, mut moves) = (guard.shape, Vec::<(BlockId, BlockId)>::new());
    for &block in shape.natural.blocks.iter().filter(|&&block| !shape.runs_on_every_pass(block)) {
        let (&[before], code) = (shape.cfg.predecessors(block), &shape.body[block].code) else { continue };
        let to = moves.iter().find(|&&(moved, _)| moved == before).map_or(before, |&(_, to)| to);
        // A test of a counter is probably what keeps the index in bounds.
        let tests_counter =
            shape.conditions.iter().any(|it| it.block == block && pattern.stride(shape, it.value).is_some());
        let has_load = code.iter().any(|&value| is_narrow_load(shape.body, value));
        if has_load && !tests_counter && shape.runs_on_every_pass(to) && shape.body[block].phis.is_empty() {
            let prove_all = |guard: &mut Guard| {
                code.iter().try_for_each(|&value| {
                    guard.turn_to(value);
                    guard.block = to;
                    prove_harmless(guard, value, pattern, safe)
                })
            };
            moves.extend(guard.attempt(prove_all).map(|()| (block, to)));
        }
    }
    moves
}

fn is_narrow_load(body: &Body, value: Value) -> bool {
    matches!(body[value].op, Op::Load(..)) && body.integer_type(value).is_some_and(|number| number < Number::Int)
}

fn prove_harmless(guard: &mut Guard, value: Value, pattern: &Pattern, safe: &[Value]) -> Option<()> {
    let (shape, body) = (guard.shape, guard.shape.body);
    match body[value].op {
        Op::Check(_) => safe.contains(&value).then_some(()),
        Op::Compare(..) | Op::InBounds(..) | Op::Offset(..) => Some(()),
        Op::Convert(from) => body.integer_type(from).map(drop),
        Op::Load(address, _) => prove_readable(guard, address),
        Op::Element(_) => prove_readable(guard, value),
        Op::Arithmetic(op @ (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply), overflow, left, right) => {
            if overflow == Overflow::Wraps {
                return Some(());
            }
            pattern.stride(shape, value).filter(|_| overflow == Overflow::Impossible || safe.contains(&value))?;
            let exact = guard.exact_bounds(op, left, right)?;
            guard.require_fit(exact, body.number_of(value))
        }
        _ => None,
    }
}

fn prove_readable(guard: &mut Guard, address: Value) -> Option<()> {
    match guard.shape.body[address].op {
        _ if !guard.shape.homes.contains_key(&address) => Some(()),
        Op::Offset(whole, _) => prove_readable(guard, whole),
        Op::Element(Element { array, index, length, .. }) => {
            guard.prove_in_bounds(End::Excluded, index, length?)?;
            prove_readable(guard, array)
        }
        Op::Load(..) if guard.shape.is_invariant(address) => Some(()),
        _ => None,
    }
}

pub fn move_up(body: &mut Body, moves: &[(BlockId, BlockId)]) {
    for &(from, to) in moves {
        let code = std::mem::take(&mut body[from].code);
        body[to].code.extend(code);
    }
}
