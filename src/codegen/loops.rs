//! Loops, and the jumps out of them.
//!
//! ```text
//! for (int i = 0; i < n; i++) body        test:  i = phi [0, before], [next, step]
//!                                                br i < n, body, end
//!                                         body:  ...
//!                                         step:  next = i + 1
//!                                                br test
//! ```

use super::function::{Lowering, Operand};
use crate::llvm::{Block, FloatOp, LoopHint, Phi, Value};
use crate::source::Span;
use crate::typed::*;

/// A block that is made only if something jumps to it.
#[derive(Clone, Copy)]
pub struct Label<'m> {
    name: &'static str,
    block: Option<Block<'m>>,
}

impl<'m> Label<'m> {
    pub fn new(name: &'static str) -> Self {
        Self { name, block: None }
    }

    pub fn block(&mut self, lowering: &Lowering<'m, '_>) -> Block<'m> {
        *self.block.get_or_insert_with(|| lowering.block(self.name))
    }
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy)]
pub struct JumpTarget<'m> {
    pub end: Label<'m>,
    /// A `switch` has none.
    pub next_pass: Option<Label<'m>>,
    /// How much heap memory was owned outside.
    pub owned: usize,
}

impl<'m> Lowering<'m, '_> {
    pub fn fall_into(&mut self, label: &mut Label<'m>) {
        if self.is_live() {
            self.builder.br(label.block(self));
        }
    }

    /// Goes on at a label. If nothing jumps to it, control stays dead.
    pub fn arrive_at(&mut self, label: Label<'m>) {
        label.block.into_iter().for_each(|block| self.builder.continue_in(block));
    }

    pub fn break_statement(&mut self) {
        let last = self.targets.len() - 1;
        let JumpTarget { mut end, owned, .. } = self.targets[last];
        self.release_from(owned);
        self.fall_into(&mut end);
        self.targets[last].end = end;
    }

    pub fn continue_statement(&mut self) {
        let index =
            self.targets.iter().rposition(|target| target.next_pass.is_some()).expect("the checker found a loop");
        let JumpTarget { mut next_pass, owned, .. } = self.targets[index];
        self.release_from(owned);
        next_pass.iter_mut().for_each(|label| self.fall_into(label));
        self.targets[index].next_pass = next_pass;
    }

    pub fn loop_statement(&mut self, repeated: &Loop) {
        let mut end = Label::new("loop.end");
        if !self.counted_loop(repeated, &mut end) {
            self.plain_loop(repeated, &mut end, &[]);
        }
        self.arrive_at(end);
    }

    pub fn plain_loop(&mut self, repeated: &Loop, end: &mut Label<'m>, hints: &[LoopHint]) {
        let (top, phis) = self.start_loop(&repeated.counters);
        let test = repeated.test.filter(|&test| self.body.integer(test) != Some(1));
        if let (Some(test), true) = (test, repeated.tests_first) {
            let body = self.block("loop.body");
            self.at(self.body[test].span);
            self.branch(test, body, end.block(self));
            self.builder.continue_in(body);
        }
        self.targets.push(JumpTarget { end: *end, next_pass: Some(Label::new("loop.step")), owned: self.owned.len() });
        self.statement(repeated.body);
        let target = self.targets.pop().expect("it was pushed above");
        *end = target.end;
        if let Some(mut step) = target.next_pass.filter(|step| step.block.is_some()) {
            self.fall_into(&mut step);
            self.arrive_at(step);
        }
        if !self.is_live() {
            return;
        }
        if let Some(step) = repeated.step {
            self.at(self.body[step].span);
            self.scoped(|lowering| lowering.value(step));
        }
        self.feed_back(&phis);
        match test.filter(|_| !repeated.tests_first) {
            Some(test) => {
                self.at(self.body[test].span);
                self.branch(test, top, end.block(self));
            }
            None if hints.is_empty() => self.builder.br(top),
            None => self.builder.br_with_hints(top, hints),
        }
    }

    /// Opens a loop's first block, where each counter is a phi of its first value and its next.
    fn start_loop(&mut self, counters: &[LocalId]) -> (Block<'m>, Vec<(LocalId, Phi<'m>)>) {
        let (before, top) = (self.builder.block(), self.block("loop"));
        self.builder.br(top);
        self.builder.continue_in(top);
        let mut phis = Vec::new();
        for &counter in counters {
            let Operand::Number(first) = self.locals[counter] else { continue };
            let phi = self.builder.phi(first.ty());
            phi.add_incoming(first, before);
            self.locals.insert(counter, Operand::Number(phi.value().named(self.name_of(counter))));
            phis.push((counter, phi));
        }
        self.look_for_interrupt();
        (top, phis)
    }

    fn feed_back(&self, phis: &[(LocalId, Phi<'m>)]) {
        for &(counter, phi) in phis {
            let Operand::Number(next) = self.locals[counter] else { unreachable!("a counter stays a number") };
            phi.add_incoming(next.named(&format!("{}.next", self.name_of(counter))), self.builder.block());
        }
    }

    /// Kaleidoscope's `for`, whose test comes after the body and sees the counter not yet advanced.
    pub fn repeat(&mut self, counter: LocalId, [body, step, test]: [ExprId; 3], span: Span) -> Value<'m> {
        let (top, phis) = self.start_loop(&[counter]);
        self.at(self.body[body].span);
        self.value(body);
        self.at(span);
        let (step, goes_on) = (self.number(step), self.number(test));
        let advance = |lowering: &Self, old| Operand::Number(lowering.builder.float_op(FloatOp::Add, old, step));
        match self.locals[counter] {
            Operand::Memory(address) => {
                let Operand::Number(old) = self.load(address, Type::DOUBLE, None) else {
                    unreachable!("it is a `double`")
                };
                self.store(address, advance(self, old), Type::DOUBLE, None);
            }
            Operand::Number(old) => _ = self.locals.insert(counter, advance(self, old)),
            _ => unreachable!("it is a `double`"),
        }
        self.feed_back(&phis);
        let end = self.block("loop.end");
        self.builder.cond_br(goes_on, top, end);
        self.builder.continue_in(end);
        self.unit.module.const_zero(step.ty())
    }
}
