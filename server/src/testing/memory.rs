//! A file system in memory. Clones share their files, so a test can change what a world sees.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

use sha2::{Digest, Sha256};

use crate::model::{DirEntry, FileKind, Files, ReadError, normalized};
use crate::text::Text;

#[derive(Clone, Default)]
pub(crate) struct Memory(Arc<RwLock<BTreeMap<PathBuf, Vec<u8>>>>);

impl Memory {
    pub(crate) fn write(&self, path: &Path, bytes: impl Into<Vec<u8>>) {
        self.0.write().unwrap().insert(path.to_owned(), bytes.into());
    }

    /// Removes a file, or a folder with all that is in it.
    pub(crate) fn remove(&self, path: &Path) {
        self.0.write().unwrap().retain(|file, _| !file.starts_with(path));
    }

    /// The files at or below a path.
    pub(crate) fn below(&self, path: &Path) -> Vec<PathBuf> {
        let files = self.0.read().unwrap();
        let after = files.range(path.to_owned()..).map(|(file, _)| file);
        after.take_while(|file| file.starts_with(path)).cloned().collect()
    }
}

impl Files for Memory {
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError> {
        match self.0.read().unwrap().get(&normalized(path)) {
            Some(bytes) if bytes.len() as u64 > limit => {
                Err(ReadError::TooLarge { bytes: bytes.len() as u64, limit })
            }
            Some(bytes) => Text::decode(bytes).map_err(ReadError::Misencoded),
            None => Err(ReadError::Missing),
        }
    }

    fn digest(&self, path: &Path) -> Result<[u8; 32], ReadError> {
        let files = self.0.read().unwrap();
        Ok(Sha256::digest(files.get(&normalized(path)).ok_or(ReadError::Missing)?).into())
    }

    fn list(&self, folder: &Path) -> Result<Vec<DirEntry>, ReadError> {
        let folder = normalized(folder);
        let entry = |file: &PathBuf| {
            let mut parts = file.strip_prefix(&folder).ok()?.iter();
            let name = parts.next()?.to_owned();
            let kind = if parts.next().is_some() { FileKind::Folder } else { FileKind::File };
            Some(DirEntry { name, kind, is_link: false })
        };
        let mut entries: Vec<_> = self.below(&folder).iter().filter_map(entry).collect();
        entries.dedup();
        if entries.is_empty() { Err(ReadError::Missing) } else { Ok(entries) }
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let path = normalized(path);
        let files = self.0.read().unwrap();
        let (first, _) =
            files.range(path.clone()..).next().filter(|(file, _)| file.starts_with(&path))?;
        Some(if *first == path { FileKind::File } else { FileKind::Folder })
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        normalized(path)
    }

    fn find_above(&self, start: &Path, name: &str) -> Option<PathBuf> {
        start.ancestors().find(|folder| self.kind(&folder.join(name)).is_some()).map(Path::to_owned)
    }

    fn survey(&self, folder: &Path, is_deep: bool) -> Vec<(PathBuf, FileKind)> {
        let mut found = Vec::new();
        for entry in self.list(folder).unwrap_or_default() {
            let path = folder.join(&entry.name);
            found.push((path.clone(), entry.kind));
            if is_deep && !entry.name.as_encoded_bytes().starts_with(b".") {
                found.extend(self.survey(&path, true));
            }
        }
        found
    }

    fn modified(&self, path: &Path) -> Option<std::time::SystemTime> {
        self.is_file(path).then_some(std::time::UNIX_EPOCH)
    }
}
