//! `toyc build`: its inputs, its outputs and its refusals.

use crate::common::Folder;

const CALLS_C: &str = "int twice(int n)\nint offset = 1\nint add_offset(int n) { n + offset }\nprintf(twice(20))";
const CALLS_BACK: &str =
    "extern int offset;\nint add_offset(int);\nint twice(int n) { return add_offset(n) * 2 * offset; }";

fn with_c_library() -> Folder {
    let folder = Folder::with(&[("main.toy", CALLS_C), ("twice.c", CALLS_BACK)]);
    folder.run(
        "cc -c -fPIC twice.c && cc -shared twice.o -o libtwice.so.1.2 && mkdir lib && ar rc lib/libtwice.a twice.o",
    );
    folder
}

#[test]
fn c_is_linked_in_every_form_and_calls_back() {
    let folder = with_c_library();
    for inputs in ["twice.o", "lib/libtwice.a", "libtwice.so.1.2", "-L lib -l twice", "-ltwice -Llib"] {
        assert_eq!(folder.run(&format!("toyc build {inputs} main.toy && ./main")), "42\n", "{inputs}");
    }
}

#[test]
fn odd_file_names_stay_names() {
    let folder = with_c_library();
    for name in ["-v", "@twice", "two words", "é;$x"] {
        folder.run(&format!("cp twice.o './{name}.o' && cp main.toy './{name}.toy' && cp -r lib './{name}.d'"));
        assert_eq!(folder.run(&format!("toyc build -- '{name}.toy' '{name}.o' && './{name}'")), "42\n");
        assert_eq!(folder.run(&format!("toyc build main.toy '-L{name}.d' -ltwice && ./main")), "42\n");
    }
}

#[test]
fn c_may_supply_main() {
    let folder = Folder::with(&[
        ("a.toy", "int f() { 3 }"),
        ("main.c", "int f(void);\nint main(void) { return f() - 3; }"),
        ("none.c", "int n;"),
    ]);
    folder.run("cc -c main.c none.c && toyc build a.toy main.o && ./a");
    folder.fails("toyc build a.toy none.o", 1, "there is nothing to run");
    folder.fails("toyc build a.toy", 1, "there is nothing to run");
}

#[test]
fn a_program_keeps_its_own_malloc() {
    let source = "long malloc(long n) { n + 1 }\nlong realloc(long n) { n }\nint a[malloc(2)]\nprintf(realloc(len(a)))";
    let folder = Folder::with(&[("a.toy", source), ("none.c", "int n;")]);
    assert_eq!(folder.run("toyc build a.toy -lm && ./a && cc -c none.c && toyc build a.toy none.o && ./a"), "3\n3\n");
}

#[test]
fn libraries_link_with_c_and_with_toy() {
    let folder = Folder::with(&[
        ("root.toy", "double half(double x)\ndouble root(double x) { cbrt(half(x)) }"),
        ("half.c", "double half(double x) { return x / 2; }"),
        ("main.c", "double root(double);\nint main(void) { return root(16) != 2; }"),
        ("user.toy", "double root(double x)\nprintf(root(16))"),
    ]);
    for (kind, library) in [("static", "libroot.a"), ("shared", "libroot.so")] {
        folder.run(&format!("cc -c -fPIC half.c && toyc build --lib {kind} root.toy half.o"));
        folder.run(&format!("cc main.c ./{library} -lm && LD_LIBRARY_PATH=. ./a.out"));
        assert_eq!(folder.run(&format!("toyc build user.toy {library} && ./user")), "2.000000\n");
    }
}

#[test]
fn a_library_has_nothing_to_run() {
    let folder = Folder::with(&[
        ("a.toy", "int f() { 1 }\nint main() { 0 }"),
        ("b.toy", "int n\nn = 1"),
        ("c.ks", "def f() 1\nf()"),
    ]);
    for kind in ["static", "shared"] {
        let build = format!("toyc build --format short --lib {kind}");
        folder.fails(&format!("{build} a.toy"), 1, "a.toy:2:5: error[E0405]: a library cannot have a `main`");
        folder.fails(&format!("{build} b.toy"), 1, "b.toy:2:1: error[E0004]");
        folder.fails(&format!("{build} c.ks"), 1, "c.ks:2:1: error[E0004]");
    }
}

#[test]
fn a_missing_c_name_is_an_error_at_its_declaration() {
    let folder = Folder::with(&[("a.toy", "int absent(int n)\nextern int gone\nprintf(absent(gone))")]);
    let errors = folder.fails("toyc build a.toy --format short", 1, "a.toy:1:5: error[E0502]: `absent`");
    assert!(errors.contains("a.toy:2:12: error[E0502]: `gone`") && !errors.contains("linker"), "{errors}");
}

