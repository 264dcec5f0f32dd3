//! Each project's sources and registers, and the items of one register.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::item::ItemView;
use super::source::SourceView;
use crate::app::refusal::{self, Refusal};
use crate::requirements::Project;
use crate::requirements::graph::{Graph, LOCAL};
use crate::world::World;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct ProjectView {
    pub(crate) root: String,
    pub(crate) name: String,
    /// Which releases of throughline its verdicts follow: "4.2" or "5".
    pub(crate) behaviour: &'static str,
    /// A sentence that says which behaviour applies, and why.
    pub(crate) behaviour_note: String,
    pub(crate) registers: Vec<RegisterView>,
    pub(crate) refusals: Vec<Refusal>,
    // Each front end writes these two in its own way, since they name places in files.
    #[serde(skip)]
    pub(crate) config: PathBuf,
    #[serde(skip)]
    pub(crate) sources: Vec<SourceView>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct RegisterView {
    prefix: String,
    title: String,
    /// The namespace that it is borrowed from.
    source: Option<String>,
    items: usize,
}

pub(crate) fn overview(world: &World) -> Vec<ProjectView> {
    world.requirements().projects().map(|project| ProjectView::new(world, project)).collect()
}

/// The items of a register in the order of their numbers; `None` if the project or source is gone.
pub(crate) fn register_items(
    world: &World,
    root: &Path,
    prefix: &str,
    source: Option<&str>,
) -> Option<Vec<ItemView>> {
    let graph = &world.requirements().project(root)?.graph;
    let scope = source.map_or(Some(LOCAL), |name| graph.scope_named(name))?;
    let mut members: Vec<_> = graph
        .members()
        .filter(|member| member.scope == scope && member.register.prefix == prefix)
        .collect();
    members.sort_by_key(|member| (member.item.uid.len(), &member.item.uid));
    Some(members.into_iter().map(|member| ItemView::new(graph, member)).collect())
}

impl ProjectView {
    fn new(world: &World, Project { root, choice, graph, .. }: &Project) -> Self {
        let name = match graph.config.name() {
            Some(name) => name.text(),
            None => root.file_name().unwrap_or_default().to_string_lossy(),
        };
        let sources = graph.bindings.sources.iter();
        Self {
            root: root.to_string_lossy().into_owned(),
            name: name.into_owned(),
            behaviour: choice.behaviour().name(),
            behaviour_note: choice.to_string(),
            registers: registers(graph),
            refusals: refusal::of_graph(world, graph),
            config: graph.config.path.to_path_buf(),
            sources: sources.map(|source| SourceView::new(world, graph, source)).collect(),
        }
    }
}

fn registers(graph: &Graph) -> Vec<RegisterView> {
    let mut counts = FxHashMap::<_, usize>::default();
    for member in graph.members() {
        *counts.entry((member.scope, &member.register.prefix)).or_default() += 1;
    }
    let borrowed = graph.bindings.sources.iter().filter_map(|it| graph.scope_named(&it.name));
    let mut views = Vec::new();
    for scope in std::iter::once(LOCAL).chain(borrowed) {
        views.extend(graph.scopes[scope].registers.iter().map(|register| RegisterView {
            prefix: register.prefix.to_string(),
            title: register.title().to_string(),
            source: graph.source(scope).map(|source| source.name.to_string()),
            items: counts.get(&(scope, &register.prefix)).copied().unwrap_or(0),
        }));
    }
    views
}
