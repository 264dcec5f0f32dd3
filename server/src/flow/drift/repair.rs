//! Works out what to write so that generated files match their compositions.
//!
//! No hand edit is lost, unless a person chooses to discard it.

use std::collections::BTreeMap;
use std::path::Path;

use super::manifest::{MANIFEST_FILE, Manifest, digest};
use super::{Drift, Generated, State, auto_regions, claude_md, comparable};
use crate::flow::compose::Layer;
use crate::flow::{FALLBACK_NOTICE_NOTE, Kind, Project, fixes};
use crate::model::{Change, Fix};
use crate::text::{Span, Text, TextEdit, with_line_ending};

#[derive(Debug, Default)]
pub(crate) struct RepairPlan<'a> {
    /// The files to write, each with its whole new text.
    pub(crate) writes: Vec<(&'a Generated, String)>,
    /// What the manifest should then record, by name.
    pub(crate) digests: BTreeMap<String, String>,
    /// For each differing file that is left alone, the reason.
    pub(crate) kept: Vec<String>,
    pub(crate) notes: Vec<String>,
}

impl Project {
    /// Plans `compose --write`. The error lists the reasons why nothing may be written.
    pub(crate) fn repairs(&self) -> Result<RepairPlan<'_>, Vec<String>> {
        self.check_writable()?;
        let (drift, mut plan) = (&self.drift, RepairPlan::default());
        for file in drift.generated.iter().filter(|file| drift.is_maintained(file)) {
            if let Some(why) = why_kept(self, file) {
                let message = format!("{} was left alone: {why}", file.name);
                match file.state {
                    State::Unverified => plan.notes.push(message),
                    _ => plan.kept.push(message),
                }
                continue;
            }
            let text = drift.rendered(self, file, file.artifact(self).text());
            if file.state != State::Clean {
                let old = file.read.as_deref().unwrap_or_default();
                plan.writes.push((file, with_line_ending(&text, old)));
            }
            // A change of language outdates a region, though the file around it stays clean.
            plan.notes.extend(auto_regions::reminder(self, file, &text));
            // A clean file is recorded too, or its next change would read as a hand edit.
            plan.digests.extend([manifest_entry(self, file, text)]);
        }
        Ok(plan)
    }

    /// The manifest's path and new text, unless it has these digests already.
    pub(crate) fn manifest_with(
        &self,
        digests: BTreeMap<String, String>,
    ) -> Option<(&Path, String)> {
        let manifest = &self.drift.manifest;
        let old = manifest.text().map_or("", |text| text);
        let is_new =
            digests.iter().any(|(name, digest)| manifest.written.get(name) != Some(digest));
        is_new.then(|| (&*manifest.path, with_line_ending(&manifest.text_with(digests), old)))
    }

    /// The manifest as it was read, if there is one.
    pub(crate) fn manifest_text(&self) -> Option<&Text> {
        self.drift.manifest.text()
    }

    fn check_writable(&self) -> Result<(), Vec<String>> {
        let (mut reasons, manifest) = (self.obstacles(None), &self.drift.manifest);
        if reasons.is_empty() && self.config.is_uncertain {
            reasons.push("there is no flow.yml, and the stack could not be detected".to_owned());
        }
        if manifest.read.is_some() && !manifest.is_usable {
            reasons.push(format!("{MANIFEST_FILE} cannot be read; repair or delete it"));
        }
        reasons.extend(self.has_fallback_notice().then(|| FALLBACK_NOTICE_NOTE.to_owned()));
        if reasons.is_empty() { Ok(()) } else { Err(reasons) }
    }
}

impl Drift {
    /// The text to write for a composition: with the project's name, and the file's current
    /// auto-regions.
    pub(super) fn rendered(&self, project: &Project, file: &Generated, composed: String) -> String {
        let artifact = file.artifact(project);
        let text = self.with_project_name(artifact, composed);
        match file.text().filter(|_| artifact.kind == Kind::Claude) {
            Some(old) => claude_md::with_regions_of(&old, &text),
            None => text,
        }
    }

    /// Whether the file was last written from the very composition that it has now.
    pub(super) fn is_composed_as_recorded(&self, project: &Project, file: &Generated) -> bool {
        let text = self.rendered(project, file, file.artifact(project).text());
        let (_, digest) = manifest_entry(project, file, text);
        self.recorded(file) == Some(&digest)
    }

    /// Whether `--write` updates the file. It also restores a recorded file of a dropped tool,
    /// because beadloom fails without it.
    fn is_maintained(&self, file: &Generated) -> bool {
        file.is_for_declared_tool || file.is_checked && self.recorded(file).is_some()
    }
}

