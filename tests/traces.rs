//! What a run-time error says: the values at fault, and the calls that led to it.

mod common;

use common::{Folder, Run};

const UTIL: &str = "int at(const int a[], int i) {\n    a[i]\n}\n";
const STATS: &str = "import \"util.toy\"
int median(const int a[], int count) {
    int total = 0
    for (int i = 0; i < count; i++) total += at(a, 0)
    for (int i = 0; i <= count; i++) total += at(a, i)
    return total
}
";
const FAULT: &str = "util.toy:2:5: runtime error: index 10 is out of bounds for length 10
  in at, called at stats.toy:5:47";

fn with_statistics(main: &str) -> Folder {
    Folder::with(&[("util.toy", UTIL), ("stats.toy", STATS), ("main.toy", main)])
}

/// What `main.toy` says when it stops, which is the same however it is compiled.
#[track_caller]
fn report(folder: &Folder, input: &str) -> String {
    let built = folder.shell("toyc build main.toy -o built && ./built").input(input).exits_with(101).stderr;
    for options in ["-O0", "-O1", "-O2", "-O3", "-O0 -g", "-O2 -g"] {
        let ran = folder.toyc(&format!("run {options} main.toy")).input(input).exits_with(101).stderr;
        assert_eq!(ran, built, "with {options}");
    }
    built
}

#[test]
fn calls_are_named_whether_or_not_they_are_inlined() {
    let folder = with_statistics(
        "import \"stats.toy\"\nint marks[10]\nint last(int n) { median(marks, n) }\nint main() {\n    (void)last(3)\n    last(read_int())\n}\n",
    );
    let calls = "  in median, called at main.toy:3:19\n  in last, called at main.toy:6:5\n";
    assert_eq!(report(&folder, "10"), format!("{FAULT}\n{calls}"));
}

#[test]
fn the_same_call_on_two_branches_stays_two_calls() {
    let program = "void check(int n) { assert(n < 0) }\nint n = read_int()\nif (n == 1) check(n)\nelse check(n)\n";
    let folder = Folder::with(&[("main.toy", program)]);
    assert!(report(&folder, "1").ends_with("(1 < 0)\n  in check, called at main.toy:3:13\n"));
    assert!(report(&folder, "2").ends_with("(2 < 0)\n  in check, called at main.toy:4:6\n"));
}

