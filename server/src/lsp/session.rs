//! All that the engine knows of one client: its world, its open documents and its settings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tower_lsp::lsp_types::*;

use super::convert::{Converter, positions};
use super::documents::{Documents, OpenDocument};
use super::engine::{Engine, State};
use super::options::EditorOptions;
use super::peer::Peer;
use super::previews::Previews;
use super::protocol::ServerState;
use super::publish::{Publisher, Remaining};
use super::tags::TagCache;
use crate::app::background::{Background, Task};
use crate::app::probe::{BeadId, Cancel};
use crate::load::{Disk, DiskEvent, Watcher};
use crate::model::Settings;
use crate::text::{Buffer, listed};
use crate::world::World;
use crate::{app, ide};

/// A timer until midnight would run late after the machine has slept.
const DATE_CHECK_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct Session {
    pub(super) world: World,
    pub(super) documents: Documents,
    pub(super) peer: Peer,
    pub(super) engine: Engine<Self>,
    pub(super) background: Background,
    pub(super) previews: Previews,
    pub(super) tags: TagCache,
    pub(super) running_probes: Vec<RunningProbe>,
    /// The parameters of each `flowline/whenIdle` that has not been answered.
    pub(super) idle_requests: Vec<Value>,
    publisher: Publisher,
    watcher: Arc<Watcher>,
    /// Why some folders cannot be watched, until the client has been told.
    watch_failure: Option<String>,
    folders: Vec<PathBuf>,
    options: EditorOptions,
    /// The options that came with `initialize`.
    initial_options: EditorOptions,
    /// How many `workspace/configuration` requests the client has not answered.
    unanswered_settings: usize,
    /// What the flags and the environment asked for.
    launched: Settings,
    /// The generated files that the user has been told are generated.
    announced: BTreeSet<PathBuf>,
    /// The client has finished the handshake, and may be sent messages.
    is_started: bool,
    /// The next update reads whole folders, and shows progress.
    is_indexing: bool,
    /// It stays set if an update panics, which leaves the world half changed.
    is_settling: bool,
}

pub(super) struct RunningProbe {
    pub(super) bead: BeadId,
    pub(super) token: ProgressToken,
    pub(super) cancel: Cancel,
}

impl Session {
    pub(super) fn new(
        engine: Engine<Self>,
        peer: Peer,
        publisher: Publisher,
        launched: Settings,
    ) -> Self {
        let queue = engine.clone();
        let on_event = move |event| queue.tell(|session| session.on_disk_event(event));
        let watcher = Arc::new(Watcher::new(on_event));
        watcher.expect_tree(&launched.cache);
        let options = EditorOptions::default();
        let disk = Arc::new(Disk::watched_by(watcher.clone()));
        Self {
            world: World::new(disk, options.applied_to(&launched, None)),
            documents: Documents::default(),
            peer,
            engine,
            background: Background::default(),
            previews: Previews::default(),
            tags: TagCache::default(),
            running_probes: Vec::new(),
            idle_requests: Vec::new(),
            publisher,
            watcher,
            watch_failure: None,
            folders: Vec::new(),
            initial_options: options.clone(),
            options,
            unanswered_settings: 0,
            launched,
            announced: BTreeSet::new(),
            is_started: false,
            is_indexing: false,
            is_settling: false,
        }
    }

