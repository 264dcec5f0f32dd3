//! What to write so that generated files agree with their compositions. It loses no hand edit.

use std::path::{Path, PathBuf};

use super::manifest::{Manifest, digest};
use super::origin::HandEdits;
use super::{Drift, Generated, State, claude, comparable};
use crate::flow::compose::Layer;
use crate::flow::{Kind, Project, STAND_IN_NOTE, fixes};
use crate::model::{Change, Fix};
use crate::text::{Span, Text, TextEdit, with_line_ending};

#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// Whole files, with the manifest last.
    pub(crate) writes: Vec<(PathBuf, String)>,
    /// The files that are out of step and stay so, each with the reason.
    pub(crate) kept: Vec<(String, String)>,
    pub(crate) notes: Vec<String>,
}

impl Project {
    /// Gives the reason if nothing may be written.
    pub(crate) fn repairs(&self) -> Result<Plan, String> {
        if let Some(why) = self.why_not_writable() {
            return Err(why);
        }
        let (drift, mut plan, mut digests) = (&self.drift, Plan::default(), Vec::new());
        for file in drift.generated.iter().filter(|file| drift.is_maintained(file)) {
            if let Some(why) = why_kept(self, file) {
                plan.kept.push((file.name.clone(), why));
                continue;
            }
            let text = drift.rendered(self, file, file.artifact(self).text());
            if file.state != State::Clean {
                let old = file.read.as_deref().unwrap_or_default();
                plan.writes.push((file.path.clone(), with_line_ending(&text, old)));
                plan.notes.extend(regions_note(self, file, &text));
            }
            // A clean file is recorded too, or its next change would read as a hand edit.
            digests.push(entry(self, file, text));
        }
        digests.retain(|(name, digest)| drift.manifest.written.get(name) != Some(digest));
        if !digests.is_empty() {
            let old = drift.manifest.text().map_or("", |text| text);
            let text = with_line_ending(&drift.manifest.with(digests), old);
            plan.writes.push((drift.manifest.path.clone(), text));
        }
        Ok(plan)
    }

    fn why_not_writable(&self) -> Option<String> {
        let manifest = &self.drift.manifest;
        if let Err(why) = &self.templates {
            Some(why.clone())
        } else if let Some(refusal) = self.config.refusals.first() {
            Some(format!("beadloom would refuse flow.yml: {}", refusal.message))
        } else if self.config.is_uncertain {
            Some("there is no flow.yml, and the stack could not be told".to_owned())
        } else if manifest.read.is_some() && !manifest.is_usable {
            Some(format!("{} cannot be read; mend or delete it", self.relative(&manifest.path)))
        } else {
            self.has_stand_in_notice().then(|| STAND_IN_NOTE.to_owned())
        }
    }
}

impl Drift {
    /// What a composition becomes in this file: named, and with the regions that it has now.
    pub(super) fn rendered(&self, project: &Project, file: &Generated, composed: String) -> String {
        let artifact = file.artifact(project);
        let text = self.named(artifact, composed);
        match file.text().filter(|_| artifact.kind == Kind::Claude) {
            Some(old) => claude::with_regions_of(&old, &text),
            None => text,
        }
    }

    /// A file of a tool that was dropped is restored only because beadloom fails without it.
    fn is_maintained(&self, file: &Generated) -> bool {
        file.is_wanted || file.is_judged && self.recorded(file).is_some()
    }
}

impl Manifest {
    fn text(&self) -> Option<&Text> {
        self.read.as_ref()?.as_ref().ok()
    }
}

fn why_kept(project: &Project, file: &Generated) -> Option<String> {
    let artifact = file.artifact(project);
    let own = project.relative(&artifact.own_path);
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

fn regions_note(project: &Project, file: &Generated, text: &str) -> Option<String> {
    let has_regions = claude::regions(text).iter().any(claude::Region::is_regenerated);
    let what = if file.exists() {
        "keeps its auto-regions as they were"
    } else {
        "has the template's auto-regions"
    };
    (file.artifact(project).kind == Kind::Claude && has_regions).then(|| {
        format!("{} {what}; run `beadloom config-check --fix` to bring them up to date", file.name)
    })
}

fn entry(project: &Project, file: &Generated, text: String) -> (String, String) {
    (file.name.clone(), digest(&comparable(file.artifact(project), text)))
}

/// Rewrites one stale or missing file through the editor.
pub(super) fn regenerating(project: &Project, file: &Generated) -> Option<Fix> {
    let is_allowed = project.drift.is_maintained(file) && why_kept(project, file).is_none();
    let changes = rewriting(project, file, file.artifact(project).text()).filter(|_| is_allowed)?;
    Some(Fix::new(format!("Regenerate {}", file.name), changes))
}

/// Moves what was added by hand to the project's fragment, and regenerates the file with it.
pub(super) fn moving(project: &Project, file: &Generated, edits: &HandEdits) -> Option<Fix> {
    let artifact = file.artifact(project);
    // In a file that beadloom may never have written, a difference need not be an edit.
    if edits.added.is_empty() || edits.has_removals && file.state == State::Unverified {
        return None;
    }
    let (change, added) = fixes::append(artifact, &edits.added);
    let layers: String = artifact.layers.iter().map(Layer::text).collect();
    let mut changes = rewriting(project, file, layers + &added + &artifact.notice)?;
    changes.insert(0, change);
    let also = if edits.has_removals { ", and put back the lines that are missing" } else { "" };
    let title = format!("Move the added text to {}{also}", project.relative(&artifact.own_path));
    Some(Fix::new(title, changes))
}

fn rewriting(project: &Project, file: &Generated, composed: String) -> Option<Vec<Change>> {
    // No edit can take a byte order mark away.
    if project.why_not_writable().is_some() || file.read.as_ref().is_ok_and(|text| text.has_bom) {
        return None;
    }
    let (manifest, text) =
        (&project.drift.manifest, project.drift.rendered(project, file, composed));
    let recorded = manifest.with([entry(project, file, text.clone())]);
    let changes = [
        replacing(&file.path, file.read.as_ref().ok(), &text),
        replacing(&manifest.path, manifest.text(), &recorded),
    ];
    Some(changes.into_iter().flatten().collect())
}

/// The least run of whole lines that turns `old` into `new`.
fn replacing(path: &Path, old: Option<&Text>, new: &str) -> Option<Change> {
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
