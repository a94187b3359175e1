//! The code of one function. Names are resolved, every conversion is written out, and whatever can
//! be worked out when compiling has been.

use la_arena::{Arena, Idx, IdxRange, RawIdx};

use super::{Constant, FunctionId, GlobalId, Number, TextId, Type};
use crate::operator::{Arithmetic, Comparison, Logical};
use crate::source::Span;

pub type ExprId = Idx<Expr>;
pub type StmtId = Idx<Stmt>;
pub type LocalId = Idx<Local>;

#[derive(Debug, Default)]
pub struct Body {
    /// The parameters come first.
    pub locals: Arena<Local>,
    pub exprs: Arena<Expr>,
    pub stmts: Arena<Stmt>,
    pub statements: Vec<StmtId>,
    /// The closing brace.
    pub end: Span,
    /// In top-level code, the declarations that give globals their values, in order.
    pub initializations: Vec<GlobalInitialization>,
}

/// The declaration of a global whose value or size is not a constant.
#[derive(Clone, Copy, Debug)]
pub struct GlobalInitialization {
    pub global: GlobalId,
    pub statement: StmtId,
    /// The global, as that statement names it. The expressions before this one run too early to use it.
    pub place: ExprId,
}

crate::arena::index_by_id!(Body { locals: Local, exprs: Expr, stmts: Stmt });

impl Body {
    /// The variable that an expression names, if it is the function's own and not its caller's.
    pub fn own_variable(&self, expr: ExprId) -> Option<LocalId> {
        let ExprKind::Local(local) = self[expr].kind else { return None };
        (!self[local].is_reference).then_some(local)
    }

    pub fn constant(&self, expr: ExprId) -> Option<Constant> {
        if let ExprKind::Constant(constant) = self[expr].kind { Some(constant) } else { None }
    }

    /// The value of an integer constant.
    pub fn integer(&self, expr: ExprId) -> Option<i128> {
        let number = self[expr].ty.integer()?;
        Some(self.constant(expr)?.integer(number))
    }

    /// The expressions added since there were `first` of them.
    pub fn exprs_since(&self, first: usize) -> IdxRange<Expr> {
        let id = |index: usize| Idx::from_raw(RawIdx::from_u32(index as u32));
        IdxRange::new(id(first)..id(self.exprs.len()))
    }

    /// The variable, or other expression, that an element or a field is part of.
    pub fn root(&self, mut expr: ExprId) -> ExprId {
        while let Some(whole) = self.whole(expr) {
            expr = whole;
        }
        expr
    }

    /// Whether two expressions are one variable, or the same fields and elements of it. An index must be a
    /// constant, or, if `index_may_vary`, a variable.
    pub fn is_same_place(&self, mut first: ExprId, mut second: ExprId, index_may_vary: bool) -> bool {
        use ExprKind::*;
        let is_same_index = |first: ExprId, second: ExprId| {
            let unconverted = |index: ExprId| if let Convert(inner) = self[index].kind { inner } else { index };
            match (&self[unconverted(first)].kind, &self[unconverted(second)].kind) {
                (Constant(first), Constant(second)) => first == second,
                (Local(first), Local(second)) => index_may_vary && first == second,
                (Global(first), Global(second)) => index_may_vary && first == second,
                _ => false,
            }
        };
        loop {
            (first, second) = match (&self[first].kind, &self[second].kind) {
                (Local(first), Local(second)) => return first == second,
                (Global(first), Global(second)) => return first == second,
                (&Field(first, field), &Field(second, other)) if field == other => (first, second),
                (&Index(first, index), &Index(second, other)) if is_same_index(index, other) => (first, second),
                _ => return false,
            }
        }
    }

