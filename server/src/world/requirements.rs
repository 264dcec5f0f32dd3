//! The requirements domain, as the world sees it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::survey::{Marker, is_markdown};
use super::{Context, Judged, Projects};
use crate::model::{Occurrence, Settings, Stale, Symbol, SymbolKind};
use crate::requirements::{CONFIG_FILE, Workspace};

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
        let markdown: Vec<_> = changed.iter().filter(|path| is_markdown(path)).collect();
        self.workspace
            .update_mentions(context.files(), &markdown, &|path| context.survey.has(path));
        stale.extend(markdown.into_iter().cloned());
        let with_setting = |root: PathBuf| {
            let setting = context.preferences(&root.join(CONFIG_FILE)).throughline;
            (root, context.settings.throughline.or(setting))
        };
        let wanted = roots.into_iter().map(with_setting).collect();
        self.workspace.update(context.files(), wanted, changed, stale);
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
