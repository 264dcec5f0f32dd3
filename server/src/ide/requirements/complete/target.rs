//! Completes a reference to an item from its UID, its clause number, its title or its text.

use super::Cursor;
use crate::ide::requirements::hover::describe_item;
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::graph::{Graph, Member};
use crate::requirements::search::{Fit, Search};
use crate::text::Span;

const MOST_ITEMS: usize = 50;

/// How welcome an item is as the target.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Welcome {
    Yes,
    Last,
    No,
}

pub(super) fn complete(
    graph: &Graph,
    viewer: usize,
    cursor: Cursor<'_>,
    typed: &str,
    welcome: impl Fn(&Member) -> Welcome + Sync,
) -> Completions {
    let search = Search::new(graph, viewer, typed);
    let ranked = search.best(MOST_ITEMS, |fit, member| {
        let welcome = Some(welcome(member)).filter(|welcome| *welcome != Welcome::No)?;
        let (uid, is_dead) = (&member.item.uid, graph.config.is_dead(&member.item.status));
        Some((fit != Fit::Exact, welcome, is_dead, fit, member.scope, uid.len(), uid))
    });
    let offer = |member: &Member| {
        let item = Completion::new(CompletionKind::Reference, graph.cite(viewer, member)?)
            .with_detail(member.item.caption());
        Some(Completion { documentation: describe_item(graph, member), ..item })
    };
    let namespaces = graph
        .labels(viewer)
        .filter(|(label, _)| search.scope.is_none() && label.starts_with(typed));
    let namespaces = namespaces.map(|(label, scope)| {
        let location = graph.source(scope).map(|source| source.declaration.location());
        Completion::new(CompletionKind::Namespace, format!("{label}:"))
            .with_detail(location.unwrap_or_default())
    });
    let mut items: Vec<_> = ranked.into_iter().filter_map(|(_, member)| offer(member)).collect();
    // With nothing typed, the items that the link's rule allows say more than a namespace does.
    let position = if typed.is_empty() { items.len() } else { 0 };
    items.splice(position..position, namespaces);
    let rest = &cursor.text[cursor.offset..];
    // A dot within a clause number goes with it, and a full stop does not.
    let word = &rest
        [..rest.len() - rest.trim_start_matches(|c| super::is_word(c) || ":.".contains(c)).len()];
    let tail = word.trim_end_matches('.').len();
    Completions { span: Span::new(cursor.offset - typed.len(), cursor.offset + tail), items }
}
