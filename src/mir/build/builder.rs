//! The state of the function being built, and what every part of the builder needs: sites, names and checks.

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::Frame;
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
    /// A struct, or a variable that lives in memory, by its address.
    Memory(Value),
    Array(View),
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
    pub origin: Origin,
    pub checks: Checks,
    pub locals: ArenaMap<LocalId, Operand>,
    /// The memory of variables that a `switch` has made ahead of their declarations.
    pub bypassed: FxHashMap<LocalId, Value>,
    pub scopes: Scopes,
    pub frame: Frame,
    /// While another function's code is read on a call's behalf, that call.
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
            origin: Origin::Prelude,
            checks: context.program.checks,
            locals: ArenaMap::default(),
            bypassed: FxHashMap::default(),
            scopes: Scopes::default(),
            frame: Frame::default(),
            pinned_span: None,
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

    /// The run-time support has no source to step into, so it is left out.
    pub fn describes_variables(&self) -> bool {
        self.context.options.debug_info == DebugInfo::Full && self.origin != Origin::Prelude
    }

    pub fn bind(&mut self, local: LocalId, operand: Operand, parameter: Option<u16>) {
        let Local { span: name, ty, .. } = self.body[local];
        let place = match &operand {
            Operand::Memory(address) => Some((*address, &[][..])),
            Operand::Array(view) => Some((view.start, &view.lengths[..])),
            Operand::Nothing | Operand::Number(_) | Operand::String { .. } => None,
        };
        if let Some((address, lengths)) = place.filter(|_| self.describes_variables()) {
            self.mir
                .push(Op::Describe(Variable { name, ty, parameter, address, lengths: lengths.into() }.into()), None);
        }
        self.locals.insert(local, operand);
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
    pub fn fail(&mut self, failure: Runtime, span: Span) {
        let never = self.mir.bool(false);
        self.require(never, failure, &[], span);
        self.mir.end(Exit::Unreachable);
    }
}
