//! Run-time checks. Each is a branch to a cold block, which calls one of the prelude's `fail_` functions.
//!
//! ```text
//! a[i]    becomes    if (!(i < len(a))) fail_index(i, len(a), site)
//! ```

use super::function::{Lowering, Operand};
use crate::llvm::{Access, Value};
use crate::source::Span;
use crate::typed::{Checks, Type};

impl<'m> Lowering<'m, '_> {
    /// A check that `--unchecked` drops.
    pub fn check(&mut self, holds: Value<'m>, failure: &str, details: &[Value<'m>], span: Span) {
        if self.checks != Checks::Unchecked {
            self.require(holds, failure, details, span);
        }
    }

    /// Goes on only if `holds`.
    pub fn require(&mut self, holds: Value<'m>, failure: &str, details: &[Value<'m>], span: Span) {
        self.fail_if(holds, false, failure, details, span);
    }

    pub fn fail_if(&mut self, test: Value<'m>, outcome: bool, failure: &str, details: &[Value<'m>], span: Span) {
        if test.as_const_int().is_some_and(|known| (known != 0) != outcome) {
            return;
        }
        let (fails, passes) = (self.block(failure), self.block("ok"));
        let (then, otherwise) = if outcome { (fails, passes) } else { (passes, fails) };
        self.builder.cond_br(test, then, otherwise);
        self.builder.position_at_end(fails);
        self.fail(failure, details, span);
        self.cold.push(fails);
        self.builder.position_at_end(passes);
    }

    /// Stops the program.
    pub fn fail(&mut self, failure: &str, details: &[Value<'m>], span: Span) {
        self.at(span);
        let callee = self.unit.runtime(failure);
        let mut arguments = details.to_vec();
        let site = self.site(span);
        // A `Site` travels in two registers, which AArch64 has as one array.
        match callee.prototype.signature.params[details.len()..] {
            [pair] => arguments.push(self.bundle(pair, &site)),
            _ => arguments.extend(site),
        }
        self.builder.call_function(callee.function, &arguments);
        self.builder.unreachable();
    }

    /// The two halves of the prelude's `Site`: the file's name, and the line and column.
    fn site(&mut self, span: Span) -> [Value<'m>; 2] {
        let file = self.unit.plan.sources.file_of(span);
        let (name, position) = (self.unit.text(file.name().as_bytes()), file.position(span.start));
        let place = self.unit.long(i64::from(position.column) << 32 | i64::from(position.line));
        [self.unit.module.const_ptr_to_int(name, place.ty()), place]
    }

    pub fn site_value(&mut self, ty: Type, span: Span) -> Operand<'m> {
        let address = self.stack_slot(ty, "site");
        for (offset, half) in [0, 8].into_iter().zip(self.site(span)) {
            self.builder.store(half, self.builder.byte_offset(address, offset), Access::aligned(8));
        }
        Operand::Memory(address)
    }
}
