//! Every requirements project in view, over shared trees.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Record;
use super::behaviour::Choice;
use super::binding::{Fetch, Store};
use super::blob::BlobId;
use super::code::{Codebase, Coverage};
use super::config::{CONFIG_FILE, ConfigFile, Pin};
use super::graph::{LOCAL, ScopeId};
use super::project::{History, Project};
use super::text_index::TextIndex;
use super::texts::Surveyed;
use super::tree::Changes;
use crate::model::{Behaviour, Files, Finding, Stale};

pub(crate) struct Workspace {
    /// A file means something else under each behaviour, so each has its own trees.
    stores: [Store; 2],
    projects: BTreeMap<Arc<Path>, Project>,
    wanted: Wanted,
    /// The roots of the projects that have documents outside their folders.
    publishing_outside: Vec<Arc<Path>>,
    pub(crate) texts: TextIndex,
    /// By their roots.
    pub(super) codebases: BTreeMap<Arc<Path>, Codebase>,
    /// By the root of each graph that some citation names.
    pub(super) coverage: BTreeMap<Arc<Path>, Coverage>,
    is_strict: bool,
}

/// The root of each project to check, with its `throughline` setting.
pub(crate) type Wanted = BTreeMap<PathBuf, Option<Behaviour>>;

impl Project {
    /// Which of a workspace's stores holds its trees.
    fn store(&self) -> usize {
        self.choice.behaviour() as usize
    }
}

impl Workspace {
    pub(crate) fn new(is_strict: bool) -> Self {
        Self {
            stores: [Behaviour::V4, Behaviour::V5].map(Store::new),
            projects: BTreeMap::new(),
            wanted: Wanted::new(),
            publishing_outside: Vec::new(),
            texts: TextIndex::default(),
            codebases: BTreeMap::new(),
            coverage: BTreeMap::new(),
            is_strict,
        }
    }

    /// Takes in changed paths, and makes the `wanted` projects the ones that are checked.
    pub(crate) fn update(
        &mut self,
        files: &dyn Files,
        wanted: Wanted,
        surveyed: &dyn Surveyed,
        changed: &[PathBuf],
        stale: &mut Stale,
    ) {
        let changes = self.stores.each_mut().map(|store| {
            let trees = store.trees.iter_mut();
            let updates = trees.map(|(root, tree)| (root.clone(), tree.update(files, changed)));
            updates.filter(|(_, changes)| !changes.is_empty()).collect::<FxHashMap<_, Changes>>()
        });
        let mut outdated: Vec<Arc<Path>> = Vec::new();
        for (root, project) in &mut self.projects {
            let (store, changes) = (&mut self.stores[project.store()], &changes[project.store()]);
            if wanted.get(&**root) != self.wanted.get(&**root)
                || !project.update(files, store, changes, changed, stale)
            {
                outdated.push(root.clone());
            }
        }
        let new = wanted.keys().filter(|root| !self.projects.contains_key(root.as_path()));
        outdated.extend(new.map(|root| Arc::from(root.as_path())));
        self.wanted = wanted;
        self.rebuild(files, &outdated, stale);
        let items: Vec<_> = changes.iter().flatten().flat_map(|(_, one)| &one.items).collect();
        self.mark_texts_about(&items, stale);
        let is_rebuilt = !outdated.is_empty();
        let cites = self.update_texts(files, surveyed, changed, is_rebuilt, stale);
        if cites || is_rebuilt || !items.is_empty() {
            self.update_coverage(stale);
        }
    }

    pub(crate) fn set_fetch(
        &mut self,
        files: &dyn Files,
        pin: Pin,
        fetch: Fetch,
        stale: &mut Stale,
    ) {
        if self.fetch(&pin) == Some(&fetch) {
            return;
        }
        for store in &mut self.stores {
            store.fetches.insert(pin.clone(), fetch.clone());
        }
        let mut outdated = Vec::new();
        for (root, project) in &mut self.projects {
            let [is_used, was_used] = project
                .all_bindings()
                .map(|bindings| bindings.pins.iter().any(|(used, _)| *used == pin));
            let store = &mut self.stores[project.store()];
            if is_used && !project.rebind(files, store, stale) {
                outdated.push(root.clone());
            } else if was_used && project.bind_committed_pins(files, store) {
                stale.extend(project.files().chain(self.texts.paths().cloned()));
            }
        }
        self.rebuild(files, &outdated, stale);
        // What is not known while a source loads may be known to be missing once it has failed.
        stale.extend(self.texts.citing.iter().cloned());
        self.update_coverage(stale);
    }

