//! Diagnostics, their fixes, and the other requests that change text.

use serde_json::{Value, json};

use crate::editor::*;

pub fn actions(editor: &mut Editor, at: &Value, only: &str) -> Value {
    let params = with(at, "range", json!({ "start": at["position"], "end": at["position"] }));
    editor.ask("codeAction", &with(&params, "context", json!({ "diagnostics": [], "only": [only] })))
}

#[test]
fn a_diagnostic_has_its_code_severity_and_related_places() {
    let mut editor = Editor::new();
    editor.open("a.toy", "int f() { 1 }\nint f() { 2 }\nvoid g() { int idle }");
    let [twice, unused] = &editor.diagnostics("a.toy")[..] else { panic!("there should be two") };
    assert_eq!(json!([twice["code"], twice["severity"], twice["source"]]), json!(["E0203", 1, "toyc"]));
    assert_eq!(editor.place(&twice["relatedInformation"][0]["location"]), "a.toy 0:4-0:5");
    assert_eq!(json!([unused["code"], unused["severity"], unused["tags"]]), json!(["W0001", 2, [1]]));
}

#[test]
fn closing_clears_diagnostics() {
    let mut editor = Editor::new();
    editor.open("a.toy", "oops");
    assert_eq!(editor.problems("a.toy").len(), 1);
    editor.change("a.toy", json!([{ "text": "worse" }]));
    editor.close("a.toy");
    assert_eq!(editor.problems("a.toy"), [""; 0]);
}

#[test]
fn importers_follow_the_buffer_and_then_the_disk() {
    let mut editor = Editor::new();
    editor.save("lib/deep.toy", "int one() { 1 }");
    editor.save("lib/all.toy", "import \"../lib/deep.toy\"");
    editor.open("main.toy", "import \"lib/all.toy\"\none()");
    editor.open("lib/deep.toy", "int one() { 1 }");
    assert_eq!(editor.problems("main.toy"), [""; 0]);
    editor.change("lib/deep.toy", json!([{ "text": "int other() { 1 }" }]));
    assert_eq!(editor.problems("main.toy"), ["E0201 1:0-1:3"]);
    editor.close("lib/deep.toy");
    assert_eq!(editor.problems("main.toy"), [""; 0]);
}

#[test]
fn a_missing_import_is_found_when_it_appears() {
    let mut editor = Editor::with(json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } }));
    editor.open("main.toy", "import \"saved.toy\"\nimport \"unsaved.toy\"");
    assert_eq!(editor.problems("main.toy").len(), 2);
    assert_eq!(editor.others[0]["method"], "client/registerCapability");
    editor.open("unsaved.toy", "");
    assert_eq!(editor.problems("main.toy").len(), 1);
    editor.save("saved.toy", "");
    let changes = json!([{ "uri": editor.uri("saved.toy"), "type": 1 }]);
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    assert_eq!(editor.problems("main.toy"), [""; 0]);
}

#[test]
fn an_error_in_an_imported_file_shows_at_the_import() {
    let mut editor = Editor::new();
    editor.save("deep.toy", "\u{feff}int one() { oops + worse }");
    editor.save("lib.toy", "import \"deep.toy\"\nimport \"main.toy\"");
    editor.open("main.toy", "\nimport \"lib.toy\"");
    let [error] = &editor.diagnostics("main.toy")[..] else { panic!("there should be one") };
    assert_eq!(point(&error["range"]["start"]), "1:0");
    assert_eq!(editor.place(&error["relatedInformation"][0]["location"]), "deep.toy 0:12-0:16");
}

#[test]
fn quick_fixes_mend_the_text() {
    for (name, marked, mended, is_certain) in [
        ("a.toy", "long n\n‸printf(\"%x\", n)", "long n\nprintf(\"%lx\", n)", true),
        ("a.toy", "int count\ncu‸ont++", "int count\ncount++", false),
        ("a.ks", "def f(count) cu‸ont", "def f(count) count", false),
    ] {
        let mut editor = Editor::new();
        let at = editor.open(name, marked);
        let fixes = actions(&mut editor, &at, "quickfix");
        let [fix] = list(&fixes) else { panic!("{marked}: {fixes}") };
        assert_eq!(edited(marked, &fix["edit"]["changes"][editor.uri(name)]), mended);
        assert_eq!(fix["isPreferred"], is_certain);
    }
}

