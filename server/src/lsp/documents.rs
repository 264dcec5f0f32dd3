//! Open documents, and the mapping between the client's URIs and the world's paths.
//!
//! Files are keyed by resolved path, and answered under the name that the client used.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use crate::load::Disk;
use crate::text::Buffer;

pub(super) struct OpenDocument {
    pub(super) uri: Url,
    pub(super) version: i32,
    pub(super) buffer: Buffer,
}

#[derive(Default)]
pub(super) struct Documents {
    pub(super) open: FxHashMap<PathBuf, OpenDocument>,
    /// Files that the client has open, with a text that we do not know.
    pub(super) out_of_step: FxHashSet<PathBuf>,
    /// The documents that the client has closed, and not opened since.
    pub(super) closed: FxHashSet<Url>,
    paths: FxHashMap<Url, PathBuf>,
    aliases: Vec<FolderAlias>,
}

/// The client's name for a folder, which may lead through a link.
struct FolderAlias {
    resolved: PathBuf,
    written: PathBuf,
}

impl Documents {
    /// Returns `None` for other schemes, such as the `git:` side of a diff view.
    pub(super) fn path(&self, uri: &Url) -> Option<PathBuf> {
        self.paths.get(uri).cloned().or_else(|| Some(Disk::identify(&as_written(uri)?)))
    }

    pub(super) fn uri(&self, path: &Path) -> Option<Url> {
        if let Some(document) = self.open.get(path) {
            return Some(document.uri.clone());
        }
        let enclosing = self.aliases.iter().filter_map(|alias| {
            let rest = path.strip_prefix(&alias.resolved).ok()?;
            Some((alias, rest))
        });
        match enclosing.min_by_key(|(_, rest)| rest.as_os_str().len()) {
            Some((nearest, rest)) => file_uri(&nearest.written.join(rest)),
            None => file_uri(path),
        }
    }

    /// Returns a workspace folder's path, and remembers the client's name for it.
    pub(super) fn add_folder(&mut self, uri: &Url) -> Option<PathBuf> {
        let path = self.path(uri)?;
        self.add_alias(&path, &as_written(uri)?);
        Some(path)
    }

    pub(super) fn insert(&mut self, document: OpenDocument) -> Option<PathBuf> {
        let path = self.path(&document.uri)?;
        let written = as_written(&document.uri)?;
        let has_alias = self.aliases.iter().any(|alias| path.starts_with(&alias.resolved));
        if !has_alias && path != written {
            self.add_alias(path.parent()?, written.parent()?);
        }
        self.paths.insert(document.uri.clone(), path.clone());
        self.out_of_step.remove(&path);
        self.closed.remove(&document.uri);
        self.open.insert(path.clone(), document);
        Some(path)
    }

    pub(super) fn remove(&mut self, uri: &Url) -> Option<PathBuf> {
        let path = self.path(uri)?;
        self.paths.remove(uri);
        self.closed.insert(uri.clone());
        self.out_of_step.remove(&path);
        self.open.remove(&path).map(|_| path)
    }

    /// Climbs to the link itself, so that the folders beside this one are named through it too.
    fn add_alias(&mut self, resolved: &Path, written: &Path) {
        let pairs = resolved.ancestors().zip(written.ancestors());
        let through_link = pairs.take_while(|(resolved, written)| {
            resolved != written && Disk::identify(written) == *resolved
        });
        let (resolved, written) = through_link.last().unwrap_or((resolved, written));
        self.aliases
            .push(FolderAlias { resolved: resolved.to_owned(), written: written.to_owned() });
    }
}

/// `url` follows the browsers' standard, which leaves some characters raw that RFC 3986 forbids.
pub(super) fn file_uri(path: &Path) -> Option<Url> {
    let mut uri = Url::from_file_path(path).ok()?;
    for raw in ['[', ']', '^', '|'] {
        if uri.path().contains(raw) {
            uri.set_path(&uri.path().replace(raw, &format!("%{:X}", u32::from(raw))));
        }
    }
    Some(uri)
}

fn as_written(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() == "file" { uri.to_file_path().ok() } else { None }
}
