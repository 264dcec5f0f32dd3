//! Keeps the sources and git baselines of a long-lived world current, without blocking on git.
//!
//! This decides what is due. The caller runs each [`Task`] on a thread of its own, and hands the
//! result back to [`Background::finish`].

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fetch::{FetchedSource, Progress};
use crate::load::cache::{self, PARALLEL_FETCHES};
use crate::load::history::{Revision, by_repository};
use crate::model::Settings;
use crate::requirements::{BlobId, CONFIG_FILE, Fetch, History, Pin, Record};
use crate::world::World;

/// How many repositories are read at once.
const PARALLEL_REPOSITORIES: usize = 4;

#[derive(Default)]
pub(crate) struct Background {
    /// Nothing is fetched while this is set, as when it is not yet known whether we are offline.
    pub(crate) is_network_paused: bool,
    /// Pins whose origin has been asked since their configuration was last saved.
    checked: BTreeSet<Pin>,
    /// What those origins said. The world forgets a pin while it is typed over.
    answers: BTreeMap<Pin, Fetch>,
    fetching: BTreeSet<Pin>,
    baselines: FxHashMap<Arc<Path>, BaselineState>,
    repositories_being_read: usize,
    /// Folders of refs, which lie outside `.git` for a bare or separate repository.
    ref_folders: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct BaselineState {
    revision: Option<Revision>,
    is_being_read: bool,
    is_current: bool,
}

/// Work that blocks on git.
pub(crate) enum Task {
    Fetch { settings: Settings, pin: Pin },
    FindRevision { settings: Settings, repository: Option<PathBuf>, roots: Vec<Arc<Path>> },
    ReadHistory { roots: Vec<Arc<Path>>, revision: Revision, known: FxHashMap<BlobId, Record> },
}

pub(crate) enum TaskResult {
    Source(FetchedSource),
    Revision { roots: Vec<Arc<Path>>, revision: Revision },
    Histories(Vec<(Arc<Path>, History)>),
}

impl Task {
    /// `watch` is given each folder of refs before it is read. It must start watching that folder
    /// and pass it to [`Background::add_ref_folder`].
    pub(crate) fn run(self, progress: Progress<'_>, watch: &dyn Fn(&Path)) -> TaskResult {
        match self {
            Self::Fetch { settings, pin } => {
                TaskResult::Source(FetchedSource::fetch(&settings, pin, progress))
            }
            Self::FindRevision { settings, repository, roots } => {
                let revision = Revision::find(&settings, repository.as_deref(), watch);
                TaskResult::Revision { revision, roots }
            }
            Self::ReadHistory { roots, revision, known } => {
                let histories = revision.read(&roots, || known);
                TaskResult::Histories(roots.into_iter().zip(histories).collect())
            }
        }
    }
}

impl Background {
    pub(crate) fn is_fetching(&self) -> bool {
        !self.fetching.is_empty()
    }

    /// Whether no task is running or waiting for the network.
    pub(crate) fn is_idle(&self) -> bool {
        let is_reading = self.repositories_being_read > 0;
        !(is_reading || self.is_fetching() || self.is_network_paused)
    }

    pub(crate) fn add_ref_folder(&mut self, folder: PathBuf) {
        self.ref_folders.insert(folder);
    }

    /// Notes that a file changed on the disk.
    pub(crate) fn note_change(&mut self, path: &Path) {
        if path.ends_with(CONFIG_FILE) {
            self.recheck_sources();
        }
        let is_in_git_folder = path.iter().any(|part| part == ".git")
            || path.parent().is_some_and(|folder| self.ref_folders.contains(folder));
        let is_index_or_lock =
            path.ends_with("index") || path.extension().is_some_and(|kind| kind == "lock");
        if is_in_git_folder && !is_index_or_lock {
            self.recheck_baselines();
        }
    }

    /// Has every ref looked up at its origin once more.
    pub(crate) fn recheck_sources(&mut self) {
        self.checked.clear();
        self.answers.clear();
    }

    pub(crate) fn recheck_baselines(&mut self) {
        for baseline in self.baselines.values_mut() {
            baseline.is_current = false;
        }
    }

    /// Returns the tasks that are due, and counts them as running.
    pub(crate) fn start(&mut self, world: &mut World) -> Vec<Task> {
        // What is in the cache is used at once, and checked against its origin afterwards.
        while let Some((pin, fetch)) = next_known_without_git(world, &self.answers) {
            world.set_fetch(pin, fetch);
        }
        let mut tasks = self.due_fetches(world);
        tasks.extend(self.due_baselines(world));
        tasks
    }

