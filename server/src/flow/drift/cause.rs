//! Works out why a generated file is stale, by taking its text apart into the layers that made it.
//!
//! Nothing records which beadloom wrote a file. But a stale file is exactly as it was generated, so
//! any part of it that is in none of today's templates came from other ones.

use std::collections::BTreeSet;
use std::path::Path;

use super::claude_md::NAME_PLACEHOLDER;
use super::{Generated, comparable};
use crate::flow::compose::{Layer, NOTICE_RULE};
use crate::flow::duties::carried;
use crate::flow::{Artifact, Fragment, Kind, Project};
use crate::text::listed;

/// What has changed since a file was generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    Templates,
    /// The language, the architecture or the stack.
    Selection,
    Suppressions,
    ProjectName,
    Fragment,
}

pub(super) fn causes(project: &Project, file: &Generated) -> BTreeSet<Cause> {
    let (artifact, mut causes) = (file.artifact(project), BTreeSet::new());
    let text = comparable(artifact, file.text().unwrap_or_default());
    let name = earlier_name(artifact, &text).unwrap_or(&project.drift.project_name);
    if name != project.drift.project_name {
        causes.insert(Cause::ProjectName);
    }
    let as_written = |part: String| match artifact.kind {
        Kind::Claude => comparable(artifact, part.replace(NAME_PLACEHOLDER, name)),
        _ => part,
    };

    let (body, notice) = text.split_at(notice_start(project, artifact, &text));
    if notice != as_written(artifact.notice.to_string()) {
        causes.insert(Cause::Suppressions);
    }
    let candidates = possible_layers(project, artifact);
    let candidates = candidates.map(|one| (&*one.path, as_written(one.text.as_python_reads_it())));
    let (found, rest) = strip_templates(body, candidates.collect());
    causes.extend(change_of_templates(artifact, &found, rest));

    let own = as_written(artifact.project_layer().map(Layer::text).unwrap_or_default());
    // After a template that is not recognised, it is not known where the fragment starts.
    let is_same =
        if causes.contains(&Cause::Templates) { rest.ends_with(&own) } else { rest == own };
    if !is_same {
        causes.insert(Cause::Fragment);
    }
    causes
}

/// What stands in the file where the core template has the placeholder for the project's name.
fn earlier_name<'a>(artifact: &Artifact, text: &'a str) -> Option<&'a str> {
    let core = artifact.layers.first().filter(|_| artifact.kind == Kind::Claude)?;
    let core = comparable(artifact, core.text());
    let (before, after) = core.split_once(NAME_PLACEHOLDER)?;
    let line = text.strip_prefix(before)?.split('\n').next()?;
    line.strip_suffix(after.split('\n').next()?)
}

/// Where the suppression notice starts, or the end of a text that has none.
fn notice_start(project: &Project, artifact: &Artifact, text: &str) -> usize {
    let heading = project.package.notice.as_ref().map(|(heading, _)| heading.as_str());
    let heading = heading.or((!artifact.notice.is_empty()).then_some("## "));
    heading.and_then(|heading| text.rfind(&format!("{NOTICE_RULE}{heading}"))).unwrap_or(text.len())
}

/// The templates that some `flow.yml` could select for an artifact.
fn possible_layers<'a>(
    project: &'a Project,
    artifact: &'a Artifact,
) -> impl Iterator<Item = &'a Fragment> {
    let names: Vec<_> = template_layers(artifact).map(|layer| stem(&layer.fragment.path)).collect();
    let is_template = |fragment: &&Fragment| fragment.path.extension().is_some_and(|e| e == "txt");
    let templates = project.fragments.values().map(|fragment| &**fragment).filter(is_template);
    templates.filter(move |template| names.contains(&stem(&template.path)))
}

fn template_layers(artifact: &Artifact) -> impl Iterator<Item = &Layer> {
    artifact.layers.iter().filter(|layer| !layer.is_project_layer())
}

/// A template's name, without its language and suffix.
fn stem(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.split('.').next()
}

