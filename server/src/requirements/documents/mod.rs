//! Published documents: the Markdown files that `[docs]` names, and their `tl:` regions.

mod directive;
mod glob;
mod judge;
mod render;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

pub(crate) use directive::{COLLAPSE_EXTERNAL, DIRECTIVES, Directive, Kind};

use self::glob::Expansion;
use super::config::Config;
use super::unreadable::UnreadableFolders;
use crate::model::{Audit, Behaviour, Files, ReadError, Unreadable};
use crate::syntax::directive::{Regions, scan};
use crate::text::Text;

pub(crate) struct Document {
    pub(crate) text: Text,
    pub(crate) regions: Regions,
    pub(crate) error: Option<ReadError>,
}

#[derive(Default)]
pub(crate) struct Documents {
    expansion: Expansion,
    pub(crate) by_path: BTreeMap<PathBuf, Document>,
    pub(super) unreadable: UnreadableFolders,
    /// By their openers, so that typing prose renders nothing.
    renderings: Mutex<FxHashMap<String, Option<judge::Rendering>>>,
    /// Worked out only when a region's fix is asked for, since every item must be judged.
    pub(super) has_mistaken_items: OnceLock<bool>,
}

/// What the documents' directives publish.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Published {
    pub(super) uids: FxHashSet<SmolStr>,
    /// Sorted, without repeats.
    pub(super) filters: Vec<String>,
    /// A document could not be read, so that anything may be published.
    pub(super) is_unknown: bool,
}

impl Document {
    fn read(files: &dyn Files, path: &Path) -> Self {
        let read = files.read(path);
        let text = read.clone().unwrap_or_default();
        Self { regions: scan(&text), text, error: read.err() }
    }

    pub(crate) fn directives(&self) -> impl Iterator<Item = Directive<'_>> {
        self.regions.regions.iter().map(|region| Directive { text: &self.text, region: *region })
    }
}

impl Documents {
    pub(super) fn read(files: &dyn Files, root: &Path, config: &Config) -> Self {
        let audit = Audit::new(files);
        let expansion = Expansion::new(&audit, root, config.document_globs.iter());
        let by_path = expansion
            .files
            .iter()
            .map(|path| (path.clone(), Document::read(files, path)))
            .collect();
        let unreadable = UnreadableFolders::new(files, root, audit.failures());
        Self { expansion, by_path, unreadable, ..Self::default() }
    }

    /// Gives the documents that came, went or changed, and the configuration if its findings did.
    pub(super) fn update(
        &mut self,
        files: &dyn Files,
        root: &Path,
        config: &Config,
        changed: &[PathBuf],
    ) -> Vec<PathBuf> {
        let mut moved = Vec::new();
        for path in changed {
            if let Some(document) = self.by_path.get_mut(path).filter(|_| files.is_file(path)) {
                *document = Document::read(files, path);
                moved.push(path.clone());
            } else if self.expansion.may_depend_on(files, path) {
                let before = std::mem::replace(self, Self::read(files, root, config));
                moved.extend(
                    (before.unreadable != self.unreadable).then(|| config.path.to_path_buf()),
                );
                moved.extend(before.by_path.into_keys().chain(self.by_path.keys().cloned()));
                break;
            }
        }
        if !moved.is_empty() {
            self.forget_outdated_renderings();
        }
        moved
    }

    /// The broken links that a glob leads through.
    pub(crate) fn gaps(&self) -> &[Unreadable] {
        self.unreadable.gaps()
    }

    /// The globs at which `tl docs` stops, after 4.2.0, because they match no file.
    pub(crate) fn unmatched_globs(&self, config: &Config) -> &[String] {
        if config.behaviour == Behaviour::V5 { &self.expansion.unmatched } else { &[] }
    }

    /// `unused` asks what is published by anything but a catalog.
    pub(super) fn published(&self, counts_catalogs: bool) -> Published {
        let is_unknown = self.unreadable.hides_anything()
            || self.by_path.values().any(|document| document.error.is_some());
        let mut published = Published { is_unknown, ..Published::default() };
        for directive in self.by_path.values().flat_map(Document::directives) {
            match directive.kind() {
                Some(Kind::Item) => drop(published.uids.insert(directive.argument().into())),
                Some(Kind::Catalog) if !counts_catalogs => {}
                Some(Kind::Catalog | Kind::Table | Kind::Matrix | Kind::Count) => {
                    published.filters.push(
                        crate::text::with_lf(directive.filter_span().of(directive.text)).into(),
                    );
                }
                _ => {}
            }
        }
        published.filters.sort();
        published.filters.dedup();
        published
    }
}
