//! Bundles on disk: their namespaces, what they include, and the order in which they load.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::config::Config;
use super::forms::{Header, texts_in};
use super::names::{SpannedText, name_key};
use crate::model::{Files, Finding, normalized};
use crate::syntax::Node;

pub(super) const BUNDLE_FILES: [&str; 2] = ["bundle.md", "bundle.yaml"];

/// Whether a file makes its folder a bundle root.
pub(crate) fn is_bundle_file(path: &Path) -> bool {
    BUNDLE_FILES.iter().any(|name| path.ends_with(name))
}

pub(super) fn nearest_root(files: &dyn Files, folder: &Path) -> Option<PathBuf> {
    BUNDLE_FILES.iter().filter_map(|name| files.find_above(folder, name)).max()
}

#[derive(Debug)]
pub(super) struct Bundle {
    /// The file that declares it. A folder from `idd.bundles` need not have that file.
    pub(super) file: PathBuf,
    pub(super) namespace: Option<SmolStr>,
    /// The bundle root that it lies in.
    pub(super) folder: PathBuf,
    /// Where its `agents` folder is.
    pub(super) root: PathBuf,
    includes: Vec<SmolStr>,
    /// The references under `agents.include`.
    pub(super) agents: Vec<SpannedText>,
    pub(super) refusal: Option<Finding>,
}

/// The bundles that a composition can see.
#[derive(Debug, Default)]
pub(super) struct VisibleBundles {
    pub(super) own: Option<Arc<Bundle>>,
    /// What its own bundle includes, in load order.
    pub(super) included: Vec<Arc<Bundle>>,
    /// One of the includes is not on disk.
    pub(super) has_missing_include: bool,
    pub(super) namespaces: FxHashMap<SmolStr, Arc<Bundle>>,
}

/// Reads each bundle once.
pub(super) struct Bundles<'a> {
    files: &'a dyn Files,
    /// The bundle roots in the workspace.
    pub(super) workspace_roots: Vec<PathBuf>,
    cache: FxHashMap<PathBuf, Arc<Bundle>>,
}

impl<'a> Bundles<'a> {
    pub(super) fn new(files: &'a dyn Files, bundle_files: &[PathBuf]) -> Self {
        let folders = bundle_files.iter().filter_map(|file| file.parent());
        let mut workspace_roots: Vec<_> = folders.map(Path::to_owned).collect();
        workspace_roots.sort();
        workspace_roots.dedup();
        Self { files, workspace_roots, cache: FxHashMap::default() }
    }

    /// The bundles that a composition in `root` can see. If several have one namespace, its own
    /// bundle wins, then one in `idd.bundles`, then an included one, then any other.
    pub(super) fn visible_from(&mut self, root: Option<&Path>, config: &Config) -> VisibleBundles {
        let mut visible = VisibleBundles {
            own: root.map(|root| self.in_folder(root)),
            ..VisibleBundles::default()
        };
        visible.namespaces.extend(visible.own.iter().filter_map(by_namespace));
        for (namespace, folder) in &config.bundles {
            if self.files.is_folder(folder) {
                visible
                    .namespaces
                    .entry(namespace.clone())
                    .or_insert_with(|| self.in_folder(folder));
            }
        }
        let workspace_roots = self.workspace_roots.clone();
        let others: Vec<_> =
            workspace_roots.iter().rev().map(|folder| self.in_folder(folder)).collect();
        let mut known: FxHashMap<_, _> = others.iter().filter_map(by_namespace).collect();
        known.extend(visible.namespaces.clone());
        self.follow_includes(&mut visible, &mut known);
        visible.namespaces = known;
        visible
    }

    /// Fills `visible.included` depth first, so that a bundle comes after all that it includes.
    fn follow_includes(
        &mut self,
        visible: &mut VisibleBundles,
        known: &mut FxHashMap<SmolStr, Arc<Bundle>>,
    ) {
        let Some(own) = visible.own.clone() else { return };
        let mut seen = FxHashSet::from_iter([own.file.clone()]);
        // Each bundle that is being visited, with the index of its next include.
        let mut stack = vec![(own, 0)];
        while let Some((bundle, next)) = stack.pop() {
            let Some(include) = bundle.includes.get(next) else {
                let is_own = stack.is_empty();
                if !is_own {
                    visible.included.push(bundle);
                }
                continue;
            };
            let found = self.included(&bundle, include, known);
            stack.push((bundle, next + 1));
            let Some(found) = found else {
                visible.has_missing_include = true;
                continue;
            };
            if seen.insert(found.file.clone()) {
                known.extend(
                    by_namespace(&found).filter(|(name, _)| !visible.namespaces.contains_key(name)),
                );
                stack.push((found, 0));
            }
        }
    }

