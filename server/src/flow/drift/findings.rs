//! What is said about generated files that are out of step.

use std::path::{Path, PathBuf};

use super::manifest::MANIFEST_FILE;
use super::{Generated, State, agents_folder, origin, repair};
use crate::flow::{Project, codes};
use crate::model::{Files, Finding, Severity};
use crate::text::{Span, line_at};

const REWRITE: &str = "`flowline compose --write`";

pub(crate) fn findings(project: &Project, files: &dyn Files) -> Vec<(PathBuf, Finding)> {
    let drift = &project.drift;
    let mut found = orphans(project, files);
    for file in drift.generated.iter().filter(|file| file.is_judged) {
        if file.state == State::Missing {
            let (path, span) = project.anchor(files);
            found.push((path, missing(project, file, span).about(&file.name)));
        } else if let Some(finding) = out_of_step(project, file) {
            found.push((file.path.clone(), finding.about(&file.name)));
        }
    }
    if drift.is_adopted && !drift.manifest.is_usable {
        let (fault, (path, span)) = match &drift.manifest.read {
            None => ("is absent", project.anchor(files)),
            Some(_) => ("cannot be read", (drift.manifest.path.clone(), Span::default())),
        };
        let message = format!(
            "{MANIFEST_FILE} {fault}, so a stale file cannot be told from an edited one; restore \
             it from version control, or run {REWRITE}"
        );
        found.push((path, Finding::new(codes::MANIFEST_UNUSABLE, span, message)));
    }
    found
}

fn missing(project: &Project, file: &Generated, span: Span) -> Finding {
    let is_recorded = project.drift.recorded(file).is_some();
    let why = match (is_recorded, file.is_wanted) {
        (true, _) => format!("was generated and is gone; {REWRITE} restores it"),
        (false, true) => format!("has not been generated; {REWRITE} writes it"),
        (false, false) => "is absent, which beadloom reports even where `claude` is no tool".into(),
    };
    let finding = Finding::new(codes::ARTIFACT_MISSING, span, format!("{} {why}", file.name));
    let severity = if is_recorded { Severity::Error } else { Severity::Warning };
    Finding {
        fixes: repair::regenerating(project, file).into_iter().collect(),
        severity,
        ..finding
    }
}

fn out_of_step(project: &Project, file: &Generated) -> Option<Finding> {
    let text = match &file.read {
        Ok(text) => text,
        Err(error) => return Some(error.finding()),
    };
    let artifact = file.artifact(project);
    let own = project.relative(&artifact.own_path);
    let (rule, message) = match file.state {
        State::Stale => {
            let message = format!(
                "`{}` now composes to other text than agents read here; {REWRITE} updates this \
                 file",
                artifact.label
            );
            let finding = Finding::new(codes::ARTIFACT_STALE, line_at(text, 0), message);
            let fixes = repair::regenerating(project, file).into_iter().collect();
            return Some(Finding { fixes, ..finding });
        }
        State::HandEdited => (
            codes::ARTIFACT_HAND_EDITED,
            format!(
                "this generated file was edited by hand, so it is no longer updated; additions \
                 belong in {own}"
            ),
        ),
        State::Unverified => (
            codes::ARTIFACT_UNVERIFIED,
            format!(
                "nothing records whether beadloom wrote this file, so it is left alone; additions \
                 belong in {own}"
            ),
        ),
        State::Clean | State::Missing | State::Unknown => return None,
    };
    let edits = origin::hand_edits(project, file);
    let span = edits.as_ref().map_or(line_at(text, 0), |edits| edits.first);
    let fixes = edits.and_then(|edits| repair::moving(project, file, &edits));
    Some(Finding { fixes: fixes.into_iter().collect(), ..Finding::new(rule, span, message) })
}

/// Role files that were written for a tool which `flow.yml` no longer names.
fn orphans(project: &Project, files: &dyn Files) -> Vec<(PathBuf, Finding)> {
    let config = &project.config;
    if config.text.is_none() || config.is_uncertain {
        return Vec::new();
    }
    let mut found = Vec::new();
    for tool in project.package.tools.iter().filter(|tool| !config.tools.contains(tool)) {
        let folder = PathBuf::from(agents_folder(tool));
        for name in project.drift.manifest.written.keys() {
            let path = project.root.join(name);
            if Path::new(name).parent() == Some(&folder)
                && name.ends_with(".md")
                && let Ok(text) = files.read(&path)
            {
                let message = format!(
                    "`{tool}` is no longer among the flow's tools, so this file is still read but \
                     never updated; delete it, or name the tool again"
                );
                let finding = Finding::new(codes::ROLE_FILE_ORPHANED, line_at(&text, 0), message);
                found.push((path, finding.about(name)));
            }
        }
    }
    found
}
