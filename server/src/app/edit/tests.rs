//! Each promise of a `ChangeSet`, on a real disk.

use std::fs;

use super::*;
use crate::text::Span;

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Adds an edit that replaces the first `old` in a file.
    fn edit(&self, changes: &mut ChangeSet, name: &str, old: &str, new: &str) {
        let read = Disk::default().read(&self.path(name)).unwrap();
        let span = Span::at(read.find(old).unwrap(), old.len());
        changes.edit(&self.path(name), &read, [TextEdit::replace(span, new)]).unwrap();
    }

    /// Every file, as `name=text`.
    fn contents(&self) -> Vec<String> {
        let entries = Disk::default().list(self.0.path()).unwrap().0.into_iter();
        let names = entries.map(|entry| entry.name.into_string().unwrap());
        names
            .map(|name| format!("{name}={}", fs::read_to_string(self.path(&name)).unwrap()))
            .collect()
    }
}

#[test]
fn an_edit_keeps_the_byte_order_mark_and_the_line_endings() {
    let folder = Folder::with(&[("a", "\u{feff}one\r\ntwo\r\n")]);
    let mut changes = ChangeSet::default();
    folder.edit(&mut changes, "a", "two", "2\n3");
    changes.write().unwrap();
    assert_eq!(folder.contents(), ["a=\u{feff}one\r\n2\r\n3\r\n"]);
}

#[test]
fn overlapping_edits_write_nothing() {
    let folder = Folder::with(&[("a", "first"), ("b", "second")]);
    let mut changes = ChangeSet::default();
    folder.edit(&mut changes, "a", "first", "1");
    folder.edit(&mut changes, "b", "seco", "2");
    folder.edit(&mut changes, "b", "cond", "3");
    assert!(matches!(changes.write().unwrap_err().reason, Reason::Overlap));
    assert_eq!(folder.contents(), ["a=first", "b=second"]);
}

#[test]
fn a_save_since_the_reading_stops_every_write() {
    let folder = Folder::with(&[("a", "first"), ("b", "second")]);
    let mut changes = ChangeSet::default();
    folder.edit(&mut changes, "a", "first", "1");
    folder.edit(&mut changes, "b", "second", "2");
    fs::write(folder.path("b"), "saved").unwrap();
    assert!(matches!(changes.write().unwrap_err().reason, Reason::Changed));
    assert_eq!(folder.contents(), ["a=first", "b=saved"]);
}

#[test]
fn a_new_file_does_not_replace_one_that_appeared() {
    let folder = Folder::with(&[("a", "theirs")]);
    let mut changes = ChangeSet::default();
    changes.replace(&folder.path("a"), None, "ours").unwrap();
    assert!(matches!(changes.write().unwrap_err().reason, Reason::Changed));
    assert_eq!(folder.contents(), ["a=theirs"]);
}

#[cfg(unix)]
#[test]
fn a_file_with_two_names_is_edited_once_and_keeps_its_link_and_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("a", "house")]);
    symlink("a", folder.path("b")).unwrap();
    fs::set_permissions(folder.path("a"), fs::Permissions::from_mode(0o750)).unwrap();
    let mut changes = ChangeSet::default();
    folder.edit(&mut changes, "a", "house", "company");
    folder.edit(&mut changes, "b", "house", "company");
    changes.write().unwrap();
    assert_eq!(folder.contents(), ["a=company", "b=company"]);
    assert!(folder.path("b").is_symlink());
    assert_eq!(fs::metadata(folder.path("a")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[cfg(unix)]
#[test]
fn what_a_killed_writer_staged_is_removed_but_not_what_a_living_one_did() {
    let folder = Folder::with(&[(".flowline-Ab12Cd.staged", "half"), (".flowline-notes", "mine")]);
    let mut living = Staging::new();
    living.add(&Disk::default().resolve(&folder.path("a")), "1").unwrap();
    let mut changes = ChangeSet::default();
    changes.replace(&folder.path("b"), None, "2").unwrap();
    changes.write().unwrap();
    assert!(living.commit().is_ok());
    assert_eq!(folder.contents(), [".flowline-notes=mine", "a=1", "b=2"]);
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_owner() {
    use std::os::unix::fs::{MetadataExt, chown};

    let folder = Folder::with(&[("a", "house")]);
    // Only root can give the file away. For anyone else it stays their own.
    _ = chown(folder.path("a"), Some(4321), Some(4322));
    let owner = || fs::metadata(folder.path("a")).map(|file| (file.uid(), file.gid())).unwrap();
    let (before, mut changes) = (owner(), ChangeSet::default());
    folder.edit(&mut changes, "a", "house", "company");
    changes.write().unwrap();
    assert_eq!((owner(), folder.contents()), (before, vec!["a=company".to_owned()]));
}

#[cfg(unix)]
#[test]
fn a_file_with_hard_links_stops_every_write() {
    let folder = Folder::with(&[("a", "first"), ("b", "second")]);
    fs::hard_link(folder.path("b"), folder.path("c")).unwrap();
    let mut changes = ChangeSet::default();
    folder.edit(&mut changes, "a", "first", "1");
    folder.edit(&mut changes, "b", "second", "2");
    assert!(changes.write().unwrap_err().reason.to_string().contains("hard links"));
    assert_eq!(folder.contents(), ["a=first", "b=second", "c=second"]);
}
