//! Who: the list of agents, the names that refer to it, and orthogonality.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Judge;
use crate::idd::codes;
use crate::idd::composition::{Form, Part};
use crate::idd::word::{Reference, Word, is_plain, norm, words};
use crate::model::{Finding, Fix};
use crate::text::did_you_mean;

impl Judge<'_> {
    pub(super) fn agents(&mut self) {
        let composition = self.composition;
        if composition.agents.is_empty() && !composition.is_unread(Part::Agents) {
            let span = composition.agents_label.unwrap_or(composition.head);
            self.report(codes::MISSING_AGENTS, span, "this composition lists no agents");
        }
        self.entries();
        self.references_in_other_primitives();
        if self.knows_every_agent() {
            composition.mentions().for_each(|name| self.mention(name));
            self.roles();
        }
    }

    fn entries(&mut self) {
        for (entry, agent) in self.composition.agents.iter().enumerate() {
            let seat =
                self.roster.find(&agent.id).filter(|&seat| self.roster.entries[seat] != entry);
            match seat.map(|seat| self.agent(seat)) {
                Some(first) if self.composition.form == Form::Yaml => {
                    let id = &agent.id;
                    let message = format!("`{id}` is listed already; give one of the two an `as`");
                    self.report_against(
                        codes::DUPLICATE_AGENT,
                        (agent.span(), first.span()),
                        message,
                    );
                    continue;
                }
                Some(_) => {}
                None => self.manner_words(&agent.id),
            }
            if let Some(role) = agent.role.as_ref().filter(|role| role.span != agent.id.span) {
                self.manner_words(role);
            }
        }
    }

    fn manner_words(&mut self, name: &Word) {
        let manners = &self.resolver.config.manner_words;
        for word in words(&name.text).filter(|word| manners.contains(&norm(word))) {
            let word = name.part(word);
            let message = format!("`{word}` says how the agent works; make that a behaviour");
            self.report(codes::AGENT_NAME_HAS_BEHAVIOR, word.span, message);
        }
    }

    fn references_in_other_primitives(&mut self) {
        let composition = self.composition;
        let mut listed: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (agent, profile) in self.checked.agents().zip(&self.checked.profiles) {
            if let Some(reference) =
                agent.reference.as_ref().map(|word| Reference::parse(&word.text))
            {
                listed.entry(norm(reference.name)).or_default().push((reference, profile));
            }
        }
        let resolver = self.resolver;
        let is_listed = |named: Reference| {
            listed.get(&norm(named.name)).into_iter().flatten().any(|(reference, profile)| {
                let is_same_file = || {
                    profile
                        .as_ref()
                        .is_some_and(|p| resolver.agent_file(named).as_ref() == Some(&p.path))
                };
                let is_alike = norm(named.inner_path()) == norm(reference.inner_path())
                    && named
                        .namespace
                        .is_none_or(|ns| Some(norm(ns)) == reference.namespace.map(norm));
                is_alike || is_same_file()
            })
        };
        let goal = composition.intent.iter().flat_map(|intent| &intent.goal);
        let behaviors = composition.behaviors.iter().map(|b| (&b.written, "a shared behaviour"));
        for (text, what) in goal.map(|goal| (goal, "the goal")).chain(behaviors) {
            for found in
                references_in(&text.text).filter(|found| is_listed(Reference::parse(found)))
            {
                let found = text.part(found);
                let message =
                    format!("{what} names `{found}`, so it would have to change with the agent");
                self.report(codes::PRIMITIVE_NAMES_AGENT, found.span, message);
            }
        }
    }

    fn mention(&mut self, name: &Word) {
        if self.roster.find(name).is_some() {
            return;
        }
        if self.roster.is_ambiguous(name) {
            let message = format!("several agents' names end in `{name}`; write it in full");
            self.report(codes::UNKNOWN_AGENT, name.span, message);
            return;
        }
        let meant = self.roster.nearest(name).map(|seat| self.agent(seat).id.text.as_str());
        let message = format!("this composition lists no agent `{name}`{}", did_you_mean(meant));
        let meant = meant.filter(|id| is_plain(id) && name.span.of(self.text) == name.text);
        let fix = meant.map(|id| Fix::change_to(self.path, name.span, id));
        self.report(codes::UNKNOWN_AGENT, name.span, message).fixes.extend(fix);
    }

    fn roles(&mut self) {
        let roles = || self.checked.agents().filter_map(|agent| agent.role.as_ref());
        let keys: FxHashSet<_> = roles().map(Word::key).collect();
        let unknown =
            self.composition.role_behaviors.iter().filter(|(r, _)| !keys.contains(&r.key()));
        let findings: Vec<_> = unknown
            .map(|(role, _)| {
                let names = roles()
                    .map(|role| &role.text)
                    .filter(|role| is_plain(role))
                    .take(super::MOST_SUGGESTED);
                Finding::new(
                    codes::UNKNOWN_ROLE,
                    role.span,
                    format!("no agent has the role `{role}`"),
                )
                .suggesting(self.path, &role.text, names)
            })
            .collect();
        self.findings.extend(findings);
    }
}

/// The words of a text that are written as references, with `@`, `/` or `:`.
fn references_in(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text.split(|c: char| !(c.is_alphanumeric() || "@/:._-".contains(c)));
    let tokens = tokens.map(|token| token.trim_end_matches(|c: char| !c.is_alphanumeric()));
    tokens.filter(|token| token.contains(['@', '/', ':']))
}
