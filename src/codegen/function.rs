//! One function: its blocks, its phis, and the values that stand in no block.

use std::ops::Range;

use la_arena::ArenaMap;

use super::calls::CallPosition;
use super::debug::DebugFunction;
use super::prototype::Prototype;
use super::unit::Unit;
use crate::llvm::{Block, Builder, DebugInfo, LoopHint, Phi, Scope, Value};
use crate::mir::{self, BlockId, Body, Exit, Heat, Instance, Op, Scalar};
use crate::options::Level;
use crate::source::Span;
use crate::typed::Type;

/// A short loop that straddles two cache lines can take twice as long.
const ALIGNED: LoopHint = LoopHint::Align(32);

/// At `-O0`, LLVM's register allocator takes quadratic time in the length of a block.
const LONGEST_BLOCK: usize = 1_000;

pub struct Translator<'m, 'u> {
    pub unit: &'u mut Unit<'m>,
    pub builder: Builder<'m>,
    pub function: &'m mir::Function,
    pub body: &'m Body,
    pub prototype: &'u Prototype<'m>,
    /// The indices of the current instruction's sites.
    pub sites: Option<Range<u32>>,
    /// The parameter that stands for them, in code that has no place in the source.
    pub passed_site: Option<mir::Value>,
    pub site_scope: Option<(DebugInfo<'m>, Scope<'m>)>,
    /// The blocks that report faults. They go last, out of the reader's and the processor's way.
    pub cold: Vec<Block<'m>>,
    pub debug: Option<DebugFunction<'m>>,
    /// Whether the current block runs so seldom that nothing is worth inlining in it.
    pub runs_seldom: bool,
    values: ArenaMap<mir::Value, Value<'m>>,
    blocks: ArenaMap<BlockId, Block<'m>>,
    phis: ArenaMap<mir::Value, Phi<'m>>,
    /// The blocks that have been started, so that a jump to one goes back.
    started: ArenaMap<BlockId, ()>,
    /// For each edge, what it brings to a phi, and from where.
    incoming: Vec<(mir::Value, Value<'m>, Block<'m>)>,
}

pub fn define(unit: &mut Unit, instance: Instance) {
    let (callee, function) = (unit.callee(instance), &unit.plan.mir[instance]);
    let body = function.body.as_ref().expect("only functions with bodies are defined");
    let mut blocks = ArenaMap::with_capacity(body.blocks.len());
    for &block in &body.order {
        blocks.insert(block, callee.function.append_block(body[block].name));
    }
    let mut translator = Translator {
        builder: Builder::new(blocks[body.order[0]]),
        sites: None,
        passed_site: None,
        site_scope: unit.site_scope(callee.function),
        unit,
        function,
        body,
        prototype: &callee.prototype,
        cold: Vec::new(),
        debug: None,
        runs_seldom: false,
        values: ArenaMap::with_capacity(body.instructions.len()),
        blocks,
        phis: ArenaMap::default(),
        started: ArenaMap::with_capacity(body.blocks.len()),
        incoming: Vec::new(),
    };
    translator.receive();
    translator.describe_function();
    let in_loops = translator.unit.plan.runs_seldom(instance).then(|| body.blocks_in_loops());
    for &block in &body.order {
        translator.runs_seldom = in_loops.as_ref().is_some_and(|in_loops| !in_loops.contains(&block));
        translator.translate_block(block);
    }
    for &(phi, value, from) in &translator.incoming {
        translator.phis[phi].add_incoming(value, from);
    }
    for block in translator.cold {
        block.move_to_end();
    }
}