/// A function is copied for the first two functions that it is given, and only when optimising.
#[test]
fn a_call_of_a_parameter_is_named_whether_or_not_its_callee_is_known() {
    let program = "struct Wide { int a, b; double c; string name }
Wide half(int n, Wide w) { Wide(w.a, 100 / n, w.c, w.name) }
Wide same(int n, Wide w) { w }
void turn(int n, Wide f(int, Wide), Wide g(int, Wide), Wide h(int, Wide)) {
    printf(h(n, Wide(1, 2, 3, \"w\")))
    if (n > 0) turn(n - 1, g, h, f)
}
turn(read_int(), same, same, half)
";
    let expected = "main.toy:2:42: runtime error: division by zero
  in half, called at main.toy:5:12
  in turn, called at main.toy:8:1
";
    assert_eq!(report(&Folder::with(&[("main.toy", program)]), "0"), expected);
}

#[test]
fn a_fault_in_a_built_in_function_is_at_its_call() {
    let folder = Folder::with(&[("main.toy", "int next() { read_int() }\nprintf(next())\n")]);
    let expected = "main.toy:1:14: runtime error: expected a number in the input\n  in next, called at main.toy:2:8\n";
    assert_eq!(report(&folder, "x"), expected);
}

#[test]
fn a_run_of_calls_is_one_line() {
    let program =
        "void down(int n) {\n    if (n == 0) printf(1 / n)\n    else down(n - 1)\n    printf(n)\n}\ndown(read_int())\n";
    let expected = "\n  in down, called at main.toy:3:10 (20000 times)\n  in down, called at main.toy:6:1\n";
    assert!(report(&Folder::with(&[("main.toy", program)]), "20000").ends_with(expected));
}

#[test]
fn a_long_trace_loses_its_middle() {
    let mut program: String =
        (100..200).map(|n| format!("void f{n}(int n) {{ f{}(n); printf(n) }}\n", n + 1)).collect();
    program += "void f200(int n) { assert(n < 0) }\nf100(read_int())\n";
    let report = report(&Folder::with(&[("main.toy", &program)]), "1");
    let lines: Vec<_> = report.lines().skip(1).collect();
    assert_eq!(lines.len(), 40);
    assert_eq!(
        lines[19..22],
        ["  in f181, called at main.toy:81:20", "  ... 62 more calls ...", "  in f118, called at main.toy:18:20"]
    );
    assert_eq!(lines[39], "  in f100, called at main.toy:102:1");
}

#[test]
fn the_first_line_has_the_values() {
    for (code, message) in [
        ("printf(INT_MAX * n + n)", "signed integer overflow: 2147483647 + 1"),
        ("printf(INT_MIN * n - n)", "signed integer overflow: -2147483648 - 1"),
        ("printf(LONG_MAX * n + n)", "signed integer overflow: 9223372036854775807 + 1"),
        ("printf(65536 * n * 32768)", "signed integer overflow: 65536 * 32768"),
        ("printf(LONG_MIN * n / -n)", "signed integer overflow: -9223372036854775808 / -1"),
        ("assert(n + 3 == 5)", "assertion failed: n + 3 == 5 (4 == 5)"),
        ("assert(ULONG_MAX * n < 2)", "assertion failed: ULONG_MAX * n < 2 (18446744073709551615 < 2)"),
        ("assert(0.1 * n + 0.2 <= 0.3)", "assertion failed: 0.1 * n + 0.2 <= 0.3 (0.30000000000000004 <= 0.3)"),
        ("assert(0.1f * n > 100)", "assertion failed: 0.1f * n > 100 (0.1 > 100)"),
        ("assert(n > 0 && n > 1)", "assertion failed: n > 0 && n > 1"),
    ] {
        let folder = Folder::with(&[("main.toy", &format!("int n = read_int()\n{code}\n"))]);
        for level in ["-O0", "-O2"] {
            let report = folder.toyc(&format!("run {level} main.toy")).input("1").exits_with(101).stderr;
            assert!(report.ends_with(&format!("runtime error: {message}\n")), "{code}: {report}");
        }
    }
}

const CALLER: &str = "#include <stdio.h>
int median(const int *, long, int);
const char *stats_error(void) __attribute__((weak));
int main(void) { int a[10] = {0}; median(a, 10, 10); puts(stats_error()); }
";

#[test]
fn libraries_trace_as_far_as_c() {
    let folder = with_statistics("");
    folder.write("caller.c", CALLER);
    for (kind, library) in [("-c", "stats.o"), ("--lib static", "libstats.a"), ("--lib shared", "libstats.so")] {
        let run = format!(
            "{library} {kind} && cc caller.c ./{library} -Wl,--gc-sections -lm -o caller && LD_LIBRARY_PATH=. ./caller"
        );
        assert_eq!(
            folder.shell(&format!("toyc build stats.toy -o {run}")).exits_with(101).stderr,
            format!("{FAULT}\n")
        );
        assert_eq!(folder.run(&format!("toyc build stats.toy --recover -o {run}")), format!("{FAULT}\n"));
    }
}

#[test]
#[ignore = "needs aarch64-linux-gnu-gcc and qemu-aarch64"]
fn aarch64_traces_too() {
    let folder = with_statistics("");
    folder.write("caller.c", CALLER);
    for level in ["-O0", "-O2"] {
        let build = format!("toyc build -c {level} --target aarch64-linux-gnu stats.toy -o stats.o");
        let run = "aarch64-linux-gnu-gcc -static -Wl,--gc-sections caller.c stats.o -o caller && qemu-aarch64 caller";
        assert_eq!(folder.shell(&format!("{build} && {run}")).exits_with(101).stderr, format!("{FAULT}\n"));
    }
}

#[test]
fn a_trace_crosses_the_entries_of_the_repl() {
    let entries = "int inverse(int x) { 1 / x }\ninverse(1)\nint f(int x) { inverse(x) }\nf(1)\nf(0)\n";
    let errors = Folder::new().toyc("repl").input(entries).finish().stderr;
    let callees: Vec<_> = errors.lines().skip(1).map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(callees, ["  in inverse", "  in f"], "{errors}");
}

#[test]
fn rust_is_given_the_trace() {
    let program = toyc::compile("int inverse(int x) { 1 / x }\nint f(int x) { inverse(x) }").unwrap();
    let fail = |name| program.function::<(i32,), i32>(name).unwrap().call((0,)).unwrap_err();
    assert_eq!(fail("f").to_string(), "<input>:1:24: runtime error: division by zero");
    assert_eq!(fail("f").trace(), "  in inverse, called at <input>:2:16");
    assert_eq!(fail("inverse").trace(), "");
}

#[test]
fn each_kind_of_fault_reads_the_same_in_a_program_of_many_units() {
    let filler: String = (0..2000).map(|n| format!("int f{n}(int x) {{ f{}(x / 3 + {n}) % 7 }}\n", n + 1)).collect();
    let program = format!(
        "int fault(int kind, int most, long longest, int a[]) {{
    if (kind == 0) return most + 1
    if (kind == 1) return -most - 2
    if (kind == 2) return (int)(longest * 3)
    if (kind == 3) return (int)(most * 2.0)
    a[kind]
}}
int a[4]
printf(fault(read_int() + 0 * f0(1), INT_MAX, LONG_MAX, a))
{filler}int f2000(int x) {{ x }}"
    );
    let folder = Folder::with(&[("main.toy", &program)]);
    for (kind, fault) in [
        ("0", "2:32: runtime error: signed integer overflow: 2147483647 + 1"),
        ("1", "3:33: runtime error: signed integer overflow: -2147483647 - 2"),
        ("2", "4:41: runtime error: signed integer overflow: 9223372036854775807 * 3"),
        ("3", "5:27: runtime error: 4294967294 does not fit the integer type that it is converted to"),
        ("4", "6:5: runtime error: index 4 is out of bounds for length 4"),
    ] {
        let report = folder.toyc("run -O0 main.toy").input(kind).exits_with(101).stderr;
        assert!(report.ends_with(&format!("main.toy:{fault}\n  in fault, called at main.toy:9:8\n")), "{report}");
    }
}

#[test]
fn a_fault_in_a_comparison_is_traced_through_the_librarys_sort() {
    let program = "bool before(int a, int b) { a * 1000000 < b }
list<int> numbers
for (int i = 0; i < 50; i++) push(numbers, i * i * 37 % 3001)
sort(numbers, before)
";
    let report = report(&Folder::with(&[("main.toy", program)]), "");
    assert!(report.starts_with("main.toy:1:31: runtime error: signed integer overflow"), "{report}");
    assert!(report.ends_with("called at main.toy:4:1\n"), "{report}");
}
