//! The language server: the protocol on one side, `ide` on the other.
//!
//! One thread reads messages into a queue, and this one works through it. Since it sees what is
//! waiting, it drops requests that were cancelled and checks only the last text of a burst of edits.

mod actions;
mod client;
mod commands;
mod diagnostics;
mod documents;
mod markdown;
mod positions;
mod queries;
mod scratch;
mod structure;
mod transport;

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use client::Client;
use documents::Document;
use gen_lsp_types::{self as lsp, Notification as _};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response, ResponseError};
use scratch::Scratch;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use transport::Incoming;

use crate::ide::Workspace;

/// How far the conversation has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Starting,
    Running,
    ShutDown,
}

type Reply<T> = Result<T, ResponseError>;

#[derive(Default)]
struct Server {
    phase: Phase,
    client: Client,
    workspace: Workspace,
    documents: BTreeMap<PathBuf, Document>,
    inbox: VecDeque<Message>,
    outbox: Vec<Value>,
    requests_sent: i32,
    /// Whether an open file imports one that has changed, which the editor cannot know.
    owes_refresh: bool,
    scratch: Scratch,
}

/// Serves on standard input and output until `exit` or the end of the input.
pub fn serve() -> io::Result<Phase> {
    let (incoming, mut server) = (transport::read_in_background(), Server::default());
    while server.step(&incoming) {
        server.outbox.drain(..).try_for_each(transport::write)?;
    }
    Ok(server.phase)
}

impl Server {
    /// Does one piece of work, waiting for one if need be. Tells whether to go on.
    fn step(&mut self, incoming: &Receiver<Incoming>) -> bool {
        for message in incoming.try_iter() {
            self.accept(message);
        }
        if let Some(path) = self.stale_document().filter(|_| !self.is_edit_waiting()) {
            _ = guarded(|| {
                self.publish(&path);
                Ok(())
            });
            return true;
        }
        if !self.is_edit_waiting() && std::mem::take(&mut self.owes_refresh) {
            self.refresh();
        }
        match self.inbox.pop_front() {
            Some(Message::Notification(note)) if note.method == lsp::ExitNotification::METHOD.as_str() => return false,
            Some(Message::Notification(note)) => self.take_note(note),
            Some(Message::Request(request)) => self.answer(request),
            Some(Message::Response(_)) => {}
            None if self.outbox.is_empty() => return incoming.recv().map(|message| self.accept(message)).is_ok(),
            None => {}
        }
        true
    }

    fn accept(&mut self, incoming: Incoming) {
        match incoming {
            Ok(Message::Notification(note)) if note.method == lsp::CancelNotification::METHOD.as_str() => {
                if let Ok(id) = parse(note.params["id"].clone()) {
                    self.cancel(id);
                }
            }
            Ok(message) => self.inbox.push_back(message),
            Err(complaint) => self.outbox.push(complaint),
        }
    }

    /// Drops a request that is still in the queue. Any other has been answered already.
    fn cancel(&mut self, id: RequestId) {
        let is_cancelled = |message: &Message| matches!(message, Message::Request(request) if request.id == id);
        if let Some(index) = self.inbox.iter().rposition(is_cancelled) {
            self.inbox.remove(index);
            self.send(Response { id, response_result: Err(failure(ErrorCode::RequestCanceled, "cancelled")) });
        }
    }

    fn is_edit_waiting(&self) -> bool {
        let edit = lsp::DidChangeTextDocumentNotification::METHOD.as_str();
        self.inbox.iter().any(|message| matches!(message, Message::Notification(note) if note.method == edit))
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        match guarded(|| self.dispatch(&method, params)) {
            // A result can be large, and serialising a `Response` would copy it.
            Ok(result) => self.outbox.push(Value::from_iter([("id", serde_json::json!(id)), ("result", result)])),
            Err(error) => self.send(Response { id, response_result: Err(error) }),
        }
    }

