//! Run-time checks, and the sites of faults and calls.
//!
//! ```text
//! check i < n else fail_index(i, n)    becomes    if (!(i < n)) fail_index(i, n, &sites[2])
//! ```
//!
//! A call's debug location has its site's index for a line. No DWARF is made of that, but LLVM's inliner extends
//! it with the calls that it removes, and `compile::calls` reads the whole chain afterwards.

use std::ops::Range;
use std::rc::Rc;

use super::function::Translator;
use super::unit::{Callee, Unit};
use crate::llvm::{self, Attribute, Builder, Calls, Cast, DebugInfo, Declaration, Linkage, Position, Signature, Value};
use crate::mir::Instance;
use crate::operator::Arithmetic;
use crate::plan::{Layout, SITE_BYTES, SITES_SYMBOL, SiteTable};
use crate::typed::{Number, Runtime};

/// The value of a condition that stops the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FailsIf {
    True,
    False,
}

/// What a check that fails calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Failure {
    pub function: Runtime,
    /// The one that has overflowed.
    pub operator: Option<Arithmetic>,
}

impl<'m> Unit<'m> {
    fn failure_function(&mut self, failure: Failure) -> Rc<Callee<'m>> {
        self.callee(Instance::runtime(self.plan.program, failure.function))
    }

    fn failure_arguments(
        &mut self,
        builder: &Builder<'m>,
        failure: Failure,
        details: &[Value<'m>],
        site: Value<'m>,
    ) -> Vec<Value<'m>> {
        let (module, callee) = (self.module, self.failure_function(failure));
        let operator = failure.operator.map(|op| module.const_int(module.int_type(32), op.text().as_bytes()[0].into()));
        let mut site = builder.cast(Cast::PtrToInt, site, module.int_type(64));
        // The prelude's `Site` is a struct, which AArch64 passes as an array of registers.
        if let Some(&array) = callee.prototype.signature.params.last().filter(|ty| !ty.is_int()) {
            site = builder.insert_value(module.poison(array), 0, site);
        }
        details.iter().copied().chain(operator).chain([site]).collect()
    }

    /// A function that takes the details and the offset of a site, and makes the failing call. Unoptimised code
    /// would spend three more instructions on that at each check, and LLVM a tenth more time.
    fn relay(&mut self, failure: Failure, details: &[Value<'m>]) -> Rc<(llvm::Function<'m>, Signature<'m>)> {
        if let Some(relay) = self.relays.get(&failure) {
            return relay.clone();
        }
        let (module, callee) = (self.module, self.failure_function(failure));
        let types: Vec<_> = details.iter().map(|detail| detail.ty()).chain([module.int_type(32)]).collect();
        let signature = Signature::new(module.void_type(), &types);
        let relay = module.add_function("toy.runtime.relay", &signature);
        relay.set_linkage(Linkage::Internal);
        relay.add_attribute(Position::Function, Attribute::UnwindTable);
        let builder = Builder::new(relay.append_block("entry"));
        let details: Vec<_> = (0..details.len() as u32).map(|index| builder.param(index)).collect();
        let site = builder.gep(module.int_type(8), self.first_site(), builder.param(details.len() as u32));
        let arguments = self.failure_arguments(&builder, failure, &details, site);
        builder.call(callee.function.address(), &callee.prototype.signature, &arguments);
        builder.unreachable();
        self.relays.entry(failure).or_insert(Rc::new((relay, signature))).clone()
    }

    fn first_site(&mut self) -> Value<'m> {
        let module = self.module;
        if let Some(address) = self.first_site {
            return address;
        }
        let address = if self.plan.shares_sites() {
            let sites = module.add_global(SITES_SYMBOL, module.array_type(module.int_type(8), 0));
            sites.set_hidden();
            sites.address()
        } else {
            self.read_only(".sites", module.const_bytes(&SiteTable::new(self.plan, &[self.sites]).bytes), 4)
        };
        *self.first_site.insert(address)
    }

    /// A scope for a function's sites, unless real debug information gives it one or nothing needs it.
    pub fn site_scope(&self, function: llvm::Function<'m>) -> Option<(DebugInfo<'m>, llvm::Scope<'m>)> {
        let info = self.site_locations?;
        let scope =
            info.subprogram(Declaration { name: "", file: info.file("", ""), line: 0 }, None, &[], true, Calls::AsInC);
        function.set_subprogram(scope);
        Some((info, scope))
    }
}

