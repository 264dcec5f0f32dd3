//! Editor features on citations in code: stamping one, and what code says of an item.

use std::path::Path;

use crate::model::{Fix, Location};
use crate::requirements::code::Cited;
use crate::requirements::graph::{Graph, Member};
use crate::text::{Span, TextEdit};
use crate::world::World;

/// The citation whose reference meets a span.
pub(super) fn cited_at<'a>(world: &'a World, path: &Path, span: Span) -> Option<Cited<'a>> {
    world.requirements().cited_in(path).find(|cited| cited.reference.span.meets(span))
}

/// Stamps a citation with its item's present wording, which says that a person has compared them.
pub(super) fn stamp_fix(world: &World, path: &Path, span: Span) -> Option<Fix> {
    let cited = cited_at(world, path, span).filter(|cited| cited.needs_stamp())?;
    let (span, stamp) = cited.fresh_stamp();
    let title =
        format!("Confirm that this code meets `{}` as it reads now", cited.reference.target.text);
    Some(Fix::edit(title, path, TextEdit::replace(span, stamp)).judgement())
}

/// Each place in code that cites an item, with what a lens counts it as.
pub(super) fn places(
    world: &World,
    graph: &Graph,
    member: &Member,
) -> impl Iterator<Item = (String, Location)> {
    world.requirements().code_links(graph, member).into_iter().map(|link| {
        let kind =
            if link.cited.is_stale() { "stale" } else { &link.cited.citation.link_type.text };
        (format!("{kind} in code"), Location::new(&**link.path, link.cited.reference.target.span))
    })
}
