//! Putting values into the shape that `abi` chose for a call, and taking them out again.

use super::function::{Lowering, Operand};
use super::unit::Unit;
use crate::abi::{self, Convention, Grouping, Passing, Piece, Register};
use crate::llvm::{self, Access, Architecture, Attribute, Cast, IntPredicate, Position, Value};
use crate::typed::{ExprKind, FunctionId, Number, Origin, Type};

/// A function's signature, as `abi` and as LLVM see it.
pub struct Prototype<'m> {
    pub call: abi::Call,
    pub signature: llvm::Signature<'m>,
}

impl<'m> Unit<'m> {
    /// `extra` has the types of the arguments that one call gives to `...`.
    pub fn prototype(&self, id: FunctionId, convention: Convention, extra: &[Type]) -> Prototype<'m> {
        let (program, module) = (self.plan.program, self.module);
        let source = &program[id];
        let call = abi::classify(self.plan.options.architecture, convention, &program.types, &source.signature, extra);
        let returns = match self.llvm_types(&call.result)[..] {
            _ if matches!(call.result, Passing::Nothing | Passing::Copy) => module.void_type(),
            [only] => only,
            ref several => module.struct_type(several),
        };
        let mut signature = llvm::Signature::new(returns, &[]);
        signature.attributes.extend(self.extension(&call.result).map(|extension| (Position::Return, extension)));
        if call.result == Passing::Copy {
            signature.params.push(module.ptr_type());
            let attributes = [Attribute::StructReturn(self.memory_type(source.signature.result)), Attribute::NoAlias];
            signature.attributes.extend(attributes.map(|attribute| (Position::Param(0), attribute)));
        }
        let types = source.signature.parameters.iter().map(|parameter| parameter.ty).chain(extra.iter().copied());
        let mut fixed = signature.params.len();
        for (index, (passing, ty)) in call.arguments.iter().zip(types).enumerate() {
            let position = Position::Param(signature.params.len() as u32);
            signature
                .attributes
                .extend(self.argument_attributes(passing, ty).into_iter().map(|attribute| (position, attribute)));
            signature.params.extend(self.llvm_types(passing));
            // LLVM 14 needs the type of a struct on the stack. Both targets pass it alike, named or not.
            if index < source.signature.parameters.len() || *passing == Passing::Stack {
                fixed = signature.params.len();
            }
        }
        signature.params.truncate(fixed);
        signature.variadic = source.signature.is_variadic;
        match source.origin {
            Origin::Kaleidoscope if convention == Convention::Toy => signature.convention = llvm::Convention::Tail,
            Origin::TopLevel
                if source
                    .body
                    .iter()
                    .flat_map(|body| body.exprs.values())
                    .any(|expr| matches!(expr.kind, ExprKind::ProgramArguments)) =>
            {
                signature.params = vec![module.int_type(32), module.ptr_type()];
            }
            _ => {}
        }
        Prototype { call, signature }
    }

    fn llvm_types(&self, passing: &Passing) -> Vec<llvm::Type<'m>> {
        let (pointer, long) = (self.module.ptr_type(), self.module.int_type(64));
        match *passing {
            Passing::Nothing => Vec::new(),
            Passing::Number(number) => vec![self.number_type(number)],
            Passing::Address { lengths } => [pointer].into_iter().chain(std::iter::repeat_n(long, lengths)).collect(),
            Passing::String => vec![pointer, long],
            Passing::CString | Passing::Stack | Passing::Copy => vec![pointer],
            Passing::Pieces(ref pieces, Grouping::Separate) => {
                pieces.iter().map(|piece| self.piece_type(piece)).collect()
            }
            Passing::Pieces(ref pieces, Grouping::Array) => {
                vec![self.module.array_type(self.whole_register(&pieces[0]), pieces.len() as u64)]
            }
        }
    }

    fn piece_type(&self, piece: &Piece) -> llvm::Type<'m> {
        match piece.register {
            Register::Integer { bytes } => self.module.int_type(bytes as u32 * 8),
            Register::Float => self.module.f32_type(),
            Register::FloatPair => self.module.vector_type(self.module.f32_type(), 2),
            Register::Double => self.module.f64_type(),
        }
    }

    fn whole_register(&self, piece: &Piece) -> llvm::Type<'m> {
        if let Register::Integer { .. } = piece.register { self.module.int_type(64) } else { self.piece_type(piece) }
    }

    /// On x86-64, whoever passes a small integer widens it.
    fn extension(&self, passing: &Passing) -> Option<Attribute<'m>> {
        let (&Passing::Number(number), Architecture::X86_64) = (passing, self.plan.options.architecture) else {
            return None;
        };
        (number < Number::Int).then_some(if number.is_signed_integer() {
            Attribute::SignExt
        } else {
            Attribute::ZeroExt
        })
    }

    fn argument_attributes(&self, passing: &Passing, ty: Type) -> Vec<Attribute<'m>> {
        match passing {
            Passing::Stack => vec![Attribute::ByValue(self.memory_type(ty)), Attribute::Align(8)],
            Passing::Copy => vec![Attribute::NoAlias],
            _ => Vec::from_iter(self.extension(passing)),
        }
    }
}

