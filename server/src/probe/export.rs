//! A JSONL export of beads. It may be huge, so only an index is built, and a bead is read from its
//! line when it is asked for.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use indexmap::IndexSet;
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use smol_str::SmolStr;

use super::bead::{Bead, Edge, EdgeKind};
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
    /// The latest time at which a bead was made or changed.
    newest: Option<Timestamp>,
    /// The children of each parent, sorted. Few beads need these, so they are found on demand.
    children: OnceLock<FxHashMap<SmolStr, Vec<SmolStr>>>,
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
    created_at: Option<serde_json::Value>,
    updated_at: Option<serde_json::Value>,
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
        let changed = fields.updated_at.or(fields.created_at);
        self.newest = self.newest.max(changed.and_then(|time| time.as_str()?.parse().ok()));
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

    /// What a bead waits for: the targets of its `blocks` edges, and the children of those of its
    /// `waits-for` edges. A target with no other child stands for itself.
    pub(super) fn dependencies(&self, bead: &Bead) -> IndexSet<SmolStr> {
        let mut found = IndexSet::new();
        for Edge { kind, target } in &bead.edges {
            let children = match kind {
                EdgeKind::ParentChild => continue,
                EdgeKind::Blocks => &[][..],
                EdgeKind::WaitsFor => self.children(target),
            };
            let mut others = children.iter().filter(|child| **child != bead.id).peekable();
            if others.peek().is_none() {
                found.insert(target.clone());
            }
            found.extend(others.cloned());
        }
        found
    }

    fn children(&self, parent: &str) -> &[SmolStr] {
        let by_parent = self.children.get_or_init(|| {
            let mut by_parent = FxHashMap::<_, Vec<_>>::default();
            let likely = self
                .index
                .iter()
                .filter(|(_, entry)| entry.line.of(&self.text).contains("parent-child"));
            for child in likely.filter_map(|(id, _)| self.bead(id)) {
                for edge in
                    child.edges.into_iter().filter(|edge| edge.kind == EdgeKind::ParentChild)
                {
                    by_parent.entry(edge.target).or_default().push(child.id.clone());
                }
            }
            by_parent.values_mut().for_each(|children| children.sort());
            by_parent
        });
        by_parent.get(parent).map_or(&[], Vec::as_slice)
    }

    /// How old the newest record is, as in "3 days". A clone resets the time at which the file was
    /// `written`, so that counts only if no record has a date.
    pub(crate) fn age(&self, written: Option<SystemTime>) -> Option<String> {
        let seconds = match self.newest {
            Some(newest) => {
                u64::try_from(Timestamp::now().as_second() - newest.as_second()).unwrap_or(0)
            }
            None => written?.elapsed().unwrap_or_default().as_secs(),
        };
        let seconds = usize::try_from(seconds).unwrap_or(usize::MAX);
        let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
        let (size, unit) =
            units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1, "second"));
        Some(counted(seconds / size, unit))
    }

    /// The span of a bead's `id` value.
    pub(crate) fn definition(&self, id: &str) -> Option<Span> {
        self.index.get(id).map(|entry| entry.id)
    }

    /// In no order.
    pub(crate) fn coordinator_beads(&self) -> impl Iterator<Item = Bead> {
        let candidates = self.index.iter().filter(|(_, entry)| entry.may_be_coordinator);
        candidates.filter_map(|(id, _)| self.bead(id)).filter(|bead| bead.is_coordinator)
    }

    /// Where each coordinator is defined, in the order of the file.
    pub(crate) fn coordinators(&self) -> Vec<Span> {
        let mut found: Vec<_> =
            self.coordinator_beads().filter_map(|bead| self.definition(&bead.id)).collect();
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
