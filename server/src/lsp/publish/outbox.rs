//! What waits to be sent to the client. Only the latest diagnostics of each file are kept, so
//! memory does not grow behind a slow client.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tokio::sync::Notify;
use tower_lsp::Client;
use tower_lsp::lsp_types::PublishDiagnosticsParams;
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use url::Url;

use crate::lsp::protocol::{IdleNotification, Status, StatusNotification};

#[derive(Default)]
pub(super) struct Outbox {
    waiting: Mutex<Waiting>,
    filled: Notify,
}

/// The fields are in the order in which they are sent.
#[derive(Default)]
struct Waiting {
    open: VecDeque<PublishDiagnosticsParams>,
    unopened: BTreeMap<Url, PublishDiagnosticsParams>,
    status: Option<Status>,
    idle: VecDeque<Value>,
}

enum Message {
    Diagnostics(PublishDiagnosticsParams),
    Status(Status),
    Idle(Value),
}

impl Outbox {
    /// Starts the task that empties it.
    pub(super) fn start(client: Client) -> Arc<Self> {
        let outbox = Arc::new(Self::default());
        tokio::spawn(outbox.clone().deliver(client));
        outbox
    }

    pub(super) fn put_diagnostics(&self, params: PublishDiagnosticsParams, is_open: bool) {
        let mut waiting = self.waiting();
        waiting.open.retain(|earlier| earlier.uri != params.uri);
        if is_open {
            waiting.unopened.remove(&params.uri);
            waiting.open.push_back(params);
        } else {
            waiting.unopened.insert(params.uri.clone(), params);
        }
        self.filled.notify_one();
    }

    pub(super) fn put_status(&self, status: Status) {
        self.waiting().status = Some(status);
        self.filled.notify_one();
    }

    pub(super) fn put_idle(&self, params: Value) {
        self.waiting().idle.push_back(params);
        self.filled.notify_one();
    }

    async fn deliver(self: Arc<Self>, client: Client) {
        loop {
            match self.take_next() {
                Some(Message::Diagnostics(params)) => {
                    client.send_notification::<PublishDiagnostics>(params).await;
                }
                Some(Message::Status(status)) => {
                    client.send_notification::<StatusNotification>(status).await;
                }
                Some(Message::Idle(params)) => {
                    client.send_notification::<IdleNotification>(params).await;
                }
                None => self.filled.notified().await,
            }
        }
    }

    fn take_next(&self) -> Option<Message> {
        let mut waiting = self.waiting();
        if let Some(params) = waiting.open.pop_front() {
            return Some(Message::Diagnostics(params));
        }
        if let Some((_, params)) = waiting.unopened.pop_first() {
            return Some(Message::Diagnostics(params));
        }
        if let Some(status) = waiting.status.take() {
            return Some(Message::Status(status));
        }
        waiting.idle.pop_front().map(Message::Idle)
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
