//! The fixes for a citation that a moved pin has given another meaning.

use std::path::Path;

use super::nearest::MOST_SUGGESTIONS;
use super::relink::{self, NewTarget};
use super::{code, stamp};
use crate::model::Fix;
use crate::requirements::Project;
use crate::requirements::graph::{Edge, Graph, Member};
use crate::text::{Span, TextEdit, shortened};
use crate::world::World;

const LONGEST_EXCERPT: usize = 80;

/// Retargeting is a person's judgement, so it stamps the link.
pub(super) fn link_fixes(project: &Project, edge: Edge<'_>, text: &str) -> Vec<Fix> {
    let graph = &project.graph;
    let retarget = |(title, target): (String, &Member)| {
        let is_linked = edge.from.edges().any(|other| {
            let stamp = other.link.stamp.as_ref();
            (other.slot(), &other.link.kind) == (Some(target.slot), &edge.link.kind)
                && stamp.is_some_and(|stamp| graph.fingerprint(target).matches(stamp))
        });
        match is_linked {
            true => relink::fix(format!("{title}, merging the two links"), edge, Vec::new(), text),
            false => relink::fix(title, edge, vec![NewTarget::of(graph, target)], text),
        }
    };
    let Offer { successors, is_reworded, is_probably_removed } =
        Offer::new(project, &edge.link.target);
    let is_allowed = |(_, target): &(String, &Member)| {
        graph.config.allows_link(&edge.link.kind, None, Some(&target.item.kind))
    };
    let mut fixes: Vec<_> =
        successors.into_iter().filter(is_allowed).filter_map(retarget).collect();
    if let Some(confirm) = stamp::fix(graph, edge, text) {
        fixes.insert(if is_reworded { 0 } else { fixes.len() }, confirm);
    }
    let why = if is_probably_removed { ", which was probably removed" } else { "" };
    let title = format!("Remove the link to `{}`{why}", edge.link.target);
    if let Some(removal) = relink::fix(title, edge, Vec::new(), text) {
        fixes.insert(if is_probably_removed { 0 } else { fixes.len() }, removal);
    }
    fixes
}

/// For a mention, or a citation in code, which is stamped too.
pub(super) fn text_fixes(
    world: &World,
    project: &Project,
    path: &Path,
    span: Span,
    written: &str,
) -> Vec<Fix> {
    let (graph, cited) = (&project.graph, world.requirements().reference_at(path, span));
    let retarget = |(title, target): (String, &Member)| {
        let label = graph.label(target);
        let edit = match cited {
            Some(cited) => {
                let stamped = format!("{label}@{}", graph.fingerprint(target).short());
                TextEdit::replace(Span::new(span.start(), cited.span.end()), stamped)
            }
            None => TextEdit::replace(span, &*label),
        };
        Fix::edit(title, path, edit).judgement()
    };
    let Offer { successors, is_reworded, .. } = Offer::new(project, written);
    let mut fixes: Vec<_> = successors.into_iter().map(retarget).collect();
    if let Some(confirm) = code::stamp_fix(world, path, span) {
        fixes.insert(if is_reworded { 0 } else { fixes.len() }, confirm);
    }
    fixes
}

struct Offer<'a> {
    /// The other items that the citation may be meant for, each after the title of its fix.
    successors: Vec<(String, &'a Member)>,
    /// The likeliest successor has the same UID.
    is_reworded: bool,
    is_probably_removed: bool,
}

impl<'a> Offer<'a> {
    fn new(project: &'a Project, written: &str) -> Self {
        let graph = &project.graph;
        let ranked = project.moved.successors(graph, written);
        let best = ranked.first().filter(|(_, successor)| successor.is_likely());
        let members = ranked.iter().map(|&(member, _)| member);
        let others = members.filter(|member| graph.label(member) != written);
        let others: Vec<_> = others.take(MOST_SUGGESTIONS).collect();
        Self {
            successors: others.iter().map(|&one| (title(graph, one, &others), one)).collect(),
            is_reworded: best.is_some_and(|(member, _)| graph.label(member) == written),
            is_probably_removed: best.is_none(),
        }
    }
}

/// Quotes a candidate from where it first differs from each of the others.
fn title(graph: &Graph, candidate: &Member, all: &[&Member]) -> String {
    let wording = |member: &Member| {
        let text = Some(member.item.prose("text")).filter(|text| !text.is_empty());
        let text = text.unwrap_or_else(|| member.item.prose("title"));
        text.split_whitespace().map(str::to_owned).collect::<Vec<_>>()
    };
    let words = wording(candidate);
    let in_common = |other: &&Member| {
        words.iter().zip(wording(other)).take_while(|(own, theirs)| *own == theirs).count()
    };
    let others = all.iter().filter(|other| other.id != candidate.id);
    let shared = others.map(in_common).max().unwrap_or(0);
    // Two words before the difference help to place it.
    let start = shared.saturating_sub(2);
    let excerpt = shortened(&words[start..].join(" "), LONGEST_EXCERPT);
    let clause = candidate.item.clause().map(|clause| shortened(&clause, 30) + " ");
    let (label, gap) = (graph.label(candidate), if start > 0 { "… " } else { "" });
    format!("Change to `{label}` ({}{gap}{excerpt})", clause.unwrap_or_default())
}
