//! Expressions: the dispatch, assignments, and those that branch.

use super::builder::{Builder, Operand, View};
use super::memory::Lifetime;
use crate::mir::{Access, BlockId, Edge, Overflow, Scalar, Symbol, Value};
use crate::operator::{Arithmetic, Logical};
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

impl Builder<'_> {
    pub fn build_number(&mut self, expr: ExprId) -> Value {
        let Operand::Number(value) = self.build_value(expr) else { unreachable!("the checker made it a number") };
        value
    }

    /// A struct's operand may be the variable itself, so it must be copied before anything else runs.
    pub fn build_value(&mut self, id: ExprId) -> Operand {
        let Expr { ref kind, ty, span } = self.body[id];
        match (kind, ty.scalar()) {
            (&ExprKind::Constant(constant), Some(number)) => Operand::Number(self.mir.constant(constant, number)),
            (ExprKind::Local(_), _) => self.build_read(id),
            _ => with_room(|| self.located(span, |builder| builder.build_compound(id))),
        }
    }

    fn build_compound(&mut self, id: ExprId) -> Operand {
        let Expr { ref kind, ty, span } = self.body[id];
        match *kind {
            ExprKind::Error => unreachable!("a program with errors is not compiled"),
            ExprKind::Constant(Constant::Text(text)) if ty == Type::String => self.string(&self.program[text]),
            ExprKind::Constant(_) | ExprKind::Aggregate(_) => {
                let address = self.build_temporary(id);
                self.load(address, ty, Access::Untyped)
            }
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Index(..) | ExprKind::Field(..) => self.build_read(id),
            ExprKind::Slice { array, from, to } => Operand::Array(self.build_slice(array, from, to, span)),
            ExprKind::Convert(value) => self.build_conversion(value, ty),
            ExprKind::Unary(op, value) => Operand::Number(self.build_unary(op, value)),
            ExprKind::Arithmetic(op, left, right) => {
                let (left, right) = self.build_pair(left, right);
                Operand::Number(self.arithmetic(op, left, right))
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
                self.build_value(first);
                self.build_value(second)
            }
            ExprKind::Length(array) => Operand::Number(self.build_view(array).lengths[0]),
            ExprKind::SizeOf(array) => Operand::Number(self.build_size_of(array)),
            ExprKind::Assign(place, value) => self.build_assignment(place, value),
            ExprKind::Update(update) => Operand::Number(self.build_update(update)),
            ExprKind::Swap(first, second) => self.build_swap(first, second),
            ExprKind::Call(function, ref arguments) => self.build_call(function, arguments, None, span),
            ExprKind::Print(ref print) => Operand::Number(self.build_print(print, span)),
            ExprKind::Assert(test, text) => self.build_assertion(test, text, span),
            ExprKind::Lookup(..)
            | ExprKind::Concat(..)
            | ExprKind::List(_)
            | ExprKind::Map(_)
            | ExprKind::Function(_)
            | ExprKind::Append(..)
            | ExprKind::CallParameter(..)
            | ExprKind::Intrinsic(..) => todo!(),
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

    pub fn string(&mut self, text: &[u8]) -> Operand {
        Operand::String { start: self.mir.symbol(Symbol::Text(text.into())), length: self.mir.long(text.len() as i64) }
    }

    fn build_conversion(&mut self, expr: ExprId, to: Type) -> Operand {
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

    fn build_assignment(&mut self, target: ExprId, value: ExprId) -> Operand {
        let place = self.build_place(target);
        let operand = self.build_value(value);
        self.write(&place, target, &operand);
        if self.body[target].ty.is_aggregate() { place } else { operand }
    }

    fn build_update(&mut self, Update { place: target, op, value, operation, gives }: Update) -> Value {
        let place = self.build_place(target);
        let Operand::Number(old) = self.read(&place, target) else { unreachable!("only numbers are updated") };
        let left = self.convert(old, operation);
        let right = self.build_number(value);
        let result = self.arithmetic(op, left, right);
        let new = self.convert(result, self.mir.number_of(old));
        self.write(&place, target, &Operand::Number(new));
        if gives == Gives::OldValue { old } else { new }
    }

    fn build_swap(&mut self, first: ExprId, second: ExprId) -> Operand {
        let Expr { ty, span, .. } = self.body[first];
        let first_place = self.build_place(first);
        let second_place = self.build_place(second);
        let mut kept = self.read(&first_place, first);
        if ty.is_aggregate() {
            let (copy, _) = self.reserve(ty, Lifetime::Temporary, span);
            self.store(copy, &kept, ty, Access::Untyped);
            kept = Operand::Memory(copy);
        }
        let other = self.read(&second_place, second);
        self.write(&first_place, first, &other);
        self.write(&second_place, second, &kept);
        Operand::Nothing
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
        let span = self.body[test].span;
        let chosen = matches!(ty, Type::Struct(_)).then(|| self.reserve(ty, Lifetime::Temporary, span).0);
        let (blocks, end) = ([self.mir.new_block("then"), self.mir.new_block("else")], self.mir.new_block("join"));
        self.build_branch(test, blocks[0], blocks[1]);
        let (depth, mut arms) = (self.scopes.depth(), Vec::new());
        for (block, expr) in blocks.into_iter().zip(branches) {
            self.mir.start(block);
            self.at(self.body[expr].span);
            let values = self.build_arm(expr, chosen);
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
            Type::List(_) | Type::Function(_) => todo!(),
            Type::Void | Type::Error => Operand::Nothing,
            Type::Number(_) | Type::Enum(..) | Type::Handle(_) => Operand::Number(phis[0]),
            Type::String => Operand::String { start: phis[0], length: phis[1] },
            Type::Struct(_) => Operand::Memory(chosen.expect("a struct has memory")),
            Type::Array(_) => Operand::Array(View::new(phis[0], phis[1..].iter().copied())),
        }
    }

    /// One arm of `?:`, as the values that it brings to the join. A struct is written to `chosen`.
    fn build_arm(&mut self, expr: ExprId, chosen: Option<Value>) -> Vec<Value> {
        if let Some(address) = chosen {
            self.scoped(|builder| builder.build_into(expr, address));
            return Vec::new();
        }
        // An array may lie in a temporary, which must then last to the end of the full expression.
        let operand = match self.body[expr].ty {
            Type::Array(_) => self.build_value(expr),
            _ => self.scoped(|builder| builder.build_value(expr)),
        };
        match operand {
            Operand::Nothing | Operand::Memory(_) => Vec::new(),
            Operand::Number(value) => vec![value],
            Operand::String { start, length } => vec![start, length],
            Operand::Array(view) => [view.start].into_iter().chain(view.lengths).collect(),
        }
    }

    /// The prelude's `Site`, for a built-in that may stop the program.
    pub fn site(&mut self, ty: Type, span: Span) -> Operand {
        let (address, _) = self.reserve(ty, Lifetime::Temporary, span);
        let row = self.located(span, |builder| builder.mir.push(crate::mir::Op::Site, Some(Scalar::Address)));
        let row = self.mir.convert(row, Number::Long);
        self.mir.store(address, row, Access::Untyped);
        Operand::Memory(address)
    }
}

fn block_name(op: Logical) -> &'static str {
    if op == Logical::And { "and" } else { "or" }
}
