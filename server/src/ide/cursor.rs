//! Finds the names under the cursor.

use std::path::Path;

use crate::model::{Occurrence, SymbolKind};
use crate::world::World;

/// The occurrences under the cursor, the one most likely meant first.
///
/// A namespace comes last: with the cursor at the start of `asvs:SR-0003`, people mean the item.
pub(super) fn occurrences_at(world: &World, path: &Path, offset: usize) -> Vec<Occurrence> {
    let offset = super::idd::name_offset(world, path, offset).unwrap_or(offset);
    let mut found = world.occurrences(path);
    found.retain(|occurrence| occurrence.span.touches(offset));
    found.sort_by_key(|Occurrence { span, symbol, .. }| {
        let is_namespace = symbol.kind == SymbolKind::Namespace;
        let ends_at_cursor = span.end() == offset;
        (is_namespace, ends_at_cursor, span.len())
    });
    found
}
