//! The constant or the function that does what a `#define` does.

use logos::Logos;

use super::{Token, literal};
use crate::diagnostic::Diagnostics;
use crate::operator::Arithmetic;
use crate::source::{Sources, Syntax};
use crate::syntax::ast::*;
use crate::syntax::vocabulary::is_in_name;
use crate::syntax::{Builder, Start};

/// The types that arithmetic can give. That of an operation is the later of its operands'.
const RANKS: [(Primitive, &str); 6] = [
    (Primitive::Int, "int"),
    (Primitive::UnsignedInt, "unsigned"),
    (Primitive::Long, "long"),
    (Primitive::UnsignedLong, "unsigned long"),
    (Primitive::Float, "float"),
    (Primitive::Double, "double"),
];

/// The parts of `#define NAME(parameters) body`.
pub struct Macro<'a> {
    pub name: &'a str,
    /// `None` if it is not like a function.
    parameters: Option<Vec<&'a str>>,
    pub body: &'a str,
    comments: &'a str,
}

impl<'a> Macro<'a> {
    /// `None` if it has no body.
    pub fn defined_by(definition: &'a str) -> Option<Self> {
        let (name, mut rest) = definition.split_at(definition.find(is_outside_name)?);
        if !Token::lexer(name).eq([Ok(Token::Name)]) {
            return None;
        }
        let mut parameters = None;
        if let Some(inner) = rest.strip_prefix('(') {
            let (list, after) = inner.split_once(')')?;
            (parameters, rest) = (Some(list.split(',').map(str::trim).filter(|it| !it.is_empty()).collect()), after);
        }
        let is_code = |token: &Result<Token, ()>| !matches!(token, Ok(Token::Comment | Token::Newline));
        let mut code = Token::lexer(rest).spanned().filter(|(token, at)| is_code(token) && &rest[at.clone()] != "\\");
        let (_, first) = code.next()?;
        let end = code.last().map_or(first.end, |(_, last)| last.end);
        // A comment before a constant's value would be lost.
        let is_clear = parameters.is_some() || rest[..first.start].trim().is_empty();
        is_clear.then(|| Self { name, parameters, body: &rest[first.start..end], comments: &rest[end..] })
    }

    /// The declaration to write instead. `known` has the program's constants so far.
    pub fn replacement(&self, known: &Ast) -> Option<String> {
        let Self { name, body, comments, .. } = self;
        let Some(parameters) = &self.parameters else {
            return Some(format!("const {} {name} = {body};{comments}", self.constant_type(known)?));
        };
        let body = body.lines().map(|line| line.trim_end_matches('\\').trim()).collect::<Vec<_>>().join(" ");
        let (ast, value) = parse(&body)?;
        let changes = |expr: &Expr| match expr.kind {
            ExprKind::Binary(operator, ..) => matches!(operator.kind, BinaryOp::Assign | BinaryOp::Update(_)),
            ref kind => matches!(kind, ExprKind::Increment(..) | ExprKind::SizeOf(_)),
        };
        if parameters.is_empty()
            || parameters.iter().any(|it| it.contains(is_outside_name))
            || ast.exprs.values().any(changes)
        {
            return None;
        }
        let result = match ast[ast.unparenthesized(value)].kind {
            ExprKind::Binary(Operator { kind: BinaryOp::Compare(_) | BinaryOp::Logical(_), .. }, ..) => "bool",
            ExprKind::Unary(UnaryOp::Not, _) => "bool",
            ExprKind::Call(..) => return None,
            _ => "T",
        };
        let parameters: Vec<_> = parameters.iter().map(|parameter| format!("T {parameter}")).collect();
        Some(format!("{result} {name}<T>({}) {{ return {body}; }}{comments}", parameters.join(", ")))
    }

    pub fn is_like_function(&self) -> bool {
        self.parameters.is_some()
    }

