//! The one runner of child processes: git, `bd`, test generators and test runners.
//!
//! A program runs without a shell and within a time limit, and never outlives the call or an exit.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::{exit, kill};

/// The shortest and the longest wait between two looks at a running child.
const SHORTEST_POLL: Duration = Duration::from_micros(20);
const LONGEST_POLL: Duration = Duration::from_millis(10);

/// How long to wait for a pipe that a surviving daemon may hold open for ever.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

/// How much of a program's messages is kept: half from the start and half from the end.
const MESSAGE_BYTES: usize = 256 << 10;

/// A request to stop, which any thread may make.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

/// The work was cancelled, or the process is exiting.
pub(super) struct Cancelled;

impl Cancel {
    pub(crate) fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(super) fn check(&self) -> Result<(), Cancelled> {
        if self.0.load(Ordering::Relaxed) || exit::is_exiting() { Err(Cancelled) } else { Ok(()) }
    }
}

pub(super) struct Process {
    pub(super) command: Command,
    /// Without any, standard input is closed.
    pub(super) input: Option<Vec<u8>>,
    pub(super) timeout: Duration,
    /// How many bytes of standard output to keep apart. Without a limit, it joins the messages.
    pub(super) output_limit: Option<usize>,
    pub(super) group: Group,
}

/// The process group that a program runs in. Killing the program always kills its descendants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    /// Ours, so that the terminal treats it as part of this command.
    Shared,
    /// Its own, which is killed even when the program exits by itself.
    Own,
    /// Its own, in which a daemon may stay behind when the program exits by itself.
    OwnWithDaemon,
}

pub(super) enum Outcome {
    Exited(ExitStatus),
    TimedOut,
    NotStarted(io::Error),
}

pub(super) struct Finished {
    pub(super) outcome: Outcome,
    /// `None` if it was longer than the limit, or was not kept apart.
    pub(super) output: Option<Vec<u8>>,
    pub(super) messages: Messages,
}

/// What a program wrote to standard error. Only a caller who reads it waits for the pipe to close.
pub(super) struct Messages(Option<Capture>);

impl Messages {
    pub(super) fn read(self) -> String {
        self.0.map(|capture| capture.finish().text()).unwrap_or_default()
    }
}

impl Process {
    pub(super) fn run(self, cancel: &Cancel) -> Result<Finished, Cancelled> {
        cancel.check()?;
        let timeout = self.timeout;
        let Started { mut child, output, messages } = match self.start() {
            Ok(started) => started,
            Err(error) => {
                let outcome = Outcome::NotStarted(error);
                return Ok(Finished { outcome, output: None, messages: Messages(None) });
            }
        };
        let outcome = child.wait(output.as_ref().unwrap_or(&messages), timeout, cancel)?;
        drop(child);
        let output = output.map(Capture::finish).filter(|kept| kept.left_out == 0);
        let output = output.map(|kept| kept.head);
        Ok(Finished { outcome, output, messages: Messages(Some(messages)) })
    }

