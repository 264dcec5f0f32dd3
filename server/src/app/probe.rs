//! Prepares and runs a composition probe, which tests that a bead composes its dependencies.

use std::path::{Path, PathBuf};

use super::error::{Error, Result};
pub(crate) use crate::load::Cancel;
use crate::load::Disk;
pub(crate) use crate::load::probe::{BeadSource, DEFAULT_TIMEOUT, ProbeOptions};
use crate::load::probe::{Probe, ProbeError, ProbedBead};
use crate::model::{Files, PREFERENCES_FILE, Preferences, Severity, codes, slashed};
use crate::probe::{Config, Tracker};
pub(crate) use crate::probe::{ProbeReport, Runner, Verdict};
use crate::text::{LineIndex, with_lf};
use crate::world::{World, rules};

/// Where the bead is looked for.
pub(crate) enum Beads<'a> {
    /// In the project at or above a folder, read now. This may run `bd`.
    Read { folder: &'a Path, source: BeadSource },
    /// In the exports that a world holds: that of `root`, or else the first that has the bead.
    /// This runs nothing.
    Indexed { world: &'a World, root: Option<&'a Path> },
}

pub(crate) struct ProbeRequest<'a> {
    /// The coordinator's id, with or without its prefix.
    pub(crate) bead: &'a str,
    /// The entry point, in place of the bead's own.
    pub(crate) entry_point: Option<String>,
    pub(crate) options: ProbeOptions,
}

/// Names a bead of a project.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct BeadId {
    pub(crate) root: PathBuf,
    pub(crate) id: String,
}

/// A probe that is ready to run, on any thread.
pub(crate) struct PreparedProbe {
    pub(crate) bead: BeadId,
    pub(crate) has_generator: bool,
    /// Doubtful settings in `flowline.toml`.
    pub(crate) setting_warnings: Vec<String>,
    probe: Probe,
}

pub(crate) fn prepare(beads: Beads<'_>, request: ProbeRequest<'_>) -> Result<PreparedProbe> {
    let id = request.bead;
    match beads {
        Beads::Read { folder, source } => {
            let disk = Disk::default();
            let root = folder.ancestors().find(|above| disk.is_folder(&above.join(".beads")));
            let root = root.ok_or_else(|| {
                Error::usage("no beads to read: there is no .beads folder here or above")
            })?;
            let preferences = match disk.find_above(folder, PREFERENCES_FILE) {
                Some(above) => Preferences::read(&disk, &above.join(PREFERENCES_FILE), &rules()),
                None => Preferences::default(),
            };
            let read = || ProbedBead::read(&disk, root, id, source, &Cancel::default());
            prepare_in(&disk, root, &preferences, read, request)
        }
        Beads::Indexed { world, root } => {
            let is_meant = |tracker: &&Tracker| match root {
                Some(root) => *tracker.root == *root,
                None => !tracker.export.matching(id).is_empty(),
            };
            let tracker = world.trackers().find(is_meant).ok_or_else(|| {
                Error::Usage(format!("No export in this workspace has a bead `{id}`."))
            })?;
            let preferences = world.context().preferences(&tracker.root);
            let read = || ProbedBead::in_export(&tracker.export, id);
            prepare_in(world.files(), &tracker.root, preferences, read, request)
        }
    }
}

/// The settings are checked before the bead is read, so that nothing runs on faulty ones.
fn prepare_in(
    files: &dyn Files,
    root: &Path,
    preferences: &Preferences,
    read_bead: impl FnOnce() -> Result<ProbedBead, ProbeError>,
    request: ProbeRequest<'_>,
) -> Result<PreparedProbe> {
    let config = Config::read(preferences);
    let setting_warnings = check_settings(files, root, preferences, &config)?;
    let mut probed = read_bead()?;
    if request.entry_point.is_some() {
        probed.subject.entry_point = request.entry_point;
    }
    Ok(PreparedProbe {
        bead: BeadId { root: root.to_owned(), id: probed.subject.bead.id.to_string() },
        has_generator: config.generator.is_some(),
        setting_warnings,
        probe: Probe::new(files, root, config, request.options, probed)?,
    })
}

/// Fails at the first error in the settings, and otherwise returns their warnings.
fn check_settings(
    files: &dyn Files,
    root: &Path,
    preferences: &Preferences,
    config: &Config,
) -> Result<Vec<String>> {
    let of_file = preferences.findings.iter().filter(|finding| finding.rule != codes::IGNORED_KEY);
    let findings: Vec<_> = of_file.chain(&config.findings).collect();
    if findings.is_empty() {
        return Ok(Vec::new());
    }
    let text = files.read(&preferences.path).unwrap_or_else(|error| error.salvage());
    let lines = LineIndex::new(text.body);
    let mut warnings = Vec::new();
    for finding in findings {
        let line = lines.line_number(finding.span.start());
        let message = format!("{}:{line}: {}", slashed(&preferences.path, root), finding.message);
        if finding.severity == Severity::Error {
            return Err(Error::Usage(message));
        }
        warnings.push(message);
    }
    Ok(warnings)
}

impl PreparedProbe {
    /// What is doubtful about the beads. The report repeats these.
    pub(crate) fn bead_warnings(&self) -> Vec<String> {
        self.probe.warnings()
    }

    /// What the generator would be asked.
    pub(crate) fn prompt(&self) -> Result<String> {
        Ok(with_lf(&self.probe.prompt()?).into_owned())
    }

    /// Blocks until there is a verdict. `on_step` is told of each step as it starts.
    pub(crate) fn run(self, cancel: &Cancel, on_step: &dyn Fn(&str)) -> Result<ProbeReport> {
        Ok(self.probe.run(cancel, on_step)?)
    }
}

impl From<ProbeError> for Error {
    fn from(error: ProbeError) -> Self {
        match error {
            ProbeError::Usage(why) => Self::Usage(why),
            ProbeError::Cancelled => Self::Cancelled,
        }
    }
}
