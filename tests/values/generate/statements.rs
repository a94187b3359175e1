//! Random statements and functions.

use std::rc::Rc;

use super::expressions::{binary, built_in, has_order};
use super::{Generator, Scope, Signature, TYPES};
use crate::program::*;

const DEEPEST_BLOCK: usize = 3;
const DEEPEST_EXPRESSION: u32 = 2;

impl Generator {
    pub fn constant_declaration(&mut self, ty: Type) -> Statement {
        let value = self.constant(ty, 3);
        let variable = self.declare(ty, Passing::Value);
        self.numbered(StatementKind::Declare(variable, Argument::Value(value)))
    }

    /// Most statements that could miss an index or a key stand under an `if` that it is there.
    pub fn statement(&mut self) -> Statement {
        let outer_guards = std::mem::take(&mut self.guards);
        let scope = self.scope.clone();
        let kind = self.statement_kind();
        let guards = std::mem::replace(&mut self.guards, outer_guards);
        let declares = matches!(kind, StatementKind::Declare(..));
        let statement = self.numbered(kind);
        let condition = guards.into_iter().reduce(|left, right| binary(Operator::And, left, right));
        let Some(condition) = condition.filter(|_| self.chance(93)) else { return statement };
        let mut body = vec![statement];
        if declares {
            body.extend(self.block());
        }
        self.scope = scope;
        self.numbered(StatementKind::If(condition, body))
    }

    fn statement_kind(&mut self) -> StatementKind {
        let can_nest = self.scope.depth < DEEPEST_BLOCK;
        let ty = self.pick(&TYPES);
        match self.random.u32(..100) {
            0..12 if can_nest => self.declaration(ty),
            12..22 if self.scope.depth < 2 => self.definition(),
            22..34 if can_nest => self.for_each(),
            34..37 if can_nest => StatementKind::Repeat(self.random.usize(1..7), self.loop_body()),
            37..44 => self.early_exit(),
            44..56 => {
                StatementKind::Assign(self.place(ty, Passing::Writable), self.initialiser(ty, DEEPEST_EXPRESSION))
            }
            56..62 => self.addition(),
            62..76 => StatementKind::Evaluate(self.change()),
            76..88 if !self.scope.functions.is_empty() => {
                let function = self.pick(&self.scope.functions.clone());
                let call = self.call(&function, DEEPEST_EXPRESSION);
                if self.chance(50) { StatementKind::Print(call) } else { StatementKind::Evaluate(call) }
            }
            _ => match self.expression(ty, DEEPEST_EXPRESSION) {
                // A literal would be a format.
                Expr::String(_) => StatementKind::Print(Expr::Read(self.place(ty, Passing::ReadOnly))),
                value => StatementKind::Print(value),
            },
        }
    }

    fn block(&mut self) -> Vec<Statement> {
        let scope = self.scope.clone();
        self.scope.depth += 1;
        let statements = (0..self.random.usize(1..5)).map(|_| self.statement()).collect();
        self.scope = scope;
        statements
    }

    fn loop_body(&mut self) -> Vec<Statement> {
        let was_in_loop = std::mem::replace(&mut self.scope.is_in_loop, true);
        let body = self.block();
        self.scope.is_in_loop = was_in_loop;
        body
    }

    fn passing(&mut self) -> Passing {
        self.pick(&[Passing::Value, Passing::Value, Passing::ReadOnly, Passing::Writable])
    }

    fn declare(&mut self, ty: Type, passing: Passing) -> Variable {
        let variable = Variable { name: self.name(), ty, passing };
        self.scope.variables.push(variable);
        variable
    }

    /// An outermost variable may be a global, which cannot be a reference.
    fn declaration(&mut self, ty: Type) -> StatementKind {
        let passing = if self.scope.depth == 0 { Passing::Value } else { self.passing() };
        let value = self.argument(ty, passing, DEEPEST_EXPRESSION);
        self.favour_lender(&value);
        StatementKind::Declare(self.declare(ty, passing), value)
    }

    /// Makes the code that follows likely to touch the variable that a loan comes from.
    fn favour_lender(&mut self, loan: &Argument) {
        if let Argument::ReadOnly(place) | Argument::Writable(place) = loan {
            let lender = self.scope.variables.iter().find(|variable| variable.name == place.root).copied();
            self.scope.variables.extend(lender);
        }
    }

