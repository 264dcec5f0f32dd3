//! Decides what the client is shown, a few files at a time and the edited one first.
//!
//! Editors slow down under thousands of files with diagnostics, so only so many unopened ones are
//! shown, those with errors first.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde_json::json;
use tower_lsp::lsp_types::{Diagnostic, MessageType, PublishDiagnosticsParams, Url};

use super::convert::Converter;
use super::documents::Documents;
use super::outbox::Outbox;
use super::session::Session;
use crate::model::{PathSet, Severity, Stale};
use crate::requirements::Fetch;
use crate::world::Judged;

const MOST_UNOPENED: usize = 1000;

/// How long the engine judges unopened files before it looks at its queue again.
const SLICE: Duration = Duration::from_millis(1);

/// The pause in typing that costly files wait for.
const PAUSE: Duration = Duration::from_millis(150);

pub(super) struct Board {
    outbox: Arc<Outbox>,
    /// Open files to judge, the last first, and whether to publish even if nothing changed.
    urgent: Vec<(PathBuf, bool)>,
    /// Unopened files to judge, likewise the last first.
    backlog: PathSet,
    deferred: PathSet,
    deferred_until: Instant,
    /// Hints and lenses in other files may show what was just edited.
    is_redraw_due: bool,
    shown: FxHashMap<PathBuf, (Url, Vec<Diagnostic>)>,
    /// The unopened files that are shown, each after whether it is free of errors.
    seated: BTreeSet<(bool, PathBuf)>,
    /// Those that are not shown, in the same order: errors first.
    held: BTreeSet<(bool, PathBuf)>,
    /// The errors and warnings of every file that has any.
    tallies: FxHashMap<PathBuf, [usize; 2]>,
    has_said_held: bool,
    status: serde_json::Value,
}

impl Board {
    pub(super) fn new(outbox: Arc<Outbox>) -> Self {
        Self {
            outbox,
            urgent: Vec::new(),
            backlog: PathSet::default(),
            deferred: PathSet::default(),
            deferred_until: Instant::now(),
            is_redraw_due: false,
            shown: FxHashMap::default(),
            seated: BTreeSet::new(),
            held: BTreeSet::new(),
            tallies: FxHashMap::default(),
            has_said_held: false,
            status: serde_json::Value::Null,
        }
    }

    /// Has an edited document published, with its version.
    pub(super) fn demand(&mut self, path: PathBuf) {
        self.urgent.retain(|(other, _)| *other != path);
        self.urgent.push((path, true));
    }

    pub(super) fn reconsider(&mut self, path: PathBuf) {
        self.backlog.insert(path.into());
    }

    pub(super) fn reconsider_all(&mut self) {
        let paths = self.shown.keys().chain(self.tallies.keys());
        self.backlog.extend(paths.map(|path| path.as_path().into()));
    }

    pub(super) fn take_in(&mut self, mut stale: Stale, documents: &Documents) {
        if !stale.now.is_empty() || !stale.deferred.is_empty() {
            self.deferred.extend(stale.deferred);
            self.deferred_until = Instant::now() + PAUSE;
            self.is_redraw_due = true;
        }
        for path in documents.open.keys() {
            let is_stale = stale.now.swap_remove(path.as_path());
            if is_stale && !self.urgent.iter().any(|(other, _)| other == path) {
                self.urgent.insert(0, (path.clone(), false));
            }
        }
        // The edited file waits for this, so the smaller set is the one that is gone through.
        if stale.now.len() > self.backlog.len() {
            std::mem::swap(&mut stale.now, &mut self.backlog);
        }
        self.backlog.extend(stale.now);
    }

    /// The next file to judge: a stale one, or else one that was held back, if there is room.
    fn next(&mut self) -> Option<Arc<Path>> {
        self.backlog.pop().or_else(|| {
            self.backlog.shrink_to_fit();
            let has_room = self.seated.len() < MOST_UNOPENED;
            Some(has_room.then(|| self.held.pop_first())??.1.into())
        })
    }

    /// Says whether an unopened file may be shown now, and makes room for it if it must be.
    fn seat(&mut self, is_mild: bool) -> bool {
        // While files are still being judged, room is kept for those with errors.
        let has_room = self.seated.len() < MOST_UNOPENED && (!is_mild || self.backlog.is_empty());
        if has_room || is_mild || !self.seated.last().is_some_and(|(is_mild, _)| *is_mild) {
            return has_room;
        }
        if let Some(unseated) = self.seated.pop_last() {
            self.send(&unseated.1, None, None, Vec::new());
            self.held.insert(unseated);
        }
        true
    }

