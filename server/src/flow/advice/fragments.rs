//! Advice on project fragments that are never composed, or that lack a final line break.

use std::path::Path;

use super::Advice;
use crate::flow::fragment::{files_below, identify};
use crate::flow::{Artifact, FRAGMENTS_FOLDER, Kind, Project, codes, fixes};
use crate::model::{Audit, Change, Files, Finding, Fix};
use crate::text::{Span, TextEdit, did_you_mean, line_at, line_ending, listed};

pub(super) fn advise(project: &Project, files: &Audit<'_>, advice: &mut Advice) {
    for path in files_below(files, &project.root.join(FRAGMENTS_FOLDER)) {
        let path = identify(files, &path);
        if project.artifacts_using(&path).next().is_none() && is_meant_as_fragment(project, &path) {
            advice.add(&path, unused(project, files, &path));
        }
    }
    for artifact in project.artifacts.iter().filter(|artifact| !artifact.notice.is_empty()) {
        let Some(fragment) = artifact.project_layer().map(|layer| &layer.fragment) else {
            continue;
        };
        let (text, path) = (&*fragment.text, &fragment.path);
        let last = line_at(text, text.len()).trimmed(text);
        if !last.is_empty() {
            let message = "this fragment does not end with a line break, so the `---` of the \
                suppression notice turns this line into a heading";
            let fix =
                Fix::edit("End the line", path, TextEdit::insert(text.len(), line_ending(text)))
                    .safe();
            advice.add(path, Finding::new(codes::FRAGMENT_UNENDED, last, message).with_fix(fix));
        }
    }
}

/// Whether a file looks like a fragment. An editor's backup file or a README does not.
fn is_meant_as_fragment(project: &Project, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let has_markers = project.fragments.get(path).is_some_and(|f| !f.markers.is_empty());
    let is_text = [".md", ".txt", ".markdown", ".mdx"].iter().any(|end| name.ends_with(end))
        || project.artifacts.iter().any(|artifact| artifact.name.to_lowercase() == name);
    has_markers || is_text && !name.starts_with('.') && !name.starts_with("readme.")
}

fn unused(project: &Project, files: &Audit<'_>, path: &Path) -> Finding {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.split('.').next().unwrap_or_default();
    let folder = path.parent().unwrap_or(path);
    let is_beside = |artifact: &&Artifact| artifact.project_fragment_path.parent() == Some(folder);
    let beside: Vec<_> = project.artifacts.iter().filter(is_beside).collect();
    let has_same_name = |artifact: &&Artifact| artifact.name.eq_ignore_ascii_case(stem);
    let meant = project.artifacts.iter().find(has_same_name).or_else(|| {
        let nearest = fixes::nearest_name(stem, beside.iter().map(|artifact| &*artifact.name))?;
        beside.iter().copied().find(|artifact| artifact.name == nearest)
    });
    let why = if beside.is_empty() {
        format!("fragments belong in {}", listed(Kind::ALL.map(|kind| format!("{}/", kind.name()))))
    } else if project.package.shared.iter().any(|shared| shared == stem) {
        "a project cannot add to a shared fragment, only to each role".to_owned()
    } else if beside.iter().any(has_same_name) {
        "a project's fragment is named `NAME.md`, whatever its language".to_owned()
    } else {
        let names = beside.iter().map(|artifact| format!("{}.md", artifact.name));
        format!("this folder takes {}", listed(names))
    };
    let suggestion = did_you_mean(meant.map(|artifact| format!("{}.md", artifact.label)));
    let message = format!("beadloom never composes this file: {why}{suggestion}");
    let text = files.read(path).unwrap_or_else(|error| error.salvage());
    let first_line = line_at(&text, Span::new(0, text.len()).trimmed(&text).start());
    let mut finding = Finding::new(codes::FRAGMENT_UNUSED, first_line, message);
    if let Some(artifact) = meant.filter(|artifact| artifact.project_layer().is_none()) {
        let to = artifact.project_fragment_path.clone();
        let change = Change::Move { from: path.to_owned(), to };
        finding.fixes.push(Fix::new(format!("Move to `{}.md`", artifact.label), vec![change]));
    }
    finding
}
