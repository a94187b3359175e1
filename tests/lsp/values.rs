//! Lists, maps, generics and the library.

use serde_json::json;

use crate::completion::{labels, offers, signature};
use crate::editor::*;
use crate::names::hover;
use crate::rename::renamed;
use crate::structure::{hints, tokens};

const PAIR: &str = "struct Pair<A, B> { A first; B second }\n";

#[test]
fn hover_shows_the_types_of_values() {
    hover("a.toy", "map<string, list<int>> ‸m", "map<string, list<int>> m");
    hover("a.toy", "list<long> a\nfor (const auto& x : a) printf(‸x)", "const long& x");
    hover("a.toy", "map<string, int> m\nfor (auto k, auto v : m) printf(‸k)", "string k");
    hover("a.toy", "int g[2][3]\nfor (auto& ‸row : g) row[0]++", "int& row[3]");
    hover("a.toy", "void f() { auto ‸words = split(\"a\") }", "list<string> words");
    hover("a.toy", "void f(int a[]) { int& r = a[0]; ‸r++ }", "int& r");
    hover("a.toy", "double at(double (*f)(double)) { ‸f(1) }", "double f(double)");
    hover("a.toy", "void f(long n) { void g() { ‸n++ } }", "long n");
}

#[test]
fn hover_shows_a_generic_as_it_is_written_whether_or_not_it_is_used() {
    for call in ["", "\nint all[2]\nbest(all)"] {
        let program = format!("{PAIR}// Picks.\nT best<T>(const T a[]) {{ Pair<T, int> p; list<T> l; p.first }}{call}");
        for (word, expected) in [
            ("best", "T best<T>(const T a[])\nPicks."),
            ("T a", "T\nA type parameter of `best`."),
            ("a[]", "const T a[]"),
            ("l;", "list<T> l"),
            ("first }", "A first"),
            ("Pair<T", "struct Pair<A, B> {\n    A first\n    B second\n}"),
        ] {
            hover("a.toy", &program.replacen(word, &format!("‸{word}"), 1), expected);
        }
    }
}

#[test]
fn hover_knows_the_library_and_the_built_in_types() {
    hover("a.toy", "‸trim(\"\")", "string trim(string s)\n`s` without the white space at its ends.");
    hover("a.toy", "list<int> a\n‸pop(a)", "T pop(list<T>& a)\nRemoves the last element, and gives it.");
    hover("a.toy", "unsigned ‸short int n", "unsigned short\nAn integer of 16 bits, from 0 to 65535.");
    hover("a.toy", "‸char c", "char\nAn integer of 8 bits, from -128 to 127.");
    for (marked, code) in [
        ("‸list<int> a", "list<T>"),
        ("‸map<int, int> m", "map<K, V>"),
        ("‸string s", "string"),
        ("‸FILE *file", "FILE"),
        ("FILE *file = ‸NULL", "NULL"),
        ("‸auto n = 1", "auto"),
        ("‸split(\"a\", \",\")", "list<string> split(string s, string separator)"),
        ("map<int, int> m\nvoid f() { list<int> keys = ‸keys(m) }", "list<K> keys<K, V>(const map<K, V>& m)"),
    ] {
        let shown = ask("a.toy", marked, "hover");
        assert!(text(&shown["contents"]["value"]).contains(&format!("\n{code}\n```\n\n")), "{marked}: {shown}");
    }
}

#[test]
fn every_built_in_is_documented() {
    for name in ["a.toy", "a.ks"] {
        let items = ask(name, "‸", "completion");
        let bare = list(&items).iter().filter(|item| item["detail"].is_string() && item["documentation"].is_null());
        assert_eq!(
            bare.filter(|item| item["kind"] != 15).map(|item| text(&item["label"])).collect::<Vec<_>>(),
            [""; 0]
        );
    }
}

#[test]
fn completion_offers_the_library_and_generics() {
    offers("a.toy", "‸", "sort split heap_push has map list auto push format", "less map_find map_entry memchr hash T");
    offers("a.toy", "T f<T>(T a[]) {\n  for (T x : a) ‸\n}", "T a x f", "K");
    offers("a.toy", "void f(list<int> all) {\n  for (int x : ‸", "all", "_");
    let mut editor = Editor::new();
    editor.save("lib.toy", "T same<T>(T x) { x }");
    let at = editor.open("a.toy", "import \"lib.toy\"\n‸");
    assert_eq!(editor.ask("completion", &at)[0]["detail"], "T same<T>(T x)");
}

