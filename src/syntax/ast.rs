//! The one syntax tree that both grammars build. It records what was written, not what it means.

use std::borrow::Cow;

use la_arena::{Arena, Idx};
use rustc_hash::FxHashSet;
use string_interner::{DefaultStringInterner, DefaultSymbol};

use crate::operator::{Arithmetic, Comparison, Logical};
use crate::source::Span;

pub type ExprId = Idx<Expr>;
pub type StmtId = Idx<Stmt>;
pub type FunctionId = Idx<Function>;
pub type VariableId = Idx<Variable>;
pub type StructId = Idx<Struct>;
pub type EnumId = Idx<Enum>;
pub type InstanceId = Idx<Instance>;
pub type PointerId = Idx<Pointer>;
pub type FunctionTypeId = Idx<FunctionType>;

/// An interned spelling.
pub type Symbol = DefaultSymbol;

/// The nodes of every file of a program. Nodes refer to each other by index, so that a tree of any
/// depth is cheap to build and to drop.
#[derive(Clone, Default)]
pub struct Ast {
    pub exprs: Arena<Expr>,
    pub stmts: Arena<Stmt>,
    pub functions: Arena<Function>,
    pub variables: Arena<Variable>,
    pub structs: Arena<Struct>,
    pub enums: Arena<Enum>,
    pub instances: Arena<Instance>,
    pub pointers: Arena<Pointer>,
    pub function_types: Arena<FunctionType>,
    pub symbols: DefaultStringInterner,
    /// Names in text that did not parse. That text may have declared them.
    pub damaged_names: FxHashSet<Symbol>,
    /// Where the parser had to guess what was meant.
    pub guesses: Vec<Span>,
    /// How many declarations lack their name.
    pub lost_names: usize,
}

crate::arena::index_by_id!(Ast {
    exprs: Expr,
    stmts: Stmt,
    functions: Function,
    variables: Variable,
    structs: Struct,
    enums: Enum,
    instances: Instance,
    pointers: Pointer,
    function_types: FunctionType
});

impl Ast {
    pub fn text(&self, symbol: Symbol) -> &str {
        self.symbols.resolve(symbol).expect("the symbol is from this tree")
    }

    /// Whether the parser had to guess at some of this text.
    pub fn is_guessed(&self, span: Span) -> bool {
        self.guesses.iter().any(|guess| guess.start < span.end && span.start < guess.end)
    }

    /// Forgets the syntax errors so far, which must not excuse anything in the next entry of a REPL.
    pub fn forget_damage(&mut self) {
        (self.damaged_names, self.guesses, self.lost_names) = Default::default();
    }

    /// How many nodes of each kind there are.
    pub(super) fn size(&self) -> [usize; 9] {
        let Self { exprs, stmts, functions, variables, structs, enums, instances, pointers, function_types, .. } = self;
        [
            exprs.len(),
            stmts.len(),
            functions.len(),
            variables.len(),
            structs.len(),
            enums.len(),
            instances.len(),
            pointers.len(),
            function_types.len(),
        ]
    }

    /// Drops the nodes made since the tree had that size.
    pub(super) fn shrink_to(&mut self, size: [usize; 9]) {
        fn truncate<T>(arena: &mut Arena<T>, length: usize) {
            *arena = std::mem::take(arena).into_iter().take(length).map(|(_, node)| node).collect();
        }
        let [exprs, stmts, functions, variables, structs, enums, instances, pointers, function_types] = size;
        truncate(&mut self.exprs, exprs);
        truncate(&mut self.stmts, stmts);
        truncate(&mut self.functions, functions);
        truncate(&mut self.variables, variables);
        truncate(&mut self.structs, structs);
        truncate(&mut self.enums, enums);
        truncate(&mut self.instances, instances);
        truncate(&mut self.pointers, pointers);
        truncate(&mut self.function_types, function_types);
    }

