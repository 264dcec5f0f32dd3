//! Compares a project's own items in two revisions, by UID, and finds what rests on each change.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::fields::{self, ValueChange, Version};
use crate::app::views::CodePlace;
use crate::model::{Location, Rule, Severity};
use crate::requirements::codes::*;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::world::World;

/// The findings on an item that only a person's review or signature clears.
static FOR_A_REVIEWER: [&Rule; 7] = [
    AMBIGUOUS,
    AWAITING_ACCEPTANCE,
    AWAITING_SIGNATURES,
    RATIFIED_CONTENT_MISMATCH,
    RATIFIED_STALE,
    UNRATIFIED,
    UNREVIEWED,
];

#[derive(Serialize)]
pub(crate) struct ItemDiff {
    pub(crate) project: String,
    pub(crate) uid: String,
    pub(crate) title: String,
    pub(crate) change: ItemChange,
    /// The keys of the item whose values differ.
    pub(crate) fields: Vec<String>,
    pub(crate) values: Vec<ValueChange>,
    /// The live items that link to it.
    pub(crate) affects: Vec<Neighbour>,
    /// Those of them whose stamps no longer match it.
    pub(crate) stale_stamps: Vec<Neighbour>,
    /// The code that cites it.
    pub(crate) code: Vec<CodePlace>,
    #[serde(rename = "stale_signature")]
    pub(crate) has_stale_signature: bool,
    /// The reviews and signatures that it needs because of the change, and its new errors.
    pub(crate) awaits: Vec<String>,
    /// Nothing for an item that was removed.
    #[serde(skip)]
    pub(crate) location: Option<Location>,
}

/// An item that links to a changed one. JSON has its UID alone.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(transparent)]
pub(crate) struct Neighbour {
    pub(crate) uid: String,
    #[serde(skip)]
    pub(crate) caption: String,
    #[serde(skip)]
    pub(crate) location: Option<Location>,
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
        let is_relied_on = !self.affects.is_empty() || !self.code.is_empty();
        let loses_signature =
            self.values.iter().any(|one| one.field == "ratifications" && one.new.is_empty());
        !self.awaits.is_empty()
            || !self.stale_stamps.is_empty()
            || match self.change {
                ItemChange::Removed | ItemChange::Retired => is_relied_on || loses_signature,
                ItemChange::Changed => self.code.iter().any(|place| place.is_stale),
                ItemChange::Edited => loses_signature,
                ItemChange::Added => false,
            }
    }
}

impl Neighbour {
    pub(super) fn of(graph: &Graph, member: &Member) -> Self {
        let (uid, item) = (graph.label(member).into(), &member.item);
        Self { uid, caption: item.caption(), location: Some(item.location_of("uid")) }
    }
}

/// A project at one revision. It has no graph if that revision lacks the project.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub(super) world: &'a World,
    pub(super) graph: Option<&'a Graph>,
}

