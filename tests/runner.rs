//! `toyc test` itself: it must fail each test that deserves to.

mod common;

use common::{Folder, Run};

impl Folder {
    /// Runs `toyc test`, and gives its report.
    #[track_caller]
    fn test(&self, args: &[&str], status: i32, last_line: &str) -> String {
        let report = self.toyc("test").args(args).exits_with(status).stdout;
        assert_eq!(report.lines().last().unwrap_or_default(), last_line, "{report}");
        report
    }
}

const CORPUS: &str = "About the file.

===
sum
:expression
===
1 + 2
---
(+ 1
   2)

===
product
:expression
===
1 * 2
---
(+ 1 2)

===
unfinished
===
a
b = ;
---";

#[test]
fn a_wrong_tree_is_shown_as_a_diff() {
    let report = Folder::with(&[("a.corpus", CORPUS)]).test(&["."], 1, "1 passed, 2 failed");
    assert!(report.contains("FAIL ./a.corpus: product\n    line 13:"), "{report}");
    assert!(report.contains("-(+ 1 2)\n    +(* 1 2)\n"), "{report}");
}

#[test]
fn a_filter_picks_tests_by_name() {
    let folder = Folder::with(&[("a.corpus", CORPUS)]);
    folder.test(&["a.corpus", "--filter", "sum"], 0, "1 passed, 0 failed");
    folder.test(&["a.corpus", "--filter", "absent"], 1, "0 passed, 0 failed");
}

#[test]
fn blessing_rewrites_only_the_wrong_expectations() {
    let blessed = CORPUS.replace("(+ 1 2)", "(* 1 2)") + "\nerror E0104 on line 2";
    for saved in [|text: &str| text.to_owned(), |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let folder = Folder::with(&[("a.corpus", &saved(CORPUS))]);
        folder.test(&["--bless", ".", "a.corpus"], 0, "6 passed, 0 failed");
        assert_eq!(folder.text("a.corpus"), saved(&blessed));
        folder.test(&["."], 0, "3 passed, 0 failed");
    }
}

#[test]
fn a_malformed_corpus_fails_and_is_not_blessed() {
    for (text, problem) in [
        ("a + b\n", "has no case"),
        ("===\nname\n", "line 1: the lines of `===` do not pair up"),
        ("===\n===\na\n---\n", "line 1: this case has no name"),
        ("===\nname\n===\n", "line 2: this case has no line of `---`"),
        ("===\nname\n:expresion\n===\na\n---\n", "line 3: expected `:program`"),
    ] {
        let folder = Folder::with(&[("a.corpus", text)]);
        let report = folder.test(&["--bless", "."], 1, "0 passed, 1 failed");
        assert!(report.contains(problem), "{report}");
        assert_eq!(folder.text("a.corpus"), text);
    }
}

#[test]
fn finding_no_test_is_a_failure() {
    let folder = Folder::with(&[("library.toy", "int f() { 1 }")]);
    folder.test(&["."], 1, "0 passed, 0 failed");
    folder.test(&["absent"], 2, "");
}

#[test]
fn programs_that_do_as_they_say_pass() {
    let echo = "// args: 'a b'\n// flags: --wrap\n// exit: 3\n// stderr: oh\n\
        int main(string args[]) { printf(args[0]); printf(INT_MAX + read_int()); eprintf(\"oh no\"); 3 }";
    Folder::with(&[
        ("echo.toy", echo),
        ("echo.in", "1"),
        ("echo.out", "a b\n-2147483648\n"),
        ("stops.toy", "int zero\r\nprintf(1 / zero) //~ runtime error\r\n"),
        ("wrong.ks", "1;\nf() #~ error\n"),
    ])
    .test(&["."], 0, "3 passed, 0 failed");
}

#[test]
fn each_broken_promise_fails() {
    for (source, problem) in [
        ("// exit: 3\n4", "run -O0: exit status 4, expected 3"),
        ("// exit: three\n3", "`exit:` needs a number"),
        ("// exit: 0\nputs(\"a\\r\")", "+a\\r"),
        ("// exit: 0\n// stderr: oh\n0", "standard error lacks `oh`"),
        ("int zero //~ runtime error\nprintf(1 / zero)", "no run-time error on line 1"),
        ("int a //~ error\nb = 1", "errors on lines [2], expected [1]"),
        ("int a = \"a\" //~ error E0999", "no error E0999 on line 1"),
        ("int a = b //~ error[E0201]: \"`c`\"", "no error E0201 on line 1 that says \"`c`\""),
        ("void f() { int a } //~ warning W0002", "no warning W0002 on line 1"),
        ("int zero\nprintf(1 / zero) //~ runtime error \"overflow\"", "on line 2 that says \"overflow\""),
        ("int a //~ warning", "warnings on lines [], expected [1]"),
    ] {
        let report = Folder::with(&[("a.toy", source)]).test(&["."], 1, "0 passed, 1 failed");
        assert!(report.contains(problem), "{report}");
    }
}

#[test]
fn a_mark_may_have_a_code_a_text_or_a_remark() {
    let errors = "int a = b //~ error E0201 \"`b`\"\nint c = d //~ error: it is not declared\n\
        int e = f //~ error E0201, as above";
    let stops = "int zero\nprintf(1 / zero) //~ runtime error \"by zero\"";
    Folder::with(&[("a.toy", errors), ("b.toy", stops)]).test(&["."], 0, "2 passed, 0 failed");
}

#[test]
fn programs_that_expect_nothing_are_counted() {
    let folder = Folder::with(&[("a.toy", "assert(false)"), ("b.toy", "// exit: 0\nassert(true)"), ("notes.txt", "")]);
    let report = folder.test(&["."], 0, "1 passed, 0 failed");
    assert!(report.starts_with("1 skipped") && report.contains("./a.toy\n"), "{report}");
}

#[test]
fn a_corpus_pins_warnings_only_if_it_asks() {
    let case = |attributes: &str| format!("===\nunused\n{attributes}\n===\nvoid f() {{ int a }}\n---");
    let folder = Folder::with(&[("a.corpus", &case(":check\n:warnings")), ("b.corpus", &case(":check"))]);
    let report = folder.test(&["--bless", "."], 0, "2 passed, 0 failed");
    assert!(report.contains("+warning W0001 on line 1"), "{report}");
    assert!(folder.text("a.corpus").contains("---\nwarning W0001 on line 1\n(function"));
    assert!(folder.text("b.corpus").contains("---\n(function"));
}

#[test]
fn an_endless_program_is_stopped() {
    let folder = Folder::with(&[("a.toy", "// exit: 0\nwhile (true) {}")]);
    assert!(folder.test(&[".", "--timeout", "1"], 1, "0 passed, 1 failed").contains("no answer in 1 s"));
}

#[test]
fn blessing_records_output_but_no_other_failure() {
    let folder = Folder::with(&[
        ("old.toy", "printf(1)"),
        ("old.out", "0\n"),
        ("new.toy", "printf(2)"),
        ("broken.toy", "printf(3); exit(1)"),
        ("broken.out", "0\n"),
    ]);
    let report = folder.test(&["--bless", ".", "new.toy"], 1, "2 passed, 1 failed");
    assert!(report.contains("    -0\n    +1\n") && !report.contains("skipped"), "{report}");
    assert_eq!(["old.out", "new.out", "broken.out"].map(|name| folder.text(name)), ["1\n", "2\n", "0\n"]);
}
