//! The one registry of what to clean up, so that an exit leaves no process and no temporary file.
//!
//! The registry is global because every way out needs it: a signal, `exit`, or a closed pipe.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::kill;

/// How long an exit waits for the guards to be dropped.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(5);

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    is_exiting: false,
    children: Vec::new(),
    folders: Vec::new(),
    guards: 0,
});
static GUARD_DROPPED: Condvar = Condvar::new();

struct Registry {
    is_exiting: bool,
    children: Vec<RunningChild>,
    folders: Vec<PathBuf>,
    guards: usize,
}

struct RunningChild {
    id: u32,
    leads_group: bool,
}

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills every child, waits for every [`ExitGuard`], removes the scratch folders, and exits.
pub(crate) fn exit(code: i32) -> ! {
    let mut registry = registry();
    registry.is_exiting = true;
    for child in &registry.children {
        kill::tree(child.id);
        if child.leads_group {
            kill::group(child.id);
        }
    }
    let waited = GUARD_DROPPED.wait_timeout_while(registry, CLEANUP_TIMEOUT, |it| it.guards > 0);
    let (registry, _) = waited.unwrap_or_else(PoisonError::into_inner);
    for folder in &registry.folders {
        _ = std::fs::remove_dir_all(folder);
    }
    std::process::exit(code)
}

/// Calls `handler` on Ctrl-C, or when the process is told to end. Call this once, with a handler
/// that ends in [`exit`].
pub(crate) fn on_signal(handler: fn() -> !) {
    if let Err(error) = listen(handler) {
        tracing::warn!("cannot listen for signals: {error}");
    }
}

#[cfg(unix)]
fn listen(handler: fn() -> !) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::spawn(move || {
        signals.forever().next();
        handler()
    });
    Ok(())
}

#[cfg(not(unix))]
fn listen(handler: fn() -> !) -> io::Result<()> {
    ctrlc::set_handler(move || handler()).map_err(io::Error::other)
}

/// Makes a write past the user's limit on file sizes fail as on a full disk. By default it would
/// kill the process.
pub(crate) fn survive_size_limit() {
    #[cfg(unix)]
    drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default()));
}

pub(super) fn is_exiting() -> bool {
    registry().is_exiting
}

/// Starts a child that an exit kills, until [`forget_child`] is called.
pub(super) fn spawn_child(command: &mut Command, leads_group: bool) -> io::Result<Child> {
    let mut registry = registry();
    if registry.is_exiting {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let child = command.spawn()?;
    registry.children.push(RunningChild { id: child.id(), leads_group });
    Ok(child)
}

pub(super) fn forget_child(child: &Child) {
    registry().children.retain(|running| running.id != child.id());
}

/// Has an exit remove a folder, until [`forget_folder`] is called.
pub(super) fn remove_on_exit(folder: &Path) {
    registry().folders.push(folder.to_owned());
}

pub(super) fn forget_folder(folder: &Path) {
    registry().folders.retain(|other| other != folder);
}

/// Makes an exit wait while a thread has temporary files that it removes itself.
///
/// Create it before those files and drop it after them. A thread holds one at a time: during an
/// exit, creating or dropping a guard blocks for good, so that work which was cut short neither
/// reports a failure nor starts again.
pub(super) struct ExitGuard(());

impl ExitGuard {
    pub(super) fn new() -> Self {
        block_if_exiting(registry()).guards += 1;
        Self(())
    }
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        let mut registry = registry();
        registry.guards -= 1;
        GUARD_DROPPED.notify_all();
        drop(block_if_exiting(registry));
    }
}

fn block_if_exiting(registry: MutexGuard<'static, Registry>) -> MutexGuard<'static, Registry> {
    GUARD_DROPPED.wait_while(registry, |it| it.is_exiting).unwrap_or_else(PoisonError::into_inner)
}
