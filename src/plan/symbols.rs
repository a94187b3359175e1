//! What things are called in the object file.
//!
//! A function `f` is defined as `toy.f`, and exported as `f` only besides. Otherwise LLVM would take
//! a program's own `sin` for libm's, and its `malloc` would capture the run-time's calls.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use crate::abi;
use crate::diagnostic::{Code, Diagnostic};
use crate::mir::build::Context;
use crate::mir::{Convention, Instance};
use crate::options::Product;
use crate::source::Sources;
use crate::typed::*;

/// The prelude's `Thread`: the REPL's only one, or a thread-local variable of an object.
pub const THREAD_VARIABLE: &str = "toy.runtime.thread";

/// C's own `atexit`. The JIT has another under that name, whose handlers do not run when the process ends.
pub const JIT_ATEXIT: &str = "toy.runtime.c_atexit";

/// What generated code, or LLVM on its behalf, may use from C whatever the program does.
const ALWAYS_NEEDED: &str = "malloc calloc free memcpy memmove memset memcmp bcmp strlen printf fprintf snprintf \
    fflush ferror __errno_location exit stdin stdout stderr getrlimit sigaltstack sigaction main";
/// What code that survives errors needs too.
const NEEDED_TO_RECOVER: &str = "sprintf strnlen _setjmp _longjmp pthread_self pthread_getattr_np \
    pthread_attr_getstack pthread_attr_destroy __tls_get_addr";
/// LLVM makes up calls of these, as of `puts` for a `printf`, unless it is told that they are not C's.
const INVENTED_BY_LLVM: [&str; 7] = ["puts", "putchar", "fwrite", "fputs", "fputc", "stpcpy", "wcslen"];

pub struct Symbols<'a> {
    /// For those that cannot have the plain name, how many before them have it.
    repeated_functions: FxHashMap<FunctionId, u32>,
    repeated_globals: FxHashMap<GlobalId, u32>,
    /// The names that the object needs from C, and so cannot export.
    reserved: FxHashSet<&'a str>,
    error_function: Option<String>,
    pub replaced_builtins: Vec<&'static str>,
}

impl<'a> Symbols<'a> {
    pub fn new(context: &Context<'a>, functions: &[FunctionId], globals: &[GlobalId]) -> Self {
        let (program, product) = (context.program, context.options.product);
        let mut counts = FxHashMap::<&str, u32>::default();
        let mut earlier = |name| {
            let count = counts.entry(name).or_default();
            Some(std::mem::replace(count, *count + 1)).filter(|&earlier| earlier > 0)
        };
        let own = functions.iter().filter(|&&id| !matches!(program[id].origin, Origin::Prelude | Origin::TopLevel));
        let repeated_functions = own.filter_map(|&id| Some((id, earlier(&*program[id].name)?))).collect();
        let repeated_globals = globals.iter().filter_map(|&id| Some((id, earlier(&*program[id].name)?))).collect();

        let mut reserved: FxHashSet<_> = ALWAYS_NEEDED.split_whitespace().collect();
        if product.recovers() {
            reserved.extend(NEEDED_TO_RECOVER.split_whitespace());
        }
        let builtins = functions
            .iter()
            .map(|&id| &program[id])
            .filter(|it| matches!(it.origin, Origin::Prelude | Origin::Library));
        reserved.extend(builtins.filter(|builtin| builtin.body.is_none()).map(|builtin| &*builtin.name));
        let replaced_builtins = INVENTED_BY_LLVM.into_iter().filter(|it| context.exports_name(it)).collect();
        Self {
            repeated_functions,
            repeated_globals,
            reserved,
            error_function: product.error_function(),
            replaced_builtins,
        }
    }

    pub fn is_reserved(&self, name: &str) -> bool {
        self.reserved.contains(name) || name.starts_with("toy_runtime_") || self.error_function.as_deref() == Some(name)
    }
}

pub fn host_entry_symbol(function: FunctionId) -> String {
    format!("toy.host.enter.{}", function.into_raw())
}

