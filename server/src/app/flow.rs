//! The use cases of agent flows: composing an artifact, the duty report, and writing generated files.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::edit::ChangeSet;
use super::error::{Error, Result};
use super::open::{flow_holding, the_flow};
use crate::flow::{Artifact, Project};
pub(crate) use crate::flow::{DutyReport, Kind as ArtifactKind, may_be_generated};
pub(crate) use crate::ide::flow::Composition;
use crate::load::Disk;
use crate::text::{Text, counted, did_you_mean, listed, nearest, unified_diff};
use crate::world::World;

/// The root of the flow that holds a path.
pub(crate) fn root_holding(world: &World, path: &Path) -> Option<PathBuf> {
    flow_holding(world, path).map(|flow| flow.root.to_path_buf())
}

pub(crate) fn roots(world: &World) -> Vec<PathBuf> {
    world.flows().map(|flow| flow.root.to_path_buf()).collect()
}

/// An artifact as beadloom composes it. It is refused where beadloom would stop.
pub(crate) fn compose(world: &World, path: &Path, kind: &str, name: &str) -> Result<Composition> {
    let flow = the_flow(world, path)?;
    if flow.templates.is_err() {
        return Err(Error::refused(&flow.obstacles(None), None));
    }
    let artifact = find_artifact(flow, kind, name)?;
    let obstacles = flow.obstacles([artifact]);
    if !obstacles.is_empty() {
        return Err(Error::refused(&obstacles, None));
    }
    Ok(Composition::new(flow, artifact))
}

/// As much of an artifact as can be composed. Its notes say where beadloom would stop.
pub(crate) fn preview(
    world: &World,
    ArtifactId { root, label }: &ArtifactId,
) -> Result<Composition> {
    let flow = world.flows().find(|flow| *flow.root == **root);
    let composition = flow.and_then(|flow| Some(Composition::new(flow, flow.artifact(label)?)));
    composition.ok_or_else(|| Error::Usage(format!("this flow has no artifact `{label}`")))
}

/// A unified diff from what a generated file's composition is now to what the file holds.
pub(crate) fn difference(world: &World, file: &Path) -> Result<String> {
    let found = world.flows().find_map(|flow| flow.generated(file)?.difference(flow));
    found.ok_or_else(|| Error::Usage("this is no generated file, or it cannot be read".to_owned()))
}

/// Names an artifact of a flow.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ArtifactId {
    pub(crate) root: PathBuf,
    pub(crate) label: String,
}

/// The artifacts that a fragment is part of, or the one that a generated file holds.
pub(crate) fn artifacts_of(world: &World, file: &Path) -> Vec<ArtifactId> {
    let found = crate::ide::flow::artifacts_of(world, file).into_iter();
    found
        .map(|(flow, artifact)| ArtifactId {
            root: flow.root.to_path_buf(),
            label: artifact.label.clone(),
        })
        .collect()
}

fn find_artifact<'a>(flow: &'a Project, kind: &str, name: &str) -> Result<&'a Artifact> {
    flow.artifact(&format!("{kind}/{name}")).ok_or_else(|| {
        let of_kind = flow.artifacts.iter().filter(|artifact| artifact.kind.name() == kind);
        let names: Vec<_> = of_kind.map(|artifact| &artifact.name).collect();
        let hint = did_you_mean(nearest(name, &names));
        let names = listed(names);
        Error::Usage(format!(
            "there is no `{name}` among the {kind} templates, which are {names}{hint}"
        ))
    })
}

/// Who owes each duty and who is told it, with what was not inspected.
pub(crate) fn duties(world: &World, path: &Path) -> Result<DutyReport> {
    the_flow(world, path)?.duty_report().map_err(|why| Error::refused(&[why], None))
}

/// What [`write_artifacts`] would do.
#[derive(Debug, Default, Serialize)]
pub(crate) struct WritePreview {
    root: PathBuf,
    /// The files that would be written, as paths from the root.
    pub(crate) files: Vec<String>,
    /// A unified diff that applies at the root.
    pub(crate) diff: String,
    pub(crate) warning: Option<String>,
    pub(crate) errors: Vec<String>,
    pub(crate) notes: Vec<String>,
}

