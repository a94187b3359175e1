//! Calls, and the checks that an array is what its parameter asks for.

use super::builder::{Builder, Operand};
use super::function::parameter_local;
use super::memory::Lifetime;
use super::signatures::Boundary;
use crate::mir::{self, Access, Call, End, External, Instance, Math, Op, Scalar, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::source::Span;
use crate::typed::*;

impl<'a> Builder<'a> {
    /// A struct result is written to `destination`, if there is one.
    pub fn build_call(
        &mut self,
        function: FunctionId,
        arguments: &[ExprId],
        destination: Option<Value>,
        span: Span,
    ) -> Operand {
        let signature = &self.program[function].signature;
        let mut operands = Vec::with_capacity(arguments.len());
        for (index, &argument) in arguments.iter().enumerate() {
            operands.push(self.build_argument(argument, signature.parameters.get(index)));
        }
        self.fit_lengths(signature, &mut operands, span);
        self.intercept_exit(function, &operands, span);
        if let Some(index) = self.context.options.product.host_function(function) {
            return self.call_host(index, signature, &operands, span);
        }
        let function = self.as_builtin(function).unwrap_or(function);
        if let Some(result) = self.exact_math(function, arguments, &operands) {
            return Operand::Number(result);
        }
        let extra = &arguments[signature.parameters.len()..];
        let extra = extra.iter().filter_map(|&argument| Boundary::ToyToC.by_value(self.body[argument].ty)).collect();
        let result = self.invoke(function, &operands, extra, destination);
        // Ctrl-C makes a C function that waits return early, and its result must not be used.
        let Function { name, origin, body, .. } = &self.program[function];
        if self.context.is_interruptible() && body.is_none() && (*origin != Origin::Prelude || &**name == "getchar") {
            self.check_stack(0, span);
        }
        result
    }

    /// A struct is copied now, so that a later argument cannot change it.
    fn build_argument(&mut self, argument: ExprId, parameter: Option<&Parameter>) -> Operand {
        let Expr { ref kind, ty, .. } = self.body[argument];
        let is_reference = parameter.is_some_and(|parameter| parameter.is_reference);
        let has_memory = match *kind {
            ExprKind::Local(local) => matches!(self.locals[local], Operand::Memory(_)),
            _ => matches!(kind, ExprKind::Global(_) | ExprKind::Index(..) | ExprKind::Field(..)),
        };
        match ty {
            Type::Array(_) => self.build_value(argument),
            _ if is_reference && has_memory => self.build_place(argument),
            _ if is_reference || ty.is_aggregate() => Operand::Memory(self.build_temporary(argument)),
            _ => self.build_value(argument),
        }
    }

    /// Gives each array argument the lengths of its parameter. For `int n, double m[n][n]`, that checks that
    /// `0 <= n <= len(m)` and `n == len(m[0])`.
    pub fn fit_lengths(&mut self, signature: &'a Signature, operands: &mut [Operand], span: Span) {
        let mut dimensions = signature.parameters.iter().flat_map(|parameter| &parameter.dimensions);
        if dimensions.all(|&dimension| dimension == Dimension::Open) {
            return;
        }
        // The lengths are written in the callee, in terms of its parameters.
        let parameters = operands.iter().enumerate().map(|(index, it)| (parameter_local(index), it.clone())).collect();
        let body = std::mem::replace(&mut self.body, &signature.lengths);
        let locals = std::mem::replace(&mut self.locals, parameters);
        let pinned_span = self.pinned_span.replace(span);
        for (index, (parameter, operand)) in signature.parameters.iter().zip(operands).enumerate() {
            let Operand::Array(view) = operand else { continue };
            for (rank, (&dimension, length)) in parameter.dimensions.iter().zip(&mut view.lengths).enumerate() {
                let Some(needed) = self.build_dimension(dimension, Boundary::CToToy) else { continue };
                if rank == 0 {
                    self.check_bounds(
                        End::Included,
                        [needed, *length],
                        Runtime::FailArgument,
                        &[*length, needed],
                        span,
                    );
                } else {
                    let is_same = self.mir.compare(Comparison::Equal, needed, *length);
                    self.check(is_same, Runtime::FailArgument, &[*length, needed], span);
                }
                *length = needed;
            }
            self.locals.insert(parameter_local(index), operand.clone());
        }
        (self.body, self.locals, self.pinned_span) = (body, locals, pinned_span);
    }

    /// Makes the call itself. `extra` is as for `mir::Call`.
    pub fn invoke(
        &mut self,
        function: FunctionId,
        operands: &[Operand],
        extra: Box<[mir::Parameter]>,
        destination: Option<Value>,
    ) -> Operand {
        let (signature, boundary) = (&self.program[function].signature, self.context.boundary(function));
        let (result, address) = match boundary.by_value(signature.result) {
            Some(mir::Parameter::Memory(ty)) => {
                (None, Some(destination.unwrap_or_else(|| self.reserve(ty, Lifetime::Temporary, self.mir.site.span).0)))
            }
            result => (result.map(mir::Parameter::scalar), None),
        };
        let mut arguments = Vec::from_iter(address);
        for (index, operand) in operands.iter().enumerate() {
            match operand {
                Operand::Nothing => unreachable!("only `void` has no value"),
                &(Operand::Number(value) | Operand::Memory(value)) => arguments.push(value),
                &Operand::String { start, length } if boundary == Boundary::ToyToToy => {
                    arguments.extend([start, length])
                }
                &Operand::String { start, .. } => arguments.push(start),
                Operand::Array(view) => {
                    arguments.push(view.start);
                    let dimensions = signature.parameters.get(index).into_iter().flat_map(|it| &it.dimensions);
                    let passed = dimensions.zip(&view.lengths).filter(|&(&dimension, _)| boundary.passes(dimension));
                    arguments.extend(passed.map(|(_, &length)| length));
                }
            }
        }
        let value =
            self.mir.push(Op::Call(Call { callee: Instance::Source(function), arguments, extra }.into()), result);
        match (address, result) {
            (Some(address), _) => self.load(address, signature.result, Access::Untyped),
            (None, Some(Scalar::Address)) => self.string_from_c(value),
            (None, Some(Scalar::Number(_))) => Operand::Number(value),
            (None, None) => Operand::Nothing,
        }
    }

    pub fn call_runtime(&mut self, function: Runtime, operands: &[Operand]) -> Operand {
        self.invoke(self.program.runtime_function(function), operands, [].into(), None)
    }

    /// Calls a function that takes and gives only scalars.
    pub fn call(&mut self, callee: Instance, arguments: Vec<Value>) -> Value {
        let signature = self.context.signature(callee);
        let extra = arguments[signature.arguments().count()..].iter();
        let extra = extra.map(|&argument| mir::Parameter::Scalar(self.mir.type_of(argument))).collect();
        self.mir.push(Op::Call(Call { callee, arguments, extra }.into()), signature.value())
    }

    pub fn call_external(&mut self, function: External, arguments: Vec<Value>) -> Value {
        self.call(Instance::External(function), arguments)
    }

    pub fn string_from_c(&mut self, address: Value) -> Operand {
        let start = self.or_empty(address);
        Operand::String { start, length: self.call_external(External::Strlen, vec![start]) }
    }

    /// The built-in from C that a program has declared for itself, as in `double sqrt(double x);`.
    fn as_builtin(&self, id: FunctionId) -> Option<FunctionId> {
        let is_from_c = |id: &FunctionId| self.program[*id].body.is_none();
        let builtin = *self.program.runtime.get(&self.program[Some(id).filter(is_from_c)?].name)?;
        let [ours, theirs] = [builtin, id].map(|id| self.context.signature(Instance::Source(id)));
        let has_same_result = self.program[builtin].signature.result == self.program[id].signature.result;
        let is_public = self.program[builtin].linkage == Linkage::Public;
        Some(builtin).filter(|builtin| is_from_c(builtin) && is_public && has_same_result && ours == theirs)
    }

    /// The few maths functions that are operations. The rest stay calls, which no level changes.
    fn exact_math(&mut self, function: FunctionId, arguments: &[ExprId], operands: &[Operand]) -> Option<Value> {
        let Function { name, origin: Origin::Prelude, body: None, .. } = &self.program[function] else { return None };
        let number = |operand: &Operand| if let &Operand::Number(value) = operand { Some(value) } else { None };
        let values: Box<[Value]> = operands.iter().map(number).collect::<Option<_>>()?;
        let double_name = name.strip_suffix('f').unwrap_or(name);
        let math = match double_name {
            // A product is the square, correctly rounded.
            "pow" if self.body.constant(arguments[1]) == Some(Constant::Floating(2.0)) => {
                return Some(self.mir.wrapping(Arithmetic::Multiply, values[0], values[0]));
            }
            "sqrt" => Math::Sqrt,
            "fabs" => Math::Fabs,
            "floor" => Math::Floor,
            "ceil" => Math::Ceil,
            "trunc" => Math::Trunc,
            "round" => Math::Round,
            "rint" => Math::Rint,
            "nearbyint" => Math::NearbyInt,
            "copysign" => Math::CopySign,
            "fma" => Math::Fma,
            _ => return None,
        };
        // LLVM may turn the operation into a call of either name, which must not reach the program's own.
        let exported = &self.context.exported_names;
        if exported.contains(double_name) || exported.contains(&*format!("{double_name}f")) {
            return None;
        }
        let ty = self.mir.type_of(values[0]);
        Some(self.mir.compute(Op::Math(math, values), ty))
    }
}
