//! The small part of Toy that random programs are written in, as data.

use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Long,
    String,
    /// The one struct, whose fields are [`FIELDS`].
    Node,
    List(&'static Type),
    Map(&'static Type, &'static Type),
    /// Only a parameter has this type, and its argument is a list.
    Array(&'static Type),
}

pub const LONGS: Type = Type::List(&Type::Long);
pub const STRINGS: Type = Type::List(&Type::String);
pub const NODES: Type = Type::List(&Type::Node);
pub const INDEX: Type = Type::Map(&Type::String, &LONGS);

pub const FIELDS: [(&str, Type); 5] =
    [("id", Type::Long), ("name", Type::String), ("numbers", LONGS), ("kids", NODES), ("index", INDEX)];

/// Variables, functions and statements are numbered together, through the whole program.
pub type Name = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    ReadOnly,
    Writable,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub passing: Passing,
}

#[derive(Clone)]
pub struct Place {
    pub root: Name,
    pub steps: Vec<Step<Expr>>,
}

/// An index or key is an expression in a program, and a value in the model.
#[derive(Clone, PartialEq)]
pub enum Step<T> {
    Field(usize),
    Index(T),
    Key(T),
}

#[derive(Clone)]
pub enum Expr {
    Long(i64),
    String(&'static str),
    Read(Place),
    Braces(Type, Vec<Expr>),
    /// Of a string or a list.
    Slice(Place, usize, usize),
    Binary(Operator, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    Call(Callee, Vec<Argument>),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Equal,
    Less,
    And,
    Comma,
}

#[derive(Clone, Copy)]
pub enum Callee {
    /// A function, or a parameter that stands for one.
    Named(Name),
    BuiltIn(BuiltIn),
}

#[derive(Clone, Copy)]
pub enum BuiltIn {
    Len,
    Push,
    Pop,
    Insert,
    RemoveAt,
    /// With the type of the elements.
    Resize(Type),
    Filled,
    Swap,
    Sort,
    Reverse,
    Has,
    Get,
    Erase,
    Keys,
    Values,
    Format,
    Split,
    Join,
    Replace,
}

#[derive(Clone)]
pub enum Argument {
    Value(Expr),
    ReadOnly(Place),
    Writable(Place),
    Function(Name),
}

#[derive(Clone, Copy)]
pub enum Parameter {
    Variable(Variable),
    /// `long name(long)`
    Function(Name),
}

pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// It ends with a `return`.
    pub body: Vec<Statement>,
}

/// A statement is written on a line of its own that ends in `// NUMBER`, by which its faults are found.
pub struct Statement {
    pub number: usize,
    pub kind: StatementKind,
}

pub enum StatementKind {
    Declare(Variable, Argument),
    Define(Rc<Function>),
    Assign(Place, Expr),
    AddAssign(Place, Expr),
    Evaluate(Expr),
    Print(Expr),
    If(Expr, Vec<Statement>),
    Repeat(usize, Vec<Statement>),
    ForEach { key: Option<Variable>, element: Variable, collection: Argument, body: Vec<Statement> },
    Break,
    Continue,
    Return(Expr),
}
