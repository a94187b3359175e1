//! Keeping LLVM's time in proportion to the size of the program.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use crate::mir::{BlockId, Body, Cfg, Instance, Op, Purity, Value};
use crate::options::Level;
use crate::parallel;

/// LLVM's optimiser takes far more than linear time on one long function, so past this size it gets fewer passes.
const MOST_FULLY_OPTIMIZED: usize = 1_500;
/// Past these weights it gets only linear ones. All that is hoisted from a long loop is alive throughout it, which
/// is quadratic for the register allocator.
const HEAVY_FUNCTION: usize = 6_000;
const HEAVY_LOOP: usize = 2_400;
/// The code generator is not linear either. With no loop in it, such a function has little to gain anyway.
const MOST_WITHOUT_LOOP: usize = 5_000;
const MOST_WITH_LOOP: usize = 30_000;
const HEAVIEST_OPTIMIZED_LOOP: usize = 10_000;
/// LLVM studies each loop in the light of those before it and around it, in cubic time.
const MOST_LOOPS: usize = 120;
const DEEPEST_LOOPS: usize = 32;
/// Each argument on the stack is studied in the light of all the others.
const MOST_ARGUMENTS: usize = 1_000;

/// A call costs nothing beside this much code, and inlining it up a chain of callers would be quadratic.
const MOST_INLINED: usize = 600;
const MOST_CALLS_INLINED: usize = 8;
/// Code that survives errors tests the stack for frames of an ordinary size, which inlining must not outgrow.
const MOST_SLOT_BYTES_INLINED: u64 = 2 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effort {
    Full,
    NotInlined,
    Light,
    Minimal,
    Unoptimized,
}

impl Effort {
    /// The level for a function that needs a unit to itself.
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Full | Self::NotInlined => None,
            Self::Light | Self::Minimal => Some(Level::O1),
            Self::Unoptimized => Some(Level::O0),
        }
    }
}

/// What a function brings into a caller that inlines it, with all that it may inline itself.
#[derive(Clone, Copy)]
struct Footprint {
    size: usize,
    slot_bytes: u64,
    /// How many calls deep that goes.
    height: usize,
}

/// The functions that get less than full effort.
pub fn assess(plan: &Plan, bottom_up: &[Instance]) -> FxHashMap<Instance, Effort> {
    let (mut efforts, mut inlinable) = (FxHashMap::default(), FxHashMap::<Instance, Footprint>::default());
    let measure = |&function: &Instance| {
        let body = plan.mir[function].body.as_ref()?;
        let own = Footprint { size: body.size(), slot_bytes: body.slot_bytes(&plan.program.types), height: 1 };
        Some((function, own, effort_if_long(body), Vec::from_iter(body.callees())))
    };
    for (function, mut all, effort, callees) in parallel::map(bottom_up, measure).into_iter().flatten() {
        for callee in callees.iter().filter_map(|callee| inlinable.get(callee)) {
            all.size += callee.size;
            all.slot_bytes += callee.slot_bytes;
            all.height = all.height.max(callee.height + 1);
        }
        let has_big_frame = plan.options.product.recovers() && all.slot_bytes > MOST_SLOT_BYTES_INLINED;
        if let Some(effort) = effort {
            efforts.insert(function, effort);
        } else if all.size > MOST_INLINED || all.height > MOST_CALLS_INLINED || has_big_frame {
            efforts.insert(function, Effort::NotInlined);
        } else {
            inlinable.insert(function, all);
        }
    }
    efforts
}

fn effort_if_long(body: &Body) -> Option<Effort> {
    let (size, depth) = (body.size(), body.loop_depth());
    if size > (if depth == 0 { MOST_WITHOUT_LOOP } else { MOST_WITH_LOOP }) || depth > DEEPEST_LOOPS {
        return Some(Effort::Unoptimized);
    }
    let has_long_call =
        |value: Value| matches!(&body[value].op, Op::Call(call) if call.arguments.len() > MOST_ARGUMENTS);
    if body.parameters.len() > MOST_ARGUMENTS || body.code().any(has_long_call) {
        return Some(Effort::Unoptimized);
    }
    let total: usize = body.order.iter().map(|&block| weight(body, block)).sum();
    let loops = if total > HEAVY_LOOP { loop_weights(body) } else { Vec::new() };
    let in_one_loop = loops.iter().copied().max().unwrap_or(0);
    if in_one_loop > HEAVIEST_OPTIMIZED_LOOP || loops.len() > MOST_LOOPS {
        Some(Effort::Unoptimized)
    } else if in_one_loop > HEAVY_LOOP || total > HEAVY_FUNCTION {
        Some(Effort::Minimal)
    } else {
        (size > MOST_FULLY_OPTIMIZED).then_some(Effort::Light)
    }
}

/// A block counts only for the innermost loop that it is in.
fn loop_weights(body: &Body) -> Vec<usize> {
    let mut loops = Cfg::of(body).loops(body);
    loops.sort_by_key(|it| it.blocks.len());
    let (mut counted, mut weights) = (FxHashSet::default(), Vec::new());
    for natural in loops {
        let own = natural.blocks.into_iter().filter(|&block| counted.insert(block));
        weights.push(own.map(|block| weight(body, block)).sum());
    }
    weights
}

/// A block's size as LLVM sees it: each check is two more blocks, and what an edge brings to a phi may be a copy.
fn weight(body: &Body, block: BlockId) -> usize {
    let (code, edges) = (&body[block].code, body[block].exit.edges());
    let checks = code.iter().filter(|&&value| body[value].op.purity() == Purity::MayFault).count();
    let arguments: usize = edges.iter().map(|edge| edge.arguments.len()).sum();
    code.len() + 1 + 2 * checks + arguments / 4
}
