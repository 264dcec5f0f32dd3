//! The IDD domain, as the world sees it. One catalogue covers every folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::context::note;
use super::tracked::Tracked;
use super::{Context, Judged, Projects, World};
use crate::idd::{
    Catalogue, Config, Source, form_of, is_bundle_file, kind_of, neighbouring_bundles,
};
use crate::model::{Audit, Files, Occurrence, Stale, Symbol, SymbolKind, Unreadable};

#[derive(Default)]
pub(super) struct Idd {
    /// The compositions, recipes and bundle files that are in view.
    recognised: BTreeSet<PathBuf>,
    /// The files in view that may be compositions, and could not be read.
    unreadable: BTreeMap<PathBuf, Unreadable>,
    searched: Vec<PathBuf>,
    catalogue: Option<Tracked<Catalogue>>,
}

impl World {
    /// `None` if there are no compositions in view.
    pub(crate) fn compositions(&self) -> Option<&Catalogue> {
        self.domains.idd.catalogue()
    }

    /// What is or may hold a composition, and could not be read or does not parse.
    pub(crate) fn unread_compositions(&self) -> Vec<PathBuf> {
        let documents = self.compositions().into_iter().flat_map(Catalogue::documents);
        let refused = documents.filter(|(_, document)| document.is_refused);
        let unrecognised = self.domains.idd.unreadable.keys().cloned();
        refused
            .map(|(path, _)| path.to_owned())
            .chain(unrecognised)
            .chain(self.unsearched_folders())
            .collect()
    }
}

impl Idd {
    fn catalogue(&self) -> Option<&Catalogue> {
        self.catalogue.as_ref().map(|tracked| &tracked.value)
    }

    /// The files that may have findings.
    fn documents(&self) -> impl Iterator<Item = PathBuf> {
        self.catalogue().into_iter().flat_map(|catalogue| {
            let documents = catalogue.documents().map(|(path, _)| path.to_owned());
            documents.chain(catalogue.refusals.keys().cloned())
        })
    }

    fn occurrences_where(
        &self,
        is_wanted: impl Fn(&Occurrence) -> bool,
    ) -> Vec<(PathBuf, Occurrence)> {
        let files = self.catalogue().into_iter().flat_map(Catalogue::occurrences);
        let all = files.flat_map(|(path, found)| found.iter().map(move |one| (path, one)));
        all.filter(|(_, one)| is_wanted(one))
            .map(|(path, one)| (path.clone(), one.clone()))
            .collect()
    }

    /// Returns whether any of the files is, or was, one of ours.
    fn recognise(&mut self, context: &Context, changed: &[PathBuf]) -> bool {
        let files = &Audit::new(context.files());
        let is_ours = |path: &Path| {
            let is_bundle = is_bundle_file(path) && files.is_file(path);
            context.survey.has(path) && (is_bundle || kind_of(files, path).is_some())
        };
        let candidates = changed.par_iter().filter(|path| form_of(path).is_some());
        let judged: Vec<_> = candidates.map(|path| (path, is_ours(path))).collect();
        let mut has_changed = false;
        for (path, is_ours) in judged {
            self.unreadable.remove(path);
            if is_ours {
                self.recognised.insert(path.clone());
            }
            has_changed |= is_ours || self.recognised.remove(path);
        }
        let failures =
            files.failures().into_iter().filter(|failure| context.survey.has(&failure.path));
        self.unreadable.extend(failures.map(|failure| (failure.path.clone(), failure)));
        has_changed
    }

    fn load(&self, context: &Context) -> Option<Tracked<Catalogue>> {
        let wanted = self.recognised.iter().filter(|path| !context.is_excluded(path));
        let mut bundles: Vec<_> =
            wanted.clone().filter(|path| is_bundle_file(path)).cloned().collect();
        let mut configs = BTreeMap::new();
        let source = |path: &PathBuf| {
            let kind = kind_of(context.files(), path)?;
            let preferences = context.preferences(path);
            let config = configs
                .entry(&preferences.path)
                .or_insert_with(|| Arc::new(Config::read(preferences)));
            Some(Source {
                path: path.clone(),
                kind,
                workspace: workspace_of(context, path),
                config: config.clone(),
            })
        };
        let sources: Vec<_> = wanted.filter_map(source).collect();
        (!sources.is_empty()).then(|| {
            Tracked::new(&context.overlay.cached(), |files| {
                let paths = sources.iter().map(|source| source.path.as_path());
                let neighbours = neighbouring_bundles(files, paths, &self.searched);
                bundles.extend(neighbours.into_iter().filter(|file| !context.is_excluded(file)));
                Catalogue::load(files, &context.settings, &sources, &bundles, &self.searched)
            })
        })
    }
}

