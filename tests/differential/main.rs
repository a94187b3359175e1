//! Random programs must mean the same at every optimisation level, to the constant folder and to clang.
//!
//! `TOYC_PROGRAMS=5000 TOYC_SEED=1000 cargo test --test differential -- --include-ignored` runs more, from another
//! seed. A program that fails stays in `target/tmp`, and the failure names it.

#[path = "../common/mod.rs"]
mod common;
mod generate;
mod trial;

use trial::{Ending, Trial, for_each_seed};

#[test]
fn optimisation_changes_nothing() {
    for_each_seed("levels", |trial| {
        let program = generate::program(trial.seed).toy();
        let plain = trial.toyc(&program, "-O0")?;
        trial.compare(("O0", &plain), ("O2", &trial.optimised(&program, trial.seed)?))
    });
}

#[test]
fn constants_fold_to_what_generated_code_computes() {
    for_each_seed("constants", |trial| {
        let twins = generate::constant_twins(trial.seed);
        let computed = trial.toyc(&twins.over_variables, "-O0")?;
        trial.compare(("computed", &computed), ("folded", &trial.toyc(&twins.over_constants, "-O0")?))
    });
}

#[test]
#[ignore = "needs clang-22"]
fn programs_mean_what_clang_says() {
    for_each_seed("clang", agrees_with_clang);
}

fn agrees_with_clang(trial: &Trial) -> Result<Ending, String> {
    let program = generate::program(trial.seed);
    let expected = trial.clang(&program.checked_c())?;
    let found = trial.optimised(&program.toy(), trial.seed + 1)?.without_message();
    trial.compare(("clang", &expected), ("toyc", &found))
}