/// Takes whole templates off the start of a text. Returns their paths and texts, and what is left.
fn strip_templates<'a, 'b>(
    mut text: &'a str,
    mut candidates: Vec<(&'b Path, String)>,
) -> (Vec<(&'b Path, &'a str)>, &'a str) {
    candidates.retain(|(_, template)| !template.is_empty());
    candidates.sort_by_key(|(_, template)| std::cmp::Reverse(template.len()));
    let mut found = Vec::new();
    while let Some(index) = candidates.iter().position(|(_, template)| text.starts_with(template)) {
        let (path, template) = candidates.remove(index);
        let (taken, rest) = text.split_at(template.len());
        found.push((path, taken));
        text = rest;
    }
    (found, text)
}

fn change_of_templates(artifact: &Artifact, found: &[(&Path, &str)], rest: &str) -> Option<Cause> {
    let layers: Vec<_> =
        template_layers(artifact).filter(|l| !l.fragment.text.is_empty()).collect();
    // Two overlays may have the same text, and then either may have been taken.
    let is_found = |layer: &Layer| {
        found.iter().any(|(path, text)| *path == layer.fragment.path || *text == layer.text())
    };
    let was_reworded = |layer: &Layer| {
        let (path, text) = (&layer.fragment.path, layer.text());
        let is_translation =
            |other: &Path| other.parent() == path.parent() && stem(other) == stem(path);
        if found.iter().any(|(other, _)| is_translation(other)) {
            return false;
        }
        // Every flow has the core layers. An overlay that was there has left its first line.
        let first_line = text.lines().find(|line| line.contains(char::is_alphanumeric));
        layer.label.starts_with("core") || first_line.is_some_and(|line| rest.contains(line))
    };
    let absent: Vec<_> = layers.iter().filter(|layer| !is_found(layer)).collect();
    if absent.iter().any(|layer| was_reworded(layer)) {
        return Some(Cause::Templates);
    }
    (!absent.is_empty() || found.len() != layers.len()).then_some(Cause::Selection)
}

/// Completes "this file is stale because".
pub(super) fn describe(project: &Project, file: &Generated) -> String {
    let artifact = file.artifact(project);
    let fragment = project.relative(&artifact.project_fragment_path);
    let words = |cause: &Cause| match cause {
        Cause::Templates if project.has_installed_templates() => {
            format!("it was made from other templates than those of {}", beadloom(project))
        }
        Cause::Templates => "its templates have changed".to_owned(),
        Cause::Selection => "the language, architecture or stack has changed".to_owned(),
        Cause::Suppressions => "the suppressions in flow.yml have changed".to_owned(),
        Cause::ProjectName => "the project's name has changed".to_owned(),
        Cause::Fragment if artifact.project_layer().is_some() => format!("{fragment} has changed"),
        Cause::Fragment => {
            format!("it has text that no layer has now, as if {fragment} was deleted")
        }
    };
    match file.causes.iter().map(words).collect::<Vec<_>>() {
        causes if causes.is_empty() => "its layers have changed".to_owned(),
        causes => causes.join(", and "),
    }
}

fn beadloom(project: &Project) -> String {
    let version = project.package.version.as_ref();
    version.map_or("the beadloom in use".to_owned(), |version| format!("beadloom {version}"))
}

/// Warns if writing may put older instructions in the place of newer ones.
///
/// Releases have only ever added duties, so templates that add one and drop none are newer.
pub(super) fn downgrade_warning(project: &Project) -> Option<String> {
    let templates =
        project.templates.as_ref().ok().filter(|_| project.has_installed_templates())?;
    let files = project.drift.generated.iter();
    let (mut lost, mut gains_a_duty, mut differs) = (BTreeSet::new(), false, false);
    for file in files.filter(|file| file.causes.contains(&Cause::Templates)) {
        let artifact = file.artifact(project);
        let before = carried(&file.text().unwrap_or_default());
        let shipped = carried(&template_layers(artifact).map(Layer::text).collect::<String>());
        lost.extend(&before - &carried(&artifact.text()));
        gains_a_duty |= !shipped.is_subset(&before);
        differs = true;
    }
    if !differs || gains_a_duty && lost.is_empty() {
        return None;
    }
    let loss = match lost.len() {
        0 => String::new(),
        1 => format!(", and they drop the duty {}", listed(lost)),
        _ => format!(", and they drop the duties {}", listed(lost)),
    };
    Some(format!(
        "the templates of {}, in {}, may be older than those that made the generated files{loss}; if \
         they are older, upgrade beadloom instead",
        beadloom(project),
        templates.display()
    ))
}
