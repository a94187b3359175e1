//! Expressions without side effects.

use super::scope::Scope;
use super::types::{BOOL, BUILT_IN, INT, Kind, Scalar, Type, UNSIGNED_LONG};

pub struct Expression {
    /// In parentheses wherever an operator around it could split it.
    pub text: String,
    pub ty: Scalar,
    /// An integer is no further from zero than two to this power.
    bits: u32,
}

impl Expression {
    fn new(text: String, ty: Scalar) -> Self {
        Self { text, ty, bits: ty.bits() }
    }

    fn truth(text: String) -> Self {
        Self { text, ty: INT, bits: 0 }
    }
}

impl Scope<'_> {
    /// An expression that holds a variable, so that clang cannot fold a fault away.
    pub fn expression(&self, depth: u32) -> Expression {
        let Some(inner) = depth.checked_sub(1) else { return self.variable(0) };
        match self.dice.below(20) {
            0..=4 => self.binary(self.dice.pick(&["+", "-", "*", "+", "-", "*", "/"]), inner),
            5..=8 => self.binary(self.dice.pick(&["/", "%", "%", "&", "|", "^", "<<", ">>"]), inner),
            9 | 10 => self.condition(inner),
            11 => self.unary(inner),
            12 | 13 => self.cast(self.expression(inner), self.dice.pick(&BUILT_IN)),
            14 => self.choice(inner),
            15 | 16 => self.pure_call(inner).unwrap_or_else(|| self.variable(depth)),
            17 if self.dice.chance(0.2) => self.plus_size(inner),
            _ => self.variable(depth),
        }
    }

    /// An expression or a literal.
    pub fn operand(&self, depth: u32) -> Expression {
        if self.dice.chance(0.75) {
            return self.expression(depth);
        }
        let ty = Scalar::random(self.dice);
        // Whether `true` is a `bool` or an `int` depends on the C standard, and shows in `sizeof`.
        let ty = if ty == BOOL { INT } else { ty };
        Expression { text: ty.literal(self.dice), ty: ty.promoted(), bits: ty.bits() }
    }

    pub fn integer(&self, depth: u32) -> Expression {
        self.as_integer(self.expression(depth))
    }

    pub fn condition(&self, depth: u32) -> Expression {
        let operator = self.dice.pick(&["<", "<=", ">", ">=", "==", "!=", "&&", "||"]);
        Expression::truth(format!("({} {operator} {})", self.expression(depth).text, self.operand(depth).text))
    }

    fn variable(&self, depth: u32) -> Expression {
        let (text, ty) = self.readable(depth);
        Expression::new(text, ty)
    }

    fn binary(&self, operator: &str, depth: u32) -> Expression {
        let mut operands = [self.expression(depth), self.operand(depth)];
        if self.dice.chance(0.3) {
            operands.reverse();
        }
        let [mut left, right] = operands.map(|it| if takes_floating(operator) { it } else { self.as_integer(it) });
        let ty = if is_shift(operator) { left.ty.promoted() } else { left.ty.common(right.ty) };
        let room = self.room(operator, ty);
        if let Some(bits) = room {
            left = self.limited(left, bits);
        }
        let right = self.right_operand(operator, left.ty, right, room);
        let ty = if is_shift(operator) { ty } else { left.ty.common(right.ty) };
        let bits = match operator {
            "+" | "-" if ty.kind == Kind::Signed => left.bits.max(right.bits) + 1,
            "*" if ty.kind == Kind::Signed => left.bits + right.bits,
            _ => ty.bits(),
        };
        Expression { text: format!("({} {operator} {})", left.text, right.text), ty, bits: bits.min(ty.bits()) }
    }

    /// How many bits the operands may have if `operator` is not to overflow a `ty`; `None` if any will do.
    pub fn room(&self, operator: &str, ty: Scalar) -> Option<u32> {
        match operator {
            _ if ty.kind != Kind::Signed || self.dice.dare() => None,
            "+" | "-" | "/" => Some(ty.width - 3),
            "*" => Some(ty.width / 2 - 1),
            _ => None,
        }
    }

    /// Makes `right` fit to follow a value of type `left` and `operator`.
    pub fn right_operand(&self, operator: &str, left: Scalar, right: Expression, room: Option<u32>) -> Expression {
        let ty = left.common(right.ty);
        match (operator, room) {
            ("<<" | ">>", _) => self.shift_count(right, left.promoted().width),
            ("%", _) if ty.kind == Kind::Signed => {
                let divisor = self.divisor(right);
                Expression { text: format!("«modulus(»{}«)»", divisor.text), ..divisor }
            }
            ("/" | "%", _) if !ty.is_floating() => self.divisor(right),
            (_, Some(bits)) => self.limited(right, bits),
            _ => right,
        }
    }

    fn divisor(&self, value: Expression) -> Expression {
        let text = match (self.dice.dare(), self.dice.below(3)) {
            (true, 0) => format!("({} & 3)", value.text),
            (true, _) => value.text,
            (false, 0) => format!("({} | 1)", value.text),
            (false, 1) => format!("(({} & 255) + 1)", value.text),
            (false, _) => format!("({0} ? {0} : -1)", value.text),
        };
        Expression::new(text, value.ty.promoted())
    }

    fn shift_count(&self, value: Expression, width: u32) -> Expression {
        let text = match (self.dice.dare(), self.dice.below(3)) {
            (true, 0) => value.text,
            (true, 1) => format!("({} % {width})", value.text),
            (true, _) => format!("(({} & {}) + 1)", value.text, width - 1),
            (false, 0) => format!("((unsigned){} % {width})", value.text),
            (false, _) => format!("({} & {})", value.text, width - 1),
        };
        Expression { text, ..value }
    }

    /// Cuts an integer down to `bits`, in one of the ways that a range analysis follows.
    fn limited(&self, value: Expression, bits: u32) -> Expression {
        if value.bits <= bits {
            return value;
        }
        let kept = bits.min(30);
        let text = match self.dice.below(3) {
            0 => format!("({} % {})", value.text, self.dice.number(2..=1 << kept)),
            1 => format!("({} & {})", value.text, (1 << kept) - 1),
            _ => format!("({} >> {})", value.text, value.bits - bits),
        };
        Expression { text, ty: value.ty.promoted(), bits }
    }

    fn unary(&self, depth: u32) -> Expression {
        let (operator, mut value) = (self.dice.pick(&["-", "-", "~", "!", "+"]), self.expression(depth));
        match (operator, self.room("-", value.ty.promoted())) {
            ("!", _) => return Expression::truth(format!("(!{})", value.text)),
            ("~", _) => value = self.as_integer(value),
            ("-", Some(bits)) => value = self.limited(value, bits),
            _ => {}
        }
        Expression::new(format!("({operator}{})", value.text), value.ty.promoted())
    }

    fn choice(&self, depth: u32) -> Expression {
        let (test, yes, no) = (self.expression(depth), self.expression(depth), self.operand(depth));
        Expression::new(format!("({} ? {} : {})", test.text, yes.text, no.text), yes.ty.common(no.ty))
    }

    fn plus_size(&self, depth: u32) -> Expression {
        let text = format!("({} + sizeof({}))", self.integer(depth).text, self.expression(depth).text);
        Expression::new(text, UNSIGNED_LONG)
    }

    fn pure_call(&self, depth: u32) -> Option<Expression> {
        let (function, ty) =
            self.dice.pick_any(self.functions.iter().filter_map(|function| match function.result {
                Some(Type::Scalar(ty)) if function.is_pure => Some((function, ty)),
                _ => None,
            }))?;
        Some(Expression::new(self.call(function, depth), ty))
    }

    pub fn as_integer(&self, value: Expression) -> Expression {
        if !value.ty.is_floating() {
            return value;
        }
        let integers = BUILT_IN.into_iter().filter(|ty| !ty.is_floating());
        self.cast(value, self.dice.pick_any(integers).unwrap_or(INT))
    }

    fn cast(&self, value: Expression, ty: Scalar) -> Expression {
        Expression::new(format!("(({}){})", ty.name, self.convertible(value, ty)), ty)
    }

    /// `value`, kept to what converts to a `ty`.
    pub fn convertible(&self, value: Expression, ty: Scalar) -> String {
        if !value.ty.is_floating() || ty.is_floating() || ty == BOOL || self.dice.dare() {
            return value.text;
        }
        format!("({0} > {1}.0 && {0} < {2}.0 ? {0} : 1)", value.text, ty.min() - 1, ty.max() + 1)
    }
}

pub fn takes_floating(operator: &str) -> bool {
    matches!(operator, "+" | "-" | "*" | "/")
}

fn is_shift(operator: &str) -> bool {
    matches!(operator, "<<" | ">>")
}
