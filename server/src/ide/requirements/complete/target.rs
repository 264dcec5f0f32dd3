//! Completes a reference to an item from its UID, its clause number, its title or its text.

use super::{Cursor, is_word};
use crate::ide::requirements::hover::describe_item;
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::graph::{Graph, Member, ScopeId};
use crate::requirements::search::{Fit, Search};
use crate::requirements::uid::is_uid;

const MOST_ITEMS: usize = 50;

/// How well an item suits as the target, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TargetRank {
    Allowed,
    /// The link's rule forbids it, but the link's type may still change.
    Discouraged,
    Hidden,
}

/// The items that match what has been `typed` of the reference `written`, and the namespaces.
pub(super) fn candidates(
    graph: &Graph,
    viewer: ScopeId,
    typed: &str,
    written: &str,
    rank: impl Fn(&Member) -> TargetRank + Sync,
) -> Vec<Completion> {
    // People write a standard's name in capitals, and a namespace has none.
    let query = typed.to_lowercase();
    let search = Search::new(graph, viewer, &query);
    let ranked = search.best(MOST_ITEMS, |fit, member| {
        let (uid, rank) = (&member.item.uid, rank(member));
        if rank == TargetRank::Hidden || member.item.is_broken && !is_uid(uid) {
            return None;
        }
        let is_dead = graph.is_dead(member);
        Some((fit != Fit::Exact, rank, is_dead, fit, member.scope, uid.len(), uid))
    });
    let written_uid = written.split_once(':').map_or("", |(_, uid)| uid);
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
    items
}

/// Completes a reference in running text. What follows the cursor stays, unless it is the rest of
/// a reference.
pub(super) fn in_text<'a>(
    graph: &Graph,
    viewer: ScopeId,
    cursor: Cursor<'a>,
    typed: &'a str,
    rank: impl Fn(&Member) -> TargetRank + Sync,
) -> Completions {
    let word = cursor.name(typed);
    let span = word.span(|name| {
        let reference = name.of(cursor.text);
        // After a bare namespace, a word such as `UTF-8` only looks like a UID.
        graph.find(viewer, reference).is_some() || !typed.ends_with(':') && is_numbered(reference)
    });
    let mut items = candidates(graph, viewer, typed, typed, rank);
    items.retain(|item| item.kind != CompletionKind::Namespace);
    word.fill(span, items)
}

/// Whether a reference has the form of a UID or of a clause number.
fn is_numbered(reference: &str) -> bool {
    let name = reference.split_once(':').map_or(reference, |(_, name)| name);
    let number = name.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    is_uid(name) || number.contains('.') && number.split('.').all(is_digits)
}

/// In prose, only a bound namespace and its colon show that a reference is meant.
pub(super) fn mention(graph: &Graph, viewer: ScopeId, cursor: Cursor<'_>) -> Option<Completions> {
    let word = cursor.before().rsplit(|c| !is_word(c) && !matches!(c, ':' | '.')).next()?;
    let (lead, query) = word.rsplit_once(':')?;
    let label = lead.rsplit(|c: char| !c.is_ascii() || !is_word(c)).next()?.trim_start_matches('_');
    graph.scope_of_label(viewer, label).ok()??;
    let typed = &word[word.len() - label.len() - ":".len() - query.len()..];
    Some(in_text(graph, viewer, cursor, typed, |_| TargetRank::Allowed))
}