    /// An include is a path, a namespace, or `namespace:path`. Nothing is downloaded.
    fn included(
        &mut self,
        from: &Bundle,
        include: &str,
        known: &FxHashMap<SmolStr, Arc<Bundle>>,
    ) -> Option<Arc<Bundle>> {
        let include = include.strip_prefix("file://").unwrap_or(include).trim_start_matches('@');
        if include.contains("://") {
            return None;
        }
        if let Some((namespace, path)) = include.split_once(':')
            && let Some(bundle) = known.get(&name_key(namespace))
        {
            return self.at(&bundle.root.join(path)).or_else(|| self.at(&bundle.folder.join(path)));
        }
        let by_name = known.get(&name_key(include)).filter(|_| !include.contains(['/', '.']));
        by_name.cloned().or_else(|| self.at(&from.file.parent()?.join(include)))
    }

    fn at(&mut self, path: &Path) -> Option<Arc<Bundle>> {
        let path = normalized(path);
        if self.files.is_folder(&path) {
            return Some(self.in_folder(&path));
        }
        let spellings = ["", "yaml", "yml", "md"].map(|ending| path.with_added_extension(ending));
        let file = spellings.into_iter().find(|file| self.files.is_file(file))?;
        let beside = file.parent()?.to_owned();
        let folder = nearest_root(self.files, &beside).unwrap_or(beside);
        Some(self.declared_in(file, folder))
    }

    fn in_folder(&mut self, folder: &Path) -> Arc<Bundle> {
        if let Some(bundle) = self.cache.get(folder) {
            return bundle.clone();
        }
        let [first, second] = BUNDLE_FILES.map(|name| folder.join(name));
        let file = if self.files.is_file(&first) { first } else { second };
        let bundle = self.declared_in(file, folder.to_owned());
        self.cache.insert(folder.to_owned(), bundle.clone());
        bundle
    }

    fn declared_in(&mut self, file: PathBuf, folder: PathBuf) -> Arc<Bundle> {
        let read = |file: &PathBuf| Arc::new(Bundle::read(self.files, file, folder));
        self.cache.entry(file).or_insert_with_key(read).clone()
    }
}

fn by_namespace(bundle: &Arc<Bundle>) -> Option<(SmolStr, Arc<Bundle>)> {
    Some((name_key(bundle.namespace.as_ref()?), bundle.clone()))
}

/// The references under `agents.include`.
pub(super) fn included_agents(header: &Node, text: &str) -> Vec<SpannedText> {
    header.at(&["agents", "include"]).map(|list| texts_in(list, text)).unwrap_or_default()
}

impl Bundle {
    fn read(files: &dyn Files, file: &Path, folder: PathBuf) -> Self {
        let Header { text, root: tree, refusal } = Header::read(files, file);
        let own = |key| tree.get("bundle")?.get(key);
        let namespace_root =
            own("namespace_root").and_then(|to| Some(file.parent()?.join(to.as_str()?)));
        let includes = tree.get("includes").or(own("includes")).map(|list| list.items());
        let target = |item: &Node| item.get("bundle").unwrap_or(item).text().into();
        Self {
            agents: included_agents(&tree, &text),
            refusal,
            file: file.to_owned(),
            namespace: own("name").and_then(|name| name.as_str()).map(SmolStr::from),
            root: namespace_root.map_or_else(|| folder.clone(), |root| normalized(&root)),
            folder,
            includes: includes.unwrap_or_default().iter().map(target).collect(),
        }
    }
}

impl VisibleBundles {
    /// The folders whose compositions are merged, in load order.
    pub(super) fn load_order(&self) -> Vec<&Path> {
        let mut seen: FxHashSet<_> = self.own.iter().map(|own| &own.folder).collect();
        let included = self.included.iter().filter(|bundle| seen.insert(&bundle.folder));
        included.chain(&self.own).map(|bundle| bundle.folder.as_path()).collect()
    }
}
