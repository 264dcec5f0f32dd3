//! `citations`: where each item is built and tested, and the renewal of stamps in code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::check::{Check, CheckReport};
use super::edit::ChangeSet;
use super::error::{Error, Result};
use super::open::NO_PROJECT;
use super::refusal::{self, Refusal};
use super::views::CodePlace;
use crate::load::Disk;
use crate::model::{PREFERENCES_FILE, slashed};
use crate::requirements::Project;
use crate::requirements::code::CodeLink;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::text::{TextEdit, listed};
use crate::world::World;

#[derive(Serialize)]
pub(crate) struct Citations {
    /// Each graph's live items, and then the borrowed clauses that they satisfy or that code cites.
    pub(crate) items: Vec<CitedItem>,
    /// The findings on citations and on their settings, and the notes on what was not checked.
    #[serde(flatten)]
    pub(crate) report: CheckReport,
    pub(crate) refusals: Vec<Refusal>,
}

#[derive(Serialize)]
pub(crate) struct CitedItem {
    pub(crate) graph: String,
    pub(crate) uid: String,
    pub(crate) clause: Option<String>,
    pub(crate) title: String,
    pub(crate) status: String,
    pub(crate) code: Vec<CodePlace>,
    /// For a borrowed clause, the graph's own items that satisfy it.
    pub(crate) satisfied_by: Vec<String>,
    /// The code of those items.
    pub(crate) their_code: Vec<CodePlace>,
}

pub(crate) fn citations(world: &World, base: &Path) -> Result<Citations> {
    let projects = world.requirements().projects();
    if projects.clone().next().is_none() {
        return Err(Error::usage(NO_PROJECT));
    }
    let mut code = Code::default();
    for link in world.requirements().all_code_links() {
        let places = code.entry(identity(link.cited.graph, link.cited.member)).or_default();
        places.push(CodePlace::new(world, &link));
    }
    let mut report = Check::new(&[], base).everything(world);
    // A mistake in the settings may switch findings off.
    report.retain(|entry| {
        entry.finding.rule.code.starts_with("code-") || entry.path.ends_with(PREFERENCES_FILE)
    });
    report.notes = world.requirements().text_notes().into_iter().map(|(_, note)| note).collect();
    report.notes.extend(world.unsearched_folders().iter().map(|folder| {
        format!("{} could not be read, and was not searched", slashed(folder, base))
    }));
    Ok(Citations {
        items: projects.clone().flat_map(|project| rows(project, &code, base)).collect(),
        report,
        refusals: projects.flat_map(|project| refusal::of_graph(world, &project.graph)).collect(),
    })
}

/// An item is the same in every graph that holds it: the root of its own project, and its UID.
type Identity<'a> = (Option<&'a Path>, &'a str);
type Code<'a> = FxHashMap<Identity<'a>, Vec<CodePlace>>;

fn identity<'a>(graph: &'a Graph, member: &'a Member) -> Identity<'a> {
    (graph.scopes[member.scope].root.as_deref(), &member.item.uid)
}

fn rows<'a>(project: &'a Project, code: &Code<'a>, base: &Path) -> Vec<CitedItem> {
    let graph = &project.graph;
    let name = project.code_name().map_or_else(|| slashed(&project.root, base), str::to_owned);
    let code_of = |member| code.get(&identity(graph, member)).cloned().unwrap_or_default();
    let mut members: Vec<_> = graph.items().collect();
    members.sort_by_key(|member| member.order());
    let row = |member: &'a Member| {
        let (item, is_own) = (&member.item, member.scope == LOCAL);
        let mut satisfying: Vec<_> = match is_own {
            true => Vec::new(),
            false => graph.incoming_in_order(member.slot),
        };
        satisfying.retain(|edge| {
            edge.link.kind == "satisfies" && edge.from.scope == LOCAL && !graph.is_dead(edge.from)
        });
        satisfying.dedup_by_key(|edge| edge.from.id);
        let code = code_of(member);
        let is_listed =
            is_own && !graph.is_dead(member) || !satisfying.is_empty() || !code.is_empty();
        is_listed.then(|| CitedItem {
            graph: name.clone(),
            uid: graph.label(member).into(),
            clause: item.clause().map(String::from),
            title: item.prose("title").into_owned(),
            status: item.status.to_string(),
            code,
            satisfied_by: satisfying.iter().map(|edge| edge.from.item.uid.to_string()).collect(),
            their_code: satisfying.iter().flat_map(|edge| code_of(edge.from)).collect(),
        })
    };
    members.into_iter().filter_map(row).collect()
}