impl<'m> Translator<'m, '_> {
    fn translate_block(&mut self, id: BlockId) {
        let (body, block) = (self.body, &self.body[id]);
        if id != body.order[0] {
            self.builder.continue_in(self.blocks[id]);
        }
        self.started.insert(id, ());
        for &value in &block.phis {
            let phi = self.builder.phi(self.unit.scalar_type(body.type_of(value)));
            self.phis.insert(value, phi);
            self.define(value, phi.value());
        }
        for (position, &value) in block.code.iter().enumerate() {
            if position > 0 && position % LONGEST_BLOCK == 0 {
                let rest = self.builder.function().append_block("rest");
                self.builder.br(rest);
                self.builder.position_at_end(rest);
            }
            self.at(body[value].site);
            self.sites = self.unit.sites.of(self.function.instance, value);
            let is_unplaced = self.function.signature.takes_site && body[value].site.span == Span::default();
            self.passed_site = body.parameters.last().copied().filter(|_| is_unplaced);
            let is_returned = block.code.last() == Some(&value) && block.exit == Exit::Return(Some(value));
            let result = match &body[value].op {
                Op::Call(call) if is_returned => Some(self.call(call, CallPosition::Tail)),
                _ => self.translate(&body[value]),
            };
            if let Some(result) = result {
                self.define(value, result);
            }
        }
        self.at(block.exit_site);
        self.translate_exit(block);
    }

    fn translate_exit(&mut self, block: &mir::Block) {
        let (body, from) = (self.body, self.builder.block());
        for edge in block.exit.edges() {
            for (&phi, &argument) in body[edge.to].phis.iter().zip(&edge.arguments) {
                let value = self.value(argument);
                self.incoming.push((phi, value, from));
            }
        }
        match &block.exit {
            Exit::Jump(edge) => self.builder.br(self.blocks[edge.to]),
            Exit::Branch(test, [then, otherwise]) => {
                let (test, targets) = (self.value(*test), [then, otherwise].map(|edge| self.blocks[edge.to]));
                let is_cold = |to: BlockId| body[to].heat == Heat::Cold && !self.started.contains_idx(to);
                match [then.to, otherwise.to].map(is_cold) {
                    [true, true] | [false, false] => self.builder.cond_br(test, targets[0], targets[1]),
                    [_, expected] => self.builder.cond_br_expecting(test, expected, targets[0], targets[1]),
                }
            }
            Exit::Switch(value, labels, edges) => {
                let cases: Vec<_> =
                    labels.iter().zip(edges).map(|(&label, edge)| (label, self.blocks[edge.to])).collect();
                let value = self.value(*value);
                self.builder.switch(value, self.blocks[edges[labels.len()].to], &cases);
            }
            Exit::Return(result) => self.leave(*result),
            Exit::Unreachable => self.builder.unreachable(),
        }
        if let Some(back) = block.exit.edges().iter().find(|edge| self.started.contains_idx(edge.to)) {
            self.builder.block().hint_loop(match body[back.to].heat {
                Heat::Unknown if self.unit.plan.options.level < Level::O2 => &[],
                Heat::Unknown | Heat::Hot | Heat::HotWithAvx2 => &[ALIGNED],
                Heat::HotWithoutVectors => &[ALIGNED, LoopHint::NoVectorize, LoopHint::NoUnroll],
                Heat::HotAndUnrolled => &[LoopHint::Unroll],
                Heat::Remainder | Heat::Cold => &[LoopHint::NoVectorize, LoopHint::NoUnroll],
            });
        }
    }

    pub fn name(&self, value: mir::Value) -> &'m str {
        self.body.names.get(&value).map_or("", |name| name)
    }

    pub fn define(&mut self, id: mir::Value, value: Value<'m>) {
        if !self.body.names.is_empty() {
            value.named(self.name(id));
        }
        self.values.insert(id, value);
    }

    /// What stands in no block is translated when it is first used.
    pub fn value(&mut self, id: mir::Value) -> Value<'m> {
        if let Some(&value) = self.values.get(id) {
            return value;
        }
        let value = match (&self.body[id].op, self.body.type_of(id)) {
            (Op::Constant(_), Scalar::Address) => self.unit.module.const_zero(self.unit.module.ptr_type()),
            (Op::Constant(_), Scalar::Number(number)) => {
                self.unit.number(self.body.as_constant(id).expect("it is a constant"), number)
            }
            (&Op::Slot(ty, count), _) => self.slot(ty, count, self.name(id)),
            (Op::Symbol(symbol), _) => self.unit.symbol(symbol),
            (op, _) => unreachable!("{op:?} is used before it is defined"),
        };
        self.values.insert(id, value);
        value
    }

    pub fn slot(&self, ty: Type, count: u32, name: &str) -> Value<'m> {
        let one = self.unit.memory_type(ty);
        let all = if count == 1 { one } else { self.unit.module.array_type(one, count.into()) };
        self.builder.alloca(all, self.unit.alignment(ty), name)
    }
}
