//! What an object file holds, small or split into units.

use object::{Object, ObjectSection, ObjectSymbol};

use crate::common::Folder;
use crate::long_program;

/// The same private names each time, and much of the run-time support.
fn library(name: &str, is_long: bool) -> String {
    let rest = if is_long { long_program(name) } else { format!("int {name}(int x) {{ x + 600 }}\n") };
    let private = "static int count\nstatic int bump(int by) { int steps[by]; count += len(steps); count }\n";
    format!("{private}int {name}_total = 5\nint {name}_bump(int by) {{ printf(\"{name} \"); bump(by) }}\n{rest}")
}

#[test]
fn only_the_programs_own_names_are_exported() {
    for (is_long, options) in [(false, "-O2"), (true, "-O0"), (true, "-O1 -g --target aarch64-linux-gnu")] {
        let folder = Folder::with(&[("a.toy", &library("a", is_long))]);
        folder.run(&format!("toyc build -c {options} a.toy"));
        let bytes = folder.bytes("a.o");
        let object = object::File::parse(&*bytes).unwrap();
        let exported = object.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
        let mut names: Vec<_> = exported.map(|symbol| symbol.name().unwrap()).collect();
        names.sort();
        assert_eq!(names, ["a", "a_bump", "a_total"]);
        let stack = object.section_by_name(".note.GNU-stack").expect("without it the stack is executable");
        assert_ne!(stack.kind(), object::SectionKind::Text);
    }
}

#[test]
fn two_objects_link_into_a_position_independent_whole() {
    let main = "int printf(const char *, ...), a(int), b(int), a_bump(int), b_bump(int);
        int main(void) { a_bump(1); b_bump(10); int own = a_bump(2); printf(\"%d %d\", own, a(1) + b(2)); }";
    for is_long in [false, true] {
        let folder =
            Folder::with(&[("a.toy", &library("a", is_long)), ("b.toy", &library("b", is_long)), ("main.c", main)]);
        folder.run("toyc build -c -O0 a.toy && toyc build -c -O1 b.toy");
        folder.run("cc -shared -Wl,-z,text,-z,defs,--fatal-warnings a.o b.o -o both.so");
        for inputs in ["-pie a.o b.o", "-no-pie a.o b.o", "./both.so"] {
            assert_eq!(folder.run(&format!("cc -fPIC main.c {inputs} -lm -o main && ./main")), "a b a 3 1203");
        }
    }
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    let program = library("a", true);
    let [first, second] = [(); 2].map(|()| Folder::with(&[("a.toy", &program), ("main.toy", "printf(6 * 7)")]));
    for build in ["-c -O1 a.toy", "--lib static -O0 a.toy", "--lib shared -O0 a.toy", "main.toy"] {
        first.run(&format!("toyc build {build} -j 1 -o out --header out.h"));
        second.run(&format!("toyc build {build} -j 3 -o out --header out.h"));
        assert!(["out", "out.h"].iter().all(|name| first.bytes(name) == second.bytes(name)), "{build}");
    }
}

#[test]
fn a_name_that_the_run_time_needs_is_not_exported() {
    let folder = Folder::with(&[("a.toy", "int fine() { 1 }\nlong malloc(long size) { size }")]);
    for kind in ["-c", "--lib static", "--lib shared"] {
        folder.fails(&format!("toyc build {kind} a.toy --format short"), 1, "a.toy:2:6: error[E0501]");
    }
    folder.write("a.toy", "static long malloc(long size) { size }\nlong f() { malloc(1) }");
    folder.run("toyc build -c a.toy");
}

#[test]
fn a_linker_can_drop_what_is_unused() {
    let cases: String = (0..9).map(|n| format!("case {n}: return spare_table[n] * {n} + rand()\n")).collect();
    let source = format!(
        "int used() {{ puts(\"used\"); 0 }}\nint spare_table[9] = {{1}}\nint spare(int n) {{ switch (n) {{ {cases} }}; 0 }}\n"
    );
    for (options, rest) in [("-O0", long_program("spare_chain")), ("-O2 -g", String::new())] {
        let folder = Folder::with(&[("a.toy", &(source.clone() + &rest))]);
        folder.write("main.c", "int used(void);\nint main(void) { return used(); }");
        assert_eq!(
            folder.run(&format!("toyc build -c {options} a.toy && cc main.c a.o -Wl,--gc-sections && ./a.out")),
            "used\n"
        );
        let symbols = folder.run("nm a.out");
        assert!(symbols.contains("used") && !symbols.contains("spare") && !symbols.contains("step"), "{symbols}");
    }
}

#[test]
fn merged_units_run_in_this_process_beside_a_big_global() {
    let main = "char big[1 << 30]\nprintf(big[1 << 29] + 1); big[1 << 29] = 3; printf(a(big[1 << 29]) + a_bump(2))";
    let folder = Folder::with(&[("a.toy", &library("a", true)), ("main.toy", main)]);
    assert_eq!(folder.run("toyc run -O0 main.toy a.toy"), "1\na 605\n");
}

#[test]
fn an_export_captures_no_call_that_llvm_makes_up() {
    let text = "float floorf(float x) { floor(x) }
        void sincosf(float x) { puts(\"wrong\") }
        double ldexp(double x, int n) { -1 }
        float x = read_double()
        printf(\"%g %.3f %g\\n\", floorf(x), sinf(x) + cosf(x), exp2((int)x))";
    let folder = Folder::with(&[("a.toy", text)]);
    assert_eq!(folder.run("toyc build -c a.toy && cc a.o -lm && echo 3.5 | ./a.out"), "3 -1.287 8\n");
}

#[test]
fn a_mostly_zero_global_is_small_and_ready_for_c() {
    let host = "extern int table[]; int main(void) { return table[0] + table[1] + table[9000000]; }";
    let folder = Folder::with(&[("a.toy", "int table[100000000] = {3, 4}"), ("main.c", host)]);
    folder.fails("toyc build -c a.toy && cc -Wl,--gc-sections main.c a.o && ./a.out", 7, "");
    assert!(folder.bytes("a.o").len() < 10_000);
}

#[test]
fn a_negative_length_from_c_is_an_error() {
    let host = "void mark(int n, int *a); int main(void) { int a[4]; mark(-1, a); }";
    let folder = Folder::with(&[("a.toy", "void mark(int n, int a[n]) { a[1000] = 1 }"), ("main.c", host)]);
    folder.fails("toyc build -c a.toy && cc main.c a.o && ./a.out", 101, "array length -1 is negative");
}
