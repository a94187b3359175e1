//! Variables, fields, elements and slices, and the checks on their bounds.

use super::function::{Lowering, Operand, View};
use crate::llvm::{Access, IntOp, IntPredicate, Value};
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

impl<'m> Lowering<'m, '_> {
    pub fn read(&mut self, expr: ExprId) -> Operand<'m> {
        let place = self.place(expr);
        self.get(place, expr)
    }

    /// Finds a place without reading it. A variable that has no memory stands for itself.
    pub fn place(&mut self, id: ExprId) -> Operand<'m> {
        let Expr { ref kind, ty, span } = self.body[id];
        match *kind {
            ExprKind::Local(local) => self.locals[local],
            ExprKind::Global(global) if self.types.fixed_layout(ty).is_some() => {
                Operand::Memory(self.unit.global(global))
            }
            ExprKind::Global(global) => Operand::Array(self.global_view(global)),
            ExprKind::Index(array, index) => with_room(|| self.element(id, array, index, span)),
            ExprKind::Field(whole, index) => {
                let (Operand::Memory(address), Type::Struct(definition)) = (self.value(whole), self.body[whole].ty)
                else {
                    unreachable!("only structs have fields")
                };
                Operand::Memory(self.builder.byte_offset(address, self.types[definition].fields[index as usize].offset))
            }
            _ => self.value(id),
        }
    }

    /// Reads a place that `place` found for `expr`.
    pub fn get(&mut self, place: Operand<'m>, expr: ExprId) -> Operand<'m> {
        let Operand::Memory(address) = place else { return place };
        let class = self.unit.alias.of_place(self.body, expr);
        self.load(address, self.body[expr].ty, class)
    }

    pub fn put(&mut self, place: Operand<'m>, expr: ExprId, operand: Operand<'m>) {
        match (place, &self.body[expr].kind) {
            (Operand::Memory(address) | Operand::Array(View { start: address, .. }), _) => {
                let class = self.unit.alias.of_place(self.body, expr);
                self.store(address, operand, self.body[expr].ty, class);
            }
            (_, &ExprKind::Local(counter)) => _ = self.locals.insert(counter, operand),
            _ => unreachable!("only a counter changes without having memory"),
        }
    }

    /// A global array of run-time size is a pointer and its lengths, all zero until it is declared.
    fn global_view(&mut self, global: GlobalId) -> View<'m> {
        let (module, address) = (self.unit.module, self.unit.global(global));
        let load =
            |ty, slot: u64| self.builder.load(ty, self.builder.byte_offset(address, slot * 8), Access::aligned(8));
        let length = |(slot, array): (u64, Array)| match array.length {
            Some(length) if slot > 1 => self.unit.long(length as i64),
            _ => load(module.int_type(64), slot),
        };
        let lengths: Vec<_> = (1..).zip(self.types.dimensions(self.unit.plan.program[global].ty)).map(length).collect();
        self.view(load(module.ptr_type(), 0), lengths)
    }

    pub fn set_global_view(&mut self, global: GlobalId, view: View<'m>) {
        let address = self.unit.global(global);
        for (slot, value) in (0..).zip([view.start].into_iter().chain(self.lengths[view.lengths..].to_vec())) {
            self.builder.store(value, self.builder.byte_offset(address, slot * 8), Access::aligned(8));
        }
    }

    pub fn array(&mut self, expr: ExprId) -> View<'m> {
        match self.value(expr) {
            Operand::Array(view) => view,
            Operand::String { start, length } => self.view(start, [length]),
            _ => unreachable!("the checker says that it is an array or a string"),
        }
    }

    pub fn length(&mut self, array: ExprId) -> Value<'m> {
        let view = self.array(array);
        self.lengths[view.lengths]
    }

    pub fn size_of(&mut self, array: ExprId) -> Value<'m> {
        let (view, ty) = (self.array(array), self.body[array].ty);
        self.times_lengths(self.unit.long(self.types.layout(self.types.innermost(ty)).size as i64), view.lengths, ty)
    }

    /// `factor` times the number of innermost elements in a `ty`, whose lengths begin at `first`.
    fn times_lengths(&self, factor: Value<'m>, first: usize, ty: Type) -> Value<'m> {
        let lengths = &self.lengths[first..first + self.types.dimensions(ty).count()];
        let count = lengths.iter().copied().reduce(|count, length| self.builder.int_op(IntOp::Mul, count, length));
        count.map_or(factor, |count| self.builder.int_op(IntOp::MulNsw, factor, count))
    }

    /// The address of the element or row at `index`.
    fn advance(&self, view: View<'m>, index: Value<'m>, element: Type) -> Value<'m> {
        let innermost = self.unit.memory_type(self.types.innermost(element));
        self.builder.gep(innermost, view.start, self.times_lengths(index, view.lengths + 1, element))
    }

    fn element(&mut self, id: ExprId, array: ExprId, index: ExprId, span: Span) -> Operand<'m> {
        let (view, index) = (self.array(array), self.term(index));
        let length = self.lengths[view.lengths];
        let is_safe = length.as_const_int().is_some_and(|length| index.range.is_within(0, i128::from(length) - 1));
        if !is_safe && !self.ranges.is_proven(id) {
            // Compared without sign, a negative index is a huge one. A string's final 0 can be read too.
            let below = if self.body[array].ty == Type::String { IntPredicate::Ule } else { IntPredicate::Ult };
            let failure = if index.number.is_signed_integer() { "fail_index" } else { "fail_unsigned_index" };
            self.check(self.builder.icmp(below, index.value, length), failure, &[index.value, length], span);
        }
        let element = self.body[id].ty;
        let start = self.advance(view, index.value, element);
        if element.is_array() {
            Operand::Array(View { start, lengths: view.lengths + 1 })
        } else {
            Operand::Memory(start)
        }
    }

    pub fn slice(&mut self, array: ExprId, from: Option<ExprId>, to: Option<ExprId>, span: Span) -> Operand<'m> {
        let (view, ty) = (self.array(array), self.body[array].ty);
        if from.is_none() && to.is_none() {
            return Operand::Array(view);
        }
        let length = self.lengths[view.lengths];
        let from = from.map_or(self.unit.long(0), |from| self.number(from));
        let to = to.map_or(length, |to| self.number(to));
        let (is_ordered, is_inside) =
            (self.builder.icmp(IntPredicate::Ule, from, to), self.builder.icmp(IntPredicate::Ule, to, length));
        self.check(self.builder.int_op(IntOp::And, is_ordered, is_inside), "fail_slice", &[from, to, length], span);
        let element = self.types.as_array(ty).expect("only arrays are sliced").element;
        let inner = self.lengths[view.lengths + 1..][..self.types.dimensions(element).count()].to_vec();
        let (start, length) = (self.advance(view, from, element), self.builder.int_op(IntOp::Sub, to, from));
        Operand::Array(self.view(start, [length].into_iter().chain(inner)))
    }
}
