//! Unpacks an example workspace that needs no network, Python or beadloom.

use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};

use super::edit::ChangeSet;
use super::error::{Error, Result};

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/server/demo");

pub(crate) fn unpack(folder: &Path) -> Result<()> {
    let mut changes = ChangeSet::default();
    add_files(&DEMO, folder, &mut changes)?;
    Ok(changes.write()?)
}

fn add_files(embedded: &Dir<'_>, folder: &Path, changes: &mut ChangeSet) -> Result<()> {
    for entry in embedded.entries() {
        let path = folder.join(entry.path());
        match entry {
            DirEntry::Dir(below) => add_files(below, folder, changes)?,
            DirEntry::File(_) if path.symlink_metadata().is_ok() => {
                let message = "exists, and the demo never overwrites a file";
                return Err(Error::Usage(format!("{} {message}", path.display())));
            }
            DirEntry::File(file) => {
                changes.replace(&path, None, &String::from_utf8_lossy(file.contents()))?;
            }
        }
    }
    Ok(())
}
