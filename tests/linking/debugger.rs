//! `-g`, by way of gdb.

use crate::common::Folder;
use crate::long_program;

/// Runs gdb's commands in turn. What each prints must hold the text beside it, where `*` is anything.
#[track_caller]
fn debug(folder: &Folder, build: &str, script: &[(&str, &str)]) {
    folder.write("script", String::from_iter(script.iter().map(|(command, _)| format!("echo @@@\n{command}\n"))));
    let printed = folder.run(&format!("toyc build -g {build} -o program && gdb -nx -batch -x script program 2>&1"));
    let answers: Vec<_> = printed.split("@@@").skip(1).collect();
    assert_eq!(answers.len(), script.len(), "{printed}");
    for ((command, expected), answer) in script.iter().zip(answers) {
        let rest = expected.split('*').try_fold(answer, |rest, part| Some(rest.split_once(part)?.1));
        assert!(rest.is_some(), "`{command}` should print `{expected}`, not\n{answer}\nin\n{printed}");
    }
}

fn programs() -> Folder {
    Folder::copy_of("tests/linking/programs")
}

/// `debugged.toy`, with its functions in different units.
fn split_program() -> Folder {
    let folder = programs();
    let source = folder
        .text("debugged.toy")
        .replace("    calls++\n    return table", "    calls += far(-599)\n    return table");
    folder.write("debugged.toy", format!("{source}import \"far.toy\"\n"));
    folder.write("far.toy", long_program("far"));
    folder
}

const TOY_SESSION: &[(&str, &str)] = &[
    ("break main", "file debugged.toy, line 25."),
    ("run Ada", "Breakpoint 1, main () at debugged.toy:25"),
    ("next", "26\t"),
    ("next", "27\t"),
    ("print fixed", "= {10, 20, 30}"),
    ("print args", "= {{text = * \"Ada\", length = 3}}"),
    ("until 33", "33\t"),
    ("print colour", "= GREEN"),
    ("print grid", "= {{0, 0}, {0, 6.5}}"),
    ("print big[0]@6", "= \"on the\""),
    ("print table", "= {1, 2, 3, 4}"),
    ("print LIMIT * SCALE", "= 18"),
    ("skip -rfunction memcpy|memmove", "will be skipped"),
    ("step", "weigh (values=*, n=2, grid=*, at=*, shape=*, total=0, label=* \"Ada\") at debugged.toy:12"),
    ("break 14 if i == 2", "line 14."),
    ("continue", "// in the loop"),
    ("print i", "= 2"),
    ("print values", "= {10, 20, 30}"),
    ("print grid[1][1]", "= 6.5"),
    ("print total", "= 210"),
    ("print at", "= {x = 1, y = 2}"),
    (
        "print shape",
        "= {corner = {x = 3, y = 4}, sides = {0.5, 1.5, 2.5}, name = {text = * \"wedge\", length = 5}, closed = true}",
    ),
    ("print calls + step", "= 48"),
    ("backtrace", "#0  weigh (*) at debugged.toy:14\n#1 * in main () at debugged.toy:33\n"),
    ("finish", "// the call"),
    ("next", "34\t"),
    ("print weight", "= 475"),
    ("break toy_runtime_error", "Breakpoint 3 at"),
    ("continue", "Breakpoint 3, "),
    ("backtrace", " in element (index=10) at debugged.toy:22\n* in main () at debugged.toy:35\n"),
    ("up 2", "// may fail"),
    ("print calls", "= 91"),
];

#[test]
#[ignore = "needs gdb"]
fn a_toy_session() {
    debug(&programs(), "-O0 debugged.toy", TOY_SESSION);
}

#[test]
#[ignore = "needs gdb"]
fn a_session_across_units() {
    let folder = split_program();
    debug(&folder, "-O0 debugged.toy", TOY_SESSION);
    let script = [
        ("break step600", "file far.toy, line 603."),
        ("run Ada", "step600 (x=1) at far.toy:603"),
        ("print unit + table[1]", "= 3"),
        ("backtrace -3", " in far (x=-599) at far.toy:2\n* in element (index=10)* in main ()"),
    ];
    debug(&folder, "-O0 debugged.toy", &script);
}

