//! Telling the editor what is wrong with each open file.

use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;

use super::Server;
use super::positions::Positions;
use crate::diagnostic::{Code, Severity, explain};
use crate::ide::{Problem, Report};

impl Server {
    pub(super) fn stale_document(&self) -> Option<PathBuf> {
        self.documents.iter().find(|(_, document)| document.report.is_none()).map(|(path, _)| path.clone())
    }

    pub(super) fn publish(&mut self, path: &Path) {
        // If checking panics, it must not be tried again until the next edit.
        let Some(document) = self.documents.get_mut(path) else { return };
        document.report = Some(Report::default());
        // A copy of the library uses names that a program cannot, so checking it as one would find false errors.
        let report = if self.scratch.holds(path) { Some(Report::default()) } else { self.workspace.report(path) };
        let Some(report) = report else { return };
        let Some(positions) = self.positions(path) else { return };
        let diagnostics = report.problems.iter().map(|problem| self.diagnostic(problem, &positions)).collect();
        let Some(document) = self.documents.get_mut(path) else { return };
        document.report = Some(report);
        let params = lsp::PublishDiagnosticsParams::new(document.uri.clone(), Some(document.version), diagnostics);
        self.notify::<lsp::PublishDiagnosticsNotification>(params);
    }

    /// A link to what `toyc explain` prints, which needs no network and always suits this version.
    fn explanation(&self, code: Code) -> Option<lsp::CodeDescription> {
        let page = self.scratch.file(format!("{}.md", code.text()), &format!("# {}\n", explain::explanation(code)?));
        Some(lsp::CodeDescription::new(self.uri(&page.ok()?)?))
    }

    pub(super) fn diagnostic(&self, problem: &Problem, positions: &Positions) -> lsp::Diagnostic {
        let related = problem.related.iter().filter_map(|(place, message)| {
            Some(lsp::DiagnosticRelatedInformation::new(self.location(place)?, message.clone()))
        });
        let is_needless = matches!(problem.code, Code::UnusedVariable | Code::Unreachable);
        lsp::Diagnostic {
            range: positions.range(&problem.range),
            severity: Some(match problem.code.severity() {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                Severity::Warning => lsp::DiagnosticSeverity::Warning,
            }),
            code: Some(lsp::Code::String(problem.code.text().into())),
            code_description: self.client.links_codes.then(|| self.explanation(problem.code)).flatten(),
            source: Some("toyc".into()),
            message: problem.message.clone().into(),
            tags: (is_needless && self.client.fades_needless_code).then(|| vec![lsp::DiagnosticTag::Unnecessary]),
            related_information: self.client.takes_related_places.then(|| related.collect()),
            data: None,
        }
    }
}
