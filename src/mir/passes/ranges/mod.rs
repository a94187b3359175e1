//! Finds the least and greatest value of each integer, and removes the checks that then cannot fail.
//!
//! ```text
//! loop(%i):   branch %i < %a.length, body, end      loop(%i):   branch %i < %a.length, body, end
//! body:       check 0 <= %i < %a.length             body:       %0 = exact %i + 1
//!             %0 = checked %i + 1                               jump loop(%0)
//!             jump loop(%0)
//! ```
//!
//! A loop's phi is first taken to keep the range that it starts with. If a jump back brings more, that end of the
//! range is widened to the end of the type, and the walk is made again. A last walk narrows it to what was brought.

mod facts;
mod interval;

use facts::Facts;
pub use interval::Range;
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mir::{BlockId, Body, Cfg, Edge, Exit, Op, Overflow, Purity, Signature, Value};
use crate::operator::Arithmetic;

/// After so many walks, the loops' phis are taken to be anything.
const MOST_WIDENINGS: usize = 4;

#[derive(Default)]
pub struct Analysis {
    /// What each integer can be where it is computed.
    ranges: ArenaMap<Value, Range>,
    /// The checks that pass, and the signed arithmetic that does not overflow.
    safe: Vec<Value>,
    /// The branches that always go the same way.
    decided: Vec<(BlockId, bool)>,
    given: Given,
    has_long_loop: bool,
}

/// What each integer can be where it is stored, passed or returned.
pub type Given = FxHashMap<Value, Range>;

pub struct Findings {
    pub given: Given,
    /// Without one, the checks that are left cost too little to be worth more work.
    pub has_long_loop: bool,
}

pub fn run(body: &mut Body, signature: &Signature) -> Findings {
    let analysis = analyze(body, signature);
    analysis.remove_checks(body);
    for (value, range) in analysis.ranges.iter() {
        if range.low == range.high && body[value].op.purity() == Purity::Pure && !body[value].op.is_floating() {
            body[value].op = Op::Convert(body.integer(range.low, body.number_of(value)));
        }
    }
    for (block, outcome) in analysis.decided {
        let outcome = body.bool(outcome);
        if let Exit::Branch(test, _) = &mut body[block].exit {
            *test = outcome;
        }
    }
    Findings { given: analysis.given, has_long_loop: analysis.has_long_loop }
}

pub fn analyze(body: &Body, signature: &Signature) -> Analysis {
    let cfg = Cfg::of(body);
    // What the jumps back are taken to bring to each phi.
    let mut assumed = ArenaMap::<Value, Range>::default();
    for round in 0.. {
        let (analysis, brought) = walk(body, signature, &cfg, &assumed);
        if brought.values().next().is_none() {
            return analysis;
        }
        let mut is_stable = true;
        for (phi, &range) in brought.iter() {
            let (used, all) = (analysis.ranges[phi], Range::of_type(body.number_of(phi)));
            is_stable &= range.is_within(used.low, used.high);
            assumed.insert(phi, if round < MOST_WIDENINGS { used.widened(range, all) } else { all });
        }
        if is_stable {
            assumed = brought;
            break;
        }
    }
    walk(body, signature, &cfg, &assumed).0
}

/// Takes a loop's phi to be anything, unless it only ever takes a checked step one way.
pub fn analyze_in_one_walk(body: &Body, signature: &Signature) -> Analysis {
    let (cfg, mut assumed) = (Cfg::of(body), ArenaMap::<Value, Range>::default());
    for &block in &body.order {
        for edge in body[block].exit.edges().iter().filter(|edge| cfg.is_back_edge(block, edge.to)) {
            for (&phi, &next) in body[edge.to].phis.iter().zip(&edge.arguments) {
                let Some(all) = body.integer_type(phi).map(Range::of_type) else { continue };
                let is_step = |from, step| from == phi && body.as_integer(step) > Some(0);
                let range = match body[next].op {
                    Op::Arithmetic(op, Overflow::Checked, from, step) if is_step(from, step) => match op {
                        Arithmetic::Add => Range::exactly(all.high),
                        Arithmetic::Subtract => Range::exactly(all.low),
                        _ => all,
                    },
                    _ => all,
                };
                assumed.entry(phi).and_modify(|known| *known = known.union(range)).or_insert(range);
            }
        }
    }
    walk(body, signature, &cfg, &assumed).0
}

