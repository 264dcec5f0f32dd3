//! Decides which file is checked next, and whose findings the client is shown.
//!
//! It knows neither the world nor the protocol, and it is told the time, so it is tested alone.
//!
//! A file waits in one of three queues: open files first, then unopened ones, and files that are
//! slow to check after a pause in the typing. Once it is known to have findings, it has a
//! [`FileState`]. Editors slow down under thousands of files with diagnostics, so only so many
//! unopened files are shown, and those with errors come first.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::model::{PathSet, Stale};

/// The pause in the typing that slow files wait for.
const TYPING_PAUSE: Duration = Duration::from_millis(150);

/// Whether the client sees the findings of a file that has some.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileState {
    /// The file is open, so they are always shown.
    Open,
    /// The file is not open, and takes one of the limited places.
    Shown,
    /// The file is not open, and waits for a place.
    HeldBack,
}

/// A file that has only hints or information counts zero of both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Counts {
    pub(super) errors: usize,
    pub(super) warnings: usize,
}

/// The earlier one gets a place first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    HasErrors,
    NoErrors,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct OpenCheck {
    pub(super) path: PathBuf,
    /// The client is owed diagnostics for the new version, even if they are the same.
    pub(super) was_edited: bool,
}

/// What follows from a file's findings.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Placement {
    pub(super) state: FileState,
    /// A file that lost its place to this one. Its diagnostics must be cleared.
    pub(super) displaced: Option<PathBuf>,
}

pub(in crate::lsp) struct DiagnosticScheduler {
    open_queue: VecDeque<OpenCheck>,
    /// It is taken from the end, so that the latest change is checked first.
    unopened_queue: PathSet,
    slow_queue: PathSet,
    /// Set from a change until the pause after it.
    pause_ends: Option<Instant>,

    /// Every file that has findings.
    files: FxHashMap<PathBuf, (FileState, Counts)>,
    /// The files in the states of these names, the most important first.
    shown: BTreeSet<(Priority, PathBuf)>,
    held_back: BTreeSet<(Priority, PathBuf)>,
    most_shown: usize,
}

impl DiagnosticScheduler {
    pub(super) fn new(most_shown: usize) -> Self {
        Self {
            open_queue: VecDeque::new(),
            unopened_queue: PathSet::default(),
            slow_queue: PathSet::default(),
            pause_ends: None,
            files: FxHashMap::default(),
            shown: BTreeSet::new(),
            held_back: BTreeSet::new(),
            most_shown,
        }
    }

    /// Puts a file that was just opened or edited before all others.
    pub(in crate::lsp) fn queue_edited(&mut self, path: PathBuf) {
        self.open_queue.retain(|check| check.path != path);
        self.open_queue.push_front(OpenCheck { path, was_edited: true });
    }

    pub(in crate::lsp) fn queue_closed(&mut self, path: PathBuf) {
        self.unopened_queue.insert(path.into());
    }

    /// Queues every file that has findings, since a world that was reset no longer knows them.
    pub(in crate::lsp) fn queue_known(&mut self) {
        self.unopened_queue.extend(self.files.keys().map(|path| path.as_path().into()));
    }

