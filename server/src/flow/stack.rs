//! The stack that beadloom assumes for a project without `flow.yml`.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use super::config::Config;
use crate::model::{FileKind, Files, Listing};

const SUFFIXES: [(&str, &str); 4] =
    [(".py", "python"), (".ts", "typescript"), (".vue", "vuejs"), (".js", "javascript")];

/// An editor watches each folder that is listed, and this search enters even `node_modules`.
const MAX_LIVE_FOLDERS: usize = 500;

/// Detects the stack from file names. As in beadloom, names that git ignores count too.
pub(super) fn detect(files: &dyn Files, root: &Path, is_live: bool) -> Config {
    let mut found = BTreeSet::new();
    let mut waiting = VecDeque::from([root.to_owned()]);
    let mut folders_left = if is_live { MAX_LIVE_FOLDERS } else { usize::MAX };
    let mut has_skipped_a_folder = false;
    while found.len() < SUFFIXES.len()
        && folders_left > 0
        && let Some(folder) = waiting.pop_front()
    {
        folders_left -= 1;
        let Ok(Listing(entries)) = files.list(&folder) else {
            has_skipped_a_folder = true;
            continue;
        };
        for entry in entries {
            let name = entry.name.to_string_lossy();
            let hit = SUFFIXES.iter().find(|(suffix, _)| name.ends_with(suffix));
            found.extend(hit.map(|&(_, stack)| stack));
            let is_source_root = folder == root && (name == "src" || name == "app");
            if entry.kind == FileKind::Folder && (!entry.is_link || is_source_root) {
                waiting.push_back(folder.join(&entry.name));
            }
        }
    }
    let is_cut_short =
        found.len() < SUFFIXES.len() && (has_skipped_a_folder || !waiting.is_empty());
    if found.is_empty() {
        found.insert("python");
    }
    Config::assumed(found.into_iter().map(str::to_owned).collect(), is_cut_short)
}
