//! Which function each line was written in, and where the functions went that a stage no longer has.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::lines::Line;

/// The functions that each line gives code to, before anything is inlined.
#[derive(Default)]
pub struct Owners<'a>(FxHashMap<Line, Vec<&'a str>>);

/// A function with no code of its own.
pub struct Vanished<'a> {
    pub name: &'a str,
    pub line: Line,
    /// The functions that have some of its code.
    pub hosts: Vec<&'a str>,
}

impl<'a> Owners<'a> {
    pub fn new(built: &'a Code) -> Self {
        let mut owners = Self::default();
        for function in &built.functions {
            for line in function.lines() {
                owners.0.entry(line).or_default().push(&function.name);
            }
        }
        owners
    }

    pub fn of(&self, line: Line) -> &[&'a str] {
        self.0.get(&line).map_or(&[], Vec::as_slice)
    }

    pub fn vanished(&self, built: &'a Code, later: &'a Code) -> Vec<Vanished<'a>> {
        let mut hosts = FxHashMap::<&str, Vec<&str>>::default();
        for host in &later.functions {
            let inlined = host.lines().into_iter().map(|line| self.of(line)).filter(|it| !it.contains(&&*host.name));
            for name in FxHashSet::from_iter(inlined.flatten()) {
                hosts.entry(name).or_default().push(&host.name);
            }
        }
        let kept: FxHashSet<_> = later.functions.iter().map(|function| &function.name).collect();
        let gone = built.functions.iter().filter(|function| !kept.contains(&function.name));
        gone.filter_map(|it| {
            Some(Vanished { name: &it.name, line: it.line()?, hosts: hosts.remove(&*it.name).unwrap_or_default() })
        })
        .collect()
    }
}