    fn dispatch(&mut self, method: &str, params: Value) -> Reply<Value> {
        use lsp::LspRequestMethod::*;
        match (self.phase, lsp::LspRequestMethod::from(method)) {
            (Phase::Starting, Initialize) => Ok(self.initialize(&params)),
            (Phase::Starting, _) => Err(failure(ErrorCode::ServerNotInitialized, "`initialize` must come first")),
            (Phase::ShutDown, _) => Err(failure(ErrorCode::InvalidRequest, "only `exit` can follow `shutdown`")),
            (_, Initialize) => Err(failure(ErrorCode::InvalidRequest, "the server is initialized already")),
            (_, Shutdown) => Ok(self.shut_down()),
            (_, TextDocumentHover) => reply(self.hover(parse(params)?)),
            (_, TextDocumentDefinition) => reply(self.definition(parse(params)?)),
            (_, TextDocumentTypeDefinition) => reply(self.type_definition(parse(params)?)),
            (_, TextDocumentReferences) => reply(self.references(parse(params)?)),
            (_, TextDocumentDocumentHighlight) => reply(self.highlights(parse(params)?)),
            (_, TextDocumentCompletion) => reply(self.completions(parse(params)?)),
            (_, TextDocumentSignatureHelp) => reply(self.signature_help(parse(params)?)),
            (_, TextDocumentDocumentSymbol) => reply(self.document_symbols(parse(params)?)),
            (_, WorkspaceSymbol) => reply(self.workspace_symbols(parse(params)?)),
            (_, TextDocumentSemanticTokensFull) => reply(self.semantic_tokens(parse(params)?)),
            (_, TextDocumentInlayHint) => reply(self.inlay_hints(parse(params)?)),
            (_, TextDocumentFoldingRange) => reply(self.folding_ranges(parse(params)?)),
            (_, TextDocumentFormatting) => reply(self.formatting(parse(params)?)),
            (_, TextDocumentCodeAction) => reply(self.code_actions(parse(params)?)),
            (_, TextDocumentCodeLens) => reply(self.code_lenses(parse(params)?)),
            (_, TextDocumentPrepareRename) => reply(self.prepare_rename(parse(params)?)?),
            (_, TextDocumentRename) => reply(self.rename(parse(params)?)?),
            (_, WorkspaceExecuteCommand) => reply(self.execute_command(parse(params)?)?),
            _ => Err(failure(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
        }
    }

    fn shut_down(&mut self) -> Value {
        self.phase = Phase::ShutDown;
        self.documents.clear();
        Value::Null
    }

    /// A notification has no reply, so what goes wrong with one is logged.
    fn take_note(&mut self, Notification { method, params }: Notification) {
        if self.phase == Phase::Running
            && let Err(error) = guarded(|| self.dispatch_note(&method, params))
        {
            let message = format!("`{method}` was ignored: {}", error.message);
            self.notify::<lsp::LogMessageNotification>(lsp::LogMessageParams::new(lsp::MessageType::Error, message));
        }
    }

    fn dispatch_note(&mut self, method: &str, params: Value) -> Reply<()> {
        use lsp::LspNotificationMethod::*;
        match lsp::LspNotificationMethod::from(method) {
            Initialized => self.watch_files(),
            TextDocumentDidOpen => self.open(parse(params)?),
            TextDocumentDidChange => self.change(documents::parse_change(params)?),
            TextDocumentDidSave => self.save(parse(params)?),
            TextDocumentDidClose => self.close(parse(params)?),
            WorkspaceDidChangeWatchedFiles => self.change_files(parse(params)?),
            WorkspaceDidChangeWorkspaceFolders => self.change_folders(parse(params)?),
            _ => {}
        }
        Ok(())
    }

    fn send(&mut self, message: impl Into<Message>) {
        self.outbox.push(serde_json::json!(message.into()));
    }

    fn notify<N: lsp::Notification>(&mut self, params: N::Params) {
        self.send(Notification::new(N::METHOD.into(), params));
    }

    /// Sends a request to the editor, whose response is ignored.
    fn ask<R: lsp::Request>(&mut self, params: R::Params) {
        self.requests_sent += 1;
        self.send(Request::new(self.requests_sent.into(), R::METHOD.into(), params));
    }
}

fn parse<T: DeserializeOwned>(params: Value) -> Reply<T> {
    serde_json::from_value(params).map_err(|error| failure(ErrorCode::InvalidParams, error))
}

fn reply(result: impl Serialize) -> Reply<Value> {
    serde_json::to_value(result).map_err(|error| failure(ErrorCode::InternalError, error))
}

fn failure(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}

fn refused(reason: impl ToString) -> ResponseError {
    failure(ErrorCode::RequestFailed, reason)
}

fn unreadable() -> ResponseError {
    refused("the file is not open, and cannot be read")
}

/// A bug costs the user one answer, and not the server. The panic's own message goes to standard error.
fn guarded<T>(work: impl FnOnce() -> Reply<T>) -> Reply<T> {
    let bug = |_| Err(failure(ErrorCode::InternalError, "this is a bug in toyc; the server's log says where"));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
}

#[cfg(test)]
mod tests;