    pub(crate) fn set_history(
        &mut self,
        files: &dyn Files,
        root: &Path,
        history: History,
        stale: &mut Stale,
    ) {
        if let Some(project) = self.projects.get_mut(root) {
            let had_baseline = project.baseline().is_some();
            project.history = history;
            if project.bind_committed_pins(files, &mut self.stores[project.store()]) {
                stale.extend(self.texts.paths().cloned());
            }
            if had_baseline || project.baseline().is_some() {
                stale.extend(project.files());
            }
        }
    }

    /// Builds these projects anew from the trees, without parsing their items again.
    fn rebuild(&mut self, files: &dyn Files, roots: &[Arc<Path>], stale: &mut Stale) {
        for root in roots {
            let before = self.projects.remove(root);
            stale.extend(before.iter().flat_map(Project::files));
            let history = before.map(|project| project.history).unwrap_or_default();
            if let Some(&setting) = self.wanted.get(&**root) {
                let path = root.join(CONFIG_FILE);
                let choice = Choice::new(&ConfigFile::parse(&path, &files.read(&path)), setting);
                let store = &mut self.stores[choice.behaviour() as usize];
                let project =
                    Project::new(files, store, root.clone(), choice, self.is_strict, history);
                stale.extend(project.files());
                self.projects.insert(root.clone(), project);
            }
        }
        let reaches_out = |project: &&Project| {
            let mut documents = project.documents.by_path.keys();
            let [first, last] = [documents.next(), documents.next_back()];
            first.into_iter().chain(last).any(|path| !path.starts_with(&project.root))
        };
        self.publishing_outside =
            self.projects().filter(reaches_out).map(|it| it.root.clone()).collect();
        if !roots.is_empty() {
            stale.extend(self.texts.paths().cloned());
            self.forget_unused();
        }
    }

    fn forget_unused(&mut self) {
        let pins: FxHashSet<Pin> = self.pins().map(|(pin, _)| pin.clone()).collect();
        for (index, store) in self.stores.iter_mut().enumerate() {
            let projects = || self.projects.values().filter(|project| project.store() == index);
            let consulted =
                projects().flat_map(Project::all_bindings).flat_map(|bindings| &bindings.consulted);
            let used: FxHashSet<_> = consulted.chain(projects().map(|own| &own.root)).collect();
            store.trees.retain(|root, _| used.contains(root));
            store.fetches.retain(|pin, _| pins.contains(pin));
        }
    }

    /// Each url source in use, with the file that declares it.
    pub(crate) fn pins(&self) -> impl Iterator<Item = &(Pin, Arc<Path>)> {
        self.projects().flat_map(Project::all_bindings).flat_map(|bindings| &bindings.pins)
    }

    pub(crate) fn fetch(&self, pin: &Pin) -> Option<&Fetch> {
        self.stores.iter().find_map(|store| store.fetches.get(pin))
    }

    /// The baseline records that the current files of some projects already show, by their git
    /// names.
    pub(crate) fn known_records(&self, roots: &[Arc<Path>]) -> FxHashMap<BlobId, Record> {
        let trees = roots
            .iter()
            .filter_map(|root| self.stores[self.project(root)?.store()].trees.get(root));
        let items: Vec<_> =
            trees.flat_map(|tree| tree.items()).filter(|item| !item.is_broken).collect();
        let mut known = FxHashMap::with_capacity_and_hasher(items.len(), Default::default());
        for (item, record) in items.into_iter().filter_map(|item| Some((item, Record::of(item)?))) {
            known.extend(item.blob_with_lf.as_deref().map(|&id| (id, record.clone())));
            known.insert(item.blob, record);
        }
        known
    }

