//! Writes out a loop of a few passes, so that the loop around it is innermost, or its function can be inlined.
//!
//! ```text
//! for (int d = -1; d <= 1; d++)        sum += a[i + -1]
//!     sum += a[i + d]                  sum += a[i + 0]
//!                                      sum += a[i + 1]
//! ```

use rustc_hash::FxHashMap;

use super::copy::Copies;
use super::counting::CountingLoop;
use super::{DEEPEST_NEST, simplify};
use crate::mir::{BlockId, Body, Cfg, Exit, Loop};

const MOST_PASSES: usize = 8;
/// The most instructions that one loop may become.
const MOST_INSTRUCTIONS: usize = 320;
/// A function this small may be inlined once it has no loop.
const SMALL_FUNCTION: usize = 40;
/// A function grows no further than this, as it would be optimised less.
const LARGE_FUNCTION: usize = 1000;

/// Unrolls innermost loops, and tells whether there were any.
pub fn run(body: &mut Body) -> bool {
    let (depth, mut size) = (body.loop_depth(), body.size());
    let is_small = size <= SMALL_FUNCTION;
    if !(if is_small { 1 } else { 2 }..=DEEPEST_NEST).contains(&depth) || size > LARGE_FUNCTION {
        return false;
    }
    let cfg = Cfg::of(body);
    let (loops, mut original, mut placed_before) = (cfg.loops(body), None, FxHashMap::default());
    for (index, natural) in loops.iter().enumerate().filter(|(_, it)| it.is_innermost(&cfg)) {
        let Some(preheader) = natural.preheader(body, &cfg) else { continue };
        let Some(passes) = count_passes(body, &cfg, natural) else { continue };
        let (growth, is_nested) =
            (passes * natural.size(body), loops[..index].iter().any(|it| it.contains(natural.header)));
        if (is_nested || is_small) && growth <= MOST_INSTRUCTIONS && size + growth <= LARGE_FUNCTION {
            size += growth;
            let original = original.get_or_insert_with(|| body.clone());
            placed_before.insert(natural.header, unroll(body, original, natural, preheader, passes));
        }
    }
    body.place_before(placed_before);
    simplify::remove_unreachable_blocks(body);
    original.is_some()
}

fn count_passes(body: &Body, cfg: &Cfg, natural: &Loop) -> Option<usize> {
    let CountingLoop { counter, first, op, limit, step, .. } = CountingLoop::of(body, cfg, natural)?;
    let (first, limit) = (body.as_integer(first)?, body.as_integer(limit)?);
    let after = |passes: usize| first + step * passes as i128;
    let passes = (0..=MOST_PASSES).find(|&passes| !op.holds(after(passes), limit))?;
    body.number_of(counter).range().contains(&after(passes)).then_some(passes)
}

/// Gives the new blocks. The header stays for the last test, so that what follows the loop can use its values.
fn unroll(body: &mut Body, original: &Body, natural: &Loop, preheader: BlockId, passes: usize) -> Vec<BlockId> {
    let edges = original[natural.header].exit.edges();
    let inward = usize::from(!natural.contains(edges[0].to));
    let (mut blocks, mut previous) = (Vec::new(), preheader);
    for _ in 0..passes {
        let mut copies = Copies::default();
        blocks.extend(copies.copy(original, &natural.blocks, body, |site| site));
        let header = copies.blocks[&natural.header];
        body[header].exit = Exit::Jump(body[header].exit.edges()[inward].clone());
        body[previous].exit.edges_mut()[0].to = header;
        previous = copies.blocks[&natural.latches[0]];
    }
    body[previous].exit.edges_mut()[0].to = natural.header;
    body[natural.header].exit = Exit::Jump(edges[1 - inward].clone());
    blocks
}
