//! Editor features for IDD compositions.

mod complete;
mod hover;
#[cfg(test)]
mod tests;

use std::path::Path;

use crate::model::{Change, Completions, Hover, Symbol};
use crate::world::World;

pub(super) fn hover(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    hover::hover(world.compositions()?.document(path)?, offset)
}

/// A cursor anywhere in `@agents/writer` means the name at its end.
pub(super) fn name_offset(world: &World, path: &Path, offset: usize) -> Option<usize> {
    let resolved = world.compositions()?.document(path)?.composition_at(offset)?;
    let mut references =
        resolved.composition.agents.iter().filter_map(|agent| agent.reference.as_ref());
    Some(references.find(|reference| reference.span.touches(offset))?.last_segment().span.start())
}

pub(super) fn rename(world: &World, symbol: &Symbol, name: &str) -> Result<Vec<Change>, String> {
    let catalogue = world.compositions().ok_or("There is no such agent.")?;
    catalogue.rename(world.files(), symbol, name)
}

pub(super) fn complete(world: &World, path: &Path, offset: usize) -> Option<Completions> {
    complete::complete(world.files(), world.compositions()?.document(path)?, offset)
}
