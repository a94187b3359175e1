//! How soon a language server answers an edit with its diagnostics.

use crate::bench::Bench;
use crate::inputs;
use crate::table::{at_most, memory, row, table, time};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::error::Error;
use std::io::BufReader;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};
use url::Url;

const EDITS: usize = 21;
const PATIENCE: Duration = Duration::from_secs(30);

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub fn edit_to_diagnostics(bench: &Bench) {
    let name = inputs::generated(bench, 10_000, 1);
    let mut sessions = [("toyc lsp", "toy"), ("clangd-22 --background-index=false", "c")].map(|(line, language)| {
        let uri = Url::from_file_path(bench.path(&format!("{name}.{language}"))).expect("an absolute path");
        let session = Session::open(bench.command(line, false)?, uri, language, &inputs::text_of(bench, &name));
        session.map_err(|error| bench.fail(format!("`{line}` did not open the file: {error}"))).ok()
    });
    for number in 1..=EDITS {
        for session in &mut sessions {
            if let Some(Err(error)) = session.as_mut().map(|session| session.edit(number)) {
                bench.fail(format!("no diagnostics for edit {number}: {error}"));
                *session = None;
            }
        }
    }
    let [toyc, clangd] = sessions.map(|session| session.and_then(Session::figures).unwrap_or([f64::NAN; 2]));
    table("Editing a file of 10,000 lines.", &["Measure", "toyc", "clangd", "Share"]);
    let latency = format!("From an edit to its diagnostics, median of {EDITS}");
    row(&latency, &[time(toyc[0]), time(clangd[0]), at_most(toyc[0] / clangd[0], 0.2)]);
    row("Peak memory", &[memory(toyc[1]), memory(clangd[1]), at_most(toyc[1] / clangd[1], 0.5)]);
}

/// A server with one open file, whose last line is the one to edit.
struct Session {
    server: Child,
    messages: Receiver<Message>,
    uri: String,
    last_line: usize,
    latencies: Vec<f64>,
}

impl Session {
    fn open(mut command: Command, uri: Url, language: &str, text: &str) -> Result<Self> {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut output = BufReader::new(server.stdout.take().expect("a pipe"));
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?).try_for_each(|message| sender.send(message))
        });
        let mut session =
            Self { server, messages, uri: uri.into(), last_line: text.lines().count(), latencies: vec![] };
        let client = json!({ "processId": null, "rootUri": null, "capabilities": {} });
        session.send(Request::new(1.into(), "initialize".into(), client).into())?;
        while !matches!(session.messages.recv_timeout(PATIENCE)?, Message::Response(_)) {}
        session.notify("initialized", json!({}))?;
        let text = text.to_owned() + &inputs::unknown_name(0);
        let document = json!({ "uri": session.uri, "languageId": language, "version": 0, "text": text });
        session.notify("textDocument/didOpen", json!({ "textDocument": document }))?;
        session.await_error(0)?;
        Ok(session)
    }

    /// Puts a new error on the last line, so that its diagnostic cannot be a stale one.
    fn edit(&mut self, number: usize) -> Result<()> {
        let [start, end] = [0, 1].map(|down| json!({ "line": self.last_line + down, "character": 0 }));
        let change = json!({
            "textDocument": { "uri": self.uri, "version": number },
            "contentChanges": [{ "range": { "start": start, "end": end }, "text": inputs::unknown_name(number) }],
            // Otherwise clangd would first wait for more keystrokes.
            "wantDiagnostics": true,
        });
        let sent = Instant::now();
        self.notify("textDocument/didChange", change)?;
        self.await_error(number)?;
        self.latencies.push(sent.elapsed().as_secs_f64());
        Ok(())
    }

    fn await_error(&self, number: usize) -> Result<()> {
        loop {
            if let Message::Notification(note) = self.messages.recv_timeout(PATIENCE)?
                && note.method == "textDocument/publishDiagnostics"
                && note.params["diagnostics"].to_string().contains(&format!("missing_{number}"))
            {
                return Ok(());
            }
        }
    }

    fn notify(&mut self, method: &str, parameters: Value) -> Result<()> {
        self.send(Notification::new(method.into(), parameters).into())
    }

    fn send(&mut self, message: Message) -> Result<()> {
        Ok(message.write(self.server.stdin.as_mut().expect("a pipe"))?)
    }

    /// The median latency in seconds, and the peak memory in MiB.
    fn figures(mut self) -> Option<[f64; 2]> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.id())).ok()?;
        let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
        self.latencies.sort_by(f64::total_cmp);
        Some([self.latencies[EDITS / 2], kibibytes / 1024.0])
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // It may have ended already, which has been reported.
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