    /// Queues the files whose findings may have changed, and starts the pause again.
    pub(in crate::lsp) fn queue_stale<'a>(
        &mut self,
        mut stale: Stale,
        open: impl Iterator<Item = &'a PathBuf>,
        now: Instant,
    ) {
        if stale.now.is_empty() && stale.deferred.is_empty() {
            return;
        }
        self.pause_ends = Some(now + TYPING_PAUSE);
        self.slow_queue.extend(stale.deferred);
        for path in open {
            let is_stale = stale.now.swap_remove(path.as_path());
            if is_stale && !self.open_queue.iter().any(|check| check.path == *path) {
                self.open_queue.push_back(OpenCheck { path: path.clone(), was_edited: false });
            }
        }
        // The edited file waits while the sets are merged, so the smaller one is copied.
        if stale.now.len() > self.unopened_queue.len() {
            std::mem::swap(&mut stale.now, &mut self.unopened_queue);
        }
        self.unopened_queue.extend(stale.now);
    }

    /// If the typing has just paused, releases the slow files and returns true.
    pub(super) fn end_pause_if_due(&mut self, now: Instant) -> bool {
        if self.pause_ends.take_if(|end| *end <= now).is_none() {
            return false;
        }
        self.unopened_queue.append(&mut self.slow_queue);
        true
    }

    pub(super) fn until_pause_ends(&self, now: Instant) -> Option<Duration> {
        self.pause_ends.map(|end| end.saturating_duration_since(now))
    }

    pub(super) fn next_open(&mut self) -> Option<OpenCheck> {
        self.open_queue.pop_front()
    }

    /// A queued file, or else one that is held back, if a place is free for it.
    pub(super) fn next_unopened(&mut self) -> Option<Arc<Path>> {
        if let Some(path) = self.unopened_queue.pop() {
            return Some(path);
        }
        self.unopened_queue.shrink_to_fit();
        if self.shown.len() >= self.most_shown {
            return None;
        }
        let (_, path) = self.held_back.pop_first()?;
        Some(path.into())
    }

    /// Records that a file has no findings, and returns the state that it had.
    pub(super) fn record_clean(&mut self, path: &Path) -> Option<FileState> {
        let (path, (state, counts)) = self.files.remove_entry(path)?;
        let key = (counts.priority(), path);
        self.shown.remove(&key);
        self.held_back.remove(&key);
        Some(state)
    }

    /// Records that a file has findings, and decides whether they are shown.
    pub(super) fn record_findings(
        &mut self,
        path: &Path,
        counts: Counts,
        is_open: bool,
    ) -> Placement {
        let priority = counts.priority();
        let had_place = self.record_clean(path) == Some(FileState::Shown);
        let mut displaced = None;
        let state = if is_open {
            FileState::Open
        } else if had_place || self.has_free_place(priority) {
            FileState::Shown
        } else {
            displaced = self.displace_lower_than(priority);
            if displaced.is_some() { FileState::Shown } else { FileState::HeldBack }
        };
        self.set_state(path.to_owned(), state, counts);
        Placement { state, displaced }
    }

    /// The findings of all files, held back or not.
    pub(super) fn total(&self) -> Counts {
        let mut total = Counts::default();
        for (_, counts) in self.files.values() {
            total.errors += counts.errors;
            total.warnings += counts.warnings;
        }
        total
    }

    pub(super) fn held_back_count(&self) -> usize {
        self.held_back.len()
    }

    /// While files are still queued, the free places are kept for those with errors.
    fn has_free_place(&self, priority: Priority) -> bool {
        let may_take = priority == Priority::HasErrors || self.unopened_queue.is_empty();
        may_take && self.shown.len() < self.most_shown
    }

    /// Holds back the least important shown file, if it is less important than `priority`.
    fn displace_lower_than(&mut self, priority: Priority) -> Option<PathBuf> {
        let (_, path) = self.shown.last().filter(|(lowest, _)| *lowest > priority)?.clone();
        let (_, counts) = *self.files.get(&path)?;
        self.shown.pop_last();
        self.set_state(path.clone(), FileState::HeldBack, counts);
        Some(path)
    }

    fn set_state(&mut self, path: PathBuf, state: FileState, counts: Counts) {
        match state {
            FileState::Open => {}
            FileState::Shown => _ = self.shown.insert((counts.priority(), path.clone())),
            FileState::HeldBack => _ = self.held_back.insert((counts.priority(), path.clone())),
        }
        self.files.insert(path, (state, counts));
    }
}

impl Counts {
    fn priority(self) -> Priority {
        if self.errors > 0 { Priority::HasErrors } else { Priority::NoErrors }
    }
}

#[cfg(test)]
mod tests {
    use super::FileState::{HeldBack, Open, Shown};
    use super::*;

    const ERROR: Counts = Counts { errors: 1, warnings: 0 };
    const WARNING: Counts = Counts { errors: 0, warnings: 1 };

    fn stale(now: &[&str], slow: &[&str]) -> Stale {
        let mut stale = Stale::default();
        stale.extend(now.iter().map(Path::new));
        stale.defer(slow.iter().map(Path::new));
        stale
    }

    impl DiagnosticScheduler {
        fn unopened(&mut self, name: &str, counts: Counts) -> FileState {
            self.record_findings(Path::new(name), counts, false).state
        }

        fn drain(&mut self) -> Vec<String> {
            let paths = std::iter::from_fn(|| self.next_unopened());
            paths.map(|path| path.display().to_string()).collect()
        }
    }

