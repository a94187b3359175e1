//! Symbols, semantic tokens, inlay hints and folds.

use serde_json::{Value, json};

use crate::editor::*;

fn tree(symbols: &Value) -> String {
    let shown =
        list(symbols).iter().map(|it| format!("{}:{}({})", text(&it["name"]), it["kind"], tree(&it["children"])));
    shown.collect::<Vec<_>>().join(" ").replace("()", "")
}

#[test]
fn document_symbols_nest_if_the_editor_can_show_that() {
    let program =
        "struct P { int x }\nenum E { A }\nconst int N = 1\nint g\nint f() {\n  int local\n  void inner() {}\n  1 +\n}";
    let mut editor = Editor::with(
        json!({ "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": { "valueSet": [] } } } }),
    );
    let (toy, kaleidoscope) =
        (editor.open("a.toy", program), editor.open("a.ks", "extern sin(x)\ndef unary!(x) x\n!1"));
    assert_eq!(tree(&editor.ask("documentSymbol", &toy)), "P:23(x:8) E:10(A:22) N:14 g:13 f:12(inner:12)");
    assert_eq!(tree(&editor.ask("documentSymbol", &kaleidoscope)), "sin:12 unary!:12");
    let flat = ask("a.toy", program, "documentSymbol");
    assert_eq!(json!([flat[1]["name"], flat[1]["containerName"]]), json!(["x", "P"]));
    assert_eq!(flat[0]["kind"], 5, "a client that lists no kinds does not know structs");
}

#[test]
fn workspace_symbols_come_from_buffers_and_the_disk() {
    let mut editor = Editor::new();
    editor.save("deep/b.ks", "def merge_sort(x) x\ndef other() 1");
    editor.save(".hidden/c.toy", "int msort");
    editor.save("a.toy", "int my_old_sort");
    editor.open("a.toy", "int MySort");
    let found = editor.request("workspace/symbol", json!({ "query": "msort" }));
    let places: Vec<_> = list(&found).iter().map(|symbol| editor.place(&symbol["location"])).collect();
    assert_eq!(places, ["a.toy 0:4-0:10", "deep/b.ks 0:0-0:19"]);
}

/// Each token as `text=type+modifier`.
pub fn tokens(name: &str, program: &str) -> String {
    let mut editor = Editor::new();
    let at = editor.open(name, program);
    let data: Vec<usize> = serde_json::from_value(editor.ask("semanticTokens/full", &at)["data"].take()).unwrap();
    let legend = &editor.capabilities["semanticTokensProvider"]["legend"];
    let (mut line, mut column) = (0, 0);
    let shown = data.chunks(5).map(|token| {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let units: Vec<_> = program.lines().nth(line).unwrap().encode_utf16().collect();
        let modifiers = list(&legend["tokenModifiers"]).iter().enumerate().filter(|(bit, _)| token[4] >> bit & 1 == 1);
        let names: Vec<_> =
            [&legend["tokenTypes"][token[3]]].into_iter().chain(modifiers.map(|it| it.1)).map(text).collect();
        format!("{}={}", String::from_utf16_lossy(&units[column..column + token[2]]), names.join("+"))
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn semantic_tokens_tell_names_apart() {
    assert_eq!(
        tokens("a.toy", "/*😀\r\n*/ int f(int a) { return len(\"é\") + a + EOF + unknown }"),
        "/*😀=comment */=comment int=type+defaultLibrary f=function+declaration int=type+defaultLibrary \
         a=parameter+declaration return=keyword len=function+defaultLibrary \"é\"=string a=parameter \
         EOF=variable+readonly+defaultLibrary"
    );
    assert_eq!(
        tokens("a.ks", "def f(f) f(f) + 1 #c"),
        "def=keyword f=function+declaration f=parameter+declaration f=function f=parameter 1=number #c=comment"
    );
}

pub fn hints(name: &str, program: &str, lines: [u32; 2]) -> Vec<String> {
    let mut editor = Editor::new();
    let at = editor.open(name, program);
    let hints = editor.ask("inlayHint", &with(&at, "range", range([lines[0], 0], [lines[1], 0])));
    list(&hints).iter().map(|hint| format!("{} {}", point(&hint["position"]), text(&hint["label"]))).collect()
}

#[test]
fn hints_say_what_the_text_does_not() {
    let program = "enum { A = 4, B }\nint all[] = {1, 2}\nstruct P { int x, y }\nint y\nP p = P(sqrt(4), y)";
    assert_eq!(hints("a.toy", program, [0, 9]), ["0:15 = 5", "1:8 2", "4:8 x:"]);
    assert_eq!(hints("a.toy", program, [1, 2]), ["1:8 2"]);
    assert_eq!(hints("a.ks", "def f(from to) f(1, to)", [0, 1]), ["0:17 from:"]);
}

#[test]
fn folds_cover_blocks_comments_and_imports() {
    let folds = |name, program| -> Vec<_> {
        let folds = ask(name, program, "foldingRange");
        list(&folds).iter().map(|it| format!("{}-{} {}", it["startLine"], it["endLine"], it["kind"])).collect()
    };
    let program = "import \"a\"\nimport \"b\"\n// One.\n// Two.\nif (1) {\n  f()\n} else {\n  f(\n}\nif (1) {\n}";
    assert_eq!(folds("a.toy", program), ["0-1 \"imports\"", "2-3 \"comment\"", "4-5 null", "6-7 null"]);
    assert_eq!(folds("a.ks", "def f(x)\n  x +\n  1\nf(1)"), ["0-2 null"]);
}

#[test]
fn hints_and_colours_are_refreshed_when_an_import_changes() {
    let refreshes = json!({ "refreshSupport": true });
    let mut editor = Editor::with(json!({ "workspace": { "semanticTokens": refreshes, "inlayHint": refreshes } }));
    editor.open("lib.toy", "void f(int a) {}");
    editor.open("a.toy", "import \"lib.toy\"\nf(1)");
    editor.change("a.toy", json!([{ "text": "import \"lib.toy\"\nf(2)" }]));
    editor.diagnostics("a.toy");
    assert_eq!(editor.others, [""; 0]);
    editor.change("lib.toy", json!([{ "text": "void f(int b) {}" }]));
    editor.diagnostics("a.toy");
    let methods: Vec<_> = editor.others.iter().map(|it| &it["method"]).collect();
    assert_eq!(methods, ["workspace/semanticTokens/refresh", "workspace/inlayHint/refresh"]);
}

#[test]
fn a_lens_runs_the_program() {
    let mut editor = Editor::new();
    let program = "int status = 3\nint main() {\n  printf(getchar())\n  status\n}";
    let at = editor.open("a b.toy", program);
    let lenses = editor.ask("codeLens", &at);
    assert_eq!(span(&lenses[0]["range"]), "1:4-1:8");
    let unsaved = editor.response("workspace/executeCommand", lenses[0]["command"].clone());
    assert_eq!(unsaved["error"]["message"], "save the file first");
    editor.save("a b.toy", program);
    assert_eq!(editor.request("workspace/executeCommand", lenses[0]["command"].clone()), "-1\n[exit status: 3]\n");
    assert_eq!(point(&ask("a.ks", "def f() 1\nf()", "codeLens")[0]["range"]["start"]), "1:0");
    assert_eq!(ask("a.toy", "int f() { 1 }", "codeLens"), json!([]));
}