    /// Whether an expression is a call, an assignment, `++` or `--`, which is written for what it does.
    pub fn is_action(&self, expr: ExprId) -> bool {
        match self[self.unparenthesized(expr)].kind {
            ExprKind::Binary(operator, ..) => matches!(operator.kind, BinaryOp::Assign | BinaryOp::Update(_)),
            ref kind => matches!(kind, ExprKind::Call(..) | ExprKind::Increment(..)),
        }
    }

    /// Makes room for the nodes that dense code of this length would have.
    pub(super) fn reserve_for(&mut self, text: &str) {
        crate::arena::reserve(&mut self.exprs, text.len() / 4);
        crate::arena::reserve(&mut self.stmts, text.len() / 20);
        crate::arena::reserve(&mut self.variables, text.len() / 80);
    }

    /// From a function's header to the end of its body, if it has one.
    pub fn function_span(&self, function: &Function) -> Span {
        function.header.to(function.body.map_or(function.header, |body| self[body].span))
    }

    /// From an enumerator's name to the end of its value.
    pub fn enumerator_span(&self, enumerator: &Enumerator) -> Span {
        enumerator.name.span.to(enumerator.value.map_or(enumerator.name.span, |value| self[value].span))
    }

    /// The `x` of an argument `&x`. Anything else stays as it is.
    pub fn without_address(&self, argument: ExprId) -> ExprId {
        if let ExprKind::AddressOf(place) = self[argument].kind { place } else { argument }
    }

