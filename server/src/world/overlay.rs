//! The disk with open buffers laid over it. Unsaved text beats the disk.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::cached::{CachedFiles, FileCache};
use crate::model::{DirEntry, FileKind, Files, Found, Listing, ReadError, Search, Unreadable};
use crate::text::{Text, with_lf};

pub(super) struct Overlay {
    disk: Arc<dyn Files + Send>,
    buffers: FxHashMap<PathBuf, OpenFile>,
    /// Cleared whenever a file may have changed other than by typing.
    cache: OnceLock<FileCache>,
}

struct OpenFile {
    text: Arc<str>,
    /// An editor hides a file's byte order mark and encoding, but saves with them.
    saved: Result<Text, ReadError>,
}

impl Overlay {
    pub(super) fn new(disk: Arc<dyn Files + Send>) -> Self {
        Self { disk, buffers: FxHashMap::default(), cache: OnceLock::new() }
    }

    pub(super) fn disk(&self) -> &dyn Files {
        &*self.disk
    }

    /// The same files through a cache, for a computation that runs again at each keystroke.
    pub(super) fn cached(&self) -> impl Files {
        CachedFiles { overlay: self, cache: self.cache.get_or_init(FileCache::default) }
    }

    pub(super) fn clear_cache(&mut self) {
        self.cache.take();
    }

    pub(super) fn set(&mut self, path: &Path, text: Option<Arc<str>>) {
        if text.is_some() != self.is_open(path) {
            self.clear_cache();
        }
        match (text, self.buffers.get_mut(path)) {
            (Some(text), Some(open)) => open.text = text,
            (Some(text), None) => {
                let saved = self.disk.read(path);
                self.buffers.insert(path.to_owned(), OpenFile { text, saved });
            }
            (None, _) => _ = self.buffers.remove(path),
        }
    }

    pub(super) fn refresh(&mut self, path: &Path) {
        self.clear_cache();
        if let Some(open) = self.buffers.get_mut(path) {
            open.saved = self.disk.read(path);
        }
    }

    pub(super) fn saved(&self, path: &Path) -> Option<&Text> {
        self.buffers.get(path)?.saved.as_ref().ok()
    }

    pub(super) fn is_edited(&self, path: &Path) -> bool {
        // Some editors add the final line break themselves.
        let is_same = |a: &str, b: &str| with_lf(a.trim_end()) == with_lf(b.trim_end());
        self.buffers
            .get(path)
            .is_some_and(|open| !open.saved.as_ref().is_ok_and(|saved| is_same(saved, &open.text)))
    }

    pub(super) fn has_buffers(&self) -> bool {
        !self.buffers.is_empty()
    }

    pub(super) fn is_open(&self, path: &Path) -> bool {
        self.open(path).is_some()
    }

    fn open(&self, path: &Path) -> Option<&OpenFile> {
        if self.buffers.is_empty() { None } else { self.buffers.get(path) }
    }
}

impl Files for Overlay {
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError> {
        let Some(OpenFile { text, saved }) = self.open(path) else {
            return self.disk.read_up_to(path, limit);
        };
        if text.len() as u64 > limit {
            return Err(ReadError::TooLarge { bytes: text.len() as u64, limit });
        }
        let has_bom =
            saved.as_ref().is_ok_and(|saved| saved.has_bom) && !text.starts_with('\u{feff}');
        let text = Text { body: text.clone(), has_bom };
        match saved {
            Err(ReadError::Misencoded(error)) => Err(ReadError::Misencoded(error.in_buffer(text))),
            _ => Ok(text),
        }
    }

    fn digest(&self, path: &Path) -> Result<[u8; 32], ReadError> {
        match self.is_edited(path).then(|| self.read(path)) {
            Some(Ok(text)) => Ok(Sha256::digest([text.bom(), &text].concat()).into()),
            _ => self.disk.digest(path),
        }
    }

    fn list(&self, folder: &Path) -> Result<Listing, Unreadable> {
        let Listing(mut entries) = self.disk.list(folder)?;
        let open_here = self.buffers.keys().filter(|path| path.parent() == Some(folder));
        for name in open_here.filter_map(|path| path.file_name()) {
            if let Err(position) = entries.binary_search_by(|entry| (*entry.name).cmp(name)) {
                entries.insert(
                    position,
                    DirEntry { name: name.to_owned(), kind: FileKind::File, is_link: false },
                );
            }
        }
        Ok(Listing(entries))
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.open(path).map_or_else(|| self.disk.kind(path), |_| Some(FileKind::File))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.disk.resolve(path)
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        self.disk.link_target(path)
    }

    fn find_above(&self, start: &Path, name: &str) -> Option<PathBuf> {
        let is_open = |folder: &&Path| self.open(&folder.join(name)).is_some();
        let open = start.ancestors().find(is_open).map(Path::to_owned);
        // Of two folders on one path, the deeper sorts last.
        open.max(self.disk.find_above(start, name))
    }

    fn search(&self, search: Search<'_>) -> Found {
        self.disk.search(search)
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        self.disk.modified(path)
    }
}
