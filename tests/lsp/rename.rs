//! Renaming, and refusing to.

use serde_json::{Value, json};

use crate::editor::*;

fn rename(editor: &mut Editor, at: &Value, new_name: &str) -> Result<Value, String> {
    let mut response = editor.response("textDocument/rename", with(at, "newName", json!(new_name)));
    match response.get("error") {
        Some(error) => Err(text(&error["message"]).into()),
        None => Ok(response["result"]["changes"].take()),
    }
}

pub fn renamed(name: &str, marked: &str, new_name: &str) -> Result<String, String> {
    let mut editor = Editor::new();
    let at = editor.open(name, marked);
    Ok(edited(marked, &rename(&mut editor, &at, new_name)?[editor.uri(name)]))
}

#[test]
fn only_the_one_thing_is_renamed() {
    for (name, marked, expected) in [
        ("a.toy", "int a // a\nint f(int ‸a, int m[a]) { a }", "int a // a\nint f(int b, int m[b]) { b }"),
        ("a.toy", "int a(int)\nint a(int n) { ‸a(n) }", "int b(int)\nint b(int n) { b(n) }"),
        ("a.toy", "struct ‸a { int a }\nstruct a p, q\na r = a(1)", "struct b { int a }\nstruct b p, q\nb r = b(1)"),
        ("a.toy", "struct P { int ‸a }\nP a = { .a = 1 }\na.a++", "struct P { int b }\nP a = { .b = 1 }\na.b++"),
        ("a.toy", "int ‸a\nvoid f(int b) { b++ }", "int b\nvoid f(int b) { b++ }"),
        ("a.toy", "int ‸a\nint f() { extern int a; a }", "int b\nint f() { extern int b; b }"),
        ("a.toy", "int ‸a\nvoid f() {\n  a = a + / 1\n}", "int b\nvoid f() {\n  b = b + / 1\n}"),
        ("a.ks", "extern a(x)\ndef ‸a(a) a(a)", "extern b(x)\ndef b(a) b(a)"),
        ("a.ks", "def f(‸a) var a = a in a", "def f(b) var a = b in a"),
    ] {
        assert_eq!(renamed(name, marked, "b").as_deref(), Ok(expected), "{marked}");
    }
}

#[test]
fn a_name_that_would_change_a_meaning_is_refused() {
    for (name, marked, new_name, reason) in [
        ("a.toy", "int b\nint f(int ‸a) {\n  a + b\n}", "b", "at a.toy:3 would change its meaning"),
        ("a.toy", "int ‸a\nint f(int b) { a + b }", "b", "would change its meaning"),
        ("a.toy", "int ‸a() { 1 }\nprintf(len(\"\"))", "len", "would change its meaning"),
        ("a.toy", "double ‸a(double x) { x }\nprintf(sin(1))", "sin", "would change its meaning"),
        ("a.toy", "int ‸a = 1, b = 2", "b", "defined twice"),
        ("a.toy", "struct P { int ‸a, b }", "b", "`b`"),
        ("a.toy", "struct P { int ‸a }\nP p\nq.a = 1\n", "b", "the error at a.toy:3"),
        ("a.toy", "int ‸a", "while", "cannot be a name"),
        ("a.toy", "int ‸a", "b c", "cannot be a name"),
        ("a.toy", "int ‸a", "", "cannot be a name"),
        ("a.toy", "‸sqrt(2)", "root", "built in"),
        ("a.toy", "‸printf(2)", "show", "built in"),
        ("a.toy", "int ‸getpid()", "id", "outside this program"),
        ("a.ks", "def ‸a() 1\ndef b() 2", "b", "replaces"),
        ("a.ks", "def f(‸a) for i = 0, i < 3 in a", "i", "would change its meaning"),
        ("a.ks", "def f(‸a) a", "then", "cannot be a name"),
        ("a.ks", "def unary!(a) a\n‸!1", "not", "operator"),
    ] {
        let outcome = renamed(name, marked, new_name);
        assert!(outcome.as_ref().is_err_and(|message| message.contains(reason)), "{marked}: {outcome:?}");
    }
}

#[test]
fn renaming_crosses_files_and_minds_their_names() {
    let (lib, user) = ("def a(x) x", "import \"../lib.ks\"\r\ndouble f(double taken(double)) { a(taken(1)) }");
    let mut editor = Editor::new();
    editor.save("lib.ks", lib);
    editor.save("sub/user.toy", format!("\u{feff}{user}"));
    editor.save("main.toy", "what is saved does not count");
    let at = editor.open("main.toy", "import \"lib.ks\"\n‸a(1)");
    assert_eq!(span(&editor.ask("prepareRename", &at)), "1:0-1:1");
    let changes = rename(&mut editor, &at, "fresh").unwrap();
    assert_eq!(edited(lib, &changes[editor.uri("lib.ks")]), "def fresh(x) x");
    assert_eq!(edited(user, &changes[editor.uri("sub/user.toy")]), user.replace("a(", "fresh("));
    assert_eq!(span(&changes[editor.uri("main.toy")][0]["range"]), "1:0-1:1");
    assert!(rename(&mut editor, &at, "taken").unwrap_err().contains("user.toy:2"));
    assert!(rename(&mut editor, &at, "def").is_err() && rename(&mut editor, &at, "int").is_err());
}
