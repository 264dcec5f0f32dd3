//! Records each read that fails, so that a result can say what it lacks.
//!
//! A domain looks at many files that need not exist, and goes on without them. It cannot be trusted
//! to tell "absent" from "could not look" at every such place, so that is done here, once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use super::{DirEntry, FileKind, Files, Found, Listing, ReadError, Search, Unreadable};
use crate::text::Text;

pub(crate) struct Audit<'a> {
    files: &'a dyn Files,
    failures: Mutex<BTreeMap<PathBuf, String>>,
}

impl<'a> Audit<'a> {
    pub(crate) fn new(files: &'a dyn Files) -> Self {
        Self { files, failures: Mutex::default() }
    }

    /// As many of a folder's entries as can be had. A failure is among `Self::failures`.
    pub(crate) fn entries(&self, folder: &Path) -> Vec<DirEntry> {
        self.list(folder).map_or(Vec::new(), |listing| listing.0)
    }

    /// Whether there is a file. Anything else in its place, or in its folder's, is a failure.
    pub(crate) fn has_file(&self, path: &Path) -> bool {
        match path.ancestors().find_map(|above| Some((above, self.kind(above)?))) {
            Some((found, FileKind::File)) if found == path => return true,
            Some((found, FileKind::Folder | FileKind::Other)) if found == path => {
                self.record(path, "it is not a file");
            }
            Some((found, FileKind::File | FileKind::Other)) => {
                self.record(found, "it is not a folder");
            }
            _ => {}
        }
        false
    }

    /// What could not be read so far, sorted. A folder stands for all that is in it.
    pub(crate) fn failures(&self) -> Vec<Unreadable> {
        let mut outermost: Vec<Unreadable> = Vec::new();
        for (path, why) in self.failures.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            if outermost.last().is_none_or(|last| !path.starts_with(&last.path)) {
                outermost.push(Unreadable { path: path.clone(), why: why.clone() });
            }
        }
        outermost
    }

    fn record(&self, path: &Path, why: &str) {
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        failures.insert(path.to_owned(), why.to_owned());
    }

    fn checked<T>(&self, path: &Path, read: Result<T, ReadError>) -> Result<T, ReadError> {
        if let Err(ReadError::Failed(why)) = &read {
            self.record(path, why);
        }
        read
    }
}

impl Files for Audit<'_> {
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError> {
        self.checked(path, self.files.read_up_to(path, limit))
    }

    fn digest(&self, path: &Path) -> Result<[u8; 32], ReadError> {
        self.checked(path, self.files.digest(path))
    }

    fn list(&self, folder: &Path) -> Result<Listing, Unreadable> {
        self.files.list(folder).inspect_err(|failure| {
            self.record(&failure.path, &failure.why);
            // Asking about a link's target gets it watched, so that its return is noticed.
            if let Some(target) = self.files.link_target(&failure.path) {
                self.files.kind(&target);
            }
        })
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let kind = self.files.kind(path);
        if kind == Some(FileKind::Unknown) {
            // The folder above is the usual cause, and listing it gives the reason in words.
            let is_explained = path.parent().is_some_and(|folder| self.list(folder).is_err());
            if !is_explained {
                self.record(path, "the disk would not say what it is");
            }
        } else if kind == Some(FileKind::BrokenLink) {
            // Listing names the link and its target.
            _ = self.list(path);
        }
        kind
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.files.resolve(path)
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        self.files.link_target(link)
    }

    fn find_above(&self, start: &Path, name: &str) -> Option<PathBuf> {
        self.files.find_above(start, name)
    }

    fn search(&self, search: Search<'_>) -> Found {
        let found = self.files.search(search);
        found.unreadable.iter().for_each(|failure| self.record(&failure.path, &failure.why));
        found
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        self.files.modified(path)
    }
}
