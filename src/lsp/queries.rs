//! The requests about the name at the cursor, or about what could be typed there.

use std::ops::Range;

use gen_lsp_types::{self as lsp, TextDocumentPositionParams as At};

use super::Server;
use crate::ide::{Access, Description, Kind, Mentions};
use crate::source::Syntax;

impl Server {
    pub(super) fn hover(&self, at: At) -> Option<lsp::Hover> {
        let (path, offset, positions) = self.cursor(&at)?;
        let (range, Description { code, syntax, comment, .. }) =
            self.workspace.view_for_name(&path, offset)?.hover(offset)?;
        let language = if syntax == Syntax::Toy { "toy" } else { "kaleidoscope" };
        let (kind, text) = match self.client.wants_plain_text {
            true => (lsp::MarkupKind::PlainText, format!("{code}\n\n{comment}")),
            false => (lsp::MarkupKind::Markdown, format!("```{language}\n{code}\n```\n\n{}", markdown(&comment))),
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

    pub(super) fn completions(&self, at: At) -> Option<Vec<lsp::CompletionItem>> {
        let (path, offset, _) = self.cursor(&at)?;
        let completions = self.workspace.view_for_typing(&path, offset)?.completions(offset);
        let items = completions.into_iter().enumerate().map(|(rank, completion)| lsp::CompletionItem {
            label: completion.name,
            kind: Some(completion_kind(completion.kind)),
            documentation: completion.description.as_ref().and_then(documentation),
            detail: completion.description.map(|description| description.code),
            sort_text: Some(format!("{rank:06}")),
            ..Default::default()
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

/// A comment keeps its `code`, but `a * b * c` does not become emphasis, nor `<b>` a tag.
fn markdown(comment: &str) -> String {
    let escape = |text: &str| {
        ["\\", "*", "<", "["].iter().fold(text.to_owned(), |text, mark| text.replace(mark, &format!("\\{mark}")))
    };
    let pieces = comment.split('`').enumerate();
    pieces.map(|(index, piece)| if index % 2 == 0 { escape(piece) } else { piece.into() }).collect::<Vec<_>>().join("`")
}

fn completion_kind(kind: Kind) -> lsp::CompletionItemKind {
    match kind {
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
