//! The folders of a project that could not be listed, any of which may hold items or documents.

use std::path::Path;

use crate::model::{Files, Finding, Search, Unreadable};
use crate::text::Span;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct UnreadableFolders {
    /// These make the project incomplete.
    refused: Vec<Unreadable>,
    /// git ignores these, like a database's data folder, so a note is enough. tl skips them too.
    noted: Vec<Unreadable>,
}

impl UnreadableFolders {
    pub(super) fn new(files: &dyn Files, root: &Path, failures: Vec<Unreadable>) -> Self {
        let is_ignored = |failure: &Unreadable| {
            let parent = failure.path.parent().filter(|parent| parent.starts_with(root));
            parent.is_some_and(|folder| {
                let found = files.search(Search { folder, is_deep: false, ..Search::below(root) });
                found.entries.iter().all(|(path, _)| *path != failure.path)
            })
        };
        let (noted, refused) = failures.into_iter().partition(is_ignored);
        Self { refused, noted }
    }

    pub(super) fn hides_anything(&self) -> bool {
        !self.refused.is_empty()
    }

    /// For the configuration of the project at `root`.
    pub(super) fn findings(&self, root: &Path) -> impl Iterator<Item = Finding> {
        self.refused.iter().map(move |folder| folder.finding(root, Span::default()))
    }

    pub(super) fn notes(&self, root: &Path) -> impl Iterator<Item = String> {
        let note = move |folder: &Unreadable| {
            format!("{}; git ignores it, so it is taken to hold no items", folder.describe(root))
        };
        self.noted.iter().map(note)
    }
}
