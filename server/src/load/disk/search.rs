//! Finds a user's files: what git tracks, and the untracked files that it does not ignore.
//!
//! The `ignore` crate matches the rules, but its walker is not used. That one knows nothing of
//! tracked files, and reads a `.gitignore` without any limit, even one that links to a device.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::Disk;
use crate::load::git::Git;
use crate::model::{DirEntry, FileKind, Files, Found, Search};

/// These hold nobody's own files, whatever git says.
const FOREIGN_FOLDERS: [&str; 5] = [".git", ".hg", ".jj", ".svn", "node_modules"];

/// A folder that has one of these is a virtual environment.
const ENVIRONMENT_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

pub(super) fn run(disk: &Disk, search: Search<'_>) -> Found {
    let mut walk = Walk { disk, search, found: Found::default() };
    let repository = search.top.ancestors().find(|above| above.join(".git").exists());
    let start = repository.unwrap_or(search.top);
    let mut down: Vec<_> =
        search.folder.ancestors().take_while(|above| above.starts_with(start)).collect();
    down.reverse();
    let mut rules = Rules::default();
    for folder in down {
        let is_chosen = search.top.starts_with(folder);
        rules.is_inside_ignored = !is_chosen && rules.ignores(folder, true);
        rules = rules_within(folder, rules, |name| folder.join(name).exists());
    }
    disk.watch(Some(search.folder));
    if let Some(entries) = walk.list(search.folder) {
        walk.visit(search.folder, entries, &rules);
    }
    walk.found
}

/// What decides about the entries of one folder.
#[derive(Clone, Default)]
struct Rules {
    /// The outermost first. The last one that speaks of a path decides.
    files: Vec<Rc<Gitignore>>,
    /// The folder is ignored, and was entered only for the tracked files in it.
    is_inside_ignored: bool,
    repository: Option<Rc<Repository>>,
}

struct Repository {
    root: PathBuf,
    /// Asked of git only once something turns out to be ignored.
    tracked: OnceCell<BTreeSet<PathBuf>>,
}

impl Rules {
    fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.files.iter().rev().map(|file| file.matched(path, is_folder));
        self.is_inside_ignored
            || verdicts.find(|one| !one.is_none()).is_some_and(|one| one.is_ignore())
    }
}

struct Walk<'a> {
    disk: &'a Disk,
    search: Search<'a>,
    found: Found,
}

impl Walk<'_> {
    fn visit(&mut self, folder: &Path, entries: Vec<DirEntry>, rules: &Rules) {
        for DirEntry { name, kind, is_link } in entries {
            let path = folder.join(&name);
            let kind = if is_link && kind == FileKind::Folder { FileKind::Other } else { kind };
            let is_ignored = rules.ignores(&path, kind == FileKind::Folder);
            if FOREIGN_FOLDERS.iter().any(|foreign| name == *foreign)
                || is_ignored && !self.is_tracked(&path, rules)
            {
                continue;
            }
            if kind != FileKind::Folder || self.enter(&path, rules, is_ignored) {
                self.found.entries.push((path, kind));
            }
        }
    }

    /// Says whether the folder is one of the user's.
    fn enter(&mut self, folder: &Path, outer: &Rules, is_ignored: bool) -> bool {
        let is_environment = ENVIRONMENT_MARKERS.iter().any(|name| folder.join(name).exists());
        let is_other_work_tree = outer.repository.is_some() && is_linked_work_tree(folder);
        if self.search.skipped == Some(folder) || is_environment || is_other_work_tree {
            return false;
        }
        if self.search.is_deep {
            self.disk.watch(Some(folder));
            if let Some(entries) = self.list(folder) {
                let outer = Rules { is_inside_ignored: is_ignored, ..outer.clone() };
                let has = |name: &str| entries.iter().any(|entry| entry.name == name);
                let rules = rules_within(folder, outer, has);
                self.visit(folder, entries, &rules);
            }
        }
        true
    }

    fn list(&mut self, folder: &Path) -> Option<Vec<DirEntry>> {
        let listed = self.disk.list(folder).map_err(|failure| self.found.unreadable.push(failure));
        listed.ok().map(|listing| listing.0)
    }

    /// Whether git tracks a file, or any file in a folder.
    fn is_tracked(&self, path: &Path, rules: &Rules) -> bool {
        let Some(repository) = rules.repository.as_ref().filter(|_| self.search.may_run_git) else {
            return false;
        };
        let tracked = repository.tracked.get_or_init(|| {
            let folder = self.search.folder.max(&repository.root);
            tracked_files(folder).unwrap_or_default()
        });
        tracked.range(path.to_owned()..).next().is_some_and(|file| file.starts_with(path))
    }
}

/// Adds a folder's own rules to those from outside it. A repository starts afresh.
fn rules_within(folder: &Path, mut rules: Rules, has: impl Fn(&str) -> bool) -> Rules {
    let mut files = Vec::new();
    if has(".git") {
        let repository = Repository { root: folder.to_owned(), tracked: OnceCell::new() };
        rules = Rules { repository: Some(Rc::new(repository)), ..Rules::default() };
        files.extend(gitconfig_excludes_path());
        files.push(folder.join(".git/info/exclude"));
    }
    files.extend(has(".gitignore").then(|| folder.join(".gitignore")));
    rules.files.extend(files.iter().filter_map(|file| read_rules(folder, file)).map(Rc::new));
    rules
}

/// A submodule has a `.git` file too, but that leads into `modules`.
fn is_linked_work_tree(folder: &Path) -> bool {
    let link = Disk::default().read(&folder.join(".git"));
    link.is_ok_and(|link| {
        Path::new(link.trim_end()).parent().is_some_and(|up| up.ends_with("worktrees"))
    })
}

/// A file that cannot be read ignores nothing, as in git, so that more is searched and not less.
fn read_rules(folder: &Path, file: &Path) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in Disk::default().read(file).unwrap_or_else(|error| error.salvage()).lines() {
        // git passes over a malformed rule too.
        _ = builder.add_line(None, line);
    }
    builder.build().ok().filter(|rules| !rules.is_empty())
}

/// Nothing if git cannot say, as in a damaged repository. The baseline's note then tells why.
fn tracked_files(folder: &Path) -> Option<BTreeSet<PathBuf>> {
    let listing =
        Git::new().within(folder).text(["-c", "core.fsmonitor=false", "ls-files", "-z"]).ok()?;
    Some(listing.split_terminator('\0').map(|name| folder.join(name)).collect())
}