    /// Sends a file's diagnostics. `uri` is only needed if they are not empty, or a version is given.
    fn send(
        &mut self,
        path: &Path,
        uri: Option<Url>,
        version: Option<i32>,
        diagnostics: Vec<Diagnostic>,
    ) {
        let before = self.shown.remove(path).map(|(uri, _)| uri);
        let is_other_name =
            |old: &Url| uri.as_ref().is_none_or(|new| new.to_file_path() != old.to_file_path());
        if let Some(old) = before.filter(is_other_name) {
            self.outbox.put(PublishDiagnosticsParams::new(old, Vec::new(), None));
        }
        let Some(uri) = uri else { return };
        if !diagnostics.is_empty() {
            self.shown.insert(path.to_owned(), (uri.clone(), diagnostics.clone()));
        }
        self.outbox.put(PublishDiagnosticsParams::new(uri, diagnostics, version));
    }
}

impl Session {
    /// Judges what is outstanding for one slice of time. Says how long until there is more to do.
    pub(super) fn publish(&mut self) -> Option<Duration> {
        while let Some((path, is_demanded)) = self.board.urgent.pop() {
            self.judge(&path, is_demanded);
        }
        let started = Instant::now();
        if started >= self.board.deferred_until {
            if std::mem::take(&mut self.board.is_redraw_due) {
                self.peer.redraw();
            }
            self.board.backlog.append(&mut self.board.deferred);
        }
        while started.elapsed() < SLICE {
            let Some(path) = self.board.next() else {
                self.report_state(false);
                return self
                    .board
                    .is_redraw_due
                    .then(|| self.board.deferred_until.saturating_duration_since(Instant::now()));
            };
            self.judge(&path, false);
        }
        self.report_state(true);
        Some(Duration::ZERO)
    }

    fn judge(&mut self, path: &Path, is_demanded: bool) {
        let mut findings = self.world.findings(path);
        let version = self.documents.open.get(path).map(|document| document.version);
        let board = &mut self.board;
        if findings.is_empty() && !is_demanded && !board.tallies.contains_key(path) {
            return;
        }
        let count =
            |severity| findings.iter().filter(|(_, finding)| finding.severity == severity).count();
        let tally = [count(Severity::Error), count(Severity::Warning)];
        let before = board.tallies.remove(path).map(|[errors, _]| (errors == 0, path.to_owned()));
        let was_seated =
            before.is_some_and(|key| !board.held.remove(&key) && board.seated.remove(&key));
        if !findings.is_empty() {
            let is_mild = tally[0] == 0;
            board.tallies.insert(path.to_owned(), tally);
            if version.is_none() && (was_seated || board.seat(is_mild)) {
                board.seated.insert((is_mild, path.to_owned()));
            } else if version.is_none() {
                board.held.insert((is_mild, path.to_owned()));
                findings.clear();
            }
        }
        let mut converter = Converter::new(self);
        let diagnostics: Vec<_> = findings
            .iter()
            .map(|(_, finding): &Judged| converter.diagnostic(path, finding))
            .collect();
        if is_demanded
            || diagnostics != self.board.shown.get(path).map_or(&[][..], |(_, shown)| shown)
        {
            self.board.send(path, self.documents.uri(path), version, diagnostics);
        }
    }

    fn report_state(&mut self, is_busy: bool) {
        let board = &mut self.board;
        if !is_busy && !board.held.is_empty() && !std::mem::replace(&mut board.has_said_held, true)
        {
            let message = format!(
                "flowline shows findings for {MOST_UNOPENED} unopened files, and holds back those \
                 of {} more. `flowline check` lists them all.",
                board.held.len()
            );
            self.peer.show(MessageType::INFO, message);
        }
        let state = if is_busy {
            "indexing"
        } else if self.background.is_fetching() {
            "fetching"
        } else {
            "ready"
        };
        if !self.options.wants_status || is_busy && board.status["state"] == state {
            return;
        }
        let (requirements, settings) = (self.world.requirements(), self.world.settings());
        let is_failed = |pin| matches!(requirements.fetch(pin), Some(Fetch::Failed(_)));
        let sources = requirements.projects().flat_map(|project| &project.graph.bindings.sources);
        let failed = sources.filter(|source| {
            source.root.is_none() && source.declaration.pin().is_none_or(is_failed)
        });
        let total = |index: usize| board.tallies.values().map(|tally| tally[index]).sum::<usize>();
        let status = json!({
            "state": state,
            "projects": self.world.roots().len(),
            "errors": total(0),
            "warnings": total(1),
            "heldBack": board.held.len(),
            "offline": settings.is_offline,
            "trusted": !settings.is_untrusted,
            "failedSources": failed.map(|source| source.name.as_str()).collect::<Vec<_>>(),
        });
        if status != board.status {
            board.outbox.put_status(status.clone());
            board.status = status;
        }
    }
}
