//! Runs a random program as the manual says, with every copy made and nothing moved or shared.

mod built_ins;
mod memory;
mod value;

use std::collections::HashMap;
use std::rc::Rc;

use crate::program::*;
use memory::{Address, Memory};
use value::Value;

const MOST_STATEMENTS_RUN: usize = 3000;
/// In printed bytes. Values that are copied into themselves double in size.
const LARGEST_VALUE: usize = 2000;

/// Why a statement did not simply end.
pub enum Stop {
    Break,
    Continue,
    Return(Value),
    /// With words that the message must hold.
    Fault(&'static str),
    /// The program recurses or grows too large, or the manual leaves its result open.
    Unpredictable,
}

impl Stop {
    const OUT_OF_BOUNDS: Stop = Stop::Fault("out of bounds");
}

type Outcome<T> = Result<T, Stop>;

/// An argument whose indices, keys or value are worked out.
enum Operand {
    Value(Value),
    Place(Address),
    Function(Rc<Function>),
}

/// No function is ever running twice, so a name has one meaning at a time, and there are no frames.
#[derive(Clone, Default)]
pub struct Model {
    memory: Memory,
    addresses: HashMap<Name, Address>,
    functions: HashMap<Name, Rc<Function>>,
    running: Vec<Name>,
    statements_run: usize,
    pub output: String,
    /// The number of the statement that is running, or that faulted.
    pub statement: usize,
}

impl Model {
    pub fn execute(&mut self, statement: &Statement) -> Outcome<()> {
        self.statement = statement.number;
        self.statements_run += 1;
        if self.statements_run > MOST_STATEMENTS_RUN {
            return Err(Stop::Unpredictable);
        }
        match &statement.kind {
            StatementKind::Declare(variable, value) => {
                let operand = self.operands(std::slice::from_ref(value))?.remove(0);
                self.bind(variable, operand)?;
            }
            StatementKind::Define(function) => {
                self.functions.insert(function.name, function.clone());
            }
            StatementKind::Assign(place, value) => {
                let address = self.address(place)?;
                let value = self.evaluate(value)?;
                self.store(&address, value)?;
            }
            StatementKind::AddAssign(place, value) => {
                let address = self.address(place)?;
                let old = self.memory.old_value(&address)?;
                let sum = add(old, self.evaluate(value)?)?;
                self.store(&address, sum)?;
            }
            StatementKind::Evaluate(value) => {
                self.evaluate(value)?;
            }
            StatementKind::Print(value) => {
                let line = match self.evaluate(value)? {
                    Value::String(text) => text,
                    value => value.to_string(),
                };
                self.output += &(line + "\n");
            }
            StatementKind::If(condition, body) => {
                if self.evaluate(condition)?.long() != 0 {
                    self.block(body)?;
                }
            }
            StatementKind::Repeat(times, body) => self.repeat(*times, body, |_, _| Ok(()))?,
            StatementKind::ForEach { key, element, collection, body } => {
                self.scope(|model| model.for_each(key.as_ref(), element, collection, body))?;
            }
            StatementKind::Break => return Err(Stop::Break),
            StatementKind::Continue => return Err(Stop::Continue),
            StatementKind::Return(value) => return Err(Stop::Return(self.evaluate(value)?)),
        }
        Ok(())
    }

    /// Ends the loans that `run` makes, however it ends.
    fn scope<T>(&mut self, run: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let loans = self.memory.loans.len();
        let outcome = run(self);
        self.memory.loans.truncate(loans);
        outcome
    }

    fn block(&mut self, statements: &[Statement]) -> Outcome<()> {
        self.scope(|model| statements.iter().try_for_each(|statement| model.execute(statement)))
    }

    fn repeat(
        &mut self,
        times: usize,
        body: &[Statement],
        start_pass: impl Fn(&mut Self, usize) -> Outcome<()>,
    ) -> Outcome<()> {
        for pass in 0..times {
            start_pass(self, pass)?;
            match self.block(body) {
                Ok(()) | Err(Stop::Continue) => {}
                Err(Stop::Break) => break,
                Err(stop) => return Err(stop),
            }
        }
        Ok(())
    }

    fn for_each(
        &mut self,
        key: Option<&Variable>,
        element: &Variable,
        over: &Argument,
        body: &[Statement],
    ) -> Outcome<()> {
        let collection = match self.operands(std::slice::from_ref(over))?.remove(0) {
            Operand::Place(address) => address,
            Operand::Value(Value::String(text)) => {
                self.keep(self.statement, Value::List(text.bytes().map(|byte| Value::Long(byte.into())).collect()))
            }
            Operand::Value(value) => self.keep(self.statement, value),
            Operand::Function(_) => unreachable!("no loop visits a function"),
        };
        self.memory.loans.push(collection.clone());
        let length = self.memory.find(&collection)?.length();
        self.repeat(length, body, |model, pass| {
            let mut step = Step::Index(Value::Long(pass as i64));
            if let Some(key) = key {
                let found = model.memory.find(&collection)?.entries()[pass].0.clone();
                step = Step::Key(found.clone());
                model.bind(key, Operand::Value(found))?;
            }
            model.bind(element, Operand::Place(collection.then(step)))
        })
    }

    fn keep(&mut self, name: Name, value: Value) -> Address {
        self.memory.variables.insert(name, value);
        Address::of(name)
    }

