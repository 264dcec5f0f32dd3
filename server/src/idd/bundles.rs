//! Bundles on disk: their namespaces, what they include, and the order in which they load.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::config::Config;
use super::forms::{Header, written};
use super::word::{Word, norm};
use crate::model::{Files, Finding, normalized};
use crate::syntax::Node;

const BUNDLE_FILES: [&str; 2] = ["bundle.md", "bundle.yaml"];

/// Whether a file makes its folder a bundle root.
pub(crate) fn is_bundle_file(path: &Path) -> bool {
    BUNDLE_FILES.iter().any(|name| path.ends_with(name))
}

pub(super) fn nearest_root(files: &dyn Files, folder: &Path) -> Option<PathBuf> {
    BUNDLE_FILES.iter().filter_map(|name| files.find_above(folder, name)).max()
}

#[derive(Debug)]
pub(super) struct Bundle {
    /// The file that declares it, or a folder that stands in for one.
    pub(super) file: PathBuf,
    pub(super) namespace: Option<SmolStr>,
    /// The bundle root that it lies in.
    pub(super) folder: PathBuf,
    /// Where its `agents` folder is.
    pub(super) root: PathBuf,
    includes: Vec<SmolStr>,
    /// The references under `agents.include`.
    pub(super) agents: Vec<Word>,
    pub(super) refusal: Option<Finding>,
}

/// The bundles that a composition can see.
#[derive(Debug, Default)]
pub(super) struct Reach {
    pub(super) own: Option<Arc<Bundle>>,
    /// What its own bundle includes, in load order.
    pub(super) included: Vec<Arc<Bundle>>,
    /// Some include is not on disk.
    pub(super) is_partial: bool,
    pub(super) namespaces: FxHashMap<SmolStr, Arc<Bundle>>,
}

/// Reads each bundle once.
pub(super) struct Bundles<'a> {
    files: &'a dyn Files,
    /// The bundle roots in the workspace.
    pub(super) surveyed: Vec<PathBuf>,
    read: FxHashMap<PathBuf, Arc<Bundle>>,
}

impl<'a> Bundles<'a> {
    pub(super) fn new(files: &'a dyn Files, bundle_files: &[PathBuf]) -> Self {
        let folders = bundle_files.iter().filter_map(|file| file.parent());
        let mut surveyed: Vec<_> = folders.map(Path::to_owned).collect();
        surveyed.sort();
        surveyed.dedup();
        Self { files, surveyed, read: FxHashMap::default() }
    }

    /// Of two bundles with one namespace, the nearer wins: the own, the configured, an included
    /// one, and last any other in the workspace.
    pub(super) fn reach(&mut self, root: Option<&Path>, config: &Config) -> Reach {
        let mut reach = Reach { own: root.map(|root| self.in_folder(root)), ..Reach::default() };
        reach.namespaces.extend(reach.own.iter().filter_map(named));
        for (namespace, folder) in &config.bundles {
            if self.files.is_folder(folder) {
                reach.namespaces.entry(namespace.clone()).or_insert_with(|| self.in_folder(folder));
            }
        }
        let surveyed = self.surveyed.clone();
        let others: Vec<_> = surveyed.iter().rev().map(|folder| self.in_folder(folder)).collect();
        let mut known: FxHashMap<_, _> = others.iter().filter_map(named).collect();
        known.extend(reach.namespaces.clone());
        self.follow_includes(&mut reach, &mut known);
        reach.namespaces = known;
        reach
    }

    /// Depth first, each bundle once.
    fn follow_includes(&mut self, reach: &mut Reach, known: &mut FxHashMap<SmolStr, Arc<Bundle>>) {
        let mut seen: FxHashSet<_> = reach.own.iter().map(|own| own.file.clone()).collect();
        let mut path: Vec<_> = reach.own.iter().map(|own| (own.clone(), 0)).collect();
        while let Some((bundle, next)) = path.pop() {
            let Some(include) = bundle.includes.get(next) else {
                reach.included.extend((!path.is_empty()).then_some(bundle));
                continue;
            };
            let found = self.included(&bundle, include, known);
            reach.is_partial |= found.is_none();
            path.push((bundle, next + 1));
            if let Some(found) = found.filter(|found| seen.insert(found.file.clone())) {
                known
                    .extend(named(&found).filter(|(name, _)| !reach.namespaces.contains_key(name)));
                path.push((found, 0));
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
            && let Some(bundle) = known.get(&norm(namespace))
        {
            return self.at(&bundle.root.join(path)).or_else(|| self.at(&bundle.folder.join(path)));
        }
        let by_name = known.get(&norm(include)).filter(|_| !include.contains(['/', '.']));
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
        if let Some(bundle) = self.read.get(folder) {
            return bundle.clone();
        }
        let [first, second] = BUNDLE_FILES.map(|name| folder.join(name));
        let file = if self.files.is_file(&first) { first } else { second };
        let bundle = self.declared_in(file, folder.to_owned());
        self.read.insert(folder.to_owned(), bundle.clone());
        bundle
    }

    fn declared_in(&mut self, file: PathBuf, folder: PathBuf) -> Arc<Bundle> {
        let read = |file: &PathBuf| Arc::new(Bundle::read(self.files, file, folder));
        self.read.entry(file).or_insert_with_key(read).clone()
    }
}

fn named(bundle: &Arc<Bundle>) -> Option<(SmolStr, Arc<Bundle>)> {
    Some((norm(bundle.namespace.as_ref()?), bundle.clone()))
}

impl Bundle {
    fn read(files: &dyn Files, file: &Path, folder: PathBuf) -> Self {
        let Header { text, root: tree, refusal } = Header::read(files, file);
        let own = |key| tree.get("bundle")?.get(key);
        let moved = own("namespace_root").and_then(|to| Some(file.parent()?.join(to.as_str()?)));
        let includes = tree.get("includes").or(own("includes")).map(|list| list.items());
        let target = |item: &Node| item.get("bundle").unwrap_or(item).text().into();
        let agents = tree.get("agents").and_then(|agents| agents.get("include"));
        let agents = agents.map(|list| list.items()).unwrap_or_default();
        Self {
            agents: agents.iter().map(|reference| written(reference, &text)).collect(),
            refusal,
            file: file.to_owned(),
            namespace: own("name").and_then(|name| name.as_str()).map(SmolStr::from),
            root: moved.map_or_else(|| folder.clone(), |root| normalized(&root)),
            folder,
            includes: includes.unwrap_or_default().iter().map(target).collect(),
        }
    }
}

impl Reach {
    /// The folders whose compositions are merged, in load order.
    pub(super) fn load_order(&self) -> Vec<&Path> {
        let mut seen: FxHashSet<_> = self.own.iter().map(|own| &own.folder).collect();
        let included = self.included.iter().filter(|bundle| seen.insert(&bundle.folder));
        included.chain(&self.own).map(|bundle| bundle.folder.as_path()).collect()
    }
}
