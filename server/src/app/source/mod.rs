//! Adds, removes, pins and moves the sources of a project.
//!
//! Each change to `throughline.toml` is tried in memory first, and written only if it resolves.
//! The world keeps the tried text even if it is not written, so open one for the purpose.

mod config_edit;
mod impact;
mod mapping;
mod retarget;
mod trial;
mod update;

use std::path::Path;

pub(crate) use config_edit::NewSource;
pub(super) use impact::Move;
pub(crate) use impact::{Candidate, Change, Impact, Wording};
pub(crate) use mapping::Mapping;
pub(crate) use retarget::{Decision, Retargeted};
use trial::Trial;
pub(crate) use update::{CitingLink, Destination, Outcome, SourceUpdate};

use super::error::{Error, Result};
use super::fetch::Progress;
use super::open::the_project;
use super::refusal;
use crate::load::cache;
use crate::requirements::{Fetch, Pin};
use crate::world::World;

/// Declares a source in the project that is meant at `path`.
pub(crate) fn add(
    world: &mut World,
    path: &Path,
    source: &NewSource,
    progress: Progress<'_>,
) -> Result<()> {
    let config = &the_project(world, path)?.graph.config;
    let text = world.text(&config.path);
    let edit = config_edit::add_source(config, &text, source);
    Ok(Trial::begin(world, path, text, vec![edit], progress)?.into_changes()?.write()?)
}

/// Takes a source out of the project, unless a link still needs it.
pub(crate) fn remove(
    world: &mut World,
    path: &Path,
    namespace: &str,
    progress: Progress<'_>,
) -> Result<()> {
    let graph = &the_project(world, path)?.graph;
    let source = config_edit::find_source(world, graph, namespace)?;
    let text = world.text(&graph.config.path);
    let edits = config_edit::remove_source(&graph.config, &text, source)?;
    let trial = Trial::begin(world, path, text, edits, progress)?;
    let refusals = refusal::of_graph(world, &the_project(world, path)?.graph);
    if !refusals.is_empty() {
        return Err(Error::refused(&refusals, Some(update::NOT_ALL_READ)));
    }
    Ok(trial.into_changes()?.write()?)
}

/// Replaces a source's ref by the id of the commit that it names.
pub(crate) fn pin(
    world: &mut World,
    path: &Path,
    namespace: &str,
    progress: Progress<'_>,
) -> Result<()> {
    let graph = &the_project(world, path)?.graph;
    let (source, pin) = config_edit::find_url_source(world, graph, namespace)?;
    let text = world.text(&graph.config.path);
    let edit = config_edit::set_value(&text, source, "ref", &commit_of(world, pin)?);
    Ok(Trial::begin(world, path, text, vec![edit], progress)?.into_changes()?.write()?)
}

/// The tags of a repository, the highest version first. It blocks while the origin is asked.
pub(crate) fn tags(url: &str) -> Result<Vec<String>> {
    cache::tags(url).map_err(Error::Usage)
}

fn commit_of(world: &World, pin: &Pin) -> Result<String> {
    match world.requirements().fetch(pin) {
        Some(Fetch::Ready { folder, .. }) => cache::commit_of(folder)
            .ok_or_else(|| Error::Usage(format!("git cannot read {}", folder.display()))),
        Some(Fetch::Failed(why) | Fetch::Waiting(why)) => Err(Error::usage(why)),
        None => Err(Error::Usage(format!("{pin} was not fetched"))),
    }
}
