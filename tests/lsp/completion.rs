//! Completion and signature help, which are asked for in the middle of a statement.

use serde_json::json;

use crate::editor::*;

const SHAPES: &str = "struct P { int x; int y }\nstruct Box { P corners[2]; int id }\nP origin() { P(0, 0) }\n";

pub fn labels(name: &str, marked: &str) -> Vec<String> {
    list(&ask(name, marked, "completion")).iter().map(|item| text(&item["label"]).into()).collect()
}

#[track_caller]
pub fn offers(name: &str, marked: &str, present: &str, absent: &str) {
    let labels = labels(name, marked);
    let count = |word| labels.iter().filter(|label| *label == word).count();
    present.split_whitespace().for_each(|word| assert_eq!(count(word), 1, "`{word}` in {marked}"));
    absent.split_whitespace().for_each(|word| assert_eq!(count(word), 0, "`{word}` in {marked}"));
}

#[test]
fn names_in_scope_are_offered() {
    let nested = "int g, a\nvoid f(int a) {\n  { int gone }\n  int b\n  ‸\n  int after\n}\nvoid later() {}";
    offers(
        "a.toy",
        nested,
        "a b g f later printf sqrt M_PI while string",
        "gone after Site stream_of c_fopen putchard",
    );
    assert_eq!(labels("a.toy", nested)[..2], ["b", "a"]);
    offers("a.toy", "void f(int outer) {\n  const int N = 1\n  int g(int own) { ‸ }\n}", "own N g outer", "");
    offers("a.ks", "def f(a) a\ndef g(b) var c in ‸c\ndef h() 1", "f g b c printd then", "a h sqrt printf while");
    offers("a.ks", "extern sin(x)\nextern h()\ndef unary!(a) a\n‸\ndef h() 1", "sin h", "cos unary! x");
}

#[test]
fn unfinished_statements_keep_their_scopes() {
    for ending in ["‸", "‸\n}", "co‸", "co‸\n}\nint other() { 1 }"] {
        offers("a.toy", &format!("int f(int count) {{\n  for (int i = 0; i < {ending}"), "i count f", "_");
        offers("a.toy", &format!("int f(int count) {{\n  int a[2]\n  if (min(a[{ending}"), "a count", "_");
    }
    for body in ["‸", "a + ‸", "if a < ‸", "if a then f(‸", "(var b = ‸", "for i = 0, ‸\ndef g() 1"] {
        offers("a.ks", &format!("def f(a) {body}"), "a f", "_ g");
    }
    offers("a.ks", "def f(a) var b = 1 in for i = 0, i < b in printd(‸", "a b i", "");
}

#[test]
fn only_public_names_are_imported() {
    let mut editor = Editor::new();
    editor.save("lib.toy", "// Shown.\nint shown() { 1 }\nstatic int hidden() { 1 }");
    let at = editor.open("a.toy", "import \"lib.toy\"\n‸");
    let items = editor.ask("completion", &at);
    assert_eq!(json!([items[0]["detail"], items[0]["documentation"]]), json!(["int shown()", "Shown."]));
    assert!(list(&items).iter().all(|item| item["label"] != "hidden"));
}

#[test]
fn fields_follow_a_dot() {
    for statement in [
        "p.‸",
        "p.x‸",
        "p.‸\n  p.x = 1",
        "p.‸\n  int z",
        "if (p.‸",
        "printf(\"%d\", p.‸)",
        "boxes[p.x].corners[0].‸",
        "origin().‸",
        "(p).‸",
        "P(1, 2).‸",
        "P q = { .‸ }",
        "P q[2] = {{ .x = 1 }, { .‸",
        "Box b = { .corners = {{ .‸ }} }",
        "for (P q; q.‸",
    ] {
        for end in ["", "\n}"] {
            let marked = format!("{SHAPES}void f(P& p, Box boxes[]) {{\n  {statement}{end}");
            assert_eq!(labels("a.toy", &marked), ["x", "y"], "{marked}");
        }
    }
}

#[test]
fn nothing_is_offered_where_no_name_can_go() {
    for marked in ["// a‸", "/* ‸ */", "puts(\"a‸\")", "puts(\"a.‸", "double d = 1.‸", "int n\nn.‸", ".‸"]
    {
        assert_eq!(labels("a.toy", marked), [""; 0], "{marked}");
    }
    assert_eq!(labels("a.ks", "# a‸"), [""; 0]);
}

