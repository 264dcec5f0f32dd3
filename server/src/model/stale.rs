//! The files whose findings may have moved.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

#[derive(Debug, Default)]
pub(crate) struct Stale {
    pub(crate) now: FxHashSet<PathBuf>,
    /// Files that are costly to judge, and can wait for a pause in the typing.
    pub(crate) deferred: FxHashSet<PathBuf>,
}

impl Stale {
    pub(crate) fn insert(&mut self, path: PathBuf) {
        self.now.insert(path);
    }

    pub(crate) fn extend(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.now.extend(paths);
    }

    pub(crate) fn defer(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.deferred.extend(paths);
    }
}