impl<'m> Lowering<'m, '_> {
    /// Adds the LLVM values that carry an operand. An array's lengths are the caller's to add.
    pub fn pack(&mut self, operand: Operand<'m>, passing: &Passing, ty: Type, values: &mut Vec<Value<'m>>) {
        match (passing, operand) {
            (Passing::Nothing, _) => {}
            (Passing::String, Operand::String { start, length }) => values.extend([start, length]),
            (Passing::Pieces(pieces, grouping), Operand::Memory(address)) => {
                let access = self.access_for_piece(ty);
                let load = |piece| {
                    self.builder.load(
                        self.unit.piece_type(piece),
                        self.builder.byte_offset(address, piece.offset),
                        access,
                    )
                };
                if *grouping == Grouping::Separate {
                    return values.extend(pieces.iter().map(load));
                }
                let register = self.unit.whole_register(&pieces[0]);
                let widened: Vec<_> = pieces.iter().map(|piece| self.resize(load(piece), register)).collect();
                values.push(self.bundle(self.unit.module.array_type(register, pieces.len() as u64), &widened));
            }
            (_, Operand::Number(value) | Operand::Memory(value) | Operand::String { start: value, .. }) => {
                values.push(value)
            }
            (_, Operand::Array(view)) => values.push(view.start),
            (_, Operand::Nothing) => unreachable!("only `void` has no value"),
        }
    }

    /// Makes an operand of the LLVM values that carry it. What is passed by address stays an address.
    pub fn unpack(&mut self, passing: &Passing, ty: Type, values: &mut dyn Iterator<Item = Value<'m>>) -> Operand<'m> {
        let mut next = || values.next().expect("the signature has a value for each piece");
        match passing {
            Passing::Nothing if ty == Type::Void => Operand::Nothing,
            Passing::Nothing => Operand::Memory(self.stack_slot(ty, "empty")),
            Passing::Number(_) => Operand::Number(next()),
            Passing::String => Operand::String { start: next(), length: next() },
            Passing::CString => self.string_from_c(next()),
            Passing::Address { .. } | Passing::Stack | Passing::Copy => Operand::Memory(next()),
            Passing::Pieces(pieces, grouping) => {
                let (address, array) = (self.stack_slot(ty, "pieces"), (*grouping == Grouping::Array).then(&mut next));
                for (index, piece) in (0..).zip(pieces) {
                    let value = array.map_or_else(&mut next, |array| self.builder.extract_value(array, index));
                    let value = self.resize(value, self.unit.piece_type(piece));
                    self.builder.store(
                        value,
                        self.builder.byte_offset(address, piece.offset),
                        self.access_for_piece(ty),
                    );
                }
                Operand::Memory(address)
            }
        }
    }

    fn access_for_piece(&self, ty: Type) -> Access<'m> {
        Access::aligned(self.types.layout(ty).align.min(4) as u32)
    }

    fn resize(&self, value: Value<'m>, to: llvm::Type<'m>) -> Value<'m> {
        match value.ty().bits().cmp(&to.bits()) {
            std::cmp::Ordering::Less => self.builder.cast(Cast::ZExt, value, to),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.builder.cast(Cast::Trunc, value, to),
        }
    }

    /// Several values as one struct or array.
    pub fn bundle(&self, ty: llvm::Type<'m>, values: &[Value<'m>]) -> Value<'m> {
        (0..).zip(values).fold(self.unit.module.poison(ty), |bundle, (index, &value)| {
            self.builder.insert_value(bundle, index, value)
        })
    }

    pub fn string_from_c(&mut self, pointer: Value<'m>) -> Operand<'m> {
        let start = self.or_empty(pointer);
        Operand::String { start, length: self.call_c("strlen", self.unit.module.int_type(64), &[start]) }
    }

    /// A null pointer, from C or from zeroed memory, is the empty string.
    pub fn or_empty(&mut self, pointer: Value<'m>) -> Value<'m> {
        let is_null = self.builder.icmp(IntPredicate::Eq, pointer, self.unit.module.const_zero(pointer.ty()));
        self.builder.select(is_null, self.unit.text(b""), pointer)
    }
}
