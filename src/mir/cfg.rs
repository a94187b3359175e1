//! The shape of a control-flow graph: predecessors, dominators and loops.
//!
//! Neither language has `goto`, so every loop has one header, and one sweep in the body's order finds the dominators.

use la_arena::ArenaMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{BlockId, Body, Exit, Value};

pub struct Cfg {
    nodes: ArenaMap<BlockId, Node>,
    /// The blocks in an order in which each is followed at once by all that it dominates.
    pub preorder: Vec<BlockId>,
}

#[derive(Default)]
struct Node {
    /// Its place in the body's order.
    position: usize,
    /// In the body's order, each once.
    predecessors: SmallVec<[BlockId; 2]>,
    dominator: Option<BlockId>,
    /// The part of `preorder` that it dominates.
    dominated: std::ops::Range<usize>,
}

/// A natural loop.
pub struct Loop {
    pub header: BlockId,
    /// The blocks that jump back to the header.
    pub latches: Vec<BlockId>,
    /// In the body's order, so the header is first.
    pub blocks: Vec<BlockId>,
    members: FxHashSet<BlockId>,
}

impl Loop {
    pub fn contains(&self, block: BlockId) -> bool {
        self.members.contains(&block)
    }

    /// The one block outside that leads to the header, if it leads nowhere else.
    pub fn preheader(&self, body: &Body, cfg: &Cfg) -> Option<BlockId> {
        let predecessors = cfg.predecessors(self.header);
        let is_only = predecessors.len() == self.latches.len() + 1;
        (is_only && matches!(body[predecessors[0]].exit, Exit::Jump(_))).then_some(predecessors[0])
    }

    pub fn is_innermost(&self, cfg: &Cfg) -> bool {
        !self.blocks[1..].iter().any(|&block| cfg.is_header(block))
    }

    pub fn size(&self, body: &Body) -> usize {
        self.blocks.iter().map(|&block| body[block].code.len() + 1).sum()
    }

    pub fn code<'a>(&'a self, body: &'a Body) -> impl DoubleEndedIterator<Item = Value> {
        self.blocks.iter().flat_map(|&block| &body[block].code).copied()
    }

    /// The blocks that can leave it.
    pub fn exits<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = BlockId> {
        let leaves = |block: &BlockId| body[*block].exit.edges().iter().any(|edge| !self.contains(edge.to));
        self.blocks.iter().copied().filter(leaves)
    }
}

impl Cfg {
    pub fn of(body: &Body) -> Self {
        let mut nodes = ArenaMap::with_capacity(body.blocks.len());
        for (position, &block) in body.order.iter().enumerate() {
            nodes.insert(block, Node { position, ..Node::default() });
        }
        let mut cfg = Self { nodes, preorder: body.order.clone() };
        for &block in &body.order {
            // Only the edges from earlier blocks are here so far. Taking the latest first keeps each walk short.
            let earlier = cfg.predecessors(block).iter().rev().copied();
            cfg.nodes[block].dominator = earlier.reduce(|first, second| cfg.common_dominator(first, second));
            for edge in body[block].exit.edges() {
                let predecessors = &mut cfg.nodes[edge.to].predecessors;
                if predecessors.last() != Some(&block) {
                    predecessors.push(block);
                }
            }
        }
        cfg.number_dominator_tree(body);
        cfg
    }

    fn common_dominator(&self, mut first: BlockId, mut second: BlockId) -> BlockId {
        while first != second {
            let later = if self.position(first) > self.position(second) { &mut first } else { &mut second };
            *later = self.dominator(*later).expect("the entry dominates every block");
        }
        first
    }

