//! A composition together with the files of its agents. Rules, merging and planning all read this.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::codes;
use super::composition::{Agent, Composition, IdSource, Primitive};
use super::names::{Reference, SpannedText, outputs_in};
use super::profile::AgentProfile;
use super::resolve::{Resolution, Resolver};
use super::roster::{AgentIndex, Roster};
use super::stack::{BehaviorLists, EffectiveBehavior, winners};
use crate::model::Finding;

#[derive(Debug)]
pub(crate) struct ResolvedComposition {
    pub(crate) composition: Composition,
    pub(crate) roster: Roster,
    /// For each agent of the roster, its file if that was found.
    pub(crate) profiles: Vec<Option<Arc<AgentProfile>>>,
    /// The agents that are reported as missing.
    missing: FxHashSet<AgentIndex>,
    /// The intent and the triggers that have files of their own.
    pub(crate) referenced: Vec<ReferencedFile>,
}

/// The file of an intent or a trigger. IDD gives it no format, so it is read and not judged.
#[derive(Debug)]
pub(crate) struct ReferencedFile {
    pub(crate) primitive: Primitive,
    pub(crate) written: SpannedText,
    pub(crate) path: PathBuf,
    /// Its goal, activation or description.
    pub(crate) summary: Option<String>,
}

impl ReferencedFile {
    fn find(primitive: Primitive, written: &SpannedText, resolver: &Resolver) -> Option<Self> {
        let path = resolver.file(primitive, Reference::parse(&written.text))?;
        let header = resolver.header(&path);
        let value = |key| {
            ["intent", "trigger", "meta"].iter().find_map(|under| header.get(under, key)?.as_str())
        };
        let summary =
            ["goal", "objective", "activation", "description"].into_iter().find_map(value);
        Some(Self {
            primitive,
            written: written.clone(),
            path,
            summary: summary.map(|text| text.trim().to_owned()),
        })
    }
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
        let (mut profiles, mut missing) = (Vec::new(), FxHashSet::default());
        for (index, &entry) in roster.entries.iter().enumerate() {
            let Resolution { profile, finding } =
                resolver.resolve(path, &composition.agents[entry], &shared);
            if profile.is_none()
                && finding.as_ref().is_some_and(|it| it.rule == codes::UNRESOLVABLE_AGENT)
            {
                missing.insert(index);
            }
            findings.extend(finding.map(|finding| finding.about(roster.id(index))));
            profiles.push(profile);
        }
        let mut referenced = Vec::new();
        for (primitive, written) in &composition.references {
            match ReferencedFile::find(*primitive, written, resolver) {
                Some(file) => referenced.push(file),
                None => findings.push(resolver.not_found(*primitive, path, written)),
            }
        }
        Self { composition, roster, profiles, missing, referenced }
    }

    /// Whether an agent's id comes from a name that leads to no file, and so may be the mistake.
    pub(super) fn may_be_misspelt(&self, index: AgentIndex) -> bool {
        self.missing.contains(&index) && self.agent(index).id_source != IdSource::Alias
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
