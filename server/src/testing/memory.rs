//! A file system in memory. Clones share their files, so a test can change what a world sees.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

use sha2::{Digest, Sha256};

use crate::model::{
    DirEntry, FileKind, Files, Found, Listing, ReadError, Search, Unreadable, normalized,
};
use crate::text::Text;

#[derive(Clone, Default)]
pub(crate) struct Memory {
    files: Arc<RwLock<BTreeMap<PathBuf, Vec<u8>>>>,
    /// A file or folder that cannot be read, as if its permissions were taken away.
    denied: Option<PathBuf>,
}

impl Memory {
    pub(crate) fn write(&self, path: &Path, bytes: impl Into<Vec<u8>>) {
        self.files.write().unwrap().insert(path.to_owned(), bytes.into());
    }

    /// Removes a file, or a folder with all that is in it.
    pub(crate) fn remove(&self, path: &Path) {
        self.files.write().unwrap().retain(|file, _| !file.starts_with(path));
    }

    /// The same files, of which one cannot be read.
    pub(crate) fn denying(&self, path: &Path) -> Self {
        Self { files: self.files.clone(), denied: Some(path.to_owned()) }
    }

    fn check_access(&self, path: &Path) -> Result<(), String> {
        let is_denied =
            self.denied.as_ref().is_some_and(|denied| normalized(path).starts_with(denied));
        if is_denied { Err("access denied".to_owned()) } else { Ok(()) }
    }

    /// The files at or below a path.
    pub(crate) fn below(&self, path: &Path) -> Vec<PathBuf> {
        let files = self.files.read().unwrap();
        let after = files.range(path.to_owned()..).map(|(file, _)| file);
        after.take_while(|file| file.starts_with(path)).cloned().collect()
    }
}

impl Files for Memory {
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError> {
        self.check_access(path).map_err(ReadError::Failed)?;
        match self.files.read().unwrap().get(&normalized(path)) {
            Some(bytes) if bytes.len() as u64 > limit => {
                Err(ReadError::TooLarge { bytes: bytes.len() as u64, limit })
            }
            Some(bytes) => Text::decode(bytes).map_err(ReadError::Misencoded),
            None => Err(ReadError::Missing),
        }
    }

    fn digest(&self, path: &Path) -> Result<[u8; 32], ReadError> {
        self.check_access(path).map_err(ReadError::Failed)?;
        let files = self.files.read().unwrap();
        Ok(Sha256::digest(files.get(&normalized(path)).ok_or(ReadError::Missing)?).into())
    }

    fn list(&self, folder: &Path) -> Result<Listing, Unreadable> {
        self.check_access(folder).map_err(|why| Unreadable { path: folder.to_owned(), why })?;
        let folder = normalized(folder);
        let entry = |file: &PathBuf| {
            let mut parts = file.strip_prefix(&folder).ok()?.iter();
            let name = parts.next()?.to_owned();
            let kind = if parts.next().is_some() { FileKind::Folder } else { FileKind::File };
            Some(DirEntry { name, kind, is_link: false })
        };
        let mut entries: Vec<_> = self.below(&folder).iter().filter_map(entry).collect();
        entries.dedup();
        Ok(Listing(entries))
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let path = normalized(path);
        if path.parent().is_some_and(|folder| self.check_access(folder).is_err()) {
            return Some(FileKind::Unknown);
        }
        let files = self.files.read().unwrap();
        let (first, _) =
            files.range(path.clone()..).next().filter(|(file, _)| file.starts_with(&path))?;
        Some(if *first == path { FileKind::File } else { FileKind::Folder })
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        normalized(path)
    }

    fn find_above(&self, start: &Path, name: &str) -> Option<PathBuf> {
        let holds = |folder: &&Path| {
            self.kind(&folder.join(name)).is_some_and(|kind| kind != FileKind::Unknown)
        };
        start.ancestors().find(holds).map(Path::to_owned)
    }

    fn search(&self, search: Search<'_>) -> Found {
        let (mut found, mut waiting) = (Found::default(), vec![search.folder.to_owned()]);
        while let Some(folder) = waiting.pop() {
            let listed = self.list(&folder).map_err(|failure| found.unreadable.push(failure));
            for entry in listed.into_iter().flat_map(|listing| listing.0) {
                let path = folder.join(entry.name);
                if search.skipped != Some(&path) {
                    let is_entered = search.is_deep && entry.kind == FileKind::Folder;
                    waiting.extend(is_entered.then(|| path.clone()));
                    found.entries.push((path, entry.kind));
                }
            }
        }
        found
    }

    fn modified(&self, path: &Path) -> Option<std::time::SystemTime> {
        self.is_file(path).then_some(std::time::UNIX_EPOCH)
    }
}
