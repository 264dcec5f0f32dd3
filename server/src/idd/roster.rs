//! The distinct agents of a composition, and which of them a name means.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::composition::{Composition, Form};
use super::names::{Reference, SpannedText, name_key};
use crate::text::nearest;

/// Past this many agents, searching them all for each unknown name would take too long.
const MAX_AGENTS_SEARCHED: usize = 500;
/// How many trailing words of an id may stand for it.
const MAX_ENDING_WORDS: usize = 8;

/// An agent's number in its roster.
pub(crate) type AgentIndex = usize;

/// The agents are numbered from zero, in the order of their first entries.
#[derive(Debug, Default)]
pub(crate) struct Roster {
    /// For each agent, the index of its first entry among the composition's agents.
    pub(super) entries: Vec<usize>,
    ids: Vec<SmolStr>,
    by_key: FxHashMap<SmolStr, AgentIndex>,
    /// Markdown may shorten an id to its last words. `None` means that several ids end that way.
    endings: FxHashMap<SmolStr, Option<AgentIndex>>,
}

impl Roster {
    pub(super) fn of(composition: &Composition) -> Self {
        let mut this = Self::default();
        for (entry, agent) in composition.agents.iter().enumerate() {
            let (key, index) = (agent.id.key(), this.len());
            if this.has_key(&key) {
                continue;
            }
            this.by_key.insert(key.clone(), index);
            this.entries.push(entry);
            this.ids.push(agent.shown_id(composition.form).into());
            if composition.form == Form::Markdown {
                for (at, _) in key.rmatch_indices('-').take(MAX_ENDING_WORDS) {
                    let ending = this.endings.entry(key[at + 1..].into());
                    ending.and_modify(|index| *index = None).or_insert(Some(index));
                }
            }
        }
        this
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn id(&self, index: AgentIndex) -> &str {
        &self.ids[index]
    }

    pub(crate) fn find(&self, name: &SpannedText) -> Option<AgentIndex> {
        self.find_key(&name.key())
    }

    pub(crate) fn find_key(&self, key: &str) -> Option<AgentIndex> {
        let by_ending = || self.endings.get(key).copied().flatten();
        self.by_key.get(key).copied().or_else(by_ending)
    }

    pub(super) fn has_key(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    /// Whether several ids end in the name.
    pub(super) fn is_ambiguous(&self, name: &SpannedText) -> bool {
        self.endings.get(&name.key()) == Some(&None)
    }

    /// The agent that an unknown name was probably meant for.
    pub(super) fn nearest(&self, name: &SpannedText) -> Option<AgentIndex> {
        if let Some(index) = self.find_as_reference(name) {
            return Some(index);
        }
        if self.len() > MAX_AGENTS_SEARCHED {
            return None;
        }
        let key = name_key(Reference::parse(&name.text).name);
        self.find_key(nearest(&key, self.by_key.keys().chain(self.endings.keys()))?)
    }

    /// The agent whose id is the last segment of a reference, such as `@agents/writer`.
    pub(super) fn find_as_reference(&self, name: &SpannedText) -> Option<AgentIndex> {
        self.find_key(&name_key(Reference::parse(&name.text).name))
    }
}