impl<'m> Translator<'m, '_> {
    /// The address of the current instruction's site.
    pub fn site_address(&mut self) -> Value<'m> {
        if let Some(passed) = self.passed_site {
            return self.value(passed);
        }
        let index = self.sites.as_ref().expect("the instruction has a site").start as usize;
        let header = if self.unit.plan.shares_sites() { 0 } else { crate::plan::HEADER_BYTES };
        let first = self.unit.first_site();
        self.builder.byte_offset(first, (header + index * SITE_BYTES) as u64)
    }

    /// Makes the current instruction's call, so that a trace can name it.
    pub fn traced(&self, call: impl FnOnce() -> Value<'m>) -> Value<'m> {
        let is_looked_up = |sites: &Range<u32>| !self.unit.sites.frames[sites.start as usize].starts_trace;
        let sites = self.sites.clone().filter(|sites| self.unit.traces_calls && is_looked_up(sites));
        if let Some((info, scope)) = self.site_scope {
            // Line 0 means no line. LLVM wants some location on any call that it could inline.
            let inline_at = |outer, site| Some(info.location(scope, site + 1, 0, outer));
            let location = sites.clone().and_then(|sites| sites.rev().fold(None, inline_at));
            self.builder.set_location(location.or_else(|| Some(info.location(scope, 0, 0, None))));
        }
        let result = call();
        if sites.is_some() {
            result.add_call_attribute(Position::Function, Attribute::NoMerge);
        }
        if self.site_scope.is_some() {
            self.builder.set_location(None);
        }
        result
    }

    /// `first` is the left operand, but for a sum or a difference the wrapped result. The processor overwrites
    /// that operand, and the prelude can work it out again.
    pub fn check_overflow(
        &mut self,
        overflows: Value<'m>,
        op: Arithmetic,
        number: Number,
        [first, right]: [Value<'m>; 2],
    ) {
        let failure = Failure { function: Runtime::overflow_of(number), operator: Some(op) };
        self.check(overflows, FailsIf::True, failure, &[first, right]);
    }

    /// A branch to a cold block, which calls one of the prelude's functions.
    pub fn check(&mut self, test: Value<'m>, fails_if: FailsIf, failure: Failure, details: &[Value<'m>]) {
        let function = self.builder.function();
        let (fails, passes) = (function.append_block(failure.function.name()), function.append_block("ok"));
        match fails_if {
            FailsIf::True => self.builder.cond_br(test, fails, passes),
            FailsIf::False => self.builder.cond_br(test, passes, fails),
        }
        self.builder.position_at_end(fails);
        if let Some(offset) = self.offset_for_relay() {
            let (relay, signature) = &*self.unit.relay(failure, details);
            self.builder.call(relay.address(), signature, &[details, &[offset]].concat());
        } else {
            let (site, callee) = (self.site_address(), self.unit.failure_function(failure));
            let arguments = self.unit.failure_arguments(&self.builder, failure, details, site);
            self.traced(|| self.builder.call(callee.function.address(), &callee.prototype.signature, &arguments));
        }
        self.builder.unreachable();
        self.cold.push(fails);
        self.builder.position_at_end(passes);
    }

    /// A relay pays only in a large program. It would show in a debugger, and has no place in a trace.
    fn offset_for_relay(&self) -> Option<Value<'m>> {
        let (module, index) = (self.unit.module, self.sites.as_ref()?.start as usize);
        let suits_relay = self.unit.plan.layout == Layout::Split
            && self.unit.debug.is_none()
            && self.passed_site.is_none()
            && self.unit.sites.frames[index].starts_trace;
        suits_relay.then(|| module.const_int(module.int_type(32), (index * SITE_BYTES) as i64))
    }
}
