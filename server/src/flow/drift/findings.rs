//! Findings on generated files that differ from their compositions.

use std::path::{Path, PathBuf};

use super::cause::Cause;
use super::manifest::MANIFEST_FILE;
use super::{Generated, State, agents_folder, auto_regions, cause, origin, repair};
use crate::flow::compose::Layer;
use crate::flow::{Project, codes};
use crate::model::{Audit, Files, Finding, ReadError, Severity};
use crate::text::{Span, line_at};

const WRITE_COMMAND: &str = "`flowline compose --write`";

pub(crate) fn findings(project: &Project, files: &Audit<'_>) -> Vec<(PathBuf, Finding)> {
    let drift = &project.drift;
    let mut found = orphans(project, files);
    for file in drift.generated.iter().filter(|file| file.is_checked) {
        if file.state == State::Missing {
            let (path, span) = project.flow_location(files);
            found.push((path, missing(project, file, span).about(&file.name)));
        } else if let Some(finding) = differing(project, file) {
            found.push((file.path.clone(), finding.about(&file.name)));
        }
    }
    if let Some(file) = drift.claude_md(project) {
        let mut own = auto_regions::findings(project, file);
        // beadloom looks for regions even in a CLAUDE.md that is not its own, and crashes on this.
        if let Err(error @ ReadError::Misencoded(_)) = &file.read
            && !file.is_checked
        {
            own.push(error.finding().about(&file.name));
        }
        found.extend(own.into_iter().map(|finding| (file.path.clone(), finding)));
    }
    if drift.is_adopted && !drift.manifest.is_usable {
        let (fault, (path, span)) = match &drift.manifest.read {
            None => ("is absent", project.flow_location(files)),
            Some(_) => ("cannot be read", (drift.manifest.path.clone(), Span::default())),
        };
        let message = format!(
            "{MANIFEST_FILE} {fault}, so flowline cannot tell stale files from edited ones; \
             restore it from version control, or run {WRITE_COMMAND}"
        );
        found.push((path, Finding::new(codes::MANIFEST_UNUSABLE, span, message)));
    }
    found
}

fn missing(project: &Project, file: &Generated, span: Span) -> Finding {
    let is_recorded = project.drift.recorded(file).is_some();
    let why = match (is_recorded, file.is_for_declared_tool) {
        (true, _) => format!("was generated and is gone; {WRITE_COMMAND} restores it"),
        (false, true) => format!("has not been generated; {WRITE_COMMAND} writes it"),
        (false, false) => {
            "is absent; beadloom reports that even if `claude` is not in `tools`".into()
        }
    };
    let finding = Finding::new(codes::ARTIFACT_MISSING, span, format!("{} {why}", file.name));
    let severity = if is_recorded { Severity::Error } else { Severity::Warning };
    Finding {
        fixes: repair::regenerate_fix(project, file).into_iter().collect(),
        severity,
        ..finding
    }
}

fn stale(project: &Project, file: &Generated, span: Span) -> Finding {
    let remedy = if project.drift.warning.is_some() && file.causes.contains(&Cause::Templates) {
        format!("if those were newer, upgrade beadloom, and otherwise run {WRITE_COMMAND}")
    } else {
        format!("{WRITE_COMMAND} updates it")
    };
    let message =
        format!("this file is stale because {}; {remedy}", cause::describe(project, file));
    let mut finding = Finding::new(codes::ARTIFACT_STALE, span, message);
    if let Some(Layer { fragment, .. }) = file.artifact(project).project_layer()
        && file.causes.contains(&Cause::Fragment)
    {
        let start = fragment.location(line_at(&fragment.text, 0));
        finding = finding.with_related(start, "the fragment that has changed");
    }
    Finding { fixes: repair::regenerate_fix(project, file).into_iter().collect(), ..finding }
}

fn differing(project: &Project, file: &Generated) -> Option<Finding> {
    let text = match &file.read {
        Ok(text) => text,
        Err(error) => return Some(error.finding()),
    };
    let artifact = file.artifact(project);
    let fragment = project.relative(&artifact.project_fragment_path);
    let (rule, message) = match file.state {
        State::Stale => return Some(stale(project, file, line_at(text, 0))),
        State::HandEdited => (
            codes::ARTIFACT_HAND_EDITED,
            format!(
                "this generated file was edited by hand, so it is no longer updated; additions \
                 belong in {fragment}"
            ),
        ),
        State::Unverified => (
            codes::ARTIFACT_UNVERIFIED,
            format!(
                "nothing records whether beadloom wrote this file, so it is left alone; additions \
                 belong in {fragment}"
            ),
        ),
        State::Clean | State::Missing | State::Unknown => return None,
    };
    let edits = origin::hand_edits(project, file);
    let span = edits.as_ref().map_or(line_at(text, 0), |edits| edits.first);
    let added = edits.and_then(|edits| edits.added);
    let moved = added.and_then(|added| repair::move_to_fragment_fix(project, file, &added));
    let fixes = moved.into_iter().chain(repair::discard_fix(project, file)).collect();
    Some(Finding { fixes, ..Finding::new(rule, span, message) })
}

/// Role files that were written for a tool which `flow.yml` no longer names.
fn orphans(project: &Project, files: &Audit<'_>) -> Vec<(PathBuf, Finding)> {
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
