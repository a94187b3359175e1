//! Statements: declarations, `if` and `switch`.

use super::aliasing::{Extent, Root};
use super::builder::{Builder, Operand};
use super::memory::{Lifetime, Prior};
use super::paths::{Loans, MissingKey};
use super::scopes::Action;
use crate::mir::{BlockId, Edge, Exit, Scalar};
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

impl Builder<'_> {
    /// Builds statements as far as control can get.
    pub fn build_statements(&mut self, statements: &[StmtId]) {
        for &statement in statements {
            if !self.is_live() {
                break;
            }
            self.build_statement(statement);
            self.note_ready(statement);
        }
    }

    pub fn build_statement(&mut self, id: StmtId) {
        let Stmt { ref kind, span } = self.body[id];
        if !matches!(kind, StmtKind::Block(_)) {
            self.at(span);
        }
        with_room(|| match *kind {
            StmtKind::Evaluate(expr) => self.build_effect(expr),
            StmtKind::Declare(local, value) => self.declare(local, value, span),
            StmtKind::Allocate { variable, ref lengths } => self.declare_array(variable, lengths, span),
            StmtKind::Block(ref statements) => self.in_block(span, |builder| builder.build_statements(statements)),
            StmtKind::If { test, then, otherwise } => self.build_if(test, then, otherwise),
            StmtKind::Loop(ref repeated) => self.build_loop(repeated),
            StmtKind::Switch(ref switch) => self.in_block(span, |builder| builder.build_switch(switch, span)),
            StmtKind::ForEach(ref each) => self.scoped(|builder| builder.build_for_each(each)),
            StmtKind::Case(_) => unreachable!("`switch` takes its own labels"),
            StmtKind::Break => self.jump_to(*self.scopes.breaks.last().expect("the checker found a target"), None),
            StmtKind::Continue => self.jump_to(*self.scopes.continues.last().expect("the checker found a loop"), None),
            StmtKind::Return(value) => self.scoped(|builder| builder.build_return(value)),
        });
    }

    /// Evaluates an expression, and discards its value.
    pub fn build_effect(&mut self, expr: ExprId) {
        self.discarded = Some(expr);
        self.scoped(|builder| builder.within(Extent::Expr(expr), |builder| builder.build_value(expr)));
    }

    pub fn in_block(&mut self, span: Span, build: impl FnOnce(&mut Self)) {
        self.in_debug_scope(span, |builder| builder.scoped(build));
    }

    fn declare(&mut self, local: LocalId, value: Option<ExprId>, span: Span) {
        let ty = self.body[local].ty;
        if let (true, Some(place)) = (self.body[local].is_reference, value) {
            return self.declare_reference(local, place);
        }
        let is_made = |value: ExprId| self.owns(value) && self.body.constant(value).is_none();
        if !self.needs_memory(local) && !value.is_some_and(is_made) {
            let operand = match (value, ty.scalar()) {
                (Some(value), _) => self.scoped(|builder| builder.build_value(value)),
                (None, Some(number)) => Operand::Number(self.mir.zero(Scalar::Number(number))),
                (None, None) => self.literal(b""),
            };
            if let (&Operand::Number(value), Changes::Never) = (&operand, self.body[local].changes) {
                self.name_after(value, local, "");
            }
            return self.bind(local, operand, None);
        }
        let (address, prior) = match self.bypassed.remove(&local) {
            Some(address) => (address, Prior::Anything),
            None => {
                let (address, prior) = self.reserve(ty, Lifetime::Variable, span);
                self.name_after(address, local, "");
                self.bind(local, Operand::Memory(address), None);
                self.drop_later(address, ty);
                (address, prior)
            }
        };
        match value {
            Some(value) => self.scoped(|builder| builder.build_over(value, address, prior)),
            None if prior == Prior::Zero => {}
            None => self.store_zero(address, ty),
        }
        if self.types.owns_memory(ty) {
            let yes = self.mir.bool(true);
            self.declare_owner(local, yes);
        }
    }

    /// `T& name = place`. What the place is in stays lent to the end of the scope.
    fn declare_reference(&mut self, local: LocalId, place: ExprId) {
        let Local { ty, is_const, .. } = self.body[local];
        let (operand, root) = if self.can_be_referred_to(place) {
            let operand =
                self.build_place(place, if is_const { MissingKey::Fail } else { MissingKey::Make }, Loans::Taken);
            self.borrow(place);
            (operand, self.root_of(place))
        } else if ty.is_array() {
            (self.build_value(place), self.root_of(place))
        } else {
            (Operand::Memory(self.build_temporary(place)), Root::Temporary)
        };
        let operand = self.as_reference(operand, ty);
        self.variables.aliases.insert(local, if root == Root::Temporary { Root::Local(local) } else { root });
        self.bind(local, operand, None);
    }

    /// Kaleidoscope's `var` or `for`: a variable, and the code that sees it.
    pub fn with_variable<T>(
        &mut self,
        local: LocalId,
        value: ExprId,
        span: Span,
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.in_debug_scope(span, |builder| {
            builder.located(builder.body[local].span, |builder| builder.declare(local, Some(value), span));
            build(builder)
        })
    }

    fn declare_array(&mut self, variable: ExprId, lengths: &[ExprId], span: Span) {
        let view = self.scoped(|builder| builder.allocate_array(builder.body[variable].ty, lengths, span));
        match self.body[variable].kind {
            ExprKind::Global(global) => self.set_global_array(global, &Operand::Array(view)),
            ExprKind::Local(local) => {
                self.name_after(view.start, local, "");
                self.defer(Action::Free, view.start);
                let element = self.types.innermost(self.body[variable].ty);
                if self.types.owns_memory(element) {
                    let count = self.product(&view.lengths);
                    self.defer(Action::DropElements(element, count), view.start);
                }
                self.bind(local, Operand::Array(view), None);
            }
            _ => unreachable!("only variables are declared"),
        }
    }

    fn build_if(&mut self, test: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let (then_block, end) = (self.mir.new_block("if.then"), self.mir.new_block("if.end"));
        let else_block = if otherwise.is_some() { self.mir.new_block("if.else") } else { end };
        self.build_branch(test, then_block, else_block);
        self.mir.start(then_block);
        self.build_statement(then);
        if let Some(otherwise) = otherwise {
            if self.is_live() {
                self.mir.jump(end, []);
            }
            self.mir.start(else_block);
            self.build_statement(otherwise);
        }
        self.mir.fall_into(end);
    }

    fn build_switch(&mut self, switch: &Switch, span: Span) {
        let value = self.scoped(|builder| builder.build_number(switch.value));
        // A label may jump past these declarations, so the variables exist, as zero, from the start.
        for &local in &switch.bypassed {
            self.declare(local, None, span);
            if let Operand::Memory(address) = self.locals[local] {
                self.bypassed.insert(local, address);
            }
        }
        let end = self.mir.new_block("switch.end");
        let (mut labels, mut edges, mut default, mut blocks) = (Vec::new(), Vec::new(), end, Vec::new());
        for &statement in &switch.body {
            let StmtKind::Case(label) = self.body[statement].kind else { continue };
            let block = self.mir.new_block(if label.is_some() { "case" } else { "default" });
            blocks.push(block);
            if let Some(label) = label {
                labels.push(label);
                edges.push(Edge::from(block));
            } else {
                default = block;
            }
        }
        edges.push(default.into());
        self.mir.end(Exit::Switch(value, labels.into(), edges.into()));
        self.scopes.breaks.push(self.scopes.target(end));
        self.scoped(|builder| builder.build_cases(&switch.body, blocks));
        self.scopes.breaks.pop();
        self.mir.fall_into(end);
    }

    fn build_cases(&mut self, statements: &[StmtId], blocks: Vec<BlockId>) {
        let mut blocks = blocks.into_iter();
        for &statement in statements {
            if let StmtKind::Case(_) = self.body[statement].kind {
                self.mir.fall_into(blocks.next().expect("each label has a block"));
            } else if self.is_live() {
                self.build_statement(statement);
            }
        }
    }
}
