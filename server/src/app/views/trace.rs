//! The trace of an item: what it links to, and what links to it.

use std::path::Path;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::code::CodePlace;
use super::item::{ItemView, resolve};
use crate::app::error::Result;
use crate::app::open::the_project;
use crate::app::refusal::{self, Refusal};
use crate::requirements::graph::{Graph, Member, Target};
pub(crate) use crate::requirements::trace::Direction;
use crate::world::World;

pub(crate) struct Trace {
    pub(crate) focus: Rc<ItemView>,
    /// The code that cites the focus.
    pub(crate) code: Vec<CodePlace>,
    /// Depth first, one direction after the other.
    pub(crate) steps: Vec<TraceStep>,
    /// [`TraceLimit::Steps`] left something out.
    pub(crate) is_truncated: bool,
    pub(crate) refusals: Vec<Refusal>,
}

/// One link that was followed.
pub(crate) struct TraceStep {
    pub(crate) direction: Direction,
    /// One for the links of the focus itself.
    pub(crate) depth: usize,
    pub(crate) link: TraceLink,
    /// What is at the far end.
    pub(crate) node: TraceNode,
    /// That item was reached before, and is not followed again.
    pub(crate) is_repeat: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct TraceLink {
    pub(crate) from: String,
    pub(crate) to: String,
    #[serde(rename = "type")]
    pub(crate) kind: String,
}

#[derive(Clone, Serialize)]
pub(crate) struct TraceNode {
    /// The item's UID, or else the link's target as it is written.
    pub(crate) uid: String,
    pub(crate) kind: NodeKind,
    /// Negative towards the roots, and zero for the focus.
    pub(crate) level: isize,
    /// Present if the kind is `Item`.
    #[serde(skip)]
    pub(crate) item: Option<Rc<ItemView>>,
}

/// What a link leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum NodeKind {
    Item,
    /// A URL or a path, which is a valid target but no item.
    External,
    /// Something in a source that is loading or cannot be had. It may well exist.
    NotLoaded,
    Missing,
}

impl NodeKind {
    pub(super) fn without_item(target: Target) -> Self {
        match target {
            Target::External => Self::External,
            Target::Unknown => Self::NotLoaded,
            Target::Slot(_) | Target::Unbound | Target::Overlong => Self::Missing,
        }
    }
}

/// How far to follow links in each direction.
#[derive(Clone, Copy)]
pub(crate) enum TraceLimit {
    None,
    /// At most this many links in a row.
    Depth(usize),
    /// At most this many links in all. The nearest levels are kept whole.
    Steps(usize),
}

/// Traces an item of the project that is meant at `path`.
pub(crate) fn trace(
    world: &World,
    path: &Path,
    uid: &str,
    directions: &[Direction],
    limit: TraceLimit,
) -> Result<Trace> {
    let graph = &the_project(world, path)?.graph;
    let focus = resolve(world, graph, uid)?;
    Ok(Trace::new(world, graph, focus, directions, limit))
}

/// Traces, both ways, the item that is named at an offset, or else the one that the file holds.
pub(crate) fn trace_at(
    world: &World,
    file: &Path,
    offset: usize,
    limit: TraceLimit,
) -> Option<Trace> {
    let (graph, focus) = crate::ide::traced_item(world, file, offset)?;
    Some(Trace::new(world, graph, focus, &[Direction::Outgoing, Direction::Incoming], limit))
}

impl Trace {
    fn new(
        world: &World,
        graph: &Graph,
        focus: &Member,
        directions: &[Direction],
        limit: TraceLimit,
    ) -> Self {
        // Many links may reach one item, so its view is shared.
        let mut views = FxHashMap::default();
        let mut view = |member: &Member| {
            let entry = views.entry(member.id);
            Rc::clone(entry.or_insert_with(|| Rc::new(ItemView::new(graph, member))))
        };
        let mut steps = Vec::new();
        let mut is_truncated = false;
        for &direction in directions {
            let follow = |deepest| graph.trace(focus, direction, deepest);
            let (deepest, most_steps) = match limit {
                TraceLimit::None => (None, usize::MAX),
                TraceLimit::Depth(depth) => (Some(depth), usize::MAX),
                TraceLimit::Steps(most) => {
                    is_truncated |= follow(None).nth(most).is_some();
                    let fits = |depth: &usize| follow(Some(*depth)).nth(most).is_none();
                    (Some((1..=most).take_while(fits).last().unwrap_or(1)), most)
                }
            };
            for step in follow(deepest).take(most_steps) {
                let link = TraceLink {
                    from: graph.label(step.edge.from).into(),
                    to: graph.target_label(step.edge).into(),
                    kind: step.edge.link.kind.to_string(),
                };
                let item = step.reached.map(&mut view);
                let kind = match item {
                    Some(_) => NodeKind::Item,
                    None => NodeKind::without_item(step.edge.target),
                };
                let level = match direction {
                    Direction::Outgoing => -step.depth.cast_signed(),
                    Direction::Incoming => step.depth.cast_signed(),
                };
                let uid = item.as_ref().map_or(&link.to, |item| &item.uid).clone();
                let node = TraceNode { uid, kind, level, item };
                let (depth, is_repeat) = (step.depth, step.is_repeat);
                steps.push(TraceStep { direction, depth, link, node, is_repeat });
            }
        }
        Self {
            code: CodePlace::all(world, graph, focus),
            focus: view(focus),
            steps,
            is_truncated,
            refusals: refusal::of_graph(world, graph),
        }
    }

    /// Each node once, where it was first reached. The focus comes first.
    pub(crate) fn nodes(&self) -> Vec<TraceNode> {
        let uid = &self.focus.uid;
        let item = Some(self.focus.clone());
        let focus = TraceNode { uid: uid.clone(), kind: NodeKind::Item, level: 0, item };
        let mut nodes = IndexMap::from([(uid, focus)]);
        for TraceStep { node, .. } in &self.steps {
            nodes.entry(&node.uid).or_insert_with(|| node.clone());
        }
        nodes.into_values().collect()
    }

    pub(crate) fn sorted_nodes(&self) -> Vec<TraceNode> {
        let mut nodes = self.nodes();
        nodes.sort_by(|a, b| a.uid.cmp(&b.uid));
        nodes
    }

    pub(crate) fn sorted_links(&self) -> Vec<TraceLink> {
        let mut links = self.links();
        links.sort();
        links
    }

    /// The JSON of `flowline trace`.
    pub(crate) fn to_json(&self) -> Value {
        let nodes = self.sorted_nodes();
        let items: Vec<_> = nodes.iter().filter_map(|node| node.item.as_deref()).collect();
        json!({
            "uid": self.focus.uid,
            "items": items,
            "links": self.sorted_links(),
            "nodes": nodes,
            "code": self.code,
            "refusals": self.refusals,
        })
    }

    /// Each link once, in the order in which it was first followed.
    pub(crate) fn links(&self) -> Vec<TraceLink> {
        let unique: IndexSet<_> = self.steps.iter().map(|step| &step.link).collect();
        unique.into_iter().cloned().collect()
    }
}
