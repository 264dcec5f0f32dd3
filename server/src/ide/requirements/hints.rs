//! What is shown beside the text: titles after references, and counts of incoming links.

use std::collections::BTreeMap;
use std::path::Path;

use super::code;
use crate::model::{Location, SymbolKind};
use crate::text::Span;
use crate::world::World;

/// The clause number and title of each reference in a span, and the offset to show it at.
pub(crate) fn inlay_hints(world: &World, path: &Path, within: Span) -> Vec<(usize, String)> {
    let (requirements, text) = (world.requirements(), world.text(path));
    let document =
        requirements.project_of(path).and_then(|project| project.documents.by_path.get(path));
    // A generated region spells its items out already.
    let is_generated =
        |span: Span| document.is_some_and(|document| document.regions.holding(span).is_some());
    let mut references = world.occurrences(path);
    references.retain(|one| {
        one.symbol.kind == SymbolKind::Item
            && !one.is_definition
            && one.span.meets(within)
            && !is_generated(one.span)
    });
    let hints = references.into_iter().filter_map(|reference| {
        let (graph, member) = requirements.member_for(&reference.symbol, path)?;
        let (before, after) =
            (text.get(..reference.span.start())?, text.get(reference.span.end()..)?);
        let is_quoted = ['"', '\'', '`']
            .iter()
            .any(|&quote| before.ends_with(quote) && after.starts_with(quote));
        let digits =
            after.strip_prefix('@').map(|rest| rest.bytes().take_while(u8::is_ascii_hexdigit));
        let stamp = digits.map_or(0, |digits| "@".len() + digits.count());
        let mut caption = member.item.caption();
        if graph.is_dead(member) {
            caption = format!("[{}] {caption}", member.item.status);
        }
        Some((reference.span.end() + stamp + usize::from(is_quoted), caption))
    });
    hints.filter(|(_, caption)| !caption.is_empty()).collect()
}

/// The span of a file's own UID, and the links and citations into that item by type.
pub(crate) fn incoming_counts(
    world: &World,
    path: &Path,
) -> Option<(Span, BTreeMap<String, Vec<Location>>)> {
    let (graph, member) = world.requirements().item_at(path)?;
    let mut by_type = BTreeMap::<_, Vec<_>>::new();
    for (_, edge) in world.requirements().links_into(graph, member) {
        by_type
            .entry(edge.link.kind.to_string())
            .or_default()
            .push(Location::new(&*edge.from.item.path, edge.link.target_span));
    }
    for (kind, place) in code::places(world, graph, member) {
        by_type.entry(kind).or_default().push(place);
    }
    Some((member.item.uid_span, by_type))
}
