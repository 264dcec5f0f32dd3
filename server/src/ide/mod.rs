//! Editor features, each a function of the world, a file and an offset. Knows no protocol.

pub(crate) mod flow;
mod navigate;
mod requirements;
#[cfg(test)]
pub(crate) mod testing;

use std::path::Path;

pub(crate) use navigate::definition;

use crate::model::{Action, Change, Finding, Fix, Hover};
use crate::text::Span;
use crate::world::World;

pub(crate) fn hover(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    flow::hover(world, path, offset).or_else(|| requirements::hover(world, path, offset))
}

/// What can be done at a span, each with the finding that it mends. The likeliest comes first.
pub(crate) fn actions(world: &World, path: &Path, span: Span) -> Vec<(Action, Option<Finding>)> {
    let mut actions = Vec::new();
    for (_, finding) in
        world.findings(path).into_iter().filter(|(_, finding)| finding.span.meets(span))
    {
        let carried = finding.fixes.iter().cloned().map(Action::Fix);
        actions.extend(carried.map(|action| (action, Some(finding.clone()))));
    }
    actions.retain(|(action, _)| !matches!(action, Action::Fix(fix) if !is_applicable(world, fix)));
    actions
}

/// No fix edits another tool's files, or takes the place of a file that exists.
fn is_applicable(world: &World, fix: &Fix) -> bool {
    fix.changes.iter().all(|change| {
        let is_free = match change {
            Change::Edit { .. } => true,
            Change::Create { path, .. } | Change::Move { to: path, .. } => {
                world.files().kind(path).is_none()
            }
        };
        is_free && !world.is_read_only(change.path())
    })
}
