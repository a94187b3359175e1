//! Keeping up with the editor's buffers, and between its URIs and `ide`'s paths.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change, Uri};
use serde_json::Value;
use url::Url;

use super::positions::{Encoding, Positions};
use super::{Reply, Server, parse};
use crate::ide::{Place, Report};
use crate::library;
use crate::source::Syntax;

/// An open file. The workspace has its text.
pub struct Document {
    /// As the editor spelt it, which is how it must be sent back.
    pub uri: Uri,
    pub version: i32,
    /// What was last published, or `None` once that is out of date.
    pub report: Option<Report>,
}

/// A buffer that is no file, such as `untitled:Untitled-1`, has its URI for a path.
pub fn path_of(uri: &Uri) -> PathBuf {
    let url = Url::parse(uri.as_ref()).ok().filter(|url| url.scheme() == "file");
    url.and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| uri.as_ref().into())
}

/// A change whose range is malformed would otherwise parse as one with none, and replace the whole text.
pub fn parse_change(params: Value) -> Reply<lsp::DidChangeTextDocumentParams> {
    for change in params["contentChanges"].as_array().into_iter().flatten().filter(|it| !it["range"].is_null()) {
        parse::<lsp::TextDocumentContentChangePartial>(change.clone())?;
    }
    parse(params)
}

impl Server {
    pub(super) fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, language_id, version, text } = params.text_document;
        let path = path_of(&uri);
        let is_kaleidoscope = ["kaleidoscope", "ks"].contains(&&*language_id.to_string());
        let named = if is_kaleidoscope { Syntax::Kaleidoscope } else { Syntax::Toy };
        self.workspace.open(path.clone(), text, Syntax::of_path(&path).unwrap_or(named));
        self.touch(&path);
        self.documents.insert(path, Document { uri, version, report: None });
    }

    pub(super) fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let path = path_of(&params.text_document.text_document_identifier.uri);
        if let Some((document, text)) = self.documents.get_mut(&path).zip(self.workspace.edit(&path)) {
            (document.version, document.report) = (params.text_document.version, None);
            for change in params.content_changes {
                apply(change, text, self.client.encoding);
            }
            self.touch(&path);
        }
    }

    /// Checks every file again, since an editor that does not watch files never reports changes on disk.
    pub(super) fn save(&mut self, _: lsp::DidSaveTextDocumentParams) {
        self.workspace.forget();
        for document in self.documents.values_mut() {
            self.owes_refresh |= document.report.take().is_some_and(|report| report.has_imports());
        }
    }

    pub(super) fn close(&mut self, params: lsp::DidCloseTextDocumentParams) {
        let path = path_of(&params.text_document.uri);
        if let Some(Document { uri, .. }) = self.documents.remove(&path) {
            self.workspace.close(&path);
            self.touch(&path);
            self.notify::<lsp::PublishDiagnosticsNotification>(lsp::PublishDiagnosticsParams::new(uri, None, vec![]));
        }
    }

    pub(super) fn change_files(&mut self, params: lsp::DidChangeWatchedFilesParams) {
        self.workspace.forget();
        for change in &params.changes {
            self.touch(&path_of(&change.uri));
        }
    }

    pub(super) fn change_folders(&mut self, params: lsp::DidChangeWorkspaceFoldersParams) {
        let lsp::WorkspaceFoldersChangeEvent { added, removed } = params.event;
        self.workspace.folders.retain(|kept| removed.iter().all(|folder| path_of(&folder.uri) != *kept));
        self.workspace.folders.extend(added.iter().map(|folder| path_of(&folder.uri)));
    }

    /// Marks the documents that import a changed file, or one in a changed folder, for checking.
    fn touch(&mut self, path: &Path) {
        for (own, document) in &mut self.documents {
            let is_stale = document.report.take_if(|report| report.depends_on(path)).is_some();
            self.owes_refresh |= is_stale && own != path;
        }
    }

    /// Has the editor ask again for what it shows in each file.
    pub(super) fn refresh(&mut self) {
        if self.client.refreshes_colors {
            self.ask::<lsp::SemanticTokensRefreshRequest>(());
        }
        if self.client.refreshes_hints {
            self.ask::<lsp::InlayHintRefreshRequest>(());
        }
    }

    pub(super) fn positions(&self, path: &Path) -> Option<Positions<'_>> {
        Some(Positions::new(self.workspace.text(path)?, self.client.encoding))
    }

    /// The file that a request is about.
    pub(super) fn file(&self, document: &lsp::TextDocumentIdentifier) -> Option<(PathBuf, Positions<'_>)> {
        let path = path_of(&document.uri);
        self.positions(&path).map(|positions| (path, positions))
    }

    /// The file and the offset that a request is about.
    pub(super) fn cursor(&self, at: &lsp::TextDocumentPositionParams) -> Option<(PathBuf, usize, Positions<'_>)> {
        let (path, positions) = self.file(&at.text_document)?;
        Some((path, positions.offset(at.position), positions))
    }

    pub(super) fn uri(&self, path: &Path) -> Option<Uri> {
        let path = self.workspace.usual_path(path);
        match self.documents.get(&path) {
            Some(document) => Some(document.uri.clone()),
            None => Some(Url::from_file_path(path).ok()?.as_str().into()),
        }
    }

    pub(super) fn location(&self, place: &Place) -> Option<lsp::Location> {
        // The library is inside the compiler, so the editor is given a copy.
        let path = match library::FILES.iter().find(|file| place.path == Path::new(file.path)) {
            Some(file) => &self.scratch.file(place.path.file_name()?, file.text).ok()?,
            None => &place.path,
        };
        Some(lsp::Location::new(self.uri(path)?, self.positions(path)?.range(&place.range)))
    }
}

fn apply(change: Change, text: &mut String, encoding: Encoding) {
    match change {
        Change::TextDocumentContentChangeWholeDocument(whole) => *text = whole.text,
        Change::TextDocumentContentChangePartial(part) => {
            let positions = Positions::new(Cow::Borrowed(text), encoding);
            let [start, end] = [part.range.start, part.range.end].map(|position| positions.index(position));
            text.replace_range(start.min(end)..start.max(end), &part.text);
        }
    }
}
