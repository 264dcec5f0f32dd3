//! Prepares and runs a composition probe, which tests that a bead composes its dependencies.

use std::path::{Path, PathBuf};

use super::error::{Error, Result};
pub(crate) use crate::load::Cancel;
use crate::load::Disk;
pub(crate) use crate::load::probe::{BeadSource, DEFAULT_TIMEOUT, ProbeOptions};
use crate::load::probe::{Beads, Probe, ProbeError, ProbedBead};
use crate::model::{Files, PREFERENCES_FILE, Preferences, Severity, codes, slashed};
use crate::probe::{Config, Export, Subject, Tracker, is_project};
pub(crate) use crate::probe::{ProbeReport, Runner, Verdict};
use crate::text::{LineIndex, with_lf};
use crate::world::{World, rules};

/// A project whose beads and settings were read just now.
pub(crate) struct Project {
    root: PathBuf,
    config: Config,
    beads: Beads,
    /// Doubtful settings in `flowline.toml`.
    pub(crate) setting_warnings: Vec<String>,
}

#[derive(serde::Serialize)]
pub(crate) struct Coordinator {
    pub(crate) bead: String,
    pub(crate) title: String,
    pub(crate) status: String,
    pub(crate) dependencies: Vec<String>,
    /// The test that it names.
    pub(crate) test: Option<String>,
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
    probe: Probe,
}

impl Project {
    /// The project at or above a folder. This may run `bd`, but not if the settings are faulty.
    pub(crate) fn read(folder: &Path, source: BeadSource) -> Result<Self> {
        let disk = Disk::default();
        let root = folder.ancestors().find(|above| is_project(&disk, above)).ok_or_else(|| {
            Error::usage("no beads to read: no .beads folder here or above holds a project")
        })?;
        let preferences = match disk.find_above(folder, PREFERENCES_FILE) {
            Some(above) => Preferences::read(&disk, &above.join(PREFERENCES_FILE), &rules()),
            None => Preferences::default(),
        };
        let config = Config::read(&preferences);
        let setting_warnings = check_settings(&disk, root, &preferences, &config)?;
        let beads = Beads::read(&disk, root, source, &Cancel::default())?;
        Ok(Self { root: root.to_owned(), config, beads, setting_warnings })
    }

    /// What is doubtful about the source of the beads. Each probe's report repeats these.
    pub(crate) fn source_warnings(&self) -> Vec<String> {
        self.beads.warnings()
    }

    /// Sorted by id.
    pub(crate) fn coordinators(&self) -> Vec<Coordinator> {
        let export = &self.beads.export;
        let describe = |bead| {
            let Subject { bead, dependencies, .. } = Subject::new(bead, export);
            Coordinator {
                bead: bead.id.into(),
                title: bead.title,
                status: bead.status,
                dependencies: dependencies.into_iter().map(|it| it.id.into()).collect(),
                test: bead.test,
            }
        };
        let mut all: Vec<_> = export.coordinator_beads().map(describe).collect();
        all.sort_by(|a, b| a.bead.cmp(&b.bead));
        all
    }

    pub(crate) fn prepare(&self, request: ProbeRequest<'_>) -> Result<PreparedProbe> {
        let probed = self.beads.find(request.bead, &Cancel::default())?;
        PreparedProbe::new(&Disk::default(), &self.root, self.config.clone(), probed, request)
    }
}

/// Looks in the beads that a world holds: those of `root`, or else the first that have the bead.
/// This runs nothing.
pub(crate) fn prepare_indexed(
    world: &World,
    root: Option<&Path>,
    request: ProbeRequest<'_>,
) -> Result<PreparedProbe> {
    let id = request.bead;
    let is_meant = |tracker: &&Tracker| match root {
        Some(root) => *tracker.root == *root,
        None => !tracker.export.matching(id).is_empty(),
    };
    let tracker = world
        .trackers()
        .find(is_meant)
        .ok_or_else(|| Error::Usage(format!("No export in this workspace has a bead `{id}`.")))?;
    let preferences = world.context().preferences(&tracker.root);
    let config = Config::read(preferences);
    check_settings(world.files(), &tracker.root, preferences, &config)?;
    let mut probed = ProbedBead::in_export(&tracker.export, id)?;
    if !tracker.has_file() {
        probed.source = "bd";
    }
    PreparedProbe::new(world.files(), &tracker.root, config, probed, request)
}

/// Runs `bd`, for a project that has no export.
pub(crate) fn read_through_bd(root: &Path, cancel: &Cancel) -> Result<Export> {
    Ok(Beads::read(&Disk::default(), root, BeadSource::Bd, cancel)?.export)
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
    fn new(
        files: &dyn Files,
        root: &Path,
        config: Config,
        mut probed: ProbedBead,
        request: ProbeRequest<'_>,
    ) -> Result<Self> {
        if request.entry_point.is_some() {
            probed.subject.entry_point = request.entry_point;
        }
        Ok(Self {
            bead: BeadId { root: root.to_owned(), id: probed.subject.bead.id.to_string() },
            probe: Probe::new(files, root, config, request.options, probed)?,
        })
    }

    /// Whether there is a test, or a generator to write one.
    pub(crate) fn has_test_source(&self) -> bool {
        self.probe.has_test_source()
    }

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
