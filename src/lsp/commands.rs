//! What an editor can have the server do: show a function's IR, run a program, or send back an edit.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use gen_lsp_types::{self as lsp, TextDocumentPositionParams as At};
use lsp_server::ErrorCode;
use serde_json::{Value, json};

use super::documents::path_of;
use super::{Reply, Server, failure, parse, refused, unreadable};
use crate::compile;
use crate::load::{Disk, FileReader};
use crate::testing::process::{self, Finished};

/// Its one argument is a `TextDocumentPositionParams`, and its result is the IR.
pub const SHOW_IR: &str = "toyc.showIr";
/// Its one argument is the URI of a saved file, and its result is what the program printed.
pub const RUN: &str = "toyc.run";
/// Its one argument is a `WorkspaceEdit`.
pub const APPLY_EDIT: &str = "toyc.applyEdit";

/// The server answers nothing else while a program runs.
const LONGEST_RUN: Duration = Duration::from_secs(10);
const MOST_OUTPUT_SHOWN: usize = 1 << 16;

impl Server {
    pub(super) fn code_lenses(&self, params: lsp::CodeLensParams) -> Option<Vec<lsp::CodeLens>> {
        let (path, positions) = self.file(&params.text_document)?;
        let entry = self.workspace.view(&path)?.entry().filter(|_| path.is_absolute());
        let command = lsp::Command::new("Run".into(), None, RUN.into(), Some(vec![json!(params.text_document.uri)]));
        Some(Vec::from_iter(entry.map(|entry| lsp::CodeLens::new(positions.range(&entry), Some(command), None))))
    }

    pub(super) fn execute_command(&mut self, params: lsp::ExecuteCommandParams) -> Reply<Value> {
        let argument = params.arguments.into_iter().flatten().next().unwrap_or_default();
        let (text, extension) = match &*params.command {
            SHOW_IR => (self.function_ir(&parse(argument)?)?, "ll"),
            RUN => (self.run(&parse(argument)?)?, "txt"),
            APPLY_EDIT => {
                self.ask::<lsp::ApplyWorkspaceEditRequest>(parse(json!({ "edit": argument }))?);
                return Ok(Value::Null);
            }
            other => return Err(failure(ErrorCode::InvalidParams, format!("there is no command `{other}`"))),
        };
        self.show(&text, extension).map_err(refused)?;
        Ok(text.into())
    }

    /// For editors that do not run it in a terminal of their own. The program has no input.
    fn run(&self, uri: &lsp::Uri) -> Reply<String> {
        let path = path_of(uri);
        let saved = Disk.read(&path).ok().filter(|_| path.is_absolute());
        let is_saved = saved.zip(self.workspace.text(&path)).is_some_and(|(bytes, text)| {
            encoding_rs::UTF_8.decode(&bytes).0.lines().eq(text.trim_start_matches('\u{feff}').lines())
        });
        let folder = path.parent().filter(|_| is_saved).ok_or_else(|| refused("save the file first"))?;
        let mut command = Command::new(std::env::current_exe().map_err(refused)?);
        command.arg("run").arg(&path).current_dir(folder).stdin(Stdio::null());
        let outcome = process::finish(&mut command, LONGEST_RUN);
        let Finished { status, mut stdout, stderr } =
            outcome.map_err(|error| refused(format!("{error}: try `toyc run` in a terminal")))?;
        if stdout.len() > MOST_OUTPUT_SHOWN {
            stdout.splice(MOST_OUTPUT_SHOWN.., *b"\n[the rest is left out]\n");
        }
        Ok(format!("{}{stderr}[{status}]\n", String::from_utf8_lossy(&stdout)))
    }

    fn function_ir(&self, at: &At) -> Reply<String> {
        let (path, offset, _) = self.cursor(at).ok_or_else(unreadable)?;
        let analysis = self.workspace.analysis_to_compile(&path).ok_or_else(unreadable)?;
        if analysis.has_errors() {
            return Err(refused("a program with errors has no IR: fix them first"));
        }
        let (view, file) = (self.workspace.view(&path).ok_or_else(unreadable)?, analysis.files[0].id);
        let name = view.function_at(offset).map(|(_, name)| analysis.sources()[file].span_of(name));
        let function = analysis.program().functions.iter().find(|(_, function)| Some(function.span) == name);
        let (function, _) = function.ok_or_else(|| refused("the cursor is not in a function, or is in a generic"))?;
        compile::function_ir(&analysis, function).map_err(refused)
    }

    /// Opens some text in the editor, or failing that shows it as a message.
    fn show(&mut self, text: &str, extension: &str) -> io::Result<()> {
        if !self.client.shows_documents {
            self.notify::<lsp::ShowMessageNotification>(lsp::ShowMessageParams::new(
                lsp::MessageType::Info,
                text.into(),
            ));
            return Ok(());
        }
        // Each has a new name, or an editor would go on showing the one that it has open.
        let path = self.scratch.file(format!("output-{}.{extension}", self.requests_sent), text)?;
        let uri = self.uri(&path).ok_or(io::ErrorKind::InvalidFilename)?;
        self.ask::<lsp::ShowDocumentRequest>(lsp::ShowDocumentParams::new(uri, None, Some(true), None));
        Ok(())
    }
}
