//! Makes a random program from a seed, together with what it must do.
//!
//! Each outermost statement is tried on the model as it is made. Nearly all that fault are thrown away,
//! so that a program goes a long way before its first fault, if it has one.

mod expressions;
mod statements;

use crate::model::{Model, Stop};
use crate::program::*;
use crate::source::source;

/// With each type come those of its parts, and of its keys and values as lists.
const TYPES: [Type; 12] = [
    Type::Long,
    Type::String,
    Type::Node,
    LONGS,
    STRINGS,
    NODES,
    INDEX,
    Type::List(&LONGS),
    Type::Map(&Type::Long, &Type::String),
    Type::Map(&Type::String, &Type::Long),
    Type::Map(&Type::Long, &Type::Node),
    Type::Map(&LONGS, &Type::Long),
];

const FEWEST_STATEMENTS: usize = 25;
const MOST_STATEMENTS: usize = 50;

pub struct Prediction {
    pub source: String,
    pub output: String,
    pub fault: Option<Fault>,
}

pub struct Fault {
    pub line: usize,
    /// What the message must hold.
    pub words: &'static str,
}

/// What can be written at a point of the program.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    functions: Vec<Signature>,
    result: Option<Type>,
    is_in_loop: bool,
    depth: usize,
}

#[derive(Clone)]
struct Signature {
    name: Name,
    parameters: Vec<Parameter>,
    result: Type,
}

struct Generator {
    random: fastrand::Rng,
    scope: Scope,
    names: usize,
    /// Conditions under which the indices and keys of the statement being made are there.
    guards: Vec<Expr>,
}

pub fn program(seed: u64) -> Prediction {
    let mut generator =
        Generator { random: fastrand::Rng::with_seed(seed), scope: Scope::default(), names: 0, guards: Vec::new() };
    let mut statements: Vec<_> = TYPES.into_iter().map(|ty| generator.constant_declaration(ty)).collect();
    let mut model = Model::default();
    assert!(statements.iter().all(|statement| model.execute(statement).is_ok()));

    let may_fault = generator.chance(40);
    let mut fault = None;
    while statements.len() < MOST_STATEMENTS && fault.is_none() {
        let (scope, mut trial) = (generator.scope.clone(), model.clone());
        let statement = generator.statement();
        match trial.execute(&statement) {
            Ok(()) => {}
            Err(Stop::Fault(words)) if may_fault && statements.len() > FEWEST_STATEMENTS && generator.keeps(words) => {
                fault = Some(words)
            }
            Err(_) => {
                generator.scope = scope;
                continue;
            }
        }
        model = trial;
        statements.push(statement);
    }
    // Not all are printed, as an earlier use of the others is then their last, and a move.
    for variable in generator.scope.variables.clone() {
        let print = generator.numbered(StatementKind::Print(Expr::Read(Place { root: variable.name, steps: vec![] })));
        if generator.chance(70) && (fault.is_some() || model.execute(&print).is_ok()) {
            statements.push(print);
        }
    }

    let source = source(&statements, generator.chance(50));
    let mark = format!("// {}", model.statement);
    let line = || 1 + source.lines().position(|line| line.ends_with(&mark)).unwrap();
    let fault = fault.map(|words| Fault { line: line(), words });
    Prediction { source, output: model.output, fault }
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// Missing keys and bad indices come up so often that they would crowd out the other faults.
    fn keeps(&mut self, fault: &str) -> bool {
        !matches!(fault, "key" | "out of bounds") || self.chance(10)
    }

    fn name(&mut self) -> Name {
        self.names += 1;
        self.names
    }

    fn numbered(&mut self, kind: StatementKind) -> Statement {
        Statement { number: self.name(), kind }
    }
}
