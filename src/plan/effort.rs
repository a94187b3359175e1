//! Keeping LLVM's time in proportion to the size of the program.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::mir::{BlockId, Body, Cfg, Instance, Op, Program, Purity};
use crate::options::Level;

/// LLVM's optimiser takes far more than linear time on one long function, so past this size it gets fewer passes.
const MOST_FULLY_OPTIMIZED: usize = 1_500;
/// Past these weights it gets only linear ones. All that is hoisted from a long loop is alive throughout it, which
/// is quadratic for the register allocator.
const HEAVIEST_FUNCTION: usize = 6_000;
const HEAVIEST_LOOP: usize = 2_400;
/// The code generator is not linear either. With no loop in it, such a function has little to gain anyway.
const MOST_WITHOUT_LOOP: usize = 5_000;
const MOST_WITH_LOOP: usize = 30_000;
const DEEPEST_LOOPS: usize = 32;

/// A call costs nothing beside this much code, and inlining it up a chain of callers would be quadratic.
const MOST_INLINED: usize = 600;
const MOST_CALLS_INLINED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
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

/// The functions that get less than full effort.
pub fn assess(program: &Program, bottom_up: &[Instance]) -> FxHashMap<Instance, Effort> {
    let mut efforts = FxHashMap::default();
    // The size of each function that may be inlined, with all that it may inline, and how many calls deep that goes.
    let mut inlinable = FxHashMap::<Instance, (usize, usize)>::default();
    for &function in bottom_up {
        let Some(body) = &program[function].body else { continue };
        let (own, loops) = (body.size(), body.loop_depth());
        let (mut size, mut height) = (own, 1);
        for value in body.code() {
            if let Op::Call(call) = &body[value].op
                && let Some(&(callee_size, callee_height)) = inlinable.get(&call.callee)
            {
                (size, height) = (size + callee_size, height.max(callee_height + 1));
            }
        }
        if own > (if loops == 0 { MOST_WITHOUT_LOOP } else { MOST_WITH_LOOP }) || loops > DEEPEST_LOOPS {
            efforts.insert(function, Effort::Unoptimized);
        } else if is_too_heavy(body) {
            efforts.insert(function, Effort::Minimal);
        } else if own > MOST_FULLY_OPTIMIZED {
            efforts.insert(function, Effort::Light);
        } else if size > MOST_INLINED || height > MOST_CALLS_INLINED {
            efforts.insert(function, Effort::NotInlined);
        } else {
            inlinable.insert(function, (size, height));
        }
    }
    efforts
}

fn is_too_heavy(body: &Body) -> bool {
    let total: usize = body.order.iter().map(|&block| weight(body, block)).sum();
    total > HEAVIEST_FUNCTION || (total > HEAVIEST_LOOP && heaviest_loop(body) > HEAVIEST_LOOP)
}

/// A block counts only for the innermost loop that it is in.
fn heaviest_loop(body: &Body) -> usize {
    let mut loops = Cfg::of(body).loops(body);
    loops.sort_by_key(|it| it.blocks.len());
    let (mut counted, mut heaviest) = (FxHashSet::default(), 0);
    for natural in loops {
        let own = natural.blocks.into_iter().filter(|&block| counted.insert(block));
        heaviest = heaviest.max(own.map(|block| weight(body, block)).sum());
    }
    heaviest
}

/// A block's size as LLVM sees it: each check is two more blocks, and what an edge brings to a phi may be a copy.
fn weight(body: &Body, block: BlockId) -> usize {
    let (code, edges) = (&body[block].code, body[block].exit.edges());
    let checks = code.iter().filter(|&&value| body[value].op.purity() == Purity::MayFault).count();
    let arguments: usize = edges.iter().map(|edge| edge.arguments.len()).sum();
    code.len() + 1 + 2 * checks + arguments / 4
}
