//! The references in the Markdown files of a workspace, opened or not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::item::Mention;
use crate::model::{Files, ReadError};
use crate::text::{Span, Text};

#[derive(Default)]
pub(crate) struct Mentions {
    by_path: BTreeMap<PathBuf, Box<[Mention]>>,
    /// The files that could not be searched.
    pub(crate) unread: BTreeMap<PathBuf, ReadError>,
}

impl Mentions {
    /// Reads these files again. One that is gone, or that `is_indexed` rejects, is forgotten.
    pub(super) fn update(
        &mut self,
        files: &dyn Files,
        paths: &[&PathBuf],
        is_indexed: &(dyn Fn(&Path) -> bool + Sync),
    ) {
        let read = |path: &&PathBuf| {
            let text = match is_indexed(path).then(|| files.read(path)) {
                None => Text::default(),
                Some(Err(error @ (ReadError::TooLarge { .. } | ReadError::Failed(_)))) => {
                    return Err(error);
                }
                Some(read) => read.unwrap_or_else(|error| error.salvage()),
            };
            Ok(Mention::find(&text, Span::new(0, text.len())).collect::<Box<[_]>>())
        };
        for (&path, mentions) in paths.iter().zip(paths.par_iter().map(read).collect::<Vec<_>>()) {
            self.by_path.remove(path);
            self.unread.remove(path);
            match mentions {
                Ok(mentions) if mentions.is_empty() => {}
                Ok(mentions) => _ = self.by_path.insert(path.clone(), mentions),
                Err(error) => _ = self.unread.insert(path.clone(), error),
            }
        }
    }

    pub(crate) fn at(&self, path: &Path) -> &[Mention] {
        self.by_path.get(path).map_or(&[], |mentions| mentions)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&PathBuf, &[Mention])> {
        self.by_path.iter().map(|(path, mentions)| (path, &**mentions))
    }
}
