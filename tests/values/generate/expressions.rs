//! Random expressions and places. `depth` is how many levels of operators and calls may follow.

use super::{Generator, Signature, TYPES};
use crate::program::*;

/// Few, so that keys meet again. One is long, in case short strings are kept in another way.
const WORDS: [&str; 5] = ["a", "b", "", "a,b", "a word that is longer, by far, than the others"];

pub fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    Expr::Binary(operator, Box::new([left, right]))
}

pub fn built_in(function: BuiltIn, arguments: Vec<Argument>) -> Expr {
    Expr::Call(Callee::BuiltIn(function), arguments)
}

pub fn has_order(ty: Type) -> bool {
    match ty {
        Type::Long | Type::String => true,
        Type::List(element) => has_order(*element),
        Type::Node | Type::Map(..) | Type::Array(_) => false,
    }
}

impl Generator {
    pub fn constant(&mut self, ty: Type, depth: u32) -> Expr {
        match ty {
            Type::Long => Expr::Long(self.random.i64(0..5)),
            Type::String => Expr::String(self.pick(&WORDS)),
            _ => self.braces(ty, depth, Self::constant),
        }
    }

    fn braces(&mut self, ty: Type, depth: u32, part: fn(&mut Self, Type, u32) -> Expr) -> Expr {
        let count = if depth == 0 { 0 } else { self.random.usize(1..4) };
        let types = match ty {
            Type::List(element) => vec![*element; count],
            Type::Map(key, value) => [*key, *value].repeat(count),
            _ => FIELDS.map(|(_, ty)| ty).into(),
        };
        Expr::Braces(ty, types.into_iter().map(|ty| part(self, ty, depth.saturating_sub(1))).collect())
    }

