//! Delays the first diagnostics of an opened file until its project's inputs are in.
//!
//! Scripts and agents take the first answer for the verdict. It must not lack the findings that
//! need the git baseline, or a source that is being fetched.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::world::World;

/// After this, what is known to be wrong is shown. That a file is clean is never said early.
const LONGEST_DELAY: Duration = Duration::from_secs(2);

/// The files that were opened and have had no diagnostics since. Each has the time at which its
/// delay ends, until that time has passed.
#[derive(Default)]
pub(super) struct FirstAnswers(FxHashMap<PathBuf, Option<Instant>>);

impl FirstAnswers {
    pub(super) fn expect(&mut self, path: PathBuf, now: Instant) {
        self.0.insert(path, Some(now + LONGEST_DELAY));
    }

    pub(super) fn is_owed(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    /// Whether the file's diagnostics may be sent now. If so, it is owed nothing more.
    pub(super) fn release(&mut self, world: &World, path: &Path, is_clean: bool) -> bool {
        let Some(delay_ends) = self.0.get(path) else { return true };
        if awaits_inputs(world, path) && (is_clean || delay_ends.is_some()) {
            return false;
        }
        self.0.remove(path);
        true
    }

    /// The open files whose inputs have come in, or whose delay has just ended.
    pub(super) fn due(&mut self, world: &World, now: Instant) -> Vec<PathBuf> {
        self.0.retain(|path, _| world.is_open(path));
        let mut due = Vec::new();
        for (path, delay_ends) in &mut self.0 {
            if delay_ends.take_if(|end| *end <= now).is_some() || !awaits_inputs(world, path) {
                due.push(path.clone());
            }
        }
        due
    }

    pub(super) fn until_next_due(&self, now: Instant) -> Option<Duration> {
        Some(self.0.values().flatten().min()?.saturating_duration_since(now))
    }
}

fn awaits_inputs(world: &World, path: &Path) -> bool {
    let requirements = world.requirements();
    requirements.project_of(path).is_some_and(|project| {
        let sources = project.graph.bindings.sources.iter();
        let mut pins = sources.filter_map(|source| source.declaration.pin());
        project.awaits_history() || pins.any(|pin| requirements.fetch(pin).is_none())
    })
}
