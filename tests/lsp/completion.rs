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
    offers("a.toy", nested, "a b g f later printf sqrt M_PI while string", "gone after Site fflush stdin putchard");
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
    offers("a.toy", "int first, ‸", "first", "_");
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
