//! Makes a loop's checks once, in a guard before it. If that fails, a copy with every check finds the fault, if any.
//!
//! ```text
//! for (int i = lo; i < hi; i++)     if (0 <= lo + 1 && hi < len(a))
//!     a[i + 1] = 0                      the fast path: the loop, with no check on a[i + 1]
//!                                   else
//!                                       the slow path: the loop as it was
//! ```

mod accumulators;
mod bounds;
mod guard;
mod induction;
mod nest;
mod pattern;
mod results;
pub mod shape;
mod short_circuits;
mod speculation;

use accumulators::Accumulators;
use guard::{Guard, Proof, Vectors};
use pattern::Pattern;
use rustc_hash::{FxHashMap, FxHashSet};
use shape::Shape;

use super::copy::Copies;
use super::{DEEPEST_NEST, Knowledge, kernels, ranges, runs_once, zeroing};
use crate::mir::{BlockId, Body, Cfg, Edge, Exit, Heat, Instance, Loop, Op, Purity, Signature, Value};
use crate::typed::{Runtime, Types};

/// LLVM's time is worse than linear in the size of a loop, and in the number of loops in a function.
const MOST_INSTRUCTIONS: usize = 400;
const MOST_LOOPS: usize = 24;
/// A loop that runs once, for fewer passes than this, is over sooner than a second copy could be compiled.
const WORTH_COMPILING: i128 = 1 << 16;
/// With no room for this many passes, a loop gains less by AVX2 than the call of its kernel costs.
const WORTH_A_KERNEL: i128 = 16;

/// Which loops are to get guards, in the order of the rounds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loops {
    /// Those with only brief loops inside.
    Nests,
    /// Those that add to totals in memory.
    WithAccumulators,
    Innermost,
}

/// If it changes anything, there are new slots to promote, and it gives the elements that guards have announced.
pub fn run(
    function: Instance,
    body: &mut Body,
    signature: &Signature,
    which: Loops,
    knowledge: &Knowledge,
) -> Option<FxHashSet<Value>> {
    if !(1..=DEEPEST_NEST).contains(&body.loop_depth()) {
        return None;
    }
    let cfg = Cfg::of(body);
    let all = cfg.loops(body);
    let loops: Vec<_> = all.iter().filter(|it| is_suitable(body, &cfg, it, which)).collect();
    if loops.is_empty() {
        return None;
    }
    // The loops are apart, so each can be read from the function as it was.
    let (original, analysis) = (body.clone(), ranges::analyze(body, signature));
    let runs_once = runs_once(function, knowledge.source);
    let mut lazy_arrays = FxHashSet::default();
    // Only the last round announces anything, since tidying would take that away.
    if which == Loops::Innermost && !runs_once {
        lazy_arrays = zeroing::candidates(body, &knowledge.source.types);
    }
    let mut round = Round {
        knowledge,
        may_have_kernels: knowledge.detects_avx2 && kernels::parent(function).is_some(),
        lazy_arrays: &lazy_arrays,
        body,
        placed_before: FxHashMap::default(),
        safe: Vec::new(),
        announced: FxHashSet::default(),
        versioned: Vec::new(),
    };
    for natural in loops {
        if round.placed_before.len() >= MOST_LOOPS {
            break;
        }
        let shape = Shape::new(&original, &cfg, natural, &analysis, &knowledge.effects);
        let Some(shape) = (if which == Loops::Nests { shape.with_inner_loops(&all) } else { Some(shape) }) else {
            continue;
        };
        let is_over_soon = runs_once
            && shape.most_passes() < WORTH_COMPILING
            && !all.iter().any(|outer| outer.header != natural.header && outer.contains(natural.header));
        let is_done = round.versioned.iter().any(|(nest, _)| nest.contains(natural.header));
        match which {
            _ if shape.is_short() || is_over_soon || is_done => {}
            Loops::Nests => round.guard_nest(&shape),
            Loops::WithAccumulators => round.keep_accumulators(&shape),
            Loops::Innermost => round.guard_innermost(&shape),
        }
    }
    let Round { placed_before, safe, announced, versioned, .. } = round;
    if placed_before.is_empty() {
        return None;
    }
    body.place_before(placed_before);
    ranges::remove_checks(body, &safe);
    results::join(body, &versioned);
    Some(announced)
}

/// What has been done to the loops of one function.
struct Round<'r, 'a> {
    body: &'r mut Body,
    knowledge: &'r Knowledge<'r>,
    may_have_kernels: bool,
    lazy_arrays: &'r FxHashSet<Value>,
    /// The new blocks, which join the body's order at the end.
    placed_before: FxHashMap<BlockId, Vec<BlockId>>,
    safe: Vec<Value>,
    announced: FxHashSet<Value>,
    /// Each fast path, with its slow one.
    versioned: Vec<(&'a Loop, Copies)>,
}

/// The blocks of a guard, and the header of the copy that it falls back on.
struct Front {
    blocks: Vec<BlockId>,
    slow_header: BlockId,
}

impl<'a> Round<'_, 'a> {
    fn guard_nest(&mut self, shape: &Shape<'a>) {
        let innermost = shape.inner_loops.iter().map(|it| it.natural).filter(|it| it.is_innermost(shape.cfg));
        let mut innermost = innermost.map(|it| shape.of_inner_loop(it, &self.knowledge.effects));
        let wants_kernel = innermost.any(|it| self.wants_kernel(&it, Pattern::of(&it, self.types()).as_ref()));
        let vectors = if wants_kernel { Vectors::Avx2 } else { Vectors::Baseline };
        let (front, proof) = self.write_guard(shape, |guard| guard.write(None, vectors, &FxHashSet::default()));
        let Some(proof) = proof else { return };
        let is_clear = proof.is_clear;
        self.apply(shape, front, proof);
        if is_clear {
            shape.set_heat_in_nest(self.body);
        }
    }

