//! Operators that do not mean what they seem to, as they are written.

use crate::diagnostic::{Code, Diagnostic};
use crate::operator::{Arithmetic, Comparison};
use crate::source::{Sources, Span};
use crate::syntax::ast::{self, Ast, BinaryOp, ExprKind, Operator};
use crate::typed::{self, Body, Type};

struct Operation<'a> {
    sources: &'a Sources,
    ast: &'a Ast,
    operator: Operator,
    left: ast::ExprId,
    right: ast::ExprId,
    /// Whether each operand is a `bool`, or `None` if the whole is a constant.
    are_truths: Option<[bool; 2]>,
}

/// The warning for a binary operation, given as it is written and as it is checked.
pub fn misspelt_operation(
    sources: &Sources,
    ast: &Ast,
    (operator, left, right): (Operator, ast::ExprId, ast::ExprId),
    body: &Body,
    checked: typed::ExprId,
) -> Option<Diagnostic> {
    let is_truth = |operand: typed::ExprId| match body[operand].kind {
        typed::ExprKind::Convert(inner) => body[inner].ty == Type::BOOL,
        _ => body[operand].ty == Type::BOOL,
    };
    let operation = || {
        let are_truths = match body[checked].kind {
            typed::ExprKind::Arithmetic(_, left, right) | typed::ExprKind::Compare(_, left, right) => {
                Some([left, right].map(is_truth))
            }
            _ => None,
        };
        Operation { sources, ast, operator, left, right, are_truths }
    };
    match operator.kind {
        _ if body[checked].ty == Type::Error => None,
        BinaryOp::Compare(op) => {
            let operation = operation();
            operation.chained(op).or_else(|| operation.choice_of_literals()).or_else(|| operation.negated_operand(op))
        }
        BinaryOp::Arithmetic(Arithmetic::BitAnd | Arithmetic::BitOr) => operation().bits_beside_comparison(),
        BinaryOp::Arithmetic(Arithmetic::BitXor) => {
            operation().power().or_else(|| operation().bits_beside_comparison())
        }
        BinaryOp::Assign => operation().reversed_assignment(),
        _ => None,
    }
}

fn is_equality(op: Comparison) -> bool {
    matches!(op, Comparison::Equal | Comparison::NotEqual)
}