    /// It consumes the command, whose copies of the pipes would keep them open.
    fn start(self) -> io::Result<Started> {
        let Self { mut command, input, output_limit, group, .. } = self;
        let (messages, stderr) = io::pipe()?;
        let (output, stdout) = match output_limit {
            Some(limit) => {
                let (reader, writer) = io::pipe()?;
                (Some(Capture::start(reader, limit, 0)), writer)
            }
            None => (None, stderr.try_clone()?),
        };
        let stdin = if input.is_some() { Stdio::piped() } else { Stdio::null() };
        command.stdin(stdin).stdout(stdout).stderr(stderr);
        let leads_group = group != Group::Shared;
        #[cfg(unix)]
        if leads_group {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let mut child = exit::spawn_child(&mut command, leads_group)?;
        if let Some((mut stdin, input)) = child.stdin.take().zip(input) {
            // A program is free not to read its input.
            thread::spawn(move || stdin.write_all(&input).ok());
        }
        let messages = Capture::start(messages, MESSAGE_BYTES / 2, MESSAGE_BYTES / 2);
        Ok(Started { child: Supervised { child, group }, output, messages })
    }
}

struct Started {
    child: Supervised,
    output: Option<Capture>,
    messages: Capture,
}

/// A child that is killed when this value is dropped.
struct Supervised {
    child: Child,
    group: Group,
}

impl Supervised {
    /// A program closes `pipe` as it exits, so waiting on that notices the exit without delay.
    fn wait(
        &mut self,
        pipe: &Capture,
        timeout: Duration,
        cancel: &Cancel,
    ) -> Result<Outcome, Cancelled> {
        let started = Instant::now();
        let mut poll = SHORTEST_POLL;
        loop {
            let is_closed = pipe.wait_until_closed(LONGEST_POLL);
            let status = self.child.try_wait();
            // This comes after the look at the child, so that one which an exit killed has not failed.
            cancel.check()?;
            match status {
                Ok(Some(status)) => return Ok(Outcome::Exited(status)),
                Ok(None) if started.elapsed() >= timeout => return Ok(Outcome::TimedOut),
                Ok(None) => {}
                Err(error) => return Ok(Outcome::NotStarted(error)),
            }
            if is_closed {
                thread::sleep(poll);
                poll = LONGEST_POLL.min(poll * 2);
            }
        }
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        let is_running = matches!(self.child.try_wait(), Ok(None));
        // A descendant that left the group can be found only while its parents live.
        if is_running {
            kill::tree(self.child.id());
        }
        if self.group == Group::Own || (self.group == Group::OwnWithDaemon && is_running) {
            kill::group(self.child.id());
        }
        exit::forget_child(&self.child);
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A pipe that is being read on its own thread.
struct Capture {
    kept: Arc<Mutex<KeptBytes>>,
    /// Nothing is sent on it. It disconnects when the pipe closes.
    closed: mpsc::Receiver<()>,
}

/// The start and the end of a stream.
#[derive(Default)]
struct KeptBytes {
    head: Vec<u8>,
    left_out: usize,
    tail: VecDeque<u8>,
}

impl Capture {
    fn start(mut pipe: PipeReader, head_limit: usize, tail_limit: usize) -> Self {
        let (on_close, closed) = mpsc::channel();
        let kept = Arc::<Mutex<KeptBytes>>::default();
        let shared = kept.clone();
        thread::spawn(move || {
            let mut chunk = vec![0; 64 << 10];
            loop {
                let len = match pipe.read(&mut chunk) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => break,
                    Ok(len) => len,
                };
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.add(&chunk[..len], head_limit, tail_limit);
            }
            drop(on_close);
        });
        Self { kept, closed }
    }

    /// Returns whether the pipe closed in time.
    fn wait_until_closed(&self, timeout: Duration) -> bool {
        self.closed.recv_timeout(timeout) == Err(RecvTimeoutError::Disconnected)
    }

    fn finish(self) -> KeptBytes {
        self.wait_until_closed(DRAIN_TIMEOUT);
        std::mem::take(&mut self.kept.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl KeptBytes {
    fn add(&mut self, bytes: &[u8], head_limit: usize, tail_limit: usize) {
        let (first, rest) = bytes.split_at(bytes.len().min(head_limit - self.head.len()));
        self.head.extend_from_slice(first);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(tail_limit);
        self.tail.drain(..excess);
        self.left_out += excess;
    }

    fn text(mut self) -> String {
        if self.left_out > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.left_out).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_its_start_and_its_end() {
        let mut kept = KeptBytes::default();
        for chunk in ["ab", "cdef", "gh"] {
            kept.add(chunk.as_bytes(), 3, 2);
        }
        assert_eq!(kept.text(), "abc\n[3 bytes left out]\ngh");
    }
}
