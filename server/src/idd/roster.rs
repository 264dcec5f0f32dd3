//! The distinct agents of a composition, and which of them a name means.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::composition::{Composition, Form};
use super::word::{Reference, Word, norm};
use crate::text::nearest;

/// Past this many agents, searching them all for each unknown name would take too long.
const MOST_SEARCHED: usize = 500;

/// Agents are numbered in the order of their first entries. That number is their seat.
#[derive(Debug, Default)]
pub(crate) struct Roster {
    /// For each seat, its entry among the composition's agents.
    pub(super) entries: Vec<usize>,
    ids: Vec<SmolStr>,
    seats: FxHashMap<SmolStr, usize>,
    /// Markdown may shorten an id to its last words. No seat means that several ids end so.
    endings: FxHashMap<SmolStr, Option<usize>>,
}

impl Roster {
    pub(super) fn of(composition: &Composition) -> Self {
        let mut this = Self::default();
        for (entry, agent) in composition.agents.iter().enumerate() {
            let (key, seat) = (agent.id.key(), this.len());
            if *this.seats.entry(key.clone()).or_insert(seat) != seat {
                continue;
            }
            this.entries.push(entry);
            this.ids.push(agent.shown_id(composition.form).into());
            if composition.form == Form::Markdown {
                for (at, _) in key.rmatch_indices('-').take(8) {
                    let ending = this.endings.entry(key[at + 1..].into());
                    ending.and_modify(|seat| *seat = None).or_insert(Some(seat));
                }
            }
        }
        this
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn id(&self, seat: usize) -> &str {
        &self.ids[seat]
    }

    pub(crate) fn find(&self, name: &Word) -> Option<usize> {
        self.find_key(&name.key())
    }

    pub(crate) fn find_key(&self, key: &str) -> Option<usize> {
        self.seats.get(key).copied().or_else(|| *self.endings.get(key)?)
    }

    pub(super) fn has_key(&self, key: &str) -> bool {
        self.seats.contains_key(key)
    }

    /// Whether several ids end in the name.
    pub(super) fn is_ambiguous(&self, name: &Word) -> bool {
        self.endings.get(&name.key()) == Some(&None)
    }

    /// The seat that an unknown name was probably meant for.
    pub(super) fn nearest(&self, name: &Word) -> Option<usize> {
        let key = norm(Reference::parse(&name.text).name);
        let known = self.seats.keys().chain(self.endings.keys());
        let searched = known.take(if self.len() > MOST_SEARCHED { 0 } else { usize::MAX });
        self.find_key(&key).or_else(|| self.find_key(nearest(&key, searched)?))
    }
}
