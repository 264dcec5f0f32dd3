//! Editor features for agent flows.

mod complete;
mod complete_config;
mod composition;
mod generated;
mod hover;
mod report;
#[cfg(test)]
mod tests;

use std::path::Path;

pub(crate) use composition::Composition;

use crate::flow::{Artifact, Project, codes};
use crate::model::{Command, Completions, Finding, Hover, Lens, Location, Symbol};
use crate::syntax::marker::{Marker, id_prefix};
use crate::text::Span;
use crate::world::World;

pub(crate) const PREVIEW: &str = "flowline.preview";
pub(crate) const SHOW_DIFFERENCE: &str = "flowline.showDifference";
pub(crate) const WRITE_ARTIFACTS: &str = "flowline.writeArtifacts";

pub(super) fn hover(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    world.flows().find_map(|project| {
        hover::on_marker(project, path, offset).or_else(|| generated::hover(project, path, offset))
    })
}

/// The jumps that a name alone does not decide. A role in a declaration leads to that role's
/// `carries` marker for the duty, and a line of a generated file leads to its fragment.
pub(super) fn definition(
    world: &World,
    path: &Path,
    offset: usize,
) -> Option<(Span, Vec<Location>)> {
    world.flows().find_map(|project| {
        project
            .marker_targets(path, offset)
            .or_else(|| generated::definition(project, path, offset))
    })
}

pub(super) fn complete(world: &World, path: &Path, offset: usize) -> Option<Completions> {
    world.flows().find_map(|project| match path == project.config_path() {
        true => complete_config::in_config(project, offset),
        false => complete::in_fragment(project, path, offset),
    })
}

/// Validates a duty's new name. The error refuses an id that beadloom would not read whole, and the
/// success value is a warning if two duties would become one.
pub(super) fn check_duty(
    world: &World,
    duty: &Symbol,
    name: &str,
) -> Result<Option<String>, String> {
    if id_prefix(name) != Some(name) {
        return Err(format!(
            "`{name}` cannot be a duty's id: start with an ASCII letter or digit, and then use \
             letters, digits, `_`, `.` or `-`."
        ));
    }
    let project = world.flows().find(|project| project.root == duty.scope);
    let is_declared = |id: &str| {
        project.and_then(|flow| flow.duties.get(id)).is_some_and(|it| !it.declarations.is_empty())
    };
    Ok((is_declared(&duty.name) && is_declared(name))
        .then(|| format!("`{name}` is a duty already, so the two would become one.")))
}

/// The spans of `beadloom:duty` and `beadloom:carries` in the markers that beadloom sees.
pub(super) fn keywords(world: &World, path: &Path) -> Vec<Span> {
    let fragment = world.flows().find_map(|project| project.fragments.get(path));
    fragment.iter().flat_map(|fragment| &fragment.markers).map(Marker::keyword).collect()
}

/// The artifacts that a fragment reaches, or the one that a generated file holds.
pub(crate) fn artifacts_of<'a>(world: &'a World, path: &Path) -> Vec<(&'a Project, &'a Artifact)> {
    let mut found = Vec::new();
    for project in world.flows() {
        let written = project.generated(path).map(|file| file.artifact(project));
        found.extend(
            project.artifacts_using(path).chain(written).map(|artifact| (project, artifact)),
        );
    }
    found
}

/// The message to show when a generated file is opened.
pub(crate) fn banner(world: &World, path: &Path) -> Option<String> {
    world.flows().find_map(|project| Some(generated::banner(project, project.generated(path)?)))
}

/// A preview command for each artifact of the file. They are also code actions, for clients without
/// lenses.
pub(super) fn previews(world: &World, path: &Path) -> impl Iterator<Item = Command> {
    let artifacts = artifacts_of(world, path);
    let spans_projects = artifacts.windows(2).any(|pair| pair[0].0.root != pair[1].0.root);
    artifacts.into_iter().map(move |(project, artifact)| {
        let folder = project.root.file_name().filter(|_| spans_projects);
        let whose = folder.map(|name| format!(" of {}", name.display())).unwrap_or_default();
        Command {
            title: format!("Show composed {}{whose}", artifact.label),
            name: PREVIEW,
            arguments: vec![project.root.to_string_lossy().into(), artifact.label.as_str().into()],
        }
    })
}

pub(super) fn lenses(world: &World, path: &Path) -> Vec<Lens> {
    let banner = banner(world, path);
    let lens = |command: Command| Lens {
        span: Span::default(),
        command: Command { title: banner.clone().unwrap_or(command.title), ..command },
    };
    previews(world, path).map(lens).collect()
}

/// The command that helps with a finding on a generated file. `path` is where the finding stands.
pub(super) fn command_for(root: &Path, path: &Path, finding: &Finding) -> Option<Command> {
    let (title, name, argument) = if is_mended_by_rewriting(finding) {
        ("Write all stale and missing generated files", WRITE_ARTIFACTS, root)
    } else if [codes::ARTIFACT_HAND_EDITED, codes::ARTIFACT_UNVERIFIED].contains(&finding.rule) {
        ("Show how this file differs from its composition", SHOW_DIFFERENCE, path)
    } else {
        return None;
    };
    Some(Command {
        title: title.to_owned(),
        name,
        arguments: vec![argument.to_string_lossy().into()],
    })
}

pub(crate) fn is_mended_by_rewriting(finding: &Finding) -> bool {
    [codes::ARTIFACT_STALE, codes::ARTIFACT_MISSING].contains(&finding.rule)
}