    pub(super) fn converter(&self) -> Converter<'_> {
        Converter::new(&self.world, &self.documents, self.peer.features)
    }

    pub(super) fn initialize(&mut self, params: InitializeParams) {
        let listed = params.workspace_folders.into_iter().flatten();
        let mut folders: Vec<_> = listed.map(|folder| folder.uri).collect();
        if folders.is_empty() {
            folders.extend(params.root_uri);
        }
        self.change_folders(&folders, &[]);
        self.configure(&params.initialization_options.unwrap_or_default());
        self.initial_options = self.options.clone();
    }

    pub(super) fn start(&mut self) {
        self.is_started = true;
        self.fall_back_on_clients_watcher();
        if self.peer.features.settings_requests {
            self.request_settings();
        }
    }

    pub(super) fn change_settings(&mut self, given: &Value) {
        if EditorOptions::are_in(given) {
            self.configure(given);
        } else if self.peer.features.settings_requests {
            self.request_settings();
        }
    }

    /// Asks the client for its settings. They may say that we are offline, so fetching waits.
    fn request_settings(&mut self) {
        self.unanswered_settings += 1;
        self.background.is_network_paused = true;
        let item = ConfigurationItem { scope_uri: None, section: Some("flowline".to_owned()) };
        let params = ConfigurationParams { items: vec![item] };
        let answer = self.peer.request::<request::WorkspaceConfiguration>(params);
        let engine = self.engine.clone();
        self.peer.spawn(async move {
            let given = answer.await.and_then(|sections| sections.into_iter().next());
            engine.tell(|session| session.on_settings(&given.unwrap_or_default()));
        });
    }

    /// An answer holds all the settings, so one that it lacks has been removed.
    fn on_settings(&mut self, given: &Value) {
        self.unanswered_settings -= 1;
        self.background.is_network_paused = self.unanswered_settings > 0;
        if given.is_object() {
            self.options.reset_to(&self.initial_options);
            self.configure(given);
        }
    }

    fn configure(&mut self, given: &Value) {
        let invalid = EditorOptions::invalid_keys(given);
        if !invalid.is_empty() {
            let message = format!("These settings have no valid value: {}.", listed(invalid));
            self.peer.show(MessageType::WARNING, message);
        }
        self.options.merge(given);
        let first_folder = self.folders.first().map(PathBuf::as_path);
        let settings = self.options.applied_to(&self.launched, first_folder);
        if settings != *self.world.settings() {
            self.restart(settings);
        }
    }

    pub(super) fn change_folders(&mut self, added: &[Url], removed: &[Url]) {
        let removed: Vec<_> = removed.iter().filter_map(|uri| self.documents.path(uri)).collect();
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added.iter().filter_map(|uri| self.documents.add_folder(uri)));
        self.folders.iter().for_each(|folder| self.watcher.expect_tree(folder));
        self.world.set_folders(self.folders.clone());
        self.is_indexing = true;
    }

    pub(super) fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let document = OpenDocument { uri, version, buffer: Buffer::new(&text) };
        let Some(path) = self.documents.insert(document) else { return };
        self.world.set_buffer(&path, Some(text.into()));
        if app::flow::may_be_generated(&path) {
            let path = path.clone();
            self.engine.tell(|session| session.announce_if_generated(path));
        }
        self.publisher.queue_opened(path);
    }

    pub(super) fn change(&mut self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        let mut changes = params.content_changes.into_iter().peekable();
        let Some(path) = self.documents.path(&uri) else { return };
        // VS Code's closing of a document can overtake its last change, which then means nothing.
        if self.documents.closed.contains(&uri) && !self.documents.out_of_step.contains(&path) {
            return;
        }
        // A whole text needs none before it.
        if !self.documents.open.contains_key(&path)
            && let Some(whole) = changes.next_if(|change| change.range.is_none())
        {
            self.open(TextDocumentItem::new(uri.clone(), String::new(), version, whole.text));
        }
        let Some(document) = self.documents.open.get_mut(&path) else {
            return self.lose_change(Some(&uri));
        };
        document.version = version;
        let encoding = self.peer.features.encoding();
        for change in changes {
            match change.range {
                Some(range) => document.buffer.replace(positions(range), &change.text, encoding),
                None => document.buffer = Buffer::new(&change.text),
            }
        }
        self.world.set_buffer(&path, Some(document.buffer.text()));
        self.publisher.scheduler.queue_edited(path);
    }

    /// Stops following a document whose text is no longer known, or every document if it is not
    /// known which. An edit that we made from a wrong text would damage the user's.
    pub(super) fn lose_change(&mut self, uri: Option<&Url>) {
        let all = || self.documents.open.values().map(|document| document.uri.clone()).collect();
        let uris: Vec<Url> = uri.map_or_else(all, |uri| vec![uri.clone()]);
        let mut names = Vec::new();
        for uri in uris {
            let Some(path) = self.documents.path(&uri) else { continue };
            if !self.documents.out_of_step.contains(&path) {
                self.close(&uri);
                names.push(path.display().to_string());
                self.documents.out_of_step.insert(path);
            }
        }
        if !names.is_empty() {
            let message = format!(
                "flowline could not apply a change from your editor, and now checks only the saved \
                 text of {}. Close and open it again.",
                listed(names)
            );
            self.peer.show(MessageType::ERROR, message);
        }
    }

    pub(super) fn close(&mut self, uri: &Url) {
        if let Some(path) = self.documents.remove(uri) {
            self.world.set_buffer(&path, None);
            self.publisher.scheduler.queue_closed(path);
        }
    }

    /// Notes a change on the disk that the client reports. Our own watcher may have missed it.
    pub(super) fn touch(&mut self, uri: &Url) {
        if let Some(path) = self.documents.path(uri) {
            self.on_file_changed(path);
        }
    }

    /// Has every origin asked again, for its refs and for its tags.
    pub(super) fn recheck_origins(&mut self) {
        self.background.recheck_sources();
        self.tags = TagCache::default();
    }

    fn on_disk_event(&mut self, event: DiskEvent) {
        match event {
            DiskEvent::Changed(paths) => {
                for path in paths {
                    self.on_file_changed(path);
                }
            }
            DiskEvent::Overflowed => self.restart(self.world.settings().clone()),
            DiskEvent::Degraded(why) => {
                self.watch_failure = Some(why);
                self.fall_back_on_clients_watcher();
            }
        }
    }

    /// Once our own watcher has failed, asks the client to watch, or else tells the user.
    fn fall_back_on_clients_watcher(&mut self) {
        let Some(why) = self.watch_failure.take_if(|_| self.is_started) else { return };
        let method = "workspace/didChangeWatchedFiles".to_owned();
        let register_options = Some(json!({"watchers": [{"globPattern": "**/*"}]}));
        let registrations = vec![Registration { id: method.clone(), method, register_options }];
        let request = || {
            self.peer.request::<request::RegisterCapability>(RegistrationParams { registrations })
        };
        let (answer, peer) = (self.peer.features.watches_files.then(request), self.peer.clone());
        self.peer.spawn(async move {
            let failure = format!("flowline cannot watch every folder ({why})");
            if let Some(answer) = answer
                && answer.await.is_some()
            {
                return peer.log(format!("{failure}, so the editor watches the workspace for it."));
            }
            let remedy =
                if cfg!(target_os = "linux") { " Raise fs.inotify.max_user_watches." } else { "" };
            let message =
                format!("{failure}, so it may miss changes made outside the editor.{remedy}");
            peer.show(MessageType::WARNING, message);
        });
    }

    fn on_file_changed(&mut self, path: PathBuf) {
        self.background.note_change(&path);
        if !is_in_git_folder(&path) {
            self.world.touch(path);
        }
    }

    /// Not every client shows lenses, so the first opening of a generated file gets a message.
    fn announce_if_generated(&mut self, path: PathBuf) {
        self.settle();
        if let Some(banner) = ide::flow::banner(&self.world, &path)
            && self.announced.insert(path)
        {
            self.peer.show(MessageType::INFO, banner);
        }
    }

    fn restart(&mut self, settings: Settings) {
        self.world.reset(settings);
        self.background.recheck_sources();
        self.background.recheck_baselines();
        self.publisher.scheduler.queue_known();
        self.is_indexing = true;
    }

    /// Runs a task on a thread of its own, and queues its result.
    fn spawn(&self, task: Task) {
        let engine = self.engine.clone();
        let peer = self.peer.clone();
        let watcher = self.watcher.clone();
        std::thread::spawn(move || {
            let watch = |folder: &Path| {
                watcher.watch(folder);
                let folder = folder.to_owned();
                engine.tell(|session| session.background.add_ref_folder(folder));
            };
            let result = task.run(&|title| Box::new(peer.progress(title)), &watch);
            engine.tell(|session| {
                if let Some(next) = session.background.finish(&mut session.world, result) {
                    session.spawn(next);
                }
            });
        });
    }

    fn report_state(&mut self, remaining: Remaining) {
        if self.options.wants_status {
            let state = match remaining {
                Remaining::Files => ServerState::Indexing,
                _ if self.background.is_fetching() => ServerState::Fetching,
                _ => ServerState::Ready,
            };
            self.publisher.send_status(&self.world, state);
        }
        if remaining == Remaining::Nothing && self.background.is_idle() {
            for params in self.idle_requests.drain(..) {
                self.publisher.send_idle(params);
            }
        }
    }
}