#[test]
fn a_failed_link_is_explained_and_replaces_nothing() {
    let folder =
        Folder::with(&[("a.toy", "printf(1)"), ("a", "old"), ("a.h", "old"), ("a.d", "old"), ("bad.o", "\0\0")]);
    let build = "toyc build a.toy --header a.h --depfile a.d";
    folder.fails(&format!("{build} -lnowhere"), 1, "nowhere");
    folder.fails(&format!("{build} bad.o"), 1, "the linker `cc` failed");
    folder.fails("echo | toyc build --lib static - bad.o -o a", 1, "`bad.o` is not an object file for");
    folder.fails(&format!("CC='false --quietly' {build}"), 1, "the linker `false` failed");
    folder.fails(&format!("CC=no-such-cc {build}"), 1, "cannot run the linker `no-such-cc`");
    folder.fails(&format!("{build} --depfile nowhere/a.d"), 1, "cannot write `nowhere/a.d`");
    folder.fails(&format!("{build} -o nowhere/"), 1, "cannot write `nowhere/`");
    assert_eq!(folder.run("cat a a.h a.d; ls -A | wc -l").replace(' ', ""), "oldoldold5\n");
}

#[test]
fn no_output_overwrites_an_input_or_another_output() {
    let folder = with_c_library();
    folder.write("top.toy", "import \"part.toy\"");
    folder.write("part.toy", "int f() { 1 }");
    folder.run("ln -s main.toy alias");
    for arguments in [
        "main.toy twice.o -o twice.o",
        "main.toy twice.o --header alias",
        "main.toy -Llib -ltwice -o lib/libtwice.a",
        "-c top.toy --depfile ./part.toy",
    ] {
        folder.fails(&format!("toyc build {arguments}"), 2, "would overwrite the input");
    }
    folder.fails("toyc build -c top.toy --header lib/../top.o", 2, "two outputs");
    folder.run("toyc build -c top.toy -o /dev/null --header /dev/null");
}

#[test]
fn wrong_usage_is_refused_with_the_choices() {
    let folder = with_c_library();
    for (arguments, words) in [
        ("--target riscv64-linux-gnu", "aarch64-unknown-linux-gnu"),
        ("--cpu pentium9", "native, x86-64, x86-64-v2"),
        ("--target aarch64-linux-gnu --cpu haswell", "cortex-a72"),
        ("--lib dynamic", "static, shared"),
        ("-c --lib static", "cannot be used with"),
        ("-c twice.o", "`-c` does not link"),
        ("--lib static lib/libtwice.a", "holds only objects"),
        ("absent.o", "cannot read `absent.o`"),
    ] {
        folder.fails(&format!("toyc build main.toy {arguments}"), 2, words);
    }
    folder.fails("toyc build twice.o", 2, "no source file");
}

#[test]
fn the_cpu_decides_the_instructions() {
    let folder = Folder::with(&[("a.toy", "double add(double a, double b) { a + b }")]);
    let assembly = |cpu| folder.run(&format!("toyc emit asm a.toy --target x86_64-linux-gnu {cpu}"));
    assert!(assembly("--cpu haswell").contains("vaddsd") && !assembly("").contains("vaddsd"));
}

#[test]
fn the_dependency_file_lists_imports_with_escapes() {
    let folder = Folder::with(&[
        ("a.toy", "import \"my lib/#1 $5%.toy\""),
        ("my lib/#1 $5%.toy", "import \"c:d.ks\""),
        ("my lib/c:d.ks", "def f() 1"),
        ("a;b.toy", ""),
    ]);
    folder.run("toyc build -c a.toy -o 'a b.o' --depfile a.d");
    let expected = "a\\ b.o: a.toy my\\ lib/\\#1\\ $$5%.toy my\\ lib/c\\:d.ks\n\nmy\\ lib/\\#1\\ $$5%.toy: ;\n\nmy\\ lib/c\\:d.ks:\n";
    assert_eq!(folder.text("a.d"), expected);
    folder.fails("toyc build -c 'a;b.toy' --depfile a.d", 1, "make would misread it");
}

#[test]
#[ignore = "needs make"]
fn make_reads_the_escapes() {
    for name in ["two words", "#1", "$(x)", "50%", "a:b", "a=b", "é*"] {
        let rules = "a.o:\n\ttoyc build -c a.toy --depfile a.d\n-include a.d\n";
        let folder = Folder::with(&[
            ("a.toy", &format!("import \"{name}.toy\"")),
            (&format!("{name}.toy"), ""),
            ("Makefile", rules),
        ]);
        folder.run("touch -d 2001-01-01 ./*.toy && make && touch -d 2002-01-01 a.o && make -q");
        folder.fails(&format!("touch '{name}.toy' && make -q"), 1, "");
        folder.run(&format!("rm '{name}.toy' && echo > a.toy && make"));
    }
}

#[test]
#[ignore = "needs ninja"]
fn ninja_reads_the_escapes() {
    for name in ["two words", "#1", "$x", "a%20b", "a:b"] {
        let rules = "rule toy\n  command = toyc build -c a.toy --depfile a.d\n  depfile = a.d\nbuild a.o: toy a.toy\n";
        let import = format!("import \"{name}.toy\"");
        let folder = Folder::with(&[("a.toy", &import), (&format!("{name}.toy"), ""), ("build.ninja", rules)]);
        assert!(folder.run("ninja && ninja").contains("no work to do"), "{name}");
        assert!(folder.run(&format!("touch -d tomorrow '{name}.toy' && ninja")).contains("toyc build"), "{name}");
    }
}
