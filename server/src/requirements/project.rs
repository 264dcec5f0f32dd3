//! One project being checked: its graph, and all else that its findings rest on.
//!
//! Findings are not stored. An update says which files' findings may have moved, and those are
//! worked out when asked for, so that the edited file can be answered first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::baseline::{Baseline, Record};
use super::behaviour::Choice;
use super::binding::{Bindings, Store};
use super::documents::{Documents, Published};
use super::filter::Selection;
use super::graph::{Edge, Graph, Invalidation, LOCAL, Member, MemberId, ScopeId};
use super::moved::MovedSources;
use super::rules;
use super::singles::Singles;
use super::tree::{Changes, ItemChange};
use crate::model::{Files, Finding, Severity, Stale, slashed};
use crate::text::listed;

/// How far the git baseline has come.
#[derive(Clone, Default)]
pub(crate) enum History {
    #[default]
    Unread,
    /// Says why there is none.
    Unavailable(String),
    Read(Arc<Baseline>),
}

pub(crate) struct Project {
    pub(crate) root: Arc<Path>,
    pub(crate) choice: Choice,
    pub(crate) graph: Graph,
    pub(crate) documents: Documents,
    pub(super) is_strict: bool,
    pub(super) history: History,
    /// Those whose pins differ from the baseline's.
    pub(crate) moved: MovedSources,
    /// One for each coverage rule.
    pub(super) coverage: Vec<Selection>,
    pub(super) published: Published,
    /// One for each filter that publishes.
    pub(super) publishing: Vec<Selection>,
    pub(super) singles: Singles,
    /// How many of the project's own files have each status.
    pub(super) statuses: BTreeMap<SmolStr, usize>,
    /// These all stand in one file, the configuration, so they are kept rather than sought.
    pub(super) borrowed_findings: FxHashMap<MemberId, Vec<Finding>>,
    strays: BTreeMap<PathBuf, Finding>,
}

/// All that the configuration's own findings can see of the items.
#[derive(PartialEq)]
struct ConfigInputs {
    statuses: Vec<SmolStr>,
    is_empty: bool,
    /// One for each coverage rule.
    has_local_matches: Vec<bool>,
    has_borrowed_matches: Vec<bool>,
}

impl Project {
    pub(super) fn new(
        files: &dyn Files,
        store: &mut Store,
        root: Arc<Path>,
        choice: Choice,
        is_strict: bool,
        history: History,
    ) -> Self {
        let bindings = Bindings::of_project(files, store, &root);
        let tree = &store.trees[&root];
        let config = tree.config.clone();
        let mut graph = Graph::new(store, tree, bindings);
        graph.read_named_files(files, &[]);
        let invalidated = graph.settle();
        let mut statuses = BTreeMap::new();
        for member in
            graph.members().filter(|member| member.scope == LOCAL && !member.item.is_broken)
        {
            *statuses.entry(member.item.status.clone()).or_default() += 1;
        }
        let mut project = Self {
            documents: Documents::read(files, &root, &config),
            coverage: config
                .coverage
                .iter()
                .map(|rule| Selection::new(&graph, rule.filter.clone(), false))
                .collect(),
            singles: Singles::new(&graph),
            moved: MovedSources::default(),
            published: Published::default(),
            publishing: Vec::new(),
            borrowed_findings: FxHashMap::default(),
            strays: tree.strays.clone(),
            root,
            choice,
            graph,
            is_strict,
            history,
            statuses,
        };
        project.bind_committed_pins(files, store);
        project.republish();
        project.judge_borrowed(&invalidated.stale);
        project
    }

