//! What changed in meaning between two revisions, and what follows from it.

mod items;

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

pub(crate) use self::items::{FieldChange, ItemDiff};
use super::error::{Error, Result};
use super::fetch::Progress;
use super::open::{Needs, Selection, open, open_at};
use super::refusal;
use super::source::{self, Impact};
use crate::app::views::CodePlace;
use crate::flow::{Artifact, Project as Flow};
use crate::load::snapshot::merge_base;
use crate::model::{Settings, slashed};
use crate::requirements::graph::LOCAL;
use crate::text::unified_diff;
use crate::world::World;

#[derive(Default, Serialize)]
pub(crate) struct Diff {
    /// Those that need a person come first.
    pub(crate) items: Vec<ItemDiff>,
    /// For each pin that moved, what became of the items that were cited.
    pub(crate) citations: Vec<Impact>,
    pub(crate) artifacts: Vec<ArtifactDiff>,
    /// What could not be compared.
    pub(crate) notes: Vec<String>,
}

/// What a role, a command or CLAUDE.md is told differently.
#[derive(Serialize)]
pub(crate) struct ArtifactDiff {
    pub(crate) project: String,
    pub(crate) label: String,
    pub(crate) duties_gained: Vec<String>,
    pub(crate) duties_lost: Vec<String>,
    pub(crate) diff: String,
}

/// Compares the projects around `folder` at `base` and at `head`, or else in the work tree.
///
/// A `base` that ends in `...` stands for the commit at which `head` left it.
pub(crate) fn diff(
    settings: &Settings,
    folder: &Path,
    base: &str,
    head: Option<&str>,
    progress: Progress<'_>,
) -> Result<Diff> {
    let (base, head) = match base.split_once("...") {
        Some((base, named)) => {
            let head = head.or(Some(named).filter(|named| !named.is_empty()));
            (merge_base(folder, base, head.unwrap_or("HEAD")).map_err(Error::Usage)?, head)
        }
        None => (base.to_owned(), head),
    };
    let (selection, no_roots) = (Selection::Around(folder), BTreeSet::new());
    let old = open_at(&base, settings, selection, &no_roots, progress)?;
    let new = match head {
        Some(head) => open_at(head, settings, selection, &no_roots, progress)?,
        None => open(settings.clone(), selection, Needs::Sources, progress)?,
    };
    if old.roots().is_empty() && new.roots().is_empty() {
        return Err(Error::usage("nothing to compare: neither revision has a project here"));
    }
    let mut diff = Diff::default();
    diff.compare_requirements(&old, &new, folder);
    diff.compare_flows(&old, &new, folder);
    diff.items.sort_by_key(|item| !item.needs_a_person());
    Ok(diff)
}

impl Diff {
    pub(crate) fn is_empty(&self) -> bool {
        self.items.is_empty() && self.citations.is_empty() && self.artifacts.is_empty()
    }

    fn compare_requirements(&mut self, old: &World, new: &World, base: &Path) {
        let projects = old.requirements().projects().chain(new.requirements().projects());
        for root in projects.map(|project| &project.root).collect::<BTreeSet<_>>() {
            let [before, after] =
                [old, new].map(|world| Some(&world.requirements().project(root)?.graph));
            for mut item in items::compare(&slashed(root, base), before, after) {
                // The code that cited a removed item can only be found in the earlier revision.
                let cited = [(new, after), (old, before)].into_iter().find_map(|(world, graph)| {
                    Some(CodePlace::all(world, graph?, graph?.find(LOCAL, &item.uid)?))
                });
                item.code = cited.unwrap_or_default();
                self.items.push(item);
            }
            if let Some((before, after)) = before.zip(after) {
                self.citations.extend(source::impacts_of_moved_pins(before, after));
            }
            for (when, world, graph) in [("before", old, before), ("after", new, after)] {
                for refusal in graph.iter().flat_map(|graph| refusal::of_graph(world, graph)) {
                    let file = slashed(refusal.file.as_ref(), base);
                    self.notes.push(format!(
                        "{when} the change, something in {file} was left out: {}",
                        refusal.message
                    ));
                }
            }
        }
    }

    fn compare_flows(&mut self, old: &World, new: &World, base: &Path) {
        let roots: BTreeSet<_> = old.flows().chain(new.flows()).map(|flow| &flow.root).collect();
        for root in roots {
            let flows = [old, new].map(|world| world.flows().find(|flow| flow.root == *root));
            let project = slashed(root, base);
            if let Some(why) =
                flows.iter().flatten().flat_map(|flow| flow.obstacles(&flow.artifacts)).next()
            {
                self.notes.push(format!("the flow in `{project}` was not compared: {why}"));
                continue;
            }
            let artifacts = flows.iter().flatten().flat_map(|flow| &flow.artifacts);
            for label in artifacts.map(|artifact| &artifact.label).collect::<BTreeSet<_>>() {
                let [before, after] = flows.map(|flow| flow?.artifact(label).map(Artifact::text));
                if before != after {
                    let [had, has] = flows.map(|flow| duties_told(flow, label));
                    self.artifacts.push(ArtifactDiff {
                        project: project.clone(),
                        label: label.clone(),
                        duties_gained: has.difference(&had).cloned().collect(),
                        duties_lost: had.difference(&has).cloned().collect(),
                        diff: unified_diff(label, before.as_deref(), &after.unwrap_or_default()),
                    });
                }
            }
        }
    }
}

fn duties_told(flow: Option<&Flow>, label: &str) -> BTreeSet<String> {
    let Some((flow, artifact)) = flow.and_then(|flow| Some((flow, flow.artifact(label)?))) else {
        return BTreeSet::new();
    };
    let told = flow.duties.iter().filter(|(_, duty)| duty.carriers.contains_key(artifact.reader()));
    told.map(|(id, _)| id.to_string()).collect()
}