    pub(crate) fn projects(&self) -> impl DoubleEndedIterator<Item = &Project> + Clone {
        self.projects.values()
    }

    pub(crate) fn project(&self, root: &Path) -> Option<&Project> {
        self.projects.get(root)
    }

    /// The innermost project whose folder holds a path, or else one that publishes it.
    pub(crate) fn project_of(&self, path: &Path) -> Option<&Project> {
        self.projects_with(path).next()
    }

    /// The projects whose folders hold a path, the innermost first, and then those that publish it.
    fn projects_with<'a>(&'a self, path: &Path) -> impl Iterator<Item = &'a Project> {
        let holding = path.ancestors().filter_map(|above| self.projects.get(above));
        let publishing = self.publishing_outside.iter().filter_map(|root| self.project(root));
        holding.chain(publishing.filter(move |project| {
            project.documents.by_path.contains_key(path) && !path.starts_with(&project.root)
        }))
    }

    /// Every file that may have findings.
    pub(crate) fn files(&self) -> impl Iterator<Item = Arc<Path>> {
        self.projects().flat_map(Project::files).chain(self.texts.paths().cloned())
    }

    /// Does some of the slow work behind a file's findings. Says whether none is left.
    pub(crate) fn prepare_findings(&self, path: &Path, deadline: Instant) -> bool {
        let mut projects = self.projects_with(path);
        projects.all(|project| project.documents.render_until(&project.graph, path, deadline))
    }

    /// A file's findings, each with the root of the project that judged.
    pub(crate) fn findings(
        &self,
        files: &dyn Files,
        path: &Path,
        out: &mut Vec<(Arc<Path>, Finding)>,
    ) {
        let first = out.len();
        for project in self.projects_with(path) {
            let uncovered = self.judge_coverage(project, path).into_iter().flatten();
            let found = project.findings(path).into_iter().chain(uncovered);
            out.extend(found.map(|finding| (project.root.clone(), finding)));
        }
        out[first..].sort_by(|(a, _), (b, _)| a.cmp(b));
        let in_prose = self.judge_mentions(files, path).into_iter();
        out.extend(in_prose.map(|(project, finding)| (project.root.clone(), finding)));
        for finding in self.judge_code(path) {
            let cited = self.cited_project(path, finding.span);
            let project = cited.or_else(|| self.graphs_around(path).next());
            out.extend(project.map(|project| (project.root.clone(), finding)));
        }
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = (Arc<Path>, String)> {
        let own = self.projects().flat_map(|project| {
            project.notes().into_iter().map(|note| (project.root.clone(), note))
        });
        own.chain(self.text_notes())
    }

    /// Each graph that holds the tree at `root`, with the scope that it has there.
    pub(crate) fn views_of<'a>(
        &'a self,
        root: &Path,
    ) -> impl Iterator<Item = (&'a Project, ScopeId)> {
        self.projects().flat_map(move |project| {
            let scopes = project.graph.scopes.iter();
            scopes
                .filter(move |(_, scope)| scope.root.as_deref() == Some(root))
                .map(move |(index, _)| (project, index))
        })
    }

    /// The graph and scope in which the references of a file are read.
    ///
    /// A file of a source that is not itself being checked is read as its borrower sees it.
    pub(crate) fn view_of(&self, path: &Path) -> Option<(&Project, ScopeId)> {
        let scopes = self.projects().flat_map(|project| {
            project.graph.scopes.iter().map(move |(scope, _)| (project, scope))
        });
        let depth = |&(project, scope): &(&Project, ScopeId)| {
            let root =
                project.graph.scopes[scope].root.as_ref().filter(|root| path.starts_with(root))?;
            Some((root.as_os_str().len(), scope == LOCAL))
        };
        let innermost = scopes.filter(|view| depth(view).is_some()).rev().max_by_key(depth);
        innermost.or_else(|| Some((self.project_of(path)?, LOCAL)))
    }
}
