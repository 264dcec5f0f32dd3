//! Checks the list of agents, the names that refer to them, and that no other part depends on one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::idd::codes;
use crate::idd::composition::{Form, IdSource, Part, Primitive};
use crate::idd::names::{
    Reference, SpannedText, name_key, needs_no_quotes, once_per_subject, words,
};
use crate::idd::profile::AgentProfile;
use crate::idd::roster::AgentIndex;
use crate::model::{Finding, Fix};
use crate::text::did_you_mean;

impl Checker<'_> {
    pub(super) fn check_agents(&mut self) {
        let composition = self.composition;
        if composition.agents.is_empty() && !composition.is_unreadable(Part::Agents) {
            let span = composition.agents_label.unwrap_or(composition.head);
            self.report(codes::MISSING_AGENTS, span, "this composition lists no agents");
        }
        self.check_entries();
        self.check_references_in_other_primitives();
        if self.knows_every_agent() {
            let mut unknown: Vec<_> =
                composition.mentions().filter_map(|name| self.unknown_agent(name)).collect();
            unknown.sort_by_key(|finding| finding.span);
            self.findings.extend(once_per_subject(self.path, unknown));
            self.check_roles();
        }
    }

    fn check_entries(&mut self) {
        for (entry, agent) in self.composition.agents.iter().enumerate() {
            let Some(index) = self.roster.find(&agent.id) else { continue };
            let is_first_entry = self.roster.entries[index] == entry;
            if is_first_entry {
                self.check_manner_words(index, &agent.id);
            } else if self.composition.form == Form::Yaml {
                let id = &agent.id;
                let message = format!("`{id}` is listed already; give one of the two an `as`");
                let finding = Finding::new(codes::DUPLICATE_AGENT, agent.span(), message)
                    .about(self.roster.id(index));
                self.report_with_earlier(finding, self.agent(index).span());
                continue;
            }
            if let Some(role) = &agent.role
                && agent.id_source != IdSource::Role
            {
                self.check_manner_words(index, role);
            }
        }
    }

    fn check_manner_words(&mut self, agent: AgentIndex, name: &SpannedText) {
        let manners = &self.resolver.config.manner_words;
        for word in words(&name.text).filter(|word| manners.contains(&name_key(word))) {
            let word = name.part(word);
            let message = format!("`{word}` says how the agent works; make that a behaviour");
            self.report_agent(codes::AGENT_NAME_HAS_BEHAVIOR, agent, word.span, message);
        }
    }

    /// Reports a goal or a shared behaviour that refers to one of the listed agents.
    fn check_references_in_other_primitives(&mut self) {
        let composition = self.composition;
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (agent, profile) in self.resolved.agents().zip(&self.resolved.profiles) {
            let Some(written) = &agent.reference else { continue };
            let reference = Reference::parse(&written.text);
            by_name
                .entry(name_key(reference.name))
                .or_default()
                .push((reference, profile.as_deref()));
        }
        let goal = composition.intent.iter().flat_map(|intent| &intent.goal);
        let behaviors = composition.behaviors.iter().map(|b| (&b.written, "a shared behaviour"));
        for (text, what) in goal.map(|goal| (goal, "the goal")).chain(behaviors) {
            for found in references_in(&text.text) {
                let reference = Reference::parse(found);
                let mut namesakes = by_name.get(&name_key(reference.name)).into_iter().flatten();
                if namesakes.any(|&(listed, file)| self.is_same_agent(reference, listed, file)) {
                    let found = text.part(found);
                    let message = format!(
                        "{what} names `{found}`, so it would have to change with the agent"
                    );
                    self.report_text(codes::PRIMITIVE_NAMES_AGENT, &found, message);
                }
            }
        }
    }

    /// Whether a reference in prose means the agent that is listed as `listed`, and defined in `file`.
    fn is_same_agent(
        &self,
        found: Reference,
        listed: Reference,
        file: Option<&AgentProfile>,
    ) -> bool {
        let namespace_fits = found.namespace.is_none()
            || found.namespace.map(name_key) == listed.namespace.map(name_key);
        let path_key = |reference: Reference| name_key(reference.inner_path(Primitive::Agent));
        if namespace_fits && path_key(found) == path_key(listed) {
            return true;
        }
        file.is_some_and(|file| {
            self.resolver.file(Primitive::Agent, found).as_ref() == Some(&file.path)
        })
    }

    fn unknown_agent(&self, name: &SpannedText) -> Option<Finding> {
        if self.roster.find(name).is_some() {
            return None;
        }
        if self.roster.is_ambiguous(name) {
            let message = format!("several agents' names end in `{name}`; write it in full");
            return Some(name.finding(codes::UNKNOWN_AGENT, message));
        }
        let meant = self.roster.nearest(name);
        if meant.is_some_and(|index| self.resolved.may_be_misspelt(index)) {
            return None;
        }
        let meant = meant.map(|index| self.agent(index).id.text.as_str());
        let message = format!("this composition lists no agent `{name}`{}", did_you_mean(meant));
        let mut finding = name.finding(codes::UNKNOWN_AGENT, message);
        if let Some(id) = meant
            && needs_no_quotes(id)
            && name.is_verbatim(self.text)
        {
            // An agent's own reference plainly means its id. Any other name may be right, and its
            // agent missing from the list.
            let is_own_reference = self.roster.find_as_reference(name).is_some_and(|index| {
                self.agent(index).reference.as_ref().is_some_and(|own| own.text == name.text)
            });
            finding.fixes.push(Fix::change_to(self.path, name.span, id).safe_if(is_own_reference));
        }
        Some(finding)
    }

    /// Reports each key of `role_specific` that is no agent's role.
    fn check_roles(&mut self) {
        let (resolved, composition) = (self.resolved, self.composition);
        let roles = || resolved.agents().filter_map(|agent| agent.role.as_ref());
        let keys: FxHashSet<_> = roles().map(SpannedText::key).collect();
        let written = || composition.role_behaviors.iter().map(|(role, _)| role);
        for role in written().filter(|role| !keys.contains(&role.key())) {
            let message = format!("no agent has the role `{role}`");
            let finding = role.finding(codes::UNKNOWN_ROLE, message);
            let known = roles().map(|role| &role.text);
            let siblings = written().map(|role| role.text.as_str());
            self.findings.push(self.with_suggestion(finding, role, known, siblings));
        }
    }
}

/// The words of a text that are written as references, with `@`, `/` or `:`.
fn references_in(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text.split(|c: char| !(c.is_alphanumeric() || "@/:._-".contains(c)));
    let tokens = tokens.map(|token| token.trim_end_matches(|c: char| !c.is_alphanumeric()));
    tokens.filter(|token| token.contains(['@', '/', ':']))
}
