//! Kaleidoscope's tokens.

use logos::Logos;

/// Whether an operator has its built-in meaning or the program's, at the place where it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperatorOrigin {
    Builtin,
    Defined,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0b\x0c]+")]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")] Name,
    /// Takes any number of points, so that `1.2.3` is one bad literal and not two good ones.
    #[regex(r"[0-9.]+([eE][+-]?[0-9]+)?")] Number,

    #[token("def")] Def,
    #[token("extern")] Extern,
    #[token("if")] If,
    #[token("then")] Then,
    #[token("else")] Else,
    #[token("for")] For,
    #[token("in")] In,
    #[token("var")] Var,
    #[token("binary")] Binary,
    #[token("unary")] Unary,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    /// The grammar sees this only where an operator is declared.
    #[regex(r#"[!"$%&'*+\-/:<=>?@\[\\\]^`{|}~]"#)] Operator,
    /// The grammar never sees this.
    #[regex(r"#[^\r\n]*", allow_greedy = true)] Comment,

    // What `operators` makes of a token from its surroundings.
    /// A binary operator, with its level.
    Infix((OperatorOrigin, u8)),
    Prefix(OperatorOrigin),
    /// The `=` after a name that `for` or `var` introduces.
    Initialize,
    /// A `(` after a name, which continues that item and never starts the next.
    OpenCall,

    /// Text that is no token, such as a terminal's colour code. No rule accepts it.
    #[regex(r"\x1b\[[0-9;]*m")] Unknown,
    /// A parenthesis past the limit on nesting.
    TooDeep,

    // Sent first, to choose what the grammar's one public rule reads.
    StartProgram,
    StartStatement,
    StartExpression,
}
