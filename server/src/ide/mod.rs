//! Editor features, each a function of the world, a file and an offset. Knows no protocol.

mod changes;
mod cursor;
mod fixes;
pub(crate) mod flow;
mod idd;
mod navigate;
mod probe;
mod rename;
mod requirements;
mod slot;
mod symbols;
#[cfg(test)]
pub(crate) mod testing;
mod unread;

use std::path::Path;

pub(crate) use fixes::{BulkFix, fix_all, fixes};
pub(crate) use navigate::{definition, highlights, references};
pub(crate) use probe::{READ_BEADS, RUN_PROBE, SHOW_PROMPT};
pub(crate) use rename::{prepare_rename, rename};
pub(crate) use requirements::{
    DiffStyle, NewTarget, Node, Relink, calls, incoming_counts, inlay_hints, matching_items,
    prepare_hierarchy, ref_at, relink, suspect_link, traced_item,
};
pub(crate) use slot::Scalar;
pub(crate) use symbols::{SymbolInfo, TokenKind, document_symbols, tokens, workspace_symbols};

use crate::model::{Action, Completions, Finding, Hover, Lens};
use crate::text::Span;
use crate::world::World;

/// No menu has room for the fixes of more, and some fixes search the whole graph.
const MOST_FINDINGS_WITH_ACTIONS: usize = 20;

pub(crate) fn hover(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    let domains = [flow::hover, requirements::hover, idd::hover, probe::hover];
    domains.iter().find_map(|hover| hover(world, path, offset))
}

pub(crate) fn complete(world: &World, path: &Path, offset: usize) -> Option<Completions> {
    let domains = [probe::complete, flow::complete, idd::complete, requirements::complete];
    domains.iter().find_map(|complete| complete(world, path, offset))
}

pub(crate) fn lenses(world: &World, path: &Path) -> Vec<Lens> {
    [flow::lenses(world, path), probe::lenses(world, path)].concat()
}

/// What can be done at a span, each with the finding that it fixes. The likeliest comes first.
pub(crate) fn actions(world: &World, path: &Path, span: Span) -> Vec<(Action, Option<Finding>)> {
    let mut actions = Vec::new();
    let mut findings = world.findings(path);
    findings.retain(|(_, finding)| finding.span.meets(span));
    findings.truncate(MOST_FINDINGS_WITH_ACTIONS);
    for (root, finding) in findings {
        let fixes = fixes(world, path, &finding).into_iter().map(Action::Fix);
        let command = flow::command_for(&root, path, &finding).map(Action::Run);
        actions.extend(fixes.chain(command).map(|action| (action, Some(finding.clone()))));
    }
    let others =
        requirements::actions(world, path, span).into_iter().chain(idd::skeleton(world, path));
    for action in others.filter_map(|fix| fixes::vetted(world, fix)).map(Action::Fix) {
        if actions.iter().all(|(offered, _)| *offered != action) {
            actions.push((action, None));
        }
    }
    actions.extend(flow::previews(world, path).map(|command| (Action::Run(command), None)));
    let commands = probe::commands_at(world, path, span).into_iter();
    actions.extend(commands.map(|command| (Action::Run(command), None)));
    actions
}
