//! Writes users' files whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Replaces or creates a file, with its folders. A link stays a link, and permissions stay.
pub(crate) fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let path = super::disk::resolved(path);
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default; a new file of the user's should follow the umask.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".flowline-").tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    if let Ok(before) = fs::metadata(&path) {
        file.as_file().set_permissions(before.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
