//! Makes a load only once, for as long as nothing may write there.
//!
//! ```text
//! loop(%i):   %0 = load %v as length              loop(%i):   %0 = load %v as length
//!             branch %i < %0, body, end                       branch %i < %0, body, end
//! body:       %1 = load %v as length              body:       check 0 <= %i < %0
//!             check 0 <= %i < %1
//! ```
//!
//! `ranges` then sees that the two are the same, and checks on the two become one.

use la_arena::ArenaMap;

use super::DEEPEST_NEST;
use super::effects::{Effects, Region};
use super::scoped::ScopedMap;
use crate::mir::{Access, BlockId, Body, Cfg, Op, Scalar, Value};

/// With more writes than this between two loads, one of them is taken to reach what they read.
const MOST_WRITES: usize = 100;

/// Every write, in the body's order.
#[derive(Default)]
struct Writes {
    regions: Vec<Region>,
    /// How many come before each load.
    before: ArenaMap<Value, usize>,
    /// For each loop, the position of its header, and how many come before its end.
    loops: Vec<(usize, usize)>,
}

/// Tells whether it has changed anything.
pub fn run(body: &mut Body, effects: &Effects) -> bool {
    let loads = body.code().filter(|&value| as_load(body, value).is_some());
    if loads.count() < 2 || !(1..=DEEPEST_NEST).contains(&body.loop_depth()) {
        return false;
    }
    let cfg = Cfg::of(body);
    let (writes, mut latest, mut repeated) = (Writes::of(body, &cfg, effects), ScopedMap::new(), Vec::new());
    for &block in &cfg.preorder {
        latest.enter(&cfg, block);
        for &value in &body[block].code {
            let Some(key @ (address, access, ty)) = as_load(body, value) else { continue };
            let read = effects.region(body, address, access, ty);
            let is_intact = |earlier: &_| {
                let between = writes.between(&cfg, *earlier, (value, block));
                between.len() <= MOST_WRITES && !between.iter().any(|written| written.may_overlap(read))
            };
            match latest.get(&key).filter(is_intact) {
                Some((earlier, _)) => repeated.push((value, earlier)),
                None => latest.insert(key, (value, block)),
            }
        }
    }
    for &(load, earlier) in &repeated {
        body.make_alias(load, earlier);
    }
    !repeated.is_empty()
}

fn as_load(body: &Body, value: Value) -> Option<(Value, Access, Scalar)> {
    let Op::Load(address, access) = body[value].op else { return None };
    (!matches!(access, Access::Untyped | Access::Volatile | Access::Unaligned)).then_some((
        address,
        access,
        body.type_of(value),
    ))
}

impl Writes {
    fn of(body: &Body, cfg: &Cfg, effects: &Effects) -> Self {
        let (mut writes, mut ends) = (Self::default(), ArenaMap::default());
        for &block in &body.order {
            for &value in &body[block].code {
                writes.before.insert(value, writes.regions.len());
                writes.regions.extend(effects.written_by(body, value));
            }
            ends.insert(block, writes.regions.len());
        }
        for natural in cfg.loops(body) {
            writes.loops.push((cfg.position(natural.header), ends[natural.blocks[natural.blocks.len() - 1]]));
        }
        writes
    }

    /// At least those on the paths from one load to another that it dominates. A path may go round any loop that
    /// starts between the two.
    fn between(&self, cfg: &Cfg, first: (Value, BlockId), second: (Value, BlockId)) -> &[Region] {
        let loops_up_to = |block| self.loops.partition_point(|&(header, _)| header <= cfg.position(block));
        let loops = &self.loops[loops_up_to(first.1)..loops_up_to(second.1)];
        let end = loops.iter().fold(self.before[second.0], |end, &(_, of_loop)| end.max(of_loop));
        &self.regions[self.before[first.0]..end]
    }
}
