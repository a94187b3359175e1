//! The `printf` family, as calls to C's that cannot go past the end of an array.

use super::function::{Lowering, Operand};
use crate::llvm::{self, Access, IntOp, Value};
use crate::operator::Comparison;
use crate::source::Span;
use crate::typed::*;

impl<'m> Lowering<'m, '_> {
    pub fn print(&mut self, print: &Print, span: Span) -> Value<'m> {
        let (name, mut sink) = match print.sink {
            Sink::String => todo!(),
            Sink::Output => ("printf", Vec::new()),
            Sink::Error => ("fprintf", vec![self.standard_error()]),
            Sink::Buffer { array, size } => {
                let (view, size) = (self.array(array), self.number(size));
                ("snprintf", vec![view.start, self.at_most(size, self.lengths[view.lengths])])
            }
        };
        let mut rest = vec![self.unit.text(&self.unit.plan.program[print.format])];
        print.arguments.iter().for_each(|&argument| self.print_argument(argument, &mut rest));
        self.at(span);
        let reads_array = print.arguments.iter().any(|argument| matches!(argument, PrintArgument::Characters { .. }));
        let (&[buffer, size], true) = (&sink[..], reads_array) else { return self.call_variadic(name, &sink, &rest) };
        // C leaves it undefined to print an array into itself, so the text is made elsewhere first.
        self.scoped(|lowering| {
            sink[0] = lowering.allocate(size, span);
            lowering.owned.push(sink[0]);
            let count = lowering.call_variadic(name, &sink, &rest);
            let with_final_zero = lowering.builder.int_op(
                IntOp::Add,
                lowering.resize_integer(count, Number::Int, Number::Long),
                lowering.unit.long(1),
            );
            lowering.builder.memcpy(buffer, sink[0], lowering.at_most(with_final_zero, size), 1);
            count
        })
    }

    fn print_argument(&mut self, argument: PrintArgument, values: &mut Vec<Value<'m>>) {
        match argument {
            PrintArgument::Value(expr) => match self.value(expr) {
                Operand::Number(value) | Operand::String { start: value, .. } => values.push(value),
                _ => unreachable!("only numbers and text are printed"),
            },
            PrintArgument::Characters { precision, array } => {
                let (precision, view) = (self.number(precision), self.array(array));
                // Seen without its sign, a negative precision is no limit.
                let limit =
                    self.at_most(self.resize_integer(precision, Number::Int, Number::Long), self.lengths[view.lengths]);
                let limit = self.at_most(limit, self.unit.long(i32::MAX.into()));
                values.extend([self.resize_integer(limit, Number::Long, Number::Int), self.or_empty(view.start)]);
            }
        }
    }

    fn at_most(&self, size: Value<'m>, limit: Value<'m>) -> Value<'m> {
        self.extreme(Comparison::Less, size, limit, Number::UnsignedLong)
    }

    /// `rest` is the format, and what goes to `...`.
    fn call_variadic(&mut self, name: &str, sink: &[Value<'m>], rest: &[Value<'m>]) -> Value<'m> {
        let fixed: Vec<_> = sink.iter().chain(&rest[..1]).map(|value| value.ty()).collect();
        let signature =
            llvm::Signature { variadic: true, ..llvm::Signature::new(self.unit.module.int_type(32), &fixed) };
        self.builder.call(self.unit.c_function(name, &signature).address(), &signature, &[sink, rest].concat())
    }

    fn standard_error(&mut self) -> Value<'m> {
        let module = self.unit.module;
        let stream = module.global("stderr").unwrap_or_else(|| module.add_global("stderr", module.ptr_type()));
        self.builder.load(module.ptr_type(), stream.address(), Access::aligned(8))
    }
}
