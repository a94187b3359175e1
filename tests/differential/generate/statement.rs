//! Statements: where all side effects and control flow are.

use super::expression::takes_floating;
use super::scope::Scope;
use super::source::{Source, print};
use super::types::{BYTE, INT, LONG, Length, Scalar, Type, UNSIGNED};

/// Writes the statements of one block.
pub struct Block<'a> {
    pub scope: Scope<'a>,
    pub source: &'a mut Source,
    /// What the function returns.
    pub result: Option<Type>,
    pub role: Role,
    pub depth: u32,
    pub in_loop: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Pure,
    Procedure,
    Main,
}

impl Block<'_> {
    pub fn statements(&mut self, count: usize) {
        for _ in 0..count {
            self.statement();
        }
    }

    fn statement(&mut self) {
        let has_effects = self.role != Role::Pure;
        match self.scope.dice.below(if self.depth < 3 { 24 } else { 18 }) {
            0 | 1 => self.declaration(),
            2 => self.run_time_array(),
            3..=5 => self.compound_assignment(),
            6 => self.increment(),
            7 => self.nested_side_effect(),
            8 => self.struct_copy(),
            9 | 10 => self.jump(),
            11..=13 if has_effects => self.print(),
            14 | 15 if has_effects => self.call(),
            18 | 19 => self.branch(),
            20..=22 => self.repetition(),
            23 => self.switch(),
            _ => self.assignment(),
        }
    }

    /// Writes the inside of a nested block, after `prepare` has had its say.
    fn nested(&mut self, prepare: impl FnOnce(&mut Block)) {
        let (scope, result) = (self.scope.clone(), self.result.clone());
        let mut inner = Block { scope, result, source: self.source, depth: self.depth + 1, ..*self };
        prepare(&mut inner);
        inner.statements(1 + inner.scope.dice.below(3));
    }

    /// A name that nothing in scope has.
    pub fn fresh(&self, stem: &str) -> String {
        format!("{stem}{}", self.scope.variables.len())
    }

    pub fn scalar_declaration(&mut self, writable: bool) {
        let (name, ty) = (self.fresh("v"), Type::Scalar(Scalar::random(self.scope.dice)));
        let qualifier = if writable { "" } else { "const " };
        self.source.add(format!("{qualifier}{} = {};", ty.declare(&name), self.scope.value(&ty, 2)));
        self.scope.declare(&name, ty, writable);
    }

    fn declaration(&mut self) {
        let dice = self.scope.dice;
        if dice.chance(0.6) {
            return self.scalar_declaration(dice.chance(0.8));
        }
        let models = self.scope.variables.iter().filter(|variable| variable.name.starts_with('g'));
        let (name, ty) = (self.fresh("v"), dice.pick_any(models).expect("a global").ty.clone());
        let declaration = match ty {
            Type::Struct { .. } if dice.chance(0.5) => {
                format!("{} = {};", ty.declare(&name), self.scope.value(&ty, 1))
            }
            _ => {
                let storage = if self.role != Role::Pure && dice.chance(0.3) { "static " } else { "" };
                format!("{storage}{} = {};", ty.declare(&name), ty.initialiser(dice))
            }
        };
        self.source.add(declaration);
        self.scope.declare(&name, ty, true);
    }

    fn run_time_array(&mut self) {
        let element = Type::Scalar(Scalar::random(self.scope.dice));
        let mut ty = element.clone();
        for _ in 0..=self.scope.dice.below(2) {
            let (length, size) = (self.fresh("n"), self.scope.integer(1).text);
            // Never 0, which Toy allows and C does not.
            let size = if self.scope.dice.dare() { format!("{size} % 4 | 1") } else { format!("({size} & 3) + 1") };
            self.source.add(format!("int {length} = {size};"));
            self.scope.declare(&length, Type::Scalar(INT), false);
            ty = ty.array(Length::Variable(length));
        }
        let (name, value) = (self.fresh("v"), self.scope.value(&element, 1));
        self.source.add(format!("{};", ty.declare(&name)));
        each_scalar(self.source, &name, &ty, &|place, _| format!("{place} = {value};"));
        self.scope.declare(&name, ty, true);
    }

    fn assignment(&mut self) {
        let (place, ty) = self.scope.writable();
        self.source.add(format!("{place} = {};", self.scope.value(&Type::Scalar(ty), 3)));
    }

    fn compound_assignment(&mut self) {
        let (scope, dice) = (&self.scope, self.scope.dice);
        let (place, ty) = scope.writable();
        let operators = ["+", "-", "*", "/", "+", "-", "%", "&", "|", "^", "<<", ">>"];
        let operator = dice.pick(if ty.is_floating() { &operators[..4] } else { &operators });
        if !ty.is_floating() && dice.chance(0.1) {
            return self.source.add(format!("{place} {};", dice.pick(&["*= 0.75", "/= 1.5f"])));
        }
        let may_be_floating = ty.is_floating() || (takes_floating(operator) && dice.dare());
        let value = if may_be_floating { scope.operand(2) } else { scope.as_integer(scope.operand(2)) };
        let room = scope.room(operator, ty.common(value.ty));
        let value = scope.right_operand(operator, ty, value, room);
        let guard = match room {
            Some(bits) if bits < ty.bits() => {
                format!("if ({place} >= -{0}l && {place} <= {0}l) ", 1i64 << bits)
            }
            _ => String::new(),
        };
        self.source.add(format!("{guard}{place} {operator}= {};", value.text));
    }

    fn increment(&mut self) {
        let (place, ty) = self.scope.writable();
        let (operator, limit) = self.scope.dice.pick(&[("++", ty.max()), ("--", ty.min())]);
        let guard = match self.scope.room("+", ty) {
            Some(_) if ty.width >= 32 => format!("if ({place} != {}) ", ty.spell(limit)),
            _ => String::new(),
        };
        let change = if self.scope.dice.chance(0.5) { place + operator } else { format!("{operator}{place}") };
        self.source.add(format!("{guard}{change};"));
    }

    /// Changes a new variable inside an expression whose other parts cannot see it.
    fn nested_side_effect(&mut self) {
        let (scope, dice) = (&self.scope, self.scope.dice);
        let (name, ty) = (self.fresh("v"), dice.pick(&[BYTE, UNSIGNED]));
        let (test, other, (place, _)) = (scope.condition(1).text, scope.integer(1).text, scope.writable());
        let value = match dice.below(6) {
            0 => format!("{name}++ ^ {other}"),
            1 => format!("{other} ^ --{name}"),
            2 => format!("{test} && ({name} ^= {other})"),
            3 => format!("{test} || {name}--"),
            4 => format!("{test} ? ++{name} : ({name} = {other})"),
            _ => format!("({name} |= {other}, {name} >> 1)"),
        };
        self.source.add(format!("{} {name} = {};\n{place} = {value};", ty.name, ty.literal(dice)));
        self.scope.declare(&name, Type::Scalar(ty), true);
    }

    fn struct_copy(&mut self) {
        let writable = self.scope.variables.iter().filter(|variable| variable.writable);
        if let Some(place) = self.scope.place(writable, &|ty| matches!(ty, Type::Struct { .. }), 2) {
            self.source.add(format!("{} = {};", place.text, self.scope.value(&place.ty, 2)));
        }
    }

    fn print(&mut self) {
        let value = self.scope.expression(3);
        self.source.add(print(&value.text, value.ty));
    }

    /// Calls a function that has side effects, with nothing around it that they could race with.
    pub fn call(&mut self) {
        let procedures = self.scope.functions.iter().filter(|function| !function.is_pure);
        let Some(function) = self.scope.dice.pick_any(procedures) else { return self.print() };
        let (name, call) = (self.fresh("v"), self.scope.call(function, 1));
        let Some(ty) = function.result.clone() else { return self.source.add(call + ";") };
        self.source.add(format!("{} = {call};", ty.declare(&name)));
        self.scope.declare(&name, ty, true);
    }

    fn jump(&mut self) {
        let test = self.scope.condition(1).text;
        if self.in_loop {
            self.source.add(format!("if {test} {};", self.scope.dice.pick(&["break", "continue"])));
        } else if self.role != Role::Main && self.depth > 0 {
            self.source.add(format!("if {test} {}", self.return_statement()));
        }
    }

    pub fn return_statement(&self) -> String {
        self.result.as_ref().map_or("return;".into(), |ty| format!("return {};", self.scope.value(ty, 2)))
    }

    fn branch(&mut self) {
        self.source.add(format!("if ({}) {{", self.scope.expression(2).text));
        self.nested(|_| {});
        if self.scope.dice.chance(0.3) {
            self.source.add(format!("}} else if {} {{", self.scope.condition(1).text));
            self.nested(|_| {});
        }
        if self.scope.dice.chance(0.5) {
            self.source.add("} else {");
            self.nested(|_| {});
        }
        self.source.add("}");
    }

    fn repetition(&mut self) {
        let dice = self.scope.dice;
        let (i, ty, count) = (self.fresh("i"), dice.pick(&[INT, INT, LONG, UNSIGNED, BYTE]), dice.below(6));
        let (declaration, test) = (format!("{} {i} =", ty.name), self.scope.condition(1).text);
        let (head, foot) = match dice.below(5) {
            0 => (format!("for ({declaration} 0; {i} < {count}; {i}++) {{"), "}".into()),
            1 => (format!("for ({declaration} {count}; {i} > 0 && {test}; --{i}) {{"), "}".into()),
            2 => (format!("for ({declaration} 1; ; {i} *= 2) {{\nif ({i} > {count}) break;"), "}".into()),
            3 => (format!("{{\n{declaration} {count};\nwhile ({i}-- > 0) {{"), "}\n}".into()),
            _ => (format!("{{\n{declaration} 0;\ndo {{"), format!("}} while (++{i} < {count});\n}}")),
        };
        self.source.add(head);
        self.nested(|body| {
            body.in_loop = true;
            body.scope.declare(&i, Type::Scalar(ty), false);
            // Loops that call loops that call loops would take too long.
            body.scope.functions.truncate(if body.role == Role::Pure { 0 } else { 2 });
        });
        self.source.add(foot);
    }

    fn switch(&mut self) {
        let dice = self.scope.dice;
        self.source.add(format!("switch ({} % 7) {{", self.scope.integer(2).text));
        let mut labels = vec!["case DARK", "case UP", "case 2", "case 1 + 2", "case DIM", "case -1", "default"];
        for _ in 0..2 + dice.below(3) {
            self.source.add(format!("{}: {{", labels.swap_remove(dice.below(labels.len()))));
            self.nested(|_| {});
            self.source.add(dice.pick(&["}", "}\nbreak;", "break;\n}"]));
        }
        self.source.add("}");
    }
}

/// Writes `statement` for every scalar in `place`.
pub fn each_scalar(source: &mut Source, place: &str, ty: &Type, statement: &dyn Fn(&str, Scalar) -> String) {
    match ty {
        Type::Scalar(scalar) => source.add(statement(place, *scalar)),
        Type::Struct { fields, .. } => {
            for (index, field) in fields.iter().enumerate() {
                each_scalar(source, &format!("{place}.f{index}"), field, statement);
            }
        }
        Type::Array { element, length } => {
            let k = format!("k{}", place.matches('[').count());
            source.add(format!("for (int {k} = 0; {k} < {length}; {k}++) {{"));
            each_scalar(source, &format!("{place}[{k}]"), element, statement);
            source.add("}");
        }
    }
}