#[test]
#[ignore = "needs gdb"]
fn optimised_code_keeps_its_lines_and_names() {
    let script = [
        ("break toy_runtime_error", "Breakpoint 1 at"),
        ("break weigh", "debugged.toy"),
        ("run Ada", "weigh ("),
        ("delete 2", ""),
        ("continue", "toy_runtime_error"),
        ("backtrace", "element (*) at debugged.toy:22\n*main () at debugged.toy:35\n"),
    ];
    [programs(), split_program()].iter().for_each(|folder| debug(folder, "-O2 debugged.toy", &script));
}

#[test]
#[ignore = "needs gdb"]
fn a_kaleidoscope_session() {
    let script = [
        ("break main", "file debugged.ks, line 10."),
        ("run", "Breakpoint 1, main () at debugged.ks:10"),
        ("step", "sum (count=3) at debugged.ks:5"),
        ("break 2 if x == 3", "line 2."),
        ("continue", "square (x=3) at debugged.ks:2"),
        ("backtrace", " in sum (count=3) at debugged.ks:7\n* in main () at debugged.ks:10\n"),
        ("up", "square(i)"),
        ("print i", "= 3"),
        ("print total", "= 5"),
        ("continue", "14.000000\n*exited normally"),
    ];
    debug(&programs(), "-O0 debugged.ks", &script);
}

#[test]
#[ignore = "needs gdb"]
fn a_kaleidoscope_library_has_scopes_and_a_line_for_each_branch() {
    let source = "def f(n)\n(for i = 0, 0 in\nprintd(i)) +\n(for i = 10, 0 in\nprintd(i)) +\n(var n = 5 in\nprintd(n)) +\n\
        (if n < 3 then\nn + 1\nelse\nn + 2)";
    let folder = Folder::with(&[("f.ks", source), ("main.c", "double f(double);\nint main(void) { f(1); }")]);
    folder.run("cc -c main.c");
    let script = [
        ("tbreak f", "breakpoint 1"),
        ("run", "f (n=1) at f.ks:"),
        ("advance 5", "f.ks:5"),
        ("print i", "= 10"),
        ("advance 7", "f.ks:7"),
        ("print n", "= 5"),
        ("advance 9", "f (n=1) at f.ks:9"),
    ];
    debug(&folder, "-O0 f.ks main.o", &script);
    debug(&folder, "-O2 f.ks main.o", &[("break 7", "f.ks"), ("run", " at f.ks:7")]);
}

#[test]
#[ignore = "needs gdb"]
fn top_level_code_and_its_arrays() {
    let source = "int n = 2\nlong sized[n][3]\nsized[1][2] = 7\nlong peek() {\n    sized[1][2]\n}\nprintf(peek())\n";
    let script = [
        ("break main", "line 2."),
        ("break peek", "line 5."),
        ("run", "main () at top.toy:2"),
        ("continue", "peek () at top.toy:5"),
        ("print sized", "= {{0, 0, 0}, {0, 0, 7}}"),
        ("backtrace", " in main () at top.toy:7\n"),
    ];
    debug(&Folder::with(&[("top.toy", source)]), "-O0 top.toy", &script);
}

#[test]
fn debug_information_changes_no_result() {
    let folder = Folder::with(&[
        (
            "void.toy",
            "void main(string args[]) {\n    if (len(args)) { puts(args[0]); return }\n    printf(\"none \")\n}",
        ),
        ("again.toy", "int calls\nint main() {\n    if (++calls < 3) return main()\n    printf(\"%d \", calls)\n}"),
        ("both.toy", "printf(\"top \")\nint main() { printf(\"main \") }"),
        ("value.ks", "def main() printd(4) + 5"),
    ]);
    let all = "for file in void.toy again.toy both.toy value.ks; do toyc build -g $file -o a && ./a || exit; done";
    assert_eq!(folder.run(all), "none 3 top main 4.000000\n");
    assert_eq!(folder.run("toyc build -g void.toy && ./void one"), "one\n");
}

