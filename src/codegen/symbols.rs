//! What things are called in the object file.
//!
//! A function `f` is defined as `toy.f`, and exported as `f` only besides. Otherwise LLVM would take
//! a program's own `sin` for libm's, and its `malloc` would capture the run-time's calls.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Plan, Product};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Sources;
use crate::typed::*;

/// What generated code, or LLVM on its behalf, may use from C whatever the program does.
const ALWAYS_NEEDED: [&str; 24] = [
    "malloc",
    "calloc",
    "free",
    "memcpy",
    "memmove",
    "memset",
    "memcmp",
    "bcmp",
    "strlen",
    "printf",
    "fprintf",
    "snprintf",
    "fflush",
    "ferror",
    "__errno_location",
    "exit",
    "stdin",
    "stdout",
    "stderr",
    "getrlimit",
    "sigaltstack",
    "sigaction",
    "main",
    "sincos",
];

pub struct Symbols {
    /// Those that cannot have the plain name, because something before them has it.
    repeated_functions: FxHashSet<FunctionId>,
    repeated_globals: FxHashSet<GlobalId>,
}

impl Symbols {
    pub(super) fn new(program: &Program, functions: &[FunctionId], globals: &[GlobalId]) -> Self {
        let mut taken = FxHashSet::default();
        let is_own = |id: &FunctionId| matches!(program[*id].origin, Origin::Toy | Origin::Kaleidoscope);
        let repeated_functions =
            functions.iter().copied().filter(is_own).filter(|&id| !taken.insert(&program[id].name)).collect();
        let repeated_globals = globals.iter().copied().filter(|&id| !taken.insert(&program[id].name)).collect();
        Self { repeated_functions, repeated_globals }
    }
}

impl Plan<'_> {
    pub fn function_symbol(&self, id: FunctionId) -> String {
        let Function { name, origin, body, .. } = &self.program[id];
        match origin {
            _ if body.is_none() => name.to_string(),
            Origin::TopLevel if self.hosting.is_none() => name.to_string(),
            Origin::Prelude if name.starts_with("toy_") => name.to_string(),
            Origin::Prelude => format!("toy.runtime.{name}"),
            _ if self.hosting.is_some() || self.symbols.repeated_functions.contains(&id) => {
                format!("toy.{name}.{}", id.into_raw())
            }
            _ => format!("toy.{name}"),
        }
    }

    pub fn global_symbol(&self, id: GlobalId) -> String {
        let Global { name, contents, .. } = &self.program[id];
        match contents {
            _ if self.exports_global(id) => name.to_string(),
            Contents::External => name.to_string(),
            _ if self.hosting.is_some() || self.symbols.repeated_globals.contains(&id) => {
                format!("toy.{name}.g{}", id.into_raw())
            }
            _ => format!("toy.{name}"),
        }
    }

    pub fn exports(&self, id: FunctionId) -> bool {
        self.options.product == Product::Object
            && is_exported(self.program, id)
            && !self.is_reserved(&self.program[id].name)
    }

    pub fn exports_global(&self, id: GlobalId) -> bool {
        let is_exported = is_exported_global(self.program, self.sources, id);
        self.options.product == Product::Object && is_exported && !self.is_reserved(&self.program[id].name)
    }

    fn is_reserved(&self, name: &str) -> bool {
        let is_called = |&builtin: &FunctionId| self.program[builtin].body.is_none() && self.reaches(builtin);
        ALWAYS_NEEDED.contains(&name)
            || name.starts_with("toy_runtime_")
            || self.is_reserved_for_recovery(name)
            || self.program.runtime.get(name).is_some_and(is_called)
    }

    fn reaches(&self, function: FunctionId) -> bool {
        let place = |id: FunctionId| (self.program[id].span.start, id);
        self.functions.binary_search_by_key(&place(function), |&id| place(id)).is_ok()
    }

    /// The C library's names that this object defines. LLVM must not make up calls to them, as it
    /// would to `puts` for a `printf`.
    pub(super) fn replaced_builtins(&self) -> Vec<&str> {
        let functions = self.functions.iter().filter(|&&id| self.exports(id)).map(|&id| &*self.program[id].name);
        let globals = self.globals.iter().filter(|&&id| self.exports_global(id)).map(|&id| &*self.program[id].name);
        let is_known_to_llvm = |name: &&str| {
            self.program.runtime.contains_key(*name) || ["fwrite", "fputs", "fputc", "exp10", "stpcpy"].contains(name)
        };
        functions.chain(globals).filter(is_known_to_llvm).collect()
    }
}

/// `main` is exported by way of the entry, and C cannot name a Kaleidoscope operator.
pub(super) fn is_exported(program: &Program, id: FunctionId) -> bool {
    let Function { name, linkage, origin, body, .. } = &program[id];
    let is_c_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') && &**name != "main";
    *linkage == Linkage::Public && matches!(origin, Origin::Toy | Origin::Kaleidoscope) && body.is_some() && is_c_name
}

pub(super) fn is_exported_global(program: &Program, sources: &Sources, id: GlobalId) -> bool {
    let Global { linkage, contents, span, ty, .. } = &program[id];
    let is_own = !sources.is_in_prelude(*span) && !matches!(contents, Contents::External);
    *linkage == Linkage::Public && is_own && program.types.fixed_layout(*ty).is_some()
}

/// An error for each public name that an object cannot export.
pub fn reserved_exports(plan: &Plan) -> Vec<Diagnostic> {
    let Plan { program, sources, .. } = plan;
    let functions =
        plan.functions.iter().filter(|&&id| is_exported(program, id)).map(|&id| (&program[id].name, program[id].span));
    let globals = plan
        .globals
        .iter()
        .filter(|&&id| is_exported_global(program, sources, id))
        .map(|&id| (&program[id].name, program[id].span));
    let reserved: FxHashMap<_, _> = functions.chain(globals).filter(|(name, _)| plan.is_reserved(name)).collect();
    let mut errors: Vec<_> = (reserved.into_iter())
        .map(|(name, span)| {
            Diagnostic::new(
                Code::ReservedExport,
                span,
                format!("`{name}` cannot be exported, because this object itself needs C's `{name}`"),
            )
            .help("make it `static`, or give it another name")
        })
        .collect();
    errors.sort_by_key(Diagnostic::span);
    errors
}
