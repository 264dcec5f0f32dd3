//! beadloom's agent flows: what each role is told, and whether that is what it owes.
//!
//! A flow is tens of files, so a project is simply loaded again when one of them changes.

mod advice;
mod caveats;
pub(crate) mod codes;
mod compose;
mod config;
mod drift;
mod duties;
mod findings;
mod fixes;
mod fragment;
mod install;
mod occurrences;
mod package;
mod report;
mod stack;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

pub(crate) use caveats::STAND_IN_NOTE;
use compose::Composer;
pub(crate) use compose::{Artifact, Kind};
use config::Config;
pub(crate) use config::{KEYS, SUPPRESSION_KEYS};
use drift::Drift;
pub(crate) use drift::{Generated, State, may_be_generated};
use duties::Verdict;
pub(crate) use duties::{Duty, Site};
pub(crate) use fragment::Fragment;
use package::Package;
pub(crate) use report::{Cell, DutyReport, Row};

use crate::model::{Files, Finding, Preferences, Settings, slashed};

pub(crate) const CONFIG_FILE: &str = ".beadloom/flow.yml";
const FRAGMENTS_FOLDER: &str = ".beadloom/flow";

#[derive(Debug)]
pub(crate) struct Project {
    pub(crate) root: Arc<Path>,
    /// The template folder, or where it was looked for.
    pub(crate) templates: Result<PathBuf, String>,
    pub(crate) package: Package,
    pub(crate) config: Config,
    /// Every template and project fragment, composed or not.
    pub(crate) fragments: BTreeMap<PathBuf, Arc<Fragment>>,
    pub(crate) artifacts: Vec<Artifact>,
    pub(crate) duties: BTreeMap<SmolStr, Duty>,
    pub(crate) verdicts: Vec<Verdict>,
    pub(crate) drift: Drift,
    /// The files in which some advice was not looked for.
    skimmed: Vec<String>,
    pub(crate) findings: BTreeMap<PathBuf, Vec<Finding>>,
}

impl Project {
    pub(crate) fn load(
        files: &dyn Files,
        settings: &Settings,
        preferences: &Preferences,
        root: &Path,
    ) -> Self {
        let mut project = Self::compose(files, settings, preferences, root);
        project.verdicts = duties::judge(&project);
        project.drift = Drift::read(files, &project);
        project.report_refusals(files, settings);
        project.report_verdicts();
        let advice = advice::gather(&project, files, settings.environment.today);
        project.skimmed = advice.skimmed;
        for (path, finding) in drift::findings(&project, files).into_iter().chain(advice.findings) {
            project.report(&path, finding);
        }
        project
    }

    fn compose(
        files: &dyn Files,
        settings: &Settings,
        preferences: &Preferences,
        root: &Path,
    ) -> Self {
        let templates = install::find(files, settings, preferences, root);
        let package = Package::read(files, templates.as_deref().ok());
        let config = match root.join(CONFIG_FILE) {
            path if files.is_file(&path) => Config::read(files, &path, &package),
            _ => stack::detect(files, root, settings.is_live),
        };
        let (mut artifacts, mut fragments) = (Vec::new(), BTreeMap::new());
        if let Ok(templates) = &templates {
            let (package, config) = (&package, &config);
            let mut composer = Composer { files, root, templates, package, config, fragments };
            artifacts = composer.artifacts();
            composer.read_the_rest();
            fragments = composer.fragments;
        }
        Self {
            root: root.into(),
            templates,
            package,
            config,
            fragments,
            duties: duties::gather(&artifacts),
            artifacts,
            verdicts: Vec::new(),
            drift: Drift::default(),
            skimmed: Vec::new(),
            findings: BTreeMap::new(),
        }
    }

    pub(crate) fn config_path(&self) -> PathBuf {
        self.root.join(CONFIG_FILE)
    }

    pub(crate) fn relative(&self, path: &Path) -> String {
        slashed(path, &self.root)
    }

    pub(crate) fn artifact(&self, label: &str) -> Option<&Artifact> {
        self.artifacts.iter().find(|artifact| artifact.label == label)
    }

    pub(crate) fn roles(&self) -> impl Iterator<Item = &Artifact> {
        self.artifacts.iter().filter(|artifact| artifact.kind == Kind::Roles)
    }

    pub(crate) fn role(&self, name: &str) -> Option<&Artifact> {
        self.roles().find(|role| role.name == name)
    }

    /// The artifacts that have this file as a layer.
    pub(crate) fn reached_by(&self, path: &Path) -> impl Iterator<Item = &Artifact> {
        let is_reached = move |a: &&Artifact| a.layers.iter().any(|l| l.fragment.path == path);
        self.artifacts.iter().filter(is_reached)
    }

    /// Whether the markers in this file count.
    pub(crate) fn inspects(&self, path: &Path) -> bool {
        self.reached_by(path).any(Artifact::is_inspected)
    }

    /// The fragments with markers that count for nothing, sorted by path.
    pub(crate) fn uninspected(&self) -> impl Iterator<Item = &Arc<Fragment>> {
        let marked = self.fragments.values().filter(|f| f.error.is_none() && !f.markers.is_empty());
        marked.filter(|fragment| !self.inspects(&fragment.path))
    }

    /// Whether the file is a template that belongs to an install, not to this project.
    pub(crate) fn is_installed(&self, path: &Path) -> bool {
        let is_site = |part: &std::ffi::OsStr| part == "site-packages" || part == "dist-packages";
        self.templates.as_ref().is_ok_and(|templates| path.starts_with(templates))
            && path.strip_prefix(&self.root).map_or(true, |inside| inside.iter().any(is_site))
    }
}
