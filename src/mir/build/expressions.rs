//! Expressions: the dispatch, and those that branch.

use super::aliasing::Extent;
use super::builder::{Builder, Operand, View};
use super::memory::Lifetime;
use crate::mir::{Access, BlockId, Edge, Op, Overflow, Scalar, Value};
use crate::operator::{Arithmetic, Logical};
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

impl Builder<'_> {
    pub fn build_number(&mut self, expr: ExprId) -> Value {
        let Operand::Number(value) = self.build_value(expr) else { unreachable!("the checker made it a number") };
        value
    }

    /// A plain struct's operand may be the variable itself, so it must be copied before anything else runs.
    pub fn build_value(&mut self, id: ExprId) -> Operand {
        let Expr { ref kind, ty, span } = self.body[id];
        let compound = |builder: &mut Self| builder.located(span, |builder| builder.build_compound(id));
        match (kind, ty.scalar()) {
            (&ExprKind::Constant(constant), Some(number)) => Operand::Number(self.mir.constant(constant, number)),
            (ExprKind::Local(_), _) => self.build_read(id),
            // A number borrows nothing, so whatever it needs can go as soon as it is known.
            (_, number) if number.is_some() || ty == Type::Void => {
                with_room(|| self.scoped(|builder| builder.within(Extent::Expr(id), compound)))
            }
            _ => with_room(|| compound(self)),
        }
    }

    /// Whether an expression makes a new value, which needs memory of its own.
    fn is_constructed(&self, id: ExprId) -> bool {
        let Expr { ref kind, ty, .. } = self.body[id];
        let is_in_memory = matches!(ty, Type::String | Type::Struct(_) | Type::List(_));
        match *kind {
            ExprKind::Aggregate(_) => true,
            ExprKind::Constant(_) => ty.is_array(),
            ExprKind::Conditional { .. } => is_in_memory && !self.is_choice_of_literals(id),
            ExprKind::Assign(..) | ExprKind::Append(..) | ExprKind::Comma(..) | ExprKind::Site => false,
            _ => is_in_memory && !self.is_place(id),
        }
    }

    fn is_choice_of_literals(&self, id: ExprId) -> bool {
        let ExprKind::Conditional { then, otherwise, .. } = self.body[id].kind else { return false };
        self.body.constant(then).is_some() && self.body.constant(otherwise).is_some()
    }

    fn build_compound(&mut self, id: ExprId) -> Operand {
        let Expr { ref kind, ty, span } = self.body[id];
        if self.is_constructed(id) {
            let address = self.build_temporary(id);
            return self.load(address, ty, Access::Untyped);
        }
        match *kind {
            ExprKind::Error => unreachable!("a program with errors is not compiled"),
            ExprKind::Constant(Constant::Text(text)) => self.literal(&self.program[text]),
            ExprKind::Constant(_)
            | ExprKind::Aggregate(_)
            | ExprKind::List(_)
            | ExprKind::Map(_)
            | ExprKind::Concat(..) => {
                unreachable!("it is a number, or is constructed")
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Index(..)
            | ExprKind::Lookup(..)
            | ExprKind::Field(..)
            | ExprKind::Slice { .. } => self.build_read(id),
            ExprKind::Convert(_) if self.is_place(id) => self.build_read(id),
            ExprKind::Convert(value) => self.build_conversion(value, ty),
            ExprKind::Unary(op, value) => Operand::Number(self.build_unary(op, value)),
            ExprKind::Arithmetic(op, left, right) => {
                let (left, right) = self.build_pair(left, right);
                Operand::Number(self.arithmetic(op, left, right))
            }
            ExprKind::Compare(op, left, right) if self.body[left].ty.scalar().is_none() => {
                Operand::Number(self.build_comparison(op, left, right))
            }
            ExprKind::Compare(op, left, right) => {
                let (left, right) = self.build_pair(left, right);
                Operand::Number(self.mir.compare(op, left, right))
            }
            ExprKind::Extreme(beats, left, right) => {
                let (left, right) = self.build_pair(left, right);
                Operand::Number(self.min_max(beats, left, right))
            }
            ExprKind::Logical(op, left, right) => Operand::Number(self.build_logical(op, left, right)),
            ExprKind::Conditional { test, then, otherwise } => self.build_conditional(test, [then, otherwise], ty),
            ExprKind::Comma(first, second) => {
                let is_discarded = self.discarded == Some(id);
                self.build_effect(first);
                self.discarded = is_discarded.then_some(second);
                self.build_value(second)
            }
            ExprKind::Length(array) => Operand::Number(self.build_length(array)),
            ExprKind::SizeOf(array) => Operand::Number(self.build_size_of(array)),
            ExprKind::Function(function) => {
                let Type::Function(ty) = ty else { unreachable!("it has its parameter's type") };
                self.function_value(function, ty)
            }
            ExprKind::Assign(..) | ExprKind::Append(..) => self.build_assignment(id),
            ExprKind::Update(update) => Operand::Number(self.build_update(update)),
            ExprKind::Swap(first, second) => self.build_swap([first, second]),
            ExprKind::Call(..) | ExprKind::CallParameter(..) => self.build_call(id, None),
            ExprKind::Intrinsic(intrinsic, ref operands) => self.build_intrinsic(intrinsic, operands, ty, None),
            ExprKind::Print(ref print) => Operand::Number(self.build_print(print, None, span)),
            ExprKind::Assert(test, text) => self.build_assertion(test, text, span),
            ExprKind::Null => Operand::Memory(self.mir.zero(Scalar::Address)),
            ExprKind::Site => self.site(ty, span),
            ExprKind::ProgramArguments => self.program_arguments(span),
            ExprKind::Let { local, value, body } => {
                self.with_variable(local, value, span, |builder| builder.build_value(body))
            }
            ExprKind::Repeat { counter, start, body, step, test } => {
                let repeat = |builder: &mut Self| builder.build_repeat(counter, [body, step, test], span);
                Operand::Number(self.with_variable(counter, start, span, repeat))
            }
        }
    }

    pub fn build_pair(&mut self, left: ExprId, right: ExprId) -> (Value, Value) {
        let left = self.build_number(left);
        (left, self.build_number(right))
    }

    fn build_conversion(&mut self, expr: ExprId, to: Type) -> Operand {
        if let (Some(Constant::Text(text)), Type::Array(_)) = (self.body.constant(expr), to) {
            let ([start, _], length) = (self.bytes(&self.program[text]), self.program[text].len() as i64 + 1);
            return Operand::Array(View::new(start, [self.mir.long(length)]));
        }
        match (self.build_value(expr), to) {
            (_, Type::Void) => Operand::Nothing,
            (handle, Type::Handle(_)) => handle,
            (Operand::Number(value), Type::Number(to) | Type::Enum(_, to)) => Operand::Number(self.convert(value, to)),
            (Operand::String { start, length }, Type::Array(_)) => {
                let one = self.mir.long(1);
                let with_final_zero = self.mir.arithmetic(Arithmetic::Add, Overflow::Impossible, length, one);
                Operand::Array(View::new(start, [with_final_zero]))
            }
            _ => unreachable!("the checker makes no other conversion"),
        }
    }

    /// Goes to one of two blocks. `a && b` and `!a` become branches, and never values.
    pub fn build_branch(&mut self, test: ExprId, then: BlockId, otherwise: BlockId) {
        with_room(|| match self.body[test].kind {
            ExprKind::Unary(UnaryOp::Not, inner) => self.build_branch(inner, otherwise, then),
            ExprKind::Logical(op, left, right) => {
                let next = self.mir.new_block(block_name(op));
                match op {
                    Logical::And => self.build_branch(left, next, otherwise),
                    Logical::Or => self.build_branch(left, then, next),
                }
                self.mir.start(next);
                self.build_branch(right, then, otherwise);
            }
            _ => {
                let holds = self.scoped(|builder| builder.build_number(test));
                self.mir.branch(holds, then, otherwise);
            }
        });
    }

    fn build_logical(&mut self, op: Logical, left: ExprId, right: ExprId) -> Value {
        let first = self.build_number(left);
        let (rest, end) = (self.mir.new_block(block_name(op)), self.mir.new_block("join"));
        let settled = Edge { to: end, arguments: vec![self.mir.bool(op.settled_by())] };
        match op {
            Logical::And => self.mir.branch(first, rest, settled),
            Logical::Or => self.mir.branch(first, settled, rest),
        }
        self.mir.start(rest);
        let second = self.scoped(|builder| builder.build_number(right));
        self.mir.jump(end, [second]);
        self.mir.start(end);
        self.mir.new_phi(end, Scalar::BOOL)
    }

    fn build_conditional(&mut self, test: ExprId, branches: [ExprId; 2], ty: Type) -> Operand {
        let (blocks, end) = ([self.mir.new_block("then"), self.mir.new_block("else")], self.mir.new_block("join"));
        self.build_branch(test, blocks[0], blocks[1]);
        let (depth, mut arms) = (self.scopes.depth(), Vec::new());
        for (block, expr) in blocks.into_iter().zip(branches) {
            self.mir.start(block);
            self.at(self.body[expr].span);
            let values = self.build_arm(expr);
            arms.push((self.mir.block, values, self.scopes.take_from(depth)));
        }
        let types: Vec<_> = arms[0].1.iter().map(|&value| self.mir.type_of(value)).collect();
        let phis: Vec<_> = types.into_iter().map(|ty| self.mir.new_phi(end, ty)).collect();

        // A temporary that outlasts its arm is null if the other arm ran.
        let null = self.mir.zero(Scalar::Address);
        for arm in 0..2 {
            for mut cleanup in std::mem::take(&mut arms[arm].2) {
                arms[arm].1.push(cleanup.address);
                arms[1 - arm].1.push(null);
                (cleanup.address, cleanup.is_conditional) = (self.mir.new_phi(end, Scalar::Address), true);
                self.scopes.put_back(cleanup);
            }
        }
        for ((block, values, _), expr) in arms.into_iter().zip(branches) {
            self.mir.block = block;
            self.at(self.body[expr].span);
            self.mir.jump(end, values);
        }
        self.mir.start(end);
        match ty {
            Type::Void | Type::Error => Operand::Nothing,
            Type::Number(_) | Type::Enum(..) | Type::Handle(_) => Operand::Number(phis[0]),
            Type::String => Operand::String { start: phis[0], length: phis[1] },
            Type::Function(_) => Operand::Function { code: phis[0], environment: phis[1], known: None },
            Type::Struct(_) | Type::List(_) => unreachable!("it is constructed"),
            Type::Array(_) => Operand::Array(View::new(phis[0], phis[1..].iter().copied())),
        }
    }

    /// One arm of `?:`, as the values that it brings to the join.
    fn build_arm(&mut self, expr: ExprId) -> Vec<Value> {
        // An array may lie in a temporary, which must then last to the end of the full expression.
        let operand = match self.body[expr].ty {
            Type::Array(_) => self.build_value(expr),
            _ => self.scoped(|builder| builder.build_value(expr)),
        };
        match operand {
            Operand::Nothing => Vec::new(),
            Operand::Number(value) => vec![value],
            Operand::Function { code, environment, .. } => vec![code, environment],
            _ => self.view_values(&operand),
        }
    }

    /// The prelude's `Site`, for a built-in that may stop the program.
    pub fn site(&mut self, ty: Type, span: Span) -> Operand {
        let (address, _) = self.reserve(ty, Lifetime::Temporary, span);
        let row = self.located(span, Self::site_row);
        let row = self.mir.convert(row, Number::Long);
        self.mir.store(address, row, Access::Untyped);
        Operand::Memory(address)
    }

    /// The address that stands for the current site.
    pub fn site_row(&mut self) -> Value {
        match self.mir.parameters.last() {
            Some(&passed) if self.signature.takes_site => passed,
            _ => self.mir.push(Op::Site, Some(Scalar::Address)),
        }
    }
}

fn block_name(op: Logical) -> &'static str {
    if op == Logical::And { "and" } else { "or" }
}