    /// The type of a body that is one literal, with any sign or parentheses.
    pub fn literal_type(&self) -> Option<&'static str> {
        use Token::{CloseParen, Minus, Number, OpenParen, Plus};
        let tokens: Vec<_> = Token::lexer(self.body).spanned().collect();
        let mut inner = &tokens[..];
        while let [(Ok(OpenParen), _), rest @ .., (Ok(CloseParen), _)] = inner {
            inner = rest;
        }
        let ([(_, literal)] | [(Ok(Plus | Minus), _), (Ok(Number), literal)]) = inner else { return None };
        literal::type_of(&self.body[literal.clone()])
    }

    /// The type of a body that is a literal, or arithmetic in parentheses. Where that is not plain, it is `auto`.
    pub fn constant_type(&self, known: &Ast) -> Option<&'static str> {
        if let Some(ty) = self.literal_type() {
            return Some(ty);
        }
        let (ast, _) =
            parse(self.body).filter(|(ast, value)| matches!(ast[*value].kind, ExprKind::Parenthesized(_)))?;
        let (mut operands, mut is_plain) = (Vec::new(), true);
        for expr in ast.exprs.values() {
            match expr.kind {
                ExprKind::Integer(literal) => operands.push(Some(literal.ty())),
                ExprKind::Float(_) => operands.push(Some(Primitive::Float)),
                ExprKind::Double(_) => operands.push(Some(Primitive::Double)),
                ExprKind::Character(_) | ExprKind::Bool(_) => operands.push(Some(Primitive::Int)),
                ExprKind::Name(name) => operands.push(type_of_name(known, ast.text(name))),
                ExprKind::Cast(ty, _) | ExprKind::SizeOfType(ty)
                    if matches!(ast[ty].specifiers.ty, TypeName::Primitive(_)) =>
                {
                    operands.push(None)
                }
                ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Conditional { .. } => is_plain = false,
                ExprKind::Parenthesized(_) | ExprKind::Unary(..) => {}
                ExprKind::Binary(operator, ..) => match operator.kind {
                    BinaryOp::Arithmetic(Arithmetic::ShiftLeft | Arithmetic::ShiftRight) => is_plain = false,
                    BinaryOp::Compare(_) | BinaryOp::Logical(_) => is_plain = false,
                    BinaryOp::Arithmetic(_) => {}
                    _ => return None,
                },
                _ => return None,
            }
        }
        let ranks: Option<Vec<_>> =
            operands.iter().map(|&ty| RANKS.iter().position(|rank| Some(rank.0) == ty)).collect();
        let highest = ranks.and_then(|ranks| ranks.into_iter().max());
        Some(highest.filter(|&rank| is_plain || rank == 0).map_or("auto", |rank| RANKS[rank].1))
    }

    /// The names in its body.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let body = self.body;
        Token::lexer(body).spanned().filter(|(token, _)| *token == Ok(Token::Name)).map(move |(_, at)| &body[at])
    }
}

pub fn is_outside_name(letter: char) -> bool {
    !is_in_name(letter)
}

/// The tree of a text that is one expression.
fn parse(text: &str) -> Option<(Ast, ExprId)> {
    let (mut sources, mut ast, mut diagnostics) = (Sources::default(), Ast::default(), Diagnostics::default());
    let id = sources.add(Default::default(), text.into(), Syntax::Toy);
    let mut builder = Builder { ast: &mut ast, file: &sources[id], diagnostics: &mut diagnostics };
    let statements = super::parse(&mut builder, Start::Expression, super::raw_tokens(&sources[id])).ok()?;
    let StmtKind::Expr(value, _) = ast[statements[0]].kind else { return None };
    (diagnostics.error_count() == 0).then_some((ast, value))
}

/// The type of the latest variable of a name, or else of an enumerator.
fn type_of_name(ast: &Ast, name: &str) -> Option<Primitive> {
    let symbol = ast.symbols.get(name)?;
    match ast.variables.values().rfind(|variable| variable.name.is_some_and(|it| it.symbol == symbol)) {
        Some(variable) => {
            if let TypeName::Primitive(ty) = variable.specifiers.ty {
                Some(ty)
            } else {
                None
            }
        }
        None => ast
            .enums
            .values()
            .flat_map(|it| &it.enumerators)
            .any(|it| it.name.symbol == symbol)
            .then_some(Primitive::Int),
    }
}
