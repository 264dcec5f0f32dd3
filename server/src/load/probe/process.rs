//! Runs one program without a shell, within a time limit, and ends whatever it leaves running.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::io::{self, PipeReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::Stop;
use crate::probe::Ending;

const POLL: Duration = Duration::from_millis(10);

/// How long to wait for a pipe that a surviving daemon may hold open for ever.
const DRAIN: Duration = Duration::from_secs(2);

/// How much of a program's messages is kept: half from the start and half from the end.
const MESSAGE_BYTES: usize = 256 << 10;

/// A request to stop, which any thread may make.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub(crate) fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Makes the request on each signal that would end the process. A run has its own process
    /// group, so the terminal's signals do not reach it.
    pub(crate) fn on_signals(&self) -> io::Result<()> {
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGQUIT, self.0.clone())?;
        let cancel = self.clone();
        ctrlc::set_handler(move || cancel.request()).map_err(io::Error::other)
    }

    pub(super) fn check(&self) -> Result<(), Stop> {
        if self.0.load(Ordering::Relaxed) { Err(Stop::Cancelled) } else { Ok(()) }
    }
}

pub(super) struct Process<'a> {
    /// The program and its arguments.
    pub(super) command: &'a [String],
    pub(super) folder: &'a Path,
    pub(super) variables: &'a [(&'a str, &'a OsStr)],
    /// Without any, stdin is closed.
    pub(super) input: Option<String>,
    pub(super) timeout: Duration,
    /// How many bytes of stdout to keep apart. Without a limit, it is mixed into the messages.
    pub(super) reply_limit: Option<usize>,
    /// Whether what it started may outlive it when it exits by itself.
    pub(super) may_leave_daemon: bool,
}

pub(super) struct Finished {
    pub(super) ending: Ending,
    /// Nothing if it was longer than the limit.
    pub(super) reply: Option<String>,
    pub(super) messages: String,
}

impl Process<'_> {
    pub(super) fn run(mut self, cancel: &Cancel) -> Result<Finished, Stop> {
        cancel.check()?;
        let (mut group, reply, messages) = match self.start() {
            Ok(started) => started,
            Err(error) => {
                let ending = Ending::NotStarted(error.to_string());
                return Ok(Finished { ending, reply: None, messages: String::new() });
            }
        };
        let started = Instant::now();
        let ending = loop {
            cancel.check()?;
            match group.leader.try_wait() {
                Ok(Some(status)) => break Ending::Exited(status.code()),
                Ok(None) if started.elapsed() < self.timeout => thread::sleep(POLL),
                Ok(None) => break Ending::TimedOut(self.timeout),
                Err(error) => break Ending::NotStarted(error.to_string()),
            }
        };
        group.is_spared = self.may_leave_daemon && matches!(ending, Ending::Exited(_));
        drop(group);
        let deadline = Instant::now() + DRAIN;
        let reply = reply.map(|reply| reply.finish(deadline)).filter(|reply| reply.left_out == 0);
        Ok(Finished {
            ending,
            reply: reply.map(Kept::text),
            messages: messages.finish(deadline).text(),
        })
    }

    fn start(&mut self) -> io::Result<(Group, Option<Capture>, Capture)> {
        let name = self.command.first().map_or("", String::as_str);
        // This also finds `mvn.cmd` on Windows, and a relative path from the folder.
        let program = which::which_in(name, std::env::var_os("PATH"), self.folder)
            .map_err(|_| io::Error::other(format!("`{name}` was not found")))?;
        let mut command = Command::new(program);
        command.args(self.command.iter().skip(1)).current_dir(self.folder);
        command.env("CI", "true").envs(self.variables.iter().copied());
        command.stdin(if self.input.is_some() { Stdio::piped() } else { Stdio::null() });
        let (messages, stderr) = io::pipe()?;
        let (reply, stdout) = match self.reply_limit {
            Some(limit) => {
                io::pipe().map(|(pipe, end)| (Some(Capture::start(pipe, limit, 0)), end))?
            }
            None => (None, stderr.try_clone()?),
        };
        command.stdout(stdout).stderr(stderr);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut group = Group { leader: command.spawn()?, is_spared: false };
        if let Some((mut stdin, input)) = group.leader.stdin.take().zip(self.input.take()) {
            // A program that does not read its input is no fault of ours.
            thread::spawn(move || stdin.write_all(input.as_bytes()).ok());
        }
        Ok((group, reply, Capture::start(messages, MESSAGE_BYTES / 2, MESSAGE_BYTES / 2)))
    }
}

/// A process and those that it started. Dropping it ends them all.
struct Group {
    leader: Child,
    is_spared: bool,
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.is_spared {
            let is_running = matches!(self.leader.try_wait(), Ok(None));
            crate::load::kill::group(self.leader.id(), is_running);
            let _ = self.leader.kill();
            let _ = self.leader.wait();
        }
    }
}

/// A pipe that is being read on its own thread.
struct Capture {
    kept: Arc<Mutex<Kept>>,
    closed: mpsc::Receiver<()>,
}

#[derive(Default)]
struct Kept {
    head: Vec<u8>,
    left_out: usize,
    tail: VecDeque<u8>,
}

impl Capture {
    fn start(mut pipe: PipeReader, head: usize, tail: usize) -> Self {
        let (on_close, closed) = mpsc::channel();
        let kept = Arc::<Mutex<Kept>>::default();
        let shared = kept.clone();
        thread::spawn(move || {
            let mut chunk = vec![0; 64 << 10];
            while let Ok(len @ 1..) = pipe.read(&mut chunk) {
                shared.lock().unwrap_or_else(PoisonError::into_inner).add(
                    &chunk[..len],
                    head,
                    tail,
                );
            }
            drop(on_close);
        });
        Self { kept, closed }
    }

    fn finish(self, deadline: Instant) -> Kept {
        let _ = self.closed.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        std::mem::take(&mut self.kept.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Kept {
    fn add(&mut self, bytes: &[u8], head: usize, tail: usize) {
        let (first, rest) = bytes.split_at(bytes.len().min(head - self.head.len()));
        self.head.extend_from_slice(first);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(tail);
        self.tail.drain(..excess);
        self.left_out += excess;
    }

    fn text(mut self) -> String {
        if self.left_out > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.left_out).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8(self.head)
            .unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_its_start_and_its_end() {
        let mut kept = Kept::default();
        ["ab", "cdef", "gh"].iter().for_each(|chunk| kept.add(chunk.as_bytes(), 3, 2));
        assert_eq!(kept.text(), "abc\n[3 bytes left out]\ngh");
    }
}
