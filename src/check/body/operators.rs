//! Unary and binary operators, `?:` and assignments.

use la_arena::IdxRange;

use super::{BodyChecker, Evaluation};
use crate::check::scopes::{Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::{Arithmetic, Comparison, Logical};
use crate::source::Span;
use crate::syntax::ast::{self, BinaryOp, Fixity, Name};
use crate::syntax::toy::pointers;
use crate::typed::*;

impl BodyChecker<'_> {
    pub(super) fn check_unary(&mut self, written_op: ast::UnaryOp, written: ast::ExprId, span: Span) -> ExprId {
        let op = match written_op {
            ast::UnaryOp::Defined(symbol) => return self.check_prefix_operator(symbol, written, span),
            ast::UnaryOp::Not => {
                let value = self.check_nested(written, Self::check_truth);
                return self.apply_unary(UnaryOp::Not, value, span);
            }
            ast::UnaryOp::Plus => None,
            ast::UnaryOp::Negate => Some(UnaryOp::Negate),
            ast::UnaryOp::Complement => Some(UnaryOp::Complement),
        };
        let value = self.check_operand(written);
        let ty = self.type_of(value);
        let Some(number) = (if op == Some(UnaryOp::Complement) { ty.integer() } else { ty.number() }) else {
            return self.bad_operands(written_op.text(self.ast), &[value], span);
        };
        let value = self.convert(value, Type::Number(number.promoted()));
        match op {
            Some(op) => self.apply_unary(op, value, span),
            None => self.not_a_place(value),
        }
    }

    pub(super) fn apply_unary(&mut self, op: UnaryOp, value: ExprId, span: Span) -> ExprId {
        let Some(number) = self.type_of(value).number() else { return value };
        let outcome = self.body.constant(value).map(|constant| constant.unary(op, number, self.cx.program.checks));
        let ty = if op == UnaryOp::IsOrderedNonZero { Type::BOOL } else { Type::Number(number) };
        self.fold(outcome, ExprKind::Unary(op, value), ty, span)
    }

    /// `+x` and `true ? x : y` have the value of `x`, but cannot be assigned to.
    pub(super) fn not_a_place(&mut self, value: ExprId) -> ExprId {
        match self.body[value] {
            Expr { kind: ExprKind::Constant(_), .. } => value,
            Expr { ty, span, .. } => self.add(ExprKind::Convert(value), ty, span),
        }
    }

    pub(super) fn check_binary(&mut self, operator: ast::Operator, left: ast::ExprId, right: ast::ExprId) -> ExprId {
        let span = operator.span(self.ast);
        match operator.kind {
            BinaryOp::Arithmetic(op) => {
                let (first, second) = (self.check_value(left), self.check_value(right));
                if op == Arithmetic::Add && (self.is_text(self.type_of(first)) || self.is_text(self.type_of(second))) {
                    return self.concatenate((left, first), (right, second), span);
                }
                self.arithmetic(op, first, second, span)
            }
            BinaryOp::Compare(op) => {
                let (left, right) = (self.check_value(left), self.check_value(right));
                self.compare(op, left, right, span)
            }
            BinaryOp::Logical(op) => self.check_logical(op, left, right, span),
            BinaryOp::Assign => self.check_assign(left, right, span),
            BinaryOp::Update(op) => {
                let (place, value) = (self.check_writable(left), self.check_operand(right));
                if op == Arithmetic::Add && self.type_of(place) == Type::String {
                    return self.append(place, (right, value), span);
                }
                self.update(place, op, value, Gives::NewValue, span)
            }
            BinaryOp::Comma => {
                let (left, right) = (self.check_effect(left), self.check_value(right));
                self.add(ExprKind::Comma(left, right), self.type_of(right), span)
            }
            BinaryOp::Unordered(op) => self.check_unordered(op, left, right, span),
            BinaryOp::Defined(symbol) => self.check_kaleidoscope_call(Name { symbol, span }, &[left, right], span),
        }
    }

    pub(super) fn arithmetic(&mut self, op: Arithmetic, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let Some((number, right_number)) = self.operand_types(op, left, right) else {
            return self.bad_operands(op.text(), &[left, right], span);
        };
        let (left, right) = (self.convert(left, Type::Number(number)), self.convert(right, Type::Number(right_number)));
        let outcome = self.body.constant(right).and_then(|right| match self.body.constant(left) {
            Some(left) => Some(left.arithmetic(op, right, number, self.cx.program.checks)),
            None => right.fault_as_right_operand(op, number).map(Err),
        });
        self.fold(outcome, ExprKind::Arithmetic(op, left, right), Type::Number(number), span)
    }

    fn operand_types(&self, op: Arithmetic, left: ExprId, right: ExprId) -> Option<(Number, Number)> {
        Number::operands(op, self.type_of(left).number()?, self.type_of(right).number()?)
    }

    /// Converts two numbers to the type that they have in common.
    pub(super) fn balance(&mut self, left: ExprId, right: ExprId) -> Option<(ExprId, ExprId, Number)> {
        let common = self.type_of(left).number()?.common(self.type_of(right).number()?);
        Some((self.convert(left, Type::Number(common)), self.convert(right, Type::Number(common)), common))
    }

    pub(super) fn compare(&mut self, op: Comparison, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let Some((left, right, number)) = self.balance(left, right) else {
            return self.compare_values(op, left, right, span);
        };
        let constants = self.body.constant(left).zip(self.body.constant(right));
        let outcome = constants.map(|(left, right)| Ok(Constant::Integer(left.compare(op, right, number).into())));
        self.fold(outcome, ExprKind::Compare(op, left, right), Type::BOOL, span)
    }

    /// Compares what are not two numbers.
    fn compare_values(&mut self, op: Comparison, left: ExprId, right: ExprId, span: Span) -> ExprId {
        for (call, null) in [(left, right), (right, left)] {
            if self.is_fgets(call) && self.is_null(null) && matches!(op, Comparison::Equal | Comparison::NotEqual) {
                let nothing = self.zero(Type::BOOL, span);
                return self.compare(op, call, nothing, span);
            }
        }
        if let Some((left, right)) = self.balance_handles(left, right) {
            return self.compare_handles(op, left, right, span);
        }
        let ty = self.type_of(left);
        if ty != self.type_of(right) || !matches!(ty, Type::String | Type::Struct(_) | Type::List(_)) {
            return self.compare_text(op, left, right, span);
        }
        let types = &self.cx.program.types;
        if !matches!(op, Comparison::Equal | Comparison::NotEqual)
            && let Some(part) = self.cx.find_part(ty, |part| part.is_handle() || types.key_and_value(part).is_some())
        {
            let reason =
                if part == ty { String::new() } else { format!(", as it holds `{}`", self.cx.type_name(part)) };
            let error =
                Diagnostic::new(Code::BadOperand, span, format!("`{}` has no order{reason}", self.cx.type_name(ty)));
            return self.refuse(error.help("maps and handles are compared only with `==` and `!=`"));
        }
        self.add(ExprKind::Compare(op, left, right), Type::BOOL, span)
    }

    pub(super) fn bad_operands(&mut self, op: &str, operands: &[ExprId], span: Span) -> ExprId {
        let types: Vec<_> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        if types.contains(&Type::Error) {
            return self.invalid(span);
        }
        let names: Vec<_> = types.iter().map(|&ty| format!("`{}`", self.cx.type_name(ty))).collect();
        let error = Diagnostic::new(Code::BadOperand, span, format!("`{op}` does not take {}", names.join(" and ")));
        let is_text = |ty: &Type| self.is_text(*ty);
        let is_comparison = ["==", "!=", "<", "<=", ">", ">="].contains(&op);
        self.refuse(match op {
            "%" if types.iter().all(|ty| ty.number().is_some()) => error.help("for floating values, use `fmod`"),
            "^" if types.iter().all(|ty| ty.number().is_some()) => {
                error.help("`^` is exclusive or; for a power, use `pow`")
            }
            _ if types.iter().all(|ty| ty.number().is_some()) => error.label("it works on integers"),
            "+" if types.iter().any(is_text) => {
                error.help("`format` makes a string of a number, and `(char)` a character")
            }
            "+" if matches!(types[0], Type::List(_)) => error.help("`push` adds an element to a list"),
            _ if !is_comparison && types.iter().any(|ty| ty.is_handle()) => {
                error.help("a handle can only be stored, passed, tested and compared")
            }
            _ if is_comparison && types.iter().all(is_text) => {
                error.help("two `char` arrays are compared with `strcmp`")
            }
            _ if is_comparison && !types.iter().any(|ty| ty.is_array()) => {
                error.help("only values of one type compare")
            }
            _ if types.iter().any(|ty| ty.is_aggregate()) => error.help("work on the elements or fields one by one"),
            _ => error,
        })
    }

    /// Checks code that a constant test may rule out, and also gives all the expressions in it.
    fn unless_skipped(
        &mut self,
        is_skipped: bool,
        check: impl FnOnce(&mut Self) -> ExprId,
    ) -> (ExprId, IdxRange<Expr>) {
        let first = self.body.exprs.len();
        let expr = self.evaluated(if is_skipped { Evaluation::Never } else { self.evaluation }, check);
        (expr, self.body.exprs_since(first))
    }

    fn check_logical(&mut self, op: Logical, left: ast::ExprId, right: ast::ExprId, span: Span) -> ExprId {
        let left = self.check_truth(left);
        let is_settled = self.body.constant(left).map(Constant::is_true).map(|truth| truth == op.settled_by());
        let (right, right_exprs) = self.unless_skipped(is_settled == Some(true), |checker| checker.check_truth(right));
        match is_settled {
            _ if self.type_of(left) == Type::Error || self.type_of(right) == Type::Error => self.invalid(span),
            Some(true) => {
                self.discard(right_exprs);
                left
            }
            Some(false) => self.not_a_place(right),
            None => self.add(ExprKind::Logical(op, left, right), Type::BOOL, span),
        }
    }

    pub(super) fn check_conditional(
        &mut self,
        test: ast::ExprId,
        [then, otherwise]: [ast::ExprId; 2],
        expected: Option<Type>,
        span: Span,
    ) -> ExprId {
        let test = self.check_condition(test);
        let known = self.body.constant(test).map(Constant::is_true);
        let check = |checker: &mut Self, branch| match expected {
            Some(list) => checker.check_as(branch, list),
            None => checker.check_value(branch),
        };
        let (then, then_exprs) = self.unless_skipped(known == Some(false), |checker| {
            let span = checker.ast[then].span;
            checker.nested(span, |checker| check(checker, then)).unwrap_or_else(|| checker.invalid(span))
        });
        let (otherwise, otherwise_exprs) =
            self.unless_skipped(known == Some(true), |checker| check(checker, otherwise));
        let Some((then, otherwise)) = self.unify(then, otherwise) else {
            let types = [then, otherwise].map(|branch| self.type_of(branch));
            if types.contains(&Type::Error) {
                return self.invalid(span);
            }
            let [first, second] = types.map(|ty| self.cx.type_name(ty));
            let message = format!("`?:` cannot choose between `{first}` and `{second}`");
            return self.refuse(Diagnostic::new(Code::TypeMismatch, span, message));
        };
        let ty = self.type_of(then);
        match known.map(|truth| if truth { then } else { otherwise }) {
            _ if self.type_of(test) == Type::Error || self.type_of(otherwise) != ty => self.invalid(span),
            Some(chosen) if self.body.constant(chosen).is_some() => {
                // Inside skipped code, the outermost operator discards it all at once.
                if self.evaluation != Evaluation::Never {
                    self.discard(if chosen == then { otherwise_exprs } else { then_exprs });
                }
                chosen
            }
            _ => self.add(ExprKind::Conditional { test, then, otherwise }, ty, span),
        }
    }

    /// Gives the two branches of `?:` one type.
    fn unify(&mut self, then: ExprId, otherwise: ExprId) -> Option<(ExprId, ExprId)> {
        if let Some((then, otherwise, _)) = self.balance(then, otherwise) {
            return Some((then, otherwise));
        }
        if let Some(handles) = self.balance_handles(then, otherwise) {
            return Some(handles);
        }
        let ty = self.type_of(then);
        if ty == self.type_of(otherwise) && !ty.is_array() {
            return (ty != Type::Error).then_some((then, otherwise));
        }
        let types = [ty, self.type_of(otherwise)];
        if self.is_lasting(then) && self.is_lasting(otherwise) {
            let [first, second] = types.map(|ty| self.cx.program.types.element(ty));
            return (first == second).then(|| (self.whole_array(then), self.whole_array(otherwise)));
        }
        if types.iter().all(|&ty| self.is_text(ty)) {
            let [then, otherwise] = [then, otherwise].map(|it| self.coerce(it, Type::String, self.body[it].span));
            return Some((then, otherwise));
        }
        None
    }

    /// Whether it is a string, or an array that outlasts its branch and is lent by no list or map.
    fn is_lasting(&self, value: ExprId) -> bool {
        let body = &self.body;
        let mut path = std::iter::successors(Some(value), |&part| body.whole(part));
        let is_temporary = matches!(body[body.root(value)], Expr { ty: Type::Struct(_), ref kind, .. } if !matches!(kind, ExprKind::Local(_) | ExprKind::Global(_)));
        body[value].ty == Type::String
            || (body[value].ty.is_array()
                && !is_temporary
                && !path.any(|part| self.cx.program.types.is_container(body[part].ty)))
    }

    /// All of a string or an array, with its length left to run time.
    fn whole_array(&mut self, value: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.body[value];
        let Some(array) = self.cx.program.types.as_array(ty) else { return self.characters(value).unwrap_or(value) };
        let ty = self.cx.program.types.array(array.element, None);
        self.add(ExprKind::Slice { array: value, from: None, to: None }, ty, span)
    }

    fn check_assign(&mut self, target: ast::ExprId, written: ast::ExprId, span: Span) -> ExprId {
        let place = self.check_writable(target);
        let (ty, first) = (self.type_of(place), self.body.exprs.len());
        let value = self.nested(self.ast[written].span, |checker| checker.check_as(written, ty));
        let Some(value) = value else { return self.invalid(span) };
        match self.appended_part(place, value, first) {
            Some(added) => self.add(ExprKind::Append(place, added), ty, span),
            None => self.add(ExprKind::Assign(place, value), ty, span),
        }
    }

    pub(super) fn check_increment(
        &mut self,
        op: Arithmetic,
        fixity: Fixity,
        target: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let place = self.check_nested(target, Self::check_writable);
        if self.type_of(place).number().is_none() {
            return self.bad_operands(&op.text().repeat(2), &[place], span);
        }
        let one = self.constant(Constant::Integer(1), Type::INT, span);
        self.update(place, op, one, if fixity == Fixity::Prefix { Gives::NewValue } else { Gives::OldValue }, span)
    }

    /// `x op= v` is `x = (T)(x op v)`, with `x` found once.
    fn update(&mut self, place: ExprId, op: Arithmetic, value: ExprId, gives: Gives, span: Span) -> ExprId {
        let (Some((operation, right)), Some(target)) =
            (self.operand_types(op, place, value), self.type_of(place).number())
        else {
            return self.bad_operands(op.text(), &[place, value], span);
        };
        self.warn_if_fraction_is_dropped(value, target, span);
        let value = self.convert(value, Type::Number(right));
        let fault = self.body.constant(value).and_then(|value| value.fault_as_right_operand(op, operation));
        let update = Update { place, op, value, operation, gives };
        self.fold(fault.map(Err), ExprKind::Update(update), self.type_of(place), span)
    }

    /// `Point *p` and `Point& p` parse as arithmetic. Reports such a statement, if this is one.
    pub(super) fn refuse_indirect_declaration(&mut self, mut written: ast::ExprId) -> bool {
        if let ast::ExprKind::Binary(ast::Operator { kind: BinaryOp::Assign, .. }, target, _) = self.ast[written].kind {
            written = target;
        }
        let ast::ExprKind::Binary(operator, left, right) = self.ast[written].kind else { return false };
        let (ast::ExprKind::Name(symbol), span) = (&self.ast[right].kind, operator.span(self.ast)) else {
            return false;
        };
        let is_opaque = |checker: &mut Self| {
            checker.as_name(left).and_then(|name| checker.cx.opaque_struct(ast::TypeName::Named(None, name))).is_some()
        };
        let error = match operator.kind {
            BinaryOp::Arithmetic(Arithmetic::Multiply) if self.as_type(left).is_some_and(|ty| ty != Type::Void) => {
                pointers::pointer_type(self.cx.sources.file_of(span), self.ast[left].span, span)
            }
            BinaryOp::Arithmetic(Arithmetic::Multiply) if is_opaque(self) || self.as_type(left).is_some() => {
                pointers::spaced_as_product(self.cx.sources.file_of(span), span)
            }
            BinaryOp::Arithmetic(Arithmetic::BitAnd) if self.as_type(left).is_some() => {
                super::references::misplaced_reference(span)
            }
            _ => return false,
        };
        self.refuse(error);
        if self.cx.scopes.depth() > 0 {
            self.cx.scopes.bind((Namespace::Value, *symbol), Resolution::Invalid, self.ast[right].span);
        }
        true
    }
}
