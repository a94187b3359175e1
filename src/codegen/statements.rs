//! Statements: declarations, `if` and `switch`.

use super::function::{Lowering, Operand};
use super::loops::{JumpTarget, Label};
use super::memory::Prior;
use crate::llvm::Block;
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

impl<'m> Lowering<'m, '_> {
    /// Lowers statements as far as control can get.
    pub fn statements(&mut self, statements: &[StmtId]) {
        for &statement in statements {
            if !self.is_live() {
                break;
            }
            self.statement(statement);
        }
    }

    pub fn statement(&mut self, id: StmtId) {
        let Stmt { ref kind, span } = self.body[id];
        if !matches!(kind, StmtKind::Block(_)) {
            self.at(span);
        }
        with_room(|| match *kind {
            StmtKind::ForEach(_) => todo!(),
            StmtKind::Evaluate(expr) => _ = self.scoped(|lowering| lowering.value(expr)),
            // These are `main`'s arguments, when it is the entry. Their memory lasts as long as it does.
            StmtKind::Declare(local, Some(value)) if self.body[local].is_reference => {
                let arguments = self.value(value);
                self.bind(local, arguments);
            }
            StmtKind::Declare(local, value) => self.declare(local, value, span),
            StmtKind::Allocate { variable, ref lengths } => self.declare_array(variable, lengths, span),
            StmtKind::Block(ref statements) => self.in_block(span, |lowering| lowering.statements(statements)),
            StmtKind::If { test, then, otherwise } => self.if_statement(test, then, otherwise),
            StmtKind::Loop(ref repeated) => self.loop_statement(repeated),
            StmtKind::Switch(ref switch) => self.in_block(span, |lowering| lowering.switch(switch, span)),
            StmtKind::Case(_) => unreachable!("`switch` takes its own labels"),
            StmtKind::Break => self.break_statement(),
            StmtKind::Continue => self.continue_statement(),
            StmtKind::Return(value) => self.scoped(|lowering| lowering.return_statement(value)),
        });
    }

    fn in_block(&mut self, span: Span, lower: impl FnOnce(&mut Self)) {
        self.in_debug_scope(span, |lowering| lowering.scoped(lower));
    }

    pub fn declare(&mut self, local: LocalId, value: Option<ExprId>, span: Span) {
        let (ty, name) = (self.body[local].ty, self.name_of(local));
        if !self.needs_memory(local) {
            let operand = match (value, ty.number()) {
                (Some(value), _) => self.scoped(|lowering| lowering.value(value)),
                (None, Some(number)) => Operand::Number(self.unit.number(Constant::zero(number), number)),
                (None, None) => Operand::String { start: self.unit.text(b""), length: self.unit.long(0) },
            };
            if let (Operand::Number(value), Changes::Never) = (operand, self.body[local].changes) {
                value.named(name);
            }
            return self.bind(local, operand);
        }
        let (address, prior) = match self.bypassed.remove(&local) {
            Some(address) => (address, Prior::Anything),
            None => {
                let (address, prior) = self.reserve(ty, name, span);
                self.bind(local, Operand::Memory(address));
                (address, prior)
            }
        };
        match value {
            Some(value) => self.scoped(|lowering| lowering.write_over(value, address, prior)),
            None if prior == Prior::Zero => {}
            None => self.zero(address, ty),
        }
    }

    /// Kaleidoscope's `var` or `for`: a variable, and the code that sees it.
    pub fn with_variable<T>(
        &mut self,
        local: LocalId,
        value: ExprId,
        span: Span,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.in_debug_scope(span, |lowering| {
            lowering.located(lowering.body[local].span, |lowering| lowering.declare(local, Some(value), span));
            lower(lowering)
        })
    }

    fn declare_array(&mut self, variable: ExprId, lengths: &[ExprId], span: Span) {
        let view = self.scoped(|lowering| lowering.allocate_array(lowering.body[variable].ty, lengths, span));
        match self.body[variable].kind {
            ExprKind::Global(global) => {
                self.untrack(view.start);
                self.set_global_view(global, view);
            }
            ExprKind::Local(local) => {
                self.owned.push(view.start.named(self.name_of(local)));
                self.bind(local, Operand::Array(view));
            }
            _ => unreachable!("only variables are declared"),
        }
    }

    fn if_statement(&mut self, test: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let mut end = Label::new("if.end");
        let then_block = self.block("if.then");
        let else_block = if otherwise.is_some() { self.block("if.else") } else { end.block(self) };
        self.branch(test, then_block, else_block);
        for (block, branch) in
            [(then_block, then)].into_iter().chain(otherwise.map(|otherwise| (else_block, otherwise)))
        {
            self.builder.continue_in(block);
            self.statement(branch);
            self.fall_into(&mut end);
        }
        self.arrive_at(end);
    }

    fn switch(&mut self, switch: &Switch, span: Span) {
        let value = self.scoped(|lowering| lowering.number(switch.value));
        // A label may jump past these declarations, so the variables exist, as zero, from the start.
        for &local in &switch.bypassed {
            self.declare(local, None, span);
            if let Operand::Memory(address) = self.locals[local] {
                self.bypassed.insert(local, address);
            }
        }
        let (mut cases, mut default, mut blocks) = (Vec::new(), None, Vec::new());
        for &statement in &switch.body {
            let StmtKind::Case(label) = self.body[statement].kind else { continue };
            let block = self.block(if label.is_some() { "case" } else { "default" });
            blocks.push(block);
            match label {
                Some(label) => cases.push((label, block)),
                None => default = Some(block),
            }
        }
        let mut end = Label::new("switch.end");
        self.builder.switch(value, default.unwrap_or_else(|| end.block(self)), &cases);
        self.targets.push(JumpTarget { end, next_pass: None, owned: self.owned.len() });
        self.scoped(|lowering| lowering.cases(&switch.body, blocks));
        let mut end = self.targets.pop().expect("it was pushed above").end;
        self.fall_into(&mut end);
        self.arrive_at(end);
    }

    fn cases(&mut self, statements: &[StmtId], blocks: Vec<Block<'m>>) {
        let mut blocks = blocks.into_iter();
        for &statement in statements {
            if let StmtKind::Case(_) = self.body[statement].kind {
                let block = blocks.next().expect("each label has a block");
                if self.is_live() {
                    self.builder.br(block);
                }
                self.builder.continue_in(block);
            } else if self.is_live() {
                self.statement(statement);
            }
        }
    }
}
