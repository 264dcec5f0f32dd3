//! Follows links from an item, towards its roots or away from them.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Workspace;
use super::graph::{Edge, Graph, Member, ScopeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
    Outgoing,
    Incoming,
}

/// One link that was followed.
pub(crate) struct Step<'a> {
    pub(crate) edge: Edge<'a>,
    /// One for the links of the item itself.
    pub(crate) depth: usize,
    /// The item at the far end, if there is one.
    pub(crate) reached: Option<&'a Member>,
    /// That item was reached before, and is not followed again.
    pub(crate) is_repeat: bool,
}

impl Graph {
    /// An item's own links in one direction, in tl's order.
    pub(crate) fn steps_from<'a>(
        &'a self,
        member: &'a Member,
        direction: Direction,
    ) -> Vec<(Edge<'a>, Option<&'a Member>)> {
        match direction {
            Direction::Incoming => self
                .incoming_in_order(member.slot)
                .into_iter()
                .map(|edge| (edge, Some(edge.from)))
                .collect(),
            Direction::Outgoing => {
                let written = member.edges().filter(|edge| !edge.link.is_guess);
                written.map(|edge| (edge, edge.slot().and_then(|slot| self.target(slot)))).collect()
            }
        }
    }

    /// Depth first. An item that `deepest` cut short is followed again if a shorter way reaches it.
    pub(crate) fn trace<'a>(
        &'a self,
        start: &'a Member,
        direction: Direction,
        deepest: Option<usize>,
    ) -> impl Iterator<Item = Step<'a>> {
        let below = move |member, depth| {
            self.steps_from(member, direction).into_iter().rev().map(move |step| (step, depth))
        };
        let mut pending: Vec<_> = below(start, 1).collect();
        // How many more links could be followed from each item when it was last reached.
        let mut reach = FxHashMap::from_iter([(start.id, usize::MAX)]);
        std::iter::from_fn(move || {
            let ((edge, reached), depth) = pending.pop()?;
            let left = deepest.map_or(usize::MAX, |deepest| deepest.saturating_sub(depth));
            let is_repeat = reached.is_some_and(|member| reach.get(&member.id) >= Some(&left));
            if let Some(member) = reached.filter(|_| !is_repeat) {
                reach.insert(member.id, left);
                if left > 0 {
                    pending.extend(below(member, depth + 1));
                }
            }
            Some(Step { edge, depth, reached, is_repeat })
        })
    }

    /// A link's target as the project's own files would cite it.
    pub(crate) fn target_label(&self, edge: Edge<'_>) -> SmolStr {
        edge.slot().map_or_else(|| edge.link.target.clone(), |slot| self.qualified(slot))
    }
}

impl Workspace {
    /// The item in a file, with the graph that the file is read in.
    pub(crate) fn item_at(&self, path: &Path) -> Option<(&Graph, &Member)> {
        let (project, scope) = self.view_of(path)?;
        Some((&project.graph, project.graph.member_at(scope, path)?))
    }

    /// The links into an item from every project that holds or borrows it, each link once.
    pub(crate) fn links_into<'a>(
        &'a self,
        graph: &'a Graph,
        member: &Member,
    ) -> Vec<(&'a Graph, Edge<'a>)> {
        let root = graph.scopes[member.scope].root.as_deref();
        let mut views: Vec<_> = root
            .into_iter()
            .flat_map(|root| self.views_of(root))
            .map(|(project, scope)| (&project.graph, scope))
            .collect();
        views.sort_by_key(|(other, _)| !std::ptr::eq(*other, graph));
        let mut seen = FxHashSet::default();
        let into = |(graph, scope): (&'a Graph, ScopeId)| {
            let twin = graph.member_at(scope, &member.item.path);
            twin.into_iter()
                .flat_map(|twin| graph.incoming_in_order(twin.slot))
                .map(move |edge| (graph, edge))
        };
        views
            .into_iter()
            .flat_map(into)
            .filter(|(_, edge)| seen.insert(std::ptr::from_ref(edge.link)))
            .collect()
    }
}
