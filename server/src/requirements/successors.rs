//! Ranks the items of a new edition as successors of an old item, by the cosine of their TF-IDF
//! vectors over title and text.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::graph::{Graph, Member, ScopeId};
use super::item::Item;
use super::search::best;

type Counts = FxHashMap<SmolStr, u32>;

pub(crate) struct Successors<'a> {
    items: Vec<(&'a Member, Counts)>,
    /// How many items hold each term.
    invalidate_dependents: Counts,
}

impl<'a> Successors<'a> {
    pub(crate) fn new(graph: &'a Graph, scope: ScopeId) -> Self {
        let live = graph.items().filter(|member| member.scope == scope && !member.is_tombstone);
        let items: Vec<_> = live.map(|member| (member, terms(&member.item))).collect();
        let mut invalidate_dependents = Counts::default();
        for term in items.iter().flat_map(|(_, terms)| terms.keys()) {
            *invalidate_dependents.entry(term.clone()).or_default() += 1;
        }
        Self { items, invalidate_dependents }
    }

    /// The likeliest first, each with its similarity in percent. Items of the same type lead.
    pub(crate) fn of(&self, old: &Item, count: usize) -> Vec<(&'a Member, u32)> {
        let wanted = terms(old);
        let weight = |term: &SmolStr, uses: u32| {
            let rarity = (self.items.len() as f64 + 1.0)
                / f64::from(self.invalidate_dependents.get(term).copied().unwrap_or(0) + 1);
            (1.0 + f64::from(uses).ln()) * (1.0 + rarity.ln())
        };
        let length = |terms: &Counts| {
            terms.iter().map(|(term, &uses)| weight(term, uses).powi(2)).sum::<f64>().sqrt()
        };
        let wanted_length = length(&wanted);
        let scored = self.items.iter().filter_map(|(member, terms)| {
            let shared = wanted.iter().filter_map(|(term, &uses)| {
                Some(weight(term, uses) * weight(term, *terms.get(term)?))
            });
            let cosine = Some(shared.sum::<f64>()).filter(|&product| product > 0.0)?
                / (wanted_length * length(terms));
            let rank =
                (member.item.kind != old.kind, Reverse((cosine * 1e9) as u64), &member.item.uid);
            Some((rank, (*member, (cosine * 100.0).round() as u32)))
        });
        best(scored, count)
    }
}

fn terms(item: &Item) -> Counts {
    let prose = format!("{} {}", item.prose("title"), item.prose("text")).to_lowercase();
    let mut counts = Counts::default();
    for word in prose.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        *counts.entry(stem(word).into()).or_default() += 1;
    }
    counts
}

/// Drops the commonest English endings, so that "checked" and "checks" are one term.
fn stem(word: &str) -> &str {
    let stems =
        ["ing", "ed", "es", "s", "e"].into_iter().filter_map(|ending| word.strip_suffix(ending));
    stems.into_iter().find(|stem| stem.len() > 2).unwrap_or(word)
}