    /// Applies a task's result, and returns the task that follows from it.
    pub(crate) fn finish(&mut self, world: &mut World, result: TaskResult) -> Option<Task> {
        match result {
            TaskResult::Source(source) => {
                self.fetching.remove(&source.pin);
                self.answers.insert(source.pin.clone(), source.fetched.fetch.clone());
                source.apply(world);
                None
            }
            TaskResult::Revision { roots, revision } => self.on_revision(world, roots, revision),
            TaskResult::Histories(histories) => {
                self.repositories_being_read -= 1;
                for (root, history) in histories {
                    world.set_history(&root, history);
                    self.baselines.entry(root).or_default().is_being_read = false;
                }
                None
            }
        }
    }

    fn due_fetches(&mut self, world: &World) -> Vec<Task> {
        let requirements = world.requirements();
        let mut tasks = Vec::new();
        for (pin, config) in requirements.pins() {
            if self.is_network_paused || self.fetching.len() >= PARALLEL_FETCHES {
                break;
            }
            // A url or ref that is still being typed is never contacted.
            if self.fetching.contains(pin) || self.checked.contains(pin) || world.is_edited(config)
            {
                continue;
            }
            self.checked.insert(pin.clone());
            self.fetching.insert(pin.clone());
            tasks.push(Task::Fetch { settings: world.settings().clone(), pin: pin.clone() });
        }
        tasks
    }

    fn due_baselines(&mut self, world: &World) -> Vec<Task> {
        let (requirements, room) =
            (world.requirements(), PARALLEL_REPOSITORIES - self.repositories_being_read);
        if room == 0 {
            return Vec::new();
        }
        self.baselines.retain(|root, baseline| {
            baseline.is_being_read || requirements.project(root).is_some()
        });
        let due = requirements.projects().filter(|project| {
            self.baselines.get(&project.root).is_none_or(|baseline| {
                (!baseline.is_current || project.awaits_history()) && !baseline.is_being_read
            })
        });
        let mut tasks = Vec::new();
        for (repository, roots) in by_repository(due.map(|it| &it.root)).into_iter().take(room) {
            for root in &roots {
                let baseline = self.baselines.entry(root.clone()).or_default();
                baseline.is_being_read = true;
                baseline.is_current = true;
            }
            self.repositories_being_read += 1;
            tasks.push(Task::FindRevision {
                settings: world.settings().clone(),
                repository,
                roots,
            });
        }
        tasks
    }

    /// Most changes in a git folder leave the revision as it was, and then nothing is read.
    fn on_revision(
        &mut self,
        world: &World,
        mut roots: Vec<Arc<Path>>,
        revision: Revision,
    ) -> Option<Task> {
        let requirements = world.requirements();
        roots.retain(|root| {
            let baseline = self.baselines.entry(root.clone()).or_default();
            let is_awaited = requirements.project(root).is_some_and(|it| it.awaits_history());
            let has_moved = baseline.revision.replace(revision.clone()).as_ref() != Some(&revision);
            baseline.is_being_read = has_moved || is_awaited;
            baseline.is_being_read
        });
        if roots.is_empty() {
            self.repositories_being_read -= 1;
            return None;
        }
        let known = match revision {
            Revision::Commit(_) => requirements.known_records(&roots),
            Revision::Unborn | Revision::Unavailable(_) => FxHashMap::default(),
        };
        Some(Task::ReadHistory { roots, revision, known })
    }
}

/// A source that the world lacks, and that is answered, cached, or waits for its file to be saved.
fn next_known_without_git(world: &World, answers: &BTreeMap<Pin, Fetch>) -> Option<(Pin, Fetch)> {
    let requirements = world.requirements();
    let mut unfetched = requirements.pins().filter(|(pin, _)| requirements.fetch(pin).is_none());
    unfetched.find_map(|(pin, config)| {
        if let Some(answer) = answers.get(pin) {
            return Some((pin.clone(), answer.clone()));
        }
        let fetch = match cache::look_up(world.settings(), pin) {
            Some(folder) => Fetch::Ready { folder, doubt: None },
            None if world.is_edited(config) => {
                Fetch::Waiting(format!("{pin} is fetched once the file is saved"))
            }
            None => return None,
        };
        Some((pin.clone(), fetch))
    })
}
