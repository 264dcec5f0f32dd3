//! What a new edition does to each item that the project cites.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::ide::NewTarget;
use crate::model::{Location, slashed};
use crate::requirements::graph::{Edge, Graph, LOCAL, Member};
use crate::requirements::item::Item;
use crate::requirements::uid::Reference;
use crate::requirements::{MovedSources, Project, Stamp};
use crate::text::LineIndex;
use crate::world::World;

pub(super) const MOST_CANDIDATES: usize = 5;

#[derive(Serialize)]
pub(crate) struct Impact {
    pub(crate) target: String,
    /// Where the item changed, this leaves out the links that are stamped with the new edition.
    pub(crate) cited_by: Vec<String>,
    /// In prose and in code.
    pub(crate) mentioned_in: Vec<MentionPlace>,
    pub(crate) change: Change,
    /// `None` if the old edition cannot be had, or never held the item.
    pub(crate) old: Option<Wording>,
    pub(crate) new: Option<Wording>,
    /// The likeliest successors, the best first.
    pub(crate) candidates: Vec<Candidate>,
    /// One for each candidate, from 0 to 1.
    pub(crate) scores: Vec<f64>,
    /// No item of the new edition is much like the old one.
    #[serde(rename = "probably_removed")]
    pub(crate) is_probably_removed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    Same,
    Changed,
    Removed,
}

#[derive(Serialize)]
pub(crate) struct MentionPlace {
    /// From the root of its repository.
    pub(crate) file: String,
    /// Counted from one.
    pub(crate) line: u32,
    #[serde(skip)]
    pub(crate) location: Location,
}

/// What an item says in one edition. JSON has its text alone.
#[derive(Clone, Serialize)]
#[serde(transparent)]
pub(crate) struct Wording {
    pub(crate) text: String,
    #[serde(skip)]
    pub(crate) caption: String,
    #[serde(skip)]
    pub(crate) clause: Option<String>,
}

/// An item of the new edition that may replace a cited one. JSON has its UID alone.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(super) target: NewTarget,
    pub(crate) wording: Wording,
}

/// The citations of one item.
#[derive(Default)]
struct Citers<'a> {
    items: BTreeSet<&'a str>,
    places: Vec<Location>,
}

/// A project at its new pins, beside the editions that it had.
#[derive(Clone, Copy)]
pub(in crate::app) struct Move<'a> {
    pub(in crate::app) world: &'a World,
    pub(in crate::app) project: &'a Project,
    pub(in crate::app) moved: &'a MovedSources,
}

/// The links of the project's own items, retired ones aside.
pub(super) fn own_links(graph: &Graph) -> impl Iterator<Item = Edge<'_>> {
    let own = graph.items().filter(|member| member.scope == LOCAL && !graph.is_retired(member));
    own.flat_map(Member::edges)
}

pub(super) fn namespace_of(reference: &str) -> Option<&str> {
    match Reference::classify(reference) {
        Reference::Qualified { namespace, .. } => Some(namespace),
        _ => None,
    }
}

