//! Where agents, steps and variables are named, for definition, references, highlights and rename.
//!
//! An agent whose id comes from its file's name is one symbol in the whole workspace, defined in
//! that file. An id that comes from `as`, or that has no file, is local to its composition.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::catalogue::IddFile;
use super::composition::{IdSource, Primitive};
use super::names::{Reference, SpannedText, name_key};
use super::profile::AgentProfile;
use super::recipe::Recipe;
use super::resolve::Resolver;
use super::resolved::ResolvedComposition;
use super::roster::AgentIndex;
use crate::model::{Occurrence, Symbol, SymbolKind};
use crate::text::Span;

#[derive(Debug, Default)]
pub(super) struct Occurrences {
    pub(super) by_file: BTreeMap<PathBuf, Vec<Occurrence>>,
}

impl Occurrences {
    pub(super) fn add(&mut self, path: &Path, file: &IddFile, resolver: &Resolver) {
        for (number, resolved) in file.compositions.iter().enumerate() {
            self.add_composition(path, number, resolved, resolver);
        }
        let mut own = Vec::from_iter(file.recipe.iter().flat_map(|recipe| in_recipe(path, recipe)));
        for agent in &file.agents {
            if let Some(profile) = &agent.profile {
                own.push(self.agent_file(profile).used_at(agent.written.last_segment().span));
            }
        }
        self.by_file.entry(path.to_owned()).or_default().extend(own);
    }

    /// `composition_number` tells the compositions of one file apart.
    fn add_composition(
        &mut self,
        path: &Path,
        composition_number: usize,
        resolved: &ResolvedComposition,
        resolver: &Resolver,
    ) {
        let scope: Arc<Path> = path.join(composition_number.to_string()).into();
        let mut own = Vec::new();
        let symbols: Vec<_> = (0..resolved.roster.len())
            .map(|index| self.add_agent(resolved, index, &scope, &mut own))
            .collect();
        for (name, index) in resolved.name_uses() {
            own.push(symbols[index].clone().used_at(name.span));
        }
        for file in &resolved.referenced {
            own.push(self.whole_file(&file.path).used_at(file.written.span));
        }
        let composition = &resolved.composition;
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
        let visible = &resolver.visible;
        let bundles: Vec<_> = visible.own.iter().chain(&visible.included).cloned().collect();
        for bundle in bundles {
            for written in &bundle.agents {
                let reference = Reference::parse(&written.text);
                let Some(file) = resolver.file(Primitive::Agent, reference) else { continue };
                let symbol = self.agent_file(&resolver.profile(&file));
                let found = self.by_file.entry(bundle.file.clone()).or_default();
                found.push(symbol.used_at(written.last_segment().span));
            }
        }
    }

    /// Adds what an agent's entry declares and refers to, and returns the symbol of its id.
    fn add_agent(
        &mut self,
        resolved: &ResolvedComposition,
        index: AgentIndex,
        scope: &Arc<Path>,
        own: &mut Vec<Occurrence>,
    ) -> Symbol {
        let (agent, profile) = (resolved.agent(index), &resolved.profiles[index]);
        let local = Symbol::new(SymbolKind::Agent, scope, resolved.roster.id(index));
        match (&agent.reference, profile) {
            (Some(reference), Some(profile)) => {
                let symbol = self.agent_file(profile);
                own.push(symbol.clone().used_at(reference.last_segment().span));
                if agent.id_source == IdSource::Reference {
                    return symbol;
                }
            }
            (None, Some(profile)) => {
                let role = agent.role.as_ref().map_or(agent.id.span, |role| role.span);
                let stem = profile.path.file_stem().unwrap_or_default().to_string_lossy();
                let is_found_by_name = agent.needs.is_empty() && agent.id.key() == name_key(&stem);
                if agent.id_source == IdSource::Role && is_found_by_name {
                    let symbol = self.agent_file(profile);
                    own.push(symbol.clone().used_at(role));
                    return symbol;
                } else if agent.id_source == IdSource::Role {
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

    fn agent_file(&mut self, profile: &AgentProfile) -> Symbol {
        let path = &profile.path;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = profile.name.as_ref().filter(|name| name.key() == name_key(&stem));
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

    pub(super) fn sort_and_dedup(&mut self) {
        for found in self.by_file.values_mut() {
            found.sort_by(|a, b| (a.span, &a.symbol).cmp(&(b.span, &b.symbol)));
            found.dedup();
        }
    }
}

/// A recipe's steps and variables, which are local to its file.
fn in_recipe(path: &Path, recipe: &Recipe) -> Vec<Occurrence> {
    let scope: Arc<Path> = path.into();
    let at = |kind, name: &SpannedText, is_definition| Occurrence {
        span: name.span,
        symbol: Symbol::new(kind, &scope, name.text.clone()),
        is_definition,
    };
    let mut found = Vec::new();
    for step in &recipe.steps {
        found.extend(step.id.iter().map(|id| at(SymbolKind::Step, id, true)));
        found.extend(step.depends_on.iter().map(|id| at(SymbolKind::Step, id, false)));
    }
    let written = recipe.variables.iter().filter(|variable| !variable.name.span.is_empty());
    found.extend(written.map(|variable| at(SymbolKind::Variable, &variable.name, true)));
    found.extend(recipe.uses.iter().map(|used| at(SymbolKind::Variable, &used.name, false)));
    found
}
