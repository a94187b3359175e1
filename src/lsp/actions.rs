//! The requests that change something: fixes, renaming, formatting, and showing a function's IR.

use std::io;

use gen_lsp_types::{self as lsp, TextDocumentPositionParams as At};
use lsp_server::{ErrorCode, ResponseError};
use serde_json::json;

use super::positions::Positions;
use super::{Reply, Server, failure, parse};
use crate::diagnostic::Confidence;
use crate::ide::Problem;
use crate::{compile, format};

/// A command whose one argument is a `TextDocumentPositionParams`, and whose result is the IR.
pub const SHOW_IR: &str = "toyc.showIr";
pub const SHOW_IR_KIND: lsp::CodeActionKind = lsp::CodeActionKind::new("source.showIr");

impl Server {
    pub(super) fn code_actions(&self, params: lsp::CodeActionParams) -> Option<Vec<lsp::CodeAction>> {
        let (path, positions) = self.file(&params.text_document)?;
        let (view, lsp::Range { start, end }) = (self.workspace.view(&path)?, params.range);
        // A missing `;` is too small to aim at, so anywhere on its line will do.
        let is_near = |range: lsp::Range| range.start.line <= end.line && start.line <= range.end.line;
        let mut problems = view.problems();
        problems.retain(|problem| is_near(positions.range(&problem.range)));
        problems.sort_by_key(|problem| problem.range.start.abs_diff(positions.offset(start)));
        let fixes = problems.iter().filter_map(|it| self.quick_fix(it, &params.text_document.uri, &positions));
        let show_ir = view.function_at(positions.offset(start)).map(|function| {
            show_ir_action(&view.analysis.program()[function].name, At::new(params.text_document.clone(), start))
        });
        Some(fixes.chain(show_ir).filter(|action| is_asked_for(action, &params.context)).collect())
    }

    fn quick_fix(&self, problem: &Problem, uri: &lsp::Uri, positions: &Positions) -> Option<lsp::CodeAction> {
        let fix = problem.fix.as_ref()?;
        let edit = lsp::TextEdit::new(positions.range(&fix.range), fix.replacement.clone());
        Some(lsp::CodeAction {
            title: fix.title.clone(),
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(vec![self.diagnostic(problem, positions)]),
            is_preferred: Some(fix.confidence == Confidence::Certain),
            edit: Some(workspace_edit([(uri.clone(), vec![edit])])),
            ..Default::default()
        })
    }

    pub(super) fn prepare_rename(&self, at: At) -> Reply<lsp::Range> {
        let (path, offset, positions) = self.cursor(&at).ok_or_else(unreadable)?;
        let view = self.workspace.view(&path).ok_or_else(unreadable)?;
        Ok(positions.range(&view.renamable(offset).map_err(refused)?))
    }

    pub(super) fn rename(&mut self, params: lsp::RenameParams) -> Reply<lsp::WorkspaceEdit> {
        // Edits computed from a file that has since changed on disk would damage it.
        self.workspace.forget();
        let (path, offset, _) = self.cursor(&params.text_document_position_params).ok_or_else(unreadable)?;
        let mentions = self.workspace.rename(&path, offset, &params.new_name).map_err(refused)?;
        let edit = |range| lsp::TextEdit::new(range, params.new_name.clone());
        let files = self.ranges_by_uri(&mentions).ok_or_else(unreadable)?.into_iter();
        Ok(workspace_edit(files.map(|(uri, ranges)| (uri, ranges.into_iter().map(edit).collect()))))
    }

    /// Text with a syntax error is left alone without complaint, since editors format on every save.
    pub(super) fn formatting(&self, params: lsp::DocumentFormattingParams) -> Option<Vec<lsp::TextEdit>> {
        let (path, positions) = self.file(&params.text_document)?;
        let formatted = format::format(positions.text(), self.workspace.syntax(&path)).ok()?;
        let whole = positions.range(&(0..positions.text().len()));
        Some(if formatted == positions.text() { vec![] } else { vec![lsp::TextEdit::new(whole, formatted)] })
    }

    pub(super) fn execute_command(&mut self, params: lsp::ExecuteCommandParams) -> Reply<String> {
        if params.command != SHOW_IR {
            return Err(failure(ErrorCode::InvalidParams, format!("there is no command `{}`", params.command)));
        }
        let ir = self.function_ir(&parse(params.arguments.into_iter().flatten().next().unwrap_or_default())?)?;
        self.show(&ir).map_err(refused)?;
        Ok(ir)
    }

    fn function_ir(&self, at: &At) -> Reply<String> {
        let (path, offset, _) = self.cursor(at).ok_or_else(unreadable)?;
        let view = self.workspace.view(&path).ok_or_else(unreadable)?;
        if view.analysis.has_errors() {
            return Err(refused("a program with errors has no IR: fix them first"));
        }
        let function = view.function_at(offset).ok_or_else(|| refused("the cursor is not in a function"))?;
        compile::function_ir(&view.analysis, function).map_err(refused)
    }

    /// Opens the IR in the editor, or failing that shows it as a message.
    fn show(&mut self, ir: &str) -> io::Result<()> {
        if !self.client.shows_documents {
            self.notify::<lsp::ShowMessageNotification>(lsp::ShowMessageParams::new(lsp::MessageType::Info, ir.into()));
            return Ok(());
        }
        // Each has a new name, or an editor would go on showing the one that it has open.
        let path = self.scratch.file(format!("ir-{}.ll", self.requests_sent), ir)?;
        let uri = self.uri(&path).ok_or(io::ErrorKind::InvalidFilename)?;
        self.ask::<lsp::ShowDocumentRequest>(lsp::ShowDocumentParams::new(uri, None, Some(true), None));
        Ok(())
    }
}

fn show_ir_action(function: &str, at: At) -> lsp::CodeAction {
    let title = format!("Show the LLVM IR of `{function}`");
    let command = lsp::Command::new(title.clone(), None, SHOW_IR.into(), Some(vec![json!(at)]));
    lsp::CodeAction { title, kind: Some(SHOW_IR_KIND), command: Some(command), ..Default::default() }
}

/// Kinds of action nest, so a request for `source` includes `source.showIr`.
fn is_asked_for(action: &lsp::CodeAction, context: &lsp::CodeActionContext) -> bool {
    let kind = action.kind.as_ref().map(ToString::to_string).unwrap_or_default();
    context.only.as_ref().is_none_or(|only| only.iter().any(|wanted| kind.starts_with(&wanted.to_string())))
}

fn workspace_edit(files: impl IntoIterator<Item = (lsp::Uri, Vec<lsp::TextEdit>)>) -> lsp::WorkspaceEdit {
    lsp::WorkspaceEdit { changes: Some(files.into_iter().collect()), ..Default::default() }
}

fn refused(reason: impl ToString) -> ResponseError {
    failure(ErrorCode::RequestFailed, reason)
}

fn unreadable() -> ResponseError {
    refused("the file is not open, and cannot be read")
}
