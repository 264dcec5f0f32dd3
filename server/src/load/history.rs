//! Reads the projects of a repository as they were at a git revision.
//!
//! A committed file whose bytes equal a current item's is not read again, so the usual cost is one
//! listing for the whole repository. The index is never consulted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::git::{Git, GitError, git_in};
use super::objects::{contents, sizes};
use super::snapshot::repository_of;
use crate::model::{MAX_FILE_BYTES, Settings, slashed};
use crate::requirements::{Baseline, BlobId, CONFIG_FILE, Fork, History, Record, uid};
use crate::text::Text;

/// How many bytes of committed files are held at once.
const BATCH_BYTES: u64 = 32 << 20;

/// For more projects than this, git lists the whole repository.
const MOST_PATHSPECS: usize = 32;

/// What the baselines of a repository's projects are read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Revision {
    Commit(Commit),
    /// A repository without commits.
    Unborn,
    Unavailable(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Commit {
    repository: PathBuf,
    id: String,
    /// The last commit that it shares with `HEAD`, if git knows one.
    shared: Option<String>,
    is_offline: bool,
}

/// A committed file, by its path within a project, and the name of its object.
type Entry<'a> = (PathBuf, &'a str);

/// The roots of projects, by the work tree that holds them.
pub(crate) fn by_repository<'a>(
    roots: impl Iterator<Item = &'a Arc<Path>>,
) -> BTreeMap<Option<PathBuf>, Vec<Arc<Path>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for root in roots {
        groups.entry(repository_of(root).map(Path::to_owned)).or_default().push(root.clone());
    }
    groups
}

impl Revision {
    /// `watch` is given each folder in which a commit or checkout would show, before it is read.
    pub(crate) fn find(
        settings: &Settings,
        repository: Option<&Path>,
        watch: &dyn Fn(&Path),
    ) -> Self {
        let base = &settings.base;
        let unavailable = |why: &str| Self::Unavailable(why.to_owned());
        if base.is_empty() {
            return unavailable("the baseline is turned off");
        } else if settings.is_untrusted {
            return unavailable("git is not run in an untrusted workspace");
        }
        let Some(repository) = repository else {
            return unavailable("the project is not in a git work tree");
        };
        let git = git_in(repository, settings.is_offline);
        if settings.is_live {
            // While `git init` is still at work, git does not track this folder yet.
            let dot_git = repository.join(".git");
            if dot_git.is_dir() {
                watch(&dot_git);
            }
            ref_folders(git, repository, base).iter().for_each(|folder| watch(folder));
        }
        let named = format!("{base}^{{commit}}");
        match git.text(["rev-parse", "--verify", "--quiet", "--end-of-options", &named]) {
            Ok(id) => {
                let shared = match base.as_str() {
                    "HEAD" => Some(id.clone()),
                    _ => git.text(["merge-base", &id, "HEAD"]).ok(),
                };
                let (repository, is_offline) = (repository.to_owned(), settings.is_offline);
                Self::Commit(Commit { repository, id, shared, is_offline })
            }
            Err(_) => match git.text(["rev-list", "--max-count=1", "--all"]) {
                Ok(any) if any.is_empty() => Self::Unborn,
                Ok(_) => unavailable(&format!("git knows no revision `{base}`")),
                Err(error) => unavailable(&error.to_string()),
            },
        }
    }

    /// One history for each of the `roots`. `known` gives the records of their current items.
    pub(crate) fn read(
        &self,
        roots: &[Arc<Path>],
        known: impl FnOnce() -> FxHashMap<BlobId, Record> + Send,
    ) -> Vec<History> {
        let for_all = match self {
            Self::Commit(commit) => match commit.read(roots, known) {
                Ok(all) => return all.into_iter().map(|one| History::Read(one.into())).collect(),
                Err(error) => History::Unavailable(error.to_string()),
            },
            Self::Unborn => History::Read(Arc::default()),
            Self::Unavailable(why) => History::Unavailable(why.clone()),
        };
        vec![for_all; roots.len()]
    }
}

