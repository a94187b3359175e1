//! Calls.

use super::arguments::Argument;
use super::builder::{Builder, Operand};
use super::memory::Lifetime;
use super::scopes::Action;
use super::signatures::{Boundary, Passing, Shape};
use crate::mir::{self, Access, Call, External, Glue, Indirect, Instance, Math, Op, Scalar, Symbol, Value};
use crate::operator::Arithmetic;
use crate::typed::*;

impl Builder<'_> {
    /// A result that is no number is written to `destination`.
    pub fn build_call(&mut self, call: ExprId, destination: Option<Value>) -> Operand {
        match self.body[call].kind {
            ExprKind::Call(function, ref arguments) => self.build_named_call(call, function, arguments, destination),
            ExprKind::CallParameter(callee, ref arguments) => {
                let Type::Function(ty) = self.body[callee].ty else { unreachable!("it is a function") };
                let (callee, shape) = (self.build_value(callee), self.context.shape_of_type(ty, Boundary::ToyToToy));
                let mut operands = self.build_arguments(&self.arguments_of(call, arguments, &shape));
                self.call_parameter(&callee, ty, &mut operands, destination)
            }
            _ => unreachable!("it is a call"),
        }
    }

    fn arguments_of(&self, call: ExprId, arguments: &[ExprId], shape: &Shape) -> Vec<Argument> {
        let argument = |(index, &expr): (usize, &ExprId)| match self.program.parameter_of(self.body, call, index) {
            Some(parameter) => {
                Argument { expr, passing: shape.parameters[index].1.clone(), is_writable: parameter.is_writable() }
            }
            None => {
                let passing = Boundary::ToyToC.passing(self.types, self.body[expr].ty, false, Changes::Never);
                Argument { expr, passing, is_writable: false }
            }
        };
        arguments.iter().enumerate().map(argument).collect()
    }

    fn build_named_call(
        &mut self,
        call: ExprId,
        function: FunctionId,
        arguments: &[ExprId],
        destination: Option<Value>,
    ) -> Operand {
        let (shape, written) =
            (self.context.shape(function, self.context.boundary(function)), &self.program[function].signature);
        let mut operands = self.build_arguments(&self.arguments_of(call, arguments, &shape));
        operands.extend(self.captures_for(function));
        let extra = &arguments[written.parameters.len()..];
        for (operand, &argument) in operands[written.parameters.len()..].iter_mut().zip(extra) {
            if let Operand::Number(value) = operand {
                *value = self.number_for_c(*value, self.body[argument].ty);
            }
        }
        let extra = extra.iter().filter_map(|&argument| Boundary::ToyToC.by_value(self.body[argument].ty)).collect();
        // A product is the square, correctly rounded.
        if let ([Operand::Number(base), _], [_, power]) = (&operands[..], arguments)
            && self.body.constant(*power) == Some(Constant::Floating(2.0))
            && matches!(self.maths_name(function), Some("pow" | "powf"))
        {
            return Operand::Number(self.mir.wrapping(Arithmetic::Multiply, *base, *base));
        }
        self.call_function(function, &mut operands, extra, destination)
    }

    /// Calls a function of the source, or what stands in for it. `extra` is as for `mir::Call`.
    pub fn call_function(
        &mut self,
        function: FunctionId,
        operands: &mut [Operand],
        extra: Box<[mir::Parameter]>,
        destination: Option<Value>,
    ) -> Operand {
        let (Function { name, origin, body, signature, .. }, span) = (&self.program[function], self.mir.site.span);
        self.fit_lengths(signature, operands, span);
        self.intercept_exit(function, operands, span);
        if let Some(index) = self.context.options.product.host_function(function) {
            return self.call_host(index, signature, operands, destination);
        }
        if let Some(result) = self.exact_math(function, operands).or_else(|| self.primitive(function, operands)) {
            return result;
        }
        let callee = self.instance_for(self.as_builtin(function).unwrap_or(function), operands);
        let shape = self.context.shape(function, self.context.boundary(function));
        let arguments = self.pack(&shape, operands);
        let result = self.call_shaped(callee, &shape, arguments, extra, destination);
        // Ctrl-C makes a C function that waits return early, and its result must not be used.
        let may_wait = matches!(origin, Origin::Toy | Origin::Kaleidoscope)
            || matches!(&**name, "getchar" | "fgetc" | "fgets" | "fread" | "__underflow");
        if self.context.is_interruptible() && body.is_none() && may_wait {
            self.check_stack(0, span);
        }
        result
    }

    /// The values that carry some operands. Those past the shape's parameters are for C's `...`.
    pub fn pack(&mut self, shape: &Shape, operands: &[Operand]) -> Vec<Value> {
        let (is_toy, mut values) = (shape.boundary == Boundary::ToyToToy, Vec::with_capacity(operands.len() + 2));
        for (index, operand) in operands.iter().enumerate() {
            match (operand, shape.parameters.get(index).map(|(_, passing)| passing)) {
                (Operand::Nothing, _) => unreachable!("only `void` has no value"),
                (&Operand::Number(value), Some(_)) if !is_toy => {
                    values.push(self.number_for_c(value, shape.parameters[index].0))
                }
                (&(Operand::Number(value) | Operand::Memory(value)), _) => values.push(value),
                (&Operand::String { start: first, length: second }, _)
                | (&Operand::Offered { address: first, may_move: second }, _)
                | (&Operand::Function { code: first, environment: second, .. }, _)
                    if is_toy =>
                {
                    values.extend([first, second])
                }
                (&(Operand::String { start: address, .. } | Operand::Offered { address, .. }), _) => {
                    values.push(address)
                }
                (&Operand::Function { known: Some(function), .. }, Some(&Passing::Function(ty))) => {
                    values.push(self.mir.symbol(Symbol::Function(Instance::Callback(function, ty))));
                }
                (Operand::Function { .. }, _) => unreachable!("C is given only named functions"),
                (Operand::Array(view), passing) => {
                    values.push(view.start);
                    if let Some(Passing::Array(dimensions)) = passing {
                        let passed = dimensions.iter().zip(&view.lengths).filter(|it| shape.boundary.passes(*it.0));
                        values.extend(passed.map(|(_, &length)| length));
                    }
                }
            }
        }
        values
    }

    /// Makes a call whose arguments are packed, and takes its result.
    pub fn call_shaped(
        &mut self,
        callee: Instance,
        shape: &Shape,
        mut arguments: Vec<Value>,
        extra: Box<[mir::Parameter]>,
        destination: Option<Value>,
    ) -> Operand {
        let (ty, signature, span) = (shape.result, self.context.signature(callee), self.mir.site.span);
        // C's strings are copied before anything can drop them.
        let is_foreign = shape.boundary == Boundary::ToyToC && self.types.owns_memory(ty);
        let address = signature.result_in_memory().map(|_| match destination {
            Some(destination) if !is_foreign => destination,
            _ => self.reserve(ty, Lifetime::Temporary, span).0,
        });
        arguments.splice(0..0, address);
        arguments.extend(signature.takes_site.then(|| self.site_row()));
        let value = self.mir.push(Op::Call(Call { callee, arguments, extra }.into()), signature.value());
        match (address, destination) {
            (None, _) if signature.value().is_none() => return Operand::Nothing,
            (None, None) => return Operand::Number(value),
            (None, Some(destination)) => self.string_from_c(destination, value),
            (Some(address), Some(destination)) if is_foreign => {
                self.call_glue(Glue::Import, ty, &[address]);
                self.store(destination, &Operand::Memory(address), ty, Access::Untyped);
            }
            (Some(_), Some(_)) => {}
            (Some(address), None) => {
                if self.types.owns_memory(ty) {
                    self.defer(Action::Drop(ty), address);
                }
                return self.load(address, ty, Access::Untyped);
            }
        }
        Operand::Nothing
    }

    /// Calls a function with the values that it takes in MIR. The site is added if it is left out.
    pub fn call(&mut self, callee: Instance, mut arguments: Vec<Value>) -> Value {
        let signature = self.context.signature(callee);
        let count = signature.arguments().count();
        if signature.takes_site && arguments.len() < count {
            arguments.push(self.site_row());
        }
        let extra = arguments[count..].iter().map(|&it| mir::Parameter::Scalar(self.mir.type_of(it))).collect();
        self.mir.push(Op::Call(Call { callee, arguments, extra }.into()), signature.value())
    }

    pub fn call_external(&mut self, function: External, arguments: Vec<Value>) -> Value {
        self.call(Instance::External(function), arguments)
    }

    /// Calls one of the prelude's functions, which may take an address as a `long`, and a `Site` last.
    pub fn call_runtime_with(&mut self, function: Runtime, values: &[Value]) -> Value {
        let callee = Instance::runtime(self.program, function);
        self.scoped(|builder| {
            let mut arguments = Vec::new();
            for (index, parameter) in builder.context.signature(callee).parameters.into_iter().enumerate() {
                arguments.push(match (parameter, values.get(index)) {
                    (mir::Parameter::Memory(site), None) => builder.site(site, builder.mir.site.span).address(),
                    (_, value) => builder.mir.compute(Op::Convert(*value.expect("each is given")), parameter.scalar()),
                });
            }
            builder.call(callee, arguments)
        })
    }

    /// What the prelude cannot say in Toy: an access through an address that is a `long`.
    fn primitive(&mut self, function: FunctionId, operands: &[Operand]) -> Option<Operand> {
        let primitive = self.program.as_runtime(function).filter(|_| self.program[function].body.is_none())?;
        let numbers: Vec<_> =
            operands.iter().filter_map(|it| if let &Operand::Number(it) = it { Some(it) } else { None }).collect();
        let address = numbers.first().map(|&first| self.mir.compute(Op::Convert(first), Scalar::Address));
        Some(match (primitive, address) {
            (Runtime::LoadWord, Some(address)) => {
                Operand::Number(self.mir.load(address, Scalar::LONG, Access::Unaligned))
            }
            (Runtime::LoadByte, Some(address)) => {
                Operand::Number(self.mir.load(address, Scalar::Number(Number::UnsignedChar), Access::Unaligned))
            }
            (Runtime::CopyBytes, Some(to)) => {
                let from = self.mir.compute(Op::Convert(numbers[1]), Scalar::Address);
                self.mir.push(Op::Copy { to, from, size: numbers[2], align: 1 }, None);
                Operand::Nothing
            }
            (Runtime::StoreWord | Runtime::StoreByte, Some(address)) => {
                self.mir.store(address, numbers[1], Access::Unaligned);
                Operand::Nothing
            }
            (Runtime::CallAddress, Some(address)) => {
                self.call(Instance::Indirect(Indirect::Words), [&[address], &numbers[1..]].concat());
                Operand::Nothing
            }
            (Runtime::AddressOf | Runtime::BytesAt, _) => {
                Operand::Number(self.mir.convert(operands[0].address(), Number::Long))
            }
            (Runtime::IsSingleThreaded, _) => Operand::Number(self.mir.bool(self.context.is_single_threaded())),
            (Runtime::KeepsSpareBlocks, _) => Operand::Number(self.mir.bool(self.context.keeps_spare_blocks())),
            _ => return None,
        })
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

    /// The name of a built-in from C that the host has not replaced.
    fn maths_name(&self, function: FunctionId) -> Option<&str> {
        let builtin =
            self.as_builtin(function).filter(|_| self.context.options.product.host_function(function).is_none())?;
        Some(&self.program[builtin].name)
    }

    /// The few maths functions that are operations. The rest stay calls, which no level changes.
    fn exact_math(&mut self, function: FunctionId, operands: &[Operand]) -> Option<Operand> {
        let name = self.maths_name(function)?;
        let number = |operand: &Operand| if let &Operand::Number(value) = operand { Some(value) } else { None };
        let values: Box<[Value]> = operands.iter().map(number).collect::<Option<_>>()?;
        let double_name = name.strip_suffix('f').unwrap_or(name);
        let math = match double_name {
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
        if self.context.exports_name(double_name) || self.context.exports_name(&format!("{double_name}f")) {
            return None;
        }
        let ty = self.mir.type_of(values[0]);
        Some(Operand::Number(self.mir.compute(Op::Math(math, values), ty)))
    }
}
