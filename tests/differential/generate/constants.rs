//! One program twice: over constants, which the compiler folds, and over variables, which it cannot.

use super::dice::Dice;
use super::scope::Scope;
use super::source::{Source, print};
use super::types::{ENUM_DECLARATIONS, Scalar, Type};

/// The two differ only in keywords, so even a run-time error has the same line and column in both.
pub struct Twins {
    pub over_constants: String,
    pub over_variables: String,
}

pub fn constant_twins(seed: u64) -> Twins {
    let dice = Dice::new(seed, 0.0);
    let (mut scope, mut source) = (Scope::new(&dice), Source::new());
    source.add(ENUM_DECLARATIONS);
    for index in 0..16 {
        let (name, ty) = (format!("c{index}"), Scalar::random(&dice));
        source.add(format!("static const {} {name} = {};", ty.name, ty.literal(&dice)));
        scope.declare(&name, Type::Scalar(ty), false);
    }
    source.add("int main(void) {");
    required_constants(&scope, &mut source);
    possible_faults(&Scope { dice: &dice.with_risk(0.4), ..scope }, &mut source);
    source.add("return 0;\n}");
    let over_constants = source.toy();
    Twins { over_variables: over_constants.replace("static const ", ""), over_constants }
}

/// A `static` variable's initialiser has to be folded. None of these faults, for that would be a compile error.
fn required_constants(scope: &Scope, source: &mut Source) {
    for index in 0..40 {
        let (name, value) = (format!("r{index}"), scope.expression(3));
        let ty = if scope.dice.chance(0.5) { value.ty } else { Scalar::random(scope.dice) };
        source.add(format!("static const {} {name} = {};", ty.name, scope.convertible(value, ty)));
        source.add(print(&name, ty));
    }
}

/// Where no constant is required, folding must leave a fault for the run.
fn possible_faults(scope: &Scope, source: &mut Source) {
    for _ in 0..6 {
        let value = scope.expression(2);
        source.add(print(&value.text, value.ty));
    }
}
