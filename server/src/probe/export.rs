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

/// The export's path from the project's root.
pub(crate) const EXPORT_FILE: &str = ".beads/issues.jsonl";

pub(crate) const MAX_EXPORT_BYTES: u64 = 512 << 20;

#[derive(Debug, Default)]
pub(crate) struct Export {
    pub(crate) text: Arc<str>,
    index: FxHashMap<SmolStr, IndexEntry>,
    /// The prefixes of the ids, such as `shop-`.
    prefixes: BTreeSet<SmolStr>,
    /// The one-based numbers of the lines that could not be read.
    broken_lines: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct IndexEntry {
    line: Span,
    id: Span,
    /// Its metadata has the word "coordinator", so it is worth parsing to find out.
    may_be_coordinator: bool,
}

/// The fields of a line that the index needs.
#[derive(Deserialize)]
struct IndexFields<'a> {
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
        for (number, line) in lines(&text).enumerate() {
            let line = line.trimmed(&text);
            if !line.is_empty() && this.add(line, line.of(&text)).is_none() {
                this.broken_lines.push(number + 1);
            }
        }
        let prefix = |id: &SmolStr| Some(SmolStr::from(&id[..=id.rfind('-')?]));
        this.prefixes = this.index.keys().filter_map(prefix).collect();
        this.prefixes.extend(common_prefix(&this.prefixes));
        this
    }

    /// Indexes one line. Returns `None` if it is broken.
    fn add(&mut self, line: Span, json: &str) -> Option<()> {
        // serde would also read the fields from an array.
        if !json.starts_with('{') {
            return None;
        }
        let fields: IndexFields = serde_json::from_str(json).ok()?;
        if fields.kind.is_some_and(|kind| kind != "issue") {
            return Some(());
        }
        let quoted = fields.id?.get();
        let id = SmolStr::from(serde_json::from_str::<String>(quoted).ok()?);
        if id.is_empty() {
            return None;
        }
        if fields.status.is_some_and(|status| status == "tombstone") {
            self.index.remove(&id);
            return Some(());
        }
        let start = line.start() + (quoted.as_ptr() as usize - json.as_ptr() as usize);
        let may_be_coordinator =
            fields.metadata.is_some_and(|data| data.get().contains("coordinator"));
        let inside_quotes = Span::at(start + 1, quoted.len() - 2);
        self.index.insert(id, IndexEntry { line, id: inside_quotes, may_be_coordinator });
        Some(())
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.index.contains_key(id)
    }

    pub(crate) fn ids(&self) -> impl ExactSizeIterator<Item = &SmolStr> {
        self.index.keys()
    }

    pub(crate) fn bead(&self, id: &str) -> Option<Bead> {
        let line = self.index.get(id)?.line.of(&self.text);
        let json = serde_json::from_str(line).ok()?;
        Bead::from_json(&json)
    }

    /// The span of a bead's `id` value.
    pub(crate) fn definition(&self, id: &str) -> Option<Span> {
        self.index.get(id).map(|entry| entry.id)
    }

    /// Where each coordinator is defined, in the order of the file.
    pub(crate) fn coordinators(&self) -> Vec<Span> {
        let candidates = self.index.iter().filter(|(_, entry)| entry.may_be_coordinator);
        let coordinators =
            candidates.filter(|(id, _)| self.bead(id).is_some_and(|bead| bead.is_coordinator));
        let mut found: Vec<_> = coordinators.map(|(_, entry)| entry.id).collect();
        found.sort();
        found
    }

    /// The ids that `asked` may mean, sorted. It is a full id, or one without its prefix.
    pub(crate) fn matching(&self, asked: &str) -> Vec<&SmolStr> {
        if let Some((id, _)) = self.index.get_key_value(asked) {
            return vec![id];
        }
        let mut found: Vec<_> = self.ids().filter(|id| is_shortened_to(id, asked)).collect();
        found.sort();
        found
    }

    /// Whether a word starts with one of the export's id prefixes.
    pub(crate) fn looks_like_id(&self, word: &str) -> bool {
        word.match_indices('-')
            .any(|(at, _)| at + 1 < word.len() && self.prefixes.contains(&word[..=at]))
    }

    pub(crate) fn is_unreadable(&self) -> bool {
        self.index.is_empty() && !self.broken_lines.is_empty()
    }

    /// A warning about the broken lines, if there are any. `source` names where the text came from.
    pub(crate) fn warning(&self, source: &str) -> Option<String> {
        let first = self.broken_lines.first()?;
        let others = match self.broken_lines.len() - 1 {
            0 => String::new(),
            more => format!(", along with {}", counted(more, "later line")),
        };
        Some(format!("line {first} of {source} is not a valid bead and was skipped{others}"))
    }
}

/// Whether `asked` is `id` without its prefix.
pub(super) fn is_shortened_to(id: &str, asked: &str) -> bool {
    id.strip_suffix(asked).is_some_and(|prefix| prefix.ends_with('-'))
}

/// The prefix that all ids share. This finds `shop-` for `shop-add-tax` and `shop-fix-total`.
fn common_prefix(prefixes: &BTreeSet<SmolStr>) -> Option<SmolStr> {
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
