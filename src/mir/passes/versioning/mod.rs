//! Makes a loop's checks once, in a guard before it. If that fails, a copy with every check finds the fault, if any.
//!
//! ```text
//! for (int i = lo; i < hi; i++)     if (0 <= lo + 1 && hi < len(a))
//!     a[i + 1] = 0                      the fast path: the loop, with no check on a[i + 1]
//!                                   else
//!                                       the slow path: the loop as it was
//! ```

mod bounds;
mod guard;
mod induction;
mod nest;
mod pattern;
pub mod shape;
mod speculation;

use guard::{Guard, Vectors};
use la_arena::ArenaMap;
use pattern::Pattern;
use rustc_hash::{FxHashMap, FxHashSet};
use shape::Shape;

use super::copy::Copies;
use super::{DEEPEST_NEST, Knowledge, kernels, ranges, runs_once, zeroing};
use crate::mir::{
    Access, BlockId, Body, Cfg, Exit, Heat, Instance, Instruction, Loop, Op, Purity, Signature, Site, Value,
};
use crate::typed::Runtime;

/// LLVM's time is worse than linear in the size of a loop, and in the number of loops in a function.
const MOST_INSTRUCTIONS: usize = 400;
const MOST_LOOPS: usize = 24;
/// A loop that runs once, for fewer passes than this, is over sooner than a second copy could be compiled.
const WORTH_COMPILING: i128 = 1 << 16;
/// With no room for this many passes, a loop gains less by AVX2 than the call of its kernel costs.
const WORTH_A_KERNEL: i128 = 16;

/// Which loops are to get guards.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loops {
    /// Those with only brief loops inside.
    Nests,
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
    let (mut placed_before, mut safe, mut versioned) = (FxHashMap::default(), Vec::new(), Vec::new());
    let (types, runs_once) = (&knowledge.source.types, runs_once(function, knowledge.source));
    let (mut announced, mut lazy_arrays) = (FxHashSet::default(), FxHashSet::default());
    if which == Loops::Innermost && !runs_once {
        lazy_arrays = zeroing::candidates(body, types);
    }
    let shape_of = |natural| Shape::new(&original, &cfg, natural, &analysis, &knowledge.effects);
    let may_have_kernels = knowledge.detects_avx2 && kernels::parent(function).is_some();
    for natural in loops {
        if placed_before.len() == MOST_LOOPS {
            break;
        }
        if versioned.last().is_some_and(|(nest, _): &(&Loop, _)| nest.contains(natural.header)) {
            continue;
        }
        let shape = match which {
            Loops::Nests => shape_of(natural).with_inner_loops(&all),
            Loops::Innermost => Some(shape_of(natural)),
        };
        let Some(shape) = shape else { continue };
        let is_brief = runs_once
            && shape.most_passes() < WORTH_COMPILING
            && !all.iter().any(|outer| outer.header != natural.header && outer.contains(natural.header));
        if shape.is_short() || is_brief {
            continue;
        }
        let pattern = if which == Loops::Innermost { Pattern::of(&shape, types) } else { None };
        let suits_avx2 = |shape: &Shape| {
            shape.most_passes() >= WORTH_A_KERNEL && Pattern::of(shape, types).is_some_and(|it| it.computes(shape))
        };
        let mut innermost = all.iter().filter(|it| natural.contains(it.header) && it.is_innermost(&cfg));
        let wants_kernel = may_have_kernels && innermost.any(|it| suits_avx2(&shape_of(it)));
        let vectors = if wants_kernel { Vectors::Avx2 } else { Vectors::Baseline };
        let (first, slow_header) = (body.new_block("guard"), body.new_block("loop"));
        let proof = Guard::write(body, &shape, first, slow_header, vectors, &lazy_arrays);
        let mut blocks = body.order.split_off(original.order.len());
        if let Some(pattern) = &pattern
            && has_checks_on_data(&shape, proof.as_ref().map_or(&[], |proof| &proof.safe))
        {
            let outcome = speculation::write(body, &shape, pattern, vectors, knowledge);
            let blocks = body.order.split_off(original.order.len());
            if outcome.is_some() {
                body[shape.preheader].exit.edges_mut()[0].to = blocks[0];
                placed_before.insert(natural.header, blocks);
                continue;
            }
        }
        let Some(proof) = proof else { continue };

        let mut copies = Copies::default();
        copies.blocks.insert(natural.header, slow_header);
        blocks.extend(copies.copy(&original, &natural.blocks, body, |site| site));
        body[shape.preheader].exit = Exit::Jump(first.into());
        (body[natural.header].heat, body[slow_header].heat) = (proof.heat, Heat::Cold);
        for inner in &shape.inner_loops {
            body[copies.blocks[&inner.natural.header]].heat = Heat::Cold;
        }
        if proof.is_clear {
            shape.set_heat_in_nest(body);
        }
        for (load, loaded) in proof.loads {
            body.make_alias(load, loaded);
        }
        announced.extend(proof.announced);
        safe.extend(proof.safe);
        placed_before.insert(natural.header, blocks);
        versioned.push((natural, copies));
    }
    if placed_before.is_empty() {
        return None;
    }
    body.place_before(placed_before);
    ranges::remove_checks(body, &safe);
    join_results(body, &versioned);
    Some(announced)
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
    natural.is_innermost(cfg) == (which == Loops::Innermost)
        && natural.preheader(body, cfg).is_some()
        && natural.size(body) <= MOST_INSTRUCTIONS
        && body[natural.header].heat == Heat::Unknown
}

/// A value that is used after its loop now comes from either path. Both store it in a slot, and each use loads it.
fn join_results(body: &mut Body, versioned: &[(&Loop, Copies)]) {
    let mut homes = ArenaMap::<Value, _>::default();
    for version @ (_, copies) in versioned {
        homes.extend(copies.values.keys().map(|&value| (value, version)));
    }
    let mut slots = ArenaMap::<Value, Value>::default();
    for block in body.order.clone() {
        let mut code = Vec::new();
        let mut reload = |body: &mut Body, code: &mut Vec<Value>, value: Value, site: Site| {
            let Some((_, copies)) = homes.get(value).filter(|(home, _)| !home.contains(block)) else { return value };
            let (ty, slot) = (body.type_of(value), *slots.entry(value).or_insert_with(|| body.new_slot_for(value)));
            slots.insert(copies.values[&value], slot);
            let load = body.instructions.alloc(Instruction { op: Op::Load(slot, Access::Untyped), ty: Some(ty), site });
            code.push(load);
            load
        };
        for value in std::mem::take(&mut body[block].code) {
            let Instruction { mut op, site, .. } = body[value].clone();
            op.map_operands(|operand| reload(body, &mut code, operand, site));
            body[value].op = op;
            code.push(value);
        }
        let (mut exit, site) = (body[block].exit.clone(), body[block].exit_site);
        exit.map_operands(|operand| reload(body, &mut code, operand, site));
        (body[block].code, body[block].exit) = (code, exit);
    }
    for block in body.order.clone() {
        store_results(body, block, &slots);
    }
}

fn store_results(body: &mut Body, block: BlockId, slots: &ArenaMap<Value, Value>) {
    let site = body[block].exit_site;
    for value in [&body[block].phis[..], &body[block].code].concat() {
        if let Some(&address) = slots.get(value) {
            let op = Op::Store { address, value, access: Access::Untyped };
            let store = body.instructions.alloc(Instruction { op, ty: None, site });
            body[block].code.push(store);
        }
    }
}
