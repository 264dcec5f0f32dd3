//! Checks files in the order that the scheduler gives, and sends the diagnostics that changed.

mod outbox;
mod scheduler;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde_json::Value;
use tower_lsp::Client;
use tower_lsp::lsp_types::{Diagnostic, MessageType, PublishDiagnosticsParams};
use url::Url;

use self::outbox::Outbox;
use self::scheduler::{Counts, DiagnosticScheduler, FileState};
use super::convert::Converter;
use super::documents::Documents;
use super::peer::Peer;
use super::protocol::{ServerState, Status};
use crate::app::views::failed_sources;
use crate::model::Severity;
use crate::world::{Judged, World};

/// How many unopened files may show diagnostics.
const MOST_UNOPENED: usize = 1000;

/// How long the engine checks unopened files before it looks at its queue again.
const TIME_SLICE: Duration = Duration::from_millis(1);

pub(super) struct Publisher {
    pub(super) scheduler: DiagnosticScheduler,
    outbox: Arc<Outbox>,
    /// What the client shows now, for each file that has diagnostics.
    published: FxHashMap<PathBuf, Published>,
    has_mentioned_limit: bool,
    last_status: Option<Status>,
}

struct Published {
    uri: Url,
    diagnostics: Vec<Diagnostic>,
}

/// What is left to do after a slice of time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Remaining {
    Files,
    /// Only what waits for a pause in the typing, which ends after this time.
    AfterPause(Duration),
    Nothing,
}

impl Publisher {
    pub(super) fn new(client: Client) -> Self {
        Self {
            scheduler: DiagnosticScheduler::new(MOST_UNOPENED),
            outbox: Outbox::start(client),
            published: FxHashMap::default(),
            has_mentioned_limit: false,
            last_status: None,
        }
    }

    /// Checks every open file that is due, and unopened ones for one slice of time.
    pub(super) fn work(&mut self, world: &World, documents: &Documents, peer: &Peer) -> Remaining {
        while let Some(check) = self.scheduler.next_open() {
            self.check(world, documents, peer, &check.path, check.was_edited);
        }
        let started = Instant::now();
        if self.scheduler.end_pause_if_due(started) {
            // Hints and lenses in other files may show what was just edited.
            peer.refresh_annotations();
        }
        while let Some(path) = self.scheduler.next_unopened() {
            self.check(world, documents, peer, &path, false);
            if started.elapsed() >= TIME_SLICE {
                return Remaining::Files;
            }
        }
        self.mention_limit_once(peer);
        let pause = self.scheduler.until_pause_ends(Instant::now());
        pause.map_or(Remaining::Nothing, Remaining::AfterPause)
    }

    /// Sends the status if it has changed. While indexing, the counts are not updated.
    pub(super) fn send_status(&mut self, world: &World, state: ServerState) {
        let last_state = self.last_status.as_ref().map(|status| status.state);
        if state == ServerState::Indexing && last_state == Some(state) {
            return;
        }
        let Counts { errors, warnings } = self.scheduler.total();
        let status = Status {
            state,
            projects: world.roots().len(),
            errors,
            warnings,
            held_back: self.scheduler.held_back_count(),
            offline: world.settings().is_offline,
            trusted: !world.settings().is_untrusted,
            failed_sources: failed_sources(world),
        };
        if self.last_status.as_ref() != Some(&status) {
            self.outbox.put_status(status.clone());
            self.last_status = Some(status);
        }
    }

    /// Sends `flowline/idle`, after all the diagnostics that are waiting.
    pub(super) fn send_idle(&self, params: Value) {
        self.outbox.put_idle(params);
    }

    fn check(
        &mut self,
        world: &World,
        documents: &Documents,
        peer: &Peer,
        path: &Path,
        was_edited: bool,
    ) {
        let version = documents.open.get(path).map(|document| document.version);
        let findings = self.findings_to_show(world, path, version.is_some());
        let mut converter = Converter::new(world, documents, peer.features);
        let diagnostics: Vec<_> =
            findings.iter().map(|(_, finding)| converter.diagnostic(path, finding)).collect();
        let shown = self.published.get(path).map_or(&[][..], |published| &published.diagnostics);
        if !was_edited && diagnostics == shown {
            return;
        }
        match documents.uri(path) {
            Some(uri) => self.publish(path, uri, version, diagnostics),
            None => self.clear(path),
        }
    }

    /// Tells the scheduler of a file's findings, and returns them unless they are held back.
    fn findings_to_show(&mut self, world: &World, path: &Path, is_open: bool) -> Vec<Judged> {
        let findings = world.findings(path);
        if findings.is_empty() {
            self.scheduler.record_clean(path);
            return findings;
        }
        let count = |severity| findings.iter().filter(|(_, it)| it.severity == severity).count();
        let counts = Counts { errors: count(Severity::Error), warnings: count(Severity::Warning) };
        let placement = self.scheduler.record_findings(path, counts, is_open);
        if let Some(displaced) = placement.displaced {
            self.clear(&displaced);
        }
        if placement.state == FileState::HeldBack { Vec::new() } else { findings }
    }

    fn publish(
        &mut self,
        path: &Path,
        uri: Url,
        version: Option<i32>,
        diagnostics: Vec<Diagnostic>,
    ) {
        // Once a file is opened through a link, the diagnostics under its other name must go.
        let is_other_name = |old: &Published| old.uri.to_file_path() != uri.to_file_path();
        if self.published.get(path).is_some_and(is_other_name) {
            self.clear(path);
        }
        if diagnostics.is_empty() {
            self.published.remove(path);
        } else {
            let published = Published { uri: uri.clone(), diagnostics: diagnostics.clone() };
            self.published.insert(path.to_owned(), published);
        }
        self.outbox.put_diagnostics(PublishDiagnosticsParams::new(uri, diagnostics, version));
    }

    fn clear(&mut self, path: &Path) {
        if let Some(Published { uri, .. }) = self.published.remove(path) {
            self.outbox.put_diagnostics(PublishDiagnosticsParams::new(uri, Vec::new(), None));
        }
    }

    fn mention_limit_once(&mut self, peer: &Peer) {
        let held_back = self.scheduler.held_back_count();
        if held_back == 0 || self.has_mentioned_limit {
            return;
        }
        self.has_mentioned_limit = true;
        let message = format!(
            "flowline shows findings for {MOST_UNOPENED} unopened files, and holds back those of \
             {held_back} more. `flowline check` lists them all."
        );
        peer.show(MessageType::INFO, message);
    }
}
