//! beadloom's agent flows: composes each role's text, and checks it against the role's duties.
//!
//! An *artifact* is one composed text, such as a role's instructions. Its *layers* are *fragments*:
//! beadloom's templates, then the project's own file. A role *owes* a duty if a `duty` marker lists
//! it, and is *told* the duty if its artifact has a `carries` marker.
//!
//! A flow has tens of files, so the whole project is loaded again when one of them changes.

mod advice;
mod caveats;
pub(crate) mod codes;
mod compose;
mod config;
mod drift;
mod duties;
mod facts;
mod findings;
mod fixes;
mod fragment;
mod headings;
mod install;
mod launch;
mod occurrences;
mod other_files;
mod package;
mod report;
mod role_map;
mod stack;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

pub(crate) use caveats::FALLBACK_NOTICE_NOTE;
use compose::Composer;
pub(crate) use compose::{Artifact, Fragments, Kind};
use config::Config;
pub(crate) use config::{EXCLUSION_KEYS, GUARD_KEYS, KEYS, STRICTNESS_VALUES, SUPPRESSION_KEYS};
use drift::Drift;
pub(crate) use drift::{Generated, State, may_be_generated};
use duties::Verdict;
pub(crate) use duties::{Duty, MarkerSite};
pub(crate) use fragment::Fragment;
pub(crate) use launch::LaunchGaps;
use package::Package;
pub(crate) use report::{Cell, DutyReport, Row};

use crate::model::{Audit, Files, Finding, Preferences, Settings, Unreadable, slashed};

pub(crate) const CONFIG_FILE: &str = ".beadloom/flow.yml";
const FRAGMENTS_FOLDER: &str = ".beadloom/flow";

#[derive(Debug)]
pub(crate) struct Project {
    pub(crate) root: Arc<Path>,
    /// The template folder, or a message that says where it was looked for.
    pub(crate) templates: Result<PathBuf, String>,
    pub(crate) package: Package,
    pub(crate) config: Config,
    /// Every template and project fragment, composed or not.
    pub(crate) fragments: Fragments,
    pub(crate) artifacts: Vec<Artifact>,
    pub(crate) duties: BTreeMap<SmolStr, Duty>,
    pub(crate) verdicts: Vec<Verdict>,
    pub(crate) drift: Drift,
    /// What could not be read and has no finding of its own. Any layer may be missing for it.
    unreadable: Vec<Unreadable>,
    /// The files that passed a limit, so that some advice on their markers may be missing.
    partly_checked: Vec<String>,
    /// What was not checked in the files beside the flow.
    other_notes: Vec<String>,
    pub(crate) findings: BTreeMap<PathBuf, Vec<Finding>>,
}

impl Project {
    pub(crate) fn load(
        files: &dyn Files,
        settings: &Settings,
        preferences: &Preferences,
        root: &Path,
    ) -> Self {
        Self::reload(files, settings, preferences, root, &Fragments::new())
    }

    /// Like [`Self::load`], but those of the `earlier` fragments that have not changed are reused.
    pub(crate) fn reload(
        files: &dyn Files,
        settings: &Settings,
        preferences: &Preferences,
        root: &Path,
        earlier: &Fragments,
    ) -> Self {
        let (audit, disk) = (Audit::new(files), files);
        let files = &audit;
        let templates = install::find(disk, settings, preferences, root);
        let package = Package::read(files, templates.as_deref().ok());
        let config = match root.join(CONFIG_FILE) {
            path if files.has_file(&path) => Config::read(files, &path, &package),
            _ => stack::detect(disk, root, settings.is_live),
        };
        let mut project = Self::compose(files, root, templates, package, config, earlier);
        project.drift = Drift::read(files, &project);
        let failures = audit.failures().into_iter();
        project.unreadable =
            failures.filter(|one| !project.reports_failure_at(&one.path)).collect();
        if project.unreadable.is_empty() {
            project.verdicts = duties::judge(&project);
        } else {
            // Nothing is compared with a composition that may lack a layer.
            project.config.is_uncertain = true;
            project.drift = Drift::read(files, &project);
        }
        // Composition needs none of these files, so a failure to read one does not stop it.
        project.explain_drift(disk);
        let other_files = other_files::check(&project, disk);
        project.other_notes = other_files.notes;
        project.report_refusals(files, settings);
        project.report_verdicts();
        let advice = advice::gather(&project, files, settings.environment.today);
        project.partly_checked = advice.partly_checked;
        let (drift, role_map) =
            (drift::findings(&project, files), role_map::findings(&project, files));
        for (path, finding) in
            [drift, role_map, other_files.findings, advice.findings].into_iter().flatten()
        {
            project.report(&path, finding);
        }
        project
    }

    fn compose(
        files: &Audit<'_>,
        root: &Path,
        templates: Result<PathBuf, String>,
        package: Package,
        config: Config,
        earlier: &Fragments,
    ) -> Self {
        let (mut artifacts, mut fragments) = (Vec::new(), BTreeMap::new());
        if let Ok(templates) = &templates {
            let (package, config) = (&package, &config);
            let mut composer =
                Composer { files, root, templates, package, config, fragments, earlier };
            artifacts = composer.artifacts();
            composer.read_unused_fragments();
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
            unreadable: Vec::new(),
            partly_checked: Vec::new(),
            other_notes: Vec::new(),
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
    pub(crate) fn artifacts_using(&self, path: &Path) -> impl Iterator<Item = &Artifact> {
        self.artifacts
            .iter()
            .filter(move |artifact| artifact.layers.iter().any(|layer| layer.fragment.path == path))
    }

    /// Whether beadloom looks for markers in this file.
    pub(crate) fn inspects(&self, path: &Path) -> bool {
        self.artifacts_using(path).any(Artifact::is_inspected)
    }

    /// The fragments that have markers which beadloom ignores, sorted by path.
    pub(crate) fn uninspected(&self) -> impl Iterator<Item = &Arc<Fragment>> {
        self.fragments.values().filter(|fragment| {
            fragment.error.is_none()
                && !fragment.markers.is_empty()
                && !self.inspects(&fragment.path)
        })
    }

    fn has_installed_templates(&self) -> bool {
        self.templates.as_ref().is_ok_and(|folder| self.is_installed(folder))
    }

    /// Whether the file is a template in an installed beadloom. Fixes never edit those.
    pub(crate) fn is_installed(&self, path: &Path) -> bool {
        let is_template = self.templates.as_ref().is_ok_and(|folder| path.starts_with(folder));
        // In beadloom's own repository, the templates are the project's files.
        let is_project_file = path.strip_prefix(&self.root).is_ok_and(|inside| {
            inside.iter().all(|part| part != "site-packages" && part != "dist-packages")
        });
        is_template && !is_project_file
    }
}
