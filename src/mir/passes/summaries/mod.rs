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
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ranges::{Given, Range};
use super::{WORTH_THREADS, is_prelude, map_functions};
use crate::mir::{Body, Function, Instance, Program, Symbol};
use crate::options::Product;
use crate::typed::{self, Constant, Contents, Linkage};

const ROUNDS: usize = 3;

pub fn remove_checks(program: &mut Program, source: &typed::Program, product: Product, roots: &[Instance]) {
    let open = open_functions(program, source, roots);
    let flows_of = |function| Flows::of(function, &open);
    let flows: Vec<_> = if program.functions.len() < WORTH_THREADS {
        program.functions.iter().map(flows_of).collect()
    } else {
        program.functions.par_iter().map(flows_of).collect()
    };
    let (flows, mut objects) = (only_reached(program, flows, &open), Objects::default());
    let initial = initial_values(source, product, &mut objects);
    for &(first, second) in flows.iter().flatten().flat_map(|flows| &flows.joined) {
        objects.join(first, second);
    }

    let (mut given, mut changed) = (vec![Vec::new(); flows.len()], None::<FxHashSet<Instance>>);
    for round in 1.. {
        let is_due = |function| changed.as_ref().is_none_or(|changed| changed.contains(&function));
        // Each round changes the code, so it looks anew for the values that are given.
        let found = map_functions(program, |function| {
            is_due(function.instance).then(|| {
                let outputs = (round < ROUNDS).then(|| flows::outputs(function.instance, function.body));
                with_ranges(outputs.unwrap_or_default(), &function.remove_checks())
            })
        });
        if round == ROUNDS {
            break;
        }
        for ((given, found), function) in given.iter_mut().zip(found).zip(&program.functions) {
            match (found, &function.body) {
                (Some(Some(found)), _) => *given = found,
                (None, Some(body)) => *given = with_ranges(flows::outputs(function.instance, body), &Given::default()),
                (Some(None), _) | (None, None) => {}
            }
        }
        let mut cells = FxHashMap::<Cell, Range>::default();
        let reached = given.iter().zip(&flows).filter(|(_, flows)| flows.is_some()).flat_map(|(given, _)| given);
        for &(cell, range) in initial.iter().chain(reached) {
            cells.entry(objects.resolve(cell)).and_modify(|all| *all = all.union(range)).or_insert(range);
        }
        let range_of = |cell| match objects.resolve(cell) {
            Cell::Memory(Object::Unknown, _) => None,
            // Memory starts as zero.
            cell @ Cell::Memory(..) => {
                Some(cells.get(&cell).map_or(Range::exactly(0), |it| it.union(Range::exactly(0))))
            }
            cell @ (Cell::Parameter(..) | Cell::Result(_)) => cells.get(&cell).copied(),
        };
        let functions = program.functions.iter_mut().zip(&flows);
        changed = Some(functions.filter_map(|(it, flows)| set_limits(it, flows.as_ref()?, range_of)).collect());
    }
}

/// Those whose arguments may be anything.
fn open_functions(program: &Program, source: &typed::Program, roots: &[Instance]) -> FxHashSet<Instance> {
    let mut open = FxHashSet::from_iter(roots.iter().copied());
    for Function { instance, body, .. } in &program.functions {
        if body.is_none() || !matches!(instance, Instance::Source(_)) || is_prelude(*instance, source) {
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

fn with_ranges(outputs: Vec<Output>, given: &Given) -> Vec<(Cell, Range)> {
    let range = |output: &Output| given.get(&output.value).copied().unwrap_or(Range::of_type(output.number));
    outputs.iter().map(|output| (output.cell, range(output))).collect()
}

/// Gives the function if it has a loop and has learnt something. In any other, the checks cost too little.
fn set_limits(function: &mut Function, flows: &Flows, range_of: impl Fn(Cell) -> Option<Range>) -> Option<Instance> {
    let (body, mut has_learnt) = (function.body.as_mut().filter(|_| flows.has_loop)?, false);
    for &(value, cell) in &flows.inputs {
        let all = Range::of_type(body.number_of(value));
        if let Some(Range { low, high }) = range_of(cell).filter(|&range| range != all) {
            has_learnt |= body.limits.insert(value, low..=high) != Some(low..=high);
        }
    }
    has_learnt.then_some(function.instance)
}