#[test]
fn formatting_leaves_broken_and_tidy_text_alone() {
    for (name, untidy, tidy) in
        [("a.toy", "int f(){\n1+2\n}\n", "int f() {\n    1 + 2\n}\n"), ("a.ks", "def f(x)  x+1\n", "def f(x) x + 1\n")]
    {
        let format = |text| {
            let mut editor = Editor::new();
            let at = editor.open(name, text);
            editor.ask("formatting", &with(&at, "options", json!({ "tabSize": 4, "insertSpaces": true })))
        };
        assert_eq!(edited(untidy, &format(untidy)), tidy);
        assert_eq!(format(tidy), json!([]));
        assert_eq!(format("f(  ("), Value::Null);
    }
}

#[test]
fn the_ir_of_the_function_at_the_cursor_is_shown() {
    for (name, marked) in [
        ("a.toy", "int other() { 1 }\ndouble half(double x) { ‸x / 2 }"),
        ("a.ks", "def other() 1\ndef half(x) ‸x / 2"),
    ] {
        let mut editor = Editor::with(json!({ "window": { "showDocument": { "support": true } } }));
        let at = editor.open(name, marked);
        let command = actions(&mut editor, &at, "source")[0].take();
        let ir = editor.request("workspace/executeCommand", command.clone());
        assert!(text(&ir).contains("fdiv") && text(&ir).contains("half") && !text(&ir).contains("other"), "{ir}");
        let shown = url::Url::parse(text(&editor.others[0]["params"]["uri"])).unwrap().to_file_path().unwrap();
        assert_eq!(std::fs::read_to_string(&shown).unwrap(), ir);

        editor.change(name, json!([{ "range": range([2, 0], [2, 0]), "text": "\noops()" }]));
        assert_eq!(editor.response("workspace/executeCommand", command)["error"]["code"], -32803);
        editor.notify("exit", Value::Null);
        editor.server.wait().unwrap();
        assert!(!shown.exists());
    }
}

#[test]
fn formatting_touches_only_the_lines_that_change() {
    let mut editor = Editor::new();
    let at = editor.open("a.toy", "int a\r\nint  b\r\nint c\r\nint  d");
    let edits = editor.ask("formatting", &with(&at, "options", json!({ "tabSize": 4, "insertSpaces": true })));
    assert_eq!(list(&edits).iter().map(|edit| span(&edit["range"])).collect::<Vec<_>>(), ["1:0-2:0", "3:0-3:6"]);
}

#[test]
fn an_import_fails_when_its_folder_moves() {
    let mut editor = Editor::new();
    editor.save("lib/deep/a.toy", "int one() { 1 }");
    editor.open("main.toy", "import \"lib/deep/a.toy\"\none()");
    assert_eq!(editor.problems("main.toy"), [""; 0]);
    for (from, to, count) in [("lib", "old", 1), ("old", "lib", 0)] {
        std::fs::rename(editor.path(from), editor.path(to)).unwrap();
        let changes = json!([{ "uri": editor.uri(from), "type": 3 }, { "uri": editor.uri(to), "type": 1 }]);
        editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
        assert_eq!(editor.problems("main.toy").len(), count);
    }
}

#[test]
fn a_code_links_to_its_explanation() {
    let mut editor =
        Editor::with(json!({ "textDocument": { "publishDiagnostics": { "codeDescriptionSupport": true } } }));
    editor.open("a.toy", "oops");
    let link = url::Url::parse(text(&editor.diagnostics("a.toy")[0]["codeDescription"]["href"])).unwrap();
    assert!(std::fs::read_to_string(link.to_file_path().unwrap()).unwrap().starts_with("# E0201: "));
}