    #[test]
    fn the_edited_file_comes_first_then_other_open_files_then_the_rest() {
        let mut scheduler = DiagnosticScheduler::new(9);
        let open = ["other", "edited", "untouched"].map(PathBuf::from);
        scheduler.queue_edited("edited".into());
        scheduler.queue_edited("edited".into());
        let changed = stale(&["closed", "other", "edited"], &[]);
        scheduler.queue_stale(changed, open.iter(), Instant::now());
        let checks: Vec<_> = std::iter::from_fn(|| scheduler.next_open()).collect();
        let check = |path: &str, was_edited| OpenCheck { path: path.into(), was_edited };
        assert_eq!(checks, [check("edited", true), check("other", false)]);
        assert_eq!(scheduler.drain(), ["closed"]);
    }

    #[test]
    fn slow_files_wait_for_a_pause_that_each_change_starts_again() {
        let mut scheduler = DiagnosticScheduler::new(9);
        let start = Instant::now();
        let later = start + TYPING_PAUSE / 2;
        scheduler.queue_stale(stale(&[], &["slow"]), [].iter(), start);
        scheduler.queue_stale(stale(&["quick"], &[]), [].iter(), later);
        assert!(!scheduler.end_pause_if_due(start + TYPING_PAUSE));
        assert_eq!(scheduler.drain(), ["quick"]);

        // An update that changes nothing is no typing.
        scheduler.queue_stale(stale(&[], &[]), [].iter(), start + TYPING_PAUSE);
        assert_eq!(scheduler.until_pause_ends(later), Some(TYPING_PAUSE));
        assert!(scheduler.end_pause_if_due(later + TYPING_PAUSE));
        assert_eq!(scheduler.drain(), ["slow"]);
        assert_eq!(scheduler.until_pause_ends(later), None);
    }

    #[test]
    fn a_file_past_the_limit_is_counted_and_shown_once_a_place_is_free() {
        let mut scheduler = DiagnosticScheduler::new(1);
        assert_eq!(scheduler.unopened("a", ERROR), Shown);
        assert_eq!(scheduler.unopened("b", WARNING), HeldBack);
        assert_eq!(scheduler.unopened("c", ERROR), HeldBack);
        assert_eq!(scheduler.total(), Counts { errors: 2, warnings: 1 });
        assert_eq!(scheduler.next_unopened(), None);

        assert_eq!(scheduler.record_clean(Path::new("a")), Some(Shown));
        assert_eq!(scheduler.next_unopened().as_deref(), Some(Path::new("c")));
        assert_eq!(scheduler.unopened("c", ERROR), Shown);
        assert_eq!(scheduler.held_back_count(), 1);
    }

    #[test]
    fn an_error_takes_the_place_of_a_warning() {
        let mut scheduler = DiagnosticScheduler::new(1);
        scheduler.unopened("a", WARNING);
        let placement = scheduler.record_findings(Path::new("b"), ERROR, false);
        assert_eq!(placement, Placement { state: Shown, displaced: Some("a".into()) });
        assert_eq!(scheduler.record_clean(Path::new("a")), Some(HeldBack));
        assert_eq!(scheduler.held_back_count(), 0);
    }

    #[test]
    fn while_files_are_queued_only_errors_get_a_new_place() {
        let mut scheduler = DiagnosticScheduler::new(9);
        scheduler.unopened("placed", WARNING);
        scheduler.queue_closed("queued".into());
        assert_eq!(scheduler.unopened("placed", WARNING), Shown);
        assert_eq!(scheduler.unopened("error", ERROR), Shown);
        assert_eq!(scheduler.unopened("warning", WARNING), HeldBack);
        assert_eq!(scheduler.drain(), ["queued", "warning"]);
        assert_eq!(scheduler.unopened("warning", WARNING), Shown);
    }

    #[test]
    fn an_open_file_is_always_shown_and_takes_no_place() {
        let mut scheduler = DiagnosticScheduler::new(1);
        scheduler.unopened("a", ERROR);
        scheduler.unopened("b", ERROR);
        assert_eq!(scheduler.record_findings(Path::new("a"), ERROR, true).state, Open);
        assert_eq!(scheduler.drain(), ["b"]);
        assert_eq!(scheduler.unopened("b", ERROR), Shown);
        assert_eq!(scheduler.unopened("a", ERROR), HeldBack);
    }

    #[test]
    fn after_a_reset_every_file_with_findings_is_checked_again() {
        let mut scheduler = DiagnosticScheduler::new(1);
        scheduler.unopened("a", ERROR);
        scheduler.unopened("b", ERROR);
        scheduler.queue_known();
        let mut queued = scheduler.drain();
        queued.sort();
        assert_eq!(queued, ["a", "b"]);
    }
}
