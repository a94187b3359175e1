//! Structs under the procedure call standard for AArch64.

use super::{Grouping, Passing, Piece, Register, eightbytes, numbers};
use crate::stack::with_room;
use crate::typed::{Field, Number, Type, Types};

/// Up to four floats of one type take a register each. Any other struct of up to 16 bytes goes in
/// integer registers.
pub fn classify_struct(types: &Types, ty: Type) -> Passing {
    let size = types.layout(ty).size;
    let numbers = if size <= 32 { numbers(types, ty) } else { Vec::new() };
    let is_all = |float: Number| {
        numbers.len() <= 4
            && numbers.len() as u64 * float.size() == size
            && numbers.iter().all(|&(_, number)| number == float)
            && !has_empty_array(types, ty)
    };
    let each = |register| numbers.iter().map(|&(offset, _)| Piece { offset, register }).collect();
    let pieces = match size {
        _ if is_all(Number::Float) => each(Register::Float),
        _ if is_all(Number::Double) => each(Register::Double),
        ..=16 => {
            eightbytes(size).map(|(offset, bytes)| Piece { offset, register: Register::Integer { bytes } }).collect()
        }
        _ => return Passing::Copy,
    };
    Passing::Pieces(pieces, Grouping::Array)
}

/// gcc and clang agree that one of these keeps a struct out of the floating registers.
fn has_empty_array(types: &Types, ty: Type) -> bool {
    let in_field = |field: &Field| with_room(|| has_empty_array(types, field.ty));
    match types.innermost(ty) {
        _ if types.layout(ty).size == 0 => ty.is_array(),
        Type::Struct(id) => types[id].fields.iter().any(in_field),
        _ => false,
    }
}
