//! Advice names the cause, and does no harm if it is followed.

use std::path::Path;

use toyc::diagnostic::Diagnostic;

use crate::common::{Folder, Run};
use crate::{analyze, programs_in};

fn first(name: &str, source: &str) -> Diagnostic {
    analyze(Path::new(name), source).diagnostics.into_iter().next().unwrap_or_else(|| panic!("{source}"))
}

/// A source with the fix of its first diagnostic applied.
fn advised(source: &str) -> Option<String> {
    let analysis = analyze(Path::new("a.toy"), source);
    let fix = analysis.diagnostics[0].fix.as_ref()?;
    let mut text = source.to_owned();
    text.replace_range(analysis.sources().file_of(fix.span).range_of(fix.span), &fix.replacement);
    Some(text)
}

#[test]
fn a_message_names_the_cause() {
    for (name, source, cause) in [
        ("a.toy", "int f(int n) { return n ? 2; }", "`:`"),
        ("a.toy", "int a = 2\nif a > 1:\n    puts(\"big\")", "braces"),
        ("a.toy", "int c = L'x'", "wide"),
        ("a.toy", "void f() { int 2nd = 0; }", "digit"),
        ("a.toy", "void f() { int n += 1; }", "new variable"),
        ("a.toy", "void f() { switch { case 1: return; } }", "needs a value"),
        ("a.toy", "void f(int n) { switch (n) case 1: return; }", "without braces"),
        ("a.toy", "printf(2**10)", "`**`"),
        ("a.ks", "def outside(n) if n > 9 | n < 0 then 1 else 0;", "`|` is not an operator"),
        ("a.ks", "def f(n) (printd(1) : printd(n)) + n;", "`:` is not an operator"),
    ] {
        let message = first(name, source).message;
        assert!(message.contains(cause), "{source}: {message}");
    }
}

#[test]
fn advice_gives_what_was_meant() {
    for (source, meant) in [
        ("int a() { return 4 + 5); }", "int a() { return 4 + 5; }"),
        ("int d(int n) { return n ! = 2; }", "int d(int n) { return n != 2; }"),
        ("int f() { int (x) = 3; return x; }", "int f() { int x = 3; return x; }"),
        ("int f(double x) { return int(x); }", "int f(double x) { return (int)(x); }"),
        ("int a = 4\nprintf(a // 2)\n", "int a = 4\nprintf(a / 2)\n"),
        ("int r = abs\n    (2)", "int r = abs(2)"),
        ("int best\nvoid f(int i) { int best = i; }", "int best\nvoid f(int i) { best = i; }"),
        ("printf(sqtr(2))", "printf(sqrt(2))"),
        ("int total\ntotel = 1", "int total\ntotal = 1"),
    ] {
        assert_eq!(advised(source).as_deref(), Some(meant));
    }
}

#[test]
fn a_wrong_guess_is_not_offered() {
    for source in ["void f() { int my-var = 2; }", "printf(cost(2))", "printf(mix(1, 2))", "int min_size\nmax_size = 1"]
    {
        assert_eq!(advised(source), None);
    }
    assert_eq!(first("a.ks", "extern sqrt(x); sort(2);").fix, None);
}

#[test]
fn two_types_of_one_name_are_both_shown() {
    let error = first("a.toy", "struct P { int x; }\nP outer\nvoid f() { struct P { int y; }; P inner = outer; }");
    assert_eq!(error.secondary.len(), 2, "{error:?}");
}

#[test]
fn a_lint_suggests_only_what_checks_and_ends_the_warning() {
    for path in programs_in("tests/cases/mistakes") {
        let text = std::fs::read_to_string(&path).unwrap();
        let analysis = analyze(&path, &text);
        for fix in analysis.diagnostics.iter().filter_map(|warning| warning.fix.as_ref()) {
            let mut fixed = text.clone();
            fixed.replace_range(analysis.sources().file_of(fix.span).range_of(fix.span), &fix.replacement);
            let after = analyze(&path, &fixed);
            let is_better = !after.has_errors() && after.diagnostics.len() < analysis.diagnostics.len();
            assert!(is_better, "{}: {fix:?}", path.display());
        }
    }
}

#[test]
fn a_data_file_is_not_reported_as_source() {
    let folder = Folder::with(&[("app.toy", "puts(\"hello\")"), ("data.csv", "a,b\n1,2\n")]);
    let report = folder.toyc("run app.toy data.csv").exits_with(1).stderr;
    assert!(report.contains("after `--`") && !report.contains("E0201"), "{report}");
}
