//! Reads a project's files as they were at a git revision.
//!
//! A committed file whose bytes equal a current item's is not read again, so the usual cost is one
//! listing. The index is never consulted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::git::{Git, GitError};
use crate::model::{MAX_FILE_BYTES, Settings, slashed};
use crate::requirements::{Baseline, BlobId, CONFIG_FILE, Fork, History, Record, uid};
use crate::text::Text;

/// How many bytes of committed files are held at once.
const BATCH_BYTES: u64 = 32 << 20;

/// What the baseline of one project is read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Revision {
    Commit {
        root: PathBuf,
        id: String,
        /// The last commit that it shares with `HEAD`, if git knows one.
        shared: Option<String>,
        is_offline: bool,
    },
    /// A repository without commits.
    Unborn,
    Unavailable(String),
}

impl Revision {
    /// `watch` is given each folder in which a commit or checkout would show, before it is read.
    pub(crate) fn find(settings: &Settings, root: &Path, watch: &dyn Fn(&Path)) -> Self {
        let git = git_in(root, settings.is_offline);
        let base = &settings.base;
        let unavailable = |why: &str| Self::Unavailable(why.to_owned());
        if base.is_empty() {
            return unavailable("the baseline is turned off");
        } else if settings.is_untrusted {
            return unavailable("git is not run in an untrusted workspace");
        }
        let mut candidates = root.ancestors().map(|folder| folder.join(".git"));
        let Some(dot_git) = candidates.find(|candidate| candidate.exists()) else {
            return unavailable("the project is not in a git work tree");
        };
        if settings.is_live {
            // While `git init` is still at work, git does not track this folder yet.
            if dot_git.is_dir() {
                watch(&dot_git);
            }
            ref_folders(git, root, base).iter().for_each(|folder| watch(folder));
        }
        match git.text([
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{base}^{{commit}}"),
        ]) {
            Ok(id) => {
                let shared = match base.as_str() {
                    "HEAD" => Some(id.clone()),
                    _ => git.text(["merge-base", &id, "HEAD"]).ok(),
                };
                Self::Commit { root: root.to_owned(), id, shared, is_offline: settings.is_offline }
            }
            Err(_) => match git.text(["rev-list", "--max-count=1", "--all"]) {
                Ok(any) if any.is_empty() => Self::Unborn,
                Ok(_) => unavailable(&format!("git knows no revision `{base}`")),
                Err(error) => unavailable(&error.to_string()),
            },
        }
    }

    /// `known` gives the records of the project's current items.
    pub(crate) fn read(&self, known: impl FnOnce() -> FxHashMap<BlobId, Record> + Send) -> History {
        match self {
            Self::Commit { root, id, shared, is_offline } => {
                let git = git_in(root, *is_offline);
                let read = read_commit(git, root, id, known).and_then(|mut baseline| {
                    baseline.fork = fork(git, shared.as_deref(), id)?;
                    Ok(baseline)
                });
                match read {
                    Ok(baseline) => History::Read(Arc::new(baseline)),
                    Err(error) => History::Unavailable(error.to_string()),
                }
            }
            Self::Unborn => History::Read(Arc::default()),
            Self::Unavailable(why) => History::Unavailable(why.clone()),
        }
    }
}

pub(super) fn git_in(root: &Path, is_offline: bool) -> Git<'_> {
    let git = Git::new().within(root);
    if is_offline { git.offline() } else { git }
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

/// What a commit has gained since the one that it shares with `HEAD`.
fn fork(git: Git<'_>, shared: Option<&str>, commit: &str) -> Result<Fork, GitError> {
    let shared = match shared {
        None => return Ok(Fork::Unknown),
        Some(shared) if shared == commit => return Ok(Fork::None),
        Some(shared) => shared,
    };
    let names = |filter: &str| {
        let options = ["diff-tree", "-r", "-z", "--name-only", "--relative", filter];
        let listing = git.text(options.into_iter().chain([shared, commit]))?;
        let mut files: Vec<_> = listing.split('\0').map(|name| (PathBuf::from(name), ())).collect();
        Baseline::retain_own(&mut files);
        let files =
            files.into_iter().filter_map(|(path, ())| Some((uid::of_file(&path)?.into(), path)));
        Ok::<FxHashMap<SmolStr, PathBuf>, GitError>(files.collect())
    };
    let (mut added, deleted) = (names("--diff-filter=A")?, names("--diff-filter=D")?);
    // An item that was only moved to another folder is both added and deleted.
    added.retain(|uid, _| !deleted.contains_key(uid));
    let objects = added.values().map(|path| format!("{commit}:./{}", slashed(path, Path::new(""))));
    let objects: Vec<_> = objects.collect();
    let entries: Vec<_> = added.into_values().zip(objects.iter().map(String::as_str)).collect();
    let mut files = Vec::new();
    for batch in batches(git, &Vec::from_iter(&entries))?.batches {
        let contents = contents(git, batch.iter().map(|(_, name)| *name))?;
        files.extend(batch.iter().zip(contents).map(|((path, _), bytes)| (path.as_path(), bytes)));
    }
    Ok(Fork::gained(files))
}

