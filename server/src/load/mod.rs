//! Everything that touches the machine: the disk, git, the source cache and the environment.
//!
//! It knows no use case. `app` decides what is read, fetched, run and written.

pub(crate) mod cache;
pub(crate) mod conversations;
mod disk;
mod environment;
pub(crate) mod exit;
mod git;
pub(crate) mod history;
mod kill;
mod objects;
pub(crate) mod probe;
mod process;
mod scratch;
pub(crate) mod snapshot;
mod versions;
mod watch;
pub(crate) mod write;

pub(crate) use disk::Disk;
pub(crate) use environment::{offline_variable, settings_from_environment, today};
pub(crate) use process::Cancel;
pub(crate) use scratch::ScratchFolder;
pub(crate) use versions::earlier_versions;
pub(crate) use watch::{DiskEvent, Watcher};
