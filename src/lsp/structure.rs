//! The requests about a whole file: its symbols, colours, hints and folds.

use std::path::Path;

use gen_lsp_types as lsp;

use super::Server;
use super::client::Client;
use super::positions::Positions;
use crate::ide::{Color, Colored, FoldKind, HintKind, Kind, Symbol};

pub const TOKEN_TYPES: [&str; 13] = [
    "function",
    "variable",
    "parameter",
    "property",
    "struct",
    "enum",
    "enumMember",
    "type",
    "keyword",
    "number",
    "string",
    "comment",
    "typeParameter",
];
pub const TOKEN_MODIFIERS: [&str; 3] = ["declaration", "readonly", "defaultLibrary"];

/// An editor asks again as the query grows, and nobody reads further than this.
const MOST_WORKSPACE_SYMBOLS: usize = 1000;

impl Server {
    pub(super) fn document_symbols(&self, params: lsp::DocumentSymbolParams) -> Option<lsp::DocumentSymbolResponse> {
        let (path, positions) = self.file(&params.text_document)?;
        let outline = self.workspace.outline(&path)?;
        Some(match self.client.nests_symbols {
            true => nested_symbols(outline, &positions, &self.client).into(),
            false => self.flat_symbols(&path, &outline, "")?.into(),
        })
    }

    pub(super) fn workspace_symbols(&self, params: lsp::WorkspaceSymbolParams) -> Vec<lsp::SymbolInformation> {
        let outlines = self.workspace.outlines();
        let files = outlines.filter_map(|(path, outline)| self.flat_symbols(&path, &outline, &params.query));
        let mut symbols: Vec<_> = files.flatten().collect();
        symbols.sort_by_key(|symbol| symbol.base_symbol_information.name.len());
        symbols.truncate(MOST_WORKSPACE_SYMBOLS);
        symbols
    }

    fn flat_symbols(&self, path: &Path, outline: &[Symbol], query: &str) -> Option<Vec<lsp::SymbolInformation>> {
        let (uri, positions) = (self.uri(path)?, self.positions(path)?);
        let matching = Symbol::flatten(outline).into_iter().filter(|(symbol, _)| symbol.matches(query));
        let symbols = matching.map(|(symbol, parent)| {
            let location = lsp::Location::new(uri.clone(), positions.range(&symbol.whole));
            let (name, kind) = (symbol.name.clone(), symbol_kind(symbol.kind, &self.client));
            lsp::SymbolInformation::new(
                None,
                location,
                lsp::BaseSymbolInformation::new(name, kind, None, parent.map(Into::into)),
            )
        });
        Some(symbols.collect())
    }

    pub(super) fn semantic_tokens(&self, params: lsp::SemanticTokensParams) -> Option<lsp::SemanticTokens> {
        let (path, positions) = self.file(&params.text_document)?;
        let is_name = |color| matches!(color, Color::Word(kind) if kind != Kind::Keyword && kind != Kind::BuiltinType);
        let pieces = self.workspace.view(&path)?.colors().into_iter();
        let mut previous = lsp::Position::default();
        let tokens = pieces.filter(|piece| is_name(piece.color) || !self.client.has_grammar).map(|piece| {
            let range = positions.range(&piece.range);
            semantic_token(&piece, range, std::mem::replace(&mut previous, range.start))
        });
        Some(lsp::SemanticTokens::new(None, tokens.collect()))
    }

    pub(super) fn inlay_hints(&self, params: lsp::InlayHintParams) -> Option<Vec<lsp::InlayHint>> {
        let (path, positions) = self.file(&params.text_document)?;
        let hints = self.workspace.view(&path)?.hints(positions.offsets(params.range));
        let hints = hints.into_iter().map(|hint| lsp::InlayHint {
            position: positions.position(hint.offset),
            label: hint.text.into(),
            kind: match hint.kind {
                HintKind::Parameter => Some(lsp::InlayHintKind::Parameter),
                HintKind::Type => Some(lsp::InlayHintKind::Type),
                HintKind::Length | HintKind::Value => None,
            },
            padding_left: Some(hint.kind == HintKind::Value),
            padding_right: Some(hint.kind == HintKind::Parameter),
            text_edits: None,
            tooltip: None,
            data: None,
        });
        Some(hints.collect())
    }

