//! The `printf` family, as calls to C's that cannot go past the end of an array.

use super::builder::{Builder, Operand};
use crate::mir::{Access, External, Op, Scalar, Symbol, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::source::Span;
use crate::typed::*;

const SHORT_TEXT: u32 = 200;

impl Builder<'_> {
    /// The text that `format` makes goes to `destination`.
    pub fn build_print(&mut self, print: &Print, destination: Option<Value>, span: Span) -> Value {
        let (function, mut arguments) = match print.sink {
            Sink::Output => (External::Printf, Vec::new()),
            Sink::String => {
                let size = self.mir.long(SHORT_TEXT.into());
                (External::Snprintf, vec![self.mir.new_value(Op::Slot(Type::CHAR, SHORT_TEXT), Scalar::Address), size])
            }
            Sink::Error => {
                let variable = self.mir.symbol(Symbol::StandardError);
                (External::Fprintf, vec![self.mir.load(variable, Scalar::Address, Access::Untyped)])
            }
            Sink::Buffer { array, size } => {
                let view = self.build_view(array);
                let size = self.build_number(size);
                (External::Snprintf, vec![view.start, self.at_most(size, view.lengths[0])])
            }
        };
        arguments.push(self.mir.symbol(Symbol::Text(self.program[print.format].clone())));
        for &argument in &print.arguments {
            self.build_print_argument(argument, &mut arguments);
        }
        if let Some(string) = destination {
            return self.print_to_string(string, arguments, span);
        }
        let reads_array = print.arguments.iter().any(|argument| matches!(argument, PrintArgument::Characters { .. }));
        if function == External::Snprintf && reads_array {
            return self.print_through_copy(arguments, span);
        }
        self.call_external(function, arguments)
    }

    /// Prints into a short buffer, and only if that was too short again into the string itself.
    fn print_to_string(&mut self, string: Value, mut arguments: Vec<Value>, span: Span) -> Value {
        let (buffer, size) = (arguments[0], arguments[1]);
        let count = self.call_external(External::Snprintf, arguments.clone());
        let length = self.mir.convert(count, Number::Long);
        let is_printed = self.mir.compare_to_zero(Comparison::GreaterOrEqual, length);
        self.require(is_printed, Runtime::FailMemory, &[], span);
        self.store_zero(string, Type::String);
        let (to, fits) = (self.lengthen(string, length), self.mir.compare(Comparison::Less, length, size));
        (arguments[0], arguments[1]) = (to, self.plus(length, 1));
        let copy =
            |builder: &mut Self| _ = builder.mir.push(Op::Copy { to, from: buffer, size: length, align: 1 }, None);
        self.either(fits, ["short", "long"], copy, |builder| _ = builder.call_external(External::Snprintf, arguments));
        count
    }

    /// C leaves it undefined to print an array into itself, so the text is made elsewhere first.
    fn print_through_copy(&mut self, mut arguments: Vec<Value>, span: Span) -> Value {
        let (buffer, size) = (arguments[0], arguments[1]);
        let copy = self.allocate(size, span);
        arguments[0] = copy;
        let count = self.call_external(External::Snprintf, arguments);
        let (length, one) = (self.mir.convert(count, Number::Long), self.mir.long(1));
        let with_final_zero = self.mir.wrapping(Arithmetic::Add, length, one);
        let size = self.at_most(with_final_zero, size);
        self.mir.push(Op::Copy { to: buffer, from: copy, size, align: 1 }, None);
        self.free(copy);
        count
    }

    fn build_print_argument(&mut self, argument: PrintArgument, values: &mut Vec<Value>) {
        match argument {
            PrintArgument::Value(expr) => match self.build_value(expr) {
                Operand::Number(value) | Operand::String { start: value, .. } => values.push(value),
                _ => unreachable!("it is a number or text"),
            },
            PrintArgument::Characters { precision, array } => {
                let precision = self.build_number(precision);
                let view = self.build_view(array);
                let (limit, most) = (self.at_most(precision, view.lengths[0]), self.mir.long(i32::MAX.into()));
                let limit = self.at_most(limit, most);
                values.extend([self.mir.convert(limit, Number::Int), self.or_empty(view.start)]);
            }
        }
    }

    /// The lesser of two integers, as a `long`. A negative `size` is no limit.
    fn at_most(&mut self, size: Value, limit: Value) -> Value {
        let [size, limit] = [size, limit].map(|value| self.mir.convert(value, Number::UnsignedLong));
        let least = self.mir.min_max(Comparison::Less, size, limit);
        self.mir.convert(least, Number::Long)
    }
}
