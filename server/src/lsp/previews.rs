//! Temporary files that any client can open: composed artifacts, differences and probe prompts.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;
use std::path::PathBuf;

use crate::app::flow::{self, ArtifactId};
use crate::load::ScratchFolder;
use crate::world::World;

/// Dropping it removes the files.
#[derive(Default)]
pub(super) struct Previews {
    artifacts: BTreeMap<ArtifactId, ArtifactPreview>,
    texts: Vec<ScratchFolder>,
}

struct ArtifactPreview {
    folder: ScratchFolder,
    text: String,
}

impl Previews {
    /// Writes an artifact to a file that then follows unsaved edits, and returns its path.
    pub(super) fn open_artifact(&mut self, id: &ArtifactId, text: String) -> io::Result<PathBuf> {
        let preview = match self.artifacts.entry(id.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let folder = ScratchFolder::new("flowline-preview-")?;
                entry.insert(ArtifactPreview { folder, text: String::new() })
            }
        };
        preview.write(id, text)
    }

    /// Writes a file that stays as it is, and returns its path.
    pub(super) fn open_text(&mut self, name: &str, text: &str) -> io::Result<PathBuf> {
        let folder = ScratchFolder::new("flowline-preview-")?;
        let path = folder.write(name, text)?;
        self.texts.push(folder);
        Ok(path)
    }

    pub(super) fn refresh(&mut self, world: &World) {
        for (id, preview) in &mut self.artifacts {
            let text = composed_text(world, id);
            if text != preview.text
                && let Err(error) = preview.write(id, text)
            {
                tracing::warn!("the preview of {} cannot be updated: {error}", id.label);
            }
        }
    }
}

impl ArtifactPreview {
    fn write(&mut self, id: &ArtifactId, text: String) -> io::Result<PathBuf> {
        self.text = text;
        self.folder.write(&format!("{}.composed.md", id.label.replace('/', ".")), &self.text)
    }
}

fn composed_text(world: &World, id: &ArtifactId) -> String {
    match flow::preview(world, id) {
        Ok(composition) => composition.labelled(),
        Err(_) => format!("{} can no longer be composed.\n", id.label),
    }
}
