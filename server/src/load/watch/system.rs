//! Asks the system for as few watches as suit it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use dashmap::DashSet;
use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Result, Watcher as _};

use crate::requirements::CONFIG_FILE;

/// A folder with one of these in it is watched as a tree.
const PROJECT_MARKS: [&str; 3] = [".git", ".beadloom", CONFIG_FILE];

/// So is a folder with one of these names, since beadloom's templates are in it.
const PACKAGE_FOLDERS: [&str; 2] = ["site-packages", "dist-packages"];

/// How much one watch of the system covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// inotify needs a watch for each folder, so only those that are read get one.
    Folder,
    /// macOS allows few watches, and Windows cannot rename a folder with a watch below it. On both,
    /// a watch covers a whole tree at no further cost.
    Tree,
}

impl Reach {
    pub(super) const NATIVE: Self =
        if cfg!(any(target_os = "macos", windows)) { Self::Tree } else { Self::Folder };
}

pub(super) struct SystemWatches {
    watcher: RecommendedWatcher,
    reach: Reach,
    /// The roots of trees that have no mark, such as the source cache.
    pub(super) expected: BTreeSet<PathBuf>,
    /// The folders that have a watch of their own, although the reach is a tree.
    singles: BTreeSet<PathBuf>,
}

impl SystemWatches {
    pub(super) fn new(
        reach: Reach,
        listener: impl Fn(Result<Event>) + Send + 'static,
    ) -> Result<Self> {
        #[cfg(target_os = "macos")]
        raise_open_file_limit();
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let (expected, singles) = Default::default();
        Ok(Self { watcher: RecommendedWatcher::new(listener, config)?, reach, expected, singles })
    }

    /// Makes the system report on a folder's entries. `trees` are the roots that it watches whole.
    pub(super) fn cover(&mut self, folder: &Path, trees: &DashSet<PathBuf>) -> Result<()> {
        if self.reach == Reach::Folder {
            return self.watcher.watch(folder, RecursiveMode::NonRecursive);
        } else if folder.ancestors().any(|above| trees.contains(above)) {
            return Ok(());
        }
        let Some(root) = self.root_of_tree(folder) else {
            self.singles.insert(folder.to_owned());
            return self.watcher.watch(folder, RecursiveMode::NonRecursive);
        };
        let inner_trees = trees.iter().map(|tree| tree.clone());
        let inner = inner_trees.chain(self.singles.iter().cloned());
        for covered in inner.filter(|inner| inner.starts_with(root)).collect::<Vec<_>>() {
            _ = self.watcher.unwatch(&covered);
            self.singles.remove(&covered);
            trees.remove(&covered);
        }
        self.watcher.watch(root, RecursiveMode::Recursive)?;
        trees.insert(root.to_owned());
        Ok(())
    }

    /// The outermost root at or above a folder. A repository that is the whole home folder is too
    /// busy to watch.
    fn root_of_tree<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        let home = std::env::home_dir().unwrap_or_default();
        let is_marked = |above: &Path| {
            PACKAGE_FOLDERS.iter().any(|name| above.ends_with(name))
                || PROJECT_MARKS.iter().any(|mark| above.join(mark).exists())
        };
        let is_root = |above: &&Path| {
            self.expected.contains(*above) || !home.starts_with(above) && is_marked(above)
        };
        folder.ancestors().filter(is_root).last()
    }
}

/// notify allows one watch for each twelve files that may be open, which is 21 by default. The
/// search for beadloom alone looks into more single folders than that.
#[cfg(target_os = "macos")]
fn raise_open_file_limit() {
    use rustix::process::{Resource, getrlimit, setrlimit};
    /// `OPEN_MAX`, above which macOS refuses.
    const HIGHEST: u64 = 10_240;
    let mut limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(HIGHEST, |maximum| maximum.min(HIGHEST));
    limit.current = limit.current.map(|current| current.max(wanted));
    if let Err(error) = setrlimit(Resource::Nofile, limit) {
        tracing::debug!("cannot raise the limit on open files: {error}");
    }
}
