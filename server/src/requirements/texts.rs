//! Keeps a workspace's prose and code in step with its files and its items.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Workspace;
use super::code::{Codebase, IGNORE_FILE};
use super::graph::LOCAL;
use super::item::Item;
use super::text_index::{FileRole, MAX_CODE_BYTES};
use super::tree::ItemChange;
use super::uid::without_namespace;
use crate::model::{CodeSettings, Files, Stale, is_markdown, slashed};
use crate::text::listed;

const PARTLY_IN_VIEW: &str =
    "code elsewhere in this repository was not read; a check of its root covers all citations";

/// What the search of the workspace's folders has found.
pub(crate) trait Surveyed: Sync {
    /// Every file in view, items aside.
    fn paths(&self) -> Vec<&Path>;

    fn has(&self, path: &Path) -> bool;

    fn is_excluded(&self, path: &Path) -> bool;

    /// The outermost folder that is searched, at or above a path.
    fn searched_from(&self, path: &Path) -> Option<&Path>;

    fn code_settings(&self, root: &Path) -> CodeSettings;

    /// Whether any of the last three may answer otherwise than at the last update.
    fn is_rearranged(&self) -> bool;
}

impl Workspace {
    /// Reads the changed prose and code. Says whether any citation may have changed.
    pub(super) fn update_texts(
        &mut self,
        files: &dyn Files,
        surveyed: &dyn Surveyed,
        changed: &[PathBuf],
        is_rebuilt: bool,
        stale: &mut Stale,
    ) -> bool {
        let is_boundary = |path: &PathBuf| path.ends_with(".git") || path.ends_with(IGNORE_FILE);
        let mut reads_all = surveyed.is_rearranged() || changed.iter().any(is_boundary);
        if reads_all || is_rebuilt {
            let now = self.find_codebases(files, surveyed);
            reads_all |= now.len() != self.codebases.len()
                || now.values().zip(self.codebases.values()).any(|(a, b)| !a.is_laid_out_like(b));
            self.codebases = now;
        }
        let mut paths: Vec<&Path> = changed.iter().map(PathBuf::as_path).collect();
        if reads_all {
            paths.extend(surveyed.paths());
            paths.sort_unstable_by_key(|path| path.as_os_str());
            paths.dedup_by_key(|path| path.as_os_str());
            stale.extend(
                self.coverage
                    .keys()
                    .filter_map(|root| self.project(root))
                    .flat_map(|project| project.files()),
            );
        }
        let codebases = &self.codebases;
        let role_of = |path: &Path| {
            let is_markdown = surveyed.has(path).then(|| is_markdown(path))?;
            let codebase = path.ancestors().find_map(|folder| codebases.get(folder));
            // A link's target is read under its own name, or else is not this repository's.
            let is_code = codebase.is_some_and(|codebase| codebase.holds_code_at(path))
                && !surveyed.is_excluded(path)
                && files.link_target(path).is_none();
            (is_markdown || is_code).then_some(FileRole { is_markdown, is_code })
        };
        self.texts.update(files, &paths, role_of, stale) || reads_all
    }

    fn find_codebases(
        &self,
        files: &dyn Files,
        surveyed: &dyn Surveyed,
    ) -> BTreeMap<Arc<Path>, Codebase> {
        let mut all = BTreeMap::new();
        for project in self.projects() {
            let repository = files.find_above(&project.root, ".git");
            let opened = surveyed.searched_from(&project.root).unwrap_or(&project.root);
            let root: Arc<Path> = repository.as_deref().unwrap_or(opened).into();
            let new = || Codebase::new(files, root.clone(), root.starts_with(opened));
            let codebase = all.entry(root.clone()).or_insert_with(new);
            codebase.add(project, surveyed.code_settings(&project.root));
        }
        all
    }

    /// Marks the prose and code whose findings may rest on these items.
    pub(super) fn mark_texts_about(&self, changes: &[&ItemChange], stale: &mut Stale) {
        for change in changes {
            let [old, new] = [&change.old, &change.new].map(Option::as_deref);
            let is_restated =
                old.map(|it| (&it.uid, &it.status)) != new.map(|it| (&it.uid, &it.status));
            for item in old.into_iter().chain(new) {
                // A citation of a test rests on the links between the items too.
                let linked = item.links.iter().map(|link| &link.target).chain([&item.uid]);
                let naming = linked.flat_map(|reference| self.texts.naming(reference));
                stale.extend(naming.filter(|path| self.texts.citing.contains(*path)).cloned());
                if is_restated {
                    stale.extend(self.texts.naming(&item.uid).cloned());
                    self.mark_items_that_mention(item, stale);
                }
            }
        }
    }

    /// Mentions in items are not indexed, so they are sought only for an item that is or was dead.
    fn mark_items_that_mention(&self, item: &Item, stale: &mut Stale) {
        for graph in self.projects().map(|project| &project.graph) {
            let mut configs = graph.scopes.iter().map(|(_, scope)| &scope.config);
            if configs.any(|it| it.is_dead(&item.status) || it.is_tombstone(&item.status)) {
                let own = graph.members().filter(|member| member.scope == LOCAL);
                let mentioning = own.map(|member| &member.item).filter(|other| {
                    other.mentions.iter().any(|one| without_namespace(&one.reference) == item.uid)
                });
                stale.extend(mentioning.map(|other| other.path.clone()));
            }
        }
    }

    /// The files that were too large to search, where code has citations at all.
    pub(crate) fn oversized_code(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.texts.oversized.iter().filter(|path| self.has_citations_around(path))
    }

    /// The prose and code that was not searched.
    pub(crate) fn text_notes(&self) -> Vec<(Arc<Path>, String)> {
        let mut notes = Vec::new();
        for (path, error) in &self.texts.unread {
            let project = self.project_of(path).map(|project| &project.root);
            if let Some(root) = project.or_else(|| Some(&self.codebase_of(path)?.root)) {
                let name = slashed(path, root);
                notes.push((
                    root.clone(),
                    format!("{name} was not searched for mentions: it {error}"),
                ));
            }
        }
        for Codebase { root, is_whole, ignore_error, .. } in self.codebases.values() {
            let mut note = |text: String| notes.push((root.clone(), text));
            if let Some(error) = ignore_error {
                note(format!("{IGNORE_FILE} was not applied in full: it {error}"));
            }
            if !is_whole {
                note(PARTLY_IN_VIEW.to_owned());
            }
            let oversized = self.oversized_code().filter(|path| path.starts_with(root));
            let oversized: Vec<_> = oversized.collect();
            if !oversized.is_empty() {
                let names = listed(oversized.iter().map(|path| slashed(path, root)));
                let limit = MAX_CODE_BYTES >> 20;
                note(format!("files over {limit} MiB were not searched for citations: {names}"));
            }
        }
        notes
    }
}
