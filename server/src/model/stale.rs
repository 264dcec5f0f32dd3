//! The files whose findings may have moved.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// Keeps the order given, which is that of the items in memory and so the quickest to judge.
pub(crate) type PathSet = IndexSet<Arc<Path>, FxBuildHasher>;

#[derive(Debug, Default)]
pub(crate) struct Stale {
    pub(crate) now: PathSet,
    /// Files that are costly to judge, and can wait for a pause in the typing.
    pub(crate) deferred: PathSet,
}

impl Stale {
    pub(crate) fn insert(&mut self, path: impl Into<Arc<Path>>) {
        self.now.insert(path.into());
    }

    pub(crate) fn extend(&mut self, paths: impl IntoIterator<Item: Into<Arc<Path>>>) {
        self.now.extend(paths.into_iter().map(Into::into));
    }

    pub(crate) fn defer(&mut self, paths: impl IntoIterator<Item: Into<Arc<Path>>>) {
        self.deferred.extend(paths.into_iter().map(Into::into));
    }
}
