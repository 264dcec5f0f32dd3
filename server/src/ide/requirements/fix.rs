//! Fixes that search the graph, and so are worked out only when asked for.

use std::path::Path;

use super::nearest::nearest_items;
use super::{create, stamp};
use crate::model::{Finding, Fix};
use crate::requirements::codes::{
    CITATION_CHANGED, DANGLING_LINK, DANGLING_MENTION, INVALID_DIRECTIVE, STALE_REGION,
    SUSPECT_LINK, UNSERVED_ROOT,
};
use crate::requirements::documents::Kind;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::requirements::{Project, Successors};
use crate::text::{Span, TextEdit, line_at};
use crate::world::World;

pub(super) const MOST_SUGGESTIONS: usize = 3;

pub(in crate::ide) fn fixes(world: &World, path: &Path, finding: &Finding) -> Vec<Fix> {
    let Some((project, LOCAL)) = world.requirements().view_of(path) else { return Vec::new() };
    let (graph, text) = (&project.graph, world.text(path));
    let (member, span, written) =
        (graph.member_at(LOCAL, path), finding.span, finding.span.of(&text));
    let retarget = |other| retarget(graph, path, span, other);
    match member {
        // In the configuration, these are a source's findings, which cannot be mended from here.
        _ if *graph.config.path == *path => Vec::new(),
        _ if finding.rule == DANGLING_LINK || finding.rule == DANGLING_MENTION => {
            let link = member.and_then(|own| own.edges().find(|e| e.link.target_span == span));
            let nearest = nearest_items(graph, written, link, |other| {
                member.is_none_or(|own| own.id != other.id)
            });
            let created = create::missing_item(graph, written, &text);
            nearest.into_iter().map(retarget).chain(created).collect()
        }
        None if finding.rule == INVALID_DIRECTIVE && is_item_argument(project, path, span) => {
            let is_shown = |other: &Member| other.scope == LOCAL && !other.is_tombstone;
            nearest_items(graph, written, None, is_shown).into_iter().map(retarget).collect()
        }
        None if finding.rule == STALE_REGION => refresh_all(project, path).into_iter().collect(),
        Some(member) if finding.rule == CITATION_CHANGED => {
            let mut others = successors(project, member, span).unwrap_or_default();
            others.retain(|other| graph.label(other) != written);
            let confirm = stamp::fix(graph, member, span, &text);
            others.into_iter().take(MOST_SUGGESTIONS).map(retarget).chain(confirm).collect()
        }
        Some(member) if finding.rule == SUSPECT_LINK => {
            stamp::fix(graph, member, span, &text).into_iter().collect()
        }
        Some(member) if finding.rule == UNSERVED_ROOT => create::children(graph, member, &text),
        _ => Vec::new(),
    }
}

/// What can be done where nothing is wrong.
pub(in crate::ide) fn actions(world: &World, path: &Path, span: Span) -> Vec<Fix> {
    let Some((graph, member)) = world.requirements().item_at(path) else { return Vec::new() };
    if member.scope != LOCAL || member.item.is_broken {
        return Vec::new();
    }
    let text = world.text(path);
    let mut fixes = Vec::from_iter(stamp::fix(graph, member, span, &text));
    if line_at(&text, member.item.uid_span.start()).meets(span) && !member.is_tombstone {
        fixes.extend(create::children(graph, member, &text));
    }
    fixes
}

fn is_item_argument(project: &Project, path: &Path, span: Span) -> bool {
    let mut directives =
        project.documents.by_path.get(path).into_iter().flat_map(|document| document.directives());
    directives.any(|one| one.kind() == Some(Kind::Item) && one.region.argument == span)
}

/// The items of the new edition that are most like what the link at a span used to mean.
fn successors<'a>(project: &'a Project, member: &Member, span: Span) -> Option<Vec<&'a Member>> {
    let edge = member.edges().find(|edge| edge.link.target_span == span)?;
    let scope = project.graph.scope_named(edge.link.target.split_once(':')?.0)?;
    let ranked = Successors::new(&project.graph, scope)
        .of(project.former_target(edge)?, MOST_SUGGESTIONS + 1);
    Some(ranked.into_iter().map(|(member, _)| member).collect())
}

fn refresh_all(project: &Project, path: &Path) -> Option<Fix> {
    let stale = project.findings(path).into_iter().filter(|finding| finding.rule == STALE_REGION);
    let changes: Vec<_> =
        stale.flat_map(|finding| finding.fixes).flat_map(|fix| fix.changes).collect();
    (changes.len() > 1).then(|| Fix::new("Refresh every region of this document", changes))
}

/// The title shows what the new target says, so that nobody picks a number unseen.
fn retarget(graph: &Graph, path: &Path, span: Span, target: &Member) -> Fix {
    let label = graph.label(target);
    Fix::edit(
        format!("Change to `{label}` ({})", target.item.caption()),
        path,
        TextEdit::replace(span, &*label),
    )
}
