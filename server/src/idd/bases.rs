//! The folders under which a reference such as `@agents/x` is looked for. They follow from where
//! the file is, so that its verdict is the same whichever path led to it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::bundles::BUNDLE_FILES;
use crate::model::{FileKind, Files, Search};

const PRIMITIVE_FOLDERS: [&str; 4] = ["agents", "intents", "triggers", "behaviors"];

/// The folders at or above `folder` that hold primitives, the nearest first. They end at the root of
/// the repository. Outside one, the workspace folder is among them.
pub(super) fn above(files: &dyn Files, folder: &Path, workspace: &Path) -> Vec<PathBuf> {
    let repository = files.find_above(folder, ".git");
    let is_inside = |base: &PathBuf| repository.as_ref().is_none_or(|top| base.starts_with(top));
    let mut bases = BTreeSet::from([repository.as_deref().unwrap_or(workspace).to_owned()]);
    for name in PRIMITIVE_FOLDERS {
        let next = |base: &PathBuf| files.find_above(base.parent()?, name);
        bases.extend(
            std::iter::successors(files.find_above(folder, name), next).take_while(is_inside),
        );
    }
    bases.into_iter().rev().collect()
}

/// The files of the bundles that lie above or beside the way from a repository's root down to any
/// of `paths`, outside the `searched` folders. A search of the whole repository would find them too.
pub(crate) fn neighbouring_bundles<'a>(
    files: &dyn Files,
    paths: impl Iterator<Item = &'a Path>,
    searched: &[PathBuf],
) -> Vec<PathBuf> {
    let is_outside = |folder: &&Path| !searched.iter().any(|top| folder.starts_with(top));
    let way: BTreeSet<_> =
        paths.flat_map(|path| path.ancestors().skip(1).filter(is_outside)).collect();
    let mut roots = BTreeSet::new();
    for folder in way {
        let Some(top) = &files.find_above(folder, ".git") else { continue };
        let found = files.search(Search { is_deep: false, top, ..Search::below(folder) }).entries;
        let folders = found.into_iter().filter(|(_, kind)| *kind == FileKind::Folder);
        roots.extend(folders.map(|(path, _)| path).chain([folder.to_owned()]));
    }
    let candidates = roots.iter().flat_map(|root| BUNDLE_FILES.map(|name| root.join(name)));
    candidates.filter(|file| files.is_file(file)).collect()
}
