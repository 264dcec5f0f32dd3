//! A register: a folder of items, described by its manifest.

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use super::codes::INVALID_ITEM;
use crate::model::{Behaviour, Files, Finding};
use crate::syntax::{Entry, Node, yaml};
use crate::text::Span;

pub(crate) const MANIFEST: &str = ".register.yml";
/// The manifest's name at format 1.
pub(super) const OLD_MANIFEST: &str = ".document.yml";

/// The registers of `tl init`, by prefix and title, and the type that `tl migrate` gives each.
const SEEDED: [(&str, &str, &str); 5] = [
    ("INT", "Vision", "intent"),
    ("REQ", "Requirements", "requirement"),
    ("NFR", "Non-functional requirements", "nfr"),
    ("NG", "Non-goals", "non_goal"),
    ("TEST", "Tests", "test"),
];

#[derive(Debug)]
pub(crate) struct Register {
    pub(crate) manifest: Arc<Path>,
    /// The folder's path if the manifest is refused, so that its items still load.
    pub(crate) prefix: SmolStr,
    pub(crate) prefix_span: Span,
    fields: Node,
    pub(crate) findings: Vec<Finding>,
}

impl Register {
    pub(super) fn read(files: &dyn Files, manifest: &Path, behaviour: Behaviour) -> Self {
        let read = files.read(manifest);
        let document = yaml::parse(&read.clone().unwrap_or_else(|error| error.salvage()));
        let prefix = document.root.entry("prefix").filter(|prefix| !prefix.value.is_collection());
        let refusal = read.err().map(|error| error.finding());
        let refusal =
            refusal.or_else(|| document.error.as_ref().map(Finding::from)).or_else(|| {
                let message = "a register needs a `prefix`, such as `SR`";
                prefix.is_none().then(|| Finding::new(INVALID_ITEM, Span::default(), message))
            });
        let refusal = refusal.or_else(|| match behaviour {
            Behaviour::V4 => None,
            Behaviour::V5 => document.root.entries().iter().find_map(misshapen),
        });
        let repeats = document.repeats.iter().map(|repeat| Finding::repeated_key(manifest, repeat));
        Self {
            manifest: manifest.into(),
            prefix: prefix
                .map_or_else(|| manifest.to_string_lossy(), |prefix| prefix.value.text())
                .into(),
            prefix_span: prefix.map(Entry::value_span).unwrap_or_default(),
            findings: refusal.into_iter().chain(repeats).collect(),
            fields: document.root,
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        self.manifest.parent().unwrap_or(&self.manifest)
    }

    pub(super) fn has_prefix(&self) -> bool {
        self.fields.get("prefix").is_some()
    }

    pub(super) fn has_old_manifest(&self) -> bool {
        self.manifest.ends_with(OLD_MANIFEST)
    }

    pub(crate) fn title(&self) -> &str {
        self.fields.get("title").and_then(|title| title.as_str()).unwrap_or_default()
    }

    /// The type that its items must have.
    pub(crate) fn item_type(&self, is_migrating: bool) -> Option<std::borrow::Cow<'_, str>> {
        let written =
            self.fields.get("type").filter(|kind| kind.is_truthy()).map(|kind| kind.text());
        written.or_else(|| {
            let is_seeded = |seed: &&(&str, &str, &str)| {
                is_migrating && self.prefix == seed.0 && self.title() == seed.1
            };
            SEEDED.iter().find(is_seeded).map(|seed| seed.2.into())
        })
    }

    fn reserved(&self) -> impl Iterator<Item = i64> {
        self.fields
            .get("reserved")
            .into_iter()
            .flat_map(|list| list.items())
            .filter_map(|number| number.as_int())
    }

    /// Whether a number was given up, and must never name an item.
    pub(crate) fn reserves(&self, digits: &str) -> bool {
        self.reserved().any(|number| digits.parse() == Ok(number))
    }

    /// The UID after the highest that is used or reserved, as `tl new` allocates it.
    pub(crate) fn next_uid<'a>(&self, uids: impl Iterator<Item = &'a str>) -> String {
        let own = uids.filter_map(super::uid::split).filter(|(prefix, _)| self.prefix == *prefix);

        let used = own.filter_map(|(_, number)| number.parse().ok());
        let highest = used.chain(self.reserved()).max();
        let digits =
            self.fields.get("digits").and_then(|digits| digits.as_int()).unwrap_or(4).clamp(0, 30);
        format!("{}-{:02$}", self.prefix, highest.unwrap_or(0).saturating_add(1), digits as usize)
    }
}

/// The refusal of a manifest's value by the releases after 4.2.0.
fn misshapen(entry: &Entry) -> Option<Finding> {
    let value = &entry.value;
    let (fits, expected) = match entry.name() {
        "prefix" => (value.as_str().is_some() && value.is_truthy(), "text such as `SR`"),
        "digits" => (value.as_int() >= Some(1), "a whole number of at least 1"),
        "reserved" | "sections" if value.is_null() => return None,
        "reserved" => {
            let are_whole = |list: &[Node]| list.iter().all(|number| number.as_int().is_some());
            (value.as_list().is_some_and(are_whole), "a list of whole numbers")
        }
        "sections" => (value.as_list().is_some(), "a list"),
        "title" | "type" | "parent" => (!value.is_collection(), "a single value"),
        _ => return None,
    };
    let message = format!("`{}` must be {expected}", entry.name());
    (!fits).then(|| Finding::new(INVALID_ITEM, entry.value_span(), message))
}