#[test]
#[ignore = "needs llvm-dwarfdump"]
fn the_dwarf_is_well_formed() {
    let (folder, version) = (split_program(), env!("TOYC_LLVM_VERSION").split('.').next().unwrap());
    for source in ["debugged.toy", "debugged.ks", "awkward.toy --recover", "awkward.toy --target aarch64-linux-gnu"] {
        for level in ["-O0", "-O2"] {
            let report = folder.run(&format!(
                "toyc build -c -g {level} {source} -o a.o && llvm-dwarfdump-{version} --verify a.o 2>&1"
            ));
            assert!(report.ends_with("No errors.\n") && !report.contains("warning"), "{source} {level}\n{report}");
        }
    }
}

#[test]
#[ignore = "needs gdb"]
fn a_call_from_the_debugger_is_right_or_refused() {
    let text = "struct Big { long a, b, c }
        long total(Big b) { b.a + b.b + b.c }
        long count(const int a[]) { len(a) }
        double half(int n) { n / 2.0 }
        int main() {
            Big b = Big(1, 2, 3); int a[3]
            printf(total(b) + count(a) + half(1))
        }";
    let refused = "calling convention";
    let ask = |call| format!("python\ntry: gdb.execute('print {call}')\nexcept gdb.error as error: print(error)\nend");
    let [total, count] = ["total(b)", "count(a)"].map(ask);
    let script = [
        ("break 7", ""),
        ("run", ""),
        ("print half(5)", "= 2.5"),
        (&total, refused),
        (&count, refused),
        ("tbreak half", ""),
        ("continue", ""),
        ("finish", "Value returned is * = 0.5"),
    ];
    debug(&Folder::with(&[("a.toy", text)]), "-O0 a.toy", &script);
}

#[test]
#[ignore = "needs gdb"]
fn handles_are_pointers() {
    let folder = Folder::with(&[("a.toy", "struct Door;\nint main() {\nDoor *door\nvoid *any = door\nprintf(any)\n}")]);
    let script = [("break 5", "line 5"), ("run", "5\t"), ("print door", "Door *) 0x0"), ("whatis any", "= void ")];
    debug(&folder, "-O0 a.toy", &script);
}

#[test]
#[ignore = "needs gdb"]
fn lists_show_their_elements_and_strings_their_text() {
    let text = r#"struct Tree { int value; list<Tree> kids }
        list<double> history
        long report(const list<int>& given, string name) {
            map<string, int> ages = {{name, 36}}
            Tree tree = {1, {{2, {}}, {3, {}}}}
            list<string> words = split(name + " Lovelace", " ")
            push(history, 0.5)
            len(given) + len(ages) + len(tree.kids) + len(words)
        }
        int main() {
            list<int> numbers = {1, 2}
            push(numbers, 3)
            printf(report(numbers, format("A%s", "da")))
        }"#;
    let script = [
        ("break 8", ""),
        ("run", ""),
        ("print given", "= {1, 2, 3}"),
        ("print name", "\"Ada\""),
        ("print words", "\"Ada\"*\"Lovelace\""),
        ("print ages", "\"Ada\"*value = 36"),
        ("print history", "= {0.5}"),
        ("print tree.kids.elements[1].value", "= 3"),
        ("up", ""),
        ("print numbers", "= {1, 2, 3}"),
    ];
    debug(&Folder::with(&[("a.toy", text)]), "-O0 a.toy", &script);
}

#[test]
#[ignore = "needs gdb"]
fn a_variable_is_not_stale_after_a_loop_that_lost_its_stores() {
    for (step, total) in [
        ("{ int x = table[i * i % 4096]; if (x > 3) total += x }", "4361"),
        ("total += table[i]", "5115"),
        ("total ^= table[i]", "11"),
    ] {
        let source = format!(
            "int table[4096]
            int add_up(int n) {{
                int total = 0
                for (int i = 0; i < n; i++) {step}
                printf(\"%d\\n\", total)
                total
            }}
            int main() {{
                for (int i = 0; i < 4096; i++) table[i] = i % 11
                add_up(read_int()) == 0
            }}"
        );
        let folder = Folder::with(&[("a.toy", &source), ("input", "1024")]);
        folder.run("toyc build -g -O2 a.toy -o program");
        let printed = folder.run("gdb -nx -batch -ex 'break 5' -ex 'run < input' -ex 'print total' program 2>&1");
        let (_, shown) = printed.split_once("$1 = ").expect("gdb has printed it");
        assert!([total, "<optimized out>"].contains(&shown.trim()), "{step}: {printed}");
    }
}
