//! What a new edition does to each item that the project cites.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;
use smol_str::SmolStr;

use crate::requirements::graph::{Edge, Graph, LOCAL, Member};
use crate::requirements::item::Item;
use crate::requirements::uid::Reference;
use crate::requirements::{Fingerprint, Source, Successors};

const MOST_CANDIDATES: usize = 5;

#[derive(Serialize)]
pub(crate) struct Impact {
    pub(crate) target: String,
    pub(crate) cited_by: Vec<String>,
    pub(crate) change: Change,
    /// `None` if the old edition cannot be had, or never held the item.
    pub(crate) old: Option<Wording>,
    pub(crate) new: Option<Wording>,
    /// The likeliest successors, the best first.
    pub(crate) candidates: Vec<Candidate>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    Same,
    Changed,
    Removed,
}

/// What an item says in one edition. JSON has its text alone.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct Wording {
    pub(crate) text: String,
    #[serde(skip)]
    pub(crate) caption: String,
}

/// An item of the new edition that may replace a cited one. JSON has its UID alone.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct Candidate {
    pub(crate) uid: String,
    #[serde(skip)]
    pub(crate) wording: Wording,
    #[serde(skip)]
    pub(crate) percent_alike: u32,
    #[serde(skip)]
    pub(super) fingerprint: Fingerprint,
}

/// The cited items of one source and of those that it brings, as they are before the move.
pub(super) struct Citations(BTreeMap<SmolStr, CitedItem>);

#[derive(Default)]
struct CitedItem {
    item: Option<Arc<Item>>,
    fingerprint: Option<Fingerprint>,
    cited_by: BTreeSet<SmolStr>,
}

/// The links of the project's own items, retired ones aside.
pub(super) fn own_links(graph: &Graph) -> impl Iterator<Item = Edge<'_>> {
    let own = graph.items().filter(|member| member.scope == LOCAL && !graph.is_retired(member));
    own.flat_map(Member::edges)
}

/// For each source that is pinned elsewhere in the `new` graph, what became of the cited items.
pub(in crate::app) fn impacts_of_moved_pins(old: &Graph, new: &Graph) -> Vec<Impact> {
    let has_moved = |source: &&Source| {
        let now = new.bindings.source(&source.name).and_then(|now| now.root.as_ref());
        source.via.is_empty()
            && source.root.as_ref().zip(now).is_some_and(|(then, now)| then != now)
    };
    let moved = old.bindings.sources.iter().filter(has_moved);
    moved.flat_map(|source| Citations::of_source(old, &source.name).impacts(new)).collect()
}

impl Citations {
    pub(super) fn of_source(graph: &Graph, namespace: &str) -> Self {
        let comes_with_source = |label: &str| {
            let source = graph.bindings.source(label);
            source.is_some_and(|source| source.via.first().unwrap_or(&source.name) == namespace)
        };
        let mut citations = BTreeMap::<_, CitedItem>::new();
        for edge in own_links(graph) {
            let target = &edge.link.target;
            if let Reference::Qualified { namespace, .. } = Reference::classify(target)
                && comes_with_source(namespace)
            {
                let cited = citations.entry(target.clone()).or_default();
                let member = graph.find(LOCAL, target);
                cited.item = member.map(|member| member.item.clone());
                cited.fingerprint = member.map(|member| graph.fingerprint(member));
                cited.cited_by.insert(edge.from.item.uid.clone());
            }
        }
        Self(citations)
    }

    /// `graph` is the project at its new pin.
    pub(super) fn impacts(&self, graph: &Graph) -> Vec<Impact> {
        let mut rankings = BTreeMap::new();
        let mut impacts = Vec::new();
        for (target, cited) in &self.0 {
            let new = graph.find(LOCAL, target).filter(|new| !new.is_tombstone);
            let change = match new {
                None => Change::Removed,
                Some(new) if Some(graph.fingerprint(new)) == cited.fingerprint => Change::Same,
                Some(_) => Change::Changed,
            };
            let scope = target.split_once(':').and_then(|(name, _)| graph.scope_named(name));
            let successors = match cited.item.as_ref().zip(scope) {
                Some((old, scope)) if change != Change::Same => {
                    let ranking =
                        rankings.entry(scope).or_insert_with(|| Successors::new(graph, scope));
                    ranking.of(old, MOST_CANDIDATES)
                }
                _ => Vec::new(),
            };
            let candidates = successors.into_iter().map(|(member, percent_alike)| Candidate {
                uid: graph.label(member).into(),
                wording: Wording::of(&member.item),
                percent_alike,
                fingerprint: graph.fingerprint(member),
            });
            impacts.push(Impact {
                target: target.to_string(),
                cited_by: cited.cited_by.iter().map(SmolStr::to_string).collect(),
                change,
                old: cited.item.as_deref().map(Wording::of),
                new: new.map(|new| Wording::of(&new.item)),
                candidates: candidates.collect(),
            });
        }
        impacts
    }
}

impl Wording {
    fn of(item: &Item) -> Self {
        Self { text: item.prose("text").into_owned(), caption: item.caption() }
    }
}
