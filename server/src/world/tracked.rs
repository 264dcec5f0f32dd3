//! Remembers what a computation looked at, so that it is run again only when that changes.
//!
//! The small domains are tens of files each, and are recomputed whole.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use crate::model::{DirEntry, FileKind, Files, ReadError};
use crate::text::Text;

pub(super) struct Tracked<T> {
    pub(super) value: T,
    looked_at: LookedAt,
}

#[derive(Default)]
struct LookedAt {
    paths: BTreeSet<PathBuf>,
    /// Folders whose entries were asked for.
    listed: BTreeSet<PathBuf>,
}

impl<T> Tracked<T> {
    pub(super) fn new(files: &dyn Files, compute: impl FnOnce(&dyn Files) -> T) -> Self {
        let recorder = Recorder { files, looked_at: Mutex::default() };
        let value = compute(&recorder);
        Self {
            value,
            looked_at: recorder.looked_at.into_inner().unwrap_or_else(PoisonError::into_inner),
        }
    }

    pub(super) fn is_affected_by(&self, changed: &[PathBuf]) -> bool {
        let LookedAt { paths, listed } = &self.looked_at;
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
    looked_at: Mutex<LookedAt>,
}

impl Recorder<'_> {
    fn note(&self, path: &Path, is_listed: bool) {
        let mut looked_at = self.looked_at.lock().unwrap_or_else(PoisonError::into_inner);
        looked_at.paths.insert(path.to_owned());
        looked_at.listed.extend(is_listed.then(|| path.to_owned()));
    }
}

impl Files for Recorder<'_> {
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError> {
        self.note(path, false);
        self.files.read_up_to(path, limit)
    }

    fn digest(&self, path: &Path) -> Result<[u8; 32], ReadError> {
        self.note(path, false);
        self.files.digest(path)
    }

    fn list(&self, folder: &Path) -> Result<Vec<DirEntry>, ReadError> {
        self.note(folder, true);
        self.files.list(folder)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.note(path, false);
        self.files.kind(path)
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.files.resolve(path)
    }

    fn find_above(&self, start: &Path, name: &str) -> Option<PathBuf> {
        start.ancestors().for_each(|folder| self.note(&folder.join(name), false));
        self.files.find_above(start, name)
    }

    fn survey(&self, folder: &Path, is_deep: bool) -> Vec<(PathBuf, FileKind)> {
        let entries = self.files.survey(folder, is_deep);
        let entered = entries.iter().filter(|(_, kind)| is_deep && *kind == FileKind::Folder);
        entered.map(|(path, _)| &**path).chain([folder]).for_each(|folder| self.note(folder, true));
        entries
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        self.note(path, false);
        self.files.modified(path)
    }
}
