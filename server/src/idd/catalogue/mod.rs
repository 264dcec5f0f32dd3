//! All the compositions of a workspace, checked and merged.

mod load;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::composition::Form;
use super::config::Config;
use super::merge::MergeInput;
use super::occurrences::Occurrences;
use super::resolve::KnownAgent;
use super::resolved::ResolvedComposition;
use crate::model::{Finding, Occurrence};
use crate::text::Text;

/// A file to check, with its workspace folder and settings.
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
    /// The bundle and agent files that are too large, each with the project that needed it.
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
    pub(crate) compositions: Vec<ResolvedComposition>,
    /// The agents that it could refer to.
    pub(crate) known_agents: Arc<[KnownAgent]>,
    /// The file does not parse, so its compositions are partial.
    pub(crate) is_refused: bool,
    pub(super) own_findings: Vec<Finding>,
    merge_findings: Vec<Finding>,
}

impl Catalogue {
    pub(crate) fn document(&self, path: &Path) -> Option<&CompositionFile> {
        self.documents.get(path)
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = (&Path, &CompositionFile)> {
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

impl CompositionFile {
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