/// Stamps the citations of one item, or those on one `FILE:LINE`. Gives the places that changed.
pub(crate) fn restamp(world: &mut World, folder: &Path, wanted: &str) -> Result<Vec<String>> {
    // The files are held in memory first, so that a save in between is noticed.
    let files: BTreeSet<_> =
        chosen(world, folder, wanted)?.iter().map(|link| link.path.clone()).collect();
    for file in &files {
        let text = world.files().read(file).map_err(|why| {
            Error::refused(
                &[format!("{} {why}", slashed(file, folder))],
                Some("Nothing was stamped."),
            )
        })?;
        world.set_buffer(file, Some(text.body));
    }
    world.settle();
    let (mut edits, mut stamped) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for CodeLink { path, cited } in chosen(world, folder, wanted)? {
        if cited.needs_stamp() {
            let (span, stamp) = cited.fresh_stamp();
            let (file, line) = (slashed(path, folder), cited.citation.line);
            stamped.push(format!("{file}:{line}: {}{stamp}", cited.reference.target.text));
            edits.entry(path).or_default().push(TextEdit::replace(span, stamp));
        }
    }
    let mut changes = ChangeSet::default();
    for (path, edits) in edits {
        changes.edit(path, &world.text(path), edits)?;
    }
    changes.write()?;
    Ok(stamped)
}

fn chosen<'a>(world: &'a World, folder: &Path, wanted: &str) -> Result<Vec<CodeLink<'a>>> {
    let workspace = world.requirements();
    let place = wanted.rsplit_once(':').and_then(|(file, line)| {
        Some((Disk::identify(&folder.join(file)), line.parse::<usize>().ok()?))
    });
    let mut links: Vec<_> = workspace.all_code_links().collect();
    if let Some((file, line)) = place.filter(|(file, _)| world.files().is_file(file)) {
        links.retain(|link| **link.path == file && link.cited.citation.line == line);
    } else {
        let (name, reference) =
            wanted.split_once('/').map_or((None, wanted), |(a, b)| (Some(a), b));
        let mut meant = BTreeMap::new();
        for project in workspace.projects().filter(|it| name.is_none() || it.code_name() == name) {
            let graph = &project.graph;
            let found = graph.find(LOCAL, reference);
            for member in found.map_or_else(|| graph.with_clause(reference), |one| vec![one]) {
                let graph_name = project.code_name().unwrap_or("?");
                meant.insert(
                    identity(graph, member),
                    format!("{graph_name}/{}", graph.label(member)),
                );
            }
        }
        if meant.len() > 1 {
            let names = listed(meant.values());
            return Err(Error::Usage(format!(
                "`{wanted}` names several items; choose one of {names}"
            )));
        }
        links.retain(|link| meant.contains_key(&identity(link.cited.graph, link.cited.member)));
    }
    let live = links.into_iter().filter(|link| !link.cited.graph.is_dead(link.cited.member));
    let links: Vec<_> = live.collect();
    if links.is_empty() {
        return Err(Error::Usage(format!("`{wanted}` matches no citation of a live item")));
    } else if let Some(link) = links.iter().find(|link| link.cited.member.item.is_broken) {
        return Err(Error::refused(&refusal::of_graph(world, link.cited.graph), None));
    }
    Ok(links)
}
