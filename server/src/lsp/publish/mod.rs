//! Checks files in the order that the scheduler gives, and sends the diagnostics that changed.

mod first;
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

use self::first::FirstAnswers;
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
    first_answers: FirstAnswers,
    /// Documents whose regions take more than one slice of time to render, and whether each was
    /// edited.
    unprepared: FxHashMap<PathBuf, bool>,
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
    /// Only what waits for a pause in the typing or for its inputs, at most this long.
    AfterPause(Duration),
    Nothing,
}

impl Publisher {
    pub(super) fn new(client: Client) -> Self {
        Self {
            scheduler: DiagnosticScheduler::new(MOST_UNOPENED),
            outbox: Outbox::start(client),
            first_answers: FirstAnswers::default(),
            unprepared: FxHashMap::default(),
            published: FxHashMap::default(),
            has_mentioned_limit: false,
            last_status: None,
        }
    }

    pub(super) fn queue_opened(&mut self, path: PathBuf) {
        self.first_answers.expect(path.clone(), Instant::now());
        self.scheduler.queue_edited(path);
    }

    /// Checks every open file that is due, and unopened ones for one slice of time.
    pub(super) fn work(&mut self, world: &World, documents: &Documents, peer: &Peer) -> Remaining {
        for path in self.first_answers.due(world, Instant::now()) {
            self.scheduler.queue_edited(path);
        }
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
        if let Some(path) = self.unprepared.keys().next().cloned() {
            self.check(world, documents, peer, &path, false);
            return Remaining::Files;
        }
        self.mention_limit_once(peer);
        let now = Instant::now();
        let pauses = [self.scheduler.until_pause_ends(now), self.first_answers.until_next_due(now)];
        pauses.into_iter().flatten().min().map_or(Remaining::Nothing, Remaining::AfterPause)
    }

    /// Sends the status if it has changed. While indexing, the counts are not updated.
    pub(super) fn send_status(&mut self, world: &World, state: ServerState) {
        let last_state = self.last_status.as_ref().map(|status| status.state);
        if state == ServerState::Indexing && last_state == Some(state) {
            return;
        }
        let Counts { errors, warnings } = self.scheduler.total();
        let projects = || world.requirements().projects();
        let status = Status {
            state,
            projects: world.roots().len(),
            has_requirements: projects().next().is_some(),
            has_sources: projects().any(|project| !project.graph.bindings.sources.is_empty()),
            has_flows: world.flows().next().is_some(),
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
        let was_edited = self.unprepared.remove(path).unwrap_or(false) || was_edited;
        if !world.prepare_findings(path, Instant::now() + TIME_SLICE) {
            self.unprepared.insert(path.to_owned(), was_edited);
            return;
        }
        let version = documents.open.get(path).map(|document| document.version);
        let findings = self.findings_to_show(world, path, version.is_some());
        let is_owed = was_edited || self.first_answers.is_owed(path);
        if !self.first_answers.release(world, path, findings.is_empty()) {
            return;
        }
        let mut converter = Converter::new(world, documents, peer.features);
        let diagnostics: Vec<_> =
            findings.iter().map(|(_, finding)| converter.diagnostic(path, finding)).collect();
        let shown = self.published.get(path).map_or(&[][..], |published| &published.diagnostics);
        if !is_owed && diagnostics == shown {
            return;
        }
        let Some(uri) = documents.uri(path) else { return self.clear(path) };
        let told_version = version.filter(|_| peer.features.diagnostic_versions);
        let params = PublishDiagnosticsParams::new(uri, diagnostics, told_version);
        self.publish(path, params, version.is_some());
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

    fn publish(&mut self, path: &Path, params: PublishDiagnosticsParams, is_open: bool) {
        let PublishDiagnosticsParams { uri, diagnostics, .. } = &params;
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
        self.outbox.put_diagnostics(params, is_open);
    }

    fn clear(&mut self, path: &Path) {
        if let Some(Published { uri, .. }) = self.published.remove(path) {
            self.outbox
                .put_diagnostics(PublishDiagnosticsParams::new(uri, Vec::new(), None), false);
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
