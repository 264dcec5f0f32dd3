//! All the compositions of a workspace, checked and merged.

mod load;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::composition::{Agent, Composition, Form};
use super::config::Config;
use super::merge::Loaded;
use super::occurrences::Occurrences;
use super::profile::Profile;
use super::resolve::Known;
use super::roster::Roster;
use super::stack::{Layers, Stacked};
use crate::model::{Finding, Occurrence};
use crate::text::Text;

/// A file to analyse, and its surroundings.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    /// The workspace folder that it lies in.
    pub(crate) workspace: PathBuf,
    pub(crate) config: Arc<Config>,
}

#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    documents: BTreeMap<PathBuf, CompositionFile>,
    /// The bundle and agent files that are past a limit, each with the project that needed it.
    pub(crate) refusals: BTreeMap<PathBuf, (PathBuf, Finding)>,
    occurrences: Occurrences,
    is_strict: bool,
}

/// One file of compositions.
#[derive(Debug)]
pub(crate) struct CompositionFile {
    /// The nearest bundle root, or else the workspace folder.
    pub(crate) project: PathBuf,
    pub(crate) form: Form,
    pub(crate) text: Text,
    pub(crate) compositions: Vec<Checked>,
    /// The agents that it could refer to.
    pub(crate) known: Arc<[Known]>,
    /// It does not parse, so its compositions are only what could be salvaged.
    pub(super) is_refused: bool,
    pub(super) own_findings: Vec<Finding>,
    merge_findings: Vec<Finding>,
}

/// A composition whose agents have been looked up.
#[derive(Debug)]
pub(crate) struct Checked {
    pub(crate) composition: Composition,
    pub(crate) roster: Roster,
    /// For each seat, the file that was found.
    pub(crate) profiles: Vec<Option<Arc<Profile>>>,
}

impl Catalogue {
    pub(crate) fn document(&self, path: &Path) -> Option<&CompositionFile> {
        self.documents.get(path)
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = (&Path, &CompositionFile)> {
        self.documents.iter().map(|(path, document)| (path.as_path(), document))
    }

    /// In the order of the text.
    pub(crate) fn findings(&self, path: &Path) -> Vec<Finding> {
        let Some(document) = self.document(path) else { return Vec::new() };
        self.reported(document.own_findings.iter().chain(&document.merge_findings))
    }

    pub(super) fn reported<'a>(&self, all: impl Iterator<Item = &'a Finding>) -> Vec<Finding> {
        let raised =
            |one: &Finding| one.clone().with_severity(one.severity.raised_if(self.is_strict));
        let mut findings: Vec<_> = all.map(raised).collect();
        findings.sort_by_key(|finding| (finding.span, finding.rule.code));
        findings
    }

    /// Each file that names an agent or defines one that is named.
    pub(crate) fn occurrences(&self) -> &BTreeMap<PathBuf, Vec<Occurrence>> {
        &self.occurrences.by_file
    }
}

impl CompositionFile {
    /// Its compositions, as those of one source in a merge.
    pub(super) fn loaded<'a>(
        &'a self,
        source: usize,
        path: &'a Path,
    ) -> impl Iterator<Item = Loaded<'a>> {
        let sound = self.compositions.iter().filter(|_| !self.is_refused);
        sound.map(move |checked| Loaded { source, path, checked })
    }

    /// The composition that an offset lies in.
    pub(crate) fn composition_at(&self, offset: usize) -> Option<&Checked> {
        let begun = self.compositions.iter().rfind(|c| c.composition.head.start() <= offset);
        begun.or(self.compositions.first())
    }
}

impl Checked {
    pub(crate) fn agent(&self, seat: usize) -> &Agent {
        &self.composition.agents[self.roster.entries[seat]]
    }

    /// The distinct agents, by seat.
    pub(crate) fn agents(&self) -> impl Iterator<Item = &Agent> {
        (0..self.roster.len()).map(|seat| self.agent(seat))
    }

    /// The behaviours that are in effect for an agent.
    pub(crate) fn stacked(&self, seat: usize) -> Vec<Stacked<'_>> {
        Layers::of(&self.composition).stacked(self.agent(seat))
    }
}
