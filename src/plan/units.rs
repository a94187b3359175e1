//! Sharing the functions out among units, which compile in parallel and are cached one by one.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::effort::{self, Effort};
use super::{Plan, apart, seldom};
use crate::mir::{Body, Function, Instance, Op, Value};
use crate::options::{DebugInfo, Level, Options, Product};
use crate::parallel;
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

/// Which variables the units have to share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layout {
    /// There is one unit.
    Whole,
    /// The program has one unit. The run-time support that runs once has another, and the library may have a third.
    /// They share the prelude's.
    SupportApart,
    /// The first unit has only the globals and that support.
    Split,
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

/// The most instructions in a program of one unit, and about the most in any unit. Optimising is so slow that more
/// and smaller units pay.
fn unit_size(level: Level) -> usize {
    if level == Level::O0 { 12_000 } else { 3_000 }
}

impl Plan<'_> {
    pub(super) fn divide(&mut self, roots: &[Instance]) {
        let (references, bottom_up) = self.search(roots);
        if self.options.level != Level::O0 {
            self.efforts = effort::assess(self, &bottom_up);
        }
        // A listing is there to show what the optimiser does, and a host may call any function.
        if self.options.level == Level::O2 && self.division == Division::Parallel && !self.options.product.is_hosted() {
            self.seldom_run = seldom::find(self, roots, &bottom_up);
        }
        let defined = self.mir.functions.iter().filter(|it| it.body.is_some()).map(|it| it.instance);
        let own: Vec<_> = defined.filter(|it| references.contains_key(it) && !self.is_runtime(*it)).collect();
        self.units = match self.division {
            Division::Parallel => self.split(own),
            Division::Listing | Division::ListingOfRoots | Division::AsBuilt => {
                vec![Unit::new(own, self.options.level)]
            }
        };
        if self.division == Division::Parallel {
            self.place_support(&references);
            self.place_library(&references);
        }
        for (index, unit) in self.units.iter().enumerate() {
            self.owners.extend(unit.functions.iter().map(|&function| (function, index)));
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

    /// The run-time support that runs once gains nothing by inlining, so one copy serves all units, and the REPL's
    /// later entries. It is more code than most small programs, so it is kept from the optimiser and its thread.
    fn place_support(&mut self, references: &FxHashMap<Instance, Vec<Instance>>) {
        let runs_once = |id| self.program.as_runtime(id).is_some_and(Runtime::runs_once);
        let defined = self.mir.functions.iter().filter(|it| it.body.is_some()).map(|it| it.instance);
        let support: Vec<_> = defined
            .filter(|it| references.contains_key(it) && matches!(*it, Instance::Source(id) if runs_once(id)))
            .collect();
        if self.units.len() > 1 {
            self.layout = Layout::Split;
        }
        if self.layout == Layout::Split || matches!(self.options.product, Product::ReplEntry(_)) {
            self.shared.extend(&support);
            self.units[0].functions.extend(support);
        } else if self.options.level != Level::O0 && !support.is_empty() {
            self.layout = Layout::SupportApart;
            self.units.push(Unit::new(support, Level::O0));
        }
    }

    fn place_library(&mut self, references: &FxHashMap<Instance, Vec<Instance>>) {
        let Options { product, level, debug_info, .. } = self.options;
        let is_closed = matches!(product, Product::Executable | Product::Run);
        if self.layout != Layout::SupportApart || !is_closed || debug_info != DebugInfo::None {
            return;
        }
        let apart = apart::find(self, &self.units[0].functions, references);
        if !apart.functions.is_empty() {
            self.units[0].functions.retain(|function| !apart.helpers.contains(function));
            self.units.insert(1, Unit::new(apart.functions, level));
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
        let references_of = |it: &Function| it.body.as_ref().map_or_else(Vec::new, |it| it.references(self.program));
        let mut all = parallel::map(&self.mir.functions, references_of);
        let (mut references, mut bottom_up) = (FxHashMap::default(), Vec::new());
        let mut left = FxHashSet::default();
        let mut stack = roots.to_vec();
        while let Some(&function) = stack.last() {
            if references.contains_key(&function) {
                stack.pop();
                bottom_up.extend(left.insert(function).then_some(function));
                continue;
            }
            let callees = std::mem::take(&mut all[self.mir.index_of(function).expect("it has been built")]);
            stack.extend(callees.iter().filter(|&callee| *callee != function && !references.contains_key(callee)));
            references.insert(function, callees);
        }
        (references, bottom_up)
    }

    fn split(&self, functions: Vec<Instance>) -> Vec<Unit> {
        let (huge, usual): (Vec<_>, Vec<_>) = functions.into_iter().partition(|&it| self.effort(it).level().is_some());
        let level = if self.runs_once_without_loops(&usual) { Level::O0 } else { self.options.level };
        let is_small = usual.iter().map(|&it| self.size(it)).sum::<usize>() <= unit_size(self.options.level);
        if is_small && huge.is_empty() {
            return vec![Unit::new(usual, level)];
        }
        let mut units = vec![Unit::new(Vec::new(), Level::O0)];
        let runs = if is_small { vec![usual] } else { self.cut(usual) };
        units.extend(runs.into_iter().filter(|run| !run.is_empty()).map(|run| Unit::new(run, level)));
        units.extend(huge.into_iter().filter_map(|it| Some(Unit::new(vec![it], self.effort(it).level()?))));
        units
    }

    /// Cuts the functions into runs, in order, since neighbours tend to call each other. Whether a run ends at a
    /// function depends on that function's name and size, so an edit moves at most the cuts near it.
    fn cut(&self, functions: Vec<Instance>) -> Vec<Vec<Instance>> {
        let most = unit_size(self.options.level);
        let (least, mut runs, mut run, mut placed) = (most / 3, Vec::new(), Vec::new(), 0);
        // A stub stays with the function that it calls.
        for group in functions.chunk_by(|first, second| first.source() == second.source()) {
            let size: usize = group.iter().map(|&it| self.size(it)).sum();
            run.extend(group);
            placed += size;
            let is_chosen = FxBuildHasher.hash_one(self.symbol(group[0])) as usize % least < size;
            if (is_chosen && placed >= least) || placed >= 2 * most {
                runs.push(std::mem::take(&mut run));
                placed = 0;
            }
        }
        runs.push(run);
        runs
    }

    fn size(&self, function: Instance) -> usize {
        self.mir[function].body.as_ref().map_or(0, |body| body.size() + 10)
    }

    /// Such an entry of the REPL is not worth optimising.
    fn runs_once_without_loops(&self, functions: &[Instance]) -> bool {
        let is_straight = |&function: &Instance| {
            function.source() == self.program.entry && self.mir[function].body.iter().all(|it| it.loop_depth() == 0)
        };
        matches!(self.options.product, Product::ReplEntry(_)) && functions.iter().all(is_straight)
    }

    /// Whether a function is part of the run-time support, or is made from a type.
    pub fn is_runtime(&self, function: Instance) -> bool {
        let is_in_prelude = function.source().is_some_and(|id| self.program[id].origin == Origin::Prelude);
        function.is_generated() || (is_in_prelude && !matches!(function, Instance::HostEntry(_)))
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

    pub fn runs_seldom(&self, function: Instance) -> bool {
        self.seldom_run.contains(&function)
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