    /// For where the type is expected, so that braces and the slice of a list can stand.
    pub fn initialiser(&mut self, ty: Type, depth: u32) -> Expr {
        match (ty, self.random.u32(..10)) {
            (Type::Node | Type::List(_) | Type::Map(..), 0..3) => self.braces(ty, depth, Self::initialiser),
            (Type::List(_), 3) => self.slice(ty),
            _ => self.expression(ty, depth),
        }
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> Expr {
        let choice = if depth == 0 { 0 } else { self.random.u32(..10) };
        let computed = match choice {
            3..5 => self.function_giving(ty).map(|function| self.call(&function, depth - 1)),
            5 => Some(Expr::Conditional(Box::new([Type::Long, ty, ty].map(|ty| self.expression(ty, depth - 1))))),
            6 => self.element(ty, depth - 1),
            7.. => self.operation(ty, depth - 1),
            _ => None,
        };
        match computed {
            Some(computed) => computed,
            None if matches!(ty, Type::Long | Type::String) && self.chance(30) => self.constant(ty, 0),
            None => Expr::Read(self.place(ty, Passing::ReadOnly)),
        }
    }

    /// One that a built-in takes out of a list or map.
    fn element(&mut self, ty: Type, depth: u32) -> Option<Expr> {
        let holds = |holder: Type| matches!(holder, Type::List(part) | Type::Map(_, part) if *part == ty);
        if !TYPES.into_iter().any(holds) {
            return None;
        }
        let (place, holder) = self.place_where(Passing::Writable, holds);
        Some(if let Type::Map(key, _) = holder {
            let rest = [self.key(*key), self.expression(ty, depth)].map(Argument::Value);
            built_in(BuiltIn::Get, [&[Argument::ReadOnly(place)][..], &rest].concat())
        } else {
            let index = Argument::Value(self.index_into(&place));
            let list = Argument::Writable(place);
            if self.chance(50) {
                built_in(BuiltIn::Pop, vec![list])
            } else {
                built_in(BuiltIn::RemoveAt, vec![list, index])
            }
        })
    }

    fn operation(&mut self, ty: Type, depth: u32) -> Option<Expr> {
        let other = self.pick(&TYPES);
        let operand = |generator: &mut Self, ty| Argument::Value(generator.expression(ty, depth));
        let operands = |generator: &mut Self, ty| Box::new([ty; 2].map(|ty| generator.expression(ty, depth)));
        let separator = Argument::Value(Expr::String(self.pick(&[",", "a", ",", "a", " t", ",", "b", ""])));
        Some(match (ty, self.random.u32(..5), other) {
            (Type::Long | Type::String, 0, _) => Expr::Binary(Operator::Add, operands(self, ty)),
            (Type::Long, 1, _) if has_order(other) => Expr::Binary(Operator::Less, operands(self, other)),
            (Type::Long, 2, Type::Map(key, _)) => {
                let map = Argument::ReadOnly(self.place(other, Passing::ReadOnly));
                built_in(BuiltIn::Has, vec![map, Argument::Value(self.key(*key))])
            }
            (Type::Long, 3, Type::List(_) | Type::Map(..)) => built_in(BuiltIn::Len, vec![operand(self, other)]),
            (Type::Long, ..) => Expr::Binary(Operator::Equal, operands(self, other)),
            (Type::String, 1, _) => self.slice(ty),
            (Type::String, 2, _) => built_in(BuiltIn::Format, vec![operand(self, ty), operand(self, Type::Long)]),
            (Type::String, 3, _) => built_in(BuiltIn::Replace, vec![operand(self, ty), separator, operand(self, ty)]),
            (Type::String, ..) => {
                let parts = Argument::ReadOnly(self.place(STRINGS, Passing::ReadOnly));
                built_in(BuiltIn::Join, vec![parts, operand(self, ty)])
            }
            (Type::List(element), _, Type::Map(key, value)) if element == key || element == value => {
                let function = if element == key { BuiltIn::Keys } else { BuiltIn::Values };
                built_in(function, vec![Argument::ReadOnly(self.place(other, Passing::ReadOnly))])
            }
            (Type::List(Type::String), 0..3, _) => {
                built_in(BuiltIn::Split, vec![operand(self, Type::String), separator])
            }
            (Type::List(element), ..) => {
                let count = Argument::Value(Expr::Long(self.random.i64(0..4)));
                built_in(BuiltIn::Filled, vec![count, operand(self, *element)])
            }
            (Type::Node | Type::Map(..) | Type::Array(_), ..) => return None,
        })
    }

    fn slice(&mut self, ty: Type) -> Expr {
        let place = self.place(ty, Passing::ReadOnly);
        let last = self.guarded_index(&place);
        Expr::Slice(place, self.random.usize(..=last + 1), last + 1)
    }

    pub fn function_giving(&mut self, ty: Type) -> Option<Signature> {
        let functions: Vec<_> = self.scope.functions.iter().filter(|function| function.result == ty).collect();
        self.random.choice(functions).cloned()
    }

    /// The functions that suit a parameter `long f(long)`.
    pub fn callbacks(&self) -> Vec<Name> {
        let suits = |function: &&Signature| match function.parameters[..] {
            [Parameter::Variable(Variable { ty: Type::Long, passing: Passing::Value, .. })] => {
                function.result == Type::Long
            }
            _ => false,
        };
        self.scope.functions.iter().filter(suits).map(|function| function.name).collect()
    }

    pub fn call(&mut self, function: &Signature, depth: u32) -> Expr {
        let arguments = function.parameters.iter().map(|parameter| match parameter {
            Parameter::Variable(variable) => self.argument(variable.ty, variable.passing, depth),
            Parameter::Function(_) => Argument::Function(self.pick(&self.callbacks())),
        });
        Expr::Call(Callee::Named(function.name), arguments.collect())
    }

    pub fn argument(&mut self, ty: Type, passing: Passing, depth: u32) -> Argument {
        let ty = if let Type::Array(element) = ty { Type::List(element) } else { ty };
        match passing {
            Passing::Value => Argument::Value(self.initialiser(ty, depth)),
            Passing::Writable => Argument::Writable(self.place(ty, passing)),
            Passing::ReadOnly => match self.function_giving(ty) {
                Some(function) if depth > 0 && self.chance(30) => Argument::Value(self.call(&function, depth - 1)),
                _ => Argument::ReadOnly(self.place(ty, passing)),
            },
        }
    }

    pub fn place(&mut self, ty: Type, passing: Passing) -> Place {
        self.place_where(passing, |found| found == ty).0
    }

    /// Tries random paths until one has a type that is wanted. The latest variables are the likeliest.
    pub fn place_where(&mut self, passing: Passing, is_wanted: impl Fn(Type) -> bool) -> (Place, Type) {
        let guard_count = self.guards.len();
        loop {
            let count = self.scope.variables.len();
            let earliest = if self.chance(70) { count - 3 } else { 0 };
            let variable = self.scope.variables[self.random.usize(earliest..count)];
            if passing == Passing::Writable && variable.passing == Passing::ReadOnly {
                continue;
            }
            let (mut place, mut ty) = (Place { root: variable.name, steps: Vec::new() }, variable.ty);
            while self.chance(55)
                && let Some((step, part)) = self.step(&place, ty, passing)
            {
                place.steps.push(step);
                ty = part;
            }
            if is_wanted(ty) {
                return (self.with_effects(place), ty);
            }
            self.guards.truncate(guard_count);
        }
    }

    fn step(&mut self, place: &Place, ty: Type, passing: Passing) -> Option<(Step<Expr>, Type)> {
        match ty {
            Type::Long | Type::String => None,
            Type::Node => {
                let field = self.random.usize(..FIELDS.len());
                Some((Step::Field(field), FIELDS[field].1))
            }
            Type::List(element) | Type::Array(element) => Some((Step::Index(self.index_into(place)), *element)),
            Type::Map(key, value) => {
                let key = self.key(*key);
                if passing != Passing::Writable || self.chance(30) {
                    let arguments = vec![Argument::ReadOnly(place.clone()), Argument::Value(key.clone())];
                    self.guards.push(built_in(BuiltIn::Has, arguments));
                }
                Some((Step::Key(key), *value))
            }
        }
    }

    /// Now and then an index calls a function first, which may change the very list: `a[(f(1), 2)]`.
    fn with_effects(&mut self, mut place: Place) -> Place {
        for step in &mut place.steps {
            if let Step::Index(index) = step
                && self.chance(15)
                && let Some(function) = self.random.choice(self.callbacks())
            {
                let call = Expr::Call(Callee::Named(function), vec![Argument::Value(index.clone())]);
                *index = binary(Operator::Comma, call, index.clone());
            }
        }
        place
    }

    pub fn key(&mut self, ty: Type) -> Expr {
        let variables: Vec<_> = self.scope.variables.iter().filter(|variable| variable.ty == ty).copied().collect();
        if self.chance(30) {
            Expr::Read(Place { root: self.pick(&variables).name, steps: vec![] })
        } else {
            self.constant(ty, 1)
        }
    }

    pub fn index_into(&mut self, place: &Place) -> Expr {
        Expr::Long(self.guarded_index(place) as i64)
    }

    fn guarded_index(&mut self, place: &Place) -> usize {
        let index = self.pick(&[0, 0, 0, 1, 1, 2]);
        let length = built_in(BuiltIn::Len, vec![Argument::Value(Expr::Read(place.clone()))]);
        self.guards.push(binary(Operator::Less, Expr::Long(index as i64), length));
        index
    }
}
