//! The entry, which is C's `main`, and what it does last.

use super::Context;
use super::builder::{Builder, Operand, View};
use super::function::parameter_local;
use super::scopes::Action;
use crate::mir::{self, Access, Call, Exit, Instance, Instruction, Op, Scalar, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::options::DebugInfo;
use crate::parallel;
use crate::source::Span;
use crate::typed::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ends {
    /// Where the entry returns.
    Returns,
    /// Also where the program calls `exit`.
    ReturnsAndExits,
}

/// Has the program call a function as it ends. Tells whether it has any such end.
pub(super) fn call_at_end(context: &Context, functions: &mut [mir::Function], callee: Instance, ends: Ends) -> bool {
    let program = context.program;
    let add_calls = |function: &mut mir::Function| {
        let (Some(id), Some(body)) = (function.instance.source(), &mut function.body) else { return false };
        if program[id].origin == Origin::Prelude {
            return false;
        }
        let mut is_called = false;
        for block in body.order.clone() {
            let is_exit = |&value: &Value| matches!(&body[value].op, Op::Call(it) if it.callee.source().is_some_and(|id| program.is_exit(id)));
            let exit = if ends == Ends::ReturnsAndExits { body[block].code.iter().position(is_exit) } else { None };
            let returns = program[id].origin == Origin::TopLevel && matches!(body[block].exit, Exit::Return(_));
            if let Some(position) = exit.or(returns.then_some(body[block].code.len())) {
                let op = Op::Call(Call { callee, arguments: Vec::new(), extra: [].into() }.into());
                let call = body.instructions.alloc(Instruction { op, ty: None, site: body[block].exit_site });
                body[block].code.insert(position, call);
                is_called = true;
            }
        }
        is_called
    };
    parallel::map_mut(functions, add_calls).contains(&true)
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
        self.defer(Action::Free, strings.start);
        self.defer(Action::DropElements(Type::String, count), strings.start);
        let texts = View::new(self.mir.offset(argv, 8), [count]);
        self.count_up_to(count, |builder, index| {
            let from = builder.element_address(&texts, index, Type::LONG);
            let (text, to) = (
                builder.mir.load(from, Scalar::Address, Access::Untyped),
                builder.element_address(&strings, index, Type::String),
            );
            builder.string_from_c(to, text);
        });
        Operand::Array(strings)
    }
}
