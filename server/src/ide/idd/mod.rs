//! Editor features for IDD compositions, recipes and bundles.

mod complete;
mod hover;
mod keys;
mod outline;
mod recipe;
mod skeleton;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::SymbolInfo;
use crate::model::{Change, Completions, Fix, Hover, Symbol};
use crate::world::World;

pub(super) fn hover(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    let document = world.compositions()?.document(path)?;
    let hovers = [hover::in_composition, hover::of_reference, recipe::variable_hover, keys::hover];
    hovers.iter().find_map(|hover| hover(document, offset))
}

/// `None` for a file that is outlined by the names that it defines.
pub(super) fn outline(world: &World, path: &Path) -> Option<Vec<SymbolInfo>> {
    Some(outline::outline(world.compositions()?.document(path)?, path))
        .filter(|all| !all.is_empty())
}

pub(super) fn skeleton(world: &World, path: &Path) -> Option<Fix> {
    skeleton::action(world.compositions()?.document(path)?, path)
}

/// A cursor anywhere in `@agents/writer` means the name at its end.
pub(super) fn name_offset(world: &World, path: &Path, offset: usize) -> Option<usize> {
    let document = world.compositions()?.document(path)?;
    let listed = document.composition_at(offset).into_iter().flat_map(|it| &it.composition.agents);
    let others = document.agents.iter().map(|agent| &agent.written);
    let mut references = listed.filter_map(|agent| agent.reference.as_ref()).chain(others);
    Some(references.find(|reference| reference.span.touches(offset))?.last_segment().span.start())
}

pub(super) fn rename(world: &World, symbol: &Symbol, name: &str) -> Result<Vec<Change>, String> {
    let catalogue = world.compositions().ok_or("There is no such agent.")?;
    catalogue.rename(world.files(), symbol, name)
}

pub(super) fn complete(world: &World, path: &Path, offset: usize) -> Option<Completions> {
    complete::complete(world.files(), world.compositions()?.document(path)?, offset)
}
