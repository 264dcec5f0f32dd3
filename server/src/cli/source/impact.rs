//! What a new edition does to each item that the project cites.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};
use smol_str::SmolStr;

use crate::cli::output::{BOLD, DIM, GREEN, RED};
use crate::requirements::graph::{Edge, Graph, LOCAL, Member};
use crate::requirements::item::Item;
use crate::requirements::uid::Reference;
use crate::requirements::{Fingerprint, Successors};
use crate::text::escape::one_line;
use crate::text::{DiffKind, counted, word_diff};

const MOST_CANDIDATES: usize = 5;

/// The cited items of one source and of those that it brings, as they are before the move.
pub(super) struct Citations(BTreeMap<SmolStr, Cited>);

#[derive(Default)]
struct Cited {
    /// Nothing if the old edition cannot be had, or never held it.
    old: Option<(Arc<Item>, Fingerprint)>,
    by: BTreeSet<SmolStr>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Same,
    Changed,
    Removed,
}

pub(super) struct Impact<'a> {
    pub(super) target: &'a str,
    pub(super) change: Change,
    cited_by: Vec<&'a str>,
    old: Option<&'a Item>,
    new: Option<&'a Member>,
    /// Each with its similarity in percent.
    pub(super) candidates: Vec<(&'a Member, u32)>,
}

impl Change {
    fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Changed => "changed",
            Self::Removed => "removed",
        }
    }
}

/// The links of the project's own items, retired ones aside.
pub(super) fn own_links(graph: &Graph) -> impl Iterator<Item = Edge<'_>> {
    let own = graph.items().filter(|member| member.scope == LOCAL && !graph.is_retired(member));
    own.flat_map(Member::edges)
}

impl Citations {
    pub(super) fn through(graph: &Graph, namespace: &str) -> Self {
        let is_carried = |label: &str| {
            graph
                .bindings
                .source(label)
                .is_some_and(|source| source.via.first().unwrap_or(&source.name) == namespace)
        };
        let mut cited = BTreeMap::<_, Cited>::new();
        for edge in own_links(graph) {
            let target = &edge.link.target;
            if let Reference::Qualified { namespace, .. } = Reference::classify(target)
                && is_carried(namespace)
            {
                let entry = cited.entry(target.clone()).or_default();
                let old = graph.find(LOCAL, target);
                entry.old = old.map(|old| (old.item.clone(), graph.fingerprint(old)));
                entry.by.insert(edge.from.item.uid.clone());
            }
        }
        Self(cited)
    }

    /// `graph` is the project at its new pin.
    pub(super) fn impacts<'a>(&'a self, graph: &'a Graph) -> Vec<Impact<'a>> {
        let mut rankings = BTreeMap::new();
        let impacts = self.0.iter().map(|(target, Cited { old, by })| {
            let new = graph.find(LOCAL, target).filter(|new| !new.is_tombstone);
            let change = match new.map(|new| graph.fingerprint(new)) {
                None => Change::Removed,
                now if now == old.as_ref().map(|(_, fingerprint)| *fingerprint) => Change::Same,
                Some(_) => Change::Changed,
            };
            let old = old.as_ref().map(|(item, _)| &**item);
            let scope = target.split_once(':').and_then(|(name, _)| graph.scope_named(name));
            let candidates = match old.zip(scope) {
                Some((old, scope)) if change != Change::Same => {
                    let ranking = rankings.entry(scope);
                    ranking
                        .or_insert_with(|| Successors::new(graph, scope))
                        .of(old, MOST_CANDIDATES)
                }
                _ => Vec::new(),
            };
            let cited_by = by.iter().map(SmolStr::as_str).collect();
            Impact { target, change, cited_by, old, new, candidates }
        });
        impacts.collect()
    }
}

pub(super) fn json(graph: &Graph, impacts: &[Impact<'_>]) -> Value {
    let describe = |impact: &Impact<'_>| {
        let candidates =
            impact.candidates.iter().map(|(member, _)| graph.label(member).to_string());
        json!({
            "target": impact.target,
            "cited_by": impact.cited_by,
            "change": impact.change.name(),
            "old": impact.old.map(|old| old.prose("text")),
            "new": impact.new.map(|new| new.item.prose("text")),
            "candidates": candidates.collect::<Value>(),
        })
    };
    json!({"citations": impacts.iter().map(describe).collect::<Value>()})
}

pub(super) fn report(graph: &Graph, impacts: &[Impact<'_>]) -> String {
    impacts
        .iter()
        .map(|impact| impact.describe(graph, false) + "\n")
        .chain([total(impacts)])
        .collect()
}

pub(super) fn total(impacts: &[Impact<'_>]) -> String {
    let count = |change| impacts.iter().filter(|impact| impact.change == change).count();
    let [same, changed, removed] = [Change::Same, Change::Changed, Change::Removed].map(count);
    format!(
        "{}: {same} unchanged, {changed} changed, {removed} removed.\n",
        counted(impacts.len(), "cited item")
    )
}

impl Impact<'_> {
    /// `is_choice` spells each candidate out, since the reader is about to pick one.
    pub(super) fn describe(&self, graph: &Graph, is_choice: bool) -> String {
        let verdict = if self.change == Change::Same { "unchanged" } else { self.change.name() };
        let mut out = format!(
            "{BOLD}{}{BOLD:#} {verdict}, cited by {}\n",
            one_line(self.target),
            one_line(&self.cited_by.join(", "))
        );
        if self.change == Change::Same {
            return out;
        }
        let unknown = || "(not in the old edition, or that cannot be had)".to_owned();
        out += &format!("  was: {}\n", self.old.map_or_else(unknown, Item::caption));
        if let Some(new) = self.new {
            out += &format!("  now: {}\n", new.item.caption());
        }
        out += &format!("  {}\n", self.diff());
        if !self.candidates.is_empty() {
            out += "  likeliest successors:\n";
        }
        for ((member, similarity), number) in self.candidates.iter().zip(1..) {
            let (label, caption) = (one_line(&graph.label(member)), member.item.caption());
            let alike = format!("{DIM}({similarity}% alike){DIM:#}");
            out += &format!("    {number}. {BOLD}{label}{BOLD:#} {caption} {alike}\n");
            if is_choice {
                out += &format!("       {}\n", one_line(&member.item.prose("text")));
            }
        }
        out
    }

    /// The two texts, marked as `git diff --word-diff` marks them.
    fn diff(&self) -> String {
        let [old, new] = [self.old, self.new.map(|new| &*new.item)]
            .map(|item| item.map(|item| item.prose("text")).unwrap_or_default());
        let mark = |(run, words): (DiffKind, String)| match run {
            DiffKind::Kept => one_line(&words),
            DiffKind::Removed => format!("{RED}[-{}-]{RED:#}", one_line(&words)),
            DiffKind::Added => format!("{GREEN}{{+{}+}}{GREEN:#}", one_line(&words)),
        };
        word_diff(&old, &new).into_iter().map(mark).collect::<Vec<_>>().join(" ")
    }
}
