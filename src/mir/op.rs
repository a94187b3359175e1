//! The operations.

use super::{Data, Instance, Parameter, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::source::Span;
use crate::typed::{GlobalId, Number, Runtime, StructId, Type, Types, UnaryOp};

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Number(Number),
    Address,
}

impl Scalar {
    pub const BOOL: Self = Self::Number(Number::Bool);
    pub const INT: Self = Self::Number(Number::Int);
    pub const LONG: Self = Self::Number(Number::Long);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // These are the same throughout a function, and stand in no block.
    /// An integer's bits, extended as its sign says; those of a `double`, which holds any `float`; or a null address.
    Constant(u64),
    Parameter(u32),
    /// The address of memory in the frame for so many values of a type. It holds anything until it is written.
    Slot(Type, u32),
    Symbol(Symbol),

    /// A block's parameter: the value that the edge into the block has brought.
    Phi,

    /// `Negate` and `Abs` take only floating values.
    Unary(UnaryOp, Value),
    /// A divisor is not zero, and a shift count is in range.
    Arithmetic(Arithmetic, Overflow, Value, Value),
    /// Whether a signed sum, difference or product would not fit its type.
    Overflows(Arithmetic, Value, Value),
    Compare(Comparison, Value, Value),
    /// `0 <= value < limit`, or `<=` the limit. The limit is a `long` that is not negative.
    InBounds(End, Value, Value),
    Select(Value, Value, Value),
    /// To this instruction's type. An integer wraps, a floating value fits, and an address and a `long` become each other.
    Convert(Value),
    Math(Math, Box<[Value]>),

    /// The address that is so many bytes on, in the same object.
    Offset(Value, i64),
    Element(Element),
    Load(Value, Access),
    Store {
        address: Value,
        value: Value,
        access: Access,
    },
    /// The two regions are the same or apart.
    Copy {
        to: Value,
        from: Value,
        size: Value,
        align: u32,
    },
    Zero {
        to: Value,
        size: Value,
        align: u32,
    },

    Call(Box<Call>),
    Check(Box<Check>),
    /// The address of this instruction's own row in the table of sites.
    Site,
    /// An address near the top of this function's frame.
    Frame,
    /// Tells a debugger of a variable.
    Describe(Box<Variable>),
}

/// An address that the linker decides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// For an array of run-time size, the place of its address and then its lengths.
    Global(GlobalId),
    Function(Instance),
    /// Bytes, with a 0 after them.
    Text(Box<[u8]>),
    /// The same, after the header that a string has.
    String(Box<[u8]>),
    /// Memory to copy an initial value from.
    Image(Box<Data>),
    /// C's `stdout` and `stderr`.
    StandardOutput,
    StandardError,
    /// The prelude's `Thread`, where no call is needed to find it.
    Thread,
    /// Two words for each thread, which hold the latest result with strings that C was given.
    KeptResult,
    /// Memory that a loop has to itself while it runs, in a program with one thread.
    Scratch,
    /// A `bool` that tells whether this processor can run the kernels.
    HasAvx2,
}

/// The bytes in `Symbol::Scratch`. With the data that is copied there, it fits the fastest cache.
pub const SCRATCH_SIZE: u64 = 4352;

/// What becomes of a signed result that does not fit its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overflow {
    /// It stops the program.
    Checked,
    /// Also for the operations and types that cannot overflow at all.
    Wraps,
    /// It has been shown that there is none.
    Impossible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Excluded,
    Included,
}

/// The functions of `<math.h>` whose results IEEE 754 fixes exactly, so that LLVM may rewrite them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Sqrt,
    Fabs,
    Floor,
    Ceil,
    Trunc,
    Round,
    Rint,
    NearbyInt,
    CopySign,
    Fma,
}

/// The address of `array[index]`, where each item is `count` values of the type `element`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub array: Value,
    pub index: Value,
    /// The address can be read if the index is below this. The start of a slice has no such promise.
    pub length: Option<Value>,
    pub element: Type,
    pub count: Value,
}

/// What a load or a store reaches. With no pointers, memory is only ever seen as one type, and an element is
/// never also a field or a plain variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Any memory at all.
    Untyped,
    /// Memory that a signal handler changes.
    Volatile,
    /// Any memory, at any address.
    Unaligned,
    /// A variable, an element or a field, of the value's type.
    Reference,
    Variable,
    Element,
    Field(StructId, u32),
    /// Where the elements of a string, a list or an array of run-time size are. They are in no slot and no global.
    Start,
    /// How many there are, which is never negative.
    Length,
    /// A list's capacity, or a count of loans or of a string's references.
    Count,
    /// The copy of a variable that only a debugger reads.
    Shadow,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Instance,
    /// If the result is in memory, its address comes first.
    pub arguments: Vec<Value>,
    /// How the arguments for `...` are passed.
    pub extra: Box<[Parameter]>,
}

