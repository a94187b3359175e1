//! What the built-ins and the library's functions give, and when they stop.

use super::memory::{Address, Memory};
use super::value::Value;
use super::{Outcome, Stop};
use crate::program::{BuiltIn, Step};

/// What stands for the result of a function that has none.
const NOTHING: Value = Value::Long(0);

/// The arguments come apart: the places among them, already lent, and the others.
pub fn call(memory: &mut Memory, function: BuiltIn, places: &[Address], values: &[Value]) -> Outcome<Value> {
    let text = |index: usize| values[index].string();
    Ok(match function {
        BuiltIn::Len => Value::Long(values[0].length() as i64),
        BuiltIn::Push => {
            memory.find_unused(&places[0])?.parts().push(values[0].clone());
            NOTHING
        }
        BuiltIn::Pop => {
            let is_empty = memory.find(&places[0])?.length() == 0;
            resizable(memory, &places[0], is_empty.then_some(Stop::Fault("empty")))?.pop().unwrap()
        }
        BuiltIn::Insert => {
            let index = values[0].long() as usize;
            let is_outside = index > memory.find(&places[0])?.length();
            resizable(memory, &places[0], is_outside.then_some(Stop::OUT_OF_BOUNDS))?.insert(index, values[1].clone());
            NOTHING
        }
        BuiltIn::RemoveAt => {
            let index = values[0].long() as usize;
            let is_outside = index >= memory.find(&places[0])?.length();
            resizable(memory, &places[0], is_outside.then_some(Stop::OUT_OF_BOUNDS))?.remove(index)
        }
        BuiltIn::Resize(element) => {
            let length = values[0].long() as usize;
            // The manual does not say whether a list in use can be given the length that it has.
            if memory.find(&places[0])?.length() == length && memory.find_unused(&places[0]).is_err() {
                return Err(Stop::Unpredictable);
            }
            memory.find_unused(&places[0])?.parts().resize(length, Value::zero(element));
            NOTHING
        }
        BuiltIn::Filled => Value::List(vec![values[1].clone(); values[0].long() as usize]),
        BuiltIn::Swap => {
            let first = memory.find_unused(&places[0])?.clone();
            let second = std::mem::replace(memory.find_unused(&places[1])?, first);
            *memory.find(&places[0])? = second;
            NOTHING
        }
        BuiltIn::Sort => {
            movable(memory, &places[0])?.sort();
            NOTHING
        }
        BuiltIn::Reverse => {
            movable(memory, &places[0])?.reverse();
            NOTHING
        }
        BuiltIn::Has => Value::Long(memory.find(&places[0])?.get(&values[0]).is_some().into()),
        BuiltIn::Get => memory.find(&places[0])?.get(&values[0]).cloned().unwrap_or_else(|| values[1].clone()),
        BuiltIn::Erase => {
            let is_there = memory.find(&places[0])?.get(&values[0]).is_some();
            if is_there {
                memory.find_unused(&places[0])?.entries().retain(|entry| entry.0 != values[0]);
            }
            Value::Long(is_there.into())
        }
        BuiltIn::Keys => Value::List(memory.find(&places[0])?.entries().iter().map(|it| it.0.clone()).collect()),
        BuiltIn::Values => Value::List(memory.find(&places[0])?.entries().iter().map(|it| it.1.clone()).collect()),
        BuiltIn::Format => Value::String(format!("{},{}", text(0), values[1])),
        BuiltIn::Split | BuiltIn::Replace if text(1).is_empty() => return Err(Stop::Fault("is empty")),
        BuiltIn::Split => Value::List(text(0).split(text(1)).map(|piece| Value::String(piece.into())).collect()),
        BuiltIn::Replace => Value::String(text(0).replace(text(1), text(2))),
        BuiltIn::Join => {
            let parts: Vec<_> = memory.find(&places[0])?.parts().iter().map(Value::string).collect();
            Value::String(parts.join(text(0)))
        }
    })
}

/// The manual does not say which comes first, being in use or another fault.
fn resizable<'a>(memory: &'a mut Memory, list: &Address, fault: Option<Stop>) -> Outcome<&'a mut Vec<Value>> {
    match (memory.find_unused(list), fault) {
        (Ok(list), None) => Ok(list.parts()),
        (Err(stop), None) | (Ok(_), Some(stop)) => Err(stop),
        (Err(_), Some(_)) => Err(Stop::Unpredictable),
    }
}

fn movable<'a>(memory: &'a mut Memory, list: &Address) -> Outcome<&'a mut Vec<Value>> {
    for index in 0..memory.find(list)?.length() {
        memory.find_unused(&list.then(Step::Index(Value::Long(index as i64))))?;
    }
    Ok(memory.find(list)?.parts())
}
