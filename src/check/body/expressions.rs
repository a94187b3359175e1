//! Expressions: the dispatch, names, literals and `sizeof`.

use super::places::slice_as_value;
use super::types::primitive_type;
use super::{BodyChecker, Evaluation};
use crate::check::scopes::{Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::Arithmetic;
use crate::source::{Span, Syntax};
use crate::stack::with_room;
use crate::syntax::ast::{self, BinaryOp, Name};
use crate::syntax::toy::pointers;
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

    /// Checks an expression early, to learn its type. The next check of it gives the same.
    pub(super) fn peek(&mut self, written: ast::ExprId) -> Type {
        let written = self.ast.without_address(written);
        let expr = self.check_expr(written);
        self.peeked.push((written, expr));
        self.type_of(expr)
    }

    fn take_peeked(&mut self, written: ast::ExprId) -> Option<ExprId> {
        let position = self.peeked.iter().position(|&(it, _)| it == written)?;
        Some(self.peeked.remove(position).1)
    }

    /// An expression where some type is expected, which gives braces their meaning. It is not yet converted.
    pub(super) fn check_expected(&mut self, written: ast::ExprId, expected: Type) -> ExprId {
        if let Some(peeked) = self.take_peeked(written) {
            return peeked;
        }
        let ast::Expr { ref kind, span } = self.ast[written];
        match (kind, expected) {
            (ast::ExprKind::List(_), Type::Struct(_) | Type::List(_) | Type::Error) => {
                self.check_initializer(written, expected)
            }
            (ast::ExprKind::List(_), _) => self.refuse_braces(written, Some(expected)),
            (&ast::ExprKind::Parenthesized(inner), _) => with_room(|| self.check_expected(inner, expected)),
            (&ast::ExprKind::Call(callee, ref arguments), Type::List(_)) => {
                with_room(|| self.check_call(callee, arguments, Some(expected), span))
            }
            (&ast::ExprKind::Conditional { test, then, otherwise }, Type::List(_)) => {
                with_room(|| self.check_conditional(test, [then, otherwise], Some(expected), span))
            }
            (&ast::ExprKind::AddressOf(place), Type::Error) => self.check_expected(place, expected),
            (_, Type::Error) if self.names_function(written) => self.invalid(span),
            _ => self.check_expr(written),
        }
    }

    /// The same, for its value.
    pub(super) fn check_expected_value(&mut self, written: ast::ExprId, expected: Type) -> ExprId {
        let expr = self.check_expected(written, expected);
        self.read(expr)
    }

    /// A value that is converted as by assignment.
    pub(super) fn check_as(&mut self, written: ast::ExprId, ty: Type) -> ExprId {
        let value = self.check_expected_value(written, ty);
        self.coerce(value, ty, self.ast[written].span)
    }

    fn refuse_braces(&mut self, written: ast::ExprId, expected: Option<Type>) -> ExprId {
        self.check_initializer(written, Type::Error);
        let message = match expected {
            Some(ty) => format!("expected `{}`, found braces", self.cx.type_name(ty)),
            None => "nothing here tells the type of these braces".into(),
        };
        let error = Diagnostic::new(Code::BadInitializer, self.ast[written].span, message);
        self.refuse(
            error.help("here braces make only a struct, a list or a map of a known type: declare a variable first"),
        )
    }

    /// An expression that may be a place.
    pub(super) fn check_expr(&mut self, written: ast::ExprId) -> ExprId {
        if let Some(peeked) = self.take_peeked(written) {
            return peeked;
        }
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
            ast::ExprKind::List(_) => self.refuse_braces(written, None),
            _ => with_room(|| self.check_cast_read_as_call(written).unwrap_or_else(|| self.check_compound(kind, span))),
        }
    }

    fn check_compound(&mut self, kind: &ast::ExprKind, span: Span) -> ExprId {
        match *kind {
            ast::ExprKind::Parenthesized(inner) => {
                let misread = self
                    .as_type(inner)
                    .and_then(|_| pointers::cast_before_operator(self.cx.sources.file_of(span), span));
                match misread {
                    Some(error) => self.refuse(error),
                    None => self.check_expr(inner),
                }
            }
            ast::ExprKind::AddressOf(place) => self.refuse_address(place, span),
            ast::ExprKind::Unary(op, operand) => self.check_unary(op, operand, span),
            ast::ExprKind::Increment(op, fixity, place) => self.check_increment(op, fixity, place, span),
            ast::ExprKind::Binary(operator, left, right) => {
                let checked = self.check_binary(operator, left, right);
                self.lint_operation((operator, left, right), checked);
                checked
            }
            ast::ExprKind::Conditional { test, then, otherwise } => {
                self.check_conditional(test, [then, otherwise], None, span)
            }
            ast::ExprKind::Call(callee, ref arguments) => self.check_call(callee, arguments, None, span),
            ast::ExprKind::Index(array, index) => self.check_element(array, index, span),
            ast::ExprKind::Field(value, field) => self.check_field_access(value, field, span),
            ast::ExprKind::Cast(ty, value) => self.check_cast(ty, value, span),
            ast::ExprKind::SizeOf(value) => self.check_sizeof_value(value, span),
            ast::ExprKind::SizeOfType(ty) => self.check_sizeof_type(ty, span),
            ast::ExprKind::ForIn { counter, test, step, body } => self.check_for_in(counter, test, step, body, span),
            ast::ExprKind::VarIn(ref variables, body) => self.check_var_in(variables, body, span),
            ast::ExprKind::Slice { array, from, to } => self.check_slice(array, [from, to], span),
            _ => unreachable!("`check_expr` takes the leaves"),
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
            Resolution::Local(local) if !matches!(local.ty, Type::Function(_)) => {
                self.name_variable(name, local, declared)
            }
            Resolution::Global(global) => self.add(ExprKind::Global(global), self.cx.program[global].ty, name.span),
            Resolution::Enumerator(value, number) => {
                self.constant(Constant::Integer(value), Type::Number(number), name.span)
            }
            Resolution::Generic(generic) if self.cx.pattern(generic).result.is_none() => {
                self.refuse(wrong_kind("a type"))
            }
            Resolution::Type(_) | Resolution::Opaque(_) | Resolution::List => self.refuse(wrong_kind("a type")),
            Resolution::Null => self.zero(Type::ANY_HANDLE, name.span),
            Resolution::Function(_)
            | Resolution::Generic(_)
            | Resolution::Local(_)
            | Resolution::Builtin(_)
            | Resolution::Intrinsic(_) => {
                self.refuse(super::hints::uncalled(wrong_kind("a function"), &self.cx.sources[self.cx.file]))
            }
            Resolution::Invalid | Resolution::Item(_) => self.invalid(name.span),
        }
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
            Expr { kind: ExprKind::Local(_), ty: Type::Array(_), .. } if self.names_reference(written) => {
                let error = Diagnostic::new(Code::ArrayMisuse, span, "`sizeof` does not take an array parameter");
                let help = "`len` gives the number of elements";
                self.refuse(error.label("in C this is the size of a pointer").help(help))
            }
            Expr { kind: ExprKind::Slice { .. }, ty: Type::Array(_), span } => self.refuse(slice_as_value(span)),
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

    fn names_reference(&self, written: ast::ExprId) -> bool {
        let ast::ExprKind::Name(symbol) = self.ast[self.ast.unparenthesized(written)].kind else { return false };
        let binding = self.cx.scopes.find((Namespace::Value, symbol));
        binding.is_some_and(|it| matches!(it.resolution, Resolution::Local(local) if local.is_reference))
    }

    /// `Point` and `Point[3]` parse as expressions, but may be types.
    pub(super) fn as_type(&mut self, written: ast::ExprId) -> Option<Type> {
        let ast::Expr { ref kind, span } = self.ast[written];
        match *kind {
            ast::ExprKind::Name(symbol) => {
                let binding = self.cx.scopes.find((Namespace::Value, symbol));
                if binding.is_some_and(|binding| !matches!(binding.resolution, Resolution::Type(_))) {
                    return None;
                }
                let (Resolution::Type(ty), _) = self.cx.lookup(Name { symbol, span })? else { return None };
                Some(self.cx.complete(ty, span))
            }
            ast::ExprKind::Index(element, length) => {
                let element = with_room(|| self.as_type(element))?;
                let length =
                    self.check_integer_constant(length, "this length").and_then(|length| u64::try_from(length).ok());
                Some(length.map_or(Type::Error, |length| self.cx.array_type(element, &[Some(length)], span)))
            }
            _ => None,
        }
    }

    /// Comparisons are `bool` here and characters `char`, which only `sizeof` and `auto` could tell from C's `int`.
    pub(super) fn is_int_in_c(&self, mut written: ast::ExprId) -> bool {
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
