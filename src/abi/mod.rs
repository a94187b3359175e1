//! How arguments and results travel. LLVM leaves C's rules for structs to each front end.

mod aarch64;
mod x86_64;

use crate::llvm::Architecture;
use crate::stack::with_room;
use crate::typed::{Dimension, Number, Parameter, Signature, Type, Types};

/// Who is on the two sides of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// Toy calls Toy. As `Exported`, but a string brings its length, and a big struct is copied only once.
    Toy,
    /// C calls Toy, and passes the length of each open dimension.
    Exported,
    /// Toy calls C, which gets arrays as bare pointers.
    External,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// `void`, or an empty struct.
    Nothing,
    Number(Number),
    /// A pointer to the caller's variable, and then this many lengths.
    Address {
        lengths: usize,
    },
    /// A pointer and a length.
    String,
    /// A `const char *`.
    CString,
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
pub fn classify(
    architecture: Architecture,
    convention: Convention,
    types: &Types,
    signature: &Signature,
    extra: &[Type],
) -> Call {
    let by_value = |ty: Type| match ty {
        Type::Number(number) | Type::Enum(_, number) => Passing::Number(number),
        Type::String if convention == Convention::Toy => Passing::String,
        Type::String => Passing::CString,
        Type::Array(_) => Passing::Address { lengths: 0 },
        _ if types.layout(ty).size == 0 => Passing::Nothing,
        _ if architecture == Architecture::X86_64 => x86_64::classify_struct(types, ty),
        _ => aarch64::classify_struct(types, ty),
    };
    let parameter = |parameter: &Parameter| match parameter.is_reference || parameter.ty.is_array() {
        true if convention == Convention::External => Passing::Address { lengths: 0 },
        true => Passing::Address {
            lengths: parameter.dimensions.iter().filter(|&&dimension| dimension == Dimension::Open).count(),
        },
        false => by_value(parameter.ty),
    };
    let arguments = signature.parameters.iter().map(parameter).chain(extra.iter().map(|&ty| by_value(ty))).collect();
    let mut call = Call { arguments, result: by_value(signature.result) };
    if architecture == Architecture::X86_64 && convention != Convention::Toy {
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
        _ => ty.number().map_or(vec![(0, Number::Long), (8, Number::Long)], |number| vec![(0, number)]),
    }
}

/// The offset and size of each eight bytes of a value. The last may be fewer.
fn eightbytes(size: u64) -> impl Iterator<Item = (u64, u64)> {
    (0..size).step_by(8).map(move |offset| (offset, (size - offset).min(8)))
}