impl Plan<'_> {
    pub fn symbol(&self, function: Instance) -> String {
        let name = |ty| self.program.types.name(ty);
        match function {
            Instance::Source(id) => self.function_symbol(id),
            Instance::LargeFrame(id) => format!("{}.frame", self.function_symbol(id)),
            Instance::Export(id) => self.program[id].name.to_string(),
            Instance::HostEntry(id) => host_entry_symbol(id),
            Instance::ErrorReport => self.options.product.error_function().expect("the product has one"),
            Instance::Constructor => self.unique_among_entries("toy.runtime.constructor"),
            Instance::Destructor => "toy.runtime.destructor".into(),
            Instance::Specialized(id, known) => {
                let given =
                    known.map(|function| function.map_or("_".into(), |function| self.function_symbol(function)));
                self.unique_among_entries(&format!("{}({})", self.function_symbol(id), given.join(",")))
            }
            Instance::Kernel(id, [None, None], number) => format!("{}.avx2.{number}", self.function_symbol(id)),
            Instance::Kernel(id, known, number) => {
                format!("{}.avx2.{number}", self.symbol(Instance::Specialized(id, known)))
            }
            Instance::Thunk(id, ty) => {
                format!("toy.runtime.thunk<{},{}>", self.function_symbol(id), name(Type::Function(ty)))
            }
            Instance::ThunkForC(ty) => format!("toy.runtime.thunk<{}>", name(Type::Function(ty))),
            Instance::Callback(id, ty) => {
                format!("toy.runtime.callback<{},{}>", self.function_symbol(id), name(Type::Function(ty)))
            }
            Instance::Glue(glue, ty) => format!("toy.runtime.{glue:?}<{}>", name(ty)),
            Instance::Indirect(_) => "indirect".into(),
            Instance::External(function) => function.name().into(),
        }
    }

    pub fn site_table_symbol(&self) -> String {
        self.unique_among_entries("toy.runtime.sites")
    }

    /// The REPL's entries share one namespace.
    fn unique_among_entries(&self, name: &str) -> String {
        match (self.options.product, self.program.entry) {
            (Product::ReplEntry(_), Some(entry)) => format!("{name}.{}", entry.into_raw()),
            _ => name.into(),
        }
    }

    fn function_symbol(&self, id: FunctionId) -> String {
        let Function { name, origin, body, .. } = &self.program[id];
        let is_in_repl = matches!(self.options.product, Product::ReplEntry(_));
        let owns_process = is_in_repl || matches!(self.options.product, Product::Run);
        match (origin, self.symbols.repeated_functions.get(&id)) {
            _ if body.is_none() && &**name == "atexit" && owns_process => JIT_ATEXIT.into(),
            _ if body.is_none() || self.program.as_runtime(id) == Some(Runtime::Stop) => name.to_string(),
            (Origin::Prelude, _) => format!("toy.runtime.{name}"),
            _ if is_in_repl => format!("toy.{name}.{}", id.into_raw()),
            (Origin::TopLevel, _) if self.options.product.is_hosted() => "toy.runtime.top_level".into(),
            (Origin::TopLevel, _) => name.to_string(),
            (_, Some(earlier)) => format!("toy.{name}.{earlier}"),
            (_, None) => format!("toy.{name}"),
        }
    }

    pub fn global_symbol(&self, id: GlobalId) -> String {
        let Global { name, contents, span, .. } = &self.program[id];
        match self.symbols.repeated_globals.get(&id) {
            _ if self.exports_global(id) || matches!(contents, Contents::External) => name.to_string(),
            _ if self.sources.is_in_prelude(*span) => format!("toy.runtime.{name}"),
            _ if matches!(self.options.product, Product::ReplEntry(_)) => format!("toy.{name}.g{}", id.into_raw()),
            Some(earlier) => format!("toy.{name}.{earlier}"),
            None => format!("toy.{name}"),
        }
    }

    pub fn exports(&self, id: FunctionId) -> bool {
        self.options.product.exports()
            && is_public(self.program, id)
            && !self.symbols.is_reserved(&self.program[id].name)
    }

    pub fn exports_global(&self, id: GlobalId) -> bool {
        let is_public = is_public_global(self.program, self.sources, id);
        self.options.product.exports() && is_public && !self.symbols.is_reserved(&self.program[id].name)
    }

    /// The C library's names that this object defines, and LLVM might otherwise call.
    pub fn replaced_builtins(&self) -> &[&str] {
        &self.symbols.replaced_builtins
    }
}

