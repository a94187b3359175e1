//! The rules that every body keeps. Debug builds test them after the builder and after each pass.

use la_arena::ArenaMap;

use super::{BlockId, Body, Cfg, Exit, Op, Overflow, Scalar, Signature, Value};
use crate::typed::{Number, UnaryOp};

/// Says what is wrong with a body, if anything is.
pub fn verify(body: &Body, signature: &Signature) -> Result<(), String> {
    let mut is_placed = ArenaMap::default();
    if body.order.iter().any(|&block| is_placed.insert(block, ()).is_some()) {
        return Err("a block is in the order twice".into());
    }
    let targets = body.order.iter().flat_map(|&block| body[block].exit.edges());
    if let Some(edge) = targets.into_iter().find(|edge| !is_placed.contains_idx(edge.to)) {
        return Err(format!("there is a jump to `{}`, which is not in the order", body[edge.to].name));
    }
    let mut verifier = Verifier { body, signature, cfg: Cfg::of(body), defined: ArenaMap::default() };
    for (position, &block) in body.order.iter().enumerate() {
        verifier.block(block).map_err(|problem| format!("block {position}, `{}`: {problem}", body[block].name))?;
    }
    Ok(())
}

struct Verifier<'a> {
    body: &'a Body,
    signature: &'a Signature,
    cfg: Cfg,
    /// The block of each value so far.
    defined: ArenaMap<Value, BlockId>,
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

impl Verifier<'_> {
    fn block(&mut self, block: BlockId) -> Result<(), String> {
        let body = self.body;
        let is_reached = block == body.order[0] || self.cfg.dominator(block).is_some();
        require(is_reached, || "no earlier block leads here".into())?;
        for &phi in &body[block].phis {
            require(body[phi].op == Op::Phi, || format!("{:?} is no phi", body[phi]))?;
            self.defined.insert(phi, block);
        }
        for &value in &body[block].code {
            let mut are_available = true;
            body[value].op.for_each_operand(|operand| are_available &= self.is_available(operand, block));
            require(are_available, || format!("{:?} uses a value that may not have been computed", body[value]))?;
            require(self.is_well_typed(value), || format!("the types of {:?} do not fit", body[value]))?;
            require(self.defined.insert(value, block).is_none(), || format!("{:?} stands twice", body[value]))?;
        }
        self.exit(block)
    }

    fn is_available(&self, value: Value, block: BlockId) -> bool {
        let is_earlier = self.defined.get(value).is_some_and(|&home| self.cfg.dominates(home, block));
        self.body[value].ty.is_some() && (is_earlier || self.body[value].op.is_floating())
    }

    fn exit(&self, block: BlockId) -> Result<(), String> {
        let (body, exit) = (self.body, &self.body[block].exit);
        let mut are_available = true;
        exit.for_each_operand(|operand| are_available &= self.is_available(operand, block));
        require(are_available, || format!("{exit:?} uses a value that may not have been computed"))?;
        for edge in exit.edges() {
            let types = |values: &[Value]| values.iter().map(|&value| body[value].ty).collect::<Vec<_>>();
            require(types(&edge.arguments) == types(&body[edge.to].phis), || {
                format!("{edge:?} does not fit its phis")
            })?;
            let is_loop = !self.cfg.is_back_edge(block, edge.to) || self.cfg.dominates(edge.to, block);
            require(is_loop, || format!("{edge:?} goes back, but not to a loop's header"))?;
        }
        let fits = match exit {
            Exit::Jump(_) | Exit::Unreachable => true,
            Exit::Branch(test, [then, otherwise]) => body.type_of(*test) == Scalar::BOOL && then.to != otherwise.to,
            Exit::Switch(value, labels, edges) => {
                body.integer_type(*value).is_some() && edges.len() == labels.len() + 1
            }
            Exit::Return(value) => value.map(|value| body.type_of(value)) == self.signature.value(),
        };
        require(fits, || format!("{exit:?} is malformed"))
    }

    fn is_well_typed(&self, value: Value) -> bool {
        let body = self.body;
        let (result, ty) = (body[value].ty, |value: Value| body.type_of(value));
        let is_address = |value| ty(value) == Scalar::Address;
        let is_signed = |value| body.integer_type(value).is_some_and(Number::is_signed_integer);
        let is_wide = |value| body.integer_type(value).is_some_and(|number| number.bits() == 64);
        let gives_bool = result == Some(Scalar::BOOL);
        match body[value].op {
            Op::Constant(_) | Op::Parameter(_) | Op::Slot(..) | Op::Symbol(_) | Op::Phi => false,
            Op::Unary(UnaryOp::IsOrderedNonZero, _) => gives_bool,
            Op::Unary(UnaryOp::Not, operand) => gives_bool && ty(operand) == Scalar::BOOL,
            Op::Unary(_, operand) => result == Some(ty(operand)),
            Op::Arithmetic(_, overflow, left, right) => {
                result == Some(ty(left)) && ty(left) == ty(right) && (overflow == Overflow::Wraps || is_signed(left))
            }
            Op::Overflows(_, left, right) => gives_bool && ty(left) == ty(right) && is_signed(left),
            Op::Compare(_, left, right) => gives_bool && ty(left) == ty(right),
            Op::InBounds(_, value, limit) => gives_bool && is_wide(value) && ty(limit) == Scalar::LONG,
            Op::Select(test, then, otherwise) => {
                ty(test) == Scalar::BOOL && result == Some(ty(then)) && ty(then) == ty(otherwise)
            }
            Op::Convert(operand) => matches!(result, Some(Scalar::Number(_))) || is_wide(operand),
            Op::Math(_, ref arguments) => arguments.iter().all(|&argument| result == Some(ty(argument))),
            Op::Offset(address, _) => is_address(address) && is_address(value),
            Op::Element(it) => is_address(it.array) && is_address(value) && is_wide(it.index) && is_wide(it.count),
            Op::Load(address, _) => is_address(address) && result.is_some(),
            Op::Store { address, .. } => is_address(address) && result.is_none(),
            Op::Copy { to, from, size, .. } => is_address(to) && is_address(from) && is_wide(size),
            Op::Zero { to, size, .. } => is_address(to) && is_wide(size),
            Op::Call(_) => true,
            Op::Check(ref check) => ty(check.holds) == Scalar::BOOL && check.failure.is_failure(),
            Op::Site | Op::Frame => is_address(value),
            Op::Describe(ref variable) => is_address(variable.address),
        }
    }
}
