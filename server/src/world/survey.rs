//! Which projects and loose files are in view: those below the workspace folders, and those above
//! an open file.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::overlay::Overlay;
use crate::model::{
    FileKind, Files, Found, PREFERENCES_FILE, Search, Settings, Unreadable, is_markdown,
};
use crate::requirements::{CONFIG_FILE, MANIFEST};

/// What makes a folder the root of something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Marker {
    Requirements,
    Flow,
    Beads,
    Preferences,
}

const MARKERS: [(Marker, &str); 5] = [
    (Marker::Requirements, CONFIG_FILE),
    (Marker::Flow, ".beadloom/flow.yml"),
    (Marker::Flow, ".beadloom/flow"),
    (Marker::Beads, ".beads"),
    (Marker::Preferences, PREFERENCES_FILE),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum FolderKind {
    Plain,
    /// It has a manifest, so its YAML files are items.
    Register,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    /// The folder's own entries, and any subfolder that was not searched before.
    Shallow,
    Deep,
}

#[derive(Default)]
pub(super) struct Survey {
    folders: Vec<PathBuf>,
    /// Open files, and other paths to look upward from.
    anchors: BTreeSet<PathBuf>,
    /// The folders that were searched from.
    starts: BTreeSet<PathBuf>,
    /// The last update changed those folders.
    pub(super) has_new_starts: bool,
    searched: BTreeMap<PathBuf, FolderKind>,
    /// Markers and files. Items are left to their projects.
    found: BTreeSet<PathBuf>,
    roots: BTreeSet<(Marker, PathBuf)>,
    /// The folders that could not be searched, with the reason.
    unreadable: BTreeMap<PathBuf, String>,
    settings: Settings,
    is_outdated: bool,
}

impl Survey {
    pub(super) fn new(settings: &Settings) -> Self {
        Self { settings: settings.clone(), ..Self::default() }
    }

    pub(super) fn set_folders(&mut self, folders: Vec<PathBuf>) {
        self.folders = folders;
        self.is_outdated = true;
    }

    pub(super) fn set_anchor(&mut self, path: &Path, is_set: bool) {
        self.is_outdated |=
            if is_set { self.anchors.insert(path.to_owned()) } else { self.anchors.remove(path) };
    }

    pub(super) fn is_outdated(&self) -> bool {
        self.is_outdated
    }

    pub(super) fn reset(&mut self, settings: &Settings) -> Vec<PathBuf> {
        let (folders, anchors) =
            (std::mem::take(&mut self.folders), std::mem::take(&mut self.anchors));
        *self = Self { folders, anchors, is_outdated: true, ..Self::new(settings) };
        self.anchors.iter().cloned().collect()
    }

    pub(super) fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    pub(super) fn roots(&self, marker: Marker) -> impl Iterator<Item = &PathBuf> {
        self.roots.iter().filter(move |(kind, _)| *kind == marker).map(|(_, root)| root)
    }

    pub(super) fn unreadable(&self) -> impl Iterator<Item = Unreadable> {
        self.unreadable
            .iter()
            .map(|(path, why)| Unreadable { path: path.clone(), why: why.clone() })
    }

    /// The open files and those that the search found, some of them twice.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.found.iter().chain(&self.anchors).map(PathBuf::as_path)
    }

    /// The outermost folder that is searched, at or above a path.
    pub(super) fn searched_from(&self, path: &Path) -> Option<&Path> {
        path.ancestors().filter_map(|above| self.starts.get(above)).last().map(PathBuf::as_path)
    }

    /// Whether a file is open, or the search found it.
    pub(super) fn has(&self, path: &Path) -> bool {
        self.found.contains(path) || self.anchors.contains(path)
    }

    /// Whether a file is open, or is Markdown, YAML or JSON that the search found.
    pub(super) fn has_document(&self, path: &Path) -> bool {
        let is_document = is_markdown(path)
            || path.extension().is_some_and(|it| it == "yaml" || it == "yml" || it == "json");
        is_document && self.found.contains(path) || self.anchors.contains(path)
    }

    /// Adds to `changed` the files that entered or left the survey.
    pub(super) fn update(&mut self, overlay: &Overlay, changed: &mut Vec<PathBuf>) {
        // The search goes by what is saved. An open file counts through being an anchor.
        let files = overlay.disk();
        self.has_new_starts = false;
        let mut to_search = BTreeSet::new();
        for path in changed.iter() {
            // A folder above may have been removed, or made again.
            let below = self.starts.iter().filter(|start| start.starts_with(path));
            to_search.extend(below.map(|start| (start.clone(), Depth::Deep)));
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { continue };
            self.is_outdated |= MARKERS.iter().any(|(_, marker)| path.ends_with(marker));
            if self.searched.contains_key(path) {
                to_search.insert((path.clone(), Depth::Deep));
            }
            let Some(&folder_kind) = self.searched.get(folder) else { continue };
            if name == ".gitignore" || name == ".git" {
                to_search.insert((folder.to_owned(), Depth::Deep));
            } else if name == MANIFEST || self.is_unrecorded(files, path, folder_kind) {
                to_search.insert((folder.to_owned(), Depth::Shallow));
            }
        }
        for (folder, depth) in to_search {
            self.search(files, &folder, depth, changed);
        }
        if std::mem::take(&mut self.is_outdated) {
            self.find_roots(overlay, changed);
        }
    }

    /// Whether a changed path is a folder, or a file that came or went.
    fn is_unrecorded(&self, files: &dyn Files, path: &Path, folder_kind: FolderKind) -> bool {
        let (is_found, is_open) = (self.found.contains(path), self.anchors.contains(path));
        if path.file_name().is_some_and(|name| is_item(name, folder_kind)) {
            return !is_open && files.is_folder(path);
        }
        match files.kind(path) {
            None => is_found,
            Some(FileKind::Folder) => true,
            // An open file is in view anyway, so typing in one that git ignores searches nothing.
            Some(_) => !is_found && (!is_open || path.file_name().is_some_and(is_marker)),
        }
    }

    fn search(
        &mut self,
        files: &dyn Files,
        folder: &Path,
        depth: Depth,
        changed: &mut Vec<PathBuf>,
    ) {
        let is_deep = depth == Depth::Deep;
        let top = self.starts.iter().rfind(|start| folder.starts_with(start));
        let Found { entries, unreadable } = files.search(Search {
            folder,
            is_deep,
            top: top.map_or(folder, PathBuf::as_path),
            skipped: Some(&self.settings.cache),
            may_run_git: !self.settings.is_untrusted,
        });
        self.unreadable
            .retain(|path, _| if is_deep { !path.starts_with(folder) } else { path != folder });
        self.unreadable.extend(unreadable.into_iter().map(|failure| (failure.path, failure.why)));
        let is_covered = |path: &Path| {
            if is_deep { path.starts_with(folder) } else { path.parent() == Some(folder) }
        };
        let below = |path: &&PathBuf| path.starts_with(folder);
        // Whatever the search does not meet again stays in these two sets, and is forgotten.
        let mut gone_files: BTreeSet<_> = self
            .found
            .range(folder.to_owned()..)
            .take_while(below)
            .filter(|path| is_covered(path))
            .cloned()
            .collect();
        let subfolders =
            self.searched.range(folder.to_owned()..).map(|(path, _)| path).take_while(below);
        let mut gone_folders: BTreeSet<_> =
            subfolders.filter(|path| *path != folder && is_covered(path)).cloned().collect();
        self.searched.insert(folder.to_owned(), FolderKind::Plain);
        for (path, _) in entries.iter().filter(|(_, kind)| *kind == FileKind::Folder) {
            if is_deep {
                self.searched.insert(path.clone(), FolderKind::Plain);
            } else if !self.searched.contains_key(path) {
                self.search(files, path, Depth::Deep, changed);
            }
            gone_folders.remove(path);
        }
        let manifests =
            entries.iter().filter(|(path, _)| path.file_name() == Some(MANIFEST.as_ref()));
        for register in manifests.filter_map(|(path, _)| path.parent()) {
            self.searched.insert(register.to_owned(), FolderKind::Register);
        }
        // Entries of one folder come in a row, so the folder is looked up once for them all.
        let mut current_folder = OsStr::new("");
        let mut current_kind = FolderKind::Plain;
        for (path, kind) in &entries {
            let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { continue };
            if current_folder != parent {
                current_folder = parent.as_os_str();
                current_kind = self.searched.get(parent).copied().unwrap_or(FolderKind::Plain);
            }
            let is_kept = match kind {
                FileKind::Folder => is_marker(name),
                _ => !is_item(name, current_kind),
            };
            if is_kept && !gone_files.remove(path) {
                self.is_outdated |= is_marker(name);
                self.found.insert(path.clone());
                changed.push(path.clone());
            }
        }
        for path in gone_files.iter().chain(&gone_folders) {
            self.forget(path, changed);
        }
    }

    /// Drops a file, or a folder with all that was found in it.
    fn forget(&mut self, path: &Path, changed: &mut Vec<PathBuf>) {
        let below = self.found.range(path.to_owned()..).take_while(|found| found.starts_with(path));
        for found in below.cloned().collect::<Vec<_>>() {
            self.is_outdated |= found.file_name().is_some_and(is_marker);
            self.found.remove(&found);
            changed.push(found);
        }
        if self.searched.contains_key(path) {
            self.searched.retain(|folder, _| !folder.starts_with(path));
            self.unreadable.retain(|folder, _| !folder.starts_with(path));
        }
    }

    fn find_roots(&mut self, files: &dyn Files, changed: &mut Vec<PathBuf>) {
        let mut roots = self.roots_above(files);
        self.search_from(files, self.search_starts(&roots), changed);
        roots.extend(self.roots_below(files));
        // bd keeps its own state in the home folder's `.beads`.
        roots.retain(|(marker, root)| {
            *marker != Marker::Beads || Some(root) != self.settings.environment.home.as_ref()
        });
        self.roots = roots;
        self.is_outdated = false;
    }

    /// The nearest root of each kind above each anchor, and the preferences above each folder.
    fn roots_above(&self, files: &dyn Files) -> BTreeSet<(Marker, PathBuf)> {
        let anchors: BTreeSet<&Path> = self
            .anchors
            .iter()
            .filter_map(|path| if files.is_folder(path) { Some(&**path) } else { path.parent() })
            .collect();
        let mut roots = BTreeSet::new();
        for (marker, name) in MARKERS {
            let folders = self.folders.iter().filter(|_| marker == Marker::Preferences);
            let starts = anchors.iter().copied().chain(folders.map(PathBuf::as_path));
            roots.extend(starts.filter_map(|start| Some((marker, files.find_above(start, name)?))));
        }
        roots
    }

    fn roots_below(&self, files: &dyn Files) -> Vec<(Marker, PathBuf)> {
        let mut roots = Vec::new();
        for path in self.found.iter().filter(|path| path.file_name().is_some_and(is_marker)) {
            let Some(folder) = path.parent() else { continue };
            for (marker, name) in MARKERS {
                let marking = folder.join(name);
                // What cannot be looked at counts, so that its project reports why.
                if marking.starts_with(path) && files.kind(&marking).is_some() {
                    roots.push((marker, folder.to_owned()));
                }
            }
        }
        roots
    }

    /// Above a lone file, only a requirements project is searched, since tl walks it anyway.
    fn search_starts(&self, above: &BTreeSet<(Marker, PathBuf)>) -> BTreeSet<PathBuf> {
        let enclosing = above.iter().filter(|(marker, _)| *marker == Marker::Requirements);
        let enclosing = enclosing.map(|(_, root)| root);
        let is_outermost = |root: &&PathBuf| {
            let mut others = self.folders.iter().chain(enclosing.clone());
            !others.any(|other| other != *root && root.starts_with(other))
        };
        self.folders.iter().chain(enclosing.clone().filter(is_outermost)).cloned().collect()
    }

    /// Forgets the folders that are no longer searched from, and searches those that now are.
    fn search_from(
        &mut self,
        files: &dyn Files,
        starts: BTreeSet<PathBuf>,
        changed: &mut Vec<PathBuf>,
    ) {
        let before = std::mem::replace(&mut self.starts, starts.clone());
        self.has_new_starts = before != starts;
        let dropped: Vec<_> = before.difference(&starts).collect();
        dropped.iter().for_each(|folder| self.forget(folder, changed));
        let overlaps = |start: &Path| {
            dropped.iter().any(|folder| folder.starts_with(start) || start.starts_with(folder))
        };
        for start in starts.iter().filter(|start| !before.contains(*start) || overlaps(start)) {
            self.search(files, start, Depth::Deep, changed);
        }
    }
}

fn is_marker(name: &OsStr) -> bool {
    MARKERS.iter().any(|(_, marker)| marker.split('/').next().is_some_and(|first| name == first))
}

fn is_item(name: &OsStr, folder_kind: FolderKind) -> bool {
    folder_kind == FolderKind::Register && Path::new(name).extension() == Some("yml".as_ref())
}
