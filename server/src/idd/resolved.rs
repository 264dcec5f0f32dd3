//! A composition together with the files of its agents. Rules, merging and planning all read this.

use std::path::Path;
use std::sync::Arc;

use super::composition::{Agent, Composition, IdSource};
use super::names::{SpannedText, outputs_in};
use super::profile::AgentProfile;
use super::resolve::Resolver;
use super::roster::{AgentIndex, Roster};
use super::stack::{BehaviorLists, EffectiveBehavior, winners};
use crate::model::Finding;

#[derive(Debug)]
pub(crate) struct ResolvedComposition {
    pub(crate) composition: Composition,
    pub(crate) roster: Roster,
    /// For each agent of the roster, its file if that was found.
    pub(crate) profiles: Vec<Option<Arc<AgentProfile>>>,
}

impl ResolvedComposition {
    /// Looks up each agent, and adds a finding for each that is missing or unsuitable.
    pub(super) fn new(
        path: &Path,
        composition: Composition,
        resolver: &mut Resolver,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let roster = Roster::of(&composition);
        let shared = winners(&composition.behaviors);
        let mut profiles = Vec::new();
        for (index, &entry) in roster.entries.iter().enumerate() {
            let resolution = resolver.resolve(path, &composition.agents[entry], &shared);
            findings.extend(resolution.finding.map(|finding| finding.about(roster.id(index))));
            profiles.push(resolution.profile);
        }
        Self { composition, roster, profiles }
    }

    pub(crate) fn agent(&self, index: AgentIndex) -> &Agent {
        &self.composition.agents[self.roster.entries[index]]
    }

    /// The distinct agents, in the order of the roster.
    pub(crate) fn agents(&self) -> impl Iterator<Item = &Agent> {
        (0..self.roster.len()).map(|index| self.agent(index))
    }

    /// The behaviours that are in effect for an agent.
    pub(crate) fn effective_behaviors(&self, index: AgentIndex) -> Vec<EffectiveBehavior<'_>> {
        BehaviorLists::of(&self.composition).effective_behaviors(self.agent(index))
    }

    /// Each use of a listed agent's name, apart from the one in its first entry.
    pub(crate) fn name_uses(&self) -> impl Iterator<Item = (SpannedText, AgentIndex)> {
        let (composition, roster) = (&self.composition, &self.roster);
        let entries = composition.agents.iter().map(|agent| &agent.id);
        let is_also_an_id = |role: &&SpannedText| {
            roster.find(role).is_some_and(|index| self.agent(index).id_source == IdSource::Role)
        };
        let roles = composition.role_behaviors.iter().map(|(role, _)| role).filter(is_also_an_id);
        let instructions = composition.agents.iter().filter_map(|agent| agent.instruction.as_ref());
        let in_prose = instructions.flat_map(|prose| {
            let ids = outputs_in(&prose.text).map(|output| prose.part(output.agent));
            // An instruction with escapes has no exact span for its parts.
            ids.filter(|id| id.span != prose.span)
        });
        let names = entries.chain(composition.mentions()).chain(roles).cloned().chain(in_prose);
        names.filter_map(|name| {
            let index = roster.find(&name)?;
            let is_first_entry = self.agent(index).id.span == name.span;
            (!is_first_entry).then_some((name, index))
        })
    }
}
