//! Earlier versions of an item's file, as far as this machine holds them. Nothing is fetched.

use std::fs;
use std::path::Path;

use super::disk::Disk;
use super::git::Git;
use super::{cache, objects};
use crate::model::{Files, Search, Settings};
use crate::requirements::Pin;
use crate::text::Text;

const MOST_COMMITS: &str = "--max-count=200";

/// Each version, after a phrase that says where it was found. The saved file comes first, then
/// other cached editions, then the commits.
///
/// `pin` is that of the url source that the file lies in.
pub(crate) fn earlier_versions(
    settings: &Settings,
    path: &Path,
    pin: Option<&Pin>,
) -> impl Iterator<Item = (String, Text)> {
    let saved = Disk::default().read(path).ok().map(|text| ("the saved file".to_owned(), text));
    let cached = pin.into_iter().flat_map(move |pin| in_other_editions(settings, path, pin));
    // git is run only if the caller reads this far, and never in an untrusted workspace.
    let committed = std::iter::once_with(move || match settings.is_untrusted {
        true => Vec::new(),
        false => in_commits(path).unwrap_or_default(),
    });
    saved.into_iter().chain(cached).chain(committed.flatten())
}

fn in_other_editions(settings: &Settings, path: &Path, pin: &Pin) -> Vec<(String, Text)> {
    let prefix = cache::entry_prefix(&pin.url);
    let mut within_entry = path.strip_prefix(&settings.cache).unwrap_or(path).components();
    within_entry.next();
    let read = |entry: fs::DirEntry| {
        let revision = entry.file_name().to_str()?.strip_prefix(&prefix)?.to_owned();
        let file = Some(entry.path().join(within_entry.as_path())).filter(|file| file.is_file());
        // An edition may have moved its registers.
        let moved = || {
            Disk::default()
                .search(Search::below(&entry.path()))
                .entries
                .into_iter()
                .map(|(file, _)| file)
                .find(|file| file.file_name() == path.file_name())
        };
        Some((format!("edition {revision}"), Disk::default().read(&file.or_else(moved)?).ok()?))
    };
    fs::read_dir(&settings.cache).into_iter().flatten().flatten().filter_map(read).collect()
}

fn in_commits(path: &Path) -> Option<Vec<(String, Text)>> {
    let git = Git::new().offline().within(path.parent()?);
    let name = path.file_name()?.to_str()?;
    let log = git
        .text([
            "--literal-pathspecs",
            "log",
            "--no-show-signature",
            "--format=%h",
            MOST_COMMITS,
            "--",
            name,
        ])
        .ok()?;
    let names: Vec<_> = log.lines().map(|commit| format!("{commit}:./{name}")).collect();
    let contents = objects::contents(git, names.iter().map(String::as_str)).ok()?;
    let versions = log.lines().zip(contents).filter_map(|(commit, bytes)| {
        Some((format!("commit {commit}"), Text::decode(&bytes).ok()?))
    });
    Some(versions.collect())
}
