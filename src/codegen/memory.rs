//! Where values live: loads and stores, the stack, and the heap for what is too big for it.

use super::function::{Lowering, Operand, View};
use crate::llvm::{self, Access, AliasClass, Attribute, Cast, IntOp, IntPredicate, Intrinsic, Position, Value};
use crate::source::Span;
use crate::typed::*;

/// The most that a function keeps on the stack in structs and arrays, small ones apart.
const FRAME_BUDGET: u64 = 64 << 10;
const ALWAYS_ON_STACK: u64 = 256;

/// An initialiser with more constants than this is copied from an image.
const FEW_CONSTANTS: usize = 8;

impl<'m> Lowering<'m, '_> {
    fn access(&self, ty: Type, class: Option<AliasClass<'m>>) -> Access<'m> {
        Access { class, ..Access::aligned(self.types.layout(ty).align as u32) }
    }

    pub fn load(&mut self, address: Value<'m>, ty: Type, class: Option<AliasClass<'m>>) -> Operand<'m> {
        let (module, builder) = (self.unit.module, &self.builder);
        match ty {
            Type::Array(_) => Operand::Array(self.fixed_view(address, ty)),
            Type::Struct(_) => Operand::Memory(address),
            Type::String => {
                let pointer = builder.load(module.ptr_type(), address, Access::aligned(8));
                let length = builder.load(module.int_type(64), builder.byte_offset(address, 8), Access::aligned(8));
                Operand::String { start: self.or_empty(pointer), length }
            }
            _ => {
                let value = builder.load(self.unit.memory_type(ty), address, self.access(ty, class));
                Operand::Number(if ty == Type::BOOL {
                    builder.cast(Cast::Trunc, value, module.int_type(1))
                } else {
                    value
                })
            }
        }
    }

    pub fn store(&mut self, address: Value<'m>, operand: Operand<'m>, ty: Type, class: Option<AliasClass<'m>>) {
        let builder = &self.builder;
        match operand {
            Operand::Nothing => {}
            Operand::Number(value) => {
                let value =
                    if ty == Type::BOOL { builder.cast(Cast::ZExt, value, self.unit.memory_type(ty)) } else { value };
                builder.store(value, address, self.access(ty, class));
            }
            Operand::String { start, length } => {
                builder.store(start, address, Access::aligned(8));
                builder.store(length, builder.byte_offset(address, 8), Access::aligned(8));
            }
            Operand::Memory(source) | Operand::Array(View { start: source, .. }) => {
                let Layout { size, align } = self.types.layout(ty);
                builder.memcpy(address, source, self.unit.long(size as i64), align as u32);
            }
        }
    }

    pub fn fixed_view(&mut self, start: Value<'m>, ty: Type) -> View<'m> {
        let lengths: Vec<_> =
            self.types.dimensions(ty).map(|array| self.unit.long(array.length.unwrap_or(0) as i64)).collect();
        self.view(start, lengths)
    }

    pub fn zero(&mut self, address: Value<'m>, ty: Type) {
        match ty.number() {
            Some(number) => {
                self.store(address, Operand::Number(self.unit.number(Constant::zero(number), number)), ty, None)
            }
            None => self.zero_from(address, 0, ty),
        }
    }

    fn zero_from(&self, address: Value<'m>, offset: u64, ty: Type) {
        let Layout { size, align } = self.types.layout(ty);
        if offset < size {
            let align = if offset == 0 { align as u32 } else { 1 };
            self.builder.memset(
                self.builder.byte_offset(address, offset),
                0,
                self.unit.long((size - offset) as i64),
                align,
            );
        }
    }

    /// Works out a value straight into memory that nothing else can see yet.
    pub fn write(&mut self, expr: ExprId, address: Value<'m>) {
        self.write_over(expr, address, Prior::Anything);
    }

    pub fn write_over(&mut self, expr: ExprId, address: Value<'m>, prior: Prior) {
        let Expr { ref kind, ty, span } = self.body[expr];
        match *kind {
            ExprKind::Aggregate(_) => self.write_aggregate(expr, address, prior),
            ExprKind::Constant(_) if ty.is_array() => self.write_aggregate(expr, address, prior),
            ExprKind::Call(function, ref arguments) if ty.is_aggregate() => {
                self.call_into(function, arguments, address, span)
            }
            _ => {
                let operand = self.value(expr);
                self.store(address, operand, ty, None);
            }
        }
    }

    fn write_aggregate(&mut self, expr: ExprId, address: Value<'m>, prior: Prior) {
        let (body, ty) = (self.body, self.body[expr].ty);
        let (mut parts, mut waiting) = (Vec::new(), vec![Part { offset: 0, value: expr }]);
        while let Some(part) = waiting.pop() {
            match &body[part.value].kind {
                ExprKind::Aggregate(inner) => waiting
                    .extend(inner.iter().rev().map(|inner| Part { offset: part.offset + inner.offset, ..*inner })),
                _ => parts.push(part),
            }
        }
        let size_of = |part: &Part| self.types.layout(body[part.value].ty).size;
        let is_in_order = parts.is_sorted_by(|first, second| first.offset + size_of(first) <= second.offset);
        let datum = |part: &Part| {
            Some(Datum { offset: part.offset, ty: body[part.value].ty, value: body.constant(part.value)? })
        };
        let data: Vec<_> = parts.iter().filter_map(datum).collect();
        let mut covered = 0;
        if let (true, Some(last)) = (is_in_order && data.len() > FEW_CONSTANTS, data.last()) {
            covered = last.offset + self.types.layout(last.ty).size;
            let image = self.unit.image(&data, covered);
            self.builder.memcpy(address, self.unit.read_only(".image", image, 8), self.unit.long(covered as i64), 1);
            parts.retain(|part| body.constant(part.value).is_none());
        }
        let is_filled = is_in_order
            && !ty.is_array()
            && parts.iter().all(|part| !body[part.value].ty.is_array())
            && parts.iter().map(size_of).sum::<u64>() == self.types.layout(ty).size;
        if prior != Prior::Zero && !is_filled {
            self.zero_from(address, covered, ty);
        }
        parts.into_iter().for_each(|part| self.write_part(part, address));
    }

    fn write_part(&mut self, Part { offset, value }: Part, whole: Value<'m>) {
        let address = self.builder.byte_offset(whole, offset);
        match self.body[value] {
            Expr { kind: ExprKind::Constant(Constant::Text(text)), ty: Type::Array(_), .. } => {
                let text = &self.unit.plan.program[text];
                let source = self.unit.text(text);
                self.builder.memcpy(address, source, self.unit.long(text.len() as i64), 1);
            }
            _ => self.write(value, address),
        }
    }

    pub fn stack_slot(&mut self, ty: Type, name: &str) -> Value<'m> {
        let Layout { size, align } = self.types.layout(ty);
        self.builder.alloca(
            self.unit.memory_type(ty),
            if ty.is_array() && size >= 16 { 16 } else { align as u32 },
            name,
        )
    }

    /// Memory for a value of fixed size, which lasts to the end of the innermost scope.
    pub fn reserve(&mut self, ty: Type, name: &str, span: Span) -> (Value<'m>, Prior) {
        let size = self.types.layout(ty).size;
        if size > ALWAYS_ON_STACK {
            if self.stack_used + size > FRAME_BUDGET {
                let memory = self.allocate(self.unit.long(size as i64), span).named(name);
                self.owned.push(memory);
                return (memory, Prior::Zero);
            }
            self.stack_used += size;
        }
        (self.stack_slot(ty, name), Prior::Anything)
    }

    /// A value in memory of its own.
    pub fn temporary(&mut self, expr: ExprId) -> Value<'m> {
        let (address, prior) = self.reserve(self.body[expr].ty, "temporary", self.body[expr].span);
        self.write_over(expr, address, prior);
        address
    }

    /// A zeroed array on the heap, given the lengths that its type leaves open.
    pub fn allocate_array(&mut self, ty: Type, open: &[ExprId], span: Span) -> View<'m> {
        let mut open = open.iter();
        let mut lengths = Vec::new();
        let mut size = self.unit.long(self.types.layout(self.types.innermost(ty)).size as i64);
        for array in self.types.dimensions(ty) {
            let length = match array.length {
                Some(length) => self.unit.long(length as i64),
                None => self.number(*open.next().expect("the checker gives each open length")),
            };
            lengths.push(length);
        }
        for &length in &lengths {
            self.check(self.builder.icmp(IntPredicate::Sge, length, self.unit.long(0)), "fail_length", &[length], span);
        }
        let mut overflows = self.unit.module.const_bool(false);
        for &length in &lengths {
            let (product, overflow) = self.with_overflow(Intrinsic::SMulWithOverflow, size, length);
            let is_empty = self.builder.icmp(IntPredicate::Eq, length, self.unit.long(0));
            let so_far = self.builder.int_op(IntOp::Or, overflows, overflow);
            (size, overflows) = (product, self.builder.int_op(IntOp::And, so_far, self.builder.not(is_empty)));
        }
        // No allocator gives this much, so a size that overflows fails in the same place as one that is too big.
        let start = self.allocate(self.builder.select(overflows, self.unit.long(i64::MAX), size), span);
        self.view(start, lengths)
    }

    /// Zeroed bytes from the heap.
    pub fn allocate(&mut self, size: Value<'m>, span: Span) -> Value<'m> {
        let module = self.unit.module;
        let mut signature = llvm::Signature::new(module.ptr_type(), &[size.ty(), size.ty()]);
        // If LLVM knew this for `calloc`, it could drop an allocation that must fail.
        let attributes = [Attribute::NoBuiltin, Attribute::NoUnwind, Attribute::InaccessibleMemoryOnly];
        signature.attributes.extend(attributes.map(|attribute| (Position::Function, attribute)));
        signature.attributes.push((Position::Return, Attribute::NoAlias));
        let calloc = self.unit.c_function("calloc", &signature);
        calloc.add_attribute(Position::Function, Attribute::NoBuiltin);
        let memory = self.builder.call(calloc.address(), &signature, &[self.with_header(size), self.unit.long(1)]);
        self.require(
            self.builder.icmp(IntPredicate::Ne, memory, module.const_zero(memory.ty())),
            "fail_allocation",
            &[],
            span,
        );
        self.track(memory)
    }

    /// Runs `lower`, and then frees the heap memory that it has taken.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.owned.len();
        let result = lower(self);
        if self.owned.len() > outer && self.is_live() {
            self.release_from(outer);
        }
        self.owned.truncate(outer);
        result
    }

    /// Frees what the scopes that a jump leaves own.
    pub fn release_from(&mut self, first: usize) {
        for index in (first..self.owned.len()).rev() {
            let block = self.untrack(self.owned[index]);
            self.call_c("free", self.unit.module.void_type(), &[block]);
        }
    }
}

/// What some memory holds before a value is written to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prior {
    Anything,
    Zero,
}
