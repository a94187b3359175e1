//! Random programs that are both Toy and C, and mean one thing in C up to their first fault.
//!
//! No expression's value depends on the order of its operands, no variable is read before it is set, no NaN is
//! printed with its sign, and every loop ends. Each operation that can fault is written in a form that cannot,
//! unless [`Dice::dare`] says otherwise; so most programs finish, and the others stop at any kind of place.

mod bounds;
mod constants;
mod data;
mod dice;
mod expression;
mod general;
mod loops;
mod nests;
mod ranges;
mod scope;
mod source;
mod statement;
mod types;

pub use constants::constant_twins;
use dice::Dice;
use source::Source;

pub fn program(seed: u64) -> Source {
    match seed % 9 {
        0 => loops::program(&Dice::new(seed, 0.05)),
        1 => ranges::program(&Dice::new(seed, 0.15)),
        2 => bounds::program(&Dice::new(seed, 0.03)),
        3 | 4 => data::program(&Dice::new(seed, 0.08)),
        5 | 6 => nests::program(&Dice::new(seed, 0.1)),
        _ => general::program(&Dice::new(seed, 0.04)),
    }
}
