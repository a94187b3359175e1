//! What depends on the order of the queue, which a test cannot control from outside the process.

use std::sync::mpsc::channel;

use serde_json::json;

use super::*;

const URI: &str = "untitled:new";

/// What a server sends when it finds all of some messages waiting.
fn output_for(messages: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let document = json!({ "uri": URI, "languageId": "toy", "version": 0, "text": "" });
    let open = json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } });
    let (sender, incoming) = channel();
    for message in [open].into_iter().chain(messages) {
        sender.send(Ok(serde_json::from_value(message).unwrap())).unwrap();
    }
    drop(sender);
    let (mut server, mut output) = (Server { phase: Phase::Running, ..Server::default() }, Vec::new());
    while server.step(&incoming) {
        output.append(&mut server.outbox);
    }
    output
}

#[test]
fn a_burst_of_edits_is_checked_once() {
    let output = output_for((1..=50).map(|version| {
        let (document, change) = (json!({ "uri": URI, "version": version }), json!({ "text": "oops" }));
        json!({ "method": "textDocument/didChange", "params": { "textDocument": document, "contentChanges": [change] } })
    }));
    let versions: Vec<_> = output.iter().map(|message| &message["params"]["version"]).collect();
    assert_eq!(versions, [50]);
}

#[test]
fn a_cancelled_request_is_answered_once_and_not_run() {
    let request = |id| json!({ "id": id, "method": "workspace/symbol", "params": { "query": "" } });
    let output = output_for([request(1), request(2), json!({ "method": "$/cancelRequest", "params": { "id": 1 } })]);
    let answers = output.iter().filter(|message| message["id"].is_number());
    let codes: Vec<_> = answers.map(|answer| json!([answer["id"], answer["error"]["code"]])).collect();
    assert_eq!(codes, [json!([1, ErrorCode::RequestCanceled as i32]), json!([2, null])]);
}

#[test]
fn a_panic_becomes_an_error() {
    let outcome: Reply<()> = guarded(|| panic!("a bug"));
    assert_eq!(outcome.unwrap_err().code, ErrorCode::InternalError as i32);
}