pub(super) fn compare(project: &str, old: Side<'_>, new: Side<'_>) -> Vec<ItemDiff> {
    let mut by_uid = BTreeMap::<&str, [Option<Version<'_>>; 2]>::new();
    for (side, graph) in [old.graph, new.graph].into_iter().enumerate() {
        let Some(graph) = graph else { continue };
        for member in graph.items().filter(|member| member.scope == LOCAL) {
            by_uid.entry(&member.item.uid).or_default()[side] = Some(Version { graph, member });
        }
    }
    let compare = |(uid, [before, after]): (&str, [Option<Version<'_>>; 2])| {
        let (change, values) = classify(before, after)?;
        let mut fields: Vec<String> = Vec::new();
        if before.is_some() && after.is_some() {
            fields.extend(
                values.iter().filter_map(|one| one.field.split('.').next()).map(str::to_owned),
            );
            fields.dedup();
        }
        let (affects, stale_stamps) =
            new.referrers(uid, after.filter(|_| change == ItemChange::Changed));
        let (errors, mut reviews) = new.findings(after);
        let (earlier_errors, earlier_reviews) = old.findings(before);
        if change == ItemChange::Edited {
            reviews = &reviews - &earlier_reviews;
        }
        let mut awaits = &reviews | &(&errors - &earlier_errors);
        if after.is_none() && before.is_some_and(|it| it.member.is_tombstone) {
            awaits.insert("its tombstone is gone, so its UID could be used again".to_owned());
        }
        // The code that cited a removed item can only be found in the earlier revision.
        let (world, shown) = after.map(|it| (new.world, it)).or(before.map(|it| (old.world, it)))?;
        Some(ItemDiff {
            project: project.to_owned(),
            uid: uid.to_owned(),
            title: shown.member.item.caption(),
            change,
            fields,
            values,
            affects,
            stale_stamps,
            code: CodePlace::all(world, shown.graph, shown.member),
            has_stale_signature: after.is_some_and(Version::has_stale_signature),
            awaits: awaits.into_iter().collect(),
            location: after.map(|now| now.member.item.location_of("uid")),
        })
    };
    by_uid.into_iter().filter_map(compare).collect()
}

/// Nothing if the item is the same, or if its file does not parse, which is among the notes.
fn classify(
    before: Option<Version<'_>>,
    after: Option<Version<'_>>,
) -> Option<(ItemChange, Vec<ValueChange>)> {
    if before.iter().chain(&after).any(|version| version.member.item.is_broken) {
        return None;
    }
    let Some((old, new)) = before.zip(after) else {
        let change = if before.is_none() { ItemChange::Added } else { ItemChange::Removed };
        return Some((change, fields::whole([before, after])));
    };
    let is_same_file = old.member.item.blob == new.member.item.blob;
    let values = if is_same_file { Vec::new() } else { fields::changes(old, new) };
    let change = if new.graph.is_dead(new.member) && !old.graph.is_dead(old.member) {
        ItemChange::Retired
    } else if old.graph.fingerprint(old.member) != new.graph.fingerprint(new.member) {
        ItemChange::Changed
    } else if !values.is_empty() || new.has_stale_signature() && !old.has_stale_signature() {
        // A signature also covers the files that the item names.
        ItemChange::Edited
    } else {
        return None;
    };
    Some((change, values))
}

impl Version<'_> {
    fn has_stale_signature(self) -> bool {
        self.graph.has_stale_signature(self.member)
    }
}

impl Side<'_> {
    /// The live items that link to a UID, and those of them whose stamps do not match `reworded`.
    fn referrers(
        self,
        uid: &str,
        reworded: Option<Version<'_>>,
    ) -> (Vec<Neighbour>, Vec<Neighbour>) {
        let Some(graph) = self.graph else { return Default::default() };
        let (mut all, mut stale) = (BTreeSet::new(), BTreeSet::new());
        for edge in graph.links_to(uid).filter(|edge| !graph.is_dead(edge.from)) {
            let referrer = Neighbour::of(graph, edge.from);
            let stamped = edge.link.stamp.as_ref().zip(reworded);
            if stamped.is_some_and(|(stamp, now)| !graph.fingerprint(now.member).matches(stamp)) {
                stale.insert(referrer.clone());
            }
            all.insert(referrer);
        }
        (Vec::from_iter(all), Vec::from_iter(stale))
    }

    /// What `check` says of an item: its errors, and the reviews that it awaits.
    fn findings(self, version: Option<Version<'_>>) -> (BTreeSet<String>, BTreeSet<String>) {
        let (mut errors, mut reviews) = (BTreeSet::new(), BTreeSet::new());
        for (_, finding) in
            version.into_iter().flat_map(|it| self.world.findings(&it.member.item.path))
        {
            let first_line = finding.message.lines().next().unwrap_or_default();
            let message = first_line.trim_end_matches(';').to_owned();
            if FOR_A_REVIEWER.contains(&finding.rule) {
                reviews.insert(message);
            } else if finding.severity == Severity::Error {
                errors.insert(message);
            }
        }
        (errors, reviews)
    }
}
