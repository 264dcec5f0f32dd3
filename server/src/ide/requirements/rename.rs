//! Whether a namespace can be renamed, and at what cost.

use std::collections::BTreeSet;
use std::path::PathBuf;

use smol_str::SmolStr;

use crate::model::{Occurrence, Symbol};
use crate::requirements::graph::{Graph, Member, Scope, ScopeId};
use crate::requirements::uid::{fits_prefix, is_namespace, mangled};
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
    let mut warnings = BTreeSet::new();
    for (project, scope) in world.requirements().views_of(&symbol.scope) {
        let graph = &project.graph;
        if graph.bindings.is_loading {
            let why = "A source is still loading, and may bring that name.";
            return Err(format!("{why} Try again in a moment."));
        } else if graph.scope_named(name).is_some() || graph.scope_of_label(scope, name).is_ok() {
            return Err(format!("`{name}` is bound already."));
        }
        // A borrower that aliases the source, or folds it, knows its items by another name.
        let renamed = graph.scope_of_label(scope, &symbol.name).ok().flatten();
        if let Some(renamed) = renamed.filter(|&renamed| graph.scopes[renamed].name == symbol.name)
        {
            check_prefixes(graph, renamed, name)?;
            warnings.extend(affected_filter(graph, renamed));
        }
    }
    let spoilt = places.iter().filter_map(|(path, place)| {
        let (graph, member) = world.requirements().item_at(path)?;
        is_spoilt(graph, member, place.span).then(|| member.item.uid.clone())
    });
    let spoilt: BTreeSet<_> = spoilt.collect();
    if !spoilt.is_empty() {
        warnings.insert(format!(
            "The name is part of what was signed, reviewed or stamped in {}, \
             and those signatures would go stale.",
            listed(spoilt)
        ));
    }
    Ok((!warnings.is_empty()).then(|| Vec::from_iter(warnings).join(" ")))
}

/// tl joins a namespace to each of its prefixes, and the result must be short and unique.
fn check_prefixes(graph: &Graph, renamed: ScopeId, name: &str) -> Result<(), String> {
    let others = graph.scopes.iter().filter(|&(index, _)| index != renamed);
    let taken: Vec<_> = others.flat_map(|(_, scope)| joined_prefixes(scope)).collect();
    for register in &graph.scopes[renamed].registers {
        let joined = mangled(name, &register.prefix);
        let fault = if !fits_prefix(name, &register.prefix) {
            "has more than 16 characters"
        } else if taken.contains(&joined) {
            "is taken"
        } else {
            continue;
        };
        return Err(format!(
            "tl would file `{name}:{}` as `{joined}`, which {fault}.",
            register.prefix
        ));
    }
    Ok(())
}

fn joined_prefixes(scope: &Scope) -> impl Iterator<Item = SmolStr> {
    scope.registers.iter().map(|register| mangled(&scope.name, &register.prefix))
}

/// A coverage rule sees the joined prefixes, and would silently stop matching.
fn affected_filter(graph: &Graph, renamed: ScopeId) -> Option<String> {
    let is_used = |prefix: &SmolStr| {
        graph.config.coverage.iter().any(|rule| rule.written.text().contains(&**prefix))
    };
    let prefix = joined_prefixes(&graph.scopes[renamed]).find(is_used)?;
    Some(format!("A coverage rule selects by `{prefix}`, and must be changed by hand."))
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
