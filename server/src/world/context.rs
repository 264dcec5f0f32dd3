//! What every domain is given: files, settings, the survey and each `flowline.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::survey::Marker;
use super::{Judged, Overlay, Survey};
use crate::model::{Files, PREFERENCES_FILE, Preferences, Settings, Stale, Unreadable};
use crate::text::listed;

pub(crate) struct Context {
    pub(super) overlay: Overlay,
    pub(super) settings: Settings,
    pub(super) survey: Survey,
    /// By the folder that holds the file.
    preferences: BTreeMap<Arc<Path>, Preferences>,
    defaults: Preferences,
    /// Some `flowline.toml` changed in this update, which affects every project.
    pub(super) is_reconfigured: bool,
}

impl Context {
    pub(super) fn new(overlay: Overlay, settings: Settings) -> Self {
        let (preferences, defaults) = Default::default();
        let survey = Survey::new(&settings);
        Self { overlay, settings, survey, preferences, defaults, is_reconfigured: false }
    }

    pub(crate) fn files(&self) -> &dyn Files {
        &self.overlay
    }

    /// The nearest `flowline.toml` at or above a path.
    pub(crate) fn preferences(&self, path: &Path) -> &Preferences {
        self.preferences_above(path).next().unwrap_or(&self.defaults)
    }

    fn preferences_above<'a>(&'a self, path: &Path) -> impl Iterator<Item = &'a Preferences> {
        path.ancestors().filter_map(|folder| self.preferences.get(folder))
    }

    /// Each `flowline.toml` in view.
    pub(super) fn all_preferences(&self) -> impl Iterator<Item = &Preferences> {
        self.preferences.values()
    }

    pub(super) fn is_excluded(&self, path: &Path) -> bool {
        self.preferences_above(path).any(|preferences| preferences.excludes(path))
    }

    pub(super) fn is_cached(&self, path: &Path) -> bool {
        self.settings.cache.is_absolute() && path.starts_with(&self.settings.cache)
    }

    /// The roots of one kind of project that are not excluded.
    pub(super) fn roots(&self, marker: Marker) -> BTreeSet<PathBuf> {
        self.survey.roots(marker).filter(|root| !self.is_excluded(root)).cloned().collect()
    }

    /// Brings the survey and the preferences up to date, and adds what that changed to `changed`.
    pub(super) fn update(&mut self, changed: &mut Vec<PathBuf>, stale: &mut Stale) {
        self.survey.update(&self.overlay, changed);
        changed.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        changed.dedup();
        let folders: Vec<&Path> =
            self.survey.roots(Marker::Preferences).map(PathBuf::as_path).collect();
        self.is_reconfigured = changed.iter().any(|path| path.ends_with(PREFERENCES_FILE))
            || !self.preferences.keys().map(|folder| &**folder).eq(folders.iter().copied());
        if self.is_reconfigured {
            let rules = super::rules();
            let read = |folder: &Path| {
                (
                    folder.into(),
                    Preferences::read(&self.overlay, &folder.join(PREFERENCES_FILE), &rules),
                )
            };
            let before =
                std::mem::replace(&mut self.preferences, folders.into_iter().map(read).collect());
            stale.extend(
                before.values().chain(self.preferences.values()).map(|file| file.path.clone()),
            );
        }
    }

    /// Forgets all but the buffers and where to look. Returns the paths to start again from.
    pub(super) fn reset(&mut self, settings: Settings) -> Vec<PathBuf> {
        self.settings = settings;
        self.preferences.clear();
        self.overlay.clear_cache();
        self.survey.reset(&self.settings)
    }

    pub(super) fn own_findings(&self, path: &Path) -> Vec<Judged> {
        let folder = path.parent().filter(|_| path.ends_with(PREFERENCES_FILE));
        let Some((folder, file)) = folder.and_then(|it| self.preferences.get_key_value(it)) else {
            return Vec::new();
        };
        file.findings.iter().map(|finding| (folder.clone(), finding.clone())).collect()
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = (Arc<Path>, String)> {
        let excluding = self.preferences.iter().filter(|(_, file)| file.excluded().len() > 0);
        let excluded = excluding.map(|(folder, file)| {
            (folder.clone(), format!("{PREFERENCES_FILE} excludes {}", listed(file.excluded())))
        });
        let unreadable = self.survey.unreadable().filter(|folder| !self.is_excluded(&folder.path));
        excluded.chain(unreadable.map(|folder| note(&folder, "it was not searched")))
    }
}

/// A note on the folder that holds what could not be read.
pub(super) fn note(unreadable: &Unreadable, outcome: &str) -> (Arc<Path>, String) {
    let folder = unreadable.path.parent().unwrap_or(&unreadable.path);
    (folder.into(), format!("{}; {outcome}", unreadable.describe(folder)))
}
