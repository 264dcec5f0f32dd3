//! The items that a filter selects or that fit some words, borrowed ones included.

use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value};

use super::columns::Column;
use super::item::ItemView;
use crate::app::error::{Error, Result};
use crate::app::open::the_project;
use crate::app::refusal::{self, Refusal};
use crate::requirements::View;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::requirements::search::{Fit, Search};
use crate::world::World;

/// The views are made as they are asked for, since a table of a large graph needs few fields.
pub(crate) struct Matches<'a> {
    graph: &'a Graph,
    members: Vec<&'a Member>,
    pub(crate) refusals: Vec<Refusal>,
    /// On the words in the filter that no item can have.
    pub(crate) notes: Vec<String>,
}

/// An item with its links and attributes.
#[derive(Serialize)]
pub(crate) struct ItemDetails {
    #[serde(flatten)]
    pub(crate) item: ItemView,
    pub(crate) links: Vec<LinkView>,
    pub(crate) attrs: Map<String, Value>,
}

#[derive(Serialize)]
pub(crate) struct LinkView {
    pub(crate) target: String,
    #[serde(rename = "type")]
    pub(crate) kind: String,
    /// The target's clause number and title. Only `show` gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
}

/// Searches the project that is meant at `path`. An empty filter selects every item.
pub(crate) fn query<'a>(world: &'a World, path: &Path, filter: &str) -> Result<Matches<'a>> {
    let graph = &the_project(world, path)?.graph;
    let bad_filter = |span, message| Error::BadFilter { filter: filter.to_owned(), span, message };
    let parsed =
        graph.config.parse_filter(filter).map_err(|error| bad_filter(error.span, error.message))?;
    let members = graph
        .select(&parsed, View::Qualified)
        .map_err(|failure| bad_filter(failure.span, failure.why))?;
    let advice = graph.filter_advice(&parsed, View::Qualified).into_iter();
    let notes = advice.map(|advice| advice.message).collect();
    Ok(Matches { graph, members, notes, refusals: refusal::of_graph(world, graph) })
}

/// The `limit` items that fit some words best, ranked as completion ranks them.
pub(crate) fn search<'a>(
    world: &'a World,
    path: &Path,
    words: &str,
    limit: usize,
) -> Result<Matches<'a>> {
    let graph = &the_project(world, path)?.graph;
    let words = words.to_lowercase();
    let ranked = Search::new(graph, LOCAL, &words).best(limit.saturating_add(1), |fit, member| {
        let (uid, is_dead) = (&member.item.uid, graph.is_dead(member));
        Some((fit != Fit::Exact, is_dead, fit, member.scope, uid.len(), uid))
    });
    let more =
        (ranked.len() > limit).then(|| format!("more items fit; these are the best {limit}"));
    let members = ranked.into_iter().take(limit).map(|(_, member)| member).collect();
    Ok(Matches {
        graph,
        members,
        notes: Vec::from_iter(more),
        refusals: refusal::of_graph(world, graph),
    })
}

impl Matches<'_> {
    pub(crate) fn items(&self) -> impl ExactSizeIterator<Item = ItemView> {
        self.members.iter().map(|member| ItemView::new(self.graph, member))
    }

    /// One row for each item, with a value for each of the named fields and attributes.
    pub(crate) fn rows(&self, columns: &[String]) -> Result<Vec<Vec<Value>>> {
        let columns = columns.iter().map(|name| Column::named(self.graph, name));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let row = |member| columns.iter().map(|one| one.value(self.graph, member)).collect();
        Ok(self.members.iter().copied().map(row).collect())
    }

    pub(crate) fn details(&self) -> Vec<ItemDetails> {
        self.members.iter().map(|member| ItemDetails::new(self.graph, member)).collect()
    }
}

impl ItemDetails {
    pub(super) fn new(graph: &Graph, member: &Member) -> Self {
        let written = member.edges().filter(|edge| !edge.link.is_guess);
        let links = written.map(|edge| LinkView {
            target: graph.target_label(edge).into(),
            kind: edge.link.kind.to_string(),
            title: None,
        });
        let attributes = member.item.attributes().iter();
        let attrs = attributes
            .map(|entry| (entry.key.text().into_owned(), Value::from(&entry.value.value)));
        Self { item: ItemView::new(graph, member), links: links.collect(), attrs: attrs.collect() }
    }
}
