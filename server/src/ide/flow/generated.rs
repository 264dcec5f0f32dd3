//! Editor features in a generated file, which lead to the fragment that each line came from.

use std::path::Path;

use crate::flow::{Generated, Project, State};
use crate::model::{Hover, Location};
use crate::text::escape::code;
use crate::text::{Span, line_at};

/// One line of plain text that says that the file is generated, and what to edit instead.
pub(crate) fn banner(project: &Project, file: &Generated) -> String {
    let state = match file.state {
        State::Stale => " (stale)",
        State::HandEdited => " (edited by hand)",
        State::Unverified => " (unverified)",
        State::Clean | State::Missing | State::Unknown => "",
    };
    let artifact = file.artifact(project);
    let own = project.relative(&artifact.project_fragment_path);
    format!("Generated from {}{state}: edit {own} instead", artifact.label)
}

pub(crate) fn hover(project: &Project, path: &Path, offset: usize) -> Option<Hover> {
    let file = project.generated(path)?;
    let artifact = file.artifact(project);
    let source = match file.origin(project, offset)?.layer {
        _ if file.is_in_auto_region(project, offset) => {
            "beadloom fills this region from facts about the project.".to_owned()
        }
        Some(layer) => {
            format!(
                "This part is the layer {}, {}.",
                code(&layer.label),
                code(&layer.fragment.label)
            )
        }
        None => "This notice comes from `overlays.suppress` in `flow.yml`.".to_owned(),
    };
    let markdown = format!(
        "**Generated** from {}. {source}\n\nThe project's additions belong in {}.",
        code(&artifact.label),
        code(&project.relative(&artifact.project_fragment_path)),
    );
    Some(Hover { span: line_at(file.read.as_ref().ok()?, offset), markdown })
}

pub(crate) fn definition(
    project: &Project,
    path: &Path,
    offset: usize,
) -> Option<(Span, Vec<Location>)> {
    let file = project.generated(path)?;
    Some((line_at(file.read.as_ref().ok()?, offset), vec![file.origin(project, offset)?.location]))
}
