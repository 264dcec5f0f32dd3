//! Compares two versions of an item value by value, so that layout never counts.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::syntax::{Node, Value};
use crate::text::shortened;

/// What a reader wants to see first. The other fields follow by name.
const FIRST_FIELDS: [&str; 5] = ["text", "status", "title", "rationale", "links"];

/// `sha256:` and the twelve digits that tl shows.
const SHORT_STAMP: usize = 19;

/// A field, an attribute, a link or a signature. It is empty on the side that lacks it.
#[derive(Serialize)]
pub(crate) struct ValueChange {
    /// `text`, or `attrs.level`.
    pub(crate) field: String,
    pub(crate) old: String,
    pub(crate) new: String,
}

/// An item in one of the two graphs.
#[derive(Clone, Copy)]
pub(super) struct Version<'a> {
    pub(super) graph: &'a Graph,
    pub(super) member: &'a Member,
}

impl ValueChange {
    pub(super) fn new(field: impl Into<String>, [old, new]: [String; 2]) -> Self {
        Self { field: field.into(), old, new }
    }
}

pub(super) fn changes(old: Version<'_>, new: Version<'_>) -> Vec<ValueChange> {
    let items = [&*old.member.item, &*new.member.item];
    let written =
        items.iter().flat_map(|item| item.fields.keys()).chain(["links", "ratifications"]);
    let mut keys = Vec::from_iter(written.collect::<BTreeSet<_>>());
    keys.sort_by_key(|key| {
        FIRST_FIELDS.iter().position(|first| first == key).unwrap_or(usize::MAX)
    });
    let mut found = Vec::new();
    for key in keys {
        match key {
            "links" => found.extend(links([Some(old), Some(new)])),
            "ratifications" => found.extend(signatures(items.map(|item| &*item.ratifications))),
            "attrs" => found.extend(nested("attrs", items.map(|item| item.field(key)))),
            _ => found.extend(value(key, items.map(|item| item.field(key)))),
        }
    }
    found
}

/// What an added or a removed item says.
pub(super) fn whole(versions: [Option<Version<'_>>; 2]) -> Vec<ValueChange> {
    let field = |key| {
        value(key, versions.map(|side| side.map_or(&Value::Null, |it| it.member.item.field(key))))
    };
    let signed = versions.map(|side| side.map_or(&[][..], |it| &it.member.item.ratifications));
    let fields = ["text", "status"].into_iter().filter_map(field);
    fields.chain(links(versions)).chain(signatures(signed)).collect()
}

/// The values that differ at any depth of two mappings, each named by its keys.
pub(super) fn nested(name: &str, values: [&Value; 2]) -> Vec<ValueChange> {
    if !values.iter().all(|value| value.is_null() || value.as_map().is_some()) {
        return Vec::from_iter(value(name, values));
    }
    let mut by_key = BTreeMap::new();
    for (side, map) in values.into_iter().enumerate() {
        for entry in map.entries() {
            by_key.entry(entry.key.text()).or_insert([&Value::Null; 2])[side] = &entry.value.value;
        }
    }
    let dot = if name.is_empty() { "" } else { "." };
    by_key.into_iter().flat_map(|(key, pair)| nested(&format!("{name}{dot}{key}"), pair)).collect()
}

fn value(name: &str, [old, new]: [&Value; 2]) -> Option<ValueChange> {
    let [before, after] =
        [old, new].map(|it| if it.is_null() { String::new() } else { it.to_string() });
    // Python takes `1`, `1.0` and `true` for equal, and a fingerprint does not.
    let is_same = match (old.as_str(), new.as_str()) {
        // A block scalar ends in a line break, which is only its layout.
        (Some(old), Some(new)) => old.trim_end() == new.trim_end(),
        _ if old.is_collection() => old == new,
        _ => before == after && (old == new || before.is_empty()),
    };
    (!is_same).then(|| ValueChange::new(name, [before, after]))
}

/// The links that came, went or got another stamp. Their order does not count.
fn links(versions: [Option<Version<'_>>; 2]) -> Vec<ValueChange> {
    let mut by_name = BTreeMap::<_, [Option<(String, Option<&Node>)>; 2]>::new();
    for (side, version) in versions.into_iter().enumerate() {
        let Some(Version { graph, member }) = version else { continue };
        for link in member.item.written_links() {
            let target = graph.find(LOCAL, &link.target).map(|target| target.item.caption());
            let caption = target.filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
            let stamp = link.stamp.as_ref().filter(|stamp| !stamp.is_null());
            let stamped =
                stamp.map(|it| format!(" stamped {}", shortened(&it.text(), SHORT_STAMP)));
            let [caption, stamped] = [caption, stamped].map(Option::unwrap_or_default);
            let words = format!("{} {}{caption}{stamped}", link.kind, link.target);
            by_name.entry((&link.kind, &link.target)).or_default()[side] = Some((words, stamp));
        }
    }
    let differs = |[old, new]: &[Option<(String, Option<&Node>)>; 2]| {
        old.as_ref().map(|(_, stamp)| stamp) != new.as_ref().map(|(_, stamp)| stamp)
    };
    let mut changed: Vec<_> = by_name.into_values().filter(differs).collect();
    changed.sort_by_key(|[_, new]| new.is_some());
    let words = |side: Option<(String, _)>| side.map(|(words, _)| words).unwrap_or_default();
    changed.into_iter().map(|sides| ValueChange::new("links", sides.map(words))).collect()
}

fn signatures([old, new]: [&[Node]; 2]) -> Vec<ValueChange> {
    let only_in = |own: &[Node], other: &[Node]| {
        let own = own.iter().filter(|entry| !other.contains(entry));
        let describe = |entry: &Node| {
            let parts = [("by", "by"), ("role", "as"), ("at", "at"), ("fingerprint", "for")];
            let parts = parts.into_iter().filter_map(|(key, word)| {
                let limit = if key == "fingerprint" { SHORT_STAMP } else { usize::MAX };
                Some(format!(" {word} {}", shortened(&entry.get(key)?.text(), limit)))
            });
            format!("signed{}", parts.collect::<String>())
        };
        own.map(describe).collect::<Vec<_>>()
    };
    let lost = only_in(old, new).into_iter().map(|words| [words, String::new()]);
    let gained = only_in(new, old).into_iter().map(|words| [String::new(), words]);
    lost.chain(gained).map(|sides| ValueChange::new("ratifications", sides)).collect()
}