/// The workspace folder that holds a file. For a lone file, the nearest folder that has agents.
fn workspace_of(context: &Context, path: &Path) -> PathBuf {
    let beside = path.parent().unwrap_or(path);
    let holding = context.survey.folders().iter().filter(|folder| path.starts_with(folder)).max();
    let found = holding.cloned().or_else(|| context.files().find_above(beside, "agents"));
    found.unwrap_or_else(|| beside.to_owned())
}

impl Projects for Idd {
    fn update(&mut self, context: &Context, changed: &[PathBuf], stale: &mut Stale) {
        let is_outdated = self.recognise(context, changed)
            || context.is_reconfigured
            || self.searched != context.survey.folders()
            || self.catalogue.as_ref().is_some_and(|tracked| tracked.is_affected_by(changed));
        if is_outdated {
            stale.extend(self.documents());
            self.searched = context.survey.folders().to_vec();
            self.catalogue = self.load(context);
            stale.extend(self.documents());
        }
    }

    fn roots(&self) -> Vec<Arc<Path>> {
        let documents = self.catalogue().into_iter().flat_map(Catalogue::documents);
        documents.map(|(_, document)| document.project.as_path().into()).collect()
    }

    fn files(&self) -> Vec<Arc<Path>> {
        self.documents().map(Arc::from).collect()
    }

    fn findings(&self, context: &Context, path: &Path, out: &mut Vec<Judged>) {
        for preferences in context.all_preferences().filter(|preferences| preferences.path == path)
        {
            let faults = Config::read(preferences).findings.into_iter();
            out.extend(faults.map(|finding| (preferences.folder().into(), finding)));
        }
        let Some(catalogue) = self.catalogue() else { return };
        if let Some(document) = catalogue.document(path) {
            let project: Arc<Path> = document.project.as_path().into();
            out.extend(
                catalogue.findings(path).into_iter().map(|finding| (project.clone(), finding)),
            );
        } else if let Some((project, refusal)) = catalogue.refusals.get(path) {
            out.push((project.as_path().into(), refusal.clone()));
        }
    }

    /// All else that was not checked has findings: `agent-unverified` and `sequence-unchecked`.
    fn notes(&self) -> Vec<(Arc<Path>, String)> {
        let documents = self.catalogue().into_iter().flat_map(Catalogue::documents);
        let with_recipes: BTreeSet<_> = documents
            .filter(|(_, file)| file.recipe.is_some())
            .map(|(_, file)| file.project.as_path())
            .collect();
        let limit = "in recipes, only agents, variables and `depends_on` were checked";
        let unrecognised = self.unreadable.values();
        let needed = self.catalogue.iter().flat_map(|tracked| &tracked.unreadable);
        unrecognised
            .map(|file| note(file, "any composition or recipe in it was not checked"))
            .chain(needed.map(|file| note(file, "compositions were checked without it")))
            .chain(with_recipes.into_iter().map(|bundle| (bundle.into(), limit.to_owned())))
            .collect()
    }

    fn occurrences(&self, _: &Context, path: &Path) -> Vec<Occurrence> {
        self.catalogue()
            .and_then(|catalogue| catalogue.occurrences().get(path))
            .cloned()
            .unwrap_or_default()
    }

    fn symbols(&self) -> Vec<(PathBuf, Occurrence)> {
        self.occurrences_where(|one| one.is_definition && one.symbol.kind == SymbolKind::Agent)
    }

    fn places(&self, _: &Context, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        self.occurrences_where(|one| one.symbol == *symbol)
    }
}
