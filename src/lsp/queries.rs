//! The requests about the name at the cursor, or about what could be typed there.

use std::ops::Range;

use gen_lsp_types::{self as lsp, TextDocumentPositionParams as At};

use super::Server;
use super::client::Client;
use super::markdown::{escaped, fenced};
use crate::ide::{Access, Completion, Description, Kind, Mentions};
use crate::source::Syntax;

impl Server {
    pub(super) fn hover(&self, at: At) -> Option<lsp::Hover> {
        let (path, offset, positions) = self.cursor(&at)?;
        let (range, Description { code, syntax, comment, .. }) =
            self.workspace.view_for_name(&path, offset)?.hover(offset)?;
        let language = if syntax == Syntax::Toy { "toy" } else { "kaleidoscope" };
        let (kind, text) = match self.client.wants_plain_text {
            true => (lsp::MarkupKind::PlainText, format!("{code}\n\n{comment}")),
            false => (lsp::MarkupKind::Markdown, format!("{}\n\n{}", fenced(language, &code), escaped(&comment))),
        };
        let contents = lsp::MarkupContent::new(kind, text.trim_end().into());
        Some(lsp::Hover::new(contents.into(), Some(positions.range(&range))))
    }

    pub(super) fn definition(&self, at: At) -> Option<lsp::Location> {
        let (path, offset, _) = self.cursor(&at)?;
        self.location(&self.workspace.view_for_name(&path, offset)?.definition(offset)?)
    }

    pub(super) fn type_definition(&self, at: At) -> Option<lsp::Location> {
        let (path, offset, _) = self.cursor(&at)?;
        self.location(&self.workspace.view_for_name(&path, offset)?.type_definition(offset)?)
    }

    pub(super) fn references(&self, params: lsp::ReferenceParams) -> Option<Vec<lsp::Location>> {
        let (path, offset, _) = self.cursor(&params.text_document_position_params)?;
        let mentions = self.workspace.references(&path, offset, params.context.include_declaration)?;
        let files = self.ranges_by_uri(&mentions)?.into_iter();
        Some(files.flat_map(|(uri, all)| all.into_iter().map(move |it| lsp::Location::new(uri.clone(), it))).collect())
    }

    pub(super) fn ranges_by_uri(&self, mentions: &Mentions) -> Option<Vec<(lsp::Uri, Vec<lsp::Range>)>> {
        let files = mentions.iter().map(|(path, ranges)| {
            let positions = self.positions(path)?;
            Some((self.uri(path)?, ranges.iter().map(|range| positions.range(range)).collect()))
        });
        files.collect()
    }

    pub(super) fn highlights(&self, at: At) -> Option<Vec<lsp::DocumentHighlight>> {
        let (path, offset, positions) = self.cursor(&at)?;
        let highlights = self.workspace.view(&path)?.highlights(offset)?.into_iter().map(|(range, access)| {
            let kind = match access {
                Access::Declare => lsp::DocumentHighlightKind::Text,
                Access::Write => lsp::DocumentHighlightKind::Write,
                Access::Read => lsp::DocumentHighlightKind::Read,
            };
            lsp::DocumentHighlight::new(positions.range(&range), Some(kind))
        });
        Some(highlights.collect())
    }

    pub(super) fn completions(&self, params: lsp::CompletionParams) -> Option<Vec<lsp::CompletionItem>> {
        let (path, offset, positions) = self.cursor(&params.text_document_position_params)?;
        let completions = match params.context.and_then(|context| context.trigger_character).as_deref() {
            Some("/" | "\"") => self.workspace.import_completions(&path, offset)?,
            _ => self.workspace.completions(&path, offset)?,
        };
        let usable = completions.into_iter().filter(|it| self.client.takes_snippets || it.kind != Kind::Snippet);
        let items = usable.enumerate().map(|(rank, Completion { name, kind, description, snippet, start })| {
            let snippet = snippet.filter(|_| self.client.takes_snippets);
            lsp::CompletionItem {
                kind: Some(completion_kind(kind, &self.client)),
                documentation: description.as_ref().and_then(documentation),
                detail: description.map(|description| description.summary().into()),
                sort_text: Some(format!("{rank:06}")),
                insert_text_format: snippet.is_some().then_some(lsp::InsertTextFormat::Snippet),
                insert_text: snippet,
                text_edit: start
                    .map(|start| lsp::TextEdit::new(positions.range(&(start..offset)), name.clone()).into()),
                label: name,
                ..Default::default()
            }
        });
        Some(items.collect())
    }

    pub(super) fn signature_help(&self, at: At) -> Option<lsp::SignatureHelp> {
        let (path, offset, _) = self.cursor(&at)?;
        let call = self.workspace.view_for_typing(&path, offset)?.call_at(offset)?;
        let signatures = call.signatures.iter().map(|callee| {
            let parameters = callee.parameters.iter().map(|range| self.parameter(&callee.code, range)).collect();
            lsp::SignatureInformation::new(callee.code.clone(), documentation(callee), Some(parameters), None)
        });
        Some(lsp::SignatureHelp::new(
            signatures.collect(),
            Some(call.active as u32),
            Some((call.parameter as u32).into()),
        ))
    }

    fn parameter(&self, signature: &str, range: &Range<usize>) -> lsp::ParameterInformation {
        let units = |end| signature[..end].encode_utf16().count() as u32;
        let label = match self.client.takes_label_offsets {
            true => (units(range.start), units(range.end)).into(),
            false => signature[range.clone()].to_owned().into(),
        };
        lsp::ParameterInformation::new(label, None)
    }
}

fn documentation(description: &Description) -> Option<lsp::Documentation> {
    (!description.comment.is_empty()).then(|| description.comment.clone().into())
}

fn completion_kind(kind: Kind, client: &Client) -> lsp::CompletionItemKind {
    match kind {
        Kind::Constant | Kind::Enumerator if !client.takes_any_completion_kind => lsp::CompletionItemKind::Value,
        Kind::Struct | Kind::TypeParameter if !client.takes_any_completion_kind => lsp::CompletionItemKind::Class,
        Kind::Folder if client.takes_any_completion_kind => lsp::CompletionItemKind::Folder,
        Kind::File | Kind::Folder => lsp::CompletionItemKind::File,
        Kind::Alias => lsp::CompletionItemKind::Class,
        Kind::Snippet => lsp::CompletionItemKind::Snippet,
        Kind::Function => lsp::CompletionItemKind::Function,
        Kind::Variable | Kind::Parameter => lsp::CompletionItemKind::Variable,
        Kind::Constant => lsp::CompletionItemKind::Constant,
        Kind::Field => lsp::CompletionItemKind::Field,
        Kind::Struct => lsp::CompletionItemKind::Struct,
        Kind::Enum => lsp::CompletionItemKind::Enum,
        Kind::Enumerator => lsp::CompletionItemKind::EnumMember,
        Kind::TypeParameter => lsp::CompletionItemKind::TypeParameter,
        Kind::BuiltinType | Kind::Keyword => lsp::CompletionItemKind::Keyword,
    }
}