/// The signature, with its active parameter in `<>`.
pub fn signature(name: &str, marked: &str) -> Option<String> {
    let support = json!({ "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } });
    let mut editor = Editor::with(json!({ "textDocument": { "signatureHelp": support } }));
    let at = editor.open(name, marked);
    let help = editor.ask("signatureHelp", &at);
    let (signature, active) =
        (&help["signatures"][help["activeSignature"].as_u64()? as usize], help["activeParameter"].as_u64()? as usize);
    let [start, end] = [0, 1].map(|side| signature["parameters"][active]["label"][side].as_u64().unwrap() as usize);
    let label = text(&signature["label"]);
    Some(format!("{}<{}>{}", &label[..start], &label[start..end], &label[end..]))
}

#[test]
fn signature_help_follows_the_argument() {
    for (call, expected) in [
        ("pow(‸", Some("double pow(<double x>, double y)")),
        ("pow(min(1, 2), (3 + ‸", Some("double pow(double x, <double y>)")),
        ("pow(1, min(‸1, 2))", Some("T min(<T a>, T b)")),
        ("printf(\"%d, %d\", 1, ‸", Some("int printf(string format, <...>)")),
        ("P p = P(1,\n ‸", Some("P(int x, <int y>)")),
        ("pow(1, 2)‸", None),
        ("if (‸", None),
    ] {
        assert_eq!(signature("a.toy", &format!("{SHAPES}int main() {{\n  {call}\n}}")).as_deref(), expected, "{call}");
    }
    assert_eq!(signature("a.toy", "int f(int ‸a) { a }"), None);
    assert_eq!(signature("a.ks", "def max(a x) if a then max(1, ‸").unwrap(), "def max(a <x>)");
}

#[test]
fn nothing_is_offered_for_a_new_name() {
    let declarations =
        "int ‸|long co‸|int first, ‸|P ‸|const P& ‸|list<list<P>> ‸|auto ‸|void f(int ‸|enum { A, ‸ }|for (int ‸";
    for declaration in declarations.split('|') {
        assert_eq!(labels("a.toy", &format!("{SHAPES}{declaration}")), [""; 0], "{declaration}");
    }
    for marked in ["def ‸", "def f(a) var ‸", "def f(a b‸) a"] {
        assert_eq!(labels("a.ks", marked), [""; 0], "{marked}");
    }
}

#[test]
fn only_what_can_stand_there_is_offered() {
    let program = |code| format!("{SHAPES}int total\nvoid f(int n) {{\n  {code}\n}}");
    offers("a.toy", &program("map<int, ‸"), "P int string list", "n origin while");
    offers("a.toy", &program("int g(int a, ‸) { a }"), "P const", "n origin");
    offers("a.toy", &program("n = n > ‸"), "n origin true", "while return");
    offers("a.toy", &program("int total = 1 + ‸"), "n", "total");
    offers("a.toy", &program("auto keys = ‸"), "keys", "");
    offers("a.toy", &program("for (int x : ‸) {}"), "n", "x");
}

#[test]
fn values_of_the_expected_type_come_first() {
    let program = |code| {
        format!("enum C {{ RED, BLUE }}\nvoid paint(int n, C c) {{}}\nC f(list<C> all, long n) {{\n  {code}\n}}")
    };
    for code in ["C c = ‸", "paint(1, ‸", "return ‸", "if (all[0] == ‸", "push(all, ‸)"] {
        assert_eq!(labels("a.toy", &program(code))[..3], ["f", "BLUE", "RED"], "{code}");
    }
    assert_eq!(labels("a.toy", "int n\nbool b = ‸")[..2], ["true", "false"]);
    for label in ["‸", "G‸", "‸:\n  break"] {
        let marked = format!(
            "enum C {{ RED, GREEN, BLUE }}\nvoid f(C c) {{\n  switch (c) {{\n  case RED: break\n  case {label}\n  }}\n}}"
        );
        assert_eq!(labels("a.toy", &marked), ["GREEN", "BLUE"], "{label}");
    }
    offers("a.toy", "const int N = 1\nvoid f(int n) { switch (n) { case ‸ } }", "N", "n f while");
}

#[test]
fn an_import_is_completed_with_paths() {
    let mut editor = Editor::new();
    for name in ["lib/a.ks", "lib/notes.txt", "b.toy", ".hidden/c.toy"] {
        editor.save(name, "");
    }
    for (marked, expected) in [
        ("import \"‸\"", vec!["import \"b.toy\"", "import \"lib/\""]),
        ("import \"lib/x‸", vec!["import \"lib/a.ks"]),
        ("import \"b.toy\"‸", vec![]),
        ("int n = 1 /‸", vec![]),
    ] {
        let at = editor.open("main.toy", marked);
        let items =
            editor.ask("completion", &with(&at, "context", json!({ "triggerKind": 2, "triggerCharacter": "/" })));
        assert_eq!(
            Vec::from_iter(list(&items).iter().map(|item| edited(marked, &json!([item["textEdit"]])))),
            expected
        );
    }
}

#[test]
fn completions_have_snippets_and_one_line_details() {
    let item = |code, label| {
        let items = ask("a.toy", &format!("{SHAPES}{code}"), "completion");
        assert!(list(&items).iter().all(|item| !item["detail"].as_str().unwrap_or_default().contains('\n')));
        list(&items).iter().find(|item| item["label"] == label).unwrap().clone()
    };
    assert_eq!(item("‸", "Box")["detail"], "struct Box");
    assert_eq!(item("‸", "while")["insertText"], "while (${1:test}) {\n\t$0\n}");
    assert_eq!(item("sq‸", "sqrt")["insertText"], "sqrt($1)");
    assert!(item("sq‸(2)", "sqrt")["insertText"].is_null());
    assert!(item("void at(double f(double)) {}\nat(‸", "sqrt")["insertText"].is_null());
}
