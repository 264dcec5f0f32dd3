//! The files that items name in their attributes, which signatures cover.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};

use super::{Graph, Member, MemberId};
use crate::model::{Files, ReadError, normalized};
use crate::requirements::config::Config;
use crate::requirements::config::standard::prefix_of;
use crate::requirements::item::Item;
use crate::text::Span;

/// A path in one of an item's attributes.
#[derive(Clone, Debug)]
pub(crate) struct NamedFile {
    pub(crate) name: SmolStr,
    pub(crate) span: Span,
    /// Signatures go by the item's type, and declarations by its register.
    pub(crate) is_signed: bool,
    /// Nothing if the name leads out of the project, which tl does not follow.
    path: Option<PathBuf>,
    pub(crate) content: Content,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Content {
    /// There is no such file, or it cannot be read.
    #[default]
    Missing,
    /// No signature needs its digest.
    Unread,
    /// As a signature records it.
    Digest(SmolStr),
    /// Says why flowline would not read it, though tl would.
    Refused(String),
}

/// What is known of each named file, so that typing in an item reads none of them again.
#[derive(Default)]
pub(super) struct FileCache {
    files: FxHashMap<PathBuf, CachedFile>,
    /// Each path at which a change bears on a named file, and that file. They differ for a link.
    watched: BTreeSet<(PathBuf, PathBuf)>,
    /// The items that name files and have not been told what is in them.
    uninformed: Vec<MemberId>,
    /// The files that may have lost their last user.
    released: Vec<PathBuf>,
}

#[derive(Default)]
struct CachedFile {
    users: FxHashSet<MemberId>,
    /// The path with links followed, and what was found there.
    read: Option<(PathBuf, Content)>,
}

pub(super) fn named_files(config: &Config, root: &Path, item: &Item) -> Box<[NamedFile]> {
    let of_type = config.attributes(&item.kind).iter().filter(|attribute| attribute.is_file);
    let mut attributes: Vec<_> = of_type.map(|attribute| (&attribute.name, true)).collect();
    for declared in config.standard.in_force.attributes(prefix_of(&item.uid)) {
        if declared.value_type.is_file && !attributes.contains(&(&declared.name, true)) {
            attributes.push((&declared.name, false));
        }
    }
    let values = attributes.into_iter().flat_map(|(name, is_signed)| {
        let value = item.attribute(name).into_iter();
        let values = value.flat_map(|value| value.as_list().unwrap_or(std::slice::from_ref(value)));
        values.map(move |value| (value, is_signed))
    });
    let named = values.filter_map(|(value, is_signed)| {
        let name = value.as_str().filter(|name| !name.is_empty())?;
        let leaves = Path::new(name).has_root()
            || name.contains('\\')
            || name.split('/').any(|part| part == "..");
        let path = (!leaves).then(|| normalized(&root.join(name)));
        Some(NamedFile {
            name: name.into(),
            span: value.span,
            is_signed,
            path,
            content: Content::Missing,
        })
    });
    named.collect()
}

impl FileCache {
    pub(super) fn add(&mut self, member: &Member) {
        for path in member.named_files.iter().filter_map(|file| file.path.clone()) {
            self.files.entry(path).or_default().users.insert(member.id);
            self.uninformed.push(member.id);
        }
    }

    pub(super) fn remove(&mut self, member: &Member) {
        for path in member.named_files.iter().filter_map(|file| file.path.clone()) {
            self.files.entry(path.clone()).or_default().users.remove(&member.id);
            self.released.push(path);
        }
    }

    /// Forgets what was read of a file, and has its users told anew.
    fn forget(&mut self, path: &Path) {
        let Some(file) = self.files.get_mut(path) else { return };
        self.uninformed.extend(&file.users);
        if let Some((real, _)) = file.read.take() {
            self.watched.remove(&(real, path.to_owned()));
            self.watched.remove(&(path.to_owned(), path.to_owned()));
        }
    }

    fn forget_changed_and_unused(&mut self, changed: &[PathBuf]) {
        if self.files.is_empty() {
            return;
        }
        for path in changed {
            let from_there = self.watched.range((path.clone(), PathBuf::new())..);
            let below = from_there.take_while(|(watched, _)| watched.starts_with(path));
            let named: Vec<_> = below.map(|(_, named)| named.clone()).collect();
            named.iter().for_each(|named| self.forget(named));
        }
        for path in std::mem::take(&mut self.released) {
            if self.files.get(&path).is_some_and(|file| file.users.is_empty()) {
                self.forget(&path);
                self.files.remove(&path);
            }
        }
    }

    fn content(&mut self, files: &dyn Files, path: &Path, needs_digest: bool) -> Content {
        let file = self.files.entry(path.to_owned()).or_default();
        let (real, content) = file.read.get_or_insert_with(|| {
            let real = files.resolve(path);
            self.watched.extend([path, &real].map(|at| (at.to_owned(), path.to_owned())));
            (real, if files.is_file(path) { Content::Unread } else { Content::Missing })
        });
        if needs_digest && *content == Content::Unread {
            *content = match files.digest(real) {
                Ok(digest) => Content::Digest(format_smolstr!("sha256:{}", hex::encode(digest))),
                Err(error @ ReadError::TooLarge { .. }) => Content::Refused(error.to_string()),
                Err(_) => Content::Missing,
            };
        }
        content.clone()
    }
}

impl Graph {
    /// Reads the files that are newly named, and the named ones among those that changed.
    pub(in crate::requirements) fn read_named_files(
        &mut self,
        files: &dyn Files,
        changed: &[PathBuf],
    ) {
        self.file_cache.forget_changed_and_unused(changed);
        let uninformed: FxHashSet<_> = self.file_cache.uninformed.drain(..).collect();
        for id in uninformed {
            let Some(member) = &mut self.members[id.index()] else { continue };
            let needs_digest =
                member.item.ratifications.iter().any(|entry| entry.get("files").is_some());
            for file in &mut member.named_files {
                let Some(path) = &file.path else { continue };
                file.content = self.file_cache.content(files, path, needs_digest);
            }
            self.pending.touched.push(member.slot);
        }
    }
}
