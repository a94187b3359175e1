//! The handshake: what the editor can do, and what the server offers.

use gen_lsp_types::{self as lsp, Notification as _};
use serde_json::{Value, json};

use super::actions::SHOW_IR_KIND;
use super::commands::{APPLY_EDIT, RUN, SHOW_IR};
use super::documents::path_of;
use super::positions::Encoding;
use super::structure::{TOKEN_MODIFIERS, TOKEN_TYPES};
use super::{Phase, Server};

/// Bits of the protocol's `WatchKind`.
const CREATED: u32 = 1;
const DELETED: u32 = 4;

#[derive(Default)]
pub struct Client {
    pub encoding: Encoding,
    pub wants_plain_text: bool,
    pub nests_symbols: bool,
    pub takes_label_offsets: bool,
    pub shows_documents: bool,
    pub watches_files: bool,
    pub prepares_renames: bool,
    /// Otherwise a code action can only be a command.
    pub takes_action_literals: bool,
    pub takes_preferred_actions: bool,
    pub applies_edits: bool,
    pub takes_snippets: bool,
    /// Otherwise it knows only the kinds of the protocol's first version.
    pub takes_any_completion_kind: bool,
    pub takes_any_symbol_kind: bool,
    pub takes_related_places: bool,
    pub fades_needless_code: bool,
    pub links_codes: bool,
    pub refreshes_colors: bool,
    pub refreshes_hints: bool,
    /// It colours keywords, literals and comments itself, in more detail than semantic tokens can.
    pub has_grammar: bool,
}

impl Client {
    /// Reads only what matters here, so that no oddity elsewhere can fail the handshake.
    fn new(params: &Value) -> Self {
        let capability = |path: &str| params["capabilities"].pointer(path);
        let can = |path| capability(path).is_some_and(|value| value == true);
        let has = |path| capability(path).is_some_and(|value| !value.is_null());
        let lists = |path, wanted: &str| Some(capability(path)?.as_array()?.iter().any(|value| value == wanted));
        let takes_utf8 = lists("/general/positionEncodings", "utf-8") == Some(true);
        Self {
            encoding: if takes_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            wants_plain_text: lists("/textDocument/hover/contentFormat", "markdown") == Some(false),
            nests_symbols: can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            takes_label_offsets: can(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            shows_documents: can("/window/showDocument/support"),
            watches_files: can("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            prepares_renames: can("/textDocument/rename/prepareSupport"),
            takes_action_literals: has("/textDocument/codeAction/codeActionLiteralSupport"),
            takes_preferred_actions: can("/textDocument/codeAction/isPreferredSupport"),
            applies_edits: can("/workspace/applyEdit"),
            takes_snippets: can("/textDocument/completion/completionItem/snippetSupport"),
            takes_any_completion_kind: has("/textDocument/completion/completionItemKind/valueSet"),
            takes_any_symbol_kind: has("/textDocument/documentSymbol/symbolKind/valueSet")
                || has("/workspace/symbol/symbolKind/valueSet"),
            takes_related_places: can("/textDocument/publishDiagnostics/relatedInformation"),
            fades_needless_code: has("/textDocument/publishDiagnostics/tagSupport"),
            links_codes: can("/textDocument/publishDiagnostics/codeDescriptionSupport"),
            refreshes_colors: can("/workspace/semanticTokens/refreshSupport"),
            refreshes_hints: can("/workspace/inlayHint/refreshSupport"),
            has_grammar: params["initializationOptions"]["hasGrammar"] == true,
        }
    }
}

impl Server {
    pub(super) fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(Value::as_str);
        self.workspace.folders = uris.map(|uri| path_of(&uri.into())).collect();
        self.workspace.folders.sort();
        self.workspace.folders.dedup();
        (self.client, self.phase) = (Client::new(params), Phase::Running);
        let server = json!({ "name": "toyc", "version": env!("CARGO_PKG_VERSION") });
        json!({ "capabilities": capabilities(&self.client), "serverInfo": server })
    }

    /// Asks to hear of changes on disk, since a file may import one that is not open.
    pub(super) fn watch_files(&mut self) {
        if self.client.watches_files {
            let method = lsp::DidChangeWatchedFilesNotification::METHOD.into();
            // A folder that moves is reported under its own name alone.
            let folders = json!({ "globPattern": "**/*", "kind": CREATED | DELETED });
            let options = json!({ "watchers": [{ "globPattern": "**/*.{toy,ks,kal,k,kl,kls}" }, folders] });
            let registration = lsp::Registration::new("sources".into(), method, Some(options));
            self.ask::<lsp::RegistrationRequest>(lsp::RegistrationParams::new(vec![registration]));
        }
    }
}

/// The protocol allows options for renaming and for code actions only if the client says that it knows them.
fn capabilities(client: &Client) -> Value {
    let kinds = [lsp::CodeActionKind::QuickFix, lsp::CodeActionKind::SourceFixAll, SHOW_IR_KIND];
    json!({
        "positionEncoding": if client.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "typeDefinitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": if client.prepares_renames { json!({ "prepareProvider": true }) } else { json!(true) },
        "completionProvider": { "triggerCharacters": [".", "\"", "/"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "semanticTokensProvider": {
            "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
            "full": true,
        },
        "inlayHintProvider": true,
        "foldingRangeProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": if client.takes_action_literals { json!({ "codeActionKinds": kinds }) } else { json!(true) },
        "codeLensProvider": {},
        "executeCommandProvider": { "commands": [SHOW_IR, RUN, APPLY_EDIT] },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}
