//! What changed in meaning between two revisions, and what follows from it.

mod fields;
mod flows;
mod items;
pub(crate) mod outline;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use self::fields::ValueChange;
use self::flows::ArtifactDiff;
use self::items::{ItemDiff, Neighbour, Side};
use super::error::{Error, Result};
use super::fetch::Progress;
use super::open::{Needs, Selection, include_repository, open, open_at, read_histories};
use super::refusal;
use super::source::{Change, Impact, Move};
use crate::flow;
use crate::load::snapshot::merge_base;
use crate::model::{Settings, slashed};
use crate::requirements::graph::{Graph, LOCAL};
use crate::requirements::{CONFIG_FILE, MovedSources, Project, Workspace};
use crate::syntax::{Entry, Node, Value, yaml};
use crate::text::credentials;
use crate::world::World;

#[derive(Default, Serialize)]
pub(crate) struct Diff {
    /// Those that need a person come first.
    pub(crate) items: Vec<ItemDiff>,
    /// For each pin that moved, what became of the items that are cited.
    pub(crate) citations: Vec<CitationDiff>,
    pub(crate) artifacts: Vec<ArtifactDiff>,
    pub(crate) settings: Vec<SettingsDiff>,
    /// What could not be compared.
    pub(crate) notes: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct CitationDiff {
    project: String,
    #[serde(flatten)]
    impact: Impact,
    /// One for each of `cited_by`.
    #[serde(skip)]
    citers: Vec<Neighbour>,
}

/// The values of one `throughline.toml` or `flow.yml` that differ.
#[derive(Serialize)]
pub(crate) struct SettingsDiff {
    project: String,
    file: &'static str,
    values: Vec<ValueChange>,
}

/// Compares the projects around `folder` at `base` and at `head`, or else in the work tree.
///
/// As in git, `base` may be `A..B`, or `A...B` for the commit at which `B` left `A`.
pub(crate) fn diff(
    settings: &Settings,
    folder: &Path,
    base: &str,
    head: Option<&str>,
    progress: Progress<'_>,
) -> Result<Diff> {
    let (base, head) = revisions(folder, base, head)?;
    let (selection, no_roots) = (Selection::Around(folder), BTreeSet::new());
    let settings = &Settings { base: base.clone(), ..settings.clone() };
    let mut old = open_at(&base, settings, selection, &no_roots, progress)?;
    let mut new = match head {
        Some(head) => open_at(head, settings, selection, &no_roots, progress)?,
        None => open(settings.clone(), selection, Needs::Sources, progress)?,
    };
    let roots = &old.roots() | &new.roots();
    if roots.is_empty() {
        return Err(Error::usage("nothing to compare: neither revision has a project here"));
    }
    // So that a status which may not follow the earlier one is an error here, as it is in `check`.
    read_histories(&mut new);
    include_repository(&mut old, folder);
    include_repository(&mut new, folder);
    let mut diff = Diff::default();
    // From within a project, names start at its root.
    let base = roots.iter().find(|root| folder.starts_with(root)).map_or(folder, |root| root);
    for pair in paired_roots([&old, &new], &roots) {
        diff.compare_requirements([&old, &new], pair, base);
    }
    for root in &roots {
        diff.compare_flows([&old, &new], root, base);
    }
    diff.items.sort_by_key(|item| !item.needs_a_person());
    Ok(diff)
}

fn revisions<'a>(
    folder: &Path,
    base: &'a str,
    head: Option<&'a str>,
) -> Result<(String, Option<&'a str>)> {
    let Some((base, rest)) = base.split_once("..") else { return Ok((base.to_owned(), head)) };
    let base = if base.is_empty() { "HEAD" } else { base };
    let head = head.or(Some(rest.trim_start_matches('.')).filter(|named| !named.is_empty()));
    match rest.starts_with('.') {
        true => Ok((merge_base(folder, base, head.unwrap_or("HEAD")).map_err(Error::Usage)?, head)),
        false => Ok((base.to_owned(), head)),
    }
}

/// The root of each requirements project in the two revisions. A project that went and one of the
/// same name that came are one that was moved.
fn paired_roots<'a>(worlds: [&World; 2], roots: &'a BTreeSet<Arc<Path>>) -> Vec<[&'a Path; 2]> {
    let [old, new] = worlds.map(World::requirements);
    let only_in = |own: &Workspace, other: &Workspace| {
        let name =
            |root: &Path| Some(own.project(root)?.graph.config.name().map(|it| it.to_string()));
        let own = roots.iter().filter(|root| other.project(root).is_none());
        own.filter_map(|root| Some((name(root)?, &**root))).collect::<Vec<_>>()
    };
    let (mut went, came) = (only_in(old, new), only_in(new, old));
    let mut moves = BTreeMap::new();
    for (name, root) in came {
        if let Some(position) = went.iter().position(|(other, _)| *other == name) {
            moves.insert(root, went.remove(position).1);
        }
    }
    let present =
        roots.iter().map(|root| &**root).filter(|root| !moves.values().any(|it| it == root));
    present.map(|root| [moves.get(root).copied().unwrap_or(root), root]).collect()
}

