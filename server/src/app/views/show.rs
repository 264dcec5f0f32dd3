//! One item whole: its fields, its links both ways, and its findings.

use std::path::Path;

use serde::{Serialize, Serializer};

use super::code::CodePlace;
use super::item::resolve;
use super::query::ItemDetails;
use crate::app::check::CheckReport;
use crate::app::error::Result;
use crate::app::open::the_project;
use crate::app::refusal::{self, Refusal};
use crate::requirements::graph::LOCAL;
use crate::world::World;

#[derive(Serialize)]
pub(crate) struct ShownItem {
    #[serde(flatten)]
    pub(crate) details: ItemDetails,
    pub(crate) rationale: String,
    pub(crate) incoming: Vec<IncomingLink>,
    pub(crate) code: Vec<CodePlace>,
    #[serde(serialize_with = "findings_alone")]
    pub(crate) findings: CheckReport,
    pub(crate) refusals: Vec<Refusal>,
}

#[derive(Serialize)]
pub(crate) struct IncomingLink {
    pub(crate) from: String,
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) title: String,
}

/// Shows an item of the project that is meant at `path`.
pub(crate) fn show(world: &World, path: &Path, reference: &str) -> Result<ShownItem> {
    let graph = &the_project(world, path)?.graph;
    let member = resolve(world, graph, reference)?;
    let mut details = ItemDetails::new(graph, member);
    for (view, edge) in details.links.iter_mut().zip(member.edges()) {
        view.title = edge.slot().and_then(|slot| graph.target(slot)).map(|to| to.item.caption());
    }
    let incoming = graph.incoming_in_order(member.slot).into_iter().map(|edge| IncomingLink {
        from: graph.label(edge.from).into(),
        kind: edge.link.kind.to_string(),
        title: edge.from.item.caption(),
    });
    // A borrowed item's findings stand on the declaration of its source.
    let file = if member.scope == LOCAL { &member.item.path } else { &graph.config.path };
    let mut findings = world.findings(file);
    findings.retain(|(_, one)| member.scope == LOCAL || one.subject == graph.label(member));
    Ok(ShownItem {
        details,
        rationale: member.item.prose("rationale").into_owned(),
        incoming: incoming.collect(),
        code: CodePlace::all(world, graph, member),
        findings: CheckReport::of(world, vec![(file.to_path_buf(), findings)], path),
        refusals: refusal::of_graph(world, graph),
    })
}

fn findings_alone<S: Serializer>(report: &CheckReport, out: S) -> Result<S::Ok, S::Error> {
    report.findings().serialize(out)
}
