//! Functions: which there are, and what each takes and gives.

use rustc_hash::FxHashMap;

use super::{Body, Op, Overflow, Scalar, Symbol};
use crate::options::Product;
use crate::typed::{self, FunctionId, FunctionTypeId, Runtime, Type};

/// Names a function, whether the source has it or the compiler makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Instance {
    /// As it was written. With no body, it is C's.
    Source(FunctionId),
    /// The code of a function with so large a frame that `Source` only tests the stack, and then calls this.
    LargeFrame(FunctionId),
    /// A copy of a function for the first functions that it is given as arguments.
    Specialized(FunctionId, Known),
    /// The nth loop that is taken out of one of those three, to be compiled for AVX2.
    Kernel(FunctionId, Known, u8),
    /// Takes the arguments of a function type, an environment and a site, and calls a function.
    Thunk(FunctionId, FunctionTypeId),
    /// The same for a function of C's, whose address is the environment.
    ThunkForC(FunctionTypeId),
    /// What C is given in place of a function.
    Callback(FunctionId, FunctionTypeId),
    Glue(Glue, Type),
    /// What C calls, where it passes things another way or is to survive an error.
    Export(FunctionId),
    /// What Rust calls.
    HostEntry(FunctionId),
    /// `LIBRARY_error()`.
    ErrorReport,
    /// Writes the initial values of the globals that need code for that, before anything else runs.
    Constructor,
    /// Frees what the globals hold.
    Destructor,
    External(External),
    /// Whichever function the first argument is the address of.
    Indirect(Indirect),
}

pub type Known = [Option<FunctionId>; 2];

/// What the compiler writes for a type. Each takes the address of a value first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Glue {
    /// Frees what it owns.
    Drop,
    /// The same, for so many in a row.
    DropElements,
    EndLoan,
    /// Makes it a copy of another value, for a type that holds a list or a map.
    Copy,
    /// Counts one more reference to each of its strings, whose bytes have just been copied.
    Retain,
    /// Replaces each of its strings, which are C's or Rust's, with a copy.
    Import,
    /// Marks its strings and lists, so that nothing counts references or loans in them.
    Freeze,
    /// Lets the strings of a frozen value be freed.
    Thaw,
    RequireUnused,
    /// Gives 0 if it equals another value.
    Equal,
    Compare,
    Hash,
    /// These take the string to add to first.
    Show,
    ShowExactly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Indirect {
    Thunk(FunctionTypeId),
    C(FunctionTypeId),
    /// It takes up to three words, and gives nothing.
    Words,
}

/// The functions from outside that generated code calls by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum External {
    Calloc,
    Free,
    Strlen,
    Printf,
    Fprintf,
    Snprintf,
    Setjmp,
    Memmove,
    /// Gives the `Thread` of the thread that asks. The JIT cannot link thread-local variables.
    HostThread,
    /// Runs one of the host's functions. Unless it gives 0, the words hold a complaint.
    HostCall,
}

impl External {
    pub fn name(self) -> &'static str {
        match self {
            Self::Calloc => "calloc",
            Self::Free => "free",
            Self::Strlen => "strlen",
            Self::Printf => "printf",
            Self::Fprintf => "fprintf",
            Self::Snprintf => "snprintf",
            Self::Setjmp => "_setjmp",
            Self::Memmove => "memmove",
            Self::HostThread => "toy.host.thread",
            Self::HostCall => "toy.host.call",
        }
    }
}

impl Instance {
    /// The function of the source that it is made from.
    pub fn source(self) -> Option<FunctionId> {
        match self {
            Self::Source(id)
            | Self::LargeFrame(id)
            | Self::Specialized(id, _)
            | Self::Kernel(id, ..)
            | Self::Export(id)
            | Self::HostEntry(id) => Some(id),
            Self::Thunk(..)
            | Self::ThunkForC(_)
            | Self::Callback(..)
            | Self::Glue(..)
            | Self::ErrorReport
            | Self::Constructor
            | Self::Destructor
            | Self::External(_)
            | Self::Indirect(_) => None,
        }
    }

    /// What a listing calls it.
    pub fn name(self, source: &typed::Program) -> String {
        let function_type = |ty| source.types.name(Type::Function(ty));
        match self {
            Self::Source(id) => source[id].name.to_string(),
            Self::LargeFrame(id) => format!("{}.large_frame", source[id].name),
            Self::Specialized(id, known) => {
                let given: Vec<_> = known.into_iter().flatten().map(|given| &*source[given].name).collect();
                format!("{}<{}>", source[id].name, given.join(", "))
            }
            Self::Kernel(id, _, number) => format!("{}.avx2.{number}", source[id].name),
            Self::Thunk(id, _) => format!("{}.thunk", source[id].name),
            Self::ThunkForC(ty) => format!("toy.thunk<{}>", function_type(ty)),
            Self::Callback(id, _) => format!("{}.callback", source[id].name),
            Self::Glue(glue, ty) => format!("toy.{glue:?}<{}>", source.types.name(ty)),
            Self::Export(id) => format!("{}.export", source[id].name),
            Self::HostEntry(id) => format!("{}.host_entry", source[id].name),
            Self::ErrorReport => "toy.error_report".into(),
            Self::Constructor => "toy.constructor".into(),
            Self::Destructor => "toy.destructor".into(),
            Self::External(function) => function.name().into(),
            Self::Indirect(_) => "indirect".into(),
        }
    }

