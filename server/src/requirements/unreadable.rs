//! The folders of a project that were not listed, any of which may hold items or documents.

use std::path::{Path, PathBuf};

use super::register::MANIFEST;
use crate::model::{FileKind, Files, Finding, Search, Unreadable, slashed};
use crate::text::Span;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct UnreadableFolders {
    /// These make the project incomplete.
    refused: Vec<Unreadable>,
    /// git ignores these, like a database's data folder, so a note is enough. tl skips them too.
    noted: Vec<Unreadable>,
    /// tl passes over these, so they change no verdict. But a register may be missing for them.
    gaps: Vec<Unreadable>,
    /// Links to registers, which tl does not follow.
    linked: Vec<PathBuf>,
}

impl UnreadableFolders {
    pub(super) fn new(files: &dyn Files, root: &Path, failures: Vec<Unreadable>) -> Self {
        let mut folders = Self::default();
        for failure in failures {
            let is_passed_over = files.kind(&failure.path) == Some(FileKind::BrokenLink)
                || failure.path.ends_with(MANIFEST);
            match (is_passed_over, is_ignored(files, root, &failure.path)) {
                (false, false) => folders.refused.push(failure),
                (false, true) => folders.noted.push(failure),
                (true, false) => folders.gaps.push(failure),
                (true, true) => {}
            }
        }
        folders
    }

    pub(super) fn with_linked(self, linked: Vec<PathBuf>) -> Self {
        Self { linked, ..self }
    }

    pub(super) fn gaps(&self) -> &[Unreadable] {
        &self.gaps
    }

    /// Whether a note is about this path.
    pub(super) fn mentions(&self, path: &Path) -> bool {
        self.gaps.iter().map(|gap| &gap.path).chain(&self.linked).any(|known| known == path)
    }

    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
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
        let gap = move |gap: &Unreadable| {
            format!("{}; like tl, flowline checked the project without it", gap.describe(root))
        };
        let link = move |link: &PathBuf| {
            let name = slashed(link, root);
            format!(
                "`{name}` is a link to a register; tl follows none, so its items are not loaded"
            )
        };
        self.noted
            .iter()
            .map(note)
            .chain(self.gaps.iter().map(gap))
            .chain(self.linked.iter().map(link))
    }
}

fn is_ignored(files: &dyn Files, root: &Path, path: &Path) -> bool {
    path.parent().filter(|parent| parent.starts_with(root)).is_some_and(|folder| {
        let found = files.search(Search { folder, is_deep: false, ..Search::below(root) });
        found.entries.iter().all(|(entry, _)| entry != path)
    })
}
