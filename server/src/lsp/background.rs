//! Work that needs git, done on threads of its own: fetching sources and reading baselines.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::session::Session;
use crate::load::cache::{self, Outcome, PARALLEL_FETCHES};
use crate::load::history::Revision;
use crate::requirements::{CONFIG_FILE, Fetch, History, Pin};

#[derive(Default)]
pub(super) struct Background {
    /// The editor has yet to say whether it is offline.
    pub(super) awaits_settings: bool,
    /// Pins whose origin has been asked since their configuration was last saved.
    asked: BTreeSet<Pin>,
    fetching: BTreeSet<Pin>,
    baselines: FxHashMap<Arc<Path>, Reading>,
    /// Folders of refs, which lie outside `.git` for a bare or separate repository.
    ref_folders: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct Reading {
    revision: Option<Revision>,
    is_running: bool,
    is_current: bool,
}

impl Background {
    pub(super) fn note_change(&mut self, path: &Path) {
        if path.ends_with(CONFIG_FILE) {
            self.ask_again();
        }
        let is_passing =
            path.ends_with("index") || path.extension().is_some_and(|kind| kind == "lock");
        let is_ref = path.iter().any(|part| part == ".git")
            || path.parent().is_some_and(|folder| self.ref_folders.contains(folder));
        if is_ref && !is_passing {
            self.baselines.values_mut().for_each(|reading| reading.is_current = false);
        }
    }

    /// Has every ref looked up at its origin once more.
    pub(super) fn ask_again(&mut self) {
        self.asked.clear();
    }

    pub(super) fn restart(&mut self) {
        self.ask_again();
        self.baselines.values_mut().for_each(|reading| reading.is_current = false);
    }

    pub(super) fn is_fetching(&self) -> bool {
        !self.fetching.is_empty()
    }
}

impl Session {
    pub(super) fn start_background_work(&mut self) {
        self.use_cached_editions();
        self.start_fetches();
        self.start_baselines();
    }

    /// What is in the cache is shown at once, and checked against its origin afterwards.
    fn use_cached_editions(&mut self) {
        loop {
            let requirements = self.world.requirements();
            let unknown = requirements.pins().filter(|(pin, _)| requirements.fetch(pin).is_none());
            let known = unknown.into_iter().find_map(|(pin, config)| {
                match cache::look_up(self.world.settings(), pin) {
                    Some(folder) => Some((pin.clone(), Fetch::Ready { folder, doubt: None })),
                    None if self.world.is_edited(config) => Some((
                        pin.clone(),
                        Fetch::Waiting(format!("{pin} is fetched once the file is saved")),
                    )),
                    None => None,
                }
            });
            let Some((pin, fetch)) = known else { return };
            self.background.asked.remove(&pin);
            self.world.set_fetch(pin, fetch);
        }
    }

    fn start_fetches(&mut self) {
        let (background, requirements) = (&mut self.background, self.world.requirements());
        background.asked.retain(|pin| requirements.pins().any(|(used, _)| used == pin));
        for (pin, config) in requirements.pins() {
            let is_busy =
                background.fetching.len() >= PARALLEL_FETCHES || background.fetching.contains(pin);
            // A url or ref that is being typed is not to be trusted with the network.
            if is_busy
                || background.awaits_settings
                || background.asked.contains(pin)
                || self.world.is_edited(config)
            {
                continue;
            }
            background.asked.insert(pin.clone());
            background.fetching.insert(pin.clone());
            let (pin, settings) = (pin.clone(), self.world.settings().clone());
            let (engine, peer) = (self.engine.clone(), self.peer.clone());
            std::thread::spawn(move || {
                let outcome =
                    cache::fetch(&settings, &pin, &|| peer.progress(format!("Fetching {pin}")));
                engine.tell(move |session| session.on_fetched(pin, outcome));
            });
        }
    }

    fn on_fetched(&mut self, pin: Pin, Outcome { fetch, replaced }: Outcome) {
        tracing::info!("{pin}: {fetch:?}");
        self.background.fetching.remove(&pin);
        replaced.into_iter().for_each(|folder| self.world.touch(folder));
        self.world.set_fetch(pin, fetch);
    }

    fn start_baselines(&mut self) {
        let (baselines, requirements) = (&mut self.background.baselines, self.world.requirements());
        baselines
            .retain(|root, reading| reading.is_running || requirements.project(root).is_some());
        for project in requirements.projects() {
            let reading = baselines.entry(project.root.clone()).or_default();
            if reading.is_running || reading.is_current && !project.awaits_history() {
                continue;
            }
            (reading.is_running, reading.is_current) = (true, true);
            let (root, settings) = (project.root.clone(), self.world.settings().clone());
            let (engine, watcher) = (self.engine.clone(), self.watcher.clone());
            std::thread::spawn(move || {
                let watch = |folder: &Path| {
                    let folder = folder.to_owned();
                    watcher.watch(&folder);
                    engine.tell(|session| _ = session.background.ref_folders.insert(folder));
                };
                let revision = Revision::find(&settings, &root, &watch);
                engine.tell(move |session| session.on_revision(root, revision));
            });
        }
    }

    /// Most changes in a git folder leave the revision as it was.
    fn on_revision(&mut self, root: Arc<Path>, revision: Revision) {
        let (reading, requirements) =
            (self.background.baselines.entry(root.clone()).or_default(), self.world.requirements());
        let is_wanted = requirements.project(&root).is_some_and(|project| project.awaits_history());
        if reading.revision.replace(revision.clone()).as_ref() == Some(&revision) && !is_wanted {
            reading.is_running = false;
            return;
        }
        let known =
            matches!(revision, Revision::Commit { .. }).then(|| requirements.known_records(&root));
        let engine = self.engine.clone();
        std::thread::spawn(move || {
            let history = revision.read(|| known.unwrap_or_default());
            engine.tell(move |session| session.on_history(&root, history));
        });
    }

    fn on_history(&mut self, root: &Arc<Path>, history: History) {
        self.background.baselines.entry(root.clone()).or_default().is_running = false;
        self.world.set_history(root, history);
    }
}