    /// Applies changes to the trees that it uses. Gives up, with `false`, if it must be built anew.
    pub(super) fn update(
        &mut self,
        files: &dyn Files,
        store: &mut Store,
        changes: &FxHashMap<Arc<Path>, Changes>,
        changed: &[PathBuf],
        stale: &mut Stale,
    ) -> bool {
        let of_scope =
            |scope: ScopeId| Some((scope, changes.get(self.graph.scopes[scope].root.as_ref()?)?));
        let own: Vec<(ScopeId, &Changes)> =
            self.graph.scopes.iter().filter_map(|(scope, _)| of_scope(scope)).collect();
        let is_applicable = |&(scope, changes): &(ScopeId, &Changes)| {
            !changes.needs_rebuild
                && self.moved.edition(&self.graph.scopes[scope].name).is_none()
                && changes.items.iter().all(|change| self.graph.keeps_prefixes(scope, change))
        };
        let is_earlier_edition = |root| !self.graph.bindings.consulted.contains(root);
        let mut consulted = self.moved.bindings.consulted.iter();
        if !own.iter().all(is_applicable)
            || consulted.any(|root| changes.contains_key(root) && is_earlier_edition(root))
        {
            return false;
        }
        let mut is_restyled = false;
        for (scope, changes) in &own {
            if let Some(before) = &changes.config_before_restyling {
                is_restyled = true;
                self.graph.restyle(*scope, before, store);
            }
        }
        let is_rebound = match is_restyled {
            true => self.rebind(files, store, stale),
            false => self.rebind_if_needed(files, store, changes, changed, stale),
        };
        if !is_rebound {
            return false;
        }
        let config_inputs = self.config_inputs();
        let mut are_singles_changed = false;
        for (scope, changes) in own {
            for change in &changes.items {
                self.graph.apply(scope, change);
                if scope == LOCAL {
                    self.note_own_change(change, stale);
                    are_singles_changed |= self.singles.is_changed_by(change);
                }
            }
            if scope == LOCAL && !changes.strays.is_empty() {
                self.strays = store.trees[&self.root].strays.clone();
                stale.extend(changes.strays.iter().cloned());
            }
        }
        self.graph.read_named_files(files, changed);
        let mut invalidated = self.graph.settle();
        if !invalidated.touched.is_empty() {
            self.documents.forget_renderings();
        }
        let mut is_all_stale = false;
        if are_singles_changed {
            let before = std::mem::replace(&mut self.singles, Singles::new(&self.graph));
            is_all_stale |= before != self.singles;
        }
        for selection in self.coverage.iter_mut().chain(&mut self.publishing) {
            is_all_stale |= selection.update(&self.graph, &mut invalidated);
        }
        let documents = self.documents.update(files, &self.root, &self.graph.config, changed);
        is_all_stale |= !documents.is_empty() && self.republish();
        stale.extend(documents);
        if is_all_stale {
            invalidated.stale.extend(self.graph.members().map(|member| member.id));
        } else if is_restyled {
            invalidated.stale.extend(rules::uncovered(self));
        }
        let is_config_stale = self.judge_borrowed(&invalidated.stale)
            || is_all_stale
            || is_restyled
            || config_inputs != self.config_inputs();
        self.mark_stale_files(&invalidated, is_config_stale, stale);
        true
    }

    /// An edit to a source's item changes its edition, which may fold, unfold or end a conflict.
    fn rebind_if_needed(
        &mut self,
        files: &dyn Files,
        store: &mut Store,
        changes: &FxHashMap<Arc<Path>, Changes>,
        changed: &[PathBuf],
        stale: &mut Stale,
    ) -> bool {
        let is_affected = |root: &Arc<Path>| {
            let is_unread = !store.trees.contains_key(root);
            changes.contains_key(root)
                || changed
                    .iter()
                    .any(|path| root.starts_with(path) || is_unread && path.starts_with(root))
        };
        !self.graph.bindings.consulted.iter().any(is_affected) || self.rebind(files, store, stale)
    }

    /// Binds the sources again. Says whether the graph still fits the result.
    pub(super) fn rebind(
        &mut self,
        files: &dyn Files,
        store: &mut Store,
        stale: &mut Stale,
    ) -> bool {
        let bindings = Bindings::of_project(files, store, &self.root);
        if !bindings.resolves_like(&self.graph.bindings) {
            return false;
        }
        if bindings.findings != self.graph.bindings.findings {
            stale.insert(self.graph.config.path.clone());
        }
        self.graph.bindings = bindings;
        true
    }

    /// Binds the committed pins, where they differ. Says whether that may change any finding.
    pub(super) fn bind_committed_pins(&mut self, files: &dyn Files, store: &mut Store) -> bool {
        let committed = self.baseline().and_then(|baseline| baseline.config.as_ref());
        let moved = MovedSources::since(files, store, &self.graph, committed);
        let before = std::mem::replace(&mut self.moved, moved);
        !before.is_empty() || !self.moved.is_empty()
    }

    /// The bindings in force, and those of the committed pins.
    pub(super) fn all_bindings(&self) -> [&Bindings; 2] {
        [&self.graph.bindings, &self.moved.bindings]
    }

