//! Where values live: loads and stores, the frame, and the heap for what is too big for it.

use rustc_hash::FxHashMap;

use super::aliasing::Extent;
use super::builder::{Builder, Operand, View};
use super::scopes::Action;
use crate::mir::{Access, Data, External, Op, Scalar, Symbol, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

/// The most that a frame holds in structs and arrays. Small ones, which the heap would slow most, may take more.
const FRAME_BUDGET: u64 = 64 << 10;
const SMALL: u64 = 256;
const FRAME_BUDGET_FOR_SMALL: u64 = 256 << 10;

/// An initialiser with more constants than this is copied from an image.
const FEW_CONSTANTS: usize = 8;

#[derive(Default)]
pub struct Frame {
    /// The bytes of structs and arrays so far.
    used: u64,
    /// The slots of the temporaries that are alive, the latest last.
    temporaries: Vec<(Type, Value)>,
    /// The slots of those that are not.
    spare: FxHashMap<Type, Vec<Value>>,
}

impl Frame {
    pub fn temporaries(&self) -> usize {
        self.temporaries.len()
    }

    pub fn release_temporaries(&mut self, kept: usize) {
        for (ty, slot) in self.temporaries.drain(kept..) {
            self.spare.entry(ty).or_default().push(slot);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    Variable,
    /// Its slot is used again once its scope has ended.
    Temporary,
}

/// What some memory holds before a value is written to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prior {
    Anything,
    Zero,
}

impl Builder<'_> {
    pub fn load(&mut self, address: Value, ty: Type, access: Access) -> Operand {
        match ty {
            Type::Number(number) | Type::Enum(_, number) => {
                Operand::Number(self.mir.load(address, Scalar::Number(number), access))
            }
            Type::String => {
                let (start, rest) =
                    (self.mir.load(address, Scalar::Address, Access::Start), self.mir.offset(address, 8));
                Operand::String {
                    length: self.mir.load(rest, Scalar::LONG, Access::Length),
                    start: self.or_empty(start),
                }
            }
            Type::Handle(_) => Operand::Number(self.mir.load(address, Scalar::LONG, access)),
            Type::Struct(_) | Type::List(_) => Operand::Memory(address),
            Type::Function(_) => unreachable!("no function is in memory"),
            Type::Array(_) => {
                let length = |array: Array| self.mir.long(array.length.expect("it has a fixed size") as i64);
                Operand::Array(View::new(address, self.types.dimensions(ty).map(length)))
            }
            Type::Void | Type::Error => Operand::Nothing,
        }
    }

    pub fn store(&mut self, address: Value, operand: &Operand, ty: Type, access: Access) {
        match *operand {
            Operand::Nothing => {}
            Operand::Number(value) => self.mir.store(address, value, access),
            Operand::String { start, length } => {
                self.mir.store(address, start, Access::Start);
                let rest = self.mir.offset(address, 8);
                self.mir.store(rest, length, Access::Length);
            }
            Operand::Function { .. } => unreachable!("no function is in memory"),
            Operand::Memory(from)
            | Operand::Offered { address: from, .. }
            | Operand::Array(View { start: from, .. }) => {
                let Layout { size, align } = self.types.layout(ty);
                self.copy_bytes(address, from, size, align);
            }
        }
    }

    pub fn store_words(&mut self, address: Value, words: &[Value]) {
        for (index, &word) in (0..).zip(words) {
            let address = self.mir.offset(address, index * 8);
            self.mir.store(address, word, Access::Untyped);
        }
    }

    /// An operand's address. One that is in registers is put in a slot, which only borrows it.
    pub fn in_memory(&mut self, operand: &Operand, ty: Type) -> Value {
        if !matches!(operand, Operand::Number(_) | Operand::String { .. }) {
            return operand.address();
        }
        let (slot, _) = self.reserve(ty, Lifetime::Temporary, self.mir.site.span);
        self.store(slot, operand, ty, Access::Untyped);
        slot
    }

    fn copy_bytes(&mut self, to: Value, from: Value, size: u64, align: u64) {
        let size = self.mir.long(size as i64);
        self.mir.push(Op::Copy { to, from, size, align: align as u32 }, None);
    }

    /// A null address, from C or from zeroed memory, is the empty string.
    pub fn or_empty(&mut self, start: Value) -> Value {
        let is_null = self.mir.compare_to_zero(Comparison::Equal, start);
        let empty = self.mir.symbol(Symbol::String([].into()));
        self.mir.select(is_null, empty, start)
    }

    pub fn store_zero(&mut self, address: Value, ty: Type) {
        match ty.scalar() {
            Some(number) => {
                let zero = self.mir.zero(Scalar::Number(number));
                self.mir.store(address, zero, Access::Untyped);
            }
            None => self.zero_from(address, 0, ty),
        }
    }

    fn zero_from(&mut self, address: Value, offset: u64, ty: Type) {
        let Layout { size, align } = self.types.layout(ty);
        if offset < size {
            let (to, size) = (self.mir.offset(address, offset), self.mir.long((size - offset) as i64));
            self.mir.push(Op::Zero { to, size, align: if offset == 0 { align as u32 } else { 1 } }, None);
        }
    }

    /// Evaluates an expression straight into memory that nothing else can see yet.
    pub fn build_into(&mut self, expr: ExprId, address: Value) {
        self.build_over(expr, address, Prior::Anything);
    }

    pub fn build_over(&mut self, expr: ExprId, address: Value, prior: Prior) {
        let Expr { ty, span, .. } = self.body[expr];
        if ty.scalar().is_some() {
            let value = self.build_number(expr);
            return self.mir.store(address, value, Access::Untyped);
        }
        let construct =
            |builder: &mut Self| builder.within(Extent::Expr(expr), |it| it.construct(expr, address, prior));
        with_room(|| self.located(span, |builder| builder.scoped(construct)));
    }

    fn construct(&mut self, expr: ExprId, address: Value, prior: Prior) {
        let Expr { ref kind, ty, span } = self.body[expr];
        match *kind {
            ExprKind::Aggregate(_) => self.build_aggregate(expr, address, prior),
            ExprKind::Constant(_) if ty.is_array() => self.build_aggregate(expr, address, prior),
            ExprKind::Call(..) | ExprKind::CallParameter(..) => _ = self.build_call(expr, Some(address)),
            ExprKind::Intrinsic(intrinsic, ref operands) => {
                _ = self.build_intrinsic(intrinsic, operands, ty, Some(address))
            }
            ExprKind::Print(ref print) => _ = self.build_print(print, Some(address), span),
            ExprKind::List(ref elements) => self.build_list(elements, address, ty),
            ExprKind::Map(ref entries) => self.build_map(entries, address, ty),
            ExprKind::Slice { array, from, to } if ty == Type::String => {
                self.build_substring(array, [from, to], address)
            }
            ExprKind::Concat(..) => self.build_joined(expr, address),
            ExprKind::Convert(text) if ty == Type::String => self.build_joined(text, address),
            ExprKind::Convert(elements) if matches!(ty, Type::List(_)) => {
                let view = self.build_view(elements);
                self.copy_elements(address, &view, ty);
            }
            ExprKind::Conditional { test, then, otherwise } if !ty.is_array() => {
                self.choose(test, [then, otherwise], |builder, arm| {
                    builder.build_over(arm, address, prior);
                    []
                });
            }
            ExprKind::Comma(first, second) => {
                self.build_effect(first);
                self.build_over(second, address, prior);
            }
            _ if self.is_place(expr) && self.owns(expr) => self.build_transfer(expr, address),
            _ => {
                let operand = self.build_value(expr);
                self.copy_value(address, &operand, ty);
            }
        }
    }

    fn build_aggregate(&mut self, expr: ExprId, address: Value, prior: Prior) {
        let (body, types, ty) = (self.body, self.types, self.body[expr].ty);
        let mut parts = self.flatten(expr);
        let size_of = |part: &Part| types.layout(body[part.value].ty).size;
        let is_in_order = parts.is_sorted_by(|first, second| first.offset + size_of(first) <= second.offset);
        let has_array = ty.is_array() || parts.iter().any(|part| body[part.value].ty.is_array());
        let is_filled = is_in_order && !has_array && parts.iter().map(size_of).sum::<u64>() == types.layout(ty).size;
        let datum =
            |it: &Part| Some(Datum { offset: it.offset, ty: body[it.value].ty, value: body.constant(it.value)? });
        let constants: Vec<_> = parts.iter().filter_map(datum).collect();

        let uses_image = is_in_order && constants.len() > FEW_CONSTANTS;
        let runs = if uses_image { Data::runs(self.program, &constants) } else { Vec::new() };
        if prior != Prior::Zero && (uses_image || !is_filled) {
            let covered = runs.first().filter(|run| run.offset == 0).map_or(0, Data::end);
            self.zero_from(address, covered, ty);
        }
        self.write_runs(address, runs);
        if uses_image {
            parts.retain(|part| body.constant(part.value).is_none());
        }
        for Part { offset, value } in parts {
            let address = self.mir.offset(address, offset);
            if let (Some(Constant::Text(text)), Type::Array(_)) = (body.constant(value), body[value].ty) {
                let text = &self.program[text];
                let from = self.mir.symbol(Symbol::Text(text.clone()));
                self.copy_bytes(address, from, text.len() as u64, 1);
            } else {
                self.build_into(value, address);
            }
        }
    }

    /// The parts of an aggregate and of those inside it, in the order in which they are evaluated.
    fn flatten(&self, expr: ExprId) -> Vec<Part> {
        let (mut parts, mut waiting) = (Vec::new(), vec![Part { offset: 0, value: expr }]);
        while let Some(part) = waiting.pop() {
            if let ExprKind::Aggregate(inner) = &self.body[part.value].kind {
                waiting.extend(inner.iter().rev().map(|inner| Part { offset: part.offset + inner.offset, ..*inner }));
            } else {
                parts.push(part);
            }
        }
        parts
    }

    pub fn write_runs(&mut self, address: Value, runs: Vec<Data>) {
        for run in runs {
            let (to, size) = (self.mir.offset(address, run.offset), run.size);
            let from = self.mir.symbol(Symbol::Image(run.into()));
            self.copy_bytes(to, from, size, 1);
        }
    }

    pub fn new_slot(&mut self, ty: Type) -> Value {
        self.mir.new_value(Op::Slot(ty, 1), Scalar::Address)
    }

    /// Memory for a value of fixed size, which lasts to the end of the innermost scope.
    pub fn reserve(&mut self, ty: Type, lifetime: Lifetime, span: Span) -> (Value, Prior) {
        let size = self.types.layout(ty).size;
        let spare = self.frame.spare.get_mut(&ty).filter(|_| lifetime == Lifetime::Temporary).and_then(Vec::pop);
        if spare.is_none() && ty.is_aggregate() {
            if self.frame.used + size > if size <= SMALL { FRAME_BUDGET_FOR_SMALL } else { FRAME_BUDGET } {
                let size = self.mir.long(size as i64);
                let address = self.allocate(size, span);
                self.defer(Action::Free, address);
                return (address, Prior::Zero);
            }
            self.frame.used += size;
        }
        let slot = spare.unwrap_or_else(|| self.new_slot(ty));
        if lifetime == Lifetime::Temporary {
            self.frame.temporaries.push((ty, slot));
            self.name(slot, "temporary");
        }
        (slot, Prior::Anything)
    }

    /// A value in memory of its own.
    pub fn build_temporary(&mut self, expr: ExprId) -> Value {
        let (address, prior) = self.reserve(self.body[expr].ty, Lifetime::Temporary, self.body[expr].span);
        self.drop_later(address, self.body[expr].ty);
        self.build_over(expr, address, prior);
        address
    }

    /// A zeroed array on the heap, given the lengths that its type leaves open.
    pub fn allocate_array(&mut self, ty: Type, open: &[ExprId], span: Span) -> View {
        let (mut open, mut lengths) = (open.iter(), Vec::new());
        for array in self.types.dimensions(ty) {
            let length = match array.length {
                Some(length) => self.mir.long(length as i64),
                None => self.build_number(*open.next().expect("the checker gives each open length")),
            };
            lengths.push(self.mir.convert(length, Number::Long));
        }
        // No allocator gives this much, so a size that overflows fails in the same place as one that is too big.
        let too_much = self.mir.long(i64::MAX);
        let mut size = self.mir.long(self.types.layout(self.types.innermost(ty)).size as i64);
        for &length in &lengths {
            self.check_length(length, span);
            let overflows = self.mir.overflows(Arithmetic::Multiply, size, length);
            let product = self.mir.wrapping(Arithmetic::Multiply, size, length);
            size = self.mir.select(overflows, too_much, product);
        }
        View::new(self.allocate(size, span), lengths)
    }

    /// Zeroed bytes from the heap.
    pub fn allocate(&mut self, size: Value, span: Span) -> Value {
        let one = self.mir.long(1);
        let block = self.call_external(External::Calloc, vec![size, one]);
        let exists = self.mir.compare_to_zero(Comparison::NotEqual, block);
        self.require(exists, Runtime::FailAllocation, &[], span);
        block
    }

    pub fn free(&mut self, address: Value) {
        self.call_external(External::Free, vec![address]);
    }
}
