//! Signatures, in the terms that Rust and Toy have in common.

use std::fmt;

use crate::typed::{Function, Number, Parameter, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Void,
    Number(Number),
    String,
    /// A reference to a number if the rank is 0, or else an array of them.
    Borrowed {
        element: Number,
        rank: usize,
        is_writable: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub parameters: Vec<Shape>,
    pub result: Shape,
}

impl Shape {
    fn of_value(ty: Type) -> Option<Self> {
        match ty {
            Type::Void => Some(Self::Void),
            Type::String => Some(Self::String),
            _ => ty.number().map(Self::Number),
        }
    }

    fn of_parameter(parameter: &Parameter, types: &Types) -> Option<Self> {
        if !parameter.is_reference && !parameter.ty.is_array() {
            return Self::of_value(parameter.ty);
        }
        let (element, rank) = (types.innermost(parameter.ty).number()?, parameter.dimensions.len());
        Some(Self::Borrowed { element, rank, is_writable: !parameter.is_const })
    }

    /// Whether Rust's type can stand for Toy's. Text is `u8` in one and `char` in the other.
    fn suits(self, toy: Self) -> bool {
        let same = |rust, toy| rust == toy || (rust, toy) == (Number::UnsignedChar, Number::Char);
        match (self, toy) {
            (
                Self::Borrowed { element, rank, is_writable },
                Self::Borrowed { element: wanted, rank: ranks, is_writable: writes },
            ) => same(element, wanted) && rank == ranks && is_writable >= writes,
            _ => self == toy,
        }
    }
}

impl Signature {
    /// `None` if the function has a struct, `...` or the like, which Rust cannot pass.
    pub fn of(function: &Function, types: &Types) -> Option<Self> {
        let toy = Some(&function.signature).filter(|signature| !signature.is_variadic)?;
        let parameters = toy.parameters.iter().map(|parameter| Shape::of_parameter(parameter, types));
        Some(Self { parameters: parameters.collect::<Option<_>>()?, result: Shape::of_value(toy.result)? })
    }

    /// Whether Rust's signature can stand for Toy's.
    pub fn suits(&self, toy: &Self) -> bool {
        (self.result, self.parameters.len()) == (toy.result, toy.parameters.len())
            && self.parameters.iter().zip(&toy.parameters).all(|(rust, &toy)| rust.suits(toy))
    }
}

/// As Rust writes it. `_` is any length.
impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => formatter.write_str("()"),
            Self::String => formatter.write_str("&str"),
            Self::Number(Number::Bool) => formatter.write_str("bool"),
            Self::Number(number) if number.is_floating() => write!(formatter, "f{}", number.bits()),
            Self::Number(number) if number.is_signed_integer() => write!(formatter, "i{}", number.bits()),
            Self::Number(number) => write!(formatter, "u{}", number.bits()),
            Self::Borrowed { element, rank, is_writable } => {
                let (open, close) =
                    ("[".repeat(rank), "; _]".repeat(rank.saturating_sub(1)) + &"]".repeat(rank.min(1)));
                write!(formatter, "&{}{open}{}{close}", if is_writable { "mut " } else { "" }, Self::Number(element))
            }
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(Shape::to_string).collect();
        write!(formatter, "fn({})", parameters.join(", "))?;
        match self.result {
            Shape::Void => Ok(()),
            Shape::String => formatter.write_str(" -> String"),
            result => write!(formatter, " -> {result}"),
        }
    }
}
