//! An item's trace as an outline that the reader opens step by step.
//!
//! Only the branches that are asked for are listed, and only the start of each long list, so the
//! size of an answer does not depend on the size of the graph.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::code::CodePlace;
use super::item::{ItemView, resolve};
use super::trace::{Direction, NodeKind};
use crate::app::error::Result;
use crate::app::open::the_project;
use crate::app::refusal::{self, Refusal};
use crate::requirements::graph::{Edge, Graph, LOCAL, Member};
use crate::requirements::search::Search;
use crate::world::World;

/// How many links of each type are listed unless more are asked for.
const USUAL_LIMIT: usize = 20;

/// How many items on the way to the roots are opened without being asked for.
const MOST_ANCESTORS: usize = 12;

/// Asks for the links of one item in one direction.
#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct BranchRequest {
    uid: String,
    direction: Direction,
    /// How many links of each type to list.
    limit: usize,
}

pub(crate) struct Outline {
    pub(crate) focus: LinkEnd,
    /// The code that cites the focus.
    pub(crate) code: Vec<CodePlace>,
    /// The items on the way to the roots, whose outgoing branches come unasked.
    pub(crate) ancestors: Vec<String>,
    pub(crate) branches: Vec<Branch<LinkEnd>>,
    pub(crate) refusals: Vec<Refusal>,
}

/// The links of one item in one direction, by type.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Branch<End> {
    uid: String,
    direction: Direction,
    groups: Vec<LinkGroup<End>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct LinkGroup<End> {
    #[serde(rename = "type")]
    kind: String,
    /// How many ends there are, whatever the filter.
    total: usize,
    /// How many of them fit the filter.
    matching: usize,
    /// How many of those are dead.
    dead: usize,
    /// The first of those that fit, in the order of their UIDs.
    ends: Vec<End>,
}

/// What is at the far end of a link.
pub(crate) struct LinkEnd {
    pub(crate) kind: NodeKind,
    /// If the end is no item, this has only the link's target, as its `uid`.
    pub(crate) item: ItemView,
    pub(crate) is_dead: bool,
    /// How many links lead on from it in the same direction.
    pub(crate) onward: usize,
}

impl<End> Branch<End> {
    pub(crate) fn map<New>(self, convert: impl Fn(End) -> New) -> Branch<New> {
        let group = |LinkGroup { kind, total, matching, dead, ends }: LinkGroup<End>| LinkGroup {
            kind,
            total,
            matching,
            dead,
            ends: ends.into_iter().map(&convert).collect(),
        };
        let groups = self.groups.into_iter().map(group).collect();
        Branch { uid: self.uid, direction: self.direction, groups }
    }
}

/// The project's root and the UID of the item that is named at an offset, or that the file holds.
pub(crate) fn item_at<'a>(
    world: &'a World,
    file: &Path,
    offset: usize,
) -> Option<(&'a Path, String)> {
    let (graph, member) = crate::ide::traced_item(world, file, offset)?;
    Some((graph.config.path.parent()?, graph.label(member).into()))
}

/// The focus's own links both ways, the way up to its roots, and the branches in `asked`.
///
/// `filter` holds words as `search` takes them, and applies to the links into the focus.
pub(crate) fn outline(
    world: &World,
    root: &Path,
    uid: &str,
    filter: &str,
    asked: &[BranchRequest],
) -> Result<Outline> {
    let graph = &the_project(world, root)?.graph;
    let focus = resolve(world, graph, uid)?;
    let mut wanted = BTreeMap::new();
    let own = [(focus, Direction::Incoming)].into_iter();
    let ancestors = ancestors(graph, focus);
    let upward = ancestors.iter().map(|&member| (member, Direction::Outgoing));
    for (member, direction) in own.chain(upward) {
        wanted.insert((graph.label(member), direction), (member, USUAL_LIMIT));
    }
    // An item that has gone is left out, and so is the row that asked for it.
    for BranchRequest { uid, direction, limit } in asked {
        if let Some(member) = graph.find(LOCAL, uid) {
            let entry = wanted.entry((graph.label(member), *direction));
            let (_, most) = entry.or_insert((member, USUAL_LIMIT));
            *most = (*most).max(*limit);
        }
    }
    let search = Search::new(graph, LOCAL, filter);
    let branches = wanted.into_iter().map(|((uid, direction), (member, limit))| {
        let is_filtered = member.id == focus.id && direction == Direction::Incoming;
        let search = (is_filtered && !filter.trim().is_empty()).then_some(&search);
        Branch {
            uid: uid.into(),
            direction,
            groups: groups(graph, member, direction, limit, search),
        }
    });
    Ok(Outline {
        focus: LinkEnd::of_item(graph, focus, Direction::Incoming),
        code: CodePlace::all(world, graph, focus),
        ancestors: ancestors[1..].iter().map(|member| graph.label(member).into()).collect(),
        branches: branches.collect(),
        refusals: refusal::of_graph(world, graph),
    })
}

