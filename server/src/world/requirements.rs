//! The requirements domain, as the world sees it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::survey::Marker;
use super::{Context, Judged, Projects};
use crate::model::{CodeSettings, Occurrence, Settings, Stale, Symbol, SymbolKind};
use crate::requirements::{CONFIG_FILE, Surveyed, Workspace};

pub(super) struct Requirements {
    pub(super) workspace: Workspace,
}

impl Requirements {
    pub(super) fn new(settings: &Settings) -> Self {
        Self { workspace: Workspace::new(settings.is_strict) }
    }
}

fn is_own(symbol: &Symbol) -> bool {
    matches!(symbol.kind, SymbolKind::Item | SymbolKind::Namespace)
}

impl Projects for Requirements {
    fn update(&mut self, context: &Context, changed: &[PathBuf], stale: &mut Stale) {
        let mut roots = context.roots(Marker::Requirements);
        // A jump into the cache opens a file of a source, which is read as its borrower sees it.
        if !roots.iter().all(|root| context.is_cached(root)) {
            roots.retain(|root| !context.is_cached(root));
        }
        let with_setting = |root: PathBuf| {
            let setting = context.preferences(&root.join(CONFIG_FILE)).throughline;
            (root, context.settings.throughline.or(setting))
        };
        let wanted = roots.into_iter().map(with_setting).collect();
        self.workspace.update(context.files(), wanted, context, changed, stale);
        if context.is_reconfigured {
            stale.extend(self.workspace.files());
        }
    }

    fn roots(&self) -> Vec<Arc<Path>> {
        self.workspace.projects().map(|project| project.root.clone()).collect()
    }

    fn files(&self) -> Vec<Arc<Path>> {
        self.workspace.files().collect()
    }

    fn findings(&self, context: &Context, path: &Path, out: &mut Vec<Judged>) {
        self.workspace.findings(context.files(), path, out);
    }

    fn notes(&self) -> Vec<(Arc<Path>, String)> {
        self.workspace.notes().collect()
    }

    fn occurrences(&self, context: &Context, path: &Path) -> Vec<Occurrence> {
        self.workspace.occurrences(context.files(), path)
    }

    fn places(&self, _: &Context, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        if is_own(symbol) { self.workspace.places(symbol) } else { Vec::new() }
    }

    fn definitions(&self, _: &Context, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        if is_own(symbol) { self.workspace.definitions(symbol) } else { Vec::new() }
    }
}

impl Surveyed for Context {
    fn paths(&self) -> Vec<&Path> {
        self.survey.paths().collect()
    }

    fn has(&self, path: &Path) -> bool {
        self.survey.has(path)
    }

    fn is_excluded(&self, path: &Path) -> bool {
        self.is_excluded(path)
    }

    fn searched_from(&self, path: &Path) -> Option<&Path> {
        self.survey.searched_from(path)
    }

    fn code_settings(&self, root: &Path) -> CodeSettings {
        self.preferences(&root.join(CONFIG_FILE)).code.clone()
    }

    fn is_rearranged(&self) -> bool {
        self.is_reconfigured || self.survey.has_new_starts
    }
}
