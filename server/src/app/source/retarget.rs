//! Turns the decisions on an item's links into edits, merging the links that become equal.

use serde::Serialize;

use super::impact::Candidate;
use super::update::CitingLink;
use crate::ide::{Relink, relink};
use crate::requirements::graph::{Edge, Graph, LOCAL};
use crate::text::TextEdit;

/// The items that a link is to cite. None drops it, and several split it.
pub(crate) type Decision = Vec<Candidate>;

#[derive(Serialize)]
pub(crate) struct Retargeted {
    pub(crate) item: String,
    pub(crate) from: String,
    pub(crate) to: Decision,
}

impl Retargeted {
    pub(super) fn of(link: &CitingLink<'_>) -> Option<Self> {
        let (item, from) = (link.holder().to_owned(), link.target().to_owned());
        Some(Self { item, from, to: link.decision.clone()? })
    }
}

/// `links` are all the unconfirmed links of one item, whose text is `text`.
pub(super) fn edits_of_item(
    graph: &Graph,
    text: &str,
    links: &[&CitingLink<'_>],
) -> Option<Vec<TextEdit>> {
    // A link that awaits a decision still has its old meaning, so nothing is merged into it.
    let is_settled = |edge: &Edge<'_>| {
        let listed = links.iter().find(|link| link.edge.index == edge.index);
        listed.is_none_or(|link| !link.has_changed && link.decision.is_none())
            && graph.find(LOCAL, &edge.link.target).is_some()
    };
    let settled = links.first()?.edge.from.edges().filter(is_settled);
    let mut present: Vec<_> = settled.map(|edge| (&edge.link.kind, &edge.link.target)).collect();
    let mut in_order = links.to_vec();
    in_order.sort_by_key(|link| link.edge.index);
    let mut changes = Vec::new();
    for CitingLink { edge, decision, .. } in in_order {
        let Some(decision) = decision else { continue };
        let mut targets = Vec::new();
        for Candidate { target, .. } in decision {
            if !present.contains(&(&edge.link.kind, &target.name)) {
                present.push((&edge.link.kind, &target.name));
                targets.push(target.clone());
            }
        }
        changes.push(Relink { link: edge.link.span, targets });
    }
    relink(text, &changes)
}
