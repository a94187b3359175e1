//! The model's values: plain trees, which are copied whole.

use std::fmt::{self, Display, Formatter};

use crate::program::{FIELDS, Type};
use crate::source::commas;

/// The derived order is Toy's for the types that have one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Long(i64),
    String(String),
    Node(Vec<Value>),
    List(Vec<Value>),
    /// In the order of insertion, and with the value that a missing key gets.
    Map(Vec<(Value, Value)>, Box<Value>),
}

impl Value {
    pub fn zero(ty: Type) -> Self {
        match ty {
            Type::Long => Value::Long(0),
            Type::String => Value::String(String::new()),
            Type::Node => Value::Node(FIELDS.map(|(_, ty)| Value::zero(ty)).into()),
            Type::List(_) | Type::Array(_) => Value::List(Vec::new()),
            Type::Map(_, value) => Value::Map(Vec::new(), Box::new(Value::zero(*value))),
        }
    }

    pub fn from_braces(ty: Type, parts: Vec<Value>) -> Self {
        match ty {
            Type::Node => Value::Node(parts),
            Type::Map(..) => {
                let mut map = Value::zero(ty);
                for pair in parts.chunks(2) {
                    *map.make(&pair[0]) = pair[1].clone();
                }
                map
            }
            _ => Value::List(parts),
        }
    }

    pub fn long(&self) -> i64 {
        let Value::Long(number) = self else { panic!("{self} is no number") };
        *number
    }

    pub fn string(&self) -> &str {
        let Value::String(text) = self else { panic!("{self} is no string") };
        text
    }

    /// A list's elements, or a struct's fields.
    pub fn parts(&mut self) -> &mut Vec<Value> {
        let (Value::List(parts) | Value::Node(parts)) = self else { panic!("{self} has no parts") };
        parts
    }

    pub fn entries(&mut self) -> &mut Vec<(Value, Value)> {
        let Value::Map(entries, _) = self else { panic!("{self} is no map") };
        entries
    }

    pub fn get(&mut self, key: &Value) -> Option<&mut Value> {
        self.entries().iter_mut().find(|entry| entry.0 == *key).map(|entry| &mut entry.1)
    }

    pub fn make(&mut self, key: &Value) -> &mut Value {
        if self.get(key).is_none()
            && let Value::Map(entries, zero) = self
        {
            entries.push((key.clone(), (**zero).clone()));
        }
        self.get(key).unwrap()
    }

    pub fn length(&self) -> usize {
        match self {
            Value::String(text) => text.len(),
            Value::List(elements) => elements.len(),
            Value::Map(entries, _) => entries.len(),
            Value::Long(_) | Value::Node(_) => panic!("{self} has no length"),
        }
    }

    /// Toy's `==`, for which the order of a map's keys does not matter.
    pub fn equals(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Node(left), Value::Node(right)) | (Value::List(left), Value::List(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(|(left, right)| left.equals(right))
            }
            (Value::Map(left, _), Value::Map(right, _)) => {
                let is_in_right =
                    |(key, value): &(Value, Value)| right.iter().any(|it| it.0 == *key && it.1.equals(value));
                left.len() == right.len() && left.iter().all(is_in_right)
            }
            _ => self == other,
        }
    }
}

/// As `printf` shows a value inside braces. No random string needs an escape.
impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let parts = match self {
            Value::Long(number) => return write!(out, "{number}"),
            Value::String(text) => return write!(out, "\"{text}\""),
            Value::Node(fields) => {
                commas(FIELDS.iter().zip(fields).map(|((name, _), value)| format!("{name} = {value}")))
            }
            Value::List(elements) => commas(elements),
            Value::Map(entries, _) => commas(entries.iter().map(|(key, value)| format!("{key}: {value}"))),
        };
        write!(out, "{{{parts}}}")
    }
}