    fn definition(&mut self) -> StatementKind {
        let outer = self.scope.clone();
        let is_callback = self.chance(25);
        let result = if is_callback { Type::Long } else { self.pick(&TYPES) };
        // Some variables are hidden from it, since those that are captured are never moved.
        let variables = outer.variables.iter().enumerate().filter(|(index, _)| *index < TYPES.len() || self.chance(40));
        let variables = variables.map(|(_, variable)| *variable).collect();
        self.scope =
            Scope { variables, result: Some(result), is_in_loop: false, depth: outer.depth + 1, ..outer.clone() };
        let parameters: Vec<_> = if is_callback {
            vec![Parameter::Variable(self.declare(Type::Long, Passing::Value))]
        } else {
            (0..self.random.usize(..4)).map(|_| self.parameter()).collect()
        };
        let mut body: Vec<_> = (0..self.random.usize(1..5)).map(|_| self.statement()).collect();
        let value = loop {
            let value = self.initialiser(result, 1);
            if std::mem::take(&mut self.guards).is_empty() {
                break value;
            }
        };
        body.push(self.numbered(StatementKind::Return(value)));
        self.scope = outer;
        let name = self.name();
        self.scope.functions.push(Signature { name, parameters: parameters.clone(), result });
        StatementKind::Define(Rc::new(Function { name, parameters, result, body }))
    }

    fn parameter(&mut self) -> Parameter {
        if self.chance(20) && !self.callbacks().is_empty() {
            let name = self.name();
            let parameters = vec![Parameter::Variable(Variable { name, ty: Type::Long, passing: Passing::Value })];
            self.scope.functions.push(Signature { name, parameters, result: Type::Long });
            return Parameter::Function(name);
        }
        let passing = self.passing();
        let ty = match self.pick(&TYPES) {
            Type::List(element) if passing != Passing::Value && self.chance(40) => Type::Array(element),
            ty => ty,
        };
        Parameter::Variable(self.declare(ty, passing))
    }

    fn for_each(&mut self) -> StatementKind {
        let mut passing = self.passing();
        let (place, ty) = self.place_where(passing, |ty| !matches!(ty, Type::Long | Type::Node));
        let collection = match passing {
            _ if ty == Type::String => {
                passing = Passing::Value;
                Argument::Value(Expr::Read(place))
            }
            Passing::Writable => Argument::Writable(place),
            Passing::Value | Passing::ReadOnly => match self.function_giving(ty) {
                Some(function) if self.chance(40) => Argument::Value(self.call(&function, 1)),
                _ => Argument::ReadOnly(place),
            },
        };
        let scope = self.scope.clone();
        self.favour_lender(&collection);
        let (key, element) = match ty {
            Type::Map(key, value) => (Some(self.declare(*key, Passing::Value)), self.declare(*value, passing)),
            Type::List(element) | Type::Array(element) => (None, self.declare(*element, passing)),
            Type::String | Type::Long | Type::Node => (None, self.declare(Type::Long, passing)),
        };
        let body = self.loop_body();
        self.scope = scope;
        StatementKind::ForEach { key, element, collection, body }
    }

    fn early_exit(&mut self) -> StatementKind {
        let operands = [Type::Long; 2].map(|ty| self.expression(ty, 1));
        let condition = Expr::Binary(Operator::Less, operands.into());
        let result = self.scope.result;
        let exit = match result {
            Some(ty) if !self.scope.is_in_loop || self.chance(50) => StatementKind::Return(self.initialiser(ty, 1)),
            _ if self.scope.is_in_loop && self.chance(50) => StatementKind::Break,
            _ if self.scope.is_in_loop => StatementKind::Continue,
            _ => StatementKind::Evaluate(self.change()),
        };
        StatementKind::If(condition, vec![self.numbered(exit)])
    }

    /// `x += y`, or `x = x + y`, which the compiler treats alike where it can.
    fn addition(&mut self) -> StatementKind {
        let ty = self.pick(&[Type::Long, Type::String, Type::String]);
        let place = self.place(ty, Passing::Writable);
        let value = self.expression(ty, DEEPEST_EXPRESSION);
        if self.chance(70) {
            StatementKind::AddAssign(place, value)
        } else {
            StatementKind::Assign(place.clone(), binary(Operator::Add, Expr::Read(place), value))
        }
    }

    /// A call of a built-in that changes its first argument.
    fn change(&mut self) -> Expr {
        let (place, ty) = self.place_where(Passing::Writable, |ty| !matches!(ty, Type::Long | Type::Array(_)));
        let small = Argument::Value(Expr::Long(self.random.i64(0..4)));
        let (function, rest) = match (ty, self.random.u32(..10)) {
            (Type::List(element), 0..4) => (BuiltIn::Push, vec![self.argument(*element, Passing::Value, 2)]),
            (Type::List(element), 4) => {
                let index = Argument::Value(self.index_into(&place));
                (BuiltIn::Insert, vec![index, self.argument(*element, Passing::Value, 2)])
            }
            (Type::List(element), 5) => (BuiltIn::Resize(*element), vec![small]),
            (Type::List(_), 6) if has_order(ty) => (BuiltIn::Sort, vec![]),
            (Type::List(_), 6..8) => (BuiltIn::Reverse, vec![]),
            (Type::Map(key, _), 0..7) => (BuiltIn::Erase, vec![Argument::Value(self.key(*key))]),
            _ => (BuiltIn::Swap, vec![Argument::Writable(self.place(ty, Passing::Writable))]),
        };
        built_in(function, [vec![Argument::Writable(place)], rest].concat())
    }
}
