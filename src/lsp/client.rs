//! The handshake: what the editor can do, and what the server offers.

use gen_lsp_types::{self as lsp, Notification as _};
use serde_json::{Value, json};

use super::actions::{SHOW_IR, SHOW_IR_KIND};
use super::documents::path_of;
use super::positions::Encoding;
use super::structure::{TOKEN_MODIFIERS, TOKEN_TYPES};
use super::{Phase, Server};

#[derive(Default)]
pub struct Client {
    pub encoding: Encoding,
    pub wants_plain_text: bool,
    pub nests_symbols: bool,
    pub takes_label_offsets: bool,
    pub shows_documents: bool,
    pub watches_files: bool,
    /// It colours keywords, literals and comments itself, in more detail than semantic tokens can.
    pub has_grammar: bool,
}

impl Client {
    /// Reads only what matters here, so that no oddity elsewhere can fail the handshake.
    fn new(params: &Value) -> Self {
        let capability = |path: &str| params["capabilities"].pointer(path);
        let can = |path| capability(path).is_some_and(|value| value == true);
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
        json!({ "capabilities": capabilities(self.client.encoding), "serverInfo": server })
    }

    /// Asks to hear of changes on disk, since a file may import one that is not open.
    pub(super) fn watch_files(&mut self) {
        if self.client.watches_files {
            let method = lsp::DidChangeWatchedFilesNotification::METHOD.into();
            let options = json!({ "watchers": [{ "globPattern": "**/*.{toy,ks,kal,k,kl,kls}" }] });
            let registration = lsp::Registration::new("sources".into(), method, Some(options));
            self.ask::<lsp::RegistrationRequest>(lsp::RegistrationParams::new(vec![registration]));
        }
    }
}

fn capabilities(encoding: Encoding) -> Value {
    json!({
        "positionEncoding": if encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "typeDefinitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": { "prepareProvider": true },
        "completionProvider": { "triggerCharacters": ["."] },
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
        "codeActionProvider": { "codeActionKinds": [lsp::CodeActionKind::QuickFix, SHOW_IR_KIND] },
        "executeCommandProvider": { "commands": [SHOW_IR] },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}