impl Diff {
    fn compare_settings(&mut self, project: String, file: &'static str, [old, new]: [Value; 2]) {
        let values = fields::nested("", [&old, &new]);
        if !values.is_empty() {
            self.settings.push(SettingsDiff { project, file, values });
        }
    }

    fn compare_requirements(&mut self, worlds: [&World; 2], roots: [&Path; 2], base: &Path) {
        let name = relative(roots[1], base);
        let projects = [0, 1].map(|side| worlds[side].requirements().project(roots[side]));
        let [old, new] = [0, 1].map(|side| Side {
            world: worlds[side],
            graph: projects[side].map(|project| &project.graph),
        });
        self.items.extend(items::compare(&name, old, new));
        if let [Some(before), Some(after)] = projects {
            self.compare_citations(&name, new.world, before, after);
            self.compare_settings(name, CONFIG_FILE, [before, after].map(|it| settings(&it.graph)));
        }
        let [before, after] = [old, new].map(|Side { world, graph }| {
            let refusals = graph.into_iter().flat_map(|graph| refusal::of_graph(world, graph));
            let word = |one: refusal::Refusal| {
                format!("{}: {}", relative(one.file.as_ref(), base), one.message)
            };
            refusals.map(word).collect::<BTreeSet<_>>()
        });
        self.notes.extend(&before & &after);
        self.notes
            .extend(before.difference(&after).map(|note| format!("before the change, {note}")));
        self.notes
            .extend(after.difference(&before).map(|note| format!("after the change, {note}")));
    }

    fn compare_citations(
        &mut self,
        name: &str,
        world: &World,
        before: &Project,
        project: &Project,
    ) {
        let graph = &project.graph;
        let moved = &MovedSources::between(&before.graph, graph);
        // A source that cannot be had on either side is among the notes.
        let can_be_compared = |namespace: &str| {
            moved.edition(namespace).is_some_and(|edition| edition.source.root.is_some())
                && graph.bindings.source(namespace).is_some_and(|source| source.root.is_some())
        };
        let is_pinned = |impact: &Impact| {
            let edition = impact.target.split_once(':').and_then(|(name, _)| moved.edition(name));
            edition.is_some_and(|edition| edition.source.declaration.pin().is_some())
        };
        for impact in (Move { world, project, moved }).impacts(can_be_compared) {
            // A path source has no pin to move, so only what changed in it is of interest.
            if is_pinned(&impact) || impact.change != Change::Same && impact.old.is_some() {
                let citers = impact.cited_by.iter().filter_map(|uid| graph.find(LOCAL, uid));
                let citers = citers.map(|member| Neighbour::of(graph, member)).collect();
                self.citations.push(CitationDiff { project: name.to_owned(), impact, citers });
            }
        }
    }

    fn compare_flows(&mut self, worlds: [&World; 2], root: &Arc<Path>, base: &Path) {
        let project = relative(root, base);
        let flows = worlds.map(|world| world.flows().find(|flow| flow.root == *root));
        if let [Some(flow), Some(_)] = flows {
            let configs =
                worlds.map(|world| yaml::parse(&world.text(&flow.config_path())).root.value);
            self.compare_settings(project.clone(), flow::CONFIG_FILE, configs);
        }
        match flows.iter().flatten().flat_map(|flow| flow.obstacles(&flow.artifacts)).next() {
            Some(why) => {
                self.notes.push(format!("the flow in `{project}` was not compared: {why}"))
            }
            None => self.artifacts.extend(flows::compare(&project, flows)),
        }
    }
}

fn relative(path: &Path, base: &Path) -> String {
    slashed(&pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned()), base)
}

/// A project's configuration, with its sources by namespace and without their credentials.
fn settings(graph: &Graph) -> Value {
    let mut entries = graph.config.file.root.entries().to_vec();
    for sources in entries.iter_mut().filter(|entry| entry.name() == "sources") {
        let by_namespace = graph.config.sources.iter().map(|source| {
            let mut keys = source.table.entries().to_vec();
            keys.retain(|entry| entry.name() != "namespace");
            for url in keys.iter_mut().filter(|entry| entry.name() == "url") {
                url.value.value = Value::string(&credentials::removed(&url.value.text()));
            }
            let [key, value] = [Value::string(&source.namespace), Value::Map(keys.into())]
                .map(|value| Node { value, ..Node::default() });
            Entry { key, value }
        });
        sources.value.value = Value::Map(by_namespace.collect());
    }
    Value::Map(entries.into())
}
