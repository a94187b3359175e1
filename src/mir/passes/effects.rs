//! What memory each function may write, and read if it is pure. That tells which loads and calls a loop keeps the same.
//!
//! ```text
//! void put(int a[], int i) { a[i] = 0; count++ }     an `int` element of parameter 0, and the global `count`
//! void clear() { put(table, 0) }                     an `int` element of `table`, and the global `count`
//! ```

use rustc_hash::FxHashMap;

use crate::mir::{
    Access, Body, Call, Element, External, Function, Instance, Op, Program, Purity, Scalar, Symbol, Value,
};
use crate::parallel;
use crate::typed::{self, Contents, GlobalId, Origin};

/// A function that writes more regions than this is taken to write everything.
const MOST_REGIONS: usize = 16;
/// A longer chain of pure functions is found only if each is written before its caller.
const DEEPEST_PURE_CALLS: usize = 2;

/// The object that an address points into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    Slot(Value),
    /// What this function has taken from the heap, by the call that did so.
    Allocation(Value),
    Global(GlobalId),
    Parameter(u32),
    Heap,
    Unknown,
}

/// Some of the memory of a root.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Region {
    root: Root,
    /// `None` for all of it.
    part: Option<(Access, Scalar)>,
}

const EVERYTHING: Region = Region { root: Root::Unknown, part: None };

impl Root {
    fn may_overlap(self, other: Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Allocation(_), Self::Heap) | (Self::Heap, Self::Allocation(_)) => true,
            // The arguments were chosen before this memory existed.
            (Self::Slot(_) | Self::Allocation(_), _) | (_, Self::Slot(_) | Self::Allocation(_)) => self == other,
            (Self::Parameter(_), _) | (_, Self::Parameter(_)) => true,
            (Self::Global(_) | Self::Heap, _) => self == other,
        }
    }
}

impl Region {
    fn new(root: Root, access: Access, ty: Scalar) -> Self {
        Self {
            root,
            part: (!matches!(access, Access::Untyped | Access::Volatile | Access::Unaligned)).then_some((access, ty)),
        }
    }

    pub fn may_overlap(self, other: Self) -> bool {
        // C may see an integer with either sign.
        let shape =
            |ty| if let Scalar::Number(number) = ty { Some((number.size(), number.is_floating())) } else { None };
        let parts = self.part.zip(other.part);
        self.root.may_overlap(other.root)
            && parts.is_none_or(|(first, second)| first.0.may_overlap(second.0) && shape(first.1) == shape(second.1))
    }
}

pub struct Effects<'a> {
    source: &'a typed::Program,
    /// What each function's callers can see it write.
    writes: FxHashMap<Instance, Vec<Region>>,
    /// What the pure functions read. But for faults, they do nothing but give a result.
    reads: FxHashMap<Instance, Vec<Region>>,
}

impl<'a> Effects<'a> {
    pub fn of(program: &Program, source: &'a typed::Program) -> Self {
        let writes = program.functions.iter().map(|function| (function.instance, declared_writes(function, source)));
        let mut effects = Self { source, writes: writes.collect(), reads: FxHashMap::default() };
        let mut calls_of = FxHashMap::<Instance, Vec<_>>::default();
        let mut changed = Vec::new();
        let writes_and_calls = parallel::map(&program.functions, |function| {
            let body = function.body.as_ref()?;
            let writes: Vec<_> = body.code().flat_map(|value| effects.written_by(body, value)).collect();
            let calls: Vec<_> = body.code().filter(|&value| matches!(body[value].op, Op::Call(_))).collect();
            Some((function.instance, body, writes, calls))
        });
        for (function, body, writes, calls) in writes_and_calls.into_iter().flatten() {
            effects.add(function, writes);
            for value in calls {
                if let Op::Call(call) = &body[value].op {
                    calls_of.entry(call.callee).or_default().push((function, body, value));
                }
            }
            changed.push(function);
        }
        // A function's regions grow only a few times, and each time only its own calls are looked at again.
        while let Some(callee) = changed.pop() {
            for &(caller, body, call) in calls_of.get(&callee).into_iter().flatten() {
                if effects.add(caller, effects.written_by(body, call)) {
                    changed.push(caller);
                }
            }
        }
        for _ in 0..DEEPEST_PURE_CALLS {
            for function in &program.functions {
                if effects.writes[&function.instance].is_empty() && !effects.is_pure(function.instance) {
                    let reads = effects.reads_if_pure(function);
                    effects.reads.extend(reads.map(|reads| (function.instance, reads)));
                }
            }
        }
        effects
    }

    pub fn is_pure(&self, function: Instance) -> bool {
        self.reads.contains_key(&function)
    }

    /// For a function that writes nothing.
    fn reads_if_pure(&self, function: &Function) -> Option<Vec<Region>> {
        let (body, mut all) = (function.body.as_ref()?, Vec::new());
        let takes_addresses = function.signature.arguments().any(|it| it.scalar() == Scalar::Address);
        for value in body.code() {
            let regions = match body[value].op {
                Op::Load(_, Access::Volatile) | Op::Frame => return None,
                Op::Load(address, access) => vec![self.region(body, address, access, body.type_of(value))],
                Op::Copy { from, .. } => vec![Region { root: self.root(body, from), part: None }],
                Op::Call(ref call) if call.callee == function.instance && !takes_addresses => continue,
                Op::Call(ref call) => self.read_by_call(body, call)?,
                Op::Store { .. } | Op::Zero { .. } | Op::Describe(_) | Op::Slot(..) | Op::Phi | Op::Site => continue,
                ref other => match other.purity() {
                    Purity::Pure | Purity::MayFault => continue,
                    Purity::Reads | Purity::Acts => return None,
                },
            };
            for region in regions {
                if !matches!(region.root, Root::Slot(_)) && !all.contains(&region) {
                    all.push(region);
                }
            }
            if all.len() > MOST_REGIONS {
                return None;
            }
        }
        Some(all)
    }