pub(crate) fn preview_writes(world: &World, path: &Path) -> Result<WritePreview> {
    let flow = the_flow(world, path)?;
    let mut preview = WritePreview { root: flow.root.to_path_buf(), ..WritePreview::default() };
    let plan = match flow.repairs() {
        Ok(plan) => plan,
        Err(errors) => return Ok(WritePreview { errors, ..preview }),
    };
    let mut add = |name: String, old: Option<&Text>, new: &str| {
        preview.diff += &unified_diff(&name, old.map(Text::with_bom).as_deref(), new);
        preview.files.push(name);
    };
    for (file, text) in &plan.writes {
        add(file.name.clone(), file.read.as_ref().ok(), text);
    }
    if let Some((path, text)) = flow.manifest_with(plan.digests) {
        add(flow.relative(path), flow.manifest_text(), &text);
    }
    let warning = flow.drift.warning.clone();
    Ok(WritePreview { warning, errors: plan.kept, notes: plan.notes, ..preview })
}

/// What to tell the user before [`write_artifacts`]: that the templates may be older than the files.
pub(crate) fn write_warning(world: &World, path: &Path) -> Result<Option<String>> {
    Ok(the_flow(world, path)?.drift.warning.clone())
}

/// What became of a flow's generated files.
#[derive(Debug, Default, Serialize)]
pub(crate) struct WriteReport {
    root: PathBuf,
    /// Paths from the root.
    pub(crate) written: Vec<String>,
    warning: Option<String>,
    /// Why each file that is still out of step was left alone, or why nothing was written.
    pub(crate) errors: Vec<String>,
    pub(crate) notes: Vec<String>,
}

/// Rewrites the stale and missing generated files, and records them in the manifest.
///
/// It goes by the saved files, as beadloom will when it checks the result.
pub(crate) fn write_artifacts(world: &mut World, path: &Path) -> Result<WriteReport> {
    let flow = the_flow(world, path)?;
    let mut report = if world.has_buffers() {
        let preferences = world.context().preferences(&flow.root);
        write_saved(&Project::load(&Disk::default(), world.settings(), preferences, &flow.root))
    } else {
        write_saved(flow)
    };
    for unsaved in unsaved_inputs(world, path)? {
        report.notes.push(format!("unsaved edits in {} were left out", flow.relative(&unsaved)));
    }
    for name in &report.written {
        world.touch(report.root.join(name));
    }
    Ok(report)
}

/// The fragments and the configuration of a flow that have unsaved edits.
pub(crate) fn unsaved_inputs(world: &World, path: &Path) -> Result<Vec<PathBuf>> {
    let flow = the_flow(world, path)?;
    let inputs = flow.fragments.keys().cloned().chain([flow.config_path()]);
    Ok(inputs.filter(|path| world.is_edited(path)).collect())
}

fn write_saved(flow: &Project) -> WriteReport {
    let mut report = WriteReport { root: flow.root.to_path_buf(), ..WriteReport::default() };
    let mut plan = match flow.repairs() {
        Ok(plan) => plan,
        Err(errors) => return WriteReport { errors, ..report },
    };
    for (file, text) in &plan.writes {
        // A new digest beside the old text would make that text a hand edit.
        if !report.write(&file.name, &file.path, file.read.as_ref().ok(), text) {
            plan.digests.remove(&file.name);
        }
    }
    if let Some((path, text)) = flow.manifest_with(plan.digests) {
        report.write(&flow.relative(path), path, flow.manifest_text(), &text);
    }
    report.errors.extend(plan.kept);
    WriteReport { warning: flow.drift.warning.clone(), notes: plan.notes, ..report }
}

impl WriteReport {
    pub(crate) fn summary(&self) -> String {
        match (self.written.len(), self.errors.is_empty() && self.notes.is_empty()) {
            (0, true) => "The generated files are up to date.".to_owned(),
            (0, false) => "Nothing was written.".to_owned(),
            (count, _) => format!("Wrote {}.", counted(count, "file")),
        }
    }

    /// Writes one file, records the outcome, and returns whether it succeeded.
    fn write(&mut self, name: &str, path: &Path, read: Option<&Text>, text: &str) -> bool {
        let mut changes = ChangeSet::default();
        let outcome = changes.replace(path, read, text).and_then(|()| changes.write());
        match &outcome {
            Ok(()) => self.written.push(name.to_owned()),
            Err(error) => self.errors.push(format!("{name} {}", error.reason)),
        }
        outcome.is_ok()
    }
}
