//! The references in the Markdown files of a workspace, opened or not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::item::Mention;
use crate::model::Files;
use crate::text::Span;

#[derive(Default)]
pub(crate) struct Mentions(BTreeMap<PathBuf, Box<[Mention]>>);

impl Mentions {
    /// Reads these files again. One that is gone, or that `is_indexed` rejects, is forgotten.
    pub(super) fn update(
        &mut self,
        files: &dyn Files,
        paths: &[&PathBuf],
        is_indexed: &(dyn Fn(&Path) -> bool + Sync),
    ) {
        let read = |path: &&PathBuf| {
            let read = is_indexed(path).then(|| files.read(path));
            let text =
                read.map(|read| read.unwrap_or_else(|error| error.salvage())).unwrap_or_default();
            Mention::find(&text, Span::new(0, text.len())).collect::<Box<[_]>>()
        };
        for (&path, mentions) in paths.iter().zip(paths.par_iter().map(read).collect::<Vec<_>>()) {
            if mentions.is_empty() {
                self.0.remove(path);
            } else {
                self.0.insert(path.clone(), mentions);
            }
        }
    }

    pub(crate) fn at(&self, path: &Path) -> &[Mention] {
        self.0.get(path).map_or(&[], |mentions| mentions)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&PathBuf, &[Mention])> {
        self.0.iter().map(|(path, mentions)| (path, &**mentions))
    }
}
