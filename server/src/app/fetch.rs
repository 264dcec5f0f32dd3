//! Fetches url sources into a world: one at a time for the server, or all at once for a command.

use std::any::Any;
use std::panic::resume_unwind;

use crate::load::cache::{self, Fetched, PARALLEL_FETCHES};
use crate::model::Settings;
use crate::requirements::Pin;
use crate::world::World;

/// Called with a title when slow work starts. Its result is dropped when that work ends.
pub(crate) type Progress<'a> = &'a (dyn Fn(String) -> Box<dyn Any> + Sync);

/// A source that was fetched, or could not be. The world does not know of it yet.
pub(crate) struct FetchedSource {
    pub(super) pin: Pin,
    pub(super) fetched: Fetched,
}

impl FetchedSource {
    /// Blocks while git runs.
    pub(super) fn fetch(settings: &Settings, pin: Pin, progress: Progress<'_>) -> Self {
        let fetched = cache::fetch(settings, &pin, &|| progress(format!("Fetching {pin}")));
        tracing::info!("{pin}: {:?}", fetched.fetch);
        Self { pin, fetched }
    }

    pub(super) fn apply(self, world: &mut World) {
        if let Some(folder) = self.fetched.replaced {
            world.touch(folder);
        }
        world.set_fetch(self.pin, self.fetched.fetch);
    }
}

/// Fetches every url source, and then those that the fetched ones declare.
pub(super) fn fetch_all(world: &mut World, progress: Progress<'_>) {
    loop {
        let pins = unfetched_pins(world);
        if pins.is_empty() {
            return;
        }
        let settings = world.settings();
        let sources: Vec<_> = std::thread::scope(|scope| {
            let start = |pin| scope.spawn(move || FetchedSource::fetch(settings, pin, progress));
            let workers: Vec<_> = pins.into_iter().take(PARALLEL_FETCHES).map(start).collect();
            let results = workers.into_iter().map(|worker| worker.join());
            results.map(|result| result.unwrap_or_else(|panic| resume_unwind(panic))).collect()
        });
        for source in sources {
            source.apply(world);
        }
    }
}

fn unfetched_pins(world: &World) -> Vec<Pin> {
    let requirements = world.requirements();
    let mut pins: Vec<_> = requirements.pins().map(|(pin, _)| pin.clone()).collect();
    pins.retain(|pin| requirements.fetch(pin).is_none());
    pins.sort();
    pins.dedup();
    pins
}