/// `main` is exported by way of the entry, and C cannot name a Kaleidoscope operator.
pub(super) fn is_public(program: &Program, id: FunctionId) -> bool {
    let Function { name, linkage, origin, body, .. } = &program[id];
    let is_c_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') && &**name != "main";
    *linkage == Linkage::Public
        && matches!(origin, Origin::Toy | Origin::Kaleidoscope)
        && body.is_some()
        && is_c_name
        && program.crosses_to_c(id)
}

pub(super) fn is_public_global(program: &Program, sources: &Sources, id: GlobalId) -> bool {
    let Global { linkage, contents, span, ty, is_const, .. } = &program[id];
    let crosses = program.types.crosses_to_c(FunctionParameter { ty: *ty, is_reference: true, is_const: *is_const });
    let is_own = !sources.is_in_prelude(*span) && !matches!(contents, Contents::External);
    *linkage == Linkage::Public && is_own && crosses && program.types.fixed_layout(*ty).is_some()
}

/// The names that the product would give to C.
pub(super) fn public_names<'a>(program: &'a Program, sources: &Sources, product: Product) -> FxHashSet<&'a str> {
    if !product.exports() {
        return FxHashSet::default();
    }
    let functions = program.functions.iter().filter(|&(id, _)| is_public(program, id));
    let globals = program.globals.iter().filter(|&(id, _)| is_public_global(program, sources, id));
    functions.map(|(_, function)| &*function.name).chain(globals.map(|(_, global)| &*global.name)).collect()
}

/// Whether C can call a function just as it is, so that exporting it takes only a second name.
pub(super) fn suits_c(context: &Context, id: FunctionId) -> bool {
    let (types, architecture) = (&context.program.types, context.options.architecture);
    let [ours, theirs] = [Instance::Source(id), Instance::Export(id)].map(|instance| context.signature(instance));
    let [our_way, their_way] = [&ours, &theirs].map(|signature| abi::classify(architecture, types, signature, &[]));
    // An array that takes no memory can be so long that its length is negative.
    let has_sure_lengths = |parameter: &Parameter| match *parameter.dimensions {
        [Dimension::Open, ref inner @ ..] => {
            let is_fixed = |dimension: &Dimension| matches!(dimension, Dimension::Fixed(1..));
            inner.iter().all(is_fixed) && types.layout(types.innermost(parameter.ty)).size > 0
        }
        ref dimensions => dimensions.iter().all(|dimension| matches!(dimension, Dimension::Fixed(_))),
    };
    let is_converted = |ty| types.owns_memory(ty) || matches!(ty, Type::Function(_));
    !context.options.product.recovers()
        && ours.convention != Convention::Tail
        && our_way == their_way
        && !is_converted(context.program[id].signature.result)
        && context.program[id].signature.result != Type::FILE
        && !context.program[id].signature.parameters.iter().any(|parameter| is_converted(parameter.ty))
        && context.program[id].signature.parameters.iter().all(has_sure_lengths)
}

/// An error for each public name that an object cannot export.
pub fn reserved_exports(plan: &Plan) -> Vec<Diagnostic> {
    let Plan { program, sources, .. } = plan;
    let functions = plan.functions.iter().filter(|&&id| is_public(program, id)).map(|&id| &program[id]);
    let globals = plan.globals.iter().filter(|&&id| is_public_global(program, sources, id)).map(|&id| &program[id]);
    let names = functions.map(|it| (&it.name, it.span)).chain(globals.map(|it| (&it.name, it.span)));
    let reserved: FxHashMap<_, _> = names.filter(|(name, _)| plan.symbols.is_reserved(name)).collect();
    let error = |(name, span)| {
        let message = format!("`{name}` cannot be exported, because this object itself needs C's `{name}`");
        Diagnostic::new(Code::ReservedExport, span, message).help("make it `static`, or give it another name")
    };
    let mut errors: Vec<_> = reserved.into_iter().map(error).collect();
    errors.sort_by_key(Diagnostic::span);
    errors
}