fn ref_folders(git: Git<'_>, root: &Path, base: &str) -> Vec<PathBuf> {
    let listed = git.text(["rev-parse", "--git-dir", "--git-common-dir"]).unwrap_or_default();
    let mut folders: Vec<PathBuf> =
        listed.lines().map(|folder| super::disk::resolved(&root.join(folder))).collect();
    let Some(common) = folders.last().cloned() else { return folders };
    let named = git.text([
        "rev-parse",
        "--symbolic-full-name",
        "--verify",
        "--quiet",
        "--end-of-options",
        base,
    ]);
    folders.extend(named.ok().and_then(|name| Some(common.join(name.rsplit_once('/')?.0))));
    folders.extend(["refs/heads", "reftable"].map(|name| common.join(name)));
    folders
}

impl Commit {
    fn git(&self) -> Git<'_> {
        git_in(&self.repository, self.is_offline)
    }

    fn read(
        &self,
        roots: &[Arc<Path>],
        known: impl FnOnce() -> FxHashMap<BlobId, Record> + Send,
    ) -> Result<Vec<Baseline>, GitError> {
        let folders: Vec<_> = roots.iter().map(|root| slashed(root, &self.repository)).collect();
        let pathspecs = if folders.len() > MOST_PATHSPECS { &[][..] } else { &folders };
        let list = ["--literal-pathspecs", "ls-tree", "-r", "-z", &self.id, "--"].into_iter();
        let list = list.chain(pathspecs.iter().map(String::as_str));
        let (listing, known) = rayon::join(|| self.git().bytes(list, None), known);
        let listing = listing?;
        let files: Vec<_> = listing.split(|&byte| byte == 0).filter_map(listed_blob).collect();
        let projects: Vec<_> = folders.iter().map(|folder| own_files(&files, folder)).collect();

        let known_record = |id: &str| known.get(&blob_id(id)?);
        let is_config = |path: &Path| path.as_os_str() == CONFIG_FILE;
        let is_unread = |(path, id): &&Entry<'_>| {
            is_config(path) || known_record(id).is_none() && Record::may_be_in(path)
        };
        let unread = projects.iter().flatten().filter(is_unread).collect();
        let (mut records, mut configs) = (FxHashMap::default(), FxHashMap::default());
        let lost = self.read_in_batches(unread, |batch| {
            let read = batch
                .par_iter()
                .filter_map(|((path, id), bytes)| Some((*id, Record::read(path, bytes)?)));
            records.par_extend(read);
            let own = batch.iter().filter(|((path, _), _)| is_config(path));
            configs
                .extend(own.filter_map(|((_, id), bytes)| Some((*id, Text::decode(bytes).ok()?))));
        })?;

        let baseline = |((root, entries), fork): ((&Arc<Path>, &Vec<Entry<'_>>), Fork)| {
            let record = |(path, id): &Entry<'_>| {
                let record = known_record(id).or(records.get(id))?;
                Some((root.join(path).into(), record.clone()))
            };
            let config = entries.iter().find(|(path, _)| is_config(path));
            let config = config.and_then(|(_, id)| configs.get(id).cloned());
            let mut baseline =
                Baseline::new(entries.par_iter().filter_map(record).collect(), config);
            let missing = entries.iter().filter(|(_, id)| lost.contains(id));
            baseline.lost = missing.map(|(path, _)| root.join(path)).collect();
            baseline.fork = fork;
            baseline
        };
        Ok(roots.iter().zip(&projects).zip(self.forks(&folders)?).map(baseline).collect())
    }

    /// For each folder, what this commit has gained there since the one that it shares with `HEAD`.
    fn forks(&self, folders: &[String]) -> Result<Vec<Fork>, GitError> {
        let shared = match &self.shared {
            None => return Ok(folders.iter().map(|_| Fork::Unknown).collect()),
            Some(shared) if *shared == self.id => {
                return Ok(folders.iter().map(|_| Fork::None).collect());
            }
            Some(shared) => shared,
        };
        let list =
            |filter| self.git().bytes(["diff-tree", "-r", "-z", filter, shared, &self.id], None);
        let (added, deleted) = (list("--diff-filter=A")?, list("--diff-filter=D")?);
        let [added, deleted] = [&added, &deleted].map(|listing| changed_blobs(listing));
        let gained = |folder: &String| {
            // An item that was only moved to another folder is both added and deleted.
            let [mut came, went] = [&added, &deleted].map(|files| own_files(files, folder));
            let went: FxHashSet<_> =
                went.iter().filter_map(|(path, _)| uid::of_file(path)).collect();
            came.retain(|(path, _)| uid::of_file(path).is_some_and(|uid| !went.contains(uid)));
            came
        };
        let projects: Vec<_> = folders.iter().map(gained).collect();
        let mut read = FxHashMap::default();
        self.read_in_batches(projects.iter().flatten().collect(), |batch| {
            read.extend(batch.into_iter().map(|((_, id), bytes)| (*id, bytes)));
        })?;
        let fork = |entries: &Vec<Entry<'_>>| {
            Fork::gained(
                entries.iter().filter_map(|(path, id)| Some((&**path, &read.get(id)?[..]))),
            )
        };
        Ok(projects.iter().map(fork).collect())
    }

    /// Hands over the bytes of files, some at a time and none past the limit. Gives the objects that
    /// git does not have.
    fn read_in_batches<'e, 'a>(
        &self,
        mut entries: Vec<&'e Entry<'a>>,
        mut take: impl FnMut(Vec<(&'e Entry<'a>, Vec<u8>)>),
    ) -> Result<FxHashSet<&'a str>, GitError> {
        let mut seen = FxHashSet::default();
        entries.retain(|(path, id)| seen.insert((*id, path.as_os_str() == CONFIG_FILE)));
        let (mut batches, mut lost) = (Vec::<Vec<_>>::new(), FxHashSet::default());
        let mut bytes_left = 0;
        for (&entry, size) in
            entries.iter().zip(sizes(self.git(), entries.iter().map(|(_, id)| *id))?)
        {
            let Some(size) = size else {
                lost.insert(entry.1);
                continue;
            };
            if size > MAX_FILE_BYTES {
                continue;
            }
            match batches.last_mut().filter(|_| size <= bytes_left) {
                Some(batch) => batch.push(entry),
                None => {
                    batches.push(vec![entry]);
                    bytes_left = BATCH_BYTES;
                }
            }
            bytes_left -= size;
        }
        for batch in batches {
            let contents = contents(self.git(), batch.iter().map(|(_, id)| *id))?;
            take(batch.into_iter().zip(contents).collect());
        }
        Ok(lost)
    }
}

