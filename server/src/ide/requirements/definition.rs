//! From a type, a status, an attribute or a link type in an item to where the schema declares it.

use std::path::Path;

use crate::model::Location;
use crate::requirements::config::Config;
use crate::requirements::config::standard::prefix_of;
use crate::requirements::item::Item;
use crate::text::Span;
use crate::world::World;

pub(in crate::ide) fn definition(
    world: &World,
    path: &Path,
    offset: usize,
) -> Option<(Span, Vec<Location>)> {
    let (project, scope) = world.requirements().view_of(path)?;
    let item = &project.graph.member_at(scope, path)?.item;
    let (span, declared) = declaration_at(&project.graph.scopes[scope].config, item, offset)?;
    Some((span, vec![declared]))
}

fn declaration_at(config: &Config, item: &Item, offset: usize) -> Option<(Span, Location)> {
    let value_here = |key| Some(item.fields.get(key)?.span).filter(|span| span.touches(offset));
    if let Some(span) = value_here("type") {
        return Some((span, item_type(config, item)?));
    }
    if let Some(span) = value_here("status") {
        return Some((span, config.origin_of_member(&["status", "values"], &item.status)?));
    }
    let standard = &config.standard.in_force;
    if let Some(entry) = item.attributes().iter().find(|entry| entry.key.span.touches(offset)) {
        let by_item = standard.attribute(prefix_of(&item.uid), entry.name());
        let by_key = || config.origin_of(&["types", &item.kind, "attrs", entry.name()]);
        return Some((entry.key.span, by_item.map(|one| one.by.location()).or_else(by_key)?));
    }
    let mut typed = item.written_links().filter(|link| link.kind_span != link.target_span);
    let link = typed.find(|link| link.kind_span.touches(offset))?;
    let by_item = standard.link_type(&link.kind).map(|declared| declared.by.location());
    Some((
        link.kind_span,
        by_item.or_else(|| config.origin_of_member(&["links", "types"], &link.kind))?,
    ))
}

fn item_type(config: &Config, item: &Item) -> Option<Location> {
    let registers = config.standard.in_force.registers.iter();
    let holding = registers.filter(|register| register.item_type == item.kind);
    let own_first = holding.min_by_key(|register| register.prefix != prefix_of(&item.uid));
    own_first
        .map(|register| register.by.location())
        .or_else(|| config.origin_of(&["types", &item.kind]))
        .or_else(|| config.origin_of_member(&["grounding", "root_types"], &item.kind))
}
