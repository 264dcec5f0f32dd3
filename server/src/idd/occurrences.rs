//! Where agents are named, for definition, references, highlights and rename.
//!
//! An agent whose id comes from its file's name is one symbol in the whole workspace, defined in
//! that file. An id that comes from `as`, or that no file backs, is a symbol of its composition.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Checked;
use super::profile::Profile;
use super::resolve::Resolver;
use super::word::{Reference, Word, norm, outputs_in};
use crate::model::{Occurrence, Symbol, SymbolKind};
use crate::text::Span;

#[derive(Debug, Default)]
pub(super) struct Occurrences {
    pub(super) by_file: BTreeMap<PathBuf, Vec<Occurrence>>,
}

impl Occurrences {
    /// `index` tells the compositions of one file apart.
    pub(super) fn add(
        &mut self,
        path: &Path,
        index: usize,
        checked: &Checked,
        resolver: &Resolver,
    ) {
        let scope: Arc<Path> = path.join(index.to_string()).into();
        let mut own = Vec::new();
        let symbols: Vec<_> = (0..checked.roster.len())
            .map(|seat| self.entry(checked, seat, &scope, &mut own))
            .collect();
        for (name, seat) in checked.names() {
            own.push(symbols[seat].clone().used_at(name.span));
        }
        let composition = &checked.composition;
        let targeted = composition.role_behaviors.iter().chain(&composition.agent_behaviors);
        for behavior in composition.behaviors.iter().chain(targeted.flat_map(|(_, list)| list)) {
            if let Some(file) = resolver.behavior_file(&behavior.written.text) {
                own.push(self.whole_file(&file).used_at(behavior.written.span));
            }
        }
        self.by_file.entry(path.to_owned()).or_default().extend(own);
    }

    /// Adds the agents that bundles list, so that renaming an agent's file does not break them.
    pub(super) fn add_bundles(&mut self, resolver: &mut Resolver) {
        let reach = &resolver.reach;
        let bundles: Vec<_> = reach.own.iter().chain(&reach.included).cloned().collect();
        for bundle in bundles {
            for word in &bundle.agents {
                let reference = Reference::parse(&word.text);
                let Some(file) = resolver.agent_file(reference) else { continue };
                let symbol = self.agent_file(&resolver.profile(&file));
                let found = self.by_file.entry(bundle.file.clone()).or_default();
                found.push(symbol.used_at(word.last_segment().span));
            }
        }
    }

    /// Adds what an agent's entry declares and refers to, and gives the symbol of its id.
    fn entry(
        &mut self,
        checked: &Checked,
        seat: usize,
        scope: &Arc<Path>,
        own: &mut Vec<Occurrence>,
    ) -> Symbol {
        let (agent, profile) = (checked.agent(seat), &checked.profiles[seat]);
        let local = Symbol::new(SymbolKind::Agent, scope, checked.roster.id(seat));
        match (&agent.reference, profile) {
            (Some(reference), Some(profile)) => {
                let symbol = self.agent_file(profile);
                own.push(symbol.clone().used_at(reference.last_segment().span));
                if agent.is_named_by_reference() {
                    return symbol;
                }
            }
            (None, Some(profile)) => {
                let role = agent.role.as_ref().map_or(agent.id.span, |role| role.span);
                if role == agent.id.span {
                    self.define(&profile.path, local.clone(), Span::default());
                    own.push(local.clone().used_at(role));
                    return local;
                }
                own.push(self.whole_file(&profile.path).used_at(role));
            }
            (_, None) => {}
        }
        own.push(local.clone().defined_at(agent.id.span));
        local
    }

    fn agent_file(&mut self, profile: &Profile) -> Symbol {
        let path = &profile.path;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = profile.name.as_ref().filter(|name| name.key() == norm(&stem));
        let symbol = Symbol::new(SymbolKind::Agent, &path.as_path().into(), stem);
        self.define(path, symbol, name.map(|name| name.span).unwrap_or_default())
    }

    fn whole_file(&mut self, path: &Path) -> Symbol {
        self.define(path, Symbol::new(SymbolKind::File, &path.into(), ""), Span::default())
    }

    fn define(&mut self, path: &Path, symbol: Symbol, span: Span) -> Symbol {
        self.by_file.entry(path.to_owned()).or_default().push(symbol.clone().defined_at(span));
        symbol
    }

    /// Orders each file's occurrences and drops those that were added more than once.
    pub(super) fn tidy(&mut self) {
        for found in self.by_file.values_mut() {
            found.sort_by(|a, b| (a.span, &a.symbol).cmp(&(b.span, &b.symbol)));
            found.dedup();
        }
    }
}

impl Checked {
    /// Each place outside its first entry where a listed agent is named, with its seat.
    pub(crate) fn names(&self) -> impl Iterator<Item = (Word, usize)> {
        let (composition, roster) = (&self.composition, &self.roster);
        let entries = composition.agents.iter().map(|agent| &agent.id);
        let is_id = |role: &&Word| {
            let agent = roster.find(role).map(|seat| self.agent(seat));
            agent.is_some_and(|agent| agent.role.as_ref() == Some(&agent.id))
        };
        let roles = composition.role_behaviors.iter().map(|(role, _)| role).filter(is_id);
        let instructions = composition.agents.iter().filter_map(|agent| agent.instruction.as_ref());
        let in_prose = instructions.flat_map(|prose| {
            let ids = outputs_in(&prose.text).map(|(_, [id, _])| prose.part(id));
            ids.filter(|id| id.span != prose.span)
        });
        let names = entries.chain(composition.mentions()).chain(roles).cloned().chain(in_prose);
        names.filter_map(|name| {
            let seat = roster.find(&name).filter(|&seat| self.agent(seat).id.span != name.span)?;
            Some((name, seat))
        })
    }
}
