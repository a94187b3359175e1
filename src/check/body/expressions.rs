//! Expressions: the dispatch, names, literals and `sizeof`.

use super::types::primitive_type;
use super::{BodyChecker, Evaluation, Owner};
use crate::check::scopes::{LocalVariable, Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::Arithmetic;
use crate::source::{Span, Syntax};
use crate::stack::with_room;
use crate::syntax::ast::{self, BinaryOp, Name};
use crate::typed::*;

impl BodyChecker<'_> {
    /// An expression whose value is wanted.
    pub(super) fn check_value(&mut self, written: ast::ExprId) -> ExprId {
        let expr = self.check_expr(written);
        self.read(expr)
    }

    /// The value of something nested without brackets.
    pub(super) fn check_operand(&mut self, written: ast::ExprId) -> ExprId {
        self.check_nested(written, Self::check_value)
    }

    pub(super) fn check_nested(&mut self, written: ast::ExprId, check: fn(&mut Self, ast::ExprId) -> ExprId) -> ExprId {
        let span = self.ast[written].span;
        self.nested(span, |checker| check(checker, written)).unwrap_or_else(|| self.invalid(span))
    }

    /// An expression that may be a place.
    pub(super) fn check_expr(&mut self, written: ast::ExprId) -> ExprId {
        let ast::Expr { ref kind, span } = self.ast[written];
        match *kind {
            ast::ExprKind::Error => self.invalid(span),
            ast::ExprKind::Name(symbol) => self.check_name(Name { symbol, span }),
            ast::ExprKind::Integer(literal) => {
                self.constant(Constant::Integer(literal.value as i64), primitive_type(literal.ty()), span)
            }
            ast::ExprKind::Float(value) => {
                self.constant(Constant::Floating(value.into()), Type::Number(Number::Float), span)
            }
            ast::ExprKind::Double(value) => self.constant(Constant::Floating(value), Type::DOUBLE, span),
            ast::ExprKind::Bool(value) => self.constant(Constant::Integer(value.into()), Type::BOOL, span),
            ast::ExprKind::Character(byte) => {
                self.constant(Constant::wrapping(Number::Char, byte.into()), Type::CHAR, span)
            }
            ast::ExprKind::String(ref text) => self.string(text, span),
            _ => with_room(|| self.check_compound(kind, span)),
        }
    }

    fn check_compound(&mut self, kind: &ast::ExprKind, span: Span) -> ExprId {
        match *kind {
            ast::ExprKind::Parenthesized(inner) => self.check_expr(inner),
            ast::ExprKind::Unary(op, operand) => self.check_unary(op, operand, span),
            ast::ExprKind::Increment(op, fixity, place) => self.check_increment(op, fixity, place, span),
            ast::ExprKind::Binary(operator, left, right) => self.check_binary(operator, left, right),
            ast::ExprKind::Conditional { test, then, otherwise } => self.check_conditional(test, then, otherwise, span),
            ast::ExprKind::Call(callee, ref arguments) => self.check_call(callee, arguments, span),
            ast::ExprKind::Index(array, index) => self.check_element(array, index, span),
            ast::ExprKind::Field(value, field) => self.check_field_access(value, field, span),
            ast::ExprKind::Cast(ty, value) => self.check_cast(ty, value, span),
            ast::ExprKind::SizeOf(value) => self.check_sizeof_value(value, span),
            ast::ExprKind::SizeOfType(ty) => self.check_sizeof_type(ty, span),
            ast::ExprKind::ForIn { counter, test, step, body } => self.check_for_in(counter, test, step, body, span),
            ast::ExprKind::VarIn(ref variables, body) => self.check_var_in(variables, body, span),
            ast::ExprKind::Slice { .. } => {
                let error =
                    Diagnostic::new(Code::ArrayMisuse, span, "part of an array can only be passed as an argument");
                self.refuse(error.help("index the whole array, or pass the part to a function"))
            }
            _ => unreachable!("the grammar allows a list only as an initialiser, and `check_expr` takes the leaves"),
        }
    }

    pub(super) fn check_name(&mut self, name: Name) -> ExprId {
        let found = match self.cx.syntax() {
            Syntax::Toy => self.cx.lookup(name),
            Syntax::Kaleidoscope => self.kaleidoscope_variable(name),
        };
        let Some((resolution, declared)) = found else {
            self.refuse_unknown(name, "variable");
            return self.invalid(name.span);
        };
        let text = self.cx.text(name.symbol);
        let wrong_kind =
            |kind: &str| Diagnostic::new(Code::WrongKindOfName, name.span, format!("`{text}` is {kind}, not a value"));
        match resolution {
            Resolution::Local(local) if local.level == self.cx.level => {
                self.add(ExprKind::Local(local.id), local.ty, name.span)
            }
            // A copy will do for `enum { SIZE = sizeof x }`, and any other use is refused as not constant.
            Resolution::Local(LocalVariable { ty, is_reference, .. }) if self.owner == Owner::Constant => {
                self.cx.scopes.named_from_inside.insert(declared);
                let copy = self.add_variable(declared, ty, false);
                self.body[copy].is_reference = is_reference;
                self.add(ExprKind::Local(copy), ty, name.span)
            }
            Resolution::Local(_) => self.refuse_outer_variable(name, declared),
            Resolution::Global(global) if self.is_outer_static(global, name) => {
                self.refuse_outer_variable(name, declared)
            }
            Resolution::Global(global) => self.add(ExprKind::Global(global), self.cx.program[global].ty, name.span),
            Resolution::Enumerator(value, number) => {
                self.constant(Constant::Integer(value), Type::Number(number), name.span)
            }
            Resolution::Function(_) | Resolution::Builtin(_) => {
                self.refuse(wrong_kind("a function").help(format!("to call it, write `{text}(..)`")))
            }
            Resolution::Type(_) => self.refuse(wrong_kind("a type")),
            Resolution::Invalid | Resolution::Item(_) => self.invalid(name.span),
        }
    }

    /// A `static` local is kept with the globals, but is a variable of its function all the same.
    fn is_outer_static(&self, global: GlobalId, name: Name) -> bool {
        let (Owner::Function(function), Global { span, contents: Contents::Initial(_), .. }) =
            (self.owner, &self.cx.program[global])
        else {
            return false;
        };
        let is_from_block =
            self.cx.scopes.find((Namespace::Value, name.symbol)).is_some_and(|binding| binding.span == *span);
        is_from_block && span.start < self.cx.program[function].span.start
    }

    fn refuse_outer_variable(&mut self, name: Name, declared: Span) -> ExprId {
        self.cx.scopes.named_from_inside.insert(declared);
        let message =
            format!("an inner function cannot use `{}`, a variable of the code around it", self.cx.text(name.symbol));
        let error = Diagnostic::new(Code::OuterVariable, name.span, message).also(declared, "it is declared here");
        self.refuse(error.help("pass it as an argument, by reference if the function changes it"))
    }

    fn check_sizeof_value(&mut self, written: ast::ExprId, span: Span) -> ExprId {
        if let Some(ty) = self.as_type(self.ast.unparenthesized(written)) {
            return self.size_of(ty, span);
        }
        let first = self.body.exprs.len();
        let value = self.evaluated(Evaluation::Never, |checker| checker.check_nested(written, Self::check_expr));
        let operand = self.body.exprs_since(first);
        let size = self.size_of_operand(value, written, span);
        if self.body.constant(size).is_some() {
            self.discard(operand);
        }
        size
    }

    fn size_of_operand(&mut self, value: ExprId, written: ast::ExprId, span: Span) -> ExprId {
        match self.body[value] {
            Expr { kind: ExprKind::Local(local), ty: Type::Array(_), .. } if self.body[local].is_reference => {
                let error = Diagnostic::new(Code::ArrayMisuse, span, "`sizeof` does not take an array parameter");
                let help = "`len` gives the number of elements";
                self.refuse(error.label("in C this is the size of a pointer").help(help))
            }
            Expr { ty, .. } if self.cx.program.types.fixed_layout(ty).is_none() => {
                self.add(ExprKind::SizeOf(value), Type::SIZE, span)
            }
            Expr { ty, .. } if ty != Type::Error && self.is_int_in_c(written) => self.size_of(Type::INT, span),
            Expr { ty, .. } => match self.ast[self.ast.unparenthesized(written)].kind {
                // In C a literal is an array.
                ast::ExprKind::String(ref text) => {
                    self.constant(Constant::Integer(text.len() as i64 + 1), Type::SIZE, span)
                }
                _ => self.size_of(ty, span),
            },
        }
    }

    /// `Point` and `Point[3]` parse as expressions, but may be types.
    pub(super) fn as_type(&mut self, written: ast::ExprId) -> Option<Type> {
        let ast::Expr { ref kind, span } = self.ast[written];
        match *kind {
            ast::ExprKind::Name(symbol) => match self.cx.scopes.find((Namespace::Value, symbol)) {
                Some(_) => None,
                None => self
                    .cx
                    .lookup(Name { symbol, span })
                    .and_then(|found| if let Resolution::Type(ty) = found.0 { Some(ty) } else { None }),
            },
            ast::ExprKind::Index(element, length) => {
                let element = with_room(|| self.as_type(element))?;
                let length =
                    self.check_integer_constant(length, "this length").and_then(|length| u64::try_from(length).ok());
                Some(length.map_or(Type::Error, |length| self.cx.array_type(element, &[Some(length)], span)))
            }
            _ => None,
        }
    }

    /// Comparisons are `bool` here and characters `char`, which only `sizeof` could tell from C's `int`.
    fn is_int_in_c(&self, mut written: ast::ExprId) -> bool {
        loop {
            written = match self.ast[written].kind {
                ast::ExprKind::Parenthesized(last)
                | ast::ExprKind::Binary(ast::Operator { kind: BinaryOp::Comma, .. }, _, last) => last,
                ast::ExprKind::Binary(operator, ..) => {
                    return matches!(operator.kind, BinaryOp::Compare(_) | BinaryOp::Logical(_));
                }
                ast::ExprKind::Character(_) | ast::ExprKind::Unary(ast::UnaryOp::Not, _) => return true,
                _ => return false,
            }
        }
    }

    fn check_sizeof_type(&mut self, written: ast::VariableId, span: Span) -> ExprId {
        let (ty, lengths) = self.check_variable_type(&self.ast[written]);
        let ty = self.require_length(ty, &self.ast[written]);
        let types = &self.cx.program.types;
        let fixed = types.dimensions(ty).filter_map(|array| array.length).product::<u64>()
            * types.layout(types.innermost(ty)).size;
        let fixed = if ty == Type::Error {
            self.invalid(span)
        } else {
            self.constant(Constant::Integer(fixed as i64), Type::SIZE, span)
        };
        lengths.into_iter().fold(fixed, |size, length| self.arithmetic(Arithmetic::Multiply, size, length, span))
    }

    fn size_of(&mut self, ty: Type, span: Span) -> ExprId {
        match ty {
            Type::Error => self.invalid(span),
            Type::Void => self.refuse(Diagnostic::new(Code::BadOperand, span, "`void` has no size")),
            _ => self.constant(Constant::Integer(self.cx.program.types.layout(ty).size as i64), Type::SIZE, span),
        }
    }
}
