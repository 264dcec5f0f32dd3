//! Compares a project's own items in two graphs, by UID and by value, so that layout never counts.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::app::views::CodePlace;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::requirements::item::Item;

#[derive(Serialize)]
pub(crate) struct ItemDiff {
    pub(crate) project: String,
    pub(crate) uid: String,
    pub(crate) title: String,
    pub(crate) change: ItemChange,
    pub(crate) fields: Vec<String>,
    /// One for each of `fields`.
    pub(crate) values: Vec<FieldChange>,
    /// The live items that link to it.
    pub(crate) affects: Vec<String>,
    /// Those of them whose stamps no longer match it.
    pub(crate) stale_stamps: Vec<String>,
    /// The code that cites it.
    pub(crate) code: Vec<CodePlace>,
    /// A signature on it has gone stale.
    pub(crate) is_signature_stale: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ItemChange {
    Added,
    Removed,
    /// It reached a dead status.
    Retired,
    /// Its fingerprint changed.
    Changed,
    Edited,
}

#[derive(Serialize)]
pub(crate) struct FieldChange {
    pub(crate) old: String,
    pub(crate) new: String,
}

impl ItemChange {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Retired => "retired",
            Self::Changed => "changed",
            Self::Edited => "edited",
        }
    }
}

impl ItemDiff {
    pub(crate) fn needs_a_person(&self) -> bool {
        let is_gone = matches!(self.change, ItemChange::Removed | ItemChange::Retired);
        self.is_signature_stale
            || !self.stale_stamps.is_empty()
            || is_gone && !self.affects.is_empty()
    }
}

/// An item in one of the two graphs.
#[derive(Clone, Copy)]
struct Version<'a> {
    graph: &'a Graph,
    member: &'a Member,
}

/// A graph is nothing at a revision that lacks the project.
pub(super) fn compare(project: &str, old: Option<&Graph>, new: Option<&Graph>) -> Vec<ItemDiff> {
    let [before, after] = [old, new].map(versions);
    let uids: BTreeSet<&str> = before.keys().chain(after.keys()).copied().collect();
    let compare = |uid: &str| {
        let (before, after) = (before.get(uid).copied(), after.get(uid).copied());
        // A file that does not parse is among the notes.
        if before.iter().chain(&after).any(|version| version.member.item.is_broken) {
            return None;
        }
        let changes =
            before.zip(after).map(|(old, new)| changed_fields(&old.member.item, &new.member.item));
        let (fields, values): (Vec<_>, Vec<_>) = changes.into_iter().flatten().unzip();
        let change = match (before, after) {
            (None, _) => ItemChange::Added,
            (_, None) => ItemChange::Removed,
            (Some(old), Some(new)) if old.is_live() && !new.is_live() => ItemChange::Retired,
            (Some(old), Some(new))
                if old.graph.fingerprint(old.member) != new.graph.fingerprint(new.member) =>
            {
                ItemChange::Changed
            }
            _ if fields.is_empty() => return None,
            _ => ItemChange::Edited,
        };
        let (mut affects, mut stale_stamps) = (BTreeSet::new(), BTreeSet::new());
        for (graph, edge) in
            new.iter().flat_map(|graph| graph.links_to(uid).map(move |edge| (graph, edge)))
        {
            if (Version { graph, member: edge.from }).is_live() {
                affects.insert(graph.label(edge.from).to_string());
                let stamp =
                    edge.link.stamp.as_ref().zip(after).filter(|_| change == ItemChange::Changed);
                if stamp.is_some_and(|(stamp, now)| !graph.fingerprint(now.member).matches(stamp)) {
                    stale_stamps.insert(graph.label(edge.from).to_string());
                }
            }
        }
        let is_stale = |version: Version<'_>| version.graph.has_stale_signature(version.member);
        Some(ItemDiff {
            project: project.to_owned(),
            uid: uid.to_owned(),
            title: after.or(before)?.member.item.caption(),
            change,
            fields,
            values,
            affects: affects.into_iter().collect(),
            stale_stamps: stale_stamps.into_iter().collect(),
            code: Vec::new(),
            is_signature_stale: after.is_some_and(is_stale),
        })
    };
    uids.into_iter().filter_map(compare).collect()
}

fn versions(graph: Option<&Graph>) -> BTreeMap<&str, Version<'_>> {
    let all = graph
        .into_iter()
        .flat_map(|graph| graph.items().map(move |member| Version { graph, member }));
    let own = all.filter(|version| version.member.scope == LOCAL);
    own.map(|version| (version.member.item.uid.as_str(), version)).collect()
}

impl Version<'_> {
    fn is_live(self) -> bool {
        !self.member.is_tombstone && !self.graph.config.is_dead(&self.member.item.status)
    }
}

fn changed_fields(old: &Item, new: &Item) -> Vec<(String, FieldChange)> {
    let keys: BTreeSet<&str> = old.fields.keys().chain(new.fields.keys()).collect();
    let mut changes = Vec::new();
    for key in keys {
        let is_same = match key {
            "links" => describe(old, key) == describe(new, key),
            "ratifications" => old.ratifications == new.ratifications,
            _ => {
                old.field(key) == new.field(key)
                    || !old.field(key).is_truthy() && describe(old, key) == describe(new, key)
            }
        };
        if !is_same {
            changes.push((
                key.to_owned(),
                FieldChange { old: describe(old, key), new: describe(new, key) },
            ));
        }
    }
    changes
}

/// A field as words that can be compared one by one.
fn describe(item: &Item, key: &str) -> String {
    let parts: BTreeSet<String> = match key {
        "links" => {
            let stamp = |stamp: &crate::syntax::Node| {
                format!(" stamped {}", crate::text::shortened(&stamp.text(), 16))
            };
            let links = item.written_links();
            links
                .map(|link| {
                    format!(
                        "{} {}{}",
                        link.kind,
                        link.target,
                        link.stamp.as_ref().map(stamp).unwrap_or_default()
                    )
                })
                .collect()
        }
        "attrs" => item
            .attributes()
            .iter()
            .map(|entry| format!("{}: {}", entry.key.value, entry.value.value))
            .collect(),
        "ratifications" => {
            let signers = item.ratifications.iter().filter_map(|entry| entry.get("by"));
            signers.map(|signer| format!("signed by {}", signer.value)).collect()
        }
        _ if item.field(key).is_null() => BTreeSet::new(),
        _ => [item.field(key).to_string()].into(),
    };
    Vec::from_iter(parts).join(" ; ")
}
