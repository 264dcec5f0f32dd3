//! The one way to open a workspace from the disk, and to pick the project or flow that is meant.
//!
//! The server keeps a world open instead, and `background` brings it its sources and history.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::error::{Error, Result};
use super::fetch::{Progress, fetch_all};
use crate::load::Disk;
use crate::load::history::{Revision, by_repository};
use crate::load::snapshot::{Snapshot, repository_of};
use crate::model::{Files, Settings, slashed};
use crate::syntax::citation;
use crate::text::listed;
use crate::world::World;
use crate::{flow, requirements};

pub(super) const NO_PROJECT: &str = "there is no throughline.toml at, below or above this folder";
const NO_FLOW: &str =
    "there is no .beadloom/flow.yml or .beadloom/flow/ at, below or above this folder";

/// Which projects to open. Paths are absolute and resolved.
#[derive(Clone, Copy)]
pub(crate) enum Selection<'a> {
    /// For each path, the projects at or below it, or else those that enclose it.
    Paths(&'a [PathBuf]),
    /// The projects below a folder, and also those that enclose it.
    Around(&'a Path),
    /// Only the requirements project that is meant in a folder, so that no other's sources are
    /// fetched.
    Project(&'a Path),
    /// The same, with the rest of its repository in view for the code that cites it.
    ProjectAndCode(&'a Path),
    /// All of the repository that holds a folder, or else what is around that folder.
    Repository(&'a Path),
    /// Only what encloses a path, and nothing at all unless a flow does.
    FlowAbove(&'a Path),
}

/// How much is read beside the files themselves. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Needs {
    Files,
    /// The url sources, which are fetched.
    Sources,
    /// Each project's git baseline.
    History,
}

pub(crate) fn open(
    settings: Settings,
    selection: Selection<'_>,
    needs: Needs,
    progress: Progress<'_>,
) -> Result<World> {
    open_over(Arc::new(Disk::default()), settings, selection, needs, progress)
}

/// Opens the projects of some paths as if git's untracked files did not exist.
///
/// Also returns a note that names those files from `base`, if there are any.
pub(crate) fn open_tracked(
    settings: Settings,
    paths: &[PathBuf],
    base: &Path,
    progress: Progress<'_>,
) -> Result<(World, Option<String>)> {
    let snapshot = Snapshot::of_tracked(&settings, paths);
    let snapshot =
        snapshot.map_err(|why| Error::Usage(format!("cannot tell what is tracked: {why}")))?;
    let left_out: Vec<_> = snapshot.left_out().map(|path| slashed(path, base)).collect();
    let note = (!left_out.is_empty())
        .then(|| format!("what git does not track counts as absent: {}", listed(left_out)));
    let selection = Selection::Paths(paths);
    Ok((open_over(Arc::new(snapshot), settings, selection, Needs::History, progress)?, note))
}

/// Opens the same selection as it was at a git revision, with its sources.
///
/// `roots` are projects that the selection is known to hold, which may be in other repositories.
pub(super) fn open_at(
    revision: &str,
    settings: &Settings,
    selection: Selection<'_>,
    roots: &BTreeSet<Arc<Path>>,
    progress: Progress<'_>,
) -> Result<World> {
    let folders: Vec<&Path> = match selection {
        Selection::Around(folder) | Selection::Project(folder) if roots.is_empty() => vec![folder],
        _ => roots.iter().map(|root| &**root).collect(),
    };
    let snapshot = Snapshot::new(settings, &folders, revision);
    let snapshot = snapshot
        .map_err(|why| Error::Usage(format!("cannot read the files at `{revision}`: {why}")))?;
    open_over(Arc::new(snapshot), settings.clone(), selection, Needs::Sources, progress)
}

fn open_over(
    files: Arc<dyn Files + Send>,
    settings: Settings,
    selection: Selection<'_>,
    needs: Needs,
    progress: Progress<'_>,
) -> Result<World> {
    let mut world = World::new(files, settings);
    match selection {
        Selection::Paths(paths) => discover(&mut world, paths),
        Selection::Around(folder) => discover_around(&mut world, folder),
        Selection::FlowAbove(path) => {
            if let Some(root) = world.files().find_above(path, ".beadloom") {
                world.discover_enclosing(&root);
                world.settle();
            }
        }
        Selection::Repository(folder) => {
            discover_around(&mut world, repository_of(folder).unwrap_or(folder));
        }
        Selection::Project(folder) | Selection::ProjectAndCode(folder) => {
            discover_around(&mut world, folder);
            let root = the_project(&world, folder)?.root.clone();
            world.set_folders(Vec::new());
            world.discover_enclosing(&root);
            world.settle();
        }
    }
    // The history comes first, because a baseline can name editions that must be fetched too.
    if needs >= Needs::History {
        read_histories(&mut world);
    }
    if needs >= Needs::Sources {
        fetch_all(&mut world, progress);
    }
    if let Selection::ProjectAndCode(folder) = selection {
        include_repository(&mut world, folder);
    }
    Ok(world)
}

/// Brings the prose and code of a folder's repository into view. The sources of any further
/// projects there are not fetched.
pub(super) fn include_repository(world: &mut World, folder: &Path) {
    world.set_folders(vec![repository_of(folder).unwrap_or(folder).to_owned()]);
    world.settle();
}

fn discover(world: &mut World, paths: &[PathBuf]) {
    let folders: Vec<_> = paths.iter().filter(|path| path.is_dir()).cloned().collect();
    world.set_folders(folders.clone());
    world.settle();
    let roots = world.roots();
    for path in paths {
        if !roots.iter().any(|root| root.starts_with(path)) {
            world.discover_enclosing(path);
        }
    }
    world.settle();
    // Code lies beside the graphs that it cites, and not within them.
    let cites = |path: &&PathBuf| {
        world.requirements().project_of(path).is_none()
            && world.files().read(path).is_ok_and(|text| citation::is_in(&text))
    };
    let repositories = paths.iter().filter(cites).filter_map(|path| repository_of(path));
    let repositories: Vec<_> = repositories.map(Path::to_owned).collect();
    if !repositories.is_empty() {
        world.set_folders([folders, repositories].concat());
        world.settle();
    }
}

fn discover_around(world: &mut World, folder: &Path) {
    world.set_folders(vec![folder.to_owned()]);
    world.discover_enclosing(folder);
    world.settle();
}

pub(super) fn read_histories(world: &mut World) {
    let requirements = world.requirements();
    let groups = by_repository(requirements.projects().map(|project| &project.root));
    let settings = world.settings();
    let read = |(repository, roots): (Option<PathBuf>, Vec<Arc<Path>>)| {
        let revision = Revision::find(settings, repository.as_deref(), &|_| ());
        let histories = revision.read(&roots, || requirements.known_records(&roots));
        roots.into_iter().zip(histories)
    };
    let histories: Vec<_> = groups.into_par_iter().flat_map_iter(read).collect();
    for (root, history) in histories {
        world.set_history(&root, history);
    }
}

/// The requirements project that holds a path, or else the only one below it or in the world.
pub(super) fn the_project<'a>(world: &'a World, path: &Path) -> Result<&'a requirements::Project> {
    let requirements = world.requirements();
    let mut all: Vec<_> = requirements.projects().collect();
    if all.iter().any(|project| project.root.starts_with(path)) {
        all.retain(|project| project.root.starts_with(path));
    }
    match (requirements.project_of(path), &all[..]) {
        (Some(project), _) | (None, &[project]) => Ok(project),
        (None, []) => Err(Error::usage(NO_PROJECT)),
        (None, _) => Err(ambiguous("project", all.iter().map(|project| &project.root), path)),
    }
}

/// The flow that holds a path, or else the only one in the world.
pub(super) fn the_flow<'a>(world: &'a World, path: &Path) -> Result<&'a flow::Project> {
    let all: Vec<_> = world.flows().collect();
    match (flow_holding(world, path), &all[..]) {
        (Some(flow), _) | (None, &[flow]) => Ok(flow),
        (None, []) => Err(Error::usage(NO_FLOW)),
        (None, _) => Err(ambiguous("flow", all.iter().map(|flow| &flow.root), path)),
    }
}

pub(super) fn flow_holding<'a>(world: &'a World, path: &Path) -> Option<&'a flow::Project> {
    world.flows().find(|flow| path.starts_with(&flow.root))
}

fn ambiguous<'a>(
    noun: &'static str,
    roots: impl Iterator<Item = &'a Arc<Path>>,
    base: &Path,
) -> Error {
    Error::Ambiguous { noun, roots: roots.map(|root| slashed(root, base)).collect() }
}
