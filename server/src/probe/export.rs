//! A JSONL export of beads. It may be huge, so only an index is built, and a bead is read from its
//! line when it is asked for.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use smol_str::SmolStr;

use super::bead::Bead;
use crate::text::{Span, counted, lines};

/// From the project root.
pub(crate) const EXPORT_FILE: &str = ".beads/issues.jsonl";

pub(crate) const MAX_EXPORT_BYTES: u64 = 512 << 20;

#[derive(Debug, Default)]
pub(crate) struct Export {
    pub(crate) text: Arc<str>,
    places: FxHashMap<SmolStr, Place>,
    /// What the ids start with, each with its hyphen.
    prefixes: BTreeSet<SmolStr>,
    /// The one-based numbers of the lines that are not beads and should be.
    broken_lines: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    line: Span,
    id: Span,
    may_coordinate: bool,
}

/// The little of a line that the index needs.
#[derive(Deserialize)]
struct Heading<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    metadata: Option<&'a RawValue>,
    status: Option<serde_json::Value>,
    #[serde(rename = "_type")]
    kind: Option<serde_json::Value>,
}

impl Export {
    pub(crate) fn parse(text: Arc<str>) -> Self {
        let mut this = Self { text: text.clone(), ..Self::default() };
        for (index, line) in lines(&text).enumerate() {
            let line = line.trimmed(&text);
            if !line.is_empty() && this.add(line, line.of(&text)).is_none() {
                this.broken_lines.push(index + 1);
            }
        }
        let prefix = |id: &SmolStr| Some(SmolStr::from(&id[..=id.rfind('-')?]));
        this.prefixes = this.places.keys().filter_map(prefix).collect();
        this.prefixes.extend(shared_start(&this.prefixes));
        this
    }

    fn add(&mut self, line: Span, json: &str) -> Option<()> {
        let heading: Heading = serde_json::from_str(json).ok().filter(|_| json.starts_with('{'))?;
        if heading.kind.is_some_and(|kind| kind != "issue") {
            return Some(());
        }
        let quoted = heading.id?.get();
        let id: SmolStr =
            serde_json::from_str::<String>(quoted).ok().filter(|id| !id.is_empty())?.into();
        if heading.status.is_some_and(|status| status == "tombstone") {
            self.places.remove(&id);
            return Some(());
        }
        let start = line.start() + (quoted.as_ptr() as usize - json.as_ptr() as usize);
        let may_coordinate =
            heading.metadata.is_some_and(|data| data.get().contains("coordinator"));
        self.places
            .insert(id, Place { line, id: Span::at(start + 1, quoted.len() - 2), may_coordinate });
        Some(())
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.places.contains_key(id)
    }

    pub(crate) fn ids(&self) -> impl ExactSizeIterator<Item = &SmolStr> {
        self.places.keys()
    }

    pub(crate) fn bead(&self, id: &str) -> Option<Bead> {
        Bead::from_json(&serde_json::from_str(self.places.get(id)?.line.of(&self.text)).ok()?)
    }

    /// Where a bead's `id` value stands.
    pub(crate) fn definition(&self, id: &str) -> Option<Span> {
        self.places.get(id).map(|place| place.id)
    }

    /// Where each coordinator is defined, in the order of the file.
    pub(crate) fn coordinators(&self) -> Vec<Span> {
        let likely = self.places.iter().filter(|(_, place)| place.may_coordinate);
        let sure = likely.filter(|(id, _)| self.bead(id).is_some_and(|bead| bead.is_coordinator));
        let mut found: Vec<_> = sure.map(|(_, place)| place.id).collect();
        found.sort();
        found
    }

    /// The ids that a full id, or one without its prefix, may mean. Sorted.
    pub(crate) fn matching(&self, asked: &str) -> Vec<&SmolStr> {
        if let Some((id, _)) = self.places.get_key_value(asked) {
            return vec![id];
        }
        let mut found: Vec<_> = self.ids().filter(|id| is_shortened_to(id, asked)).collect();
        found.sort();
        found
    }

    /// Whether a word starts as the ids of this export do.
    pub(super) fn looks_like_id(&self, word: &str) -> bool {
        word.match_indices('-')
            .any(|(at, _)| at + 1 < word.len() && self.prefixes.contains(&word[..=at]))
    }

    pub(crate) fn is_unreadable(&self) -> bool {
        self.places.is_empty() && !self.broken_lines.is_empty()
    }

    /// What was skipped, if anything was. `source` names where the text came from.
    pub(crate) fn warning(&self, source: &str) -> Option<String> {
        let first = self.broken_lines.first()?;
        let others = match self.broken_lines.len() - 1 {
            0 => String::new(),
            more => format!(", like {}", counted(more, "later line")),
        };
        Some(format!("line {first} of {source} is not a valid bead and was skipped{others}"))
    }
}

pub(super) fn is_shortened_to(id: &str, asked: &str) -> bool {
    id.strip_suffix(asked).is_some_and(|prefix| prefix.ends_with('-'))
}

/// Ids such as `shop-add-tax` and `shop-fix-total` show their prefix only by sharing it.
fn shared_start(prefixes: &BTreeSet<SmolStr>) -> Option<SmolStr> {
    let (first, last) = (prefixes.first()?, prefixes.last()?);
    let mut starts = first.rmatch_indices('-').map(|(at, _)| &first[..=at]);
    starts.find(|start| last.starts_with(start)).map(SmolStr::from)
}

/// "3 days", in the largest unit that fits.
pub(crate) fn age(age: Duration) -> String {
    let seconds = usize::try_from(age.as_secs()).unwrap_or(usize::MAX);
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1, "second"));
    counted(seconds / size, unit)
}
