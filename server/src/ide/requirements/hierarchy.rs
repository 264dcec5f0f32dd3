//! Items as symbols, and their trace as a call hierarchy.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ide::cursor::occurrences_at;
use crate::model::{Location, SymbolKind};
use crate::requirements::graph::{Edge, Graph, LOCAL, Member};
use crate::requirements::search::{Fit, Search};
use crate::requirements::trace::Direction;
use crate::text::{Span, excerpt};
use crate::world::World;

/// An item in a list or a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub(crate) label: String,
    pub(crate) caption: String,
    /// Its type, or that of the link by which it was reached.
    pub(crate) detail: String,
    pub(crate) location: Location,
}

impl Node {
    fn new(graph: &Graph, member: &Member) -> Self {
        let location = Location::new(&*member.item.path, member.item.uid_span);
        Self {
            label: graph.label(member).into(),
            caption: member.item.caption(),
            detail: member.item.kind.to_string(),
            location,
        }
    }
}

/// The item that is named under the cursor, or else the one that the file holds.
pub(crate) fn traced_item<'a>(
    world: &'a World,
    path: &Path,
    offset: usize,
) -> Option<(&'a Graph, &'a Member)> {
    let named = occurrences_at(world, path, offset)
        .into_iter()
        .find(|one| one.symbol.kind == SymbolKind::Item);
    named
        .and_then(|named| world.requirements().member_for(&named.symbol, path))
        .or_else(|| world.requirements().item_at(path))
}

pub(crate) fn prepare_hierarchy(world: &World, path: &Path, offset: usize) -> Option<Node> {
    traced_item(world, path, offset).map(|(graph, member)| Node::new(graph, member))
}

/// The items that link to the one in a file, or that it links to, each with its links' spans.
pub(crate) fn calls(world: &World, path: &Path, direction: Direction) -> Vec<(Node, Vec<Span>)> {
    let Some((graph, member)) = world.requirements().item_at(path) else { return Vec::new() };
    let mut links: Vec<(&Graph, Edge<'_>, &Member)> = Vec::new();
    if direction == Direction::Incoming {
        let into = world.requirements().links_into(graph, member).into_iter();
        links.extend(into.map(|(graph, edge)| (graph, edge, edge.from)));
    } else {
        let out = graph.steps_from(member, direction).into_iter();
        links.extend(out.filter_map(|(edge, end)| Some((graph, edge, end?))));
    }
    let mut positions = FxHashMap::default();
    let mut calls: Vec<(Node, Vec<Span>)> = Vec::new();
    for (graph, Edge { link, .. }, end) in links {
        let position = *positions.entry(&end.item.path).or_insert(calls.len());
        if let Some((node, spans)) = calls.get_mut(position) {
            node.detail += &format!(", {}", link.kind);
            spans.push(link.target_span);
        } else {
            let node = Node { detail: link.kind.to_string(), ..Node::new(graph, end) };
            calls.push((node, vec![link.target_span]));
        }
    }
    calls
}

/// VS Code sends only the first word of a query, and looks for the others in a symbol's detail. So
/// the detail has the text around that word.
pub(crate) fn item_symbols(world: &World, query: &str, count: usize) -> Vec<Node> {
    let node = |(graph, member): (&Graph, &Member)| {
        let mut node = Node::new(graph, member);
        let text = excerpt(&member.item.prose("text"), query);
        if !text.is_empty() {
            node.detail += &format!(" · {text}");
        }
        node
    };
    matching_items(world, query, count).into_iter().map(node).collect()
}

/// The items of every project and source that fit a query, the best first and the dead last.
pub(crate) fn matching_items<'a>(
    world: &'a World,
    query: &str,
    count: usize,
) -> Vec<(&'a Graph, &'a Member)> {
    let graphs = world.requirements().projects().map(|project| &project.graph);
    let found = graphs.flat_map(|graph| {
        let ranked = Search::new(graph, LOCAL, query).best(count, |fit, member| {
            let uid = &member.item.uid;
            Some((fit != Fit::Exact, graph.is_dead(member), fit, member.scope, uid.len(), uid))
        });
        ranked.into_iter().map(move |(rank, member)| (rank, graph, member))
    });
    let mut found: Vec<_> = found.collect();
    found.sort_by_key(|(rank, ..)| *rank);
    // Several projects may borrow one item.
    let mut seen = FxHashSet::default();
    let unique = found.into_iter().filter(|(_, _, member)| seen.insert(&member.item.path));
    unique.take(count).map(|(_, graph, member)| (graph, member)).collect()
}