impl Manifest {
    fn text(&self) -> Option<&Text> {
        self.read.as_ref()?.as_ref().ok()
    }
}

fn why_kept(project: &Project, file: &Generated) -> Option<String> {
    let artifact = file.artifact(project);
    let own = project.relative(&artifact.project_fragment_path);
    let mut fragments = artifact.layers.iter().map(|layer| &layer.fragment);
    if let Some((label, error)) = fragments.find_map(|f| Some((&f.label, f.error.as_ref()?))) {
        return Some(format!("{label} {error}"));
    }
    match file.state {
        State::Clean | State::Stale | State::Missing => None,
        State::HandEdited => Some(format!("it was edited by hand; move the additions to {own}")),
        State::Unverified => Some(format!(
            "beadloom may not have written it; move what is yours to {own} and delete it"
        )),
        State::Unknown => file.read.as_ref().err().map(|error| format!("it {error}")),
    }
}

fn manifest_entry(project: &Project, file: &Generated, text: String) -> (String, String) {
    (file.name.clone(), digest(&comparable(file.artifact(project), text)))
}

/// Rewrites one stale or missing file. It has no text of the user's, so this is safe unless the
/// templates may be older than the file.
pub(super) fn regenerate_fix(project: &Project, file: &Generated) -> Option<Fix> {
    if !project.drift.is_maintained(file) || why_kept(project, file).is_some() {
        return None;
    }
    let changes = rewrite_changes(project, file, file.artifact(project).text())?;
    Some(
        Fix::new(format!("Regenerate {}", file.name), changes)
            .safe_if(project.drift.warning.is_none()),
    )
}

/// Moves what was added by hand to the project's fragment, and regenerates the file with it.
pub(super) fn move_to_fragment_fix(
    project: &Project,
    file: &Generated,
    added: &str,
) -> Option<Fix> {
    let artifact =
        Some(file.artifact(project)).filter(|artifact| fixes::is_appendable(artifact))?;
    let (change, added) = fixes::append(artifact, added);
    let layers: String = artifact.layers.iter().map(Layer::text).collect();
    let mut changes = rewrite_changes(project, file, layers + &added + &artifact.notice)?;
    changes.insert(0, change);
    let fragment = project.relative(&artifact.project_fragment_path);
    Some(Fix::new(format!("Move the added text to {fragment}"), changes))
}

/// Regenerates a file that was edited by hand. Only a person can decide to lose that text.
pub(super) fn discard_fix(project: &Project, file: &Generated) -> Option<Fix> {
    if file.state != State::HandEdited {
        return None;
    }
    let changes = rewrite_changes(project, file, file.artifact(project).text())?;
    Some(
        Fix::new(format!("Discard the hand edit and regenerate {}", file.name), changes)
            .judgement(),
    )
}

fn rewrite_changes(project: &Project, file: &Generated, composed: String) -> Option<Vec<Change>> {
    // An edit cannot remove a byte order mark, so such a file would still differ.
    if project.check_writable().is_err() || file.read.as_ref().is_ok_and(|text| text.has_bom) {
        return None;
    }
    let (manifest, text) =
        (&project.drift.manifest, project.drift.rendered(project, file, composed));
    let recorded = manifest.text_with([manifest_entry(project, file, text.clone())]);
    let changes = [
        minimal_change(&file.path, file.read.as_ref().ok(), &text),
        minimal_change(&manifest.path, manifest.text(), &recorded),
    ];
    Some(changes.into_iter().flatten().collect())
}

/// Turns `old` into `new` by replacing as few whole lines as one edit can. `None` if they are
/// equal.
fn minimal_change(path: &Path, old: Option<&Text>, new: &str) -> Option<Change> {
    let path = path.to_owned();
    let Some(old) = old else { return Some(Change::Create { path, text: new.to_owned() }) };
    let new = with_line_ending(new, old);
    let lines = |text| str::split_inclusive(text, '\n');
    let shared = |(a, b): (&str, &str)| (a == b).then_some(a.len());
    let start: usize = lines(old).zip(lines(&new)).map_while(shared).sum();
    let ends = lines(&old[start..]).rev().zip(lines(&new[start..]).rev());
    let kept: usize = ends.map_while(shared).sum();
    let edit = TextEdit::replace(Span::new(start, old.len() - kept), &new[start..new.len() - kept]);
    (**old != new).then_some(Change::Edit { path, edit })
}
