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
    /// A pipe, a device, or an editor's lock.
    Other,
    /// A link that leads nowhere or in a circle, or any path below one. Reading it fails.
    BrokenLink,
    /// The disk would not say, as in a folder that may not be entered.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DirEntry {
    pub(crate) name: OsString,
    /// For a link, the kind of what it points at.
    pub(crate) kind: FileKind,
    pub(crate) is_link: bool,
}

/// A folder's entries, sorted by name.
///
/// It has no `Default`, so that a folder which cannot be read is never taken for an empty one.
#[derive(Clone, Debug)]
pub(crate) struct Listing(pub(crate) Vec<DirEntry>);

/// A file or folder that may exist, and that the disk would not show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Unreadable {
    pub(crate) path: PathBuf,
    pub(crate) why: String,
}

/// Asks for a user's files: in a repository, what git tracks or does not ignore.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub(crate) folder: &'a Path,
    /// Whether subfolders are searched too.
    pub(crate) is_deep: bool,
    /// The folder that the user chose, at or above `folder`. It counts even if git ignores it.
    pub(crate) top: &'a Path,
    /// A folder that is left out, such as the cache of sources.
    pub(crate) skipped: Option<&'a Path>,
    /// Without git, a tracked file that matches an ignore rule is missed.
    pub(crate) may_run_git: bool,
}

#[derive(Default)]
pub(crate) struct Found {
    /// A link to a folder is not followed, and so does not count as one.
    pub(crate) entries: Vec<(PathBuf, FileKind)>,
    pub(crate) unreadable: Vec<Unreadable>,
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

    /// A folder that does not exist has no entries. One behind a broken link cannot be read.
    fn list(&self, folder: &Path) -> Result<Listing, Unreadable>;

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

    fn search(&self, search: Search<'_>) -> Found;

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

impl<'a> Search<'a> {
    /// All that is below a folder, going by the ignore rules alone.
    pub(crate) fn below(folder: &'a Path) -> Self {
        Self { folder, is_deep: true, top: folder, skipped: None, may_run_git: false }
    }
}

impl Unreadable {
    /// Names the path relative to `base`.
    pub(crate) fn describe(&self, base: &Path) -> String {
        format!("`{}` cannot be read: {}", slashed(&self.path, base), self.why)
    }

    /// A folder has no text to mark, so the finding stands in a file of the project at `root`.
    pub(crate) fn finding(&self, root: &Path, span: Span) -> Finding {
        Finding::new(codes::UNREADABLE, span, self.describe(root)).about(slashed(&self.path, root))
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

pub(crate) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md" || extension == "markdown")
}
