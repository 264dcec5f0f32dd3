//! The files of one throughline project on disk, found as tl finds them and kept up to date.
//!
//! A tree is read once, however many projects borrow it.

mod plain_folders;
mod strays;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::walk::{
    has_file, is_hidden, is_item_name, is_manifest_or_config, may_be_folder, passed_over, walk,
};
use super::codes::INVALID_ITEM;
use super::config::standard::DECLARATION_TYPES;
use super::config::{CONFIG_FILE, CURRENT_FORMAT, Config, ConfigFile, SchemaSource, Surroundings};
use super::fingerprint::Fingerprint;
use super::item::Item;
use super::register::{MANIFEST, OLD_MANIFEST, Register};
use super::unreadable::UnreadableFolders;
use crate::model::{Audit, Behaviour, DirEntry, FileKind, Files, Finding, ReadError};

/// A register and its items, by file name.
pub(super) struct LoadedRegister {
    pub(super) register: Arc<Register>,
    pub(super) items: BTreeMap<OsString, Arc<Item>>,
}

pub(super) struct Tree {
    pub(super) root: Arc<Path>,
    pub(super) config: Arc<Config>,
    /// In tl's order.
    pub(super) registers: Vec<LoadedRegister>,
    /// Files that look like items and that tl does not load.
    pub(super) strays: BTreeMap<PathBuf, Finding>,
    pub(super) unreadable: UnreadableFolders,
    /// The folders that were walked, and those of nested projects.
    folders: BTreeSet<PathBuf>,
    /// The target of each link among its files, and that link.
    linked: BTreeSet<(PathBuf, PathBuf)>,
    identity: Option<u128>,
}

/// What an update did to a tree.
#[derive(Default)]
pub(super) struct Changes {
    /// The configuration, a declaration or the registers changed, which bears on every item.
    pub(super) needs_rebuild: bool,
    /// The configuration before an edit that changed only its comments or its layout.
    pub(super) config_before_restyling: Option<Arc<Config>>,
    pub(super) items: Vec<ItemChange>,
    pub(super) strays: Vec<PathBuf>,
}

impl Changes {
    pub(super) fn is_empty(&self) -> bool {
        !self.needs_rebuild
            && self.config_before_restyling.is_none()
            && self.items.is_empty()
            && self.strays.is_empty()
    }
}

pub(super) struct ItemChange {
    pub(super) register: Arc<Register>,
    pub(super) path: Arc<Path>,
    pub(super) old: Option<Arc<Item>>,
    pub(super) new: Option<Arc<Item>>,
}

impl Tree {
    pub(super) fn read(files: &dyn Files, root: &Path, behaviour: Behaviour) -> Self {
        Self::scan(files, root.into(), behaviour, &|_| None)
    }

    /// Walks the folders, reading each item that `unchanged` does not supply.
    fn scan(
        files: &dyn Files,
        root: Arc<Path>,
        behaviour: Behaviour,
        unchanged: &(dyn Fn(&Path) -> Option<Arc<Item>> + Sync),
    ) -> Self {
        let audit = Audit::new(files);
        let (listings, folders) = walk(&audit, &root, &root);
        let linked = passed_over(&audit, files, &listings, &folders);
        let unreadable = UnreadableFolders::new(files, &root, audit.failures()).with_linked(linked);
        let mut registers: Vec<LoadedRegister> = listings
            .par_iter()
            .filter_map(|(folder, entries)| {
                LoadedRegister::read(files, folder, entries, behaviour, unchanged)
            })
            .collect();
        registers.sort_by(|a, b| a.register.manifest.cmp(&b.register.manifest));
        let path = root.join(CONFIG_FILE);
        let file = Arc::new(ConfigFile::parse(&path, &files.read(&path)));
        let config = form_config(file, behaviour, &registers, SchemaSource::Unavailable);
        let (strays, linked) = Default::default();
        let mut tree =
            Self { root, config, registers, strays, unreadable, folders, linked, identity: None };
        for (folder, entries) in &listings {
            let is_register = tree.register_at(folder).is_some();
            for entry in entries {
                let is_read =
                    is_register && is_item_name(&entry.name) || is_manifest_or_config(&entry.name);
                if is_read && entry.is_link {
                    tree.note_link(files, &folder.join(&entry.name));
                } else if !is_read && entry.kind == FileKind::File {
                    tree.note_stray(files, folder, &entry.name);
                }
            }
        }
        tree
    }

    /// Forms the configuration anew, unless it rests on this very schema source already.
    pub(super) fn follow(&mut self, source: SchemaSource) {
        if self.config.schema_source.as_ref().is_some_and(|current| *current != source) {
            self.reform(source);
        }
    }

    fn reform(&mut self, source: SchemaSource) {
        let Config { file, behaviour, .. } = &*self.config;
        self.config = form_config(file.clone(), *behaviour, &self.registers, source);
        self.identity = None;
    }

