//! Globs as Python's `pathlib` expands them: dot-names match, `..` works, and braces are plain.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::model::{Audit, FileKind, Files, normalized};

#[derive(Default)]
pub(super) struct Expansion {
    pub(super) files: BTreeSet<PathBuf>,
    /// The globs that match no file.
    pub(super) unmatched: Vec<String>,
    /// The folders that were listed, or that would have been had they existed.
    folders: BTreeSet<PathBuf>,
    /// The last part of each glob.
    names: Vec<GlobMatcher>,
}

impl Expansion {
    pub(super) fn new<'a>(
        files: &Audit<'_>,
        root: &Path,
        globs: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut expansion = Self::default();
        for glob in globs {
            let matched = expansion.expand(files, root, glob);
            expansion.unmatched.extend(matched.is_empty().then(|| glob.to_owned()));
            expansion.files.extend(matched);
        }
        expansion
    }

    fn expand(&mut self, files: &Audit<'_>, root: &Path, glob: &str) -> Vec<PathBuf> {
        let parts: Vec<_> =
            glob.split(std::path::is_separator).filter(|part| !matches!(*part, "" | ".")).collect();
        let last = parts.split_last().filter(|(name, _)| **name != "**");
        let Some((name, above)) = last.and_then(|(name, above)| Some((matcher(name)?, above)))
        else {
            return Vec::new();
        };
        let descend = |folders, part: &&str| self.descend(files, folders, part);
        let mut matched = Vec::new();
        for folder in above.iter().fold(BTreeSet::from([root.to_owned()]), descend) {
            let entries = self.list(files, &files.resolve(&folder)).filter(|(path, kind, _)| {
                matches!(kind, FileKind::File | FileKind::Unknown)
                    && path.file_name().is_some_and(|file| name.is_match(file))
            });
            matched.extend(entries.map(|(path, ..)| path));
        }
        self.names.push(name);
        matched
    }

    /// Whether a change to this path may add a file or take one away.
    pub(super) fn may_depend_on(&self, files: &dyn Files, path: &Path) -> bool {
        let is_listed = path.parent().is_some_and(|folder| self.folders.contains(folder));
        let is_named = || {
            path.file_name().is_some_and(|file| self.names.iter().any(|name| name.is_match(file)))
        };
        let holds_listed = self
            .folders
            .range(path.to_owned()..)
            .next()
            .is_some_and(|below| below.starts_with(path));
        holds_listed || is_listed && (is_named() || files.is_folder(path))
    }

    fn descend(
        &mut self,
        files: &Audit<'_>,
        mut folders: BTreeSet<PathBuf>,
        part: &str,
    ) -> BTreeSet<PathBuf> {
        if !part.contains(['*', '?', '[']) {
            return folders.iter().map(|folder| normalized(&folder.join(part))).collect();
        }
        let (name, mut found) = (matcher(part), BTreeSet::new());
        // A folder comes before those below it, so none is listed twice.
        while let Some(folder) = folders.pop_first() {
            let below = self.list(files, &folder).filter(|(_, kind, _)| *kind == FileKind::Folder);
            if part == "**" {
                // Nothing in git's own folder is a document, and watching it would be noisy.
                folders.extend(
                    below
                        .filter(|(path, _, is_link)| !is_link && !path.ends_with(".git"))
                        .map(|(path, ..)| path),
                );
                found.insert(folder);
            } else {
                let is_named = |path: &PathBuf| {
                    name.as_ref()
                        .zip(path.file_name())
                        .is_some_and(|(name, file)| name.is_match(file))
                };
                found.extend(below.map(|(path, ..)| path).filter(is_named));
            }
        }
        found
    }

    fn list(
        &mut self,
        files: &Audit<'_>,
        folder: &Path,
    ) -> impl Iterator<Item = (PathBuf, FileKind, bool)> + use<> {
        let folder = folder.to_owned();
        self.folders.insert(folder.clone());
        let entries = files.entries(&folder).into_iter();
        entries.map(move |entry| (folder.join(entry.name), entry.kind, entry.is_link))
    }
}

fn matcher(part: &str) -> Option<GlobMatcher> {
    let pattern = part.replace('{', "[{]").replace('}', "[}]");
    let mut glob = GlobBuilder::new(&pattern);
    // pathlib ignores case on Windows alone, and not on macOS.
    glob.backslash_escape(false).allow_unclosed_class(true).case_insensitive(cfg!(windows));
    Some(glob.build().ok()?.compile_matcher())
}