impl Operation<'_> {
    fn text(&self, expr: ast::ExprId) -> &str {
        self.sources.slice(self.ast[expr].span)
    }

    fn warning(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, self.operator.span(self.ast), message)
    }

    fn comparison(&self, expr: ast::ExprId) -> Option<(Comparison, ast::ExprId, ast::ExprId)> {
        let ExprKind::Binary(Operator { kind: BinaryOp::Compare(op), .. }, left, right) = self.ast[expr].kind else {
            return None;
        };
        Some((op, left, right))
    }

    fn decimal(&self, expr: ast::ExprId) -> Option<u64> {
        let ExprKind::Integer(literal) = self.ast[expr].kind else { return None };
        literal.is_decimal.then_some(literal.value)
    }

    /// `0 < mark < 10`
    fn chained(&self, op: Comparison) -> Option<Diagnostic> {
        let (first, inner, middle) = self.comparison(self.left)?;
        let is_truth = self.are_truths?[1] || matches!(self.ast[self.right].kind, ExprKind::Bool(_));
        let is_bit = matches!(self.text(self.right), "0" | "1") && !is_equality(first);
        // `a < b == c < d` compares two truths on purpose. A longer chain has had its warning.
        if (is_equality(op) && (is_truth || is_bit)) || self.comparison(inner).is_some() {
            return None;
        }
        let warning = self
            .warning(Code::ChainedComparison, "comparisons do not chain")
            .also(self.ast[self.left].span, "this is 0 or 1, and that is what is compared");
        Some(match self.ast.is_action(middle) {
            true => warning.help("keep the middle value in a variable, and join two comparisons with `&&`"),
            false => warning.suggest(
                "join two with `&&`",
                self.ast[middle].span.after(),
                format!(" && {}", self.text(middle)),
            ),
        })
    }

    /// `c == ('y' || 'Y')`
    fn choice_of_literals(&self) -> Option<Diagnostic> {
        let inner = self.ast.unparenthesized(self.right);
        let ExprKind::Binary(Operator { kind: BinaryOp::Logical(op), .. }, _, last) = self.ast[inner].kind else {
            return None;
        };
        let is_literal = matches!(self.ast[last].kind, ExprKind::Character(_)) || self.decimal(last) > Some(1);
        let message = format!("`{}` gives 0 or 1, not a choice of values", op.text());
        let warning = Diagnostic::new(Code::ConstantCondition, self.ast[inner].span, message);
        is_literal.then(|| warning.help("compare with each value in turn"))
    }

    /// `!n == 5`
    fn negated_operand(&self, op: Comparison) -> Option<Diagnostic> {
        let ExprKind::Unary(ast::UnaryOp::Not, operand) = self.ast[self.left].kind else { return None };
        let is_truth = self.are_truths?[1] || matches!(self.text(self.right), "0" | "1" | "true" | "false");
        if is_truth {
            return None;
        }
        let whole = self.ast[self.left].span.to(self.ast[self.right].span);
        let meant = format!("!({} {} {})", self.text(operand), op.text(), self.text(self.right));
        let warning = self.warning(Code::Precedence, format!("`!` is worked out before `{}`", op.text()));
        Some(warning.suggest("to negate the comparison, add parentheses", whole, meant))
    }

    /// `n & 1 == 0`
    fn bits_beside_comparison(&self) -> Option<Diagnostic> {
        let is_truth = |side: usize| self.are_truths.is_some_and(|are_truths| are_truths[side]);
        let is_bitwise = |expr: ast::ExprId| {
            matches!(self.ast[expr].kind, ExprKind::Binary(Operator { kind, .. }, _, last)
                if kind == self.operator.kind && self.comparison(self.ast.unparenthesized(last)).is_some())
        };
        let (op, first, last) = match (self.comparison(self.left), self.comparison(self.right)) {
            (None, Some((op, near, _))) if !is_truth(0) && !is_bitwise(self.left) => (op, self.left, near),
            (Some((op, _, near)), None) if !is_truth(1) => (op, near, self.right),
            _ => return None,
        };
        let (bits, own) = (self.ast[first].span.to(self.ast[last].span), self.operator.kind.text(self.ast));
        let warning = self.warning(Code::Precedence, format!("`{}` is worked out before `{own}`", op.text()));
        Some(warning.suggest("to compare the bits, add parentheses", bits, format!("({})", self.sources.slice(bits))))
    }

    /// `10 ^ 6`, `2 ^ n - 1` and `a^2 + b^2`. Arithmetic binds tighter than `^`, so only the nearest operands count.
    fn power(&self) -> Option<Diagnostic> {
        use Arithmetic::{Add, Divide, Multiply, Subtract};
        let operands = |expr: ast::ExprId| match self.ast[expr].kind {
            ExprKind::Binary(Operator { kind: BinaryOp::Arithmetic(Add | Subtract | Multiply | Divide), .. }, a, b) => {
                Some((a, b))
            }
            _ => None,
        };
        let base = std::iter::successors(Some(self.left), |&it| Some(operands(it)?.1)).last()?;
        let exponent = std::iter::successors(Some(self.right), |&it| Some(operands(it)?.0)).last()?;
        let span = self.ast[base].span.to(self.ast[exponent].span);
        let is_in_formula = exponent != self.right || (base != self.left && !self.sources.slice(span).contains(' '));
        let is_power = match (self.decimal(base), self.decimal(exponent)) {
            (Some(2 | 10), Some(_)) | (Some(3..), Some(2)) => true,
            (Some(3..), Some(3..=9)) => !self.is_among_bit_operations(),
            (Some(2 | 10), None) => base == self.left && !matches!(self.ast[exponent].kind, ExprKind::Integer(_)),
            (_, Some(2 | 3)) => is_in_formula,
            _ => false,
        };
        if !is_power {
            return None;
        }
        let warning = self.warning(Code::XorAsPower, "`^` is exclusive or, not a power");
        // `pow` gives a `double`, which the rest of the formula may not take.
        if self.decimal(base).is_none() {
            return Some(warning.help("multiply, or call `pow(base, exponent)`"));
        }
        let exact = self.decimal(base).zip(self.decimal(exponent));
        let exact = exact.and_then(|(base, exponent)| i64::try_from(base).ok()?.checked_pow(exponent.try_into().ok()?));
        let meant = exact.map_or(format!("pow({}, {})", self.text(base), self.text(exponent)), |it| it.to_string());
        Some(warning.suggest(format!("for the power, write `{meant}`"), span, meant))
    }

    /// Whether the text nearby shows bits at work, as a table of `5 & 3`, `5 | 3` and `5 ^ 3` does.
    fn is_among_bit_operations(&self) -> bool {
        const NEAR: usize = 200;
        let span = self.operator.span(self.ast);
        let (text, at) = (self.sources.file_of(span).text.as_bytes(), self.sources.file_of(span).range_of(span).start);
        let nearby = &text[at.saturating_sub(NEAR)..text.len().min(at + NEAR)];
        nearby.windows(3).any(|word| [b" & ", b" | ", b"xor", b"XOR"].iter().any(|sign| word == *sign))
    }

    /// `sum =+ i`. With `-` or `!`, only the spacing tells it from `x=-1`.
    fn reversed_assignment(&self) -> Option<Diagnostic> {
        let (start, value) = (self.operator.start, self.ast[self.right].span);
        if value.start != start + 1 {
            return None;
        }
        let meant = match self.sources.slice(value).as_bytes() {
            [b'+', next, ..] if *next != b'+' => "+=",
            [b'-', b' ', ..] => "-=",
            [b'!', b' ', ..] => "!=",
            _ => return None,
        };
        let (span, sign) = (Span::new(start, start + 2), &meant[..1]);
        let warning = Diagnostic::new(Code::ReversedAssignment, span, format!("`={sign}` is `=` and then a `{sign}`"));
        Some(warning.suggest(format!("did you mean `{meant}`?"), span, meant))
    }
}
