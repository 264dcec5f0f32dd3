//! A thread that owns some state, and the queue of jobs that leads to it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tower_lsp::jsonrpc::{Error, Result};

/// How long queued jobs may run in a row before the state gets to do its own work.
const LONGEST_BATCH: Duration = Duration::from_millis(20);

pub(super) trait State: 'static {
    /// Applies the changes that earlier jobs have noted. It is called before each question.
    fn settle(&mut self);

    /// Does a little outstanding work, and returns how long until there is more, if there is any.
    fn work(&mut self) -> Option<Duration>;

    /// Called after a job has panicked.
    fn recover(&mut self);
}

type Job<S> = Box<dyn FnOnce(&mut S) + Send>;

pub(super) struct Engine<S>(Sender<Job<S>>);

impl<S> Clone for Engine<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S: State> Engine<S> {
    pub(super) fn start(new_state: impl FnOnce(Self) -> S + Send + 'static) -> Self {
        let (sender, queue) = mpsc::channel();
        let engine = Self(sender);
        let own = engine.clone();
        std::thread::spawn(move || run(new_state(own), &queue));
        engine
    }

    /// Queues a change. Changes that queue up together are applied to the world together.
    pub(super) fn tell(&self, job: impl FnOnce(&mut S) + Send + 'static) {
        _ = self.0.send(Box::new(job));
    }

    /// Queues a question at once, not when awaited, so that it sees every earlier edit and no later.
    pub(super) fn ask<T, Q>(&self, question: Q) -> impl Future<Output = Result<T>> + use<S, T, Q>
    where
        T: Send + 'static,
        Q: FnOnce(&mut S) -> T + Send + 'static,
    {
        let (reply, answer) = tokio::sync::oneshot::channel();
        self.tell(move |state| {
            if !reply.is_closed() {
                state.settle();
                _ = reply.send(question(state));
            }
        });
        async { answer.await.map_err(|_| Error::internal_error()) }
    }
}

fn run<S: State>(mut state: S, queue: &Receiver<Job<S>>) {
    let mut until_more_work = None;
    loop {
        let received = match until_more_work {
            Some(timeout) => queue.recv_timeout(timeout),
            None => queue.recv().map_err(RecvTimeoutError::from),
        };
        match received {
            Ok(job) => run_batch(&mut state, job, queue),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        until_more_work = catch_panic(&mut state, S::work).flatten();
    }
}

fn run_batch<S: State>(state: &mut S, first: Job<S>, queue: &Receiver<Job<S>>) {
    let started = Instant::now();
    catch_panic(state, first);
    while started.elapsed() < LONGEST_BATCH
        && let Ok(job) = queue.try_recv()
    {
        catch_panic(state, job);
    }
}

/// A panic costs one answer. The panic hook has logged it already.
fn catch_panic<S: State, T>(state: &mut S, job: impl FnOnce(&mut S) -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(|| job(state))).inspect_err(|_| state.recover()).ok()
}