    pub(super) fn update(&mut self, files: &dyn Files, changed: &[PathBuf]) -> Changes {
        let behaviour = self.config.behaviour;
        let links = changed.iter().flat_map(|path| self.links_into(path)).cloned();
        let is_near = |path: &&PathBuf| path.starts_with(&self.root) || self.root.starts_with(path);
        let mut paths: FxHashSet<PathBuf> =
            changed.iter().filter(is_near).cloned().chain(links).collect();
        let mut changes = Changes::default();
        if paths.contains(&*self.config.path) {
            changes.config_before_restyling = self.take_restyled_config(files);
        }
        let is_restyled = changes.config_before_restyling.is_some();
        paths.retain(|path| {
            !(is_restyled && *path == *self.config.path || self.take_plain_folder(files, path))
        });
        if paths.iter().any(|path| self.must_rescan_for(files, path)) {
            let known: FxHashMap<&Path, &Arc<Item>> =
                self.items().map(|item| (&*item.path, item)).collect();
            let unchanged = |path: &Path| {
                let is_changed = path.ancestors().any(|above| paths.contains(above));
                known.get(path).filter(|_| !is_changed).map(|&item| item.clone())
            };
            *self = Self::scan(files, self.root.clone(), behaviour, &unchanged);
            return Changes { needs_rebuild: true, ..Changes::default() };
        }
        let mut items = Vec::new();
        for path in paths {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { continue };
            match self.register_at(folder).filter(|_| is_item_name(name)) {
                Some(loaded) => items.push((loaded, name.to_owned(), Arc::<Path>::from(&*path))),
                None if self.note_stray(files, folder, name) => changes.strays.push(path),
                None => {}
            }
        }
        let read: Vec<_> = items
            .par_iter()
            .map(|(_, _, path)| read_item(files, path.clone(), behaviour))
            .collect();
        for ((loaded, name, path), new) in items.into_iter().zip(read) {
            self.note_link(files, &path);
            let loaded = &mut self.registers[loaded];
            let old = match new.clone() {
                Some(new) => loaded.items.insert(name, new),
                None => loaded.items.remove(&name),
            };
            changes.items.push(ItemChange { register: loaded.register.clone(), path, old, new });
        }
        self.adjust_identity(&changes.items);
        let is_declaration = |change: &ItemChange| {
            change.old.iter().chain(&change.new).any(|item| may_declare(&change.register, item))
        };
        if behaviour == Behaviour::V5 && changes.items.iter().any(is_declaration) {
            self.reform(self.config.schema_source.clone().unwrap_or(SchemaSource::Unavailable));
            changes.needs_rebuild = true;
        }
        changes
    }

    /// Reads the configuration again. If its values are as they were, this takes in their new
    /// places, and gives the configuration that it replaces.
    fn take_restyled_config(&mut self, files: &dyn Files) -> Option<Arc<Config>> {
        let before = self.config.clone();
        let file = ConfigFile::parse(&before.path, &files.read(&before.path));
        let is_same = file.has_values_of(&before.file) && files.link_target(&before.path).is_none();
        is_same.then(|| {
            let source = before.schema_source.clone().unwrap_or(SchemaSource::Unavailable);
            self.config = form_config(Arc::new(file), before.behaviour, &self.registers, source);
            before
        })
    }

    fn must_rescan_for(&self, files: &dyn Files, path: &Path) -> bool {
        if self.root.starts_with(path)
            || self.folders.contains(path)
            || self.unreadable.mentions(path)
        {
            return true;
        }
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
        if !self.folders.contains(folder) {
            return false;
        }
        let loaded = self
            .register_at(folder)
            .map(|loaded| &self.registers[loaded])
            .filter(|_| is_item_name(name));
        is_manifest_or_config(name)
            || loaded.is_some_and(|loaded| {
                loaded.register.findings.iter().any(|f| name == f.subject.as_str())
            })
            || match files.kind(path) {
                Some(FileKind::Folder) => !is_hidden(name),
                Some(FileKind::BrokenLink) => loaded.is_some() || may_be_folder(name),
                Some(FileKind::Other | FileKind::Unknown) => loaded.is_some(),
                _ => false,
            }
    }

    /// Records a symbolic link, so that a change to its target counts as a change to it.
    fn note_link(&mut self, files: &dyn Files, path: &Path) {
        self.linked.extend(files.link_target(path).map(|target| (target, path.to_owned())));
    }

    /// The links whose targets are at or below a path.
    fn links_into(&self, path: &Path) -> impl Iterator<Item = &PathBuf> {
        let from_there = self.linked.range((path.to_owned(), PathBuf::new())..);
        from_there.take_while(move |(target, _)| target.starts_with(path)).map(|(_, link)| link)
    }

    fn register_at(&self, folder: &Path) -> Option<usize> {
        self.registers
            .iter()
            .position(|loaded| loaded.register.folder().as_os_str() == folder.as_os_str())
    }

    pub(super) fn items(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.registers.iter().flat_map(|loaded| loaded.items.values())
    }

