//! Whether a namespace can be renamed, and at what cost.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::model::{Occurrence, Symbol};
use crate::requirements::graph::{Graph, Member};
use crate::requirements::uid::{fits_prefix, is_namespace};
use crate::text::{Span, listed};
use crate::world::World;

/// Gives a warning if the rename is possible but spoils something, and a reason if it is not.
pub(in crate::ide) fn check_namespace(
    world: &World,
    symbol: &Symbol,
    name: &str,
    places: &[(PathBuf, Occurrence)],
) -> Result<Option<String>, String> {
    if !is_namespace(name) {
        return Err(
            "A namespace is a lower-case letter, then lower-case letters, digits, `-` or `_`."
                .to_owned(),
        );
    }
    for (project, scope) in world.requirements().views_of(&symbol.scope) {
        let graph = &project.graph;
        let renamed = graph
            .scope_of_label(scope, &symbol.name)
            .ok()
            .flatten()
            .map(|renamed| &graph.scopes[renamed]);
        if graph.bindings.is_loading {
            return Err(
                "A source is still loading, and may bring that name. Try again in a moment."
                    .to_owned(),
            );
        } else if graph.scope_named(name).is_some() || graph.scope_of_label(scope, name).is_ok() {
            return Err(format!("`{name}` is bound already."));
        } else if renamed
            .iter()
            .flat_map(|scope| &scope.registers)
            .any(|register| !fits_prefix(name, &register.prefix))
        {
            return Err(format!(
                "`{name}` is too long: tl allows 16 characters for a namespace and a prefix together."
            ));
        }
    }
    let spoilt = places.iter().filter_map(|(path, place)| {
        let (graph, member) = world.requirements().item_at(path)?;
        is_spoilt(graph, member, place.span).then(|| member.item.uid.clone())
    });
    let spoilt: BTreeSet<_> = spoilt.collect();
    Ok((!spoilt.is_empty()).then(|| {
        format!("The name is part of what was signed, reviewed or stamped in {}, and those signatures would go stale.", listed(spoilt))
    }))
}

/// A signature covers the text and the signed links' targets, as they are written.
fn is_spoilt(graph: &Graph, member: &Member, edited: Span) -> bool {
    let (item, signed_types) = (&member.item, &graph.scopes[member.scope].config.signed_link_types);
    let is_in_text = item.fields.get("text").is_some_and(|text| text.span.meets(edited));
    let is_in_signed_link = item
        .links
        .iter()
        .any(|link| link.target_span.meets(edited) && signed_types.contains(&link.kind));
    let is_confirmed = || {
        !item.field("reviewed").is_null()
            || graph.incoming(member.slot).any(|edge| edge.link.stamp.is_some())
    };
    !item.ratifications.is_empty() && (is_in_text || is_in_signed_link)
        || is_in_text && is_confirmed()
}
