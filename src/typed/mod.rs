//! The checked program, as data. It is all that the stages after the checker know of the source.

mod body;
mod constant;
mod number;
mod operands;
mod runtime;
mod types;

pub use body::*;
pub use constant::{Checks, Constant, Fault, convertible_range};
use la_arena::{Arena, Idx};
pub use number::Number;
pub use runtime::Runtime;
use rustc_hash::FxHashMap;
pub use types::*;

use crate::source::Span;

pub type FunctionId = Idx<Function>;
pub type GlobalId = Idx<Global>;
pub type TextId = Idx<Text>;

/// The bytes of a string, without the final 0.
pub type Text = Box<[u8]>;

#[derive(Default)]
pub struct Program {
    pub types: Types,
    pub functions: Arena<Function>,
    pub globals: Arena<Global>,
    pub texts: Arena<Text>,
    /// Runs the top-level statements and then `main`, and gives the exit status. A library has none.
    pub entry: Option<FunctionId>,
    /// The prelude's functions, by the names that generated code calls them by.
    pub runtime: FxHashMap<Box<str>, FunctionId>,
    pub checks: Checks,
}

crate::arena::index_by_id!(Program { functions: Function, globals: Global, texts: Text });

impl Program {
    /// The places, other than arrays, that one expression changes, itself or through a reference parameter.
    pub fn written_places<'a>(&'a self, body: &'a Body, expr: ExprId) -> impl Iterator<Item = ExprId> + 'a {
        use ExprKind::*;
        let (direct, arguments): (_, &[_]) = match body[expr].kind {
            Assign(place, _) | Append(place, _) | Update(self::Update { place, .. }) => ([Some(place), None], &[]),
            Swap(first, second) => ([Some(first), Some(second)], &[]),
            Intrinsic(intrinsic, ref operands) if intrinsic.writes_first_operand() => ([Some(operands[0]), None], &[]),
            Call(_, ref arguments) | CallParameter(_, ref arguments) => ([None, None], arguments),
            Error
            | Constant(_)
            | Local(_)
            | Global(_)
            | Function(_)
            | Null
            | Site
            | ProgramArguments
            | Field(..)
            | Index(..)
            | Lookup(..)
            | Slice { .. }
            | Convert(_)
            | Unary(..)
            | Length(_)
            | SizeOf(_)
            | Assert(..)
            | Comma(..)
            | Concat(..)
            | Arithmetic(..)
            | Compare(..)
            | Logical(..)
            | Extreme(..)
            | Let { .. }
            | Conditional { .. }
            | Repeat { .. }
            | Aggregate(_)
            | List(_)
            | Map(_)
            | Intrinsic(..)
            | Print(_) => ([None, None], &[]),
        };
        let passed = arguments.iter().enumerate().filter(move |&(index, _)| {
            self.parameter_of(body, expr, index).is_some_and(|parameter| parameter.is_reference && !parameter.is_const)
        });
        direct.into_iter().flatten().chain(passed.map(|(_, &argument)| argument))
    }

    /// How a call passes one of its arguments. C's `...` has no parameter.
    pub fn parameter_of(&self, body: &Body, call: ExprId, index: usize) -> Option<FunctionParameter> {
        match body[call].kind {
            ExprKind::Call(function, _) => self[function].signature.parameters.get(index).map(Parameter::passing),
            ExprKind::CallParameter(callee, _) => {
                let Type::Function(id) = body[callee].ty else { return None };
                self.types[id].parameters.get(index).copied()
            }
            _ => None,
        }
    }

    /// Why C could neither call nor define a function with this one's signature, if it could not.
    pub fn obstacle(&self, function: FunctionId) -> Option<Obstacle> {
        let Signature { parameters, result, .. } = &self[function].signature;
        parameters.iter().find_map(|it| self.types.obstacle(it.passing())).or(self.types.result_obstacle(*result))
    }

    pub fn crosses_to_c(&self, function: FunctionId) -> bool {
        self.obstacle(function).is_none()
    }

    /// The parameters that a call supplies. A built-in that can fail also has a `Site`, which the compiler supplies.
    pub fn written_parameters(&self, function: FunctionId) -> &[Parameter] {
        match &self[function].signature.parameters[..] {
            [written @ .., Parameter { ty: Type::Struct(_), .. }] if self[function].origin == Origin::Prelude => {
                written
            }
            all => all,
        }
    }
}

/// Who can name a function or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Other files can, and so can C.
    Public,
    Private,
}

/// Where a function was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Toy,
    /// Its calls in tail position use no stack.
    Kaleidoscope,
    /// It is part of the run-time support.
    Prelude,
    /// It is part of the library, so its faults are reported at the program's call.
    Library,
    /// It is a program's entry, which is C's `main`.
    TopLevel,
}

#[derive(Debug)]
pub struct Function {
    pub name: Box<str>,
    /// Where its name is.
    pub span: Span,
    pub linkage: Linkage,
    pub origin: Origin,
    pub signature: Signature,
    /// `None` for a C function.
    pub body: Option<Body>,
    /// The locals of its body that stand for variables around it, each with the span of that variable.
    /// Whoever calls or passes the function declares or captures each of them.
    pub captures: Vec<LocalId>,
}

#[derive(Debug)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub is_variadic: bool,
    /// Holds the lengths of sized array parameters. Its locals are the parameters.
    pub lengths: Box<Body>,
}

#[derive(Debug)]
pub struct Parameter {
    /// Where its name is, or its type if it has none.
    pub span: Span,
    pub ty: Type,
    pub is_const: bool,
    pub is_reference: bool,
    /// One for each dimension of an array.
    pub dimensions: Box<[Dimension]>,
    /// What a call may leave out.
    pub default: Option<DefaultArgument>,
}

impl Parameter {
    /// What a function's type says of it.
    pub fn passing(&self) -> FunctionParameter {
        let Self { ty, is_reference, is_const, .. } = *self;
        FunctionParameter { ty, is_reference, is_const: is_const && (is_reference || ty.is_array()) }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum DefaultArgument {
    Constant(GlobalId),
    Function(FunctionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// `[]`: the argument's own length, which is passed along with it.
    Open,
    Fixed(u64),
    /// `[n]`: a `long` in `Signature::lengths`, which both caller and callee work out.
    Sized(ExprId),
}

/// A top-level variable, a `static` local, or a constant.
#[derive(Debug)]
pub struct Global {
    pub name: Box<str>,
    /// Where its name is.
    pub span: Span,
    pub ty: Type,
    pub linkage: Linkage,
    pub is_const: bool,
    pub contents: Contents,
    /// If its declaration has to run, a `bool` in which generated code can record that it has.
    pub ready_flag: Option<GlobalId>,
}

#[derive(Debug)]
pub enum Contents {
    /// It is defined in C.
    External,
    /// It starts as zero but for these values, which are in order of offset.
    Initial(Vec<Datum>),
    /// The same, and it never changes.
    Constant(Vec<Datum>),
    /// It holds a list or a map of constants. The function gives its value, before any other code runs.
    Computed(FunctionId),
}

/// A number, a string or a `char` array at some offset in a larger value.
#[derive(Clone, Copy, Debug)]
pub struct Datum {
    pub offset: u64,
    pub ty: Type,
    pub value: Constant,
}

impl Datum {
    /// Whether all its bits are zero, as those of `-0.0` are not.
    pub fn is_zero(&self) -> bool {
        matches!(self.value, Constant::Integer(0))
            || matches!(self.value, Constant::Floating(value) if value.to_bits() == 0)
    }
}
