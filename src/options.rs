//! What a compilation is asked to make. Every stage after the checker reads these.

use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::Architecture;
use crate::typed::{FunctionId, GlobalId};

/// How hard to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    O0,
    O1,
    #[default]
    O2,
    O3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DebugInfo {
    None,
    /// Where each instruction comes from. The code is the same as with none.
    Lines,
    /// Variables and types too.
    Full,
}

/// What the code is for. That decides who else can call it, and what a run-time error does.
#[derive(Clone, Copy, Debug)]
pub enum Product<'a> {
    /// A whole program, of which only `main` is seen from outside.
    Executable,
    /// Code to link with other code, so every public name is exported.
    Object,
    /// The same, but after a run-time error the exported function gives zero, and `LIBRARY_error()` the message.
    RecoveringObject { library: &'a str },
    /// A whole program that takes this process over.
    Run,
    /// Functions for a Rust program to call. It survives their errors.
    Embedded(&'a Host),
    /// One entry of the REPL, which survives its errors and can interrupt it.
    ReplEntry(&'a Linked),
}

/// What a Rust program asks for and provides.
#[derive(Debug, Default)]
pub struct Host {
    /// The functions that it will call. None takes or gives a struct by value.
    pub called: Vec<FunctionId>,
    /// The functions that it replaces with its own, each with its index.
    pub provided: FxHashMap<FunctionId, usize>,
}

/// What the REPL's earlier entries have defined.
#[derive(Debug, Default)]
pub struct Linked {
    pub functions: FxHashSet<FunctionId>,
    pub globals: FxHashSet<GlobalId>,
    literals: Mutex<FxHashMap<Box<[u8]>, &'static [u64]>>,
}

impl Linked {
    /// The address of the one copy of some bytes, aligned for a word. A variable or C may keep a literal for longer
    /// than the code of its entry is kept.
    pub fn literal(&self, bytes: &[u8]) -> usize {
        let word = |part: &[u8]| u64::from_ne_bytes(std::array::from_fn(|index| *part.get(index).unwrap_or(&0)));
        let copy = || &*Vec::from_iter(bytes.chunks(8).map(word)).leak();
        let mut literals = self.literals.lock().expect("nothing panics while it is locked");
        literals.entry(bytes.into()).or_insert_with(copy).as_ptr().expose_provenance()
    }
}

impl Product<'_> {
    /// Whether C can name the public functions and variables.
    pub fn exports(self) -> bool {
        matches!(self, Self::Object | Self::RecoveringObject { .. })
    }

    /// Whether a run-time error returns to whoever called the code, and does not end the process.
    pub fn recovers(self) -> bool {
        matches!(self, Self::RecoveringObject { .. }) || self.is_hosted()
    }

    /// Whether Rust calls the code.
    pub fn is_hosted(self) -> bool {
        matches!(self, Self::Embedded(_) | Self::ReplEntry(_))
    }

    pub fn is_for_jit(self) -> bool {
        matches!(self, Self::Run) || self.is_hosted()
    }

    /// The name of the function that gives C the latest call's error.
    pub fn error_function(self) -> Option<String> {
        let Self::RecoveringObject { library } = self else { return None };
        Some(format!("{library}_error"))
    }

    /// The index of the Rust function that stands in for a function.
    pub fn host_function(self, function: FunctionId) -> Option<usize> {
        let Self::Embedded(host) = self else { return None };
        host.provided.get(&function).copied()
    }

    pub fn has_linked_function(self, function: FunctionId) -> bool {
        matches!(self, Self::ReplEntry(linked) if linked.functions.contains(&function))
    }

    pub fn has_linked_global(self, global: GlobalId) -> bool {
        matches!(self, Self::ReplEntry(linked) if linked.globals.contains(&global))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub product: Product<'a>,
    pub level: Level,
    pub architecture: Architecture,
    /// A processor's name, or `native`. With none, the code is for every processor, or in the JIT for this one.
    pub cpu: Option<&'a str>,
    pub debug_info: DebugInfo,
}

impl<'a> Options<'a> {
    /// For this kind of machine, with no debug information.
    pub fn new(product: Product<'a>, level: Level) -> Self {
        Self { product, level, architecture: Architecture::HOST, cpu: None, debug_info: DebugInfo::None }
    }

    /// Whether the code finds out when it runs if the processor has wider vectors than the oldest.
    pub fn detects_avx2(self) -> bool {
        self.architecture == Architecture::X86_64 && self.cpu.is_none() && !self.product.is_for_jit()
    }
}
