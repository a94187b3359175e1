//! Just enough of an editor to talk to the server.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use crate::common::toyc;

/// Only so that a server that hangs fails its test.
const PATIENCE: Duration = Duration::from_secs(120);

/// Marks the cursor in a test's text.
const CURSOR: char = '‸';

pub struct Editor {
    pub server: Child,
    pub folder: TempDir,
    pub capabilities: Value,
    /// What the server has sent that was not an answer nor diagnostics.
    pub others: Vec<Value>,
    published: HashMap<String, Value>,
    messages: Receiver<Value>,
    counter: i32,
}

impl Editor {
    pub fn uninitialized() -> Self {
        let mut server = toyc("lsp --stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it).ok()));
        let (folder, published) = (TempDir::new().unwrap(), HashMap::new());
        Self { server, folder, capabilities: Value::Null, others: Vec::new(), published, messages, counter: 0 }
    }

    pub fn with(capabilities: Value) -> Self {
        let mut editor = Self::uninitialized();
        let params = json!({ "processId": null, "rootUri": editor.uri(""), "capabilities": capabilities });
        editor.capabilities = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    /// With the capabilities that today's editors have in common.
    pub fn new() -> Self {
        let kinds = json!({ "valueSet": Vec::from_iter(1..=25) });
        Self::with(json!({ "textDocument": {
            "publishDiagnostics": { "relatedInformation": true, "tagSupport": { "valueSet": [1] } },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } }, "isPreferredSupport": true },
            "completion": { "completionItem": { "snippetSupport": true }, "completionItemKind": kinds },
            "rename": { "prepareSupport": true },
        }}))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    /// A name with a `:` is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.into() } else { Url::from_file_path(self.path(name)).unwrap().into() }
    }

    pub fn save(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Opens a buffer, and gives the parameters of a request about its cursor.
    pub fn open(&mut self, name: &str, marked: &str) -> Value {
        let (uri, text) = (self.uri(name), marked.replace(CURSOR, ""));
        let language = if name.ends_with("ks") { "kaleidoscope" } else { "toy" };
        let document = json!({ "uri": uri, "languageId": language, "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        json!({ "textDocument": { "uri": uri }, "position": end_of(marked.split(CURSOR).next().unwrap()) })
    }

    pub fn change(&mut self, name: &str, changes: Value) {
        self.counter += 1;
        let document = json!({ "uri": self.uri(name), "version": self.counter });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// The server publishes before it answers, so after any request these are current.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.response("test/wait", Value::Null);
        list(&self.published[&self.uri(name)]).to_vec()
    }

    /// Each diagnostic as `E0201 1:4-1:7`.
    pub fn problems(&mut self, name: &str) -> Vec<String> {
        self.diagnostics(name).iter().map(|it| format!("{} {}", text(&it["code"]), span(&it["range"]))).collect()
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub fn receive(&mut self) -> Value {
        self.messages.recv_timeout(PATIENCE).expect("the server goes on talking")
    }

    pub fn response(&mut self, method: &str, params: Value) -> Value {
        let id = self.start_request(method, params);
        self.response_to(id)
    }

    /// Sends a request without waiting for its response, and gives its id.
    pub fn start_request(&mut self, method: &str, params: Value) -> i32 {
        self.counter += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.counter, "method": method, "params": params }));
        self.counter
    }

    pub fn response_to(&mut self, id: i32) -> Value {
        loop {
            let mut message = self.receive();
            match message["method"].as_str() {
                None if message["id"] == id => return message,
                Some("textDocument/publishDiagnostics") => {
                    self.published
                        .insert(text(&message["params"]["uri"]).into(), message["params"]["diagnostics"].take());
                }
                _ => self.others.push(message),
            }
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.response(method, params.clone());
        assert!(response.get("result").is_some(), "{method} {params} failed: {response}");
        response["result"].take()
    }

    /// A request about a document, such as `hover`.
    pub fn ask(&mut self, method: &str, params: &Value) -> Value {
        self.request(&format!("textDocument/{method}"), params.clone())
    }

    /// A location as `lib.toy 1:4-1:7`.
    pub fn place(&self, location: &Value) -> String {
        format!("{} {}", text(&location["uri"]).trim_start_matches(&(self.uri("") + "/")), span(&location["range"]))
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

/// Strict, so that every test fails if anything but messages reaches standard output.
fn read(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let header = output.lines().next()?.ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
    assert_eq!(output.lines().next()?.ok()?, "");
    output.read_exact(&mut body).ok()?;
    let message: Value = serde_json::from_slice(&body).unwrap();
    assert_eq!(message["jsonrpc"], "2.0");
    Some(message)
}

/// Opens one file in a new server, and asks one thing about its cursor.
pub fn ask(name: &str, marked: &str, method: &str) -> Value {
    let mut editor = Editor::new();
    let at = editor.open(name, marked);
    editor.ask(method, &at)
}

/// The position after some text, in UTF-16.
pub fn end_of(text: &str) -> Value {
    json!({ "line": text.matches('\n').count(), "character": text.rsplit('\n').next().unwrap().encode_utf16().count() })
}

pub fn range(start: [u32; 2], end: [u32; 2]) -> Value {
    json!({ "start": { "line": start[0], "character": start[1] }, "end": { "line": end[0], "character": end[1] } })
}

pub fn with(params: &Value, key: &str, value: Value) -> Value {
    let mut params = params.clone();
    params[key] = value;
    params
}

pub fn point(position: &Value) -> String {
    format!("{}:{}", position["line"], position["character"])
}

pub fn span(range: &Value) -> String {
    format!("{}-{}", point(&range["start"]), point(&range["end"]))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// Applies edits, which are in order, to ASCII text.
pub fn edited(marked: &str, edits: &Value) -> String {
    let mut result = marked.replace(CURSOR, "");
    for edit in list(edits).iter().rev() {
        let [start, end] = ["start", "end"].map(|side| {
            let [line, column] = ["line", "character"].map(|key| edit["range"][side][key].as_u64().unwrap() as usize);
            result.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
        });
        result.replace_range(start..end, text(&edit["newText"]));
    }
    result
}
