//! beadloom's agent flows: what each role is told, and whether that is what it owes.
//!
//! A flow is tens of files, so a project is simply loaded again when one of them changes.

mod advice;
pub(crate) mod codes;
mod compose;
mod config;
mod drift;
mod duties;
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
pub(crate) use report::{Cell, Report, Row};

use crate::model::{Files, Finding, Preferences, Settings, Severity, slashed};
use crate::text::{Encoding, LineIndex, Span, line_at, listed};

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

    /// The suppression notice is in flowline's words, since beadloom's could not be read.
    pub(crate) fn has_stand_in_notice(&self) -> bool {
        self.templates.is_ok()
            && self.package.notice.is_none()
            && !self.config.suppressions.is_empty()
    }

    /// Why beadloom would compose nothing, or not these artifacts.
    pub(crate) fn obstacles<'a>(
        &self,
        artifacts: impl IntoIterator<Item = &'a Artifact>,
    ) -> Vec<String> {
        let lines = LineIndex::new(self.config.text.clone().unwrap_or_default().body);
        let refusals = self.config.refusals.iter().map(|refusal| {
            let line = lines.position(refusal.span.start(), Encoding::Utf8).line + 1;
            format!("{CONFIG_FILE}:{line}: {}", refusal.message)
        });
        let fragments = artifacts.into_iter().flat_map(|a| &a.layers).map(|layer| &layer.fragment);
        let unread = fragments.filter_map(|f| Some(format!("{} {}", f.label, f.error.as_ref()?)));
        self.templates.clone().err().into_iter().chain(refusals).chain(unread).collect()
    }

    /// What was not checked.
    pub(crate) fn notes(&self) -> Vec<String> {
        let Ok(_) = &self.templates else {
            return vec!["duties were not judged, for want of beadloom's templates".to_owned()];
        };
        let mut notes = vec![
            "duties are judged on composed files; one given only in a launch prompt is not seen"
                .to_owned(),
        ];
        if self.config.text.is_none() {
            let Config { tools, architecture, stack, .. } = &self.config;
            let assumed = listed(tools.iter().chain(architecture).chain(stack));
            notes.push(format!("there is no {CONFIG_FILE}, so {assumed} are assumed"));
        }
        let commands = self.package.commands.iter().map(|name| format!("commands/{name}"));
        let wanted = commands.chain(["claude/CLAUDE".to_owned()]);
        let absent: Vec<_> = wanted.filter(|label| self.artifact(label).is_none()).collect();
        if !absent.is_empty() {
            notes.push(format!(
                "the templates have no core for {}, so nothing there was checked",
                listed(absent)
            ));
        }
        if self.has_stand_in_notice() {
            notes.push(STAND_IN_NOTE.to_owned());
        }
        if self.config.is_uncertain && self.drift.is_adopted {
            notes.push(
                "generated files were not compared, since the flow's layers are in doubt".into(),
            );
        }
        for file in &self.skimmed {
            notes.push(format!("{file} is too long or too tangled for all advice on its markers"));
        }
        notes
    }

    fn report(&mut self, path: &Path, finding: Finding) {
        self.findings.entry(path.to_owned()).or_default().push(finding);
    }

    /// Where to put a finding about the flow as a whole.
    fn anchor(&self, files: &dyn Files) -> (PathBuf, Span) {
        if let Some(text) = &self.config.text {
            return (self.config_path(), line_at(text, self.config.document.root.span.start()));
        }
        let folder = self.root.join(FRAGMENTS_FOLDER);
        let first = fragment::files_below(files, &folder).into_iter().next();
        (first.unwrap_or(folder), Span::default())
    }

    fn report_refusals(&mut self, files: &dyn Files, settings: &Settings) {
        if let Err(message) = &self.templates {
            let (path, span) = self.anchor(files);
            let severity = if settings.is_live { Severity::Warning } else { Severity::Error };
            let finding = Finding::new(codes::TEMPLATES_NOT_FOUND, span, message);
            self.report(&path, finding.with_severity(severity));
        }
        for refusal in self.config.refusals.clone() {
            self.report(&self.config_path(), refusal);
        }
        let composed =
            self.fragments.values().filter(|f| self.reached_by(&f.path).next().is_some());
        let unread = composed.filter_map(|f| Some((f.path.clone(), f.error.as_ref()?.finding())));
        for (path, finding) in unread.collect::<Vec<_>>() {
            self.report(&path, finding);
        }
    }

    /// beadloom repeats a shared fragment's finding for each role; one underline is enough.
    fn report_verdicts(&mut self) {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut marked = Vec::new();
        for verdict @ Verdict { site, finding } in &self.verdicts {
            let path = &site.fragment.path;
            if seen.insert((path, finding.span, finding.rule.code, &finding.role)) {
                let is_helped = marked.len() < fixes::allowance(self);
                let finding =
                    if is_helped { fixes::helped(self, verdict) } else { finding.clone() };
                marked.push((path.clone(), finding));
            }
        }
        for (path, finding) in marked {
            self.report(&path, finding);
        }
    }
}

pub(crate) const STAND_IN_NOTE: &str = "the suppression notice is in flowline's words, since \
    beadloom's flow_suppression.py could not be read beside the templates";
