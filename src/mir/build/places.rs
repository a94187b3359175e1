//! Variables, fields, elements and slices, and the checks on their bounds.

use super::builder::{Builder, Operand, View};
use super::paths::{Loans, MissingKey};
use crate::mir::{Access, Element, End, Op, Overflow, Scalar, Value};
use crate::operator::Arithmetic;
use crate::source::Span;
use crate::typed::*;

impl Builder<'_> {
    /// What is not a number is borrowed, for as long as the current extent.
    pub fn build_read(&mut self, expr: ExprId) -> Operand {
        let ty = self.body[expr].ty;
        if ty.is_array() {
            let path = self.plan_path(expr);
            let place = self.follow(&path, MissingKey::Fail, self.loans_for(&path));
            self.borrow(expr);
            return self.as_reference(place, ty);
        }
        let path = self.plan_path_to_read(expr);
        let place = self.follow(&path, MissingKey::Fail, Loans::None);
        if self.owns(expr) {
            return self.hold(place, expr);
        }
        if ty.is_aggregate() {
            self.borrow(expr);
        }
        self.read(&place, expr)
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
        let access = match *kind {
            ExprKind::Local(local) if self.body[local].is_reference => Access::Reference,
            ExprKind::Local(_) | ExprKind::Global(_) => Access::Variable,
            ExprKind::Index(..) => Access::Element,
            ExprKind::Field(whole, index) => {
                let Type::Struct(id) = self.body[whole].ty else { unreachable!("only structs have fields") };
                Access::Field(id, index)
            }
            ExprKind::Lookup(map, _) => Access::Field(self.map_entry_type(self.body[map].ty), 1),
            _ => Access::Untyped,
        };
        self.number_access(access, ty)
    }

    /// The run-time support sees memory in its own way. A C caller may see anything as bytes, and any number as
    /// an element of an array.
    pub fn number_access(&self, access: Access, ty: Type) -> Access {
        let is_byte = matches!(ty.number(), Some(Number::Char | Number::UnsignedChar));
        match self.context.options.product.exports() {
            _ if self.origin == Origin::Prelude => Access::Untyped,
            true if is_byte => Access::Untyped,
            true => Access::Reference,
            false => access,
        }
    }

    pub fn build_view(&mut self, expr: ExprId) -> View {
        let operand = self.build_value(expr);
        self.view(&operand, self.body[expr].ty)
    }

    /// The elements of an array, a list or a string.
    pub fn view(&mut self, operand: &Operand, ty: Type) -> View {
        match *operand {
            Operand::Array(ref view) => view.clone(),
            Operand::String { start, length } => View::new(start, [length]),
            _ if matches!(ty, Type::List(_)) => self.list_view(operand.address()),
            _ => {
                let value = self.load(operand.address(), ty, Access::Untyped);
                self.view(&value, ty)
            }
        }
    }

    /// A string or an array as the values that carry it.
    pub fn view_values(&self, operand: &Operand) -> Vec<Value> {
        match *operand {
            Operand::String { start, length } => vec![start, length],
            Operand::Array(ref view) => [view.start].iter().chain(&view.lengths).copied().collect(),
            _ => unreachable!("it is a string or an array"),
        }
    }

    pub fn build_length(&mut self, expr: ExprId) -> Value {
        let (ty, path) = (self.body[expr].ty, self.plan_path_to_read(expr));
        let place = self.follow(&path, MissingKey::Fail, Loans::None);
        match self.types.key_and_value(ty) {
            Some(_) => self.map_field(place.address(), ty, 1),
            None => self.view(&place, ty).lengths[0],
        }
    }

    pub fn build_size_of(&mut self, array: ExprId) -> Value {
        let (view, element) = (self.build_view(array), self.types.innermost(self.body[array].ty));
        let (count, size) = (self.product(&view.lengths), self.mir.long(self.types.layout(element).size as i64));
        let bytes = self.mir.wrapping(Arithmetic::Multiply, count, size);
        self.mir.convert(bytes, Number::UnsignedLong)
    }

    /// It may wrap on the way to a length of zero.
    pub fn product(&mut self, lengths: &[Value]) -> Value {
        let one = self.mir.long(1);
        lengths.iter().fold(one, |product, &length| self.mir.wrapping(Arithmetic::Multiply, product, length))
    }

    /// The address of the element or row at `index`. `length` is as for `mir::Element`.
    pub fn advance(&mut self, view: &View, index: Value, length: Option<Value>, ty: Type) -> Value {
        let (count, element) = (self.product(&view.lengths[1..]), self.types.innermost(ty));
        self.mir.compute(Op::Element(Element { array: view.start, index, length, element, count }), Scalar::Address)
    }

    /// An element that is known to be there, or a row.
    pub fn element(&mut self, view: &View, index: Value, ty: Type) -> Operand {
        let start = self.advance(view, index, Some(view.lengths[0]), ty);
        if view.lengths.len() > 1 {
            Operand::Array(View::new(start, view.lengths[1..].iter().copied()))
        } else {
            Operand::Memory(start)
        }
    }

    pub fn element_address(&mut self, view: &View, index: Value, ty: Type) -> Value {
        self.element(view, index, ty).address()
    }

    /// `whole` is the type of what is indexed.
    pub fn checked_element(&mut self, view: &View, index: Value, whole: Type, span: Span) -> Operand {
        // A string's final 0 can be read too.
        let (end, length) = (if whole == Type::String { End::Included } else { End::Excluded }, view.lengths[0]);
        let is_signed = self.mir.number_of(index).is_signed_integer();
        let failure = if is_signed { Runtime::FailIndex } else { Runtime::FailUnsignedIndex };
        self.check_bounds(end, [index, length], failure, &[index, length], span);
        self.element(view, index, self.element_of(whole))
    }

    /// `ty` is the type of the elements, or of an array of them.
    pub fn slice(&mut self, mut view: View, [from, to]: [Option<Value>; 2], ty: Type, span: Span) -> View {
        if from.is_none() && to.is_none() {
            return view;
        }
        let (length, zero) = (view.lengths[0], self.mir.long(0));
        let [from, to] = [from.unwrap_or(zero), to.unwrap_or(length)].map(|end| self.mir.convert(end, Number::Long));
        self.check_bounds(End::Included, [to, length], Runtime::FailSlice, &[from, to, length], span);
        self.check_bounds(End::Included, [from, to], Runtime::FailSlice, &[from, to, length], span);
        view.start = self.advance(&view, from, None, ty);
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
