//! The client, as the engine and its workers see it: nothing here waits for an answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{self, Notification};
use tower_lsp::lsp_types::request::{self, Request};
use tower_lsp::lsp_types::*;

#[derive(Clone)]
pub(super) struct Peer {
    client: Client,
    runtime: Handle,
    pub(super) capabilities: Arc<ClientCapabilities>,
}

/// Shows as work in progress until it is dropped.
pub(super) struct Progress {
    pub(super) token: ProgressToken,
    steps: mpsc::UnboundedSender<String>,
}

impl Progress {
    pub(super) fn report(&self, step: &str) {
        _ = self.steps.send(step.to_owned());
    }
}

impl Peer {
    pub(super) fn new(client: Client) -> Self {
        Self { client, runtime: Handle::current(), capabilities: Arc::default() }
    }

    pub(super) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.runtime.spawn(task);
    }

    pub(super) fn notify<N: Notification<Params: Send> + 'static>(&self, params: N::Params) {
        let client = self.client.clone();
        self.runtime.spawn(async move { client.send_notification::<N>(params).await });
    }

    /// Runs in a task of its own, since tower-lsp panics at an answer that nobody awaits any more.
    pub(super) fn request<R: Request<Params: Send, Result: Send> + 'static>(
        &self,
        params: R::Params,
    ) -> impl Future<Output = Option<R::Result>> + use<R> {
        let client = self.client.clone();
        let task = self.runtime.spawn(async move { client.send_request::<R>(params).await });
        async { task.await.ok()?.ok() }
    }

    pub(super) fn show(&self, typ: MessageType, message: impl Into<String>) {
        self.notify::<notification::ShowMessage>(ShowMessageParams {
            typ,
            message: message.into(),
        });
    }

    /// Has the client ask again for what it draws beside and over the text.
    pub(super) fn redraw(&self) {
        let Some(able) = &self.capabilities.workspace else { return };
        if able.inlay_hint.as_ref().and_then(|able| able.refresh_support) == Some(true) {
            drop(self.request::<request::InlayHintRefreshRequest>(()));
        }
        if able.code_lens.as_ref().and_then(|able| able.refresh_support) == Some(true) {
            drop(self.request::<request::CodeLensRefresh>(()));
        }
        if able.semantic_tokens.as_ref().and_then(|able| able.refresh_support) == Some(true) {
            drop(self.request::<request::SemanticTokensRefresh>(()));
        }
    }

    pub(super) fn progress(&self, title: String) -> Progress {
        self.begin(WorkDoneProgressBegin { title, ..Default::default() }, None)
    }

    /// `given` is the token that came with the request, if the client made one itself.
    pub(super) fn cancellable_progress(
        &self,
        title: String,
        given: Option<ProgressToken>,
    ) -> Progress {
        self.begin(
            WorkDoneProgressBegin { title, cancellable: Some(true), ..Default::default() },
            given,
        )
    }

    fn begin(&self, begin: WorkDoneProgressBegin, given: Option<ProgressToken>) -> Progress {
        static TOKENS: AtomicU64 = AtomicU64::new(0);
        let fresh = || {
            NumberOrString::String(format!("flowline/{}", TOKENS.fetch_add(1, Ordering::Relaxed)))
        };
        let (steps, mut pending) = mpsc::unbounded_channel();
        let progress = Progress { token: given.clone().unwrap_or_else(fresh), steps };
        let (client, token) = (self.client.clone(), progress.token.clone());
        let window = self.capabilities.window.as_ref();
        let can_create = window.and_then(|window| window.work_done_progress) == Some(true);
        let created = (can_create && given.is_none()).then(|| {
            self.request::<request::WorkDoneProgressCreate>(WorkDoneProgressCreateParams {
                token: token.clone(),
            })
        });
        self.runtime.spawn(async move {
            let report = |value| {
                let params = ProgressParams {
                    token: token.clone(),
                    value: ProgressParamsValue::WorkDone(value),
                };
                client.send_notification::<notification::Progress>(params)
            };
            let is_known = match created {
                Some(created) => created.await.is_some(),
                None => given.is_some(),
            };
            if is_known {
                report(WorkDoneProgress::Begin(begin)).await;
                while let message @ Some(_) = pending.recv().await {
                    report(WorkDoneProgress::Report(WorkDoneProgressReport {
                        message,
                        ..Default::default()
                    }))
                    .await;
                }
                report(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
            }
        });
        progress
    }
}
