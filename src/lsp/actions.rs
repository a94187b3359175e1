//! The requests that change something: code actions, renaming and formatting.

use std::path::Path;

use gen_lsp_types::{self as lsp, TextDocumentPositionParams as At};
use serde_json::{Value, json};

use super::commands::{APPLY_EDIT, SHOW_IR};
use super::positions::Positions;
use super::{Reply, Server, refused, unreadable};
use crate::diagnostic::Confidence;
use crate::format;
use crate::ide::{Problem, QuickFix, changed_lines};

pub const SHOW_IR_KIND: lsp::CodeActionKind = lsp::CodeActionKind::new("source.showIr");

impl Server {
    pub(super) fn code_actions(&self, params: lsp::CodeActionParams) -> Option<Vec<Value>> {
        let (path, positions) = self.file(&params.text_document)?;
        let unpublished;
        let problems = match self.documents.get(&path).and_then(|document| document.report.as_ref()) {
            Some(report) => &report.problems,
            None => {
                unpublished = self.workspace.report(&path)?;
                &unpublished.problems
            }
        };
        let offset = positions.offset(params.range.start);
        let mut actions = Vec::new();
        if is_asked_for(&lsp::CodeActionKind::QuickFix, &params.context) {
            actions.extend(self.fixes_near(params.range, problems, &path, &positions));
            actions.extend(self.workspace.fill_switch(&path, offset).and_then(|fix| self.quick_fix(fix)));
        }
        let is_certain =
            |problem: &Problem| problem.fix.as_ref().is_some_and(|fix| fix.confidence == Confidence::Certain);
        if is_asked_for(&lsp::CodeActionKind::SourceFixAll, &params.context) && problems.iter().any(is_certain) {
            actions.extend(self.fix_all(&path, &positions));
        }
        if is_asked_for(&SHOW_IR_KIND, &params.context) {
            let (view, at) = (self.workspace.view(&path)?, At::new(params.text_document, params.range.start));
            actions.extend(view.function_at(offset).map(|(name, _)| show_ir_action(name, at)));
        }
        Some(actions.into_iter().filter_map(|action| self.as_the_client_takes(action)).collect())
    }

    /// A missing `;` is too small to aim at, so anywhere on its line will do.
    fn fixes_near(
        &self,
        wanted: lsp::Range,
        problems: &[Problem],
        path: &Path,
        positions: &Positions,
    ) -> Vec<lsp::CodeAction> {
        let is_near = |range: lsp::Range| range.start.line <= wanted.end.line && wanted.start.line <= range.end.line;
        let mut near: Vec<_> = problems.iter().filter(|problem| is_near(positions.range(&problem.range))).collect();
        near.sort_by_key(|problem| problem.range.start.abs_diff(positions.offset(wanted.start)));
        let mut actions = Vec::<lsp::CodeAction>::new();
        for problem in near {
            let fixes = self.workspace.missing_imports(path, problem).into_iter().chain(problem.fix.clone());
            for action in fixes.filter_map(|fix| self.quick_fix(fix)) {
                if actions.iter().all(|other| other.edit != action.edit) {
                    actions.push(lsp::CodeAction {
                        diagnostics: Some(vec![self.diagnostic(problem, positions)]),
                        ..action
                    });
                }
            }
        }
        actions
    }

    fn quick_fix(&self, fix: QuickFix) -> Option<lsp::CodeAction> {
        let lsp::Location { uri, range } = self.location(&fix.place)?;
        Some(lsp::CodeAction {
            title: fix.title,
            kind: Some(lsp::CodeActionKind::QuickFix),
            is_preferred: self.client.takes_preferred_actions.then_some(fix.confidence == Confidence::Certain),
            edit: Some(workspace_edit([(uri, vec![lsp::TextEdit::new(range, fix.replacement)])])),
            ..Default::default()
        })
    }

    fn fix_all(&self, path: &Path, positions: &Positions) -> Option<lsp::CodeAction> {
        let edits = edits_to(&self.workspace.with_certain_fixes(path)?, positions);
        let uri = self.uri(path).filter(|_| !edits.is_empty())?;
        Some(lsp::CodeAction {
            title: "Apply all the fixes that are certain".into(),
            kind: Some(lsp::CodeActionKind::SourceFixAll),
            edit: Some(workspace_edit([(uri, edits)])),
            ..Default::default()
        })
    }

    fn as_the_client_takes(&self, action: lsp::CodeAction) -> Option<Value> {
        match action.edit {
            _ if self.client.takes_action_literals => Some(json!(action)),
            Some(edit) => {
                let command = lsp::Command::new(action.title, None, APPLY_EDIT.into(), Some(vec![json!(edit)]));
                self.client.applies_edits.then(|| json!(command))
            }
            None => Some(json!(action.command?)),
        }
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
        Some(edits_to(&formatted, &positions))
    }
}

fn show_ir_action(function: &str, at: At) -> lsp::CodeAction {
    let title = format!("Show the LLVM IR of `{function}`");
    let command = lsp::Command::new(title.clone(), None, SHOW_IR.into(), Some(vec![json!(at)]));
    lsp::CodeAction { title, kind: Some(SHOW_IR_KIND), command: Some(command), ..Default::default() }
}

/// Kinds of action nest, so a request for `source` includes `source.showIr`.
fn is_asked_for(kind: &lsp::CodeActionKind, context: &lsp::CodeActionContext) -> bool {
    let includes = |wanted: String| wanted.is_empty() || format!("{kind}.").starts_with(&format!("{wanted}."));
    context.only.as_ref().is_none_or(|only| only.iter().any(|wanted| includes(wanted.to_string())))
}

fn edits_to(new_text: &str, positions: &Positions) -> Vec<lsp::TextEdit> {
    let edits = changed_lines(positions.text(), new_text).into_iter();
    edits.map(|edit| lsp::TextEdit::new(positions.range(&edit.range), edit.text)).collect()
}

fn workspace_edit(files: impl IntoIterator<Item = (lsp::Uri, Vec<lsp::TextEdit>)>) -> lsp::WorkspaceEdit {
    lsp::WorkspaceEdit { changes: Some(files.into_iter().collect()), ..Default::default() }
}
