//! The files whose findings may have moved.

use std::path::PathBuf;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

#[derive(Debug, Default)]
pub(crate) struct Stale {
    /// In the order given, which is that of the items in memory and so the quickest to judge.
    pub(crate) now: IndexSet<PathBuf, FxBuildHasher>,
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
