//! Replaces users' files whole or not at all. Only `app::edit` calls this.
//!
//! A new text is first staged in a temporary file beside its target, and then renamed over it.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::exit::ExitGuard;

const STAGED_PREFIX: &str = ".flowline-";
const STAGED_SUFFIX: &str = ".staged";

/// New texts that are on the disk but not yet in place. Dropping it removes them.
pub(crate) struct Staging {
    files: Vec<StagedFile>,
    /// Each folder that is written to, with its lock where folders can be locked.
    folders: BTreeMap<PathBuf, Option<File>>,
    _guard: ExitGuard,
}

struct StagedFile {
    temporary: TempPath,
    target: PathBuf,
}

/// A file that could not be put in place.
pub(crate) struct CommitError {
    pub(crate) path: PathBuf,
    pub(crate) error: io::Error,
}

impl Staging {
    pub(crate) fn new() -> Self {
        Self { files: Vec::new(), folders: BTreeMap::new(), _guard: ExitGuard::new() }
    }

    /// Stages a text with the owner and permissions of its target, whose links must be resolved.
    pub(crate) fn add(&mut self, target: &Path, text: &str) -> io::Result<()> {
        let replaced = replaceable(target)?;
        let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
        if !self.folders.contains_key(folder) {
            fs::create_dir_all(folder)?;
            self.folders.insert(folder.to_owned(), sweep_and_lock(folder));
        }
        let mut builder = tempfile::Builder::new();
        // A temporary file is private by default; a new file of the user's should follow the umask.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let staged = builder.prefix(STAGED_PREFIX).suffix(STAGED_SUFFIX).tempfile_in(folder)?;
        let mut file = staged.as_file();
        file.write_all(text.as_bytes())?;
        if let Some(replaced) = replaced {
            // The owner comes first, since changing it clears some of the permissions.
            #[cfg(unix)]
            keep_owner(file, &replaced);
            file.set_permissions(replaced.permissions())?;
        }
        file.sync_all()?;
        self.files.push(StagedFile { temporary: staged.into_temp_path(), target: target.into() });
        Ok(())
    }

    /// Puts the staged files in place, in the order in which they were added.
    pub(crate) fn commit(mut self) -> Result<(), CommitError> {
        for StagedFile { temporary, target } in self.files.drain(..) {
            if let Err(failure) = temporary.persist(&target) {
                return Err(CommitError { path: target, error: failure.error });
            }
        }
        Ok(())
    }
}

/// The file that is to be replaced, if there is one. Fails if replacing it would do harm.
fn replaceable(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        // Renaming would succeed, but against its owner's wish.
        Ok(file) if file.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"))
        }
        // Writing in place would keep them, but could leave half a text.
        #[cfg(unix)]
        Ok(file) if file.is_file() && file.nlink() > 1 => {
            Err(io::Error::other("it has hard links, and its other names would keep the old text"))
        }
        file => Ok(file.ok()),
    }
}

/// Only root may give a file away. Anyone else can still keep a group that they are in.
#[cfg(unix)]
fn keep_owner(staged: &File, replaced: &Metadata) {
    let (owner, group) = (Some(replaced.uid()), Some(replaced.gid()));
    _ = fchown(staged, owner, group).or_else(|_| fchown(staged, None, group));
}

/// Removes what a killed process staged in a folder, and takes a shared lock on it.
///
/// Every living writer holds that lock, so the staged files in an unlocked folder have no owner.
fn sweep_and_lock(folder: &Path) -> Option<File> {
    let lock = File::open(folder).ok()?;
    if lock.try_lock().is_ok() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(is_staged) {
                _ = fs::remove_file(entry.path());
            }
        }
    }
    lock.try_lock_shared().ok()?;
    Some(lock)
}

fn is_staged(name: &str) -> bool {
    name.starts_with(STAGED_PREFIX) && name.ends_with(STAGED_SUFFIX)
}
