//! The files as they were at a git revision, or only the tracked ones, without a checkout.
//!
//! It is the disk with the differences undone. So only changed files are read from git, and what
//! git ignores, such as a virtual environment with beadloom's templates, is still there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::disk::{Disk, resolved};
use super::git::{Git, GitError, git_in};
use super::objects::{contents, sizes};
use crate::model::{DirEntry, FileKind, Files, Found, Listing, MAX_FILE_BYTES};
use crate::model::{ReadError, Search, Settings, Unreadable, normalized};
use crate::text::Text;

/// Files with these endings are nearly always asked for, so they are read in one go.
const USUAL_EXTENSIONS: [&str; 6] = ["yml", "yaml", "toml", "md", "txt", "json"];

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
const ABSENT_MODE: &str = "000000";

pub(crate) struct Snapshot {
    disk: Disk,
    is_offline: bool,
    /// The files that have changed or gone since.
    committed: BTreeMap<PathBuf, Blob>,
    /// The files and folders that have come since.
    added: BTreeSet<PathBuf>,
}

struct Blob {
    repository: PathBuf,
    id: String,
    is_link: bool,
    /// Nothing if git lacks the object.
    size: Option<u64>,
    bytes: OnceLock<Option<Vec<u8>>>,
}

/// The root of the work tree that holds a path.
pub(crate) fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| above.join(".git").exists())
}

/// The commit at which the history of `HEAD` left that of another revision.
pub(crate) fn merge_base(folder: &Path, base: &str, head: &str) -> Result<String, String> {
    let found = Git::new().within(folder).text(["merge-base", "--end-of-options", base, head]);
    found.map_err(|_| {
        format!("git knows no common ancestor of `{base}` and `{head}`; a shallow clone needs its whole history, as with `fetch-depth: 0`")
    })
}

/// The files and whole folders that git neither tracks nor ignores.
fn untracked(git: Git<'_>, repository: &Path) -> Result<Vec<PathBuf>, GitError> {
    let names = git.text(["ls-files", "-z", "--others", "--exclude-standard", "--directory"])?;
    Ok(names
        .split_terminator('\0')
        .map(|name| repository.join(name.trim_end_matches('/')))
        .collect())
}

fn repository_or_error(path: &Path) -> Result<&Path, String> {
    repository_of(path).ok_or_else(|| format!("{} is not in a git work tree", path.display()))
}

impl Snapshot {
    /// The disk without what is untracked in the repositories that hold `paths`.
    pub(crate) fn of_tracked(settings: &Settings, paths: &[PathBuf]) -> Result<Self, String> {
        let here = std::env::current_dir().map(|folder| resolved(&folder)).unwrap_or_default();
        let repositories: Result<BTreeSet<_>, _> =
            paths.iter().map(|path| repository_or_error(path)).collect();
        let mut added = BTreeSet::new();
        for repository in repositories? {
            // `git commit FILE` gives its hooks an index that has only what it commits.
            let is_hooked = repository_of(&here) == Some(repository);
            let index = settings.environment.variable("GIT_INDEX_FILE").filter(|_| is_hooked);
            let git = git_in(repository, settings.is_offline).with_index(index);
            added.extend(untracked(git, repository).map_err(|error| error.to_string())?);
        }
        // The check's own tools stay, although nobody has told git to ignore them.
        let tools: Vec<_> =
            settings.templates.iter().chain([&settings.cache]).map(|t| resolved(t)).collect();
        added.retain(|path| {
            !path.join("pyvenv.cfg").exists() && !tools.iter().any(|tool| tool.starts_with(path))
        });
        let (disk, committed) = Default::default();
        Ok(Self { disk, is_offline: settings.is_offline, committed, added })
    }

    /// The files and folders of the disk that it lacks.
    pub(crate) fn left_out(&self) -> impl Iterator<Item = &Path> {
        self.added.iter().map(PathBuf::as_path)
    }

    /// Covers each repository that holds one of the `folders`. The error says why it cannot.
    pub(crate) fn new(
        settings: &Settings,
        folders: &[&Path],
        revision: &str,
    ) -> Result<Self, String> {
        let (committed, added) = Default::default();
        let mut snapshot =
            Self { disk: Disk::default(), is_offline: settings.is_offline, committed, added };
        let mut by_repository = BTreeMap::<_, Vec<_>>::new();
        for &folder in folders {
            by_repository.entry(repository_or_error(folder)?).or_default().push(folder);
        }
        for (repository, folders) in by_repository {
            let git = git_in(repository, settings.is_offline);
            let named = format!("{revision}^{{commit}}");
            let commit = git.text(["rev-parse", "--verify", "--quiet", "--end-of-options", &named]);
            let commit = commit.map_err(|error| match error {
                GitError::Failed(_) => format!("git knows no revision `{revision}`"),
                other => other.to_string(),
            })?;
            snapshot.undo(git, repository, &commit, &folders).map_err(|error| error.to_string())?;
        }
        Ok(snapshot)
    }