impl Move<'_> {
    /// One for each cited item of the wanted namespaces.
    pub(in crate::app) fn impacts(self, is_wanted: impl Fn(&str) -> bool) -> Vec<Impact> {
        let (graph, workspace) = (&self.project.graph, self.world.requirements());
        // By target: the citations that still mean what they did, and those that do not.
        let mut cited = BTreeMap::<&str, [Citers<'_>; 2]>::new();
        let is_wanted = |reference: &str| namespace_of(reference).is_some_and(&is_wanted);
        for Edge { from, link, .. } in own_links(graph).filter(|it| is_wanted(&it.link.target)) {
            let has_changed = self.has_changed(&link.target, link.stamp.as_ref().map(Stamp::Whole));
            let citers = &mut cited.entry(&link.target).or_default()[usize::from(has_changed)];
            citers.items.insert(&from.item.uid);
        }
        let namings = workspace.namings(self.world.files(), self.project).into_iter();
        for naming in namings.filter(|naming| is_wanted(naming.reference)) {
            let has_changed = self.has_changed(naming.reference, naming.stamp);
            // Prose may name an item that neither edition has.
            if has_changed || graph.find(LOCAL, naming.reference).is_some() {
                let citers =
                    &mut cited.entry(naming.reference).or_default()[usize::from(has_changed)];
                citers.places.push(Location::new(naming.path, naming.span));
            }
        }
        let mut lines = FxHashMap::default();
        let mut place = |location: Location| {
            let Location { path, span } = &location;
            let new = || LineIndex::new(self.world.text(path).body);
            let line = lines.entry(path.clone()).or_insert_with(new).line_number(span.start());
            let root = workspace.codebase_of(path).map_or(Path::new(""), |codebase| &codebase.root);
            MentionPlace { file: slashed(path, root), line, location }
        };
        let impact = |(target, [sound, changed]): (&str, [Citers<'_>; 2])| {
            let has_changed = !changed.items.is_empty() || !changed.places.is_empty();
            let Citers { items, places } = if has_changed { changed } else { sound };
            Impact {
                cited_by: items.into_iter().map(str::to_owned).collect(),
                mentioned_in: places.into_iter().map(&mut place).collect(),
                ..self.impact(target, has_changed)
            }
        };
        cited.into_iter().map(impact).collect()
    }

    /// Whether a citation needs a person. Without the old edition, any may that has no new stamp.
    pub(super) fn has_changed(self, reference: &str, stamp: Option<Stamp<'_>>) -> bool {
        let graph = &self.project.graph;
        let edition = namespace_of(reference).and_then(|name| self.moved.edition(name));
        if edition.is_some_and(|edition| edition.source.root.is_none()) {
            let now = graph.find(LOCAL, reference);
            return !now.zip(stamp).is_some_and(|(now, stamp)| stamp.confirms(graph, now));
        }
        self.moved.changed(graph, reference, stamp).is_some()
    }

    fn impact(self, target: &str, has_changed: bool) -> Impact {
        let graph = &self.project.graph;
        let new = graph.find(LOCAL, target).filter(|new| !new.is_tombstone).map(|new| &*new.item);
        let change = match new {
            None => Change::Removed,
            Some(_) if has_changed => Change::Changed,
            Some(_) => Change::Same,
        };
        let old = if change == Change::Same { new } else { self.moved.earlier(target) };
        let mut ranked =
            if has_changed { self.moved.successors(graph, target) } else { Vec::new() };
        ranked.truncate(MOST_CANDIDATES);
        let is_any_likely = ranked.iter().any(|(_, successor)| successor.is_likely());
        Impact {
            target: target.to_owned(),
            cited_by: Vec::new(),
            mentioned_in: Vec::new(),
            change,
            old: old.map(Wording::of),
            new: new.map(Wording::of),
            candidates: ranked.iter().map(|(member, _)| Candidate::of(graph, member)).collect(),
            scores: ranked
                .iter()
                .map(|(_, one)| (f64::from(one.score) * 1e3).round() / 1e3)
                .collect(),
            is_probably_removed: has_changed && old.is_some() && !is_any_likely,
        }
    }
}

impl Wording {
    pub(super) fn of(item: &Item) -> Self {
        let clause = item.clause().map(String::from);
        Self { text: item.prose("text").into_owned(), caption: item.caption(), clause }
    }
}

impl Candidate {
    pub(super) fn of(graph: &Graph, member: &Member) -> Self {
        Self { target: NewTarget::of(graph, member), wording: Wording::of(&member.item) }
    }

    /// As the project cites it.
    pub(crate) fn uid(&self) -> &str {
        &self.target.name
    }
}

impl Serialize for Candidate {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.uid())
    }
}

impl std::fmt::Display for MentionPlace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