#[test]
fn fields_are_found_through_containers_and_in_generics() {
    let statements = "a[0].‸|m[1][0].‸|a[1:][0].‸|for (auto& p : a) p.‸|auto p = m[1][0]\n  p.‸|Pair<X, X> p = { .‸ }";
    for (header, x) in [("f", "int"), ("f<T>", "T")] {
        for statement in statements.split('|').chain((x == "int").then_some("pop(a).‸")) {
            let function =
                format!("void {header}(list<Pair<X, X>> a, map<int, list<Pair<X, X>>> m) {{\n  {statement}\n}}");
            assert_eq!(
                labels("a.toy", &(PAIR.to_owned() + &function.replace('X', x))),
                ["first", "second"],
                "{function}"
            );
        }
    }
    assert_eq!(labels("a.toy", "map<int, int> m\nm.‸"), [""; 0]);
    assert_eq!(labels("a.toy", "void f<T>() { auto x = x; x.‸ }"), [""; 0]);
}

#[test]
fn signature_help_knows_the_library_and_function_parameters() {
    for (marked, expected) in [
        ("split(‸", "list<string> split(<string s>)"),
        ("split(\"a\", ‸", "list<string> split(string s, <string separator>)"),
        ("list<list<int>> a\npush(a, {1, ‸", "void push(list<T>& a, <T x>)"),
        ("int a[2]\nindex_of(a, ‸", "long index_of<T>(const T a[], <T x>)"),
        ("void f(int g(int, long n)) { g(1, ‸", "int g(int, <long n>)"),
        ("auto p = Pair(1, ‸", "Pair(A first, <B second>)"),
    ] {
        assert_eq!(signature("a.toy", &format!("{PAIR}{marked}")).as_deref(), Some(expected), "{marked}");
    }
}

#[test]
fn a_library_definition_opens_a_copy_of_its_source() {
    let mut editor = Editor::new();
    let at = editor.open("a.toy", "map<int, int> m\n‸erase(m, 1)");
    let found = editor.ask("definition", &at);
    let path = url::Url::parse(text(&found["uri"])).unwrap().to_file_path().unwrap();
    let source = std::fs::read_to_string(&path).unwrap();
    let line = source.lines().nth(found["range"]["start"]["line"].as_u64().unwrap() as usize).unwrap();
    assert!(line.starts_with("bool erase<") && path.metadata().unwrap().permissions().readonly());
    editor.open(text(&found["uri"]), &source);
    assert_eq!(editor.problems(text(&found["uri"])), [""; 0]);
    let at = editor.open("b.toy", "struct P { int x }\nmap<int, list<P>> ‸m");
    assert_eq!(editor.ask("typeDefinition", &at)["range"], json!(range([0, 7], [0, 8])));
}

#[test]
fn renaming_reaches_into_generics_loops_and_captures() {
    for marked in [
        "T ‸old<T>(T x) { x }\nold(1)\nold(2.5)",
        "old f<‸old>(list<old> a) { old x = a[0]; x }",
        "struct ‸old<T> { T x }\nvoid f<T>(old<T> b) {}\nold<int> c = old(1)",
        "struct B<T> { T ‸old }\nT f<T>(list<B<T>> a) { for (auto& b : a) return b.old; a[0].old }",
        "void f(map<int, int> m) { for (int k, int ‸old : m) printf(old + k) }",
        "void f(int ‸old) { void g() { old++ }\n g() }",
        "int f(int ‸old(int)) { old(1) }",
        "void f<T>(T x) { T ‸old(T y) { y }\n old(x) }",
    ] {
        assert_eq!(renamed("a.toy", marked, "new"), Ok(marked.replace('‸', "").replace("old", "new")));
    }
    assert!(renamed("a.toy", "‸trim(\"\")", "cut").unwrap_err().contains("built in"));
}

#[test]
fn colours_and_hints_know_the_new_types() {
    assert_eq!(
        tokens("a.toy", "T f<T>(list<T> a) {}"),
        "T=typeParameter f=function+declaration T=typeParameter+declaration list=type+defaultLibrary T=typeParameter \
         a=parameter+declaration"
    );
    assert_eq!(hints("a.toy", "T f<T>(T x) { auto y = x; y }\nauto n = f(2.5)", [0, 9]), ["1:6 : double", "1:11 x:"]);
}

#[test]
fn the_ir_of_a_function_that_uses_the_library_is_shown() {
    let mut editor = Editor::new();
    for marked in ["void f(list<int>& a) { push(a, 1); ‸sort(a) }", "void g(int n) { void f() { ‸n++ } }"] {
        let command = json!({ "command": "toyc.showIr", "arguments": [editor.open("a.toy", marked)] });
        assert!(text(&editor.request("workspace/executeCommand", command)).contains("define"), "{marked}");
    }
    let at = editor.open("a.toy", "T f<T>(T x) { ‸x }");
    assert_eq!(crate::diagnostics::actions(&mut editor, &at, "source"), json!([]));
}
