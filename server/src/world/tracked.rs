//! Remembers what a computation looked at, so that it is run again only when that changes.
//!
//! The small domains are tens of files each, and are recomputed whole.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use crate::model::{Audit, FileKind, Files, Found, Listing, ReadError, Search, Unreadable};
use crate::text::Text;

pub(super) struct Tracked<T> {
    pub(super) value: T,
    /// What it asked for and could not read.
    pub(super) unreadable: Vec<Unreadable>,
    dependencies: Dependencies,
}

#[derive(Default)]
struct Dependencies {
    paths: BTreeSet<PathBuf>,
    /// Folders whose entries were asked for.
    listed: BTreeSet<PathBuf>,
}

impl<T> Tracked<T> {
    pub(super) fn new(files: &dyn Files, compute: impl FnOnce(&dyn Files) -> T) -> Self {
        let recorder = Recorder { files, dependencies: Mutex::default() };
        let audit = Audit::new(&recorder);
        let value = compute(&audit);
        Self {
            value,
            unreadable: audit.failures(),
            dependencies: recorder
                .dependencies
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner),
        }
    }

    pub(super) fn is_affected_by(&self, changed: &[PathBuf]) -> bool {
        let Dependencies { paths, listed } = &self.dependencies;
        changed.iter().any(|path| {
            let is_at_or_above = paths
                .range::<PathBuf, _>(path..)
                .next()
                .is_some_and(|asked| asked.starts_with(path));
            is_at_or_above || path.parent().is_some_and(|folder| listed.contains(folder))
        })
    }
}

struct Recorder<'a> {
    files: &'a dyn Files,
    dependencies: Mutex<Dependencies>,
}

impl Recorder<'_> {
    fn record(&self, path: &Path, is_listed: bool) {
        let mut dependencies = self.dependencies.lock().unwrap_or_else(PoisonError::into_inner);
        dependencies.paths.insert(path.to_owned());
        if is_listed {
            dependencies.listed.insert(path.to_owned());
        }
    }
}

impl Files for Recorder<'_> {
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError> {
        self.record(path, false);
        self.files.read_up_to(path, limit)
    }

    fn digest(&self, path: &Path) -> Result<[u8; 32], ReadError> {
        self.record(path, false);
        self.files.digest(path)
    }

    fn list(&self, folder: &Path) -> Result<Listing, Unreadable> {
        self.record(folder, true);
        self.files.list(folder)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.record(path, false);
        self.files.kind(path)
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.files.resolve(path)
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        self.files.link_target(link)
    }

    fn find_above(&self, start: &Path, name: &str) -> Option<PathBuf> {
        start.ancestors().for_each(|folder| self.record(&folder.join(name), false));
        self.files.find_above(start, name)
    }

    fn search(&self, search: Search<'_>) -> Found {
        let found = self.files.search(search);
        self.record(search.folder, true);
        for (path, kind) in &found.entries {
            if search.is_deep && *kind == FileKind::Folder {
                self.record(path, true);
            }
        }
        found
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        self.record(path, false);
        self.files.modified(path)
    }
}
