//! Both reaches, on the real file system. Linux can stand in for a system that watches trees.

use std::fs;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::*;

struct Watched {
    root: PathBuf,
    watcher: Watcher,
    changed: Receiver<PathBuf>,
    /// Dropped last: under Wine, removing a folder waits for as long as it is watched.
    _scratch: tempfile::TempDir,
}

impl Watched {
    fn new(reach: Reach, folders: &[&str]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap();
        folders.iter().for_each(|folder| fs::create_dir_all(root.join(folder)).unwrap());
        let (sender, changed) = channel();
        let watcher = Watcher::with_reach(reach, move |event| {
            if let DiskEvent::Changed(paths) = event {
                paths.into_iter().for_each(|path| _ = sender.send(path));
            }
        });
        Self { root, watcher, changed, _scratch: scratch }
    }

    fn watch(&self, folder: &str) {
        self.watcher.watch(&self.root.join(folder));
        // Wine adds a folder to a tree's watch only once it is opened, as a search would open it.
        let mut above = self.root.clone();
        for name in folder.split('/') {
            above.push(name);
            fs::read_dir(&above).unwrap();
        }
    }

    /// Waits for the news of a path, and gives the paths that were reported before it.
    fn until(&self, name: &str) -> Vec<PathBuf> {
        let next = || self.changed.recv_timeout(Duration::from_secs(60)).expect(name);
        std::iter::repeat_with(next).take_while(|path| *path != self.root.join(name)).collect()
    }

    fn trees(&self) -> Vec<PathBuf> {
        let mut trees: Vec<_> = self.watcher.shared.trees.iter().map(|root| root.clone()).collect();
        trees.sort();
        trees
    }
}

#[test]
fn only_the_folders_that_were_asked_for_are_reported() {
    for reach in [Reach::Folder, Reach::Tree] {
        let disk = Watched::new(reach, &[".git", "specs", "target"]);
        disk.watch("specs");
        fs::write(disk.root.join("target/noise"), "").unwrap();
        fs::write(disk.root.join("specs/item.yml"), "").unwrap();
        let before = disk.until("specs/item.yml");
        assert!(!before.iter().any(|path| path.ends_with("noise")), "{before:?}");
    }
}

#[test]
fn a_repository_or_an_expected_root_takes_one_watch_however_many_folders_it_has() {
    let registers: Vec<_> = (0..30).map(|number| format!("repository/specs/{number}")).collect();
    let mut folders = vec!["repository/.git", "cache/entry/.git", "elsewhere"];
    folders.extend(registers.iter().map(String::as_str));
    let disk = Watched::new(Reach::Tree, &folders);
    disk.watcher.expect_tree(&disk.root.join("cache"));
    folders.iter().for_each(|folder| disk.watch(folder));
    assert_eq!(disk.trees(), ["cache", "repository"].map(|name| disk.root.join(name)));
    for name in ["repository/specs/29/item.yml", "elsewhere/file"] {
        fs::write(disk.root.join(name), "").unwrap();
        disk.until(name);
    }
}

#[test]
fn a_tree_tells_when_a_folder_above_a_watched_one_is_renamed() {
    let disk = Watched::new(Reach::Tree, &[".git", "docs/specs/sr"]);
    disk.watch("docs/specs/sr");
    fs::rename(disk.root.join("docs"), disk.root.join("moved")).unwrap();
    disk.until("docs");
    assert!(!disk.watcher.is_watching(&disk.root.join("docs").join("specs").join("sr")));
}