    fn note_own_change(&mut self, change: &ItemChange, stale: &mut Stale) {
        stale.insert(change.path.clone());
        if let Some(earlier) =
            self.baseline().and_then(|baseline| baseline.at(&change.path)?.uid.clone())
        {
            self.graph.invalidate(&earlier);
        }
        if !self.graph.scopes[LOCAL]
            .registers
            .iter()
            .any(|loaded| Arc::ptr_eq(loaded, &change.register))
        {
            return;
        }
        if let Some(new) = change.new.as_ref().filter(|new| !new.is_broken) {
            *self.statuses.entry(new.status.clone()).or_default() += 1;
        }
        if let Some(old) = change.old.as_ref().filter(|old| !old.is_broken) {
            self.statuses.entry(old.status.clone()).and_modify(|count| *count -= 1);
            self.statuses.retain(|_, count| *count > 0);
        }
    }

    fn config_inputs(&self) -> ConfigInputs {
        let matching = |count: fn(&Selection) -> usize| {
            self.coverage.iter().map(|rule| count(rule) > 0).collect()
        };
        ConfigInputs {
            statuses: self.statuses.keys().cloned().collect(),
            is_empty: self.graph.is_empty(),
            has_local_matches: matching(|rule| rule.local_matches),
            has_borrowed_matches: matching(|rule| rule.borrowed_matches),
        }
    }

    fn mark_stale_files(
        &self,
        invalidated: &Invalidation,
        is_config_stale: bool,
        stale: &mut Stale,
    ) {
        let graph = &self.graph;
        let own = invalidated
            .stale
            .iter()
            .filter_map(|&id| graph.member(id))
            .filter(|member| member.scope == LOCAL);
        stale.extend(own.map(|member| member.item.path.clone()));
        let has_tombstones = self
            .baseline()
            .is_some_and(|baseline| baseline.tombstones(&graph.config).next().is_some());
        if is_config_stale || invalidated.uid_set_changed && has_tombstones {
            stale.insert(graph.config.path.clone());
            stale.extend(self.manifests());
        }
        if invalidated.borrowed_uid_set_changed {
            // Neither a mention nor the suggestion for a dangling link is in the index.
            let is_dangling =
                |edge: Edge<'_>| edge.slot().is_some_and(|slot| graph.target(slot).is_none());
            let may_cite_unseen = |member: &Member| {
                !member.item.mentions.is_empty() || member.edges().any(is_dangling)
            };
            let citing =
                graph.members().filter(|member| member.scope == LOCAL && may_cite_unseen(member));
            stale.extend(citing.map(|member| member.item.path.clone()));
        }
        if !invalidated.touched.is_empty() {
            // These look at the whole graph, so they wait for a pause in the typing.
            stale.defer(self.documents.by_path.keys().cloned());
            let is_idle = |rule: &Selection| rule.local_matches + rule.borrowed_matches == 0;
            stale.defer(self.coverage.iter().any(is_idle).then(|| graph.config.path.clone()));
        }
    }

    /// Takes in the documents' directives. Says whether they now publish anything else.
    fn republish(&mut self) -> bool {
        let published = self.documents.published(true);
        if published == self.published {
            return false;
        }
        let mut known = std::mem::take(&mut self.publishing);
        let select = |filter| match known.iter().position(|selection| selection.filter == filter) {
            Some(index) => known.swap_remove(index),
            None => Selection::new(&self.graph, filter, true),
        };
        self.publishing = published
            .filters
            .iter()
            .filter_map(|text| self.graph.config.parse_filter(text).ok())
            .map(select)
            .collect();
        self.published = published;
        true
    }

    /// Says whether any of them has or had findings.
    fn judge_borrowed(&mut self, ids: &[MemberId]) -> bool {
        let judge = |&id: &MemberId| {
            let member = self.graph.member(id).filter(|member| member.scope != LOCAL);
            let findings = member.map(|member| rules::judge_item(self, member)).unwrap_or_default();
            (!findings.is_empty() || self.borrowed_findings.contains_key(&id))
                .then_some((id, findings))
        };
        let judged: Vec<_> = ids.par_iter().with_min_len(512).filter_map(judge).collect();
        let has_any = !judged.is_empty();
        for (id, findings) in judged {
            if findings.is_empty() {
                self.borrowed_findings.remove(&id);
            } else {
                self.borrowed_findings.insert(id, findings);
            }
        }
        has_any
    }

    pub(crate) fn awaits_history(&self) -> bool {
        matches!(self.history, History::Unread)
    }

    pub(crate) fn baseline(&self) -> Option<&Baseline> {
        if let History::Read(baseline) = &self.history { Some(baseline) } else { None }
    }