/// Also gives what the jumps back bring to each phi. The analysis is true if the phis' ranges include that.
fn walk(
    body: &Body,
    signature: &Signature,
    cfg: &Cfg,
    assumed: &ArenaMap<Value, Range>,
) -> (Analysis, ArenaMap<Value, Range>) {
    let (mut facts, mut analysis) = (Facts::new(body, signature), Analysis::default());
    let (mut incoming, mut brought_back) = (assumed.clone(), ArenaMap::default());
    for &block in &cfg.preorder {
        facts.enter(cfg, block);
        for &phi in &body[block].phis {
            if let Some(&range) = incoming.get(phi) {
                facts.ranges.insert(phi, range);
            }
        }
        if let Some((test, outcome)) = cfg.entry_condition(body, block) {
            facts.assume(test, outcome);
        }
        for &value in &body[block].code {
            if facts.run(value) {
                analysis.safe.push(value);
            }
            if let op @ (Op::Store { .. } | Op::Call(_)) = &body[value].op {
                op.for_each_operand(|operand| give(body, &facts, operand, &mut analysis.given));
            }
        }
        if let Exit::Return(Some(result)) = body[block].exit {
            give(body, &facts, result, &mut analysis.given);
        }
        let test = if let Exit::Branch(test, _) = body[block].exit { Some(test) } else { None };
        analysis.has_long_loop |= cfg.is_header(block) && !is_short_loop(body, &facts, block);
        analysis.decided.extend(test.and_then(|test| facts.decide(test)).map(|outcome| (block, outcome)));
        for (index, edge) in body[block].exit.edges().iter().enumerate() {
            let phis = if cfg.is_back_edge(block, edge.to) { &mut brought_back } else { &mut incoming };
            match test {
                _ if edge.arguments.is_empty() => {}
                Some(test) => facts.supposing(test, index == 0, |facts| bring(body, facts, edge, phis)),
                None => bring(body, &facts, edge, phis),
            }
        }
    }
    analysis.ranges = facts.ranges;
    (analysis, brought_back)
}

/// Whether a header tests a counter that has room for only a few passes.
fn is_short_loop(body: &Body, facts: &Facts, header: BlockId) -> bool {
    let Exit::Branch(test, _) = body[header].exit else { return false };
    let Op::Compare(_, counter, _) = body[test].op else { return false };
    body[header].phis.contains(&counter) && body.integer_type(counter).is_some() && facts.range(counter).is_short()
}

fn give(body: &Body, facts: &Facts, value: Value, given: &mut Given) {
    if body.integer_type(value).is_some() {
        let range = facts.range(value);
        given.entry(value).and_modify(|known| *known = known.union(range)).or_insert(range);
    }
}

fn bring(body: &Body, facts: &Facts, edge: &Edge, phis: &mut ArenaMap<Value, Range>) {
    for (&phi, &argument) in body[edge.to].phis.iter().zip(&edge.arguments) {
        if body.integer_type(phi).is_some() {
            let range = facts.range(argument);
            phis.entry(phi).and_modify(|known| *known = known.union(range)).or_insert(range);
        }
    }
}

impl Analysis {
    pub fn range(&self, body: &Body, integer: Value) -> Range {
        let known = body.as_integer(integer).map(Range::exactly).or(self.ranges.get(integer).copied());
        known.unwrap_or_else(|| Range::of_type(body.number_of(integer)))
    }

    pub fn remove_checks(&self, body: &mut Body) {
        let mut unused = remove_checks(body, &self.safe);
        if !unused.is_empty() {
            body.for_each_use(|value| _ = unused.remove(&value));
            for &block in &body.order {
                body.blocks[block].code.retain(|value| !unused.contains(value));
            }
        }
    }
}

/// Removes checks, and marks arithmetic as never overflowing. Gives the comparisons that were checked.
pub fn remove_checks(body: &mut Body, safe: &[Value]) -> FxHashSet<Value> {
    let (mut checks, mut comparisons) = (FxHashSet::default(), FxHashSet::default());
    for &value in safe {
        match body[value].op {
            Op::Arithmetic(_, ref mut overflow, ..) => *overflow = Overflow::Impossible,
            Op::Check(ref check) => {
                let holds = check.holds;
                checks.insert(value);
                comparisons.extend(matches!(body[holds].op, Op::Compare(..) | Op::InBounds(..)).then_some(holds));
            }
            _ => unreachable!("nothing else can fail"),
        }
    }
    for &block in &body.order {
        body.blocks[block].code.retain(|value| !checks.contains(value));
    }
    comparisons
}