fn read_commit(
    git: Git<'_>,
    root: &Path,
    commit: &str,
    known: impl FnOnce() -> FxHashMap<BlobId, Record> + Send,
) -> Result<Baseline, GitError> {
    let (listing, known) =
        rayon::join(|| git.bytes(["ls-tree", "-r", "-z", commit, "--", "."], None), known);
    let listing = listing?;
    let mut entries: Vec<(PathBuf, &str)> =
        listing.split(|&byte| byte == 0).filter_map(blob_entry).collect();
    Baseline::retain_own(&mut entries);
    let known_record = |id: &str| known.get(&blob_id(id)?);
    let unread: Vec<Entry<'_>> =
        entries.iter().filter(|(_, id)| known_record(id).is_none()).collect();
    let mut read = FxHashMap::<&str, Record>::default();
    let mut config = None;
    let Batches { batches, lost } = batches(git, &unread)?;
    for batch in batches {
        let contents = contents(git, batch.iter().map(|(_, id)| *id))?;
        let pairs = || batch.par_iter().zip(&contents);
        read.par_extend(
            pairs().filter_map(|((path, id), bytes)| {
                Some((*id, Record::read(&root.join(path), bytes)?))
            }),
        );
        let own = pairs().find_any(|((path, _), _)| path.as_os_str() == CONFIG_FILE);
        config = config.or(own.and_then(|(_, bytes)| Text::decode(bytes).ok()));
    }
    let record = |(path, id): &(PathBuf, &str)| {
        Some((root.join(path).into(), known_record(id).or(read.get(*id))?.clone()))
    };
    let mut baseline = Baseline::new(entries.par_iter().filter_map(record).collect(), config);
    baseline.lost = lost.iter().map(|(path, _)| root.join(path)).collect();
    Ok(baseline)
}

/// A line of `ls-tree`: mode, type and id, then a tab and the path.
fn blob_entry(line: &[u8]) -> Option<(PathBuf, &str)> {
    let (about, path) = line.split_at(memchr::memchr(b'\t', line)?);
    let (_, id) = str::from_utf8(about).ok()?.split_once(" blob ")?;
    Some((String::from_utf8_lossy(&path[1..]).into_owned().into(), id))
}

/// Returns `None` in a repository that names its objects by SHA-256.
fn blob_id(id: &str) -> Option<BlobId> {
    let mut bytes = [0; 20];
    hex::decode_to_slice(id, &mut bytes).ok()?;
    Some(BlobId(bytes))
}

type Entry<'a> = &'a (PathBuf, &'a str);

struct Batches<'a> {
    batches: Vec<Vec<Entry<'a>>>,
    /// The files whose objects git does not have.
    lost: Vec<Entry<'a>>,
}

/// Groups files by size, leaving out those past the limit.
fn batches<'a>(git: Git<'_>, entries: &[Entry<'a>]) -> Result<Batches<'a>, GitError> {
    let sizes = sizes(git, entries.iter().map(|(_, id)| *id))?;
    let (mut batches, mut lost) = (Vec::<Vec<_>>::new(), Vec::new());
    let mut bytes_left = 0;
    for (entry, size) in entries.iter().zip(sizes) {
        let Some(size) = size else {
            lost.push(*entry);
            continue;
        };
        if size > MAX_FILE_BYTES {
            continue;
        }
        match batches.last_mut().filter(|_| size <= bytes_left) {
            Some(batch) => batch.push(*entry),
            None => {
                batches.push(vec![*entry]);
                bytes_left = BATCH_BYTES;
            }
        }
        bytes_left -= size;
    }
    Ok(Batches { batches, lost })
}

/// The size of each object, in order; nothing for one that is missing.
pub(super) fn sizes<'a>(
    git: Git<'_>,
    names: impl Iterator<Item = &'a str>,
) -> Result<Vec<Option<u64>>, GitError> {
    let output = git.bytes(["cat-file", "--batch-check=%(objectsize)"], Some(request(names)))?;
    Ok(String::from_utf8_lossy(&output).lines().map(|size| size.parse().ok()).collect())
}

fn request<'a>(names: impl Iterator<Item = &'a str>) -> Vec<u8> {
    names.flat_map(|name| [name, "\n"]).collect::<String>().into_bytes()
}

/// The bytes of each object, in order; none for one that is missing.
pub(super) fn contents<'a>(
    git: Git<'_>,
    names: impl Iterator<Item = &'a str>,
) -> Result<Vec<Vec<u8>>, GitError> {
    let output = git.bytes(["cat-file", "--batch=%(objectsize)"], Some(request(names)))?;
    let mut rest = &output[..];
    let mut contents = Vec::new();
    while let Some(end) = memchr::memchr(b'\n', rest) {
        let size: Option<usize> =
            str::from_utf8(&rest[..end]).ok().and_then(|size| size.parse().ok());
        rest = &rest[end + 1..];
        contents.push(size.and_then(|size| rest.get(..size)).unwrap_or_default().to_vec());
        rest = rest.get(size.map_or(0, |size| size + 1)..).unwrap_or_default();
    }
    Ok(contents)
}