    pub(super) fn is_occupied(&self, path: &Path) -> bool {
        self.graph.member_at(LOCAL, path).is_some_and(|member| !member.is_shadowed)
    }

    /// The committed file that an item's earlier status is taken from: by path, else by UID.
    pub(super) fn committed(&self, member: &Member) -> Option<&Record> {
        let baseline = self.baseline().filter(|_| member.scope == LOCAL)?;
        let copies =
            self.graph.copies(member.slot).filter(|copy| !copy.is_shadowed && copy.scope == LOCAL);
        let in_place = copies.rev().find_map(|copy| baseline.at(&copy.item.path));
        in_place
            .or_else(|| Some(baseline.vacated(&member.item.uid, |path| self.is_occupied(path))?.1))
    }

    fn manifests(&self) -> impl Iterator<Item = &Path> {
        let own = &self.graph.scopes[LOCAL];
        own.all_registers().map(|register| &*register.manifest)
    }

    /// Every file that may have findings, Markdown that is not published aside.
    pub(super) fn files(&self) -> impl Iterator<Item = Arc<Path>> {
        let items = self
            .graph
            .members()
            .filter(|member| member.scope == LOCAL)
            .map(|member| member.item.path.clone());
        let others = self.strays.keys().chain(self.documents.by_path.keys()).map(PathBuf::as_path);
        items.chain(self.manifests().chain(others).chain([&*self.graph.config.path]).map(Arc::from))
    }

    /// Whether an item has an error in a value that a directive may select by, or show.
    pub(crate) fn may_publish_mistakes(&self) -> bool {
        let is_mistake = |finding: &Finding| {
            finding.severity == Severity::Error && rules::ABOUT_VALUES.contains(&finding.rule)
        };
        *self.documents.has_mistaken_items.get_or_init(|| {
            let mut own = self.graph.members().filter(|member| member.scope == LOCAL);
            own.any(|member| rules::judge_item(self, member).iter().any(is_mistake))
        })
    }

    pub(crate) fn findings(&self, path: &Path) -> Vec<Finding> {
        if let Some(member) = self.graph.member_at(LOCAL, path) {
            rules::judge_item(self, member)
        } else if *self.graph.config.path == *path {
            rules::judge_config(self)
        } else if self.documents.by_path.contains_key(path) {
            self.documents.judge(&self.graph, path)
        } else if let Some(stray) = self.strays.get(path) {
            vec![stray.clone()]
        } else {
            rules::judge_manifest(self, path)
        }
    }

    /// What was not checked and why, and then which behaviour applies.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let unchecked = match self.graph.bindings.pins.is_empty() {
            true => "status transitions and erased tombstones were not checked",
            false => {
                "status transitions, erased tombstones and citations of moved pins were not checked"
            }
        };
        match &self.history {
            History::Unavailable(why) => notes.push(format!("{unchecked}: {why}")),
            History::Read(baseline) if !baseline.lost.is_empty() => {
                let lost = listed(baseline.lost.iter().map(|path| slashed(path, &self.root)));
                notes.push(format!(
                    "{unchecked} in the committed files that git does not have here: {lost}"
                ));
            }
            History::Read(_) | History::Unread => {}
        }
        notes.extend(self.baseline().and_then(|baseline| baseline.fork.note()));
        notes.extend(self.moved.notes());
        let is_new = self.baseline().is_some_and(|it| it.config.is_none() && it.lost.is_empty());
        if is_new && !self.graph.bindings.pins.is_empty() {
            let why = "the base has no throughline.toml in this folder";
            notes.push(format!("citations of moved pins were not checked: {why}"));
        }
        notes.extend(self.graph.scopes[LOCAL].unreadable.notes(&self.root));
        let of_documents = self.documents.unreadable.notes(&self.root);
        notes.extend(of_documents.filter(|note| !notes.contains(note)).collect::<Vec<_>>());
        let missing = self.graph.bindings.sources.iter().filter(|source| source.root.is_none());
        notes.extend(missing.map(|source| {
            format!(
                "citations of `{}`, and of any source that it brings, were not checked",
                source.name
            )
        }));
        let damaged = self.graph.config.damaged_tables();
        if !damaged.is_empty() {
            let tables = listed(damaged.iter());
            notes.push(format!(
                "rules that rest on these tables of throughline.toml were not checked: {tables}"
            ));
        }
        notes.push(self.choice.to_string());
        notes
    }
}
