//! Everything that touches the machine: the disk, git, the source cache and the environment.

mod artifacts;
pub(crate) mod cache;
mod disk;
mod environment;
pub(crate) mod exit;
mod git;
pub(crate) mod history;
mod kill;
pub(crate) mod probe;
mod versions;
mod watch;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use artifacts::write_artifacts;
pub(crate) use disk::Disk;
pub(crate) use environment::{offline_variable, settings_from_environment};
pub(crate) use versions::earlier_versions;
pub(crate) use watch::{DiskEvent, Watcher};
pub(crate) use write::{write_atomically, write_read_only, write_together};

use crate::model::Settings;
use crate::requirements::Pin;
use crate::world::World;

/// A world of the projects at or below each path, or else above it. Nothing is fetched yet.
pub(crate) fn open(settings: Settings, paths: &[PathBuf]) -> World {
    let mut world = World::new(Arc::new(Disk::default()), settings);
    world.set_folders(paths.iter().filter(|path| path.is_dir()).cloned().collect());
    world.settle();
    let roots = world.roots();
    for path in paths.iter().filter(|path| !roots.iter().any(|root| root.starts_with(path))) {
        world.look_above(path);
    }
    world.settle();
    world
}

/// Fetches url sources until none is wanted. `announce` wraps each download.
pub(crate) fn fetch_sources<Guard>(world: &mut World, announce: &(impl Fn(&Pin) -> Guard + Sync)) {
    loop {
        let requirements = world.requirements();
        let mut wanted: Vec<Pin> = requirements.pins().map(|(pin, _)| pin.clone()).collect();
        wanted.retain(|pin| requirements.fetch(pin).is_none());
        wanted.sort();
        wanted.dedup();
        if wanted.is_empty() {
            return;
        }
        let settings = world.settings();
        let fetched: Vec<_> = std::thread::scope(|scope| {
            let start = |pin| scope.spawn(move || cache::fetch(settings, pin, &|| announce(pin)));
            let workers: Vec<_> = wanted.iter().take(cache::PARALLEL_FETCHES).map(start).collect();
            workers
                .into_iter()
                .map(|worker| {
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        for (pin, outcome) in wanted.into_iter().zip(fetched) {
            if let Some(folder) = outcome.replaced {
                world.touch(folder);
            }
            world.set_fetch(pin, outcome.fetch);
        }
    }
}

/// Reads each project's git baseline.
pub(crate) fn read_histories(world: &mut World) {
    let (requirements, settings) = (world.requirements(), world.settings());
    let roots: Vec<Arc<Path>> =
        requirements.projects().map(|project| project.root.clone()).collect();
    let read = |root: &Arc<Path>| {
        history::Revision::find(settings, root, &|_| ()).read(|| requirements.known_records(root))
    };
    let histories: Vec<_> = roots.par_iter().map(read).collect();
    for (root, history) in roots.iter().zip(histories) {
        world.set_history(root, history);
    }
}
