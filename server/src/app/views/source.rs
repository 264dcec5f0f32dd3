//! The sources that a project binds.

use std::path::Path;

use serde::Serialize;
use smol_str::SmolStr;

use crate::app::error::Result;
use crate::app::open::the_project;
use crate::app::refusal::{self, Refusal};
use crate::model::Location;
use crate::requirements::graph::Graph;
use crate::requirements::{Fetch, Fingerprint, Source};
use crate::text::credentials;
use crate::world::World;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct SourceView {
    /// The namespace that its items are cited under.
    pub(crate) name: String,
    /// Its url and ref, or its path, for people to read.
    pub(crate) location: String,
    #[serde(rename = "ref")]
    pub(crate) revision: Option<String>,
    /// The sources that bring it, the outermost first.
    pub(crate) via: Vec<String>,
    pub(crate) state: SourceState,
    pub(crate) items: usize,
    #[serde(skip)]
    pub(crate) declared_at: Location,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum SourceState {
    Ready,
    Loading,
    Failed,
}

#[derive(Serialize)]
pub(crate) struct SourceList {
    pub(crate) sources: Vec<SourceDetails>,
    pub(crate) folded: Vec<FoldedSource>,
    pub(crate) refusals: Vec<Refusal>,
}

/// A source with its edition, which costs a pass over all its items.
#[derive(Serialize)]
pub(crate) struct SourceDetails {
    namespace: String,
    pub(crate) declared_as: String,
    #[serde(flatten)]
    pub(crate) source: SourceView,
    url: Option<String>,
    path: Option<String>,
    subdir: Option<String>,
    folder: Option<String>,
    /// `None` for a source that is unavailable.
    edition: Option<String>,
    #[serde(skip)]
    pub(crate) short_edition: Option<String>,
}

/// A source that is the same edition as another, and is read under that one's name.
#[derive(Serialize)]
pub(crate) struct FoldedSource {
    pub(crate) label: String,
    pub(crate) into: String,
    pub(crate) via: Vec<String>,
}

/// The sources of the project that is meant at `path`.
pub(crate) fn sources(world: &World, path: &Path) -> Result<SourceList> {
    let graph = &the_project(world, path)?.graph;
    let sources = graph.bindings.sources.iter();
    let folded = graph.bindings.folds.iter().map(|fold| FoldedSource {
        label: fold.label.to_string(),
        into: fold.into.to_string(),
        via: to_strings(&fold.via),
    });
    Ok(SourceList {
        sources: sources.map(|source| SourceDetails::new(world, graph, source)).collect(),
        folded: folded.collect(),
        refusals: refusal::of_graph(world, graph),
    })
}

/// The namespaces, in all projects, whose source cannot be had.
pub(crate) fn failed_sources(world: &World) -> Vec<String> {
    let projects = world.requirements().projects();
    let sources = projects.flat_map(|project| &project.graph.bindings.sources);
    let failed = sources.filter(|source| {
        let has_failed = |pin| matches!(world.requirements().fetch(pin), Some(Fetch::Failed(_)));
        source.root.is_none() && source.declaration.pin().is_none_or(has_failed)
    });
    failed.map(|source| source.name.to_string()).collect()
}

/// Whether a file lies in the folder of a source that some project binds.
pub(crate) fn is_in_source(world: &World, path: &Path) -> bool {
    let projects = world.requirements().projects();
    let mut sources = projects.flat_map(|project| &project.graph.bindings.sources);
    sources.any(|source| source.root.as_ref().is_some_and(|root| path.starts_with(root)))
}

impl SourceView {
    pub(super) fn new(world: &World, graph: &Graph, source: &Source) -> Self {
        let pin = source.declaration.pin();
        let is_awaited =
            |pin| matches!(world.requirements().fetch(pin), None | Some(Fetch::Waiting(_)));
        let state = if source.root.is_some() {
            SourceState::Ready
        } else if pin.is_some_and(is_awaited) {
            SourceState::Loading
        } else {
            SourceState::Failed
        };
        let scope = graph.scope_named(&source.name);
        Self {
            name: source.name.to_string(),
            location: source.declaration.location(),
            revision: pin.map(|pin| pin.revision.to_string()),
            via: to_strings(&source.via),
            state,
            items: scope.map_or(0, |scope| graph.scopes[scope].item_count()),
            declared_at: Location::new(
                &*source.declared_in,
                source.declaration.span_of("namespace"),
            ),
        }
    }
}

impl SourceDetails {
    fn new(world: &World, graph: &Graph, source: &Source) -> Self {
        let declaration = &source.declaration;
        let path = declaration.table.get("path").and_then(|path| path.as_str());
        let loaded_scope = graph.scope_named(&source.name).filter(|_| source.root.is_some());
        let edition = loaded_scope.map(|scope| graph.edition(scope));
        Self {
            namespace: source.name.to_string(),
            declared_as: declaration.namespace.to_string(),
            source: SourceView::new(world, graph, source),
            url: declaration.pin().map(|pin| pin.shown_url()),
            path: path.map(|path| credentials::removed(path).to_string()),
            subdir: declaration.subdir.as_ref().map(SmolStr::to_string),
            folder: source.root.as_ref().map(|root| root.to_string_lossy().into_owned()),
            edition: edition.map(|edition| edition.to_string()),
            short_edition: edition.map(Fingerprint::short),
        }
    }
}

fn to_strings(names: &[SmolStr]) -> Vec<String> {
    names.iter().map(SmolStr::to_string).collect()
}
