//! Compositions in temporary files, which any client can open. They follow unsaved edits.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;
use tower_lsp::lsp_types::{MessageType, ShowDocumentParams, Url, request};

use super::session::Session;
use crate::ide::flow::{self, Composition};
use crate::load::{Disk, write_read_only};
use crate::world::World;

/// Dropping it removes the files.
#[derive(Default)]
pub(super) struct Previews {
    /// By the flow's root and the artifact's label.
    shown: BTreeMap<(Arc<Path>, String), Preview>,
    /// The generated files that the user has been told about.
    announced: BTreeSet<PathBuf>,
}

struct Preview {
    path: PathBuf,
    text: String,
    _folder: TempDir,
}

impl Previews {
    pub(super) fn open(
        &mut self,
        world: &World,
        root: Arc<Path>,
        label: String,
    ) -> io::Result<PathBuf> {
        let key = (root, label);
        let mut preview = match self.shown.remove(&key) {
            Some(preview) => preview,
            None => Preview::new(&key.1)?,
        };
        preview.write(text(world, &key.0, &key.1))?;
        Ok(self.shown.entry(key).or_insert(preview).path.clone())
    }

    pub(super) fn refresh(&mut self, world: &World) {
        for ((root, label), preview) in &mut self.shown {
            let text = text(world, root, label);
            if text != preview.text
                && let Err(error) = preview.write(text)
            {
                tracing::warn!("the preview of {label} cannot be updated: {error}");
            }
        }
    }
}

impl Preview {
    fn new(label: &str) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("flowline-preview-").tempdir()?;
        let name = format!("{}.composed.md", label.replace('/', "."));
        Ok(Self {
            path: Disk::identify(&folder.path().join(name)),
            text: String::new(),
            _folder: folder,
        })
    }

    fn write(&mut self, text: String) -> io::Result<()> {
        self.text = text;
        write_read_only(&self.path, &self.text)
    }
}

fn text(world: &World, root: &Path, label: &str) -> String {
    let project = world.flows().find(|project| *project.root == *root);
    let composition = project.and_then(|flow| Some(Composition::new(flow, flow.artifact(label)?)));
    composition.map_or_else(|| format!("{label} can no longer be composed.\n"), |it| it.labelled())
}

impl Session {
    pub(super) fn can_show_documents(&self) -> bool {
        let window = self.peer.capabilities.window.as_ref();
        window.and_then(|window| window.show_document.as_ref()).is_some_and(|able| able.support)
    }

    /// Has the editor open a file and focus it.
    pub(super) fn show_document(&self, uri: Url) {
        let (external, take_focus) = (Some(false), Some(true));
        let params = ShowDocumentParams { uri, external, take_focus, selection: None };
        drop(self.peer.request::<request::ShowDocument>(params));
    }

    /// Not every client shows lenses, so the first opening of a generated file gets a message.
    pub(super) fn announce_if_generated(&mut self, path: PathBuf) {
        self.settle();
        if let Some(banner) = flow::banner(&self.world, &path)
            && self.previews.announced.insert(path)
        {
            self.peer.show(MessageType::INFO, banner);
        }
    }
}
