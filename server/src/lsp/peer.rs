//! Sends messages to the client from any thread. Nothing here blocks.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{self, Notification};
use tower_lsp::lsp_types::request::{self, Request};
use tower_lsp::lsp_types::*;

use super::features::ClientFeatures;

#[derive(Clone)]
pub(super) struct Peer {
    client: Client,
    runtime: Handle,
    pub(super) features: ClientFeatures,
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
        Self { client, runtime: Handle::current(), features: ClientFeatures::default() }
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

    pub(super) fn log(&self, message: String) {
        let params = LogMessageParams { typ: MessageType::INFO, message };
        self.notify::<notification::LogMessage>(params);
    }

    /// Has the editor open a file and focus it.
    pub(super) fn show_document(&self, uri: Url) {
        let params = ShowDocumentParams {
            uri,
            external: Some(false),
            take_focus: Some(true),
            selection: None,
        };
        drop(self.request::<request::ShowDocument>(params));
    }

    /// Has the client ask again for its hints, lenses and colours.
    pub(super) fn refresh_annotations(&self) {
        if self.features.refresh_inlay_hints {
            drop(self.request::<request::InlayHintRefreshRequest>(()));
        }
        if self.features.refresh_code_lenses {
            drop(self.request::<request::CodeLensRefresh>(()));
        }
        if self.features.refresh_semantic_tokens {
            drop(self.request::<request::SemanticTokensRefresh>(()));
        }
    }

    pub(super) fn progress(&self, title: String) -> Progress {
        self.begin_progress(WorkDoneProgressBegin { title, ..Default::default() }, None)
    }

    /// `client_token` is the token that came with the request, if there was one.
    pub(super) fn cancellable_progress(
        &self,
        title: String,
        client_token: Option<ProgressToken>,
    ) -> Progress {
        let begin = WorkDoneProgressBegin { title, cancellable: Some(true), ..Default::default() };
        self.begin_progress(begin, client_token)
    }

    fn begin_progress(
        &self,
        begin: WorkDoneProgressBegin,
        client_token: Option<ProgressToken>,
    ) -> Progress {
        let is_clients = client_token.is_some();
        let token = client_token.unwrap_or_else(new_token);
        let (steps, pending_steps) = mpsc::unbounded_channel();
        let reporting = report_progress(self.client.clone(), token.clone(), begin, pending_steps);
        if is_clients {
            self.spawn(reporting);
        } else if self.features.progress {
            let params = WorkDoneProgressCreateParams { token: token.clone() };
            let created = self.request::<request::WorkDoneProgressCreate>(params);
            self.spawn(async move {
                if created.await.is_some() {
                    reporting.await;
                }
            });
        }
        Progress { token, steps }
    }
}

fn new_token() -> ProgressToken {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NumberOrString::String(format!("flowline/{}", NEXT.fetch_add(1, Ordering::Relaxed)))
}

/// Reports the beginning, each step, and the end once the sender of the steps is dropped.
async fn report_progress(
    client: Client,
    token: ProgressToken,
    begin: WorkDoneProgressBegin,
    mut steps: mpsc::UnboundedReceiver<String>,
) {
    let send = |value| {
        let value = ProgressParamsValue::WorkDone(value);
        let params = ProgressParams { token: token.clone(), value };
        client.send_notification::<notification::Progress>(params)
    };
    send(WorkDoneProgress::Begin(begin)).await;
    while let Some(step) = steps.recv().await {
        let report = WorkDoneProgressReport { message: Some(step), ..Default::default() };
        send(WorkDoneProgress::Report(report)).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
