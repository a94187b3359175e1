//! Messages in their frames, on standard input and output.
//!
//! lsp-server's own reader loses its place at a bad header. This one finds the next frame and goes on.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{Receiver, channel};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

use super::failure;

/// A message, or the reply to something that was not one.
pub type Incoming = Result<Message, Value>;

pub fn read_in_background() -> Receiver<Incoming> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| read_frame(&mut input)).try_for_each(|body| sender.send(decode(&body)).ok())
    });
    receiver
}

/// `None` at the end of the input.
fn read_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    let length = loop {
        let line = input.split(b'\n').next()?.ok()?;
        let line = String::from_utf8_lossy(&line).to_lowercase();
        // The body of a frame that had no length runs on into the next header.
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok(),
            (None, Some(length)) if line.trim().is_empty() => break length,
            (None, _) => {}
        }
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(body)
}

fn decode(body: &[u8]) -> Incoming {
    let complaint = |id: &Value, code, error| json!({ "id": id, "error": failure(code, error) });
    let value: Value = serde_json::from_slice(body).map_err(|it| complaint(&Value::Null, ErrorCode::ParseError, it))?;
    let id = value["id"].clone();
    serde_json::from_value(value).map_err(|error| complaint(&id, ErrorCode::InvalidRequest, error))
}

/// The only thing that writes to standard output while the server runs.
pub fn write(mut message: Value) -> io::Result<()> {
    message["jsonrpc"] = "2.0".into();
    let (body, mut output) = (message.to_string(), io::stdout().lock());
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
