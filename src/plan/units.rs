//! Sharing the functions out among units, which compile in parallel.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use super::effort::{self, Effort};
use crate::mir::{Body, Instance, Op, Value};
use crate::options::{Level, Product};
use crate::typed::{Origin, Runtime};

/// A function this small that calls nothing is copied into each unit that calls it, for LLVM to inline.
const SMALL_FUNCTION: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Division {
    /// Into units of a size that keeps all cores busy.
    Parallel,
    /// One unit with the source's names, for people to read.
    Listing,
    /// The same, and the roots stay in it even if they are inlined everywhere.
    ListingOfRoots,
    /// A listing that no pass has changed.
    AsBuilt,
}

/// What one LLVM module defines.
pub struct Unit {
    pub functions: Vec<Instance>,
    /// What it has a copy of: run-time support, and small functions of other units.
    pub copies: Vec<Instance>,
    pub level: Level,
}

impl Unit {
    fn new(functions: Vec<Instance>, level: Level) -> Self {
        Self { functions, copies: Vec::new(), level }
    }
}

/// The instructions in a unit. Optimising is so slow that more and smaller units balance better.
fn unit_size(level: Level) -> usize {
    if level == Level::O0 { 12_000 } else { 3_000 }
}

impl Plan<'_> {
    pub(super) fn divide(&mut self, roots: &[Instance]) {
        let (references, bottom_up) = self.search(roots);
        if self.options.level != Level::O0 {
            self.efforts = effort::assess(self, &bottom_up);
        }
        let defined = self.mir.functions.iter().filter(|it| it.body.is_some()).map(|it| it.instance);
        let own: Vec<_> = defined.filter(|it| references.contains_key(it) && !self.is_runtime(*it)).collect();
        self.units = match self.division {
            Division::Parallel => self.split(own),
            Division::Listing | Division::ListingOfRoots | Division::AsBuilt => {
                vec![Unit::new(own, self.options.level)]
            }
        };
        for (index, unit) in self.units.iter().enumerate() {
            self.owners.extend(unit.functions.iter().map(|&function| (function, index)));
        }
        // There is one of this in all the units, so that a debugger has one place to break on.
        let stop = Instance::runtime(self.program, Runtime::Stop);
        if self.is_split() && references.contains_key(&stop) {
            self.units[0].functions.push(stop);
            self.owners.insert(stop, 0);
            self.shared.insert(stop);
        }
        for (caller, callees) in &references {
            self.shared.extend(callees.iter().filter(|callee| self.owners.get(callee) != self.owners.get(caller)));
        }
        if self.division == Division::ListingOfRoots {
            self.shared.extend(roots);
        }
        for index in 0..self.units.len() {
            self.units[index].copies = self.find_copies(&self.units[index], &references);
        }
    }

    fn find_copies(&self, unit: &Unit, references: &FxHashMap<Instance, Vec<Instance>>) -> Vec<Instance> {
        let mut seen: FxHashSet<_> = unit.functions.iter().copied().collect();
        let (mut waiting, mut copies) = (unit.functions.clone(), Vec::new());
        while let Some(function) = waiting.pop() {
            for &callee in references[&function].iter().filter(|&&callee| seen.insert(callee)) {
                if self.mir[callee].body.is_some() && (self.owner(callee).is_none() || self.is_worth_copying(callee)) {
                    waiting.push(callee);
                    copies.push(callee);
                }
            }
        }
        // The order of indices is one that an edit elsewhere can change.
        copies.sort_by_cached_key(|&function| self.symbol(function));
        copies
    }

    /// Every function whose code a unit may have.
    pub fn definitions<'u>(&'u self, unit: &'u Unit) -> impl Iterator<Item = (Instance, &'u Body)> {
        let all = unit.functions.iter().chain(&unit.copies);
        all.map(|&function| (function, self.mir[function].body.as_ref().expect("it is defined")))
    }

    /// What each function that is still reached refers to, and those functions with callees before their callers.
    fn search(&self, roots: &[Instance]) -> (FxHashMap<Instance, Vec<Instance>>, Vec<Instance>) {
        let (mut references, mut bottom_up) = (FxHashMap::default(), Vec::new());
        let mut left = FxHashSet::default();
        let mut stack = roots.to_vec();
        while let Some(&function) = stack.last() {
            if references.contains_key(&function) {
                stack.pop();
                bottom_up.extend(left.insert(function).then_some(function));
                continue;
            }
            let body = self.mir[function].body.as_ref();
            let callees = body.map_or_else(Vec::new, |body| body.references(self.program));
            stack.extend(callees.iter().filter(|&callee| *callee != function && !references.contains_key(callee)));
            references.insert(function, callees);
        }
        (references, bottom_up)
    }

    /// Cuts the functions, in order, into runs of about equal size. Neighbours tend to call each other.
    fn split(&self, functions: Vec<Instance>) -> Vec<Unit> {
        let (huge, usual): (Vec<_>, Vec<_>) = functions.into_iter().partition(|&it| self.effort(it).level().is_some());
        let size = |function: Instance| self.mir[function].body.as_ref().map_or(0, |body| body.size() + 10);
        let total: usize = usual.iter().copied().map(size).sum();
        // An even count keeps two cores busy to the end.
        let count = (total / unit_size(self.options.level)).next_multiple_of(2).max(1);
        let (mut runs, mut placed, mut previous) = (vec![Vec::new(); count], 0, None);
        for function in usual {
            // A stub stays with the function that it calls.
            let own_run = (placed + size(function) / 2) * count / total;
            let run = previous.filter(|&(source, _)| source == function.source()).map_or(own_run, |(_, run)| run);
            runs[run].push(function);
            (placed, previous) = (placed + size(function), Some((function.source(), run)));
        }
        runs.retain(|run| !run.is_empty());
        runs.resize(runs.len().max(1), Vec::new());
        let level = if self.runs_once_without_loops(&runs) { Level::O0 } else { self.options.level };
        let mut units: Vec<_> = runs.into_iter().map(|functions| Unit::new(functions, level)).collect();
        units.extend(huge.into_iter().filter_map(|it| Some(Unit::new(vec![it], self.effort(it).level()?))));
        units
    }

    /// Such an entry of the REPL is not worth optimising.
    fn runs_once_without_loops(&self, runs: &[Vec<Instance>]) -> bool {
        let is_straight = |&function: &Instance| {
            function.source() == self.program.entry && self.mir[function].body.iter().all(|it| it.loop_depth() == 0)
        };
        matches!(self.options.product, Product::ReplEntry(_)) && runs.iter().flatten().all(is_straight)
    }

    /// Whether a function is part of the run-time support, or is made from a type.
    pub fn is_runtime(&self, function: Instance) -> bool {
        function.is_generated() || function.source().is_some_and(|id| self.program[id].origin == Origin::Prelude)
    }

    pub fn is_split(&self) -> bool {
        self.units.len() > 1
    }

    pub fn owner(&self, function: Instance) -> Option<usize> {
        self.owners.get(&function).copied()
    }

    pub fn is_shared(&self, function: Instance) -> bool {
        self.shared.contains(&function)
    }

    pub fn effort(&self, function: Instance) -> Effort {
        self.efforts.get(&function).copied().unwrap_or(Effort::Full)
    }

    /// Whether a unit is one function that is too long for any but linear passes.
    pub fn gets_minimal_effort(&self, unit: usize) -> bool {
        matches!(self.units[unit].functions[..], [only] if self.effort(only) == Effort::Minimal)
    }

    pub fn is_worth_copying(&self, function: Instance) -> bool {
        let Some(body) = self.mir[function].body.as_ref().filter(|body| body.size() <= SMALL_FUNCTION) else {
            return false;
        };
        let is_own_call = |value: Value| matches!(&body[value].op, Op::Call(call) if self.owner(call.callee).is_some());
        self.options.level != Level::O0 && !self.is_runtime(function) && !body.code().any(is_own_call)
    }
}
