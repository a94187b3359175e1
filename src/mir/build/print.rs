//! The `printf` family, as calls to C's that cannot go past the end of an array.

use super::arguments::Argument;
use super::builder::{Builder, Operand};
use super::signatures::Boundary;
use crate::mir::{Access, External, Op, Scalar, Symbol, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::source::Span;
use crate::typed::*;

const SHORT_TEXT: u32 = 200;

impl Builder<'_> {
    /// The text that `format` makes goes to `destination`.
    pub fn build_print(&mut self, print: &Print, destination: Option<Value>, span: Span) -> Value {
        let mut operands = self.build_print_operands(print).into_iter();
        let mut next = || operands.next().expect("each expression has an operand");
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
            Sink::Buffer { array, .. } => {
                let (view, size) = (self.view(&next(), self.body[array].ty), for_c(&next()));
                (External::Snprintf, vec![view.start, self.at_most(size, view.lengths[0])])
            }
        };
        arguments.push(self.build_view(print.format).start);
        for &argument in &print.arguments {
            let first = for_c(&next());
            match argument {
                PrintArgument::Value(_) => arguments.push(first),
                PrintArgument::Characters { array, .. } => {
                    let view = self.view(&next(), self.body[array].ty);
                    let (limit, most) = (self.at_most(first, view.lengths[0]), self.mir.long(i32::MAX.into()));
                    let limit = self.at_most(limit, most);
                    arguments.extend([self.mir.convert(limit, Number::Int), self.or_empty(view.start)]);
                }
            }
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
        let (to, fits) = (self.allocate_string(string, length), self.mir.compare(Comparison::Less, length, size));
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

    /// Evaluates the expressions in the order written, as any call does.
    fn build_print_operands(&mut self, print: &Print) -> Vec<Operand> {
        let argument = |expr: ExprId, is_writable| {
            let passing = Boundary::ToyToC.passing(self.types, self.body[expr].ty, false, Changes::Never);
            Argument { expr, passing, is_writable }
        };
        let mut arguments = Vec::new();
        if let Sink::Buffer { array, size } = print.sink {
            arguments.extend([argument(array, true), argument(size, false)]);
        }
        for &printed in &print.arguments {
            match printed {
                PrintArgument::Value(value) => arguments.push(argument(value, false)),
                PrintArgument::Characters { precision, array } => {
                    arguments.extend([argument(precision, false), argument(array, false)]);
                }
            }
        }
        self.build_arguments(&arguments)
    }

    /// The lesser of two integers, as a `long`. A negative `size` is no limit.
    fn at_most(&mut self, size: Value, limit: Value) -> Value {
        let [size, limit] = [size, limit].map(|value| self.mir.convert(value, Number::UnsignedLong));
        let least = self.mir.min_max(Comparison::Less, size, limit);
        self.mir.convert(least, Number::Long)
    }
}

/// A number or a string, as C's `...` takes it.
fn for_c(operand: &Operand) -> Value {
    match *operand {
        Operand::Number(value) | Operand::String { start: value, .. } => value,
        _ => unreachable!("it is a number or text"),
    }
}
