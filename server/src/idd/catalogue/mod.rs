//! All the compositions, recipes and bundles of a workspace, checked and merged.

mod load;
mod read;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::composition::Form;
use super::config::Config;
use super::merge::MergeInput;
use super::names::SpannedText;
use super::occurrences::Occurrences;
use super::profile::AgentProfile;
use super::recipe::Recipe;
use super::recognise::Kind;
use super::resolve::KnownAgent;
use super::resolved::ResolvedComposition;
use crate::model::{Finding, Occurrence};
use crate::text::Text;

/// A file to check, with its workspace folder and settings.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) kind: Kind,
    /// The workspace folder that it lies in.
    pub(crate) workspace: PathBuf,
    pub(crate) config: Arc<Config>,
}

#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    documents: BTreeMap<PathBuf, IddFile>,
    /// The bundle and agent files that are too large, each with the project that needed it.
    pub(crate) refusals: BTreeMap<PathBuf, (PathBuf, Finding)>,
    occurrences: Occurrences,
    is_strict: bool,
}

/// One file of compositions, a recipe, or a list of agents.
#[derive(Debug)]
pub(crate) struct IddFile {
    /// The nearest bundle root, or else the workspace folder.
    pub(crate) project: PathBuf,
    pub(crate) kind: Kind,
    pub(crate) form: Form,
    pub(crate) text: Text,
    pub(crate) compositions: Vec<ResolvedComposition>,
    pub(crate) recipe: Option<Recipe>,
    /// The agents of a recipe's steps, or those under `agents.include`.
    pub(crate) agents: Vec<AgentUse>,
    /// The agents that it could refer to.
    pub(crate) known_agents: Arc<[KnownAgent]>,
    /// The file does not parse, so what was read of it is partial.
    pub(crate) is_refused: bool,
    pub(super) own_findings: Vec<Finding>,
    merge_findings: Vec<Finding>,
}

/// A reference to an agent outside a composition, and its file if that was found.
#[derive(Debug)]
pub(crate) struct AgentUse {
    pub(crate) written: SpannedText,
    pub(crate) profile: Option<Arc<AgentProfile>>,
}

impl Catalogue {
    pub(crate) fn document(&self, path: &Path) -> Option<&IddFile> {
        self.documents.get(path)
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = (&Path, &IddFile)> {
        self.documents.iter().map(|(path, document)| (path.as_path(), document))
    }

    /// A file's findings, in the order of its text.
    pub(crate) fn findings(&self, path: &Path) -> Vec<Finding> {
        let Some(document) = self.document(path) else { return Vec::new() };
        self.reported(document.own_findings.iter().chain(&document.merge_findings))
    }

    /// Applies `--strict`, and sorts the findings by position.
    pub(super) fn reported<'a>(&self, all: impl Iterator<Item = &'a Finding>) -> Vec<Finding> {
        let raised = |finding: &Finding| {
            finding.clone().with_severity(finding.severity.raised_if(self.is_strict))
        };
        let mut findings: Vec<_> = all.map(raised).collect();
        findings.sort_by_key(|finding| (finding.span, finding.rule.code));
        findings
    }

    /// The occurrences in each file that names an agent, or defines an agent that is named.
    pub(crate) fn occurrences(&self) -> &BTreeMap<PathBuf, Vec<Occurrence>> {
        &self.occurrences.by_file
    }
}

impl IddFile {
    /// Its compositions as input to a merge. A file that does not parse gives none.
    pub(super) fn merge_inputs<'a>(
        &'a self,
        source: usize,
        path: &'a Path,
    ) -> impl Iterator<Item = MergeInput<'a>> {
        let usable = self.compositions.iter().filter(|_| !self.is_refused);
        usable.map(move |resolved| MergeInput { source, path, resolved })
    }

    /// The composition that an offset lies in.
    pub(crate) fn composition_at(&self, offset: usize) -> Option<&ResolvedComposition> {
        let begun = self.compositions.iter().rfind(|c| c.composition.head.start() <= offset);
        begun.or(self.compositions.first())
    }
}
