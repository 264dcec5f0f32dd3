//! Editor features for agent flows.

mod composition;
mod hover;
#[cfg(test)]
mod tests;

use std::path::Path;

pub(crate) use composition::Composition;

use crate::model::{Hover, Location};
use crate::text::Span;
use crate::world::World;

pub(super) fn hover(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    world.flows().find_map(|project| hover::on_marker(project, path, offset))
}

/// The jumps that depend on more than a name: a role leads to its carrier of that very duty.
pub(super) fn definition(
    world: &World,
    path: &Path,
    offset: usize,
) -> Option<(Span, Vec<Location>)> {
    world.flows().find_map(|project| project.counterparts(path, offset))
}
