//! Calls between Toy and C, both ways. `TOYC_SIGNATURES` and `TOYC_SEED` choose how many and which.

use std::{env, fs};

use crate::common::{Folder, repository};
use crate::signatures;

const BATCH: usize = 40;
const AARCH64: &str = "--target aarch64-linux-gnu";
const QEMU: &str = "qemu-aarch64 -L /usr/aarch64-linux-gnu";

fn setting(name: &str, default: usize) -> usize {
    env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// Each batch has its own structs, and takes the next pair of optimisation levels.
fn agrees_with(compiler: &str, target: &str, runner: &str) {
    let batches = setting("TOYC_SIGNATURES", 2 * BATCH).div_ceil(BATCH);
    for seed in (setting("TOYC_SEED", 0)..).take(batches) {
        let (toy, c) = signatures::programs(seed as u64, BATCH);
        let folder = Folder::with(&[("toy.toy", &toy), ("main.c", &c)]);
        let (toy_level, c_level) = [(0, 2), (2, 0), (0, 0), (2, 2)][seed % 4];
        folder.run(&format!("toyc build -c -O{toy_level} {target} toy.toy --header toy.h"));
        folder.run(&format!("{compiler} -O{c_level} main.c toy.o -lm -o main"));
        assert_eq!(folder.run(&format!("{runner} ./main")), format!("{BATCH}\n"), "with TOYC_SEED={seed}");
    }
}

#[test]
fn random_signatures_agree_with_cc() {
    agrees_with("cc", "", "");
}

#[test]
#[ignore = "needs clang"]
fn random_signatures_agree_with_clang() {
    agrees_with("clang-22", "", "");
}

#[test]
#[ignore = "needs aarch64-linux-gnu-gcc and qemu"]
fn random_signatures_agree_on_aarch64() {
    agrees_with("aarch64-linux-gnu-gcc", AARCH64, QEMU);
}

#[test]
#[ignore = "needs aarch64-linux-gnu-gcc and qemu"]
fn c_programs_run_on_aarch64() {
    let folder = Folder::copy_of("tests/cases/c");
    let names = fs::read_dir(repository("tests/cases/c")).unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<_> = names.filter_map(|name| Some(name.to_str()?.strip_suffix(".out")?.to_owned())).collect();
    assert!(names.len() > 20);
    for (name, level) in names.iter().flat_map(|name| [(name, 0), (name, 2)]) {
        let status = folder.run(&format!("toyc run -O0 {name}.toy > /dev/null; echo $?"));
        folder.run(&format!("toyc build -O{level} {AARCH64} {name}.toy"));
        let expected = folder.text(&format!("{name}.out")) + &status;
        assert_eq!(folder.run(&format!("{QEMU} ./{name}; echo $?")), expected, "{name} at -O{level}");
    }
}

#[test]
#[ignore = "needs aarch64-linux-gnu-gcc and qemu"]
fn the_header_and_libraries_suit_aarch64() {
    let folder = Folder::copy_of("tests/linking/programs");
    for (kind, library) in [("static", "libawkward.a"), ("shared", "libawkward.so")] {
        folder.run(&format!("toyc build --lib {kind} {AARCH64} awkward.toy --header awkward.h"));
        folder.run(&format!(
            "aarch64-linux-gnu-gcc -Wall -Wextra -pedantic -Werror awkward.c {library} -Wl,-rpath,. -o main"
        ));
        assert_eq!(folder.run(&format!("{QEMU} ./main")), "fine\n");
    }
}

#[test]
#[ignore = "needs aarch64-linux-gnu-gcc and qemu"]
fn faults_are_reported_on_aarch64() {
    let endless = "int down(int n) { down(n + 1) / 2 + putchar(n % 1) } // W0032\ndown(0)";
    let folder = Folder::with(&[("index.toy", "int a[2], i = 2\na[i] = 1"), ("deep.toy", endless)]);
    folder.fails(&format!("toyc build {AARCH64} index.toy && {QEMU} ./index"), 101, "index.toy:2:");
    folder.fails(&format!("toyc build {AARCH64} deep.toy && {QEMU} ./deep"), 101, "stack overflow");
}
