//! Writes users' files whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::exit::Delay;

/// Replaces or creates a file, with its folders. A link stays a link, and permissions stay.
pub(crate) fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    write_together([(path, text)]).map_err(|(_, error)| error)
}

/// Replaces no file until all the new texts are on the disk. An error comes with its file.
pub(crate) fn write_together<'a>(
    files: impl IntoIterator<Item = (&'a Path, &'a str)>,
) -> Result<(), (PathBuf, io::Error)> {
    let _delay = Delay::new();
    let mut staged = Vec::new();
    for (path, text) in files {
        let path = super::disk::resolved(path);
        let file = permissions_to_keep(&path).and_then(|kept| stage(&path, text, kept));
        let file = file.map_err(|error| (path.clone(), error))?;
        staged.push((file.into_temp_path(), path));
    }
    staged
        .into_iter()
        .try_for_each(|(file, path)| file.persist(&path).map_err(|failure| (path, failure.error)))
}

/// Replaces or creates a file of our own, which is only for reading.
pub(crate) fn write_read_only(path: &Path, text: &str) -> io::Result<()> {
    // On Windows a read-only file could not be replaced again.
    let permissions = cfg_select! {
        unix => Some(std::os::unix::fs::PermissionsExt::from_mode(0o400)),
        _ => None,
    };
    let _delay = Delay::new();
    stage(path, text, permissions)?.into_temp_path().persist(path).map_err(|failure| failure.error)
}

/// The permissions of the file that is to be replaced, if there is one.
fn permissions_to_keep(path: &Path) -> io::Result<Option<Permissions>> {
    match fs::metadata(path).map(|before| before.permissions()) {
        // Renaming would succeed, but against its owner's wish.
        Ok(kept) if kept.readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"))
        }
        kept => Ok(kept.ok()),
    }
}

/// Writes the text beside the file that it is for.
fn stage(path: &Path, text: &str, permissions: Option<Permissions>) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default; a new file of the user's should follow the umask.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let staged = builder.prefix(".flowline-").tempfile_in(folder)?;
    let mut file = staged.as_file();
    file.write_all(text.as_bytes())?;
    permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
    file.sync_all()?;
    Ok(staged)
}
