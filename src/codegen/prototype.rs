//! A function's signature as LLVM takes it, in the shape that `abi` chose.

use super::unit::Unit;
use crate::abi::{self, Grouping, Passing, Piece, Register};
use crate::llvm::{self, Architecture, Attribute, Position};
use crate::mir::{Convention, External, Instance, Parameter, Scalar};
use crate::typed::{Number, Origin};

pub struct Prototype<'m> {
    pub call: abi::Call,
    pub signature: llvm::Signature<'m>,
}

impl<'m> Unit<'m> {
    /// `extra` has the arguments that one call gives to `...`.
    pub fn prototype(&self, instance: Instance, extra: &[Parameter]) -> Prototype<'m> {
        let (plan, module, mut written) = (self.plan, self.module, self.plan.mir[instance].signature.clone());
        if let Instance::Indirect(_) = instance {
            written.parameters.remove(0);
        }
        let call = abi::classify(plan.options.architecture, &plan.program.types, &written, extra);
        let returns = match self.llvm_types(&call.result)[..] {
            _ if matches!(call.result, Passing::Nothing | Passing::Copy) => module.void_type(),
            [only] => only,
            ref several => module.struct_type(several),
        };
        let mut signature = llvm::Signature::new(returns, &[]);
        signature.attributes.extend(self.extension(&call.result).map(|extension| (Position::Return, extension)));
        if let (Passing::Copy, Some(ty)) = (&call.result, written.result_in_memory()) {
            signature.params.push(module.ptr_type());
            let attributes = [Attribute::StructReturn(self.memory_type(ty)), Attribute::NoAlias];
            signature.attributes.extend(attributes.map(|attribute| (Position::Param(0), attribute)));
        }
        let mut fixed = signature.params.len();
        for (index, (passing, &parameter)) in
            call.arguments.iter().zip(written.parameters.iter().chain(extra)).enumerate()
        {
            let position = Position::Param(signature.params.len() as u32);
            let attributes = self.argument_attributes(passing, parameter);
            signature.attributes.extend(attributes.into_iter().map(|attribute| (position, attribute)));
            signature.params.extend(self.llvm_types(passing));
            // LLVM 14 needs the type of a struct on the stack. Both targets pass it alike, named or not.
            if index < written.parameters.len() || *passing == Passing::Stack {
                fixed = signature.params.len();
            }
        }
        signature.params.truncate(fixed);
        signature.variadic = written.is_variadic;
        if written.convention == Convention::Tail {
            signature.convention = llvm::Convention::Tail;
        }
        let promises = self.promises(instance).iter();
        signature.attributes.extend(promises.map(|&attribute| (Position::Function, attribute)));
        if instance == Instance::External(External::Calloc) {
            signature.attributes.push((Position::Return, Attribute::NoAlias));
        }
        Prototype { call, signature }
    }

    /// What LLVM may assume of a function from outside. What it knows of C's library is mostly withheld, or it would
    /// rewrite `pow(8, x)`, fold `sinhf(1.1f)` its own way, and drop an allocation that must fail.
    fn promises(&self, instance: Instance) -> &'static [Attribute<'static>] {
        use Attribute::*;
        match instance {
            Instance::External(External::Calloc) => &[NoBuiltin, NoUnwind, InaccessibleMemoryOnly],
            Instance::External(External::Setjmp) => &[ReturnsTwice],
            Instance::External(External::HostThread) => &[NoMemory, WillReturn, NoUnwind],
            Instance::Source(id) if self.plan.program[id].body.is_none() => {
                let function = &self.plan.program[id];
                let first = function.signature.parameters.first().and_then(|parameter| parameter.ty.number());
                // The maths functions write only `errno`, but for these two, which write `signgam`.
                let is_maths = function.origin == Origin::Prelude && first.is_some_and(Number::is_floating);
                if is_maths && !matches!(&*function.name, "lgamma" | "lgammaf") {
                    &[NoBuiltin, NoUnwind, WillReturn, InaccessibleMemoryOnly]
                } else {
                    &[NoBuiltin]
                }
            }
            _ => &[],
        }
    }

    fn llvm_types(&self, passing: &Passing) -> Vec<llvm::Type<'m>> {
        match *passing {
            Passing::Nothing => Vec::new(),
            Passing::Scalar(scalar) => vec![self.scalar_type(scalar)],
            Passing::Stack | Passing::Copy => vec![self.module.ptr_type()],
            Passing::Pieces(ref pieces, Grouping::Separate) => {
                pieces.iter().map(|piece| self.piece_type(piece)).collect()
            }
            Passing::Pieces(ref pieces, Grouping::Array) => {
                vec![self.module.array_type(self.whole_register(&pieces[0]), pieces.len() as u64)]
            }
        }
    }

    pub fn piece_type(&self, piece: &Piece) -> llvm::Type<'m> {
        match piece.register {
            Register::Integer { bytes } => self.module.int_type(bytes as u32 * 8),
            Register::Address => self.module.ptr_type(),
            Register::Float => self.module.f32_type(),
            Register::FloatPair => self.module.vector_type(self.module.f32_type(), 2),
            Register::Double => self.module.f64_type(),
        }
    }

    pub fn whole_register(&self, piece: &Piece) -> llvm::Type<'m> {
        if let Register::Integer { .. } = piece.register { self.module.int_type(64) } else { self.piece_type(piece) }
    }

    /// On x86-64, whoever passes a small integer widens it.
    fn extension(&self, passing: &Passing) -> Option<Attribute<'m>> {
        let &Passing::Scalar(Scalar::Number(number)) = passing else { return None };
        let extension = if number.is_signed_integer() { Attribute::SignExt } else { Attribute::ZeroExt };
        (number < Number::Int && self.plan.options.architecture == Architecture::X86_64).then_some(extension)
    }

    fn argument_attributes(&self, passing: &Passing, parameter: Parameter) -> Vec<Attribute<'m>> {
        match (passing, parameter) {
            (Passing::Stack, Parameter::Memory(ty)) => {
                vec![Attribute::ByValue(self.memory_type(ty)), Attribute::Align(8)]
            }
            (Passing::Copy, _) => vec![Attribute::NoAlias],
            _ => Vec::from_iter(self.extension(passing)),
        }
    }
}
