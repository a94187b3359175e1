//! Programs that use a little of everything: structs, globals, functions, and a `main` that prints all it can see.

use super::dice::Dice;
use super::scope::{Function, Parameter, Scope, Variable};
use super::source::{Source, print};
use super::statement::{Block, Role, each_scalar};
use super::types::{ENUM_DECLARATIONS, INT, Length, Scalar, Type};

pub fn program(dice: &Dice) -> Source {
    let mut program = Program { scope: Scope::new(dice), source: Source::new(), structs: Vec::new() };
    program.source.add(ENUM_DECLARATIONS);
    for _ in 0..2 + dice.below(2) {
        program.structure();
    }
    program.globals();
    for role in [Role::Pure, Role::Pure, Role::Pure, Role::Procedure, Role::Procedure] {
        program.function(role);
    }
    program.main();
    program.source
}

struct Program<'a> {
    scope: Scope<'a>,
    source: Source,
    structs: Vec<Type>,
}

impl Program<'_> {
    fn scalar_or_struct(&self) -> Type {
        let dice = self.scope.dice;
        let structure = dice.pick_any(self.structs.iter()).filter(|_| dice.chance(0.25));
        structure.cloned().unwrap_or_else(|| Type::Scalar(Scalar::random(dice)))
    }

    fn array(&self, rank: usize) -> Type {
        (0..rank).fold(self.scalar_or_struct(), |ty, _| ty.array(Length::Fixed(1 + self.scope.dice.below(8 / rank))))
    }

    fn structure(&mut self) {
        let (dice, name) = (self.scope.dice, format!("S{}", self.structs.len()));
        let fields: Vec<_> = (0..=dice.below(4)).map(|_| self.array(dice.pick(&[0, 0, 0, 0, 1]))).collect();
        self.source.add(format!("struct {name} {{"));
        for (index, field) in fields.iter().enumerate() {
            self.source.add(field.declare(&format!("f{index}")) + ";");
        }
        self.source.add("};");
        self.structs.push(Type::Struct { name, fields });
    }

    fn globals(&mut self) {
        let dice = self.scope.dice;
        let mut types: Vec<_> = (0..7).map(|_| Type::Scalar(Scalar::random(dice))).collect();
        types.extend(self.structs.clone());
        types.extend([1, 1, dice.pick(&[2, 2, 3])].map(|rank| self.array(rank)));
        for (index, ty) in types.into_iter().enumerate() {
            let (name, storage) = (format!("g{index}"), dice.pick(&["", "static "]));
            let initialiser = if dice.chance(0.9) { format!(" = {}", ty.initialiser(dice)) } else { String::new() };
            self.source.add(format!("{storage}{}{initialiser};", ty.declare(&name)));
            self.scope.declare(&name, ty, true);
        }
        self.source.add("void print_globals(void) {");
        print_all(&mut self.source, &self.scope.variables);
        self.source.add("}");
    }

    fn function(&mut self, role: Role) {
        let (dice, is_pure, globals) = (self.scope.dice, role == Role::Pure, self.scope.variables.len());
        let function = Function {
            name: format!("function{}", self.scope.functions.len()),
            parameters: (0..dice.below(6)).map(|_| self.parameter()).collect(),
            result: (is_pure || dice.chance(0.7)).then(|| self.scalar_or_struct()),
            is_pure,
        };
        let mut body = self.body(role, function.result.clone());
        let parameters: Vec<_> = function.parameters.iter().map(|it| declare_parameter(&mut body, it)).collect();
        let head = format!("{}({})", function.name, parameters.join(", "));
        let head = function.result.as_ref().map_or(format!("void {head}"), |ty| ty.declare(&head));
        body.source.add(format!("{}{head} {{", dice.pick(&["", "static "])));
        body.scalar_declaration(true);
        body.statements(if is_pure { 3 } else { 6 });
        if !is_pure {
            print_all(body.source, &body.scope.variables[globals..]);
        }
        body.source.add(body.return_statement() + "\n}");
        self.scope.functions.push(function);
    }

    fn parameter(&self) -> Parameter {
        match self.scope.dice.pick(&self.scope.variables).ty {
            Type::Array { element, .. } => Parameter::Array(*element),
            _ => Parameter::Value(self.scalar_or_struct()),
        }
    }

    fn body(&mut self, role: Role, result: Option<Type>) -> Block<'_> {
        let mut scope = self.scope.clone();
        scope.variables.iter_mut().for_each(|global| global.writable = role != Role::Pure);
        Block { scope, source: &mut self.source, result, role, depth: 0, in_loop: false }
    }

    fn main(&mut self) {
        let mut body = self.body(Role::Main, None);
        body.source.add("int main(void) {");
        for _ in 0..3 {
            body.source.add("print_globals();");
            body.statements(4);
            body.call();
        }
        print_all(body.source, &body.scope.variables);
        body.source.add("return 0;\n}");
    }
}

fn print_all(source: &mut Source, variables: &[Variable]) {
    for variable in variables {
        each_scalar(source, &variable.name, &variable.ty, &print);
    }
}

/// Brings a parameter into scope, and gives its declaration.
fn declare_parameter(body: &mut Block, parameter: &Parameter) -> String {
    let name = body.fresh("p");
    match parameter {
        Parameter::Value(ty) => {
            body.scope.declare(&name, ty.clone(), true);
            ty.declare(&name)
        }
        Parameter::Array(element) => {
            let length = body.fresh("n");
            body.scope.declare(&length, Type::Scalar(INT), false);
            body.scope.declare(&name, element.clone().array(Length::Variable(length.clone())), body.role != Role::Pure);
            let size = body.scope.dice.pick(&["", &length]);
            format!("int {length}, {}", element.declare(&format!("{name}[{size}]")))
        }
    }
}
