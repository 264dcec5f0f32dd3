//! Refreshes the `tl:` regions of published documents.

use std::path::Path;

use serde::Serialize;

use super::edit::{ChangeSet, EditError};
use super::error::{Error, Result};
use super::open::NO_PROJECT;
use super::refusal::{self, Refusal};
use crate::model::codes::INVALID_CONFIG;
use crate::model::{Change, Finding, slashed};
use crate::requirements::Project;
use crate::requirements::codes::{IDLE_DIRECTIVE, IGNORED_DIRECTIVE, STALE_REGION};
use crate::text::{LineIndex, Text, TextEdit};
use crate::world::World;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Write,
    CompareOnly,
}

#[derive(Default, Serialize)]
pub(crate) struct DocsReport {
    pub(crate) documents: Vec<DocumentOutcome>,
    pub(crate) refusals: Vec<Refusal>,
    /// What tl passes over, and advice on directives that cannot select what they ask for.
    pub(crate) notes: Vec<String>,
    /// Some project's graph could not be read whole, so none of its documents was written.
    #[serde(skip)]
    is_incomplete: bool,
}

#[derive(Serialize)]
pub(crate) struct DocumentOutcome {
    pub(crate) file: String,
    pub(crate) state: DocumentState,
    pub(crate) problems: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DocumentState {
    Fresh,
    Stale,
    Refreshed,
    /// It was left as it is, because of its problems or its project's.
    Broken,
}

impl DocsReport {
    pub(crate) fn count_up_to_date(&self) -> usize {
        let states = self.documents.iter().map(|document| document.state);
        states
            .filter(|state| matches!(state, DocumentState::Fresh | DocumentState::Refreshed))
            .count()
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.is_incomplete || self.count_up_to_date() < self.documents.len()
    }
}

/// Goes through the documents of every project, and names them relative to `base`.
pub(crate) fn refresh(world: &World, base: &Path, mode: Mode) -> Result<DocsReport> {
    if world.requirements().projects().next().is_none() {
        return Err(Error::usage(NO_PROJECT));
    }
    let mut report = DocsReport::default();
    for project in world.requirements().projects() {
        let mut refusals = refusal::of_findings(world, &project.graph);
        refusals.extend(unmatched_globs(world, project));
        let is_whole = refusals.is_empty() && project.graph.is_whole();
        report.is_incomplete |= !is_whole;
        report.refusals.extend(refusals);
        let gaps = project.graph.gaps();
        let unread =
            gaps.iter().chain(project.documents.gaps().iter().filter(|gap| !gaps.contains(gap)));
        report.notes.extend(unread.map(|gap| gap.describe(base)));
        for (path, document) in &project.documents.by_path {
            let file = slashed(path, base);
            let Comparison { edits, mut problems, notes } =
                compare(project, path, &document.text, &file);
            report.notes.extend(notes);
            let state = if !is_whole || !problems.is_empty() {
                DocumentState::Broken
            } else if edits.is_empty() {
                DocumentState::Fresh
            } else if mode == Mode::CompareOnly {
                DocumentState::Stale
            } else if let Some(gap) = gaps.first() {
                let name = slashed(&gap.path, base);
                problems.push(format!(
                    "{file}: not refreshed, since items may be missing with `{name}`"
                ));
                DocumentState::Broken
            } else if let Err(error) = write(path, &document.text, edits) {
                problems.push(format!("{file}: {}", error.reason));
                DocumentState::Broken
            } else {
                DocumentState::Refreshed
            };
            report.documents.push(DocumentOutcome { file, state, problems });
        }
    }
    Ok(report)
}

/// Releases of throughline after 4.2.0 write no document while a glob in `[docs]` matches nothing.
fn unmatched_globs(world: &World, project: &Project) -> Vec<Refusal> {
    let config = &project.graph.config;
    let span = config.span_of(&["docs", "paths"]);
    let refuse = |glob| {
        let message = format!("`{glob}` in `[docs]` matches no file");
        Refusal::new(world, &config.path, &Finding::new(INVALID_CONFIG, span, message))
    };
    project.documents.unmatched_globs(config).iter().map(refuse).collect()
}

/// How a document differs from what its directives would render.
#[derive(Default)]
struct Comparison {
    edits: Vec<TextEdit>,
    problems: Vec<String>,
    notes: Vec<String>,
}

fn compare(project: &Project, path: &Path, text: &Text, name: &str) -> Comparison {
    let lines = LineIndex::new(text.body.clone());
    let mut comparison = Comparison::default();
    for finding in project.documents.judge(&project.graph, path) {
        if finding.rule == STALE_REGION {
            for change in finding.fixes.into_iter().flat_map(|fix| fix.changes) {
                if let Change::Edit { edit, .. } = change {
                    comparison.edits.push(edit);
                }
            }
        } else if finding.rule == IDLE_DIRECTIVE {
            let line = lines.line_number(finding.span.start());
            comparison.notes.push(format!("{name}:{line}: {}", finding.message));
        } else if finding.rule != IGNORED_DIRECTIVE {
            let line = lines.line_number(finding.span.start());
            comparison.problems.push(format!("{name}:{line}: {}", finding.message));
        }
    }
    comparison
}

/// Each document is written by itself, so that one which fails does not hold up the others.
fn write(path: &Path, read: &Text, edits: Vec<TextEdit>) -> Result<(), EditError> {
    let mut changes = ChangeSet::default();
    changes.edit(path, read, edits)?;
    changes.write()
}
