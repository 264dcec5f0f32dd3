//! Completes a reference to an item from its UID, its clause number, its title or its text.

use super::{Cursor, is_word};
use crate::ide::requirements::hover::describe_item;
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::graph::{Graph, Member, ScopeId};
use crate::requirements::search::{Fit, Search};
use crate::requirements::uid::is_uid;
use crate::text::Span;

const MOST_ITEMS: usize = 50;

/// How well an item suits as the target, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TargetRank {
    Allowed,
    /// The link's rule forbids it, but the link's type may still change.
    Discouraged,
    Hidden,
}

pub(super) fn complete(
    graph: &Graph,
    viewer: ScopeId,
    cursor: Cursor<'_>,
    typed: &str,
    rank: impl Fn(&Member) -> TargetRank + Sync,
) -> Completions {
    // People write a standard's name in capitals, and a namespace has none.
    let query = typed.to_lowercase();
    let search = Search::new(graph, viewer, &query);
    let ranked = search.best(MOST_ITEMS, |fit, member| {
        let (uid, rank) = (&member.item.uid, rank(member));
        if rank == TargetRank::Hidden || member.item.is_broken && !is_uid(uid) {
            return None;
        }
        let is_dead = graph.config.is_dead(&member.item.status);
        Some((fit != Fit::Exact, rank, is_dead, fit, member.scope, uid.len(), uid))
    });
    let span = Span::new(cursor.offset - typed.len(), reference_end(cursor));
    let written_uid = span.of(cursor.text).split_once(':').map_or("", |(_, uid)| uid);
    let offer = |member: &Member| {
        let item = Completion::new(CompletionKind::Reference, graph.cite(viewer, member)?)
            .with_detail(member.item.caption());
        Some(Completion { documentation: describe_item(graph, member), ..item })
    };
    let namespaces = graph
        .labels(viewer)
        .filter(|(label, _)| search.scope.is_none() && label.starts_with(&query));
    let namespaces = namespaces.map(|(label, scope)| {
        let location = graph.source(scope).map(|source| source.declaration.location());
        Completion::new(CompletionKind::Namespace, format!("{label}:"))
            .inserting(format!("{label}:{written_uid}"))
            .with_detail(location.unwrap_or_default())
    });
    let mut items: Vec<_> = ranked.into_iter().filter_map(|(_, member)| offer(member)).collect();
    // With nothing typed, the items that the link's rule allows say more than a namespace does.
    let position = if typed.is_empty() { items.len() } else { 0 };
    items.splice(position..position, namespaces);
    Completions { span, items }
}

fn is_in_reference(c: char) -> bool {
    is_word(c) || matches!(c, ':' | '.')
}

/// A dot within a clause number goes with it. A full stop does not, nor Markdown's emphasis.
fn reference_end(cursor: Cursor<'_>) -> usize {
    let rest = cursor.text[cursor.offset..].split(|c| !is_in_reference(c)).next();
    cursor.offset + rest.unwrap_or_default().trim_end_matches(['.', '_']).len()
}

/// In prose, only a bound namespace and its colon show that a reference is meant.
pub(super) fn mention(graph: &Graph, viewer: ScopeId, cursor: Cursor<'_>) -> Option<Completions> {
    let word = cursor.before().rsplit(|c| !is_in_reference(c)).next()?;
    let (lead, query) = word.rsplit_once(':')?;
    let label = lead.rsplit(['.', ':']).next()?.trim_start_matches('_');
    graph.scope_of_label(viewer, label).ok()??;
    let typed = &word[word.len() - label.len() - ":".len() - query.len()..];
    Some(complete(graph, viewer, cursor, typed, |_| TargetRank::Allowed))
}
