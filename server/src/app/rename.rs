//! Renames a namespace or a duty in every file, as the editor does.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::edit::ChangeSet;
use super::error::{Error, Result};
use super::open::{the_flow, the_project};
use super::refusal;
use crate::ide;
use crate::model::{Change, SymbolKind, slashed};
use crate::text::{did_you_mean, listed, nearest};
use crate::world::World;

const NOTHING_RENAMED: Option<&str> = Some("Nothing was renamed, since a use may be in there.");

#[derive(Serialize)]
pub(crate) struct Renamed {
    pub(crate) files: Vec<String>,
    pub(crate) notes: Vec<String>,
}

/// What to do where an editor would ask first, as when two duties would become one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnWarning {
    Refuse,
    Proceed,
}

/// Renames a namespace or an alias of the project that is meant at `folder`.
pub(crate) fn namespace(
    world: &mut World,
    folder: &Path,
    old: &str,
    new: &str,
    on_warning: OnWarning,
) -> Result<Renamed> {
    let graph = &the_project(world, folder)?.graph;
    let mut declared = world.occurrences(&graph.config.path);
    declared.retain(|one| one.is_definition && one.symbol.kind == SymbolKind::Namespace);
    let Some(place) = declared.iter().find(|one| one.symbol.name == old) else {
        return Err(unknown("namespace", old, declared.iter().map(|one| one.symbol.name.as_str())));
    };
    let mut refusals = refusal::of_graph(world, graph);
    // The project's own files are all there, whether or not a source can be had.
    refusals.retain(|refusal| refusal.code != crate::requirements::codes::SOURCE_UNAVAILABLE.code);
    if !refusals.is_empty() {
        return Err(Error::refused(&refusals, NOTHING_RENAMED));
    }
    let place = (graph.config.path.to_path_buf(), place.span.start());
    rename(world, folder, place, new, on_warning)
}

/// Renames a duty of the flow that is meant at `folder`.
pub(crate) fn duty(
    world: &mut World,
    folder: &Path,
    old: &str,
    new: &str,
    on_warning: OnWarning,
) -> Result<Renamed> {
    let flow = the_flow(world, folder)?;
    let obstacles = flow.obstacles(&flow.artifacts);
    if !obstacles.is_empty() {
        return Err(Error::refused(&obstacles, NOTHING_RENAMED));
    }
    let sites = flow.duties.get(old).into_iter();
    let mut sites = sites.flat_map(|duty| {
        duty.declarations.iter().chain(&duty.malformed).chain(duty.carriers.values())
    });
    let Some(place) = sites.next().map(|site| site.location()) else {
        return Err(unknown("duty", old, flow.duties.keys().map(|id| id.as_str())));
    };
    let mut renamed = rename(world, folder, (place.path, place.span.start()), new, on_warning)?;
    renamed.notes.push("`flowline compose --write` brings the generated files up to date".into());
    Ok(renamed)
}

fn rename(
    world: &mut World,
    base: &Path,
    (path, offset): (PathBuf, usize),
    new: &str,
    on_warning: OnWarning,
) -> Result<Renamed> {
    // The files are held in memory before their edits are worked out for good, so that a save in
    // between is noticed and never edited at the old offsets.
    let trial = ide::rename(world, &path, offset, new).map_err(Error::Usage)?;
    for file in trial.changes.iter().map(Change::path) {
        let read = world.files().read(file);
        let text = read.map_err(|why| {
            Error::refused(&[format!("{} {why}", slashed(file, base))], NOTHING_RENAMED)
        })?;
        world.set_buffer(file, Some(text.body));
    }
    world.settle();
    let renaming = ide::rename(world, &path, offset, new).map_err(Error::Usage)?;
    if let Some(warning) = renaming.warning.as_ref().filter(|_| on_warning == OnWarning::Refuse) {
        let outcome = "Nothing was renamed. Pass --force to rename anyway.";
        return Err(Error::refused(&[warning], Some(outcome)));
    }
    let (mut changes, mut files) = (ChangeSet::default(), Vec::new());
    for change in renaming.changes {
        if let Change::Edit { path, edit } = change {
            changes.edit(&path, &world.text(&path), [edit])?;
            files.push(slashed(&path, base));
        }
    }
    changes.write()?;
    files.sort();
    files.dedup();
    Ok(Renamed { files, notes: renaming.warning.into_iter().collect() })
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Error {
    let hint = did_you_mean(nearest(name, known.clone()));
    Error::Usage(format!("there is no {what} `{name}` here, only {}{hint}", listed(known)))
}
