//! Executables that end normally touch no memory that is not theirs, and lose none.

use std::fs;

use rayon::prelude::*;

use crate::common::{Folder, Run, repository};
use crate::generate;

const RANDOM_PROGRAMS: u64 = 20;

/// Cases that do not end normally, or that measure time or memory.
const LEFT_OUT: [&str; 4] = ["error_", "stop_", "cost_", "nothing_leaks"];

/// What a global holds at the end is still reachable, and no leak.
const VALGRIND: &str = "valgrind --quiet --error-exitcode=99 --leak-check=full \
                        --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect";

fn assert_clean(name: &str, source: &str, input: &[u8], output: &str) {
    let file = format!("{name}.toy");
    let folder = Folder::with(&[(&file, source)]);
    for level in ["-O0", "-O2"] {
        folder.toyc(&format!("build {level} {file} -o {name}{level}")).exits_with(0);
        assert_eq!(folder.shell(&format!("{VALGRIND} ./{name}{level}")).input(input).succeeds(), output, "{name}");
    }
}

#[test]
#[ignore = "needs valgrind"]
fn the_cases_are_clean() {
    let mut paths: Vec<_> =
        fs::read_dir(repository("tests/cases/values")).unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "out"));
    assert!(!paths.is_empty());
    paths.par_iter().for_each(|path| {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if !LEFT_OUT.iter().any(|prefix| name.starts_with(prefix)) {
            let [source, output] =
                ["toy", "out"].map(|ending| fs::read_to_string(path.with_extension(ending)).unwrap());
            assert_clean(name, &source, &fs::read(path.with_extension("in")).unwrap_or_default(), &output);
        }
    });
}

#[test]
#[ignore = "needs valgrind"]
fn generated_programs_are_clean() {
    (1..=RANDOM_PROGRAMS).into_par_iter().for_each(|seed| {
        let program = generate::program(seed);
        if program.fault.is_none() {
            assert_clean(&format!("seed_{seed}"), &program.source, b"", &program.output);
        }
    });
}

#[test]
#[ignore = "needs valgrind"]
fn globals_outlast_a_late_call_back() {
    let source = "extern int atexit(void last())\nlist<string> names = {format(\"%d\", 1)}\n\
                  void show() { printf(names) }\natexit(show)\n";
    assert_clean("late", source, b"", "{\"1\"}\n");
}
