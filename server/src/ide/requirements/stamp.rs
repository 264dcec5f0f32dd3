//! Stamps. Each records a person's judgement of one link, so no action sets more than one.

use super::relink::{self, NewTarget, links};
use crate::model::Fix;
use crate::requirements::graph::{Edge, Graph, Member};
use crate::syntax::{Node, yaml};
use crate::text::{Span, line_at};

/// The item that a link reaches, unless its file is too broken to have a fingerprint.
pub(super) fn target<'a>(graph: &'a Graph, edge: Edge<'_>) -> Option<&'a Member> {
    graph.target(edge.slot()?).filter(|target| !target.item.is_broken)
}

/// The link that is written at a span, or else on its lines.
pub(super) fn link_at<'a>(member: &'a Member, at: Span, text: &str) -> Option<Edge<'a>> {
    let document = yaml::parse(text).root;
    let lines = |link: &Node| line_at(text, link.span.start()).cover(link.span);
    let within = links(&document).iter().find(|link| link.span.meets(at));
    let link = within.or_else(|| links(&document).iter().find(|link| lines(link).meets(at)))?;
    member.edges().find(|edge| edge.link.span == link.span)
}

/// Stamps a link if it has no stamp, or confirms it if it is suspect. Nobody can vouch for a link to
/// a deleted item.
pub(super) fn fix(graph: &Graph, edge: Edge<'_>, text: &str) -> Option<Fix> {
    let target = target(graph, edge).filter(|target| !target.is_tombstone)?;
    let (name, fingerprint) = (&edge.link.target, graph.fingerprint(target));
    let title = match edge.link.stamp.as_ref().filter(|stamp| !stamp.is_null()) {
        Some(stamp) if fingerprint.matches(stamp) => return None,
        Some(_) => format!("Confirm the link to `{name}` as that now reads"),
        None => format!("Stamp the link to `{name}`"),
    };
    relink::fix(title, edge, vec![NewTarget { name: name.clone(), fingerprint }], text)
}
