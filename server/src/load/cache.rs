//! The cache of url sources, which throughline shares: each reads the entries of the other.
//!
//! An entry is cloned beside its place and then renamed, so that it is whole or absent.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::exit::ExitGuard;
use super::git::{Git, GitError, TIME_LIMIT};
use crate::model::Settings;
use crate::requirements::{Fetch, Pin};
use crate::text::{credentials, listed};

pub(crate) const PARALLEL_FETCHES: usize = 8;

const NEAREST_TAGS: usize = 5;

/// The prefix of folders that are being cloned or thrown away.
const SCRATCH: &str = ".flowline-";

/// tl lists here the folders that a partial checkout holds. Ours are always whole.
const SPARSE_MARKER: &str = ".tl-sparse";

pub(crate) struct Fetched {
    pub(crate) fetch: Fetch,
    /// The entry, if its files were just written.
    pub(crate) replaced: Option<PathBuf>,
}

enum FetchError {
    /// The origin could not be asked, which says nothing of the ref.
    Unreachable(String),
    Other(String),
}

/// The start that all entries of one url share.
pub(super) fn entry_prefix(url: &str) -> String {
    // The name is shown wherever a borrowed file is.
    let shown = credentials::removed(url);
    let tail = shown.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default();
    format!(
        "{}-{}@",
        slug(tail.strip_suffix(".git").unwrap_or(tail)),
        hex::encode(&Sha256::digest(url)[..8])
    )
}

fn entry(settings: &Settings, pin: &Pin) -> PathBuf {
    settings.cache.join(entry_prefix(&pin.url) + &slug(&pin.revision))
}

fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    match joined.trim_matches('-') {
        "" => "x".to_owned(),
        slug => slug.to_owned(),
    }
}

/// The entry, if it is there and holds the pin's subdir. Nothing is run.
pub(crate) fn look_up(settings: &Settings, pin: &Pin) -> Option<PathBuf> {
    let folder = entry(settings, pin);
    let wanted = pin.subdir.as_ref().map(|subdir| format!("/{}/", subdir.trim_matches('/')));
    let is_covered = match fs::read_to_string(folder.join(SPARSE_MARKER)) {
        Ok(listed) => wanted.is_some_and(|wanted| listed.lines().any(|line| line == wanted)),
        Err(_) => true,
    };
    (is_covered && folder.join(".git").exists()).then_some(folder)
}

/// Makes the entry current, as far as the settings allow.
///
/// `announce` is called if a download starts, and its result is dropped when that ends.
pub(crate) fn fetch<Guard>(
    settings: &Settings,
    pin: &Pin,
    announce: &dyn Fn() -> Guard,
) -> Fetched {
    let folder = entry(settings, pin);
    let is_cached = look_up(settings, pin).is_some();
    let ready = |doubt| Fetch::Ready { folder: folder.clone(), doubt };
    let git = Git::new();
    let download_if_outdated = || {
        if is_cached && is_current(git, &folder, pin)? {
            return Ok(false);
        }
        if !is_cached && !pin.is_commit() {
            // tl clones some refs that it refuses on every later run, so they are refused at once.
            look_up_ref(git, pin).map_err(|error| match error {
                FetchError::Unreachable(why) => {
                    FetchError::Other(format!("cannot fetch {pin}: {why}"))
                }
                other => other,
            })?;
        }
        let _progress = announce();
        match download(git, &folder, pin) {
            Ok(()) => Ok(true),
            Err(why) => Err(FetchError::Other(format!("cannot fetch {pin}: {why}"))),
        }
    };
    let fetch = match (settings.is_offline || settings.is_untrusted, is_cached) {
        (true, true) => ready(None),
        (true, false) if settings.is_offline => {
            Fetch::Failed(format!("{pin} is not in the cache, and flowline is offline"))
        }
        (true, false) => {
            Fetch::Waiting(format!("{pin} is not fetched until the workspace is trusted"))
        }
        (false, _) => match download_if_outdated() {
            Ok(true) => return Fetched { fetch: ready(None), replaced: Some(folder) },
            Ok(false) => ready(None),
            Err(FetchError::Unreachable(why)) if settings.is_live => ready(Some(why)),
            Err(FetchError::Unreachable(why)) => {
                Fetch::Failed(format!("{why}; `--offline` uses the cached edition unchecked"))
            }
            Err(FetchError::Other(why)) => Fetch::Failed(why),
        },
    };
    Fetched { fetch, replaced: None }
}

/// The commit that an entry holds.
pub(crate) fn commit_of(folder: &Path) -> Option<String> {
    Git::new().within(folder).text(["--git-dir=.git", "rev-parse", "--verify", "HEAD"]).ok()
}

/// The tags of a repository, the highest version first.
pub(crate) fn tags(url: &str) -> Result<Vec<String>, String> {
    let listing =
        Git::new().text(["ls-remote", "--tags", "--refs", "--sort=-version:refname", "--", url]);
    let listing = listing
        .map_err(|why| format!("cannot list the tags of {}: {why}", credentials::removed(url)))?;
    Ok(listing
        .lines()
        .filter_map(|line| Some(line.split_once("\trefs/tags/")?.1.to_owned()))
        .collect())
}

/// A commit id names one edition for good. Any other ref is looked up at the origin.
fn is_current(git: Git<'_>, folder: &Path, pin: &Pin) -> Result<bool, FetchError> {
    let Some(head) = commit_of(folder) else { return Ok(false) };
    let revision = &pin.revision;
    if pin.is_commit() && head.starts_with(&revision.to_lowercase()) {
        return Ok(true);
    }
    let has_moved = |error| match error {
        FetchError::Unreachable(why) => FetchError::Unreachable(format!(
            "cannot ask {} whether `{revision}` has moved: {why}",
            pin.shown_url()
        )),
        other => other,
    };
    Ok(look_up_ref(git, pin).map_err(has_moved)? == head)
}