impl State for Session {
    fn settle(&mut self) {
        let is_indexing = std::mem::take(&mut self.is_indexing);
        let _progress = is_indexing.then(|| self.peer.progress("Indexing".to_owned()));
        self.is_settling = true;
        self.world.settle();
        for task in self.background.start(&mut self.world) {
            self.spawn(task);
        }
        let stale = self.world.take_stale();
        self.publisher.scheduler.queue_stale(stale, self.documents.open.keys(), Instant::now());
        self.is_settling = false;
    }

    fn work(&mut self) -> Option<Duration> {
        if !self.is_started {
            return None;
        }
        self.launched.environment.today = crate::load::today();
        self.world.set_today(self.launched.environment.today);
        self.settle();
        self.previews.refresh(&self.world);
        let remaining = self.publisher.work(&self.world, &self.documents, &self.peer);
        self.report_state(remaining);
        match remaining {
            Remaining::Files => Some(Duration::ZERO),
            Remaining::AfterPause(pause) => Some(pause),
            Remaining::Nothing => self.world.flows().next().map(|_| DATE_CHECK_INTERVAL),
        }
    }

    /// After a panic in an update, the world is read afresh.
    fn recover(&mut self) {
        if std::mem::take(&mut self.is_settling) {
            self.restart(self.world.settings().clone());
        }
    }
}

fn is_in_git_folder(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.iter().any(|part| part == ".git"))
}
