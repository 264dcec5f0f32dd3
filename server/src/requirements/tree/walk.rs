//! Which folders and files tl reads.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::model::{Audit, DirEntry, FileKind, Files};
use crate::requirements::config::CONFIG_FILE;
use crate::requirements::register::{MANIFEST, OLD_MANIFEST};

pub(super) type ListedFolder = (PathBuf, Vec<DirEntry>);

/// Lists each folder that tl walks: not dot-folders, links or nested projects, but ignored ones too.
///
/// It starts at `top`, which is the project's `root` or a folder below it.
pub(super) fn walk(
    files: &Audit<'_>,
    root: &Path,
    top: &Path,
) -> (Vec<ListedFolder>, BTreeSet<PathBuf>) {
    let (mut listings, mut folders) = (Vec::new(), BTreeSet::new());
    let mut level = vec![top.to_owned()];
    while !level.is_empty() {
        folders.extend(level.iter().cloned());
        let list = |folder: PathBuf| {
            let entries = files.entries(&folder);
            let is_nested = folder != root && has_file(&entries, CONFIG_FILE);
            (!is_nested).then_some((folder, entries))
        };
        let listed: Vec<ListedFolder> =
            std::mem::take(&mut level).into_par_iter().filter_map(list).collect();
        for (folder, entries) in &listed {
            let is_walked = |entry: &&DirEntry| {
                entry.kind == FileKind::Folder && !entry.is_link && !is_hidden(&entry.name)
            };
            level.extend(entries.iter().filter(is_walked).map(|entry| folder.join(&entry.name)));
        }
        listings.extend(listed);
    }
    (listings, folders)
}

/// Looks at what tl passes over although it may be a register. Gives the links to registers that
/// are loaded under no other name. What cannot be read is among the failures of `files`.
pub(super) fn passed_over(
    files: &Audit<'_>,
    disk: &dyn Files,
    listings: &[ListedFolder],
    walked: &BTreeSet<PathBuf>,
) -> Vec<PathBuf> {
    let mut linked = Vec::new();
    for (folder, entries) in listings {
        for DirEntry { name, kind, is_link } in entries {
            match kind {
                FileKind::Folder if name == MANIFEST => _ = files.has_file(&folder.join(name)),
                FileKind::Folder if *is_link && !is_hidden(name) => {
                    let link = folder.join(name);
                    let target = files.resolve(&link);
                    if !walked.contains(&target) && disk.is_file(&target.join(MANIFEST)) {
                        linked.push(link);
                    }
                }
                FileKind::BrokenLink if may_be_folder(name) => _ = files.list(&folder.join(name)),
                _ => {}
            }
        }
    }
    linked
}

/// A broken link does not say what it led to, so its name must.
pub(super) fn may_be_folder(name: &OsStr) -> bool {
    !is_hidden(name) && Path::new(name).extension().is_none()
}

pub(super) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Emacs's lock files crash tl, for no fault of the user.
pub(super) fn is_item_name(name: &OsStr) -> bool {
    let bytes = name.as_encoded_bytes();
    bytes.ends_with(b".yml")
        && !bytes.starts_with(b".#")
        && name != MANIFEST
        && name != OLD_MANIFEST
}

/// Whether a file of this name says what a folder is.
pub(super) fn is_manifest_or_config(name: &OsStr) -> bool {
    [CONFIG_FILE, MANIFEST, OLD_MANIFEST].iter().any(|special| name == *special)
}

/// A broken link counts, so that reading it says what is wrong.
pub(super) fn has_file(entries: &[DirEntry], name: &str) -> bool {
    entries.iter().any(|entry| entry.name == name && entry.kind != FileKind::Folder)
}
