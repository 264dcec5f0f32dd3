//! Lets the process end at any moment and leave no git running and no scratch file behind.
//!
//! The state is global because every way out needs it: a signal, `exit`, or a closed pipe.

use std::io;
use std::process::{Child, Command};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How long an exit waits for scratch files to be removed.
const PATIENCE: Duration = Duration::from_secs(5);

static WORK: Mutex<Work> = Mutex::new(Work { is_ending: false, children: Vec::new(), delays: 0 });
static TIDIED: Condvar = Condvar::new();

struct Work {
    is_ending: bool,
    children: Vec<u32>,
    delays: usize,
}

fn work() -> MutexGuard<'static, Work> {
    WORK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every child and waits for every [`Delay`]. The process must exit next.
pub(crate) fn prepare() {
    let mut work = work();
    work.is_ending = true;
    work.children.iter().copied().for_each(super::kill::tree);
    drop(TIDIED.wait_timeout_while(work, PATIENCE, |work| work.delays > 0));
}

/// Calls `exit` on Ctrl-C, or when the process is told to end. A process can ask for this once.
pub(crate) fn on_signal(exit: fn() -> !) {
    let listening = ctrlc::set_handler(move || exit());
    listening.unwrap_or_else(|error| tracing::warn!("cannot listen for signals: {error}"));
}

/// Has a write past the user's limit on file sizes fail as on a full disk, and not end the process.
pub(crate) fn survive_size_limit() {
    #[cfg(unix)]
    drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default()));
}

/// Holds an exit back while scratch files exist. It is to be made before them.
pub(super) struct Delay(());

impl Delay {
    pub(super) fn new() -> Self {
        let mut work = halted_if_ending(work());
        work.delays += 1;
        Self(())
    }
}

impl Drop for Delay {
    fn drop(&mut self) {
        let mut work = work();
        work.delays -= 1;
        TIDIED.notify_all();
        drop(halted_if_ending(work));
    }
}

/// Work that an exit cut short must not go on to report that as a failure, or start anew.
fn halted_if_ending(work: MutexGuard<'static, Work>) -> MutexGuard<'static, Work> {
    TIDIED.wait_while(work, |work| work.is_ending).unwrap_or_else(PoisonError::into_inner)
}

/// A child that does not outlive this value, or the process.
pub(super) struct Supervised(pub(super) Child);

impl Supervised {
    pub(super) fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut work = work();
        if work.is_ending {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let child = command.spawn()?;
        work.children.push(child.id());
        Ok(Self(child))
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        let id = self.0.id();
        work().children.retain(|child| *child != id);
        if matches!(self.0.try_wait(), Ok(None)) {
            super::kill::tree(id);
            _ = self.0.wait();
        }
    }
}
