//! Carries ranges across calls and through memory, and removes the checks that then cannot fail.
//!
//! ```text
//! int marks[50]                                   each element of `marks` is from 0 to 100
//! void mark(int i, int m) { marks[i] = m }        `i` is from 0 to 49, and `m` from 0 to 100
//! for (int i = 0; i < 50; i++) mark(i, i * i % 101)
//! ```
//!
//! The first round takes every parameter, load and call to be anything. Each later one takes them to be what the
//! round before saw given to them. So every round is right by itself, and they can stop at any time.

mod flows;
mod objects;

use flows::{Cell, Flows, Output};
use objects::{Object, Objects};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ranges::{Findings, Given, Range};
use super::{Knowledge, Subject, is_prelude, map_functions};
use crate::mir::{Body, Function, Instance, Program, Symbol};
use crate::options::Product;
use crate::parallel;
use crate::typed::{self, Constant, Contents, Linkage};

/// How many rounds follow the first.
const MORE_ROUNDS: usize = 2;

/// What a round has found in one function.
pub struct Summary {
    /// What it stores, passes and returns.
    given: Vec<(Cell, Range)>,
    pub has_long_loop: bool,
}

impl Summary {
    pub fn after_removing_checks(function: &mut Subject) -> Self {
        let outputs = flows::outputs(function.instance, function.body);
        let Findings { given, has_long_loop } = function.remove_checks();
        Self { given: with_ranges(&outputs, &given), has_long_loop }
    }
}

pub fn run(
    program: &mut Program,
    mut summaries: Vec<Option<Summary>>,
    knowledge: &Knowledge,
    product: Product,
    roots: &[Instance],
) {
    let open = open_functions(program, knowledge.source, roots);
    let flows = parallel::map(&program.functions, |function| Flows::of(function, &open));
    let (flows, mut objects) = (only_reached(program, flows, &open), Objects::default());
    let mut fixed = initial_values(knowledge.source, product, &mut objects);
    for &(first, second) in flows.iter().flatten().flat_map(|flows| &flows.joined) {
        objects.join(first, second);
    }
    // A function that the passes leave alone may give anything.
    for (function, _) in program.functions.iter().zip(&summaries).filter(|(_, summary)| summary.is_none()) {
        let outputs = function.body.iter().flat_map(|body| flows::outputs(function.instance, body));
        fixed.extend(outputs.map(|output| (output.cell, Range::of_type(output.number))));
    }
    for _ in 0..MORE_ROUNDS {
        let reached = summaries.iter().zip(&flows).filter_map(|(summary, flows)| flows.as_ref().and(summary.as_ref()));
        let cells = Cells::gather(&objects, fixed.iter().chain(reached.flat_map(|summary| &summary.given)));
        let mut changed = FxHashSet::default();
        for (Function { instance, body, .. }, flows) in program.functions.iter_mut().zip(&flows) {
            if let (Some(body), Some(flows)) = (body, flows)
                && knowledge.with_long_loops.contains(instance)
                && cells.set_limits(body, flows)
            {
                changed.insert(*instance);
            }
        }
        let again =
            map_functions(program, |it| changed.contains(&it.instance).then(|| Summary::after_removing_checks(it)));
        for (summary, again) in summaries.iter_mut().zip(again) {
            *summary = again.flatten().or(summary.take());
        }
    }
}

/// All that is given to each cell.
struct Cells<'a> {
    objects: &'a Objects,
    ranges: FxHashMap<Cell, Range>,
}

impl<'a> Cells<'a> {
    fn gather(objects: &'a Objects, given: impl Iterator<Item = &'a (Cell, Range)>) -> Self {
        let mut ranges = FxHashMap::<Cell, Range>::default();
        for &(cell, range) in given {
            ranges.entry(objects.resolve(cell)).and_modify(|all| *all = all.union(range)).or_insert(range);
        }
        Self { objects, ranges }
    }

    fn range(&self, cell: Cell) -> Option<Range> {
        let (cell, zero) = (self.objects.resolve(cell), Range::exactly(0));
        let given = self.ranges.get(&cell).copied();
        match cell {
            Cell::Memory(Object::Unknown, _) => None,
            // Memory starts as zero.
            Cell::Memory(..) => Some(given.map_or(zero, |given| given.union(zero))),
            Cell::Parameter(..) | Cell::Result(_) => given,
        }
    }

    /// Tells whether the function has learnt something.
    fn set_limits(&self, body: &mut Body, flows: &Flows) -> bool {
        let mut has_learnt = false;
        for &(value, cell) in &flows.inputs {
            let all = Range::of_type(body.number_of(value));
            if let Some(Range { low, high }) = self.range(cell).filter(|&range| range != all) {
                has_learnt |= body.limits.insert(value, low..=high) != Some(low..=high);
            }
        }
        has_learnt
    }
}

/// Those whose arguments may be anything.
fn open_functions(program: &Program, source: &typed::Program, roots: &[Instance]) -> FxHashSet<Instance> {
    let mut open = FxHashSet::from_iter(roots.iter().copied());
    for Function { instance, body, .. } in &program.functions {
        if body.is_none()
            || !matches!(instance, Instance::Source(_) | Instance::Specialized(..))
            || is_prelude(*instance, source)
        {
            open.insert(*instance);
        }
        for symbol in body.iter().flat_map(Body::symbols) {
            if let &Symbol::Function(function) = symbol {
                open.insert(function);
            }
        }
    }
    open
}

/// A function that has been inlined everywhere stores nothing.
fn only_reached(program: &Program, flows: Vec<Flows>, open: &FxHashSet<Instance>) -> Vec<Option<Flows>> {
    let (mut is_reached, mut waiting) = (vec![false; flows.len()], Vec::from_iter(open.iter().copied()));
    while let Some(function) = waiting.pop() {
        if let Some(index) = program.index_of(function).filter(|&index| !is_reached[index]) {
            is_reached[index] = true;
            waiting.extend(&flows[index].callees);
        }
    }
    flows.into_iter().zip(is_reached).map(|(flows, is_reached)| is_reached.then_some(flows)).collect()
}

/// What the globals start with. Those that others can write, or that hold text, join the unknown memory.
fn initial_values(source: &typed::Program, product: Product, objects: &mut Objects) -> Vec<(Cell, Range)> {
    let mut values = Vec::new();
    for (id, global) in source.globals.iter() {
        let mut is_known = !(product.exports() && global.linkage == Linkage::Public);
        match &global.contents {
            Contents::Initial(data) | Contents::Constant(data) => {
                for datum in data {
                    is_known &= !matches!(datum.value, Constant::Text(_));
                    if let Some(number) = datum.ty.number().filter(|number| number.is_integer()) {
                        values.push((
                            Cell::Memory(Object::Global(id), number),
                            Range::exactly(datum.value.integer(number)),
                        ));
                    }
                }
            }
            Contents::External | Contents::Computed(_) => is_known = false,
        }
        if !is_known {
            objects.join(Object::Global(id), Object::Unknown);
        }
    }
    values
}

fn with_ranges(outputs: &[Output], given: &Given) -> Vec<(Cell, Range)> {
    let range = |output: &Output| given.get(&output.value).copied().unwrap_or(Range::of_type(output.number));
    outputs.iter().map(|output| (output.cell, range(output))).collect()
}
