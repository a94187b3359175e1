//! Toy's tokens.

use logos::{Lexer, Logos};

use crate::syntax::vocabulary::Role;

/// A token is only its kind: its text is found again from its span.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\x0b\x0c]+")]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")] Name,
    /// Anything that starts like a number, so that `09` or `1x` is one bad literal and not two tokens.
    #[regex(r"\.?[0-9]([0-9A-Za-z_.]|[eEpP][+-])*")] Number,
    #[token("'", |lexer| quoted(lexer, b'\'', Token::Character))] Character,
    #[token("\"", |lexer| quoted(lexer, b'"', Token::String))] String,

    #[token("void")] Void,
    #[token("bool")] #[token("_Bool")] Bool,
    #[token("char")] Char,
    #[token("short")] Short,
    #[token("int")] Int,
    #[token("long")] Long,
    #[token("float")] Float,
    #[token("double")] Double,
    #[token("signed")] Signed,
    #[token("unsigned")] Unsigned,
    #[token("struct")] Struct,
    #[token("enum")] Enum,
    #[token("const")] Const,
    #[token("static")] Static,
    #[token("extern")] Extern,
    #[token("typedef")] Typedef,
    /// C's advice to the optimiser, which changes no meaning.
    #[token("inline")] #[token("register")] Hint,

    #[token("if")] If,
    #[token("else")] Else,
    #[token("while")] While,
    #[token("do")] Do,
    #[token("for")] For,
    #[token("switch")] Switch,
    #[token("case")] Case,
    #[token("default")] Default,
    #[token("break")] Break,
    #[token("continue")] Continue,
    #[token("return")] Return,
    #[token("sizeof")] SizeOf,
    #[token("true")] True,
    #[token("false")] False,
    #[token("import", keyword_before_string)] Import,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token("?")] Question,
    #[token(".")] Dot,
    #[token("...")] Ellipsis,

    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("<<")] ShiftLeft,
    #[token(">>")] ShiftRight,
    #[token("&")] Ampersand,
    #[token("|")] Bar,
    #[token("^")] Caret,
    #[token("~")] Tilde,
    #[token("!")] Bang,
    #[token("&&")] And,
    #[token("||")] Or,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessOrEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterOrEqual,
    #[token("++")] Increment,
    #[token("--")] Decrement,
    #[token("=")] Assign,
    #[token("+=")] PlusAssign,
    #[token("-=")] MinusAssign,
    #[token("*=")] StarAssign,
    #[token("/=")] SlashAssign,
    #[token("%=")] PercentAssign,
    #[token("<<=")] ShiftLeftAssign,
    #[token(">>=")] ShiftRightAssign,
    #[token("&=")] AmpersandAssign,
    #[token("|=")] BarAssign,
    #[token("^=")] CaretAssign,

    // C that Toy lacks. The grammar knows it, in order to say what to write instead.
    #[token("->")] Arrow,
    #[token("goto")] Goto,
    #[token("union")] Union,
    #[token("volatile")] Volatile,
    #[token("#", directive)] Directive,

    // The grammar never sees these two.
    #[token("\n")] Newline,
    #[token("//", line_comment)] #[token("/*", block_comment)] Comment,

    /// Ends a statement that has no `;`. Made by `line_breaks`.
    LineBreak,
    // The `<`, `>`, `&` and `*` of a type, where the grammar could not tell them from operators. Made by `markers`.
    OpenAngle,
    CloseAngle,
    Reference,
    Pointer,
    /// The `&` that starts an argument.
    Address,
    /// Stands between `(Name)` and what it casts.
    Cast,

    // Text that is no token. No rule accepts it, so the parser stops and `repair` says why.
    #[regex("[“”„‘’]", curly_quoted)] #[regex(r"\x1b\[[0-9;]*m")] Unknown,
    UnclosedQuote,
    UnclosedComment,
    /// A `//` comment that ends in `\`, which in C would swallow the next line.
    ContinuedComment,
    /// A bracket past the limit on nesting.
    TooDeep,

    // Sent first, to choose what the grammar's one public rule reads.
    StartProgram,
    StartStatement,
    StartExpression,
}

/// Makes the table of keywords, and a `match` that finds a token in it.
macro_rules! keywords {
    ($($role:ident: $($text:literal $token:ident),+;)*) => {
        impl Token {
            pub(crate) const KEYWORDS: &[(&str, Role)] = &[$($(($text, Role::$role),)+)*];

            /// `None` if it is not a keyword.
            pub(crate) fn role(self) -> Option<Role> {
                match self {
                    $($(Self::$token)|+ => Some(Role::$role),)*
                    _ => None,
                }
            }
        }
    };
}

