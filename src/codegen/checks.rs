//! Run-time checks, and the sites of faults and calls.
//!
//! ```text
//! check i < n else fail_index(i, n)    becomes    if (!(i < n)) fail_index(i, n, &sites[2])
//! ```
//!
//! A call's debug location has its site's index for a line. No DWARF is made of that, but LLVM's inliner extends
//! it with the calls that it removes, and `compile::calls` reads the whole chain afterwards.

use std::ops::Range;

use super::function::Translator;
use super::unit::Unit;
use crate::llvm::{self, Attribute, Calls, Cast, DebugInfo, Declaration, Position, Value};
use crate::mir::Instance;
use crate::operator::Arithmetic;
use crate::plan::{SITE_BYTES, SITES_SYMBOL, SiteTable};
use crate::typed::{Number, Runtime};

/// The value of a condition that stops the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FailsIf {
    True,
    False,
}

impl<'m> Unit<'m> {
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
        let module = self.unit.module;
        let operator = module.const_int(module.int_type(32), op.text().as_bytes()[0].into());
        self.check(overflows, FailsIf::True, Runtime::overflow_of(number), &[first, right, operator]);
    }

    /// A branch to a cold block, which calls one of the prelude's functions.
    pub fn check(&mut self, test: Value<'m>, fails_if: FailsIf, failure: Runtime, details: &[Value<'m>]) {
        let function = self.builder.function();
        let (fails, passes) = (function.append_block(failure.name()), function.append_block("ok"));
        match fails_if {
            FailsIf::True => self.builder.cond_br(test, fails, passes),
            FailsIf::False => self.builder.cond_br(test, passes, fails),
        }
        self.builder.position_at_end(fails);
        let callee = self.unit.callee(Instance::runtime(self.unit.plan.program, failure));
        let (mut arguments, signature) = (details.to_vec(), &callee.prototype.signature);
        let address = self.site_address();
        let mut site = self.builder.cast(Cast::PtrToInt, address, self.unit.module.int_type(64));
        // The prelude's `Site` is a struct, which AArch64 passes as an array of registers.
        if let Some(&array) = signature.params.last().filter(|ty| !ty.is_int()) {
            site = self.bundle(array, &[site]);
        }
        arguments.push(site);
        self.traced(|| self.builder.call(callee.function.address(), signature, &arguments));
        self.builder.unreachable();
        self.cold.push(fails);
        self.builder.position_at_end(passes);
    }
}
