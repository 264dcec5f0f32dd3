//! Navigation, written once over occurrences for every domain.

use std::path::{Path, PathBuf};

use super::cursor::occurrences_at;
use crate::model::{Location, Occurrence, Symbol, SymbolKind};
use crate::text::Span;
use crate::world::World;

/// The name under the cursor, and where it is defined.
pub(crate) fn definition(
    world: &World,
    path: &Path,
    offset: usize,
) -> Option<(Span, Vec<Location>)> {
    let of_domain = super::flow::definition(world, path, offset)
        .or_else(|| super::requirements::definition(world, path, offset));
    if let Some(found) = of_domain {
        return Some(found);
    }
    occurrences_at(world, path, offset).into_iter().find_map(|occurrence| {
        let places = world.definitions(&occurrence.symbol).into_iter();
        let targets: Vec<_> = places.map(|(path, place)| Location::new(path, place.span)).collect();
        (!targets.is_empty()).then_some((occurrence.span, targets))
    })
}

/// Every place of a symbol, with those in `path` even if files of its kind are not indexed.
pub(super) fn places_from(
    world: &World,
    path: &Path,
    symbol: &Symbol,
) -> Vec<(PathBuf, Occurrence)> {
    let mut places = world.places(symbol);
    if places.iter().all(|(indexed, _)| indexed != path) {
        let own = world.occurrences(path).into_iter().filter(|one| one.symbol == *symbol);
        places.extend(own.map(|one| (path.to_owned(), one)));
    }
    places
}

pub(crate) fn references(
    world: &World,
    path: &Path,
    offset: usize,
    with_definitions: bool,
) -> Vec<Location> {
    let Some(at_cursor) = occurrences_at(world, path, offset).into_iter().next() else {
        return Vec::new();
    };
    places_from(world, path, &at_cursor.symbol)
        .into_iter()
        .filter(|(_, place)| with_definitions || !place.is_definition)
        .map(|(path, place)| Location::new(path, place.span))
        .collect()
}

/// The occurrences in this file of the name under the cursor.
pub(crate) fn highlights(world: &World, path: &Path, offset: usize) -> Vec<Occurrence> {
    let Some(at_cursor) = occurrences_at(world, path, offset).into_iter().next() else {
        return Vec::new();
    };
    if at_cursor.symbol.kind == SymbolKind::File {
        return Vec::new();
    }
    let mut found = world.occurrences(path);
    found.retain(|occurrence| occurrence.symbol == at_cursor.symbol);
    found
}