    /// `None` unless the callee is pure.
    pub fn read_by_call(&self, body: &Body, call: &Call) -> Option<Vec<Region>> {
        Some(self.as_seen_by_caller(body, call, self.reads.get(&call.callee)?.clone()))
    }

    /// Tells whether any of the regions is new.
    fn add(&mut self, function: Instance, regions: Vec<Region>) -> bool {
        let mut has_grown = false;
        for region in regions.into_iter().filter(|region| !matches!(region.root, Root::Slot(_) | Root::Allocation(_))) {
            let known = self.writes.entry(function).or_default();
            if !known.contains(&region) && !known.contains(&EVERYTHING) {
                known.push(if known.len() < MOST_REGIONS { region } else { EVERYTHING });
                has_grown = true;
            }
        }
        has_grown
    }

    /// What an instruction may write. What a failing check writes does not count, since nothing runs after it.
    pub fn written_by(&self, body: &Body, instruction: Value) -> Vec<Region> {
        match body[instruction].op {
            Op::Store { address, value, access } => vec![self.region(body, address, access, body.type_of(value))],
            Op::Copy { to, .. } | Op::Zero { to, .. } => vec![Region { root: self.root(body, to), part: None }],
            Op::Call(ref call) => self.written_by_call(body, call),
            Op::Constant(_)
            | Op::Parameter(_)
            | Op::Slot(..)
            | Op::Symbol(_)
            | Op::Phi
            | Op::Unary(..)
            | Op::Arithmetic(..)
            | Op::Overflows(..)
            | Op::Compare(..)
            | Op::InBounds(..)
            | Op::Select(..)
            | Op::Convert(_)
            | Op::Math(..)
            | Op::Offset(..)
            | Op::Element(_)
            | Op::Load(..)
            | Op::Check(_)
            | Op::Site
            | Op::Frame
            | Op::Describe(_) => Vec::new(),
        }
    }

    fn written_by_call(&self, body: &Body, call: &Call) -> Vec<Region> {
        self.as_seen_by_caller(body, call, self.writes.get(&call.callee).cloned().unwrap_or_else(|| vec![EVERYTHING]))
    }

    fn as_seen_by_caller(&self, body: &Body, call: &Call, mut regions: Vec<Region>) -> Vec<Region> {
        for region in &mut regions {
            if let Root::Parameter(index) = region.root {
                region.root = self.root(body, call.arguments[index as usize]);
            }
        }
        regions
    }

    pub fn region(&self, body: &Body, address: Value, access: Access, ty: Scalar) -> Region {
        Region::new(self.root(body, address), access, ty)
    }

    fn root(&self, body: &Body, mut address: Value) -> Root {
        loop {
            match body[address].op {
                Op::Offset(whole, _) | Op::Element(Element { array: whole, .. }) => address = whole,
                Op::Slot(..) => return Root::Slot(address),
                Op::Parameter(index) => return Root::Parameter(index),
                // C may have two names for one variable.
                Op::Symbol(Symbol::Global(global)) if !matches!(self.source[global].contents, Contents::External) => {
                    return Root::Global(global);
                }
                Op::Load(_, Access::Start) => return Root::Heap,
                Op::Call(ref call) if call.callee == Instance::External(External::Calloc) => {
                    return Root::Allocation(address);
                }
                _ => return Root::Unknown,
            }
        }
    }
}

/// What a function with no body here may write.
fn declared_writes(function: &Function, source: &typed::Program) -> Vec<Region> {
    if function.body.is_some() {
        return Vec::new();
    }
    let arguments = || function.signature.arguments().map(|parameter| parameter.scalar());
    let writes_only_arguments = match function.instance {
        Instance::External(external) => match external {
            External::Calloc | External::Strlen | External::Printf | External::Fprintf | External::HostThread => {
                return Vec::new();
            }
            External::Free | External::Memmove | External::Snprintf => true,
            External::Setjmp | External::HostCall => false,
        },
        // In the prelude a `long` may be a pointer, and `lgamma` sets C's `signgam`.
        Instance::Source(id) => {
            let typed::Function { name, origin, body, .. } = &source[id];
            let may_take_pointer = function.signature.is_variadic || arguments().any(|ty| ty == Scalar::LONG);
            *origin == Origin::Prelude && body.is_none() && !may_take_pointer && !name.starts_with("lgamma")
        }
        Instance::LargeFrame(_)
        | Instance::Export(_)
        | Instance::HostEntry(_)
        | Instance::ErrorReport
        | Instance::Specialized(..)
        | Instance::Kernel(..)
        | Instance::Thunk(..)
        | Instance::ThunkForC(_)
        | Instance::Callback(..)
        | Instance::Glue(..)
        | Instance::Indirect(_)
        | Instance::Destructor
        | Instance::Constructor => false,
    };
    if !writes_only_arguments {
        return vec![EVERYTHING];
    }
    let addresses = (0..).zip(arguments()).filter(|&(_, ty)| ty == Scalar::Address);
    addresses.map(|(index, _)| Region { root: Root::Parameter(index), part: None }).collect()
}