    fn number_dominator_tree(&mut self, body: &Body) {
        let mut sizes = vec![1; body.order.len()];
        for (position, &block) in body.order.iter().enumerate().rev() {
            if let Some(dominator) = self.dominator(block) {
                sizes[self.position(dominator)] += sizes[position];
            }
        }
        let mut next_free = vec![0; body.order.len()];
        for (position, &block) in body.order.iter().enumerate() {
            let mut start = 0;
            if let Some(dominator) = self.dominator(block) {
                start = next_free[self.position(dominator)];
                next_free[self.position(dominator)] += sizes[position];
            }
            next_free[position] = start + 1;
            self.nodes[block].dominated = start..start + sizes[position];
            self.preorder[start] = block;
        }
    }

    pub fn position(&self, block: BlockId) -> usize {
        self.nodes[block].position
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.nodes[block].predecessors
    }

    /// The nearest other block that every path to this one goes through.
    pub fn dominator(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block].dominator
    }

    /// Whether every path to `block` goes through `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.nodes[dominator].dominated.contains(&self.nodes[block].dominated.start)
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.position(to) <= self.position(from)
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.predecessors(block).last().is_some_and(|&last| self.is_back_edge(last, block))
    }

    /// The condition that control has just tested on its way into a block, and what it found.
    pub fn entry_condition(&self, body: &Body, block: BlockId) -> Option<(Value, bool)> {
        let &[only] = self.predecessors(block) else { return None };
        let Exit::Branch(test, [then, _]) = &body[only].exit else { return None };
        Some((*test, then.to == block))
    }

    /// What each predecessor gives to one of a block's phis.
    pub fn incoming<'a>(
        &'a self,
        body: &'a Body,
        block: BlockId,
        phi: usize,
    ) -> impl Iterator<Item = (BlockId, Value)> + 'a {
        self.predecessors(block).iter().map(move |&from| {
            let edge = body[from].exit.edges().iter().find(|edge| edge.to == block);
            (from, edge.expect("a predecessor has an edge").arguments[phi])
        })
    }

    /// The loops, each before those inside it.
    pub fn loops(&self, body: &Body) -> Vec<Loop> {
        body.order.iter().filter(|&&block| self.is_header(block)).map(|&header| self.natural_loop(header)).collect()
    }

    fn natural_loop(&self, header: BlockId) -> Loop {
        let latches: Vec<_> =
            self.predecessors(header).iter().copied().filter(|&from| self.is_back_edge(from, header)).collect();
        let (mut members, mut waiting) = (FxHashSet::from_iter([header]), latches.clone());
        while let Some(block) = waiting.pop() {
            if members.insert(block) {
                waiting.extend(self.predecessors(block));
            }
        }
        let mut blocks: Vec<_> = members.iter().copied().collect();
        blocks.sort_by_key(|&block| self.position(block));
        Loop { header, latches, blocks, members }
    }
}

impl Body {
    /// The blocks from each loop's header to its last jump back.
    pub fn blocks_in_loops(&self) -> FxHashSet<BlockId> {
        let [mut later, mut open_headers, mut found] = std::array::from_fn(|_| FxHashSet::default());
        for &block in self.order.iter().rev() {
            open_headers.extend(self[block].exit.edges().iter().map(|edge| edge.to).filter(|to| !later.contains(to)));
            if !open_headers.is_empty() {
                found.insert(block);
            }
            open_headers.remove(&block);
            later.insert(block);
        }
        found
    }

    /// How deep loops nest. A loop is counted from its header to its last jump back.
    pub fn loop_depth(&self) -> usize {
        let mut positions = ArenaMap::with_capacity(self.blocks.len());
        let mut ends = vec![None; self.order.len()];
        for (position, &block) in self.order.iter().enumerate() {
            positions.insert(block, position);
            for header in self[block].exit.edges().iter().filter_map(|edge| positions.get(edge.to)) {
                ends[*header] = Some(position);
            }
        }
        let (mut open, mut deepest) = (Vec::new(), 0);
        for (position, end) in ends.into_iter().enumerate() {
            while open.last().is_some_and(|&end| end < position) {
                open.pop();
            }
            open.extend(end);
            deepest = deepest.max(open.len());
        }
        deepest
    }
}
