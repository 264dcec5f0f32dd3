//! The diagnostics that wait to be sent: only the latest for each file, and open files first.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{Notification, PublishDiagnostics};
use tower_lsp::lsp_types::{PublishDiagnosticsParams, Url};

/// What the server is doing, for a status bar. Sent only to clients that ask for it.
enum Status {}

impl Notification for Status {
    type Params = serde_json::Value;
    const METHOD: &'static str = "flowline/status";
}

#[derive(Default)]
struct Waiting {
    open: VecDeque<PublishDiagnosticsParams>,
    unopened: BTreeMap<Url, PublishDiagnosticsParams>,
    status: Option<serde_json::Value>,
}

#[derive(Default)]
pub(super) struct Outbox {
    waiting: Mutex<Waiting>,
    filled: Notify,
}

impl Outbox {
    /// Starts the task that empties it.
    pub(super) fn start(client: Client) -> Arc<Self> {
        let outbox = Arc::new(Self::default());
        let own = outbox.clone();
        tokio::spawn(async move {
            loop {
                while let Some(params) = own.next() {
                    client.send_notification::<PublishDiagnostics>(params).await;
                }
                let status = own.waiting().status.take();
                match status {
                    Some(status) => client.send_notification::<Status>(status).await,
                    None => own.filled.notified().await,
                }
            }
        });
        outbox
    }

    /// Only an open file has a version.
    pub(super) fn put(&self, params: PublishDiagnosticsParams) {
        let mut waiting = self.waiting();
        waiting.open.retain(|earlier| earlier.uri != params.uri);
        if params.version.is_some() {
            waiting.unopened.remove(&params.uri);
            waiting.open.push_back(params);
        } else {
            waiting.unopened.insert(params.uri.clone(), params);
        }
        self.filled.notify_one();
    }

    pub(super) fn put_status(&self, status: serde_json::Value) {
        self.waiting().status = Some(status);
        self.filled.notify_one();
    }

    fn next(&self) -> Option<PublishDiagnosticsParams> {
        let mut waiting = self.waiting();
        waiting.open.pop_front().or_else(|| Some(waiting.unopened.pop_first()?.1))
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