    fn keep_accumulators(&mut self, shape: &Shape<'a>) {
        let knowledge = self.knowledge;
        let (front, accumulators) = self.write_guard(shape, |guard| Accumulators::of(guard, knowledge));
        let Some(accumulators) = accumulators else { return };
        self.add_slow_path(shape, front);
        let (stores, next) = accumulators.rewrite_loop(self.body, shape);
        self.placed_before.entry(next).or_default().insert(0, stores);
    }

    fn guard_innermost(&mut self, shape: &Shape<'a>) {
        let pattern = Pattern::of(shape, self.types());
        let vectors = if self.wants_kernel(shape, pattern.as_ref()) { Vectors::Avx2 } else { Vectors::Baseline };
        let lazy_arrays = self.lazy_arrays;
        let (front, proof) = self.write_guard(shape, |guard| guard.write(pattern.as_ref(), vectors, lazy_arrays));
        if let Some(pattern) = &pattern
            && has_checks_on_data(shape, proof.as_ref().map_or(&[], |proof| &proof.safe))
        {
            let outcome = speculation::write(self.body, shape, pattern, vectors, self.knowledge);
            let blocks = self.body.order.split_off(shape.body.order.len());
            if outcome.is_some() {
                self.body[shape.preheader].exit.edges_mut()[0].to = blocks[0];
                self.placed_before.insert(shape.natural.header, blocks);
                return;
            }
        }
        if let Some(proof) = proof {
            self.apply(shape, front, proof);
        }
    }

    fn types(&self) -> &Types {
        &self.knowledge.source.types
    }

    fn wants_kernel(&self, shape: &Shape, pattern: Option<&Pattern>) -> bool {
        self.may_have_kernels
            && shape.most_passes() >= WORTH_A_KERNEL
            && pattern.is_some_and(|pattern| pattern.computes(shape))
    }

    /// Nothing leads to the guard until the slow path is added.
    fn write_guard<T>(&mut self, shape: &Shape, write: impl FnOnce(Guard) -> T) -> (Front, T) {
        let (first, slow_header) = (self.body.new_block("guard"), self.body.new_block("loop"));
        let result = write(Guard::new(self.body, shape, first, Edge { to: slow_header, ..shape.entry.clone() }));
        (Front { blocks: self.body.order.split_off(shape.body.order.len()), slow_header }, result)
    }

    fn add_slow_path(&mut self, shape: &Shape<'a>, Front { mut blocks, slow_header }: Front) {
        let (natural, mut copies) = (shape.natural, Copies::default());
        self.body[shape.preheader].exit = Exit::Jump(blocks[0].into());
        copies.blocks.insert(natural.header, slow_header);
        blocks.extend(copies.copy(shape.body, &natural.blocks, self.body, |site| site));
        for header in shape.inner_loops.iter().map(|it| it.natural.header).chain([natural.header]) {
            self.body[copies.blocks[&header]].heat = Heat::Cold;
        }
        self.placed_before.entry(natural.header).or_default().extend(blocks);
        self.versioned.push((natural, copies));
    }

    fn apply(&mut self, shape: &Shape<'a>, front: Front, proof: Proof) {
        self.add_slow_path(shape, front);
        self.body[shape.natural.header].heat = proof.heat;
        for (load, loaded) in proof.loads {
            self.body.make_alias(load, loaded);
        }
        short_circuits::move_up(self.body, &proof.moves);
        self.announced.extend(proof.announced);
        self.safe.extend(proof.safe);
    }
}

/// Whether the checks that a guard leaves include one for overflow, or on a conversion.
fn has_checks_on_data(shape: &Shape, safe: &[Value]) -> bool {
    shape.code().filter(|value| !shape.is_invariant(*value) && !safe.contains(value)).any(|value| {
        match shape.body[value].op {
            Op::Check(ref check) => check.failure == Runtime::FailConversion,
            ref op => op.purity() == Purity::MayFault,
        }
    })
}

/// Whether it is a small loop with one way in, that no guard has dealt with.
fn is_suitable(body: &Body, cfg: &Cfg, natural: &Loop, which: Loops) -> bool {
    let is_store = |value: Value| matches!(body[value].op, Op::Store { .. });
    let is_of_kind = match which {
        Loops::Nests => !natural.is_innermost(cfg),
        Loops::WithAccumulators => natural.is_innermost(cfg) && natural.code(body).any(is_store),
        Loops::Innermost => natural.is_innermost(cfg),
    };
    is_of_kind
        && natural.preheader(body, cfg).is_some()
        && natural.size(body) <= MOST_INSTRUCTIONS
        && body[natural.header].heat == Heat::Unknown
}
