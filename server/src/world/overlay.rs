//! The disk with open buffers laid over it. Unsaved text beats the disk.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::remembered::{Answers, Remembered};
use crate::model::{DirEntry, FileKind, Files, ReadError};
use crate::text::{Text, with_lf};

pub(super) struct Overlay {
    disk: Arc<dyn Files + Send>,
    buffers: FxHashMap<PathBuf, Open>,
    /// Nothing once any file may have changed other than by typing.
    answers: OnceLock<Answers>,
}

struct Open {
    text: Arc<str>,
    /// An editor hides a file's byte order mark and encoding, but saves with them.
    saved: Result<Text, ReadError>,
}

impl Overlay {
    pub(super) fn new(disk: Arc<dyn Files + Send>) -> Self {
        Self { disk, buffers: FxHashMap::default(), answers: OnceLock::new() }
    }

    pub(super) fn disk(&self) -> &dyn Files {
        &*self.disk
    }

    /// The same files, for a computation that asks about them again at each keystroke.
    pub(super) fn remembered(&self) -> impl Files {
        Remembered { overlay: self, answers: self.answers.get_or_init(Answers::default) }
    }

    pub(super) fn forget_answers(&mut self) {
        self.answers.take();
    }

    pub(super) fn set(&mut self, path: &Path, text: Option<Arc<str>>) {
        if text.is_some() != self.is_open(path) {
            self.forget_answers();
        }
        match (text, self.buffers.get_mut(path)) {
            (Some(text), Some(open)) => open.text = text,
            (Some(text), None) => drop(
                self.buffers.insert(path.to_owned(), Open { text, saved: self.disk.read(path) }),
            ),
            (None, _) => drop(self.buffers.remove(path)),
        }
    }

    pub(super) fn refresh(&mut self, path: &Path) {
        self.forget_answers();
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

    pub(super) fn is_open(&self, path: &Path) -> bool {
        self.open(path).is_some()
    }

    fn open(&self, path: &Path) -> Option<&Open> {
        if self.buffers.is_empty() { None } else { self.buffers.get(path) }
    }
}

impl Files for Overlay {
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError> {
        let Some(Open { text, saved }) = self.open(path) else {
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

    fn list(&self, folder: &Path) -> Result<Vec<DirEntry>, ReadError> {
        let mut entries = self.disk.list(folder)?;
        for name in self
            .buffers
            .keys()
            .filter(|path| path.parent() == Some(folder))
            .filter_map(|path| path.file_name())
        {
            if let Err(position) = entries.binary_search_by(|entry| (*entry.name).cmp(name)) {
                entries.insert(
                    position,
                    DirEntry { name: name.to_owned(), kind: FileKind::File, is_link: false },
                );
            }
        }
        Ok(entries)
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

    fn survey(&self, folder: &Path, is_deep: bool) -> Vec<(PathBuf, FileKind)> {
        self.disk.survey(folder, is_deep)
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        self.disk.modified(path)
    }
}