    /// A file of the tree that is a link to somewhere outside a folder.
    pub(super) fn link_out_of(&self, folder: &Path) -> Option<&Path> {
        let leaving = self.linked.iter().filter(|(target, _)| !target.starts_with(folder));
        leaving.map(|(_, link)| link.as_path()).min()
    }

    /// The registers that tl keeps. If several have one prefix, it keeps the first.
    pub(super) fn kept_registers(&self, is_source: bool) -> impl Iterator<Item = &LoadedRegister> {
        let mut prefixes = FxHashSet::default();
        self.counted_registers(is_source)
            .filter(move |loaded| prefixes.insert(&loaded.register.prefix))
    }

    /// In the project being checked, the old manifest name counts only at format 1.
    pub(super) fn counted_registers(
        &self,
        is_source: bool,
    ) -> impl Iterator<Item = &LoadedRegister> {
        let takes_old = is_source || self.config.format <= 1;
        self.registers.iter().filter(move |loaded| takes_old || !loaded.register.has_old_manifest())
    }

    /// Equal for two trees when tl calls them one edition.
    pub(super) fn identity(&mut self) -> u128 {
        let identity = self.identity.unwrap_or_else(|| {
            let items = self.kept_registers(true).flat_map(|loaded| loaded.items.values());
            items.fold(0, |sum, item| sum.wrapping_add(Fingerprint::of(item, &self.config).share()))
        });
        *self.identity.insert(identity)
    }

    fn adjust_identity(&mut self, changes: &[ItemChange]) {
        let share = |item: &Option<Arc<Item>>| {
            item.as_ref().map_or(0, |item| Fingerprint::of(item, &self.config).share())
        };
        let is_loaded = |change: &&ItemChange| {
            self.kept_registers(true).any(|loaded| Arc::ptr_eq(&loaded.register, &change.register))
        };
        let swap = |sum: u128, change: &ItemChange| {
            sum.wrapping_sub(share(&change.old)).wrapping_add(share(&change.new))
        };
        self.identity = self.identity.map(|sum| changes.iter().filter(is_loaded).fold(sum, swap));
    }
}

impl LoadedRegister {
    fn read(
        files: &dyn Files,
        folder: &Path,
        entries: &[DirEntry],
        behaviour: Behaviour,
        unchanged: &(dyn Fn(&Path) -> Option<Arc<Item>> + Sync),
    ) -> Option<Self> {
        let mut manifests =
            [MANIFEST, OLD_MANIFEST].into_iter().filter(|name| has_file(entries, name));
        let mut register = Register::read(files, &folder.join(manifests.next()?), behaviour);
        if let Some(old) = manifests.next() {
            let message =
                format!("this register also has its manifest of format 1; delete `{old}`");
            register.findings.push(Finding::new(INVALID_ITEM, register.prefix_span, message));
        }
        let (regular, odd): (Vec<_>, Vec<_>) = entries
            .iter()
            .filter(|entry| is_item_name(&entry.name))
            .partition(|entry| entry.kind == FileKind::File);
        register.findings.extend(odd.iter().map(|entry| {
            let name = entry.name.to_string_lossy();
            let message =
                format!("`{name}` in this register is named like an item, but it is not a file");
            Finding::new(INVALID_ITEM, register.prefix_span, message).about(name)
        }));
        let read = |entry: &&DirEntry| {
            let path = folder.join(&entry.name);
            Some((
                entry.name.clone(),
                unchanged(&path).or_else(|| read_item(files, path.into(), behaviour))?,
            ))
        };
        let items: Vec<_> = regular.par_iter().filter_map(read).collect();
        Some(Self { register: Arc::new(register), items: items.into_iter().collect() })
    }
}

fn form_config(
    file: Arc<ConfigFile>,
    behaviour: Behaviour,
    registers: &[LoadedRegister],
    schema_source: SchemaSource,
) -> Arc<Config> {
    let implied_format =
        match registers.iter().map(|loaded| loaded.register.has_old_manifest()).min() {
            Some(is_all_old) => 2 - i64::from(is_all_old),
            None => CURRENT_FORMAT,
        };
    let mut declarations = Vec::new();
    for LoadedRegister { register, items } in
        registers.iter().filter(|_| behaviour == Behaviour::V5)
    {
        declarations.extend(items.values().filter(|item| may_declare(register, item)).cloned());
    }
    let around = Surroundings { behaviour, implied_format, schema_source, declarations };
    Arc::new(Config::form(file, around))
}

/// A broken file may have lost its type, so then its register's counts too.
fn may_declare(register: &Register, item: &Item) -> bool {
    let declares = |kind: &str| DECLARATION_TYPES.contains(&kind);
    declares(&item.kind)
        || item.is_broken && register.item_type(false).is_some_and(|kind| declares(&kind))
}

fn read_item(files: &dyn Files, path: Arc<Path>, behaviour: Behaviour) -> Option<Arc<Item>> {
    match files.read(&path) {
        Err(ReadError::Missing) => None,
        read => Some(Arc::new(Item::read(path, read, behaviour))),
    }
}
