//! The real file system. With a watcher, each folder is watched before it is first looked into,
//! so that no change can fall between reading and watching.

use std::fs::{self, File, FileType};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::watch::Watcher;
use crate::model::{DirEntry, FileKind, Files, ReadError, normalized};
use crate::text::Text;

/// tl walks these, but watching all their folders could use up the system's watches.
const BULKY_FOLDERS: [&str; 3] = ["node_modules", "target", "__pycache__"];

/// A signature may cover an image or a slide deck, which is larger than any file that we parse.
const MAX_DIGESTED_BYTES: u64 = 256 << 20;

#[derive(Clone, Default)]
pub(crate) struct Disk {
    watcher: Option<Arc<Watcher>>,
}

impl Disk {
    pub(crate) fn watched_by(watcher: Arc<Watcher>) -> Self {
        Self { watcher: Some(watcher) }
    }

    /// The one name under which a file is known: its folder resolved, and its own name kept, since
    /// an item that is a link goes by the link's name.
    pub(crate) fn identify(path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if !path.is_dir() => resolved(folder).join(name),
            _ => resolved(path),
        }
    }

    fn watch(&self, folder: Option<&Path>) {
        if let Some((watcher, folder)) = self.watcher.as_ref().zip(folder) {
            watcher.watch(folder);
        }
    }

    fn read_bytes(&self, path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
        self.watch(path.parent());
        let file = open(path).map_err(read_error)?;
        let metadata = file.metadata().map_err(read_error)?;
        if !metadata.is_file() {
            return Err(ReadError::Missing);
        } else if metadata.len() > limit {
            return Err(ReadError::TooLarge { bytes: metadata.len(), limit });
        }
        // Stopping at the known size spares a second call per file, only to find the end.
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take(metadata.len()).read_to_end(&mut bytes).map_err(read_error)?;
        Ok(bytes)
    }

    /// Whether a folder lies in one of the bulky ones, with no watched folder in between.
    fn is_bulky(&self, folder: &Path) -> bool {
        let Some(watcher) = &self.watcher else { return false };
        let mut unwatched = folder.ancestors().take_while(|above| !watcher.is_watching(above));
        unwatched.any(|above| BULKY_FOLDERS.iter().any(|name| above.ends_with(name)))
    }
}

impl Files for Disk {
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError> {
        Text::decode(&self.read_bytes(path, limit)?).map_err(ReadError::Misencoded)
    }

    fn digest(&self, path: &Path) -> Result<[u8; 32], ReadError> {
        Ok(Sha256::digest(self.read_bytes(path, MAX_DIGESTED_BYTES)?).into())
    }

    fn list(&self, folder: &Path) -> Result<Vec<DirEntry>, ReadError> {
        self.watch(Some(folder).filter(|folder| !self.is_bulky(folder)));
        let describe = |entry: fs::DirEntry| {
            let file_type = entry.file_type().ok()?;
            let is_link = file_type.is_symlink();
            let kind = if is_link {
                kind_at(&entry.path()).unwrap_or(FileKind::Other)
            } else {
                kind_of(file_type)
            };
            Some(DirEntry { name: entry.file_name(), kind, is_link })
        };
        let mut entries: Vec<_> =
            fs::read_dir(folder).map_err(read_error)?.flatten().filter_map(describe).collect();
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.watch(path.parent());
        kind_at(path)
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        resolved(path)
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        let written = fs::read_link(path).ok()?;
        let target = resolved(&path.with_file_name(written));
        self.watch(path.parent());
        self.watch(target.parent());
        Some(target)
    }

    fn find_above(&self, start: &Path, name: &str) -> Option<PathBuf> {
        start.ancestors().find(|folder| folder.join(name).exists()).map(Path::to_owned)
    }

    fn survey(&self, folder: &Path, is_deep: bool) -> Vec<(PathBuf, FileKind)> {
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let hidden_folders = Arc::new(Mutex::new(Vec::new()));
        let disk = self.clone();
        let skipped = hidden_folders.clone();
        let is_entered = move |entry: &ignore::DirEntry| {
            if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
                return true;
            }
            if is_hidden(entry.file_name()) {
                let mut skipped = skipped.lock().unwrap_or_else(PoisonError::into_inner);
                skipped.push((entry.path().to_owned(), FileKind::Folder));
                return false;
            }
            if is_deep {
                disk.watch(Some(entry.path()));
            }
            true
        };
        self.watch(Some(folder));
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.hidden(false)
            .ignore(false)
            .max_depth((!is_deep).then_some(1))
            .filter_entry(is_entered);
        let describe = |entry: ignore::DirEntry| {
            // A link to a folder is not followed, and so does not count as one.
            let kind = match entry.file_type()? {
                kind if kind.is_symlink() && entry.path().is_file() => FileKind::File,
                kind => kind_of(kind),
            };
            Some((entry.into_path(), kind))
        };
        let mut entries: Vec<_> =
            walk.build().flatten().filter(|entry| entry.depth() > 0).filter_map(describe).collect();
        entries.append(&mut hidden_folders.lock().unwrap_or_else(PoisonError::into_inner));
        entries
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        fs::metadata(path).ok()?.modified().ok()
    }
}

/// Does not wait, should the path turn out to be a pipe.
fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        rustix::fs::OFlags::NONBLOCK.bits() as i32,
    );
    options.read(true).open(path)
}

fn read_error(error: io::Error) -> ReadError {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => ReadError::Missing,
        _ => ReadError::Failed(error.to_string()),
    }
}

fn kind_of(file_type: FileType) -> FileKind {
    match (file_type.is_file(), file_type.is_dir()) {
        (true, _) => FileKind::File,
        (_, true) => FileKind::Folder,
        _ => FileKind::Other,
    }
}

fn kind_at(path: &Path) -> Option<FileKind> {
    let broken_link = || fs::symlink_metadata(path).map(|_| FileKind::Other);
    fs::metadata(path).map(|metadata| kind_of(metadata.file_type())).or_else(|_| broken_link()).ok()
}

/// The path with links and `..` resolved, as far as it exists.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let existing =
        |above: &Path| Some(dunce::canonicalize(above).ok()?.join(path.strip_prefix(above).ok()?));
    normalized(&path.ancestors().find_map(existing).unwrap_or_else(|| path.to_owned()))
}
