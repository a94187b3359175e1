//! What a piece of code can name, and the ways to read, write and call those things.

use super::dice::Dice;
use super::source::element;
use super::types::{Length, Scalar, Type};

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub writable: bool,
}

#[derive(Clone)]
pub enum Parameter {
    Value(Type),
    /// A length, then an array of that many of these.
    Array(Type),
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
    /// It prints nothing and writes only its own variables, so it can be an operand.
    pub is_pure: bool,
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub dice: &'a Dice,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
}

/// A variable, element or field.
pub struct Place {
    pub text: String,
    pub ty: Type,
}

impl<'a> Scope<'a> {
    pub fn new(dice: &'a Dice) -> Self {
        Self { dice, variables: Vec::new(), functions: Vec::new() }
    }

    pub fn declare(&mut self, name: &str, ty: Type, writable: bool) {
        self.variables.push(Variable { name: name.into(), ty, writable });
    }

    pub fn readable(&self, depth: u32) -> (String, Scalar) {
        self.scalar_in(self.variables.iter(), depth)
    }

    pub fn writable(&self) -> (String, Scalar) {
        self.scalar_in(self.variables.iter().filter(|variable| variable.writable), 2)
    }

    fn scalar_in<'v>(&self, variables: impl Iterator<Item = &'v Variable>, depth: u32) -> (String, Scalar) {
        // Indexes are expressions too, so the last level holds plain variables only.
        let variables = variables.filter(|variable| depth > 0 || matches!(variable.ty, Type::Scalar(_)));
        match self.place(variables, &|ty| matches!(ty, Type::Scalar(_)), depth) {
            Some(Place { text, ty: Type::Scalar(scalar) }) => (text, scalar),
            _ => unreachable!("every scope has a scalar"),
        }
    }

    /// A part of one of `variables` that has a `wanted` type.
    pub fn place<'v>(
        &self,
        variables: impl Iterator<Item = &'v Variable>,
        wanted: &dyn Fn(&Type) -> bool,
        depth: u32,
    ) -> Option<Place> {
        let variable = self.dice.pick_any(variables.filter(|variable| holds(&variable.ty, wanted)))?;
        let (mut text, mut ty) = (variable.name.clone(), &variable.ty);
        while !wanted(ty) {
            (text, ty) = match ty {
                Type::Array { element: inner, length } => {
                    (element(&text, &self.index(length, depth - 1), &length.to_string()), &**inner)
                }
                Type::Struct { fields, .. } => {
                    let fields = fields.iter().enumerate().filter(|(_, field)| holds(field, wanted));
                    self.dice.pick_any(fields).map(|(index, field)| (format!("{text}.f{index}"), field))?
                }
                Type::Scalar(_) => return None,
            };
        }
        Some(Place { text, ty: ty.clone() })
    }

    fn index(&self, length: &Length, depth: u32) -> String {
        let value = self.integer(depth).text;
        match (self.dice.dare(), self.dice.below(4), length) {
            (true, 0, _) => format!("{value} % {length}"),
            (true, 1, _) => format!("{value} & 7"),
            (true, ..) => format!("(unsigned){value} % ({length} + 1)"),
            (false, 0, Length::Fixed(length)) => self.dice.below(*length).to_string(),
            (false, 1, _) => format!("{value} & ({length} - 1)"),
            (false, 2, _) => format!("({value} % {length} + {length}) % {length}"),
            (false, ..) => format!("(unsigned){value} % {length}"),
        }
    }

    /// Something to assign, pass or return as a `ty`, which is a scalar or a struct.
    pub fn value(&self, ty: &Type, depth: u32) -> String {
        if let Type::Scalar(scalar) = ty {
            return self.convertible(self.operand(depth), *scalar);
        }
        let copy = || self.place(self.variables.iter(), &|found| found == ty, 1).expect("a global of each struct").text;
        let makers = self.functions.iter().filter(|it| it.is_pure && it.result.as_ref() == Some(ty));
        match (self.dice.below(4), self.dice.pick_any(makers)) {
            (0 | 1, Some(function)) if depth > 0 => self.call(function, depth - 1),
            (2, _) => format!("({} ? {} : {})", self.expression(1).text, copy(), copy()),
            _ => copy(),
        }
    }

    pub fn call(&self, function: &Function, depth: u32) -> String {
        let arguments = function.parameters.iter().map(|parameter| match parameter {
            Parameter::Value(ty) => self.value(ty, depth),
            Parameter::Array(element) => self.array_argument(element),
        });
        format!("{}({})", function.name, arguments.collect::<Vec<_>>().join(", "))
    }

    fn array_argument(&self, wanted: &Type) -> String {
        let fits = |ty: &Type| matches!(ty, Type::Array { element, .. } if **element == *wanted);
        match self.place(self.variables.iter(), &fits, 1) {
            Some(Place { text, ty: Type::Array { length, .. } }) => format!("{length}, {text}"),
            _ => unreachable!("array parameters take their types from globals"),
        }
    }
}

fn holds(ty: &Type, wanted: &dyn Fn(&Type) -> bool) -> bool {
    wanted(ty)
        || match ty {
            Type::Scalar(_) => false,
            Type::Struct { fields, .. } => fields.iter().any(|field| holds(field, wanted)),
            Type::Array { element, .. } => holds(element, wanted),
        }
}