    fn undo(
        &mut self,
        git: Git<'_>,
        repository: &Path,
        commit: &str,
        folders: &[&Path],
    ) -> Result<(), GitError> {
        // Unlike `git diff`, this never writes the index.
        let changes =
            git.text(["diff-index", "-z", "--no-renames", "--ignore-submodules", commit, "--"])?;
        let mut fields = changes.split('\0');
        let mut changed = Vec::new();
        while let (Some(about), Some(name)) = (fields.next(), fields.next()) {
            match about.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] {
                [ABSENT_MODE, ..] => _ = self.added.insert(repository.join(name)),
                [mode, _, id, ..] if mode != SUBMODULE_MODE => changed.push((name, mode, id)),
                _ => {}
            }
        }
        let sizes = sizes(git, changed.iter().map(|&(.., id)| id))?;
        let mut usual = Vec::new();
        for ((name, mode, id), size) in changed.into_iter().zip(sizes) {
            let (path, is_link) = (repository.join(name), mode == LINK_MODE);
            let is_usual = path
                .extension()
                .is_some_and(|kind| USUAL_EXTENSIONS.iter().any(|usual| kind == *usual));
            if is_usual && size.is_some_and(|size| size <= MAX_FILE_BYTES) {
                usual.push((path.clone(), id));
            }
            let (repository, id, bytes) = (repository.to_owned(), id.to_owned(), OnceLock::new());
            self.committed.insert(path, Blob { repository, id, is_link, size, bytes });
        }
        for ((path, _), bytes) in usual.iter().zip(contents(git, usual.iter().map(|&(_, id)| id))?)
        {
            _ = self.committed[path].bytes.set(Some(bytes));
        }

        self.added.extend(untracked(git, repository)?);
        // A folder that git ignores is in neither list, and none of what is checked in it is old.
        for folder in folders.iter().filter(|folder| **folder != repository && folder.is_dir()) {
            if git.within(folder).text(["ls-tree", commit, "--", "."])?.is_empty() {
                self.added.insert(folder.to_path_buf());
            }
        }
        Ok(())
    }

    fn is_added(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.added.contains(above))
    }

    fn committed_below(&self, folder: &Path) -> impl Iterator<Item = &PathBuf> {
        let from_there = self.committed.range(folder.to_owned()..).map(|(path, _)| path);
        from_there.take_while(move |path| path.starts_with(folder))
    }

    /// The file that a name led to: links on the disk are followed, and so is one committed link.
    fn target(&self, path: &Path) -> PathBuf {
        let link = self.committed.get(path).filter(|blob| blob.is_link);
        match link.and_then(|link| str::from_utf8(self.bytes(link).ok()?).ok()) {
            Some(written) => normalized(&path.with_file_name(written)),
            None if self.committed.contains_key(path) || self.is_added(path) => path.to_owned(),
            None if path.is_symlink() => resolved(path),
            None => path.to_owned(),
        }
    }

    fn bytes<'a>(&self, blob: &'a Blob) -> Result<&'a [u8], ReadError> {
        let git = git_in(&blob.repository, self.is_offline);
        let read = || git.bytes(["cat-file", "blob", &blob.id], None).ok();
        let lost = || ReadError::Failed("git does not have its committed text here".to_owned());
        blob.bytes.get_or_init(read).as_deref().ok_or_else(lost)
    }
}

impl Files for Snapshot {
    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Text, ReadError> {
        let path = self.target(path);
        match self.committed.get(&path) {
            Some(&Blob { size: Some(bytes), .. }) if bytes > limit => {
                Err(ReadError::TooLarge { bytes, limit })
            }
            Some(blob) => Text::decode(self.bytes(blob)?).map_err(ReadError::Misencoded),
            None if self.is_added(&path) => Err(ReadError::Missing),
            None => self.disk.read_up_to(&path, limit),
        }
    }

    fn digest(&self, path: &Path) -> Result<[u8; 32], ReadError> {
        let path = self.target(path);
        match self.committed.get(&path) {
            Some(blob) => Ok(Sha256::digest(self.bytes(blob)?).into()),
            None if self.is_added(&path) => Err(ReadError::Missing),
            None => self.disk.digest(&path),
        }
    }

    fn list(&self, folder: &Path) -> Result<Listing, Unreadable> {
        let present = self.disk.list(folder)?.0.into_iter();
        let kept = present.filter(|entry| !self.is_added(&folder.join(&entry.name)));
        let mut entries: BTreeMap<_, _> = kept.map(|entry| (entry.name.clone(), entry)).collect();
        for path in self.committed_below(folder) {
            let mut parts = path.iter().skip(folder.iter().count());
            let Some(name) = parts.next().map(ToOwned::to_owned) else { continue };
            let kind = if parts.next().is_some() { FileKind::Folder } else { FileKind::File };
            entries.insert(name.clone(), DirEntry { name, kind, is_link: false });
        }
        Ok(Listing(entries.into_values().collect()))
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        match self.committed_below(path).next() {
            Some(file) if file == path => Some(FileKind::File),
            Some(_) => Some(FileKind::Folder),
            None if self.is_added(path) => None,
            None => self.disk.kind(path),
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.disk.resolve(path)
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        self.disk.link_target(link)
    }

    fn find_above(&self, start: &Path, name: &str) -> Option<PathBuf> {
        let holds = |folder: &&Path| {
            self.kind(&folder.join(name)).is_some_and(|kind| kind != FileKind::Unknown)
        };
        start.ancestors().find(holds).map(Path::to_owned)
    }

    fn search(&self, search: Search<'_>) -> Found {
        let Found { entries, unreadable } = self.disk.search(search);
        let mut entries: BTreeMap<_, _> =
            entries.into_iter().filter(|(path, _)| !self.is_added(path)).collect();
        let is_covered = |path: &&Path| search.is_deep || path.parent() == Some(search.folder);
        for file in self.committed_below(search.folder) {
            for path in
                file.ancestors().take_while(|path| *path != search.folder).filter(is_covered)
            {
                entries.insert(
                    path.to_owned(),
                    if path == file { FileKind::File } else { FileKind::Folder },
                );
            }
        }
        Found { entries: entries.into_iter().collect(), unreadable }
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        self.disk.modified(path)
    }
}
