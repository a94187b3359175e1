//! Hover, definitions, references and highlights.

use serde_json::{Value, json};

use crate::editor::*;

/// Compares a hover, without its fences.
#[track_caller]
pub fn hover(name: &str, marked: &str, expected: &str) {
    let hover = ask(name, marked, "hover");
    let lines = hover["contents"]["value"].as_str().unwrap_or_default().lines();
    let shown: Vec<_> = lines.filter(|line| !line.starts_with("```") && !line.is_empty()).collect();
    assert_eq!(shown.join("\n"), expected, "{marked}");
}

#[test]
fn hover_shows_declarations() {
    hover("a.toy", "int step(const int& a,\n  int by = 1) { a + by }\n‸step(1)", "int step(const int& a, int by = 1)");
    hover("a.toy", "void f(int n, double m[n][2 * 2]) { m‸[0][0] = 1 }", "double m[n][4]");
    hover("a.toy", "void f(int n, double m[‸n])", "int n");
    hover("a.toy", "int other, ‸primes[] = {2, 3, 5}", "int primes[3]");
    hover("a.toy", "struct P { int x, y }\n‸P p", "struct P {\n    int x\n    int y\n}");
    hover("a.toy", "struct P { char name[8] }\nP p\np.na‸me[0] = 1", "char name[8]");
    hover("a.toy", "int f() { int getpid(); ‸getpid() }", "int getpid()");
    hover("a.toy", "int f() { extern int optind; ‸optind }", "int optind");
    hover("a.toy", "typedef long Count\n‸Count n", "typedef long Count");
    hover("a.toy", "typedef int (*‸F)(int)", "typedef int F(int)");
    hover("a.toy", "struct H;\nH *‸h", "H *h");
    hover("a.toy", "int x ‸ = 1", "");
    hover("a.ks", "def f(a, b) a\n‸f(1, 2)", "def f(a b)");
    hover("a.ks", "def binary| 5 (a b) a\n1 ‸| 2", "def binary| 5 (a b)");
    hover("a.ks", "def f(a) var b = a in ‸b", "double b");
}

#[test]
fn hover_shows_the_values_of_constants() {
    hover("a.toy", "const int A = 6, ‸B = A * 7", "const int B = 42");
    hover("a.toy", "void f() { const double ‸half = 1 / 2. }", "const double half = 0.5");
    hover("a.toy", "const char ‸END = 10", "const char END = '\\n'");
    hover("a.toy", "const bool ‸NO = 1 > 2", "const bool NO = false");
    hover("a.toy", "const string ‸HI = \"h\" \"i\"", "const string HI = \"hi\"");
    hover("a.toy", "enum { A = 4, ‸B }", "B = 5");
    hover(
        "a.toy",
        "printf(‸ULONG_MAX)",
        "const unsigned long ULONG_MAX = 18446744073709551615\nThe greatest integer of its type.",
    );
}

#[test]
fn hover_shows_comments() {
    hover("a.toy", "// Not this.\n\n// One.\r\n/// Two.\r\nint ‸f() { 1 }", "int f()\nOne.\nTwo.");
    hover("a.toy", "/**\n * One.\n */\nint ‸x", "int x\nOne.");
    hover("a.toy", "// The struct's.\nstruct P { int ‸x }", "int x");
    hover("a.toy", "struct P {\n  int x // Across.\n  int ‸y; // Down.\n}", "int y\nDown.");
    hover("a.toy", "// <b>a * b</b> is `a * b`\nint ‸x", "int x\n\\<b>a \\* b\\</b> is `a * b`");
    hover("a.ks", "# Doubles.\ndef twice(x) x + x\n‸twice(1)", "def twice(x)\nDoubles.");
}

#[test]
fn hover_knows_built_ins() {
    hover("a.toy", "‸min(1, 2)", "T min(T a, T b)\nThe smaller of two numbers.");
    hover("a.toy", "int min(int a) { a }\n‸min(1)", "int min(int a)");
    hover("a.toy", "‸sqrt(2)", "double sqrt(double x)\nThe square root.");
    hover("a.ks", "extern ‸sin(angle)", "double sin(double x)\nThe sine of an angle in radians.");
    assert!(text(&ask("a.toy", "‸read_int()", "hover")["contents"]["value"]).contains("int read_int()"));
}

