//! The state of the function being built, and what every part of the builder needs: sites, names and checks.

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::aliasing::Extent;
use super::memory::Frame;
use super::moves::Variables;
use super::scopes::Scopes;
use super::{Context, Names};
use crate::mir::{self, Check, Exit, Op, Scope, Signature, Site, Value, Variable, Writer};
use crate::options::DebugInfo;
use crate::source::Span;
use crate::typed::*;

/// What an expression gives, and also what a variable is.
#[derive(Clone)]
pub enum Operand {
    Nothing,
    Number(Value),
    String {
        start: Value,
        length: Value,
    },
    /// A struct, a list, or a variable that lives in memory, by its address.
    Memory(Value),
    Array(View),
    /// An argument that owns memory. The callee moves the value out if it may, and otherwise reads or copies it.
    Offered {
        address: Value,
        may_move: Value,
    },
    Function {
        code: Value,
        environment: Value,
        known: Option<FunctionId>,
    },
}

impl Operand {
    /// Where it is in memory.
    pub fn address(&self) -> Value {
        match *self {
            Self::Memory(address) | Self::Offered { address, .. } | Self::Array(View { start: address, .. }) => address,
            Self::Nothing | Self::Number(_) | Self::String { .. } | Self::Function { .. } => {
                unreachable!("it is not in memory")
            }
        }
    }
}

/// An array, or a row or slice of one.
#[derive(Clone)]
pub struct View {
    pub start: Value,
    /// One for each dimension, the outermost first.
    pub lengths: SmallVec<[Value; 2]>,
}

impl View {
    pub fn new(start: Value, lengths: impl IntoIterator<Item = Value>) -> Self {
        Self { start, lengths: lengths.into_iter().collect() }
    }
}

pub struct Builder<'a> {
    pub context: &'a Context<'a>,
    pub program: &'a Program,
    pub types: &'a Types,
    pub signature: &'a Signature,
    pub mir: Writer<'a>,
    /// The code being read.
    pub body: &'a Body,
    /// Generated code counts as the library's.
    pub origin: Origin,
    pub checks: Checks,
    pub locals: ArenaMap<LocalId, Operand>,
    /// The memory of variables that a `switch` has made ahead of their declarations.
    pub bypassed: FxHashMap<LocalId, Value>,
    /// The variables that nested functions use, by where their names start.
    pub captured: FxHashMap<u32, LocalId>,
    pub variables: Variables,
    /// For how long what is read now must stay as it is.
    pub extent: Extent,
    /// The latest expression whose value is not wanted.
    pub discarded: Option<ExprId>,
    pub scopes: Scopes,
    pub frame: Frame,
    /// If set, faults are reported here and not at the code being read, as for the lengths in a callee's parameters.
    /// In the library it is an empty span, which stands for the site that the caller passed.
    pub pinned_span: Option<Span>,
}

impl<'a> Builder<'a> {
    pub fn new(context: &'a Context<'a>, signature: &'a Signature, body: &'a Body, mir: &'a mut mir::Body) -> Self {
        mir.scopes.alloc(Scope::Hidden);
        for (index, parameter) in (0..).zip(signature.arguments()) {
            let value = mir.new_value(Op::Parameter(index), parameter.scalar());
            mir.parameters.push(value);
        }
        let (entry, site) = (mir.new_block("entry"), mir.nowhere());
        let mut mir = Writer::new(mir, site);
        mir.start(entry);
        Self {
            context,
            program: context.program,
            types: &context.program.types,
            signature,
            mir,
            body,
            origin: Origin::Library,
            checks: context.program.checks,
            locals: ArenaMap::default(),
            bypassed: FxHashMap::default(),
            captured: FxHashMap::default(),
            variables: Variables::default(),
            extent: Extent::Unknown,
            discarded: None,
            scopes: Scopes::default(),
            frame: Frame::default(),
            pinned_span: signature.takes_site.then(Span::default),
        }
    }

    /// Whether control can get to where the builder is.
    pub fn is_live(&self) -> bool {
        self.mir.block.is_some()
    }

    /// Says where in the source the next instructions come from.
    pub fn at(&mut self, span: Span) {
        self.mir.site.span = self.pinned_span.unwrap_or(span);
    }

