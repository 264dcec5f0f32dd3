//! The real file system. With a watcher, each folder is watched before it is first looked into,
//! so that no change can fall between reading and watching.

mod search;

use std::fs::{self, File, FileType};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::watch::Watcher;
use crate::model::{
    DirEntry, FileKind, Files, Found, Listing, ReadError, Search, Unreadable, normalized,
};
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

    /// The one name under which a file is known, in the letter case that the disk has. A link to a
    /// file keeps its own name, since an item that is a link goes by that.
    pub(crate) fn identify(path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if path.is_symlink() && !path.is_dir() => {
                resolved(folder).join(name)
            }
            _ => resolved(path),
        }
    }

    /// Words an error, and has the watcher report a change of permissions there.
    fn failure(&self, path: &Path, error: &io::Error) -> String {
        self.watcher.iter().for_each(|watcher| watcher.watch_permissions(path));
        error.to_string()
    }

    fn watch(&self, folder: Option<&Path>) {
        if let Some((watcher, folder)) = self.watcher.as_ref().zip(folder) {
            watcher.watch(folder);
        }
    }

    fn read_bytes(&self, path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
        self.watch(path.parent());
        let read_error = |error: io::Error| match broken_link(path, &error) {
            Some(link) if link.path == path => ReadError::Failed(link.why),
            Some(_) => ReadError::Failed("a folder above it is a broken link".to_owned()),
            None if is_absence(&error) => ReadError::Missing,
            None => ReadError::Failed(self.failure(path, &error)),
        };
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

    fn list(&self, folder: &Path) -> Result<Listing, Unreadable> {
        self.watch(Some(folder).filter(|folder| !self.is_bulky(folder)));
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let file_type = entry.file_type()?;
            let is_link = file_type.is_symlink();
            let kind = if is_link {
                kind_at(&entry.path()).unwrap_or(FileKind::Other)
            } else {
                kind_of(file_type)
            };
            Ok(DirEntry { name: entry.file_name(), kind, is_link })
        };
        let listed = fs::read_dir(folder).and_then(|entries| entries.map(describe).collect());
        let mut entries: Vec<DirEntry> = match listed {
            Ok(entries) => entries,
            Err(error) => match broken_link(folder, &error) {
                Some(link) => return Err(link),
                None if is_absence(&error) => Vec::new(),
                None => {
                    let why = self.failure(folder, &error);
                    return Err(Unreadable { path: folder.to_owned(), why });
                }
            },
        };
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(Listing(entries))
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
        let holds = |folder: &&Path| {
            kind_at(&folder.join(name)).is_some_and(|kind| kind != FileKind::Unknown)
        };
        start.ancestors().find(holds).map(Path::to_owned)
    }

    fn search(&self, search: Search<'_>) -> Found {
        search::run(self, search)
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

fn is_absence(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound
            | ErrorKind::NotADirectory
            | ErrorKind::InvalidFilename
            | ErrorKind::InvalidInput
    )
}

/// The link at or above a path that leads nowhere or in a circle, if that is what caused `error`.
fn broken_link(path: &Path, error: &io::Error) -> Option<Unreadable> {
    if error.kind() == ErrorKind::PermissionDenied {
        return None;
    }
    let link = path.ancestors().find(|above| above.symlink_metadata().is_ok())?;
    // Emacs locks a file with a link that is meant to lead nowhere.
    let is_lock = link.file_name()?.as_encoded_bytes().starts_with(b".#");
    let target = fs::read_link(link).ok().filter(|_| !is_lock && !link.exists())?;
    Some(Unreadable {
        path: link.to_owned(),
        why: format!("it is a broken link, to `{}`", target.display()),
    })
}

fn kind_of(file_type: FileType) -> FileKind {
    match (file_type.is_file(), file_type.is_dir()) {
        (true, _) => FileKind::File,
        (_, true) => FileKind::Folder,
        _ => FileKind::Other,
    }
}

fn kind_at(path: &Path) -> Option<FileKind> {
    match fs::metadata(path) {
        Ok(metadata) => Some(kind_of(metadata.file_type())),
        Err(error) if broken_link(path, &error).is_some() => Some(FileKind::BrokenLink),
        Err(error) if is_absence(&error) => path.is_symlink().then_some(FileKind::Other),
        Err(_) => Some(FileKind::Unknown),
    }
}

/// The path with links and `..` resolved, as far as it exists.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let existing =
        |above: &Path| Some(dunce::canonicalize(above).ok()?.join(path.strip_prefix(above).ok()?));
    normalized(&path.ancestors().find_map(existing).unwrap_or_else(|| path.to_owned()))
}
