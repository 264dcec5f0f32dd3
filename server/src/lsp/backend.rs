//! The protocol's methods. Each only puts a job on the engine's queue.
//!
//! tower-lsp interleaves handlers at their awaits, so none may await before it has queued its job.

use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::engine::Engine;
use super::features::ClientFeatures;
use super::peer::Peer;
use super::publish::Publisher;
use super::session::Session;
use super::{capabilities, commands, handlers};
use crate::model::Settings;

pub(super) struct Backend {
    engine: Engine<Session>,
}

impl Backend {
    pub(super) fn new(client: Client, settings: Settings) -> Self {
        let peer = Peer::new(client.clone());
        let publisher = Publisher::new(client);
        Self {
            engine: Engine::start(move |engine| Session::new(engine, peer, publisher, settings)),
        }
    }

    /// tower-lsp has no handler of its own for this notification.
    pub(super) async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.engine.tell(move |session| commands::cancel_probe(session, &params.token));
    }

    pub(super) async fn when_idle(&self, params: Value) {
        self.engine.tell(|session| session.idle_requests.push(params));
    }

    pub(super) async fn lost_change(&self, params: Value) {
        let uri = params["uri"].as_str().and_then(|uri| uri.parse().ok());
        self.engine.tell(move |session| session.lose_change(uri.as_ref()));
    }

    fn answer<P, T>(
        &self,
        handler: fn(&Session, P) -> T,
        params: P,
    ) -> impl Future<Output = Result<T>> + use<P, T>
    where
        P: Send + 'static,
        T: Send + 'static,
    {
        self.engine.ask(move |session| handler(session, params))
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        // `normalize` has put all the capabilities there.
        let capabilities = params.capabilities.experimental.as_ref();
        let features = capabilities.map(ClientFeatures::new).unwrap_or_default();
        self.engine.tell(move |session| {
            session.peer.features = features;
            session.initialize(params);
        });
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        let server_info = Some(ServerInfo { name: "flowline".to_owned(), version });
        Ok(InitializeResult { capabilities: capabilities::of_server(features), server_info })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.engine.tell(Session::start);
    }

    async fn shutdown(&self) -> Result<()> {
        self.engine.ask(|session| session.previews = Default::default()).await
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.engine.tell(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.engine.tell(|session| session.change(params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.engine.tell(move |session| session.touch(&params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.engine.tell(move |session| session.close(&params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.engine.tell(move |session| {
            for change in &params.changes {
                session.touch(&change.uri);
            }
        });
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let uris = |folders: Vec<WorkspaceFolder>| {
            folders.into_iter().map(|folder| folder.uri).collect::<Vec<_>>()
        };
        let added = uris(params.event.added);
        let removed = uris(params.event.removed);
        self.engine.tell(move |session| session.change_folders(&added, &removed));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.engine.tell(move |session| session.change_settings(&params.settings));
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        handlers::hover(&self.engine, params).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.answer(handlers::definition, params).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.answer(handlers::references, params).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.answer(handlers::highlights, params).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        handlers::completion(&self.engine, params).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.answer(handlers::inlay_hints, params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.answer(handlers::code_lenses, params).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.answer(handlers::document_symbols, params).await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        self.answer(handlers::workspace_symbols, params).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.answer(handlers::prepare_hierarchy, params).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.answer(handlers::incoming_calls, params).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.answer(handlers::outgoing_calls, params).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.answer(handlers::semantic_tokens, params).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.answer(handlers::prepare_rename, params).await?
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        handlers::rename(&self.engine, params).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.answer(handlers::code_actions, params).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(&self.engine, params).await
    }
}