    pub(super) fn folding_ranges(&self, params: lsp::FoldingRangeParams) -> Option<Vec<lsp::FoldingRange>> {
        let (path, positions) = self.file(&params.text_document)?;
        let folds = self.workspace.view(&path)?.folds().into_iter().map(|(range, kind)| {
            let lsp::Range { start, end } = positions.range(&range);
            let kind = match kind {
                FoldKind::Code => None,
                FoldKind::Comment => Some(lsp::FoldingRangeKind::Comment),
                FoldKind::Imports => Some(lsp::FoldingRangeKind::Imports),
            };
            lsp::FoldingRange { start_line: start.line, end_line: end.line, kind, ..Default::default() }
        });
        Some(folds.collect())
    }
}

fn nested_symbols(symbols: Vec<Symbol>, positions: &Positions, client: &Client) -> Vec<lsp::DocumentSymbol> {
    let nested = symbols.into_iter().map(|Symbol { name, kind, detail, whole, name_range, children }| {
        let (whole, name_range) = (positions.range(&whole), positions.range(&name_range));
        let children = Some(nested_symbols(children, positions, client));
        lsp::DocumentSymbol::new(name, detail, symbol_kind(kind, client), None, None, whole, name_range, children)
    });
    nested.collect()
}

fn symbol_kind(kind: Kind, client: &Client) -> lsp::SymbolKind {
    match kind {
        Kind::Struct if !client.takes_any_symbol_kind => lsp::SymbolKind::Class,
        Kind::Enumerator if !client.takes_any_symbol_kind => lsp::SymbolKind::Constant,
        Kind::Function => lsp::SymbolKind::Function,
        Kind::Constant => lsp::SymbolKind::Constant,
        Kind::Alias => lsp::SymbolKind::Class,
        Kind::Field => lsp::SymbolKind::Field,
        Kind::Struct => lsp::SymbolKind::Struct,
        Kind::Enum => lsp::SymbolKind::Enum,
        Kind::Enumerator => lsp::SymbolKind::EnumMember,
        _ => lsp::SymbolKind::Variable,
    }
}

/// A token's place is counted from the start of the one before.
fn semantic_token(
    piece: &Colored,
    lsp::Range { start, end }: lsp::Range,
    previous: lsp::Position,
) -> lsp::SemanticToken {
    let is_readonly = matches!(piece.color, Color::Word(Kind::Constant | Kind::Enumerator));
    let modifiers: [_; TOKEN_MODIFIERS.len()] = [piece.is_declaration, is_readonly, piece.is_built_in];
    let token_type = TOKEN_TYPES.iter().position(|&name| name == token_type(piece.color));
    lsp::SemanticToken {
        delta_line: start.line - previous.line,
        delta_start: start.character - if start.line == previous.line { previous.character } else { 0 },
        length: end.character - start.character,
        token_type: token_type.expect("the legend has every type") as u32,
        token_modifiers_bitset: (0..).zip(modifiers).map(|(bit, is_set)| u32::from(is_set) << bit).sum(),
    }
}

fn token_type(color: Color) -> &'static str {
    match color {
        Color::Word(Kind::Function) => "function",
        Color::Word(Kind::Variable | Kind::Constant) => "variable",
        Color::Word(Kind::Parameter) => "parameter",
        Color::Word(Kind::Field) => "property",
        Color::Word(Kind::Struct) => "struct",
        Color::Word(Kind::Enum) => "enum",
        Color::Word(Kind::Enumerator) => "enumMember",
        Color::Word(Kind::TypeParameter) => "typeParameter",
        Color::Word(Kind::BuiltinType | Kind::Alias) => "type",
        Color::Word(Kind::Keyword | Kind::Snippet) => "keyword",
        Color::Number => "number",
        Color::Text | Color::Word(Kind::File | Kind::Folder) => "string",
        Color::Comment => "comment",
    }
}
