//! A host that survives errors gets all its memory back, and a program that runs out of it says where.

use toyc::{Compiler, Level};

use crate::common::{Folder, Run};

const FAULTS: &str = include_str!("faults.toy");
const WAYS: usize = 10;
const ERRORS: usize = 10_000;
/// A page leaked in only one of the ways would come to 100 MB.
const MOST_GROWTH_IN_KB: i64 = 50_000;

/// The programs print the kilobytes that are resident before and after the errors, and then `is_whole()`.
#[track_caller]
fn assert_flat_and_whole(output: &str) {
    let numbers: Vec<i64> = output.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let [before, after, is_whole] = numbers[..] else { panic!("{output}") };
    assert!(after - before < MOST_GROWTH_IN_KB, "memory grew from {before} kB to {after} kB");
    assert_eq!(is_whole, 1);
}

/// Of an entry that defines nothing, only the text and the tree are kept. Its code alone would take two pages.
#[test]
fn the_repl_gets_its_memory_back() {
    const ENTRIES: usize = 1000;
    const MOST_KB_FOR_AN_ENTRY: usize = 4;
    let peak =
        "extern int getrusage(int who, long usage[])\nlong peak() { long usage[18]; getrusage(0, usage); usage[4] }";
    let errors = |count| (0..count).map(|n| format!("fault({})\n", n % WAYS)).collect::<String>() + "peak()\n";
    let entries = format!(":load faults.toy\n{peak}\n{}{}(int)is_whole()\n", errors(WAYS), errors(ENTRIES));
    let session = Folder::with(&[("faults.toy", FAULTS)]).toyc("repl -O0").input(entries).exits_with(101);
    assert_eq!(session.stderr.matches("runtime error").count(), WAYS + ENTRIES);
    let numbers: Vec<usize> = session.stdout.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let [before, after, is_whole] = numbers[..] else { panic!("{}", session.stdout) };
    assert!(after - before < MOST_KB_FOR_AN_ENTRY * ENTRIES, "memory grew from {before} kB to {after} kB");
    assert_eq!(is_whole, 1);
}

#[test]
fn a_rust_host_gets_its_memory_back() {
    let resident = || {
        let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
        pages.split(' ').nth(1).unwrap().parse::<i64>().unwrap() * 4
    };
    for level in [Level::O0, Level::O2] {
        let mut program = Compiler::new().level(level).compile(FAULTS).unwrap();
        program.run(&[]).unwrap();
        let fault = program.function::<i32, i32>("fault").unwrap();
        let before = resident();
        for n in 0..ERRORS {
            fault.call((n % WAYS) as i32).unwrap_err();
        }
        let is_whole = program.function::<(), bool>("is_whole").unwrap().call(()).unwrap();
        assert_flat_and_whole(&format!("{before} {} {}", resident(), i32::from(is_whole)));
    }
}

const HOST: &str = r#"
#include <stdbool.h>
#include <stdio.h>
#include <sys/resource.h>
int fault(int);
bool is_whole(void);
const char *faults_error(void);
static long peak(void) { struct rusage usage; getrusage(RUSAGE_SELF, &usage); return usage.ru_maxrss; }
int main(void) {
    long before = peak();
    for (int n = 0; n < ERRORS; n++) {
        fault(n % WAYS);
        if (!faults_error()) return 1;
    }
    printf("%ld %ld %d\n", before, peak(), is_whole());
}
"#;

#[test]
fn a_c_host_gets_its_memory_back() {
    let folder = Folder::with(&[("faults.toy", FAULTS), ("host.c", HOST)]);
    for level in ["-O0", "-O2"] {
        folder.run(&format!("toyc build -c --recover {level} faults.toy -o faults.o"));
        assert_flat_and_whole(
            &folder.run(&format!("cc -DERRORS={ERRORS} -DWAYS={WAYS} host.c faults.o -lm && ./a.out")),
        );
    }
}

#[test]
fn running_out_of_memory_is_a_located_error() {
    let declarations = "struct Node { list<Node> kids }; Node tree; list<long> a; string s = \"a,\"; map<long, long> m";
    for statement in [
        "resize(a, 1l << 40)",
        "resize(a, LONG_MAX)",
        "a = filled(1l << 61, 1)",
        "while (true) push(a, 1)",
        "while (true) s += s",
        "while (true) s = replace(s, \"a\", \"aaaaaaaa\")",
        "s = format(\"%150000000d\", 1)",
        "for (long i = 0; true; i++) m[i] = i",
        "while (true) push(tree.kids, tree)",
        "list<string> all; while (true) push(all, s + s)",
        "resize(a, 11000000); sort(a)",
    ] {
        let source = format!("{declarations}\n{statement}\nprintf(len(a) + len(s) + len(m))\n");
        let folder = Folder::with(&[("greedy.toy", &source)]);
        for level in ["-O0", "-O2"] {
            folder.run(&format!("toyc build {level} greedy.toy -o greedy"));
            let errors = folder.shell("ulimit -v 120000 && ./greedy").exits_with(101).stderr;
            assert!(errors.starts_with("greedy.toy:2:") && errors.contains("memory"), "{statement}: {errors}");
        }
    }
}
