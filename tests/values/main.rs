//! Lists, strings and maps mean what the manual says, and never leak or dangle.
//!
//! `TOYC_PROGRAMS=3000 TOYC_SEED=1000 cargo test --test values random` runs more random programs, from another
//! seed. A program that fails stays in `target/tmp`, and the failure names it.

#[path = "../common/mod.rs"]
mod common;
mod generate;
mod memory;
mod model;
mod program;
mod source;
#[allow(dead_code, reason = "only the other crate compares with clang")]
#[path = "../differential/trial.rs"]
mod trial;
mod valgrind;

use generate::Fault;
use trial::{Ending, Outcome, for_each_seed};

#[test]
fn random_programs_do_what_the_model_does() {
    for_each_seed("values", |trial| {
        let program = generate::program(trial.seed);
        let plain = trial.toyc(&program.source, "-O0")?;
        let ending = if program.fault.is_some() { Ending::Faulted } else { Ending::Finished };
        // The model knows only a part of the message.
        let predicted = Outcome { ending, output: program.output, message: plain.message.clone() };
        trial.compare(("model", &predicted), ("O0", &plain))?;
        if let (Some(Fault { line, words }), Some(message)) = (program.fault, &plain.message)
            && !(message.starts_with(&format!("program.toy:{line}:")) && message.contains(words))
        {
            return Err(format!("expected `{words}` on line {line}, but found: {message}"));
        }
        trial.compare(("O0", &plain), ("O2", &trial.toyc(&program.source, "-O2")?))
    });
}
