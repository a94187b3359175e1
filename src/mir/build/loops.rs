//! Loops. A counter that only the step changes is a phi.
//!
//! ```text
//! for (int i = 0; i < n; i++) body               jump loop(0)
//!                                     loop(i):   branch i < n, loop.body, loop.end
//!                                     loop.body: ...
//!                                                jump loop(i + 1)
//! ```

use super::builder::{Builder, Operand};
use crate::mir::{Access, BlockId, Edge, Scalar, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::source::Span;
use crate::typed::*;

impl Builder<'_> {
    pub fn build_loop(&mut self, repeated: &Loop) {
        let (step, end) = (self.mir.new_block("loop.step"), self.mir.new_block("loop.end"));
        let header = self.start_loop(&repeated.counters);
        if repeated.tests_first {
            self.build_loop_test(repeated.test, "loop.body", end);
        }
        self.build_loop_body(step, end, |builder| builder.build_statement(repeated.body));
        if self.is_live() {
            if let Some(step) = repeated.step {
                self.at(self.body[step].span);
                self.build_effect(step);
            }
            if !repeated.tests_first {
                self.build_loop_test(repeated.test, "loop.again", end);
            }
            let again = self.back_edge(header, &repeated.counters);
            self.mir.jump(again.to, again.arguments);
        }
        self.mir.fall_into(end);
    }

    /// Leaves for `end` unless the test holds.
    fn build_loop_test(&mut self, test: Option<ExprId>, onward: &'static str, end: BlockId) {
        let Some(test) = test.filter(|&test| self.body.integer(test) != Some(1)) else { return };
        let onward = self.mir.new_block(onward);
        self.at(self.body[test].span);
        self.build_branch(test, onward, end);
        self.mir.start(onward);
    }

    /// Opens a loop's header, with a phi for each counter that is not in memory.
    fn start_loop(&mut self, counters: &[LocalId]) -> BlockId {
        let (header, mut first_values) = (self.mir.new_block("loop"), Vec::new());
        for &counter in counters {
            let Operand::Number(first) = self.locals[counter] else { continue };
            let ty = self.mir.type_of(first);
            let phi = self.mir.new_phi(header, ty);
            self.name_after(phi, counter, "");
            self.locals.insert(counter, Operand::Number(phi));
            first_values.push(first);
        }
        self.mir.jump(header, first_values);
        self.mir.start(header);
        self.look_for_interrupt();
        header
    }

    fn back_edge(&mut self, header: BlockId, counters: &[LocalId]) -> Edge {
        let mut edge = Edge::from(header);
        for &counter in counters {
            if let Operand::Number(next) = self.locals[counter] {
                edge.arguments.push(self.name_after(next, counter, ".next"));
            }
        }
        edge
    }

    /// Kaleidoscope's `for`, whose test comes after the body and sees the counter not yet advanced.
    pub fn build_repeat(&mut self, counter: LocalId, [body, step, test]: [ExprId; 3], span: Span) -> Value {
        let (header, double) = (self.start_loop(&[counter]), Scalar::Number(Number::Double));
        self.at(self.body[body].span);
        self.build_value(body);
        self.at(span);
        let step = self.build_number(step);
        let goes_on = self.build_number(test);
        match self.locals[counter] {
            Operand::Memory(address) => {
                let old = self.mir.load(address, double, Access::Variable);
                let new = self.mir.wrapping(Arithmetic::Add, old, step);
                self.mir.store(address, new, Access::Variable);
            }
            Operand::Number(old) => {
                let new = self.mir.wrapping(Arithmetic::Add, old, step);
                self.locals.insert(counter, Operand::Number(new));
            }
            _ => unreachable!("it is a `double`"),
        }
        let (again, end) = (self.back_edge(header, &[counter]), self.mir.new_block("loop.end"));
        self.mir.branch(goes_on, again, end);
        self.mir.start(end);
        self.mir.zero(double)
    }

    pub fn count_up_to(&mut self, count: Value, build: impl FnOnce(&mut Self, Value)) {
        let zero = self.mir.long(0);
        self.count_between(zero, count, build);
    }

    /// `for (long i = first; i < end; i++)`, for code that the compiler makes up.
    pub fn count_between(&mut self, first: Value, end: Value, build: impl FnOnce(&mut Self, Value)) {
        let [header, body, step, after] =
            ["loop", "loop.body", "loop.step", "loop.end"].map(|name| self.mir.new_block(name));
        let (counter, span) = (self.mir.new_phi(header, Scalar::LONG), self.mir.site.span);
        self.mir.jump(header, [first]);
        self.mir.start(header);
        let goes_on = self.mir.compare(Comparison::Less, counter, end);
        self.mir.branch(goes_on, body, after);
        self.mir.start(body);
        self.build_loop_body(step, after, |builder| build(builder, counter));
        self.mir.site.span = span;
        if self.is_live() {
            let next = self.plus(counter, 1);
            self.mir.jump(header, [next]);
        }
        self.mir.start(after);
    }

    /// Builds code in which `continue` goes on at `step`, and `break` leaves for `end`.
    fn build_loop_body(&mut self, step: BlockId, end: BlockId, build: impl FnOnce(&mut Self)) {
        self.scopes.breaks.push(self.scopes.target(end));
        self.scopes.continues.push(self.scopes.target(step));
        self.scoped(build);
        self.scopes.breaks.pop();
        self.scopes.continues.pop();
        if self.mir.is_targeted(step) {
            self.mir.fall_into(step);
        }
    }
}