#[test]
fn hover_works_in_unfinished_code() {
    hover("a.toy", "int f(long n) {\n  printf(‸n + \n}", "long n");
    hover("a.toy", "struct P { int x }\nint f(P p) {\n  if (p.‸x", "int x");
    hover("a.ks", "def f(n) if ‸n < ", "double n");
}

#[test]
fn definitions_are_found() {
    for (name, marked, method, expected) in [
        ("a.toy", "int x\nvoid f(int x) { ‸x++ }", "definition", "1:11-1:12"),
        ("a.toy", "int ‸f()\nint f() { 1 }", "definition", "1:4-1:5"),
        ("a.toy", "struct P { int x }\nP p = { .‸x = 1 }", "definition", "0:15-0:16"),
        ("a.toy", "struct P { int x }\nP ‸all[3]", "typeDefinition", "0:7-0:8"),
        ("a.toy", "enum E { A }\nprintf(‸A)", "typeDefinition", "0:5-0:6"),
        ("a.ks", "def f() 1\ndef f() 2\n‸f()", "definition", "1:4-1:5"),
        ("a.ks", "def unary!(x) x\n‸!1", "definition", "0:4-0:10"),
        ("a.ks", "extern sin(x)\n‸sin(1)", "definition", "0:7-0:10"),
    ] {
        assert_eq!(span(&ask(name, marked, method)["range"]), expected, "{marked}");
    }
    assert_eq!(ask("a.toy", "‸sqrt(2)", "definition"), Value::Null);
}

#[test]
fn references_reach_files_that_are_not_open() {
    let mut editor = Editor::new();
    editor.save("deep/user.toy", "import \"../lib.ks\"\ntwice(1)");
    editor.save("stranger.toy", "import \"other.toy\"\nint twice() { twice() }");
    let at = editor.open("lib.ks", "def ‸twice(x) x + x\ndef four(x) twice(x) * 2");
    let mut places = |with_declaration| {
        let found = editor.ask("references", &with(&at, "context", json!({ "includeDeclaration": with_declaration })));
        list(&found).iter().map(|location| editor.place(location)).collect::<Vec<_>>()
    };
    assert_eq!(places(true), ["deep/user.toy 1:0-1:5", "lib.ks 0:4-0:9", "lib.ks 1:12-1:17"]);
    assert_eq!(places(false), ["deep/user.toy 1:0-1:5", "lib.ks 1:12-1:17"]);
}

#[test]
fn highlights_tell_writes_from_reads() {
    let highlights = ask("a.toy", "int ‸a[2]\na[0] = a[1]\nvoid f(int a) { a++ }", "documentHighlight");
    let shown: Vec<_> = list(&highlights).iter().map(|it| format!("{} {}", span(&it["range"]), it["kind"])).collect();
    assert_eq!(shown, ["0:4-0:5 1", "1:0-1:1 3", "1:7-1:8 2"]);
}

#[test]
fn hover_keeps_the_users_text_as_text() {
    hover(
        "a.toy",
        "// # __a__ &lt; ![b](c)\n// 1. `<i>\n// > ``x`<b>`\nint ‸x",
        "int x\n\\# \\_\\_a\\_\\_ \\&lt; !\\[b](c)\n1\\. \\`\\<i>\n\\> \\`\\`x\\`\\<b>\\`",
    );
    let shown = ask("a.toy", "const string ‸S = \"```\"", "hover");
    assert_eq!(shown["contents"]["value"], "````toy\nconst string S = \"```\"\n````");
}

#[test]
fn an_import_leads_to_its_file() {
    let mut editor = Editor::new();
    editor.save("lib/a.toy", "");
    let at = editor.open("main.toy", "import \"lib/‸a.toy\"\nimport \"gone.toy\"");
    let found = editor.ask("definition", &at);
    assert_eq!(editor.place(&found), "lib/a.toy 0:0-0:0");
    assert_eq!(editor.ask("definition", &with(&at, "position", end_of("\nimport \"g"))), Value::Null);
}
