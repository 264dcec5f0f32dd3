//! Temporary folders for files that we show to the user, such as previews and prompts.

use std::io::{self, Write};
use std::path::PathBuf;

use tempfile::{NamedTempFile, TempDir};

use super::disk::resolved;
use super::exit::{self, ExitGuard};

/// It is removed when it is dropped, or when the process exits.
pub(crate) struct ScratchFolder(TempDir);

impl ScratchFolder {
    pub(crate) fn new(prefix: &str) -> io::Result<Self> {
        let _guard = ExitGuard::new();
        let folder = tempfile::Builder::new().prefix(prefix).tempdir()?;
        exit::remove_on_exit(folder.path());
        Ok(Self(folder))
    }

    /// Creates or replaces a read-only file in one step, and returns its path.
    pub(crate) fn write(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let _guard = ExitGuard::new();
        let mut file = NamedTempFile::new_in(&self.0)?;
        file.write_all(text.as_bytes())?;
        // On Windows a read-only file could not be replaced again.
        #[cfg(unix)]
        file.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o400))?;
        let path = resolved(self.0.path()).join(name);
        file.into_temp_path().persist(&path)?;
        Ok(path)
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        exit::forget_folder(self.0.path());
    }
}