/// Goes on if a condition holds, and otherwise stops the program through one of the prelude's functions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    pub holds: Value,
    pub failure: Runtime,
    /// What that function is given, before the site.
    pub details: Box<[Value]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub name: Span,
    pub ty: Type,
    /// Its place among the function's parameters.
    pub parameter: Option<u16>,
    pub address: Value,
    /// One for each dimension of an array.
    pub lengths: Box<[Value]>,
}

/// The one list of each operation's operands, for reading them and for changing them.
macro_rules! visit_operands {
    ($op:expr, $visit:ident $(, $mutable:tt)?) => {
        match $op {
            Op::Constant(_) | Op::Parameter(_) | Op::Slot(..) | Op::Symbol(_) | Op::Phi | Op::Site | Op::Frame => {}
            Op::Unary(_, only) | Op::Convert(only) | Op::Offset(only, _) | Op::Load(only, _) => $visit(only),
            Op::Arithmetic(_, _, first, second)
            | Op::Overflows(_, first, second)
            | Op::Compare(_, first, second)
            | Op::InBounds(_, first, second)
            | Op::Store { address: first, value: second, .. }
            | Op::Zero { to: first, size: second, .. } => [first, second].into_iter().for_each($visit),
            Op::Select(first, second, third) | Op::Copy { to: first, from: second, size: third, .. } => {
                [first, second, third].into_iter().for_each($visit)
            }
            Op::Math(_, arguments) => (&$($mutable)? **arguments).into_iter().for_each($visit),
            Op::Element(Element { array, index, length, count, .. }) => {
                [array, index, count].into_iter().chain(length).for_each($visit)
            }
            Op::Call(call) => (&$($mutable)? call.arguments).into_iter().for_each($visit),
            Op::Check(check) => {
                let Check { holds, details, .. } = &$($mutable)? **check;
                [holds].into_iter().chain(details).for_each($visit)
            }
            Op::Describe(variable) => {
                let Variable { address, lengths, .. } = &$($mutable)? **variable;
                [address].into_iter().chain(lengths).for_each($visit)
            }
        }
    };
}

/// What an operation does besides giving its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purity {
    /// Nothing, and its value depends on its operands alone.
    Pure,
    /// The same, unless it stops the program.
    MayFault,
    /// Nothing, but its value depends on where or when it runs.
    Reads,
    /// It must run, and in order.
    Acts,
}

impl Op {
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut visit = |operand: &Value| visit(*operand);
        visit_operands!(self, visit)
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut visit = |operand: &mut Value| *operand = map(*operand);
        visit_operands!(self, visit, mut)
    }

    /// The bytes that it reserves in the frame.
    pub fn slot_bytes(&self, types: &Types) -> u64 {
        if let Self::Slot(ty, count) = *self { types.layout(ty).size * u64::from(count) } else { 0 }
    }

    pub fn purity(&self) -> Purity {
        match self {
            Op::Arithmetic(_, Overflow::Checked, ..) | Op::Check(_) => Purity::MayFault,
            Op::Load(_, Access::Volatile) => Purity::Acts,
            Op::Constant(_)
            | Op::Parameter(_)
            | Op::Symbol(_)
            | Op::Unary(..)
            | Op::Arithmetic(..)
            | Op::Overflows(..)
            | Op::Compare(..)
            | Op::InBounds(..)
            | Op::Select(..)
            | Op::Convert(_)
            | Op::Math(..)
            | Op::Offset(..)
            | Op::Element(_) => Purity::Pure,
            Op::Slot(..) | Op::Phi | Op::Load(..) | Op::Site | Op::Frame => Purity::Reads,
            Op::Store { .. } | Op::Copy { .. } | Op::Zero { .. } | Op::Call(_) | Op::Describe(_) => Purity::Acts,
        }
    }

    /// Whether only a debugger would miss it. A loop that is to use vectors does without.
    pub fn is_for_debugger(&self) -> bool {
        matches!(self, Op::Describe(_) | Op::Store { access: Access::Shadow, .. })
    }

    /// Whether it stands in no block.
    pub fn is_floating(&self) -> bool {
        matches!(self, Op::Constant(_) | Op::Parameter(_) | Op::Slot(..) | Op::Symbol(_))
    }
}

impl Access {
    /// Whether accesses to values of one type can reach the same memory.
    pub fn may_overlap(self, other: Self) -> bool {
        match (self, other) {
            (Self::Shadow, _) | (_, Self::Shadow) => false,
            (Self::Untyped | Self::Volatile | Self::Unaligned, _)
            | (_, Self::Untyped | Self::Volatile | Self::Unaligned) => true,
            (Self::Start | Self::Length | Self::Count, _) | (_, Self::Start | Self::Length | Self::Count) => {
                self == other
            }
            (Self::Reference, _) | (_, Self::Reference) => true,
            (Self::Variable | Self::Element | Self::Field(..), _) => self == other,
        }
    }
}
