//! The files whose findings may have changed.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// Keeps insertion order. That follows the items' order in memory, which is the fastest to check.
pub(crate) type PathSet = IndexSet<Arc<Path>, FxBuildHasher>;

#[derive(Debug, Default)]
pub(crate) struct Stale {
    pub(crate) now: PathSet,
    /// Files that are slow to check, and can wait for a pause in the typing.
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
