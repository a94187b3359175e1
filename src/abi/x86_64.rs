//! Structs under the System V ABI for x86-64.

use super::{Call, Grouping, Passing, Piece, Register, eightbytes, numbers};
use crate::mir::Scalar;
use crate::typed::{Number, Type, Types};

/// Up to 16 bytes go in registers. Each eight take a floating register if they hold nothing else.
pub fn classify_struct(types: &Types, ty: Type) -> Passing {
    let size = types.layout(ty).size;
    if size > 16 {
        return Passing::Copy;
    }
    let numbers = numbers(types, ty);
    let piece = |(offset, bytes)| {
        let inside: Vec<_> = numbers.iter().filter(|(at, _)| at / 8 == offset / 8).map(|&(_, number)| number).collect();
        let register = match inside[..] {
            [Number::Double] => Register::Double,
            [Number::Float] => Register::Float,
            [Number::Float, Number::Float] => Register::FloatPair,
            _ => Register::Integer { bytes },
        };
        Piece { offset, register }
    };
    Passing::Pieces(eightbytes(size).map(piece).collect(), Grouping::Separate)
}

/// C puts a struct on the stack if it is big, or if the registers left cannot hold all of it.
pub fn use_stack_where_due(call: &mut Call) {
    let (mut integers, mut floats) = (6 - usize::from(call.result == Passing::Copy), 8usize);
    for argument in &mut call.arguments {
        let (integers_needed, floats_needed) = match argument {
            Passing::Nothing | Passing::Stack | Passing::Copy => (0, 0),
            Passing::Scalar(Scalar::Number(number)) if number.is_floating() => (0, 1),
            Passing::Scalar(_) => (1, 0),
            Passing::Pieces(pieces, _) => {
                let count = pieces.iter().filter(|piece| matches!(piece.register, Register::Integer { .. })).count();
                (count, pieces.len() - count)
            }
        };
        let fits = integers_needed <= integers && floats_needed <= floats;
        if *argument == Passing::Copy || (!fits && matches!(argument, Passing::Pieces(..))) {
            *argument = Passing::Stack;
        } else {
            (integers, floats) = (integers.saturating_sub(integers_needed), floats.saturating_sub(floats_needed));
        }
    }
}