/// The files that tl reads of the project in a folder. `files` are in git's order, by their bytes.
fn own_files<'a>(files: &[(&[u8], &'a str)], folder: &str) -> Vec<Entry<'a>> {
    let prefix = if folder == "." { String::new() } else { format!("{folder}/") };
    let from_there = &files[files.partition_point(|(path, _)| *path < prefix.as_bytes())..];
    let below = from_there
        .iter()
        .map_while(|(path, id)| Some((path.strip_prefix(prefix.as_bytes())?, *id)));
    let mut entries =
        below.map(|(path, id)| (String::from_utf8_lossy(path).into_owned().into(), id)).collect();
    Baseline::retain_own(&mut entries);
    entries
}

/// A line of `ls-tree`: mode, type and id, then a tab and the path.
fn listed_blob(line: &[u8]) -> Option<(&[u8], &str)> {
    let (about, path) = line.split_at(memchr::memchr(b'\t', line)?);
    let (_, id) = str::from_utf8(about).ok()?.split_once(" blob ")?;
    Some((&path[1..], id))
}

/// The output of `diff-tree`: two modes, two ids and a letter, and then the path. Gives the new ids.
fn changed_blobs(listing: &[u8]) -> Vec<(&[u8], &str)> {
    let fields: Vec<_> = listing.split(|&byte| byte == 0).collect();
    let pairs = fields.as_chunks().0.iter();
    pairs
        .filter_map(|&[about, path]| Some((path, str::from_utf8(about).ok()?.split(' ').nth(3)?)))
        .collect()
}

/// Returns `None` in a repository that names its objects by SHA-256.
fn blob_id(id: &str) -> Option<BlobId> {
    let mut bytes = [0; 20];
    hex::decode_to_slice(id, &mut bytes).ok()?;
    Some(BlobId(bytes))
}
