//! The thread that owns the session, and the queue that leads to it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tower_lsp::jsonrpc::{Error, Result};

use super::session::Session;

/// How long queued jobs may run before findings are published in between.
const BURST: Duration = Duration::from_millis(20);

type Job = Box<dyn FnOnce(&mut Session) + Send>;

#[derive(Clone)]
pub(super) struct Engine(Sender<Job>);

impl Engine {
    pub(super) fn start(session: impl FnOnce(Self) -> Session + Send + 'static) -> Self {
        let (sender, queue) = mpsc::channel();
        let engine = Self(sender);
        let own = engine.clone();
        std::thread::spawn(move || run(session(own), &queue));
        engine
    }

    /// Queues a change. Changes that queue up together are applied to the world together.
    pub(super) fn tell(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        _ = self.0.send(Box::new(job));
    }

    /// Queues a question at once, not when awaited, so that it sees every earlier edit and no later.
    pub(super) fn ask<T, Q>(&self, question: Q) -> impl Future<Output = Result<T>> + use<T, Q>
    where
        T: Send + 'static,
        Q: FnOnce(&mut Session) -> T + Send + 'static,
    {
        let (reply, answer) = tokio::sync::oneshot::channel();
        self.tell(move |session| {
            if !reply.is_closed() {
                session.settle();
                _ = reply.send(question(session));
            }
        });
        async { answer.await.map_err(|_| Error::internal_error()) }
    }
}

fn run(mut session: Session, queue: &Receiver<Job>) {
    let mut pause = None;
    loop {
        let first = match pause {
            Some(pause) => queue.recv_timeout(pause),
            None => queue.recv().map_err(RecvTimeoutError::from),
        };
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return;
        }
        let started = Instant::now();
        let more = std::iter::from_fn(|| {
            (started.elapsed() < BURST).then(|| queue.try_recv().ok()).flatten()
        });
        for job in first.into_iter().chain(more) {
            survive(&mut session, job);
        }
        pause = survive(&mut session, Session::work).flatten();
    }
}

/// A panic costs one answer. The panic hook has logged it already.
fn survive<T>(session: &mut Session, job: impl FnOnce(&mut Session) -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(|| job(session))).inspect_err(|_| session.recover()).ok()
}
