//! The `Files` trait, which is the only way that domains read files.
//!
//! The disk, open buffers and test fixtures all implement it. The server watches every path that a
//! domain asks about, even a missing one, so the domain learns when the answer changes.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use super::{Finding, codes};
use crate::text::{Misencoded, Span, Text};

pub(crate) const MAX_FILE_BYTES: u64 = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    File,
    Folder,
    /// A broken link, a pipe or a device.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DirEntry {
    pub(crate) name: OsString,
    /// For a link, the kind of what it points at.
    pub(crate) kind: FileKind,
    pub(crate) is_link: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ReadError {
    Missing,
    TooLarge { bytes: u64, limit: u64 },
    Misencoded(Misencoded),
    Failed(String),
}

/// All paths are absolute.
pub(crate) trait Files: Sync {
    /// Refuses a file of more than `limit` bytes without reading it.
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError>;

    /// The SHA-256 of a file's bytes, which need not be text.
    fn digest(&self, path: &Path) -> Result<[u8; 32], ReadError>;

    /// A folder's entries, sorted by name.
    fn list(&self, folder: &Path) -> Result<Vec<DirEntry>, ReadError>;

    /// Follows links.
    fn kind(&self, path: &Path) -> Option<FileKind>;

    /// The path with links and `..` resolved, as far as it exists.
    fn resolve(&self, path: &Path) -> PathBuf;

    /// What a link points at, whether or not that exists. Both ends are then watched.
    fn link_target(&self, _link: &Path) -> Option<PathBuf> {
        None
    }

    /// The nearest folder at or above `start` that holds `name`. The folders are not watched.
    fn find_above(&self, start: &Path, name: &str) -> Option<PathBuf>;

    /// The files and folders in or below `folder` that git does not ignore. Dot-folders are listed
    /// but not entered.
    fn survey(&self, folder: &Path, is_deep: bool) -> Vec<(PathBuf, FileKind)>;

    /// When a file was last written.
    fn modified(&self, path: &Path) -> Option<std::time::SystemTime>;

    fn read(&self, path: &Path) -> Result<Text, ReadError> {
        self.read_up_to(path, MAX_FILE_BYTES)
    }

    /// Reads a file that may be a link, and makes the server watch the link's target too.
    fn read_through_link(&self, path: &Path) -> Result<Text, ReadError> {
        // Asking about a path is what gets it watched.
        self.kind(&self.resolve(path));
        self.read(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::File)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::Folder)
    }
}

impl ReadError {
    /// As much of the text as could be read. The finding's span points into it.
    pub(crate) fn salvage(&self) -> Text {
        match self {
            Self::Misencoded(error) => error.lossy.clone(),
            _ => Text::default(),
        }
    }

    pub(crate) fn finding(&self) -> Finding {
        let (rule, span) = match self {
            Self::Misencoded(error) => (codes::SYNTAX, error.span),
            Self::TooLarge { .. } => (codes::TOO_LARGE, Span::default()),
            Self::Missing | Self::Failed(_) => (codes::UNREADABLE, Span::default()),
        };
        Finding::new(rule, span, format!("this file {self}"))
    }
}

/// Completes a sentence that starts with the file's name.
impl std::fmt::Display for ReadError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Missing => write!(f, "does not exist, or is not a file"),
            Self::TooLarge { bytes, limit } => {
                write!(
                    f,
                    "has {bytes} bytes, past the limit of {} MB, and was not read",
                    limit >> 20
                )
            }
            Self::Misencoded(error) => {
                write!(f, "is not UTF-8 (byte 0x{:02X} is invalid); save it as UTF-8", error.byte)
            }
            Self::Failed(why) => write!(f, "cannot be read: {why}"),
        }
    }
}

/// The path with `.` and `..` removed, without consulting the disk.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}

/// How reports name a path: with `/`, and relative to `base` if it lies below it.
pub(crate) fn slashed(path: &Path, base: &Path) -> String {
    match path.strip_prefix(base).unwrap_or(path).to_string_lossy() {
        shown if shown.is_empty() => ".".to_owned(),
        shown => shown.replace(std::path::MAIN_SEPARATOR, "/"),
    }
}
