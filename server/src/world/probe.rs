//! The probe domain, as the world sees it.
//!
//! An export is indexed only when it changes. Other files are searched for ids when asked about.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::context::note;
use super::survey::Marker;
use super::tracked::Tracked;
use super::{Context, Judged, Projects, World};
use crate::model::{Occurrence, Stale, Symbol, SymbolKind};
use crate::probe::{Config, Export, Tracker};

#[derive(Default)]
pub(super) struct Probes {
    trackers: BTreeMap<PathBuf, Tracked<Tracker>>,
    /// The surveyed documents and the open files.
    in_view: BTreeSet<PathBuf>,
    /// The last verdict on each bead, by root and id.
    pub(super) verdicts: BTreeMap<(PathBuf, String), String>,
}

impl World {
    /// The beads of the nearest project at or above a path.
    pub(crate) fn tracker(&self, path: &Path) -> Option<&Tracker> {
        self.domains.probes.tracker(path)
    }

    pub(crate) fn trackers(&self) -> impl Iterator<Item = &Tracker> {
        self.domains.probes.trackers()
    }

    /// Gives beads to a project that has no export. They last until an export appears.
    pub(crate) fn set_beads(&mut self, root: &Path, export: Export) {
        let probes = &mut self.domains.probes;
        if let Some(tracked) = probes.trackers.get_mut(root).filter(|it| !it.value.has_file()) {
            tracked.value.export = export;
            self.stale.extend(probes.files_below(root));
        }
    }

    pub(crate) fn last_verdict(&self, root: &Path, bead: &str) -> Option<&str> {
        self.domains.probes.verdicts.get(&(root.to_owned(), bead.to_owned())).map(String::as_str)
    }

    pub(crate) fn set_verdict(&mut self, root: &Path, bead: &str, verdict: String) {
        self.domains.probes.verdicts.insert((root.to_owned(), bead.to_owned()), verdict);
    }
}

impl Probes {
    fn tracker(&self, path: &Path) -> Option<&Tracker> {
        let above = self.trackers().filter(|tracker| path.starts_with(&tracker.root));
        above.last()
    }

    /// Sorted by root.
    fn trackers(&self) -> impl Iterator<Item = &Tracker> {
        self.trackers.values().map(|tracked| &tracked.value).filter(|tracker| tracker.is_project)
    }

    /// The tracker of a file, unless the file is neither surveyed nor open.
    fn tracker_in_view(&self, path: &Path) -> Option<&Tracker> {
        self.tracker(path).filter(|tracker| tracker.path == path || self.in_view.contains(path))
    }

    /// The files that may name the beads of a root, its export among them.
    fn files_below(&self, root: &Path) -> BTreeSet<PathBuf> {
        let below = self.in_view.range(root.to_owned()..).take_while(|path| path.starts_with(root));
        below.cloned().chain([root.join(crate::probe::EXPORT_FILE)]).collect()
    }
}

impl Projects for Probes {
    fn update(&mut self, context: &Context, changed: &[PathBuf], stale: &mut Stale) {
        for path in changed {
            let was_in_view = self.in_view.remove(path);
            let is_in_view = context.survey.has_document(path);
            if is_in_view {
                self.in_view.insert(path.clone());
            }
            if (was_in_view || is_in_view) && self.tracker(path).is_some() {
                stale.extend([path.clone()]);
            }
        }
        let roots = context.roots(Marker::Beads);
        let is_outdated = |root: &PathBuf, tracked: &mut Tracked<Tracker>| {
            !roots.contains(root) || tracked.is_affected_by(changed)
        };
        let mut changed_roots: BTreeSet<_> =
            self.trackers.extract_if(.., is_outdated).map(|(root, _)| root).collect();
        for root in roots {
            if !self.trackers.contains_key(&root) {
                let tracker = Tracked::new(context.files(), |files| Tracker::load(files, &root));
                self.trackers.insert(root.clone(), tracker);
                changed_roots.insert(root);
            } else if context.is_reconfigured {
                changed_roots.insert(root);
            }
        }
        changed_roots.iter().for_each(|root| stale.extend(self.files_below(root)));
    }

    fn roots(&self) -> Vec<Arc<Path>> {
        self.trackers().map(|tracker| tracker.root.clone()).collect()
    }

    fn files(&self) -> Vec<Arc<Path>> {
        self.trackers().flat_map(|tracker| self.files_below(&tracker.root)).map(Arc::from).collect()
    }

    fn findings(&self, context: &Context, path: &Path, out: &mut Vec<Judged>) {
        for preferences in context.all_preferences().filter(|preferences| preferences.path == path)
        {
            let faults = Config::read(preferences).findings.into_iter();
            out.extend(faults.map(|finding| (preferences.folder().into(), finding)));
        }
        if let Some(tracker) = self.tracker_in_view(path) {
            let findings = tracker.findings(context.files(), path, context.settings.is_strict);
            out.extend(findings.into_iter().map(|finding| (tracker.root.clone(), finding)));
        }
    }

    fn notes(&self) -> Vec<(Arc<Path>, String)> {
        let own =
            self.trackers().filter_map(|tracker| Some((tracker.root.clone(), tracker.note()?)));
        let unreadable = self.trackers.values().flat_map(|tracked| &tracked.unreadable);
        own.chain(unreadable.map(|file| note(file, "beads were checked without it"))).collect()
    }

    fn occurrences(&self, context: &Context, path: &Path) -> Vec<Occurrence> {
        let Some(tracker) = self.tracker_in_view(path) else { return Vec::new() };
        let text = tracker.text(context.files(), path);
        tracker
            .export
            .mentions(&text)
            .map(|span| tracker.occurrence(path, span.of(&text), span))
            .collect()
    }

    fn places(&self, context: &Context, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        let Some(tracker) = self.tracker(&symbol.scope).filter(|_| symbol.kind == SymbolKind::Bead)
        else {
            return Vec::new();
        };
        let mut paths = self.files_below(&tracker.root);
        paths.retain(|path| self.tracker(path).is_some_and(|own| own.root == tracker.root));
        let places_in = |path: &PathBuf| -> Vec<_> {
            let text = tracker.text(context.files(), path);
            let spans = Export::mentions_of(&symbol.name, &text);
            spans.map(|span| (path.clone(), tracker.occurrence(path, &symbol.name, span))).collect()
        };
        paths.par_iter().flat_map_iter(places_in).collect()
    }

    fn definitions(&self, _: &Context, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        let tracker = self.tracker(&symbol.scope).filter(|_| symbol.kind == SymbolKind::Bead);
        let defined = |tracker: &Tracker| {
            let span = tracker.export.definition(&symbol.name).filter(|_| tracker.has_file())?;
            Some((tracker.path.clone(), symbol.clone().defined_at(span)))
        };
        tracker.and_then(defined).into_iter().collect()
    }
}