    /// Whether it is made from a type, and so is the same wherever it is made.
    pub fn is_generated(self) -> bool {
        matches!(self, Self::Thunk(..) | Self::ThunkForC(_) | Self::Callback(..) | Self::Glue(..))
    }

    /// Whether it is a way in that an error jumps back to.
    pub fn sets_guard(self, product: Product) -> bool {
        matches!(self, Self::Export(_) | Self::HostEntry(_)) && product.recovers()
    }

    pub fn runtime(program: &typed::Program, function: Runtime) -> Self {
        Self::Source(program.runtime_function(function))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    Scalar(Scalar),
    /// A `long` that is never negative.
    Length,
    /// A struct by value, or as a result a string or a list too. In MIR it is the address of a copy that the callee may change.
    Memory(Type),
}

impl Parameter {
    pub const ADDRESS: Self = Self::Scalar(Scalar::Address);

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Scalar(scalar) => scalar,
            Self::Length => Scalar::LONG,
            Self::Memory(_) => Scalar::Address,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    C,
    /// As C's, but a big struct is copied only once.
    Toy,
    /// A call just before a return uses no stack.
    Tail,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// The address for a result in memory comes before the other arguments.
    pub result: Option<Parameter>,
    pub is_variadic: bool,
    /// Whether its last parameter is the site at which it reports every fault.
    pub takes_site: bool,
    pub convention: Convention,
}

impl Signature {
    pub fn with_site(mut self) -> Self {
        self.parameters.push(Parameter::ADDRESS);
        Self { takes_site: true, ..self }
    }

    /// The type of the value that a call gives.
    pub fn value(&self) -> Option<Scalar> {
        self.result.filter(|_| self.result_in_memory().is_none()).map(Parameter::scalar)
    }

    pub fn result_in_memory(&self) -> Option<Type> {
        let Some(Parameter::Memory(ty)) = self.result else { return None };
        Some(ty)
    }

    /// What a call passes, from first to last.
    pub fn arguments(&self) -> impl Iterator<Item = Parameter> {
        self.result_in_memory().map(Parameter::Memory).into_iter().chain(self.parameters.iter().copied())
    }
}

#[derive(Debug)]
pub struct Function {
    pub instance: Instance,
    pub signature: Signature,
    /// `None` if it is defined elsewhere.
    pub body: Option<Body>,
}

/// The functions that some roots reach.
#[derive(Debug, Default)]
pub struct Program {
    pub functions: Vec<Function>,
    indices: FxHashMap<Instance, usize>,
}

impl Program {
    pub fn new(functions: Vec<Function>) -> Self {
        let indices = functions.iter().enumerate().map(|(index, function)| (function.instance, index)).collect();
        Self { functions, indices }
    }

    pub fn index_of(&self, instance: Instance) -> Option<usize> {
        self.indices.get(&instance).copied()
    }
}

impl std::ops::Index<Instance> for Program {
    type Output = Function;

    fn index(&self, instance: Instance) -> &Function {
        &self.functions[self.indices[&instance]]
    }
}

impl Body {
    /// The callee of each call.
    pub fn callees(&self) -> impl Iterator<Item = Instance> {
        self.code().filter_map(|value| if let Op::Call(call) = &self[value].op { Some(call.callee) } else { None })
    }

    /// The functions that it calls, names or may fail through, each once.
    pub fn references(&self, program: &typed::Program) -> Vec<Instance> {
        let (mut found, mut failures) = (Vec::new(), Vec::new());
        for value in self.code() {
            let failure = match &self[value].op {
                Op::Call(call) => {
                    found.push(call.callee);
                    continue;
                }
                Op::Check(check) => check.failure,
                Op::Arithmetic(_, Overflow::Checked, ..) => Runtime::overflow_of(self.number_of(value)),
                _ => continue,
            };
            if !failures.contains(&failure) {
                failures.push(failure);
            }
        }
        found.extend(failures.into_iter().map(|failure| Instance::runtime(program, failure)));
        for symbol in self.symbols() {
            if let &Symbol::Function(function) = symbol {
                found.push(function);
            }
        }
        found.sort();
        found.dedup();
        found
    }
}
