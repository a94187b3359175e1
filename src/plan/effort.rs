//! Keeping LLVM's time in proportion to the size of the program.

use rustc_hash::FxHashMap;

use crate::mir::{Instance, Op, Program};
use crate::options::Level;

/// LLVM's optimiser takes far more than linear time on one long function, so past this size it gets few passes.
const MOST_FULLY_OPTIMIZED: usize = 1_500;
/// So does its code generator. With no loop in it, such a function has little to gain anyway.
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
    Unoptimized,
}

impl Effort {
    /// The level for a function that needs a unit to itself.
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Full | Self::NotInlined => None,
            Self::Light => Some(Level::O1),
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
