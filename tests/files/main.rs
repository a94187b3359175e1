//! Every test that is a file, through the runner of `toyc test`: adding a file adds a test.
//!
//! `cargo test --test files precedence` runs those whose path or name has that word.

#[path = "../common/mod.rs"]
mod common;
mod coverage;
mod markdown;

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use libtest_mimic::{Arguments, Failed, Trial};
use toyc::testing::{self, Runner, Test};

const FOLDERS: [&str; 3] = ["tests/corpus", "tests/cases", "examples"];

fn main() -> ExitCode {
    let tests = FOLDERS.into_iter().flat_map(tests_in);
    let mut trials: Vec<_> = tests.map(|test| Trial::test(test.name.clone(), move || run(&test))).collect();
    trials.extend(markdown::trials());
    trials.push(Trial::test("tests/corpus has a case for every token and node", coverage::is_complete));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn tests_in(folder: &str) -> Vec<Test> {
    let tests = testing::discover(Path::new(folder)).expect(folder);
    assert!(!tests.is_empty(), "{folder} has no test");
    tests
}

fn run(test: &Test) -> Result<(), Failed> {
    let time_limit = Duration::from_secs(testing::DEFAULT_SECONDS);
    Runner { toyc: common::TOYC.into(), time_limit, uses_cache: false }
        .run(test)
        .map_err(|mismatch| mismatch.message.into())
}
