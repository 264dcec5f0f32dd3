//! Fills a catalogue: reads and checks each file, and then merges each bundle's files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::read::distinct;
use super::{Catalogue, IddFile, Source};
use crate::idd::bases;
use crate::idd::bundles::{Bundles, nearest_root};
use crate::idd::config::Config;
use crate::idd::merge::Merged;
use crate::idd::recognise::{Kind, kind_of};
use crate::idd::resolve::Resolver;
use crate::model::{Files, Finding, Search, Settings};

impl Catalogue {
    /// `sources` and `bundle_files` are the files to check and the bundles in view.
    pub(crate) fn load(
        files: &dyn Files,
        settings: &Settings,
        sources: &[Source],
        bundle_files: &[PathBuf],
        searched: &[PathBuf],
    ) -> Self {
        let mut loader = Loader {
            files,
            bundles: Bundles::new(files, bundle_files),
            resolvers: FxHashMap::default(),
            members: BTreeMap::new(),
            catalogue: Self { is_strict: settings.is_strict, ..Self::default() },
        };
        sources.iter().for_each(|source| loader.add(source));
        for (ResolverKey { bundle_root, workspace, .. }, resolver) in &mut loader.resolvers {
            loader.catalogue.occurrences.add_bundles(resolver);
            let project = bundle_root.as_ref().unwrap_or(workspace);
            for (path, refusal) in resolver.refusals() {
                loader.catalogue.refusals.insert(path.clone(), (project.clone(), refusal.clone()));
            }
        }
        loader.catalogue.occurrences.sort_and_dedup();
        loader.merge(sources, searched);
        loader.catalogue
    }
}

struct Loader<'a> {
    files: &'a dyn Files,
    bundles: Bundles<'a>,
    resolvers: FxHashMap<ResolverKey, Resolver<'a>>,
    /// The files of each bundle root.
    members: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    catalogue: Catalogue,
}

/// Files that agree on these find their agents in the same way, and share a resolver.
#[derive(PartialEq, Eq, Hash)]
struct ResolverKey {
    bundle_root: Option<PathBuf>,
    workspace: PathBuf,
    /// The folders above them that hold primitives.
    bases: Vec<PathBuf>,
    config: *const Config,
}

/// The bundle roots that one bundle loads, itself last.
struct LoadOrder<'a> {
    roots: Vec<PathBuf>,
    /// A file whose settings apply to them.
    settings_from: &'a Source,
}

impl Loader<'_> {
    fn add(&mut self, source: &Source) {
        let Source { path, kind, workspace, config } = source;
        let folder = path.parent().unwrap_or(path);
        let root = nearest_root(self.files, folder);
        if root.is_none() && *kind != Kind::Composition {
            return;
        }
        let key = ResolverKey {
            bundle_root: root.clone(),
            workspace: workspace.clone(),
            bases: bases::above(self.files, folder, workspace),
            config: Arc::as_ptr(config),
        };
        let resolver = self.resolvers.entry(key).or_insert_with_key(|key| {
            let visible = self.bundles.visible_from(root.as_deref(), config);
            Resolver::new(self.files, config.clone(), visible, &key.bases)
        });
        let project = root.clone().unwrap_or_else(|| workspace.clone());
        let document = IddFile::read(self.files, source, project, resolver);
        self.catalogue.occurrences.add(path, &document, resolver);
        // A file outside any bundle is merged with nothing but itself.
        self.members.entry(root.unwrap_or_else(|| path.clone())).or_default().insert(path.clone());
        self.catalogue.documents.insert(path.clone(), document);
    }

    /// Adds the findings of merging. Bundles outside the searched folders take part, but their files
    /// are dropped again afterwards.
    fn merge(&mut self, sources: &[Source], searched: &[PathBuf]) {
        if self.catalogue.documents.values().all(|document| document.compositions.is_empty()) {
            return;
        }
        let orders = self.load_orders(sources);
        let own: BTreeSet<_> = self.catalogue.documents.keys().cloned().collect();
        let occurrences = std::mem::take(&mut self.catalogue.occurrences);
        self.add_external_bundles(&orders, searched);
        let mut found = self.merge_findings(&orders);
        self.catalogue.occurrences = occurrences;
        self.catalogue.documents.retain(|path, _| own.contains(path));
        for (path, document) in &mut self.catalogue.documents {
            document.merge_findings = distinct(found.remove(path).unwrap_or_default());
        }
    }

    fn merge_findings(&self, orders: &[LoadOrder]) -> BTreeMap<PathBuf, Vec<Finding>> {
        let documents = &self.catalogue.documents;
        let mut found: BTreeMap<PathBuf, Vec<Finding>> = BTreeMap::new();
        for order in orders {
            let bundles = order.roots.iter().filter_map(|root| self.members.get(root));
            let mut inputs = Vec::new();
            for (source, paths) in bundles.enumerate() {
                inputs.extend(
                    paths.iter().flat_map(|path| documents[path].merge_inputs(source, path)),
                );
            }
            for (path, finding) in Merged::of(&inputs).findings {
                found.entry(path.to_owned()).or_default().push(finding);
            }
        }
        found
    }

    /// One for each bundle, and for each file outside any.
    fn load_orders<'s>(&mut self, sources: &'s [Source]) -> Vec<LoadOrder<'s>> {
        let roots: BTreeSet<_> =
            self.members.keys().chain(&self.bundles.workspace_roots).cloned().collect();
        let by_path: BTreeMap<_, _> = sources.iter().map(|source| (&source.path, source)).collect();
        let order = |root: PathBuf| {
            if let Some(&file) = by_path.get(&root) {
                return Some(LoadOrder { roots: vec![root], settings_from: file });
            }
            let member = self.members.get(&root).and_then(|paths| by_path.get(paths.first()?));
            let settings_from = member.copied().or(sources.first())?;
            let visible = self.bundles.visible_from(Some(&root), &settings_from.config);
            let roots = visible.load_order().into_iter().map(Path::to_owned).collect();
            Some(LoadOrder { roots, settings_from })
        };
        roots.into_iter().filter_map(order).collect()
    }

    /// Reads the bundles that lie outside the searched folders, only to merge with them.
    fn add_external_bundles(&mut self, orders: &[LoadOrder], searched: &[PathBuf]) {
        let mut seen = BTreeSet::new();
        for LoadOrder { roots, settings_from } in orders {
            let is_outside =
                |root: &&PathBuf| !searched.iter().any(|folder| root.starts_with(folder));
            for root in roots.iter().filter(is_outside).filter(|root| seen.insert(*root)) {
                for (path, _) in self.files.search(Search::below(root)).entries {
                    if !self.catalogue.documents.contains_key(&path)
                        && kind_of(self.files, &path) == Some(Kind::Composition)
                    {
                        self.add(&Source {
                            path,
                            kind: Kind::Composition,
                            ..Source::clone(settings_from)
                        });
                    }
                }
            }
        }
    }
}