// Line breaks, repair, completion and colours all go by this table. The order decides ties among suggestions.
keywords! {
    Jump: "return" Return;
    Control: "if" If;
    Clause: "else" Else;
    Control: "while" While, "for" For;
    Clause: "do" Do;
    Control: "switch" Switch;
    Clause: "case" Case, "default" Default;
    Jump: "break" Break, "continue" Continue;
    Operand: "sizeof" SizeOf, "true" True, "false" False;
    Type: "int" Int, "void" Void, "bool" Bool, "char" Char, "short" Short, "long" Long, "float" Float, "double" Double;
    Type: "signed" Signed, "unsigned" Unsigned;
    Declaration: "struct" Struct, "enum" Enum, "const" Const, "static" Static, "extern" Extern, "typedef" Typedef;
}

impl Token {
    pub(super) fn is_number_word(self) -> bool {
        use Token::*;
        matches!(self, Bool | Char | Short | Int | Long | Float | Double | Signed | Unsigned)
    }

    /// Whether it can start an operand but not follow one, so that a `(Name)` before it is a cast.
    pub(super) fn starts_cast_operand(self) -> bool {
        use Token::*;
        matches!(self, Name | Number | Character | String | True | False | SizeOf | Bang | Tilde)
    }

    /// Whether it can start a type, and so no expression.
    pub(super) fn is_type_keyword(self) -> bool {
        self.is_number_word() || matches!(self, Self::Void | Self::Struct | Self::Enum | Self::Const)
    }
}

/// `import` is a keyword only before a string, so that C programs can go on using the word.
fn keyword_before_string(lexer: &mut Lexer<Token>) -> Token {
    if lexer.remainder().trim_start_matches([' ', '\t']).starts_with('"') { Token::Import } else { Token::Name }
}

fn quoted(lexer: &mut Lexer<Token>, quote: u8, closed: Token) -> Token {
    let rest = lexer.remainder().as_bytes();
    let mut length = 0;
    let token = loop {
        match rest[length..] {
            [] | [b'\n', ..] | [b'\r', b'\n', ..] => break Token::UnclosedQuote,
            [b'\\', b'\r', b'\n', ..] => length += 3,
            [b'\\', _, ..] => length += 2,
            [byte, ..] => {
                length += 1;
                if byte == quote {
                    break closed;
                }
            }
        }
    };
    lexer.bump(length);
    token
}

/// Text between curly quotes is one mistake, and is not read as code.
fn curly_quoted(lexer: &mut Lexer<Token>) {
    const LONGEST: usize = 1000;
    let closers: &[char] =
        if lexer.slice().starts_with(['‘', '’']) { &['‘', '’', '\''] } else { &['“', '”', '"'] };
    let mut line = lexer.remainder().char_indices().take(LONGEST).take_while(|(_, letter)| *letter != '\n');
    while let Some((at, letter)) = line.next() {
        if letter == '\\' {
            line.next();
        } else if closers.contains(&letter) {
            return lexer.bump(at + letter.len_utf8());
        }
    }
}

/// As in C, a directive goes on past a `\` at the end of a line, and to the end of a comment that starts in it.
fn directive(lexer: &mut Lexer<Token>) -> Token {
    let rest = lexer.remainder();
    if rest.starts_with('!') && lexer.span().start == 0 {
        lexer.bump(rest.lines().next().map_or(0, str::len));
        return Token::Comment;
    }
    let (mut length, mut is_in_string, mut is_in_comment) = (0, false, false);
    loop {
        length += match rest.as_bytes()[length..] {
            [] | [b'\n', ..] | [b'\r', b'\n', ..] => break,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', b'\n', ..] => 2,
            [b'\\', _, ..] if is_in_string => 2,
            [b'/', b'*', ..] if !is_in_string && !is_in_comment => {
                rest[length + 2..].find("*/").map_or(rest.len() - length, |inside| inside + "/**/".len())
            }
            ref bytes => {
                is_in_comment |= bytes.starts_with(b"//") && !is_in_string;
                is_in_string ^= bytes[0] == b'"' && !is_in_comment;
                1
            }
        };
    }
    lexer.bump(length);
    Token::Directive
}

fn line_comment(lexer: &mut Lexer<Token>) -> Token {
    let line = lexer.remainder().lines().next().unwrap_or_default();
    lexer.bump(line.len());
    let is_continued = line.trim_end().ends_with('\\');
    // Swallowing a blank line or another comment would change nothing.
    let is_code = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with("//");
    if is_continued && lexer.remainder().lines().nth(1).is_some_and(is_code) {
        Token::ContinuedComment
    } else {
        Token::Comment
    }
}

fn block_comment(lexer: &mut Lexer<Token>) -> Token {
    let (length, token) = match lexer.remainder().find("*/") {
        Some(end) => (end + "*/".len(), Token::Comment),
        None => (lexer.remainder().len(), Token::UnclosedComment),
    };
    lexer.bump(length);
    token
}