    fn bind(&mut self, variable: &Variable, operand: Operand) -> Outcome<()> {
        let address = match operand {
            Operand::Value(value) => self.keep(variable.name, value),
            Operand::Place(address) if variable.passing == Passing::Value => {
                let copy = self.memory.find(&address)?.clone();
                self.keep(variable.name, copy)
            }
            Operand::Place(address) => address,
            Operand::Function(_) => unreachable!("no variable holds a function"),
        };
        if let Type::Array(_) = variable.ty {
            self.memory.loans.push(address.clone());
        }
        self.addresses.insert(variable.name, address);
        Ok(())
    }

    fn store(&mut self, address: &Address, value: Value) -> Outcome<()> {
        self.memory.make_keys(address)?;
        *self.memory.find_unused(address)? = value;
        Ok(())
    }

    /// Works out the indices and keys, and looks nothing up yet.
    fn address(&mut self, place: &Place) -> Outcome<Address> {
        let mut address = self.addresses[&place.root].clone();
        for step in &place.steps {
            address.steps.push(match step {
                Step::Field(field) => Step::Field(*field),
                Step::Index(index) => Step::Index(self.evaluate(index)?),
                Step::Key(key) => Step::Key(self.evaluate(key)?),
            });
        }
        Ok(address)
    }

    fn read(&mut self, place: &Place) -> Outcome<Value> {
        let address = self.address(place)?;
        self.memory.find(&address).cloned()
    }

    fn evaluate(&mut self, expr: &Expr) -> Outcome<Value> {
        let value = match expr {
            Expr::Long(number) => Value::Long(*number),
            Expr::String(text) => Value::String(text.to_string()),
            Expr::Read(place) => self.read(place)?,
            Expr::Braces(ty, parts) => {
                Value::from_braces(*ty, parts.iter().map(|part| self.evaluate(part)).collect::<Outcome<_>>()?)
            }
            Expr::Slice(place, from, to) => match self.read(place)? {
                Value::String(text) => Value::String(text.get(*from..*to).ok_or(Stop::OUT_OF_BOUNDS)?.into()),
                mut list => Value::List(list.parts().get(*from..*to).ok_or(Stop::OUT_OF_BOUNDS)?.into()),
            },
            Expr::Binary(operator, operands) => self.binary(*operator, operands)?,
            Expr::Conditional(parts) => {
                let chosen = if self.evaluate(&parts[0])?.long() != 0 { 1 } else { 2 };
                self.evaluate(&parts[chosen])?
            }
            Expr::Call(callee, arguments) => self.scope(|model| model.call(*callee, arguments))?,
        };
        if value.to_string().len() > LARGEST_VALUE { Err(Stop::Unpredictable) } else { Ok(value) }
    }

    fn binary(&mut self, operator: Operator, [left, right]: &[Expr; 2]) -> Outcome<Value> {
        let left = self.evaluate(left)?;
        match operator {
            Operator::Add => add(left, self.evaluate(right)?),
            Operator::Equal => Ok(Value::Long(left.equals(&self.evaluate(right)?).into())),
            Operator::Less => Ok(Value::Long((left < self.evaluate(right)?).into())),
            Operator::And if left.long() == 0 => Ok(left),
            Operator::And | Operator::Comma => self.evaluate(right),
        }
    }

    /// Works out all indices, keys and values, then makes missing keys, and only then lends elements.
    fn operands(&mut self, arguments: &[Argument]) -> Outcome<Vec<Operand>> {
        let mut operands = Vec::new();
        for argument in arguments {
            operands.push(match argument {
                Argument::Value(value) => Operand::Value(self.evaluate(value)?),
                Argument::ReadOnly(place) | Argument::Writable(place) => Operand::Place(self.address(place)?),
                Argument::Function(name) => Operand::Function(self.functions[name].clone()),
            });
        }
        for (argument, operand) in arguments.iter().zip(&operands) {
            if let (Argument::Writable(_), Operand::Place(address)) = (argument, operand) {
                self.memory.make_keys(address)?;
            }
        }
        for operand in &operands {
            if let Operand::Place(address) = operand {
                self.memory.lend(address)?;
            }
        }
        Ok(operands)
    }

    fn call(&mut self, callee: Callee, arguments: &[Argument]) -> Outcome<Value> {
        let operands = self.operands(arguments)?;
        match callee {
            Callee::Named(name) => self.run_function(&self.functions[&name].clone(), operands),
            Callee::BuiltIn(function) => {
                let (mut places, mut values) = (Vec::new(), Vec::new());
                for operand in operands {
                    match operand {
                        Operand::Place(address) => places.push(address),
                        Operand::Value(value) => values.push(value),
                        Operand::Function(_) => unreachable!("no built-in is given a function"),
                    }
                }
                built_ins::call(&mut self.memory, function, &places, &values)
            }
        }
    }

    fn run_function(&mut self, function: &Function, operands: Vec<Operand>) -> Outcome<Value> {
        if self.running.contains(&function.name) {
            return Err(Stop::Unpredictable);
        }
        for pair in function.parameters.iter().zip(operands) {
            match pair {
                (Parameter::Variable(variable), operand) => self.bind(variable, operand)?,
                (Parameter::Function(name), Operand::Function(argument)) => {
                    self.functions.insert(*name, argument);
                }
                (Parameter::Function(_), _) => unreachable!("the argument is a function"),
            }
        }
        let caller = self.statement;
        self.running.push(function.name);
        let stop = self.block(&function.body).expect_err("a function ends with a `return`");
        let Stop::Return(result) = stop else { return Err(stop) };
        self.running.pop();
        self.statement = caller;
        Ok(result)
    }
}

fn add(left: Value, right: Value) -> Outcome<Value> {
    match left {
        Value::Long(left) => left.checked_add(right.long()).map(Value::Long).ok_or(Stop::Fault("overflow")),
        _ => Ok(Value::String(format!("{}{}", left.string(), right.string()))),
    }
}
