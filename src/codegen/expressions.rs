//! Expressions: the dispatch, assignments, and those that branch.

use super::arithmetic::Term;
use super::function::{Lowering, Operand};
use crate::llvm::{Block, IntOp, Value};
use crate::operator::Logical;
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

impl<'m> Lowering<'m, '_> {
    pub fn number(&mut self, expr: ExprId) -> Value<'m> {
        let Operand::Number(value) = self.value(expr) else { unreachable!("the checker says that it is a number") };
        value
    }

    /// A struct's operand may be the variable itself, so it must be copied before anything else runs.
    pub fn value(&mut self, id: ExprId) -> Operand<'m> {
        let Expr { ref kind, ty, span } = self.body[id];
        match (kind, ty.number()) {
            (&ExprKind::Constant(constant), Some(number)) => Operand::Number(self.unit.number(constant, number)),
            (ExprKind::Local(_), _) => self.read(id),
            _ => with_room(|| self.located(span, |lowering| lowering.compound(id))),
        }
    }

    fn compound(&mut self, id: ExprId) -> Operand<'m> {
        let Expr { ref kind, ty, span } = self.body[id];
        Operand::Number(match *kind {
            ExprKind::Lookup(..)
            | ExprKind::Concat(..)
            | ExprKind::List(_)
            | ExprKind::Map(_)
            | ExprKind::Function(_)
            | ExprKind::Append(..)
            | ExprKind::CallParameter(..)
            | ExprKind::Intrinsic(..) => todo!(),
            ExprKind::Error => unreachable!("a program with errors is not compiled"),
            ExprKind::Constant(Constant::Text(text)) if ty == Type::String => return self.string(text),
            ExprKind::Constant(_) | ExprKind::Aggregate(_) => {
                let address = self.temporary(id);
                return self.load(address, ty, None);
            }
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Index(..) | ExprKind::Field(..) => {
                return self.read(id);
            }
            ExprKind::Slice { array, from, to } => return self.slice(array, from, to, span),
            ExprKind::Convert(value) => return self.conversion(value, ty, span),
            ExprKind::Conditional { test, then, otherwise } => return self.conditional(test, then, otherwise),
            ExprKind::Comma(first, second) => {
                self.value(first);
                return self.value(second);
            }
            ExprKind::Assign(place, value) => return self.assign(place, value),
            ExprKind::Swap(first, second) => return self.swap(first, second),
            ExprKind::Call(function, ref arguments) => return self.call(function, arguments, span),
            ExprKind::Assert(test, text) => return self.assert(test, text, span),
            ExprKind::Site => return self.site_value(ty, span),
            ExprKind::ProgramArguments => return self.program_arguments(span),
            ExprKind::Let { local, value, body } => {
                return self.with_variable(local, value, span, |lowering| lowering.value(body));
            }
            ExprKind::Unary(op, value) => {
                let term = self.term(value);
                self.unary(op, term, span)
            }
            ExprKind::Arithmetic(op, left, right) => {
                let (left, right) = (self.term(left), self.term(right));
                self.arithmetic(op, left, right, id)
            }
            ExprKind::Compare(op, left, right) => {
                let (left, right) = (self.term(left), self.number(right));
                self.compare(op, left.value, right, left.number)
            }
            ExprKind::Extreme(beats, left, right) => {
                let (left, right) = (self.term(left), self.number(right));
                self.extreme(beats, left.value, right, left.number)
            }
            ExprKind::Logical(op, left, right) => self.logical(op, left, right),
            ExprKind::Length(array) => self.length(array),
            ExprKind::SizeOf(array) => self.size_of(array),
            ExprKind::Update(update) => self.update(update, id),
            ExprKind::Print(ref print) => self.print(print, span),
            ExprKind::Repeat { counter, start, body, step, test } => {
                self.with_variable(counter, start, span, |lowering| lowering.repeat(counter, [body, step, test], span))
            }
        })
    }

    fn string(&mut self, text: TextId) -> Operand<'m> {
        let text = &self.unit.plan.program[text];
        Operand::String { start: self.unit.text(text), length: self.unit.long(text.len() as i64) }
    }

    fn conversion(&mut self, expr: ExprId, to: Type, span: Span) -> Operand<'m> {
        match (self.value(expr), self.body[expr].ty.number(), to.number()) {
            (Operand::Number(value), Some(from), Some(to)) => Operand::Number(self.convert(value, from, to, span)),
            (Operand::String { start, length }, ..) if to.is_array() => {
                let with_final_zero = self.builder.int_op(IntOp::AddNsw, length, self.unit.long(1));
                Operand::Array(self.view(start, [with_final_zero]))
            }
            _ => Operand::Nothing,
        }
    }

    fn assert(&mut self, test: ExprId, text: TextId, span: Span) -> Operand<'m> {
        let holds = self.number(test);
        let Operand::String { start, length } = self.string(text) else { unreachable!("it is a string") };
        self.require(holds, "fail_assertion", &[start, length], span);
        Operand::Nothing
    }

    fn assign(&mut self, target: ExprId, value: ExprId) -> Operand<'m> {
        let place = self.place(target);
        let operand = self.value(value);
        self.put(place, target, operand);
        if self.body[target].ty.is_aggregate() { place } else { operand }
    }

    fn update(&mut self, Update { place: target, op, value, operation, gives }: Update, id: ExprId) -> Value<'m> {
        let (number, span) = (self.number_of(target), self.body[id].span);
        let place = self.place(target);
        let Operand::Number(old) = self.get(place, target) else { unreachable!("only numbers are updated") };
        let range = self.ranges.of_expr(target, number).converted(operation);
        let left = Term { value: self.convert(old, number, operation, span), number: operation, range };
        let right = self.term(value);
        let result = self.arithmetic(op, left, right, id);
        let new = self.convert(result, operation, number, span);
        self.put(place, target, Operand::Number(new));
        if gives == Gives::OldValue { old } else { new }
    }

    fn swap(&mut self, first: ExprId, second: ExprId) -> Operand<'m> {
        let Expr { ty, span, .. } = self.body[first];
        let places = (self.place(first), self.place(second));
        let mut kept = self.get(places.0, first);
        if ty.is_aggregate() {
            let (copy, _) = self.reserve(ty, "swapped", span);
            self.store(copy, kept, ty, None);
            kept = Operand::Memory(copy);
        }
        let other = self.get(places.1, second);
        self.put(places.0, first, other);
        self.put(places.1, second, kept);
        Operand::Nothing
    }

    /// Goes to one of two blocks. `a && b` and `!a` become branches, and never values.
    pub fn branch(&mut self, test: ExprId, then: Block<'m>, otherwise: Block<'m>) {
        with_room(|| match self.body[test].kind {
            ExprKind::Unary(UnaryOp::Not, inner) if self.source.origin != Origin::Kaleidoscope => {
                self.branch(inner, otherwise, then)
            }
            ExprKind::Logical(op, left, right) => {
                let next = self.block(if op == Logical::And { "and" } else { "or" });
                match op {
                    Logical::And => self.branch(left, next, otherwise),
                    Logical::Or => self.branch(left, then, next),
                }
                self.builder.continue_in(next);
                self.branch(right, then, otherwise);
            }
            _ => {
                let holds = self.scoped(|lowering| lowering.number(test));
                self.builder.cond_br(holds, then, otherwise);
            }
        });
    }

    fn logical(&mut self, op: Logical, left: ExprId, right: ExprId) -> Value<'m> {
        let first = self.number(left);
        let (settled, rest, end) =
            (self.builder.block(), self.block(if op == Logical::And { "and" } else { "or" }), self.block("join"));
        let (then, otherwise) = if op == Logical::And { (rest, end) } else { (end, rest) };
        self.builder.cond_br(first, then, otherwise);
        self.builder.continue_in(rest);
        let second = (self.scoped(|lowering| lowering.number(right)), self.builder.block());
        self.builder.br(end);
        self.builder.continue_in(end);
        self.merge([(self.unit.module.const_bool(op.settled_by()), settled), second])
    }

    /// The value that came from whichever block ran.
    fn merge(&self, incoming: [(Value<'m>, Block<'m>); 2]) -> Value<'m> {
        let phi = self.builder.phi(incoming[0].0.ty());
        incoming.into_iter().for_each(|(value, block)| phi.add_incoming(value, block));
        phi.value()
    }

    fn conditional(&mut self, test: ExprId, then: ExprId, otherwise: ExprId) -> Operand<'m> {
        let Expr { ty, span, .. } = self.body[then];
        let chosen = matches!(ty, Type::Struct(_)).then(|| self.reserve(ty, "chosen", span).0);
        let (blocks, end) = ([self.block("then"), self.block("else")], self.block("join"));
        self.branch(test, blocks[0], blocks[1]);
        let [(first, from_first), (second, from_second)] =
            [(blocks[0], then), (blocks[1], otherwise)].map(|(block, expr)| {
                self.builder.continue_in(block);
                self.at(self.body[expr].span);
                let operand = self.scoped(|lowering| match chosen {
                    Some(address) => {
                        lowering.write(expr, address);
                        Operand::Memory(address)
                    }
                    None => lowering.value(expr),
                });
                self.builder.br(end);
                (operand, self.builder.block())
            });
        self.builder.continue_in(end);
        let merge = |first, second| self.merge([(first, from_first), (second, from_second)]);
        match (first, second) {
            (Operand::Number(first), Operand::Number(second)) => Operand::Number(merge(first, second)),
            (Operand::String { start, length }, Operand::String { start: other, length: other_length }) => {
                Operand::String { start: merge(start, other), length: merge(length, other_length) }
            }
            (Operand::Array(first), Operand::Array(second)) => {
                let start = merge(first.start, second.start);
                let lengths = (0..self.types.dimensions(ty).count())
                    .map(|rank| merge(self.lengths[first.lengths + rank], self.lengths[second.lengths + rank]));
                Operand::Array(self.view(start, lengths.collect::<Vec<_>>()))
            }
            _ => first,
        }
    }
}
