//! A cache of what was read from the disk. It is valid for as long as the user only types.
//!
//! The small domains are recomputed whole at each keystroke. Asking the disk again about a hundred
//! unchanged files would cost more than judging them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::Overlay;
use crate::model::{
    FileKind, Files, Found, Listing, MAX_FILE_BYTES, ReadError, Search, Unreadable,
};
use crate::text::Text;

/// Keyed by a path's bytes, which hash faster than its components.
type ByPath<T> = DashMap<OsString, T, FxBuildHasher>;

#[derive(Default)]
pub(super) struct FileCache {
    texts: ByPath<Result<Text, ReadError>>,
    listings: ByPath<Result<Listing, Unreadable>>,
    kinds: ByPath<Option<FileKind>>,
    resolved: ByPath<PathBuf>,
}

pub(super) struct CachedFiles<'a> {
    pub(super) overlay: &'a Overlay,
    pub(super) cache: &'a FileCache,
}

fn get_or_insert<T: Clone>(cache: &ByPath<T>, path: &Path, compute: impl FnOnce() -> T) -> T {
    if let Some(value) = cache.get(path.as_os_str()) {
        return value.clone();
    }
    let value = compute();
    cache.insert(path.into(), value.clone());
    value
}

impl Files for CachedFiles<'_> {
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError> {
        let read = || self.overlay.read_up_to(path, limit);
        if self.overlay.is_open(path) || limit != MAX_FILE_BYTES {
            return read();
        }
        get_or_insert(&self.cache.texts, path, read)
    }

    fn digest(&self, path: &Path) -> Result<[u8; 32], ReadError> {
        self.overlay.digest(path)
    }

    fn list(&self, folder: &Path) -> Result<Listing, Unreadable> {
        get_or_insert(&self.cache.listings, folder, || self.overlay.list(folder))
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        get_or_insert(&self.cache.kinds, path, || self.overlay.kind(path))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        get_or_insert(&self.cache.resolved, path, || self.overlay.resolve(path))
    }

    fn find_above(&self, start: &Path, name: &str) -> Option<PathBuf> {
        self.overlay.find_above(start, name)
    }

    fn search(&self, search: Search<'_>) -> Found {
        self.overlay.search(search)
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        self.overlay.modified(path)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::testing::{Memory, path};

    #[test]
    fn typing_is_seen_at_once_and_the_disk_when_it_is_known_to_have_changed() {
        let (disk, open, closed) = (Arc::new(Memory::default()), path("a.md"), path("b.md"));
        let mut overlay = Overlay::new(disk.clone());
        let texts = |overlay: &Overlay| {
            [&open, &closed].map(|file| overlay.cached().read(file).unwrap().to_string())
        };
        disk.write(&closed, "old");
        overlay.set(&open, Some("1".into()));
        assert_eq!(texts(&overlay), ["1", "old"]);
        disk.write(&closed, "new");
        overlay.set(&open, Some("2".into()));
        assert_eq!(texts(&overlay), ["2", "old"]);
        overlay.refresh(&closed);
        assert_eq!(texts(&overlay), ["2", "new"]);
    }

    #[test]
    fn an_unsaved_file_exists_only_while_it_is_open() {
        let (mut overlay, file) = (Overlay::new(Arc::new(Memory::default())), path("a.md"));
        for text in [None, Some("a"), None] {
            overlay.set(&file, text.map(Arc::from));
            assert_eq!(overlay.cached().is_file(&file), text.is_some());
        }
    }
}
