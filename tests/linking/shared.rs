//! Shared libraries: whose names they use, and how programs find them.

use crate::common::Folder;

#[test]
fn a_librarys_names_are_its_own() {
    let library = |name: &str, value: i32| {
        format!(
            "int daylight = {value}, optind = {value}, level = {value}\nint labs() {{ level }}\n\
                 int {name}() {{ daylight + optind + labs() }}"
        )
    };
    let host = "int printf(const char *, ...), a(void), b(void);\nint level = 100;
        int main(void) { printf(\"%d %d %d\", a(), b(), level); }";
    let folder = Folder::with(&[("a.toy", &library("a", 7)), ("b.toy", &library("b", 20)), ("host.c", host)]);
    folder.run("toyc build --lib shared a.toy && toyc build -O0 --lib shared b.toy");
    assert_eq!(folder.run("cc host.c -lc -L. -la -lb -Wl,-rpath,. && ./a.out"), "21 60 100");
}

#[test]
fn a_host_and_a_library_see_one_variable() {
    let host = "int printf(const char *, ...), bump(void);\nextern int count, table[2];
        int main(void) { count += 10; int bumped = bump(); printf(\"%d %d %d\", bumped, count, table[1]); }";
    let folder = Folder::with(&[
        ("k.toy", "int count = 1, table[2]\nint bump() { table[1] = 5; ++count }"),
        ("host.c", host),
        ("user.toy", "extern int count\nint bump()\ncount = 41; bump(); printf(count)"),
    ]);
    folder.run("toyc build --lib shared k.toy");
    for model in ["-fPIE -pie", "-fno-pie -no-pie", "-fPIC"] {
        assert_eq!(folder.run(&format!("cc {model} host.c libk.so -Wl,-rpath,. && ./a.out")), "12 12 5", "{model}");
    }
    assert_eq!(folder.run("toyc build user.toy libk.so && ./user"), "42\n");
}

#[test]
fn a_program_finds_its_library_from_any_folder() {
    let folder = Folder::with(&[
        ("k.toy", "int twice(int n) { n * 2 }"),
        ("k.c", "int twice(int n) { return n * 2; }"),
        ("app.toy", "int twice(int n)\nprintf(twice(21))"),
    ]);
    for make_library in ["toyc build --lib shared k.toy", "cc -shared k.c"] {
        for (inputs, app) in
            [("l,b/libk.so", "l,b/app"), ("l,b/libk.so", "bin/app"), ("-Ll,b -lk", "app"), ("$PWD/l,b/libk.so", "app")]
        {
            folder.run(&format!(
                "mkdir -p l,b bin && {make_library} -o l,b/libk.so && toyc build app.toy {inputs} -o {app}"
            ));
            assert_eq!(folder.run(&format!("app=$PWD/{app} && cd / && $app")), "42\n", "{make_library}, {inputs}");
        }
        assert_eq!(folder.run("mv l,b/libk.so bin && bin/app"), "42\n");
    }
}

#[test]
fn a_name_that_nothing_defines_is_an_error() {
    let folder = Folder::with(&[("a.toy", "int nowhere(int n)\nextern int gone\nint f() { nowhere(gone) }")]);
    let errors = folder.fails("toyc build --lib shared a.toy --format short", 1, "a.toy:1:5: error[E0502]: `nowhere`");
    assert!(errors.contains("a.toy:2:12: error[E0502]: `gone`"), "{errors}");
}
