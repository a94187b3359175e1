//! Signatures, in the terms that Rust and Toy have in common.

use std::fmt;

use crate::typed::{Function, Number, Parameter, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Void,
    Number(Number),
    String,
    /// So many lists, one inside another.
    List {
        leaf: Leaf,
        depth: usize,
    },
    /// A reference to a number if the rank is 0, or else an array of them.
    Borrowed {
        element: Number,
        rank: usize,
        is_writable: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Number(Number),
    String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub parameters: Vec<Shape>,
    pub result: Shape,
}

impl Shape {
    /// A list of these, which must not be `Void` or borrowed.
    pub const fn nested(self) -> Self {
        match self {
            Self::Number(number) => Self::List { leaf: Leaf::Number(number), depth: 1 },
            Self::String => Self::List { leaf: Leaf::String, depth: 1 },
            Self::List { leaf, depth } => Self::List { leaf, depth: depth + 1 },
            Self::Void | Self::Borrowed { .. } => panic!("no list holds that"),
        }
    }

    fn of_value(ty: Type, types: &Types) -> Option<Self> {
        match ty {
            Type::Void => Some(Self::Void),
            Type::String => Some(Self::String),
            Type::List(list) => Self::of_value(types[list].element, types).map(Self::nested),
            _ => ty.number().map(Self::Number),
        }
    }

    fn of_parameter(parameter: &Parameter, types: &Types) -> Option<Self> {
        let is_as_a_copy = !parameter.is_reference || (parameter.is_const && types.owns_memory(parameter.ty));
        if is_as_a_copy && !parameter.ty.is_array() {
            return Self::of_value(parameter.ty, types);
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
            (
                Self::List { leaf: Leaf::Number(element), depth },
                Self::List { leaf: Leaf::Number(wanted), depth: depths },
            ) => same(element, wanted) && depth == depths,
            (
                Self::List { leaf: Leaf::Number(element), depth: 1 },
                Self::Borrowed { element: wanted, rank: 1, is_writable: false },
            ) => same(element, wanted),
            _ => self == toy,
        }
    }
}

impl Signature {
    /// `None` if the function has a struct, `...` or the like, which Rust cannot pass.
    pub fn of(function: &Function, types: &Types) -> Option<Self> {
        let toy = Some(&function.signature).filter(|signature| !signature.is_variadic)?;
        let parameters = toy.parameters.iter().map(|parameter| Shape::of_parameter(parameter, types));
        Some(Self { parameters: parameters.collect::<Option<_>>()?, result: Shape::of_value(toy.result, types)? })
    }

    /// Whether Rust's signature can stand for Toy's.
    pub fn suits(&self, toy: &Self) -> bool {
        self.result.suits(toy.result)
            && self.parameters.len() == toy.parameters.len()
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
            Self::List { leaf, depth } => {
                let leaf = match leaf {
                    Leaf::Number(number) => Self::Number(number).to_string(),
                    Leaf::String => "String".into(),
                };
                write!(formatter, "{}{leaf}{}", "Vec<".repeat(depth), ">".repeat(depth))
            }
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
