//! The ways in from C, and what changes as a value crosses: C's strings are copied, and Toy's are kept for it.

use super::builder::{Builder, Operand, View};
use super::memory::Lifetime;
use super::scopes::Action;
use super::signatures::{Boundary, Passing, Shape};
use crate::mir::{Access, Glue, Indirect, Instance, Op, Scalar, Symbol, Value};
use crate::operator::Comparison;
use crate::typed::*;

impl Builder<'_> {
    /// The function that C calls in front of the real one.
    pub fn build_export(&mut self, id: FunctionId) {
        let function = self.enter(id);
        let shape = self.context.shape(id, Boundary::CToToy);
        let call = |builder: &mut Self| {
            builder.scoped(|builder| {
                let operands = builder.receive(&shape);
                // A breakpoint on the function's name stops here too.
                builder.describe_parameters(&operands);
                builder.at(function.span);
                builder.call_from_c(id, operands, &shape)
            })
        };
        let result = if self.context.options.product.recovers() {
            self.guarded(function.span, call, |builder| builder.leave_with_zero(shape.result))
        } else {
            call(self)
        };
        self.leave(result);
    }

    /// The function that C is given in place of one of Toy's.
    pub fn build_callback(&mut self, id: FunctionId, ty: FunctionTypeId) {
        self.pinned_span = Some(self.program[id].span);
        self.at(self.program[id].span);
        let shape = Shape { boundary: Boundary::CToToy, ..self.context.shape_of_type(ty, Boundary::ToyToC) };
        let result = self.without_guard(|builder| {
            builder.scoped(|builder| {
                let operands = builder.receive(&shape);
                let operands = builder.import_all(operands, &shape);
                let mut operands = builder.adapt(operands, ty, id);
                builder.call_for_c(id, &mut operands)
            })
        });
        self.leave(result);
    }

    /// The thunk for a function that C has passed in. Its environment is C's pointer.
    pub fn build_thunk_for_c(&mut self, ty: FunctionTypeId) {
        let (ours, theirs) =
            (self.context.shape_of_type(ty, Boundary::ToyToToy), self.context.shape_of_type(ty, Boundary::ToyToC));
        let pointer = self.mir.parameters[self.mir.parameters.len() - 2];
        self.scoped(|builder| {
            let exists = builder.mir.compare_to_zero(Comparison::NotEqual, pointer);
            builder.require(exists, Runtime::FailNullFunction, &[], builder.mir.site.span);
            let operands = builder.receive(&ours);
            let arguments = [vec![pointer], builder.pack(&theirs, &operands)].concat();
            let callee = Instance::Indirect(Indirect::C(ty));
            let result = builder.call_shaped(callee, &theirs, arguments, [].into(), builder.result_address());
            builder.leave_with(&result);
        });
    }

    fn call_from_c(&mut self, id: FunctionId, operands: Vec<Operand>, shape: &Shape) -> Option<Value> {
        let mut operands = self.import_all(operands, shape);
        self.offer_all(id, &mut operands);
        self.call_for_c(id, &mut operands)
    }

    /// Lets a function move from each argument that it takes as `Passing::Offered`. They must be temporaries.
    pub fn offer_all(&mut self, id: FunctionId, operands: &mut [Operand]) {
        for (operand, (ty, passing)) in operands.iter_mut().zip(self.context.shape(id, Boundary::ToyToToy).parameters) {
            match (passing, &*operand) {
                (Passing::Offered, &Operand::Memory(address)) => {
                    *operand = Operand::Offered { address, may_move: self.mir.bool(true) }
                }
                (Passing::Text, &Operand::Memory(address)) => *operand = self.load(address, ty, Access::Untyped),
                _ => {}
            }
        }
    }

    /// Calls a function, and gives its result as C takes it.
    fn call_for_c(&mut self, id: FunctionId, operands: &mut [Operand]) -> Option<Value> {
        let ty = self.program[id].signature.result;
        if !self.types.owns_memory(ty) {
            let result = self.call_function(id, operands, [].into(), self.result_address());
            return if let Operand::Number(number) = result { Some(self.number_for_c(number, ty)) } else { None };
        }
        // Its strings last until this thread's next such call has returned.
        let result = self.new_temporary(ty, self.mir.site.span);
        self.call_function(id, operands, [].into(), Some(result));
        let (kept, size) = (self.mir.symbol(Symbol::KeptResult), self.mir.long(self.types.layout(ty).size as i64));
        let drop = self.mir.symbol(Symbol::Function(Instance::Glue(Glue::Drop, ty)));
        self.call_runtime_with(Runtime::KeepResult, &[kept, result, size, drop]);
        let value = self.load(result, ty, Access::Untyped);
        if let Some(address) = self.result_address() {
            self.store(address, &value, ty, Access::Untyped);
        }
        self.cancel_drop(result);
        if let Operand::String { start, .. } = value { Some(start) } else { None }
    }

    /// C is given the stream that a `FILE *` stands for.
    pub fn number_for_c(&mut self, value: Value, ty: Type) -> Value {
        if ty == Type::FILE { self.call_runtime_with(Runtime::StreamForC, &[value]) } else { value }
    }

    fn import_all(&mut self, operands: Vec<Operand>, shape: &Shape) -> Vec<Operand> {
        let import = |(operand, (ty, passing)): (Operand, &(Type, Passing))| {
            if let Operand::Array(view) = &operand {
                view.lengths.iter().for_each(|&length| self.check_length(length, self.mir.site.span));
            }
            // A string on its own was copied as it was received.
            if self.types.owns_memory(*ty) && *passing != Passing::Text { self.import(&operand, *ty) } else { operand }
        };
        operands.into_iter().zip(&shape.parameters).map(import).collect()
    }

    /// A temporary copy of a value whose strings are not Toy's.
    pub fn import(&mut self, operand: &Operand, ty: Type) -> Operand {
        let span = self.mir.site.span;
        let Operand::Array(view) = operand else {
            let (copy, _) = self.reserve(ty, Lifetime::Temporary, span);
            self.store(copy, operand, ty, Access::Untyped);
            self.call_glue(Glue::Import, ty, &[copy]);
            self.defer(Action::Drop(ty), copy);
            return Operand::Memory(copy);
        };
        let (element, count) = (self.types.innermost(ty), self.product(&view.lengths));
        let size = self.bytes_in(count, element);
        let start = self.allocate(size, span);
        self.defer(Action::Free, start);
        self.mir.push(Op::Copy { to: start, from: view.start, size, align: 8 }, None);
        self.for_each_element(&View::new(start, [count]), element, |builder, it| {
            _ = builder.call_glue(Glue::Import, element, &[it])
        });
        self.defer(Action::DropElements(element, count), start);
        Operand::Array(View { start, ..view.clone() })
    }

    fn leave_with_zero(&mut self, ty: Type) {
        if let Some(address) = self.result_address() {
            self.store_zero(address, ty);
        }
        let empty = (self.signature.value() == Some(Scalar::Address)).then(|| self.bytes(b"")[0]);
        self.leave(empty);
    }
}
