//! Variables, fields, elements and slices, and the checks on their bounds.

use super::builder::{Builder, Operand, View};
use crate::mir::{Access, Element, End, Op, Overflow, Scalar, Symbol, Value};
use crate::operator::Arithmetic;
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

impl Builder<'_> {
    pub fn build_read(&mut self, expr: ExprId) -> Operand {
        let place = self.build_place(expr);
        self.read(&place, expr)
    }

    /// Finds a place without reading it. A variable that has no memory stands for itself.
    pub fn build_place(&mut self, id: ExprId) -> Operand {
        let Expr { ref kind, ty, span } = self.body[id];
        match *kind {
            ExprKind::Local(local) => self.locals[local].clone(),
            ExprKind::Global(global) if self.types.fixed_layout(ty).is_some() => {
                Operand::Memory(self.mir.symbol(Symbol::Global(global)))
            }
            ExprKind::Global(global) => Operand::Array(self.global_view(global)),
            ExprKind::Index(array, index) => with_room(|| self.build_element(array, index, ty, span)),
            ExprKind::Field(whole, index) => {
                let (Operand::Memory(address), Type::Struct(id)) = (self.build_value(whole), self.body[whole].ty)
                else {
                    unreachable!("only structs have fields")
                };
                Operand::Memory(self.mir.offset(address, self.types[id].fields[index as usize].offset))
            }
            _ => self.build_value(id),
        }
    }

    /// Reads the place that `build_place` found for `expr`.
    pub fn read(&mut self, place: &Operand, expr: ExprId) -> Operand {
        match *place {
            Operand::Memory(address) => self.load(address, self.body[expr].ty, self.access(expr)),
            _ => place.clone(),
        }
    }

    pub fn write(&mut self, place: &Operand, expr: ExprId, operand: &Operand) {
        match (place, &self.body[expr].kind) {
            (&(Operand::Memory(address) | Operand::Array(View { start: address, .. })), _) => {
                self.store(address, operand, self.body[expr].ty, self.access(expr));
            }
            (_, &ExprKind::Local(counter)) => _ = self.locals.insert(counter, operand.clone()),
            _ => unreachable!("only a counter changes without having memory"),
        }
    }

    /// What the number at a place can overlap.
    fn access(&self, place: ExprId) -> Access {
        let Expr { ref kind, ty, .. } = self.body[place];
        // A C caller may see anything as bytes, and any number as an element of an array.
        if self.context.options.product.exports() {
            let is_byte = matches!(ty.number(), Some(Number::Char | Number::UnsignedChar));
            return if is_byte { Access::Untyped } else { Access::Reference };
        }
        match *kind {
            ExprKind::Local(local) if self.body[local].is_reference => Access::Reference,
            ExprKind::Local(_) | ExprKind::Global(_) => Access::Variable,
            ExprKind::Index(..) => Access::Element,
            ExprKind::Field(whole, index) => {
                let Type::Struct(id) = self.body[whole].ty else { unreachable!("only structs have fields") };
                Access::Field(id, index)
            }
            _ => Access::Untyped,
        }
    }

    /// A global array of run-time size is an address and its lengths, all zero until it is declared.
    fn global_view(&mut self, global: GlobalId) -> View {
        let address = self.mir.symbol(Symbol::Global(global));
        let mut view = View::new(self.mir.load(address, Scalar::Address, Access::Start), []);
        for (word, array) in (1..).zip(self.types.dimensions(self.program[global].ty)) {
            view.lengths.push(match array.length {
                Some(length) if word > 1 => self.mir.long(length as i64),
                _ => {
                    let address = self.mir.offset(address, word * 8);
                    self.mir.load(address, Scalar::LONG, Access::Length)
                }
            });
        }
        view
    }

    pub fn build_view(&mut self, expr: ExprId) -> View {
        match self.build_value(expr) {
            Operand::Array(view) => view,
            Operand::String { start, length } => View::new(start, [length]),
            Operand::Nothing | Operand::Number(_) | Operand::Memory(_) => unreachable!("it is an array or a string"),
        }
    }

    pub fn build_size_of(&mut self, array: ExprId) -> Value {
        let (view, element) = (self.build_view(array), self.types.innermost(self.body[array].ty));
        let (count, size) = (self.product(&view.lengths), self.mir.long(self.types.layout(element).size as i64));
        let bytes = self.mir.wrapping(Arithmetic::Multiply, count, size);
        self.mir.convert(bytes, Number::UnsignedLong)
    }

    /// It may wrap on the way to a length of zero.
    fn product(&mut self, lengths: &[Value]) -> Value {
        let one = self.mir.long(1);
        lengths.iter().fold(one, |product, &length| self.mir.wrapping(Arithmetic::Multiply, product, length))
    }

    /// The address of the element or row at `index`. `length` is as for `mir::Element`.
    pub fn advance(&mut self, view: &View, index: Value, length: Option<Value>, ty: Type) -> Value {
        let (count, element) = (self.product(&view.lengths[1..]), self.types.innermost(ty));
        self.mir.compute(Op::Element(Element { array: view.start, index, length, element, count }), Scalar::Address)
    }

    fn build_element(&mut self, array: ExprId, index: ExprId, ty: Type, span: Span) -> Operand {
        let view = self.build_view(array);
        let (index, length) = (self.build_number(index), view.lengths[0]);
        // A string's final 0 can be read too.
        let end = if self.body[array].ty == Type::String { End::Included } else { End::Excluded };
        let is_signed = self.mir.number_of(index).is_signed_integer();
        let failure = if is_signed { Runtime::FailIndex } else { Runtime::FailUnsignedIndex };
        self.check_bounds(end, [index, length], failure, &[index, length], span);
        let start = self.advance(&view, index, Some(length), ty);
        if ty.is_array() {
            Operand::Array(View::new(start, view.lengths[1..].iter().copied()))
        } else {
            Operand::Memory(start)
        }
    }

    pub fn build_slice(&mut self, array: ExprId, from: Option<ExprId>, to: Option<ExprId>, span: Span) -> View {
        let mut view = self.build_view(array);
        if from.is_none() && to.is_none() {
            return view;
        }
        let length = view.lengths[0];
        let from = match from {
            Some(from) => self.build_number(from),
            None => self.mir.long(0),
        };
        let to = to.map_or(length, |to| self.build_number(to));
        let [from, to] = [from, to].map(|bound| self.mir.convert(bound, Number::Long));
        self.check_bounds(End::Included, [to, length], Runtime::FailSlice, &[from, to, length], span);
        self.check_bounds(End::Included, [from, to], Runtime::FailSlice, &[from, to, length], span);
        view.start = self.advance(&view, from, None, self.body[array].ty);
        view.lengths[0] = self.mir.arithmetic(Arithmetic::Subtract, Overflow::Impossible, to, from);
        view
    }

    pub fn check_bounds(
        &mut self,
        end: End,
        [value, limit]: [Value; 2],
        failure: Runtime,
        details: &[Value],
        span: Span,
    ) {
        if self.checks != Checks::Unchecked {
            let holds = self.mir.compute(Op::InBounds(end, value, limit), Scalar::BOOL);
            self.require(holds, failure, details, span);
        }
    }
}
