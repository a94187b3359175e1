//! Calls, and the checks that an array is what its parameter asks for.

use super::function::{Lowering, Operand, parameter_local};
use super::passing::Prototype;
use crate::abi::{Convention, Grouping, Passing};
use crate::llvm::{self, IntPredicate, Value};
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

impl<'m> Lowering<'m, '_> {
    pub fn call(&mut self, function: FunctionId, arguments: &[ExprId], span: Span) -> Operand<'m> {
        let result = self.unit.plan.program[function].signature.result;
        if result.is_aggregate() {
            let (address, _) = self.reserve(result, "result", span);
            self.call_into(function, arguments, address, span);
            return Operand::Memory(address);
        }
        self.call_with(function, arguments, None, span)
    }

    /// Calls a function that gives a struct.
    pub fn call_into(&mut self, function: FunctionId, arguments: &[ExprId], address: Value<'m>, span: Span) {
        let result = self.call_with(function, arguments, Some(address), span);
        self.store(address, result, self.unit.plan.program[function].signature.result, None);
    }

    fn call_with(
        &mut self,
        function: FunctionId,
        arguments: &[ExprId],
        destination: Option<Value<'m>>,
        span: Span,
    ) -> Operand<'m> {
        let signature = &self.unit.plan.program[function].signature;
        let operands: Vec<_> = arguments
            .iter()
            .enumerate()
            .map(|(index, &argument)| self.argument(argument, signature.parameters.get(index)))
            .collect();
        self.check_lengths(signature, &operands, span);
        let extra: Vec<_> =
            arguments[signature.parameters.len()..].iter().map(|&argument| self.body[argument].ty).collect();
        self.at(span);
        self.intercept_exit(function, &operands, span);
        let Function { name, origin, body, .. } = &self.unit.plan.program[function];
        if body.is_none() && &**name == "exit" && self.source.origin != Origin::Prelude {
            self.finish_output();
        }
        let result = self
            .call_host(function, &operands, span)
            .unwrap_or_else(|| self.invoke(function, &operands, &extra, destination));
        // Ctrl-C makes a C function that waits return early, and its result must not be used.
        if self.unit.plan.is_interruptible() && body.is_none() && (*origin != Origin::Prelude || &**name == "getchar") {
            self.check_stack();
        }
        result
    }

    /// Makes the call itself. A struct that the callee writes to `destination` gives no operand.
    pub fn invoke(
        &mut self,
        function: FunctionId,
        operands: &[Operand<'m>],
        extra: &[Type],
        destination: Option<Value<'m>>,
    ) -> Operand<'m> {
        let (callee, signature) = (self.unit.callee(function), &self.unit.plan.program[function].signature);
        let variadic = (!extra.is_empty()).then(|| self.unit.prototype(function, Convention::External, extra));
        let prototype: &Prototype = variadic.as_ref().unwrap_or(&callee.prototype);
        let mut values = Vec::from_iter(destination.filter(|_| prototype.call.result == Passing::Copy));
        for (index, (&operand, passing)) in operands.iter().zip(&prototype.call.arguments).enumerate() {
            let parameter = signature.parameters.get(index);
            self.pack(
                operand,
                passing,
                parameter.map_or_else(|| extra[index - signature.parameters.len()], |it| it.ty),
                &mut values,
            );
            if let (Operand::Array(view), Passing::Address { lengths: 1.. }, Some(parameter)) =
                (operand, passing, parameter)
            {
                let lengths = parameter.dimensions.iter().zip(&self.lengths[view.lengths..]);
                values
                    .extend(lengths.filter(|(dimension, _)| **dimension == Dimension::Open).map(|(_, &length)| length));
            }
        }
        let result = self.builder.call(callee.function.address(), &prototype.signature, &values);
        let halves = || vec![self.builder.extract_value(result, 0), self.builder.extract_value(result, 1)];
        let results = match &prototype.call.result {
            Passing::Copy => return Operand::Nothing,
            Passing::String => halves(),
            Passing::Pieces(pieces, Grouping::Separate) if pieces.len() == 2 => halves(),
            _ => vec![result],
        };
        self.unpack(&prototype.call.result, signature.result, &mut results.into_iter())
    }

    /// A struct is copied now, so that a later argument cannot change it.
    fn argument(&mut self, argument: ExprId, parameter: Option<&Parameter>) -> Operand<'m> {
        let Expr { ref kind, ty, .. } = self.body[argument];
        let is_reference = parameter.is_some_and(|parameter| parameter.is_reference);
        let has_memory = match *kind {
            ExprKind::Local(local) => matches!(self.locals[local], Operand::Memory(_)),
            _ => matches!(kind, ExprKind::Global(_) | ExprKind::Index(..) | ExprKind::Field(..)),
        };
        match ty {
            Type::Array(_) => self.value(argument),
            _ if is_reference && has_memory => self.place(argument),
            _ if is_reference || ty.is_aggregate() => Operand::Memory(self.temporary(argument)),
            _ => self.value(argument),
        }
    }

    /// For `int n, double m[n][n]`: `0 <= n`, `n <= len(m)` and `n == len(m[0])`.
    pub fn check_lengths(&mut self, signature: &'m Signature, operands: &[Operand<'m>], span: Span) {
        let is_sized =
            |parameter: &Parameter| parameter.dimensions.iter().any(|&dimension| dimension != Dimension::Open);
        if self.checks == Checks::Unchecked || !signature.parameters.iter().any(is_sized) {
            return;
        }
        let parameters =
            operands.iter().enumerate().map(|(index, &operand)| (parameter_local(index), operand)).collect();
        let caller = (
            std::mem::replace(&mut self.body, &signature.lengths),
            std::mem::replace(&mut self.locals, parameters),
            std::mem::take(&mut self.ranges),
            // The lengths are written in the callee, but a debugger should stay at the call.
            self.debug.take(),
        );
        for (parameter, operand) in signature.parameters.iter().zip(operands) {
            let Operand::Array(view) = operand else { continue };
            for (rank, &dimension) in parameter.dimensions.iter().enumerate() {
                let (Some(needed), length) = (self.dimension(dimension), self.lengths[view.lengths + rank]) else {
                    continue;
                };
                let suits =
                    self.builder.icmp(if rank == 0 { IntPredicate::Ule } else { IntPredicate::Eq }, needed, length);
                self.check(suits, "fail_argument", &[length, needed], span);
            }
        }
        (self.body, self.locals, self.ranges, self.debug) = caller;
    }

    /// Calls a C function that takes these arguments and no others.
    pub fn call_c(&mut self, name: &str, returns: llvm::Type<'m>, arguments: &[Value<'m>]) -> Value<'m> {
        let signature =
            llvm::Signature::new(returns, &arguments.iter().map(|argument| argument.ty()).collect::<Vec<_>>());
        self.builder.call(self.unit.c_function(name, &signature).address(), &signature, arguments)
    }

    /// Returns a Kaleidoscope value. A call becomes a jump only if a `ret` follows it directly, so
    /// each branch of an `if` gets its own.
    pub fn return_in_tail_position(&mut self, expr: ExprId) {
        let Expr { ref kind, span, .. } = self.body[expr];
        self.at(span);
        with_room(|| match *kind {
            ExprKind::Conditional { test, then, otherwise } => {
                let blocks = [self.block("then"), self.block("else")];
                self.branch(test, blocks[0], blocks[1]);
                for (block, branch) in blocks.into_iter().zip([then, otherwise]) {
                    self.builder.continue_in(block);
                    self.return_in_tail_position(branch);
                }
            }
            ExprKind::Let { local, value, body } => {
                self.with_variable(local, value, span, |lowering| lowering.return_in_tail_position(body));
            }
            ExprKind::Call(function, ref arguments)
                if self.unit.callee(function).prototype.signature.convention == llvm::Convention::Tail =>
            {
                let (callee, values) = (
                    self.unit.callee(function),
                    arguments.iter().map(|&argument| self.number(argument)).collect::<Vec<_>>(),
                );
                self.builder.ret(self.builder.tail_call(
                    callee.function.address(),
                    &callee.prototype.signature,
                    &values,
                ));
            }
            _ => {
                let value = self.number(expr);
                self.builder.ret(value);
            }
        });
    }
}