    /// The expression inside any parentheses.
    pub fn unparenthesized(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Parenthesized(inner) = self[expr].kind {
            expr = inner;
        }
        expr
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Stands in for something whose error is already reported.
    Error,
    Integer(IntegerLiteral),
    Float(f32),
    Double(f64),
    Bool(bool),
    Character(u8),
    String(Box<[u8]>),
    Name(Symbol),
    Parenthesized(ExprId),
    Unary(UnaryOp, ExprId),
    /// `++` or `--`, as an addition or a subtraction.
    Increment(Arithmetic, Fixity, ExprId),
    Binary(Operator, ExprId, ExprId),
    /// `test ? then : otherwise`, or Kaleidoscope's `if test then .. else ..`.
    Conditional {
        test: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Call(ExprId, Box<[ExprId]>),
    Index(ExprId, ExprId),
    /// `array[from:to]`, which can stand wherever a value can.
    Slice {
        array: ExprId,
        from: Option<ExprId>,
        to: Option<ExprId>,
    },
    Field(ExprId, Name),
    /// `&place`, which is only ever a whole argument of a call.
    AddressOf(ExprId),
    /// The type is a variable without a name. What needs the names to be read as a cast is not one here:
    /// `(Name)(x)` is a call and `(Name)-x` a difference, of a name in parentheses.
    Cast(VariableId, ExprId),
    SizeOfType(VariableId),
    SizeOf(ExprId),
    /// Braces, as an initialiser, a default, an argument or an index, or after `=` or `return`.
    List(Box<[ListItem]>),
    /// Kaleidoscope's `for counter = start, test, step in body`.
    ForIn {
        counter: VariableId,
        test: ExprId,
        step: Option<ExprId>,
        body: ExprId,
    },
    /// Kaleidoscope's `var a = 1, b in body`.
    VarIn(Box<[VariableId]>, ExprId),
}

/// The spelling matters because it decides the literal's type.
#[derive(Clone, Copy, Debug)]
pub struct IntegerLiteral {
    pub value: u64,
    pub is_decimal: bool,
    pub is_unsigned: bool,
    pub is_long: bool,
}

impl IntegerLiteral {
    /// The first type that holds it. A decimal one stays signed if it can.
    pub fn ty(self) -> Primitive {
        let Self { value, is_decimal, is_unsigned, is_long } = self;
        if !is_long && !is_unsigned && i32::try_from(value).is_ok() {
            Primitive::Int
        } else if !is_long && (is_unsigned || !is_decimal) && u32::try_from(value).is_ok() {
            Primitive::UnsignedInt
        } else if !is_unsigned && i64::try_from(value).is_ok() {
            Primitive::Long
        } else {
            Primitive::UnsignedLong
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
    /// A Kaleidoscope operator, by the name of its function, such as `unary!`.
    Defined(Symbol),
}

impl UnaryOp {
    pub fn text(self, ast: &Ast) -> &str {
        match self {
            Self::Plus => "+",
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
            Self::Defined(function) => ast.text(function).trim_start_matches("unary"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixity {
    Prefix,
    Postfix,
}

/// A binary operator where it was written.
#[derive(Clone, Copy, Debug)]
pub struct Operator {
    pub kind: BinaryOp,
    /// How tightly it binds there. A Kaleidoscope program can change that as it goes.
    pub level: u8,
    /// The offset of its first character.
    pub start: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Arithmetic(Arithmetic),
    Compare(Comparison),
    Logical(Logical),
    Assign,
    /// `+=` and its like.
    Update(Arithmetic),
    Comma,
    /// Kaleidoscope's `<` or `>`, which gives 1.0 or 0.0, and 1.0 for NaN.
    Unordered(Comparison),
    /// A Kaleidoscope operator, by the name of its function, such as `binary|`.
    Defined(Symbol),
}

impl BinaryOp {
    pub fn text(self, ast: &Ast) -> Cow<'_, str> {
        Cow::Borrowed(match self {
            Self::Arithmetic(op) => op.text(),
            Self::Compare(op) | Self::Unordered(op) => op.text(),
            Self::Logical(op) => op.text(),
            Self::Assign => "=",
            Self::Update(op) => return format!("{}=", op.text()).into(),
            Self::Comma => ",",
            Self::Defined(function) => ast.text(function).trim_start_matches("binary"),
        })
    }
}

impl Operator {
    pub fn span(self, ast: &Ast) -> Span {
        let length = if let BinaryOp::Update(op) = self.kind { op.text().len() + 1 } else { self.kind.text(ast).len() };
        Span::new(self.start, self.start + length as u32)
    }
}

/// `.outer.inner = value`, or just `value`.
#[derive(Clone, Debug)]
pub struct ListItem {
    pub designators: Box<[Name]>,
    pub value: ExprId,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Stands in for something whose error is already reported.
    Error,
    Empty,
    Expr(ExprId, Terminator),
    Declaration(Box<Declaration>),
    /// A function with a body.
    Function(FunctionId),
    Import(Box<str>),
    Block(Box<[StmtId]>),
    If {
        test: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    While {
        test: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        test: ExprId,
    },
    For {
        start: Option<StmtId>,
        test: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    /// `for (T first : collection)`, or `for (K first, V second : map)`. Each variable has a name
    /// and specifiers of its own, may be a reference, and has no dimensions or initialiser.
    ForEach {
        first: VariableId,
        second: Option<VariableId>,
        collection: ExprId,
        body: StmtId,
    },
    Switch {
        value: ExprId,
        body: StmtId,
    },
    Case(ExprId),
    Default,
    Break,
    Continue,
    Return(Option<ExprId>),
}

impl StmtKind {
    /// The one statement that this runs, for a loop and the like. An `if` has branches instead.
    pub fn body(&self) -> Option<StmtId> {
        match *self {
            Self::While { body, .. } | Self::DoWhile { body, .. } | Self::Switch { body, .. } => Some(body),
            Self::For { body, .. } | Self::ForEach { body, .. } => Some(body),
            Self::If { .. } | Self::Block(_) | Self::Function(_) | Self::Declaration(_) | Self::Import(_) => None,
            Self::Error | Self::Empty | Self::Expr(..) | Self::Case(_) | Self::Default => None,
            Self::Break | Self::Continue | Self::Return(_) => None,
        }
    }
}

/// What ended a statement. Only one without a `;` can be a function's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminator {
    Semicolon,
    LineBreak,
}

/// `int a = 1, b[3], f(int)`, or `struct Point { .. }` with no declarators.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// What the declarators share. Each has its own copy, which differs for a pointer or a function type.
    pub specifiers: Specifiers,
    pub declarators: Box<[Declarator]>,
    pub terminator: Terminator,
}

impl Declaration {
    pub fn is_typedef(&self) -> bool {
        self.specifiers.storage == Some(Storage::Typedef)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declarator {
    Variable(VariableId),
    /// A function with no body.
    Prototype(FunctionId),
}

/// What stands before the names in a declaration: `static const unsigned int`.
#[derive(Clone, Copy, Debug)]
pub struct Specifiers {
    pub ty: TypeName,
    pub is_const: bool,
    pub storage: Option<Storage>,
    pub hint: Option<Hint>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Static,
    Extern,
    /// Each declarator is a variable with no initialiser or `&`, whose name is an alias for its type.
    Typedef,
}

/// C's advice to the optimiser, which changes no meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    Inline,
    Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeName {
    /// Stands in for something whose error is already reported.
    Error,
    Primitive(Primitive),
    /// `Point`, `struct Point` or `enum Colour`. `auto` is a name too, as a program may declare it.
    Named(Option<TagKind>, Name),
    Instance(InstanceId),
    Pointer(PointerId),
    Function(FunctionTypeId),
    Struct(StructId),
    Enum(EnumId),
}

/// A generic type with its arguments: `list<int>`, `Pair<A, B>` or `struct Pair<A, B>`.
#[derive(Clone, Debug)]
pub struct Instance {
    pub name: Name,
    /// At least one. None of them defines a struct or an enum, or has a storage class.
    pub arguments: Box<[Specifiers]>,
    /// From the name to the `>`.
    pub span: Span,
}

/// `T *`, where that may be a handle: the parser refuses a pointer to a number or to a pointer.
/// The `is_const` of the specifiers that hold it is that of `T *const`.
#[derive(Clone, Debug)]
pub struct Pointer {
    pub pointee: Specifiers,
    pub star: Span,
}

/// The type of the parameter or alias `double f(double)`, or `double (*f)(double)`.
#[derive(Clone, Debug)]
pub struct FunctionType {
    pub result: Specifiers,
    /// Their names are optional, and declare nothing.
    pub parameters: Box<[VariableId]>,
    pub is_variadic: bool,
    /// From the start of the parameter or the declarator to the `)` after the parameters.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Enum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Void,
    Bool,
    Char,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    Float,
    Double,
}

/// A variable, parameter or field; with no name, also the type in a cast.
#[derive(Clone, Debug)]
pub struct Variable {
    pub specifiers: Specifiers,
    pub name: Option<Name>,
    /// It has a `&`. The parser allows that on any variable or field, with or without an initialiser.
    pub is_reference: bool,
    /// `None` for an open dimension, `[]`.
    pub dimensions: Box<[Option<ExprId>]>,
    /// For a parameter, its default.
    pub initializer: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub specifiers: Specifiers,
    pub name: Name,
    /// The `T` of `largest<T>(..)`. Only a generic function has any.
    pub type_parameters: Box<[Name]>,
    pub parameters: Box<[VariableId]>,
    pub is_variadic: bool,
    pub body: Option<StmtId>,
    /// From the specifiers to the `)` after the parameters.
    pub header: Span,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: Option<Name>,
    /// The `A` and `B` of `struct Pair<A, B>`. Only a generic struct has any, and it has a name.
    pub type_parameters: Box<[Name]>,
    /// Declarations, or empty statements.
    pub fields: Box<[StmtId]>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Option<Name>,
    pub enumerators: Box<[Enumerator]>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Enumerator {
    pub name: Name,
    pub value: Option<ExprId>,
}