/// The item, all that it links to, and then the nearest items that ground those.
fn ancestors<'a>(graph: &'a Graph, start: &'a Member) -> Vec<&'a Member> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::from_iter([start.id]);
    let mut pending = VecDeque::from([start]);
    while let Some(member) = pending.pop_front().filter(|_| found.len() <= MOST_ANCESTORS) {
        found.push(member);
        let steps = graph.steps_from(member, Direction::Outgoing).into_iter();
        let is_followed = |edge: Edge<'_>| edge.grounds || member.id == start.id;
        let parents = steps.filter_map(|(edge, parent)| parent.filter(|_| is_followed(edge)));
        pending.extend(parents.filter(|parent| seen.insert(parent.id)));
    }
    found
}

fn groups(
    graph: &Graph,
    member: &Member,
    direction: Direction,
    limit: usize,
    search: Option<&Search<'_>>,
) -> Vec<LinkGroup<LinkEnd>> {
    let mut by_type = BTreeMap::<&str, Vec<_>>::new();
    for (edge, end) in graph.steps_from(member, direction) {
        let label = end.map_or_else(|| graph.target_label(edge), |end| graph.label(end));
        by_type.entry(&edge.link.kind).or_default().push((label, edge, end));
    }
    let mut groups = Vec::new();
    for (kind, mut links) in by_type {
        links.sort_by(|(a, ..), (b, ..)| uid_order(a).cmp(&uid_order(b)));
        links.dedup_by(|(a, ..), (b, ..)| a == b);
        let total = links.len();
        if let Some(search) = search {
            links.retain(|(_, _, end)| end.is_some_and(|end| search.fits(end)));
        }
        let dead = links.iter().filter(|(_, _, end)| end.is_some_and(|end| graph.is_dead(end)));
        let ends = links.iter().take(limit).map(|&(_, edge, end)| match end {
            Some(end) => LinkEnd::of_item(graph, end, direction),
            None => LinkEnd::of_target(graph, edge),
        });
        let (matching, dead, ends) = (links.len(), dead.count(), ends.collect());
        groups.push(LinkGroup { kind: kind.to_owned(), total, matching, dead, ends });
    }
    groups
}

/// The project's own items come first, and `SR-9` comes before `SR-10`.
fn uid_order(label: &str) -> (bool, &str, Option<u64>, &str) {
    let (prefix, number) = label.rsplit_once('-').unwrap_or((label, ""));
    (label.contains(':'), prefix, number.parse().ok(), number)
}

impl LinkEnd {
    fn of_item(graph: &Graph, member: &Member, direction: Direction) -> Self {
        let is_written = |edge: &Edge<'_>| !edge.link.is_guess;
        let onward = match direction {
            Direction::Incoming => graph.incoming(member.slot).filter(is_written).count(),
            Direction::Outgoing => member.edges().filter(is_written).count(),
        };
        let item = ItemView::new(graph, member);
        Self { kind: NodeKind::Item, item, is_dead: graph.is_dead(member), onward }
    }

    fn of_target(graph: &Graph, edge: Edge<'_>) -> Self {
        let item = ItemView { uid: graph.target_label(edge).into(), ..ItemView::default() };
        Self { kind: NodeKind::without_item(edge.target), item, is_dead: false, onward: 0 }
    }
}