/// The commit that a tag or a branch names at the origin.
fn look_up_ref(git: Git<'_>, pin: &Pin) -> Result<String, FetchError> {
    let revision = &pin.revision;
    let patterns = match revision.starts_with("refs/") {
        true => vec![revision.to_string(), format!("{revision}^{{}}")],
        false => vec![
            format!("refs/heads/{revision}"),
            format!("refs/tags/{revision}"),
            format!("refs/tags/{revision}^{{}}"),
        ],
    };
    let found = remote_refs(git, &pin.url, &patterns);
    let found = found.map_err(|why| FetchError::Unreachable(why.to_string()))?;
    let why = match found.values().collect::<Vec<_>>()[..] {
        [commit] => return Ok(commit.clone()),
        [] => format!("{} has no tag or branch `{revision}`{}", pin.shown_url(), alternatives(pin)),
        _ => format!("the ref `{revision}` is ambiguous: it may be {}", listed(found.keys())),
    };
    Err(FetchError::Other(why))
}

/// What to write in place of a ref that the origin lacks, as the end of a sentence.
fn alternatives(pin: &Pin) -> String {
    if pin.revision.len() > 40 && pin.revision.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return "; tl reads a commit id of 7 to 40 digits, so shorten this one".to_owned();
    }
    let mut tags = tags(&pin.url).unwrap_or_default();
    tags.sort_by_key(|tag| strsim::osa_distance(tag, &pin.revision));
    tags.truncate(NEAREST_TAGS);
    if tags.is_empty() { String::new() } else { format!("; the nearest tags are {}", listed(tags)) }
}

/// The commit of each matching ref. For an annotated tag, that is on its second line.
fn remote_refs(
    git: Git<'_>,
    url: &str,
    patterns: &[String],
) -> Result<BTreeMap<String, String>, GitError> {
    let listing =
        git.text(["ls-remote", "--", url].into_iter().chain(patterns.iter().map(String::as_str)))?;
    let lines = listing.lines().filter_map(|line| line.split_once('\t'));
    Ok(lines
        .map(|(commit, name)| (name.trim_end_matches("^{}").to_owned(), commit.to_owned()))
        .collect())
}

fn download(git: Git<'_>, folder: &Path, pin: &Pin) -> Result<(), String> {
    let cache = folder.parent().unwrap_or(folder);
    let unwritable = |error| format!("cannot write to the cache in {}: {error}", cache.display());
    fs::create_dir_all(cache).map_err(unwritable)?;
    remove_abandoned(cache);
    let _guard = ExitGuard::new();
    let scratch = tempfile::Builder::new().prefix(SCRATCH).tempdir_in(cache).map_err(unwritable)?;
    let new = scratch.path().join("new");
    clone_revision(git, pin, &new).map_err(|error| error.to_string())?;
    move_into_place(&new, folder, &scratch.path().join("old")).map_err(unwritable)
}

fn clone_revision(git: Git<'_>, pin: &Pin, target: &Path) -> Result<(), GitError> {
    let revision = &pin.revision;
    let clone = |options: &[&str]| {
        // A clone that fails while checking out leaves its folder.
        _ = fs::remove_dir_all(target);
        let words = ["clone", "--quiet"].iter().chain(options).chain(&["--"]).map(OsStr::new);
        git.text(words.chain([OsStr::new(&*pin.url), target.as_os_str()]))
    };
    match clone(&["--depth=1", &format!("--branch={revision}")]) {
        Ok(_) => return Ok(()),
        // Only a branch or tag can be cloned alone. A commit id needs the history.
        Err(GitError::Failed(_)) => clone(&["--no-checkout"])?,
        Err(error) => return Err(error),
    };
    let git = git.within(target);
    if git.text(["rev-parse", "--verify", &format!("{revision}^{{commit}}")]).is_err() {
        return Err(GitError::Failed(format!("it has no tag, branch or commit `{revision}`")));
    }
    git.text(["checkout", "--quiet", "--force", "--detach", revision, "--"])?;
    Ok(())
}

fn move_into_place(new: &Path, folder: &Path, old: &Path) -> std::io::Result<()> {
    // Where folders can be locked, this keeps two fetches from swapping at once.
    let cache = folder.parent().and_then(|cache| File::open(cache).ok());
    if let Some(cache) = &cache {
        _ = cache.lock();
    }
    if !folder.exists() {
        return fs::rename(new, folder);
    }
    // Another process may have fetched the same meanwhile, and be reading it now.
    if !folder.join(SPARSE_MARKER).exists()
        && commit_of(folder).is_some_and(|commit| Some(commit) == commit_of(new))
    {
        return Ok(());
    }
    fs::rename(folder, old)?;
    fs::rename(new, folder).inspect_err(|_| _ = fs::rename(old, folder))
}

/// Removes what killed fetches left behind.
fn remove_abandoned(cache: &Path) {
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        let age =
            entry.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
        if entry.file_name().as_encoded_bytes().starts_with(SCRATCH.as_bytes())
            && age > Some(TIME_LIMIT * 5)
        {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_named_as_throughline_names_it() {
        let url = "https://github.com/rhodium-org/throughline-asvs";
        assert_eq!(entry_prefix(url), "throughline-asvs-543e9026e6cb6dc0@");
        assert_eq!(["release/1 é.x", "../..", "//"].map(slug), ["release-1-.x", "..-..", "x"]);
    }
}
