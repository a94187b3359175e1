//! How arguments and results travel. LLVM leaves C's rules for structs to each front end.

mod aarch64;
mod x86_64;

use crate::llvm::Architecture;
use crate::mir::{Convention, Parameter, Scalar, Signature};
use crate::stack::with_room;
use crate::typed::{Number, Type, Types};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// `void`, or an empty struct.
    Nothing,
    Scalar(Scalar),
    /// A struct, in registers.
    Pieces(Vec<Piece>, Grouping),
    /// A struct, among the arguments on the stack.
    Stack,
    /// A struct, as a pointer to a copy. For a result, the caller passes the place to put it.
    Copy,
}

/// The part of a struct that one register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u64,
    pub register: Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Integer { bytes: u64 },
    Address,
    Float,
    FloatPair,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// Each piece is an argument of its own.
    Separate,
    /// The pieces are one array, which tells LLVM to put all of them in registers or none.
    Array,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub arguments: Vec<Passing>,
    pub result: Passing,
}

/// Decides how a call passes its parameters, and any `extra` arguments that it gives to `...`.
pub fn classify(architecture: Architecture, types: &Types, signature: &Signature, extra: &[Parameter]) -> Call {
    let passing = |&parameter: &Parameter| match parameter {
        Parameter::Scalar(_) | Parameter::Length => Passing::Scalar(parameter.scalar()),
        Parameter::Memory(Type::String) => {
            let halves = [(0, Register::Address), (8, Register::Integer { bytes: 8 })];
            Passing::Pieces(halves.map(|(offset, register)| Piece { offset, register }).into(), Grouping::Separate)
        }
        Parameter::Memory(ty) if types.layout(ty).size == 0 => Passing::Nothing,
        Parameter::Memory(ty) if architecture == Architecture::X86_64 => x86_64::classify_struct(types, ty),
        Parameter::Memory(ty) => aarch64::classify_struct(types, ty),
    };
    let arguments = signature.parameters.iter().chain(extra).map(passing).collect();
    let mut call = Call { arguments, result: signature.result.as_ref().map_or(Passing::Nothing, passing) };
    if architecture == Architecture::X86_64 && signature.convention == Convention::C {
        x86_64::use_stack_where_due(&mut call);
    }
    call
}

/// Every number in a small type, with its offset. A string counts as two `long`s.
fn numbers(types: &Types, ty: Type) -> Vec<(u64, Number)> {
    let shifted = |ty: Type, by: u64| {
        with_room(|| numbers(types, ty)).into_iter().map(move |(offset, number)| (offset + by, number))
    };
    match ty {
        _ if types.layout(ty).size == 0 => Vec::new(),
        Type::Struct(id) => types[id].fields.iter().flat_map(|field| shifted(field.ty, field.offset)).collect(),
        Type::Array(id) => {
            let (element, length) = (types[id].element, types[id].length.unwrap_or(0));
            (0..length).flat_map(|index| shifted(element, index * types.layout(element).size)).collect()
        }
        _ => ty.scalar().map_or(vec![(0, Number::Long), (8, Number::Long)], |number| vec![(0, number)]),
    }
}

/// The offset and size of each eight bytes of a value. The last may be fewer.
fn eightbytes(size: u64) -> impl Iterator<Item = (u64, u64)> {
    (0..size).step_by(8).map(move |offset| (offset, (size - offset).min(8)))
}
