//! When globals get their values, in one file and across imports.

mod common;

use common::Folder;

#[test]
fn imported_variables_are_initialised_first_and_an_imported_main_is_not_run() {
    let program = "import \"sizes.toy\"\nimport \"order.toy\"\nint own = say(\"own\", size + second)\n";
    let folder = Folder::with(&[
        ("base.toy", "int say(string name, int n) { printf(\"%s \", name); n }\nint base = say(\"base\", 2)"),
        ("sizes.toy", "import \"base.toy\"\nint size = say(\"size\", base + 1)\nint main() { puts(\"wrong\"); }"),
        ("order.toy", "import \"base.toy\"\nint second = say(\"second\", base * 10)"),
        ("plain.toy", program),
        ("with_main.toy", &format!("{program}int main() {{ printf(own) }}")),
        ("library.toy", "import \"order.toy\"\nint get() { second }"),
    ]);
    assert_eq!(folder.run("toyc run plain.toy"), "base size second own ");
    assert_eq!(folder.run("toyc build with_main.toy && ./with_main"), "base size second own 23\n");
    folder.fails("toyc build --lib static library.toy", 1, "base.toy");
}

#[test]
fn a_global_is_tested_only_if_a_function_can_run_before_its_declaration() {
    let functions = "static int mixed(int n) { n < 2 ? key : mixed(n / 2) ^ key }\n";
    let folder = Folder::with(&[
        ("late.toy", &format!("{functions}static int key = read_int()\nprintf(mixed(read_int()))")),
        ("early.toy", &format!("{functions}if (read_int()) printf(mixed(1))\nstatic int key = read_int()")),
    ]);
    assert!(!folder.run("toyc emit ir late.toy").contains("key.ready"));
    assert!(folder.run("toyc emit ir early.toy").contains("key.ready"));
    folder.fails("echo 1 2 | toyc run early.toy", 101, "`key` is used before its declaration has run");
    folder.run("echo 0 2 | toyc run early.toy");
}

#[test]
fn a_failed_entry_leaves_its_variable_unset() {
    let folder = Folder::with(&[("entries", "int zero; int set = zero + 1; int unset = 1 / zero\nset\nunset\n")]);
    folder.fails("toyc repl < entries > output", 101, "`unset` is used before its declaration has run");
    assert_eq!(folder.text("output"), "1\n");
}

#[test]
fn a_failed_run_leaves_a_hosts_variable_unset() {
    let mut program = toyc::compile("int zero\nint rate = 1 / zero\nint get() { rate }").unwrap();
    program.run(&[]).unwrap_err();
    let error = program.function::<(), i32>("get").unwrap().call(()).unwrap_err();
    assert_eq!(error.message, "`rate` is used before its declaration has run");
}