    /// Builds part of a statement at its own place, and then goes back to the place before.
    pub fn located<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.mir.site.span;
        self.at(span);
        let result = build(self);
        self.mir.site.span = before;
        result
    }

    /// Builds code whose variables a debugger should show only there.
    pub fn in_debug_scope<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.mir.site.scope;
        if self.describes_variables() {
            self.mir.site.scope = self.mir.scopes.alloc(Scope::Block(Site { span, scope: outer }));
        }
        let result = build(self);
        self.mir.site.scope = outer;
        result
    }

    /// The run-time support and the library have no source to step into, so they are left out.
    pub fn describes_variables(&self) -> bool {
        self.context.options.debug_info == DebugInfo::Full && !matches!(self.origin, Origin::Prelude | Origin::Library)
    }

    pub fn bind(&mut self, local: LocalId, operand: Operand, parameter: Option<u16>) {
        self.describe(local, &operand, parameter);
        let Local { span, is_captured, is_reference, .. } = self.body[local];
        if is_captured || is_reference {
            self.captured.insert(span.start, local);
        }
        self.locals.insert(local, operand);
    }

    pub fn describe(&mut self, local: LocalId, operand: &Operand, parameter: Option<u16>) {
        let Local { span: name, ty, .. } = self.body[local];
        let (address, lengths) = match operand {
            Operand::Memory(address) => (*address, &[][..]),
            Operand::Array(view) => (view.start, &view.lengths[..]),
            _ => return,
        };
        if self.describes_variables() {
            self.mir
                .push(Op::Describe(Variable { name, ty, parameter, address, lengths: lengths.into() }.into()), None);
        }
    }

    /// Builds code whose borrowed values must last for this extent.
    pub fn within<T>(&mut self, extent: Extent, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.extent, extent);
        let result = build(self);
        self.extent = outer;
        result
    }

    /// `if (test) build`, for code that the compiler makes up.
    pub fn when(&mut self, test: Value, name: &'static str, build: impl FnOnce(&mut Self)) {
        if self.mir.as_integer(test) == Some(1) {
            return build(self);
        }
        let (then, end) = (self.mir.new_block(name), self.mir.new_block("join"));
        self.mir.branch(test, then, end);
        self.mir.start(then);
        build(self);
        self.mir.fall_into(end);
    }

    /// `if (test) first else second`.
    pub fn either(
        &mut self,
        test: Value,
        names: [&'static str; 2],
        first: impl FnOnce(&mut Self),
        second: impl FnOnce(&mut Self),
    ) {
        let [then, otherwise, end] = [names[0], names[1], "join"].map(|name| self.mir.new_block(name));
        self.mir.branch(test, then, otherwise);
        self.mir.start(then);
        first(self);
        if self.is_live() {
            self.mir.jump(end, []);
        }
        self.mir.start(otherwise);
        second(self);
        self.mir.fall_into(end);
    }

    /// Names a value in listings, unless it has a name.
    pub fn name(&mut self, value: Value, name: &str) -> Value {
        if self.context.names == Names::Keep && !matches!(self.mir[value].op, Op::Constant(_) | Op::Symbol(_)) {
            self.mir.names.entry(value).or_insert_with(|| name.into());
        }
        value
    }

    pub fn name_after(&mut self, value: Value, local: LocalId, suffix: &str) -> Value {
        if self.context.names == Names::Keep {
            self.name(value, &[self.context.sources.slice(self.body[local].span), suffix].concat());
        }
        value
    }

    /// A check that `--unchecked` drops.
    pub fn check(&mut self, holds: Value, failure: Runtime, details: &[Value], span: Span) {
        if self.checks != Checks::Unchecked {
            self.require(holds, failure, details, span);
        }
    }

    /// Goes on only if `holds`.
    pub fn require(&mut self, holds: Value, failure: Runtime, details: &[Value], span: Span) {
        if self.mir.as_integer(holds) != Some(1) {
            let check = Check { holds, failure, details: details.into() };
            self.located(span, |builder| builder.mir.push(Op::Check(check.into()), None));
        }
    }

    /// Stops the program.
    pub fn fail(&mut self, failure: Runtime, details: &[Value], span: Span) {
        let never = self.mir.bool(false);
        self.require(never, failure, details, span);
        self.mir.end(Exit::Unreachable);
    }
}
