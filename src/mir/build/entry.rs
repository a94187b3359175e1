//! The ways in from C: `main`, exported functions, and the constructor that runs before either.

use super::Context;
use super::builder::{Builder, Operand, View};
use super::function::parameter_local;
use super::signatures::Boundary;
use crate::mir::{self, Access, Call, Data, Exit, Instance, Instruction, Op, Scalar, Symbol, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::options::DebugInfo;
use crate::source::Span;
use crate::typed::*;

/// A global with more zeros than this, and few other bytes, is not stored whole.
const SPARSE_GLOBAL: u64 = 64 << 10;

/// Whether a global starts as zero, and the constructor then writes the rest of its initial value.
pub fn is_sparse(program: &Program, global: GlobalId) -> bool {
    let Global { ty, contents: Contents::Initial(data) | Contents::Constant(data), .. } = &program[global] else {
        return false;
    };
    let Some(Layout { size, .. }) = program.types.fixed_layout(*ty) else { return false };
    size > SPARSE_GLOBAL && Data::runs(program, data).iter().map(|run| run.size).sum::<u64>() < size / 2
}

/// `None` if no global needs one.
pub(super) fn constructor(context: &Context, globals: &[GlobalId]) -> Option<mir::Function> {
    let mut writes = Vec::new();
    for &global in globals.iter().filter(|&&global| is_sparse(context.program, global)) {
        if let Contents::Initial(data) | Contents::Constant(data) = &context.program[global].contents {
            writes.push((global, Data::runs(context.program, data)));
        }
    }
    if writes.iter().all(|(_, runs)| runs.is_empty()) {
        return None;
    }
    Some(context.write(Instance::Constructor, |builder| {
        for (global, runs) in writes {
            let address = builder.mir.symbol(Symbol::Global(global));
            builder.write_runs(address, runs);
        }
        builder.leave(None);
    }))
}

/// Has the program test that its output was written, before `main` returns and before each `exit`. Gives the
/// function that does so, if anything calls it.
pub(super) fn finish_output(context: &Context, functions: &mut [mir::Function]) -> Option<Instance> {
    let (program, mut needed) = (context.program, None);
    let callee = Instance::runtime(program, Runtime::FinishOutput);
    for function in functions {
        let (Instance::Source(id), Some(body)) = (function.instance, &mut function.body) else { continue };
        if program[id].origin == Origin::Prelude {
            continue;
        }
        for block in body.order.clone() {
            let is_exit = |&value: &Value| matches!(&body[value].op, Op::Call(it) if it.callee.source().is_some_and(|id| program.is_exit(id)));
            let returns = program[id].origin == Origin::TopLevel && matches!(body[block].exit, Exit::Return(_));
            let end = body[block].code.iter().position(is_exit).or(returns.then_some(body[block].code.len()));
            if let Some(position) = end {
                let op = Op::Call(Call { callee, arguments: Vec::new(), extra: [].into() }.into());
                let call = body.instructions.alloc(Instruction { op, ty: None, site: body[block].exit_site });
                body[block].code.insert(position, call);
                needed = Some(callee);
            }
        }
    }
    needed
}

impl Builder<'_> {
    /// The top-level code, which ends with a call of any `main`.
    pub fn build_entry(&mut self, entry: FunctionId) {
        self.body = self.program[entry].body.as_ref().expect("the entry has a body");
        let Some(main) = self.main_to_merge(entry) else { return self.build_body(Type::INT) };
        let main = self.enter(main);
        self.body = main.body.as_ref().expect("`main` is defined");
        self.scoped(|builder| {
            if !main.signature.parameters.is_empty() {
                let arguments = builder.program_arguments(main.span);
                builder.bind(parameter_local(0), arguments, None);
            }
            builder.build_body(main.signature.result);
        });
    }

    /// The entry is C's `main`. If it only calls the program's, a debugger's `break main` would stop twice, and
    /// first where there is no source. So then it takes that function's code.
    fn main_to_merge(&self, entry: FunctionId) -> Option<FunctionId> {
        if self.context.options.debug_info != DebugInfo::Full {
            return None;
        }
        self.body.exprs.values().find_map(|expr| match expr.kind {
            ExprKind::Call(callee, _) if self.program[callee].span == self.program[entry].span => Some(callee),
            _ => None,
        })
    }

    /// `argv` without the program's name, as an array of strings.
    pub fn program_arguments(&mut self, span: Span) -> Operand {
        let (argc, argv) = (self.mir.parameters[0], self.mir.parameters[1]);
        let (argc, zero, one) = (self.mir.convert(argc, Number::Long), self.mir.long(0), self.mir.long(1));
        let count = self.mir.wrapping(Arithmetic::Subtract, argc, one);
        let count = self.mir.min_max(Comparison::Greater, count, zero);
        let size = self.mir.long(self.types.layout(Type::String).size as i64);
        let size = self.mir.wrapping(Arithmetic::Multiply, count, size);
        let strings = View::new(self.allocate(size, span), [count]);
        self.scopes.free_later(strings.start);
        let texts = View::new(self.mir.offset(argv, 8), [count]);
        self.count_up_to(count, |builder, index| {
            let from = builder.advance(&texts, index, Some(count), Type::LONG);
            let text = builder.mir.load(from, Scalar::Address, Access::Untyped);
            let string = builder.string_from_c(text);
            let to = builder.advance(&strings, index, Some(count), Type::String);
            builder.store(to, &string, Type::String, Access::Untyped);
        });
        Operand::Array(strings)
    }

    /// The function that C calls in front of the real one.
    pub fn build_export(&mut self, id: FunctionId) {
        let function = self.enter(id);
        let destination = self.signature.result_in_memory().map(|_| self.mir.parameters[0]);
        let call = |builder: &mut Self| builder.call_from_c(id, destination);
        let result = if self.context.options.product.recovers() {
            self.guarded(function.span, call, |builder| builder.leave_with_zero(function.signature.result, destination))
        } else {
            call(self)
        };
        match result {
            Operand::Number(value) | Operand::String { start: value, .. } => self.leave(Some(value)),
            Operand::Nothing | Operand::Memory(_) | Operand::Array(_) => self.leave(None),
        }
    }

    fn call_from_c(&mut self, id: FunctionId, destination: Option<Value>) -> Operand {
        let function = &self.program[id];
        self.scoped(|builder| {
            let operands = builder.receive(function, Boundary::CToToy);
            // A breakpoint on the function's name stops here too.
            if builder.describes_variables() {
                builder.bind_parameters(&operands);
            }
            builder.at(function.span);
            for operand in &operands {
                if let Operand::Array(view) = operand {
                    view.lengths.iter().for_each(|&length| builder.check_length(length, function.span));
                }
            }
            builder.invoke(id, &operands, [].into(), destination)
        })
    }

    fn leave_with_zero(&mut self, ty: Type, destination: Option<Value>) {
        if let Some(address) = destination {
            self.store_zero(address, ty);
        }
        let empty = (ty == Type::String).then(|| self.mir.symbol(Symbol::Text([].into())));
        self.leave(empty);
    }
}
