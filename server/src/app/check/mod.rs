//! `check`: which findings are asked for, as a report, and how to mend them in bulk.

mod fingerprint;
mod fixes;
mod known;
mod mend;
mod report;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use self::fixes::FixView;
pub(super) use self::known::Known;
pub(crate) use self::mend::{Mending, mend};
pub(crate) use self::report::{CheckReport, Entry, Range, ReportedFile, Statistic};
use super::error::{Error, Result};
use super::fetch::Progress;
use super::open::{Selection, open_at};
use super::refusal::is_refusal;
use crate::model::{Rule, Severity, slashed};
use crate::text::{counted, listed};
use crate::world::World;

/// What to report of a world that was opened on `paths`.
pub(crate) struct Check<'a> {
    /// A file stands for itself. A folder stands for the projects below it, or else those around it.
    paths: &'a [PathBuf],
    /// The folder that files are named from.
    base: &'a Path,
    /// Empty for all.
    rules: Vec<&'static Rule>,
    /// The findings to leave out.
    known: Option<Known>,
}

impl<'a> Check<'a> {
    pub(crate) fn new(paths: &'a [PathBuf], base: &'a Path) -> Self {
        Self { paths, base, rules: Vec::new(), known: None }
    }

    pub(crate) fn select(self, codes: &[String]) -> Result<Self> {
        let rules =
            codes.iter().map(|code| super::rules::find(code.trim())).collect::<Result<_>>()?;
        Ok(Self { rules, ..self })
    }

    /// Leaves out what the same check finds at the base revision of the world's settings.
    pub(crate) fn only_new(self, world: &World, progress: Progress<'_>) -> Result<Self> {
        Ok(Self { known: Some(self.found_at_base(world, progress)?), ..self })
    }

    pub(super) fn found_at_base(&self, world: &World, progress: Progress<'_>) -> Result<Known> {
        let (settings, selection) = (world.settings(), Selection::Paths(self.paths));
        let earlier = open_at(&settings.base, settings, selection, &world.roots(), progress)?;
        Ok(Known::of(&self.everything(&earlier)))
    }

    pub(crate) fn report(&self, world: &World) -> Result<CheckReport> {
        if world.roots().is_empty() {
            return Err(Error::usage(
                "nothing to check: there is no throughline.toml, .beadloom/flow.yml, .beads, IDD \
                 composition or recipe at, below or above that path",
            ));
        }
        let mut report = self.everything(world);
        let mut left_out = Vec::new();
        if !self.rules.is_empty() {
            left_out = report.retain(|entry| self.rules.contains(&entry.finding.rule));
        }
        let mut old = Vec::new();
        if let Some(known) = &self.known {
            old = known.remove_from(&mut report);
        }
        let scope = Scope::new(world, self.paths);
        let is_covered = |entry: &Entry| scope.covers(&entry.root, &entry.path);
        let elsewhere = report.retain(is_covered);
        report.hidden =
            self.known.as_ref().map(|_| old.iter().filter(|one| is_covered(one)).count());

        report.notes = self.notes(world);
        report.notes.extend(errors_elsewhere(&elsewhere, self.base));
        let refusals = left_out.iter().chain(&old).filter(|entry| is_refusal(&entry.finding));
        let codes: BTreeSet<_> = refusals.map(|entry| entry.finding.rule.code).collect();
        if !codes.is_empty() {
            let codes = listed(codes);
            report.notes.push(format!(
                "not all was checked, because of findings that are not shown: {codes}"
            ));
        }
        Ok(report)
    }

    /// Every finding of the world, without notes.
    pub(super) fn everything(&self, world: &World) -> CheckReport {
        let report_on =
            |path: &Arc<Path>| ReportedFile::new(world, path, world.findings(path), self.base);
        let mut files: Vec<_> = world.files_to_check().par_iter().filter_map(report_on).collect();
        files.sort_by(|a, b| a.name.cmp(&b.name));
        files.dedup_by(|a, b| a.name == b.name);
        let projects = world.roots().len();
        CheckReport { files, notes: Vec::new(), projects, hidden: None, fixed: None }
    }

    fn notes(&self, world: &World) -> Vec<String> {
        let place = |(root, note): (Arc<Path>, String)| match slashed(&root, self.base).as_str() {
            "." => note,
            project => format!("{project}: {note}"),
        };
        let mut notes: Vec<_> = world.notes().into_iter().map(place).collect();
        let roots = world.roots();
        for path in self.paths {
            let meets_a_root =
                roots.iter().any(|root| root.starts_with(path) || path.starts_with(root));
            let requirements = world.requirements();
            if !meets_a_root
                && requirements.project_of(path).is_none()
                && !requirements.is_code(path)
            {
                notes.push(format!(
                    "{} was not checked: it is in no project",
                    slashed(path, self.base)
                ));
            }
        }
        notes
    }
}

/// An edit to one file often shows as an error in another, as when a link's target is removed.
fn errors_elsewhere(entries: &[Entry], base: &Path) -> Option<String> {
    let errors = entries.iter().filter(|entry| entry.finding.severity == Severity::Error);
    let files: BTreeSet<_> = errors.clone().map(|entry| slashed(&entry.path, base)).collect();
    (!files.is_empty()).then(|| {
        format!(
            "other files of the project have {}, which the named ones may cause; check the whole \
             project to see those in {}",
            counted(errors.count(), "error"),
            listed(files),
        )
    })
}

/// What some paths ask to have reported. A further path only ever adds to it.
struct Scope<'a> {
    paths: &'a [PathBuf],
    /// The projects that are reported whole; nothing if all are.
    roots: Option<BTreeSet<Arc<Path>>>,
}

impl<'a> Scope<'a> {
    fn new(world: &World, paths: &'a [PathBuf]) -> Self {
        let folders: Vec<_> = paths.iter().filter(|path| world.files().is_folder(path)).collect();
        let all = world.roots();
        let is_meant = |root: &&Arc<Path>| {
            folders.iter().any(|folder| {
                let has_own = || all.iter().any(|other| other.starts_with(folder));
                root.starts_with(folder) || folder.starts_with(root) && !has_own()
            })
        };
        let roots =
            (folders.len() < paths.len()).then(|| all.iter().filter(is_meant).cloned().collect());
        Self { paths, roots }
    }

    fn covers(&self, root: &Path, file: &Path) -> bool {
        self.roots.as_ref().is_none_or(|roots| roots.contains(root))
            || self.paths.iter().any(|path| file.starts_with(path))
    }
}
