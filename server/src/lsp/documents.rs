//! Open documents, and the mapping between the client's URIs and the world's paths.
//!
//! Files are keyed by resolved path, and answered under the name that the client used.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::Url;

use crate::load::Disk;
use crate::text::Buffer;

pub(super) struct Document {
    pub(super) uri: Url,
    pub(super) version: i32,
    pub(super) buffer: Buffer,
}

#[derive(Default)]
pub(super) struct Documents {
    pub(super) open: FxHashMap<PathBuf, Document>,
    paths: FxHashMap<Url, PathBuf>,
    /// Folders as they really are, and as the client names them.
    spellings: Vec<(PathBuf, PathBuf)>,
}

impl Documents {
    /// Gives nothing for other schemes, such as the `git:` side of a diff view.
    pub(super) fn path(&self, uri: &Url) -> Option<PathBuf> {
        self.paths.get(uri).cloned().or_else(|| Some(Disk::identify(&as_written(uri)?)))
    }

    pub(super) fn uri(&self, path: &Path) -> Option<Url> {
        if let Some(document) = self.open.get(path) {
            return Some(document.uri.clone());
        }
        let spellings = self
            .spellings
            .iter()
            .filter_map(|(real, written)| Some((written, path.strip_prefix(real).ok()?)));
        let nearest = spellings.min_by_key(|(_, rest)| rest.as_os_str().len());
        Url::from_file_path(
            nearest.map_or_else(|| path.to_owned(), |(written, rest)| written.join(rest)),
        )
        .ok()
    }

    /// Gives a workspace folder's path, and remembers how the client spells it.
    pub(super) fn add_folder(&mut self, uri: &Url) -> Option<PathBuf> {
        let path = self.path(uri)?;
        self.learn_spelling(&path, &as_written(uri)?);
        Some(path)
    }

    pub(super) fn insert(&mut self, document: Document) -> Option<PathBuf> {
        let (path, written) = (self.path(&document.uri)?, as_written(&document.uri)?);
        if !self.spellings.iter().any(|(real, _)| path.starts_with(real)) && path != written {
            self.learn_spelling(path.parent()?, written.parent()?);
        }
        self.paths.insert(document.uri.clone(), path.clone());
        self.open.insert(path.clone(), document);
        Some(path)
    }

    pub(super) fn remove(&mut self, uri: &Url) -> Option<PathBuf> {
        let path = self.path(uri)?;
        self.paths.remove(uri);
        self.open.remove(&path).map(|_| path)
    }

    /// Climbs to the link itself, so that the folders beside this one are named through it too.
    fn learn_spelling(&mut self, real: &Path, written: &Path) {
        let pairs = real.ancestors().zip(written.ancestors());
        let through_link =
            pairs.take_while(|(real, written)| real != written && Disk::identify(written) == *real);
        let (real, written) = through_link.last().unwrap_or((real, written));
        self.spellings.push((real.to_owned(), written.to_owned()));
    }
}

fn as_written(uri: &Url) -> Option<PathBuf> {
    Some(uri).filter(|uri| uri.scheme() == "file")?.to_file_path().ok()
}