    /// What an element, a field, a slice or a list's view as an array is directly part of.
    pub fn whole(&self, part: ExprId) -> Option<ExprId> {
        match self[part].kind {
            ExprKind::Index(whole, _) | ExprKind::Lookup(whole, _) | ExprKind::Field(whole, _) => Some(whole),
            ExprKind::Slice { array, .. } if self[part].ty.is_array() => Some(array),
            ExprKind::Convert(list) if self[part].ty.is_array() && matches!(self[list].ty, Type::List(_)) => Some(list),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Local {
    /// Where its name is.
    pub span: Span,
    pub ty: Type,
    pub is_const: bool,
    /// Whether it stands for another variable: it is a reference, an array parameter or a capture.
    pub is_reference: bool,
    /// Whether a nested function uses it.
    pub is_captured: bool,
    pub changes: Changes,
}

/// How a variable changes after its declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    Never,
    /// Only in the step of the loop that declares it.
    AsCounter,
    Freely,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// A fault is reported at its start. For a binary operation it is the operator alone.
    pub span: Span,
}

/// A place stands for its value wherever a value is wanted. Copies, moves and loans are implicit.
#[derive(Debug)]
pub enum ExprKind {
    /// Only a program with errors has these.
    Error,
    /// With an array type, a text that fills the array.
    Constant(Constant),

    Local(LocalId),
    Global(GlobalId),
    /// An element of an array, a list or a string. The index is a `long` or an `unsigned long`.
    Index(ExprId, ExprId),
    /// The place `map[key]`. Its use decides whether a missing key is made.
    Lookup(ExprId, ExprId),
    /// With an array type, a view of an array or a list. With the type `string`, a new string.
    Slice {
        array: ExprId,
        from: Option<ExprId>,
        to: Option<ExprId>,
    },
    /// A field by its position in the struct.
    Field(ExprId, u32),

    /// Between numbers, or from anything to `void`. From a string or a list to an array, which is a view.
    /// From a `char` array to a string, or from an array or a string to a list, which is a copy.
    Convert(ExprId),
    Unary(UnaryOp, ExprId),
    Arithmetic(Arithmetic, ExprId, ExprId),
    /// Joins two operands into a string. Each is a string, a `char` array or a `char`.
    Concat(ExprId, ExprId),
    /// Two numbers, strings, structs, lists or maps of one type.
    Compare(Comparison, ExprId, ExprId),
    Logical(Logical, ExprId, ExprId),
    Conditional {
        test: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Comma(ExprId, ExprId),
    /// `min` with `Less`, `max` with `Greater`: the right operand if it beats the left or the left is NaN.
    Extreme(Comparison, ExprId, ExprId),
    /// The first dimension of an array, or the length of a string, a list or a map.
    Length(ExprId),
    /// The bytes in an array with a run-time size.
    SizeOf(ExprId),
    /// A struct or array that is zero but for these parts.
    Aggregate(Box<[Part]>),
    List(Box<[ExprId]>),
    /// Keys, each with its value.
    Map(Box<[[ExprId; 2]]>),
    /// A function as an argument, with its parameter's type.
    Function(FunctionId),
    /// `NULL` as C's argument for a reference, an array, a string or a function.
    Null,

    Assign(ExprId, ExprId),
    Update(Update),
    /// `place += value` on a string. The value is as an operand of `Concat`.
    Append(ExprId, ExprId),
    Swap(ExprId, ExprId),
    Call(FunctionId, Box<[ExprId]>),
    /// A call of a function that was passed as an argument.
    CallParameter(ExprId, Box<[ExprId]>),
    Intrinsic(Intrinsic, Box<[ExprId]>),
    Print(Box<Print>),
    /// A test, and its text.
    Assert(ExprId, TextId),
    /// The position of this expression, for a built-in that may stop the program.
    Site,
    /// What `main` receives.
    ProgramArguments,

    /// Kaleidoscope's `var`.
    Let {
        local: LocalId,
        value: ExprId,
        body: ExprId,
    },
    /// Kaleidoscope's `for`: body, step, test, and only then the addition.
    Repeat {
        counter: LocalId,
        start: ExprId,
        body: ExprId,
        step: ExprId,
        test: ExprId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Not,
    Complement,
    Abs,
    /// Kaleidoscope's truth: neither zero nor NaN.
    IsOrderedNonZero,
}

/// An operation that the compiler provides. The comments give the operands, which are already converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// A list and a value.
    Push,
    /// A list.
    Pop,
    /// A list, a `long` and a value.
    Insert,
    /// A list and a `long`.
    RemoveAt,
    /// A list and a `long`.
    Resize,
    /// Any value. Gives the string that `printf(value)` prints, without the newline.
    Show,
    /// The same in the REPL's form, where a floating number reads back exactly.
    ShowExactly,
    /// A string. Prints all its bytes and a newline, and gives the count as an `int`.
    PrintLine,
    /// The same, to standard error.
    PrintErrorLine,
    /// A key. Gives a well-mixed `unsigned long`.
    Hash,
    /// A place. Moves its value out and leaves zero.
    Take,
    /// A list and a `long`. Makes room for that many elements.
    Reserve,
    /// A list or a map. Stops the program if it is in use.
    RequireUnused,
    /// A string, which is the message of a run-time error.
    Stop,
    /// A `char` array. Gives a string of exactly its bytes, zeros too.
    Bytes,
}

impl Intrinsic {
    pub fn writes_first_operand(self) -> bool {
        use Intrinsic::*;
        match self {
            Push | Pop | Insert | RemoveAt | Resize | Take | Reserve => true,
            Show | ShowExactly | PrintLine | PrintErrorLine | Hash | RequireUnused | Stop | Bytes => false,
        }
    }
}

/// `place op= value`, `++place` or `place++`.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    pub place: ExprId,
    pub op: Arithmetic,
    pub value: ExprId,
    /// The type that the operation works in.
    pub operation: Number,
    pub gives: Gives,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    OldValue,
    NewValue,
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub offset: u64,
    pub value: ExprId,
}

/// A call of the `printf` family, with a format that is known to suit its arguments.
#[derive(Debug)]
pub struct Print {
    pub sink: Sink,
    /// A string: a constant, or a choice of them.
    pub format: ExprId,
    pub arguments: Vec<PrintArgument>,
}

#[derive(Clone, Copy, Debug)]
pub enum Sink {
    Output,
    Error,
    Buffer {
        array: ExprId,
        size: ExprId,
    },
    /// `format(..)`, whose value is the string.
    String,
}

#[derive(Clone, Copy, Debug)]
pub enum PrintArgument {
    Value(ExprId),
    /// For a `%.*s`, whose precision is then held to the array's length.
    Characters {
        precision: ExprId,
        array: ExprId,
    },
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Evaluate(ExprId),
    /// Makes a variable with this value, or with zero. A reference is bound to the place, or to a temporary.
    Declare(LocalId, Option<ExprId>),
    /// Makes a local or global array, given each length that its type leaves open.
    Allocate {
        variable: ExprId,
        lengths: Box<[ExprId]>,
    },
    Block(Box<[StmtId]>),
    If {
        test: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    Loop(Box<Loop>),
    ForEach(Box<ForEach>),
    Switch(Box<Switch>),
    /// A label, with no value for `default`. It stands directly in a `Switch`.
    Case(Option<i64>),
    Break,
    Continue,
    Return(Option<ExprId>),
}

#[derive(Debug)]
pub struct Loop {
    /// False for `do`.
    pub tests_first: bool,
    pub test: Option<ExprId>,
    pub body: StmtId,
    pub step: Option<ExprId>,
    /// The variables that change only in `step`.
    pub counters: Vec<LocalId>,
    /// Every expression in the test, the body and the step.
    pub exprs: IdxRange<Expr>,
}

/// A loop over an array, a list, a string or a map. Its variables are references, bound to each item in turn.
/// `for (T x : a) body` is `for (const auto& hidden : a) { T x = hidden; body }`.
#[derive(Debug)]
pub struct ForEach {
    pub collection: ExprId,
    /// Only a map has one.
    pub key: Option<LocalId>,
    /// For a map, the value.
    pub element: LocalId,
    pub is_writable: bool,
    pub body: StmtId,
    /// Every expression in the body.
    pub exprs: IdxRange<Expr>,
}

#[derive(Debug)]
pub struct Switch {
    pub value: ExprId,
    pub body: Vec<StmtId>,
    /// The variables whose declarations a label jumps past.
    pub bypassed: Vec<LocalId>,
    /// Every expression in the body.
    pub exprs: IdxRange<Expr>,
}
