//! All that the engine knows of one client: its world, its open documents and its settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tower_lsp::lsp_types::*;

use super::background::Background;
use super::convert::positions;
use super::documents::{Document, Documents};
use super::engine::Engine;
use super::options::Options;
use super::outbox::Outbox;
use super::peer::Peer;
use super::previews::Previews;
use super::publish::Board;
use crate::load::{Disk, DiskEvent, Watcher};
use crate::model::Settings;
use crate::text::{Buffer, Encoding};
use crate::world::World;

pub(super) struct Session {
    pub(super) world: World,
    pub(super) documents: Documents,
    pub(super) encoding: Encoding,
    pub(super) peer: Peer,
    pub(super) engine: Engine,
    pub(super) watcher: Arc<Watcher>,
    pub(super) background: Background,
    pub(super) board: Board,
    pub(super) options: Options,
    pub(super) previews: Previews,
    folders: Vec<PathBuf>,
    /// What the flags and the environment asked for.
    launched: Settings,
    /// The client has finished the handshake, and may be sent things.
    is_started: bool,
    /// The next update reads whole folders, and shows progress.
    is_indexing: bool,
    /// Still set afterwards if an update panicked, which leaves the world half changed.
    is_settling: bool,
}

impl Session {
    pub(super) fn new(engine: Engine, peer: Peer, outbox: Arc<Outbox>, launched: Settings) -> Self {
        let queue = engine.clone();
        let watcher =
            Arc::new(Watcher::new(move |event| queue.tell(|session| session.on_disk(event))));
        let options = Options::default();
        Self {
            world: World::new(
                Arc::new(Disk::watched_by(watcher.clone())),
                options.applied_to(&launched, None),
            ),
            documents: Documents::default(),
            encoding: Encoding::Utf16,
            background: Background::default(),
            board: Board::new(outbox),
            previews: Previews::default(),
            folders: Vec::new(),
            is_started: false,
            is_indexing: false,
            is_settling: false,
            peer,
            engine,
            watcher,
            options,
            launched,
        }
    }

    pub(super) fn initialize(&mut self, params: InitializeParams, encoding: Encoding) {
        self.encoding = encoding;
        self.peer.capabilities = Arc::new(params.capabilities);
        let listed = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        let folders: Vec<_> = listed.collect();
        self.change_folders(
            if folders.is_empty() { params.root_uri.as_slice() } else { &folders },
            &[],
        );
        self.configure(&params.initialization_options.unwrap_or_default());
    }

    /// `awaits_settings` keeps the network shut until `configure` has heard whether it may be used.
    pub(super) fn start(&mut self, awaits_settings: bool) {
        self.is_started = true;
        self.background.awaits_settings = awaits_settings;
    }

    pub(super) fn configure(&mut self, given: &serde_json::Value) {
        self.options.merge(given);
        self.background.awaits_settings = false;
        let settings =
            self.options.applied_to(&self.launched, self.folders.first().map(PathBuf::as_path));
        if settings != *self.world.settings() {
            self.restart(settings);
        }
    }

    pub(super) fn change_folders(&mut self, added: &[Url], removed: &[Url]) {
        let removed: Vec<_> = removed.iter().filter_map(|uri| self.documents.path(uri)).collect();
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added.iter().filter_map(|uri| self.documents.add_folder(uri)));
        self.world.set_folders(self.folders.clone());
        self.is_indexing = true;
    }

    pub(super) fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let Some(path) =
            self.documents.insert(Document { uri, version, buffer: Buffer::new(&text) })
        else {
            return;
        };
        self.world.set_buffer(&path, Some(text.into()));
        if crate::flow::may_be_generated(&path) {
            let path = path.clone();
            self.engine.tell(|session| session.announce_if_generated(path));
        }
        self.board.demand(path);
    }

    pub(super) fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(path) = self.documents.path(&params.text_document.uri) else { return };
        let Some(document) = self.documents.open.get_mut(&path) else { return };
        document.version = params.text_document.version;
        for change in params.content_changes {
            match change.range {
                Some(range) => {
                    document.buffer.replace(positions(range), &change.text, self.encoding)
                }
                None => document.buffer = Buffer::new(&change.text),
            }
        }
        self.world.set_buffer(&path, Some(document.buffer.text()));
        self.board.demand(path);
    }

    pub(super) fn close(&mut self, uri: &Url) {
        if let Some(path) = self.documents.remove(uri) {
            self.world.set_buffer(&path, None);
            self.board.reconsider(path);
        }
    }

    /// What the client tells of the disk is welcome too, where our own watches have run out.
    pub(super) fn touch(&mut self, uri: &Url) {
        self.on_disk(DiskEvent::Changed(self.documents.path(uri).into_iter().collect()));
    }

    fn on_disk(&mut self, event: DiskEvent) {
        match event {
            DiskEvent::Changed(paths) => paths.into_iter().for_each(|path| self.on_changed(path)),
            DiskEvent::Overflowed => self.restart(self.world.settings().clone()),
            DiskEvent::Degraded(why) => {
                let message = format!(
                    "flowline cannot watch every folder ({why}), so it may miss changes made \
                     outside the editor. On Linux, raise fs.inotify.max_user_watches."
                );
                self.peer.show(MessageType::WARNING, message);
            }
        }
    }

    fn on_changed(&mut self, path: PathBuf) {
        self.background.note_change(&path);
        if !is_in_git_folder(&path) {
            self.world.touch(path);
        }
    }

    fn restart(&mut self, settings: Settings) {
        self.world.reset(settings);
        self.background.restart();
        self.board.reconsider_all();
        self.is_indexing = true;
    }

    /// Applies the changes that have been noted, and starts whatever they call for.
    pub(super) fn settle(&mut self) {
        let _progress = std::mem::take(&mut self.is_indexing)
            .then(|| self.peer.progress("Indexing".to_owned()));
        self.is_settling = true;
        self.world.settle();
        self.start_background_work();
        self.board.take_in(self.world.take_stale(), &self.documents);
        self.is_settling = false;
    }

    /// Does a little of what is outstanding. Says how long until there is more, if there is any.
    pub(super) fn work(&mut self) -> Option<Duration> {
        if !self.is_started {
            return None;
        }
        self.settle();
        self.previews.refresh(&self.world);
        self.publish()
    }

    /// After a panic in an update, the world is read afresh.
    pub(super) fn recover(&mut self) {
        if std::mem::take(&mut self.is_settling) {
            self.restart(self.world.settings().clone());
        }
    }
}

fn is_in_git_folder(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.iter().any(|part| part == ".git"))
}
