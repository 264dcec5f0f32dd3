//! The mentions and citations in a workspace's prose and code, opened or not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::item::Mention;
use super::uid::without_namespace;
use crate::model::{Files, MAX_FILE_BYTES, ReadError, Stale};
use crate::syntax::citation::{self, Citation};
use crate::text::Span;

/// A larger file is data or a build's output, and not code that anyone cites from.
pub(super) const MAX_CODE_BYTES: u64 = 1 << 20;

/// What a file is searched for. Both kinds hold mentions.
#[derive(Clone, Copy)]
pub(super) struct FileRole {
    pub(super) is_markdown: bool,
    /// It may hold citations.
    pub(super) is_code: bool,
}

#[derive(Default)]
pub(super) struct TextFile {
    pub(super) mentions: Box<[Mention]>,
    pub(super) citations: Box<[Citation]>,
}

#[derive(Default)]
pub(crate) struct TextIndex {
    by_path: BTreeMap<Arc<Path>, TextFile>,
    /// The files that name each UID, under any namespace.
    by_uid: FxHashMap<SmolStr, BTreeSet<Arc<Path>>>,
    /// The files with a line in the form of a citation.
    pub(super) citing: BTreeSet<Arc<Path>>,
    /// The files that could not be searched.
    pub(crate) unread: BTreeMap<Arc<Path>, ReadError>,
    /// The files of code that were passed over for their size.
    pub(super) oversized: BTreeSet<Arc<Path>>,
}

impl TextFile {
    fn read(files: &dyn Files, path: &Path, role: FileRole) -> Result<Self, ReadError> {
        let limit = if role.is_markdown { MAX_FILE_BYTES } else { MAX_CODE_BYTES };
        let text = match files.read_up_to(path, limit) {
            Err(error @ (ReadError::TooLarge { .. } | ReadError::Failed(_))) => return Err(error),
            read => read.unwrap_or_else(|error| error.salvage()),
        };
        // As in git, a zero byte means that a file is not text.
        if !role.is_markdown && memchr::memchr(0, text.as_bytes()).is_some() {
            return Ok(Self::default());
        }
        Ok(Self {
            mentions: Mention::find(&text, Span::new(0, text.len())).collect(),
            citations: if role.is_code { citation::scan(&text).into() } else { Box::default() },
        })
    }

    fn uids(&self) -> impl Iterator<Item = &str> {
        let cited = self.citations.iter().flat_map(|one| one.references.iter().flatten());
        let mentioned = self.mentions.iter().map(|mention| &mention.reference);
        mentioned.chain(cited.map(|one| &one.target.text)).map(|one| without_namespace(one))
    }
}

impl TextIndex {
    /// Reads these files again, and forgets those without a role. Says whether any has or had a
    /// citation.
    pub(super) fn update(
        &mut self,
        files: &dyn Files,
        paths: &[&Path],
        role_of: impl Fn(&Path) -> Option<FileRole> + Sync,
        stale: &mut Stale,
    ) -> bool {
        let read = |path: &&Path| {
            let role = role_of(path)?;
            Some((role, TextFile::read(files, path, role)))
        };
        let mut touches_citations = false;
        for (&path, outcome) in paths.iter().zip(paths.par_iter().map(read).collect::<Vec<_>>()) {
            touches_citations |= self.citing.remove(path);
            self.forget(path, stale);
            match outcome {
                None => {}
                Some((_, Ok(file))) if file.mentions.is_empty() && file.citations.is_empty() => {}
                Some((_, Ok(file))) => {
                    touches_citations |= !file.citations.is_empty();
                    self.insert(path.into(), file, stale);
                }
                Some((role, Err(ReadError::TooLarge { .. }))) if !role.is_markdown => {
                    self.oversized.insert(path.into());
                }
                Some((_, Err(error))) => _ = self.unread.insert(path.into(), error),
            }
        }
        touches_citations
    }

    fn forget(&mut self, path: &Path, stale: &mut Stale) {
        self.unread.remove(path);
        self.oversized.remove(path);
        let Some((path, file)) = self.by_path.remove_entry(path) else { return };
        for uid in file.uids().collect::<BTreeSet<_>>() {
            if self.by_uid.get_mut(uid).is_some_and(|all| all.remove(&path) && all.is_empty()) {
                self.by_uid.remove(uid);
            }
        }
        stale.insert(path);
    }

    fn insert(&mut self, path: Arc<Path>, file: TextFile, stale: &mut Stale) {
        for uid in file.uids().collect::<BTreeSet<_>>() {
            self.by_uid.entry(uid.into()).or_default().insert(path.clone());
        }
        self.citing.extend((!file.citations.is_empty()).then(|| path.clone()));
        stale.insert(path.clone());
        self.by_path.insert(path, file);
    }

    pub(super) fn mentions(&self, path: &Path) -> &[Mention] {
        self.by_path.get(path).map_or(&[], |file| &file.mentions)
    }

    pub(super) fn citations(&self, path: &Path) -> &[Citation] {
        self.by_path.get(path).map_or(&[], |file| &file.citations)
    }

    /// The files that hold a mention or a citation.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.by_path.keys()
    }

    /// The files that name a UID, whichever graph's it is.
    pub(super) fn naming(&self, reference: &str) -> impl Iterator<Item = &Arc<Path>> + use<'_> {
        self.by_uid.get(without_namespace(reference)).into_iter().flatten()
    }
}
