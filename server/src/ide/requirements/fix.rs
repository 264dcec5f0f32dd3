//! Fixes that search the graph, and so are worked out only when asked for.

use std::path::Path;

use super::{create, stamp};
use crate::model::{Finding, Fix};
use crate::requirements::codes::{
    CITATION_CHANGED, DANGLING_LINK, DANGLING_MENTION, STALE_REGION, SUSPECT_LINK, UNSERVED_ROOT,
};
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::requirements::search::best;
use crate::requirements::{Project, Successors, uid};
use crate::text::{Span, TextEdit, line_at};
use crate::world::World;

const MOST_SUGGESTIONS: usize = 3;

pub(in crate::ide) fn fixes(world: &World, path: &Path, finding: &Finding) -> Vec<Fix> {
    let Some((project, LOCAL)) = world.requirements().view_of(path) else { return Vec::new() };
    let (graph, text) = (&project.graph, world.text(path));
    let (member, written) = (graph.member_at(LOCAL, path), finding.span.of(&text));
    match member {
        // In the configuration, these are a source's findings, which cannot be mended from here.
        _ if *graph.config.path == *path => Vec::new(),
        _ if finding.rule == DANGLING_LINK || finding.rule == DANGLING_MENTION => {
            let nearest = nearest_items(graph, written)
                .into_iter()
                .filter(|other| member.is_none_or(|own| own.id != other.id));
            let retarget = |other| retarget(graph, path, finding.span, other);
            nearest.map(retarget).chain(create::missing_item(graph, written, &text)).collect()
        }
        Some(member) if finding.rule == CITATION_CHANGED => {
            let others = successors(project, member, finding.span)
                .unwrap_or_default()
                .into_iter()
                .filter(|other| graph.label(other) != written);
            let confirm = stamp::add(graph, member, finding.span, &text);
            others
                .take(MOST_SUGGESTIONS)
                .map(|other| retarget(graph, path, finding.span, other))
                .chain(confirm)
                .collect()
        }
        None if finding.rule == STALE_REGION => refresh_all(project, path).into_iter().collect(),
        Some(member) if finding.rule == SUSPECT_LINK => {
            stamp::confirm(graph, member, finding.span, &text).into_iter().collect()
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
    let mut fixes: Vec<_> = stamp::add(graph, member, span, &text).into_iter().collect();
    // On the stamp itself, this comes with the finding.
    let stamps = member
        .item
        .links
        .iter()
        .filter(|link| link.target_span.meets(span))
        .filter_map(|link| link.stamp.as_ref());
    fixes.extend(
        stamps
            .filter(|stamp| !stamp.span.meets(span))
            .take(1)
            .filter_map(|stamp| stamp::confirm(graph, member, stamp.span, &text)),
    );
    if line_at(&text, member.item.uid_span.start()).meets(span) {
        fixes.extend(create::children(graph, member, &text));
    }
    fixes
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

/// The items that a reference to nothing may have meant, the likeliest first.
fn nearest_items<'a>(graph: &'a Graph, written: &str) -> Vec<&'a Member> {
    let (label, name) = written.split_once(':').unwrap_or(("", written));
    let scope =
        if label.is_empty() { Some(LOCAL) } else { graph.scope_named(&label.to_lowercase()) };
    let name = name.trim().to_uppercase();
    let number =
        |uid| uid::split(uid).map(|(prefix, number)| (prefix, number.trim_start_matches('0')));
    let distance = |member: &'a Member| {
        let (item, is_elsewhere) = (&member.item, scope != Some(member.scope));
        let is_clause = item.clause().is_some_and(|clause| {
            clause.eq_ignore_ascii_case(&name)
                || clause.trim_start_matches(char::is_alphabetic) == name
        });
        let typos = match number(&name) {
            _ if is_clause => 0,
            Some(wanted) if number(&item.uid) == Some(wanted) => 0,
            _ if is_elsewhere || item.uid.len().abs_diff(name.len()) > 2 => return None,
            _ => strsim::osa_distance(&item.uid, &name),
        };
        // Swapped digits are a likelier slip than a wrong one.
        let is_same_letters = typos > 0
            && name.chars().all(|c| name.matches(c).count() == item.uid.matches(c).count());
        (typos <= 2).then_some((
            (
                typos * 2 + 3 * usize::from(is_elsewhere && !is_clause),
                !is_same_letters,
                member.scope,
                &item.uid,
            ),
            member,
        ))
    };
    let found = graph.items().filter(|member| !graph.is_retired(member)).filter_map(distance);
    best(found, MOST_SUGGESTIONS)
}
