//! The model's variables and loans. An address is a path from a variable, and a loan is the address of a
//! list or map. So whatever holds one that is in use has an address that a loan starts with.

use std::collections::HashMap;

use super::value::Value;
use super::{Outcome, Stop};
use crate::program::{Name, Step};

#[derive(Clone)]
pub struct Address {
    pub root: Name,
    pub steps: Vec<Step<Value>>,
}

impl Address {
    pub fn of(root: Name) -> Self {
        Self { root, steps: Vec::new() }
    }

    pub fn then(&self, step: Step<Value>) -> Self {
        Self { root: self.root, steps: [&self.steps[..], &[step]].concat() }
    }

    fn first(&self, count: usize) -> Self {
        Self { root: self.root, steps: self.steps[..count].to_vec() }
    }

    fn holds(&self, other: &Address) -> bool {
        self.root == other.root && other.steps.starts_with(&self.steps)
    }
}

#[derive(Clone, Default)]
pub struct Memory {
    pub variables: HashMap<Name, Value>,
    pub loans: Vec<Address>,
}

impl Memory {
    pub fn find(&mut self, address: &Address) -> Outcome<&mut Value> {
        let mut value = self.variables.get_mut(&address.root).unwrap();
        for step in &address.steps {
            value = match step {
                Step::Field(field) => &mut value.parts()[*field],
                Step::Index(index) => value.parts().get_mut(index.long() as usize).ok_or(Stop::OUT_OF_BOUNDS)?,
                Step::Key(key) => value.get(key).ok_or(Stop::Fault("key"))?,
            };
        }
        Ok(value)
    }

    pub fn make_keys(&mut self, address: &Address) -> Outcome<()> {
        for (depth, step) in address.steps.iter().enumerate() {
            let map = address.first(depth);
            if let Step::Key(key) = step
                && self.find(&map)?.get(key).is_none()
            {
                self.find_unused(&map)?.make(key);
            }
        }
        Ok(())
    }

    /// For a change of length or keys, or to replace the value.
    pub fn find_unused(&mut self, address: &Address) -> Outcome<&mut Value> {
        if self.loans.iter().any(|loan| address.holds(loan)) {
            return Err(Stop::Fault("is in use"));
        }
        self.find(address)
    }

    /// Puts the nearest list or map above an address in use, if there is one.
    pub fn lend(&mut self, address: &Address) -> Outcome<()> {
        self.find(address)?;
        if let Some(depth) = address.steps.iter().rposition(|step| !matches!(step, Step::Field(_))) {
            self.loans.push(address.first(depth));
        }
        Ok(())
    }

    /// The value that `+=` starts from, for which a missing key reads as zero.
    pub fn old_value(&self, address: &Address) -> Outcome<Value> {
        let mut copy =
            Memory { variables: [(address.root, self.variables[&address.root].clone())].into(), loans: vec![] };
        copy.make_keys(address)?;
        copy.find(address).cloned()
    }
}
