//! The life of a session, bad messages, positions and URIs.

use serde_json::{Value, json};

use crate::editor::*;

#[test]
fn exit_succeeds_only_after_shutdown() {
    for (shuts_down, says_exit, status) in [(true, true, 0), (false, true, 1), (true, false, 0), (false, false, 1)] {
        let mut editor = Editor::new();
        if shuts_down {
            assert_eq!(editor.request("shutdown", Value::Null), Value::Null);
            assert_eq!(editor.response("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32600);
        }
        if says_exit {
            editor.notify("exit", Value::Null)
        } else {
            drop(editor.server.stdin.take())
        }
        let _still_open = editor.server.stdin.take();
        assert_eq!(editor.server.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn initialize_comes_first_and_once() {
    let mut editor = Editor::uninitialized();
    assert_eq!(editor.response("shutdown", Value::Null)["error"]["code"], -32002);
    assert_eq!(editor.request("initialize", json!({ "capabilities": {} }))["serverInfo"]["name"], "toyc");
    assert_eq!(editor.response("initialize", json!({ "capabilities": {} }))["error"]["code"], -32600);
}

#[test]
fn bad_messages_do_not_end_the_server() {
    let mut editor = Editor::new();
    editor.send("{ not json");
    editor.write(b"Content-Length: 2\r\n\r\n\xff\xfe");
    editor.send("[]");
    editor.send(json!({ "id": "seven", "method": 7 }));
    let answers = [(); 4].map(|()| editor.receive()).map(|it| json!([it["id"], it["error"]["code"]]));
    assert_eq!(json!(answers), json!([[null, -32700], [null, -32700], [null, -32600], ["seven", -32600]]));

    editor.write("stray text\nContent-Length: many\r\n\r\n{}");
    assert_eq!(editor.response("textDocument/hover", json!({ "position": 1 }))["error"]["code"], -32602);
    assert_eq!(editor.response("no/such", Value::Null)["error"]["code"], -32601);
    editor.notify("textDocument/didOpen", json!(3));
    editor.notify("$/cancelRequest", json!({ "id": 999 }));
    editor.change("unopened.toy", json!([{ "text": "" }]));
    let unopened = json!({ "textDocument": { "uri": editor.uri("unopened.toy") }, "position": end_of("") });
    assert_eq!(editor.ask("hover", &unopened), Value::Null);

    editor.open("a.toy", "oops");
    assert_eq!(editor.problems("a.toy"), ["E0201 0:0-0:4"]);
    assert_eq!(editor.others.iter().map(|it| &it["method"]).collect::<Vec<_>>(), ["window/logMessage"]);
}

#[test]
fn every_cancelled_request_has_one_answer() {
    let mut editor = Editor::new();
    let at = editor.open("a.toy", "int x\n‸");
    for id in 1000..1100 {
        editor.send(json!({ "id": id, "method": "textDocument/completion", "params": at }));
        editor.notify("$/cancelRequest", json!({ "id": id }));
    }
    editor.diagnostics("a.toy");
    assert!(editor.others.iter().all(|it| it["result"].is_array() || it["error"]["code"] == -32800));
    let mut ids: Vec<_> = editor.others.iter().map(|it| it["id"].as_i64().unwrap()).collect();
    ids.sort();
    assert_eq!(ids, Vec::from_iter(1000..1100));
}

#[test]
fn columns_count_the_negotiated_units() {
    for (offered, chosen, column) in [(json!(null), "utf-16", 13), (json!(["utf-16", "utf-8"]), "utf-8", 16)] {
        let mut editor = Editor::with(json!({ "general": { "positionEncodings": offered } }));
        assert_eq!(editor.capabilities["positionEncoding"], chosen);
        editor.open("a.toy", "puts(\"é😀\"); oops");
        assert_eq!(editor.problems("a.toy"), [format!("E0201 0:{column}-0:{}", column + 4)]);
        editor.change("a.toy", json!([{ "range": range([0, column], [0, column + 4]), "text": "rand()" }]));
        assert_eq!(editor.problems("a.toy"), [""; 0]);
    }
}

#[test]
fn every_kind_of_line_end_is_one() {
    for end in ["\n", "\r\n", "\r"] {
        let mut editor = Editor::new();
        editor.open("a.toy", &["int a", "int b", "a = oops", ""].join(end));
        assert_eq!(editor.problems("a.toy"), ["E0201 2:4-2:8"]);
        // A column past the end of a line is before its line end.
        editor.change("a.toy", json!([{ "range": range([1, 99], [1, 99]), "text": ", oops" }]));
        assert_eq!(editor.problems("a.toy"), [""; 0]);
    }
}

#[test]
fn a_byte_order_mark_that_the_editor_sends_has_a_column() {
    let mut editor = Editor::new();
    let at = editor.open("a.toy", "\u{feff}int a = oops\n‸a++");
    assert_eq!(editor.problems("a.toy"), ["E0201 0:9-0:13"]);
    assert_eq!(span(&editor.ask("definition", &at)["range"]), "0:5-0:6");
}

#[test]
fn edits_apply_in_order_and_are_clamped() {
    let mut editor = Editor::new();
    editor.open("a.toy", "");
    let changes = json!([
        { "text": "// 😀\nint a" },
        { "range": range([0, 4], [0, 4]), "text": "inside a pair" },
        { "range": range([9, 9], [u32::MAX, u32::MAX]), "text": "\na = b" },
        { "range": range([2, 5], [2, 4]), "text": "oops" },
    ]);
    editor.change("a.toy", changes);
    assert_eq!(editor.problems("a.toy"), ["E0201 2:4-2:8"]);
}

#[test]
fn uris_come_back_as_the_editor_spelt_them() {
    let mut editor = Editor::new();
    editor.save("my café/été #1.toy", "int one() { 1 }");
    let spelt = editor.uri("") + "/my%20caf%c3%a9/%61.toy";
    let at = editor.open(&spelt, "import \"été #1.toy\"\n‸one(oops)");
    assert_eq!(editor.problems(&spelt).len(), 2);
    assert_eq!(editor.ask("definition", &at)["uri"], editor.uri("my café/été #1.toy"));
}

#[test]
fn a_buffer_need_not_be_a_file() {
    let mut editor = Editor::new();
    let at = editor.open("untitled:new-ks", "def f(x) x\n‸f(y)");
    assert_eq!(editor.problems("untitled:new-ks"), ["E0201 1:2-1:3"]);
    let definition = editor.ask("definition", &at);
    assert_eq!(editor.place(&definition), "untitled:new-ks 0:4-0:5");
    let edit = editor.ask("rename", &with(&at, "newName", json!("g")));
    assert_eq!(list(&edit["changes"]["untitled:new-ks"]).len(), 2);
}

#[test]
fn a_change_with_a_malformed_range_is_ignored() {
    let mut editor = Editor::new();
    editor.open("a.toy", "oops");
    for range in [json!({ "start": end_of(""), "end": { "line": 0, "character": -1 } }), json!({}), json!(3)] {
        editor.change("a.toy", json!([{ "range": range, "text": "" }]));
        assert_eq!(editor.problems("a.toy"), ["E0201 0:0-0:4"]);
    }
}

#[test]
fn a_client_gets_only_what_it_announces() {
    assert_eq!(Editor::new().capabilities["renameProvider"]["prepareProvider"], true);
    let mut editor = Editor::with(json!({}));
    assert_eq!(
        json!([editor.capabilities["renameProvider"], editor.capabilities["codeActionProvider"]]),
        json!([true, true])
    );
    let at = editor.open("a.toy", "struct P { int x }\nvoid g() { int idle }\n‸");
    let unused = &editor.diagnostics("a.toy")[0];
    assert!(["tags", "relatedInformation", "codeDescription"].iter().all(|key| unused[key].is_null()), "{unused}");
    for item in list(&editor.ask("completion", &at)) {
        assert!(item["insertText"].is_null() && item["kind"].as_u64() <= Some(18) && item["kind"] != 15, "{item}");
    }
}
